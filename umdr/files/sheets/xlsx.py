"""The markup of an xlsx workbook (ECMA-376)."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import IO
from xml.etree import ElementTree
from zipfile import ZipFile

from umdr.files.sheets.cells import Sheet
from umdr.files.sheets.markup import Markup

_BUILT_IN_WITH_HOURS = ("18", "19", "20", "21", "22")
_NUMBER_AND_WORD = re.compile(r"[#0][#0.,]* ?([^\W\d_]+\.?) ?(;.*)?")
_NOT_FORMAT_CODES = re.compile(r'"[^"]*"|\[[^]]*]|[\\_*].')  # Literal text, and a locale such as [$-de-CH].
_SYSTEM_TIME = "[$-f400]"
_TRUE = ("1", "true")


def markups_of(archive: ZipFile, file: Path) -> list[Markup]:
    """Each sheet's markup."""
    book_path = next(path for kind, path in _related(archive, "").values() if kind == "officeDocument")
    book, parts = ElementTree.fromstring(archive.read(book_path)), _related(archive, book_path)
    formats = next((_number_formats(archive, path) for kind, path in parts.values() if kind == "styles"), {})
    # openpyxl escapes nothing, so its _x000D_ is those seven characters.
    about = [archive.read(path) for kind, path in _related(archive, "").values() if kind == "extended-properties"]
    is_literal = any(b"Openpyxl" in own for own in about)
    # A library that cannot calculate stores 0 for every formula, and asks the next program to calculate.
    doubts_zero = any(own.get("fullCalcOnLoad") in _TRUE for own in book.iterfind("{*}calcPr"))
    found = []
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        found.append(Markup(Sheet(file, [], sheet.attrib["name"], tells_errors=True)))
        _, path = parts[next(value for name, value in sheet.items() if name.endswith("}id"))]
        with archive.open(path) as xml:
            _scan(xml, found[-1], formats, ("", "0") if doubts_zero else ("",), is_literal)
    return found


def _scan(
    xml: IO[bytes], markup: Markup, formats: dict[str, str], no_results: tuple[str, ...], is_literal: bool
) -> None:
    """`no_results` are what a formula has in place of a result. Text `is_literal` if it has no escapes."""
    with_hours = {style for style, code in formats.items() if _shows_hours(code)}
    suffixes = {style: suffix for style, code in formats.items() if (suffix := _suffix_of(code))}
    for row, column, cell in _cells(xml, markup.sheet):
        markup.reach(row + 1, column + 1)
        # The value follows the formula, if there is one.
        value, style, kind = cell[-1], cell.get("s", "0"), cell.get("t", "n")
        has_value = not value.tag.endswith("}f")
        if cell[0].tag.endswith("}f"):
            result = "".join(value.itertext()).strip() if has_value else ""
            is_empty_text = kind == "str" and has_value and not result
            if result in no_results and not is_empty_text:
                markup.add_uncalculated(row, column)
        elif is_literal and kind == "inlineStr" and "_x0" in (text := "".join(value.itertext())):
            markup.corrections[row, column] = text
        if style in with_hours:
            markup.with_hours.append((row, column))
        elif style in suffixes and kind == "n" and has_value:
            markup.sheet.suffixes.setdefault(column, set()).add(suffixes[style])


def _cells(xml: IO[bytes], sheet: Sheet) -> Iterator[tuple[int, int, ElementTree.Element]]:
    """The cells with content. Rows and cells may leave out their address, and then follow the one before."""
    row = -1
    for element in (element for _, element in ElementTree.iterparse(xml) if element.tag.endswith("}row")):
        row, column = int(element.get("r", row + 2)) - 1, -1
        if element.get("hidden") in _TRUE:
            sheet.hidden.add(row)
        for cell in element:
            column = _column_of(address.rstrip("0123456789")) if (address := cell.get("r")) else column + 1
            if len(cell):
                yield row, column, cell
        element.clear()


def _related(archive: ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """The kind and the path of each part that this one refers to, by the reference's id."""
    folder, name = posixpath.split(part)
    return {
        own.attrib["Id"]: (
            posixpath.basename(own.attrib["Type"]),
            posixpath.normpath(posixpath.join(folder, own.attrib["Target"])).lstrip("/"),
        )
        for own in ElementTree.fromstring(archive.read(posixpath.join(folder, "_rels", f"{name}.rels")))
    }


def _number_formats(archive: ZipFile, path: str) -> dict[str, str]:
    """Each style's format code, in lower case. Of the built-in ones, only whether they show hours is kept."""
    styles = ElementTree.fromstring(archive.read(path))
    codes = dict.fromkeys(_BUILT_IN_WITH_HOURS, "h")
    for own in styles.iterfind("{*}numFmts/{*}numFmt"):
        codes[own.attrib["numFmtId"]] = own.get("formatCode", "").lower()
    return {str(k): codes.get(own.get("numFmtId", ""), "") for k, own in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))}


def _shows_hours(code: str) -> bool:
    return "h" in _NOT_FORMAT_CODES.sub("", code) or _SYSTEM_TIME in code


def _suffix_of(code: str) -> str:
    """The word that a format such as 0.0 "h" shows after a number."""
    found = _NUMBER_AND_WORD.fullmatch(re.sub(r'["\\]', "", code).replace("general", "0"))
    return found[1] if found else ""


@cache
def _column_of(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**k for k, letter in enumerate(reversed(letters.upper()))) - 1
