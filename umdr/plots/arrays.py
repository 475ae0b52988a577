"""Pictures of plain arrays."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from umdr.plots.chart import LATE, ON_TIME
from umdr.support import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def _canvas(width: float, height: float, x: str, y: str = "") -> tuple["Figure", "Axes"]:
    from matplotlib.figure import Figure

    figure = Figure((width, height), dpi=100, layout="constrained")
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel(x, parse_math=False)
    axes.set_ylabel(y, parse_math=False)
    return figure, axes


def curves(lines: Mapping[str, tuple[ArrayLike, ArrayLike]], x: str, y: str, log_x: bool = False) -> "Figure":
    """A line with points for each name's x and y values."""
    figure, axes = _canvas(8, 4.5, x=x, y=y)
    for k, (name, (xs, ys)) in enumerate(lines.items()):
        axes.plot(xs, ys, marker="osD^v"[k % 5], markersize=4, label=name.replace("$", r"\$"))
    axes.set_xscale("log" if log_x else "linear")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def boxes(samples: Mapping[str, Sequence[float]], label: str) -> "Figure":
    """A box plot for each name, along an axis with this `label`."""
    figure, axes = _canvas(8, 1.2 + 0.4 * len(samples), x=label)
    axes.boxplot(list(samples.values()), orientation="horizontal", medianprops={"color": LATE}, widths=0.6)
    axes.set_yticks(range(1, len(samples) + 1), list(samples), parse_math=False)
    axes.invert_yaxis()
    return figure


def bands(edges: Floats, which: Sequence[int], names: Sequence[str], x: str) -> "Figure":
    """A row for each name, filled from `edges[k]` to `edges[k + 1]` where it is `which[k]`."""
    figure, axes = _canvas(10, 1.2 + 0.35 * len(names), x=x)
    axes.barh(which, np.diff(edges), left=edges[:-1], color=ON_TIME)
    axes.set_yticks(range(len(names)), [name[:40] for name in names], parse_math=False)
    axes.set_ylim(len(names) - 0.5, -0.5)
    return figure


def stacked_bars(counts: Mapping[str, Floats], names: Sequence[str], x: str) -> "Figure":
    """A bar for each name, with a part for each kind of count."""
    figure, axes = _canvas(8, 4, x=x)
    below = np.zeros(len(names))
    for label, own in counts.items():
        axes.bar(range(len(names)), own, bottom=below, label=label)
        below = below + own
    axes.set_xticks(range(len(names)), [name[:20] for name in names], rotation=90, parse_math=False)
    figure.legend(loc="outside upper right", ncols=len(counts), frameon=False)
    return figure


def pairs(points: Floats, names: Sequence[str], correlations: Floats) -> "Figure":
    """A scatter plot for each pair of columns."""
    from matplotlib.figure import Figure

    count = len(names) - 1
    figure = Figure((2.5 + 1.6 * count, 2 + 1.4 * count), dpi=100, layout="constrained")
    grid = figure.subplots(count, count, sharex="col", sharey="row", squeeze=False)
    for (row, column), axes in np.ndenumerate(grid):
        axes.set_visible(column <= row)
        value = correlations[row + 1, column]
        axes.scatter(points[:, column], points[:, row + 1], s=9, color=LATE if value < 0 else ON_TIME)
        axes.set_title(f"correlation {value:.2f}", size=8, pad=2)
        axes.tick_params(labelsize=7)
        axes.set(xlabel=names[column] if row == count - 1 else "", ylabel="" if column else names[row + 1])
    return figure
