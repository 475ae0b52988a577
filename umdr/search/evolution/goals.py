"""What an evolved rule is scored on: a criterion, or a user's fitness."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from umdr.policies import Policy
from umdr.policies.evaluating import evaluate
from umdr.problem import C, Cases, Objective, mix_as_text
from umdr.support import Floats, checkpoint

Fitness = Callable[[Policy, list[C]], ArrayLike]


def fitness_scores(fitness: Fitness, policies: Sequence[Policy], cases: Cases, criteria: int = 0) -> Floats:
    """Policies × cases, and × `criteria` for a front. A score for all cases is shared out among them."""
    shape = (len(cases), criteria) if criteria else (len(cases),)
    rows = []
    for policy in policies:
        checkpoint()
        value = np.squeeze(np.asarray(fitness(policy, list(cases)), float))
        if value.size not in (1, np.prod(shape), criteria):
            raise ValueError(f"fitness must give one number, or one for each instance; its shape is {value.shape}")
        is_whole = value.size == np.prod(shape)
        rows.append(value.reshape(shape) if is_whole else np.broadcast_to(value / len(cases), shape))
    return np.array(rows)


@dataclass(frozen=True)
class Goal:
    """A criterion or a mix under some timing, or a user's `fitness`.

    With the several `criteria` of a front, `criterion` is the first, which the search's history follows.
    """

    criterion: Objective
    timing: str = "real"
    fitness: Fitness | None = None
    criteria: Sequence[str] = ()

    def scores(self, policies: Sequence[Policy], cases: Cases) -> Floats:
        """Policies × cases."""
        if self.fitness is None:
            return evaluate(policies, cases, self.criterion, timing=self.timing)
        scores = fitness_scores(self.fitness, policies, cases, len(self.criteria))
        return scores[..., 0] if self.criteria else scores

    def __str__(self) -> str:
        name = mix_as_text(self.criterion) if isinstance(self.criterion, Mapping) else str(self.criterion)
        if self.fitness is not None:
            return f"fitness for {name}" if self.criteria else "fitness"
        return name if self.timing == "real" else f"{name} with {self.timing} timing"
