"""Random instances, by the recipe of Đurasević's thesis."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from umdr.problem.arguments import Floats, number, positive, whole_number
from umdr.problem.instance import Instance, check_size

# The values of T and R in the thesis' 180 instances, and their shares.
_TIGHTNESS = np.array([0.0, 0.2, 0.4, 0.6, 0.8]), np.cumsum([0.07, 0.20, 0.25, 0.23])
_DUE_RANGE = np.array([0.4, 0.6, 0.8, 1.0]), np.cumsum([0.42, 0.23, 0.22])


class Recipe:
    """How to draw instances. See `generate` for the options."""

    def __init__(
        self,
        jobs: int | Sequence[int] | None = None,
        machines: int | Sequence[int] | None = None,
        tightness: float | None = None,
        due_range: float | None = None,
        release_span: float = 0.5,
        eligibility: float = 1.0,
        busy: float = 0.0,
    ) -> None:
        job_counts = _counts("jobs", (12, 25, 50, 100) if jobs is None else jobs)
        machine_counts = _counts("machines", (3, 6, 10) if machines is None else machines)
        self.sizes = [
            (25 if jobs is None and (n, m) == (12, 10) else n, m) for n in job_counts for m in machine_counts
        ]
        check_size(max(job_counts), max(machine_counts))
        self.tightness = None if tightness is None else number("tightness", tightness, 0, 1)
        self.due_range = None if due_range is None else number("due_range", due_range)
        self.release_span = number("release_span", release_span)
        self.eligibility = number("eligibility", positive("eligibility", eligibility), 0, 1)
        self.busy = number("busy", busy, 0, 1)

    def instance(self, rng: np.random.Generator, size: tuple[int, int]) -> Instance:
        fields: dict[str, Any] = {name: values[0] for name, values in self.arrays(rng, size, 1).items()}
        return Instance(**fields)

    def arrays(self, rng: np.random.Generator, size: tuple[int, int], count: int) -> dict[str, Floats]:
        """The fields of `count` instances of one size, each stacked along a first axis."""
        jobs, machines = size
        processing = _one_to_hundred(rng, (count, jobs, machines))
        allowed: Any = True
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
        weights = _one_to_hundred(rng, (3, count, jobs)) / 100
        ready = np.zeros((count, machines))
        if self.busy:
            ready = _one_to_hundred(rng, ready.shape) * (rng.random(ready.shape) < self.busy)
        return {
            "processing": processing,
            "release": release,
            "due": np.maximum(np.floor(release + (span - release) * share), 0.0),
            "weight": weights[0],
            "earliness_weight": weights[1],
            "completion_weight": weights[2],
            "ready": ready,
        }


def generate(count: int = 1, seed: int | None = None, **options: Any) -> list[Instance]:
    """`count` random instances; by default the thesis' mix, whose twelve sizes come in turn.

    Args:
        seed: fixes the result. A longer list begins with the shorter one.
        jobs, machines: a count, or several to take in turn.
        tightness: T, from 0 (loose due dates) to 1. Default: drawn for each instance.
        due_range: R, how widely due dates scatter. Default: drawn for each instance.
        release_span: releases fall in this first share of the expected makespan. Default 0.5.
        eligibility: the chance that a job may run on a machine. One machine always may. Default 1.
        busy: the chance that a machine is busy at the start. Default 0.
    """
    recipe = Recipe(**options)
    rng = np.random.default_rng(None if seed is None else whole_number("seed", seed, 0))
    sizes = recipe.sizes
    return [recipe.instance(rng, sizes[k % len(sizes)]) for k in range(whole_number("count", count))]


def _counts(name: str, given: Any) -> list[int]:
    counts = [whole_number(name, count) for count in np.atleast_1d(given).tolist()]
    if not counts:
        raise ValueError(f"{name} needs at least one count")
    return counts


def _one_to_hundred(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    return rng.integers(1, 101, shape, dtype=np.uint16).astype(np.float64)


def _drawn(rng: np.random.Generator, count: int, values: Floats, thresholds: Floats) -> Floats:
    return values[thresholds.searchsorted(rng.random((count, 1)))]
