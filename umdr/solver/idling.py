"""The best idle times for one machine's jobs in a fixed order, when earliness counts.

Less the work up to it, a job's end may never be below the previous one's, so this is an isotonic
regression. A heap holds the kinks of the cost so far (Garey, Tarjan and Wilfong's method, with weights).
"""

from math import inf

from umdr.jit import Record, Records, inline, item, routine
from umdr.solver.model import Model, cost_of, setup_of, time_of
from umdr.support import Floats


class Cell(Record):
    """A job at its position on a machine."""

    end: float
    cost: float  # What it adds to the energy.
    job: int


@inline
def _push(heap: Floats, size: int, place: float, weight: float) -> int:
    """Pairs of place and weight from index 2 on, with the largest place first."""
    at = size + 2
    while at > 2:
        parent = at // 4 * 2
        if item(heap, parent) >= place:
            break
        heap[at], heap[at + 1], at = item(heap, parent), item(heap, parent + 1), parent
    heap[at], heap[at + 1] = place, weight
    return size + 2


@inline
def _pop(heap: Floats, size: int) -> int:
    place, weight, at = item(heap, size), item(heap, size + 1), 2
    while 2 * at < size:
        child = 2 * at
        child += 2 * (child + 2 < size and item(heap, child + 2) > item(heap, child))
        if item(heap, child) <= place:
            break
        heap[at], heap[at + 1], at = item(heap, child), item(heap, child + 1), child
    heap[at], heap[at + 1] = place, weight
    return size - 2


@routine
def best_times(model: Model, i: int, cells: Records[Cell], heap: Floats) -> float:
    """Give the cells their best ends, and return the total cost."""
    size, before, work, floor, total = 0, -1, 0.0, model.machine[i].ready, 0.0
    for x in range(len(cells)):
        cell = item(cells, x)
        job, setup = item(model.job, cell.job), setup_of(model, before, cell.job, i)
        floor = max(floor, job.release - work)
        work += setup + time_of(model, cell.job, i)
        total += model.goal.setup * setup
        slope = job.tardy + job.flow
        if job.due - work > floor and job.early + job.tardy > 0:
            size = _push(heap, size, job.due - work, job.early + job.tardy)
        while size and item(heap, 2) > floor and item(heap, 3) <= slope:
            slope -= item(heap, 3)
            size = _pop(heap, size)
        if size and item(heap, 2) > floor:
            heap[3] -= slope
        else:
            size = 0
        # Until the pass backwards, a cell holds its end less the work up to it, and that work.
        cell.end, cell.cost, before = item(heap, 2) if size else floor, work, cell.job
    shift = inf
    for x in range(len(cells) - 1, -1, -1):
        cell = item(cells, x)
        shift = min(shift, cell.end)
        cell.end = shift + cell.cost
        total += cost_of(item(model.job, cell.job), cell.end)
    return total
