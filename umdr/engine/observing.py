"""Runs as an agent meets them: observations, action masks, steps by action number, and rewards."""

from collections.abc import Callable
from math import inf
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from umdr.engine.events import advance, carry_out_row, is_legal, may_wait, oldest_on_fastest, waiting_job
from umdr.engine.layout import Layout
from umdr.engine.scoring import add_job, add_machines, weighted
from umdr.engine.simulation import Simulation
from umdr.engine.state import ByCriterion, Shop, Shops, job_of, time_on
from umdr.engine.terminals.block import BLOCK_PAIRS, Room, add_rows, block_in, make_room, padded
from umdr.engine.terminals.loading import evaluate
from umdr.expressions import Instruction, Program
from umdr.expressions.interpreter import cell, register_size, result_of
from umdr.jit import Record, Records, bound, inline, item, kernel
from umdr.support import Flags, Floats

Observations = NDArray[np.float32]

OBSERVE_ONLY = -1  # In place of an action, at an episode's start.
# Jobs behind the window must cost too, or an agent that discounts learns to keep them there.
_JOBS_COSTED = 1000
_FLOAT32, _BOOL = np.dtype(np.float32), np.dtype(bool)  # To look them up at each step takes 3% of it.


class Episode(Record):
    """One environment: the run that it plays, and its last step."""

    run: int
    action: int
    reward: float
    cost: float  # The score if the waiting jobs started now.
    was_masked: bool
    is_done: bool
    totals: ByCriterion  # Room to work out the cost.


class _Spaces(NamedTuple):
    """A `Layout` for kernels."""

    program: Program
    window: int
    machines: int
    counts: tuple[int, ...]  # Of the features of the shop, a machine, a job and a pair.


class Observer:
    """Plays `count` episodes at once, each in one run of a simulation.

    Attributes:
        runs, actions: set these before a step. Episode k begins in run k, with the action `OBSERVE_ONLY`.
        rewards, costs, were_masked, are_done: the outcome of the last step.
    """

    _kernel: ClassVar[Callable[..., int] | None] = None

    def __init__(self, layout: Layout, count: int) -> None:
        counts = tuple(map(len, layout.features.values()))
        self.layout, self._spaces = layout, _Spaces(layout.program, layout.window, layout.machines, counts)
        self._room = make_room(layout.program.registers, layout.machines, layout.window)
        self._set_episodes(Episode.zeros(count))
        self.runs[:], self.actions[:] = np.arange(count), OBSERVE_ONLY

    def _set_episodes(self, episodes: Records[Episode]) -> None:
        # Plain views are several times quicker to read and write than a record's fields.
        self._episodes, self._sizes = episodes, (len(episodes) * self.layout.size, len(episodes) * self.layout.actions)
        self.runs, self.actions, self.rewards = episodes["run"], episodes["action"], episodes["reward"]
        self.costs, self.were_masked, self.are_done = episodes["cost"], episodes["was_masked"], episodes["is_done"]

    def __getstate__(self) -> tuple[Layout, Records[Episode]]:
        return self.layout, self._episodes

    def __setstate__(self, state: tuple[Layout, Records[Episode]]) -> None:
        Observer.__init__(self, state[0], 0)
        self._set_episodes(state[1].copy())

    def keep(self, which: Flags) -> None:
        """Drop the other episodes."""
        self._set_episodes(self._episodes[which])

    def step(self, simulation: Simulation, moves: bool = True) -> tuple[Observations, Flags, int]:
        """If `moves`, take each episode's action and go to its next decision.

        Returns all observations and all masks, each in one flat array, and how many episodes have ended.
        """
        observations, masks = np.zeros(self._sizes[0], _FLOAT32), np.zeros(self._sizes[1], _BOOL)
        arguments = simulation.shops, self._episodes, self._spaces, self._room, moves, observations, masks
        if Observer._kernel is None:
            Observer._kernel = bound(_step, *arguments)
        return observations, masks, Observer._kernel(*arguments)

    def step_as_rows(self, simulation: Simulation) -> tuple[Observations, Flags, int]:
        """Like `step`, with a row for each episode."""
        observations, masks, ended = self.step(simulation)
        return observations.reshape(len(self.runs), -1), masks.reshape(len(self.runs), -1), ended

    def meaning_of(self, simulation: Simulation, action: int) -> tuple[int, int]:
        """The row in the first run's queue, or -1 to wait, and the machine."""
        return _first_meaning(simulation.shops, self._spaces, action)[:2]


@inline
def _meaning(shops: Shops, shop: Shop, spaces: _Spaces, action: int) -> tuple[int, int, bool]:
    """An action's row and machine, and whether those stand in for a masked one."""
    row, machine = divmod(action, spaces.machines)
    if row == spaces.window:
        row, is_allowed = -1, may_wait(shops, shop)
    else:
        is_there = row < shop.sight.shown and machine < shop.machines
        is_allowed = is_there and is_legal(shops, shop, waiting_job(shops, shop, row), machine)
    if not is_allowed:
        row, machine = oldest_on_fastest(shops, shop)
    return row, machine, not is_allowed


