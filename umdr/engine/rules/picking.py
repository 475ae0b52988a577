"""What single rules and votes share: how jobs pick machines, and where a shop's choice goes."""

from math import inf

from umdr.engine.rules.programs import TIME
from umdr.expressions import Program
from umdr.expressions.interpreter import cell, rankable, register_size, result_of
from umdr.jit import Record, inline
from umdr.jit.vectors import Vector, load, splat, where
from umdr.support import Floats


class Turn(Record):
    """A rule's own notes on one shop."""

    job: int  # Its choice, or -1 to wait.
    machine: int
    value: float
    taken_at: float  # When its last choice made `machine` busy, or NaN.
    until: int  # It stops at the first decision with this many jobs released.


@inline
def pick_machines(
    program: Program, values: int, carried: int, registers: Floats, x: int, width: int, span: int
) -> tuple[Vector, Vector]:
    """For the vector of rows at `x`: each job's machine with the lowest result `values`, and result `carried` there."""
    size, result, zero = register_size(width, span), result_of(program, values), splat(0.0)
    times_at, carried_at = result_of(program, TIME).out * size, result_of(program, carried).out * size
    values_at, is_wide, sign = result.out * size, result.wide, splat(result.value)
    lowest, pick, there, column = splat(inf), zero, zero, zero
    for i in range(span):
        at = cell(x, i, span)
        value = rankable(load(registers, values_at + (at if is_wide else x)) * sign)
        is_better = (value < lowest) & (load(registers, times_at + at) < splat(inf))
        pick, lowest = where(is_better, column, pick), where(is_better, value, lowest)
        there = where(is_better, load(registers, carried_at + at), there)
        column = column + splat(1.0)
    return pick, there
