"""Asking a function or a model for its actions, in several episodes at once."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Protocol

import numpy as np
from gymnasium.spaces import Discrete

from umdr.engine import Glimpse, Memory
from umdr.policies.base import Policy
from umdr.policies.rl.interface import Interface
from umdr.policies.rl.replica import Seen
from umdr.support import Flags, Ints

AskIn = Callable[[int, Policy, Memory], int]  # Like `Ask`, in the episode with this number.


class Model(Protocol):
    """One of Stable-Baselines3's, or a user's own with such a `predict`."""

    @property
    def predict(self) -> Callable[..., tuple[Sequence[Seen], object]]:
        """An action for each observation, and a recurrent model's next state."""


class Actor:
    """A function `(observation, mask) -> action`, or a model."""

    def __init__(self, given: Callable[..., object] | Model) -> None:
        if not (hasattr(given, "predict") or callable(given)):
            raise TypeError(f"an agent is a function of observation and mask, or a model; not {given!r}")
        self.given = given
        self.takes = set(inspect.signature(given.predict).parameters) if hasattr(given, "predict") else {"action_masks"}

    def __call__(
        self, observations: Sequence[Seen], masks: Sequence[Flags], state: object, is_first: bool
    ) -> tuple[Sequence[Seen], object]:
        """An action for each observation, and a recurrent model's next state."""
        if not hasattr(self.given, "predict"):
            return [self.given(*seen) for seen in zip(observations, np.array(masks), strict=True)], None
        offered = {"action_masks": np.asarray(masks), "state": state, "episode_start": np.full(len(masks), is_first)}
        taken = {name: value for name, value in offered.items() if name in self.takes}
        answer = self.given.predict(_batch(observations), deterministic=True, **taken)
        return answer[0], answer[1] if "state" in self.takes else None


def _batch(observations: Sequence[Seen]) -> Seen:
    if isinstance(observations[0], Mapping):
        return {key: np.array([own[key] for own in observations]) for key in observations[0]}
    return np.asarray(observations)


class Episodes:
    """All that an agent remembers of `count` episodes that begin together.

    Attributes:
        chosen: the actor's latest actions, before any wrapper has changed them.
        remembers: whether an action depends on earlier decisions. Of a model, that is known after its first.
    """

    def __init__(self, actor: Actor, interface: Interface, count: int) -> None:
        self._actor, self._interface = actor, interface
        self._wrapped = [] if interface.single.is_plain else [interface.single.begin() for _ in range(count)]
        self._memories: list[Memory] = [{} for _ in range(count if interface.vector.transforms else 0)]
        self._state: object = None
        self._inputs: dict[int, tuple[Seen, Flags]] = {}
        self.chosen: Sequence[Seen] = ()
        self.remembers = interface.single.effect.remembers or "VecFrameStack" in interface.vector.names

    def actions(self, running: Ints, seen: Seen, allowed: Seen, ask: AskIn) -> Ints:
        """The plain environment's action in each `running` episode, from its plain observation and mask."""
        single, vector, plain_count = self._interface.single, self._interface.vector, allowed.shape[1]
        if self._wrapped:
            steps = zip(running.tolist(), seen, allowed, strict=True)
            shown = [self._wrapped[k].show(observation, mask, partial(ask, k)) for k, observation, mask in steps]
            seen, allowed = zip(*shown, strict=True)
        if vector.transforms:
            seen = [vector.apply(own, self._memories[k]) for k, own in zip(running, seen, strict=True)]
        actions = self.chosen = self._choose(running, seen, allowed)
        if "action_masks" in self._actor.takes and single.masks_fit and isinstance(single.spaces[1], Discrete):
            numbers, masks = _integers(actions, len(running)) - single.spaces[1].start, np.asarray(allowed, bool)
            _refuse(numbers, numbers.view(np.uint64) >= masks.shape[1])  # Negative ones become huge.
            _refuse(numbers, ~masks[np.arange(len(masks)), numbers])
        if single.effect.actions:
            actions = [self._wrapped[k].translate(own) for k, own in zip(running, actions, strict=True)]
        plain = _integers(actions, len(running))
        _refuse(plain, plain.view(np.uint64) >= plain_count)
        return plain

    def _choose(self, running: Ints, seen: Sequence[Seen], allowed: Sequence[Flags]) -> Sequence[Seen]:
        was_recurrent = self._state is not None
        if was_recurrent:
            # Only the model knows how its state is laid out, so ended episodes stay in the batch.
            self._inputs.update(zip(running.tolist(), zip(seen, allowed, strict=True), strict=True))
            seen, allowed = zip(*self._inputs.values(), strict=True)
        actions, self._state = self._actor(seen, allowed, self._state, is_first=not len(self.chosen))
        if self._state is not None and not was_recurrent:
            self._inputs = dict(zip(running.tolist(), zip(seen, allowed, strict=True), strict=True))
            self.remembers = True
        return [actions[k] for k in running] if was_recurrent else actions


class SingleEpisode(Episodes):
    """One episode, in which the agent is asked a decision at a time.

    Attributes:
        left: how many jobs had no machine at its last decision.
    """

    left: int | None = None
    _situation: object = None
    _action = 0

    def action_at(self, seen: Glimpse, ask: AskIn) -> int:
        """The plain environment's action. Asked again at the same moment, wrappers and state do not move on."""
        situation = seen.moment, seen.observation.tobytes()
        if situation != self._situation or (self._interface.is_plain and not self.remembers):
            actions = self.actions(np.zeros(1, int), seen.observation[None], seen.mask[None], ask)
            self._situation, self._action = situation, int(actions[0])
        return self._action


def _integers(actions: Sequence[Seen], count: int) -> Ints:
    found = np.asarray(actions)
    if found.dtype.kind not in "iu" or found.size != count:
        raise TypeError(f"the agent must give one integer a decision, not {found.flat[0]!r}")
    return found.ravel().astype(np.int64, copy=False)


def _refuse(actions: Ints, is_wrong: Flags) -> None:
    if is_wrong.any():
        raise ValueError(f"the agent chose action {actions[is_wrong.argmax()]}, which is not legal")
