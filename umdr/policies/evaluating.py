"""Scoring policies on many cases of any `ShopModel`, and the model of unrelated machines."""

from collections.abc import Iterable, Sequence

from umdr.engine import LANGUAGE, Simulation
from umdr.policies.catalogue import checked_policies
from umdr.policies.dispatching import measure
from umdr.policies.rules.manual import MANUAL_RULES
from umdr.policies.shop_model import Policies, Runs, ShopModel, model_of
from umdr.problem import POSITION, Case, Cases, Instance, Objective, applicable, as_instances, mix_of
from umdr.support import Floats, worker_count


def evaluate(
    policies: Policies,
    instances: Case | Iterable[Case],
    criterion: Objective = None,
    seed: int = 0,
    timing: str = "real",
    workers: int | None = None,
) -> Floats:
    """Score each policy on each instance.

    Args:
        policies: one or several, each a `Policy`, its name or its file.
        instances: one or several. Job shops may take their place, and `[shop] * 30` gives 30 replications.
        criterion: a name, or a dict of names and weights. Default: twt with due dates, cmax without, and ft in a
            job shop.
        seed: every policy meets the same random events: on instance k, those of `seed` + k.
        timing: "thesis" reproduces the thesis' tables, with start times that no live shop could have.
        workers: how many threads share the work. Default: one a core.

    Returns:
        Policies × instances of normalised scores, or in a job shop of means over its jobs. Lower is better.

    Raises:
        ValueError: if a policy cannot run on an instance, or the criterion means nothing there.
    """
    model = model_of(instances)
    return model.scores(policies, model.checked(instances), criterion, Runs(seed, timing, workers))


def criteria_table(
    policies: Policies,
    instances: Cases,
    names: Sequence[str],
    seed: int = 0,
    timing: str = "real",
    workers: int | None = None,
) -> Floats:
    """Policies × criteria of total scores, from one run of each. Policies that search aim at the first."""
    model, runs = model_of(instances), Runs(seed, timing, workers)
    return model.total(model.table(policies, model.checked(instances), list(names), names[0], runs))


class MachineModel(ShopModel[Instance]):
    """A score is normalised by its instance's size, times and weights."""

    name, case_type, language, is_random = "unrelated machines", Instance, LANGUAGE, False
    rules = tuple(rule.title for rule in MANUAL_RULES.values())
    standard_shops = {}  # noqa: RUF012
    checked = staticmethod(as_instances)
    criteria = staticmethod(applicable)
    settled = staticmethod(mix_of)

    def scores(self, policies: Policies, cases: Sequence[Instance], criterion: Objective, runs: Runs) -> Floats:
        """See `ShopModel`."""
        mix = mix_of(criterion, cases)
        chosen = checked_policies(policies, cases, mix)
        return measure(chosen, Simulation.of(cases, mix, runs.timing, runs.seed), worker_count(runs.workers))

    def table(
        self, policies: Policies, cases: Sequence[Instance], names: list[str], goal: Objective, runs: Runs
    ) -> Floats:
        """See `ShopModel`."""
        aim, every = mix_of(goal, cases), mix_of(dict.fromkeys(names, 1.0), cases)
        start = Simulation.of(cases, dict.fromkeys(every, 0.0) | aim, runs.timing, runs.seed)
        totals = measure(checked_policies(policies, cases, aim), start, worker_count(runs.workers), Simulation.totals)
        scales = Simulation.of(cases, dict.fromkeys(every, 1.0)).scales
        return (totals * scales)[..., [POSITION[name.lower()] for name in names]]
