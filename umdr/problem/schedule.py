"""Where and when each job of an instance runs."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from umdr.problem.arguments import Floats, Ints, float_array, frozen
from umdr.problem.criteria import CRITERIA, Objective, applicable, divisor_of, mix_of, shaped
from umdr.problem.instance import Instance


@dataclass(frozen=True, eq=False, repr=False)
class Schedule:
    """The `machine`, `start` and `end` of every job, in the instance's order."""

    instance: Instance
    machine: Ints
    start: Floats
    end: Floats

    def __post_init__(self) -> None:
        instance = self.instance
        for name in "machine", "start", "end":
            values = float_array(name, getattr(self, name))
            if values.shape != (instance.jobs,):
                raise ValueError(
                    f"{name} must have one value per job ({instance.jobs}); its shape is {values.shape}"
                )
            valid = np.isfinite(values)
            if name == "machine":
                valid &= (values >= 0) & (values < instance.machines) & (values == values.round())
            if not valid.all():
                job = int(valid.argmin())
                raise ValueError(f"{name} of {instance.job_label(job)} cannot be {values[job]:g}")
            object.__setattr__(self, name, frozen(values.astype(np.int64)) if name == "machine" else values)

    def value(self, criterion: Objective = None) -> float:
        """A criterion in the instance's own units. A mix has no units, so it gives its `score`."""
        if isinstance(criterion, Mapping):
            return self.score(criterion)
        (name,) = mix_of(criterion, [self.instance])
        return self._value(name)

    def score(self, criterion: Objective = None) -> float:
        """The normalised value, as `evaluate` gives it."""
        mix = mix_of(criterion, [self.instance])
        return sum(
            weight * self._value(name) / divisor_of(name, self.instance) for name, weight in mix.items()
        )

    def criteria(self) -> dict[str, float]:
        """The value of every criterion that applies to the instance."""
        return {name: self._value(name) for name in applicable([self.instance])}

    def _value(self, name: str) -> float:
        instance, criterion = self.instance, CRITERIA[name]
        if name == "mut":
            times = instance.processing[np.arange(instance.jobs), self.machine]
            work = np.bincount(self.machine, times, instance.machines)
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
        instance = self.instance
        return f"Schedule({instance.jobs} jobs, {instance.machines} machines, ends at {self.end.max():g})"
