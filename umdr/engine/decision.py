"""What a policy sees when it is asked to choose, in any shop model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from umdr.engine.horizon import Horizon
from umdr.engine.rules.programs import RuleProgram
from umdr.engine.simulation import Simulation
from umdr.expressions.interpreter import WORST
from umdr.support import Flags, Floats, Ints

Choice = tuple[int, int] | None
Values = tuple[Floats, Floats]  # The job values and the machine values, as jobs × machines. The lowest wins.
Memory = dict[Hashable, Any]


class Viewer(Protocol):
    """What a policy may know of the future."""

    horizon: Horizon
    is_static: bool

    @property
    def reserves(self) -> bool:
        """See `Decision`."""


class Glimpse(NamedTuple):
    """A decision as an agent meets it in its environment.

    Attributes:
        decision: the decision, cut down to the agent's window.
        moment: the same whenever this decision is shown again.
        choice_of: what an action chooses. For a masked one, it gives the environment's stand-in.
        action_of: the action for what `Decision.position_of` gives.
    """

    decision: "Decision"
    observation: NDArray[np.float32]
    mask: Flags
    moment: Hashable
    choice_of: Callable[[int], Choice]
    action_of: Callable[[int, int], int]


class Decision(ABC):
    """A read-only view of a shop at a decision point. It is valid until the shop moves on.

    Attributes:
        clock: the time.
        jobs: the visible jobs by their index in the instance, in release order.
        idle: for each machine, whether it can start a job now.
        legal: visible jobs × machines, the pairs that may be chosen.
        can_wait: whether `None` may be chosen.
        memory: a dict in which the policy may keep what it likes until the episode ends.
        reserves: whether a rule's winner that is not yet released gets its machine at once. Look-ahead sets it.

    `decision["pt"]` is a terminal, or any expression, as a visible jobs × machines array.
    Its methods serve the built-in policies.
    """

    clock: float
    jobs: Ints
    idle: Flags
    legal: Flags
    can_wait: bool
    memory: Memory
    reserves = False
    simulation: Simulation  # Of this one run, on unrelated machines. It holds the future, so a policy only forks it.

    @abstractmethod
    def __getitem__(self, expression: str) -> Floats: ...

    @abstractmethod
    def seen_by(self, policy: Viewer, memory: Memory) -> "Decision":
        """The same decision, for a policy inside this one's."""

    @abstractmethod
    def values_of(self, rule: RuleProgram) -> Values:
        """A single rule's values."""

    @abstractmethod
    def position_chosen_by(self, rule: RuleProgram) -> tuple[int, int]:
        """What a rule chooses, in the form that `position_of` gives."""

    @abstractmethod
    def choice_by(self, values: Values, batch: int) -> Choice:
        """What a rule with these values and this least batch would choose."""

    @abstractmethod
    def position_of(self, choice: object) -> tuple[int, int]:
        """A legal choice's row in `legal`, or -1 to wait, and its machine. Any other choice raises an error."""

    @abstractmethod
    def glimpse(self, layout: object) -> Glimpse | Choice:
        """What an agent with this layout sees; or where its environment would not have asked it, the choice."""

    def may_take(self, row: int) -> bool:
        """Whether a rule's winner at this row gets its machine. Otherwise nothing starts."""
        return True

    def choice_of(self, rule: RuleProgram) -> Choice:
        """What a rule chooses."""
        return self.choice_in(*self.position_chosen_by(rule))

    def choice_in(self, row: int, machine: int) -> Choice:
        """The reverse of `position_of`."""
        return None if row < 0 else (int(self.jobs[row]), int(machine))


def rankable_array(values: Floats) -> Floats:
    """The values as they compete: NaN and infinities come last."""
    return np.where(abs(values) < WORST, values, WORST)
