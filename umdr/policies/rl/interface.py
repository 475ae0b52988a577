"""Everything that lies between a shop and an agent, taken from the agent's environment or model."""

import contextlib
from typing import Protocol

import gymnasium
import numpy as np
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv

from umdr.policies.rl.marks import AnyLayout, layout_on, wrappers_on
from umdr.policies.rl.replica import Replica, Seen
from umdr.policies.rl.vector_wrappers import Vectorised, VectorWrappers, parts_of, single_space_of, vector_layers_of

_PASS_IT = "pass the environment, wrapped as in training: Agent(model, env)"
_PASS_STATISTICS = "pass Agent(model, VecNormalize.load(path, venv))"


class Interface:
    """The wrappers of a `single` environment, and those of the `vector` environment around it."""

    def __init__(self, actor: object, env: gymnasium.Env | Vectorised | None, layout: AnyLayout | None) -> None:
        vectorised = env if hasattr(env, "num_envs") else getattr(actor, "get_env", lambda: None)()
        self.single = _replica_for(actor, env, layout, vectorised)
        self.vector = VectorWrappers(vectorised)
        self.is_plain = self.single.is_plain and not self.vector.transforms
        if hasattr(actor, "observation_space") and hasattr(actor, "action_space"):
            _check_model(actor, self.single, self.vector)
        is_trained = hasattr(actor, "predict") and getattr(actor, "num_timesteps", None) != 0
        if is_trained and (self.single.lacks_statistics or self.vector.lacks_statistics):
            raise ValueError(
                "the environment's NormalizeObservation or VecNormalize has seen no observations, so it lacks the "
                "statistics that the model was trained with. Set the wrapper's obs_rms to the one from training, or "
                f"{_PASS_STATISTICS}"
            )


class _Model(Protocol):
    observation_space: gymnasium.Space
    action_space: gymnasium.Space


def _replica_for(actor: object, env: object, layout: AnyLayout | None, vectorised: Vectorised | None) -> Replica:
    """From the first there is of `env`, `layout`, a model's own environment, and a model's spaces."""
    core = None if vectorised is None else vector_layers_of(vectorised)[-1]
    if env is None:
        single = _plain(layout) or _replica_in(core) or _plain(layout_on(getattr(actor, "observation_space", None)))
    else:
        single = _replica_in(core) if env is vectorised else _replica_of(env)
    if single and single.problem:
        raise ValueError(single.problem)
    if missing := [name for name in wrappers_on(actor, core) if not single or name not in single.names]:
        raise ValueError(f"the agent was trained behind {', '.join(missing)}; {_PASS_IT}")
    if single is None and env is not None:
        raise TypeError(f"env must be an open environment of umdr, wrapped or not; not {env!r:.80}")
    if single is None and hasattr(actor, "observation_space"):
        raise ValueError(
            f"the model's spaces do not say what it saw, as when it was trained behind wrappers; {_PASS_IT}"
        )
    if single is None:
        raise TypeError("pass the environment that the agent was trained in, or both window= and machines=")
    return single


def _plain(layout: AnyLayout | None) -> Replica | None:
    return None if layout is None else Replica(layout)


def _replica_of(env: object) -> Replica | None:
    if isinstance(env, gymnasium.Env) and hasattr(type(env.unwrapped), "replica"):
        return Replica(env.unwrapped.layout, env)  # type: ignore[attr-defined]
    return None


def _replica_in(core: Vectorised | None) -> Replica | None:
    """That of a vector environment's first environment, which may be in another process."""
    if core is None:
        return None
    found = None
    if isinstance(core, SyncVectorEnv | AsyncVectorEnv):
        found = None if core.closed else core.get_attr("replica")[0]
    elif hasattr(core, "has_attr") and hasattr(core, "get_attr") and not vars(core).get("closed"):
        # A user's own VecEnv need not answer, and a VecNormalize without an environment cannot.
        with contextlib.suppress(AttributeError, NotImplementedError):
            # Asking a worker for what it lacks would end it.
            found = core.get_attr("replica", 0)[0] if core.has_attr("layout") else None
    return found if isinstance(found, Replica) else _plain(layout_on(single_space_of(core)))


def _check_model(model: _Model, single: Replica, vector: VectorWrappers) -> None:
    """Raise if the model shows signs of other wrappers than these."""
    observation_space, action_space = vector.space or single.spaces[0], single.spaces[1]
    if (model.observation_space, model.action_space) != (observation_space, action_space):
        raise ValueError(
            f"the model has the spaces {model.observation_space} and {model.action_space}, not {observation_space} and "
            f"{action_space}; {_PASS_IT}"
        )
    # SB3 has no public way to tell what a saved model was trained behind. These two are in its files.
    last, original = getattr(model, "_last_obs", None), getattr(model, "_last_original_obs", None)
    if original is not None and "VecNormalize" not in vector.names:
        if last is None:
            raise ValueError(
                "the model may have been trained behind VecNormalize, and loading it with env= erased the evidence. "
                f"Load it without env=, or {_PASS_STATISTICS}"
            )
        if _was_normalised(model, last, original):
            raise ValueError(
                f"the model was trained behind VecNormalize, whose statistics are not in its file; {_PASS_STATISTICS}"
            )
    is_raw = not (single.effect.observations or vector.transforms)
    if is_raw and last is not None and not all(map(single.layout.could_show, last)):
        raise ValueError(f"the model last saw observations that a wrapper or VecNormalize had changed; {_PASS_IT}")


def _was_normalised(model: _Model, last: Seen, original: Seen) -> bool:
    """From the model's last observations, and some that it kept as they came from the single environments.

    Some features never change, so any two observations have values in common unless one is normalised.
    """
    for key, box in parts_of(model.observation_space).items():
        own, raw = parts_of(last)[key], parts_of(original)[key]
        if not isinstance(box, gymnasium.spaces.Box) or own.shape != raw.shape or ((own == raw) & (raw != 0)).any():
            continue
        # A model with a replay buffer keeps originals with or without VecNormalize, so ask for more.
        if not hasattr(model, "replay_buffer") or np.any((own < box.low) | (own > box.high)):
            return True
    return False
