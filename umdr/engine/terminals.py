"""The terminals of the unrelated-machines shop: their names, meanings and values.

A terminal that can be written in others needs one `_formula` line. Any other needs a `_computed`
line and a branch in `_shop_value` or `_machine_value`.
"""

from functools import cache
from math import inf
from typing import Any

import numpy as np

from umdr.engine.block import EVERYTHING, FASTEST_TOO, OWN_COLUMN, Block
from umdr.engine.interpreter import cell, execute, register_size
from umdr.engine.jit import inline, item, routine
from umdr.engine.machines import pause_in, setup_on, time_on
from umdr.engine.simd import LANES, float_at, four_columns, gather, indices, splat, store, where
from umdr.engine.state import JOB, LINK, MACHINE, SHOP, Shops, word
from umdr.engine.steps import is_idle
from umdr.expressions.compiling import Code, Instruction
from umdr.expressions.language import LOAD, Expression, Language, Load
from umdr.expressions.parsing import parse
from umdr.problem.arguments import Floats
from umdr.problem.features import DOWNTIME, PRECEDENCE, SETUPS

_TIME, _JOB_FIELD, _SHOP_FIELD, _MACHINE_FIELD, _MACHINE_WAIT, _FASTEST_WAIT = range(6)
_PER_SHOP, _PER_MACHINE, _SETUP, _PAUSE, _LINK_FIELD = range(6, 11)
_CLOCK = word(SHOP, "clock")

MEANINGS: dict[str, str] = {}
_terminals: dict[str, Load | Expression] = {}


def _loaded(name: str, source: int, index: int, meaning: str) -> int:
    wide = source in (_TIME, _MACHINE_FIELD, _MACHINE_WAIT, _PER_MACHINE, _SETUP, _PAUSE)
    _terminals[name], MEANINGS[name] = Load(source, index, wide), meaning
    return index


def _computed(name: str, source: int, meaning: str) -> int:
    return _loaded(name, source, len(_terminals), meaning)


def _formula(name: str, formula: str, meaning: str) -> None:
    _terminals[name], MEANINGS[name] = parse(formula, _terminals), f"{meaning}: `{formula}`"


_loaded("t", _SHOP_FIELD, _CLOCK, "the clock")
_loaded("pt", _TIME, 0, "the job's processing time on the machine")
_loaded("pmin", _JOB_FIELD, word(JOB, "pmin"), "its shortest time on any machine")
_loaded("pavg", _JOB_FIELD, word(JOB, "pavg"), "its mean time over its machines")
_loaded("r", _JOB_FIELD, word(JOB, "release"), "its release")
_loaded("dd", _JOB_FIELD, word(JOB, "shown_due"), "its due date")
_loaded("w", _JOB_FIELD, word(JOB, "weight"), "its tardiness weight")
_loaded("we", _JOB_FIELD, word(JOB, "earliness_weight"), "its earliness weight")
_loaded("wc", _JOB_FIELD, word(JOB, "completion_weight"), "its completion weight")
_loaded("MR", _MACHINE_WAIT, 0, "the time until the machine is free")
_loaded("work", _MACHINE_FIELD, word(MACHINE, "work"), "the processing time that the machine has been given")
_loaded("ready", _MACHINE_FIELD, word(MACHINE, "ready"), "when the machine's last job ends or ended")
_loaded("memory", _SHOP_FIELD, word(SHOP, "memory"), "what the rule's `remember` gave at the last decision")
_loaded("PAT", _FASTEST_WAIT, 0, "the time until the job's fastest machine is free")
_UNIT = _computed("unit", _PER_SHOP, "the mean `pavg` of all jobs released so far")
_WUNIT = _computed("wunit", _PER_SHOP, "the mean `w` of all jobs released so far")
_PBAR = _computed("pbar", _PER_SHOP, "the mean `pavg` of the waiting jobs")
_WAITING = _computed("waiting", _PER_SHOP, "the number of waiting jobs")
_MRMIN = _computed("MRmin", _PER_SHOP, "the smallest `MR` of all machines")
_MRMAX = _computed("MRmax", _PER_SHOP, "the largest `MR` of all machines")
_IDLE = _computed("idle", _PER_MACHINE, "1 if the machine can start a job now, else 0")
_QUEUED = _computed("queued", _PER_MACHINE, "the sum of `pt` on the machine over the waiting jobs")
_loaded("setup", _SETUP, 0, "the set-up time that the job needs if it is the machine's next")
_SBAR = _computed("sbar", _PER_SHOP, "the mean `setup` over the waiting jobs and their machines")
_loaded("pause", _PAUSE, 0, "the known downtime that the job would sit through on the machine")
_loaded("down", _MACHINE_FIELD, word(MACHINE, "down"), "1 if the machine is in a window or broken, else 0")
_loaded("succ", _LINK_FIELD, word(LINK, "released"), "the number of the job's released direct successors")
_loaded("succw", _LINK_FIELD, word(LINK, "weight"), "the sum of their `w`")
_loaded(
    "lead", _LINK_FIELD, word(LINK, "lead"), "how long before its `dd` it must end to let them be on time"
)
_formula("age", "pos(t - r)", "how long the job has waited")
_formula("AR", "pos(r - t)", "the time until its release, under look-ahead")
_formula("ttd", "dd - t", "the time to its due date")
_formula("SL", "pos(ttd - pt)", "its slack")
_formula("ct", "MR + setup + pt + pause", "the time until it would end on the machine")

