"""Simulated annealing on lanes. `kind_of_lanes` says which models it serves."""

from collections.abc import Callable
from math import inf

from umdr.jit import inline, item, kernel, routine
from umdr.jit.vectors import copy_items
from umdr.solver.chains import Chain, Ranking, draw_threshold
from umdr.solver.energy import fit_smooth_maxima, maxima_energy
from umdr.solver.lanes import BACK_TO_BACK, GENERAL, IDLING, PLAIN, Lanes, carry_out, change_of, lane_end, retime
from umdr.solver.model import Model, cost_of, latest_start_on, setup_of, time_of
from umdr.solver.moves import propose
from umdr.solver.plans import AT_ONCE, Plan, Timetable, spread_cost, time_plan


@routine
def _true_score(model: Model, plan: Plan, timetable: Timetable) -> float:
    """It is seldom needed here, so it stays a call and is compiled once for all kinds of lanes."""
    return time_plan(model, plan, timetable)


@inline
def _load(model: Model, chain: Chain, kind: int, lanes: Lanes, plan: Plan) -> None:
    """Fill the lanes from a plan, and note the critical positions."""
    chain.critical = 0
    for i in range(len(model.machine)):
        lanes.lane[i].stop, lanes.lane[i].work = lanes.lane[i].first, 0.0
    for place in range(len(plan)):
        entry, lane = plan[place], lanes.lane[plan[place].machine]
        lanes.cell[lane.stop].job = entry.job
        lane.stop, lane.work = lane.stop + 1, lane.work + time_of(model, entry.job, entry.machine)
    for i in range(len(model.machine)):
        lane = lanes.lane[i]
        retime(model, chain, kind, lanes, i, lane.first, lane.stop)
        lane.free, lane.accepted_work = lane_end(lanes, i), lane.work
        for x in range(lane.first, lane.stop):
            j, end = lanes.cell[x].job, lanes.cell[x].end
            excess = cost_of(model.job[j], end) - cost_of(model.job[j], model.job[j].release + model.job[j].pmin)
            lanes.critical[chain.critical] = x
            chain.critical += excess + maxima_energy(model, chain, j, end) > 1e-3 * chain.temperature


@inline
def _store(model: Model, chain: Chain, kind: int, lanes: Lanes, timetable: Timetable, plan: Plan, best: Plan) -> None:
    """Write the lanes to `plan`, and to `best` too if their true score is the best so far."""
    place = 0
    for i in range(len(model.machine)):
        before = -1
        for x in range(lanes.lane[i].first, lanes.lane[i].stop):
            entry, j = plan[place], lanes.cell[x].job
            entry.job, entry.machine, entry.delay, entry.not_before = j, i, AT_ONCE, 0.0
            if kind == IDLING:
                work = setup_of(model, before, j, i) + time_of(model, j, i)
                entry.not_before = latest_start_on(model, i, lanes.cell[x].end, work)
            before, place = j, place + 1
    score = _true_score(model, plan, timetable)
    if score < chain.best:
        chain.best = score
        copy_items(best, 0, plan, 0, len(plan))


@inline
def _spread(model: Model, lanes: Lanes, edits: int) -> float:
    """The cost of uneven work, with the edits made. Lanes note the work that they would then have."""
    for e in range(edits):
        edit = lanes.edit[e]
        for piece in range(edit.pieces):
            source = edit.low[piece] // lanes.room
            if source != edit.lane:
                for x in range(edit.low[piece], edit.high[piece]):
                    lanes.lane[edit.lane].work += time_of(model, lanes.cell[x].job, edit.lane)
                    lanes.lane[source].work -= time_of(model, lanes.cell[x].job, source)
    last = 0.0
    for i in range(len(model.machine)):
        last = max(last, lanes.lane[i].free)
    return spread_cost(model, lanes.lane, last)  # type: ignore[arg-type]  # Lanes have `work` too.


def _annealer(kind: int) -> Callable[..., None]:
    """A kernel for each kind of lane, so that each loses no time on what it does not have."""

    @kernel
    def anneal(
        model: Model, chain: Chain, ranking: Ranking, timetable: Timetable, plan: Plan, best: Plan, lanes: Lanes
    ) -> None:
        jobs, balances = len(plan), kind != PLAIN and model.goal.mut > 0
        is_smooth = kind != PLAIN and len(model.maxima) + model.goal.cmax > 0
        _true_score(model, plan, timetable)
        fit_smooth_maxima(model, chain, timetable)
        _load(model, chain, kind, lanes, plan)
        imbalance = _spread(model, lanes, 0)
        # Energy is counted from here. The true score is looked at on a new low, if that is not too
        # dear, and now and then where it is not the energy.
        energy, low, unchecked, moves = 0.0, 0.0, 0, 0
        while moves < chain.moves and chain.best > chain.target:
            edits = propose(model, chain, lanes, ranking)
            moves, unchecked = moves + 1, unchecked + 1
            if not edits:
                continue
            limit, change, new_imbalance = draw_threshold(chain), 0.0, 0.0
            for e in range(edits):
                cutoff = limit - change if e == edits - 1 and not balances else inf
                change += change_of(model, chain, kind, lanes, item(lanes.edit, e), cutoff)
            if balances:
                new_imbalance = _spread(model, lanes, edits)
                change += new_imbalance - imbalance
            is_taken = change <= limit
            if is_taken:
                carry_out(model, chain, kind, lanes, edits)
                energy, imbalance = energy + change, new_imbalance
            for e in range(edits if balances else 0):
                lane = lanes.lane[lanes.edit[e].lane]
                lane.work = lane.accepted_work = lane.work if is_taken else lane.accepted_work
                lane.free = lane_end(lanes, lanes.edit[e].lane)
            if (energy < low and unchecked * 4 > jobs - 100) or (is_smooth and is_taken and unchecked > jobs):
                low, unchecked = min(low, energy - 1e-6 * chain.temperature), 0
                _store(model, chain, kind, lanes, timetable, plan, best)
        _store(model, chain, kind, lanes, timetable, plan, best)

    return anneal


ANNEALERS = {kind: _annealer(kind) for kind in (PLAIN, GENERAL, BACK_TO_BACK, IDLING)}
