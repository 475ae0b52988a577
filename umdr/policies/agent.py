"""Trained agents as policies."""

import inspect
from collections.abc import Sequence
from typing import Any

import numpy as np

from umdr.engine.decision import Choice, Decision
from umdr.engine.horizon import horizon_of
from umdr.engine.layout import Layout
from umdr.engine.observing import OBSERVE_ONLY, Masks, Observations, Stage, interpret, make_stage, step_all
from umdr.engine.state import Shops
from umdr.engine.threads import checkpoint
from umdr.policies.base import Policy
from umdr.problem.instance import Instance

_VALUES_IN_A_BATCH = 2_000_000


class Agent(Policy):
    """A function `(observation, mask) -> action`, or a Stable-Baselines3 model, as a policy.

    It sees what the environment showed it in training. A model brings those settings along, even from
    a file. For a function, pass the `env`, or the environment's `window` and `machines` (and
    `conditions` or `look_ahead`).

    A masked action is an error, except from a model that takes no masks: that gets the environment's
    stand-in, as it did in training. A model's `VecNormalize` is applied if it is still attached.
    """

    def __init__(
        self,
        actor: Any,
        env: Any = None,
        *,
        window: int | None = None,
        machines: int | None = None,
        conditions: str = "dynamic",
        look_ahead: float = 0,
    ) -> None:
        self._actor, self._is_model = actor, hasattr(actor, "predict")
        if not (self._is_model or callable(actor)):
            raise TypeError(f"an agent is a function of observation and mask, or a model; not {actor!r}")
        if env is not None:
            layout = env.unwrapped.layout
        elif window is not None and machines is not None:
            layout = Layout(window, machines, True, horizon_of(conditions, look_ahead))
        elif (layout := getattr(getattr(actor, "observation_space", None), "layout", None)) is None:
            raise TypeError("pass the environment that the agent was trained in, or both window= and machines=")
        self.layout: Layout = layout
        self.horizon = layout.horizon
        self._takes_masks = not self._is_model or "action_masks" in inspect.signature(actor.predict).parameters
        if hasattr(actor, "action_space"):
            found = actor.observation_space.shape, getattr(actor.action_space, "n", None)
            if found != ((layout.size,), layout.actions):
                raise ValueError(f"the model's spaces are not those of {layout}; was the environment wrapped?")

    def _check(self, instances: Sequence[Instance]) -> None:
        for position, instance in enumerate(instances):
            if problem := self.layout.misfit(instance):
                raise ValueError(f"instance {position} does not fit the agent: {problem}")

    def _actions(self, observations: Observations, masks: Masks) -> Any:
        actor = self._actor
        if not self._is_model:
            actions = np.array([actor(*seen) for seen in zip(observations, masks.copy(), strict=True)])
        else:
            if scaler := getattr(actor, "get_vec_normalize_env", lambda: None)():
                observations = scaler.normalize_obs(observations)
            extra = {"action_masks": masks} if self._takes_masks else {}
            actions = np.asarray(actor.predict(observations, deterministic=True, **extra)[0])
        if actions.dtype.kind not in "iu" or actions.size != len(masks):
            raise TypeError(f"the agent must give one integer a decision, not {actions.flat[0]!r}")
        actions = actions.ravel()
        wrong = (actions < 0) | (actions >= self.layout.actions)
        if self._takes_masks and not wrong.any():
            wrong = ~masks[np.arange(len(masks)), actions]
        if wrong.any():
            raise ValueError(f"the agent chose action {actions[wrong.argmax()]}, which is not legal")
        return actions

    def decide(self, decision: Decision) -> Choice:
        shops = decision._shops._replace(shop=decision._shops.shop.take([0]))
        if shops.shop["machines"][0] > self.layout.machines:
            raise ValueError(f"the shop does not fit the agent, whose spaces hold {self.layout.machines} machines")
        shops.shop["shown"] = np.minimum(shops.shop["shown"], self.layout.window)
        stage = make_stage(self.layout, 1)
        observations, masks, _ = step_all(self.layout.apply(shops), stage, self.layout, moves=False)
        stage.seats["action"] = self._actions(observations, masks)
        interpret(shops, stage)
        return decision._choice_in(shops.shop[0])

    def _run(self, shops: Shops) -> None:
        """Many shops at a time, since a network answers a batch almost as fast as one."""
        self.layout.apply(shops)
        order, size = np.argsort(shops.shop["machines"]), max(1, _VALUES_IN_A_BATCH // self.layout.size)
        order = order[shops.shop["left"][order] > 0]
        for first in range(0, len(order), size):
            stage = make_stage(self.layout, len(order[first : first + size]))
            stage.seats["shop"], stage.seats["action"] = order[first : first + size], OBSERVE_ONLY
            self._play(shops, stage)

    def _play(self, shops: Shops, stage: Stage) -> None:
        while True:
            checkpoint()
            observations, masks, ended = step_all(shops, stage, self.layout)
            if ended == len(masks):
                return
            if ended:
                running = stage.seats["done"] == 0
                stage = stage._replace(seats=stage.seats[running])
                observations, masks = observations[running], masks[running]
            stage.seats["action"] = self._actions(observations, masks)
