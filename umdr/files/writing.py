"""`write`."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from pathlib import Path

from umdr import plots
from umdr.files import instance_json
from umdr.files.documents import save_document
from umdr.files.reading import read
from umdr.files.sheets.cells import Cell
from umdr.files.tables import tabulating
from umdr.problem import Instance, Schedule, as_instances
from umdr.support import PathLike, replacing

TABLES, PICTURES = (".csv", ".tsv", ".xlsx", ".json"), (".html", ".png", ".svg", ".pdf")
_XLSX_ROWS, _XLSX_COLUMNS, _XLSX_CHARACTERS = 1_048_576, 16_384, 32_767
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def suffix_of(path: PathLike, known: Sequence[str] = TABLES + PICTURES) -> str:
    """The path's suffix in lower case, if it is one of those `known`."""
    suffix = Path(path).suffix.lower()
    if suffix not in known:
        raise ValueError(f"cannot write {path}: its name must end in one of {', '.join(known)}")
    return suffix


def write(thing: Schedule | Instance | Iterable[Instance], path: PathLike) -> None:
    """Write atomically, in the format that the suffix names, and never over a file that the thing was read from.

    Args:
        thing: a schedule goes to CSV, TSV, xlsx, JSON, an HTML report or a picture. An instance goes to the first
            four, and a list of instances to JSON.
        path: the file, which is replaced if it exists.

    Raises:
        ValueError: if the format cannot hold all of the thing, or the file is what it was read from.
    """
    instances = as_instances(thing.instance if isinstance(thing, Schedule) else thing)
    if any(source.includes(Path(path)) for source in {instance.source for instance in instances}):
        raise ValueError(f"{path} is what the instance was read from; choose another name")
    if isinstance(thing, Schedule):
        _write_schedule(thing, Path(path))
    elif suffix_of(path, TABLES if isinstance(thing, Instance) else [".json"]) == ".json":
        save_document(path, "instances", {"instances": list(map(instance_json.described, instances))}, None)
    elif isinstance(thing, Instance):
        _write_instance(thing, Path(path))


def _write_schedule(schedule: Schedule, path: Path) -> None:
    suffix = suffix_of(path)
    if suffix in PICTURES:
        with replacing(path) as draft:
            if suffix == ".html":
                draft.write_text(plots.report(schedule), "utf-8")
            else:
                plots.gantt(schedule).savefig(draft, dpi=130)
        return
    rows = tabulating.rows_of(tabulating.schedule_columns(schedule))
    if suffix == ".json":
        cells = ([cell.isoformat() if isinstance(cell, date) else cell for cell in row] for row in rows[1:])
        jobs, instance = [dict(zip(rows[0], row, strict=True)) for row in cells], schedule.instance
        content = {
            "unit": instance.unit,
            "time_zone": instance.time_zone,
            "criteria": schedule.criteria(),
            "jobs": jobs,
        }
        save_document(path, "schedule", content, 1)
        return
    with replacing(path) as draft:
        write_sheets({"schedule": rows}, draft)


def _write_instance(instance: Instance, path: Path) -> None:
    is_one_table = path.suffix.lower() != ".xlsx"
    advice = "use .xlsx or .json" if is_one_table else "use .json"
    sheets = tabulating.instance_sheets(instance, is_one_table)
    further = [name for name in sheets if name not in ("jobs", "families")]
    if is_one_table and further:
        raise ValueError(f"cannot write {path}: one table cannot hold this instance's {further[0]}; {advice}")
    with replacing(path) as draft:
        write_sheets(sheets, draft)
        # Reading it back is the one check that misses nothing, such as spaces around a name.
        try:
            is_whole = read(draft) == instance
        except ValueError:
            is_whole = False
        if not is_whole:
            raise ValueError(f"cannot write {path}: its names or families would not read back the same; {advice}")


def write_sheets(sheets: tabulating.Sheets, path: Path) -> None:
    """All sheets to xlsx, or the first to CSV or TSV."""
    if path.suffix.lower() == ".xlsx":
        _write_workbook(sheets, path)
        return
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
    writer.writerows([_as_text(cell) for cell in row] for row in next(iter(sheets.values())))
    # Without the mark, Excel takes UTF-8 for another encoding.
    path.write_bytes(text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig"))


def _as_text(cell: Cell | None) -> Cell | None:
    if isinstance(cell, str):
        return f"'{cell}" if _FORMULA.match(cell) else cell
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else cell


def _write_workbook(sheets: tabulating.Sheets, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell
    from openpyxl.utils import get_column_letter

    def cell_of(value: Cell | None) -> object:
        if value == float("inf") or (isinstance(value, datetime) and value.tzinfo):
            value = str(value)
        if not isinstance(value, str) and not (isinstance(value, float) and value % 1):
            return value
        # Left alone, openpyxl takes "=..." for a formula and drops a float's last digit.
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", str(value)))
        cell.data_type = "s" if isinstance(value, str) else "n"
        return cell

    for rows in sheets.values():
        longest = max((len(cell) for row in rows for cell in row if isinstance(cell, str)), default=0)
        if len(rows) > _XLSX_ROWS or len(rows[0]) > _XLSX_COLUMNS or longest > _XLSX_CHARACTERS:
            raise ValueError("this has more rows, columns or characters in a cell than xlsx can hold; use .json")
    book = Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.freeze_panes = "A2"
        for number, column in enumerate(zip(*rows[:100], strict=True), 1):
            longest = max(len(str(cell)) for cell in column)
            sheet.column_dimensions[get_column_letter(number)].width = min(40, 2 + longest)
        for row in rows:
            sheet.append([cell_of(value) for value in row])
    book.save(path)
