"""The exact method: a CP-SAT model of an instance.

CP-SAT takes whole numbers. Where no small factor makes all times whole, they are rounded so that the model
is easier than the instance: its bound still holds, and it proves nothing else.
"""

import contextlib
import itertools
import math
import warnings
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from umdr.problem import BEFORE, CRITERIA, MISSED, Criterion, Instance, Schedule, divisor_of
from umdr.support import Budget, Floats, Ints, checkpoint, require

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar, LinearExprT, LiteralT

MAX_PAIRS, MAX_ARCS = 200_000, 500_000
_MOST_TICKS, _MOST_WEIGHT = 1e9, 1e6
_MOST_TICKS_AGO = 1e15  # Releases and due dates can lie long before the first start.
_MOST_COST = 2.0**58  # Of one criterion. CP-SAT refuses an objective that could pass 2**62.
_SECONDS_BETWEEN_LOOKS = 0.05


class Outcome(NamedTuple):
    """The jobs' order, machines and starts, if any were found, and a bound on the score."""

    placements: tuple[Ints, Ints, Floats] | None = None
    bound: float = 0.0
    is_proven: bool = False
    is_interrupted: bool = False


def check(instance: Instance, mix: Mapping[str, float]) -> None:
    """Refuse what the model cannot say."""
    arcs = 0 if instance.setup is None else instance.machines * instance.jobs**2
    for is_refused, what in (
        (instance.downtime is not None, "downtime"),
        (mix.get("mut"), "the criterion mut"),
        (instance.processing.size > MAX_PAIRS, f"over {MAX_PAIRS:,} job-machine pairs"),
        (arcs > MAX_ARCS, f"set-ups with machines × jobs² over {MAX_ARCS:,}"),
    ):
        if is_refused:
            raise ValueError(f"the exact method cannot model {what}; the default method can")
    require("ortools.sat.python.cp_model", "exact")


class _Scale:
    """A factor that makes values whole, if there is one that keeps them under `most`."""

    def __init__(self, values: Floats, largest: float, most: float, origin: float = 0.0) -> None:
        values, self.origin = np.unique(values[np.isfinite(values)]), origin
        self.factor, room = 1.0, max(most / max(largest, 1e-300), 1e-300)
        self.is_exact = room >= 1
        while self.is_exact and (odd := values[~self._is_whole(values)]).size:
            denominator = Fraction(odd[0] * self.factor).limit_denominator(10**6).denominator
            self.factor *= denominator
            self.is_exact = denominator > 1 and self.factor <= min(room, 1e6) and all(self._is_whole(odd[:1]))
        self.factor = self.factor if self.is_exact else min(room, 1e100)

    def _is_whole(self, values: Floats) -> NDArray[np.bool_]:
        scaled = values * self.factor
        return abs(scaled - scaled.round()) <= 4e-16 * abs(scaled)

    def __call__(self, values: Floats, up: bool = False, is_date: bool = False) -> list[int]:
        scaled = (np.where(np.isfinite(values), values, 0) - self.origin * is_date) * self.factor
        return (np.rint if self.is_exact else np.ceil if up else np.floor)(scaled).astype(int).tolist()


def _counts_from_origin(criterion: Criterion) -> bool:
    """Whether its terms without a date can be measured from any moment, at the price of a constant."""
    return not criterion.worst or (len(criterion.terms) == 1 and not criterion.terms[0].weight)


