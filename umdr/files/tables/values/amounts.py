"""Columns of numbers and durations. How they are spelt is settled for a whole table, never cell by cell."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from umdr.files.sheets.cells import Cell, text_of
from umdr.files.tables.grid import Column, Table
from umdr.files.tables.values import spelling
from umdr.files.tables.values.units import Units
from umdr.problem.calendar import SECONDS, unit_of
from umdr.support.arguments import MAX_VALUE, Flags, Floats

_SPELT_WITH = {
    mark: re.compile(
        rf"[-+]?(\d*|[1-9]\d?\d?([{other}'’ \u00a0\u202f]\d{{3}})+)([{mark}]\d*)?([eE][-+]?\d+)?", re.ASCII
    )
    for mark, other in (".,", ",.")
}


class Numbers:
    """Reads some of a table's columns. `decimal` is "." or ",", or else is found from those columns."""

    def __init__(self, table: Table, places: Sequence[int], decimal: str | None) -> None:
        self.table, self.places, self._given = table, places, decimal

    @cached_property
    def mark(self) -> str:
        """The decimal mark."""
        if self._given:
            return self._given
        doubtful: dict[str, int] = {}  # Such as 1,200, with its column.
        for place in self.places:
            for text in self._numerals(place):
                marks = [mark for mark, pattern in _SPELT_WITH.items() if pattern.fullmatch(text)]
                if ("." in text or "," in text) and marks:
                    if len(marks) == 1:
                        return marks[0]
                    doubtful[text] = place
        # Semicolons are the separator where the comma is the decimal mark.
        usual = "," if self.table.sheet.separator == ";" else "."
        # Round thousands are as likely as decimals that all end in 0. Only whole numbers of the same kind would tell.
        other_kinds = {place for role, place in self.table.place.items() if role != "time"} - set(doubtful.values())
        is_open = bool(doubtful) and all(text.endswith("0") for text in doubtful)
        is_open = is_open and not any(own for k, own in self._whole_numbers.items() if k not in other_kinds)
        for text, place in doubtful.items():
            if is_open or usual not in text or self._may_be_thousands(text, place):
                row = next(row for row, own in enumerate(self.table.texts(place)) if text in own)
                problem = f"{text!r} may have decimals or thousands; give the decimal mark with the option decimal"
                raise self.table.error(row, place, problem)
        return usual

    def _numerals(self, place: int) -> Iterator[str]:
        """The numbers in a column that are spelt as text with a mark."""
        for cell in dict.fromkeys(self.table.columns[place]):
            if isinstance(cell, str) and ("." in cell or "," in cell):
                yield from [cell.strip()] if spelling.is_number(cell) else (own for own, _ in spelling.amounts(cell))

    @cached_property
    def _whole_numbers(self) -> dict[int, list[int]]:
        return {
            place: [int(text) for text in self.table.distinct(place) if text.isdecimal() and 0 < len(text) < 16]
            for place in self.places
        }

    def _may_be_thousands(self, text: str, place: int) -> bool:
        """1,200 beside 900 is no 1.2. A format with three decimals would have given 900,000."""
        own = self._whole_numbers[place]
        if own and text.endswith("0"):
            return True
        others = own or [number for numbers in self._whole_numbers.values() for number in numbers]
        as_decimal = abs(float(text.replace(",", ".")))
        # Beyond this, the others are nearer by ratio to the number a thousand times as large.
        return bool(others) and float(np.median(others)) > as_decimal * 1000**0.5

    def column(self, column: Column, empty: float | None) -> Floats:
        """Plain numbers, from 0 up. `empty` stands for an empty cell, or is `None` to refuse one."""
        place = self.table.place_of(column)
        values, stated = self._parsed(place)
        if stated.any():
            raise self._no_number(int(stated.argmax()), place)
        return self._checked(place, values, empty, 0)

    def durations(self, column: Column, units: Units, empty: float | None, least: float = 0) -> Floats:
        """Lengths of time, in the instance's unit."""
        place = self.table.place_of(column)
        values, stated = self._parsed(place)
        return self._checked(place, units.converted(self.table, place, values, stated), empty, least)

    def guess(self, place: int, unit: str | None = None) -> Floats:
        """A column that may be anything, with NaN for what is no number. What has a unit comes in seconds.

        `unit` is that of plain numbers under a title that has none.
        """
        values, seconds = {}, SECONDS[self.table.parsed[place].unit or unit or "seconds"]
        if (plain := self._plain(self.table.columns[place], is_guess=True)) is not None:
            return plain * seconds
        for cell in dict.fromkeys(self.table.columns[place]):
            try:
                value, is_seconds = self._one(cell, self._given or ("," if "," in str(cell) else "."), False)
                values[cell] = value if is_seconds else value * seconds
            except ValueError:
                values[cell] = np.nan
        return np.array(list(map(values.__getitem__, self.table.columns[place])), float)

    def _parsed(self, place: int) -> tuple[Floats, Flags]:
        """Each cell's value, NaN if it is empty; and whether it states its unit, which makes the value seconds."""
        cells = self.table.columns[place]
        if (values := self._plain(cells)) is not None:
            return values, np.zeros(len(cells), bool)
        title, known = self.table.parsed[place], {}
        for cell in dict.fromkeys(cells):
            has_mark = isinstance(cell, str) and ("." in cell or "," in cell)
            mark = self.mark if has_mark else "."
            is_short_clock = isinstance(cell, str) and cell.count(":") == 1
            if is_short_clock and title.unit in ("minutes", "seconds") and ":" not in title.remark:
                problem = f"is {cell!r:.60} in hours or in minutes? Put (h:mm) or (mm:ss) in the title"
                raise self.table.error(cells.index(cell), place, problem)
            try:
                known[cell] = self._one(cell, mark, is_short_clock and title.remark == "mm:ss")
            except ValueError:
                raise self._no_number(cells.index(cell), place) from None
        values, stated = np.array(list(map(known.__getitem__, cells)), float).reshape(-1, 2).T
        return values, stated > 0

    def _plain(self, cells: list[Cell], is_guess: bool = False) -> Floats | None:
        """A text file's whole column at once, if it has only digits and the decimal mark."""
        if not self.table.sheet.separator:
            return None
        joined = "\0".join(cells)  # type: ignore[arg-type]
        mark = self._given or ("," if "," in joined else ".")
        if not is_guess and ("." in joined or "," in joined):
            mark = self.mark
        with contextlib.suppress(ValueError):
            if cells and not joined.encode("ascii").translate(None, f"0123456789\0{mark}".encode()):
                return np.array([text or "nan" for text in joined.replace(mark, ".").split("\0")], float)
        return None

    @staticmethod
    def _one(cell: Cell, mark: str, is_minutes_and_seconds: bool) -> tuple[float, bool]:
        if isinstance(cell, int | float):
            return (cell if abs(cell) < 1e300 or cell == np.inf else -1.0), False
        if (text := text_of(cell)).lower() in ("", "inf"):
            return float(text or "nan"), False
        if spelling.is_number(cell):
            return _value(text, mark), False
        if parts := spelling.amounts(cell):
            return sum(_value(number, mark) * SECONDS[unit_of(unit)] for number, unit in parts), True
        if (reading := spelling.clock_reading(cell)) is None or spelling.names_time_of_day(cell):
            raise ValueError
        return reading.total_seconds() / (60 if is_minutes_and_seconds else 1), True

    def _no_number(self, row: int, place: int) -> ValueError:
        text = self.table.texts(place)[row]
        if spelling.is_number(text):
            problem = f"{text!r:.60} is no number with the decimal mark {self.mark!r} of the other cells; correct it"
            return self.table.error(row, place, problem)
        return self.table.error(row, place, f"{text!r:.60} is not a number; write one, or leave the cell empty")

    def _checked(self, place: int, values: Floats, empty: float | None, least: float) -> Floats:
        table = self.table
        if empty is None and np.isnan(values).any():
            raise table.error(int(np.isnan(values).argmax()), place, "the cell is empty; fill it in")
        wrong = (values < least) | ((values > MAX_VALUE) & ~((values == np.inf) & (empty == np.inf)))
        if wrong.any():
            row = int(wrong.argmax())
            raise table.error(
                row, place, f"{table.texts(place)[row]} is not from {least:g} to {MAX_VALUE:g}; correct it"
            )
        return np.where(np.isnan(values), empty or 0.0, values)


def _value(text: str, mark: str) -> float:
    if not _SPELT_WITH[mark].fullmatch(text):
        raise ValueError
    return float(re.sub(rf"[^-+\deE{mark}]", "", text).replace(mark, "."))
