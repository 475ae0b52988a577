"""Rollout: try each next step, and let a base policy finish the schedule from there."""

import numpy as np

from umdr.engine import Choice, Choices, Decision, Horizon, Simulation, Values
from umdr.policies.catalogue import PolicyLike
from umdr.policies.combined.composite import Wrapper
from umdr.problem import ROUNDING, UNCERTAINTY
from umdr.support import Floats, Ints, checkpoint, parallel_map, worker_count

_JOBS_IN_A_BATCH = 30_000  # Of forks, which then stay in the cache.
_CLEARLY_BETTER = 1 - 10 * ROUNDING


class Rollout(Wrapper, kind="rollout"):
    """At each decision, tries every candidate on every machine, with `base` building the rest.

    The best schedule found so far is followed until a better one turns up, so without random events it is
    never worse than `base`. It simulates on estimates.

    Args:
        base: any policy, or its name or file.
        jobs, factor: candidates are the waiting jobs, the next `jobs` releases, and those within this `factor` of
            the time to the last. With neither, they are 3 releases.
    """

    is_static = follows_plan = True
    _reach: Horizon

    def __init__(self, base: PolicyLike, jobs: int | None = None, factor: float = 0.0) -> None:
        reach = Horizon((0 if factor else 3) if jobs is None else jobs, factor)
        super().__init__(base, repeats=100, jobs=reach.jobs, factor=reach.share)
        # Some horizon is needed even for waiting jobs alone, to give them to busy machines.
        self._set(horizon=reach | self.horizon | Horizon(jobs=1), _reach=reach)

    def _finished(self, forks: Simulation) -> Simulation:
        self._parts[0].finish(forks)
        return forks

    def _branches(self, simulation: Simulation, candidates: Ints, cutoffs: Floats) -> Simulation:
        """A finished fork for each candidate, unless it could not get under its run's cutoff."""
        runs, rows, machines = candidates.T
        forks = simulation.fork(runs)
        forks.give_up_at(cutoffs[runs])
        forks.apply(Choices(rows, machines), advances=False)
        return self._finished(forks)

    def _improve(self, simulation: Simulation, plans: Simulation) -> None:
        """Replace each run's plan by the best that begins with another step, if that is better."""
        cutoffs = plans.scores() * _CLEARLY_BETTER
        candidates = simulation.candidates(self._reach, cutoffs)
        if not len(candidates):
            return

        def best_of(own: Ints) -> tuple[Simulation, Ints, Floats]:
            branches = self._branches(simulation, own, cutoffs)
            reached = branches.scores()
            order = np.lexsort((reached, own[:, 0]))
            winners = order[np.diff(own[order, 0], prepend=-1) > 0]
            return branches.fork(winners), own[winners, 0], reached[winners]

        batch = simulation.jobs[candidates[:, 0]].cumsum() // _JOBS_IN_A_BATCH
        batches = np.split(candidates, np.flatnonzero(np.diff(batch)) + 1)
        workers = worker_count(None) if self._traits.is_compiled else 1
        for branches, runs, reached in parallel_map(best_of, batches, workers):
            if len(better := np.flatnonzero(reached < cutoffs[runs])):
                plans.overwrite(runs[better], branches, better)
                cutoffs[runs[better]] = reached[better] * _CLEARLY_BETTER

    def _choose(self, decision: Decision) -> Choice:
        beliefs, plan = decision.simulation.beliefs([0]), decision.memory.get("plan")
        # In an environment, other policies may have acted since the plan was made.
        if plan is None or decision.simulation.features & UNCERTAINTY or not beliefs.has_kept_to(plan):
            plan = decision.memory["plan"] = self._finished(beliefs.fork())
        self._improve(beliefs, plan)
        (row,), (machine,) = beliefs.steps_of(plan)
        return decision.choice_in(row, machine)

    def values(self, decision: Decision) -> Values:
        """Both are the score that the base reaches after each candidate."""
        beliefs, limitless = decision.simulation.beliefs([0]), np.full(1, 1e300)
        candidates, table = beliefs.candidates(self._reach, limitless), np.full(decision.legal.shape, np.nan)
        table[candidates[:, 1], candidates[:, 2]] = self._branches(beliefs, candidates, limitless).scores()
        return table, table

    def carry_on(self, simulation: Simulation) -> None:
        """See `Runnable`."""
        if simulation.features & UNCERTAINTY:
            super().carry_on(simulation)
            return
        simulation.advance()
        simulation.give_up_at(0)
        plans = self._finished(simulation.fork())
        while simulation.left.any():
            checkpoint()
            self._improve(simulation, plans)
            simulation.apply(simulation.steps_of(plans))
