"""Whether a schedule keeps to its instance."""

from collections.abc import Iterator

import numpy as np

from umdr.problem.schedule import Schedule
from umdr.support import Flags, Floats, Ints

# Of the clock's size. Sums of many times carry more than one rounding error.
_TOLERANCE = 1e-12


def check(schedule: Schedule) -> list[str]:
    """Find every way in which a schedule breaks its instance. This shares no timing code with the simulator.

    Args:
        schedule: with a `seed`, it is held to that seed's real times and breakdowns, and otherwise to the estimates.

    Returns:
        A sentence for each fault. A valid schedule has none.

    Raises:
        TypeError: if it is no `Schedule`.
    """
    if not isinstance(schedule, Schedule):
        raise TypeError(f"check takes a Schedule, not a {type(schedule).__name__}")
    slack = _TOLERANCE * np.maximum(abs(schedule.end), abs(schedule.start))
    return [*_of_jobs(schedule, slack), *_of_machines(schedule, slack)]


def _each(wrong: Flags) -> list[int]:
    return np.flatnonzero(wrong).tolist()


def _of_jobs(schedule: Schedule, slack: Floats) -> Iterator[str]:
    instance, start = schedule.instance, schedule.start
    job, machine = instance.job_label, instance.machine_label
    for j in _each(np.isinf(schedule.estimates)):
        yield f"{job(j)} may not run on {machine(schedule.machine[j])}"
    for what, earliest in (
        ("its release", instance.release),
        ("the clock", np.full(instance.jobs, instance.clock)),
        ("its machine is ready", instance.ready[schedule.machine]),
    ):
        for j in _each(start + slack < earliest):
            yield f"{job(j)} starts at {start[j]:.10g}, before {what} at {earliest[j]:.10g}"
    if instance.precedence is not None:
        first, later = instance.precedence.T
        for a, b in instance.precedence[start[later] + slack[later] < schedule.end[first]].tolist():
            yield f"{job(b)} starts at {start[b]:.10g}, before its predecessor {job(a)} ends"


def _of_machines(schedule: Schedule, slack: Floats) -> Iterator[str]:
    instance, start, end = schedule.instance, schedule.start, schedule.end
    job, needed = instance.job_label, schedule.setup + schedule.durations
    for i, jobs in enumerate(schedule.sequences()):
        machine, stops = instance.machine_label(i), schedule.stops(i)
        for a, b in _overlaps(jobs, start[jobs] + slack[jobs], end[jobs]):
            yield f"{job(a)} and {job(b)} overlap on {machine}"
        for j in jobs[_inside(stops, start[jobs]) & _inside(stops, start[jobs] + slack[jobs])].tolist():
            yield f"{job(j)} starts at {start[j]:.10g}, while {machine} is down"
        ends_inside = _inside(stops, end[jobs] - slack[jobs]) & (end[jobs] - slack[jobs] > start[jobs])
        for j in jobs[ends_inside].tolist():
            yield f"{job(j)} ends at {end[j]:.10g}, while {machine} is down"
        given = end[jobs] - start[jobs] - (_down_by(stops, end[jobs]) - _down_by(stops, start[jobs]))
        for k in _each((abs(given - needed[jobs]) > 100 * slack[jobs]) & np.isfinite(needed[jobs])):
            j = jobs[k]
            yield f"{job(j)} gets {given[k]:.10g} of working time on {machine}, not {needed[j]:.10g}"


def _overlaps(jobs: Ints, start: Floats, end: Floats) -> list[tuple[int, int]]:
    """Each job that starts too early, with the earlier one that ends last."""
    latest = np.maximum.accumulate(end)
    holder = np.maximum.accumulate(np.where(end == latest, np.arange(len(jobs)), 0))
    return [(jobs[holder[k]], jobs[k + 1]) for k in _each(start[1:] < latest[:-1])]


def _inside(stops: Floats, moments: Floats) -> Flags:
    """Which moments fall within a stop."""
    return np.searchsorted(stops.ravel(), moments, side="right") % 2 == 1


def _down_by(stops: Floats, moments: Floats) -> Floats:
    """For how long the machine has been stopped in all, at each moment."""
    if not len(stops):
        return np.zeros(len(moments))
    lengths = np.stack([np.zeros(len(stops)), stops[:, 1] - stops[:, 0]], axis=1)
    return np.interp(moments, stops.ravel(), lengths.cumsum())
