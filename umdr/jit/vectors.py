"""Eight floats at a time, for kernels.

The interpreter's loops are short. Left to vectorise them, LLVM spends more on overlap checks and
remainders than on arithmetic. With this type a loop is just its loads, one operation and a store.
Nothing here checks bounds.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros  # noqa: F401  # For kernels elsewhere.
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Vector = Any  # What the functions below take and give. It exists only in compiled code.

LANES = 8
Index = np.int32
_INDEX = ir.IntType(32)
_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)


class _VectorType(types.Type):
    def __init__(self, name: str, element: ir.Type) -> None:
        super().__init__(name)
        self.machine_type = ir.VectorType(element, LANES)


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _VectorType) -> None:
        super().__init__(manager, vector, vector.machine_type)


_VECTOR, _MASK = _VectorType("umdr.vector", ir.DoubleType()), _VectorType("umdr.mask", ir.IntType(1))


def _define(function: Any, operand: _VectorType, result: _VectorType, emit: Callable[..., Any]) -> None:
    type_callable(function)(lambda _: lambda a, b: result if a == b == operand else None)
    lower_builtin(function, operand, operand)(lambda _, builder, __, operands: emit(builder, *operands))


_define(operator.add, _VECTOR, _VECTOR, ir.IRBuilder.fadd)
_define(operator.sub, _VECTOR, _VECTOR, ir.IRBuilder.fsub)
_define(operator.mul, _VECTOR, _VECTOR, ir.IRBuilder.fmul)
_define(operator.truediv, _VECTOR, _VECTOR, ir.IRBuilder.fdiv)
_define(operator.lt, _VECTOR, _MASK, lambda builder, a, b: builder.fcmp_ordered("<", a, b))
_define(operator.le, _VECTOR, _MASK, lambda builder, a, b: builder.fcmp_ordered("<=", a, b))
_define(operator.eq, _VECTOR, _MASK, lambda builder, a, b: builder.fcmp_ordered("==", a, b))
_define(operator.and_, _MASK, _MASK, ir.IRBuilder.and_)


def _vector_of(builder: Any, scalars: list[Any]) -> Any:
    vector = ir.Constant(ir.VectorType(scalars[0].type, LANES), ir.Undefined)
    for lane, scalar in enumerate(scalars):
        vector = builder.insert_element(vector, scalar, ir.IntType(32)(lane))
    return vector


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any, pointee: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), pointee.as_pointer())


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """`value` in every lane."""
    return _VECTOR(types.float64), lambda _, builder, __, args: _vector_of(builder, [args[0]] * LANES)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """`array[index : index + LANES]`."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, args[0], args[1], _DOUBLES), align=8)

    return _VECTOR(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """`array[index : index + LANES] = vector`."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, args[0], args[1], _DOUBLES), align=8)

    return types.none(array, types.intp, _VECTOR), emit


@intrinsic
def indices(_: Any, array: Any, first: Any) -> Any:
    """`array[first : first + LANES]` of an `Index` array, as a tuple."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = _address(context, builder, array, args[0], args[1], _INDEX)
        items = [builder.load(builder.gep(start, [_INDEX(lane)])) for lane in range(LANES)]
        return context.make_tuple(builder, signature.return_type, [builder.zext(i, ir.IntType(64)) for i in items])

    return types.UniTuple(types.int64, LANES)(array, types.intp), emit


@intrinsic
def map_indices(_: Any, out: Any, at: Any, source: Any, first: Any, factor: Any, offset: Any) -> Any:
    """`out[at : at + LANES] = source[first : first + LANES] * factor + offset`, on `Index` arrays."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        vector = ir.VectorType(_INDEX, LANES)
        factors, offsets = (_vector_of(builder, [builder.trunc(arg, _INDEX)] * LANES) for arg in args[4:])
        values = builder.load(_address(context, builder, source, args[2], args[3], vector), align=4)
        target = _address(context, builder, out, args[0], args[1], vector)
        builder.store(builder.add(builder.mul(values, factors), offsets), target, align=4)

    return types.none(out, types.intp, source, *[types.intp] * 3), emit


@intrinsic
def copy_items(_: Any, out: Any, at: Any, source: Any, first: Any, count: Any) -> Any:
    """`out[at : at + count] = source[first : first + count]`, for any one type of item."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        target = _address(context, builder, out, args[0], args[1], ir.IntType(8))
        origin = _address(context, builder, source, args[2], args[3], ir.IntType(8))
        size = context.get_abi_sizeof(context.get_data_type(out.dtype))
        cgutils.raw_memmove(builder, target, origin, args[4], size)

    return types.none(out, types.intp, source, types.intp, types.intp), emit


@intrinsic
def bits(_: Any, mask: Any) -> Any:
    """A mask as an integer, with lane 0 in its lowest bit."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(LANES)), ir.IntType(64))

    return types.int64(_MASK), emit


@intrinsic
def gather(_: Any, table: Any, indices: Any, shift: Any, word: Any) -> Any:
    """For each of the `indices`, the float that lies `word` floats into `table[index + shift]`."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        scalars = []
        for index in cgutils.unpack_tuple(builder, args[1]):
            item = _address(context, builder, table, args[0], builder.add(index, args[2]), ir.DoubleType())
            scalars.append(builder.load(builder.gep(item, [args[3]])))
        return _vector_of(builder, scalars)

    return _VECTOR(table, types.UniTuple(types.intp, LANES), types.intp, types.intp), emit


@intrinsic
def four_columns(_: Any, table: Any, indices: Any, shift: Any) -> Any:
    """What `gather` gives on a float array for `shift` to `shift + 3`, in a third of the instructions."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        four = ir.VectorType(ir.DoubleType(), 4)
        rows = [
            builder.load(_address(context, builder, table, args[0], builder.add(at, args[2]), four), align=8)
            for at in cgutils.unpack_tuple(builder, args[1])
        ]

        def mixed(a: Any, b: Any, lanes: Iterable[int]) -> Any:
            return builder.shuffle_vector(a, b, ir.VectorType(_INDEX, LANES)(list(lanes)))

        a, b, c, d = (mixed(rows[first], rows[first + 2], range(LANES)) for first in (0, 1, 4, 5))
        columns = []
        for column in range(4):
            pairs = [lane + column % 2 for lane in (0, 8, 2, 10, 4, 12, 6, 14)]
            halves = [lane + column // 2 * 2 for lane in (0, 1, 4, 5, 8, 9, 12, 13)]
            columns.append(mixed(mixed(a, b, pairs), mixed(c, d, pairs), halves))
        return context.make_tuple(builder, signature.return_type, columns)

    return types.UniTuple(_VECTOR, 4)(table, types.UniTuple(types.intp, LANES), types.intp), emit


@intrinsic
def shift_up(_: Any, array: Any, first: Any, stop: Any, most: Any) -> Any:
    """Each of the `LANES` indices after `array[first]` and before `stop` takes its predecessor's value,
    unless it is above `most`."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        vector, after = ir.VectorType(_INDEX, LANES), builder.add(args[1], args[1].type(1))
        source, target = (_address(context, builder, array, args[0], at, vector) for at in (args[1], after))
        room, limit = (
            _vector_of(builder, [builder.trunc(value, _INDEX)] * LANES)
            for value in (builder.sub(args[2], after), args[3])
        )
        old = builder.load(target, align=4)
        inside = builder.icmp_signed("<", vector(list(range(LANES))), room)
        moves = builder.and_(inside, builder.icmp_signed("<=", old, limit))
        builder.store(builder.select(moves, builder.load(source, align=4), old), target, align=4)

    return types.none(array, *[types.intp] * 3), emit


@intrinsic
def where(_: Any, mask: Any, yes: Any, no: Any) -> Any:
    """In each lane, `yes` if the mask is set and else `no`."""
    return _VECTOR(_MASK, _VECTOR, _VECTOR), lambda _, builder, __, args: builder.select(*args)


def _lanewise(name: str) -> Any:
    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        signature = ir.FunctionType(_DOUBLES, [_DOUBLES])
        return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"{name}.v{LANES}f64"), args)

    return intrinsic(lambda _, vector: (_VECTOR(_VECTOR), emit))


absolute, sqrt, exp, log = map(_lanewise, ("llvm.fabs", "llvm.sqrt", "llvm.exp", "llvm.log"))


@intrinsic
def float_at(_: Any, record: Any, word: Any) -> Any:
    """The float that lies `word` floats into a record."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.load(builder.gep(builder.bitcast(args[0], ir.DoubleType().as_pointer()), [args[1]]))

    return types.float64(record, types.intp), emit


@intrinsic
def sign_bits(_: Any, value: Any) -> Any:
    """-1 if a float's sign is negative, else 0. LLVM would turn a comparison into a branch, however unpredictable."""
    whole = ir.IntType(64)
    return types.int64(types.float64), lambda _, builder, __, a: builder.ashr(builder.bitcast(a[0], whole), whole(63))


@intrinsic
def onward(_: Any, array: Any, first: Any) -> Any:
    """`array[first:]` without the checks of a slice. Its length is not brought up to date."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        view = context.make_array(array)(context, builder, args[0])
        view.data = builder.gep(view.data, [args[1]])
        return view._getvalue()

    return array(array, types.intp), emit
