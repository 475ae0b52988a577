"""`evolve`: find a dispatching rule by genetic programming."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from umdr.files.documents import PathLike
from umdr.policies import Rule, catalogue
from umdr.policies.catalogue import PolicyLike
from umdr.policies.runnable import as_original, own_code
from umdr.policies.shop_model import model_of
from umdr.problem import C, Case, Objective
from umdr.search.evolution.checkpoints import Checkpoint, Moment
from umdr.search.evolution.conditions import Conditions, Settings
from umdr.search.evolution.front import Front
from umdr.search.evolution.goals import Fitness
from umdr.search.evolution.results import Evolution, Sized, Step
from umdr.search.evolution.rule_task import RuleTask
from umdr.search.fingerprints import fingerprint
from umdr.search.gp.algorithms.generational import Generational, Surrogate
from umdr.search.gp.algorithms.pareto import METHODS, Pareto
from umdr.search.gp.algorithms.racing import Racing
from umdr.search.gp.algorithms.steady_state import SteadyState
from umdr.search.gp.pruning import prunings
from umdr.search.gp.task import Search
from umdr.support import LOADERS, Budget, number, one_of, whole_number, worker_count
from umdr.support import checkpoint as check_time

DEFAULT_SECONDS, THESIS_EVALUATIONS = 30.0, 80_000
POPULATIONS = {"default": 12, "thesis": 1000, "surrogate": 200, "front": 100}
_SECONDS_BETWEEN_SAVES = 2.0


def evolve(
    instances: C | Iterable[C],
    criterion: Objective | Sequence[str] = None,
    seed: int = 0,
    time_limit: float | None = None,
    evaluations: int | None = None,
    preset: str = "default",
    timing: str = "real",
    workers: int | None = None,
    *,
    population: int | None = None,
    method: str | None = None,
    surrogate: Surrogate | Mapping[str, object] | None = None,
    terminals: Sequence[str] | Mapping[str, str] = (),
    fitness: Fitness[C] | None = None,
    resample: bool = True,
    look_ahead: float = 0,
    static: bool = False,
    iterative: bool = False,
    rollout: float | None = None,
    checkpoint: PathLike | None = None,
    progress: bool = False,
) -> Evolution:
    """Evolve a rule with a low total score on `instances`, or a front of rules for a list of criteria.

    The search stops at `time_limit` seconds, after `evaluations` rules, or at Ctrl-C. With neither
    limit it takes 30 s, or the thesis' 80,000 evaluations under `preset="thesis"`. When the count ends
    it, `seed` fixes the result for any number of `workers`.

    Args:
        preset: "default", "thesis" or "surrogate".
        method: for a front, "nsga2" (the default), "nsga3", "moead" or "had-moea".
        surrogate: a `Surrogate` or its arguments, for the generational GP.
        terminals: further terminals, as expressions in the rule language.
        fitness: a function of a policy and a list of instances that gives a score for each, or one for all.
        resample: also train on variants of the instances, against overfitting.
        look_ahead, static, iterative, rollout: what the policy may know of the future.
        checkpoint: a file to which the search saves itself, and from which it resumes. One that is damaged,
            or whose rules no longer get their saved scores, raises `ValueError` and is left as it is.
    """
    preset = one_of("preset", preset, ("default", "thesis", "surrogate"))
    if time_limit is None and evaluations is None:
        time_limit, evaluations = (None, THESIS_EVALUATIONS) if preset == "thesis" else (DEFAULT_SECONDS, None)
    budget, conditions = Budget(time_limit, evaluations, progress), Conditions(look_ahead, static, iterative, rollout)
    conditions.finished(Rule("0"))  # To refuse bad options before the search.
    seed, threads = whole_number("seed", seed, 0), worker_count(workers)
    settings = Settings(criterion, seed, preset, timing, threads, conditions, terminals, fitness, resample)
    task = task_for(instances, settings)
    screen = Surrogate(**surrogate) if isinstance(surrogate, Mapping) else surrogate  # type: ignore[arg-type]
    search = _search_for(task, population, method, screen)
    file = None
    if checkpoint is not None:
        file = Checkpoint(checkpoint, fingerprint(task.instances, settings, search.size, method, surrogate, fitness))
    return _result(search, task, _run(search, budget, file), budget.interrupted)


def task_for(instances: Case | Iterable[Case], settings: Settings) -> RuleTask:
    """The task whose rules are in the language of the instances' model."""
    model = model_of(instances)
    (task,) = (own for own in LOADERS["tasks"]() if own.language is model.language)
    return task(model.checked(instances), settings)


