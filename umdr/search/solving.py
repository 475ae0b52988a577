"""`solve`: the best schedule that can be found when all jobs are known."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from umdr.engine import Simulation
from umdr.policies.catalogue import policy
from umdr.policies.dispatching import measure
from umdr.policies.rules.baseline import PROMISING_FIRST, run_rules
from umdr.problem import CRITERIA, Instance, Objective, Schedule, divisor_of, mix_of
from umdr.solver import exact, genetic, local
from umdr.solver.bounds import lower_bound
from umdr.solver.incumbent import Incumbent
from umdr.solver.model import model_of
from umdr.solver.plans import Plan, plan_from, plan_of, schedule_of
from umdr.solver.starts import list_plans
from umdr.support import Budget, deadline, one_of, whole_number, worker_count

METHODS = ("anneal", "ga", "ga-float", "exact")
DEFAULT_SECONDS = {"exact": 10.0, None: 2.0}

_SAMPLES, _JOBS_IN_A_SAMPLE = 4, 250
_FEW_JOBS, _MANY_JOBS = 100, 10_000
_SETUPS_WEIGHTS, _SETUP_MOVES_A_JOB, _SETUP_SECONDS_A_JOB = (1.0, 0.1, 0.01), 2_000, 0.002


@dataclass(frozen=True)
class Solution:
    """A `schedule`, its `value`, and a `bound` that no schedule beats. They meet when it is `optimal`.

    Both are in the instance's units, or normalised for a mix.
    """

    schedule: Schedule
    value: float
    bound: float
    optimal: bool
    interrupted: bool = False


def solve(
    instance: Instance,
    criterion: Objective = None,
    seed: int = 0,
    time_limit: float | None = None,
    method: str = "anneal",
    workers: int | None = None,
    *,
    evaluations: int | None = None,
    progress: bool = False,
) -> Solution:
    """Schedule an instance whose jobs are all known. Random events are left out.

    The search stops at its bound, at the first of its limits, or at Ctrl-C. With set-ups, a plan at the bound gets
    up to `evaluations` further moves, to find an equally good one with less set-up time.

    Args:
        instance: the shop.
        criterion: a name, or names with weights. By default "twt" with due dates and "cmax" without.
        seed: it fixes the result for any number of workers, if `evaluations` ends the search.
        time_limit: in seconds. Without either limit it is 2, or 10 for "exact".
        method: "anneal", the thesis' "ga" or "ga-float", or "exact" (CP-SAT).
        workers: how many threads to use. By default, one for each core.
        evaluations: the most moves to try.
        progress: whether to show a progress bar.

    Returns:
        The best schedule found, with its value and a lower bound.

    Raises:
        TypeError: if `instance` is not one `Instance`.
        ValueError: for a bad argument, or an instance or criterion that the method cannot take.
    """
    if not isinstance(instance, Instance):
        raise TypeError(f"solve takes one Instance, not a {type(instance).__name__}")
    mix, method = mix_of(criterion, [instance]), one_of("method", method, METHODS)
    seed, threads = whole_number("seed", seed, 0), worker_count(workers)
    if method == "exact":
        exact.check(instance, mix)
        if time_limit is None and evaluations is not None:
            raise ValueError("the exact method takes a time_limit, not a count of evaluations")
    if method.startswith("ga") and instance.jobs > genetic.MAX_JOBS:
        raise ValueError(f"the genetic algorithm takes at most {genetic.MAX_JOBS:,} jobs")
    if time_limit is None and evaluations is None:
        time_limit = DEFAULT_SECONDS.get(method, DEFAULT_SECONDS[None])
    budget = Budget(time_limit, evaluations, progress)
    start = Simulation.of([instance.as_estimated()], mix)
    model = model_of(start, mix)
    best = Incumbent(model, lower_bound(model), budget)
    with budget.running():
        if method.startswith("ga"):
            genetic.evolve_plans(best, seed, method == "ga-float")
        else:
            with budget.share(0.1 if method == "exact" else 1.0):
                local.anneal(best, _first_plans(best, instance, start, mix), seed, threads)
        if method == "exact" and not best.is_optimal:
            _prove(best, instance, mix, seed, threads)
        if best.is_optimal and instance.setup is not None and not method.startswith("ga") and not mix.get("setup"):
            _save_setups(best, instance, mix, seed, threads)
    if best.score == math.inf:  # Ctrl-C came first.
        best.offer(next(list_plans(model)))
    schedule = schedule_of(model, instance, best.plan)
    value = schedule.value(criterion)
    units = 1.0 if isinstance(criterion, Mapping) else divisor_of(next(iter(mix)), instance)
    bound = value if best.is_optimal else min(value, best.bound * units)
    return Solution(schedule, value, bound, best.is_optimal, budget.interrupted)


def _first_plans(best: Incumbent, instance: Instance, start: Simulation, mix: Mapping[str, float]) -> Iterator[Plan]:
    """At least one list schedule, and then more and the manual rules' while the budget allows."""
    budget, is_large = best.budget, instance.jobs > _MANY_JOBS
    for plan in list_plans(best.model):
        yield plan
        if budget.seconds > 0.2 * budget.time_limit:
            break
    # Rules score every waiting job at every decision, which is too slow for long queues without a clock.
    if budget.time_limit < math.inf or not is_large:
        until = budget.moment(0.8 if is_large else 0.15)
        yield from (plan_of(run) for _, run in run_rules(_promising_rules(instance, mix, until), start, until))


