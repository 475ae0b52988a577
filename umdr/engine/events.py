"""The two steps of the one simulator: go to the next decision, and carry out a choice."""

from math import inf

import numpy as np

from umdr.engine import links
from umdr.engine.machines import occupy, refresh
from umdr.engine.scoring import add_job
from umdr.engine.state import Shop, Shops, constraints_of, free_at, job_of, machine_of, slot_of, time_on
from umdr.engine.timing import NO_STOPS, start_and_end
from umdr.jit import inline, item
from umdr.jit.vectors import LANES, bits, load, shift_up, splat, trailing_zeros
from umdr.problem import DOWNTIME, PRECEDENCE, UNCERTAINTY

# Among many machines one is always broken, so a policy that waits for all of them would wait for ever.
MOST_STALLS = 10_000
# Without these, the only events are releases and the ends of jobs.
_HAVE_OWN_EVENTS = DOWNTIME | PRECEDENCE | UNCERTAINTY


@inline
def waiting_job(shops: Shops, shop: Shop, row: int) -> int:
    """The job at this position in the queue."""
    return item(shops.queue, shop.head + row)


@inline
def is_idle(shops: Shops, shop: Shop, machine: int) -> bool:
    """Whether a machine can start a job now."""
    return free_at(shops, shop, machine) <= shop.clock


@inline
def is_legal(shops: Shops, shop: Shop, job: int, machine: int) -> bool:
    """Whether a visible job may be given to a machine. With look-ahead, a busy one takes it later."""
    return time_on(shops, shop, job, machine) < inf and (shop.sight.may_commit or is_idle(shops, shop, machine))


@inline
def may_wait(shops: Shops, shop: Shop) -> bool:
    """Waiting needs something visible to wait for: a busy machine or a coming release."""
    something = waiting_job(shops, shop, shop.sight.shown - 1) >= shop.released
    for machine in range(shop.machines):
        something |= not is_idle(shops, shop, machine)
    return something


@inline
def _released_by(shops: Shops, shop: Shop, moment: float, known: int) -> int:
    """How many jobs are released by `moment`, given that `known` are."""
    while True:
        more = trailing_zeros(~bits(load(shops.releases, shop.at.releases + known) <= splat(moment)))
        known += more
        if more < LANES:
            return known


@inline
def _can_start_any(shops: Shops, shop: Shop) -> bool:
    for machine in range(shop.machines):
        if is_idle(shops, shop, machine):
            for row in range(shop.sight.shown):
                job = waiting_job(shops, shop, row)
                if (job < shop.released) & (time_on(shops, shop, job, machine) < inf):
                    return True
    return False


@inline
def oldest_on_fastest(shops: Shops, shop: Shop) -> tuple[int, int]:
    """The row of the oldest job that can start, and its fastest idle machine."""
    for row in range(shop.sight.shown):
        job, best, shortest = waiting_job(shops, shop, row), -1, inf
        for machine in range(shop.machines):
            if is_idle(shops, shop, machine) and time_on(shops, shop, job, machine) < shortest:
                best, shortest = machine, time_on(shops, shop, job, machine)
        if best >= 0:
            return row, best
    return -1, 0


@inline
def look_ahead(shops: Shops, shop: Shop) -> None:
    """Find the jobs inside the horizon."""
    sight, last = shop.sight, job_of(shops, shop, shop.jobs - 1).release
    latest = last if sight.horizon_share >= 1 else shop.clock + sight.horizon_share * (last - shop.clock)
    if sight.horizon_jobs:
        latest = max(latest, job_of(shops, shop, min(shop.released + sight.horizon_jobs, shop.jobs) - 1).release)
    sight.visible = _released_by(shops, shop, max(latest, shop.clock), sight.visible)


@inline
def hide_distant(shops: Shops, shop: Shop) -> None:
    """Show only the jobs inside the horizon."""
    while shop.sight.shown and waiting_job(shops, shop, shop.sight.shown - 1) >= shop.sight.visible:
        shop.sight.shown -= 1


@inline
def _arrive(shops: Shops, shop: Shop, now: float, is_linked: bool) -> None:
    """Set the clock, and take in the jobs that have come into sight."""
    shop.clock, before = now, shop.released
    shop.released = admitted = _released_by(shops, shop, now, before)
    shop.next_release = item(shops.releases, shop.at.releases + admitted)
    if shop.sight.looks_ahead:
        look_ahead(shops, shop)
        admitted = max(shop.sight.visible, shop.admitted)
    if is_linked:
        links.admit(shops, shop, before, admitted)
    else:
        shop.tail = shop.at.slot + admitted
    shop.admitted, shop.sight.shown = admitted, min(shop.tail - shop.head, shop.sight.window)
    if shop.sight.looks_ahead:
        hide_distant(shops, shop)


