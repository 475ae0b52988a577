"""Gantt charts."""

from datetime import UTC, timedelta, timezone
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from umdr.plots.bars import Bars
from umdr.problem import Schedule
from umdr.problem.calendar import SECONDS, instant, zone_of
from umdr.support import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Distinct under colour blindness too.
ON_TIME, LATE, SETUP, DOWN = "#3b7bb4", "#d1541c", "#f0c453", "#dcdcdc"
_INCHES_A_LETTER = 0.068
_MOST_MACHINE_LABELS = 40


def gantt(schedule: Schedule | Bars, title: str = "", size: tuple[float, float] | None = None) -> "Figure":
    """Draw a Gantt chart, with late jobs, set-ups and downtime marked, and the jobs' names where they fit.

    Args:
        schedule: what to draw.
        title: the text above the chart.
        size: width and height in inches. Default: 11 wide, and as high as the machines need.

    Returns:
        A Matplotlib figure, which no window shows. Save it with its `savefig`.
    """
    from matplotlib.figure import Figure

    bars = Bars.of(schedule)
    rows, (first, last) = len(bars.machine_names), bars.span
    size = size or (11, min(1.6 + 0.42 * rows, 12))
    figure = Figure(size, dpi=100, layout="constrained")
    axes = figure.add_subplot()
    inches_a_unit = (size[0] - 1.5) / (last - first)
    _draw_bars(axes, bars, (bars.end - bars.start) * inches_a_unit)
    if size[1] / rows > 0.2:
        _draw_names(axes, bars, inches_a_unit)
    if bars.clock is not None:
        axes.axvline(bars.clock, color="black", lw=1, label="now")
    ticks = range(0, rows, -(-rows // _MOST_MACHINE_LABELS))
    axes.set_yticks(ticks, [bars.machine_names[row][:30] for row in ticks], parse_math=False)
    margin = (last - first) / 200
    axes.set(xlim=(first - margin, last + margin), ylim=(rows - 0.5, -0.5), xlabel=bars.instance.unit or "time")
    if bars.instance.origin:
        _show_dates(axes, bars)
    axes.set_title(title, loc="left", parse_math=False)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=5, frameon=False, borderaxespad=0)
    return figure


def _draw_bars(axes: "Axes", bars: Bars, inches: Floats) -> None:
    from matplotlib.collections import PolyCollection

    def add(label: str, row: Floats, start: Floats, end: Floats, low: float = -0.38, **style: object) -> None:
        if len(row):
            corners = np.array([[start, row + low], [end, row + low], [end, row + 0.38], [start, row + 0.38]])
            axes.add_collection(PolyCollection(corners.transpose(2, 0, 1), label=label, **style))  # type: ignore[arg-type]

    rows, on_time = bars.machine.astype(float), "job" if bars.instance.due is None else "on time"
    for label, colour, which in (on_time, ON_TIME, ~bars.late), ("late", LATE, bars.late):
        edges = np.where(inches[which] > 0.04, 0.7, 0.0)  # An outline would hide a thin bar.
        add(label, rows[which], bars.start[which], bars.end[which], fc=colour, ec="white", lw=edges)
    which = bars.setup_end > bars.start
    # Among thousands of jobs, set-ups at full height would hide which are late.
    low = 0.24 if len(inches) and np.median(inches) < 0.04 else -0.38
    add("set-up", rows[which], bars.start[which], bars.setup_end[which], low, fc=SETUP, lw=0)
    add("downtime", *bars.stops_in_view.T, fc=DOWN, ec="#999999", lw=0, hatch="////")


def _draw_names(axes: "Axes", bars: Bars, inches_a_unit: float) -> None:
    begins, ends = _longest_stretches(bars)
    letters = (ends - begins) * inches_a_unit / _INCHES_A_LETTER
    for bar in np.flatnonzero(letters > 1).tolist():
        if letters[bar] > len(name := bars.name(bar)) + 0.5:
            text = axes.text((begins[bar] + ends[bar]) / 2, bars.machine[bar], name, parse_math=False)
            text.set(ha="center", va="center_baseline", color="white", size=7.5, in_layout=False)


def _longest_stretches(bars: Bars) -> tuple[Floats, Floats]:
    """Where each job's name goes: its longest time between the set-up, stops and its end."""
    begins, ends, stops = bars.setup_end.copy(), bars.end.copy(), bars.stops_in_view
    if len(stops) * len(begins) >= 1e7:  # It would take too long.
        return begins, ends
    for bar in range(len(begins)):
        inside = stops[(stops[:, 0] == bars.machine[bar]) & (stops[:, 1] >= begins[bar]) & (stops[:, 2] <= ends[bar])]
        stretches = np.r_[begins[bar], inside[:, 1:].ravel(), ends[bar]].reshape(-1, 2)
        begins[bar], ends[bar] = stretches[np.diff(stretches).argmax()]
    return begins, ends


def _show_dates(axes: "Axes", bars: Bars) -> None:
    from matplotlib import dates

    instance = bars.instance
    assert instance.origin and instance.unit
    zone = zone_of(instance.time_zone) if instance.time_zone else instance.origin.tzinfo or UTC
    origin, days = dates.date2num(instant(instance.origin, instance.time_zone)), SECONDS[instance.unit] / 86400
    axes.xaxis.set_visible(False)
    below = axes.secondary_xaxis("bottom", (lambda time: origin + time * days, lambda day: (day - origin) / days))  # type: ignore[operator]
    # Ticks that count the clocks' hours or minutes lose their way when the clocks are reset.
    first, last = (dates.num2date(origin + time * days, zone) for time in bars.span)
    steady = timezone(first.utcoffset()) if last - first < timedelta(days=2) else zone
    below.xaxis.set_major_locator(locator := dates.AutoDateLocator(tz=steady))
    below.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, tz=zone))


def as_pixels(schedule: Schedule | Bars) -> NDArray[np.uint8]:
    """The chart as 400 × 800 × RGB. Every frame has this size, so that frames make a video."""
    return pixels_of(gantt(schedule, size=(8, 4)))


def pixels_of(figure: "Figure") -> NDArray[np.uint8]:
    """A figure as rows × columns × RGB."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[..., :3].copy()
