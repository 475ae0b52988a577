"""Machines under constraints: set-ups, downtime, breakdowns, and jobs that outlast their estimates.

Policies see only `Shops.free`, which is an estimate. Real ends and breakdowns serve only to find the next event.
"""

from math import inf

import numpy as np

from umdr.engine import timing
from umdr.engine.scoring import SETUP
from umdr.engine.state import Machine, Shop, Shops, constraints_of, job_of, machine_of, time_on
from umdr.engine.timing import ALL_STOPS, KNOWN_STOPS, start_and_end
from umdr.jit import inline, item, routine
from umdr.problem import UNCERTAINTY
from umdr.problem.chance import time_factor

# A job that has outlasted its estimate is expected to need this share of it again.
OVERRUN = 0.1


@inline
def setup_on(shops: Shops, shop: Shop, job: int, machine: int) -> float:
    """The set-up that the job needs if it is the machine's next."""
    row = machine_of(shops, shop, machine).station.setup_row
    return timing.setup_time(constraints_of(shops, shop), row, job_of(shops, shop, job).family)


@inline
def occupy(shops: Shops, shop: Shop, j: int, i: int, earliest: float) -> tuple[float, float]:
    """Give job `j` to machine `i`, which expects to be ready for it at `earliest`. Returns its real start and end."""
    machine, job, constraints = machine_of(shops, shop, i), job_of(shops, shop, j), constraints_of(shops, shop)
    setup, time, events = setup_on(shops, shop, j, i), time_on(shops, shop, j, i), shop.events
    shop.score.totals[SETUP] += setup
    machine.station.setup_row = timing.setup_row_after(machine.station, job.family)
    start, end = start_and_end(constraints, machine.station, earliest, setup + time, KNOWN_STOPS)
    shops.free[np.uint64(shop.at.machine + i)] = machine.ready = machine.expected_end = end
    machine.expected_length = setup + time
    if events.are_told:
        end = inf if end > start else end
    elif shop.features & UNCERTAINTY:
        time *= time_factor(events.seed, events.noise, i, job.index) if events.noise else 1.0
        earliest = max(shop.clock, job.release, machine.real_end)
        start, end = start_and_end(constraints, machine.station, earliest, setup + time, ALL_STOPS)
    machine.real_end, machine.stale_at = end, -inf
    return start, end


@routine
def _pass_breakdowns(machine: Machine, now: float) -> None:
    station = machine.station
    while station.up_at <= now:
        machine.expected_end += station.up_at - station.down_at
        station.down_at, station.up_at = timing.breakdown_after(station, station.breakdowns, station.up_at)
        station.breakdowns += 1


@inline
def refresh(shops: Shops, shop: Shop, i: int) -> float:
    """Bring what policies see of a machine up to the clock, and return the time of its next event."""
    machine, now = machine_of(shops, shop, i), shop.clock
    if now < machine.stale_at:
        return machine.next_event
    station, constraints = machine.station, constraints_of(shops, shop)
    if station.up_at <= now:
        _pass_breakdowns(machine, now)
    timing.pass_windows(constraints, station, now)
    window = item(constraints.windows, station.window)
    is_broken, is_running = station.down_at <= now, machine.real_end > now
    event, free, stale_at = station.up_at if is_broken else station.down_at, now, window.start
    if is_running:
        expected = machine.expected_end + (now - station.down_at if is_broken else 0.0)
        free = expected if expected > now else now + OVERRUN * machine.expected_length
        event, stale_at = min(event, machine.real_end), min(stale_at, expected)
    elif window.start <= now:
        event = min(event, window.end)
    if is_broken:
        free, stale_at = free + station.mttr, now
    if is_running | is_broken:
        free = max(free, now + abs(now) * 3e-16 + 1e-300)  # Past the clock, even if it is expected at once.
    if free >= window.start:
        free = start_and_end(constraints, station, free, 0.0, KNOWN_STOPS)[0]
    shops.free[np.uint64(shop.at.machine + i)] = free
    machine.ready, machine.down = free if is_running else machine.real_end, is_broken | (window.start <= now)
    machine.next_event, machine.stale_at = event, min(event, stale_at)
    return event
