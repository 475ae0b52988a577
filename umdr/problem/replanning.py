"""What is left of a schedule that is under way."""

import numpy as np

from umdr.problem.instance import Instance
from umdr.problem.schedule import Schedule
from umdr.support import number


def remainder(schedule: Schedule, clock: float) -> Instance:
    """What is left to plan of a schedule that is under way.

    Args:
        schedule: the plan that the shop has followed so far.
        clock: the time from which to plan again.

    Returns:
        The jobs that have not started before `clock`, in a shop that is as the schedule leaves it then. They keep
        their names; jobs without names are named by their old index. A job whose predecessor is still running is
        released when that ends.

    Raises:
        ValueError: if every job has started.
    """
    instance, clock = schedule.instance, number("clock", clock)
    started = schedule.start < clock
    if started.all():
        raise ValueError(f"every job has started before {clock:g}")
    ready, release = instance.ready.copy(), instance.release.copy()
    np.maximum.at(ready, schedule.machine[started], schedule.end[started])
    if instance.precedence is not None:
        first, later = instance.precedence.T
        running = started[first] & (schedule.end[first] > clock)
        np.maximum.at(release, later[running], schedule.end[first[running]])
    state: dict[str, object] = {"ready": ready, "release": release, "clock": max(clock, instance.clock)}
    if instance.setup is not None:
        last = np.full(instance.machines, -1) if instance.last_family is None else instance.last_family.copy()
        for machine, jobs in enumerate(schedule.sequences()):
            if started[jobs].any():
                last[machine] = instance.families[jobs[started[jobs]][-1]]
        state["last_family"] = last
    return instance.replace(**state).select(np.flatnonzero(~started))
