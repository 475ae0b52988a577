"""A schedule as one HTML page that needs no other file."""

import html
import itertools
import json
from bisect import bisect_left
from datetime import UTC, datetime
from importlib import resources
from string import Template

import numpy as np

from umdr.plots import chart
from umdr.plots.bars import Bars
from umdr.problem import CRITERIA, Instance, Schedule
from umdr.problem.calendar import SECONDS, unambiguous

_WEEK = SECONDS["weeks"]
_LONGEST = 5000 * _WEEK  # People write the year 9999 for "no due date".


def report(schedule: Schedule, title: str = "Schedule") -> str:
    """Make an HTML page with the criteria, the late jobs, and a Gantt chart that can be zoomed and hovered.

    Args:
        schedule: what to show.
        title: the page's heading.

    Returns:
        The page's text, which needs no other file.
    """
    bars, instance = Bars.of(schedule), schedule.instance
    names, jobs = instance.names(), bars.job.tolist()
    due = np.full(instance.jobs, np.inf) if instance.due is None else instance.due
    notes = {title: [texts[job] for job in jobs] for title, texts in (instance.notes or {}).items()}
    if instance.family is not None:
        notes["family"] = [names["family_names"][family] for family in instance.family[bars.job].tolist()]
    last = max(bars.span[1], due.max(where=due < np.inf, initial=0))
    origins = _origins(instance, min(bars.span[0], due.min()), last)
    data = {
        "names": [names["job_names"][job] for job in jobs],
        "machines": bars.machine_names,
        **{name: getattr(bars, name).tolist() for name in ("machine", "start", "setup_end", "end", "late")},
        "due": [time if time < np.inf else None for time in due[bars.job].tolist()],
        "notes": list(notes.items()),
        "stops": bars.stops_in_view.tolist(),
        "span": bars.span,
        "unit": instance.unit or "",
        "origins": origins,
        "repeated": _repeated(instance, origins),
        "due_days": instance.due_days,
        "seconds": SECONDS.get(instance.unit or ""),
        "criteria": [(CRITERIA[name].meaning, value) for name, value in schedule.criteria().items()],
    }
    page = Template(resources.files(__package__).joinpath("page.html").read_text("utf-8"))
    colours = {name: getattr(chart, name) for name in ("ON_TIME", "LATE", "SETUP", "DOWN")}
    return page.substitute(colours, title=html.escape(title), data=json.dumps(data).replace("<", "\\u003c"))


def _repeated(instance: Instance, origins: list[tuple[float, float]]) -> list[tuple[float, float, str]]:
    """The stretches of time that the clocks show twice, each with its offset."""
    found = []
    for (_, before), (reset, after) in itertools.pairwise(origins):
        if (length := (before - after) / SECONDS[instance.unit or ""]) > 0:
            for start in reset - length, reset:
                found.append((start, start + length, f"{unambiguous(instance.moment(start), instance.time_zone):%z}"))
    return found


def _origins(instance: Instance, first: float, last: float) -> list[tuple[float, float]]:
    """The page shows the shop's clocks, whatever the reader's time zone, so it is told when those are reset.

    Each entry is a time, and the seconds since 1970 that the clocks would show at time 0 if they were as from then on.
    """
    if not (instance.origin and instance.unit):
        return []
    unit = SECONDS[instance.unit]

    def origin_at(second: int) -> float:
        moment = instance.moment(second / unit)
        assert isinstance(moment, datetime)
        return moment.replace(tzinfo=UTC).timestamp() - second

    start, stop = int(first * unit) - 1, int(min(last * unit, first * unit + _LONGEST)) + 1
    found = [(start / unit, origin_at(start))]
    for second in range(start, stop if instance.time_zone else start, _WEEK):
        if origin_at(second + _WEEK) != found[-1][1]:
            week = range(second, second + _WEEK)
            reset = second + bisect_left(week, True, key=lambda at: origin_at(at) != found[-1][1])
            found.append((reset / unit, origin_at(reset)))
    return found
