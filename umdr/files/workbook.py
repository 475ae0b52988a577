"""An instance from a workbook's sheets, or from a table and the files that go with it."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from umdr.files import headers, sheets, shop
from umdr.files.documents import naming
from umdr.files.jobs import Jobs
from umdr.files.options import Options
from umdr.files.sheets import Row, Sheet
from umdr.files.table import Table, is_header, text_of
from umdr.files.timeline import Timeline
from umdr.problem.instance import Instance

WORKBOOKS = (".xlsx", ".xlsm")
# Each kind of table's roles, and those that its header must have.
_KINDS: dict[str, tuple[headers.Roles, tuple[str, ...]]] = {
    "jobs": (headers.JOBS, ("job",)),
    "setups": (headers.SETUPS, ()),
    "downtime": (headers.DOWNTIME, ("start", "end")),
    "state": (headers.STATE, ("machine",)),
    "precedence": (headers.JOBS, ("job", "after")),
    "families": ({"family": "family"}, ("family",)),
}
_TELLING = {"setups": ("from", "to", "time"), "downtime": ("machine", "start", "end"), "state": ("machine", "ready")}
_MOMENTS = ("jobs", "release"), ("jobs", "due"), ("downtime", "start"), ("downtime", "end"), ("state", "ready")
_SETTINGS = {"unit": "unit units timeunit", "clock": "clock now", "origin": "origin"} | {
    name: name for name in ("noise", "zeros", "dates", "decimal")
}


def _is_header(kind: str) -> Callable[[Row], bool]:
    roles, needed = _KINDS[kind]
    return lambda row: is_header(row, roles, *needed)


def sheets_of(path: Path, kind: str = "jobs") -> list[Sheet]:
    return sheets.of_workbook(path) if path.suffix.lower() in WORKBOOKS else [sheets.of_text(path, _is_header(kind))]


def _sorted_out(path: Path, given: list[Sheet], wanted: str | None) -> dict[str, Sheet]:
    """The sheets by kind. The jobs are in the one so named, or else in the only one that could hold them."""
    if wanted is not None and wanted not in [sheet.name for sheet in given]:
        raise ValueError(f"{path} has no sheet {wanted!r}; it has {', '.join(s.name for s in given) or 'none'}")
    found = dict(zip(["jobs"], (sheet for sheet in given if sheet.name == wanted or len(given) == 1), strict=False))
    rest = []
    for sheet in (sheet for sheet in given if sheet not in found.values() and any(map(any, sheet.rows))):
        kind = headers.role_of(sheet.name, headers.SHEETS)
        if kind and kind in found and not (kind == "jobs" and wanted):
            raise ValueError(f"{sheet.label}: {found[kind].name!r} has the {kind} too; rename one")
        if kind is None or found.setdefault(kind, sheet) is not sheet:
            rest.append(sheet)
    if "jobs" not in found:
        options = [sheet for sheet in rest if sheet.header_at(_is_header("jobs")) is not None] or rest[:1] or given[:1]
        if len(options) != 1:
            names = ", ".join(repr(sheet.name) for sheet in options)
            raise ValueError(f"{path}: the jobs could be in {names}; name one with the option sheet")
        found["jobs"] = options[0]
    for sheet in (sheet for sheet in rest if sheet is not found["jobs"]):
        if meant := _meant_for(sheet, [kind for kind in _TELLING if kind not in found]):
            raise ValueError(
                f"{sheet.label}: if this holds the {meant}, name it {meant!r}; if not, move it to another file"
            )
        warnings.warn(f"{sheet.label} was not read", stacklevel=2)
    return found


def _meant_for(sheet: Sheet, missing: list[str]) -> str | None:
    """The missing kind of table that a sheet's name or header suggests."""
    if meant := headers.misspelt(sheet.name, headers.SHEETS, missing):
        return meant
    rows = [row for row in sheet.rows[:20] if not _is_header("jobs")(row)]
    for kind in missing:
        if any(headers.has_roles(row, _KINDS[kind][0], *_TELLING[kind]) for row in rows):
            return kind
    return None


def _settings(sheet: Sheet) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for number, row in enumerate(sheet.rows, 1):
        name, value, *_ = *(cell for cell in row if text_of(cell)), None, None
        if value is not None and headers.key(name) not in ("setting", "name", "key"):
            if (setting := headers.role_of(name, _SETTINGS)) is None:
                raise ValueError(f"{sheet.label}, row {number}: {name!r} is none of {', '.join(_SETTINGS)}; correct it")
            found[setting] = value
    return found


def instance_of(path: Path, given: list[Sheet], arguments: dict[str, Any]) -> Instance:
    options = Options().updated(arguments)
    found = _sorted_out(path, given, options.sheet)
    if "settings" in found:
        options = Options().updated(_settings(found.pop("settings"))).updated(arguments)
    for kind in "setups", "downtime", "state":
        if (file := getattr(options, kind)) is not None:
            own = sheets_of(Path(file), kind)
            found[kind] = next((sheet for sheet in own if headers.role_of(sheet.name, headers.SHEETS) == kind), own[0])
    tables = {
        kind: Table(sheet, _KINDS[kind][0], *_KINDS[kind][1], ignore=options.ignore if kind == "jobs" else ())
        for kind, sheet in found.items()
    }
    jobs = Jobs(tables["jobs"], options)
    tables = {kind: table for kind, table in tables.items() if len(table)}
    timeline = Timeline([(tables[kind], role) for kind, role in _MOMENTS if kind in tables], options, jobs.unit)
    fields: dict[str, Any] = jobs.fields(timeline)
    fields |= {"unit": jobs.unit, "origin": timeline.origin, "clock": timeline.clock}
    fields["precedence"] = shop.precedence([tables[kind] for kind in ("jobs", "precedence") if kind in tables], jobs)
    if "downtime" in tables:
        fields["downtime"] = shop.downtime(tables["downtime"], jobs, timeline)
    _add_setups_and_state(fields, tables, jobs, timeline)
    with naming(path):
        return Instance(**fields, noise=float(options.noise or 0))


def _add_setups_and_state(fields: dict[str, Any], tables: dict[str, Table], jobs: Jobs, timeline: Timeline) -> None:
    setups = shop.Setups(tables["setups"]) if "setups" in tables else None
    families, family = jobs.names, np.arange(len(jobs.names))
    if "family" in jobs.table.place:
        own = jobs.per_job("family", np.array(jobs.table.texts("family"), object)).tolist()
        listed = tables["families"].texts("family") if "families" in tables else setups.names() if setups else own
        families = {name: index for index, name in enumerate(dict.fromkeys(listed))}
        rows = np.array(jobs.table.indices("family", families, "family", -1 if jobs.is_long and all(own) else None))
        family = jobs.per_job("family", rows)
        fields |= {"family": family, "family_names": list(families)}
    if "state" in tables:
        fields |= shop.state(tables["state"], jobs, timeline, families if setups else None)
    if setups:
        coming = np.zeros((len(families), len(jobs.machines)), bool)
        np.logical_or.at(coming, family, fields["processing"] < np.inf)
        leaving = coming | (np.arange(len(families))[:, None] == fields.get("last_family", -1))
        fields |= setups.fields(jobs, families, (coming.T, leaving.T))
