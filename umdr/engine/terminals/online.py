"""The terminals that need no knowledge of the future."""

from functools import partial
from math import inf

from umdr.engine import links
from umdr.engine.events import is_idle, waiting_job
from umdr.engine.machines import setup_on
from umdr.engine.state import Arrivals, Job, Machine, Shop, Shops, constraints_of, free_at, job_of, machine_of, time_on
from umdr.engine.terminals.declaring import Field, Reach, Scope, Terminal, Unit, declare, terminal
from umdr.engine.terminals.stored import load_due_dates, load_times, load_waits
from umdr.engine.terminals.undated import due_of, has_due_dates, jobs_in_view, time_allowed
from umdr.engine.timing import KNOWN_STOPS, start_and_end
from umdr.jit import inline
from umdr.problem import DOWNTIME, PRECEDENCE, SETUPS

NONE, TIME, WEIGHT = Unit.NONE, Unit.TIME, Unit.WEIGHT
SHOP, JOB, MACHINE, PAIR = Scope.SHOP, Scope.JOB, Scope.MACHINE, Scope.PAIR
LOCAL = Reach.OWN_COLUMN

_EARLINESS_WEIGHT = 'job.get("earliness_weight", job["weight"])'
_COMPLETION_WEIGHT = 'job.get("completion_weight", job["weight"])'
_stored = partial(Terminal, reach=LOCAL)
declare(
    _stored("t", "the clock", Field(Shop, "clock"), TIME, SHOP, python="now"),
    _stored("pt", "the job's processing time on the machine", load_times, TIME, PAIR, python='job["times"][i]'),
    _stored("pmin", "its shortest time on any machine", Field(Job, "pmin"), TIME, JOB, python="min(times(job))"),
    _stored("pavg", "its mean time over its machines", Field(Job, "pavg"), TIME, JOB, python="mean(times(job))"),
    _stored("r", "its release", Field(Job, "release"), TIME, JOB, python='job["release"]'),
    _stored("dd", "its due date", load_due_dates, TIME, JOB, python="due(job)"),
    _stored("w", "its tardiness weight", Field(Job, "weight"), WEIGHT, JOB, python='job["weight"]'),
    _stored("we", "its earliness weight", Field(Job, "earliness_weight"), WEIGHT, JOB, python=_EARLINESS_WEIGHT),
    _stored("wc", "its completion weight", Field(Job, "completion_weight"), WEIGHT, JOB, python=_COMPLETION_WEIGHT),
    _stored("MR", "the time until the machine is free", load_waits, TIME, MACHINE, python="wait[i]"),
    _stored("work", "the processing time that the machine has been given", Field(Machine, "work"), TIME, MACHINE),
    _stored("ready", "when the machine's last job ends or ended", Field(Machine, "ready"), TIME, MACHINE),
    _stored("down", "1 if the machine is in a window or broken, else 0", Field(Machine, "down"), NONE, MACHINE),
    _stored("memory", "what the rule's `remember` last gave", Field(Shop, "recalled.memory"), NONE, SHOP),
    Terminal("age", "how long the job has waited", "pos(t - r)", TIME),
    Terminal("AR", "the time until its release, under look-ahead", "pos(r - t)", TIME),
    Terminal("idled", "the time since the machine's last job ended", "pos(t - ready)", TIME),
    Terminal("ttd", "the time to its due date", "dd - t", TIME),
    Terminal("SL", "its slack", "pos(ttd - pt)", TIME),
    Terminal("ct", "the time until it would end on the machine", "MR + setup + pt + pause", TIME),
    Terminal("regret", "how much later it would end here than where it ends first", "ct - least(ct)", TIME),
)

# The machines

_PAT, _IDLE = "wait[fastest(job)]", "float(wait[i] == 0)"


@inline
def _wait_for(shops: Shops, shop: Shop, machine: int) -> float:
    return max(free_at(shops, shop, machine) - shop.clock, 0.0)