@kernel
def _first_meaning(shops: Shops, spaces: _Spaces, action: int) -> tuple[int, int, bool]:
    return _meaning(shops, shops.shop[0], spaces, action)


@inline
def _cost(shops: Shops, shop: Shop, totals: Floats) -> float:
    """The score if each waiting job started now on its fastest machine, so that waiting costs at once."""
    add_machines(shops, shop)
    for criterion in range(len(totals)):
        totals[criterion] = shop.score.totals[criterion]
    for row in range(min(shop.tail - shop.head, max(shop.sight.shown, _JOBS_COSTED))):
        if waiting_job(shops, shop, row) < shop.released:
            job = job_of(shops, shop, waiting_job(shops, shop, row))
            add_job(shop.score, totals, job, shop.clock + job.pmin)
    return weighted(shop.score, totals)


@inline
def _move(shops: Shops, episode: Episode, spaces: _Spaces) -> None:
    shop, acts = shops.shop[episode.run], episode.action != OBSERVE_ONLY
    episode.was_masked = False
    if acts:
        row, machine, episode.was_masked = _meaning(shops, shop, spaces, episode.action)
        carry_out_row(shops, shop, row, machine)
    episode.is_done = shop.left == 0
    if episode.is_done:
        shop.sight.shown = 0
    else:
        advance(shops, shop)
    cost = _cost(shops, shop, episode.totals) if acts else 0.0
    episode.reward, episode.cost = episode.cost - cost if acts else 0.0, cost


@inline
def _put(out: Observations, at: int, result: Instruction, registers: Floats, size: int, x: int, cell_at: int) -> None:
    value = item(registers, result.out * size + (cell_at if result.wide else x)) * result.value
    out[np.uint64(at)] = value / (1.0 + abs(value))


@inline
def _write(
    shops: Shops, shop: Shop, spaces: _Spaces, registers: Floats, first: int, size: int, out: Observations, mask: Flags
) -> None:
    """One shop's observation and mask, from the block's rows that begin at `first`."""
    program, span = spaces.program, shop.machines
    per_shop, per_machine, per_job, per_pair = spaces.counts
    for feature in range(per_shop):
        _put(out, feature, result_of(program, feature), registers, size, first, 0)
    for i in range(span):
        for feature in range(per_machine):
            result = result_of(program, per_shop + feature)
            _put(out, per_shop + i * per_machine + feature, result, registers, size, first, cell(first, i, span))
    jobs_at, of_jobs = per_shop + spaces.machines * per_machine, per_shop + per_machine
    pairs_at, of_pairs = jobs_at + spaces.window * per_job, of_jobs + per_job
    for row in range(shop.sight.shown):
        x, job = first + row, waiting_job(shops, shop, row)
        for feature in range(per_job):
            _put(out, jobs_at + row * per_job + feature, result_of(program, of_jobs + feature), registers, size, x, 0)
        for i in range(span):
            pair = row * spaces.machines + i
            mask[np.uint64(pair)] = is_legal(shops, shop, job, i)
            if time_on(shops, shop, job, i) < inf:
                for feature in range(per_pair):
                    result = result_of(program, of_pairs + feature)
                    _put(out, pairs_at + pair * per_pair + feature, result, registers, size, x, cell(x, i, span))
    mask[-1] = may_wait(shops, shop)


@kernel
def _step(
    shops: Shops, episodes: Records[Episode], spaces: _Spaces, room: Room, moves: bool, out: Observations, masks: Flags
) -> int:
    values, actions, block, ended = len(out) // len(episodes), len(masks) // len(episodes), block_in(room), 0
    for e in range(len(episodes) if moves else 0):
        _move(shops, episodes[e], spaces)
        if episodes[e].is_done:
            masks[(e + 1) * actions - 1] = True  # Agents cannot take a mask that is all false.
            ended += 1
    first = 0
    while first < len(episodes):
        span, last, count = shops.shop[episodes[first].run].machines, first, 0
        while last < len(episodes) and count * span < BLOCK_PAIRS and shops.shop[episodes[last].run].machines == span:
            shop = shops.shop[episodes[last].run]
            count = add_rows(block, count, episodes[last].run, shop, shops.queue, shop.head, shop.sight.shown)
            last += 1
        if count:
            width, row = padded(block, count), 0
            size = register_size(width, span)
            evaluate(shops, spaces.program, block, width, span)
            for e in range(first, last):
                shop, mask = shops.shop[episodes[e].run], masks[e * actions : (e + 1) * actions]
                if shop.sight.shown:
                    _write(shops, shop, spaces, block.registers, row, size, out[e * values :], mask)
                row += shop.sight.shown
        first = last
    return ended