LANGUAGE = Language(_terminals, eligibility="pt")
FEATURE_TERMINALS = {
    SETUPS: ("setup", "sbar"),
    DOWNTIME: ("pause",),
    PRECEDENCE: ("succ", "succw", "lead"),
}


@cache
def language_for(features: int) -> Language:
    """The terminals of features that no shop has are 0, so that they cost nothing."""
    absent = [name for bit, names in FEATURE_TERMINALS.items() if not features & bit for name in names]
    return Language({**_terminals, **dict.fromkeys(absent, (0.0,))}, LANGUAGE.eligibility)


# The computed terminals that a start on one machine leaves as they are on the others.
_LOCAL = (_UNIT, _WUNIT, _IDLE)


def reach(section: list[Instruction]) -> int:
    """Which of a section's values can change when a job starts on a machine."""
    loads = {(step[2], step[3]) for step in section if step[0] == LOAD}
    if section[0][3] or any(
        source in (_PER_SHOP, _PER_MACHINE) and index not in _LOCAL for source, index in loads
    ):
        return EVERYTHING
    return FASTEST_TOO if any(source == _FASTEST_WAIT for source, _ in loads) else OWN_COLUMN


@inline
def _machine_wait(shops: Shops, shop: Any, machine: int) -> float:
    return max(item(shops.free, shop.machine_at + machine) - shop.clock, 0.0)


@inline
def _shop_value(terminal: int, shops: Shops, shop: Any) -> float:
    if terminal == _WAITING:
        return float(shop.shown)
    if terminal in (_UNIT, _WUNIT):
        newest = shops.job[shop.job_at + shop.released - 1]
        return newest.unit if terminal == _UNIT else newest.wunit
    value = inf if terminal == _MRMIN else 0.0
    if terminal == _SBAR:
        pairs = 0
        for place in range(shop.head, shop.head + shop.shown):
            for machine in range(shop.machines):
                allowed = time_on(shops, shop, item(shops.queue, place), machine) < inf
                value += setup_on(shops, shop, item(shops.queue, place), machine) if allowed else 0.0
                pairs += allowed
        return value / pairs
    if terminal == _PBAR:
        for place in range(shop.head, shop.head + shop.shown):
            value += shops.job[shop.job_at + shops.queue[place]].pavg
        return value / shop.shown
    for machine in range(shop.machines):
        wait = _machine_wait(shops, shop, machine)
        value = max(value, wait) if terminal == _MRMAX else min(value, wait)
    return value


@inline
def _machine_value(terminal: int, shops: Shops, shop: Any, machine: int) -> float:
    if terminal == _IDLE:
        return 1.0 if is_idle(shops, shop, machine) else 0.0
    value = 0.0
    for place in range(shop.head, shop.head + shop.shown):
        time = time_on(shops, shop, shops.queue[place], machine)
        value += time if time < inf else 0.0
    return value


