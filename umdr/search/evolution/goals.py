"""What an evolved rule is scored on: the goal, and what the rule may know of the future."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umdr.engine import horizon_of
from umdr.policies import Iterative, LookAhead, Policy, Rollout, Rule
from umdr.policies.evaluating import evaluate
from umdr.problem import C, Cases, Objective, mix_as_text
from umdr.support import Floats, checkpoint

Fitness = Callable[[Policy, list[C]], ArrayLike]

# The thesis' subsets are not known. These are the ones that take little time.
_STATIC = ("NSHORT", "NREL", "NRELM", "MLOADD", "FUTLATE", "FUTLATEL", "WLATE", "FLD", "FLDL", "FLDS", "WLD")
_ITERATIVE = ("NLATE", "ISLATE", "INDLATE", "INDTARD", "INDWTARD")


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


@dataclass(frozen=True)
class Conditions:
    """`evolve`'s arguments of these names, and the policy that they make a rule part of."""

    look_ahead: float = 0
    static: bool = False
    iterative: bool = False
    rollout: float | None = None

    @property
    def terminals(self) -> tuple[str, ...]:
        """Those that these conditions add to the preset's."""
        return ("AR",) * bool(self.look_ahead) + _STATIC * bool(self.static) + _ITERATIVE * bool(self.iterative)

    def deciding(self, rule: Rule) -> Policy:
        """The rule with its look-ahead."""
        horizon = horizon_of("dynamic", self.look_ahead)
        return LookAhead(rule, horizon.jobs, horizon.share, reserve=True) if horizon else rule

    def trained(self, rule: Rule) -> Policy:
        """The policy whose score is the rule's fitness."""
        return Iterative(self.deciding(rule)) if self.iterative else self.deciding(rule)

    def finished(self, rule: Rule) -> Policy:
        """Rollout costs hundreds of runs, so it comes after the search, as in the thesis."""
        if self.rollout is None:
            return self.trained(rule)
        reach = horizon_of("dynamic", self.rollout)
        return Rollout(self.trained(rule), reach.jobs, reach.share)


@dataclass(frozen=True)
class Settings:
    """The checked arguments of `evolve` that say what a rule is scored on. Checkpoints know it by its `repr`."""

    criterion: Any = None
    seed: int = 0
    preset: str = "default"
    timing: str = "real"
    workers: int = field(default=1, repr=False)
    conditions: Conditions = Conditions()
    terminals: Sequence[str] | Mapping[str, str] = ()
    fitness: Fitness | None = field(default=None, repr=False)
    resample: bool = True
