"""Running a compiled rule on many shops in lock step, so that one pass of it makes many decisions."""

from math import nan

import numpy as np

from umdr.engine.events import advance, carry_out, is_idle, waiting_job
from umdr.engine.rules.choosing import choose, clear_choice
from umdr.engine.rules.picking import Turn
from umdr.engine.rules.programs import RuleCode
from umdr.engine.scoring import give_up_if_beaten
from umdr.engine.state import Shop, Shops, job_of, slot_of
from umdr.engine.terminals.block import BLOCK_PAIRS, Room, add_rows, block_in, fits, make_room
from umdr.engine.terminals.declaring import Reach
from umdr.jit import Records, inline, item, kernel
from umdr.support import Ints, checkpoint

# Pairs × instructions in one call: a few hundredths of a second, so that Ctrl-C and time limits get through.
_WORK_PER_CALL = 40_000_000
_EVERYTHING, _FASTEST_TOO = int(Reach.EVERYTHING), int(Reach.FASTEST_TOO)


def run(shops: Shops, rule: RuleCode, reserves: bool, until: Ints | None) -> None:
    """Let the rule finish every shop, or bring it to its first decision with `until` jobs released.

    Unless it `reserves`, a rule waits when its winner is not yet released.
    """
    shop = shops.shop
    # A block's shops have the same number of machines. Long ones go first, so that few run on alone.
    order = np.lexsort((-shop["left"], shop["machines"]))
    active, span, turns = order[shop["left"][order] > 0], shop["machines"].item(order[-1]), Turn.zeros(len(shop))
    turns["taken_at"] = nan
    if until is not None:
        turns["until"] = until
    room, pairs = _room_for(rule, span, 64), _WORK_PER_CALL // (len(rule.picking.code) + len(rule.ranking.code))
    while len(active):
        checkpoint()
        finished, queue_length = _run(shops, turns, rule, room, active, pairs, reserves, True)
        active = active[finished:]
        if queue_length:
            room = _room_for(rule, span, 2 * queue_length)


def choices(shops: Shops, rule: RuleCode, reserves: bool) -> tuple[Ints, Ints]:
    """The rule's choice in every shop: a row of its queue, or -1 to wait, and a machine."""
    machines, turns = shops.shop["machines"], Turn.zeros(len(shops.shop))
    room = _room_for(rule, int(machines.max()), int(shops.shop["sight"]["shown"].max()))
    _run(shops, turns, rule, room, machines.argsort(), 2**62, reserves, False)
    return turns["job"], turns["machine"]


def _room_for(rule: RuleCode, span: int, longest_queue: int) -> Room:
    return make_room(max(rule.picking.registers + rule.voters, rule.ranking.registers), span, longest_queue)


@inline
def _add_competitors(shops: Shops, k: int, turn: Turn, reach: int, room: Room, count: int) -> int:
    """Append shop `k`'s visible jobs to the first `count` rows, and return the new count.

    Straight after a start, a job that picked a busy machine can only keep its pick or turn to the
    machine just taken. It cannot start either way, so it is left out where `reach` allows.
    """
    shop, block, notes = item(shops.shop, k), block_in(room), room.rows[4]
    if reach == _EVERYTHING or turn.taken_at != shop.clock:
        return add_rows(block, count, k, shop, shops.queue, shop.head, shop.sight.shown)
    touched, kept, now = turn.machine if reach == _FASTEST_TOO else -1, 0, shop.clock
    for row in range(shop.sight.shown):
        job = notes[np.uint64(kept)] = waiting_job(shops, shop, row)
        kept += (slot_of(shops, shop, job).considered_at == now) | (job_of(shops, shop, job).fastest == touched)
    return add_rows(block, count, k, shop, notes, 0, kept)


@inline
def _act(shops: Shops, shop: Shop, turn: Turn) -> None:
    carry_out(shops, shop, turn.job, turn.machine)
    is_taken = (turn.job >= 0) & (not is_idle(shops, shop, turn.machine))
    turn.taken_at = shop.clock if is_taken else nan
    if shop.score.cutoff and turn.job >= 0:
        give_up_if_beaten(shops, shop, turn.job)


@kernel
def _run(
    shops: Shops, turns: Records[Turn], rule: RuleCode, room: Room, active: Ints, pairs: int, reserves: bool, acts: bool
) -> tuple[int, int]:
    """Score about `pairs` pairs, moving finished shops to the front of `active`.

    Unless it `acts`, each shop is finished after one choice, whose job is then given as its row in the queue.
    Returns how many finished, and the length of a queue that needs more room (or 0).
    """
    first, reach = 0, rule.reach if acts else _EVERYTHING
    while first < len(active) and pairs > 0:
        span, last, count = shops.shop[active[first]].machines, first, 0
        while last < len(active) and count * span < BLOCK_PAIRS:
            shop, turn = item(shops.shop, item(active, last)), item(turns, item(active, last))
            if shop.machines != span:
                break
            if acts:
                advance(shops, shop)
            if 0 < turn.until <= shop.released:
                active[first], active[last] = active[last], active[first]
                first, last = first + 1, last + 1
                continue
            if not fits(block_in(room), shop):
                return first, shop.sight.shown
            clear_choice(turn)
            before, count = count, _add_competitors(shops, item(active, last), turn, reach, room, count)
            shop.waits = count == before  # No job can start, so go on to the shop's next decision.
            last += count > before
        if count:
            choose(shops, turns, rule, room, count, span)
        pairs -= (count + 4) * span
        for place in range(first, last):
            shop, turn = item(shops.shop, item(active, place)), item(turns, item(active, place))
            if turn.job >= shop.released and not reserves:
                turn.job = -1
            if acts:
                _act(shops, shop, turn)
            elif turn.job >= 0:
                row = 0
                while waiting_job(shops, shop, row) != turn.job:
                    row += 1
                turn.job = row
            if shop.left == 0 or not acts:
                active[first], active[place] = active[place], active[first]
                first += 1
    return first, 0
