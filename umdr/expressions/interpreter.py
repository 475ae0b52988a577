"""The one interpreter of compiled expressions. It knows no shop model.

A block has `width` rows (jobs, a multiple of `LANES`) and `span` columns (machines). A narrow register
holds one vector for each `LANES` rows. A wide one holds `span` vectors for them, one a column.
"""

from math import inf

import numpy as np

from umdr.expressions import language as op
from umdr.expressions.compiling import WIDE_A, WIDE_B, WIDE_OUT, Instruction, Program
from umdr.jit import inline, item, routine
from umdr.jit.vectors import LANES, Vector, absolute, exp, load, log, splat, sqrt, store, where
from umdr.support import Floats

# What NaN and both infinities count as when values compete. Only "may not run" is worse.
WORST = 1.7e308
_ACROSS = sum(1 << function.code for function in op.FUNCTIONS.values() if function.across)


@inline
def width_of(rows: int) -> int:
    """So many rows, rounded up to whole vectors."""
    return (rows + LANES - 1) & -LANES


@inline
def register_size(width: int, span: int) -> int:
    """How many floats a register takes."""
    return width * span + 3 * LANES  # Loads write up to three columns too many.


@inline
def cell(row: int, column: int, span: int) -> int:
    """Where in a wide register a row's value for a column is."""
    return (row & -LANES) * span + column * LANES + (row & (LANES - 1))


@inline
def rankable(values: Vector) -> Vector:
    """The values as they compete."""
    return where(absolute(values) < splat(WORST), values, splat(WORST))


@inline
def ranked(value: float) -> float:
    """Like `rankable`, for one value."""
    return value if abs(value) < WORST else WORST


@inline
def _apply(function: int, a: Vector, b: Vector, c: Vector) -> Vector:
    """Every function passes NaN on, so that none turns it into a winning value."""
    zero = splat(0.0)
    if function == op.ADD:
        return a + b
    if function == op.SUBTRACT:
        return a - b
    if function == op.MULTIPLY:
        return a * b
    if function == op.DIVIDE:
        return where((absolute(b) < splat(op.SMALLEST_DIVISOR)) & (a == a), splat(1.0), a / b)
    if function == op.NEGATE:
        return zero - a
    if function == op.POS:
        return where(a < zero, zero, a)
    if function == op.MIN:
        return where(b == b, where(b < a, b, a), b)
    if function == op.MAX:
        return where(b == b, where(a < b, b, a), b)
    if function == op.IFTE:
        return where(a == a, where(a < zero, c, b), a)
    if function == op.ABS:
        return absolute(a)
    if function == op.SQRT:
        return sqrt(a)
    return exp(a) if function == op.EXP else log(a)


@inline
def _map(function: int, step: Instruction, registers: Floats, width: int, span: int) -> None:
    size = register_size(width, span)
    out, a, b, c = step.out * size, step.a * size, step.b * size, step.c * size
    for x in range(0, width * span if step.wide else width, LANES):
        value = _apply(function, load(registers, a + x), load(registers, b + x), load(registers, c + x))
        store(registers, out + x, value)


@inline
def _map_mixed(function: int, step: Instruction, registers: Floats, width: int, span: int, a_is_wide: bool) -> None:
    """A function of one wide and one narrow operand."""
    size = register_size(width, span)
    out, wide, narrow = step.out * size, step.a * size, step.b * size
    if not a_is_wide:
        wide, narrow = narrow, wide
    at = 0
    for x in range(0, width, LANES):
        fixed, stop = load(registers, narrow + x), at + span * LANES
        while at < stop:
            value = load(registers, wide + at)
            value = _apply(function, value, fixed, fixed) if a_is_wide else _apply(function, fixed, value, value)
            store(registers, out + at, value)
            at += LANES


@inline
def _map_binary(function: int, step: Instruction, registers: Floats, width: int, span: int) -> None:
    if step.wide == WIDE_OUT | WIDE_A:
        _map_mixed(function, step, registers, width, span, True)
    elif step.wide == WIDE_OUT | WIDE_B:
        _map_mixed(function, step, registers, width, span, False)
    else:
        _map(function, step, registers, width, span)


