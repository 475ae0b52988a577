"""`UnrelatedMachines-v0`."""

from functools import partial
from typing import SupportsIndex, Unpack

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from umdr import plots
from umdr.engine import OBSERVE_ONLY, Layout, MachineDecision, Observations, Observer, Simulation
from umdr.envs.settings import Info, Instances, Options, Settings
from umdr.envs.shop_env import ShopEnv
from umdr.plots.bars import Bars
from umdr.policies.base import Policy
from umdr.policies.rl.asking import memory_in, position_by
from umdr.problem import Instance, Objective, Schedule

_INT8 = np.dtype(np.int8)  # Quicker than the type, which NumPy would look up at each step.


class UnrelatedMachinesEnv(ShopEnv):
    """Start jobs on unrelated machines, one at a time, as they are released.

    The environment stops wherever a released job could start on an idle machine.

    ## Actions
    `Discrete(window * machines + 1)`. Action `position * machines + machine` gives the job at that
    position to that machine; waiting jobs stand in release order, oldest first. The last action waits
    for the next event. `action_masks()` says which are legal. In place of a masked action, the oldest
    job that can start does so on its fastest idle machine, and `info["masked"]` is true.

    ## Observations
    `Box(-1, 1, float32)`: the GP terminals of the shop, each machine, each job and each pair.
    `layout.names` names every value, and `layout.split(observation)` gives the four parts.

    ## Rewards
    Minus the rise in the normalised score, where waiting jobs count as if they started now on their
    fastest machines. An episode's rewards sum to minus its score.

    ## Episode end
    It terminates when every job has a machine, and is never truncated. `info["score"]` is then the
    score, and `schedule` the result.

    ## Arguments
    - `instances`: a list, one instance, or a file or folder. Default: a fresh one at each reset, for
      which any option of `umdr.generate` may be given, such as `jobs=50, machines=6`.
    - `criterion`: a name, or a dict of names and weights.
    - `look_ahead`: show the next so many releases (an int), or this share of the time to the last (a
      float). `conditions="static"` shows all. Both let a job be committed to a busy machine.
    - `window`: show only this many jobs, the oldest. Default: room for every job.
    - `strict`: raise on a masked action.
    - `render_mode`: "rgb_array" for a Gantt chart, or "ansi" for text.

    `reset(options={"instance": ...})` takes an instance, its number in the list, or a file.
    """

    layout: Layout
    instance: Instance
    _simulation: Simulation

    def __init__(
        self,
        instances: Instances = None,
        criterion: Objective = None,
        *,
        render_mode: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        self.settings = Settings(instances, criterion, **options)
        super().__init__(self.settings.layout, self.settings.strict, render_mode)
        self._observer = Observer(self.layout, 1)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observations, Info]:
        """Begin an episode, on `options["instance"]` if that is given."""
        super().reset(seed=seed)
        self.instance = self.settings.requested(options) or self.settings.draw(self.np_random)
        self._simulation = self.settings.start([self.instance], self.np_random, seed)
        self._memories = {}
        return self._advance(OBSERVE_ONLY), {"action_mask": self._mask.astype(_INT8)}

    def step(self, action: SupportsIndex) -> tuple[Observations, float, bool, bool, Info]:
        """Take an action, and go on to the next decision."""
        observation = self._advance(self._checked(action))
        info: Info = {"masked": self._observer.were_masked.item(), "action_mask": self._mask.astype(_INT8)}
        if not self._is_running:
            info["score"] = self._observer.costs.item()
        return observation, self._observer.rewards.item(), not self._is_running, False, info

    def _advance(self, action: int) -> Observations:
        self._observer.actions[0] = action
        observation, self._mask, ended = self._observer.step(self._simulation)
        self._is_running = not ended
        return observation

    def action_of(self, policy: Policy) -> int:
        """What `policy.act(env)` returns."""
        self._check_running()
        memory = memory_in(self._memories, policy, [self.instance])
        view = partial(MachineDecision, self._simulation, 0)
        return self.layout.action_of(*position_by(policy, view, memory, self.layout.horizon))

    def render(self) -> str | NDArray[np.uint8] | None:
        """The jobs that have started so far."""
        if self.render_mode is None:
            return None
        if not len(self._mask):
            raise ResetNeeded("there is nothing to render before reset()")
        machine, start, end, _ = self._simulation.placements(0)
        clock = float(self._simulation.clock[0]) if self._is_running else None
        bars = Bars(self.instance, machine, start, end, clock)
        return plots.as_text(bars) if self.render_mode == "ansi" else plots.as_pixels(bars)

    @property
    def schedule(self) -> Schedule:
        """The schedule of the episode that has just ended."""
        if self._is_running or not len(self._mask):
            raise RuntimeError("the schedule is complete only when the episode has ended")
        return self._simulation.schedule(0, self.instance)
