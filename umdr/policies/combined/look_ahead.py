"""Look-ahead: jobs compete before their release."""

from umdr.engine import Choice, Decision, Horizon, Simulation, Values
from umdr.policies.catalogue import NAMED, PolicyLike
from umdr.policies.combined.composite import Wrapper
from umdr.policies.rules.rule import Rule
from umdr.policies.runnable import Runnable
from umdr.support import positive


class LookAhead(Wrapper, kind="lookahead"):
    """`base` also sees some jobs before their release.

    Args:
        base: any policy, or its name or file.
        jobs, factor: it sees the next `jobs` releases, and those within this `factor` of the time to the last.
            With neither, it sees 10 jobs.
        reserve: when `base` chooses a job that is not released, give it its machine at once, and let the other
            machines go on. Otherwise nothing starts until the next event, as in the thesis.
    """

    def __init__(self, base: PolicyLike, jobs: int | None = None, factor: float = 0.0, reserve: bool = False) -> None:
        horizon = Horizon((0 if factor else 10) if jobs is None else jobs, factor)
        super().__init__(base, jobs=horizon.jobs, factor=horizon.share, reserve=bool(reserve))
        self._set(**vars(super().looking_ahead(horizon, bool(reserve))))

    def looking_ahead(self, horizon: Horizon, reserves: bool) -> Runnable:
        """It keeps its own way with jobs that are not released."""
        return super().looking_ahead(horizon, self._reserves)

    def _choose(self, decision: Decision) -> Choice:
        decision.reserves = self._reserves
        return self._parts[0].decide(decision)

    def values(self, decision: Decision) -> Values | None:
        """Those of its base."""
        return self._parts[0].values(decision)

    def carry_on(self, simulation: Simulation) -> None:
        """See `Runnable`."""
        self._parts[0].carry_on(simulation)


def static_atc(k1: float = 0.3, k2: float = 0.06) -> LookAhead:
    """The thesis' ATC for static conditions, where `k2` discounts jobs by the time to their release."""
    slack, wait = f"pos(dd - pt - max(r, t)) / ({positive('k1', k1)} * pbar)", f"AR / ({positive('k2', k2)} * pbar)"
    return LookAhead(Rule(f"least({slack} + {wait} - log(w / max(pt, 1e-6)))", "ct + pos(AR - MR)"), factor=1.0)


NAMED["static-atc"] = static_atc
