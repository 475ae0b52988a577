"""Pictures of schedules. Matplotlib is imported only when one is drawn."""

from umdr.plots.chart import as_pixels, gantt
from umdr.plots.page import report
from umdr.plots.text import as_text

__all__ = ["as_pixels", "as_text", "gantt", "report"]
