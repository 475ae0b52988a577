"""What every picture of a schedule shows."""

import numpy as np

from umdr.problem.arguments import Floats, Ints
from umdr.problem.criteria import MISSED, shaped
from umdr.problem.instance import Instance
from umdr.problem.schedule import Schedule


class Bars:
    """A bar for each job that has a machine (not -1), by machine and time. `clock` marks a live run."""

    def __init__(
        self, instance: Instance, machine: Ints, start: Floats, end: Floats, clock: float | None = None
    ) -> None:
        placed = np.flatnonzero(machine >= 0)
        self.job = placed[np.lexsort((end[placed], start[placed], machine[placed]))]
        self.instance, self.clock = instance, clock
        self.machine, self.start, self.end = machine[self.job], start[self.job], end[self.job]
        due = np.inf if instance.due is None else instance.due[self.job]
        self.late = shaped(MISSED, self.end, due) > 0
        self.machine_names = instance.machine_names or tuple(f"M{i}" for i in range(instance.machines))

    @staticmethod
    def of(given: "Schedule | Bars") -> "Bars":
        if isinstance(given, Bars):
            return given
        if not isinstance(given, Schedule):
            raise TypeError(f"expected a Schedule, not a {type(given).__name__}")
        return Bars(given.instance, given.machine, given.start, given.end)

    def name(self, bar: int) -> str:
        names = self.instance.job_names
        return names[self.job[bar]] if names else str(self.job[bar])

    @property
    def span(self) -> tuple[float, float]:
        moments = np.concatenate([self.start, self.end, [] if self.clock is None else [self.clock]])
        first, last = float(moments.min()), float(moments.max())
        return first, last if last > first else first + 1
