"""Kernels that move shops one step at a time, for policies that decide in Python."""

from umdr.engine.events import advance, carry_out_row, hide_distant, look_ahead, waiting_job
from umdr.engine.scoring import give_up_if_beaten
from umdr.engine.state import Shops, slot_of
from umdr.jit import kernel
from umdr.support import Ints

KEEP = -2  # In place of a row: make no choice.


@kernel
def proceed(shops: Shops, k: int, row: int, machine: int, advances: bool) -> bool:
    """Carry out a checked choice in shop `k`, go to its next decision if it `advances`, and say if jobs are left."""
    shop = shops.shop[k]
    if row != KEEP:
        job = waiting_job(shops, shop, max(row, 0))
        carry_out_row(shops, shop, row, machine)
        if shop.score.cutoff and row >= 0:
            give_up_if_beaten(shops, shop, job)
    if advances and shop.left:
        advance(shops, shop)
    return shop.left > 0


@kernel
def proceed_all(shops: Shops, rows: Ints, machines: Ints, advances: bool) -> None:
    """`proceed` in every shop that is not finished."""
    for k in range(len(rows)):
        if shops.shop[k].left:
            proceed(shops, k, rows[k], machines[k], advances)


@kernel
def set_horizon(shops: Shops, jobs: int, share: float, narrows: bool) -> None:
    """From now on, show this far past the clock. At a decision, `narrows` hides at once what lies beyond."""
    for k in range(len(shops.shop)):
        shop = shops.shop[k]
        sight = shop.sight
        sight.horizon_jobs, sight.horizon_share, sight.visible = jobs, share, shop.released
        sight.may_commit = jobs > 0 or share > 0
        sight.looks_ahead |= sight.may_commit
        if narrows and sight.looks_ahead and shop.left > 0:
            look_ahead(shops, shop)
            hide_distant(shops, shop)


@kernel
def find_steps(shops: Shops, plans: Shops, rows: Ints, machines: Ints) -> None:
    """What each shop's finished plan chose at this point."""
    for k in range(len(shops.shop)):
        shop, rows[k] = shops.shop[k], -1
        for row in range(shop.sight.shown if shop.left else 0):
            slot = slot_of(plans, plans.shop[k], waiting_job(shops, shop, row))
            if slot.order == 1 - shop.left and slot.considered_at <= shop.clock:
                rows[k], machines[k] = row, slot.machine
