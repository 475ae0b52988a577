"""Many environments that step in one compiled call."""

from typing import Unpack

import numpy as np
from gymnasium.error import InvalidAction, ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from umdr.engine import OBSERVE_ONLY, Observations, Observer, Simulation
from umdr.envs.settings import Info, Instances, Options, Settings
from umdr.policies.rl.marks import spaces_of
from umdr.problem import Objective
from umdr.support import Flags, Floats, Ints, whole_number

# Episodes are prepared about this many job-machine pairs at a time, which spreads Python's cost and fits the cache.
_PAIRS_IN_STOCK = 25_000


class UnrelatedMachinesVectorEnv(VectorEnv[Observations, ArrayLike, Floats | Flags]):
    """`num_envs` of `UnrelatedMachinesEnv`, with the same arguments.

    An episode that has ended is reset by the next step, which ignores its action. One seed fixes all
    episodes, but they are not the ones that single environments would draw.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}  # noqa: RUF012
    _simulation: Simulation

    def __init__(
        self,
        num_envs: int,
        instances: Instances = None,
        criterion: Objective = None,
        *,
        render_mode: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        if render_mode is not None:
            raise ValueError('to render, pass vectorization_mode="sync"')
        self.num_envs = whole_number("num_envs", num_envs)
        self.settings = Settings(instances, criterion, **options)
        self.layout = self.settings.layout
        self.single_observation_space, self.single_action_space = spaces_of(self.layout)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._stock = max(num_envs, min(16 * num_envs, _PAIRS_IN_STOCK // self.settings.most_pairs))
        self._observer = Observer(self.layout, num_envs)
        self._masks: Flags = np.zeros(0, bool)
        self._next_run = 0

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observations, Info]:
        """Begin new episodes, all on `options["instance"]` if that is given."""
        super().reset(seed=seed)
        if instance := self.settings.requested(options):
            self._simulation = self.settings.start([instance] * self.num_envs, self.np_random, seed)
        else:
            self._simulation = Simulation.join(self.settings.fresh(self.num_envs, self.np_random))
        self._observer.runs[:], self._observer.actions[:] = np.arange(self.num_envs), OBSERVE_ONLY
        self._next_run = self.num_envs
        return self._advance()

    def step(self, actions: ArrayLike) -> tuple[Observations, Floats, Flags, Flags, Info]:
        """Take an action in each environment."""
        observer = self._observer
        observer.actions[:] = self._checked(np.asarray(actions))
        if len(ended := np.flatnonzero(observer.are_done)):
            self._begin_episodes(ended)
        observations, info = self._advance()
        done = observer.are_done.copy()
        info |= {"masked": observer.were_masked.copy(), "_masked": observer.actions != OBSERVE_ONLY}
        if done.any():
            info |= {"score": observer.costs * done, "_score": done.copy()}
        return observations, observer.rewards.copy(), done, np.zeros(self.num_envs, bool), info

    def _checked(self, actions: Ints) -> Ints:
        if not len(self._masks):
            raise ResetNeeded("no episode is running; call reset()")
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu":
            raise InvalidAction(f"expected {self.num_envs} integers, not {actions.dtype} {actions.shape}")
        if actions.min() < 0 or actions.max() >= self.layout.actions:
            raise InvalidAction(f"an action is outside the action space, 0 to {self.layout.actions - 1}")
        if self.settings.strict:
            masked = ~self._masks[np.arange(self.num_envs), actions] & ~self._observer.are_done
            if masked.any():
                raise InvalidAction(f"the action of environment {masked.argmax()} is masked")
        return actions

    def _begin_episodes(self, ended: Ints) -> None:
        runs = self._observer.runs
        if self._next_run + len(ended) > len(self._simulation):
            stock = self.settings.fresh(self._stock, self.np_random)
            self._simulation = Simulation.join((self._simulation, runs), stock)
            runs[:], self._next_run = np.arange(len(runs)), len(runs)
        runs[ended] = np.arange(self._next_run, self._next_run + len(ended))
        self._observer.actions[ended] = OBSERVE_ONLY
        self._next_run += len(ended)

    def _advance(self) -> tuple[Observations, Info]:
        observations, self._masks, _ = self._observer.step_as_rows(self._simulation)
        return observations, {"action_mask": self._masks.astype(np.int8), "_action_mask": np.ones(self.num_envs, bool)}

    def action_masks(self) -> Flags:
        """Environments × actions: which are legal."""
        if not len(self._masks):
            raise ResetNeeded("there is no mask before reset()")
        return self._masks.copy()
