"""Copies of an environment's wrappers that run on any shop, one copy for each episode."""

import io
import operator
import pickle
import sys
from collections.abc import Callable, Sequence
from types import MethodType, ModuleType
from typing import Any, NoReturn

import cloudpickle
import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector.utils import concatenate, create_empty_array
from gymnasium.wrappers import FrameStackObservation, NormalizeObservation

from umdr.engine import Memory, Observations
from umdr.policies.base import Policy
from umdr.policies.built_in import BuiltIn
from umdr.policies.rl.asking import Memories, memory_in
from umdr.policies.rl.effects import Effect, active_layers_of, effect_of, layers_of
from umdr.policies.rl.marks import AnyLayout, spaces_of
from umdr.support import Flags

Seen = Any  # An observation or an action in a wrapper's own space, which may be of any type.
Ask = Callable[[Policy, Memory], int]  # A policy's action at this decision, given its memory.

_CONSTANTS = ("layout", "features", "window", "observation_space", "action_space")


class Replica:
    """An environment's wrappers as they are now, without those that have no bearing on decisions.

    Attributes:
        names: the class names of all the wrappers.
        effect: what they change between them.
        lacks_statistics: whether one of them normalises with statistics that have seen no observation.
        problem: why they cannot be reproduced, or `None`. It is not raised, since this may be a worker process.
    """

    def __init__(self, layout: AnyLayout, env: gymnasium.Env | None = None) -> None:
        layers = [] if env is None else list(layers_of(env))
        effects = [effect_of(layer) for layer in layers]
        self.layout, self.names = layout, [type(layer).__name__ for layer in layers]
        self.spaces = spaces_of(layout) if env is None else (env.observation_space, env.action_space)
        self.effect = Effect(*map(any, zip(*effects, strict=True)))
        self.lacks_statistics = any(own.obs_rms.count < 1 for own in layers if isinstance(own, NormalizeObservation))
        self.is_plain = not any(self.effect)
        # An action wrapper outside the last one that gives masks leaves masks that are for other actions.
        self.masks_fit = next((effect.masks for effect in effects if effect.masks or effect.actions), True)
        self.action_wrappers = [] if env is None else action_wrappers_of(env)
        self.problem: str | None = None
        self._shared: list[object] = []
        if unknown := [name for name, effect in zip(self.names, effects, strict=True) if effect.is_unknown]:
            self.problem = (
                f"an agent cannot reproduce what {unknown[0]} does in its own step(), reset() or masks. Write it as a "
                "Gymnasium ObservationWrapper, ActionWrapper or RewardWrapper; or, if its step() and reset() pass "
                "observations and actions on unchanged, set step_is_transparent = True on it"
            )
        elif env is not None and not self.is_plain:
            self._record(env)

    def _record(self, env: gymnasium.Env) -> None:
        base, stream = env.unwrapped, io.BytesIO()
        self._constants = {name: getattr(base, name) for name in _CONSTANTS if hasattr(base, name)}
        try:
            _Recorder(stream, base, self._shared).dump(env)
        except Exception as error:  # A user's object may raise anything when it is copied.
            self.problem = (
                f"an agent needs its own copy of the wrappers {', '.join(self.names[:-1])}, and they cannot be copied "
                f"({error}). Keep open files and the like in a wrapper that changes neither observations nor actions"
            )
        self._recording = stream.getvalue()

    @property
    def policies(self) -> list[Policy]:
        """Those that the wrappers hold, as `PolicyChoice` does."""
        return [thing for thing in self._shared if isinstance(thing, Policy)]

    def begin(self) -> "WrappedEpisode":
        """A fresh copy of the wrappers, for one episode."""
        stand_in = _StandIn(self._constants)
        return WrappedEpisode(_Player(io.BytesIO(self._recording), stand_in, self._shared).load(), stand_in)

    # Worker processes answer in plain pickles, which cannot hold a class that was defined in a function.
    def __getstate__(self) -> bytes:
        _Sender(stream := io.BytesIO()).dump(vars(self))
        return stream.getvalue()

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state))


def action_wrappers_of(env: gymnasium.Env) -> Sequence[object]:
    """A description of the wrappers that give actions their meaning, which is equal where they are alike."""
    described = []
    for layer in layers_of(env):
        if isinstance(layer, gymnasium.ActionWrapper):
            held = [own if isinstance(own, BuiltIn) else type(own).__name__ for own in getattr(layer, "policies", ())]
            described.append((type(layer).__name__, repr(layer.action_space), held))
    return described


class _Sender(cloudpickle.Pickler):
    """Carries a user's own classes to another process, even those of a script."""

    def reducer_override(self, thing: object) -> object:
        if isinstance(thing, type) and thing.__module__ == "__main__":
            return _script_class, (thing.__qualname__, cloudpickle.dumps(thing))
        return super().reducer_override(thing)


