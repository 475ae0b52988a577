"""Columns of numbers and durations. How they are spelt is settled for a whole table, never cell by cell."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from umdr.files.sheets.cells import Cell, text_of
from umdr.files.tables.column import Column
from umdr.files.tables.values import spelling
from umdr.files.tables.values.units import Units
from umdr.problem.calendar import SECONDS, unit_of
from umdr.support import MAX_VALUE, Flags, Floats

_SPELT_WITH = {
    ".": re.compile(r"[-+]?(\d*|[1-9]\d?\d?([,'’ \u00a0\u202f]\d{3})+)(\.\d*)?([eE][-+]?\d+)?", re.ASCII),
    ",": re.compile(r"[-+]?(\d*|[1-9]\d?\d?([.'’ \u00a0\u202f]\d{3})+)(,\d*)?([eE][-+]?\d+)?", re.ASCII),
}
_NO_NUMBER = "{!r:.60} is not a number; write one, or leave the cell empty"


class Numbers:
    """Reads some of a table's columns. `decimal` is "." or ",", or else is found from those columns."""

    def __init__(self, columns: Sequence[Column], decimal: str | None) -> None:
        self._columns, self._given = columns, decimal

    @cached_property
    def mark(self) -> str:
        """The decimal mark."""
        if self._given:
            return self._given
        doubtful: dict[str, Column] = {}  # Such as 1,200.
        for column in self._columns:
            for text in _numerals_with_marks(column):
                if len(marks := _possible_marks(text)) == 1:
                    return marks[0]
                if marks:
                    doubtful[text] = column
        # Semicolons are the separator where the comma is the decimal mark.
        usual = "," if self._columns[0].table.sheet.separator == ";" else "."
        whole = {
            own: [int(text) for text in own.distinct if text.isdecimal() and len(text) < 16] for own in self._columns
        }
        # Round thousands are as likely as decimals that all end in 0. Only whole numbers of the same kind would tell.
        same_kind = [own for own in self._columns if own.role in (None, "time") or own in doubtful.values()]
        is_open = all(text.endswith("0") for text in doubtful) and not any(whole[own] for own in same_kind)
        for text, column in doubtful.items():
            others = whole[column] or [number for numbers in whole.values() for number in numbers]
            # 1,200 beside 900 is no 1.2: a format with three decimals would have given 900,000.
            is_round = whole[column] and text.endswith("0")
            # Beyond this, the others are nearer by ratio to the number a thousand times as large.
            is_far = others and np.median(others) > abs(float(text.replace(",", "."))) * 1000**0.5
            if is_open or usual not in text or is_round or is_far:
                problem = f"{text!r} may have decimals or thousands; give the decimal mark with the option decimal"
                raise column.error_at(next(own for own in column.texts if text in own), problem)
        return usual

    def plain(self, column: Column, empty: float | None) -> Floats:
        """Numbers without a unit, from 0 up. `empty` stands for an empty cell, or is `None` to refuse one."""
        values, has_unit = self._parsed(column)
        column.refuse(has_unit, _NO_NUMBER)
        return _checked(column, values, empty, 0)

    def durations(self, column: Column, units: Units, empty: float | None, least: float = 0) -> Floats:
        """Lengths of time, in the instance's unit."""
        return _checked(column, units.converted(column, *self._parsed(column)), empty, least)

    def _parsed(self, column: Column) -> tuple[Floats, Flags]:
        """Each cell's value, NaN if it is empty; and whether it states its unit, which makes the value seconds."""
        if column.decimals and (not column.decimals[1] or column.decimals[1] == self.mark):
            return column.decimals[0], np.zeros(len(column.cells), bool)
        has_marks = any(isinstance(cell, str) and _has_mark(cell) for cell in set(column.cells))
        title, mark = column.parsed, self.mark if has_marks else "."

        def value_of(cell: Cell) -> tuple[float, bool]:
            is_short_clock = isinstance(cell, str) and cell.count(":") == 1
            if is_short_clock and title.unit in ("minutes", "seconds") and ":" not in title.remark:
                raise ValueError(f"is {cell!r:.60} in hours or in minutes? Put (h:mm) or (mm:ss) in the title")
            return _value(cell, mark, is_short_clock and title.remark == "mm:ss")

        known = column.read(value_of)
        values, has_unit = np.array([known.get(cell, (np.nan, False)) for cell in column.cells]).reshape(-1, 2).T
        return values, has_unit > 0


