"""Loading the terminals that stand ready in `Shops`, a vector at a time.

Each function fills the register that begins at `out`. `key` is a field's word in its record.
"""

from math import inf

import numpy as np

from umdr.engine.state import Job, Shop, Shops
from umdr.engine.terminals.block import Block
from umdr.engine.terminals.undated import due_of, jobs_in_view, time_allowed
from umdr.expressions.interpreter import cell
from umdr.jit import inline, item, routine
from umdr.jit.vectors import LANES, Vector, bits, four_columns, gather, indices, splat, store, where
from umdr.support import Floats

_CLOCK, _DUE = Shop.word("clock"), Job.word("due")


@inline
def load_job_field(shops: Shops, block: Block, out: int, width: int, key: int) -> None:
    """A field of each row's job."""
    for x in range(0, width, LANES):
        store(block.registers, out + x, gather(shops.job, indices(block.job, x), 0, key))


@inline
def load_shop_field(shops: Shops, block: Block, out: int, width: int, key: int) -> None:
    """A field of each row's shop."""
    for x in range(0, width, LANES):
        store(block.registers, out + x, gather(shops.shop, indices(block.shop, x), 0, key))


@inline
def load_machine_field(shops: Shops, block: Block, out: int, width: int, span: int, key: int) -> None:
    """A field of each column's machine."""
    for x in range(0, width, LANES):
        machines = indices(block.machine, x)
        for i in range(span):
            store(block.registers, out + cell(x, i, span), gather(shops.machine, machines, i, key))


@inline
def _store_four(registers: Floats, at: int, columns: tuple[Vector, ...], since: Vector) -> None:
    """How far past `since` each value is, or 0."""
    store(registers, at, _past(columns[0], since))
    store(registers, at + LANES, _past(columns[1], since))
    store(registers, at + 2 * LANES, _past(columns[2], since))
    store(registers, at + 3 * LANES, _past(columns[3], since))


@inline
def _past(value: Vector, since: Vector) -> Vector:
    return where(since < value, value, since) - since


@inline
def load_times(shops: Shops, block: Block, out: int, width: int, span: int) -> None:
    """The processing times."""
    for x in range(0, width, LANES):
        times = indices(block.times, x)
        for i in range(0, span, 4):
            _store_four(block.registers, out + cell(x, i, span), four_columns(shops.times, times, i), splat(0.0))


@inline
def load_waits(shops: Shops, block: Block, out: int, width: int, span: int) -> None:
    """The time until each machine is free."""
    for x in range(0, width, LANES):
        machines, now = indices(block.machine, x), gather(shops.shop, indices(block.shop, x), 0, _CLOCK)
        for i in range(0, span, 4):
            _store_four(block.registers, out + cell(x, i, span), four_columns(shops.free, machines, i), now)


@inline
def load_due_dates(shops: Shops, block: Block, out: int, width: int) -> None:
    """The due dates, with a stand-in for each job that has none."""
    undated = 0
    for x in range(0, width, LANES):
        due = gather(shops.job, indices(block.job, x), 0, _DUE)
        store(block.registers, out + x, due)
        undated |= bits(due == splat(inf))
    if undated:
        _date_the_undated(shops, block, out, width)


@routine
def _date_the_undated(shops: Shops, block: Block, out: int, width: int) -> None:
    allowed = 0.0
    for x in range(width):
        if x == 0 or item(block.shop, x) != item(block.shop, x - 1):
            shop = item(shops.shop, item(block.shop, x))
            allowed = time_allowed(shop, jobs_in_view(shops, shop))
        block.registers[np.uint64(out + x)] = due_of(item(shops.job, item(block.job, x)), allowed)
