"""A schedule as one HTML page that needs no other file."""

import html
import json
from datetime import UTC
from importlib import resources
from string import Template

import numpy as np

from umdr.plots import chart
from umdr.plots.bars import Bars
from umdr.problem.calendar import SECONDS
from umdr.problem.criteria import CRITERIA
from umdr.problem.schedule import Schedule


def report(schedule: Schedule, title: str = "Schedule") -> str:
    """The criteria, the late jobs, and a Gantt chart that can be zoomed and hovered."""
    bars, instance = Bars.of(schedule), schedule.instance
    names, jobs = instance.names(), bars.job.tolist()
    due = np.full(instance.jobs, np.inf) if instance.due is None else instance.due
    notes = {title: [texts[job] for job in jobs] for title, texts in (instance.notes or {}).items()}
    if instance.family is not None:
        notes["family"] = [names["family_names"][family] for family in instance.family[bars.job].tolist()]
    data = {
        "names": [names["job_names"][job] for job in jobs],
        "machines": bars.machine_names,
        **{name: getattr(bars, name).tolist() for name in ("machine", "start", "setup_end", "end", "late")},
        "due": [time if time < np.inf else None for time in due[bars.job].tolist()],
        "notes": list(notes.items()),
        "stops": bars.stops_in_view.tolist(),
        "span": bars.span,
        "unit": instance.unit or "",
        # The page shows dates as they were given, whatever the reader's time zone.
        "origin": instance.origin and instance.origin.replace(tzinfo=UTC).timestamp(),
        "seconds": SECONDS.get(instance.unit or ""),
        "criteria": [(CRITERIA[name].meaning, value) for name, value in schedule.criteria().items()],
    }
    page = Template(resources.files(__package__).joinpath("page.html").read_text("utf-8"))
    colours = {name: getattr(chart, name) for name in ("ON_TIME", "LATE", "SETUP", "DOWN")}
    return page.substitute(colours, title=html.escape(title), data=json.dumps(data).replace("<", "\\u003c"))