@inline
def look_around(shops: Shops, shop: Shop) -> bool:
    """Bring the machines up to the clock, find the next event, and say if a job can start."""
    event = min(shop.next_release, shop.events.next_unblocking)
    for machine in range(shop.machines):
        event = min(event, refresh(shops, shop, machine))
    shop.events.next = event
    return shop.sight.shown > 0 and _can_start_any(shops, shop)


@inline
def _advance_by_events(shops: Shops, shop: Shop) -> None:
    events = shop.events
    if shop.waits:
        latest = 0.0
        for machine in range(shop.machines):
            latest = max(latest, machine_of(shops, shop, machine).real_end)
        events.stalls = events.stalls + 1 if latest <= shop.clock else 0
    while True:
        now = events.next if shop.waits else shop.clock
        if shop.head == shop.tail:
            now = max(now, min(shop.next_release, events.next_unblocking))
        _arrive(shops, shop, now, shop.features & PRECEDENCE != 0)
        shop.waits = not look_around(shops, shop)
        if not shop.waits:
            return


@inline
def advance(shops: Shops, shop: Shop) -> None:
    """Move an unfinished shop's clock until some waiting job can start. At a decision, nothing changes."""
    if shop.features & _HAVE_OWN_EVENTS:
        _advance_by_events(shops, shop)
        return
    while True:
        now, first_free, next_free = shop.clock, inf, inf
        for machine in range(shop.machines):
            free = free_at(shops, shop, machine)
            first_free = min(first_free, free)
            next_free = min(next_free, free if free > now else inf)
        next_event = next_free if shop.sleeps else min(next_free, shop.next_release)
        now = next_event if shop.waits else now
        _arrive(shops, shop, max(now, first_free, shop.next_release if shop.head == shop.tail else now), False)
        shop.waits = (shop.is_restricted | shop.sight.looks_ahead) and not _can_start_any(shops, shop)
        if not shop.waits:
            return


@inline
def _leave_queue(shops: Shops, shop: Shop, job: int) -> None:
    """Closing the gap from the front costs little when a window hides a long backlog."""
    place = shop.head
    while (place + LANES + 1 < shop.tail) & (item(shops.queue, place + LANES) < job):
        place += LANES
    while place >= shop.head:
        shift_up(shops.queue, place, shop.tail, job)
        place -= LANES
    shop.head += 1


@inline
def carry_out(shops: Shops, shop: Shop, j: int, i: int) -> None:
    """Give the waiting job `j` to machine `i`, or wait if `j` is -1."""
    if j < 0:
        if not shop.features or shop.events.stalls < MOST_STALLS:
            shop.waits = True
            return
        row, i = oldest_on_fastest(shops, shop)
        j = waiting_job(shops, shop, row)
    _leave_queue(shops, shop, j)
    shop.left -= 1
    job, slot, machine = job_of(shops, shop, j), slot_of(shops, shop, j), machine_of(shops, shop, i)
    time, earliest = time_on(shops, shop, j, i), max(shop.clock, job.release, free_at(shops, shop, i))
    if shop.features:
        start, end = occupy(shops, shop, j, i, earliest)
        shop.events.stalls = 0
        if shop.features & PRECEDENCE:
            link = links.link_of(shops, shop, j)
            for at in range(link.successors_at, link.successors_at + link.successors):
                links.note_end(shops, shop, links.neighbour(shops, shop, at), end)
    else:
        constraints = constraints_of(shops, shop)
        start, end = start_and_end(constraints, machine.station, earliest, time, NO_STOPS)
        shops.free[np.uint64(shop.at.machine + i)] = machine.ready = end
        if shop.shifts_left:
            start, end = start_and_end(constraints, machine.station, max(job.release, machine.last_end), time, NO_STOPS)
        machine.last_end = end
    machine.work += time
    slot.machine, slot.start, slot.end, slot.order, slot.considered_at = i, start, end, -shop.left, shop.clock
    add_job(shop.score, shop.score.totals, job, end)


@inline
def carry_out_row(shops: Shops, shop: Shop, row: int, machine: int) -> None:
    """Like `carry_out`, for the job at this position in the queue."""
    carry_out(shops, shop, waiting_job(shops, shop, row) if row >= 0 else -1, machine)
