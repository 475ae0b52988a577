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

Row = Sequence[Any]
IsHeader = Callable[[Row], bool]


class Sheet:
    """Rows of text, numbers and dates. An empty cell is "". `separator` is that of a text file."""

    def __init__(self, path: Path, rows: Sequence[Row], name: str = "", separator: str = "") -> None:
        self.rows, self.name, self.separator = rows, name, separator
        self.label = f"{path}, sheet {name!r}" if name else str(path)

    def header_at(self, is_header: IsHeader) -> int | None:
        return next((k for k, row in _filled(self.rows) if is_header(row)), None)


def _filled(rows: Iterable[Row]) -> Iterable[tuple[int, Row]]:
    return itertools.islice(((k, row) for k, row in enumerate(rows) if any(row)), _HEADER_WITHIN)


def _check_size(path: Path, rows: int, cells: int) -> None:
    if rows > MAX_ROWS or cells > MAX_CELLS:
        raise ValueError(f"{path} is past the limit of {MAX_ROWS:,} rows and {MAX_CELLS:,} cells")


def of_text(path: Path, is_header: IsHeader) -> Sheet:
    """The separator is the one under which the header has the most columns."""
    from bs4.dammit import UnicodeDammit

    data = read_bytes(path, MAX_FILE_BYTES)
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup if data else ""
    if text is None or "\0" in text:
        raise ValueError(f"{path} is not text in UTF-8, UTF-16 with a BOM, or Windows-1252; save it as CSV UTF-8")

    def width(separator: str) -> int:
        head = csv.reader(io.StringIO(text[:130_000], newline=""), delimiter=separator, skipinitialspace=True)
        return next((len(row) for _, row in _filled(head) if is_header(row)), 0)

    separator = max(",;\t|", key=width)
    _check_size(path, max(text.count("\n"), text.count("\r")) - 1, text.count(separator))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        return Sheet(path, list(map(tuple, reader)), separator=separator)
    except csv.Error as error:
        raise ValueError(f"{path}, line {reader.line_num}: {error}; is a quotation mark left open?") from None


def of_records(path: Path, records: list[Any]) -> Sheet:
    if not all(isinstance(record, dict) for record in records):
        raise ValueError(f"{path}: expected a list with an object for each row")
    header = list({key: None for record in records for key in record})
    _check_size(path, len(records), len(records) * len(header))

    def cell(value: Any) -> Any:
        return "" if value is None else "; ".join(map(str, value)) if isinstance(value, list) else value

    return Sheet(path, [header, *([cell(record.get(key)) for key in header] for record in records)])


def of_workbook(path: Path) -> list[Sheet]:
    import openpyxl

    data = io.BytesIO(read_bytes(path, MAX_FILE_BYTES))
    try:
        with zipfile.ZipFile(data) as archive, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about styles and the like.
            _check_parts(path, archive)
            book = openpyxl.load_workbook(data, read_only=True, data_only=True)
            return [Sheet(path, _rows_of(path, sheet), sheet.title) for sheet in book.worksheets]
    except (zipfile.BadZipFile, KeyError, SyntaxError, TypeError, OSError, EOFError, zlib.error) as error:
        raise ValueError(f"{path} is not an xlsx workbook, or is damaged or locked ({error})") from None


def _check_parts(path: Path, archive: zipfile.ZipFile) -> None:
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise ValueError(f"{path} unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB, which is the limit; use CSV")
    for name in archive.namelist():
        # Such a cell would read as empty, which means that a job may not run there.
        if name.startswith("xl/worksheets/") and (found := _UNSAVED_FORMULA.search(archive.read(name))):
            raise ValueError(
                f"{path}, {Path(name).stem}, cell {found[1].decode()}: the formula has no saved result; "
                "open the workbook in a spreadsheet program and save it"
            )


def _rows_of(path: Path, sheet: Any) -> list[Row]:
    sheet.reset_dimensions()  # Some programs state them wrongly.
    rows: list[Row] = []
    cells = 0
    for row in sheet.iter_rows():
        rows.append([_value(cell) for cell in row])
        cells += len(row)
        _check_size(path, len(rows), cells)
    return rows


def _value(cell: Any) -> Any:
    value = cell.value
    # Only its format tells a day from the midnight at which it begins.
    if isinstance(value, datetime) and value.time() == value.min.time() and "h" not in cell.number_format.lower():
        return value.date()
    return "" if value is None else value
