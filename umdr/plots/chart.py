"""Gantt charts."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from umdr.plots.bars import Bars
from umdr.problem.arguments import Floats
from umdr.problem.schedule import Schedule

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ON_TIME, LATE = "#3b7bb4", "#d1541c"  # Distinct under colour blindness too.
_INCHES_A_LETTER = 0.068
_MOST_MACHINE_LABELS = 40


def gantt(schedule: Schedule | Bars, title: str = "", size: tuple[float, float] | None = None) -> "Figure":
    """A Matplotlib figure of `size` inches, with late jobs marked and names where they fit."""
    from matplotlib.figure import Figure

    bars = Bars.of(schedule)
    rows, (first, last) = len(bars.machine_names), bars.span
    size = size or (11, min(1.6 + 0.42 * rows, 12))
    figure = Figure(size, dpi=100, layout="constrained")
    axes = figure.add_subplot()
    inches = (bars.end - bars.start) / (last - first) * (size[0] - 1.5)
    for label, colour, which in ("on time", ON_TIME, ~bars.late), ("late", LATE, bars.late):
        edges = np.where(inches[which] > 0.04, 0.7, 0.0)  # An outline would hide a thin bar.
        label = label if bars.instance.due is not None else "job"
        _boxes(
            axes,
            bars.machine[which],
            bars.start[which],
            bars.end[which],
            label,
            fc=colour,
            ec="white",
            lw=edges,
        )
    for bar in np.flatnonzero(inches > _INCHES_A_LETTER).tolist() if size[1] / rows > 0.2 else ():
        if inches[bar] > _INCHES_A_LETTER * (len(name := bars.name(bar)) + 0.5):
            middle = (bars.start[bar] + bars.end[bar]) / 2
            style: Any = {"ha": "center", "va": "center_baseline", "color": "white", "size": 7.5}
            axes.text(middle, bars.machine[bar], name, parse_math=False, in_layout=False, **style)
    if bars.clock is not None:
        axes.axvline(bars.clock, color="black", lw=1, label="now")
    ticks = range(0, rows, -(-rows // _MOST_MACHINE_LABELS))
    axes.set_yticks(ticks, [bars.machine_names[row][:30] for row in ticks], parse_math=False)
    margin = (last - first) / 200
    axes.set(xlim=(first - margin, last + margin), ylim=(rows - 0.5, -0.5), xlabel="time")
    axes.set_title(title, loc="left", parse_math=False)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=5, frameon=False, borderaxespad=0)
    return figure


def _boxes(axes: Any, row: Any, start: Floats, end: Floats, label: str, **style: Any) -> None:
    from matplotlib.collections import PolyCollection

    if len(row):
        corners: Any = np.array(
            [[start, row - 0.38], [end, row - 0.38], [end, row + 0.38], [start, row + 0.38]]
        )
        axes.add_collection(PolyCollection(corners.transpose(2, 0, 1), label=label, **style))


def as_pixels(schedule: Schedule | Bars) -> NDArray[np.uint8]:
    """The chart as 400 × 800 × RGB. Every frame has this size, so that frames make a video."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    canvas = FigureCanvasAgg(gantt(schedule, size=(8, 4)))
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[..., :3].copy()
