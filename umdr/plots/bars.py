"""What every picture of a schedule shows."""

import numpy as np

from umdr.problem import MISSED, Instance, Schedule, shaped
from umdr.support import Floats, Ints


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
        self.machine_names = instance.names()["machine_names"]
        self.setup_end = self.start
        self.stops = np.empty((0, 3)) if instance.downtime is None else instance.downtime

    @staticmethod
    def of(given: "Schedule | Bars") -> "Bars":
        """A finished schedule's bars, with its set-ups and the breakdowns that it met."""
        if isinstance(given, Bars):
            return given
        if not isinstance(given, Schedule):
            raise TypeError(f"expected a Schedule, not a {type(given).__name__}")
        bars = Bars(given.instance, given.machine, given.start, given.end)
        stops = [given.stops(machine) for machine in range(given.instance.machines)]
        bars.stops = np.concatenate([np.c_[np.full(len(own), machine), own] for machine, own in enumerate(stops)])
        setup = given.setup[bars.job]
        bars.setup_end = bars.start + setup
        for machine, own in enumerate(stops):
            here, lengths = bars.machine == machine, np.append(0, np.diff(own).cumsum())
            # In working time, which stands still during stops.
            done = bars.setup_end[here] - lengths[np.searchsorted(own[:, 1], bars.start[here], "right")]
            bars.setup_end[here] = done + lengths[np.searchsorted(own[:, 0] - lengths[:-1], done)]
        bars.setup_end = np.where(setup > 0, bars.setup_end, bars.start)
        return bars

    def name(self, bar: int) -> str:
        """The name of a bar's job."""
        names = self.instance.job_names
        return names[self.job[bar]] if names else str(self.job[bar])

    @property
    def stops_in_view(self) -> Floats:
        """Rows of machine, start and end."""
        first, last = self.span
        rows = self.stops[(self.stops[:, 2] > first) & (self.stops[:, 1] < last)]
        return np.c_[rows[:, 0], rows[:, 1:].clip(first, last)]

    @property
    def span(self) -> tuple[float, float]:
        """The first and the last time to show."""
        moments = np.concatenate([self.start, self.end, [] if self.clock is None else [self.clock]])
        first, last = float(moments.min()), float(moments.max())
        return first, last if last > first else first + 1