def evident_mark(columns: Iterable[Column]) -> str | None:
    """The decimal mark, if the first numbers of these columns show one and no other. It tells what 1,200 is."""
    texts = (text for column in columns if not column.decimals or column.decimals[1] for text in column.sample)
    found = {marks[0] for marks in map(_possible_marks, texts) if len(marks) == 1}
    return found.pop() if len(found) == 1 else None


def guess(column: Column, unit: str | None = None, decimal: str | None = None) -> Floats:
    """A column that may be anything, with NaN for what is no number. What has a unit comes in seconds.

    `unit` is that of plain numbers under a title that has none.
    """
    known, seconds = {}, SECONDS[column.parsed.unit or unit or "seconds"]
    if column.decimals and (decimal is None or column.decimals[1] in ("", decimal)):
        return column.decimals[0] * seconds
    for cell in filter(text_of, dict.fromkeys(column.cells)):
        with contextlib.suppress(ValueError):
            value, has_unit = _value(cell, decimal or ("," if "," in str(cell) else "."), False)
            known[cell] = value if has_unit else value * seconds
    return np.array([known.get(cell, np.nan) for cell in column.cells], float)


def _possible_marks(text: str) -> list[str]:
    return [mark for mark, pattern in _SPELT_WITH.items() if pattern.fullmatch(text)]


def _has_mark(text: str) -> bool:
    return "." in text or "," in text


def _numerals_with_marks(column: Column) -> Iterator[str]:
    for cell in dict.fromkeys(column.cells):
        if isinstance(cell, str) and _has_mark(cell):
            numerals = [cell.strip()] if spelling.is_number(cell) else [own for own, _ in spelling.amounts(cell)]
            yield from filter(_has_mark, numerals)


def _value(cell: Cell, mark: str, is_minutes_and_seconds: bool) -> tuple[float, bool]:
    """A cell's number, and whether it states its unit, which makes the number seconds."""
    if isinstance(cell, int | float):
        return (cell if abs(cell) < 1e300 or cell == np.inf else -1.0), False
    with contextlib.suppress(ValueError):
        if spelling.is_number(cell):
            return _number(text_of(cell), mark), False
        if parts := spelling.amounts(cell):
            return sum(_number(number, mark) * SECONDS[unit_of(unit)] for number, unit in parts), True
        if (reading := spelling.clock_reading(cell)) is not None and not spelling.names_time_of_day(cell):
            return reading.total_seconds() / (60 if is_minutes_and_seconds else 1), True
    if spelling.is_number(cell) and _has_mark(text := text_of(cell)):
        raise ValueError(f"{text!r:.60} is no number with the decimal mark {mark!r} of the other cells; correct it")
    raise ValueError(_NO_NUMBER.format(text_of(cell)))


def _number(text: str, mark: str) -> float:
    if text.lower() == "inf":
        return np.inf
    if not _SPELT_WITH[mark].fullmatch(text):
        raise ValueError
    return float(re.sub(rf"[^-+\deE{mark}]", "", text).replace(mark, "."))


def _checked(column: Column, values: Floats, empty: float | None, least: float) -> Floats:
    if empty is None:
        column.refuse(np.isnan(values), "the cell is empty; fill it in")
    is_too_large = (values > MAX_VALUE) & ~((values == np.inf) & (empty == np.inf))
    column.refuse((values < least) | is_too_large, f"{{}} is not from {least:g} to {MAX_VALUE:g}; correct it")
    return np.where(np.isnan(values), empty or 0.0, values)
