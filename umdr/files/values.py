"""Cells as numbers and dates. How they are spelt is settled for a whole table, never cell by cell."""

import contextlib
import re
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Any

import numpy as np

from umdr.files import headers
from umdr.files.table import Table, text_of
from umdr.problem.arguments import MAX_VALUE, Floats
from umdr.problem.calendar import SECONDS, is_unit, unit_of

_NUMBER = re.compile(r"[-+]?(\d[\d.,' \u00a0\u202f]*|[.,]\d+)([eE][-+]?\d+)?|inf", re.ASCII | re.IGNORECASE)
_GROUPED = {
    mark: re.compile(rf"[-+]?(\d*|[1-9]\d?\d?([{other}' \u00a0\u202f]\d{{3}})+)([{mark}]\d*)?([eE][-+]?\d+)?", re.ASCII)
    for mark, other in (".,", ",.")
}
_DATE = re.compile(
    r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d?)\.?(?:[T, ]+(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*([ap]m)?)?",
    re.I,
)


def is_number(cell: Any) -> bool:
    if isinstance(cell, str):
        return bool(_NUMBER.fullmatch(cell.strip())) and not _DATE.fullmatch(cell.strip())
    return isinstance(cell, int | float | time | timedelta) and not isinstance(cell, bool)


def stated_unit(table: Table, place: int) -> str | None:
    """From a title such as "Saw (min)", or "Minutes" above the times of the long form."""
    title = table.titles[place]
    stated = headers.remark(title) or (headers.key(title) if place == table.place.get("time") else "")
    return unit_of(stated) if is_unit(stated) else None


def is_date(cell: Any) -> bool:
    return isinstance(cell, date) or (isinstance(cell, str) and bool(_DATE.match(cell.strip())))


def may_be_dates(values: Floats) -> bool:
    """A spreadsheet's day counts for 2015 to 2050, which show when a date loses its format; or such as 20270131."""
    own = values[np.isfinite(values) & (values != 0)]
    ranges = (42_005, 55_153), (20_150_101, 20_501_231)
    return len(own) > 0 and any(low <= own.min() and own.max() <= high for low, high in ranges)


class Numbers:
    """Reads some of a table's columns. `decimal` is "." or ",", or else found from those columns."""

    def __init__(self, table: Table, places: list[int], decimal: str | None, unit: str | None) -> None:
        self.table, self.places, self.unit, self._given = table, places, unit, decimal

    @cached_property
    def _mark(self) -> str:
        if self._given:
            return self._given
        doubtful = None
        for place in self.places:
            for row, cell in enumerate(self.table.columns[place]):
                if isinstance(cell, str) and ("." in cell or "," in cell) and is_number(cell):
                    marks = [mark for mark, pattern in _GROUPED.items() if pattern.fullmatch(cell.strip())]
                    if len(marks) == 1:
                        return marks[0]
                    doubtful = doubtful or (row, place, cell)
        # Semicolons are the separator where the comma is the decimal mark.
        usual = "," if self.table.sheet.separator == ";" else "."
        if doubtful and usual not in doubtful[2]:
            problem = f"{doubtful[2]!r} may have decimals or thousands; give the decimal mark with the option decimal"
            raise self.table.error(doubtful[0], doubtful[1], problem)
        return usual

    def column(self, column: int | str, empty: float | None, least: float = 0, is_duration: bool = True) -> Floats:
        """`empty` stands for an empty cell, or is `None` to refuse one."""
        table = self.table
        place = table.place[column] if isinstance(column, str) else column
        cells, values = table.columns[place], None
        if table.sheet.separator:
            values = self._plain(cells)
        if values is None:
            values = np.array([self._one(row, place, cell) for row, cell in enumerate(cells)], float)
        if empty is None and np.isnan(values).any():
            raise table.error(int(np.isnan(values).argmax()), place, "the cell is empty; fill it in")
        wrong = (values < least) | ((values > MAX_VALUE) & ~((values == np.inf) & (empty == np.inf)))
        if wrong.any():
            row = int(wrong.argmax())
            raise table.error(row, place, f"{text_of(cells[row])} is not from {least:g} to {MAX_VALUE:g}; correct it")
        own = stated_unit(table, place)
        if is_duration and self.unit and own and own != self.unit:
            raise table.error(None, place, f"this is in {own}, and other times are in {self.unit}; convert it")
        return np.where(np.isnan(values), empty or 0.0, values)

    def _plain(self, cells: Any) -> Floats | None:
        """A whole column at once, if it has only digits and the decimal mark."""
        joined = "\0".join(cells)
        mark = self._mark if "." in joined or "," in joined else "."
        with contextlib.suppress(ValueError):
            if not re.search(rf"[^0-9\0{mark}]", joined):
                return np.array([float(text or "nan") for text in joined.replace(mark, ".").split("\0")][: len(cells)])
        return None

    def _one(self, row: int, place: int, cell: Any) -> float:
        if isinstance(cell, time):
            cell = datetime.combine(date.min, cell) - datetime.min
        if isinstance(cell, timedelta):
            if not self.unit:
                raise self.table.error(row, place, f"{cell} is a length of time; give the option unit")
            return cell.total_seconds() / SECONDS[self.unit]
        if not isinstance(cell, str) and is_number(cell):
            return cell if abs(cell) < 1e300 or cell == np.inf else -1.0
        text = text_of(cell)
        if text.lower() in ("", "inf"):
            return float(text or "nan")
        if not is_number(text):
            raise self.table.error(
                row, place, f"{text!r:.60} is not a number; write a plain number, or leave the cell empty"
            )
        mark = self._mark if "." in text or "," in text else "."
        if not _GROUPED[mark].fullmatch(text):
            problem = f"{text!r:.60} is no number with the decimal mark {mark!r} of the other cells; correct it"
            raise self.table.error(row, place, problem)
        return float(re.sub(rf"[^-+\deE{mark}]", "", text).replace(mark, "."))


