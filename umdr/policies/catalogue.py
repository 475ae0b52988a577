"""Policies by name or from a file."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from umdr.expressions import Formulas, parse_rule
from umdr.files.documents import PathLike, content_of, naming, parse_json, read_bytes
from umdr.policies.base import Policy
from umdr.policies.built_in import from_description
from umdr.policies.pretrained import pretrained, suited_to
from umdr.policies.rules.manual import RECIPES, ManualRule
from umdr.policies.rules.rule import Rule
from umdr.policies.runnable import runnable
from umdr.problem import Instance
from umdr.support import unknown

PolicyLike = Policy | PathLike

MAX_POLICY_BYTES = 50_000_000
NAMED: dict[str, Callable[..., Policy]] = {"pretrained": pretrained}  # Policies built on others add their own.

_default_rule = lru_cache(ManualRule)


def policy(name_or_path: PolicyLike, /, **parameters: float | str) -> Policy:
    """A built-in policy, or a saved one.

    Args:
        name_or_path: a name in any case, such as "atc", or a JSON or ECF file. A `Policy` is given back as it is.
        parameters: those of a named policy, such as `k=2`.

    Raises:
        ValueError: for an unknown name or parameter, or a damaged file.
        FileNotFoundError: for a path that leads to no file.
    """
    if isinstance(name_or_path, str) and (name := name_or_path.lower()) in RECIPES:
        return ManualRule(name, **parameters) if parameters else _default_rule(name)  # type: ignore[arg-type]
    if isinstance(name_or_path, str) and name in NAMED:
        return NAMED[name](**parameters)
    if not isinstance(name_or_path, Policy | str | os.PathLike):
        raise TypeError(f"a policy is a Policy object, a name or a path, not {name_or_path!r}")
    found = name_or_path if isinstance(name_or_path, Policy) else _load(name_or_path)
    if parameters:
        raise ValueError(f"only a policy given by name takes parameters, but got: {', '.join(parameters)}")
    return found


def policy_for(given: PolicyLike, mix: Mapping[str, float] | None, instances: Sequence[Instance] | None = ()) -> Policy:
    """Like `policy`, but "pretrained" means the one for these criteria and instances. A live shop has `None`."""
    if mix and isinstance(given, str) and given.lower() == "pretrained":
        return suited_to(mix, instances)
    return policy(given)


def checked_policies(
    policies: PolicyLike | Iterable[PolicyLike], instances: Sequence[Instance], mix: Mapping[str, float] | None = None
) -> list[Policy]:
    """One policy or several, each of which can run on the instances."""
    given = [policies] if isinstance(policies, str | os.PathLike) or not isinstance(policies, Iterable) else policies
    chosen = [policy_for(own, mix, instances) for own in given]
    if not chosen:
        raise ValueError("the list of policies is empty")
    for own in chosen:
        runnable(own).check_fit(instances)
    return chosen


def _load(given: PathLike) -> Policy:
    path = Path(given)
    if not os.path.isfile(path):
        if path.suffix or len(path.parts) > 1 or not isinstance(given, str):
            raise FileNotFoundError(f"there is no policy file {path}")
        raise ValueError(unknown("policy", given, [*RECIPES, *NAMED]))
    with naming(path):
        data = read_bytes(path, MAX_POLICY_BYTES)
        if b"<Tree" in data:
            return Rule.of(Formulas.of(parse_rule(data.decode("latin1"))))
        return from_description(content_of(parse_json(data), "policy"))
