"""Workbooks: xlsx, ods and xls."""

import io
import re
import zipfile
import zlib
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from umdr.files.documents import MAX_FILE_BYTES, naming, read_bytes
from umdr.files.sheets import ods, xlsx
from umdr.files.sheets.cells import Cell, FormulaError, Sheet
from umdr.files.sheets.markup import Markup

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

SUFFIXES = (".xlsx", ".xlsm", ".ods", ".xls")
MAX_UNPACKED_BYTES = 600_000_000

_ODS_DURATION = re.compile(r"PT(\d+)H(\d+)M([\d.]+)S")  # Calamine leaves those of a day or more as text.
_DAMAGE = (zipfile.BadZipFile, zlib.error, SyntaxError, LookupError, StopIteration, OSError, EOFError)


def workbook_sheets(path: Path) -> list[Sheet]:
    """The sheets of cells, without chart sheets. The file's content says which format it has."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    data = read_bytes(path, MAX_FILE_BYTES)
    try:
        with naming(path):
            markups = _markups(path, data) if zipfile.is_zipfile(io.BytesIO(data)) and data[:2] == b"PK" else {}
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            of_xls = {name: Markup(Sheet(path, [], name, tells_midnight=False)) for name in names}
            return [_filled(markups.get(name, of_xls[name]), book) for name in names]
    except (CalamineError, NotImplementedError, RuntimeError, *_DAMAGE) as error:
        raise ValueError(f"{path} is not a workbook, or is damaged or locked ({error})") from None


def _markups(path: Path, data: bytes) -> dict[str, Markup]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**6} MB; use CSV")
        reader = ods if "content.xml" in archive.namelist() else xlsx
        return {markup.sheet.name: markup for markup in reader.markups_of(archive, path)}


def _filled(markup: Markup, book: "CalamineWorkbook") -> Sheet:
    from python_calamine import MergedCellsNotSupported

    sheet = markup.sheet
    try:
        found = book.get_sheet_by_name(sheet.name, load_merged_cells=True)
        sheet.merged = [(range(a[0], b[0] + 1), range(a[1], b[1] + 1)) for a, b in found.merged_cell_ranges]
    except MergedCellsNotSupported:
        found = book.get_sheet_by_name(sheet.name, load_merged_cells=False)
    values = found.to_python(skip_empty_area=False, preserve_errors=True)
    sheet.rows = rows = [[value if type(value) is float else _cell(value) for value in row] for row in values]
    for (row, column), cell in markup.corrections.items():
        rows += [[] for _ in range(row + 1 - len(rows))]
        rows[row] += [""] * (column + 1 - len(rows[row]))
        rows[row][column] = cell
    for row, column in markup.with_hours:
        if row < len(rows) and column < len(rows[row]) and type(day := rows[row][column]) is date:
            rows[row][column] = datetime.combine(day, time())
    return sheet


def _cell(value: object) -> Cell:
    if isinstance(value, str):
        found = value[:2] == "PT" and _ODS_DURATION.fullmatch(value)
        return timedelta(hours=int(found[1]), minutes=int(found[2]), seconds=float(found[3])) if found else value
    if isinstance(value, date) and value.year in (1899, 1900, 1904):
        return _since_day_zero(value)
    if isinstance(value, int | date | time | timedelta):
        return str(value).upper() if isinstance(value, bool) else value
    return FormulaError(getattr(value, "value", value))


def _since_day_zero(moment: date) -> timedelta:
    """A duration of a day or more in the format h:mm is stored as a date just after the calendar's start."""
    # Spreadsheets count a 29 February 1900, which there never was.
    zero = datetime(1904, 1, 1) if moment.year == 1904 else datetime(1899, 12, 31 if moment.month < 3 else 30)
    return (moment if isinstance(moment, datetime) else datetime.combine(moment, time())) - zero
