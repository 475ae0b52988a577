"""An instance from a workbook's sheets, or from a table and the files that go with it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from umdr.files.documents import naming
from umdr.files.sheets import spreadsheets
from umdr.files.sheets.cells import Sheet
from umdr.files.sheets.delimited import csv_sheet
from umdr.files.tables import side_tables, sorting
from umdr.files.tables.changeovers import Setups
from umdr.files.tables.column import ASIDE, Names
from umdr.files.tables.grid import Table
from umdr.files.tables.jobs.job_table import Jobs
from umdr.files.tables.options import Options
from umdr.files.tables.values.timeline import Timeline
from umdr.files.tables.words import titles
from umdr.problem import Instance, Source
from umdr.support import Floats

_FURTHER_FILES = ("setups", "downtime", "state")
_MOMENTS = ("jobs", "release"), ("jobs", "due"), ("downtime", "start"), ("downtime", "end"), ("state", "ready")


def sheets_of(path: Path, arguments: Mapping[str, object], kind: str = "jobs") -> list[Sheet]:
    """A workbook's sheets, or the one of a text file that holds this kind of table."""
    if path.suffix.lower() in spreadsheets.SUFFIXES:
        return spreadsheets.workbook_sheets(path)
    return [csv_sheet(path, sorting.header_test(kind, Options().updated(arguments)))]


def instance_of(path: Path, given: list[Sheet], arguments: Mapping[str, object]) -> Instance:
    """`arguments` are those of `read`. They go before the workbook's own settings."""
    options = Options().updated(arguments)
    sheets = sorting.sheets_by_kind(path, given, options)
    if settings := sheets.pop("settings", None):
        values = sorting.settings_in(settings)
        with naming(settings.label):
            options = Options().updated(values).updated(arguments)
    files = {kind: Path(file) for kind in _FURTHER_FILES if (file := getattr(options, kind)) is not None}
    for kind, file in files.items():
        own = sheets_of(file, arguments, kind)
        sheets[kind] = next((sheet for sheet in own if titles.SHEETS.role_of(sheet.name) == kind), own[0])
    tables = {kind: _table(kind, sheet, options) for kind, sheet in sheets.items()}
    _refuse_unknown_titles(list(tables.values()), given, options)

    jobs = Jobs(tables["jobs"], options, tables["state"]["machine"].distinct if "state" in tables else ())
    tables = {kind: table for kind, table in tables.items() if len(table)}
    timeline = Timeline([tables[kind][role] for kind, role in _MOMENTS if kind in tables], options, jobs.units)
    fields = jobs.fields(timeline)
    fields |= {"unit": jobs.units.unit, "origin": timeline.origin, "clock": timeline.clock}
    fields |= {"time_zone": timeline.time_zone, "due_days": timeline.due_days or options.due_days == "yes"}
    fields["precedence"] = _precedence(tables, jobs)
    if "downtime" in tables:
        fields["downtime"] = side_tables.downtime(tables["downtime"], jobs, timeline)
    fields |= _setups_and_state(tables, jobs, timeline, fields["processing"])  # type: ignore[arg-type]
    source = Source.of(path, *files.values(), remarks=jobs.remarks, begins_at_release=timeline.begins_at_release)
    source = replace(source, lacks_release=jobs.rows.has_gaps(jobs.table["release"]))
    with naming(path):
        return Instance.from_fields(fields | {"noise": float(options.noise or 0)}).read_from(source)


def _table(kind: str, sheet: Sheet, options: Options) -> Table:
    roles, needed = sorting.KINDS[kind]
    # A matrix has names for titles, and a column of the jobs that is set aside must not take one of those with it.
    ignore = () if kind in ("setups", "families") else options.ignore
    return Table(sheet, roles.with_columns(options.columns), *needed, ignore=ignore)


def _refuse_unknown_titles(tables: list[Table], sheets: list[Sheet], options: Options) -> None:
    """An option that names nothing is a slip, which would leave the column with its usual meaning."""
    names = {sheet.name.casefold() for sheet in sheets}
    wanted = [(title, "") for title in options.ignore if title.strip().casefold() not in names]
    for title, role in wanted + [(title, role) for role, own in options.columns.items() for title in own]:
        if not any(table.titled(title) and (not role or role in table.roles.english) for table in tables):
            wish, known = f"{title!r} for {role}" if role else repr(title), ", ".join(tables[0].titles)
            raise ValueError(f"{tables[0].sheet.label} has no column {wish}; it has {known:.300}")


def _precedence(tables: Mapping[str, Table], jobs: Jobs) -> list[tuple[int, int]]:
    names, pairs = list(jobs.rows.names), []
    if "after" in jobs.table:
        pairs += side_tables.precedence(
            jobs.table, [names[job] for job in jobs.rows.job_of_row.tolist()], jobs.rows.names
        )
    if "precedence" in tables:
        pairs += side_tables.precedence(tables["precedence"], tables["precedence"]["job"].texts, jobs.rows.names)
    return pairs


def _setups_and_state(tables: Mapping[str, Table], jobs: Jobs, timeline: Timeline, times: Floats) -> dict[str, object]:
    setups = Setups(tables["setups"]) if "setups" in tables else None
    if setups and jobs.columns.setups:
        remedy = f"If both are needed, add this one to the times; then {ASIDE}"
        raise jobs.columns.parts_of_times[0].error(f"there is a table of set-up times too. {remedy}")
    fields: dict[str, object] = {}
    families, family = jobs.rows.names, np.arange(len(jobs.rows.names))
    if column := jobs.table.by_role.get("family"):
        own = jobs.rows.per_job(column, np.array(column.names(), object)).tolist()
        listed = tables["families"]["family"].texts if "families" in tables else setups.names() if setups else own
        families = Names("family", listed)
        empty = {"": -1} if jobs.columns.is_long and all(own) else {}  # One of a job's rows is enough to name it.
        family = jobs.rows.per_job(column, np.array(families.find_all(column, empty)))
        fields |= {"family": family, "family_names": list(families)}
    if "state" in tables:
        fields |= side_tables.state(tables["state"], jobs, timeline, families if setups else None)
    if setups:
        coming = np.zeros((len(families), len(jobs.machines)), bool)
        np.logical_or.at(coming, family, times < np.inf)
        leaving = coming | (np.arange(len(families))[:, None] == fields.get("last_family", -1))
        fields |= setups.fields(jobs, families, (coming.T, leaving.T))
    return fields
