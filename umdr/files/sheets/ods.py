"""The markup of an OpenDocument spreadsheet. One element stands for a run of equal rows or cells."""

import re
from itertools import product
from pathlib import Path
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from umdr.files.sheets.cells import MAX_ROWS, Sheet
from umdr.files.sheets.markup import Markup

_TABLE, _OFFICE, _TEXT = (f"{{urn:oasis:names:tc:opendocument:xmlns:{own}:1.0}}" for own in ("table", "office", "text"))


def markups_of(archive: ZipFile, path: Path) -> list[Markup]:
    """Each sheet's markup."""
    found, rows = [], range(0)
    with archive.open("content.xml") as xml:
        for event, element in iterparse(xml, ("start", "end")):
            if event == "start" and element.tag == f"{_TABLE}table":
                found.append(Markup(Sheet(path, [], element.get(f"{_TABLE}name", ""))))
                rows = range(0)
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                rows, columns = _following(rows, element, "rows"), range(0)
                for cell in element:
                    columns = _following(columns, cell, "columns")
                    if cell.get(f"{_OFFICE}value-type") or f"{_TABLE}formula" in cell.attrib:
                        _note_cell(found[-1], cell, rows, columns)
                        if element.get(f"{_TABLE}visibility", "visible") != "visible":
                            found[-1].sheet.hidden.update(rows)
                element.clear()
    return found


def _following(before: range, element: Element, side: str) -> range:
    return range(before.stop, before.stop + int(element.get(f"{_TABLE}number-{side}-repeated", 1)))


def _note_cell(markup: Markup, cell: Element, rows: range, columns: range) -> None:
    markup.reach(rows.stop, columns.stop)
    height, width = (int(cell.get(f"{_TABLE}number-{side}-spanned", 1)) for side in ("rows", "columns"))
    if height * width > 1:
        covered = range(rows[0], min(rows[0] + height, MAX_ROWS)), range(columns[0], columns[0] + width)
        markup.sheet.merged.append(covered)
    kind, lines = cell.get(f"{_OFFICE}value-type"), cell.findall(f"{_TEXT}p")
    shown = "".join(lines[-1].itertext()) if lines else ""
    if kind is None and not lines:
        for row, column in product(rows, columns):
            markup.add_uncalculated(row, column)
    elif kind == "date" and re.search(r"\d:\d\d", shown):
        markup.with_hours += product(rows, columns)
    elif kind == "float" and (suffix := shown.lstrip("-0123456789.,' \xa0")):
        for column in columns:
            markup.sheet.suffixes.setdefault(column, set()).add(suffix)
