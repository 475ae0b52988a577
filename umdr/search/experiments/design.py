"""An experiment's file, read and checked, with all the instances and policies that it names."""

import inspect
import re
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from umdr.files.documents import naming
from umdr.files.reading import read_all
from umdr.policies import Ensemble, Policy, catalogue
from umdr.policies.shop_model import as_cases, model_of, standard_shop
from umdr.problem import Cases
from umdr.problem.generators.thesis_mix import generate
from umdr.search.ensembles.building import Built, ensemble
from umdr.search.evolution.evolving import evolve
from umdr.search.evolution.results import Evolution
from umdr.search.selection.training import selector
from umdr.search.solving import solve
from umdr.support import one_of, whole_number

Table = dict[str, Any]  # As `tomllib` gives it. The functions that take its values check them.
Target = str | list[str] | dict[str, float]  # A criterion, those of a front, or a mix.

LEARNERS: dict[str, Callable[..., Evolution | Built]] = {"evolve": evolve, "ensemble": ensemble, "selector": selector}
SEARCHES: dict[str, Callable[..., object]] = {**LEARNERS, "solve": solve}
_TOP = ("seeds", "criterion", "report", "timing", "output", "sets", "methods")
_FIXED = ("instances", "instance", "criterion", "seed", "timing", "workers", "progress", "checkpoint")
MAX_RUNS = 1_000_000


@dataclass(frozen=True)
class Method:
    """A fixed `policy`, or a search of `kind` with its `options`, which learns from the set `train`."""

    kind: str
    criterion: Target
    options: dict[str, object]
    train: str | None = None
    shrink: str | None = None
    policy: Policy | None = None


@dataclass(frozen=True)
class Plan:
    """Every method is scored on the `tests`, which are the sets that none learns from."""

    seeds: list[int]
    report: list[str]
    timing: str
    sets: dict[str, Cases]
    tests: list[str]
    methods: dict[str, Method]
    output: Path


def read_plan(path: Path, data: Path | None) -> Plan:
    """Paths are relative to `data`, or else to the file."""
    with naming(path):
        content, folder = tomllib.loads(path.read_text("utf-8-sig")), data or path.parent
        for key in content:
            one_of("setting", key, _TOP)
        for key in "sets", "methods":
            if not isinstance(content.get(key), dict) or not content[key]:
                raise ValueError(f"it needs a table [{key}] with at least one entry")
        sets = {name: _set(name, own, folder) for name, own in content["sets"].items()}
        goal = content.get("criterion", model_of(next(iter(sets.values()))).criteria([])[0])
        methods = {name: _method(name, own, goal, folder, sets) for name, own in content["methods"].items()}
        learnt = {name for method in methods.values() for name in (method.train, method.shrink)}
        if not (tests := [name for name in sets if name not in learnt and name != "train"]):
            raise ValueError("every set is learnt from; add one to score on")
        seeds = content.get("seeds", 1)
        seeds = seeds if isinstance(seeds, list) else range(whole_number("seeds", seeds, 1, MAX_RUNS // len(methods)))
        whole_number("the number of seeds", len(seeds))
        report = _listed(content.get("report") or goal)
        for test in tests:  # Now, and not after an hour of training.
            for name in report:
                model_of(sets[test]).settled(name, sets[test])
        seeds = list(dict.fromkeys(whole_number("a seed", seed, 0) for seed in seeds))
        timing = one_of("timing", content.get("timing", "real"), ("real", "thesis"))
        output = path.parent / content.get("output", f"{path.stem}-results")
        return Plan(seeds, report, timing, sets, tests, methods, output)


def mix_for(criterion: Target) -> dict[str, float]:
    """A front's criteria count alike."""
    return dict(criterion) if isinstance(criterion, dict) else dict.fromkeys(_listed(criterion), 1.0)


def _listed(given: Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _set(name: str, given: str | Table, folder: Path) -> Cases:
    with naming(f"set {name!r}"):
        options: Table = {"path": given} if isinstance(given, str) else dict(given)
        copies = whole_number("replications", options.pop("replications", 1), 1, MAX_RUNS)
        if "generate" in options:
            if "seed" not in options:
                raise ValueError("generated instances need a seed")
            return generate(options.pop("generate"), **options) * copies
        if "path" not in options:
            raise ValueError("it needs a path, or a count to generate")
        make = standard_shop(path := options.pop("path"))
        return as_cases(make(**options) if make else read_all(folder / path, **options)) * copies


def _policies(given: str | list[str], folder: Path, criterion: Target) -> list[Policy]:
    """Names, files, or patterns such as `rules/ind*.txt`, whose files come in the order of their numbers."""
    found: list[str | Path] = []
    for text in _listed(given):
        base = Path(Path(text).anchor) if Path(text).is_absolute() else folder
        files = base.glob(str(Path(text).relative_to(Path(text).anchor)))
        found += sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(file))) or [text]
    return [catalogue.policy_for(own, mix_for(criterion)) for own in found]


def _method(name: str, given: str | Table, goal: Target, folder: Path, sets: dict[str, Cases]) -> Method:
    with naming(f"method {name!r}"):
        fields: Table = {"policy": given} if isinstance(given, str) else dict(given)
        criterion = fields.pop("criterion", goal)
        train, shrink = fields.pop("train", "train"), fields.pop("shrink", None)
        if "policy" in fields:
            return Method("policy", criterion, {}, policy=_fixed(fields, folder, criterion))
        if len(fields) != 1:
            raise ValueError(f"expected one of policy, {', '.join(SEARCHES)}; found {', '.join(fields) or 'none'}")
        ((kind, options),) = fields.items()
        if not isinstance(options, dict):
            raise ValueError(f"{kind} takes a table of options, such as {kind} = {{}}")
        parameters = inspect.signature(SEARCHES[one_of("kind of method", kind, SEARCHES)]).parameters
        known = [parameter for parameter in parameters if parameter not in _FIXED]
        options = {one_of(f"option of {kind}", key, known): value for key, value in options.items()}
        for used in train, shrink or train:
            if kind != "solve" and used not in sets:
                raise ValueError(f"there is no set {used!r} to learn from")
        if "pool" in options:
            options["pool"] = _policies(options["pool"], folder, criterion)
        return Method(kind.lower(), criterion, options, None if kind == "solve" else train, shrink)


def _fixed(fields: Table, folder: Path, criterion: Target) -> Policy:
    """The other fields are a named policy's parameters, or those of an ensemble of several."""
    given = fields.pop("policy")
    if isinstance(given, str) and fields and "combine" not in fields:
        return catalogue.policy(given, **fields)
    members = _policies(given, folder, criterion)
    return Ensemble(members, **fields) if fields or len(members) > 1 else members[0]
