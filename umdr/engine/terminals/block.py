"""A block: the waiting jobs of several decisions, side by side, for one pass of the interpreter."""

from ctypes import addressof, c_char
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from umdr.engine.state import Shop
from umdr.expressions.interpreter import register_size, width_of
from umdr.jit import inline, item
from umdr.jit.vectors import LANES, Index, map_indices
from umdr.support import Floats

# Blocks take no further decision past this many pairs, so that their registers stay in the fastest cache.
BLOCK_PAIRS = 512


class Block(NamedTuple):
    """For each row: where its shop, its job, and its first column's time and machine are in `Shops`."""

    shop: NDArray[Index]
    job: NDArray[Index]
    times: NDArray[Index]
    machine: NDArray[Index]
    registers: Floats


class Room(NamedTuple):
    """The memory for a `Block`, and two more numbers a row for whoever works on it. Kernels take few arrays best."""

    rows: NDArray[Index]
    registers: Floats


def make_room(registers: int, span: int, longest_queue: int = 64) -> Room:
    """For so many registers, at most `span` machines, and queues this long."""
    size = (registers + 2) * register_size(longest_queue + LANES - (-BLOCK_PAIRS // span), span)
    memory = np.empty(size + 8)
    aligned = memory[-addressof(c_char.from_buffer(memory.data)) // 8 % 8 :]
    return Room(np.empty((6, longest_queue + BLOCK_PAIRS + 2 * LANES), Index), aligned)


@inline
def block_in(room: Room) -> Block:
    """An empty block."""
    return Block(room.rows[0], room.rows[1], room.rows[2], room.rows[3], room.registers)


@inline
def fits(block: Block, shop: Shop) -> bool:
    """Whether a block that is not yet full has room for the shop's queue."""
    return shop.sight.shown + BLOCK_PAIRS + 2 * LANES <= len(block.shop)


@inline
def add_rows(block: Block, at: int, k: int, shop: Shop, jobs: NDArray[Index], first: int, count: int) -> int:
    """Append `count` of shop `k`'s `jobs`, from `first` on, to the block's `at` rows. Returns the new count."""
    machines, job_at, times_at, machine_at = shop.machines, shop.at.job, shop.at.times, shop.at.machine
    for x in range(0, count, LANES):
        map_indices(block.shop, at + x, jobs, first + x, 0, k)
        map_indices(block.job, at + x, jobs, first + x, 1, job_at)
        map_indices(block.times, at + x, jobs, first + x, machines, times_at)
        map_indices(block.machine, at + x, jobs, first + x, 0, machine_at)
    return at + count


@inline
def padded(block: Block, count: int) -> int:
    """Repeat the last row up to a whole vector, and return that width."""
    for column in block.shop, block.job, block.times, block.machine:
        map_indices(column, count, column, 0, 0, item(column, count - 1))
    return width_of(count)