class Formulation:
    """An instance as a CP-SAT `model`, in whole ticks. The score is `constant` + `unit` × its objective."""

    def __init__(self, instance: Instance, mix: Mapping[str, float]) -> None:
        self.library = require("ortools.sat.python.cp_model", "exact")
        self.model, self.instance = self.library.CpModel(), instance
        origin, times = math.floor(instance.first_moment), instance.processing
        ready, self.release = np.maximum(instance.ready, origin), np.maximum(instance.release, instance.clock)
        setups = [] if instance.setup is None else [instance.setup.ravel(), instance.first_setups().ravel()]
        dues = np.empty(0) if instance.due is None else instance.due[instance.due < np.inf]
        terms = [(CRITERIA[name], term) for name in mix for term in CRITERIA[name].terms]
        has_earliness = any(term.shape == BEFORE for _, term in terms)
        needs_zero = any(not term.date and not _counts_from_origin(own) for own, term in terms)
        span = max(ready.max(), self.release.max(), *(dues if has_earliness else ())) - origin
        span += times.max(axis=1, where=times < np.inf, initial=0).sum()
        span += instance.jobs * max((own.max() for own in setups), default=0)
        values = np.concatenate([times.ravel(), ready, instance.release, self.release, dues, *setups])
        self.ago = origin - np.min(dues, initial=min(0 if needs_zero else origin, instance.release.min()))
        self.ticks = _Scale(values, max(span, self.ago * _MOST_TICKS / _MOST_TICKS_AGO), _MOST_TICKS, origin)
        self.horizon, self.is_exact = math.ceil(span * self.ticks.factor) + 1, self.ticks.is_exact
        first = self.ticks(self.release, is_date=True)
        self.start, self.end = ([self.model.new_int_var(r, self.horizon, "") for r in first] for _ in range(2))
        self.uses: list[dict[int, IntVar]] = [{} for _ in first]
        self.arcs: list[list[tuple[int, int, LiteralT]]] = []
        self.setups: list[LinearExprT] = []
        self.loads: list[LinearExprT] = []
        for machine, free in enumerate(self.ticks(ready, is_date=True)):
            self._add_machine(machine, free)
        for options in self.uses:
            self.model.add_exactly_one(options.values())
        for before, after in () if instance.precedence is None else instance.precedence.tolist():
            self.model.add(self.start[after] >= self.end[before])
        parts = [self._criterion(name, weight / divisor_of(name, instance)) for name, weight in mix.items() if weight]
        self.unit, self.constant = min(part[1] for part in parts), sum(part[2] for part in parts)
        self.model.minimize(sum(value * (scale / self.unit) for value, scale, _ in parts))

    def _add_machine(self, machine: int, free: int) -> None:
        model, instance, intervals = self.model, self.instance, []
        work: list[LinearExprT] = []
        times = self.ticks(instance.processing[:, machine])
        jobs = np.flatnonzero(instance.processing[:, machine] < np.inf).tolist()
        for job in jobs:
            self.uses[job][machine] = model.new_bool_var("")
        before = self._add_circuit(machine, jobs) if instance.setup is not None else {}
        for job in jobs:
            checkpoint()
            used, size = self.uses[job][machine], times[job]
            work.append(size * used)
            if before:
                size = model.new_int_var(times[job], times[job] + self.horizon, "")
                model.add(size == times[job] + before[job])
                work.append(before[job])
            intervals.append(model.new_optional_interval_var(self.start[job], size, self.end[job], used, ""))
            if free:
                model.add(self.start[job] >= free).only_enforce_if(used)
        model.add_no_overlap(intervals)
        self.loads.append(sum(work))

    def _add_circuit(self, machine: int, jobs: list[int]) -> dict[int, "LinearExprT"]:
        """Each job's set-up on the machine. Node 0 is the machine's start and end."""
        model, instance, family = self.model, self.instance, self.instance.families
        assert instance.setup is not None
        setup = [self.ticks(row) for row in instance.setup[machine % len(instance.setup)][np.ix_(family, family)]]
        first = self.ticks(instance.first_setups()[machine, family])
        arcs, before = [(0, 0, model.new_bool_var(""))], {}
        for job in jobs:
            checkpoint()
            coming = [(a + 1, job + 1, model.new_bool_var("")) for a in (-1, *jobs) if a != job]
            for a, _, follows in coming[1:]:
                model.add(self.start[job] >= self.end[a - 1]).only_enforce_if(follows)
            before[job] = sum((setup[a - 1][job] if a else first[job]) * follows for a, _, follows in coming)
            arcs += [*coming, (job + 1, 0, model.new_bool_var("")), (job + 1, job + 1, ~self.uses[job][machine])]
            model.add_implication(self.uses[job][machine], ~arcs[0][2])
        model.add_circuit(arcs)
        self.arcs.append(arcs)
        self.setups += before.values()
        return before

    def _criterion(self, name: str, scale: float) -> tuple["LinearExprT", float, float]:
        """An integer expression, what one of it adds to the score, and a constant to add."""
        instance, criterion, model = self.instance, CRITERIA[name], self.model
        if name == "setup":
            return sum(self.setups, model.new_constant(0)), scale / self.ticks.factor, 0.0
        counts_jobs = all(term.shape == MISSED for term in criterion.terms)
        unit = 1.0 if counts_jobs else self.ticks.factor  # Beside times, a late job counts as a unit of time.
        columns = [
            (getattr(instance, weight) if weight else np.ones(instance.jobs)) * (unit if shape == MISSED else 1)
            for shape, _, weight in criterion.terms
        ]
        weights = self._weight_scale(np.concatenate(columns), counts_jobs)
        zero = float(self.ticks.origin) if _counts_from_origin(criterion) else 0.0
        self.is_exact &= weights.is_exact
        costs, constant, most = [model.new_constant(0) + 0], 0.0, 0
        for (shape, date, _), column in zip(criterion.terms, columns, strict=True):
            dates = getattr(instance, date) if date else np.full(instance.jobs, zero)
            if not date:
                constant += scale * zero * (1 if criterion.worst else column.sum())
            if shape == BEFORE and not self.ticks.is_exact:
                continue  # Shorter times can make a job earlier, so this is left out of an easier model.
            is_dated = (dates < np.inf).tolist()
            dates = np.minimum(dates, self.ticks.origin + 2 * self.horizon / self.ticks.factor)
            ticks = self.ticks(dates, up=True, is_date=True)
            for end, moment, weight in itertools.compress(zip(self.end, ticks, weights(column), strict=True), is_dated):
                costs.append(weight * self._shaped(shape, end, moment))
                most = max(most, weight * (self.horizon + abs(moment)))
        scale /= weights.factor * unit
        if not criterion.worst:
            return sum(costs), scale, constant
        worst = model.new_int_var(0, most, "")
        model.add_max_equality(worst, costs)
        for load in self.loads if name == "cmax" else ():
            model.add(worst >= load)
        return worst, scale, constant

    def _weight_scale(self, weights: Floats, counts_jobs: bool) -> _Scale:
        """As fine as it can be while the weighted sum of all jobs' greatest costs cannot overflow."""
        greatest_cost = 1 if counts_jobs else self.horizon + max(2 * self.horizon, self.ago * self.ticks.factor)
        room = _MOST_COST / greatest_cost / max((weights / (weights.max() or 1.0)).sum(), 1.0)
        return _Scale(weights, weights.max(), min(_MOST_WEIGHT, room))

    def _shaped(self, shape: int, end: "IntVar", date: int) -> "IntVar":
        """A variable that is `criteria.shaped` of a job's end, as a constraint."""
        if shape == MISSED:
            late = self.model.new_bool_var("")
            self.model.add(end <= date).only_enforce_if(~late)
            return late
        gap = self.model.new_int_var(0, self.horizon + abs(date), "")
        self.model.add_max_equality(gap, [0, date - end if shape == BEFORE else end - date])
        return gap

    def hint(self, schedule: Schedule) -> None:
        """Let the search start from a schedule."""
        start, end = (self.ticks(times, is_date=True) for times in (schedule.start, schedule.end))
        for job, options in enumerate(self.uses):
            self.model.add_hint(self.start[job], start[job])
            self.model.add_hint(self.end[job], end[job])
            for machine, used in options.items():
                self.model.add_hint(used, machine == int(schedule.machine[job]))

    def order(self, solver: "CpSolver", start: Ints, end: Ints) -> Ints:
        """Jobs that take no time can share a moment, and then the circuits say which is first."""
        place = np.zeros(len(start), int)
        for arcs in self.arcs:
            following, node = {a: b for a, b, is_taken in arcs if solver.boolean_value(is_taken)}, 0
            for step in range(len(start)):
                if not (node := following[node]):
                    break
                place[node - 1] = step
        return np.lexsort((place, end, start))


