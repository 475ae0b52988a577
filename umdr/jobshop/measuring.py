"""Running policies on job shops, and the `ShopModel` that offers this to the rest of umdr."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from umdr.engine import Memory
from umdr.expressions import Expression, Program, weighted_sum
from umdr.jobshop.floor import Floor, make_floor
from umdr.jobshop.queue_decision import QueueDecision
from umdr.jobshop.queue_terminals import LANGUAGE, expression_of
from umdr.jobshop.sequencing import NO_DECISION, compiled, means, proceed, registers_for, run_for
from umdr.jobshop.shop import CRITERIA, JobShop, weights_of
from umdr.policies.base import Policy
from umdr.policies.catalogue import checked_policies
from umdr.policies.combined.composite import Composite
from umdr.policies.combined.ensemble import Ensemble
from umdr.policies.rules.manual import QUEUE_RULES
from umdr.policies.rules.rule import Rule
from umdr.policies.runnable import Adapter, Runnable, name_of, runnable
from umdr.policies.shop_model import Policies, Runs, ShopModel
from umdr.problem import Objective
from umdr.support import Floats, checkpoint, one_of, parallel_map, whole_number, worker_count

_WORK_PER_CALL = 20_000_000  # Short enough for Ctrl-C to arrive.


def rule_of(policy: Policy) -> tuple[Program, int] | None:
    """Its compiled expression and its least batch, or `None` if `decide` is to be asked.

    Raises:
        ValueError: if it cannot run a job shop.
    """
    expression = _expression_of(chosen := runnable(policy))
    return None if expression is None else (compiled(expression), chosen.traits.least_batch)


def _expression_of(policy: Runnable) -> Expression | None:
    """A user's subclass must suit a job shop as its parent does, but is then run by its own code."""
    given, expression = policy.policy if isinstance(policy, Adapter) else policy, None
    if isinstance(given, Rule):
        expression = expression_of(given.formulas)
    elif isinstance(given, Ensemble):
        if given.combine != "sum":
            raise ValueError('in a job shop, only combine="sum" works for an ensemble')
        rules = [rule for rule in map(_expression_of, given.parts) if rule]
        expression = weighted_sum(rules, given.confidences) if len(rules) == len(given.parts) else None
    elif isinstance(given, Composite):
        raise ValueError(f"{given!r:.80} is for unrelated machines, not for a job shop")
    if given is not policy and policy.needs:
        raise ValueError(f"{name_of(policy)} sets horizon or is_static, but a job shop shows no future jobs")
    return expression if given is policy else None


def place_by(policy: Policy, floor: Floor, memory: Memory) -> int:
    """The policy's choice at a decision: a place in the queue, or -1 to wait."""
    if (rule := rule_of(policy)) is None:
        return runnable(policy).position_at(QueueDecision(floor, memory))[0]
    return run_for(floor, rule[0], registers_for(rule[0], len(floor.lot)), rule[1], 1, False)


def _run(policy: Policy, shop: JobShop, seed: int) -> Floats:
    floor, rule = make_floor(shop, seed), rule_of(policy)
    checkpoint()
    if rule is None:
        chosen, memory, place = runnable(policy), Memory(), NO_DECISION
        while proceed(floor, place, np.empty(0)):
            checkpoint()
            place, _ = chosen.position_at(QueueDecision(floor, memory))
    else:
        program, batch = rule
        registers = registers_for(program, len(floor.lot))
        while run_for(floor, program, registers, batch, _WORK_PER_CALL // len(program.code), True) != NO_DECISION:
            checkpoint()
    return means(floor)


def measure_shops(
    policies: Sequence[Policy], shops: Sequence[JobShop], seeds: Sequence[int], mixes: Sequence[Floats], workers: int
) -> Floats:
    """Policies × shops × `mixes`, each of which has a weight for each criterion."""
    runs = [(policy, *case) for policy in policies for case in zip(shops, seeds, strict=True)]
    are_compiled = [rule_of(policy) is not None for policy in policies]
    found = parallel_map(lambda run: _run(*run), runs, workers if all(are_compiled) else 1)
    table = np.reshape(found, (len(policies), len(shops), -1))
    return np.stack([mixed(table, weights) for weights in mixes], axis=2)


def mixed(table: Floats, weights: Floats) -> Floats:
    """The weighted sum over the criteria, which are along the last axis."""
    return table[..., weights > 0] @ weights[weights > 0]  # An exploded run's `inf` must not meet a 0.


class QueueModel(ShopModel[JobShop]):
    """A score is a mean over the jobs of one run."""

    name, case_type, language, is_random = "a job shop", JobShop, LANGUAGE, True
    rules = tuple(rule.title for rule in QUEUE_RULES.values())
    standard_shops = {"jobshop": JobShop.classic}  # noqa: RUF012

    def checked(self, given: JobShop | Iterable[JobShop]) -> list[JobShop]:
        """See `ShopModel`."""
        shops = [given] if isinstance(given, JobShop) else list(given)
        if not all(shop.rates for shop in shops):
            raise ValueError("the shop has no arrivals; give its utilisation and mix, with `shop.loaded` or as options")
        return shops

    def criteria(self, cases: Sequence[JobShop]) -> list[str]:
        """See `ShopModel`."""
        return list(CRITERIA)

    def settled(self, criterion: Objective, cases: Sequence[JobShop]) -> str | Mapping[str, float]:
        """A name stays a name, which is how saved checkpoints know it."""
        weights_of(criterion)
        return criterion or "ft"

    def scores(self, policies: Policies, cases: Sequence[JobShop], criterion: Objective, runs: Runs) -> Floats:
        """See `ShopModel`."""
        return _measured(policies, cases, [weights_of(criterion)], runs)[..., 0]

    def table(
        self, policies: Policies, cases: Sequence[JobShop], names: list[str], goal: Objective, runs: Runs
    ) -> Floats:
        """No policy here searches, so `goal` has no effect."""
        return _measured(policies, cases, list(map(weights_of, names)), runs)


def _measured(policies: Policies, shops: Sequence[JobShop], mixes: list[Floats], runs: Runs) -> Floats:
    if one_of("timing", runs.timing, ("real", "thesis")) != "real":
        raise ValueError("thesis timing is for unrelated machines; leave timing out for a job shop")
    seeds = range(whole_number("seed", runs.seed, 0), runs.seed + len(shops))
    return measure_shops(checked_policies(policies, []), shops, seeds, mixes, worker_count(runs.workers))
