"""The dynamic job shop as a task for GP."""

import itertools
from collections.abc import Sequence

import numpy as np

from umdr.expressions import Expression, Program, parse
from umdr.expressions.interpreter import execute, register_size, result_of, value_of, width_of
from umdr.jit import kernel
from umdr.jit.vectors import copy_items
from umdr.jobshop.floor import make_floor
from umdr.jobshop.measuring import measure_shops
from umdr.jobshop.queue_decision import QueueDecision
from umdr.jobshop.queue_terminals import LANGUAGE, LOADED
from umdr.jobshop.sequencing import NO_DECISION, compiled, registers_for, run_for
from umdr.jobshop.shop import JobShop, weights_of
from umdr.policies import Policy
from umdr.search.evolution.conditions import Conditions, Settings
from umdr.search.evolution.rule_task import MOST_JOBS, SITUATIONS, RuleTask
from umdr.search.gp.breeding import Breeder
from umdr.search.gp.task import Characteriser
from umdr.search.gp.trees import Genome, Primitives
from umdr.support import Floats, Ints

_FUNCTIONS = ("+", "-", "*", "/", "max", "ifte")
_FOR_FLOW = ("2 * PT + WINQ + NPT", "PT + WINQ", "PT", "PT * (PT + WINQ + NPT)")
_FOR_DUE_DATES = ("max(PT, ODD) / W", "max(PT, SLACK) / W", "(PT + WINQ + NPT + max(SLACK, 0)) / W")
_FOR_BATCHES = ("SETUP - BATCH - W / max(SLACK, PT)", "(max(PT, ODD) + 20 * SETUP) / (W * BATCH * BATCH)")
_MOST_OPERATIONS, _FRONTS_SAMPLE, _SIMPLE_SHARE = 250_000, 4, 5
_COLUMNS = np.array([own[:2] for own in LOADED.values()])


def _shortened(shop: JobShop, share: float) -> JobShop:
    return shop.replace(jobs=max(2, int(shop.jobs * share)), warmup=int(shop.warmup * share)) if share < 1 else shop


def _mean_route_length(shop: JobShop) -> float:
    return np.average(list(map(len, shop.routes)), weights=shop.rates) if shop.routes else sum(shop.operations) / 2


class Queues(RuleTask):
    """A case is a seed, far from those that users evaluate on. Long shops are trained on shorter runs."""

    language, is_endless, cases = LANGUAGE, True, 10**9
    instances: list[JobShop]

    def __init__(self, shops: Sequence[JobShop], settings: Settings) -> None:
        super().__init__(settings)
        if settings.conditions != Conditions() or settings.preset == "thesis" or settings.timing != "real":
            raise ValueError("a job shop takes no static conditions, thesis preset or thesis timing")
        self.weights = [weights_of(name) for name in self.criteria or [settings.criterion]]
        self.instances = [_shortened(own, _MOST_OPERATIONS / own.jobs / _mean_route_length(own)) for own in shops]
        self.sample = len(set(shops)) * (_FRONTS_SAMPLE if self.criteria else 1)
        is_dated = any(own[1:].any() for own in self.weights)
        has_batches = any(step.batch > 1 or step.state for own in shops for route in own.routes for step in route)
        terminals: Expression = ("PT", "NPT", "WINQ", "RPT", "OPS", "TIQ", "TIS", *("SLACK", "TTD", "W") * is_dated)
        terminals += (*("SETUP", "BATCH") * has_batches, *self.own_terminals)
        texts: tuple[str, ...] = (*_FOR_DUE_DATES, *_FOR_FLOW) if is_dated else _FOR_FLOW
        if has_batches:
            texts = (*(_FOR_BATCHES if is_dated else ()), "SETUP - BATCH", *texts)
        seeds = tuple((parse(text, LANGUAGE.terminals),) for text in texts)
        self.reference = seeds[0]
        if settings.preset == "surrogate":
            self.breeder = Breeder((Primitives((*terminals, 0.0, 1.0), _FUNCTIONS, 8, None, 5),), 0.1)
        else:
            primitives = Primitives(terminals + ("ODD",) * is_dated, (*_FUNCTIONS, "min"), 8, (0.0, 5.0), 4)
            self.breeder = Breeder((primitives,), seeds=seeds, small_steps=0.2)

    def _simulated(self, policies: list[Policy], cases: Ints, simple: bool) -> Floats:
        shops = [_shortened(self.instances[case % len(self.instances)], 1 / _SIMPLE_SHARE**simple) for case in cases]
        seeds = [(self.settings.seed + 1) * self.cases + case for case in cases.tolist()]
        scores = measure_shops(policies, shops, seeds, self.weights, self.settings.workers)
        return scores if self.criteria else scores[..., 0]

    def characteriser(self, source: Genome | None, seed: int) -> Characteriser:
        """See `Task`."""
        tables = _situations(self.instances[0], self.rule(source or self.reference).formulas.job, seed)
        starts = np.cumsum([0, *map(len, tables)])
        table = np.ones((len(LOADED), width_of(starts[-1])))
        table[:, : starts[-1]] = np.vstack(tables).T
        if source is None:
            table = np.random.default_rng(seed).permuted(table, axis=1)
        situation = np.repeat(np.arange(len(tables)), np.diff(starts))

        def values_of(genome: Genome) -> Floats:
            code, values = compiled(self.rule(genome).formulas.job), np.empty(starts[-1])
            _values_of(code, _COLUMNS, table, registers_for(code, table.shape[1]), values)
            return values

        ranks = np.lexsort((values_of(self.reference), situation)).argsort() - starts[situation] + 1

        def characterise(genomes: Sequence[Genome]) -> Ints:
            values = np.nan_to_num(list(map(values_of, genomes)), nan=np.inf, posinf=np.inf, neginf=np.inf)
            return np.transpose([ranks[a + values[:, a:b].argmin(axis=1)] for a, b in itertools.pairwise(starts)])

        return characterise


def _situations(shop: JobShop, rule: Expression, seed: int) -> list[Floats]:
    """Jobs × loaded terminals, at some decisions of a run with the rule."""
    floor, code = make_floor(shop.replace(jobs=10**9), seed), compiled(rule)
    found: list[Floats] = []
    registers = registers_for(code, len(floor.lot))
    for _ in range(50 * SITUATIONS):
        if run_for(floor, code, registers, 1, 997, True) == NO_DECISION and found:
            break
        table = QueueDecision(floor, {}).table(*((name,) for name in LOADED))[0][:MOST_JOBS]
        found += [table] if len(table) > 1 else []
        if len(found) == SITUATIONS:
            break
    return found or [np.ones((1, len(LOADED)))]


@kernel
def _values_of(program: Program, columns: Ints, table: Floats, registers: Floats, out: Floats) -> None:
    width = table.shape[1]
    for load in program.code[: program.first_step]:
        for k in range(len(columns)):
            if columns[k, 0] == load.source and columns[k, 1] == load.key:
                copy_items(registers, load.out * register_size(width, 1), table, k * width, width)
    execute(program, registers, width, 1)
    for x in range(len(out)):
        out[x] = value_of(result_of(program, 0), registers, x, 0, width, 1)
