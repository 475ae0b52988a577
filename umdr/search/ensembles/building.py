"""`ensemble`: build an ensemble by one of the thesis' methods."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np

from umdr.engine import Simulation
from umdr.policies import Ensemble, Policy
from umdr.policies.catalogue import PolicyLike, checked_policies
from umdr.policies.combined.ensemble import COMBINATIONS
from umdr.policies.dispatching import measure
from umdr.problem import Instance, Objective, as_instances, mix_of
from umdr.search.ensembles import combining, growing
from umdr.search.evolution.conditions import Settings
from umdr.search.evolution.evolving import DEFAULT_SECONDS, evolve
from umdr.search.evolution.machine_task import Unrelated
from umdr.support import Budget, Floats, Ints, checkpoint, one_of, whole_number, worker_count

METHODS = ("sec", "bag", "boost", "coevolution", "ess")
_SEC_TRIALS = 2000


@dataclass(frozen=True)
class Built:
    """A `policy`, its total `score` on the training instances, and the `evaluations` that it took."""

    policy: Any
    score: float
    evaluations: int
    interrupted: bool = False


def ensemble(
    instances: Instance | Iterable[Instance],
    criterion: Objective = None,
    seed: int = 0,
    time_limit: float | None = None,
    evaluations: int | None = None,
    *,
    method: str | None = None,
    pool: Iterable[PolicyLike] | Ensemble | None = None,
    size: int | None = None,
    combine: str = "sum",
    construction: str = "random",
    sample: int | None = None,
    confidences: bool = True,
    preset: str = "default",
    timing: str = "real",
    workers: int | None = None,
    progress: bool = False,
) -> Built:
    """An `Ensemble` of `size` members (by default 5) with a low total score on `instances`.

    Args:
        method: "sec" combines policies of a `pool`, by a `construction`; it is the default if there is a pool.
            "bag" (the default otherwise), "boost" and "coevolution" evolve their members under `preset`.
            "ess" finds the best subset of the ensemble `pool`, of any size unless one is given.
        evaluations: ensembles to try, or rules to evaluate over all members.
        sample: how many instances "bag" draws for each member. Default: as many as there are.
        confidences: whether "boost" weights its members.
    """
    cases, seed, threads = as_instances(instances), whole_number("seed", seed, 0), worker_count(workers)
    usual = "bag" if pool is None else "ess" if isinstance(pool, Ensemble) else "sec"
    method, combine = one_of("method", method or usual, METHODS), one_of("way to combine", combine, COMBINATIONS)
    if (pool is None) == (method in ("sec", "ess")):
        problem = "needs a pool" if pool is None else "evolves its members, so it takes no pool"
        raise ValueError(f"the method {method} {problem}")
    if time_limit is None and evaluations is None and method != "ess":
        time_limit, evaluations = (None, _SEC_TRIALS) if method == "sec" else (DEFAULT_SECONDS, None)
    count = whole_number("size", 5 if size is None else size)
    budget, mix = Budget(time_limit, evaluations, progress), mix_of(criterion, cases)
    start, spent = Simulation.of(cases, mix, timing, seed), 0
    best: Policy | None = None

    def scored(policies: Sequence[Policy]) -> Floats:
        return measure(policies, start, threads)

    def evolved(which: Ints) -> Policy:
        nonlocal spent
        limits: Any = time_limit and 0.95 * time_limit / count, evaluations and max(1, evaluations // count)
        result = evolve([cases[k] for k in which], mix, seed + spent, limits[0], limits[1], preset, timing, threads)
        spent += result.history[-1].evaluations
        return result.policy

    if pool is not None:
        whole = pool if isinstance(pool, Ensemble) else Ensemble(checked_policies(pool, cases, mix), combine)
        if count > len(whole.members) and (size or method == "sec"):
            raise ValueError(f"a pool of {len(whole.members)} is too small for an ensemble of {count}")
        if method == "ess":
            return _from_pool(whole, scored, budget, None, size, seed)
        return _from_pool(whole, scored, budget, construction, count, seed)
    rng = np.random.default_rng(seed)
    if method == "coevolution":
        preset = one_of("preset", preset, ("default", "thesis"))
        task = Unrelated(cases, Settings(mix, seed, preset, timing, resample=False))

        def totals(teams: Sequence[list[Policy]]) -> Floats:
            nonlocal spent
            spent += len(teams)
            return scored([Ensemble(team, combine) for team in teams]).sum(axis=1)

        grown = growing.coevolved(task, totals, count, budget.evaluations, Random(seed))
    elif method == "bag":
        grown = growing.bagged(evolved, len(cases), whole_number("sample", sample or len(cases)), count, rng)
    else:
        grown = growing.boosted(evolved, scored, len(cases), count, rng)
    with budget.running():
        for members, weights in grown:
            best = Ensemble(members, combine, weights if confidences else None)
            budget.report(spent, math.nan)
    best = best or Ensemble([evolve(cases, mix, seed, evaluations=1, preset=preset, timing=timing).policy], combine)
    return Built(best, float(scored([best]).sum()), spent, budget.interrupted)


def _from_pool(
    whole: Ensemble, scored: growing.Scorer, budget: Budget, construction: str | None, size: int | None, seed: int
) -> Built:
    """The best part of `whole` by a construction, or without one, among all subsets."""

    def part(members: combining.Members) -> Ensemble:
        confidences = [whole.confidences[k] or 1e-300 for k in members]
        return Ensemble([whole.members[k] for k in members], whole.combine, confidences)

    def score(options: Sequence[combining.Members]) -> Floats:
        return scored(list(map(part, options)))

    pool, spent = len(whole.members), 0
    if construction is None:
        tried = combining.subsets(pool, size, score)
    else:
        construction = one_of("construction", construction, combining.CONSTRUCTIONS)
        tried = combining.constructed(construction, pool, size or pool, score, Random(seed))
    best = tuple(range(size or pool)), math.inf
    most = None if budget.evaluations == math.inf else int(budget.evaluations)
    with budget.running():
        for spent, own in enumerate(itertools.islice(tried, most), 1):
            best = min(own, best, key=lambda entry: (entry[1], len(entry[0])))
            budget.report(spent, best[1])
            checkpoint()
    return Built(part(best[0]), float(score([best[0]]).sum()), spent, budget.interrupted)
