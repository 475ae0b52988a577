"""Unrelated machines as a task for GP: how rules are scored, and how they behave."""

from collections.abc import Sequence

import numpy as np

from umdr.engine import LANGUAGE, MachineDecision, Simulation
from umdr.policies import Policy, Rule
from umdr.policies.dispatching import measure
from umdr.policies.runnable import runnable
from umdr.problem import POSITION, Instance, features_in, mix_of
from umdr.problem.generators.resampling import resampled
from umdr.search.evolution.conditions import Settings
from umdr.search.evolution.presets import default_preset, thesis_preset
from umdr.search.evolution.rule_task import MOST_JOBS, SITUATIONS, RuleTask
from umdr.search.gp.task import Characteriser
from umdr.search.gp.trees import Genome
from umdr.support import Floats, Ints

_JOBS_IN_A_SAMPLE, _JOBS_IN_A_FRONTS_SAMPLE, _SIMPLE_SHARE = 5_000, 25_000, 8
_MOST_STEPS_KEPT = 300


class Unrelated(RuleTask):
    """A case is an instance, or one resampled from them."""

    language = LANGUAGE
    instances: list[Instance]

    def __init__(self, instances: Sequence[Instance], settings: Settings) -> None:
        super().__init__(settings)
        self.mix = mix_of(dict.fromkeys(self.criteria, 1.0) or settings.criterion, instances)
        self.scale = (1.0, 1.0) if settings.preset == "default" else None
        extra = settings.conditions.terminals + tuple(self.own_terminals)
        make = default_preset if settings.preset == "default" else thesis_preset
        self.breeder, self.reference = make(self.mix, features_in(instances), extra)
        self.instances = list(instances)
        if settings.preset != "thesis":
            rng = np.random.default_rng(settings.seed)
            pool = resampled(instances, rng) if settings.resample else self.instances
            self.instances = [pool[k] for k in rng.permutation(len(pool))]
        self.start = Simulation.of(self.instances, self.mix, settings.timing, settings.seed)
        self.cases = len(self.instances)
        jobs = _JOBS_IN_A_FRONTS_SAMPLE if self.criteria else _JOBS_IN_A_SAMPLE
        self.sample = min(self.cases, max(2, jobs * self.cases // int(self.start.jobs.sum())))

    def _simulated(self, policies: list[Policy], cases: Ints, simple: bool) -> Floats:
        start = self.start.fork(cases[: 1 + len(cases) // _SIMPLE_SHARE] if simple else cases)
        if not self.criteria:
            return measure(policies, start, self.settings.workers)
        parts = measure(policies, start, self.settings.workers, Simulation.totals) * start.scales
        return parts[..., [POSITION[name] for name in self.criteria]]

    def characteriser(self, source: Genome | None, seed: int) -> Characteriser:
        """Algorithm 1 of the surrogate paper, for two choices.

        In each situation: the reference's rank of the job that a rule starts, and of that job's machine.
        """
        rng, rule = np.random.default_rng(seed), self.rule(source or self.reference)
        met = _situations(self.settings.conditions.deciding(rule), self.start.fork(np.arange(self.sample)), rng)
        if not source:
            met.scramble(rng)
        (job_ranks, machine_ranks), every = _ranks(self.rule(self.reference), met), np.arange(len(met))

        def characterise(genomes: Sequence[Genome]) -> Ints:
            rows, machines = np.array([met.choices_of(self.rule(own).program) for own in genomes]).swapaxes(0, 1)
            return np.hstack([job_ranks[every, rows], machine_ranks[every, rows, machines]])

        return characterise


def _situations(policy: Policy, runs: Simulation, rng: np.random.Generator) -> Simulation:
    """Some of the decisions that the policy meets in these fresh runs, with several jobs where possible."""
    found: list[tuple[Simulation, Ints]] = []
    runnable(policy).finish(plans := runs.fork())
    runs.look_ahead(policy.horizon)
    runs.advance()
    chance = min(1.0, 20 * SITUATIONS / runs.jobs.sum())
    while runs.left.any() and len(found) <= _MOST_STEPS_KEPT:
        shown = runs.shown * (runs.left > 0)
        taken = (shown > 1) & (rng.random(len(shown)) < chance) if found else shown > 0
        if taken.any():
            found.append((runs.fork(), np.flatnonzero(taken)))
        runs.apply(runs.steps_of(plans))
    every = Simulation.join(*found)
    every.show_at_most(MOST_JOBS)
    return Simulation.join((every, np.lexsort((rng.random(len(every)), every.shown < 2))[:SITUATIONS]))


def _ranks(rule: Rule, situations: Simulation) -> tuple[Ints, Ints]:
    """Of the jobs, as situations × rows, and of each one's machines. A last row stands for waiting, and ranks last."""
    job_ranks = np.repeat(situations.shown[:, None] + 1, MOST_JOBS + 1, axis=1)
    machine_ranks = np.zeros((*job_ranks.shape, situations.machines.max()), int)
    for k in range(len(situations)):
        decision = MachineDecision(situations, k, None, {})
        jobs, machines = rule.values(decision)
        (rows, columns), machines = jobs.shape, np.where(decision["pt"] < np.inf, machines, np.inf)
        job_ranks[k, :rows] = jobs[np.arange(rows), machines.argmin(axis=1)].argsort().argsort() + 1
        machine_ranks[k, :rows, :columns] = machines.argsort().argsort() + 1
    return job_ranks, machine_ranks