def _promising_rules(instance: Instance, mix: Mapping[str, float], until: float) -> Iterator[str]:
    """The usual winner first. Where time may not suffice for the others, they go by their scores on samples."""
    usual = "atc" if any(CRITERIA[name].needs_due_dates for name in mix) else "min-min"
    yield usual
    names = [name for name in PROMISING_FIRST if name != usual]
    if instance.jobs > 4 * _SAMPLES * _JOBS_IN_A_SAMPLE and until < math.inf:
        jobs = np.argsort(instance.release, kind="stable")
        firsts = np.linspace(0, instance.jobs - _JOBS_IN_A_SAMPLE, _SAMPLES, dtype=int)
        samples = Simulation.of([instance.select(jobs[first:][:_JOBS_IN_A_SAMPLE]) for first in firsts], mix)
        with deadline(until):
            scores = measure(list(map(policy, names)), samples, 1).sum(axis=1)
        names = [names[k] for k in scores.argsort(kind="stable")]
    yield from names


def _save_setups(best: Incumbent, instance: Instance, mix: Mapping[str, float], seed: int, workers: int) -> None:
    """Among the optimal plans, look for one with less set-up time.

    Annealing hardly feels a tiny weight. So set-ups begin as heavy as the rest,
    and get lighter until it stays optimal.
    """
    moves = min(_SETUP_MOVES_A_JOB * instance.jobs, best.budget.evaluations / len(_SETUPS_WEIGHTS))
    # A count that the deadline cuts short would leave the annealing hot, so large shops go by the clock.
    is_counted = best.budget.evaluations < math.inf or instance.jobs <= _FEW_JOBS
    for weight in _SETUPS_WEIGHTS if moves >= 1 else ():
        with_setups, before = {**mix, "setup": weight * max(mix.values())}, best.plan
        model = model_of(Simulation.of([instance.as_estimated()], with_setups), with_setups)
        seconds = min(_SETUP_SECONDS_A_JOB * instance.jobs, best.budget.seconds_left / 2 + 1e-6)
        budget = Budget(None, int(moves)) if is_counted else Budget(seconds, None)
        other = Incumbent(model, lower_bound(model), budget)
        other.offer(before)
        try:
            with budget.share(1.0):
                local.anneal(other, (), seed, workers)
        finally:  # Also at Ctrl-C.
            best.offer(other.plan, rank=-1)
        if best.plan is not before:
            return


def _prove(best: Incumbent, instance: Instance, mix: Mapping[str, float], seed: int, workers: int) -> None:
    """Let CP-SAT improve the best plan and its bound in the time that is left."""
    found = exact.search(instance, mix, best.budget, seed, workers, schedule_of(best.model, instance, best.plan))
    if found.placements:
        best.offer(plan_from(best.model, *found.placements))
    # The proof is of CP-SAT's schedule, so it counts only if ours is as good.
    is_proven = found.is_proven and best.score <= found.bound + 1e-9 * abs(found.bound)
    best.bound = max(best.bound, best.score if is_proven else found.bound)
    if found.is_interrupted:
        raise KeyboardInterrupt  # Now that the solver's schedule is kept.
