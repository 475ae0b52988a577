"""Records: the rows of NumPy arrays, declared as classes so that readers and type checkers know their fields."""

from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, Self, TypeVar, get_args, get_origin, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

R = TypeVar("R")
Array = TypeVar("Array", bound=np.ndarray)
Bytes = NDArray[np.uint8]

# Narrow fields, which kernels read as plain integers.
if TYPE_CHECKING:
    Int16 = int
    Int32 = int
else:
    Int16, Int32 = np.int16, np.int32


class Record:
    """A subclass lists its fields as annotations, and is never instantiated.

    A field is a `float`, `int`, `bool`, NumPy scalar, another record, or `Annotated[array type, length]`. Kernels
    read it as `row.field`, and Python as `row["field"]` or, for all rows, `rows["field"]`.
    """

    dtype: ClassVar[np.dtype[np.void]]

    def __init_subclass__(cls) -> None:
        cls.dtype = np.dtype([(name, _dtype_of(kind)) for name, kind in cls.__annotations__.items()], align=True)

    @classmethod
    def zeros(cls, count: int) -> "Records[Self]":
        """An array of rows with all fields 0."""
        return np.ndarray(count, cls.dtype, np.zeros(count * cls.dtype.itemsize, np.uint8))  # type: ignore[return-value]

    @classmethod
    def array(cls, rows: object) -> "Records[Self]":
        """An array from a tuple of fields for each row."""
        return np.asarray(rows, cls.dtype)  # type: ignore[return-value]

    @classmethod
    def word(cls, path: str) -> int:
        """How many floats into a row a field such as "sight.shown" lies, for `vectors.gather` and `float_at`."""
        field, _, inner = path.partition(".")
        assert cls.dtype.fields is not None
        return cls.dtype.fields[field][1] // 8 + (cls.__annotations__[field].word(inner) if inner else 0)

    if TYPE_CHECKING:

        def __getitem__(self, field: str) -> Any: ...
        def __setitem__(self, field: str, value: object) -> None: ...


def _dtype_of(kind: type) -> object:
    if get_origin(kind) is Annotated:
        array, length = get_args(kind)
        return get_args(get_args(array)[1])[0], length
    return kind.dtype if issubclass(kind, Record) else {float: np.float64, int: np.int64}.get(kind, kind)


class Records(NDArray[np.void], Generic[R]):
    """An array of one kind of `Record`. It is only a type: the arrays themselves are plain ones."""

    if TYPE_CHECKING:

        @overload  # type: ignore[override, no-overload-impl]
        def __getitem__(self, key: str) -> NDArray[Any]: ...
        @overload
        def __getitem__(self, key: int | np.integer) -> R: ...
        @overload
        def __getitem__(self, key: slice | NDArray[Any] | list[int]) -> Self: ...


def as_bytes(array: NDArray[Any]) -> Bytes:
    """A view of a contiguous array's memory."""
    return np.frombuffer(array, np.uint8)


def clone(array: Array) -> Array:
    """A copy. NumPy makes and copies records field by field, which is many times slower than copying their bytes."""
    return np.ndarray(array.shape, array.dtype, np.frombuffer(array, np.uint8).copy())  # type: ignore[return-value]


def taken(array: Records[R], which: ArrayLike) -> Records[R]:
    """`array[which]`, by their bytes too."""
    rows = np.ndarray((len(array), array.itemsize), np.uint8, array).take(which, 0)  # type: ignore[arg-type]
    return np.ndarray(len(rows), array.dtype, rows)  # type: ignore[return-value]
