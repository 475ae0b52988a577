"""The settings of an evolution, and what they let a rule know of the future."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from umdr.engine import horizon_of
from umdr.policies import Iterative, LookAhead, Policy, Rollout, Rule
from umdr.search.evolution.goals import Fitness

# The thesis' subsets are not known. These are the ones that take little time.
_STATIC = ("NSHORT", "NREL", "NRELM", "MLOADD", "FUTLATE", "FUTLATEL", "WLATE", "FLD", "FLDL", "FLDS", "WLD")
_ITERATIVE = ("NLATE", "ISLATE", "INDLATE", "INDTARD", "INDWTARD")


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
