"""Shops as an agent meets them: observations, action masks, steps by action number, and rewards."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from umdr.engine.block import BLOCK_PAIRS, EVERYTHING, Block, add_rows, make_block, padded
from umdr.engine.horizon import ONLINE, Horizon
from umdr.engine.interpreter import cell, register_size
from umdr.engine.jit import inline, item, kernel
from umdr.engine.scoring import add_job, add_machines, weighted
from umdr.engine.state import Records, Shops, record
from umdr.engine.steps import advance, carry_out, is_idle, is_legal, is_released, may_wait, time_on
from umdr.engine.terminals import LANGUAGE, evaluate
from umdr.expressions.compiling import Code, Section, assemble
from umdr.expressions.parsing import parse
from umdr.problem.arguments import Floats, whole_number
from umdr.problem.criteria import CRITERIA
from umdr.problem.instance import Instance

Observations = NDArray[np.float32]
Masks = NDArray[np.bool_]

MAX_OBSERVATION = 20_000_000

# Times are in units of the released jobs' mean time, so no feature depends on the user's units.
FEATURES: Mapping[str, Mapping[str, str]] = {
    "shop": {"waiting": "waiting / 8"},
    "machine": {"present": "1", "idle": "idle", "MR": "MR / unit"},
    "job": {
        "present": "1",
        "dd": "(dd - t) / unit",
        "age": "age / unit",
        "AR": "AR / unit",
        "pmin": "pmin / unit",
        "pavg": "pavg / unit",
        "PAT": "PAT / unit",
        "w": "w / wunit",
        "we": "we / wunit",
        "wc": "wc / wunit",
    },
    "pair": {"allowed": "1", "pt": "pt / unit", "SL": "SL / unit", "regret": "(ct - least(ct)) / unit"},
}
_SHOP, _MACHINE, _JOB, _PAIR = map(len, FEATURES.values())
_CRITERIA_COUNT = len(CRITERIA)

# One environment: the shop that it is running, and its last step.
SEAT = record(floats="reward cost", ints="shop action masked done", scratch=(np.float64, _CRITERIA_COUNT))
OBSERVE_ONLY = -1


@dataclass(frozen=True)
class Layout:
    """The spaces for `window` jobs and `machines` machines, and how far ahead they show.

    An observation has the shop's features, then each machine's, each job's and each pair's. A feature
    with value x is stored as x / (1 + |x|), and absent jobs, machines and pairs are all 0.
    Action `position * machines + machine` starts a job, and the last action waits.
    """

    window: int
    machines: int
    is_windowed: bool = True  # Otherwise `window` is room for every job, and longer instances do not fit.
    horizon: Horizon = ONLINE

    def __post_init__(self) -> None:
        whole_number("window", self.window)
        whole_number("machines", self.machines)
        if self.size > MAX_OBSERVATION:
            raise ValueError(
                f"an observation of {self.window:,} jobs on {self.machines:,} machines is past the limit of "
                f"{MAX_OBSERVATION:,} values; pass a smaller window"
            )

    @property
    def actions(self) -> int:
        return self.window * self.machines + 1

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        counts = (), (self.machines,), (self.window,), (self.window, self.machines)
        return {
            group: (*count, len(names))
            for (group, names), count in zip(FEATURES.items(), counts, strict=True)
        }

    @property
    def size(self) -> int:
        return _SHOP + self.machines * _MACHINE + self.window * (_JOB + self.machines * _PAIR)

    @property
    def features(self) -> dict[str, list[str]]:
        """The names along the last axis of each part that `split` gives."""
        return {group: list(names) for group, names in FEATURES.items()}

    @cached_property
    def names(self) -> list[str]:
        """A name for each value of an observation, such as `pair[0,2].pt`."""
        return [
            f"{group}{str(list(place)).replace(' ', '') if place else ''}.{name}"
            for group, shape in self.shapes.items()
            for place in np.ndindex(shape[:-1])
            for name in FEATURES[group]
        ]

    def misfit(self, instance: Instance) -> str | None:
        """Why the instance cannot be played in these spaces, if it cannot."""
        if instance.machines > self.machines:
            return f"it has {instance.machines} machines, and the spaces hold {self.machines}"
        if instance.jobs > self.window and not self.is_windowed:
            return (
                f"it has {instance.jobs} jobs, and the spaces hold {self.window}; a window takes any number"
            )
        return None

    def apply(self, shops: Shops) -> Shops:
        shops.shop["window"] = self.window
        if self.horizon:
            self.horizon.apply(shops)
        return shops

    def split(self, observation: Any) -> dict[str, Any]:
        """Views of the `shop`, `machine`, `job` and `pair` parts. Batches and torch tensors work too."""
        parts, start = {}, 0
        for group, shape in self.shapes.items():
            stop = start + int(np.prod(shape))
            parts[group] = observation[..., start:stop].reshape(*observation.shape[:-1], *shape)
            start = stop
        return parts


CODE = assemble(
    Section(
        LANGUAGE, [parse(text, LANGUAGE.terminals) for group in FEATURES.values() for text in group.values()]
    ).instructions()
)


class Stage(NamedTuple):
    """What `step` needs beside the shops."""

    seats: Records
    code: Code
    block: Block
    window: int
    machines: int


def make_stage(layout: Layout, seats: int) -> Stage:
    block = make_block(CODE, layout.machines, layout.window)
    return Stage(np.zeros(seats, SEAT), CODE, block, layout.window, layout.machines)


@inline
def _oldest_on_fastest(shops: Shops, shop: Any) -> tuple[int, int]:
    for place in range(shop.head, shop.head + shop.shown):
        job, best, shortest = shops.queue[place], -1, inf
        for machine in range(shop.machines):
            if is_idle(shops, shop, machine) and time_on(shops, shop, job, machine) < shortest:
                best, shortest = machine, time_on(shops, shop, job, machine)
        if best >= 0:
            return job, best
    return -1, 0


@inline
def _act(shops: Shops, shop: Any, seat: Any, window: int, machines: int) -> None:
    position, machine = divmod(seat.action, machines)
    job = shops.queue[shop.head + position] if position < shop.shown else -1
    if position == window:
        seat.masked = not may_wait(shops, shop)
    else:
        seat.masked = job < 0 or machine >= shop.machines or not is_legal(shops, shop, job, machine)
    if seat.masked:
        job, machine = _oldest_on_fastest(shops, shop)
    shop.chosen_job, shop.chosen_machine = job, machine
    carry_out(shops, shop, job, machine)


@inline
def _cost(shops: Shops, shop: Any, totals: Floats) -> float:
    """The score if each released job in view started now on its fastest machine, so waiting costs at once."""
    add_machines(shops, shop)
    for criterion in range(_CRITERIA_COUNT):
        totals[criterion] = shop.totals[criterion]
    for place in range(shop.head, shop.head + shop.shown):
        if is_released(shop, item(shops.queue, place)):
            job = item(shops.job, shop.job_at + item(shops.queue, place))
            add_job(shop, totals, job, shop.clock + job.pmin)
    return weighted(shop, totals)


@inline
def _put(out: Observations, at: int, result: Any, block: Block, size: int, x: int, cell_at: int) -> None:
    value = item(block.registers, result.out * size + (cell_at if result.wide else x)) * result.value
    out[np.uint64(at)] = value / (1.0 + abs(value))


@inline
def _write(
    shops: Shops, shop: Any, stage: Stage, results: int, row: int, size: int, out: Observations, mask: Masks
) -> None:
    """One shop's observation and mask, from the block's rows that begin at `row`."""
    code, block, span = stage.code, stage.block, shop.machines
    for feature in range(_SHOP):
        _put(out, feature, item(code, results + feature), block, size, row, 0)
    results += _SHOP
    for i in range(span):
        for feature in range(_MACHINE):
            at = _SHOP + i * _MACHINE + feature
            _put(out, at, item(code, results + feature), block, size, row, cell(row, i, span))
    results += _MACHINE
    jobs_at = _SHOP + stage.machines * _MACHINE
    pairs_at = jobs_at + stage.window * _JOB
    for position in range(shop.shown):
        x, job = row + position, item(shops.queue, shop.head + position)
        for feature in range(_JOB):
            _put(out, jobs_at + position * _JOB + feature, item(code, results + feature), block, size, x, 0)
        for i in range(span):
            pair = position * stage.machines + i
            mask[np.uint64(pair)] = is_legal(shops, shop, job, i)
            if time_on(shops, shop, job, i) < inf:
                for feature in range(_PAIR):
                    result = item(code, results + _JOB + feature)
                    _put(out, pairs_at + pair * _PAIR + feature, result, block, size, x, cell(x, i, span))
    mask[-1] = may_wait(shops, shop)


@kernel
def step(shops: Shops, stage: Stage, moves: bool, observations: Observations, masks: Masks) -> int:
    """If `moves`, take each seat's action and go to its next decision. Then fill the flat, zeroed outputs.

    Returns how many seats' episodes have ended.
    """
    seats, ended = stage.seats, 0
    values, actions = len(observations) // len(seats), len(masks) // len(seats)
    for e in range(len(seats) if moves else 0):
        seat = seats[e]
        shop = shops.shop[seat.shop]
        seat.masked, seat.reward = False, 0.0
        if seat.action != OBSERVE_ONLY:
            _act(shops, shop, seat, stage.window, stage.machines)
        seat.done = shop.left == 0
        if seat.done:
            shop.shown, masks[(e + 1) * actions - 1] = 0, True  # Agents cannot take a mask that is all false.
            ended += 1
        else:
            advance(shops, shop)
        if seat.action == OBSERVE_ONLY:
            seat.cost = 0.0
        else:
            cost = _cost(shops, shop, seat.scratch)
            seat.reward, seat.cost = seat.cost - cost, cost
    first = 0
    while first < len(seats):
        span, last, count = shops.shop[seats[first].shop].machines, first, 0
        while (
            last < len(seats) and count * span < BLOCK_PAIRS and shops.shop[seats[last].shop].machines == span
        ):
            count = add_rows(shops, seats[last].shop, stage.block, count, EVERYTHING)
            last += 1
        if count:
            width, row = padded(stage.block, count), 0
            results, size = (
                evaluate(shops, stage.code, 0, stage.block, width, span),
                register_size(width, span),
            )
            for e in range(first, last):
                shop = shops.shop[seats[e].shop]
                if shop.shown:
                    out, mask = observations[e * values :], masks[e * actions : (e + 1) * actions]
                    _write(shops, shop, stage, results, row, size, out, mask)
                row += shop.shown
        first = last
    return ended


def step_all(
    shops: Shops, stage: Stage, layout: Layout, moves: bool = True
) -> tuple[Observations, Masks, int]:
    """`step`, into new arrays with a row for each seat."""
    count = len(stage.seats)
    observations, masks = np.zeros((count, layout.size), np.float32), np.zeros((count, layout.actions), bool)
    return observations, masks, step(shops, stage, moves, observations.ravel(), masks.ravel())
