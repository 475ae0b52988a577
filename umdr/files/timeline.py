"""Moments from all of an instance's tables, on one scale of time."""

from datetime import datetime
from typing import Any

import numpy as np

from umdr.files.options import Options
from umdr.files.table import Table, text_of
from umdr.files.values import Dates, Numbers, is_number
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
        if options.clock is not None and is_number(options.clock):
            self.clock = float(options.clock)
        elif options.clock is not None:
            self.origin = reader.one(options.clock)
        for table, role in present if self._dates and options.origin is None else ():
            if (table, role) not in self._dates and any(map(text_of, table.columns[table.place[role]])):
                raise table.error(None, role, "this has numbers where other columns have dates; use one kind")
        for (table, role), dates in self._dates.items():
            if self.origin is None and role == "release":
                self.origin = min(filter(None, dates), key=lambda date: date.replace(tzinfo=None))
            if self.origin is None:
                raise table.error(
                    None, role, "with dates and no release dates, say when to begin with the option clock"
                )
            if unit is None:
                raise table.error(
                    None,
                    role,
                    "with dates, say what the durations are in with the option unit, such as minutes",
                )
        if self.origin and options.origin is None and (unit is None or self.clock):
            raise ValueError("with dates, the option clock must be a date too, and the option unit is needed")

    def column(self, numbers: Numbers, role: str, empty: float | None) -> Floats:
        table = numbers.table
        if (table, role) not in self._dates:
            return numbers.column(role, empty, -MAX_VALUE if self.origin else 0)
        assert self.origin is not None and self.unit is not None
        values: list[Any] = []
        for row, date in enumerate(self._dates[table, role]):
            if date is None and empty is None:
                raise table.error(row, role, "the cell is empty; fill it in")
            if date is not None and (date.tzinfo is None) != (self.origin.tzinfo is None):
                raise table.error(row, role, "some dates have a time zone and some have none; use one kind")
            values.append(empty if date is None else (date - self.origin).total_seconds() / SECONDS[self.unit])
        return np.array(values, float)
