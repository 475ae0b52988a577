"""How a compiled rule decides: each job picks a machine, then the best job whose pick is idle starts."""

from math import inf

import numpy as np
from numpy.typing import NDArray

from umdr.engine.rules.picking import Turn, pick_machines
from umdr.engine.rules.programs import JOB_VALUE, MACHINE_VALUE, MEMORY, WAIT, RuleCode
from umdr.engine.rules.voting import vote
from umdr.engine.state import Shops, slot_of
from umdr.engine.terminals.block import Block, Room, block_in, padded
from umdr.engine.terminals.loading import evaluate
from umdr.expressions import Program
from umdr.expressions.interpreter import ranked, register_size, result_of, value_of
from umdr.jit import Records, inline, item
from umdr.jit.vectors import LANES, Index, bits, splat, store, trailing_zeros


@inline
def _list_competitors(
    program: Program, block: Block, rows: NDArray[Index], picks: NDArray[Index], count: int, width: int, span: int
) -> int:
    """Note the row and the pick of each job whose pick is idle, and return how many they are."""
    registers, kept = block.registers, 0
    picks_at = program.registers * register_size(width, span)
    for first in range(0, width, 64):
        competing = 0  # A bit a row: walking its set bits spares a mispredicted branch a job.
        for x in range(first, min(first + 64, width), LANES):
            pick, wait = pick_machines(program, MACHINE_VALUE, WAIT, registers, x, width, span)
            store(registers, picks_at + x, pick)
            competing |= bits(wait == splat(0.0)) << (x - first)
        if count - first < 64:
            competing &= (1 << (count - first)) - 1
        while competing:
            x = first + trailing_zeros(competing)
            competing &= competing - 1
            rows[np.uint64(kept)], picks[np.uint64(kept)] = x, int(item(registers, picks_at + x))
            kept += 1
    return kept


@inline
def _offer(shops: Shops, turns: Records[Turn], block: Block, x: int, pick: int, value: float) -> None:
    """Rows come in release order, so a tie stays with the earlier job."""
    shop, turn = item(shops.shop, item(block.shop, x)), item(turns, item(block.shop, x))
    job, value = item(block.job, x) - shop.at.job, ranked(value)
    slot_of(shops, shop, job).considered_at = shop.clock
    wins = -int(value < turn.value)  # As a mask, since a branch would be a coin toss.
    turn.job += (job - turn.job) & wins
    turn.machine += (pick - turn.machine) & wins
    turn.value = min(value, turn.value)


@inline
def clear_choice(turn: Turn) -> None:
    """Before a decision."""
    turn.job, turn.value = -1, inf


@inline
def choose(shops: Shops, turns: Records[Turn], rule: RuleCode, room: Room, count: int, span: int) -> None:
    """Make the choice of every shop in the block's first `count` rows."""
    block, rows, picks, picking = block_in(room), room.rows[4], room.rows[5], rule.picking
    registers, width = block.registers, padded(block, count)
    evaluate(shops, picking, block, width, span)
    if rule.voters:
        vote(shops.shop, turns, rule, block, count, span)
        return
    kept = _list_competitors(picking, block, rows, picks, count, width, span)
    if rule.remembers:
        for x in range(count - 1, -1, -1):  # Backwards, so that each shop keeps its oldest job's value.
            memory = value_of(result_of(picking, MEMORY), registers, x, 0, width, span)
            shops.shop[block.shop[x]].recalled.memory = memory
    if not rule.is_split:
        result = result_of(picking, JOB_VALUE)
        for place in range(kept):
            x, pick = item(rows, place), item(picks, place)
            _offer(shops, turns, block, x, pick, value_of(result, registers, x, pick, width, span))
        return

    # The competitors become a new block, each with its pick as the only column unless the program reads all.
    across, has_rivals = rule.ranking.reads_across, False
    for place in range(kept):
        x, shift, to = item(rows, place), 0 if across else item(picks, place), np.uint64(place)
        block.shop[to], block.job[to] = item(block.shop, x), item(block.job, x)
        block.times[to], block.machine[to] = item(block.times, x) + shift, item(block.machine, x) + shift
        has_rivals |= place > 0 and item(block.shop, place) == item(block.shop, place - 1)
    span, result = span if across else 1, result_of(rule.ranking, 0)
    if has_rivals:
        width = padded(block, kept)
        evaluate(shops, rule.ranking, block, width, span)
    for x in range(kept):
        pick = item(picks, x)
        value = value_of(result, registers, x, pick if across else 0, width, span) if has_rivals else 0.0
        _offer(shops, turns, block, x, pick, value)
