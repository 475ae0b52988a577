"""The state of one run of a job shop."""

from functools import lru_cache
from math import inf
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from umdr.engine import offsets
from umdr.jit import Record, Records, clone
from umdr.jit.vectors import LANES, Index
from umdr.jobshop.shop import CRITERIA, JobShop
from umdr.support import Floats, Ints


class Run(Record):
    """The shop's recipe, and how far it has come."""

    clock: float
    next_arrival: float
    rate: float
    allowance: Annotated[Floats, 2]  # The least and the most, as in the three ranges below.
    seed: int
    jobs: int
    warmup: int
    arrived: int
    finished: int
    spare: int
    exploded: int
    routes: int
    operations: Annotated[Ints, 2]
    times: Annotated[Ints, 2]
    weights: Annotated[Ints, 2]
    marked: int  # How many groups may be able to start something.
    first_marked: int
    group: int  # This and `machine` are where the decision is.
    machine: int
    picked: int  # How many jobs are in a batch that is being filled,
    lead: int  # and the first one's step.
    totals: Annotated[Floats, len(CRITERIA)]


class Lot(Record):
    """A place for a job in the shop."""

    release: float
    due: float
    weight: float
    work: float
    queued_at: float
    step_due: float
    time: float
    next_time: float
    steps_left: float
    remaining: float
    number: int
    step: int
    next_group: int
    family: int
    state: int
    batch: int
    is_picked: int
    next_in_batch: int


class Step(Record):
    """An operation of a route."""

    time: float
    remaining: float
    group: int
    family: int
    state: int
    batch: int
    steps_left: int


class GroupState(Record):
    """A group of identical machines with one queue."""

    queued_work: float
    ends: float  # The sum of its running jobs' ends.
    running: float
    waiting: int
    idle: int
    first_machine: int
    machines: int
    setup_at: int
    states: int
    is_marked: int


class MachineState(Record):
    """A machine."""

    group: int
    state: int
    first_lot: int


class Floor(NamedTuple):
    """A last group stands for "none", and is always empty."""

    run: Records[Run]
    lot: Records[Lot]
    spare: NDArray[Index]  # The unused lots.
    step: Records[Step]  # The routes; or for random ones, each lot's own.
    route: Floats  # Rows of a route's first step, and the share of arrivals up to and with it.
    group: Records[GroupState]
    queue: NDArray[Index]  # Each group's waiting lots, in order of their arrival there.
    machine: Records[MachineState]
    until: Floats  # When each machine ends its work, or `inf`.
    idle: Ints  # For each group, its idle machines. The last to come free is last.
    setup: Floats
    family: Ints  # How many of each are waiting. Family 0 is all that run alone.


def make_floor(shop: JobShop, seed: int) -> Floor:
    """An empty shop, whose arrivals the seed fixes."""
    floor = Floor._make(map(clone, _empty(shop)))
    floor.run["seed"] = seed % 2**63
    return floor


@lru_cache(maxsize=16)
def _empty(shop: JobShop) -> Floor:
    run, limit, counts = Run.zeros(1), shop.limit, np.array([group.machines for group in shop.groups])
    for name in "jobs", "warmup", "allowance", "operations", "times", "weights":
        run[name] = getattr(shop, name)
    run["rate"], run["routes"], run["spare"] = sum(shop.rates), len(shop.routes), limit
    setups = [np.array(group.setup or [[0.0]]) for group in shop.groups]
    group, machine = GroupState.zeros(len(counts) + 1), MachineState.zeros(counts.sum())
    real = group[:-1]
    real["idle"], real["machines"], real["first_machine"] = counts, counts, offsets(counts)
    real["setup_at"], real["states"] = offsets(np.array([own.size for own in setups])), list(map(len, setups))
    machine["group"] = np.repeat(np.arange(len(counts)), counts)
    step, families = _steps(shop) if shop.routes else (Step.zeros(limit * shop.operations[1]), 1)
    lot = Lot.zeros(limit)
    lot["number"] = -1
    firsts = offsets(np.array([len(route) for route in shop.routes] or [0]))
    route = np.c_[firsts, np.cumsum(shop.rates) / sum(shop.rates)]
    spare, queue = np.arange(limit, dtype=Index)[::-1].copy(), np.zeros((len(counts), limit + LANES), Index)
    until, idle = np.full(len(machine), inf), np.arange(len(machine))
    setup, family = np.concatenate(setups, axis=None), np.zeros(families, int)
    return Floor(run, lot, spare, step, route, group, queue, machine, until, idle, setup, family)


def _steps(shop: JobShop) -> tuple[Records[Step], int]:
    families: dict[tuple[int, str] | None, int] = {None: 0}
    rows = []
    for route in shop.routes:
        remaining = np.cumsum([own.time for own in route][::-1])[::-1]
        for k, own in enumerate(route):
            family = families.setdefault((own.group, own.family), len(families)) if own.batch > 1 else 0
            rows.append((own.time, remaining[k], own.group, family, own.state, own.batch, len(route) - k))
    return Step.array(rows), len(families)
