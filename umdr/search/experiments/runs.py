"""One run, which is a method with a seed, and the folder that keeps the finished ones."""

import contextlib
import hashlib
import json
import platform
import time
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import TypedDict, cast

import numpy as np

from umdr.files.documents import load_document, naming, save_document
from umdr.policies import Policy
from umdr.policies.built_in import description_of
from umdr.policies.shop_model import Runs, model_of
from umdr.problem import Cases
from umdr.search.ensembles.building import ensemble
from umdr.search.experiments.design import LEARNERS, Method, Plan, mix_for
from umdr.search.fingerprints import fingerprint
from umdr.search.solving import solve
from umdr.support import Floats

Job = tuple[str, int]  # A method's name, and a seed.
BySetAndCriterion = dict[str, dict[str, object]]


class Run(TypedDict):
    """As it is stored. `scores` has totals and `instance_scores` their parts, with `None` for a run that exploded."""

    method: str
    seed: int
    scores: BySetAndCriterion
    instance_scores: BySetAndCriterion
    seconds: float
    policy: Mapping[str, object] | None
    versions: dict[str, str]


@cache
def versions() -> dict[str, str]:
    """Of all the code that a result depends on."""
    package = Path(__file__).parents[2]
    sources = sorted([*package.rglob("*.py"), *package.rglob("*.json")])
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:16]
    found = {name: metadata.version(name) for name in ("umdr", "numpy", "numba", "scikit-learn", "pymoo")}
    return found | {"python": platform.python_version(), "source": digest}


def perform(job: Job, plan: Plan) -> Run:
    """Train the method if it learns, and score it on every test set, on one thread."""
    name, seed = job
    method, began, saved = plan.methods[name], time.perf_counter(), None
    shared = {"seed": seed, "workers": 1} | ({"timing": plan.timing} if method.kind in ("evolve", "ensemble") else {})
    policy, search = method.policy, LEARNERS.get(method.kind)
    with naming(f"method {name!r}, seed {seed}"):
        if search and method.train:
            policy = search(plan.sets[method.train], method.criterion, **shared, **method.options).policy
            if method.shrink:
                policy = ensemble(plan.sets[method.shrink], method.criterion, pool=policy, **shared).policy  # type: ignore[arg-type]
            saved = description_of(policy)
        tables = {test: _table(plan, method, policy, plan.sets[test], seed) for test in plan.tests}
    totals = {test: model_of(plan.sets[test]).total(own) for test, own in tables.items()}
    return {
        "method": name,
        "seed": seed,
        "scores": _as_json(totals, plan.report),
        "instance_scores": _as_json(tables, plan.report),
        "seconds": time.perf_counter() - began,
        "policy": saved,
        "versions": versions(),
    }


def _table(plan: Plan, method: Method, policy: Policy | None, cases: Cases, seed: int) -> Floats:
    """Criteria × instances."""
    if policy is None:
        schedules = [solve(case, method.criterion, seed, workers=1, **method.options).schedule for case in cases]  # type: ignore[arg-type]
        return np.array([[schedule.score(criterion) for schedule in schedules] for criterion in plan.report])
    # Each seed has its own random events, and every method meets the same.
    runs = Runs(seed * len(cases), plan.timing, 1)
    return model_of(cases).table(policy, cases, plan.report, mix_for(method.criterion), runs)[0].T


def _as_json(by_set: dict[str, Floats], criteria: list[str]) -> BySetAndCriterion:
    """JSON has no infinity."""
    cells = {test: np.where(np.isfinite(own), own.astype(object), None) for test, own in by_set.items()}  # type: ignore[call-overload]
    return {test: dict(zip(criteria, own.tolist(), strict=True)) for test, own in cells.items()}


def scores_of(run: Run) -> dict[tuple[str, str], list[Floats]]:
    """By set and criterion: the total, and the score on each instance."""
    found = {}
    for test, totals in run["scores"].items():
        for criterion, total in totals.items():
            saved = total, run["instance_scores"][test][criterion]
            found[test, criterion] = [np.nan_to_num(np.array(part, float), nan=np.inf) for part in saved]
    return found


class Store:
    """A file for each finished run, named by all that its result depends on."""

    def __init__(self, plan: Plan) -> None:
        self.folder, self._settings, self._keys = plan.output / "runs", {}, {}
        self.folder.mkdir(parents=True, exist_ok=True)
        sets = {name: fingerprint(cases) for name, cases in plan.sets.items()}
        for name, method in plan.methods.items():
            settings = vars(method) | {"timing": plan.timing, "report": plan.report}
            settings["sets"] = {own: sets[own] for own in (method.train, method.shrink, *plan.tests) if own}
            text = json.dumps(settings, sort_keys=True, default=description_of)
            self._settings[name], self._keys[name] = json.loads(text), fingerprint(text, sorted(versions().items()))

    def _path(self, name: str, seed: int) -> Path:
        return self.folder / f"{self._keys[name]}-{seed}.json"

    def load(self, name: str, seed: int) -> Run | None:
        """`None` for a run that is missing or damaged."""
        path = self._path(name, seed)
        with contextlib.suppress(FileNotFoundError, ValueError, TypeError):
            run = load_document(path, "run")
            return cast(Run, run) if run.pop("checksum", None) == _checksum(path, run) else None
        return None

    def save(self, run: Run) -> None:
        """Keep a run, unless other versions of the code performed it."""
        if run["versions"] != versions():
            raise ValueError(f"a worker has {run['versions']}, and this process {versions()}; install the same on both")
        path, content = self._path(run["method"], run["seed"]), {"settings": self._settings[run["method"]], **run}
        save_document(path, "run", content | {"checksum": _checksum(path, content)}, None)


def _checksum(path: Path, content: Mapping[str, object]) -> str:
    return fingerprint(path.name, json.dumps(content, sort_keys=True))