@terminal("PAT", "the time until the job's fastest machine is free", TIME, JOB, reach=Reach.FASTEST_TOO, python=_PAT)
def _wait_for_fastest(shops: Shops, shop: Shop, job: int) -> float:
    return _wait_for(shops, shop, job_of(shops, shop, job).fastest)


@terminal("MRmin", "the smallest `MR` of all machines", TIME, SHOP, python="min(wait)")
def _shortest_wait(shops: Shops, shop: Shop) -> float:
    wait = inf
    for machine in range(shop.machines):
        wait = min(wait, _wait_for(shops, shop, machine))
    return wait


@terminal("MRmax", "the largest `MR` of all machines", TIME, SHOP, python="max(wait)")
def _longest_wait(shops: Shops, shop: Shop) -> float:
    wait = 0.0
    for machine in range(shop.machines):
        wait = max(wait, _wait_for(shops, shop, machine))
    return wait


@terminal("idle", "1 if the machine can start a job now, else 0", NONE, MACHINE, reach=LOCAL, python=_IDLE)
def _idle(shops: Shops, shop: Shop, machine: int) -> float:
    return 1.0 if is_idle(shops, shop, machine) else 0.0


# The jobs released so far

_MEAN_TIME = "mean([mean(times(k)) for k in released])"
_LOAD = f'total([min(times(k)) for k in released]) / (len(free) * (now - released[0]["release"] + {_MEAN_TIME}) or 1)'
_RUSH = 'mean([float(due(k) - k["release"] < mean(times(k))) for k in released])'
_DATED = "float(any(map(has_due, released)))"
_of_released = partial(terminal, scope=SHOP, reach=LOCAL)


@inline
def _released(shops: Shops, shop: Shop) -> Arrivals:
    return job_of(shops, shop, shop.released - 1).so_far


@_of_released("unit", "the mean `pavg` of all jobs released so far", TIME, python=_MEAN_TIME)
def _mean_time(shops: Shops, shop: Shop) -> float:
    return _released(shops, shop).mean_time


@_of_released("wunit", "their mean `w`", WEIGHT, python='mean([k["weight"] for k in released])')
def _mean_weight(shops: Shops, shop: Shop) -> float:
    return _released(shops, shop).mean_weight


@_of_released("load", "their sum of `pmin`, over machines × (the time since the first + `unit`)", NONE, python=_LOAD)
def _load(shops: Shops, shop: Shop) -> float:
    released = _released(shops, shop)
    span = shop.machines * (shop.clock - shop.first_release + released.mean_time)
    return released.load / span if span else 0.0


@_of_released("rush", "the share of them that were due within their `pavg` of their release", NONE, python=_RUSH)
def _rush(shops: Shops, shop: Shop) -> float:
    released = _released(shops, shop)
    # Under look-ahead, the first due date comes into sight before its job is released.
    is_overtaken = not has_due_dates(released) and has_due_dates(jobs_in_view(shops, shop))
    return 0.0 if is_overtaken else released.rushed / released.count


@_of_released("quiet", "the time since the last of them", TIME, python='now - released[-1]["release"]')
def _quiet(shops: Shops, shop: Shop) -> float:
    return shop.clock - job_of(shops, shop, shop.released - 1).release


@_of_released("dated", "1 once a job with a due date has come into sight, else 0", NONE, python=_DATED)
def _dated(shops: Shops, shop: Shop) -> float:
    return 1.0 if has_due_dates(jobs_in_view(shops, shop)) else 0.0


# The queue

_BACKLOG = "total([min(times(k)) for k in jobs]) / len(free)"
_RIVALS = "float(sum(fastest(k) == i for k in jobs))"
_QUEUED = 'total([k["times"][i] for k in jobs if i in options(k)])'


@terminal("waiting", "the number of waiting jobs", NONE, SHOP, python="float(len(jobs))")
def _waiting(shop: Shop) -> float:
    return float(shop.sight.shown)


@terminal("backlog", "their sum of `pmin`, divided by the number of machines", TIME, SHOP, python=_BACKLOG)
def _backlog(shops: Shops, shop: Shop) -> float:
    total = 0.0
    for row in range(shop.sight.shown):
        total += job_of(shops, shop, waiting_job(shops, shop, row)).pmin
    return total / shop.machines


