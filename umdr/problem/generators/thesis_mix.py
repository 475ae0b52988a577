"""Random instances, by the recipe of Đurasević's thesis."""

from collections.abc import Sequence
from typing import TypedDict, Unpack

import numpy as np

from umdr.problem.constraints.features import DOWNTIME, PRECEDENCE, SETUPS, UNCERTAINTY
from umdr.problem.constraints.setup_times import MAX_SETUPS
from umdr.problem.constraints.uncertainty import MAX_NOISE
from umdr.problem.instance import Instance, check_size
from umdr.support import Floats, check_options, number, positive, whole_number

# The values of T and R in the thesis' 180 instances, and their shares.
_TIGHTNESS = np.array([0.0, 0.2, 0.4, 0.6, 0.8]), np.cumsum([0.07, 0.20, 0.25, 0.23])
_DUE_RANGE = np.array([0.4, 0.6, 0.8, 1.0]), np.cumsum([0.42, 0.23, 0.22])
_WEIGHTS = ("weight", "earliness_weight", "completion_weight")
_MEAN_STOP = 50  # As long as the mean job.


class RecipeOptions(TypedDict, total=False):
    """What random instances are like. `generate` explains each."""

    jobs: int | Sequence[int] | None
    machines: int | Sequence[int] | None
    tightness: float | None
    due_range: float | None
    release_span: float
    eligibility: float
    busy: float
    setup: int
    families: int | None
    downtime: float
    precedence: float
    noise: float
    breakdowns: float
    correlation: float
    phases: int


class Recipe:
    """How to draw instances. `sizes` lists their numbers of jobs and machines, and `features` their constraints."""

    def __init__(self, **options: Unpack[RecipeOptions]) -> None:
        check_options(options, RecipeOptions.__annotations__)
        jobs, machines = options.get("jobs"), options.get("machines")
        tightness, due_range, families = options.get("tightness"), options.get("due_range"), options.get("families")
        job_counts = _counts("jobs", (12, 25, 50, 100) if jobs is None else jobs)
        machine_counts = _counts("machines", (3, 6, 10) if machines is None else machines)
        self.sizes = [(25 if jobs is None and (n, m) == (12, 10) else n, m) for n in job_counts for m in machine_counts]
        check_size(max(job_counts), max(machine_counts))
        self.tightness = None if tightness is None else number("tightness", tightness, 0, 1)
        self.due_range = None if due_range is None else number("due_range", due_range)
        self.release_span = number("release_span", options.get("release_span", 0.5))
        self.eligibility = number("eligibility", positive("eligibility", options.get("eligibility", 1)), 0, 1)
        self.busy = number("busy", options.get("busy", 0), 0, 1)
        self.setup = whole_number("setup", options.get("setup", 0), 0, 10**9)
        self.noise = number("noise", options.get("noise", 0), 0, MAX_NOISE)
        self.families = None if families is None else whole_number("families", families)
        self.downtime = number("downtime", options.get("downtime", 0), 0, 0.9)
        self.precedence = number("precedence", options.get("precedence", 0), 0, 1)
        self.breakdowns = number("breakdowns", options.get("breakdowns", 0), 0, 0.9)
        self.correlation = number("correlation", options.get("correlation", 0), 0, 1)
        self.phases = whole_number("phases", options.get("phases", 0), 0)
        if self.families and not self.setup:
            raise ValueError("families need setup, the longest set-up time")
        if self.setup and max(machine_counts) * (self.families or max(job_counts)) ** 2 > MAX_SETUPS:
            raise ValueError(f"the set-ups would be past the limit of {MAX_SETUPS:,} values; use fewer families")
        uncertainty = self.noise + self.breakdowns
        amounts = {SETUPS: self.setup, DOWNTIME: self.downtime, PRECEDENCE: self.precedence, UNCERTAINTY: uncertainty}
        self.features = sum(bit for bit, amount in amounts.items() if amount)

    def instance(self, rng: np.random.Generator, size: tuple[int, int]) -> Instance:
        """One instance with this `size` of jobs and machines."""
        plain = {name: values[0] for name, values in self.arrays(rng, size, 1).items()}
        fields: dict[str, object] = {**plain, "noise": self.noise}
        if self.setup:
            count = self.families or size[0]
            fields["setup"] = rng.integers(1, self.setup + 1, (size[1], count, count)) * ~np.eye(count, dtype=bool)
            fields["family"] = rng.integers(count, size=size[0]) if self.families else None
        if self.downtime:
            fields["downtime"] = self._windows(rng, *size)
        if self.precedence:
            order = np.argsort(plain["release"], kind="stable")
            later = 1 + np.flatnonzero(rng.random(size[0] - 1) < self.precedence)
            first = later - 1 - rng.integers(np.minimum(later, 10))
            fields["precedence"] = order[np.c_[first, later]]
        if self.breakdowns:
            fields |= {"mttr": _MEAN_STOP, "mtbf": _MEAN_STOP * (1 / self.breakdowns - 1)}
        return Instance.from_fields(fields)

    def _windows(self, rng: np.random.Generator, jobs: int, machines: int) -> Floats:
        """Evenly spaced stops, from a random offset on each machine, until the expected makespan."""
        period = _MEAN_STOP / self.downtime
        count = int(_MEAN_STOP * jobs / machines * max(self.release_span, 1) / period) + 1
        starts = np.floor(period * (np.arange(count) + rng.random((machines, 1)))).ravel()
        return np.c_[np.arange(machines).repeat(count), starts, starts + _MEAN_STOP]

    def arrays(self, rng: np.random.Generator, size: tuple[int, int], count: int) -> dict[str, Floats]:
        """The plain fields of `count` instances of one size, each stacked along a first axis."""
        jobs, machines = size
        processing = _one_to_hundred(rng, (count, jobs, machines))
        if self.correlation:
            alike = _one_to_hundred(rng, (count, jobs, 1)) * rng.uniform(0.4, 1.6, (count, 1, machines))
            processing = np.ceil(self.correlation * alike + (1 - self.correlation) * processing)
        if self.eligibility < 1:
            allowed = rng.random(processing.shape) < self.eligibility
            np.put_along_axis(allowed, rng.integers(machines, size=(count, jobs, 1)), True, axis=2)
            processing[~allowed] = np.inf
            span = processing.mean(axis=2, where=allowed).sum(axis=1, keepdims=True) / machines
        else:
            span = processing.reshape(count, -1).sum(axis=1, keepdims=True) / machines**2
        release = np.floor(rng.random((count, jobs)) * (np.floor(span * self.release_span) + 1))
        tightness = _drawn(rng, count, *_TIGHTNESS) if self.tightness is None else self.tightness
        due_range = _drawn(rng, count, *_DUE_RANGE) if self.due_range is None else self.due_range
        share = 1 - tightness + due_range * (rng.random((count, jobs)) - 0.5)
        due = np.floor(release + np.maximum(span - release, 0) * np.maximum(share, 0))
        if self.phases:
            release, due = _changing(rng, processing.min(axis=2), machines, self.phases)
        weights = dict(zip(_WEIGHTS, _one_to_hundred(rng, (len(_WEIGHTS), count, jobs)) / 100, strict=True))
        ready = np.zeros((count, machines))
        if self.busy:
            ready = _one_to_hundred(rng, ready.shape) * (rng.random(ready.shape) < self.busy)
        return {"processing": processing, "release": release, "due": due, **weights, "ready": ready}


