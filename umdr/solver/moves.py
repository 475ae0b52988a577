"""Random moves on lanes: shifts, swaps, and a job that pushes another on to a third machine."""

from math import inf

from umdr.jit import inline, item
from umdr.jit.vectors import sign_bits
from umdr.solver.chains import Chain, Ranking, draw, draw_below, draw_machine, draw_offset
from umdr.solver.lanes import Edit, Lane, Lanes, lane_end
from umdr.solver.model import JobCost, Model, time_of


@inline
def _position_near(chain: Chain, lanes: Lanes, lane: Lane, moment: float) -> int:
    """A position near that of the lane's first job to end at `moment` or later."""
    low, count = lane.first, lane.stop - lane.first
    while count > 1:
        half = count >> 1
        low += half & sign_bits(item(lanes.cell, low + half - 1).end - moment)
        count -= half
    low += count and item(lanes.cell, low).end < moment
    if draw(chain) < 0.6:
        low += draw_offset(chain, (lane.stop - lane.first) // 2)
    return min(max(low, lane.first), lane.stop)


@inline
def _draw_position(model: Model, chain: Chain, lanes: Lanes) -> tuple[int, int]:
    """A lane and a position: any, or one at or before a critical job, on its lane or at that time on another."""
    a = draw_below(chain, len(model.machine))
    lane = item(lanes.lane, a)
    if not (chain.critical and draw(chain) < chain.focus):
        return a, lane.first + draw_below(chain, lane.stop - lane.first)
    x = item(lanes.critical, draw_below(chain, chain.critical))
    if draw(chain) < 0.3:
        return a, _position_near(chain, lanes, lane, item(lanes.cell, x).end) - 1
    return x // lanes.room, x - abs(draw_offset(chain, 4))


@inline
def _draw_end(chain: Chain, job: JobCost, end: float, last: float) -> float:
    """When a job that moves might end: as now, by its due date, at any time, or after the lane's `last`."""
    style = draw(chain)
    if style < 0.65:
        return end
    latest = min(job.due, 2 * end - job.release) if style < 0.85 and job.due > job.release else last
    return job.release + (latest - job.release) * draw(chain) * 1.2


@inline
def _piece(edit: Edit, number: int, low: int, high: int) -> None:
    edit.low[number], edit.high[number], edit.pieces = low, high, number + 1


@inline
def _exchange(lanes: Lanes, e: int, i: int, out: int, leaving: int, at: int, source: int, coming: int) -> None:
    """Lane `i` loses `leaving` jobs from `out` on, and gains `coming` from `source` on before `at`."""
    edit, stop = item(lanes.edit, e), item(lanes.lane, i).stop
    edit.lane, edit.at = i, min(out, at)
    if at < out:
        _piece(edit, 0, source, source + coming)
        _piece(edit, 1, at, out)
        _piece(edit, 2, out + leaving, stop)
    elif at <= out + leaving:
        _piece(edit, 0, source, source + coming)
        _piece(edit, 1, out + leaving, stop)
    else:
        _piece(edit, 0, out + leaving, at)
        _piece(edit, 1, source, source + coming)
        _piece(edit, 2, at, stop)


@inline
def _may_run(model: Model, lanes: Lanes, first: int, count: int, i: int) -> bool:
    """Whether the jobs in `count` cells from `first` on may all run on machine `i`."""
    total = 0.0
    for x in range(first, first + count):
        total += time_of(model, item(lanes.cell, x).job, i)
    return total < inf


@inline
def propose(model: Model, chain: Chain, lanes: Lanes, ranking: Ranking) -> int:
    """Write a move into the lanes' edits, and return how many it has: 0 if the draw was of no use.

    `count` jobs go from position `x` of lane `a` to `y` of lane `b`. They may push `back` jobs from `z` to lane `c`.
    """
    a, x = _draw_position(model, chain, lanes)
    own = item(lanes.lane, a)
    if not own.first <= x < own.stop:
        return 0
    cell, style = item(lanes.cell, x), draw(chain)
    job, b = item(model.job, cell.job), draw_machine(chain, ranking, cell.job)
    other, count = item(lanes.lane, b), 1 + ((draw(chain) < 0.15) & (x + 1 < own.stop))
    moment = _draw_end(chain, job, cell.end, lane_end(lanes, b))
    y = _position_near(chain, lanes, other, moment)
    if a == b:
        if y == x:
            y = min(max(x + 1 + draw_offset(chain, own.stop - own.first), own.first), own.stop)
        if style < 0.6:
            _exchange(lanes, 0, a, x, count, y, x, count)
            return not x <= y <= x + count
        low, high, edit = min(x, y), max(x, y), item(lanes.edit, 0)
        edit.lane, edit.at = a, low
        _piece(edit, 0, high, high + 1)
        _piece(edit, 1, low + 1, high)
        _piece(edit, 2, low, low + 1)
        _piece(edit, 3, high + 1, own.stop)
        return low < high < own.stop
    if not _may_run(model, lanes, x + 1, count - 1, b):
        return 0
    if style < 0.3 or other.stop == other.first:
        _exchange(lanes, 0, a, x, count, x, x, 0)
        _exchange(lanes, 1, b, y, 0, y, x, count)
        return 2 * (other.stop - other.first + count <= lanes.room)
    z = min(y if draw(chain) < 0.6 else _position_near(chain, lanes, other, moment), other.stop - 1)
    pushed = item(lanes.cell, z)
    c = a if style < 0.55 else draw_machine(chain, ranking, pushed.job)
    back = 1 + ((draw(chain) < 0.1) & (z + 1 < other.stop))
    third = item(lanes.lane, c)
    longest = max(other.stop - other.first, third.stop - third.first)
    if c == b or longest + 2 > lanes.room or not _may_run(model, lanes, z, back, c):
        return 0
    at = x if c == a and draw(chain) < 0.5 else _position_near(chain, lanes, third, pushed.end)
    _exchange(lanes, 0, a, x, count, at if c == a else x, z, back * (c == a))
    _exchange(lanes, 1, b, z, back, y, x, count)
    _exchange(lanes, 2, c, at, 0, at, z, back)
    return 2 + (c != a)
