"""The online policies that come with umdr. `benchmarks/pretrain.py` rebuilds them."""

from collections.abc import Mapping, Sequence
from functools import cache
from math import inf
from pathlib import Path

from umdr.engine import without_scale
from umdr.expressions import Formulas
from umdr.files.documents import load_document
from umdr.policies.built_in import from_description
from umdr.policies.rules.manual import ManualRule
from umdr.policies.rules.rule import Rule
from umdr.problem import CRITERIA, Instance, without_due_dates
from umdr.support import one_of

TRAINED = ("twt", "nwt", "ft", "cmax")


def path_of(criterion: str) -> Path:
    """The file of a criterion's trained policy."""
    return Path(__file__).with_name(f"pretrained-{criterion}.json")


def pretrained(criterion: str = "twt") -> Rule:
    """The policy that was trained for a criterion."""
    return _named(one_of("criterion with a pretrained policy", criterion, TRAINED))


@cache
def _named(name: str) -> Rule:
    """By the criterion that it was trained for, or a manual rule."""
    return from_description(load_document(path_of(name), "policy")) if name in TRAINED else ManualRule(name)  # type: ignore[return-value]


def suited_to(mix: Mapping[str, float], instances: Sequence[Instance] | None) -> Rule:
    """The policy for a mix's heaviest criterion. Until a job has a due date, criteria that need one are left out."""
    dated, undated = (CRITERIA[max(own, key=own.__getitem__)].policy for own in (mix, without_due_dates(mix)))
    may_switch = undated != dated and (instances is None or any(map(_begins_undated, instances)))
    return _switching(dated, undated) if may_switch else _named(dated)


def _begins_undated(instance: Instance) -> bool:
    due, release = instance.due, instance.release
    if due is None or due[release.argmin()] < inf:
        return due is None
    return release.min(where=due < inf, initial=inf) > release.min()


@cache
def _switching(dated: str, undated: str) -> Rule:
    later, first = (without_scale(_named(name).formulas) for name in (dated, undated))
    switch = ("ifte", "-", "dated", 1.0)
    formulas = Formulas(switch + later.job + first.job, switch + later.machine + first.machine)
    return Rule.of(formulas, _named(dated).program.wakes)
