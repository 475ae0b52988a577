"""The two steps of the one simulator: go to the next decision, and carry out a choice."""

from math import inf
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from umdr.engine.jit import inline, item
from umdr.engine.scoring import add_job
from umdr.engine.simd import LANES, bits, load, shift_up, splat
from umdr.engine.state import Shops


@inline
def time_on(shops: Shops, shop: Any, job: int, machine: int) -> float:
    return item(shops.times, shop.times_at + job * shop.machines + machine)


@inline
def is_idle(shops: Shops, shop: Any, machine: int) -> bool:
    return item(shops.free, shop.machine_at + machine) <= shop.clock


@inline
def is_released(shop: Any, job: int) -> bool:
    return job < shop.released


@inline
def is_legal(shops: Shops, shop: Any, job: int, machine: int) -> bool:
    """Whether a visible job may be given to a machine. With look-ahead, a busy one takes it later."""
    return time_on(shops, shop, job, machine) < inf and (
        shop.looks_ahead != 0 or is_idle(shops, shop, machine)
    )


@inline
def may_wait(shops: Shops, shop: Any) -> bool:
    """Waiting needs something visible to wait for: a busy machine or a coming release."""
    something = not is_released(shop, shops.queue[shop.head + shop.shown - 1])
    for machine in range(shop.machines):
        something |= not is_idle(shops, shop, machine)
    return something


@inline
def latest_visible(shops: Shops, shop: Any) -> float:
    """The latest release that the policy may see."""
    last = shops.job[shop.job_at + shop.jobs - 1].release
    horizon = last if shop.horizon_share >= 1 else shop.clock + shop.horizon_share * (last - shop.clock)
    if shop.horizon_jobs:
        horizon = max(
            horizon, shops.job[shop.job_at + min(shop.released + shop.horizon_jobs, shop.jobs) - 1].release
        )
    return max(horizon, shop.clock)


@inline
def _released_by(shops: Shops, shop: Any, moment: float, known: int) -> int:
    """How many jobs are released by `moment`, given that `known` are."""
    while True:
        more = trailing_zeros(~bits(load(shops.times, shop.releases_at + known) <= splat(moment)))
        known += more
        if more < LANES:
            return known


@inline
def _can_start_any(shops: Shops, shop: Any) -> bool:
    for place in range(shop.head, shop.head + shop.shown):
        job = item(shops.queue, place)
        if not is_released(shop, job):
            break
        for machine in range(shop.machines):
            if is_idle(shops, shop, machine) & (time_on(shops, shop, job, machine) < inf):
                return True
    return False


@inline
def advance(shops: Shops, shop: Any) -> None:
    """Move an unfinished shop's clock until some waiting job can start. At a decision, nothing changes."""
    while True:
        now, first_free, next_free = shop.clock, inf, inf
        for i in range(shop.machine_at, shop.machine_at + shop.machines):
            free = item(shops.free, i)
            first_free = min(first_free, free)
            next_free = min(next_free, free if free > now else inf)
        next_event = next_free if shop.sleeps else min(next_free, shop.next_release)
        now = next_event if shop.waits else now
        now = max(now, first_free, shop.next_release if shop.head == shop.tail else now)
        shop.just_taken |= -np.int64(now > shop.clock)
        shop.clock = now
        shop.released = admitted = _released_by(shops, shop, now, shop.released)
        shop.next_release = item(shops.times, shop.releases_at + admitted)
        if shop.looks_ahead:
            admitted = _released_by(shops, shop, latest_visible(shops, shop), shop.admitted)
        shop.admitted, shop.tail = admitted, shop.slot_at + admitted
        shop.shown = min(shop.tail - shop.head, shop.window)
        shop.waits = (shop.restricted | shop.looks_ahead) != 0 and not _can_start_any(shops, shop)
        if not shop.waits:
            return


@inline
def carry_out(shops: Shops, shop: Any, j: int, machine_index: int) -> None:
    """Start the waiting job `j` on a machine, or wait if `j` is -1."""
    if j < 0:
        shop.waits = True
        return
    # Closing the gap from the front costs little when a window hides a long backlog.
    place = shop.head
    while (place + LANES + 1 < shop.tail) & (item(shops.queue, place + LANES) < j):
        place += LANES
    while place >= shop.head:
        shift_up(shops.queue, place, shop.tail, j)
        place -= LANES
    shop.head += 1
    shop.left -= 1
    job, slot = item(shops.job, shop.job_at + j), item(shops.slot, shop.slot_at + j)
    at = shop.machine_at + machine_index
    machine, time = item(shops.machine, at), time_on(shops, shop, j, machine_index)
    begins = max(shop.clock, job.release, item(shops.free, at))
    start = max(job.release, machine.last_end) if shop.shifts else begins
    shops.free[np.uint64(at)] = machine.ready = begins + time
    machine.last_end = start + time
    machine.work += time
    shop.just_taken = machine_index if begins + time > shop.clock else -1
    slot.machine, slot.start, slot.end = machine_index, start, start + time
    add_job(shop, shop.totals, job, start + time)