def _script_class(name: str, definition: bytes) -> type:
    # Loading the definition where the class came from would cut its methods off from the script's variables.
    found = getattr(sys.modules["__main__"], name, None)
    return found if isinstance(found, type) else pickle.loads(definition)


class _Recorder(cloudpickle.Pickler):
    """Copies wrappers with a gap wherever they hold the environment. Unlike `deepcopy`, it looks into lambdas."""

    def __init__(self, stream: io.BytesIO, base: gymnasium.Env, shared: list[object]) -> None:
        super().__init__(stream)
        self._base, self._shared = base, shared

    def persistent_id(self, thing: object) -> tuple[str, object] | None:
        if isinstance(thing, MethodType) and thing.__self__ is self._base:
            return "method", thing.__name__
        if isinstance(thing, gymnasium.Env) and thing.unwrapped is self._base:
            kept = next(iter(active_layers_of(thing)), None)
            return None if kept is thing else ("env", kept)
        if isinstance(thing, type | ModuleType | Policy | gymnasium.Space | EnvSpec | gymnasium.Env):
            self._shared.append(thing)
            return "shared", len(self._shared) - 1
        return None


class _Player(pickle.Unpickler):
    """Makes a copy from what `_Recorder` wrote in memory, with the stand-in in the gaps."""

    def __init__(self, stream: io.BytesIO, stand_in: "_StandIn", shared: list[object]) -> None:
        super().__init__(stream)
        self._stand_in, self._shared = stand_in, shared

    def persistent_load(self, gap: tuple[str, Seen]) -> object:
        kind, key = gap
        if kind == "method":
            return getattr(self._stand_in, key)
        return self._shared[key] if kind == "shared" else key or self._stand_in


class _StandIn(gymnasium.Env):
    """Takes the environment's place inside copied wrappers, and shows them the decision at hand."""

    observation: Observations
    mask: Flags
    ask: Ask

    def __init__(self, constants: dict[str, object]) -> None:
        vars(self).update(constants)
        self._memories: Memories = {}

    def reset(self, *, seed: int | None = None, options: object = None) -> tuple[Observations, dict[str, object]]:
        return self.observation, {"action_mask": self.mask.astype(np.int8)}

    def step(self, action: object) -> NoReturn:
        self._refuse("step")

    def action_masks(self) -> Flags:
        return self.mask.copy()

    def action_of(self, policy: Policy) -> int:
        return self.ask(policy, self.memory_of(policy))

    def memory_of(self, policy: Policy) -> Memory:
        return memory_in(self._memories, policy)

    @property  # type: ignore[misc]
    def np_random(self) -> NoReturn:  # type: ignore[override]
        self._refuse("np_random")

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        self._refuse(name)

    def _refuse(self, name: str) -> NoReturn:
        # No AttributeError, which `getattr` with a default would swallow.
        raise ValueError(
            f"a wrapper of the agent's environment uses env.{name}, which cannot be reproduced outside it. "
            "Let it use only the observation, the spaces, layout, action_masks() and policy.act(env); or, if it "
            "changes neither observations nor actions, set step_is_transparent = True on it"
        )


class WrappedEpisode:
    """One episode's copy of the wrappers."""

    def __init__(self, env: gymnasium.Env, stand_in: _StandIn) -> None:
        self._env, self._stand_in, self._has_begun = env, stand_in, False
        wrappers: list[Any] = list(layers_of(env))[:-1]
        self._observing = [wrapper for wrapper in reversed(wrappers) if effect_of(wrapper).observations]
        self._acting = [wrapper for wrapper in wrappers if effect_of(wrapper).actions]
        for wrapper in wrappers:
            if isinstance(wrapper, NormalizeObservation):
                wrapper.update_running_mean = False

    def show(self, observation: Observations, mask: Flags, ask: Ask) -> tuple[Seen, Flags]:
        """The observation and the mask of the next decision, as they leave the outermost wrapper."""
        self._stand_in.observation, self._stand_in.mask, self._stand_in.ask = observation, mask, ask
        if self._has_begun:
            for wrapper in self._observing:
                observation = _observed(wrapper, observation)
        else:
            observation, self._has_begun = self._env.reset()[0], True
        return observation, np.asarray(self._env.get_wrapper_attr("action_masks")())

    def translate(self, action: Seen) -> int:
        """The action that reaches the environment."""
        for wrapper in self._acting:
            action = wrapper.action(action)
        return operator.index(action)


def _observed(wrapper: gymnasium.ObservationWrapper | FrameStackObservation, observation: Seen) -> Seen:
    if not isinstance(wrapper, FrameStackObservation):
        return wrapper.observation(observation)
    wrapper.obs_queue.append(observation)
    space = wrapper.env.observation_space
    return concatenate(space, wrapper.obs_queue, create_empty_array(space, wrapper.stack_size))  # type: ignore[arg-type]
