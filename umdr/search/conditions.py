"""What an evolved rule may know of the future, and the policy that it then becomes part of."""

from dataclasses import dataclass

from umdr.engine.horizon import horizon_of
from umdr.policies import Iterative, LookAhead, Policy, Rollout, Rule

# The thesis' subsets are not known. These were chosen on generated instances.
_STATIC = ("NSHORT", "NREL", "NRELM", "MLOADD", "FUTLATE", "FUTLATEL", "WLATE", "FLD", "FLDL", "FLDS", "WLD")
_ITERATIVE = ("NLATE", "ISLATE", "INDLATE", "INDTARD", "INDWTARD")


@dataclass(frozen=True)
class Conditions:
    """`evolve`'s arguments of these names."""

    look_ahead: float = 0
    static: bool = False
    iterative: bool = False
    rollout: float | None = None

    @property
    def terminals(self) -> tuple[str, ...]:
        return ("AR",) * bool(self.look_ahead) + _STATIC * bool(self.static) + _ITERATIVE * bool(self.iterative)

    def trained(self, rule: Rule) -> Policy:
        """The policy whose score is the rule's fitness."""
        horizon = horizon_of("dynamic", self.look_ahead)
        policy = LookAhead(rule, horizon.jobs, horizon.share) if horizon else rule
        return Iterative(policy) if self.iterative else policy

    def finished(self, rule: Rule) -> Policy:
        """Rollout costs hundreds of runs, so it comes after the search, as in the thesis."""
        if self.rollout is None:
            return self.trained(rule)
        reach = horizon_of("dynamic", self.rollout)
        return Rollout(self.trained(rule), reach.jobs, reach.share)
