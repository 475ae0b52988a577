"""What policies that are built on several others have in common."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from typing import Any

from umdr.engine.decision import Choice, Decision
from umdr.engine.horizon import Horizon
from umdr.policies.base import BuiltIn, Policy
from umdr.policies.dispatching import checked_policies
from umdr.policies.loading import PolicyLike
from umdr.problem.instance import Instance


class Group(BuiltIn):
    members: tuple[Policy, ...]

    def __init__(self, members: Iterable[PolicyLike]) -> None:
        found = tuple(checked_policies(members, []))
        self._set(
            members=found,
            horizon=reduce(or_, (member.horizon for member in found)),
            is_static=any(member.is_static for member in found),
            _is_compiled=all(member._is_compiled for member in found),
            _effort=sum(member._effort for member in found),
        )

    def _check(self, instances: Sequence[Instance]) -> None:
        for member in self.members:
            member._check(instances)

    def _widened(self, horizon: Horizon) -> Policy:
        members = tuple(member._widened(horizon) for member in self.members)
        return self._changed(horizon=self.horizon | horizon, members=members)

    def _choice_of(self, member: int, decision: Decision) -> Choice:
        return self.members[member].decide(decision._for(self.members[member], member))

    def _describe(self) -> dict[str, Any]:
        return {"type": type(self).__name__.lower(), "members": [member._describe() for member in self.members]}
