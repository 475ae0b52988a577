"""What a Gymnasium wrapper does to an agent's decisions, as far as its class tells."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import gymnasium
from gymnasium.wrappers import FrameStackObservation

# These change observations and actions through `observation()` and `action()`, or not at all.
_TEMPLATES = {"Wrapper", "ObservationWrapper", "ActionWrapper", "RewardWrapper"}
# The wrappers of Gymnasium and SB3, single or vector, whose `step` passes observations and actions on unchanged.
_CHECKING = {"OrderEnforcing", "PassiveEnvChecker", "VecCheckNan"}
_REPORTING = {"DictInfoToList", "Monitor", "RecordEpisodeStatistics", "VecMonitor"}
_RENDERING = {"HumanRendering", "RecordVideo", "RenderCollection", "VecVideoRecorder"}
_OTHERS = {"Autoreset", "NormalizeReward", "TimeLimit", "VectorRewardWrapper", "VectorWrapper"}
HARMLESS = _CHECKING | _REPORTING | _RENDERING | _OTHERS
_KNOWN = {*_TEMPLATES, *HARMLESS, "FrameStackObservation"}


class Effect(NamedTuple):
    """What a wrapper changes. If it `is_unknown`, it may do anything. It bears on decisions if any field is true."""

    observations: bool = False
    actions: bool = False
    masks: bool = False
    remembers: bool = False
    is_unknown: bool = False


def layers_of(env: gymnasium.Env) -> Iterator[gymnasium.Env]:
    """The wrappers from the outside in, and then the environment itself."""
    while isinstance(env, gymnasium.Wrapper):
        yield env
        env = env.env
    yield env


def active_layers_of(env: gymnasium.Env) -> list[gymnasium.Env]:
    """Those that may bear on decisions."""
    return [layer for layer in layers_of(env) if any(effect_of(layer))]


def library_name(kind: type) -> str | None:
    """The name of a class of Gymnasium or SB3, which need not be installed. Any other class has none."""
    return kind.__name__ if kind.__module__.partition(".")[0] in ("gymnasium", "stable_baselines3") else None


def defining(kind: type, method: str) -> type:
    """The class from which `kind` inherits a method."""
    return next((base for base in kind.__mro__ if method in vars(base)), object)


def effect_of(layer: gymnasium.Env) -> Effect:
    """What one wrapper, or the environment's own subclass, changes."""
    effect = _effect_of(type(layer), bool(getattr(layer, "step_is_transparent", False)))  # type: ignore[arg-type]
    # Masks are sometimes set on the object, without a class of their own.
    return effect._replace(masks=True) if layer is not layer.unwrapped and "action_masks" in vars(layer) else effect


@cache
def _effect_of(kind: type, is_transparent: bool) -> Effect:
    ours = {name for name in ("step", "reset", "action_masks") if defining(kind, name).__module__.startswith("umdr.")}
    if not issubclass(kind, gymnasium.Wrapper):  # A subclass of an environment may do a wrapper's work.
        return Effect(is_unknown="action_masks" not in ours or not (is_transparent or {"step", "reset"} <= ours))
    stepping, resetting = kind if is_transparent else defining(kind, "step"), library_name(defining(kind, "reset"))
    observations = issubclass(stepping, gymnasium.ObservationWrapper | FrameStackObservation)
    actions, masks = issubclass(stepping, gymnasium.ActionWrapper), hasattr(kind, "action_masks")
    # A wrapper has a `reset` of its own in order to forget the last episode.
    resets = resetting not in _TEMPLATES and "reset" not in ours
    # An unknown `reset` may also change the first observation, so it is run even if the wrapper does nothing else.
    remembers = resets and (observations or actions or masks or not (is_transparent or resetting in _KNOWN))
    is_known = is_transparent or library_name(stepping) in _KNOWN or "step" in ours
    return Effect(observations, actions, masks, remembers, not is_known)
