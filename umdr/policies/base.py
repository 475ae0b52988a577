"""What every policy is."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from umdr.engine.decision import Choice, Decision, proceed
from umdr.engine.horizon import ONLINE, STATIC, Horizon
from umdr.engine.state import Shops
from umdr.engine.threads import checkpoint
from umdr.expressions.language import Expression
from umdr.files.documents import PathLike, save_document
from umdr.problem.arguments import Floats
from umdr.problem.instance import Instance


class Policy(ABC):
    """Decides which job starts on which machine. A subclass writes `decide`, and nothing else.

    A policy must not change while it runs, because episodes share it. What it needs to remember goes
    in `decision.memory`. To see jobs before their release, it sets `horizon`. To read the terminals
    about jobs past that, it sets `is_static`.
    """

    horizon: Horizon = ONLINE
    is_static = False
    _is_compiled = False  # Only then do threads help.
    _can_pause = False  # Its `_run` heeds a shop's `pause_at`.
    _effort = 1  # Roughly how many runs of a rule one of its own costs.

    @abstractmethod
    def decide(self, decision: Decision) -> Choice:
        """`(job, machine)`, with the job's index in the instance, or `None` to wait."""

    def values(self, decision: Decision) -> tuple[Floats, Floats] | None:
        """Optional: the job values and the machine values of all visible pairs, where the lowest wins.

        Sum ensembles and explanations need them.
        """
        return None

    def act(self, env: Any) -> int:
        """The action that this policy takes now in an `UnrelatedMachines-v0` environment."""
        return env.unwrapped.action_of(self)

    def save(self, path: PathLike) -> None:
        """Write the policy as JSON, for `umdr.policy(path)`."""
        save_document(path, "policy", self._describe())

    def _describe(self) -> dict[str, Any]:
        raise TypeError(f"{type(self).__name__} cannot be saved: it holds Python code, and policy files hold only data")

    def _check(self, instances: Sequence[Instance]) -> None:  # noqa: B027
        """Raise if the policy cannot run on one of the instances."""

    @property
    def _needs(self) -> Horizon:
        """How much of the future it must be allowed to know."""
        return STATIC if self.is_static else self.horizon

    def _widened(self, horizon: Horizon) -> "Policy":
        """The same policy, shown more."""
        return self._changed(horizon=self.horizon | horizon)

    def _changed(self, **attributes: Any) -> "Policy":
        twin = copy.copy(self)
        twin.__dict__.update(attributes)
        return twin

    def _ask(self, shops: Shops, k: int, memory: dict[Any, Any]) -> tuple[int, int]:
        """The checked choice in shop `k`, as a position in its queue (-1 to wait) and a machine."""
        decision = Decision(shops, k, self.horizon, memory, self.is_static)
        return decision._position_of(self.decide(decision))

    def _in_queues(self) -> tuple[Expression, int] | None:
        """For a job shop: its expression and its least batch, or `None` if `decide` is to be asked."""
        if type(self).__module__.startswith("umdr."):
            raise ValueError(f"{self!r:.80} is for unrelated machines, not for a job shop")
        return None

    def _finish(self, shops: Shops) -> None:
        if self.horizon or shops.shop["looks_ahead"][0]:
            self.horizon.apply(shops)
        self._run(shops)

    def _run(self, shops: Shops) -> None:
        """Finish every shop, under the horizon that it has."""
        for k in np.flatnonzero(shops.shop["left"]).tolist():
            memory: dict[Any, Any] = {}
            running = proceed(shops, k, False, 0, 0)
            while running:
                checkpoint()
                running = proceed(shops, k, True, *self._ask(shops, k, memory))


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
