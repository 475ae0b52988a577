"""When a job would start and end on a machine. The simulator, the terminals and the solver all ask here."""

from math import inf
from typing import NamedTuple

from numpy.typing import NDArray

from umdr.engine.randomness import chance
from umdr.jit import Record, Records, inline, item
from umdr.jit.vectors import Index
from umdr.problem import ROUNDING
from umdr.support import Floats

# What interrupts work: nothing, the windows of downtime, or those and the breakdowns that no policy knows.
NO_STOPS, KNOWN_STOPS, ALL_STOPS = range(3)


class Window(Record):
    """A time in which a machine is down."""

    start: float
    end: float


class Constraints(NamedTuple):
    """The constraints' tables. A shop without set-ups has a single 0, and one without downtime a window at `inf`."""

    setups: Floats  # Rows by the next job's family: each machine's matrix, then the rows for their first jobs.
    windows: Records[Window]  # Each machine's, in order, closed by one at `inf`.
    neighbours: NDArray[Index]  # The jobs' successors and predecessors.


class Station(Record):
    """Where a machine stands in the `Constraints`, and its breakdowns."""

    setup_row: int  # The row for its next job.
    setup_matrix: int
    families: int
    window: int  # Its first window that may not be over.
    last_window: int
    down_at: float  # Its present or next breakdown.
    up_at: float
    breakdowns: int  # How many have been drawn.
    mtbf: float
    mttr: float
    seed: int
    index: int


@inline
def setup_time(constraints: Constraints, row: int, family: int) -> float:
    """The set-up for a job of this family, on a machine that is at this row."""
    return item(constraints.setups, row + family)


@inline
def setup_row_after(station: Station, family: int) -> int:
    """The row at which a job of this family leaves its machine."""
    return station.setup_matrix + family * station.families


@inline
def first_window(constraints: Constraints, station: Station, moment: float) -> int:
    """The machine's first window that ends after `moment`."""
    low = station.window
    count = 1 if item(constraints.windows, low).end > moment else station.last_window - low + 1
    while count > 1:  # The number of rounds does not depend on the moment, so the processor predicts it.
        half = count >> 1
        low += half if item(constraints.windows, low + half - 1).end <= moment else 0
        count -= half
    return low


@inline
def pass_windows(constraints: Constraints, station: Station, moment: float) -> None:
    """Move the station on to that window for good, where time only rises."""
    while item(constraints.windows, station.window).end <= moment:
        station.window += 1


@inline
def breakdown_after(station: Station, number: int, since: float) -> tuple[float, float]:
    """The start and end of the machine's breakdown with this number, if the one before it ended at `since`."""
    down_at = since + chance.spell(station.seed, chance.UP, station.index, number, station.mtbf)
    return down_at, down_at + chance.spell(station.seed, chance.REPAIR, station.index, number, station.mttr)


@inline
def start_and_end(
    constraints: Constraints, station: Station, earliest: float, work: float, stops: int
) -> tuple[float, float]:
    """Of finite `work`, its set-up included, that may begin at `earliest`. It starts in no stop, and pauses in each.

    Callers pass a constant for `stops` where they can, and the compiler then drops what they do not need.
    """
    if stops == NO_STOPS:
        return earliest, earliest + work
    moment, start, at = earliest, inf, first_window(constraints, station, earliest)
    if stops == KNOWN_STOPS and earliest + work < item(constraints.windows, at).start:
        return earliest, earliest + work
    down_at, up_at, number = station.down_at, station.up_at, station.breakdowns
    while True:
        window = item(constraints.windows, at)
        is_breakdown = stops == ALL_STOPS and down_at <= window.start
        stop, resume = (down_at, up_at) if is_breakdown else (window.start, window.end)
        if moment < stop:
            start = min(start, moment)
            if (moment + work) * (1 - ROUNDING) <= stop:
                return start, moment + work
            work -= stop - moment
        moment = max(moment, resume)
        if is_breakdown:
            down_at, up_at = breakdown_after(station, number, up_at)
            number += 1
        else:
            at += 1


@inline
def latest_start(constraints: Constraints, station: Station, end: float, work: float, stops: int) -> float:
    """The reverse of `start_and_end`, for known stops: when `work` must start to end by `end`."""
    if stops != NO_STOPS:
        windows, at = constraints.windows, first_window(constraints, station, end)
        end = min(end, windows[at].start)
        while at > station.window and end - work < windows[at - 1].end:
            at -= 1
            work, end = work - (end - windows[at].end), windows[at].start
    return end - work
