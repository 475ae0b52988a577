"""The criteria, as data that schedules, the engine and the solvers all read."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from umdr.problem.instance import Instance
from umdr.support import Floats, Ints, number, one_of

Real = TypeVar("Real", float, Floats)

# The shape of a job's cost, as a function of how far past some date it ends.
PAST, BEFORE, MISSED = range(3)

# 0.1 + 0.2 is past 0.3 by a rounding error, which must not make a job late.
ROUNDING = 1e-13


class Term(NamedTuple):
    """A job's cost: its `weight` field (or 1) × shape(its end − its `date` field (or 0))."""

    shape: int
    date: str | None = None
    weight: str | None = None


class Criterion(NamedTuple):
    """The sum over jobs of `terms`, or their maximum if `worst`. Without terms it is about machines.

    Attributes:
        policy: what "pretrained" means for it: a criterion that has a trained policy, or a manual rule.
        job_seeds, machine_seeds: good expressions from which GP starts, the usual best first.
    """

    name: str
    meaning: str
    terms: tuple[Term, ...] = ()
    worst: bool = False
    policy: str = "ft"
    job_seeds: tuple[str, ...] = ()
    machine_seeds: tuple[str, ...] = ()

    @property
    def needs_due_dates(self) -> bool:
        """Whether it means nothing without them."""
        return any(term.date == "due" for term in self.terms)

    def divisor(self, mean: Callable[[str], Real], jobs: int | Ints, expected_makespan: Real) -> Real:
        """What normalises a value, given the `mean` of a job field. Works on arrays of instances."""
        weights = [mean(term.weight) for term in self.terms if term.weight and not self.worst]
        counts_jobs = any(term.shape == MISSED for term in self.terms)
        divisor = (jobs if counts_jobs else expected_makespan) * (sum(weights) / len(weights) if weights else 1.0)
        return divisor + (divisor == 0)  # type: ignore[return-value]


_TARDINESS, _EARLINESS = Term(PAST, "due", "weight"), Term(BEFORE, "due", "earliness_weight")
_COMPLETION = Term(PAST, None, "completion_weight")
_ATC, _ATCS = "2 * SL - log(w / pt)", "SL + 3 * setup - log(w / (pt + setup))"


def _by_name(*criteria: Criterion) -> dict[str, Criterion]:
    return {criterion.name: criterion for criterion in criteria}


CRITERIA = _by_name(
    Criterion(
        "twt",
        "total weighted tardiness",
        (_TARDINESS,),
        policy="twt",
        job_seeds=(_ATC, _ATCS, "4 * SL - log(w / pt)", "(pt + SL) / w", "2 * (SL - lead) - log((w + succw) / pt)"),
    ),
    Criterion(
        "nwt",
        "weighted number of late jobs",
        (Term(MISSED, "due", "weight"),),
        policy="nwt",
        job_seeds=("ifte(ttd - ct, 2 * SL - log(w / pt), 9)", "ifte(ttd - ct, ttd, 9 + pt)"),
    ),
    Criterion("tt", "total tardiness", (Term(PAST, "due"),), policy="twt", job_seeds=("2 * SL + log(pt)", "pt + SL")),
    Criterion("tmax", "largest tardiness", (Term(PAST, "due"),), True, "edd", ("ttd", "ttd - pt")),
    Criterion(
        "wtmax",
        "largest weighted tardiness",
        (_TARDINESS,),
        worst=True,
        policy="twt",
        job_seeds=("ifte(ttd - ct, (ttd - ct) / w, (ttd - ct) * w)", _ATC),
    ),
    Criterion(
        "etwt",
        "weighted earliness and tardiness",
        (_EARLINESS, _TARDINESS),
        policy="jit",
        job_seeds=("ttd - ct", _ATC),
        machine_seeds=("we * pos(ttd - ct) + w * pos(ct - ttd)", "ifte(ttd - ct, -MR - pt, ct)"),
    ),
    Criterion("cmax", "makespan", (Term(PAST),), True, "cmax", ("ct - second(ct)", "pt - pavg", "-pmin")),
    Criterion("cw", "total weighted completion time", (_COMPLETION,), False, "wspt", ("pt / wc", "(pt + setup) / wc")),
    Criterion("ft", "total flow time", (Term(PAST, "release"),), False, "ft", ("ct", "pt - 0.2 * second(ct)")),
    Criterion("fmax", "largest flow time", (Term(PAST, "release"),), True, "mct", ("-age", "-(age + pt)")),
    Criterion(
        "mut",
        "spread of machine utilisation",
        policy="wq",
        job_seeds=("-pt", "-age"),
        machine_seeds=("work", "work + pt"),
    ),
    Criterion("setup", "total set-up time", job_seeds=("setup",), machine_seeds=("setup", "setup + 0.1 * ct")),
)
POSITION = {name: position for position, name in enumerate(CRITERIA)}

