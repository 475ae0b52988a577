"""The unit of each duration in an instance's tables, and the one that they are all converted to."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from umdr.files.tables.column import Column
from umdr.files.tables.grid import Table
from umdr.files.tables.values import spelling
from umdr.files.tables.words import titles, vocabulary
from umdr.problem.calendar import SECONDS, is_unit, unit_of
from umdr.support import Flags, Floats


class Units:
    """A unit may be stated in the cell, in the title, in a column of units, in the cells' format, or in a caption.

    A number with none of these is in the unit that was given, or else in that of the processing times.

    Attributes:
        unit: the instance's unit. It is `None` if nothing says what the processing times are in.
    """

    def __init__(self, times: Sequence[Column], given: str | None) -> None:
        self._captions, self._unit_columns = cache(_in_captions), cache(unit_columns)
        stated = list(filter(None, map(self._stated, times)))
        self._of_plain_numbers = given or (stated[0] if len(set(stated)) == 1 else None)
        self.unit = given or next(iter(stated), None) or next(filter(None, map(self._first_in_rows, times)), None)
        self._elsewhere: str | None = None  # A unit that another column has, where the processing times have none.

    def _stated(self, column: Column) -> str | None:
        """The unit that holds for a whole column."""
        name, _, unit, rate = column.parsed
        if rate or unit or (column.role == "time" and is_unit(name)):
            return rate.unit if rate else unit or unit_of(name)
        shown = {unit_of(word) for word in column.table.sheet.suffixes.get(column.place, ()) if is_unit(word)}
        if len(shown) > 1:
            units = " and ".join(sorted(shown))
            raise column.error(f"the cells' formats show {units}; type each unit in its cell, as in 90 min")
        return shown.pop() if shown else self._captions(column.table)

    def _by_row(self, column: Column) -> Column | None:
        """The column of units for this one: that to its right, or else the table's only one."""
        found = [] if column.parsed.unit or column.parsed.rate else self._unit_columns(column.table)
        is_for_all = len(found) == 1 and not vocabulary.SETUP_WORDS.occur_in(found[0].title)
        if is_for_all and column.role not in ("release", "due"):
            return found[0]
        return next((own for own in found if own.place == column.place + 1), None)

    def _first_in_rows(self, column: Column) -> str | None:
        if by_row := self._by_row(column):
            return unit_of(by_row.distinct[0])
        for cell in () if column.decimals else dict.fromkeys(column.cells):
            if parts := spelling.amounts(cell):
                return unit_of(parts[0][1])
            if spelling.clock_reading(cell) is not None:
                return "hours"
        return None

    def converted(self, column: Column, values: Floats, are_seconds: Flags) -> Floats:
        """A column's values in the instance's unit."""
        own = self._stated(column)
        default = SECONDS.get(own or self._of_plain_numbers or "", np.nan)
        by_row = self._by_row(column)
        of_rows = [SECONDS[unit_of(text)] if text else default for text in by_row.texts] if by_row else default
        seconds = np.where(are_seconds, 1.0, of_rows)
        if self.unit is None:
            self._refuse_other_unit(column, seconds[~np.isnan(values)], own)
            return values
        lacks_unit = np.isnan(seconds) & (values != 0) & (values < np.inf)
        column.refuse(lacks_unit, "what is {} in? Add the unit to the title, or give the option unit")
        target = SECONDS[self.unit]
        return np.where(np.isnan(seconds) | (seconds == target), values, values * seconds / target)

    def _refuse_other_unit(self, column: Column, seconds: Floats, own: str | None) -> None:
        """Processing times without a unit are taken to be in the one that other columns state, if that is likely."""
        if np.isnan(seconds).all():
            return
        self._elsewhere = self._elsewhere or own
        if own != self._elsewhere or own not in ("seconds", "minutes", "hours") or (seconds != SECONDS[own]).any():
            problem = "this has a unit, and the processing times have none; say what they are in with the option unit"
            raise column.error(problem)


def unit_columns(table: Table) -> list[Column]:
    """The columns that give each row's unit of time."""
    found = []
    for column in table.others():
        is_titled = is_unit_title(column.title)
        # Under a short title that may be any language's, single letters may be sizes or grades. An m may be metres.
        texts = column.distinct if is_titled or len(column.title) < 4 else []
        if all(map(is_unit, texts)) and any(len(text) > 1 or (is_titled and text.lower() != "m") for text in texts):
            found.append(column)
    return found


def is_unit_title(title: str) -> bool:
    """True of "Unit" and "Setup unit", but not of "note: Unit"."""
    return not titles.mark(title) and any(word in vocabulary.UNIT_TITLES for word in vocabulary.words_in(title)[-1:])


def _in_captions(table: Table) -> str | None:
    found = set(filter(None, map(titles.unit_in_caption, table.captions)))
    if len(found) > 1:
        raise table.error(f"the lines above name {' and '.join(sorted(found))}; put a unit in each title")
    return next(iter(found), None)