def generate(count: int = 1, seed: int | None = None, **options: Unpack[RecipeOptions]) -> list[Instance]:
    """Draw random instances; by default the thesis' mix, whose twelve sizes come in turn.

    Args:
        count: how many.
        seed: fixes the result. A longer list begins with the shorter one.
        jobs, machines: a count, or several to take in turn.
        tightness: T, from 0 (loose due dates) to 1. Default: drawn for each instance.
        due_range: R, how widely due dates scatter. Default: drawn for each instance.
        release_span: releases fall in this first share of the expected makespan. Default 0.5.
        eligibility: the chance that a job may run on a machine. One machine always may. Default 1.
        busy: the chance that a machine is busy at the start. Default 0.
        setup: the longest set-up time; they are uniform from 1. Default 0, for none.
        families: set-ups depend on this many families. Default: on the jobs.
        downtime: the share of time in known windows of length 50. Default 0.
        precedence: the chance that a job follows one of the ten released before it. Default 0.
        noise: the standard deviation of real over estimated time. Default 0.
        breakdowns: the share of time in random breakdowns of mean length 50. Default 0.
        correlation: from 0 to 1, how far a time is the job's size × the machine's slowness. Default 0.
        phases: make a stream of this many phases, each with its own load and due dates. They replace
            `tightness`, `due_range` and `release_span`. Default 0.

    Returns:
        A list, also for one instance.

    Raises:
        ValueError: if an option is out of range, or the instances would be too large.
        TypeError: if an option is unknown.
    """
    recipe = Recipe(**options)
    rng = np.random.default_rng(None if seed is None else whole_number("seed", seed, 0))
    return [recipe.instance(rng, recipe.sizes[k % len(recipe.sizes)]) for k in range(whole_number("count", count))]


def _changing(rng: np.random.Generator, shortest: Floats, machines: int, phases: int) -> tuple[Floats, Floats]:
    """Poisson releases at 50% to 110% of what the fastest machines could take, and ½ to 16 jobs' time to be done."""
    count, jobs = shortest.shape
    phase, usual = np.arange(jobs) * phases // jobs, shortest.mean(axis=1, keepdims=True)
    load, allowed, spread = np.moveaxis(rng.uniform([0.5, -1, 0.2], [1.1, 4, 1], (count, phases, 3))[:, phase], 2, 0)
    release = np.floor((rng.exponential(size=shortest.shape) * usual / machines / load).cumsum(axis=1))
    return release, release + np.floor(usual * 2**allowed * (1 + spread * rng.uniform(-1, 1, shortest.shape)))


def _counts(name: str, given: int | Sequence[int]) -> list[int]:
    counts = [whole_number(name, count) for count in np.atleast_1d(given).tolist()]
    if not counts:
        raise ValueError(f"{name} needs at least one count")
    return counts


def _one_to_hundred(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    return rng.integers(1, 101, shape, dtype=np.uint16).astype(np.float64)


def _drawn(rng: np.random.Generator, count: int, values: Floats, thresholds: Floats) -> Floats:
    return values[thresholds.searchsorted(rng.random((count, 1)))]