class Dates:
    """Reads the dates of a workbook's or file set's columns. `order` is "day-first", "month-first" or found."""

    def __init__(self, columns: list[tuple[Table, int]], order: str | None) -> None:
        self.columns, self._given = columns, order

    @cached_property
    def _is_day_first(self) -> bool | None:
        if self._given:
            return self._given == "day-first"
        for table, place in self.columns:
            for cell in table.columns[place]:
                found = isinstance(cell, str) and _DATE.fullmatch(cell.strip())
                if found and len(found[1]) < 3 and (int(found[1]) > 12) != (int(found[3]) > 12):
                    return int(found[1]) > 12
        return None

    def one(self, cell: Any, is_end: bool = False) -> datetime:
        """A day without a time is its start, or its end if `is_end`."""
        found = cell if isinstance(cell, date) else self._parsed(text_of(cell))
        if isinstance(found, datetime):
            return found
        return datetime.combine(found, time()) + timedelta(days=is_end and found < date.max)

    def column(self, table: Table, place: int, is_end: bool) -> list[datetime | None]:
        known: dict[Any, datetime | None] = {"": None}
        for row, cell in enumerate(table.columns[place]):
            if cell not in known:
                try:
                    known[cell] = self.one(cell, is_end) if text_of(cell) else None
                except (ValueError, OverflowError) as error:
                    raise table.error(row, place, str(error)) from None
        return [known[cell] for cell in table.columns[place]]

    def _parsed(self, text: str) -> date:
        try:
            if text[4:5] == "-" == text[7:8]:
                with contextlib.suppress(ValueError):
                    return date.fromisoformat(text) if len(text) == 10 else datetime.fromisoformat(text)
            found = _DATE.fullmatch(text)
            parsed = self._numeric(found) if found else _spelt_out(text)
        except (ValueError, OverflowError):
            raise ValueError(
                f"{text!r:.60} is not a date like the others; write it as 2027-01-31 or 2027-01-31 14:30"
            ) from None
        if parsed is None:
            raise ValueError(f"{text!r} could be day-first or month-first; say which with the option dates")
        return parsed

    def _numeric(self, found: re.Match[str]) -> date | None:
        year, month, day = int(found[1]), int(found[3]), int(found[4])
        if len(found[1]) < 3:
            if self._is_day_first is None and year != month and max(year, month) <= 12:
                return None
            year, day = day + (0 if day > 99 else 2000 if day < 69 else 1900), year
            month, day = (month, day) if self._is_day_first else (day, month)
        if not found[5]:
            return date(year, month, day)
        hour = int(found[5]) % 12 + 12 * (found[8].lower() == "pm") if found[8] else int(found[5])
        if hour * 60 + int(found[6]) > 24 * 60 or int(found[6]) > 59:
            raise ValueError
        return datetime(year, month, day) + timedelta(hours=hour, minutes=int(found[6]), seconds=float(found[7] or 0))


def _spelt_out(text: str) -> date:
    """A date with a month's name. What changes with the default or the order was not in the text."""
    from dateutil.parser import parse

    one = parse(text, default=datetime(2000, 1, 1))
    other = parse(text, dayfirst=True, default=datetime(2004, 3, 2, 1))
    if one.date() != other.date() or one.year < 1900:
        raise ValueError
    return one if one == other else one.date()