def search(
    instance: Instance, mix: Mapping[str, float], budget: Budget, seed: int, workers: int, start: Schedule | None
) -> Outcome:
    """What CP-SAT finds in the time that is left, or until Ctrl-C. If it fails, that is nothing, with a warning."""
    try:
        built = Formulation(instance, mix)
        if start is not None:
            built.hint(start)
        solver = built.library.CpSolver()
        settings = solver.parameters
        settings.max_time_in_seconds, settings.num_workers = budget.seconds_left, workers
        settings.random_seed, settings.absolute_gap_limit = seed % 2**31, 0
        status, is_interrupted = _solve(solver, built.model)
    except (ArithmeticError, MemoryError, RuntimeError, TypeError, ValueError) as error:
        _warn(repr(error))
        return Outcome()
    if status not in ("OPTIMAL", "FEASIBLE"):
        if status != "UNKNOWN":
            _warn(solver.solution_info().partition("\n")[0] or status)
        return Outcome(is_interrupted=is_interrupted)
    starts, ends = (np.array([solver.value(own) for own in times]) for times in (built.start, built.end))
    machine = np.array([next(i for i, used in own.items() if solver.value(used)) for own in built.uses])
    is_proven = built.is_exact and status == "OPTIMAL"
    bound = solver.objective_value if is_proven else solver.best_objective_bound * (1 - 1e-9)
    placements = built.order(solver, starts, ends), machine, built.ticks.origin + starts / built.ticks.factor
    return Outcome(placements, built.constant + built.unit * bound, is_proven, is_interrupted)


def _solve(solver: "CpSolver", model: "CpModel") -> tuple[str, bool]:
    """The status, and whether Ctrl-C came. The solver has its own thread, so that this one can hear it."""
    solver.parameters.catch_sigint_signal = False  # CP-SAT's handler would replace Python's for good.
    is_interrupted = False
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(solver.solve, model)
        try:
            while not running.done():
                wait([running], _SECONDS_BETWEEN_LOOKS)
        except KeyboardInterrupt:
            is_interrupted = True
        finally:
            while not running.done():  # A request to stop is lost if the solver has not yet begun.
                with contextlib.suppress(KeyboardInterrupt):
                    solver.stop_search()
                    wait([running], _SECONDS_BETWEEN_LOOKS)
    return solver.status_name(running.result()), is_interrupted


def _warn(cause: str) -> None:
    warnings.warn(f"CP-SAT failed ({cause:.100}), so the schedule is the best that annealing found", stacklevel=5)
