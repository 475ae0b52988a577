"""Ready search spaces for Optuna. Each makes a policy from a trial, and knows its default parameters."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from optuna.trial import BaseTrial

from umdr.expressions import Token
from umdr.policies import LookAhead, Policy, Rollout, Rule, catalogue
from umdr.policies.catalogue import PolicyLike
from umdr.policies.combined.ensemble import COMBINATIONS
from umdr.policies.rules.manual import SHARES, ManualRule
from umdr.policies.runnable import as_original, own_code
from umdr.policies.shop_model import model_of
from umdr.problem import Cases, Instance, Objective
from umdr.search.ensembles.building import ensemble
from umdr.search.ensembles.combining import CONSTRUCTIONS
from umdr.search.evolution.evolving import evolve
from umdr.search.selection.training import selector

SpaceLike = PolicyLike | Callable[[BaseTrial], PolicyLike]

NAMES = ("gp", "ensemble", "selector", "look-ahead", "rollout")
_POOL = ("atc", "covert", "edd", "mon", "ms", "min-min", "sufferage", "wspt", "met", "mct")


@dataclass(frozen=True)
class Context:
    """What a space may need beside the trial: the arguments of `tune`, with the instances to learn from."""

    instances: Cases
    criterion: Objective
    seed: int
    workers: int
    base: Policy | None
    pool: Sequence[PolicyLike] | None
    evaluations: int | None


@dataclass(frozen=True)
class Space:
    """`learns` says that its policies are fitted to instances, and so must be scored on others."""

    make: Callable[[BaseTrial, Context], Policy]
    default: Mapping[str, object]
    learns: bool = False


def _of_parameters(rule: ManualRule) -> Space:
    def make(trial: BaseTrial, _: Context) -> Policy:
        values = {}
        for name, default in rule.parameters.items():
            if name == "batch":
                values[name] = trial.suggest_int(name, 1, max(8, rule.batch))
            elif name in SHARES:
                values[name] = trial.suggest_float(name, 0, 1)
            else:
                values[name] = trial.suggest_float(name, min(0.01, default), max(100, default), log=True)
        return ManualRule(rule.name, **values)

    return Space(make, rule.parameters)


def _of_constants(rule: Rule) -> Space:
    """Each distinct constant may grow or shrink up to fourfold."""
    tokens = dict.fromkeys(rule.formulas.job + rule.formulas.machine)
    constants = [own for own in tokens if isinstance(own, float) and own]

    def make(trial: BaseTrial, _: Context) -> Policy:
        factors = {own: trial.suggest_float(f"factor of {own}", 0.25, 4, log=True) for own in constants}
        new: dict[Token, float] = {own: float(f"{own * factor:.15g}") for own, factor in factors.items()}
        return rule.rewritten(lambda tree: tuple(new.get(token, token) for token in tree))

    return Space(make, {f"factor of {own}": 1.0 for own in constants})


def _gp(trial: BaseTrial, given: Context) -> Policy:
    population, surrogate = trial.suggest_int("population", 4, 300, log=True), None
    if trial.suggest_categorical("search", ["racing", "generational"]) == "generational":
        surrogate = {"offspring": trial.suggest_int("offspring", 1, 10)}
    resample = trial.suggest_categorical("resample", [True, False])
    options = {"population": population, "surrogate": surrogate, "resample": resample, "workers": given.workers}
    return evolve(given.instances, given.criterion, given.seed, evaluations=given.evaluations or 2000, **options).policy


def _ensemble(trial: BaseTrial, given: Context) -> Policy:
    pool, instances = given.pool or _POOL, cast(list[Instance], given.instances)
    size = trial.suggest_int("size", 1, min(10, len(pool)))
    combine = trial.suggest_categorical("combine", COMBINATIONS)
    construction = trial.suggest_categorical("construction", CONSTRUCTIONS)
    count = (given.evaluations or 200) if construction in ("random", "probabilistic") else 3
    options = {"pool": pool, "size": size, "combine": combine, "construction": construction, "workers": given.workers}
    return ensemble(instances, given.criterion, given.seed, evaluations=count, **options).policy


def _selector(trial: BaseTrial, given: Context) -> Policy:
    pool, instances = given.pool or _POOL, cast(list[Instance], given.instances)
    options = {
        "classifier": trial.suggest_categorical("classifier", ["knn", "c45"]),
        "mode": trial.suggest_categorical("mode", ["repeated", "once"]),
        "every": trial.suggest_int("every", 2, _longest_stretch(instances), log=True),
        "neighbours": trial.suggest_int("neighbours", 1, 500, log=True),
    }
    return selector(instances, given.criterion, given.seed, pool=pool, workers=given.workers, **options).policy


def _longest_stretch(instances: Cases) -> int:
    """The most jobs that a selector may let pass between its choices."""
    return max(2, max(case.jobs for case in instances) // 2)


def _look_ahead(trial: BaseTrial, given: Context) -> Policy:
    """Without a base, a rule of the static ATC's kind is tuned too."""
    base = given.base
    if base is None:
        wait = trial.suggest_float("wait", 1, 100, log=True)
        base = Rule(f"2 * SL - log(w / max(pt, 1e-6)) + {wait} * AR", "max(ct, AR + pt) + pt", scale=(1, 1))
    jobs = trial.suggest_int("jobs", 0, 100)
    return LookAhead(base, jobs, reserve=trial.suggest_categorical("reserve", [False, True]))


def _rollout(trial: BaseTrial, given: Context) -> Policy:
    return Rollout(given.base or "atc", trial.suggest_int("jobs", 0, 20))


def space_of(given: SpaceLike, context: Context) -> Space:
    """From a space's name, a rule with parameters or constants, or a function of a trial."""
    if callable(given):
        return Space(lambda trial, _: catalogue.policy(given(trial)), {})
    size, every = min(5, len(context.pool or _POOL)), min(50, _longest_stretch(context.instances))
    named = {
        "gp": Space(_gp, {"population": 12, "search": "racing", "resample": True}, True),
        "ensemble": Space(_ensemble, {"size": size, "combine": "sum", "construction": "random"}, True),
        "selector": Space(_selector, {"classifier": "knn", "mode": "repeated", "every": every, "neighbours": 50}, True),
        "look-ahead": Space(_look_ahead, {"wait": 15.0, "jobs": 10, "reserve": False}),
        "rollout": Space(_rollout, {"jobs": 3}),
    }
    if isinstance(given, str) and given.lower() in named:
        if given.lower() != "gp" and (model := model_of(context.instances)).case_type is not Instance:
            raise ValueError(f"the space {given} is for unrelated machines, not for {model.name}")
        return named[given.lower()]
    rule = catalogue.policy(given)
    if isinstance(rule, Rule) and not own_code(type(rule)):
        rule = as_original(rule)
        space = _of_parameters(rule) if isinstance(rule, ManualRule) else _of_constants(rule)
        if space.default:
            return space
    names = ", ".join(NAMES)
    raise ValueError(f"{rule!r:.80} has nothing to tune; give a rule with parameters or constants, or one of {names}")