@inline
def _widen(step: Instruction, registers: Floats, width: int, span: int) -> None:
    size = register_size(width, span)
    out, a = step.out * size, step.a * size
    for x in range(0, width, LANES):
        for i in range(span):
            store(registers, out + cell(x, i, span), load(registers, a + x))


@inline
def _reduce(step: Instruction, registers: Floats, width: int, span: int) -> None:
    """A function across each job's machines. Those where it may not run take no part, and NaN never wins."""
    size, function = register_size(width, span), step.op
    out, a, times = step.out * size, step.a * size, step.b * size
    never, zero, one = splat(inf), splat(0.0), splat(1.0)
    sign = splat(-1.0 if function == op.MOST else 1.0)
    for x in range(0, width, LANES):
        first, second, total, count = never, never, zero, zero
        for i in range(span):
            allowed = load(registers, times + cell(x, i, span)) < never
            value = load(registers, a + cell(x, i, span)) * sign
            total, count = where(allowed, total + value, total), where(allowed, count + one, count)
            leads = allowed & (value < first)
            second = where(leads, first, where(allowed & (value < second), value, second))
            first = where(leads, value, first)
        if function == op.SECOND:
            first = where(count == one, first, second)
        elif function == op.MEAN:
            first = total / count
        elif function == op.TOTAL:
            first = total
        store(registers, out + x, first * sign)


@inline
def _rank(step: Instruction, registers: Floats, width: int, span: int) -> None:
    size = register_size(width, span)
    out, a, times = step.out * size, step.a * size, step.b * size
    for x in range(0, width, LANES):
        for i in range(span):
            own, count = rankable(load(registers, a + cell(x, i, span))), splat(0.0)
            for other in range(span):
                value = rankable(load(registers, a + cell(x, other, span)))
                allowed = load(registers, times + cell(x, other, span)) < splat(inf)
                count = where(allowed & (value <= own if other < i else value < own), count + splat(1.0), count)
            store(registers, out + cell(x, i, span), count)


@routine
def execute(program: Program, registers: Floats, width: int, span: int) -> None:
    """Run a program's computing, once its loads are in the registers."""
    for at in range(program.first_step, program.first_result):
        step = item(program.code, at)
        # A constant first argument gives the common functions loops of their own.
        if step.op == op.ADD:
            _map_binary(op.ADD, step, registers, width, span)
        elif step.op == op.SUBTRACT:
            _map_binary(op.SUBTRACT, step, registers, width, span)
        elif step.op == op.MULTIPLY:
            _map_binary(op.MULTIPLY, step, registers, width, span)
        elif step.op == op.DIVIDE:
            _map_binary(op.DIVIDE, step, registers, width, span)
        elif step.op == op.POS:
            _map(op.POS, step, registers, width, span)
        elif step.op == op.MIN:
            _map_binary(op.MIN, step, registers, width, span)
        elif step.op == op.MAX:
            _map_binary(op.MAX, step, registers, width, span)
        elif step.op == op.CONSTANT:
            for x in range(0, width, LANES):
                store(registers, step.out * register_size(width, span) + x, splat(step.value))
        elif step.op == op.WIDEN:
            _widen(step, registers, width, span)
        elif step.op == op.RANK:
            _rank(step, registers, width, span)
        elif _ACROSS >> step.op & 1:
            _reduce(step, registers, width, span)
        else:
            _map(step.op, step, registers, width, span)


@inline
def result_of(program: Program, position: int) -> Instruction:
    """The result of the program's expression at this position."""
    return item(program.code, program.first_result + position)


@inline
def value_of(result: Instruction, registers: Floats, row: int, column: int, width: int, span: int) -> float:
    """A result's value for one row and column."""
    at = result.out * register_size(width, span) + (cell(row, column, span) if result.wide else row)
    return registers[np.uint64(at)] * result.value
