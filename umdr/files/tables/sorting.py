"""Which of a workbook's sheets holds which table, and what its Settings sheet says."""

import re
import warnings
from pathlib import Path

from umdr.files.sheets.cells import Cell, IsHeader, Sheet, text_of
from umdr.files.tables.grid import is_header
from umdr.files.tables.options import Options
from umdr.files.tables.words import titles, vocabulary
from umdr.files.tables.words.vocabulary import unaccented

# Each kind of table's roles, and those that its header must have.
KINDS: dict[str, tuple[titles.Roles, tuple[str, ...]]] = {
    "jobs": (titles.JOBS, ("job",)),
    "setups": (titles.SETUPS, ()),
    "downtime": (titles.DOWNTIME, ("start", "end")),
    "state": (titles.STATE, ("machine",)),
    "precedence": (titles.JOBS, ("job", "after")),
    "families": (titles.FAMILIES, ("family",)),
}
_TIME_OF_DAY = re.compile(r"\d\d?(:\d\d|h\d\d|h ?[-–]| ?[ap]m\b| uhr)", re.I)  # It may begin a range.
_TELLING = {"setups": ("from", "to", "time"), "downtime": ("machine", "start", "end"), "state": ("machine", "ready")}
_SETTINGS = titles.Roles(
    {"unit": "unit units timeunit | einheit", "clock": "clock now | jetzt", "time_zone": "timezone zone | zeitzone"}
    | {name: name.replace("_", "") for name in ("zeros", "dates", "decimal", "origin", "noise", "due_days")}
)


def header_test(kind: str, options: Options) -> IsHeader:
    """Tells the header of this kind of table."""
    roles, needed = KINDS[kind][0].with_columns(options.columns), KINDS[kind][1]
    return lambda row: is_header(row, roles, *needed)


def _ignored(sheets: list[Sheet], options: Options) -> list[Sheet]:
    """Those that the option ignore names. Where the jobs have a column Setup, that name leaves the sheet Setup be."""
    names = {name.strip().casefold() for name in options.ignore}
    named = [sheet for sheet in sheets if sheet.name.casefold() in names]
    is_jobs_header = header_test("jobs", options)
    headers = [sheet.rows[top] for sheet in sheets if named and (top := sheet.header_at(is_jobs_header)) is not None]
    columns = {own for header in headers for title in header for own in titles.spellings(text_of(title))}
    return [own for own in named if not (titles.SHEETS.role_of(own.name) and unaccented(own.name) in columns)]


def sheets_by_kind(path: Path, given: list[Sheet], options: Options) -> dict[str, Sheet]:
    """The jobs are in the sheet so named, or else in the only one that could hold them."""
    wanted = options.sheet
    if wanted is not None and wanted not in [sheet.name for sheet in given]:
        raise ValueError(f"{path} has no sheet {wanted!r}; it has {', '.join(s.name for s in given) or 'none'}")
    named = [sheet for sheet in given if sheet.name == wanted or len(given) == 1]
    found = {"jobs": named[0]} if named else {}
    rest, skipped = [], [*found.values(), *_ignored(given, options)]
    for sheet in (sheet for sheet in given if sheet not in skipped and any(map(any, sheet.rows))):
        kind = titles.SHEETS.role_of(sheet.name)
        if kind and kind in found and not (kind == "jobs" and wanted):
            raise ValueError(f"{sheet.label}: {found[kind].name!r} has the {kind} too; rename one")
        if kind is None or found.setdefault(kind, sheet) is not sheet:
            rest.append(sheet)
    if "jobs" not in found:
        is_jobs_header = header_test("jobs", options)
        likely = [sheet for sheet in rest if sheet.header_at(is_jobs_header) is not None] or rest[:1] or given[:1]
        if len(likely) != 1:
            names = ", ".join(repr(sheet.name) for sheet in likely)
            raise ValueError(f"{path}: the jobs could be in {names}; name one with the option sheet")
        found["jobs"] = likely[0]
    for sheet in (sheet for sheet in rest if sheet is not found["jobs"]):
        _leave_unread(sheet, [kind for kind in _TELLING if kind not in found], options)
    return found


def _leave_unread(sheet: Sheet, missing: list[str], options: Options) -> None:
    """Unless its name or header suggests that the plan needs it."""
    aside = "set the sheet aside with the option ignore"
    rows = [row for row in sheet.rows[:20] if not header_test("jobs", options)(row)]
    by_header = (own for own in missing if any(is_header(row, KINDS[own][0], *_TELLING[own]) for row in rows))
    by_name = "setups" if "setups" in missing and vocabulary.SETUP_WORDS.occur_in(sheet.name) else None
    if meant := titles.SHEETS.misspelt(sheet.name, missing) or next(by_header, by_name):
        raise ValueError(f"{sheet.label}: if this holds the {meant}, name it {meant!r}; if not, {aside}")
    texts = [text_of(cell) for row in sheet.rows[:20] for cell in row[:20]]
    has_clocks = any(map(_TIME_OF_DAY.match, texts))
    has_windows = has_clocks and any(is_header(row, titles.DOWNTIME, "start", "end") for row in rows)
    is_calendar = has_clocks or any(vocabulary.WORKING_TIME.occur_in(text) for text in texts if text != sheet.name)
    is_working_time = has_windows or (is_calendar and vocabulary.CALENDAR_SHEETS.occur_in(sheet.name))
    if is_working_time or vocabulary.UNREAD_SHEETS.occur_in(sheet.name):
        remedy = f"work it into the times or the downtime, and {aside}"
        raise ValueError(f"{sheet.label} cannot be planned with yet; {remedy}")
    warnings.warn(f"{sheet.label} was not read", stacklevel=2)


def settings_in(sheet: Sheet) -> dict[str, Cell]:
    """The options in rows of a name and a value."""
    found = {}
    for number, row in enumerate(sheet.rows, 1):
        cells = list(filter(text_of, row))
        if len(cells) < 2 or titles.key(text_of(cells[0])) in ("setting", "name", "key"):
            continue
        if (setting := _SETTINGS.role_of(cells[0])) is None:
            known = ", ".join(_SETTINGS.english).replace("_", " ")
            raise ValueError(f"{sheet.label}, row {number}: {cells[0]!r} is none of {known}; correct it")
        sheet.refuse_uncalculated(cells[1:2])
        found[setting] = cells[1]
    return found
