"""Pictures of schedules and of plain arrays. Matplotlib is imported only when one is drawn."""

from umdr.plots.arrays import bands, boxes, curves, pairs, stacked_bars
from umdr.plots.chart import as_pixels, gantt, pixels_of
from umdr.plots.page import report
from umdr.plots.text import as_text

__all__ = ["as_pixels", "as_text", "bands", "boxes", "curves", "gantt", "pairs", "pixels_of", "report", "stacked_bars"]
