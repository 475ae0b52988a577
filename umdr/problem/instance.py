"""One scheduling problem."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from umdr.problem.arguments import Floats, float_array, frozen

MAX_JOBS = 10_000_000
MAX_MACHINES = 10_000
MAX_PAIRS = 200_000_000
MAX_VALUE = 1e15  # Whole numbers are exact up to here, and no sum of products overflows.


def check_size(jobs: int, machines: int) -> None:
    if jobs > MAX_JOBS or machines > MAX_MACHINES or jobs * machines > MAX_PAIRS:
        raise ValueError(
            f"{jobs:,} jobs on {machines:,} machines is past the limit of {MAX_JOBS:,} jobs, "
            f"{MAX_MACHINES:,} machines and {MAX_PAIRS:,} job-machine pairs"
        )


class Instance:
    """Jobs to run on unrelated machines. Immutable, and checked when it is made.

    Args:
        processing: jobs × machines times, `inf` where a job may not run.
        release: when each job becomes known and may start. Default 0.
        due: each job's due date, `inf` for a job that has none. Default: no due dates.
        weight: each job's tardiness weight. Default 1.
        earliness_weight, completion_weight: the weights in `etwt` and `cw`. Default `weight`.
        ready: the time until which each machine is busy at the start. Default 0.
        job_names, machine_names: distinct labels for messages and output. Default: the indices.

    One number stands for the same value for every job or machine.
    """

    processing: Floats
    release: Floats
    due: Floats | None
    weight: Floats
    earliness_weight: Floats
    completion_weight: Floats
    ready: Floats
    job_names: tuple[str, ...] | None
    machine_names: tuple[str, ...] | None

    def __init__(
        self,
        processing: ArrayLike,
        release: ArrayLike | None = None,
        due: ArrayLike | None = None,
        weight: ArrayLike | None = None,
        *,
        earliness_weight: ArrayLike | None = None,
        completion_weight: ArrayLike | None = None,
        ready: ArrayLike | None = None,
        job_names: Sequence[str] | None = None,
        machine_names: Sequence[str] | None = None,
    ) -> None:
        if isinstance(processing, np.ndarray) and processing.ndim == 2:
            check_size(*processing.shape)  # Before it is copied.
        times = float_array("processing", processing)
        if times.ndim != 2 or times.size == 0:
            raise ValueError(
                f"processing must be jobs × machines, with at least one of each; its shape is {times.shape}"
            )
        check_size(*times.shape)
        fields = self.__dict__
        fields["processing"] = times
        fields["job_names"] = _names("job_names", job_names, self.jobs)
        fields["machine_names"] = _names("machine_names", machine_names, self.machines)
        self._check_processing()
        fields["release"] = self._vector("release", 0.0 if release is None else release)
        fields["due"] = None if due is None else self._vector("due", due, allow_inf=True)
        fields["weight"] = self._vector("weight", 1.0 if weight is None else weight)
        for name, given in ("earliness_weight", earliness_weight), ("completion_weight", completion_weight):
            fields[name] = self.weight if given is None else self._vector(name, given)
        fields["ready"] = self._vector("ready", 0.0 if ready is None else ready, per="machine")

    @property
    def jobs(self) -> int:
        return self.processing.shape[0]

    @property
    def machines(self) -> int:
        return self.processing.shape[1]

    @cached_property
    def expected_makespan(self) -> float:
        """P, which normalises scores: the jobs' mean times, summed and shared among the machines."""
        return float(self.processing.mean(axis=1, where=self.processing < np.inf).sum() / self.machines)

    def job_label(self, job: int) -> str:
        return f"job {self.job_names[job]!r}" if self.job_names else f"job {job}"

    def machine_label(self, machine: int) -> str:
        return f"machine {self.machine_names[machine]!r}" if self.machine_names else f"machine {machine}"

    def fields(self) -> dict[str, Any]:
        """The arguments that make an equal instance."""
        return {name: self.__dict__[name] for name in Instance.__annotations__}

    def replace(self, **changes: Any) -> "Instance":
        """A checked copy with some fields changed."""
        # Weights that were left to follow `weight` go on following it.
        own = {n: v for n, v in self.fields().items() if n == "weight" or v is not self.weight}
        return Instance(**own | changes)

    def _check_processing(self) -> None:
        times = self.processing
        if times.min() >= 0 and times.max() <= MAX_VALUE:
            return
        wrong = ~_in_range(times, allow_inf=True)
        if wrong.any():
            job, machine = divmod(int(wrong.argmax()), self.machines)
            raise ValueError(
                f"processing of {self.job_label(job)} on {self.machine_label(machine)} is "
                f"{times[job, machine]:g}; it must be from 0 to {MAX_VALUE:g}, or inf where it may not run"
            )
        stranded = np.isinf(times).all(axis=1)
        if stranded.any():
            raise ValueError(f"{self.job_label(int(stranded.argmax()))} has no machine that it may run on")

    def _vector(self, name: str, given: ArrayLike, per: str = "job", allow_inf: bool = False) -> Floats:
        size, label = (self.jobs, self.job_label) if per == "job" else (self.machines, self.machine_label)
        values = float_array(name, given)
        if values.ndim == 0:
            values = frozen(np.full(size, values))
        if values.shape != (size,):
            raise ValueError(f"{name} must have one value per {per} ({size}); its shape is {values.shape}")
        valid = _in_range(values, allow_inf)
        if not valid.all():
            at = int(valid.argmin())
            raise ValueError(f"{name} of {label(at)} is {values[at]:g}; it must be from 0 to {MAX_VALUE:g}")
        return values

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"an Instance cannot be changed; use instance.replace({name}=...)")

    def __delattr__(self, name: str) -> None:
        raise AttributeError("an Instance cannot be changed")

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Unpickled arrays come back writable.
        self.__dict__.update({k: frozen(v) if isinstance(v, np.ndarray) else v for k, v in state.items()})

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Instance):
            return NotImplemented
        return all(map(_same, self.fields().values(), other.fields().values()))

    def __hash__(self) -> int:
        return hash((self.processing.shape, *self.processing[0].tolist()))

    def __repr__(self) -> str:
        return f"Instance({self.jobs} jobs, {self.machines} machines)"


def as_instances(given: Instance | Iterable[Instance]) -> list[Instance]:
    if isinstance(given, str) or not isinstance(given, Iterable | Instance):
        raise TypeError(f"expected instances, not {given!r}; umdr.read_all(path) reads them from a file")
    instances = [given] if isinstance(given, Instance) else list(given)
    if not instances:
        raise ValueError("the list of instances is empty")
    for position, instance in enumerate(instances):
        if not isinstance(instance, Instance):
            raise TypeError(f"instance {position} is a {type(instance).__name__}, not an Instance")
    return instances


def _in_range(values: Floats, allow_inf: bool) -> Any:
    valid = (values >= 0) & (values <= MAX_VALUE)
    return valid | (values == np.inf) if allow_inf else valid


def _same(first: Any, second: Any) -> bool:
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return np.array_equal(first, second)
    return bool(first == second)


def _names(field: str, given: Sequence[str] | None, size: int) -> tuple[str, ...] | None:
    if given is None:
        return None
    names = tuple(map(str, given))
    if len(names) != size:
        raise ValueError(f"{field} must have {size} names, not {len(names)}")
    if len(set(names)) < size:
        raise ValueError(f"{field} has {Counter(names).most_common(1)[0][0]!r} more than once")
    return names
