"""Schedules and instances as rows of cells."""

from collections.abc import Sequence

import numpy as np

from umdr.files.sheets.cells import Cell
from umdr.files.tables.values.timeline import may_be_dates
from umdr.files.tables.words.titles import MACHINE_MARK, NOTE_MARK
from umdr.problem import PAST, Instance, Schedule, shaped
from umdr.problem.calendar import unambiguous
from umdr.support import Floats

Cells = Sequence[Cell | None]  # `None` is an empty cell.
Columns = dict[str, Cells]
Sheets = dict[str, Sequence[Cells]]  # Rows by the name of their sheet.


def rows_of(columns: Columns) -> list[Cells]:
    """The titles, and then the rows."""
    return [list(columns), *zip(*columns.values(), strict=True)]


def _tidy(values: Floats) -> list[float]:
    """Without the rounding errors of sums, such as the 4 in 0.30000000000000004."""
    return [value if value % 1 == 0 else float(f"{value:.15g}") for value in values.tolist()]


def schedule_columns(schedule: Schedule) -> Columns:
    """A row a job, in the instance's order."""
    instance, names, zone = schedule.instance, schedule.instance.names(), schedule.instance.time_zone
    due = np.full(instance.jobs, np.inf) if instance.due is None else instance.due
    tardiness = shaped(PAST, schedule.end, due)
    columns: Columns = {
        "job": list(names["job_names"]),
        "machine": [names["machine_names"][i] for i in schedule.machine.tolist()],
        "start": [unambiguous(instance.moment(time), zone) for time in _tidy(schedule.start)],
        "end": [unambiguous(instance.moment(time), zone) for time in _tidy(schedule.end)],
        "due": [unambiguous(instance.due_moment(time), zone) if time < np.inf else None for time in due.tolist()],
        "tardiness": [
            float(f"{late:.10g}") if time < np.inf else None
            for late, time in zip(tardiness.tolist(), due.tolist(), strict=True)
        ],
    }
    if instance.setup is not None:
        columns["setup"] = schedule.setup.tolist()
    if instance.family is not None:
        columns["family"] = [names["family_names"][family] for family in instance.family.tolist()]
    for title, texts in (instance.notes or {}).items():
        columns[f"{NOTE_MARK} {title}" if title.lower() in columns else title] = list(texts)
    return columns


def instance_sheets(instance: Instance, is_one_table: bool) -> Sheets:
    """Dates stay numbers from the origin, which keeps them exact."""
    names = instance.names()
    jobs, machines, families = names.values()
    columns: Columns = {"job": list(jobs)}
    for name in "release", "due", "weight", "earliness_weight", "completion_weight":
        values = getattr(instance, name)
        if values is not None and (name == "weight" or "weight" not in name or (values != instance.weight).any()):
            columns[f"{name} (number)" if may_be_dates(values) else name] = values.tolist()
    sheets: Sheets = {"jobs": []}
    if instance.family is not None:
        columns["family"] = [families[family] for family in instance.family.tolist()]
        sheets["families"] = rows_of({"family": list(families)})
    if instance.precedence is not None and is_one_table:
        before: list[list[str]] = [[] for _ in jobs]
        for first, later in instance.precedence.tolist():
            before[later].append(jobs[first])
        columns["after"] = list(map("; ".join, before))
    elif instance.precedence is not None:
        sheets["precedence"] = [("job", "after"), *((jobs[b], jobs[a]) for a, b in instance.precedence.tolist())]
    for name, times in zip(machines, instance.processing.T.tolist(), strict=True):
        title = f"{MACHINE_MARK} {name}" if instance.machine_names and machines != _plain(machines) else name
        columns[title] = [time if time < np.inf else None for time in times]
    columns |= {f"{NOTE_MARK} {title}": list(texts) for title, texts in (instance.notes or {}).items()}
    sheets["jobs"] = rows_of(columns)
    return sheets | _shop_sheets(instance, machines, families or jobs)


def _plain(machines: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"M{i}" for i in range(len(machines)))


def _shop_sheets(instance: Instance, machines: tuple[str, ...], families: tuple[str, ...]) -> Sheets:
    sheets: Sheets = {}
    if instance.setup is not None:
        rows: list[Cells] = [("machine", "from", *families)]
        sheets["setups"] = rows
        for i, matrix in enumerate(instance.setup.tolist()):
            machine = machines[i] if len(instance.setup) > 1 else None
            rows += [(machine, family, *times) for family, times in zip(families, matrix, strict=True)]
        firsts = [] if instance.initial_setup is None else instance.initial_setup.tolist()
        rows += [(machines[i] if len(firsts) > 1 else None, None, *times) for i, times in enumerate(firsts)]
    if instance.downtime is not None:
        windows = [(machines[int(i)], start, end) for i, start, end in instance.downtime.tolist()]
        sheets["downtime"] = [("machine", "start", "end"), *windows]
    state: Columns = {
        name: own.tolist() for name in ("ready", "mtbf", "mttr") if (own := getattr(instance, name)) is not None
    }
    if instance.last_family is not None:
        state["family"] = [families[family] if family >= 0 else None for family in instance.last_family.tolist()]
    if len(state) > 1 or instance.ready.any():
        sheets["machines"] = rows_of({"machine": list(machines), **state})
    settings = {name: getattr(instance, name) for name in ("unit", "clock", "noise")}
    settings |= {
        "origin": instance.origin and instance.origin.isoformat(),
        "time zone": instance.time_zone,
        "due days": "yes" if instance.due_days else None,
        "zeros": "instant" if 0 in instance.processing else None,
    }
    if any(settings.values()):
        sheets["settings"] = [(name, value) for name, value in settings.items() if value]
    return sheets
