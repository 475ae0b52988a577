"""A plan: the jobs in an order, each with a machine. Timing it gives a schedule and its score."""

from math import inf
from typing import NamedTuple

import numpy as np

from umdr.engine.simulation import Simulation
from umdr.engine.timing import Station, pass_windows, setup_row_after, setup_time
from umdr.jit import Int16, Int32, Record, Records, inline, item, kernel
from umdr.problem import PAST, Instance, Schedule, shaped, spread
from umdr.solver.model import NEVER, Model, cost_in_maximum, cost_of, latest_start_on, run_on, time_of
from umdr.support import Floats, Ints

# How a job is delayed on purpose: not at all; so as to end no earlier than it is due; or as far as the following
# jobs allow, up to its due date, up to that and the makespan, or without a limit.
AT_ONCE, WHEN_DUE, UP_TO_DUE, UP_TO_END, LATEST = range(5)


class Entry(Record):
    """A job in a plan."""

    job: Int32
    machine: Int16
    delay: Int16
    not_before: float


Plan = Records[Entry]


class TimedJob(Record):
    """When a job runs. Its set-up begins at `start`."""

    start: float
    end: float
    setup: float


class MachineLoad(Record):
    """A machine after the jobs that have been timed so far."""

    free: float
    work: float
    last: int  # Its last job, or -1.
    station: Station  # It moves on with the jobs, as in the simulator.


class Timetable(NamedTuple):
    """Where a plan's times go, by job and by machine."""

    job: Records[TimedJob]
    machine: Records[MachineLoad]
    scratch: Ints  # Three numbers a job.


def make_timetable(model: Model) -> Timetable:
    """Room to time the model's plans in."""
    jobs, loads = len(model.job), MachineLoad.zeros(len(model.machine))
    loads["station"] = model.machine["station"]
    return Timetable(TimedJob.zeros(jobs), loads, np.empty(3 * jobs, int))


def make_plan(jobs: Ints, machines: Ints | int = 0) -> Plan:
    """A plan in which no job is delayed."""
    plan = Entry.zeros(len(jobs))
    plan["job"], plan["machine"] = jobs, machines
    return plan


def plan_of(finished: Simulation) -> Plan:
    """The order and machines of a single finished run."""
    slot = finished.shops.slot
    jobs = np.argsort(slot["order"])
    return make_plan(jobs, slot["machine"][jobs])


def plan_from(model: Model, order: Ints, machine: Ints, start: Floats) -> Plan:
    """From jobs numbered as in the instance. Their starts are kept only where earliness counts."""
    index, plan = model.job["index"], make_plan(order)
    _order(model, np.argsort(index)[order], make_timetable(model), plan)
    plan["machine"] = machine[index[plan["job"]]]
    if model.goal["has_earliness"]:
        plan["not_before"] = start[index[plan["job"]]]
    return plan


def schedule_of(model: Model, instance: Instance, plan: Plan) -> Schedule:
    """The plan, timed, with the jobs numbered as in the model's instance."""
    timetable, index = make_timetable(model), model.job["index"]
    score_of(model, plan, timetable)
    order, by_index = np.argsort(index[plan["job"]]), np.argsort(index)
    start, end = timetable.job["start"][by_index], timetable.job["end"][by_index]
    return Schedule(instance, plan["machine"][order].astype(int), start, end, order=order)


@inline
def clear(model: Model, timetable: Timetable) -> None:
    """Forget the jobs that have been timed."""
    for i in range(len(timetable.machine)):
        load, machine = timetable.machine[i], model.machine[i]
        load.free, load.work, load.last = machine.ready, 0.0, -1
        load.station.window, load.station.setup_row = machine.station.window, machine.station.setup_row
    for j in range(len(model.link)):
        if model.link[j].successors:  # No other job's end is read before it has been timed.
            timetable.job[j].end = inf


@inline
def available(model: Model, timetable: Timetable, j: int) -> float:
    """The job's release or its predecessors' last end, which is `inf` while one has not been timed."""
    moment = item(model.job, j).release
    if len(model.link):
        link = item(model.link, j)
        for at in range(link.predecessors_at, link.predecessors_at + link.predecessors):
            moment = max(moment, item(timetable.job, int(item(model.constraints.neighbours, at))).end)
    return moment


@inline
def append(model: Model, timetable: Timetable, entry: Entry, earliest: float) -> None:
    """Time the entry's job as the next on its machine, from `earliest` on."""
    j, i = entry.job, entry.machine
    timed, load, time = item(timetable.job, j), item(timetable.machine, i), time_of(model, j, i)
    setup, earliest, station = 0.0, max(earliest, load.free, entry.not_before), load.station
    if model.goal.has_setups:
        setup = setup_time(model.constraints, station.setup_row, item(model.job, j).family)
        station.setup_row = setup_row_after(station, item(model.job, j).family)
    if entry.delay == WHEN_DUE and item(model.job, j).due < NEVER:
        earliest = max(earliest, latest_start_on(model, i, item(model.job, j).due, setup + time))
    if model.goal.has_windows:
        pass_windows(model.constraints, station, earliest)
    timed.start, timed.end = run_on(model, station, earliest, setup + time)
    timed.setup, load.free, load.last = setup, timed.end, j
    load.work += time


