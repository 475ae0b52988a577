"""Notes on an environment's spaces. A model saves its spaces, and nothing else of its environment."""

import copy
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from gymnasium import Space, spaces

from umdr.engine import Horizon, Observations


class AnyLayout(Protocol):
    """What the spaces of every shop model's environment are made from."""

    @property
    def window(self) -> int:
        """How many jobs an observation has room for."""

    @property
    def horizon(self) -> Horizon:
        """How far ahead it shows."""

    @property
    def size(self) -> int:
        """The number of values in an observation."""

    @property
    def actions(self) -> int:
        """How many there are."""

    def could_show(self, observation: Observations) -> bool:
        """False only if no decision has this observation."""


def spaces_of(layout: AnyLayout) -> tuple[Space, Space]:
    """The observation space, which carries the `layout`, and the action space."""
    observations = spaces.Box(-1.0, 1.0, (layout.size,), np.float32)
    vars(observations)["layout"] = layout
    return observations, spaces.Discrete(layout.actions)


def layout_on(space: object) -> AnyLayout | None:
    """The layout that a space carries, if it is one of umdr's."""
    return getattr(space, "layout", None)


def behind(space: Space, wrappers: Sequence[str]) -> Space:
    """A copy of the space that names the wrappers through which it was read."""
    twin = copy.copy(space)
    vars(twin)["wrappers"] = tuple(wrappers)
    return twin


def wrappers_on(*holders: object) -> list[str]:
    """The wrappers that the spaces of models or environments name.

    A wrapper that sets a space of its own hides those outside it, so each space may tell only a part.
    """
    found = (getattr(holder, name, None) for holder in holders for name in ("observation_space", "action_space"))
    return list(dict.fromkeys(name for space in found for name in getattr(space, "wrappers", ())))
