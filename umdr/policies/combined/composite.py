"""What policies that are built on others have in common."""

from collections.abc import Hashable, Iterable, Sequence
from functools import reduce
from operator import or_

from umdr.engine import Horizon
from umdr.policies.base import Policy
from umdr.policies.built_in import BuiltIn, Description, description_of
from umdr.policies.catalogue import PolicyLike, checked_policies, policy
from umdr.policies.runnable import Exposed, Runnable, Traits, runnable
from umdr.problem import Instance


class Composite(BuiltIn):
    """It needs and costs what its members do, `repeats` times over, beside what a subclass declares.

    Attributes:
        members: the policies as they were given.
        parts: the members as they are run. Look-ahead around this policy reaches them too.
    """

    members: tuple[Policy, ...]
    parts = Exposed[tuple[Runnable, ...]]()
    _parts: tuple[Runnable, ...]
    _options: Description

    def __init__(self, members: Iterable[PolicyLike], repeats: int = 1, **options: object) -> None:
        given = tuple(checked_policies(members, []))
        parts = tuple(map(runnable, given))
        traits = Traits(
            effort=repeats * sum(part.traits.effort for part in parts),
            is_compiled=all(part.traits.is_compiled for part in parts),
            least_batch=max(part.traits.least_batch for part in parts),
        )
        self._set(members=given, _parts=parts, _options=options, _traits=traits)
        self._set(horizon=reduce(or_, (part.horizon for part in parts), self.horizon))
        self._set(is_static=self.is_static or any(part.is_static for part in parts))

    def check_fit(self, instances: Sequence[Instance]) -> None:
        """See `Runnable`."""
        for part in self._parts:
            part.check_fit(instances)

    def looking_ahead(self, horizon: Horizon, reserves: bool) -> Runnable:
        """See `Runnable`."""
        parts = tuple(part.looking_ahead(horizon, reserves) for part in self._parts)
        return self._changed(horizon=self.horizon | horizon, _reserves=reserves, _parts=parts)

    def saved_fields(self) -> Description:
        """See `BuiltIn`."""
        return {"members": list(map(description_of, self.members)), **self._options}

    def _key(self) -> Hashable:
        return self.members, *self._options.values()


class Wrapper(Composite):
    """A policy that is built on a single `base`."""

    def __init__(self, base: PolicyLike, repeats: int = 1, **options: object) -> None:
        super().__init__([policy(base)], repeats, **options)

    @property
    def base(self) -> Policy:
        """The policy as it was given."""
        return self.members[0]

    def saved_fields(self) -> Description:
        """See `BuiltIn`."""
        return {"base": description_of(self.base), **self._options}

    def _call(self, base: str) -> str:
        return f"{type(self).__name__}({base}{''.join(f', {k}={v!r}' for k, v in self._options.items())})"

    def __repr__(self) -> str:
        return self._call(repr(self.base))

    def __str__(self) -> str:
        return f"{self._call('...')} of\n{self.base}"