Objective = str | Mapping[str, float] | None


def excess(moment: Real, limit: Real) -> Real:
    """How far a moment is past a finite limit, rounding errors included."""
    return np.maximum(moment - limit, 0.0)


def shaped(shape: int, end: Real, date: Real | float) -> Real:
    """A term before its weight. It serves arrays in NumPy and single numbers in kernels."""
    gap = end - date
    if shape == BEFORE:
        return np.maximum(np.minimum(-gap, 1e300), 0.0) * (date < np.inf)
    is_past = gap > ROUNDING * end
    return is_past * (excess(end, date) if shape == PAST else 1.0)  # type: ignore[return-value, type-var]


def spread(least_work: float, most_work: float, makespan: float) -> float:
    """The criterion `mut`."""
    return (most_work - least_work) / makespan if makespan > 0 else 0.0


def without_due_dates(mix: Mapping[str, float]) -> dict[str, float]:
    """What a policy aims at until a job has a due date: the criteria that need none, or else the makespan."""
    rest = {name: weight for name, weight in mix.items() if weight and not CRITERIA[name].needs_due_dates}
    return rest or {"cmax": 1.0}


def mix_of(criterion: Objective, instances: Sequence[Instance] = ()) -> dict[str, float]:
    """The checked weight of each named criterion. `None` is twt with due dates and cmax without."""
    undated = [position for position, instance in enumerate(instances) if instance.due is None]
    if criterion is None:
        criterion = "cmax" if undated else "twt"
    if isinstance(criterion, str):
        criterion = {criterion: 1.0}
    if not isinstance(criterion, Mapping):
        raise TypeError(f"a criterion is a name or a dict of names and weights, not {criterion!r}")
    mix: dict[str, float] = {}
    for given, weight in criterion.items():
        name = one_of("criterion", given, CRITERIA)
        mix[name] = mix.get(name, 0.0) + number(f"the weight of {name}", weight)
        if undated and CRITERIA[name].needs_due_dates:
            which = f"instance {undated[0]}" if len(instances) > 1 else "the instance"
            raise ValueError(f"criterion {name!r} needs due dates, and {which} has none")
    if not any(mix.values()):
        raise ValueError("a mix of criteria needs at least one weight above 0")
    return mix


def mix_as_text(mix: Mapping[str, float]) -> str:
    """Such as `twt + 0.5 cmax`."""
    return " + ".join(name if weight == 1 else f"{weight:g} {name}" for name, weight in mix.items())


def applicable(instances: Sequence[Instance]) -> list[str]:
    """The criteria that mean something on all these instances, the default one first."""
    dated = all(instance.due is not None for instance in instances)
    names = [name for name, criterion in CRITERIA.items() if dated or not criterion.needs_due_dates]
    return [name for name in names if name != "setup" or any(case.setup is not None for case in instances)]


def divisor_of(name: str, instance: Instance) -> float:
    """What normalises a criterion on this instance."""
    criterion, span = CRITERIA[name], instance.expected_makespan
    return float(criterion.divisor(lambda field: getattr(instance, field).mean(), instance.jobs, span))
