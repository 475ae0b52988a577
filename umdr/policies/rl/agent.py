"""Trained agents as policies."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import gymnasium
import numpy as np

from umdr.engine import (
    Choice,
    Decision,
    Glimpse,
    Horizon,
    Layout,
    MachineDecision,
    Memory,
    Observer,
    Simulation,
    horizon_of,
)
from umdr.policies.base import Policy
from umdr.policies.rl.asking import position_by
from umdr.policies.rl.episodes import Actor, Episodes, Model, SingleEpisode
from umdr.policies.rl.interface import Interface
from umdr.policies.rl.replica import action_wrappers_of
from umdr.policies.rl.vector_wrappers import Vectorised
from umdr.policies.runnable import Runnable, runnable
from umdr.problem import Instance
from umdr.support import Ints, checkpoint

_VALUES_IN_A_BATCH = 2_000_000
_MISSED_DECISIONS = (
    "the agent remembers earlier decisions (a recurrent model, stacked frames, or a wrapper with its own reset), so it "
    "must make all of an episode's. Use it on its own, not inside a Rollout, Ensemble, Selector or PolicyChoice"
)


class Agent(Runnable, kind="agent"):
    """A function `(observation, mask) -> action`, or a Stable-Baselines3 model, as a policy.

    It decides as it does in its environment, through a copy of that environment's wrappers. What cannot
    be reproduced is refused with a `ValueError`. A masked action is an error, except from a model that
    takes no masks: that gets the environment's stand-in, as it did in training.

    Args:
        actor: the function or the model.
        env: either environment, wrapped as in training, or a vector environment of them. A model needs none
            while its own is attached, nor if it was trained without wrappers that bear on its decisions.
        window, machines, conditions, look_ahead: those of a plain `UnrelatedMachines-v0`, in place of `env`.
    """

    def __init__(
        self,
        actor: Callable[..., object] | Model,
        env: gymnasium.Env | Vectorised | None = None,
        *,
        window: int | None = None,
        machines: int | None = None,
        conditions: str = "dynamic",
        look_ahead: float = 0,
    ) -> None:
        self._actor, layout = Actor(actor), None
        if window is not None and machines is not None:
            layout = Layout(window, machines, True, horizon_of(conditions, look_ahead))
        interface = Interface(actor, env, layout)
        self._copied = self._training_steps, interface
        self._origin = None if self._training_steps is None or interface.is_plain else (env, layout)
        self.layout = interface.single.layout
        self.horizon = self.layout.horizon

    @property
    def _training_steps(self) -> int | None:
        return getattr(self._actor.given, "num_timesteps", None)

    @property
    def _interface(self) -> Interface:
        """The model is not copied, so when it has trained on, the statistics must follow its weights."""
        if self._origin and self._copied[0] != self._training_steps:
            self._copied = self._training_steps, Interface(self._actor.given, *self._origin)
        return self._copied[1]

    @property
    def _unrelated_layout(self) -> Layout:
        if not isinstance(self.layout, Layout):
            raise ValueError("the agent was trained in a job shop, so it cannot schedule unrelated machines")
        return self.layout

    def check_fit(self, instances: Sequence[Instance]) -> None:
        """See `Runnable`."""
        for position, instance in enumerate(instances):
            if problem := self._unrelated_layout.misfit(instance):
                raise ValueError(f"instance {position} does not fit the agent: {problem}")
        for policy in self._interface.single.policies:
            runnable(policy).check_fit(instances)

    def looking_ahead(self, horizon: Horizon, reserves: bool) -> Runnable:
        """See `Runnable`."""
        if not self.horizon.covers(horizon):
            raise ValueError("an agent sees only as far as its environment showed; train it with look_ahead= instead")
        return self

    def act(self, env: gymnasium.Env) -> int:
        """The action for `env.step`. Behind action wrappers, such as `PolicyChoice`, it is one of theirs."""
        if not (wrappers := action_wrappers_of(env)):
            return super().act(env)
        base: Any = env.unwrapped
        if wrappers != self._interface.single.action_wrappers or base.layout.window != self.layout.window:
            raise ValueError(
                "this environment's action wrappers or window are not the agent's, so its actions mean something "
                "else; use the agent's own environment, or env.unwrapped"
            )
        super().act(env)
        return base.memory_of(self)["episode"].chosen[0]

    def decide(self, decision: Decision) -> Choice:
        """See `Policy`."""
        if not isinstance(seen := decision.glimpse(self.layout), Glimpse):
            return seen

        def ask(_: int, policy: Policy, memory: Memory) -> int:
            return seen.action_of(*position_by(policy, seen.decision.seen_by, memory, self.horizon))

        if "episode" not in decision.memory:
            decision.memory["episode"] = SingleEpisode(self._actor, self._interface, 1)
        episode = decision.memory["episode"]
        action = episode.action_at(seen, ask)
        if episode.remembers and isinstance(decision, MachineDecision):
            (left,), (jobs,) = decision.simulation.left, decision.simulation.jobs
            if left < (jobs if episode.left is None else episode.left - 1):
                raise ValueError(_MISSED_DECISIONS)
            episode.left = left
        return seen.choice_of(action)

    def carry_on(self, simulation: Simulation) -> None:
        """Many runs at a time, since a network answers a batch almost as fast as one."""
        order, size = np.argsort(simulation.machines), max(1, _VALUES_IN_A_BATCH // self.layout.size)
        order = order[simulation.left[order] > 0]
        for first in range(0, len(order), size):
            self._play(simulation, order[first : first + size])

    def _play(self, simulation: Simulation, which: Ints) -> None:
        layout, running = self._unrelated_layout, np.arange(len(which))
        observer, episodes = Observer(layout, len(which)), Episodes(self._actor, self._interface, len(which))
        layout.prepare(simulation)
        observer.runs[:], are_under_way = which, (simulation.left < simulation.jobs)[which].any()

        def ask(episode: int, policy: Policy, memory: Memory) -> int:
            view = partial(MachineDecision, simulation, which[episode])
            return layout.action_of(*position_by(policy, view, memory, self.horizon))

        while True:
            checkpoint()
            observations, masks, ended = observer.step_as_rows(simulation)
            if ended == len(masks):
                return
            if ended:
                observer.keep(goes_on := ~observer.are_done)
                running, observations, masks = running[goes_on], observations[goes_on], masks[goes_on]
            observer.actions[:] = episodes.actions(running, observations, masks, ask)
            if are_under_way and episodes.remembers:
                raise ValueError(_MISSED_DECISIONS)
