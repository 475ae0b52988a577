"""The wrappers of Stable-Baselines3's and Gymnasium's vector environments, for one episode at a time."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Protocol, TypeVar

import numpy as np
from gymnasium import Space
from gymnasium.vector import VectorEnv, VectorWrapper

from umdr.engine import Memory
from umdr.policies.rl.effects import HARMLESS, defining, library_name
from umdr.policies.rl.replica import Seen
from umdr.support import Floats

T = TypeVar("T")


class Vectorised(Protocol):
    """A vector environment of SB3 or Gymnasium, wrapped or not. They share no base class."""

    num_envs: int
    observation_space: Space


class VectorWrappers:
    """What lies between a vector environment's single environments and the agent, with frozen statistics.

    Attributes:
        names: the wrappers' `library_name`s.
        transforms: from the inside out, the key of a part of the observation, and what is done to that part. Each
            function also gets a list of its own, which lasts for the episode.
        lacks_statistics: whether one of them normalises with statistics that have seen no observation.
        space: the space of the observations that leave them, or `None` if they change none.
    """

    def __init__(self, env: Vectorised | None) -> None:
        layers = vector_layers_of(env)
        self.names, self.lacks_statistics = {library_name(type(own)) for own in layers}, False
        self.transforms: list[tuple[str | None, Callable[[Floats, list[Floats]], Seen]]] = []
        for layer in reversed(layers):
            if isinstance(layer, VectorWrapper) or "venv" in vars(layer):
                self._add(layer)
        self.space = single_space_of(layers[0]) if self.transforms else None
        self._inner_spaces = parts_of(single_space_of(layers[-1])) if self.transforms else {}

    def _add(self, wrapper: Vectorised) -> None:
        kind, settings = type(wrapper), vars(wrapper)
        stepping = defining(kind, "step" if isinstance(wrapper, VectorWrapper) else "step_wait")
        if library_name(kind) in ("VecNormalize", "NormalizeObservation"):
            for key, own in parts_of(settings["obs_rms"] if settings.get("norm_obs", True) else {}).items():
                deviation, limit = np.sqrt(own.var + settings["epsilon"]), settings.get("clip_obs", np.inf)
                self.transforms.append((key, partial(_normalised, own.mean.copy(), deviation, limit)))
                self.lacks_statistics |= own.count < 1  # Both libraries start it at 1e-4.
        elif library_name(kind) == "VecFrameStack":
            stack = settings["stacked_obs"]
            for key, own in parts_of(getattr(stack, "sub_stacked_observations", stack)).items():
                self.transforms.append((key, partial(_stacked, own.n_stack, own.repeat_axis)))
        elif library_name(stepping) not in HARMLESS and not getattr(wrapper, "step_is_transparent", False):
            raise ValueError(
                f"an agent cannot reproduce what the vector wrapper {kind.__name__} does. Wrap the single environments "
                "instead; or, if it passes observations and actions on unchanged, set step_is_transparent = True on it"
            )

    def apply(self, observation: Seen, memory: Memory) -> Seen:
        """What the agent sees of an observation. `memory` lasts for the episode."""
        parts = parts_of(observation)
        for key, space in self._inner_spaces.items():  # A vector environment keeps each in the type of its space.
            parts[key] = np.asarray(parts[key], space.dtype)
        for position, (key, transform) in enumerate(self.transforms):
            parts[key] = transform(parts[key], memory.setdefault(position, []))
        return parts.get(None, parts)


def _normalised(mean: Floats, deviation: Floats, limit: float, values: Floats, _: list[Floats]) -> Seen:
    return np.clip((values - mean) / deviation, -limit, limit).astype(np.float32)


def _stacked(count: int, axis: int, values: Floats, frames: list[Floats]) -> Seen:
    earlier = frames or [np.zeros_like(values)] * count
    frames[:] = [*earlier[1:], np.array(values)]
    return np.concatenate(frames, axis)


def parts_of(whole: Mapping[str, T] | T) -> dict[str | None, T]:
    """The parts of a `Dict` space or of its observation, by key. Anything else is one part, with the key `None`."""
    return dict(whole.items()) if isinstance(whole, Mapping) else {None: whole}


def vector_layers_of(env: Vectorised | None) -> list[Vectorised]:
    """From the outside in. The last is the vector environment itself, or a `VecNormalize` that was never given one."""
    if env is None:
        return []
    return [env, *vector_layers_of(env.env if isinstance(env, VectorWrapper) else vars(env).get("venv"))]


def single_space_of(env: Vectorised) -> Space:
    """The observation space of one of a vector environment's environments."""
    return env.single_observation_space if isinstance(env, VectorEnv) else env.observation_space
