"""What the policies that are plain data have in common: they are immutable, comparable, and can be saved."""

from abc import abstractmethod
from collections.abc import Hashable

from umdr.engine import Choice, Decision
from umdr.files.documents import PathLike, content_of, document_of, save_document
from umdr.policies.base import Policy, unsavable
from umdr.policies.runnable import KINDS, Runnable, as_original, original_of, own_code
from umdr.support import one_of

Description = dict[str, object]


class BuiltIn(Runnable):
    """A user's subclass may override `decide`, or `values`, which then make its decisions."""

    def decide(self, decision: Decision) -> Choice:
        """See `Policy`."""
        values = self.values(decision) if "values" in own_code(type(self)) else None
        usual = self._choose(decision)  # Even where values overrule it, so that its memory moves on.
        return usual if values is None else decision.choice_by(values, self._traits.least_batch)

    @abstractmethod
    def _choose(self, decision: Decision) -> Choice: ...

    @abstractmethod
    def saved_fields(self) -> Description:
        """The arguments that make an equal policy, as JSON."""

    @classmethod
    def from_fields(cls, **fields: object) -> Policy:
        """The reverse of `saved_fields`."""
        return cls(**fields)

    def save(self, path: PathLike) -> None:
        """See `Policy`."""
        save_document(path, "policy", description_of(self))

    def refuse_own_code(self, action: str) -> None:
        """Raise if this is a subclass with code that the action would lose."""
        if replaced := own_code(type(self)):
            own = " and ".join(sorted(replaced))
            raise TypeError(f"{type(self).__name__} cannot be {action}: it holds Python code, its own {own}")

    def _set(self, **attributes: object) -> None:
        vars(self).update(attributes)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed; make a new one")

    @abstractmethod
    def _key(self) -> Hashable: ...

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BuiltIn) and type(self) is type(other) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())


def description_of(policy: Policy) -> Description:
    """A policy as JSON.

    Raises:
        TypeError: if it holds Python code.
    """
    if not isinstance(policy, BuiltIn):
        raise unsavable(policy)
    policy.refuse_own_code("saved")
    return {"type": KINDS[original_of(type(policy))], **as_original(policy).saved_fields()}


def from_description(description: object) -> Policy:
    """The reverse of `description_of`."""
    if not isinstance(description, dict):
        raise ValueError(f"expected the description of a policy, found {description!r:.60}")
    fields = dict(description)
    classes = {name: kind for kind, name in KINDS.items() if issubclass(kind, BuiltIn)}
    kind = classes[one_of("type of policy", fields.pop("type", None), classes)]
    if "base" in fields:
        fields["base"] = from_description(fields["base"])
    if "members" in fields:
        fields["members"] = list(map(from_description, fields["members"]))
    return kind.from_fields(**fields)


def to_attribute(policy: Policy) -> Description:
    """As a trial of a study keeps it."""
    return document_of("policy", description_of(policy))


def from_attribute(attribute: Description) -> Policy:
    """The reverse. Format version 1 did not state its kind and version there."""
    return from_description(content_of({"umdr": "policy", "version": 1} | attribute, "policy"))
