"""What every policy is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from umdr.engine.decision import Choice, Decision, proceed
from umdr.engine.horizon import ONLINE, Horizon
from umdr.engine.state import Shops
from umdr.engine.threads import checkpoint
from umdr.files.documents import PathLike, save_document
from umdr.problem.instance import Instance


class Policy(ABC):
    """Decides which job starts on which machine. A subclass writes `decide`, and nothing else.

    A policy must not change while it runs, because episodes share it. What it needs to remember goes
    in `decision.memory`. To see jobs before their release, it sets `horizon`.
    """

    horizon: Horizon = ONLINE
    _is_compiled = False  # Only then do threads help.

    @abstractmethod
    def decide(self, decision: Decision) -> Choice:
        """`(job, machine)`, with the job's index in the instance, or `None` to wait."""

    def act(self, env: Any) -> int:
        """The action that this policy takes now in an `UnrelatedMachines-v0` environment."""
        return env.unwrapped.action_of(self)

    def save(self, path: PathLike) -> None:
        """Write the policy as JSON, for `umdr.policy(path)`."""
        save_document(path, "policy", self._describe())

    def _describe(self) -> dict[str, Any]:
        raise TypeError(
            f"{type(self).__name__} cannot be saved: it holds Python code, and policy files hold only data"
        )

    def _check(self, instances: Sequence[Instance]) -> None:  # noqa: B027
        """Raise if the policy cannot run on one of the instances."""

    def _run(self, shops: Shops) -> None:
        """Finish every shop."""
        self.horizon.apply(shops)
        for k in range(len(shops.shop)):
            memory: dict[Any, Any] = {}
            running = proceed(shops, k, False, 0, 0)
            while running:
                checkpoint()
                decision = Decision(shops, k, self.horizon, memory)
                running = proceed(shops, k, True, *decision._position_of(self.decide(decision)))


class BuiltIn(Policy):
    """An immutable policy that is equal to any other with the same description."""

    def _set(self, **attributes: Any) -> None:
        self.__dict__.update(attributes)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed; make a new one")

    @abstractmethod
    def _key(self) -> tuple[Any, ...]: ...

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BuiltIn) and type(self) is type(other) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())
