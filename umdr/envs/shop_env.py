"""What the two environments share: their checks, and the means by which an `Agent` learns how they are wrapped."""

import inspect
import operator
from typing import SupportsIndex

import gymnasium
import numpy as np
from gymnasium import Space
from gymnasium.error import InvalidAction, ResetNeeded

from umdr.engine import Memory, Observations
from umdr.policies.base import Policy
from umdr.policies.rl.asking import Memories, memory_in
from umdr.policies.rl.effects import active_layers_of, effect_of
from umdr.policies.rl.marks import AnyLayout, behind, spaces_of
from umdr.policies.rl.replica import Replica
from umdr.support import Flags, one_of


class _NotedSpace:
    """A space that, when it is read through wrappers that bear on decisions, carries their names."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = f"_{name}_by_wrappers"

    def __set__(self, env: "ShopEnv", space: Space) -> None:
        setattr(env, self._name, {(): space})  # Not through `vars(env)`, after which all attributes are slower.

    def __get__(self, env: "ShopEnv | None", owner: type) -> "Space | _NotedSpace":
        if env is None:
            return self
        by_wrappers = getattr(env, self._name)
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

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 4}  # noqa: RUF012
    observation_space: Space = _NotedSpace()  # type: ignore[assignment]
    action_space: Space = _NotedSpace()  # type: ignore[assignment]

    def __init__(self, layout: AnyLayout, strict: bool, render_mode: str | None) -> None:
        self.layout, self.strict, self._is_running = layout, strict, False
        self.render_mode = render_mode and one_of("render_mode", render_mode, self.metadata["render_modes"])
        self.observation_space, self.action_space = spaces_of(layout)
        self._memories: Memories = {}
        self._mask: Flags = np.zeros(0, bool)

    def _check_running(self) -> None:
        if not self._is_running:
            raise ResetNeeded("no episode is running; call reset()")

    def _checked(self, action: SupportsIndex) -> int:
        self._check_running()
        number = operator.index(action)
        if not 0 <= number < len(self._mask):
            raise InvalidAction(f"action {number} is outside the action space, 0 to {len(self._mask) - 1}")
        if self.strict and not self.action_masks()[number]:
            raise InvalidAction(f"action {number} is masked")
        return number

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