@inline
def _push_right(model: Model, plan: Plan, timetable: Timetable) -> None:
    """Delay the jobs that wait for those after them, the last first."""
    last = 0.0
    for i in range(len(timetable.machine)):
        last = max(last, last_end(timetable, i))
        timetable.machine[i].free = inf
    for place in range(len(plan) - 1, -1, -1):
        entry = item(plan, place)
        j, i = entry.job, entry.machine
        timed, job, limit = item(timetable.job, j), item(model.job, j), item(timetable.machine, i).free
        if entry.delay >= UP_TO_DUE:
            if len(model.link):
                link = item(model.link, j)
                for at in range(link.successors_at, link.successors_at + link.successors):
                    limit = min(limit, item(timetable.job, int(item(model.constraints.neighbours, at))).start)
            if entry.delay < LATEST:
                limit = min(limit, job.due if job.due < NEVER else 0.0, last if entry.delay == UP_TO_END else inf)
            if timed.end < limit < inf:
                work = timed.setup + time_of(model, j, i)
                earliest = max(timed.start, latest_start_on(model, i, limit, work))
                start, end = run_on(model, item(model.machine, i).station, earliest, work)
                if shaped(PAST, end, limit) == 0:
                    timed.start, timed.end = min(start, limit), min(end, limit)
        item(timetable.machine, i).free = timed.start


@inline
def time_plan(model: Model, plan: Plan, timetable: Timetable) -> float:
    """The plan's score, or `inf` if a job comes before its predecessor or may not run on its machine."""
    clear(model, timetable)
    pushes = False
    for place in range(len(plan)):
        entry = item(plan, place)
        earliest = available(model, timetable, entry.job)
        if earliest + time_of(model, entry.job, entry.machine) == inf:
            return inf
        append(model, timetable, entry, earliest)
        pushes |= entry.delay >= UP_TO_DUE
    if pushes:
        _push_right(model, plan, timetable)
    goal, score, last = model.goal, 0.0, 0.0
    for j in range(len(plan)):
        timed = item(timetable.job, j)
        score += cost_of(item(model.job, j), timed.end) + goal.setup * timed.setup
        last = max(last, timed.end)
    for k in range(len(model.maxima)):
        score += maximum_of(model, timetable, k)
    return score + goal.constant + goal.cmax * last + spread_cost(model, timetable.machine, last)


@inline
def maximum_of(model: Model, timetable: Timetable, k: int) -> float:
    """The value of the model's maximum `k`."""
    worst = 0.0
    for j in range(len(timetable.job)):
        worst = max(worst, cost_in_maximum(model, k, j, item(timetable.job, j).end))
    return worst


@inline
def spread_cost(model: Model, loads: Records[MachineLoad], makespan: float) -> float:
    """What uneven work adds to the score."""
    if not model.goal.mut:
        return 0.0
    least, most = inf, 0.0
    for i in range(len(model.machine)):
        least, most = min(least, loads[i].work), max(most, loads[i].work)
    # Weighting after the division would round differently, and break ties between plans in another way.
    return spread(0.0, model.goal.mut * (most - least), makespan)


score_of = kernel(time_plan)  # For Python to call.


@inline
def put_in_order(model: Model, jobs: Ints, timetable: Timetable, plan: Plan) -> None:
    """Give the plan these jobs in this order, but each after its predecessors."""
    count, scratch = len(jobs), timetable.scratch
    seen, stack, placed = scratch[:count], scratch[count:], 0
    for j in range(count):
        seen[j] = -1  # Or how many of its predecessors have been looked at.
    for first in jobs:
        depth, stack[0] = int(seen[first] < 0), first
        while depth:
            j = stack[depth - 1]
            seen[j] += 1
            if len(model.link) and seen[j] < model.link[j].predecessors:
                stack[depth] = int(model.constraints.neighbours[model.link[j].predecessors_at + seen[j]])
                depth += seen[stack[depth]] < 0
            else:
                plan[placed].job = j
                placed, depth = placed + 1, depth - 1


_order = kernel(put_in_order)


@inline
def last_end(timetable: Timetable, i: int) -> float:
    """When machine `i`'s last job ends, or 0 if it has none."""
    last = item(timetable.machine, i).last
    return item(timetable.job, last).end if last >= 0 else 0.0
