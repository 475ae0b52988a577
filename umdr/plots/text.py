"""A schedule as text."""

import numpy as np

from umdr.plots.bars import Bars
from umdr.problem import Schedule

_LATEST_SHOWN = 8


def _as_word(bars: Bars, bar: int) -> str:
    return f"{bars.name(bar)}[{bars.start[bar]:.10g}-{bars.end[bar]:.10g}]{'!' if bars.late[bar] else ''}"


def as_text(schedule: Schedule | Bars) -> str:
    """A line a machine, with its latest jobs as `name[start-end]`. Late jobs have a `!`."""
    bars = Bars.of(schedule)
    when = "" if bars.clock is None else f"time {bars.clock:.10g}: "
    lines = [f"{when}{len(bars.job)} jobs started, {bars.late.sum()} late"]
    width = max(map(len, bars.machine_names))
    for machine, name in enumerate(bars.machine_names):
        own = np.flatnonzero(bars.machine == machine)
        cells = [_as_word(bars, bar) for bar in own[-_LATEST_SHOWN:]]
        margin = f"{name:{width}} | ..." if len(own) > _LATEST_SHOWN else f"{name:{width}} |"
        lines.append(" ".join([margin, *cells]))
    return "\n".join(lines)
