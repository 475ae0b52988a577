"""Iterative rules: build the schedule again, knowing the last one."""

from collections.abc import Iterator

import numpy as np

from umdr.engine import Choice, Decision, MachineDecision, Simulation, Values
from umdr.policies.catalogue import PolicyLike
from umdr.policies.combined.composite import Wrapper
from umdr.support import Ints


class Iterative(Wrapper, kind="iterative"):
    """Rebuilds the schedule with the policy `base` while its score strictly improves, and keeps the best.

    Terminals such as `INDTARD` describe the previous pass. Passes run on estimates, at the first decision.
    """

    is_static = True

    def __init__(self, base: PolicyLike) -> None:
        super().__init__(base, repeats=4)

    def _helpful_passes(self, simulation: Simulation) -> Iterator[tuple[Ints, Simulation, Ints]]:
        """The passes that led to a better one, as the arguments of `Simulation.recall`. The best come last."""
        active = np.flatnonzero(simulation.left)
        best, previous, rows = np.full(len(active), np.inf), None, np.arange(len(active))
        while len(active):
            attempt = simulation.beliefs(active)
            if previous is not None:
                attempt.recall(np.arange(len(active)), previous, rows)
            self._parts[0].finish(attempt)
            reached = attempt.scores()
            better = np.flatnonzero(reached < best)
            if previous is not None and len(better):
                yield active[better], previous, rows[better]
            previous, rows = attempt, better[reached[better] > 0]
            active, best = active[rows], reached[rows]

    def _informed(self, decision: Decision) -> Decision:
        if "pass" not in decision.memory:
            decision.memory["pass"] = list(self._helpful_passes(decision.simulation))[-1:]
        informed = decision.simulation.fork([0])
        for helpful in decision.memory["pass"]:
            informed.recall(*helpful)
        return MachineDecision(informed, 0, self._parts[0], decision.memory.setdefault("base", {}))

    def _choose(self, decision: Decision) -> Choice:
        return self._parts[0].decide(self._informed(decision))

    def values(self, decision: Decision) -> Values | None:
        """Those of its base in the best pass."""
        return self._parts[0].values(self._informed(decision))

    def carry_on(self, simulation: Simulation) -> None:
        """See `Runnable`."""
        simulation.advance()
        for helpful in self._helpful_passes(simulation):
            simulation.recall(*helpful)
        self._parts[0].carry_on(simulation)
