"""When rules take a job without a due date to be due.

Until a job with a due date has come into sight, it is due at its release, which makes ATC act as WSPT. From then
on it is due far later than all that has been seen. This needs no future, so a live shop can follow it too.
"""

from math import inf

from umdr.engine.state import Arrivals, Job, Shop, Shops, job_of
from umdr.expressions import far_beyond
from umdr.jit import inline

inline(far_beyond)


@inline
def jobs_in_view(shops: Shops, shop: Shop) -> Arrivals:
    """What the jobs that have come into sight were like."""
    return job_of(shops, shop, max(shop.sight.visible, shop.released) - 1).so_far


@inline
def has_due_dates(jobs: Arrivals) -> bool:
    """Whether any of the jobs has one."""
    return jobs.latest_due > -inf


@inline
def far_time(shop: Shop, jobs: Arrivals) -> float:
    """A length of time that dwarfs the clock's run, and the dates and times of these jobs."""
    latest = max(shop.clock, jobs.latest_release, jobs.latest_due)
    return far_beyond(max(latest - shop.first_release, jobs.longest))


@inline
def time_allowed(shop: Shop, jobs: Arrivals) -> float:
    """How long after its release a job without a due date is due, for one who knows these jobs."""
    return far_time(shop, jobs) if has_due_dates(jobs) else 0.0


@inline
def due_of(job: Job, allowed: float) -> float:
    """Always finite, because rules do arithmetic on it."""
    return job.due if job.due < inf else job.release + allowed
