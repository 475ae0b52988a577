"""`tune`: search a space of policies with Optuna."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np
import optuna
from optuna.trial import FixedTrial, FrozenTrial, Trial, TrialState

from umdr.files.documents import PathLike
from umdr.policies import Policy
from umdr.policies.built_in import from_attribute, to_attribute
from umdr.policies.catalogue import PolicyLike, checked_policies
from umdr.policies.evaluating import evaluate
from umdr.policies.shop_model import Runs, as_cases, model_of
from umdr.problem import Case, Cases, Objective
from umdr.search.evolution.front import Front
from umdr.search.fingerprints import fingerprint
from umdr.search.tuning.spaces import NAMES, Context, SpaceLike, space_of
from umdr.search.tuning.storage import Storage
from umdr.support import Budget, Floats, checkpoint, whole_number, worker_count

DEFAULT_TRIALS, _STAGES = 50, 4
_STANDARD_ERRORS = 2.0  # By which the best trial must lead the default.


@dataclass(frozen=True)
class Tuning:
    """What `tune` found.

    Attributes:
        study: Optuna's record of all trials.
        policy: the best one; for several criteria, a compromise from the front.
        parameters: those of that policy's trial.
        front: the policies that trade several criteria against each other, if there were several.
        interrupted: whether Ctrl-C ended the search.
    """

    study: optuna.Study = field(repr=False)
    policy: Policy
    parameters: dict[str, object]
    front: Front | None = None
    interrupted: bool = False


def tune(
    space: SpaceLike,
    instances: Case | Cases,
    criterion: Objective | Sequence[str] = None,
    seed: int = 0,
    time_limit: float | None = None,
    trials: int | None = None,
    *,
    storage: PathLike | None = None,
    name: str | None = None,
    processes: int = 1,
    base: PolicyLike | None = None,
    pool: Sequence[PolicyLike] | None = None,
    evaluations: int | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Tuning:
    """Find the best policy of a space. The default is tried first, and kept unless another is clearly better.

    Args:
        space: a rule with parameters or constants; "gp", "ensemble", "selector", "look-ahead" or "rollout";
            or a function from an Optuna trial to a policy.
        instances: what trials are scored on. Spaces that learn train on two thirds, and are scored on the rest.
        criterion: a name or a mix to minimise, or a list of names for a front.
        seed: fixes the trials and the instances' random events.
        time_limit: in seconds.
        trials: how many the study should have in all (by default 50), so a resumed one runs only the rest.
        storage: a journal file or a database URL, which processes share and a killed study resumes from.
        name: the study's name in that storage. Default: one made from the instances and settings.
        processes: how many to start on that storage.
        base: the policy that "look-ahead" and "rollout" wrap.
        pool: the policies that "ensemble" and "selector" combine.
        evaluations: each trial's budget, for "gp" and "ensemble".
        workers: threads in all; by default one a core.
        progress: show a progress bar.

    Returns:
        The best policy with its parameters, and the study. Ctrl-C gives the best so far.

    Raises:
        ValueError: if the space has nothing to tune, if no trial has finished, or if the storage holds something
            else. Such a file is left as it is.
        OSError: if the storage cannot be reached.
    """
    cases, seed = as_cases(instances), whole_number("seed", seed, 0)
    if whole_number("processes", processes) > 1 and storage is None:
        raise ValueError("several processes need a storage to share")
    mix = {criterion: 1.0} if isinstance(criterion, str) else criterion if isinstance(criterion, dict) else None
    budget = Budget(time_limit, DEFAULT_TRIALS if time_limit is None and trials is None else trials, progress)
    threads = max(1, worker_count(workers) // processes)
    base = checked_policies(base, [], mix)[0] if base else None
    pool = pool and checked_policies(pool, [], mix)
    context = Context(cases, cast(Objective, criterion), seed, threads, base, pool, evaluations)
    tuner = _Tuner(space, context, Storage(storage), name)
    with _quiet():
        study = tuner.open()
        with budget.running():
            if processes > 1:
                from joblib import Parallel, delayed

                Parallel(processes)([delayed(_work)(tuner, budget.seconds_left, budget.evaluations)] * processes)
            else:
                tuner.work(study, budget)
    return tuner.result(study, budget.interrupted)


def _work(tuner: "_Tuner", seconds: float, trials: float) -> None:
    budget = Budget(None, None)
    budget.time_limit, budget.evaluations = seconds, trials
    with _quiet(), budget.running():
        tuner.work(tuner.open(enqueues=False), budget)


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    before = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(before)


def _default_trial(study: optuna.Study) -> FrozenTrial | None:
    complete = study.get_trials(False, (TrialState.COMPLETE,))
    return next((trial for trial in complete if trial.user_attrs.get("default")), None)


class _Tuner:
    """Runs a study's trials. It holds no open storage, so that it can be sent to other processes."""

    def __init__(self, space: SpaceLike, given: Context, storage: Storage, name: str | None) -> None:
        self.space, self.storage, cases = space_of(space, given), storage, list(given.instances)
        self.criteria: list[str] = list(given.criterion) if isinstance(given.criterion, list | tuple) else []
        identity = space if callable(space) or str(space).lower() in NAMES else checked_policies(space, [])
        settings = given.criterion, given.seed, given.base, given.pool, given.evaluations
        self.problem = fingerprint(identity, cases, *settings)
        self.name, self.validation = name or f"umdr-{self.problem[:12]}", cases
        if self.space.learns:
            if len(cases) < 3:
                raise ValueError("this space learns from instances, so it needs at least 3 to hold some back")
            shuffled = [cases[k] for k in np.random.default_rng(given.seed).permutation(len(cases))]
            self.validation, cases = shuffled[: len(cases) // 3], shuffled[len(cases) // 3 :]
        self.context = replace(given, instances=cases, criterion=dict.fromkeys(self.criteria, 1.0) or given.criterion)
        self.policies: dict[int, Policy] = {}

    def open(self, enqueues: bool = True) -> optuna.Study:
        directions = ["minimize"] * max(len(self.criteria), 1)
        pruner = optuna.pruners.MedianPruner(n_startup_trials=5)
        study = optuna.create_study(
            storage=self.storage.open(), study_name=self.name, directions=directions, pruner=pruner, load_if_exists=True
        )
        if study.user_attrs.get("problem", self.problem) != self.problem:
            raise ValueError(f"the study {self.name!r} is for other instances or settings; choose another name")
        study.set_user_attr("problem", self.problem)
        if enqueues and self.space.default and not _default_trial(study):
            study.enqueue_trial(self.space.default, {"default": True})
        return study

    def work(self, study: optuna.Study, budget: Budget) -> None:
        while (done := len(study.get_trials(False, (TrialState.COMPLETE, TrialState.PRUNED)))) < budget.evaluations:
            checkpoint()
            with self.storage.turn_to_ask():
                trial = study.ask()
            # By the trial's number, so that neither processes nor a resumed run repeat each other's draws.
            study.sampler = optuna.samplers.TPESampler(seed=(1_000_003 * self.context.seed + trial.number) % 2**32)
            try:
                study.tell(trial, self._scored(trial))
                complete = study.get_trials(False, (TrialState.COMPLETE,))
                budget.report(done + 1, min(own.values[0] for own in complete))
            except optuna.TrialPruned:
                study.tell(trial, state=TrialState.PRUNED)
            except BaseException:
                study.tell(trial, state=TrialState.FAIL, skip_if_finished=True)
                raise

    def _scored(self, trial: Trial) -> list[float]:
        given, cases, total = self.context, self.validation, 0.0
        policy = self.policies[trial.number] = self.space.make(trial, given)
        if self.criteria:
            runs = Runs(given.seed, "real", given.workers)
            values = model_of(cases).table(policy, cases, self.criteria, self.criteria[0], runs).sum(axis=1)[0]
        else:
            for stage, part in enumerate(np.array_split(np.arange(len(cases)), min(_STAGES, len(cases)))):
                if stage and not trial.user_attrs.get("default") and trial.should_prune():
                    raise optuna.TrialPruned
                total += self._scores([policy], part[0], part[-1] + 1).sum()
                trial.report(total, stage)
            values = np.array([total])
        with contextlib.suppress(TypeError):  # A policy with Python code is made again from its parameters.
            trial.set_user_attr("policy", to_attribute(policy))
        return (values / len(cases)).tolist()

    def _scores(self, policies: list[Policy], start: int, stop: int) -> Floats:
        """On a part of the validation set. Each instance has the same random events in any part."""
        given, cases = self.context, self.validation[start:stop]
        return evaluate(policies, cases, given.criterion, given.seed + int(start), workers=given.workers)

    def _policy(self, trial: FrozenTrial) -> Policy:
        if trial.number in self.policies:
            return self.policies[trial.number]
        saved = trial.user_attrs.get("policy")
        return from_attribute(saved) if saved else self.space.make(FixedTrial(trial.params), self.context)

    def result(self, study: optuna.Study, interrupted: bool) -> Tuning:
        if not (trials := study.best_trials):
            raise ValueError("no trial has finished; allow more time")
        if self.criteria:
            front = Front(self.criteria, list(map(self._policy, trials)), np.array([own.values for own in trials]))
            policy = front.choose()
            return Tuning(study, policy, trials[list(front.policies).index(policy)].params, front, interrupted)
        best, default = study.best_trial, _default_trial(study)
        if default and len(self.validation) > 1:
            rivals = [self._policy(best), self._policy(default)]
            own, usual = self._scores(rivals, 0, len(self.validation)).clip(max=1e100)
            # The best of many trials is partly lucky, so it must lead by a clear margin.
            if (usual - own).mean() <= _STANDARD_ERRORS * (usual - own).std(ddof=1) / len(own) ** 0.5:
                best = default
        return Tuning(study, self._policy(best), best.params, None, interrupted)
