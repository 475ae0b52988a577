"""One scheduling problem."""

import copy
import inspect
import operator
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from functools import cached_property, reduce

import numpy as np
from numpy.typing import ArrayLike

from umdr.problem import calendar
from umdr.problem.constraints.downtime import Downtime, checked_downtime
from umdr.problem.constraints.features import DOWNTIME, PRECEDENCE, SETUPS, UNCERTAINTY
from umdr.problem.constraints.labels import Labels, in_range
from umdr.problem.constraints.precedence import Precedence, checked_precedence, pairs_among
from umdr.problem.constraints.setup_times import LastFamilies, checked_families, checked_setups
from umdr.problem.constraints.uncertainty import MAX_NOISE, check_breakdown_count, checked_breakdowns
from umdr.problem.notes import checked_notes
from umdr.problem.source import Source
from umdr.support import MAX_VALUE, Floats, Ints, float_array, frozen, number

MAX_JOBS = 10_000_000
MAX_MACHINES = 10_000
MAX_PAIRS = 200_000_000
_PER_JOB = ("processing", "release", "due", "weight", "earliness_weight", "completion_weight", "family")


def check_size(jobs: int, machines: int) -> None:
    """Refuse an instance that is too large, before memory is taken for it."""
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
        clock: nothing starts before this time. Default 0.
        setup: machines × previous job × next job, or by family. One matrix serves all machines.
        family: each job's row and column in `setup`, by number or by one of the `family_names`.
        last_family: per machine, the family (or job) that it is set up for at the start, or `None`.
        initial_setup: machines × next job or family, for machines that have no `last_family`. Default 0.
        downtime: windows `(machine, start, end)`, or each machine's list of `(start, end)`.
        precedence: pairs `(first, later)` of jobs, or a dict from a job to its predecessors.
        noise: the standard deviation of real over estimated processing time. Default 0.
        mtbf, mttr: each machine's mean time between random breakdowns (`inf` for none), and to repair.
        job_names, machine_names, family_names: distinct labels for messages and output. Default: the indices.
        notes: columns of text by their title, with a value per job. They are carried to the output.
        unit, origin: what times are in, and the date of time 0. Releases and due dates may lie before it.
        time_zone: the zone whose clocks show the dates, such as "Europe/Berlin". Default: one without summer time.
        due_days: whether a due date at midnight is shown as the day that then ends.

    One number stands for the same value for every job or machine. Each argument becomes an attribute, as a read-only
    array where it has several numbers, and `None` where it is absent and has no default.

    Raises:
        ValueError: if a value is out of range or has the wrong shape. The message names the job or machine.
    """

    source = Source()  # No field: instances that differ only in it are equal.
    _is_frozen = False

    # The arguments are the instance's fields. Saved fingerprints depend on their order.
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
        clock: float = 0.0,
        setup: ArrayLike | None = None,
        family: ArrayLike | None = None,
        family_names: Sequence[str] | None = None,
        last_family: LastFamilies | None = None,
        initial_setup: ArrayLike | None = None,
        downtime: Downtime | None = None,
        precedence: Precedence | None = None,
        noise: float = 0.0,
        mtbf: ArrayLike | None = None,
        mttr: ArrayLike | None = None,
        notes: Mapping[str, Sequence[str]] | None = None,
        unit: str | None = None,
        origin: datetime | str | None = None,
        time_zone: str | None = None,
        due_days: bool = False,
    ) -> None:
        self.processing = _matrix(processing)
        self.job_label = jobs = Labels("job", self.jobs, job_names)
        self.machine_label = machines = Labels("machine", self.machines, machine_names)
        self.job_names, self.machine_names = jobs.names, machines.names
        self.notes = None if notes is None else checked_notes(notes, self.jobs)
        _check_times(self.processing, jobs, machines)

        is_dated = origin is not None
        if is_dated and unit is None:
            raise ValueError("an origin needs a unit")
        self.unit = None if unit is None else calendar.unit_of(unit)
        self.origin = calendar.origin_of(origin) if is_dated else None
        self.time_zone = calendar.zone_name(time_zone) if is_dated and time_zone is not None else None
        self.due_days = is_dated and bool(due_days)

        self.release = jobs.numbers("release", 0.0 if release is None else release, allow_negative=is_dated)
        self.due = None if due is None else jobs.numbers("due", due, allow_inf=True, allow_negative=is_dated)
        self.weight = jobs.numbers("weight", 1.0 if weight is None else weight)
        self.earliness_weight = self.completion_weight = self.weight
        if earliness_weight is not None:
            self.earliness_weight = jobs.numbers("earliness_weight", earliness_weight)
        if completion_weight is not None:
            self.completion_weight = jobs.numbers("completion_weight", completion_weight)
        self.ready = machines.numbers("ready", 0.0 if ready is None else ready)
        self.clock = number("clock", clock, 0, MAX_VALUE)

        self.downtime = None if downtime is None else checked_downtime(downtime, machines)
        self.precedence = None if precedence is None else checked_precedence(precedence, jobs)
        self.family, families = checked_families(family, family_names, setup, jobs, machines)
        self.family_names = None if family is None else families.names
        setups = checked_setups(setup, initial_setup, last_family, machines, families)
        self.setup, self.initial_setup, self.last_family = setups
        self.noise = number("noise", noise, 0, MAX_NOISE)
        self.mtbf, self.mttr = checked_breakdowns(mtbf, mttr, machines)
        if self.mtbf is not None:
            check_breakdown_count(self.mtbf, self._rough_duration(), machines)
        self._is_frozen = True

    def _rough_duration(self) -> float:
        work = self.processing.max(axis=1, where=self.processing < np.inf, initial=0).sum() / self.machines
        last = max(self.release.max(), self.ready.max(), 0 if self.downtime is None else self.downtime[:, 2].max())
        # Near a large clock value, far shorter times would be lost in rounding.
        return max(last - self.first_moment, last * 1e-6) + work

    @property
    def jobs(self) -> int:
        """The number of jobs."""
        return self.processing.shape[0]

    @property
    def machines(self) -> int:
        """The number of machines."""
        return self.processing.shape[1]

    @cached_property
    def expected_makespan(self) -> float:
        """P, which normalises scores: the jobs' mean times, summed and shared among the machines."""
        return float(self.processing.mean(axis=1, where=self.processing < np.inf).sum() / self.machines)

    @cached_property
    def features(self) -> int:
        """Which of `umdr.problem.constraints.features` the instance has."""
        given = {SETUPS: self.setup, DOWNTIME: self.downtime, PRECEDENCE: self.precedence}
        is_uncertain = self.noise > 0 or self.mtbf is not None
        return sum(bit for bit, values in given.items() if values is not None) | (UNCERTAINTY if is_uncertain else 0)

    @property
    def first_moment(self) -> float:
        """The earliest time at which a job is there to start. Breakdowns begin then."""
        return max(self.clock, float(self.release.min()))

    @property
    def families(self) -> Ints:
        """Each job's row and column in `setup`."""
        return np.arange(self.jobs) if self.family is None else self.family

    def first_setups(self) -> Floats:
        """Machines × families: the set-up before a machine's first job."""
        assert self.setup is not None
        times = np.zeros((self.machines, self.setup.shape[-1]))
        if self.initial_setup is not None:
            times += self.initial_setup
        if self.last_family is not None:
            known = np.flatnonzero(self.last_family >= 0)
            times[known] = self.setup[known % len(self.setup), self.last_family[known]]
        return times

    def fields(self) -> dict[str, object]:
        """The arguments that make an equal instance."""
        return {name: getattr(self, name) for name in _FIELDS}

    @staticmethod
    def from_fields(fields: Mapping[str, object]) -> "Instance":
        """The reverse of `fields`, for arguments whose types are known only when they are checked."""
        return Instance(**fields)  # type: ignore[arg-type]

    def names(self) -> dict[str, tuple[str, ...]]:
        """`job_names`, `machine_names` and `family_names`, or the defaults that files and pictures use."""
        families = 0
        if self.family is not None:
            families = self.family.max() + 1 if self.setup is None else self.setup.shape[-1]
        return {
            "job_names": self.job_names or tuple(map(str, range(self.jobs))),
            "machine_names": self.machine_names or tuple(f"M{i}" for i in range(self.machines)),
            "family_names": self.family_names or tuple(map(str, range(families))),
        }

    def moment(self, time: float) -> datetime | float:
        """A time as a date, if the instance has an origin."""
        return calendar.date_of(time, self.origin, self.unit, self.time_zone) if self.origin and self.unit else time

    def due_moment(self, time: float) -> date | float:
        """Like `moment`, but a due date that was given as a day is that day, and not the midnight after it."""
        moment = self.moment(time)
        if self.due_days and isinstance(moment, datetime):
            just_before = self.moment(time - 1 / calendar.SECONDS[self.unit or ""])
            if isinstance(just_before, datetime) and just_before.date() < moment.date():
                return just_before.date()
        return moment

    def read_from(self, source: Source) -> "Instance":
        """An equal instance with this `source`."""
        twin = copy.copy(self)
        twin.__dict__["source"] = source
        return twin

    def replace(self, **changes: object) -> "Instance":
        """A copy with some fields changed.

        Args:
            changes: any of the arguments of `Instance`. Weights that were left to follow `weight` go on following it.

        Raises:
            ValueError: if the result is no valid instance.
        """
        kept = {name: value for name, value in self.fields().items() if name == "weight" or value is not self.weight}
        changed = Instance.from_fields(kept | changes)
        changed.__dict__["source"] = self.source
        return changed

    def as_estimated(self) -> "Instance":
        """Without noise and breakdowns."""
        return self.replace(noise=0.0, mtbf=None, mttr=None) if self.features & UNCERTAINTY else self

    def select(self, jobs: Ints) -> "Instance":
        """These distinct jobs alone, in the same shop. Jobs without names are named by their old index."""
        changes = {name: values[jobs] for name in _PER_JOB if (values := getattr(self, name)) is not None}
        changes["job_names"] = [self.job_names[job] if self.job_names else job for job in jobs.tolist()]
        changes["notes"] = {title: [own[job] for job in jobs.tolist()] for title, own in (self.notes or {}).items()}
        if self.setup is not None and self.family is None:
            changes["setup"] = self.setup[:, jobs[:, None], jobs]
            changes["initial_setup"], changes["last_family"] = self.first_setups()[:, jobs], None
        if self.precedence is not None:
            changes["precedence"] = pairs_among(self.precedence, jobs, self.jobs)
        return self.replace(**changes)

    def __setattr__(self, name: str, value: object) -> None:
        if self._is_frozen:
            raise AttributeError(f"an Instance cannot be changed; use instance.replace({name}=...)")
        self.__dict__[name] = value

    def __delattr__(self, name: str) -> None:
        raise AttributeError("an Instance cannot be changed")

    def __setstate__(self, state: dict[str, object]) -> None:
        # Unpickled arrays come back writable.
        self.__dict__.update({k: frozen(v) if isinstance(v, np.ndarray) else v for k, v in state.items()})

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Instance):
            return NotImplemented
        own, theirs = (case.fields() | case.names() for case in (self, other))
        return all(map(_same, own.values(), theirs.values()))

    def __hash__(self) -> int:
        return hash((self.processing.shape, *self.processing[0].tolist()))

    def __repr__(self) -> str:
        return f"Instance({self.jobs} jobs, {self.machines} machines)"


