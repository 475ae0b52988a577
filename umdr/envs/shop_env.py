"""What the two environments share: the means by which an `Agent` learns how they are wrapped."""

import inspect
from typing import SupportsIndex

import gymnasium
import numpy as np
from gymnasium import Space
from gymnasium.error import ResetNeeded

from umdr.engine.decision import Memory
from umdr.engine.observing import Observations
from umdr.policies.base import Policy
from umdr.policies.rl.asking import Memories, memory_in
from umdr.policies.rl.effects import active_layers_of, effect_of
from umdr.policies.rl.marks import AnyLayout, behind, spaces_of
from umdr.policies.rl.replica import Replica
from umdr.support.arguments import Flags


class _NotedSpace:
    """A space that, when it is read through wrappers that bear on decisions, carries their names."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, env: "ShopEnv", space: Space) -> None:
        vars(env)[self._name] = {(): space}

    def __get__(self, env: "ShopEnv | None", owner: type) -> "Space | _NotedSpace":
        if env is None:
            return self
        by_wrappers = vars(env)[self._name]
        if (reader := _outermost_reader(env)) is env and not effect_of(env).is_unknown:
            return by_wrappers[()]
        names = tuple(type(layer).__name__ for layer in active_layers_of(reader))
        if names not in by_wrappers:
            by_wrappers[names] = behind(by_wrappers[()], names)
        return by_wrappers[names]


def _outermost_reader(env: gymnasium.Env) -> gymnasium.Env:
    """The wrapper through which the caller, an attribute of `env`, is being read; or else `env`.

    Gymnasium tells an environment nothing of its wrappers. But each passes a request on to the one
    inside it, so they are all on the call stack. There is no plainer way: a model saves nothing of its
    environment but the spaces that it read, and a worker process gives out attributes but not its environment.
    """
    frame = inspect.currentframe()
    frame = frame and frame.f_back and frame.f_back.f_back
    while frame and frame.f_code.co_varnames[:1] == ("self",):
        caller = frame.f_locals.get("self")
        if caller is not env and not (isinstance(caller, gymnasium.Wrapper) and vars(caller).get("env") is env):
            break
        env, frame = caller, frame.f_back
    return env


class ShopEnv(gymnasium.Env[Observations, SupportsIndex]):
    """An environment whose spaces follow a `layout`, and in which policies can act."""

    observation_space: Space = _NotedSpace()  # type: ignore[assignment]
    action_space: Space = _NotedSpace()  # type: ignore[assignment]

    def __init__(self, layout: AnyLayout) -> None:
        self.layout = layout
        self.observation_space, self.action_space = spaces_of(layout)
        self._memories: Memories = {}
        self._mask: Flags = np.zeros(0, bool)

    def action_masks(self) -> Flags:
        """Which actions are legal. `info["action_mask"]` is the same as int8, for `sample(mask=)`."""
        if not len(self._mask):
            raise ResetNeeded("there is no mask before reset()")
        return self._mask.copy()

    def memory_of(self, policy: Policy) -> Memory:
        """What a policy that acts here remembers of this episode."""
        return memory_in(self._memories, policy)

    @property
    def replica(self) -> Replica:
        """A copy of the wrappers through which this is read, as by a vector environment's `get_attr`."""
        return Replica(self.layout, _outermost_reader(self))
