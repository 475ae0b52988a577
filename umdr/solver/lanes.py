"""Each machine's sequence of jobs, called its lane as in a Gantt chart. A change costs only as much as it moves.

An edit says what a lane's jobs are from some position on, as pieces of the lanes as they stand.
"""

from math import inf
from typing import Annotated, NamedTuple

import numpy as np

from umdr.jit import Record, Records, inline, item
from umdr.jit.vectors import copy_items
from umdr.solver.chains import Chain
from umdr.solver.energy import end_energy, maxima_energy
from umdr.solver.idling import Cell, best_times
from umdr.solver.model import Model, cost_of, run_on, setup_of, time_of
from umdr.support import Floats, Ints

MOST_EDITS, _MOST_PIECES = 3, 4

# The kinds of lanes, by what their cost depends on: the jobs' ends alone; anything; only the lane's own end and
# set-ups, where jobs always follow each other at once; or also idle time that is put in on purpose.
PLAIN, GENERAL, BACK_TO_BACK, IDLING = range(4)


class Lane(Record):
    """A machine's jobs are in `Lanes.cell[first:stop]`."""

    first: int
    stop: int
    free: float  # This and the next are as the move under trial would leave them.
    work: float
    accepted_work: float
    cost: float  # Only of `IDLING` lanes.


class Edit(Record):
    """From position `at` on, the lane is to hold the cells from `low` to `high` of each piece."""

    lane: int
    at: int
    pieces: int
    low: Annotated[Ints, _MOST_PIECES]
    high: Annotated[Ints, _MOST_PIECES]


class Lanes(NamedTuple):
    """After the machines' lanes come `MOST_EDITS` more, as room to work in."""

    lane: Records[Lane]
    cell: Records[Cell]
    edit: Records[Edit]
    heap: Floats  # For `best_times`.
    critical: Ints  # The positions whose jobs cost more than they must, when the lanes were loaded.
    room: int  # The cells for each lane.


def kind_of_lanes(model: Model) -> int | None:
    """The fastest kind that can serve the model, if any."""
    goal, job = model.goal, model.job
    is_additive = not (len(model.maxima) or goal["cmax"] or goal["mut"])
    if len(model.link):
        return None
    if goal["has_earliness"]:
        return IDLING if is_additive and not (goal["has_windows"] or job["missed"].any()) else None
    if not (goal["has_job_costs"] or goal["has_windows"]) and job["release"][-1] <= model.machine["ready"].min():
        return BACK_TO_BACK
    return PLAIN if is_additive and not (goal["has_windows"] or goal["has_setups"]) else GENERAL


