"""The terminals of static conditions: the jobs past the horizon, and an iterative rule's previous pass.

For a job on machine i, F is the jobs released after the horizon and K those of F released while it would
run. Fi and Ki keep the ones whose fastest machine is i.
"""

from functools import partial
from math import inf

from umdr.engine.state import Arrivals, Job, Shop, Shops, free_at, job_of, slot_of, time_on
from umdr.engine.terminals.declaring import Reach, Scope, Terminal, Unit, declare
from umdr.engine.terminals.undated import due_of, far_time, time_allowed
from umdr.jit import inline
from umdr.problem import PAST, shaped

NONE, TIME, WEIGHT = Unit.NONE, Unit.TIME, Unit.WEIGHT

_USUALLY_LARGE = 1e9

# A variant is what is measured, plus which of the future jobs count.
_COUNT, _WORK, _MEAN_SLACK, _SLACK, _TIME_TO_RELEASE, _TARDINESS, _LATE_WEIGHT, _LATENESS, _END, _FLOW = range(10)
_ANY_MACHINE, _FIRST_ONLY, _IN_TURN, _NET_OF_OWN, _WEIGHTED, _ALL_JOBS = (16 << k for k in range(6))
_MEASURE = 15


@inline
def _all_jobs(shops: Shops, shop: Shop) -> Arrivals:
    return job_of(shops, shop, shop.jobs - 1).so_far


@inline
def _large(shops: Shops, shop: Shop) -> float:
    """The first or the mean of no jobs, and what is not known before a first pass.

    Rules are evolved with one constant, so it gives way only where real times and dates would pass it.
    """
    jobs = _all_jobs(shops, shop)
    reach = max(max(jobs.latest_due, jobs.latest_release) - shop.clock, jobs.longest)
    return _USUALLY_LARGE if reach < _USUALLY_LARGE else far_time(shop, jobs)


@inline
def _due(shops: Shops, shop: Shop, job: Job) -> float:
    """These terminals know all jobs, and so whether any has a due date."""
    return job.due if job.due < inf else due_of(job, time_allowed(shop, _all_jobs(shops, shop)))


@inline
def _of_future_jobs(shops: Shops, shop: Shop, machine: int, variant: int) -> float:
    measure, count, work, slack = variant & _MEASURE, 0.0, 0.0, 0.0
    for k in range(max(shop.sight.visible, shop.released), shop.jobs):
        job, time = job_of(shops, shop, k), time_on(shops, shop, k, machine)
        if (job.fastest == machine or variant & _ANY_MACHINE != 0) and slot_of(shops, shop, k).machine < 0:
            own = _due(shops, shop, job) - shop.clock - (time if time < inf else job.pmin)
            if variant & _FIRST_ONLY:
                return own if measure == _SLACK else job.release - shop.clock
            count, work, slack = count + 1, work + time, slack + own
    if measure == _COUNT or measure == _WORK:  # noqa: SIM109
        return count if measure == _COUNT else work
    return slack / count if count else _large(shops, shop)


@inline
def _of_clashing_jobs(shops: Shops, shop: Shop, job: int, machine: int, variant: int) -> float:
    own, time, measure = job_of(shops, shop, job), time_on(shops, shop, job, machine), variant & _MEASURE
    if time == inf:
        return 0.0
    begins = max(shop.clock, own.release, free_at(shops, shop, machine))
    ends = behind = begins + time  # When the next job of Ki could start, behind this one and ahead of it.
    ahead, in_turn = begins, variant & _IN_TURN
    count = work = slack = tardiness = late = 0.0
    for k in range(max(shop.sight.visible, shop.released), shop.jobs):
        other = job_of(shops, shop, k)
        if other.release >= ends or (variant & _FIRST_ONLY != 0 and count > 0):
            break
        if (other.fastest == machine or variant & _ANY_MACHINE != 0) and slot_of(shops, shop, k).machine < 0:
            due, soonest = _due(shops, shop, other), other.release + other.pmin
            count, work, slack = count + 1, work + other.pmin, slack + due - shop.clock - other.pmin
            behind = (behind if in_turn else ends) + other.pmin
            ahead = max(ahead + other.pmin if in_turn else ahead, soonest)
            tardiness += other.weight * (max(behind - due, 0.0) - max(soonest - due, 0.0))
            late += other.weight * (soonest <= due < behind)
    if measure == _COUNT or measure == _WORK:  # noqa: SIM109
        return count if measure == _COUNT else work
    if measure == _MEAN_SLACK:
        return slack / count if count else _large(shops, shop)
    if variant & _NET_OF_OWN:
        due, delayed = _due(shops, shop, own), ahead + time
        tardiness = own.weight * (max(delayed - due, 0.0) - max(ends - due, 0.0)) - tardiness
        late = own.weight * (ends <= due < delayed) - late
    return tardiness if measure == _TARDINESS else late


