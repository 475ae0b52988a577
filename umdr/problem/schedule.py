"""Where and when each job of an instance runs."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from umdr.problem.chance import REPAIR, UP, spell, time_factor
from umdr.problem.criteria import CRITERIA, Objective, applicable, divisor_of, mix_of, shaped
from umdr.problem.instance import Instance
from umdr.support import Floats, Ints, float_array, frozen


@dataclass(frozen=True, eq=False, repr=False)
class Schedule:
    """Where and when each job runs. The arrays are read-only, and in the order of the instance's jobs.

    Args:
        instance: what is scheduled.
        machine: each job's machine.
        start, end: each job's times. It starts with its set-up.
        seed: names the random events that the schedule met, if any.
        order: ranks jobs that take no time and start at the same moment, since set-ups depend on it.

    Raises:
        ValueError: if an array has the wrong shape or an impossible value. `umdr.check` finds all other faults.
    """

    instance: Instance
    machine: Ints
    start: Floats
    end: Floats
    seed: int | None = None
    order: Ints | None = None

    def __post_init__(self) -> None:
        instance = self.instance
        for name in "machine", "start", "end":
            values = float_array(name, getattr(self, name))
            if values.shape != (instance.jobs,):
                raise ValueError(f"{name} must have one value per job ({instance.jobs}); its shape is {values.shape}")
            valid = np.isfinite(values)
            if name == "machine":
                valid &= (values >= 0) & (values < instance.machines) & (values == np.rint(values))
            if not valid.all():
                job = int(valid.argmin())
                raise ValueError(f"{name} of {instance.job_label(job)} cannot be {values[job]:g}")
            object.__setattr__(self, name, frozen(values.astype(np.int64)) if name == "machine" else values)

    def sequences(self) -> list[Ints]:
        """Each machine's jobs, in the order in which they run."""
        ties = () if self.order is None else (self.order,)
        jobs = np.lexsort((*ties, self.end, self.start, self.machine))
        return np.split(jobs, np.bincount(self.machine, minlength=self.instance.machines).cumsum()[:-1])

    @property
    def estimates(self) -> Floats:
        """Each job's processing time on its machine, as the instance gives it."""
        return self.instance.processing[np.arange(self.instance.jobs), self.machine]

    @property
    def durations(self) -> Floats:
        """Each job's real processing time."""
        if self.seed is None or not self.instance.noise:
            return self.estimates
        with np.errstate(over="ignore"):
            return self.estimates * time_factor(self.seed, self.instance.noise, self.machine, np.arange(len(self.end)))

    @cached_property
    def setup(self) -> Floats:
        """The set-up time before each job."""
        instance, times = self.instance, np.zeros(self.instance.jobs)
        if instance.setup is not None:
            first, families = instance.first_setups(), instance.families
            for machine, jobs in enumerate(self.sequences()):
                times[jobs[:1]] = first[machine, families[jobs[:1]]]
                times[jobs[1:]] = instance.setup[machine % len(instance.setup), families[jobs[:-1]], families[jobs[1:]]]
        return frozen(times)

    def breakdowns(self, machine: int) -> Floats:
        """Rows of start and end: the machine's breakdowns that begin before the schedule ends."""
        instance, count = self.instance, 64
        if self.seed is None or instance.mtbf is None or instance.mttr is None or instance.mtbf[machine] == np.inf:
            return np.empty((0, 2))
        means = (UP, instance.mtbf[machine]), (REPAIR, instance.mttr[machine])
        while True:
            with np.errstate(over="ignore"):
                spells = [spell(self.seed, kind, machine, np.arange(count), mean) for kind, mean in means]
            rows = np.append(instance.first_moment, np.transpose(spells)).cumsum()[1:].reshape(-1, 2)
            if rows[-1, 0] > self.end.max():
                return rows[rows[:, 0] <= self.end.max()]
            count *= 8

    def stops(self, machine: int) -> Floats:
        """Rows of start and end, in order and apart: the machine's downtime and breakdowns."""
        rows, downtime = self.breakdowns(machine), self.instance.downtime
        if downtime is not None:
            rows = np.concatenate([rows, downtime[downtime[:, 0] == machine, 1:]])
        starts, ends = np.sort(rows, axis=0).T
        is_gap = starts[1:] > ends[:-1]
        return np.c_[np.append(starts[:1], starts[1:][is_gap]), np.append(ends[:-1][is_gap], ends[-1:])]

    def value(self, criterion: Objective = None) -> float:
        """A criterion in the instance's own units. A mix has no units, so it gives its `score`."""
        if isinstance(criterion, Mapping):
            return self.score(criterion)
        (name,) = mix_of(criterion, [self.instance])
        return self._value(name)

    def score(self, criterion: Objective = None) -> float:
        """The normalised value, as `evaluate` gives it."""
        mix = mix_of(criterion, [self.instance])
        return sum(weight * self._value(name) / divisor_of(name, self.instance) for name, weight in mix.items())

    def criteria(self) -> dict[str, float]:
        """The value of every criterion that applies to the instance."""
        return {name: self._value(name) for name in applicable([self.instance])}

    def _value(self, name: str) -> float:
        instance, criterion = self.instance, CRITERIA[name]
        if name == "setup":
            return float(self.setup.sum())
        if name == "mut":
            work = np.bincount(self.machine, self.estimates, instance.machines)
            return float(np.ptp(work) / (self.end.max() or 1.0))
        costs = np.zeros(instance.jobs)
        for shape, date, weight in criterion.terms:
            cost = shaped(shape, self.end, getattr(instance, date) if date else 0.0)
            costs += cost * getattr(instance, weight) if weight else cost
        return float(costs.max() if criterion.worst else costs.sum())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Schedule):
            return NotImplemented
        return self.instance == other.instance and all(
            np.array_equal(getattr(self, name), getattr(other, name)) for name in ("machine", "start", "end")
        )

    def __repr__(self) -> str:
        return f"Schedule({self.instance.jobs} jobs, {self.instance.machines} machines, ends at {self.end.max():g})"
