"""What an agent's observations and actions are made of in a job shop."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from umdr.engine import ONLINE, Observations
from umdr.expressions import Expression, parse
from umdr.jobshop.queue_terminals import LANGUAGE
from umdr.support import Flags, Floats


@dataclass(frozen=True)
class QueueLayout:
    """The spaces for the first `window` places of a queue, each with the values of `formulas`.

    A value x is stored as x / (1 + |x|), and empty places are all 0. The last action leaves the machine idle.
    """

    window: int
    formulas: tuple[str, ...]  # The first is 1, to tell a job from an empty place.

    horizon = ONLINE

    @property
    def actions(self) -> int:
        """How many there are."""
        return self.window + 1

    @property
    def size(self) -> int:
        """The number of values in an observation."""
        return self.window * len(self.formulas)

    @cached_property
    def expressions(self) -> tuple[Expression, ...]:
        """The formulas, parsed."""
        return tuple(parse(text, LANGUAGE.terminals) for text in self.formulas)

    def observe(self, values: Floats, legal: Flags, can_wait: bool) -> tuple[Observations, Flags]:
        """The observation and the mask, from the whole queue's values and the jobs that may be picked."""
        observation, mask = np.zeros(self.size, np.float32), np.zeros(self.actions, bool)
        shown = values[: self.window].ravel()
        observation[: len(shown)] = shown / (1 + abs(shown))
        mask[: min(len(legal), self.window)], mask[-1] = legal[: self.window], can_wait
        return observation, mask

    def asks(self, legal: Flags) -> bool:
        """If not, the rest of a batch is behind the window, and its oldest jobs fill it."""
        return bool(legal[0] or legal[: self.window].any())

    def place_of(self, action: int, mask: Flags) -> int:
        """The place that an action picks, or -1 to wait. For a masked one it is the oldest legal job's."""
        return int(mask.argmax()) if not mask[action] else -1 if action == self.window else action

    def action_of(self, place: int, mask: Flags) -> int:
        """The action for a place, or for -1. A place behind the window becomes the oldest legal job."""
        return self.window if place < 0 else place if place < self.window else int(mask.argmax())

    def could_show(self, observation: Observations) -> bool:
        """False only if no decision has this observation."""
        places = observation.reshape(self.window, -1)
        is_filled = places[:, 0] == 0.5
        return bool(is_filled[0] and not places[~is_filled].any() and abs(places).max() <= 1)