@inline
def _of_previous_pass(shops: Shops, shop: Shop, job: int, variant: int) -> float:
    measure, recalled = variant & _MEASURE, shop.recalled
    if not recalled.has_pass:  # Then all jobs count as late.
        return (float(shop.jobs) if variant & _ALL_JOBS else 1.0) if measure == _COUNT else _large(shops, shop)
    if variant & _ALL_JOBS and measure == _COUNT:
        return recalled.late_jobs
    if variant & _ALL_JOBS:
        return recalled.lateness if measure == _LATENESS else recalled.tardiness
    own, end = job_of(shops, shop, job), slot_of(shops, shop, job).previous_end
    due = _due(shops, shop, own)
    if measure == _COUNT:
        return 1.0 if shaped(PAST, end, due) else -1.0
    if measure == _TARDINESS:
        return shaped(PAST, end, due) * (own.weight if variant & _WEIGHTED else 1.0)
    return end - (due if measure == _LATENESS else own.release if measure == _FLOW else 0.0)


_static = partial(Terminal, reach=Reach.OWN_COLUMN, sees_future=True)
_future = partial(_static, source=_of_future_jobs, unit=TIME, scope=Scope.MACHINE)
_clashing = partial(_static, source=_of_clashing_jobs, unit=TIME, scope=Scope.PAIR)
_previous = partial(_static, source=_of_previous_pass, unit=TIME, scope=Scope.JOB)
_tardiness = partial(_clashing, unit=TIME | WEIGHT, variant=_TARDINESS)
_late_weight = partial(_clashing, unit=WEIGHT, variant=_LATE_WEIGHT)
_NET_TARDINESS, _NET_LATE_WEIGHT = _TARDINESS | _NET_OF_OWN, _LATE_WEIGHT | _NET_OF_OWN
_COSTS = (
    _tardiness("FUTLATE", "the avoidable weighted tardiness of Ki if each started when the job ends"),
    _late_weight("WLATE", "the weight of the jobs of Ki that it would make late"),
    _tardiness("FLD", "its avoidable weighted tardiness if they went first, less `FUTLATE`", variant=_NET_TARDINESS),
    _late_weight("WLD", "its weight if it would then turn late, less `WLATE`", variant=_NET_LATE_WEIGHT),
)
_FORMS = ("S", "for the first job of Ki alone", _FIRST_ONLY), ("L", "with Ki run one after another", _IN_TURN)
declare(
    _future("NSHORT", "the size of Fi", unit=NONE, variant=_COUNT),
    _future("MLOAD", "the sum of `pt` over Fi", variant=_WORK),
    _future("SLAVGM", "the mean slack over Fi", variant=_MEAN_SLACK),
    _future("SLNXTM", "the slack of the first job of Fi", variant=_SLACK | _FIRST_ONLY),
    _future("TTARM", "the time until its release", variant=_TIME_TO_RELEASE | _FIRST_ONLY),
    _future("SLNXT", "the slack of the first job of F", variant=_SLACK | _FIRST_ONLY | _ANY_MACHINE),
    _future("TTAR", "the time until its release", variant=_TIME_TO_RELEASE | _FIRST_ONLY | _ANY_MACHINE),
    _clashing("NREL", "the size of K", unit=NONE, variant=_COUNT | _ANY_MACHINE),
    _clashing("NRELM", "the size of Ki", unit=NONE, variant=_COUNT),
    _clashing("MLOADD", "the sum of `pt` over Ki", variant=_WORK),
    _clashing("SLAVGD", "the mean slack over Ki", variant=_MEAN_SLACK),
    *_COSTS,
    *(
        own._replace(name=own.name + letter, meaning=f"`{own.name}` {meaning}", variant=own.variant | bit)
        for letter, meaning, bit in _FORMS
        for own in _COSTS
    ),
    _previous("NLATE", "the number of late jobs in the previous pass", unit=NONE, variant=_COUNT | _ALL_JOBS),
    _previous("ISLATE", "1 if the job was late, else -1", unit=NONE, variant=_COUNT),
    _previous("LATENESS", "the total lateness", variant=_LATENESS | _ALL_JOBS),
    _previous("TARDINESS", "the total weighted tardiness", unit=TIME | WEIGHT, variant=_TARDINESS | _ALL_JOBS),
    _previous("INDLATE", "the job's lateness", variant=_LATENESS),
    _previous("INDTARD", "its tardiness", variant=_TARDINESS),
    _previous("INDWTARD", "its weighted tardiness", unit=TIME | WEIGHT, variant=_TARDINESS | _WEIGHTED),
    _previous("JOBFINISH", "its end", variant=_END),
    _previous("FLOWTIME", "its flow time", variant=_FLOW),
)
