"""The default solver: runs of simulated annealing, as many as the budget holds, on all workers."""

import itertools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from random import Random

import numpy as np

from umdr.solver import reordering
from umdr.solver.annealing import ANNEALERS
from umdr.solver.chains import MAKESPAN, MOST_MAXIMA, Chain, Ranking
from umdr.solver.incumbent import Incumbent
from umdr.solver.lanes import IDLING, kind_of_lanes, make_lanes
from umdr.solver.model import NEVER, Model
from umdr.solver.plans import UP_TO_DUE, Plan, make_timetable, score_of
from umdr.support import Floats, checkpoint, parallel_map, work_clock

# Temperatures and widths are in the cost of delaying a usual job by its own length.
_HOT, _COLD = 0.7, 0.005
_WIDE, _NARROW = 6.0, 0.15
_MOVES_A_PAIR = 8  # A usual run's length. Many short runs do better than a long one.
_MOVES_TO_SETTLE = 150  # With fewer moves a job, a run starts cooler.
_STAGES = 100


def _rank_machines(times: Floats) -> Ranking:
    """By the job's time against the machine's usual one."""
    allowed, sample = times < np.inf, times[:: 1 + len(times) // 2000]
    usual = sample.sum(axis=0, where=sample < np.inf) / np.maximum((sample < np.inf).sum(axis=0), 1)
    table = np.empty((len(times), times.shape[1] + 1), np.int16)
    table[:, 0], table[:, 1:] = allowed.sum(axis=1), np.argsort(times / (usual + (usual == 0)), axis=1)
    return table


def _units(model: Model, plan: Plan) -> tuple[float, float, Floats]:
    """The cost of delaying a usual job by its own length; that length; and that cost in each maximum."""
    goal, job, timetable, maxima = model.goal, model.job, make_timetable(model), len(model.maxima)
    score_of(model, plan, timetable)
    length = timetable.job["setup"].mean() + timetable.machine["work"].sum() / len(job) or 1.0
    widths = np.ones(MOST_MAXIMA)
    widths[:maxima] = [length * np.median(own["weight"][own["date"] < NEVER].tolist() or 1) for own in model.maxima]
    widths[MAKESPAN] = length * goal["cmax"]
    unit = length * ((job["flow"] + job["tardy"] + job["early"]).mean() + goal["setup"] * 0.3)
    unit += 0.5 * job["missed"].mean() + 0.1 * goal["mut"] * length / (timetable.job["end"].max() or 1.0)
    unit += 0.7 * (widths[:maxima].sum() + widths[MAKESPAN]) / len(model.machine)
    return unit or 1.0, length, widths


@dataclass
class _Run:
    """One cooling of a plan. It goes in stages, each a call of a kernel at one temperature."""

    plan: Plan
    moves_left: float
    hot: float
    wide: float = _WIDE
    prices_work: bool = True
    skipped: float = 0.0  # The share of the cooling that it leaves out, at the hot end.
    progress: float = 0.0  # The share of its moves that it has made.


class _Annealing:
    """What the runs on one instance share."""

    def __init__(self, best: Incumbent, seed: int) -> None:
        model = best.model
        self.best, self.seed, self.start = best, seed, best.plan.copy()
        self.kind, self.ranking, self.jobs = kind_of_lanes(model), _rank_machines(model.times), len(model.job)
        self.unit, self.length, self.widths = _units(model, self.start)
        # Where jobs queue, a move delays many of them.
        self.hot = _HOT * (1 + max(best.score - best.bound, 0) / self.jobs / self.unit) ** 0.5
        self.usual_moves = _MOVES_A_PAIR * (self.jobs + 10) ** 2 * (1 + self.jobs // 50)
        if self.kind is None and model.goal["has_earliness"]:
            self.start["delay"] = UP_TO_DUE
        # In one stage, which must stay short even if every move times a whole lane.
        lane = self.jobs / len(model.machine)
        self.most_moves = max(20, 2e6 / (20 + {None: self.jobs, IDLING: 3 * lane}.get(self.kind, lane / 10)))
        self.is_counted = best.budget.evaluations < math.inf
        # With a count, the runs are the same for any number of workers.
        self.runs = max(2, math.ceil(best.budget.evaluations / self.usual_moves)) if self.is_counted else math.inf
        self.numbers = itertools.count()

    def work(self, _: int) -> None:
        """Take on runs until none is needed."""
        speed = 0.0
        while (number := next(self.numbers)) < self.runs and not self.best.is_settled(number + 1):
            speed = self._cool(number, speed)

    def _draw_run(self, number: int, rng: Random) -> _Run:
        """No one setting suits all instances, so runs after the first two vary, and some reheat the best plan."""
        moves = (self.best.budget.evaluations + number) // self.runs if self.is_counted else self.usual_moves
        run = _Run(self.start.copy(), moves, self.hot)
        if number < 2:
            return run
        run.hot *= 3 ** rng.uniform(-0.5, 1)
        run.prices_work = rng.choice([False, True])
        run.wide *= 30 ** -rng.random()
        if not self.is_counted:
            run.moves_left = math.ceil(moves * 16 ** (0.25 - rng.random()))
            if rng.random() < (0.25 if self.best.model.goal["cmax"] else 0.75):
                run.plan, run.skipped = self.best.plan.copy(), rng.uniform(0.1, 0.5)
                run.moves_left //= 4
        return run

    def _next_stage(self, run: _Run, speed: float) -> tuple[int, float]:
        """Its moves, and how far it has cooled, from 0 to 1. A run is fitted to the time that is left."""
        if not (speed or self.is_counted):  # A short, cold stage measures the speed.
            return math.ceil(min(500, self.most_moves)), 1.0
        left = run.moves_left if self.is_counted else min(run.moves_left, speed * self.best.budget.seconds_left + 1)
        if run.progress == 0:
            run.skipped = max(run.skipped, 1 - math.log(max(left / self.jobs, 1), _MOVES_TO_SETTLE))
        moves = min(max(left / (1 - run.progress) / _STAGES, 2 * self.jobs, 1000), self.most_moves, left)
        run.progress += (1 - run.progress) * moves / left
        return math.ceil(moves), run.skipped + (1 - run.skipped) * run.progress

    def _kernel(self, chain: Chain, plan: Plan, found: Plan) -> Callable[[], None]:
        """What makes the chain's moves on `plan`, and keeps the best plan in `found`."""
        model = self.best.model._replace(machine=self.best.model.machine.copy())
        shared = model, chain, self.ranking, make_timetable(model), plan, found
        if self.kind is None:
            return partial(reordering.anneal, *shared, plan.copy())
        return partial(ANNEALERS[self.kind], *shared, make_lanes(model, np.bincount(plan["machine"]).max()))

    def _cool(self, number: int, speed: float) -> float:
        """Do one run. Takes and returns the moves a second, which are 0 until they have been measured."""
        rng = Random(f"{self.seed} {number}")
        run, chain = self._draw_run(number, rng), Chain.zeros(1)[0]
        chain["seed"], chain["best"], chain["target"] = rng.getrandbits(64), np.inf, self.best.target
        chain["focus"] = 0.4 if self.jobs > 200 else 0.1
        make_moves = self._kernel(chain, run.plan, found := run.plan.copy())
        while run.progress < 1 and run.moves_left > 0 and not self.best.is_settled(number + 1):
            checkpoint()
            moves, cooled = self._next_stage(run, speed)
            chain["moves"], chain["temperature"] = moves, self.unit * run.hot * (_COLD / run.hot) ** cooled
            chain["work_price"] = chain["temperature"] / self.length if run.prices_work else 0.0
            chain["width"] = self.widths * run.wide * (_NARROW / run.wide) ** cooled
            began = work_clock()
            make_moves()
            self.best.offer(found, chain["best"], number + 1, moves)
            measured = moves / max(work_clock() - began, 1e-6)
            speed = 0.7 * (speed or measured) + 0.3 * measured
            run.moves_left -= moves
        return speed


def anneal(best: Incumbent, starts: Iterable[Plan], seed: int, workers: int) -> None:
    """Offer `best` the plans to start from, and improve it until its budget is spent or it meets its bound."""
    for plan in starts:
        best.offer(plan)
        if best.is_optimal:
            return
    checkpoint()
    parallel_map(_Annealing(best, seed).work, range(workers), workers)