_FIELDS = tuple(inspect.signature(Instance).parameters)


def as_instances(given: Instance | Iterable[Instance]) -> list[Instance]:
    """One instance or several, as a checked list that is not empty."""
    if isinstance(given, str) or not isinstance(given, Iterable | Instance):
        raise TypeError(f"expected instances, not {given!r}; umdr.read_all(path) reads them from a file")
    instances = [given] if isinstance(given, Instance) else list(given)
    if not instances:
        raise ValueError("the list of instances is empty")
    for position, instance in enumerate(instances):
        if not isinstance(instance, Instance):
            raise TypeError(f"instance {position} is a {type(instance).__name__}, not an Instance")
    return instances


def features_in(instances: Iterable[Instance]) -> int:
    """The bits of the constraints that any of the instances has."""
    return reduce(operator.or_, (instance.features for instance in instances), 0)


def _matrix(processing: ArrayLike) -> Floats:
    if isinstance(processing, np.ndarray) and processing.ndim == 2:
        check_size(*processing.shape)  # Before it is copied.
    times = float_array("processing", processing)
    if times.ndim != 2 or times.size == 0:
        raise ValueError(f"processing must be jobs × machines, with at least one of each; its shape is {times.shape}")
    check_size(*times.shape)
    return times


def _check_times(times: Floats, jobs: Labels, machines: Labels) -> None:
    if times.min() >= 0 and times.max() <= MAX_VALUE:
        return
    wrong = ~in_range(times, allow_inf=True)
    if wrong.any():
        job, machine = divmod(int(wrong.argmax()), machines.count)
        raise ValueError(
            f"processing of {jobs(job)} on {machines(machine)} is {times[job, machine]:g}; "
            f"it must be from 0 to {MAX_VALUE:g}, or inf where it may not run"
        )
    stranded = np.isinf(times).all(axis=1)
    if stranded.any():
        raise ValueError(f"{jobs(int(stranded.argmax()))} has no machine that it may run on")


def _same(first: object, second: object) -> bool:
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return np.array_equal(np.asarray(first), np.asarray(second))
    return first == second
