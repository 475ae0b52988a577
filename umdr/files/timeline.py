"""Moments from all of an instance's tables, on one scale of time."""

import warnings
from datetime import datetime, time
from typing import Any

import numpy as np

from umdr.files import headers
from umdr.files.documents import naming
from umdr.files.options import Options
from umdr.files.table import Table, text_of
from umdr.files.values import Dates, Numbers, is_number, may_be_dates
from umdr.problem.arguments import MAX_VALUE, Floats
from umdr.problem.calendar import SECONDS

_ENDS = ("due", "end")  # A day without a time means its end here.


class Timeline:
    """Moments are all numbers, or dates counted from the clock or else the earliest release."""

    def __init__(self, columns: list[tuple[Table, str]], options: Options, unit: str | None) -> None:
        present = [(table, role) for table, role in columns if role in table.place]
        reader = Dates([(table, table.place[role]) for table, role in present], options.dates)
        self.unit, self.clock = unit, 0.0
        self._dates = {
            (table, role): reader.column(table, table.place[role], role in _ENDS)
            for table, role in present
            if not is_number(next(filter(text_of, table.columns[table.place[role]]), 0))
        }
        self.origin: datetime | None = None if options.origin is None else reader.one(options.origin)
        with naming("the option clock"):
            if is_number(options.clock):
                self.clock = float(options.clock)
            elif options.clock is not None:
                self.origin = reader.one(options.clock)
        if self._dates and options.origin is None:
            self._refuse_numbers(present)
        for (table, role), dates in self._dates.items():
            self._take_origin(table, role, dates)
            if role == "due":
                _note_midnights(table, reader)
        if self.origin and options.origin is None and (unit is None or self.clock):
            raise ValueError("with dates, the option clock must be a date too, and the option unit is needed")

    def _refuse_numbers(self, columns: list[tuple[Table, str]]) -> None:
        for table, role in columns:
            if (table, role) not in self._dates and any(map(text_of, table.columns[table.place[role]])):
                raise table.error(None, role, "this has numbers where other columns have dates; use one kind")

    def _take_origin(self, table: Table, role: str, dates: list[datetime | None]) -> None:
        if self.origin is None and role == "release":
            self.origin = min(filter(None, dates), key=lambda date: date.replace(tzinfo=None))
        if self.origin is None:
            raise table.error(None, role, "with dates and no release dates, say when to begin with the option clock")
        if self.unit is None:
            problem = "with dates, say what the durations are in with the option unit, such as minutes"
            raise table.error(None, role, problem)

    def _of_numbers(self, numbers: Numbers, role: str, empty: float | None) -> Floats:
        table, values = numbers.table, numbers.column(role, empty, -MAX_VALUE if self.origin else 0)
        if role in ("release", "due") and may_be_dates(values) and not headers.remark(table.titles[table.place[role]]):
            raise table.error(
                None,
                role,
                "these numbers look like dates that lost their format; write them as 2027-01-31, "
                "or add '(number)' to the title if they are none",
            )
        return values

    def column(self, numbers: Numbers, role: str, empty: float | None) -> Floats:
        table = numbers.table
        if (table, role) not in self._dates:
            return self._of_numbers(numbers, role, empty)
        assert self.origin is not None and self.unit is not None
        values: list[Any] = []
        for row, date in enumerate(self._dates[table, role]):
            if date is None and empty is None:
                raise table.error(row, role, "the cell is empty; fill it in")
            if date is not None and (date.tzinfo is None) != (self.origin.tzinfo is None):
                raise table.error(row, role, "some dates have a time zone and some have none; use one kind")
            values.append(empty if date is None else (date - self.origin).total_seconds() / SECONDS[self.unit])
        return np.array(values, float)


def _note_midnights(table: Table, reader: Dates) -> None:
    """pandas and databases add 00:00 to plain days, which makes them due a day sooner."""
    cells = filter(text_of, dict.fromkeys(table.columns[table.place["due"]]))
    if all(reader.one(cell) == (end := reader.one(cell, True)) and end.time() == time() for cell in cells):
        problem = "all are due at 00:00, as the day begins; for the day's end, give the dates without a time"
        warnings.warn(str(table.error(None, "due", problem)), stacklevel=2)
