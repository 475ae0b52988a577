"""The best plan that a solver has found."""

import math
import threading

from umdr.solver.model import Model
from umdr.solver.plans import Plan, make_timetable, score_of
from umdr.support import Budget

_TOLERANCE = 1e-12


class Incumbent:
    """Threads offer it plans. A tie goes to the lower `rank`, so their timing does not matter."""

    plan: Plan

    def __init__(self, model: Model, bound: float, budget: Budget) -> None:
        self.model, self.bound, self.budget = model, bound, budget
        self.score, self.evaluations, self._rank = math.inf, 0, 0
        self._lock, self._timetable = threading.Lock(), make_timetable(model)

    @property
    def target(self) -> float:
        """The score at which no plan can be better."""
        constant = float(self.model.goal["constant"])
        return self.bound + _TOLERANCE * (self.bound - constant) + 1e-15 * constant

    @property
    def is_optimal(self) -> bool:
        """Whether its plan meets the bound."""
        return self.score <= self.target

    def offer(self, plan: Plan, score: float | None = None, rank: int = 0, evaluations: int = 0) -> None:
        """Keep a copy of the plan if it is the best, and count the `evaluations` that went into it."""
        with self._lock:
            score = score_of(self.model, plan, self._timetable) if score is None else score
            # Plans that meet the bound differ only by rounding.
            if (max(score, self.target), rank) < (max(self.score, self.target), self._rank):
                self.plan, self.score, self._rank = plan.copy(), float(score), rank
            self.evaluations += evaluations
            self.budget.report(self.evaluations, self.score)

    def is_settled(self, rank: int) -> bool:
        """Whether work of this rank is no longer needed."""
        return self.is_optimal and (self._rank <= rank or self.budget.evaluations == math.inf)