@terminal("pbar", "their mean `pavg`", TIME, SHOP, python="mean([mean(times(k)) for k in jobs])")
def _mean_waiting_time(shops: Shops, shop: Shop) -> float:
    total = 0.0
    for row in range(shop.sight.shown):
        total += job_of(shops, shop, waiting_job(shops, shop, row)).pavg
    return total / shop.sight.shown


@terminal("rivals", "how many of them are fastest on the machine", NONE, MACHINE, python=_RIVALS)
def _rivals(shops: Shops, shop: Shop, machine: int) -> float:
    count = 0.0
    for row in range(shop.sight.shown):
        count += job_of(shops, shop, waiting_job(shops, shop, row)).fastest == machine
    return count


@terminal("queued", "their sum of `pt` on the machine", TIME, MACHINE, python=_QUEUED)
def _queued(shops: Shops, shop: Shop, machine: int) -> float:
    total = 0.0
    for row in range(shop.sight.shown):
        time = time_on(shops, shop, waiting_job(shops, shop, row), machine)
        total += time if time < inf else 0.0
    return total


# Constraints

_SETUP, _PAUSE = '(job["setup"][i] if "setup" in job else 0.0)', '(job["pause"][i] if "pause" in job else 0.0)'
_of_pair = partial(terminal, unit=TIME, scope=PAIR, reach=LOCAL)
_of_successors = partial(terminal, scope=JOB, reach=LOCAL, needs=PRECEDENCE)


@_of_pair("setup", "the set-up that the job needs if it is the machine's next", needs=SETUPS, python=_SETUP)
def _setup(shops: Shops, shop: Shop, job: int, machine: int) -> float:
    return setup_on(shops, shop, job, machine)


@terminal("sbar", "the mean `setup` over the waiting jobs and their machines", TIME, SHOP, needs=SETUPS)
def _mean_setup(shops: Shops, shop: Shop) -> float:
    total, pairs = 0.0, 0
    for row in range(shop.sight.shown):
        job = waiting_job(shops, shop, row)
        for machine in range(shop.machines):
            is_allowed = time_on(shops, shop, job, machine) < inf
            total += setup_on(shops, shop, job, machine) if is_allowed else 0.0
            pairs += is_allowed
    return total / pairs


@_of_pair("pause", "the known downtime that the job would sit through there", needs=DOWNTIME, python=_PAUSE)
def _pause(shops: Shops, shop: Shop, job: int, machine: int) -> float:
    constraints, station = constraints_of(shops, shop), machine_of(shops, shop, machine).station
    earliest = max(free_at(shops, shop, machine), shop.clock)
    work = setup_on(shops, shop, job, machine) + time_on(shops, shop, job, machine)
    if work == inf:
        return 0.0
    return max(start_and_end(constraints, station, earliest, work, KNOWN_STOPS)[1] - (earliest + work), 0.0)


@_of_successors("succ", "the number of the job's released direct successors", NONE)
def _successors(shops: Shops, shop: Shop, job: int) -> float:
    return links.link_of(shops, shop, job).released if shop.features & PRECEDENCE else 0.0


@_of_successors("succw", "the sum of their `w`", WEIGHT)
def _successors_weight(shops: Shops, shop: Shop, job: int) -> float:
    return links.link_of(shops, shop, job).weight if shop.features & PRECEDENCE else 0.0


@_of_successors("lead", "how long before its `dd` it must end to let them be on time", TIME)
def _lead(shops: Shops, shop: Shop, job: int) -> float:
    if _successors(shops, shop, job) == 0:
        return 0.0
    link, own = links.link_of(shops, shop, job), job_of(shops, shop, job)
    needs_date = own.due == inf or link.undated_start < inf
    allowed = time_allowed(shop, jobs_in_view(shops, shop)) if needs_date else 0.0
    return max(0.0, due_of(own, allowed) - min(link.dated_start, link.undated_start + allowed))