def make_lanes(model: Model, longest: int) -> Lanes:
    """Empty lanes, with room for more than `longest` jobs on each."""
    jobs, machines = len(model.job), len(model.machine)
    room = min(jobs, max(4 * jobs // machines + 64, 2 * longest)) + 2
    lane = Lane.zeros(machines + MOST_EDITS)
    lane["first"] = room * np.arange(len(lane))
    cell, edit = Cell.zeros(room * len(lane)), Edit.zeros(MOST_EDITS)
    return Lanes(lane, cell, edit, np.empty(4 * room + 4), np.empty(jobs, int), room)


@inline
def _placed(model: Model, chain: Chain, kind: int, i: int, before: int, j: int, free: float) -> tuple[float, float]:
    """The end and the cost of job `j` as the next on machine `i`."""
    job, time, station = item(model.job, j), time_of(model, j, i), item(model.machine, i).station
    if kind == PLAIN:
        end = run_on(model, station, max(free, job.release), time, False)[1]
        return end, cost_of(job, end) + chain.work_price * time
    setup = setup_of(model, before, j, i)
    end = run_on(model, station, max(free, job.release), setup + time, kind == GENERAL)[1]
    cost = model.goal.setup * setup + chain.work_price * (setup + time)
    return end, cost if kind == BACK_TO_BACK else cost + cost_of(job, end) + maxima_energy(model, chain, j, end)


@inline
def _state_before(model: Model, lanes: Lanes, i: int, at: int) -> tuple[int, float]:
    """The job before position `at`, or -1, and when the machine is free of it."""
    if at == item(lanes.lane, i).first:
        return -1, item(model.machine, i).ready
    return item(lanes.cell, at - 1).job, item(lanes.cell, at - 1).end


@inline
def lane_end(lanes: Lanes, i: int) -> float:
    """When the lane's last job ends, or 0 if it has none."""
    lane = item(lanes.lane, i)
    return item(lanes.cell, lane.stop - 1).end if lane.stop > lane.first else 0.0


@inline
def _write_out(lanes: Lanes, edit: Edit, pieces: int, at: int) -> int:
    """Copy the edit's first pieces to the cells from `at` on, and return where they stop."""
    for piece in range(pieces):
        copy_items(lanes.cell, at, lanes.cell, edit.low[piece], edit.high[piece] - edit.low[piece])
        at += edit.high[piece] - edit.low[piece]
    return at


@inline
def change_of(model: Model, chain: Chain, kind: int, lanes: Lanes, edit: Edit, limit: float) -> float:
    """How much an edit adds to the energy, or `inf` as soon as that is sure to be over `limit`."""
    i, lane, cells = edit.lane, item(lanes.lane, edit.lane), lanes.cell
    if kind == IDLING:
        spare = item(lanes.lane, len(model.machine)).first
        copy_items(cells, spare, cells, lane.first, edit.at - lane.first)
        stop = _write_out(lanes, edit, edit.pieces, spare + edit.at - lane.first)
        return best_times(model, i, cells[spare:stop], lanes.heap) - lane.cost
    (before, free), change = _state_before(model, lanes, i, edit.at), 0.0
    for piece in range(edit.pieces):
        low, high = edit.low[piece], edit.high[piece]
        is_own, cutoff = lane.first <= low < lane.stop, limit if piece == edit.pieces - 1 else inf
        for x in range(low, high):
            cell = item(cells, x)
            free, cost = _placed(model, chain, kind, i, before, cell.job, free)
            change, before = change + cost - cell.cost, cell.job
            # The rest of a piece of the same lane costs what it did, once a job ends as before.
            if is_own & ((free == cell.end) | (kind == BACK_TO_BACK)):
                last = item(cells, high - 1)
                free, before = last.end + (free - cell.end), last.job
                break
            if (change > cutoff) & (free > cell.end):
                return inf
    if kind != PLAIN:
        lane.free = free if before >= 0 else 0.0
        if model.goal.cmax:
            change += end_energy(model, chain, i, lane.free) - end_energy(model, chain, i, lane_end(lanes, i))
    return change


@inline
def retime(model: Model, chain: Chain, kind: int, lanes: Lanes, i: int, at: int, settled: int) -> None:
    """Bring a lane's cells up to date from `at`; from `settled` on they are in their old order."""
    lane = item(lanes.lane, i)
    if kind == IDLING:
        lane.cost = best_times(model, i, lanes.cell[lane.first : lane.stop], lanes.heap)
        return
    before, free = _state_before(model, lanes, i, at)
    for x in range(at, lane.stop):
        cell = item(lanes.cell, x)
        free, cell.cost = _placed(model, chain, kind, i, before, cell.job, free)
        if (x >= settled) & (free == cell.end):
            return
        cell.end, before = free, cell.job


@inline
def carry_out(model: Model, chain: Chain, kind: int, lanes: Lanes, edits: int) -> None:
    """Make the edits, whose last piece is always their lane's own tail."""
    for e in range(edits):
        spare = item(lanes.lane, len(model.machine) + e)
        spare.stop = _write_out(lanes, lanes.edit[e], lanes.edit[e].pieces - 1, spare.first)
    for e in range(edits):
        edit, spare = lanes.edit[e], item(lanes.lane, len(model.machine) + e)
        lane, tail = item(lanes.lane, edit.lane), edit.low[edit.pieces - 1]
        settled = edit.at + spare.stop - spare.first
        if tail != settled:
            copy_items(lanes.cell, settled, lanes.cell, tail, lane.stop - tail)
        copy_items(lanes.cell, edit.at, lanes.cell, spare.first, settled - edit.at)
        lane.stop += settled - tail
        retime(model, chain, kind, lanes, edit.lane, edit.at, settled)
