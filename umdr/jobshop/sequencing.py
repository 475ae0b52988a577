"""Running a compiled rule on a job shop, and stepping it for Python."""

from functools import lru_cache
from math import inf

import numpy as np
from numpy.typing import NDArray

from umdr.expressions import Expression, Program, Section
from umdr.expressions.interpreter import rankable, ranked, register_size, result_of, value_of, width_of
from umdr.jit import inline, item, kernel
from umdr.jit.vectors import LANES, bits, load, splat, trailing_zeros
from umdr.jobshop.floor import Floor, Run
from umdr.jobshop.flow import add_costs, advance, carry_out, is_legal, may_wait, waiting_lot
from umdr.jobshop.queue_terminals import LANGUAGE, evaluate
from umdr.support import Floats

# Instead of a place in the queue: leave the machine idle, or there is no decision.
IDLE, NO_DECISION = -1, -2


@lru_cache(maxsize=4096)
def compiled(*expressions: Expression) -> Program:
    """A program with a result for each expression."""
    return Section(LANGUAGE, expressions).program()


def registers_for(program: Program, rows: int) -> Floats:
    """Room to run a program on a queue of up to `rows` jobs."""
    return np.empty((program.registers + 1) * register_size(rows + LANES, 1))


@inline
def _lowest(registers: Floats, at: int, count: int, sign: float) -> int:
    """The first of the lowest of up to 64 values. A branch on each would be a coin toss."""
    lowest, found = inf, 0
    for x in range(count):
        lowest = min(lowest, ranked(item(registers, at + x) * sign))
    for x in range(0, count, LANES):
        found |= bits(rankable(load(registers, at + x) * splat(sign)) == splat(lowest)) << x
    return trailing_zeros(found)


@inline
def _choice(floor: Floor, run: Run, program: Program, registers: Floats, batch: int, is_fresh: bool) -> int:
    """The best job whose family has `batch` waiting, or `IDLE`. A tie goes to the first in the queue."""
    count = item(floor.group, run.group).waiting
    width = width_of(count)
    if count > 1 and is_fresh:
        evaluate(floor, run, program, registers, count, width)
    result, best, lowest = result_of(program, 0), IDLE, inf
    at, sign, may_refuse = result.out * register_size(width, 1), result.value, len(floor.family) > 1
    if not may_refuse and count <= 64:
        return _lowest(registers, at, count, sign) if count > 1 else 0
    for x in range(count):
        value = ranked(item(registers, at + x) * sign)
        if may_refuse:
            lot = waiting_lot(floor, run, x)
            if not is_legal(floor, run, lot) or item(floor.family, lot.family) < min(batch, lot.batch):
                continue
        best, lowest = x if value < lowest else best, min(value, lowest)
    return best


@kernel
def run_for(floor: Floor, program: Program, registers: Floats, batch: int, work: int, acts: bool) -> int:
    """Decide until about `work` jobs are scored, or only give the one choice unless it `acts`.

    At the run's end it returns `NO_DECISION`. If it `acts`, any other result means that the run goes on.
    """
    run, is_fresh = floor.run[0], True
    while advance(floor, run):
        if work <= 0:
            return IDLE
        place = _choice(floor, run, program, registers, batch, is_fresh)
        if not acts:
            return place
        work -= item(floor.group, run.group).waiting
        carry_out(floor, run, place)
        is_fresh = run.picked == 0  # Values stay as they are while a batch fills.
    return NO_DECISION


def means(floor: Floor) -> Floats:
    """Each criterion of a finished run."""
    run = floor.run[0]
    return np.full(len(run["totals"]), inf) if run["exploded"] else run["totals"] / (run["jobs"] - run["warmup"])


@kernel
def proceed(floor: Floor, place: int, costs: Floats) -> bool:
    """Carry out a choice, if any, and say if there is a next decision. `costs` are as if all jobs ended now."""
    run = floor.run[0]
    if place != NO_DECISION:
        carry_out(floor, run, place)
    goes_on = advance(floor, run)
    for k in range(len(costs)):
        costs[k] = run.totals[k]
    for k in range(len(floor.lot) if len(costs) else 0):
        add_costs(run, floor.lot[k], costs)
    return goes_on


@kernel
def tabulate(floor: Floor, program: Program, registers: Floats, out: Floats, legal: NDArray[np.bool_]) -> bool:
    """Jobs × results, and which may be picked, for as many as fit. Returns whether the machine may wait."""
    run = floor.run[0]
    count = floor.group[run.group].waiting
    width = width_of(count)
    evaluate(floor, run, program, registers, count, width)
    for x in range(min(count, len(out))):
        legal[x] = is_legal(floor, run, waiting_lot(floor, run, x))
        for result in range(out.shape[1]):
            out[x, result] = value_of(result_of(program, result), registers, x, 0, width, 1)
    return may_wait(floor, run)