@inline
def _load_computed(shops: Shops, step: Any, block: Block, width: int, span: int) -> None:
    registers, out, value = block.registers, step.out * register_size(width, span), 0.0
    if step.a == _FASTEST_WAIT:
        for x in range(width):
            shop, job = item(shops.shop, item(block.shop, x)), item(shops.job, item(block.job, x))
            registers[np.uint64(out + x)] = _machine_wait(shops, shop, job.fastest)
        return
    for x in range(width):
        shop = item(shops.shop, block.shop[x])
        if step.a == _PER_SHOP:
            if x == 0 or block.shop[x] != block.shop[x - 1]:
                value = _shop_value(step.b, shops, shop)
            registers[out + x] = value
            continue
        repeats, first = (
            x > 0 and block.machine[x] == block.machine[x - 1],
            block.machine[x] - shop.machine_at,
        )
        for i in range(span):
            if repeats:
                value = registers[out + cell(x - 1, i, span)]
            else:
                value = _machine_value(step.b, shops, shop, first + i)
            registers[out + cell(x, i, span)] = value


@routine
def _load_feature(shops: Shops, step: Any, block: Block, width: int, span: int) -> None:
    registers, out, source = block.registers, step.out * register_size(width, span), step.a
    for x in range(width):
        shop = item(shops.shop, item(block.shop, x))
        job, first, at = item(block.job, x), item(block.machine, x), out + cell(x, 0, span)
        if source == _LINK_FIELD:
            link = shop.link_at + job - shop.job_at
            registers[out + x] = float_at(shops.link[link], step.b) if shop.links else 0.0
            continue
        # The compiler cannot tell that stores leave these as they are, so they are read once here.
        times, origin, now, own = shops.times, shop.times_at, shop.clock, item(block.times, x)
        column, has_setups = origin + item(shops.job, job).family, shop.features & SETUPS
        has_windows = shop.features & DOWNTIME
        for i in range(span):
            machine = item(shops.machine, first + i)
            value = item(times, column + machine.setup_row) if has_setups else 0.0
            if source == _PAUSE:
                begins, work = max(item(shops.free, first + i), now), value + item(times, own + i)
                value = pause_in(times, origin + machine.window, begins, work) if has_windows else 0.0
            registers[np.uint64(at + i * LANES)] = value


@inline
def _store_four(registers: Floats, at: int, columns: Any, since: Any) -> None:
    """How far past `since` each value is, or 0."""
    store(registers, at, _past(columns[0], since))
    store(registers, at + LANES, _past(columns[1], since))
    store(registers, at + 2 * LANES, _past(columns[2], since))
    store(registers, at + 3 * LANES, _past(columns[3], since))


@inline
def _past(value: Any, since: Any) -> Any:
    return where(since < value, value, since) - since


@inline
def _load_stored(shops: Shops, step: Any, block: Block, width: int, span: int) -> None:
    registers = block.registers
    out, source, field, zero = step.out * register_size(width, span), step.a, step.b, splat(0.0)
    if source == _JOB_FIELD:
        for x in range(0, width, LANES):
            store(registers, out + x, gather(shops.job, indices(block.job, x), 0, field))
    elif source == _SHOP_FIELD:
        for x in range(0, width, LANES):
            store(registers, out + x, gather(shops.shop, indices(block.shop, x), 0, field))
    elif source == _TIME:
        for x in range(0, width, LANES):
            times = indices(block.times, x)
            for i in range(0, span, 4):
                _store_four(registers, out + cell(x, i, span), four_columns(shops.times, times, i), zero)
    elif source == _MACHINE_WAIT:
        for x in range(0, width, LANES):
            machines, now = indices(block.machine, x), gather(shops.shop, indices(block.shop, x), 0, _CLOCK)
            for i in range(0, span, 4):
                _store_four(registers, out + cell(x, i, span), four_columns(shops.free, machines, i), now)
    else:
        for x in range(0, width, LANES):
            machines = indices(block.machine, x)
            for i in range(span):
                store(registers, out + cell(x, i, span), gather(shops.machine, machines, i, field))


@routine
def evaluate(shops: Shops, code: Code, at: int, block: Block, width: int, span: int) -> int:
    """Run the section that begins at `code[at]` on a block, and return the position of its first RESULT."""
    at += 1
    while code[at].op == LOAD:
        if code[at].a < _FASTEST_WAIT:
            _load_stored(shops, code[at], block, width, span)
        elif code[at].a < _SETUP:
            _load_computed(shops, code[at], block, width, span)
        else:
            _load_feature(shops, code[at], block, width, span)
        at += 1
    return execute(code, at, block.registers, width, span)
