"""`DynamicJobShop-v0`."""

import os
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from umdr import plots
from umdr.engine import Observations
from umdr.envs.settings import Info
from umdr.envs.shop_env import ShopEnv
from umdr.files.documents import PathLike
from umdr.files.reading import read
from umdr.jobshop.floor import Floor, make_floor
from umdr.jobshop.measuring import QueueModel, mixed, place_by
from umdr.jobshop.queue_layout import QueueLayout
from umdr.jobshop.sequencing import NO_DECISION, compiled, means, proceed, registers_for, tabulate
from umdr.jobshop.shop import CRITERIA, JobShop, weights_of
from umdr.policies.base import Policy
from umdr.problem import Objective
from umdr.support import whole_number

# In mean operation times.
FEATURES = {"present": "1", "OPS": "OPS / 4", "W": "W / 4", "BATCH": "BATCH / 4"}
FEATURES |= {name: f"{name} / {{unit}}" for name in ("PT", "NPT", "SETUP")}
FEATURES |= {name: f"{name} / (8 * {{unit}})" for name in ("RPT", "WINQ", "TIQ", "TIS", "SLACK", "TTD")}
FEATURES["WINQ"] = "TWINQ / (8 * {unit})"  # The whole group's work, on which saved agents were trained.


class DynamicJobShopEnv(ShopEnv):
    """Choose the next job of a machine in a job shop. It stops wherever an idle machine has a queue.

    ## Actions
    `Discrete(window + 1)`: a place in the queue, oldest first, or last, to leave the machine idle, which is
    legal while no waiting job has a full batch. Where more jobs of a family wait than fit in its batch, the
    next steps pick the others. `action_masks()` says which are legal. In place of a masked action the
    oldest legal job is picked, and `info["masked"]` is true.

    ## Observations
    `Box(-1, 1, float32)`: `features` for each place. A value x is stored as x / (1 + |x|).

    ## Rewards
    Minus the rise in the score, where jobs in the shop count as if they ended now. They sum to minus the score.

    ## Episode end
    It terminates when the jobs that count have finished, and is truncated when the queues explode.
    `info["score"]` is then the score, which is `inf` after an explosion.

    ## Arguments
    - `shop`: a `JobShop` or its file. Default: `JobShop.classic`. Further keywords go to `read` or to that.
    - `criterion`: "ft", "tt" or "twt", or a dict of names and weights.
    - `window`: show only this many jobs. Default: room for all.
    - `strict`: raise on a masked action.
    - `render_mode`: "rgb_array" for a chart of the queues, or "ansi" for text.
    """

    features = tuple(FEATURES)
    layout: QueueLayout
    _floor: Floor

    def __init__(
        self,
        shop: JobShop | PathLike | None = None,
        criterion: Objective = None,
        *,
        window: int | None = None,
        strict: bool = False,
        render_mode: str | None = None,
        **options: object,
    ) -> None:
        if shop is None:
            found: object = JobShop.classic(**options)  # type: ignore[arg-type]
        elif isinstance(shop, JobShop):
            found = shop.replace(**options)
        else:
            found = read(shop, **options) if isinstance(shop, str | os.PathLike) else shop  # type: ignore[arg-type]
        if not isinstance(found, JobShop):
            raise TypeError(f"expected a JobShop, not {found!r}")
        (shop,) = QueueModel().checked(found)
        self.shop, self.weights, self._cost = shop, weights_of(criterion), 0.0
        self.window = shop.limit if window is None else whole_number("window", window)
        unit = float(np.mean([own.time for route in shop.routes for own in route] or shop.times)) or 1.0
        formulas = tuple(text.format(unit=unit) for text in FEATURES.values())
        super().__init__(QueueLayout(self.window, formulas), strict, render_mode)
        self._code = compiled(*self.layout.expressions)
        self._registers, self._costs = registers_for(self._code, shop.limit), np.zeros(len(CRITERIA))

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observations, Info]:
        """Start a run with new arrivals, and go to its first decision."""
        super().reset(seed=seed)
        self._floor = make_floor(self.shop, int(self.np_random.integers(2**62)) if seed is None else seed)
        self._memories, self._cost = {}, 0.0
        return self._advance(NO_DECISION), {"action_mask": self._mask.astype(np.int8)}

    def step(self, action: SupportsIndex) -> tuple[Observations, float, bool, bool, Info]:
        """Carry out an action, and go to the next decision."""
        number = self._checked(action)
        masked = not self._mask[number]
        observation = self._advance(self.layout.place_of(number, self._mask))
        before, self._cost = self._cost, float(self._costs @ self.weights) / (self.shop.jobs - self.shop.warmup)
        info: Info = {"masked": masked, "action_mask": self._mask.astype(np.int8)}
        exploded = not self._is_running and bool(self._floor.run["exploded"][0])
        if not self._is_running:
            info["score"] = float(mixed(means(self._floor), self.weights))
        return observation, before - self._cost, not (self._is_running or exploded), exploded, info

    def _advance(self, place: int) -> Observations:
        floor = self._floor
        while proceed(floor, place, self._costs):
            count = floor.group["waiting"][floor.run["group"][0]]
            values, legal = np.empty((count, len(FEATURES))), np.empty(count, bool)
            can_wait = tabulate(floor, self._code, self._registers, values, legal)
            if self.layout.asks(legal):
                self._is_running = True
                observation, self._mask = self.layout.observe(values, legal, can_wait)
                return observation
            place = int(legal.argmax())
        self._is_running = False
        observation, self._mask = self.layout.observe(np.empty(0), np.empty(0, bool), True)
        return observation

    def action_of(self, policy: Policy) -> int:
        """What `policy.act(env)` returns. A choice behind the window becomes the oldest legal job."""
        self._check_running()
        return self.layout.action_of(place_by(policy, self._floor, self.memory_of(policy)), self._mask)

    def render(self) -> NDArray[np.uint8] | str | None:
        """The busy machines and the waiting jobs of each group."""
        if self.render_mode is None:
            return None
        self.action_masks()  # It raises before the first reset.
        title = f"time {self._floor.run['clock'][0]:.10g}"
        names, groups = [group.name for group in self.shop.groups], self._floor.group[:-1]
        if self.render_mode == "rgb_array":
            counts = {"busy machines": groups["running"], "waiting jobs": groups["waiting"]}
            return plots.pixels_of(plots.stacked_bars(counts, names, title))
        rows = zip(names, groups["running"], groups["machines"], groups["waiting"], strict=True)
        lines = (f"{name}: {busy:.0f} of {machines} busy, {waiting} waiting" for name, busy, machines, waiting in rows)
        return "\n".join([title, *lines])
