"""Downtime: windows, known in advance, in which a machine does no work."""

from collections.abc import Mapping, Sequence

import numpy as np

from umdr.problem.constraints.labels import ByKey, Labels, Row, rows_of
from umdr.support import MAX_VALUE, Floats, float_array, frozen

Downtime = Sequence[Row] | Floats | Sequence[Sequence[Row]] | ByKey[Sequence[Row]]


def checked_downtime(given: Downtime, machines: Labels) -> Floats | None:
    """Rows of machine, start and end: sorted, and merged where they touch. `None` if no time is left."""
    rows: object = given
    if isinstance(given, Mapping) or any(len(row) == 0 or np.ndim(row[0]) for row in rows_of("downtime", given)):
        by_machine = machines.entries("downtime", given)
        rows = [(machine, *window) for machine, windows in by_machine for window in rows_of("downtime", windows)]
    merged: list[list[float]] = []
    for machine, start, end in sorted(_window(row, machines) for row in rows_of("downtime", rows)):
        if merged and merged[-1][0] == machine and start <= merged[-1][2]:
            merged[-1][2] = max(merged[-1][2], end)
        elif end > start:
            merged.append([machine, start, end])
    return frozen(np.array(merged, float)) if merged else None


def _window(row: Row, machines: Labels) -> tuple[int, float, float]:
    if len(row) != 3:
        raise ValueError(f"a downtime window needs a machine, a start and an end, not {tuple(row)}")
    machine = machines.index(row[0], "downtime")
    start, end = float_array(f"downtime of {machines(machine)}", row[1:]).tolist()
    if not 0 <= start <= end <= MAX_VALUE:
        why = "ends before it starts" if end < start else f"must lie from 0 to {MAX_VALUE:g}"
        raise ValueError(f"downtime of {machines(machine)} from {start:g} to {end:g} {why}")
    return machine, start, end