def _search_for(task: RuleTask, population: int | None, method: str | None, surrogate: Surrogate | None) -> Search:
    preset, seed = task.settings.preset, task.settings.seed
    is_screened = surrogate or (preset == "default" and task.is_endless)
    kind = "front" if task.criteria else "surrogate" if is_screened else preset
    size = POPULATIONS[kind] if population is None else whole_number("population", population, 3, 100_000)
    if task.criteria:
        if surrogate or preset == "surrogate":
            raise ValueError("surrogates are for one criterion, not for a front")
        return Pareto(task, size, seed, one_of("method", method or METHODS[0], METHODS), len(task.criteria))
    if method is not None:
        raise ValueError("method is for a list of criteria; for one, choose a preset")
    if kind == "surrogate":
        return Generational(task, size, seed, surrogate or Surrogate())
    return (SteadyState if kind == "thesis" else Racing)(task, size, seed)


def _run(search: Search, budget: Budget, file: Checkpoint | None) -> list[Moment]:
    """Search until the budget ends, going on from the checkpoint if there is one, and give the history."""
    steps = file.resume(search) if file else []
    if steps:
        budget.resume(steps[-1][1])

    def note() -> None:
        steps.append((search.spent, budget.seconds, search.score, search.task.simulations, search.best))

    with budget.running():
        with budget.share(search.share_to_search):
            saved_at = -np.inf
            while search.spent < budget.evaluations:
                check_time()
                search.step(budget.evaluations - search.spent)
                note()
                budget.report(search.spent, search.score)
                if file and (budget.seconds > saved_at + _SECONDS_BETWEEN_SAVES or search.spent >= budget.evaluations):
                    file.save(search, steps)
                    saved_at = budget.seconds
        search.finish()
    note()
    return steps


def _result(search: Search, task: RuleTask, steps: list[Moment], interrupted: bool) -> Evolution:
    policies = {genome: task.result(genome) for genome in dict.fromkeys(step[-1] for step in steps)}
    history, front = [Step(*step[:-1], policies[step[-1]]) for step in steps], None
    if isinstance(search, Pareto) and search.population:
        scores, genomes = zip(*search.front(), strict=True)
        front = Front(task.criteria, list(map(task.result, genomes)), np.array(scores))
    details = {name: getattr(search, name) for name in ("rank_errors", "sorting_seconds") if hasattr(search, name)}
    sizes: list[Sized] = []
    for score, genome in reversed(search.pruned):
        if not sizes or score < sizes[-1].score:
            sizes.append(Sized(task.rule(genome).simplified().size, score, task.result(genome)))
    best = front.choose() if front else policies[search.best]
    return Evolution(best, history, interrupted, front, sizes, details, goal=task.goal)


def prune(
    rule: PolicyLike,
    instances: Case | Iterable[Case],
    criterion: Objective = None,
    tolerance: float = 0.0,
    workers: int | None = None,
) -> Rule:
    """The smallest cut-down form of a rule whose score on `instances` is at most a share `tolerance` worse."""
    found, tolerance = catalogue.policy(rule), number("tolerance", tolerance)
    if not isinstance(found, Rule) or own_code(type(found)) or (formulas := as_original(found).formulas).remember:
        raise TypeError(f"only a rule without `remember` or code of its own can be pruned, not {found!r:.80}")
    task = task_for(instances, Settings(criterion, workers=worker_count(workers), resample=False))
    task.scale = formulas.scale
    genome = (formulas.job,) if formulas.is_single else (formulas.job, formulas.machine)
    (score, _), *_ = chain = list(prunings(task, genome, len(task.instances)))
    return task.rule([genome for own, genome in chain if own <= score * (1 + tolerance)][-1]).simplified()
