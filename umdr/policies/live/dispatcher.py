"""Dispatching inside a user's own system."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from math import inf
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umdr.engine import LiveShop, MachineDecision, Memory
from umdr.expressions import far_beyond
from umdr.policies import catalogue
from umdr.policies.catalogue import PolicyLike
from umdr.policies.live.blocking import Blocking
from umdr.policies.live.finished import FinishedJobs
from umdr.policies.runnable import runnable
from umdr.problem import MAX_MACHINES, Instance, Labels, Objective, mix_of
from umdr.support import MAX_VALUE, Floats, float_array, number, whole_number

Times = Sequence[float] | Mapping[int, float] | Mapping[str, float]

_SHOP_OPTIONS = {"setup", "family_names", "last_family", "initial_setup", "downtime", "ready", "clock"}


class Dispatcher:
    """Tell it what happens in your shop, and `ask` it what to start. Times never go back.

    Args:
        policy: any that needs no knowledge of the future.
        machines: how many, or their names.
        mttr: how long a repair is expected to take. Default: a machine that is down is not waited for.
        criterion: for "pretrained" and policies that search. As in `dispatch`, the default is twt, or cmax for
            as long as no job has had a due date.
        shop: `setup` (by family), `family_names`, `last_family`, `initial_setup`, `downtime`, `ready` and
            `clock`, as for an `Instance`.

    A call that raises changes nothing. In a Python policy's `decision`, jobs are numbered as they arrived.
    """

    def __init__(
        self,
        policy: PolicyLike,
        machines: int | Sequence[str],
        mttr: ArrayLike | None = None,
        criterion: Objective = None,
        **shop: object,
    ) -> None:
        self._mix = mix_of(criterion)
        self.policy = catalogue.policy_for(policy, self._mix, None)
        self._runnable = runnable(self.policy)
        if self._runnable.needs:
            raise ValueError("this policy looks at jobs before their release, which a live shop cannot show")
        if extra := set(shop) - _SHOP_OPTIONS:
            raise TypeError(f"{', '.join(sorted(extra))}: not an option of a Dispatcher")
        names: Any = None if isinstance(machines, Integral) else machines
        count = whole_number("machines", machines if names is None else len(names), 1, MAX_MACHINES)
        shop |= {"machine_names": names, "mtbf": inf, "mttr": far_beyond(0) if mttr is None else mttr}
        self._template = Instance(np.ones((1, count)), family=[0], **shop)  # type: ignore[arg-type]
        self._runnable.check_fit([self._template])
        setup, self._machines = self._template.setup, self._template.machine_label
        self._families = None if setup is None else Labels("family", setup.shape[-1], self._template.family_names)
        self._shop, self.clock = LiveShop(self._template, self._mix, mttr is not None), self._template.clock
        self._memory: Memory = {}
        self._blocking = Blocking()
        self._running: dict[Hashable, int | None] = {}  # None for a job that took no time.
        self._finished = FinishedJobs()

    def arrive(
        self,
        job: Hashable,
        time: float,
        processing: Times,
        due: float | None = None,
        weight: float = 1.0,
        *,
        family: int | str | None = None,
        after: Iterable[Hashable] = (),
        release: float | None = None,
        earliness_weight: float | None = None,
        completion_weight: float | None = None,
    ) -> None:
        """A job with a new name has arrived, with its estimated time on each machine.

        `processing` is a list with `inf` where the job may not run, or a dict by machine. `after` names its
        predecessors, which may have ended long ago or arrive later. `release` is for a job that has already waited.
        """
        time, before = self._checked(time), {after} if isinstance(after, str) else set(after)
        if job in self._shop.waiting or job in self._running or job in self._finished:
            raise ValueError(f"job {job!r} has arrived before")
        release = time if release is None else number(f"release of job {job!r}", release, -MAX_VALUE, time)
        due = inf if due is None or due == inf else number(f"due of job {job!r}", due, -MAX_VALUE, MAX_VALUE)
        weights = [weight if own is None else own for own in (weight, earliness_weight, completion_weight)]
        weights = [number(f"weight of job {job!r}", own, 0, MAX_VALUE) for own in weights]
        values = np.concatenate([self._times(job, processing), [release, due, *weights]])
        row = self._families.index(family, f"job {job!r}") if self._families else 0
        before = {first for first in before if first not in self._finished}
        self._blocking.add(job, before)
        self.clock = time
        self._shop.add(job, values, row, before, self._blocking.successors(job))

    def finish(self, job: Hashable, time: float) -> None:
        """A job that `ask` started has ended."""
        if job not in self._running:
            raise ValueError(f"job {job!r} is not running")
        self.clock, machine = self._checked(time), self._running.pop(job)
        if machine is not None:
            self._end(job, machine)

    def down(self, machine: int | str, time: float) -> None:
        """A machine has broken down. Its job, if any, stays on it and resumes when it is `up`."""
        self._switch(machine, time, "down")

    def up(self, machine: int | str, time: float) -> None:
        """A machine that was `down` works again."""
        self._switch(machine, time, "up")

    def ask(self, time: float) -> list[tuple[Hashable, int | str]]:
        """The pairs of job and machine to start now. They count as started, so each is given once.

        Ask after you have told all that happened at this time, and again at `next_check`.
        """
        self.clock, starts = self._checked(time), []
        while self._shop.can_start(self.clock):
            decision = MachineDecision(self._shop.simulation, 0, self._runnable, self._memory)
            row, machine = self._runnable.position_at(decision)
            if row < 0:
                break
            job, takes_time = self._shop.start(row, machine)
            self._running[job] = machine if takes_time else None
            if not takes_time:
                self._end(job, None)
            starts.append((job, self._machines.names[machine] if self._machines.names else machine))
        return starts

    @property
    def next_check(self) -> float:
        """When a machine next comes free with nothing to tell, as at the end of a window; or `inf`."""
        return self._shop.next_event(self.clock)

    def _checked(self, time: float) -> float:
        time = number("time", time, 0, MAX_VALUE)
        if time < self.clock:
            raise ValueError(f"time {time:.10g} is before the last one told, {self.clock:.10g}")
        return time

    def _times(self, job: Hashable, given: Times) -> Floats:
        name, count = f"processing of job {job!r}", self._machines.count
        if isinstance(given, Mapping):
            by_index = {self._machines.index(machine, name): time for machine, time in given.items()}
            given = [by_index.get(machine, inf) for machine in range(count)]
        times = float_array(name, given)
        if times.shape != (count,) or not 0 <= times.min() <= times[times < inf].max(initial=0) <= MAX_VALUE:
            raise ValueError(f"{name} must be {count} times from 0 to {MAX_VALUE:g} or inf, and not all inf")
        return times

    def _switch(self, given: int | str, time: float, state: str) -> None:
        machine = self._machines.index(given, state)
        if self._shop.is_down(machine) == (state == "down"):
            raise ValueError(f"{self._machines(machine)} is already {state}")
        self.clock = self._checked(time)
        self._shop.switch(machine, self.clock)

    def _end(self, job: Hashable, machine: int | None) -> None:
        self._finished.add(job)
        self._shop.end(machine, self._blocking.finish(job), self.clock)
