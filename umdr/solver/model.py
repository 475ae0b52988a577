"""An instance and an objective in the form that the solvers' kernels read.

Times come from `engine.timing` and costs from `problem.criteria`. The terms of all criteria that are sums are
merged into a few weights for each job, so a mix costs a move no more than one criterion does.
"""

from collections.abc import Mapping
from math import inf
from typing import NamedTuple

import numpy as np

from umdr.engine import timing
from umdr.engine.simulation import Simulation
from umdr.engine.state import Job, Link
from umdr.engine.timing import KNOWN_STOPS, NO_STOPS, Constraints, Station
from umdr.jit import Int32, Record, Records, inline, item
from umdr.problem import BEFORE, CRITERIA, DOWNTIME, MISSED, PAST, POSITION, SETUPS, Term, excess, shaped
from umdr.support import Floats

NEVER = 1e30  # In place of an infinite date, whose product with a weight of 0 would be NaN.

# The field of `JobCost` that takes the weight of a term with this shape and date.
_WEIGHT_FIELDS = {(PAST, None): "flow", (PAST, "release"): "flow", (PAST, "due"): "tardy"}
_WEIGHT_FIELDS |= {(BEFORE, "due"): "early", (MISSED, "due"): "missed"}


class JobCost(Record):
    """A job's dates, and the weights of its flow time, tardiness, earliness and being late."""

    release: float
    due: float
    flow: float
    tardy: float
    early: float
    missed: float
    pmin: float
    family: Int32
    index: Int32  # In the instance.


class MaximumTerm(Record):
    """A job's term in a criterion that is a maximum."""

    shape: int
    date: float
    weight: float


class PricedMachine(Record):
    """A machine before its first job."""

    ready: float
    price: float  # Its share in the smooth makespan. Each run of annealing changes its own copy.
    station: Station


class Goal(Record):
    """The weights of the criteria that are about machines, and what the model has."""

    setup: float
    cmax: float
    mut: float
    constant: float  # What completion times add to flow times.
    has_setups: bool
    has_windows: bool
    has_job_costs: bool
    has_earliness: bool


class Model(NamedTuple):
    """Jobs are numbered in release order, as in a shop. Costs add up to the normalised score."""

    goal: Goal
    job: Records[JobCost]
    machine: Records[PricedMachine]
    times: Floats  # Jobs × machines.
    maxima: Records[MaximumTerm]  # Criteria × jobs × terms. The makespan is not among them.
    link: Records[Link]  # Empty without precedence.
    constraints: Constraints


def model_of(start: Simulation, mix: Mapping[str, float]) -> Model:
    """That of a single run at its start, which is scored by `mix` and has no random events."""
    shops, scale = start.shops, {name: start.scales[0, POSITION[name]] for name in CRITERIA}
    goal, job, machine = Goal.zeros(1)[0], JobCost.zeros(len(shops.job)), PricedMachine.zeros(len(shops.machine))
    for field in "release", "pmin", "family", "index":
        job[field] = shops.job[field]
    job["due"] = np.minimum(shops.job["due"], NEVER)
    machine["ready"], machine["price"], machine["station"] = shops.machine["ready"], 1.0, shops.machine["station"]
    names = [name for name in mix if scale[name] and name != "cmax"]
    for name in (name for name in names if not CRITERIA[name].worst):
        for term in CRITERIA[name].terms:
            weight = scale[name] * _weights(shops.job, term)
            job[_WEIGHT_FIELDS[term.shape, term.date]] += weight
            goal["constant"] += 0 if term.date else weight @ shops.job["release"]
    maxima = _maxima(shops.job, {name: scale[name] for name in names if CRITERIA[name].worst})
    goal["setup"], goal["cmax"], goal["mut"] = scale["setup"], scale["cmax"], scale["mut"]
    goal["has_setups"], goal["has_windows"] = start.features & SETUPS, start.features & DOWNTIME
    goal["has_job_costs"] = len(maxima) or any(job[field].any() for field in _WEIGHT_FIELDS.values())
    goal["has_earliness"] = job["early"].any() or (maxima["shape"] == BEFORE).any()
    times = shops.times[: len(job) * len(machine)].reshape(len(job), -1)
    return Model(goal, job, machine, times, maxima, shops.link, shops.constraints)


def _weights(job: Records[Job], term: Term) -> Floats:
    """Each job's weight in a term, or 0 if it lacks the term's date."""
    weight = job[term.weight] if term.weight else np.ones(len(job))
    return weight * (job[term.date] < inf) if term.date else weight


def _maxima(job: Records[Job], scales: Mapping[str, float]) -> Records[MaximumTerm]:
    """`Model.maxima` for criteria with these scales. A term that does not count is tardiness past `NEVER`."""
    most_terms = max((len(CRITERIA[name].terms) for name in scales), default=0)
    maxima = np.full((len(scales), len(job), most_terms), np.array((PAST, NEVER, 1.0), MaximumTerm.dtype))
    for k, (name, scale) in enumerate(scales.items()):
        for t, term in enumerate(CRITERIA[name].terms):
            own, weight = maxima[k, :, t], scale * _weights(job, term)
            date = job[term.date] if term.date else 0.0
            for field, values in ("shape", term.shape), ("date", date), ("weight", weight):
                np.copyto(own[field], values, where=weight > 0)
    return maxima  # type: ignore[return-value]


@inline
def time_of(model: Model, j: int, i: int) -> float:
    """The processing time of job `j` on machine `i`, or `inf` where it may not run."""
    return model.times[np.uint64(j), np.uint64(i)]


@inline
def setup_of(model: Model, before: int, j: int, i: int) -> float:
    """The set-up of job `j` on machine `i`, whose previous job is `before`, or -1."""
    if not model.goal.has_setups:
        return 0.0
    station = item(model.machine, i).station
    row = station.setup_row if before < 0 else timing.setup_row_after(station, item(model.job, before).family)
    return timing.setup_time(model.constraints, row, item(model.job, j).family)


@inline
def run_on(model: Model, station: Station, earliest: float, work: float, may_stop: bool = True) -> tuple[float, float]:
    """The start and end of finite `work` on a machine. Code for models without downtime passes False."""
    if may_stop and model.goal.has_windows:
        return timing.start_and_end(model.constraints, station, earliest, work, KNOWN_STOPS)
    return timing.start_and_end(model.constraints, station, earliest, work, NO_STOPS)


@inline
def latest_start_on(model: Model, i: int, end: float, work: float) -> float:
    """When `work` must start on machine `i` to end by `end`."""
    stops = KNOWN_STOPS if model.goal.has_windows else NO_STOPS
    return timing.latest_start(model.constraints, item(model.machine, i).station, end, work, stops)


@inline
def cost_of(job: JobCost, end: float) -> float:
    """What a job that ends then adds to the criteria that are sums."""
    cost = job.flow * (end - job.release) + job.tardy * excess(end, job.due)
    if job.early + job.missed:
        cost = cost + job.early * excess(job.due, end) + job.missed * shaped(MISSED, end, job.due)
    return cost


@inline
def cost_in_maximum(model: Model, k: int, j: int, end: float) -> float:
    """The cost of job `j` in maximum `k`. It goes on below 0 before a date, to tell how near the job is to counting."""
    cost = -inf
    for t in range(model.maxima.shape[2]):
        term: MaximumTerm = model.maxima[np.uint64(k), np.uint64(j), np.uint64(t)]  # type: ignore[call-overload]
        cost = max(cost, term.weight * (end - term.date if term.shape == PAST else shaped(term.shape, end, term.date)))
    return cost
