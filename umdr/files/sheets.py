"""CSV, xlsx and JSON rows as sheets of cells, which know where they came from."""

import csv
import io
import itertools
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from umdr.files.documents import MAX_FILE_BYTES, read_bytes

MAX_ROWS, MAX_CELLS, MAX_UNPACKED_BYTES = 2_000_000, 40_000_000, 600_000_000
_HEADER_WITHIN = 50
_UNSAVED_FORMULA = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>')
_MERGED = re.compile(rb'<mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_HIDDEN_ROW = re.compile(rb'<row r="(\d+)"[^>]* hidden="(?:1|true)"[^>]*(?<!/)>')

Row = Sequence[Any]
IsHeader = Callable[[Row], bool]


class Sheet:
    """Rows of text, numbers and dates. An empty cell is "". `separator` is that of a text file."""

    def __init__(self, path: Path, rows: Sequence[Row], name: str = "", separator: str = "") -> None:
        self.rows, self.name, self.separator = rows, name, separator
        self.label = f"{path}, sheet {name!r}" if name else str(path)
        self.merged: list[tuple[range, range]] = []  # Rows and columns, from 0.
        self.hidden: set[int] = set()

    def header_at(self, is_header: IsHeader) -> int | None:
        for (k, row), (_, below) in itertools.pairwise([*_filled(self.rows), (0, ())]):
            # A caption such as "Order, week 9" has a wider row of titles right below it.
            if is_header(row) and not (_width(below) > _width(row) and _is_words(below) and is_header(below)):
                return k
        return None


def _width(row: Row) -> int:
    return sum(cell != "" for cell in row)


def _is_words(row: Row) -> bool:
    return all(isinstance(cell, str) and not cell[:1].isdigit() for cell in row)


def _filled(rows: Iterable[Row]) -> Iterable[tuple[int, Row]]:
    return itertools.islice(((k, row) for k, row in enumerate(rows) if any(row)), _HEADER_WITHIN)


def check_size(where: object, rows: int, cells: int) -> None:
    if rows > MAX_ROWS or cells > MAX_CELLS:
        raise ValueError(f"{where} is past the limit of {MAX_ROWS:,} rows and {MAX_CELLS:,} cells")


def text_in(path: Path) -> str:
    from bs4.dammit import UnicodeDammit

    data = read_bytes(path, MAX_FILE_BYTES)
    return (UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or "") if data else ""


def of_text(path: Path, is_header: IsHeader) -> Sheet:
    """The separator is the one under which the header has the most columns."""
    text = text_in(path)
    if "\0" in text:
        raise ValueError(f"{path} is not text in UTF-8, UTF-16 with a BOM, or Windows-1252; save it as CSV UTF-8")

    def width(separator: str) -> int:
        head = csv.reader(io.StringIO(text[:130_000], newline=""), delimiter=separator, skipinitialspace=True)
        return next((len(row) for _, row in _filled(head) if is_header(row)), 0)

    separator = max(",;\t|", key=width)
    check_size(path, max(text.count("\n"), text.count("\r")) - 1, text.count(separator))
    # Unless it is strict, an open quotation mark swallows the rows below.
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[Row] = []
    try:
        rows.extend(map(tuple, reader))
    except csv.Error as error:
        raise ValueError(
            f"{path}, row {len(rows) + 1}: {error}; a cell that begins with a quotation mark must end with one"
        ) from None
    return Sheet(path, rows, separator=separator)


def of_records(path: Path, records: list[Any]) -> Sheet:
    if not all(isinstance(record, dict) for record in records):
        raise ValueError(f"{path}: expected a list with an object for each row")
    header = list({key: None for record in records for key in record})
    check_size(path, len(records), len(records) * len(header))

    def cell(value: Any) -> Any:
        if isinstance(value, list):
            return "; ".join(map(str, value))
        return "" if value is None else str(value) if isinstance(value, dict) else value

    return Sheet(path, [header, *([cell(record.get(key)) for key in header] for record in records)])


def of_workbook(path: Path) -> list[Sheet]:
    import openpyxl

    data = io.BytesIO(read_bytes(path, MAX_FILE_BYTES))
    try:
        with zipfile.ZipFile(data) as archive, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about styles and the like.
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(f"{path} unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**6} MB; use CSV")
            book = openpyxl.load_workbook(data, read_only=True, data_only=True)
            return [_of_worksheet(path, sheet, archive.read(sheet._worksheet_path)) for sheet in book.worksheets]
    except (zipfile.BadZipFile, KeyError, SyntaxError, TypeError, OSError, EOFError, zlib.error) as error:
        raise ValueError(f"{path} is not an xlsx workbook, or is damaged or locked ({error})") from None


def _of_worksheet(path: Path, worksheet: Any, xml: bytes) -> Sheet:
    """openpyxl's streaming reader tells nothing of formulas, merged cells or hidden rows, but the XML does."""
    from openpyxl.utils import range_boundaries

    sheet = Sheet(path, _rows_of(path, worksheet), worksheet.title)
    # Such a cell would read as empty, which means that a job may not run there.
    if found := _UNSAVED_FORMULA.search(xml):
        raise ValueError(
            f"{sheet.label}, cell {found[1].decode()}: the formula has no saved result; "
            "open the workbook in a spreadsheet program and save it"
        )
    for cells in _MERGED.findall(xml):
        left, top, right, bottom = range_boundaries(cells.decode())
        sheet.merged.append((range(top - 1, bottom), range(left - 1, right)))
    sheet.hidden = {int(number) - 1 for number in _HIDDEN_ROW.findall(xml)}
    return sheet


def _rows_of(path: Path, worksheet: Any) -> list[Row]:
    worksheet.reset_dimensions()  # Some programs state them wrongly.
    rows: list[Row] = []
    cells = 0
    for row in worksheet.iter_rows():
        values = [_value(cell) for cell in row]
        while values and values[-1] == "":  # Cells that only have a colour or a border.
            values.pop()
        rows.append(tuple(values))
        cells += len(row)
        check_size(path, len(rows), cells)
    return rows


def _value(cell: Any) -> Any:
    value = cell.value
    # Only its format tells a day from the midnight at which it begins.
    if isinstance(value, datetime) and value.time() == value.min.time() and "h" not in cell.number_format.lower():
        return value.date()
    return "" if value is None else value
