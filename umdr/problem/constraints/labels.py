"""Jobs, machines and families as users refer to them, and values that are given for each."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Integral
from typing import TypeGuard, TypeVar, cast

import numpy as np

from umdr.support import MAX_VALUE, Flags, Floats, Ints, float_array, frozen

T = TypeVar("T")
Key = int | str  # An index or a name.
ByKey = Mapping[int, T] | Mapping[str, T]
Row = Sequence[float | str]


class Labels:
    """The `count` things of one `kind`, such as "job". Users refer to them by index, or by their distinct `names`."""

    def __init__(self, kind: str, count: int, names: Iterable[object] | None) -> None:
        self.kind, self.count = kind, count
        self.names = None if names is None else tuple(map(str, names))
        if self.names is not None and len(self.names) != count:
            raise ValueError(f"{kind}_names must have {count} names, not {len(self.names)}")
        if self.names and len(set(self.names)) < count:
            raise ValueError(f"{kind}_names has {Counter(self.names).most_common(1)[0][0]!r} more than once")

    def __call__(self, index: int) -> str:
        """How a message refers to one of them, such as "job 'axle'" or "job 3"."""
        return f"{self.kind} {self.names[index]!r}" if self.names else f"{self.kind} {index}"

    @cached_property
    def _by_name(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names or ())}

    def index(self, given: object, context: str) -> int:
        """The index that a name or a number stands for. `context` says in an error where it was given."""
        if isinstance(given, str) and given in self._by_name:
            return self._by_name[given]
        if isinstance(given, Integral | float) and 0 <= float(given) < self.count and given == int(given):
            return int(given)
        shown = repr(str(given)) if isinstance(given, str) else given
        raise ValueError(f"{context} names {self.kind} {shown}, which does not exist")

    def has_all(self, given: object) -> TypeGuard[Ints]:
        """Whether `given` is already an array of indices, which spares a look at each."""
        if not (isinstance(given, np.ndarray) and given.dtype.kind in "iu"):
            return False
        return bool(((given >= 0) & (given < self.count)).all())

    def entries(self, name: str, given: object) -> Iterable[tuple[int, object]]:
        """Each index with its entry, from a list with one for each or from a dict with some."""
        if isinstance(given, Mapping):
            return [(self.index(key, name), value) for key, value in given.items()]
        if not _is_list(given) or len(given) != self.count:
            raise ValueError(f"{name} must have one entry per {self.kind} ({self.count}), or be a dict by {self.kind}")
        return enumerate(given)

    def numbers(self, name: str, given: object, allow_inf: bool = False, allow_negative: bool = False) -> Floats:
        """A checked, read-only number for each. A single number stands for all."""
        values = float_array(name, given)
        if values.ndim == 0:
            values = frozen(np.full(self.count, values))
        if values.shape != (self.count,):
            raise ValueError(f"{name} must have one value per {self.kind} ({self.count}); its shape is {values.shape}")
        valid = in_range(values, allow_inf, -MAX_VALUE if allow_negative else 0)
        if not valid.all():
            at = int(valid.argmin())
            raise ValueError(f"{name} of {self(at)} is {values[at]:g}; it must be from 0 to {MAX_VALUE:g}")
        return values


def in_range(values: Floats, allow_inf: bool = False, least: float = 0) -> Flags:
    """Which values are fit to be times or weights."""
    valid = (values >= least) & (values <= MAX_VALUE)
    return valid | (values == np.inf) if allow_inf else valid


def rows_of(name: str, given: object) -> Collection[Row]:
    """`given`, if it is a list of rows. Their cells are not checked."""
    if not isinstance(given, Collection) or not all(map(_is_list, given)):
        raise ValueError(f"{name} must be a list of tuples, not {given!r:.60}")
    return cast(Collection[Row], given)


def _is_list(given: object) -> TypeGuard[Collection[object]]:
    return hasattr(given, "__len__") and not isinstance(given, str)
