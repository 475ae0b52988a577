"""The simulator's state: any number of shops, in a few flat arrays.

A shop is one run of one instance. Its record says where its part of each other array begins.
Within a shop, jobs are numbered in release order; `index` leads back to the instance's order.
"""

from typing import Annotated, NamedTuple

from numpy.typing import NDArray

from umdr.engine.timing import Constraints, Station
from umdr.jit import Record, Records, inline, item
from umdr.jit.vectors import Index, onward
from umdr.problem import CRITERIA
from umdr.support import Floats

ByCriterion = Annotated[Floats, len(CRITERIA)]


class Extents(Record):
    """A number for each array that shops share: where one shop's part begins, or how long it is."""

    job: int
    slot: int  # Also of `queue`.
    machine: int  # Also of `free`.
    times: int
    releases: int
    link: int
    setups: int
    windows: int
    neighbours: int


class Sight(Record):
    """Which jobs the policy sees."""

    shown: int  # How many of the queue, from its head.
    window: int  # The most that may be shown.
    looks_ahead: bool  # The shop has had a horizon, so its queue may hold unreleased jobs.
    may_commit: bool  # A job may be given to a busy machine.
    visible: int  # The jobs before this one are inside the horizon.
    horizon_jobs: int
    horizon_share: float


class Events(Record):
    """The events of a shop with downtime, precedence or uncertainty."""

    next: float
    next_unblocking: float  # When a job's last predecessor next ends.
    first_pending: int  # The head of the list of such jobs, or -1.
    stalls: int  # Waits in a row with no job running.
    noise: float
    seed: int
    are_told: bool  # By a live shop's user, and not simulated.


class Score(Record):
    """The objective, and the criteria of the jobs that have started."""

    cutoff: float  # If not 0, a run stops once it is sure to reach this score.
    least_to_come: float  # A lower bound on what the other jobs add, or `inf` after such a stop.
    first_term: int  # The part of `scoring.TERMS` that the objective needs.
    term_stop: int
    totals: ByCriterion
    weights: ByCriterion
    scale: ByCriterion  # Each weight over its criterion's divisor.


class Recalled(Record):
    """What terminals recall: a rule's last decision, and an iterative rule's previous pass."""

    memory: float
    has_pass: bool
    late_jobs: float
    lateness: float
    tardiness: float


class Shop(Record):
    """One run."""

    clock: float
    next_release: float
    machines: int
    head: int  # The waiting jobs are queue[head:tail], in release order.
    tail: int
    released: int
    admitted: int  # The jobs before this one have been inside the widest horizon that the shop has had.
    left: int  # The jobs without a machine.
    features: int  # The bits of its constraints.
    waits: bool  # The last decision was to wait.
    is_restricted: bool  # Some job may not run on some machine.
    shifts_left: bool  # Thesis timing scores a job as if it had started when it first could.
    sleeps: bool  # Under thesis timing, waiting lasts until a job ends.
    at: Extents
    sight: Sight
    score: Score
    jobs: int
    first_release: float
    events: Events
    recalled: Recalled
    size: Extents


class Machine(Record):
    """A machine's state. When policies expect it to be free is in `Shops.free`."""

    work: float
    ready: float  # When its last job ends or ended.
    last_end: float  # The same under thesis timing's left shift.
    down: float  # 1 in a window or a breakdown.
    real_end: float  # Of its last job. No policy sees this.
    expected_end: float
    expected_length: float
    next_event: float
    stale_at: float  # Until then, what policies see of it holds.
    station: Station


class Slot(Record):
    """Where and when a job runs."""

    start: float
    end: float
    considered_at: float  # When it last competed, and so in the end when it was given its machine.
    machine: int  # -1 until then.
    order: int  # It rises with each job that starts.
    previous_end: float  # In an iterative rule's previous pass.


class Arrivals(Record):
    """What the jobs up to one were like."""

    count: float
    mean_time: float  # Of `pavg`.
    mean_weight: float
    time: float  # This and the next five are sums.
    weight: float
    load: float  # Of `pmin`.
    rushed: float  # Of being due within `pavg` of the release.
    allowance: float  # Of the time from release to due date.
    allowance_squared: float
    latest_release: float
    latest_due: float  # Or `-inf`.
    longest: float  # The largest processing time.


class Job(Record):
    """A job's data."""

    release: float
    due: float
    weight: float
    pmin: float
    pavg: float
    fastest: int
    family: int
    earliness_weight: float
    completion_weight: float
    index: int
    so_far: Arrivals


class Link(Record):
    """A job's place among its predecessors and successors, which are listed in `Constraints.neighbours`."""

    successors: int
    successors_at: int
    predecessors: int
    predecessors_at: int
    missing: int  # Its predecessors whose end is not yet known.
    unblocked_at: float
    next_pending: int
    released: float  # The number of its released successors,
    weight: float  # their weight,
    dated_start: float  # their least due date less `pmin`,
    undated_start: float  # and for those without one, their least release less `pmin`.


class Shops(NamedTuple):
    """The plain arrays end in `LANES` spare items, since kernels read them a vector at a time."""

    shop: Records[Shop]
    machine: Records[Machine]
    free: Floats  # When each machine can next start a job.
    queue: NDArray[Index]  # Past a shop's tail, its jobs to come stand in release order.
    slot: Records[Slot]
    link: Records[Link]  # For each job of a shop that has precedence.
    # These never change, so forks share them.
    job: Records[Job]
    times: Floats  # Jobs × machines.
    releases: Floats  # Each shop's end in `inf`.
    constraints: Constraints


@inline
def job_of(shops: Shops, shop: Shop, job: int) -> Job:
    """A job by its number in the shop."""
    return item(shops.job, shop.at.job + job)


@inline
def slot_of(shops: Shops, shop: Shop, job: int) -> Slot:
    """A job's slot."""
    return item(shops.slot, shop.at.slot + job)


@inline
def machine_of(shops: Shops, shop: Shop, machine: int) -> Machine:
    """A machine by its number in the shop."""
    return item(shops.machine, shop.at.machine + machine)


@inline
def free_at(shops: Shops, shop: Shop, machine: int) -> float:
    """When a machine is expected to be free. It is past the clock exactly while it cannot start a job."""
    return item(shops.free, shop.at.machine + machine)


@inline
def time_on(shops: Shops, shop: Shop, job: int, machine: int) -> float:
    """The estimated processing time, or `inf` where the job may not run."""
    return item(shops.times, shop.at.times + job * shop.machines + machine)


@inline
def constraints_of(shops: Shops, shop: Shop) -> Constraints:
    """One shop's part of the constraints."""
    every, at = shops.constraints, shop.at
    return Constraints(
        onward(every.setups, at.setups), onward(every.windows, at.windows), onward(every.neighbours, at.neighbours)
    )
