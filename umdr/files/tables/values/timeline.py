"""Moments from all of an instance's tables, on one scale of time."""

import contextlib
import re
import warnings
from collections.abc import Sequence
from datetime import MAXYEAR, date, datetime, time, timedelta
from functools import cache

import numpy as np

from umdr.files.documents import naming
from umdr.files.sheets.cells import Cell, text_of
from umdr.files.tables.column import Column
from umdr.files.tables.options import Options
from umdr.files.tables.values import spelling
from umdr.files.tables.values.amounts import Numbers
from umdr.files.tables.values.dates import Dates, moment_of
from umdr.files.tables.values.units import Units
from umdr.files.tables.words import vocabulary
from umdr.problem.calendar import SECONDS, instant, zone_of
from umdr.support import MAX_VALUE, Floats

_DAY = timedelta(days=1)
_EARLY = timedelta(hours=12)  # A release this long before the clock may be meant for the next day.


class Timeline:
    """Moments are numbers, dates, or times of day on the day when the plan begins.

    Attributes:
        origin: the date of time 0, which is the clock or else the earliest release; `None` without dates.
        clock: the time from which to plan.
        time_zone: the zone that dates are shown in; `None` if all have their own offset.
        begins_at_release: whether nobody said when the plan begins, so that the earliest release is the origin.
        due_days: whether some due dates are days without a time.
    """

    def __init__(self, columns: Sequence[Column], options: Options, units: Units) -> None:
        self._units, self._columns = units, [column for column in columns if column.has_content]
        self._zone = cache(lambda: options.time_zone or _local_zone())
        # A column's first cell says whether it has dates. One time of day is enough to cast doubt on "8h" or "8".
        first = {column: next(filter(text_of, column.cells)) for column in self._columns}
        dated = [
            column for column, cell in first.items() if not (spelling.is_duration(cell) or spelling.is_clock(cell))
        ]
        clocks = [column for column in first if column not in dated and _has_times_of_day(column)]
        numeric = [column for column in first if column not in clocks + dated]
        self._readings = {column: column.read(_reading) for column in clocks}
        self._reader = Dates(dated, options.dates, self._zone)
        self._dates = {column: self._dates_in(column) for column in dated}
        self.due_days = any(
            type(day) is date for own in dated if own.role == "due" for day in self._dates[own].values()
        )

        self.origin: datetime | None = None if options.origin is None else moment_of(self._reader.one(options.origin))
        self.clock, self._has_clock, self._has_origin = 0.0, options.clock is not None, options.origin is not None
        with naming("the option clock"):
            if options.clock is not None:
                self._take_clock(options.clock)
        if numeric and (dated or clocks) and options.origin is None:
            others = "dates" if dated else "times of day"
            raise numeric[0].error(f"this has numbers where other columns have {others}; use one kind")
        self.begins_at_release = bool(dated) and self.origin is None
        if self.begins_at_release:
            if not self._releases():
                raise dated[0].error("with dates and no release dates, say when to begin with the option clock")
            self.origin = min(self._releases(), key=self._instant)
        if self.origin and units.unit is None:
            problem = "with dates, say what the durations are in with the option unit, such as minutes"
            raise dated[0].error(problem) if dated else ValueError(problem)
        moments = [day for own in self._dates.values() for day in own.values()]
        if options.origin is None and self.origin:  # Beside a saved origin, no setting means no zone.
            moments.append(self.origin)
        has_local_dates = any(getattr(day, "tzinfo", None) is None for day in moments)
        self.time_zone = self._zone() if self.origin and (has_local_dates or options.time_zone) else None

    def _take_clock(self, given: Cell) -> None:
        if isinstance(given, float | int | np.number) or spelling.is_number(given):
            self.clock = float(str(given).replace(",", "."))
        elif (reading := spelling.clock_reading(given)) is not None:
            if self._units.unit is None:
                raise ValueError("with a time of day, say what the durations are in with the option unit")
            self.clock = reading.total_seconds() / SECONDS[self._units.unit]
        else:
            is_now = text_of(given).casefold() == "now"
            now = datetime.now(zone_of(self._zone())).replace(second=0, microsecond=0, tzinfo=None) if is_now else None
            moment = now or moment_of(self._reader.one(given))
            if self._has_origin and self.origin and self._units.unit:
                self.clock = max(self._elapsed(moment), 0.0)
            else:
                self.origin = moment
            return
        if self._dates and not self._has_origin and self.clock:
            raise ValueError("the table has dates, so this must be a date too, such as 2027-01-31 06:00, or now")

    def _dates_in(self, column: Column) -> dict[Cell, date]:
        zone_in = cache(self._reader.zone_in)

        def date_of(cell: Cell) -> date:
            own = self._reader.one(cell)
            return own.replace(tzinfo=zone_in(column.title)) if isinstance(own, datetime) and not own.tzinfo else own

        found = column.read(date_of)
        days = [text_of(cell) for cell in found if type(cell) is date]
        if _is_end(column) and not column.table.sheet.tells_midnight and 0 < len(days) < len(found):
            raise column.error_at(
                days[0], "an xls file does not tell this day from its first midnight; save it as xlsx"
            )
        if column.role == "due" and all(isinstance(own, datetime) and own.time() == time() for own in found.values()):
            # pandas and databases add 00:00 to plain days, which makes them due a day sooner.
            problem = "all are due at 00:00, as the day begins; for the day's end, give the dates without a time"
            warnings.warn(str(column.error(problem)), stacklevel=2)
        return found

    def _releases(self) -> list[datetime]:
        return [moment_of(day) for own, days in self._dates.items() if own.role == "release" for day in days.values()]

    def _instant(self, moment: datetime) -> datetime:
        return instant(moment, None if moment.tzinfo else self._zone())

    def _elapsed(self, moment: datetime) -> float:
        assert self.origin is not None and self._units.unit is not None
        return (self._instant(moment) - self._instant(self.origin)).total_seconds() / SECONDS[self._units.unit]

    def moments(self, column: Column, numbers: Numbers, empty: float | None) -> Floats:
        """A column's moments in the instance's unit. `empty` stands for an empty cell, or is `None` to refuse one."""
        if column not in (*self._dates, *self._readings):
            return self._of_numbers(column, numbers, empty)
        if empty is None and "" in column.texts:
            raise column.error_at("", "the cell is empty; fill it in")
        known = self._of_dates(column) if column in self._dates else self._of_times_of_day(column)
        return np.array([known.get(cell, empty) for cell in column.cells], float)

    def _of_numbers(self, column: Column, numbers: Numbers, empty: float | None) -> Floats:
        values = numbers.durations(column, self._units, empty, -MAX_VALUE if self.origin else 0)
        if vocabulary.WEEKS.occur_in(column.title) and column.parsed.remark != "weeks":
            remedy = "write them as dates. If they count weeks from the plan's beginning, end the title in (weeks)"
            raise column.error(f"are these weeks of the calendar? If so, {remedy}")
        if self.origin and not self._has_origin and _may_be_times_of_day(column, values, self._units.unit):
            remedy = "Write them as 14:30. If they count from the plan's beginning, add their unit to the title"
            raise column.error(f"are these times of day? {remedy}")
        if column.role in ("release", "due") and may_be_dates(values) and not column.parsed.remark:
            remedy = "write them as 2027-01-31, or add '(number)' to the title if they are none"
            raise column.error(f"these numbers look like dates that lost their format; {remedy}")
        return values

    def _of_dates(self, column: Column) -> dict[Cell, float]:
        is_end, is_due = _is_end(column), column.role == "due"
        try:
            return {
                # Planning systems write the calendar's last year for no due date.
                cell: np.inf if is_due and day.year == MAXYEAR else self._elapsed(moment_of(day, is_end))
                for cell, day in self._dates[column].items()
            }
        except OverflowError:
            raise column.error("a date is past the calendar's end; leave its cell empty") from None

    def _of_times_of_day(self, column: Column) -> dict[Cell, float]:
        if column.role in ("start", "end"):
            problem = "is this on one day or on every day? Shifts are not planned yet, so give each window its dates"
            raise column.error(problem, 0)
        if (unit := self._units.unit) is None:
            raise column.error("with times of day, say what the durations are in with the option unit")
        if not (self.origin or self._has_clock or any(own.role == "release" for own in self._columns)):
            raise column.error("these are times of day, so say when the plan begins with the option clock")
        if column.role == "due" and len({moment.date() for moment in self._releases()}) > 1:
            raise column.error("these are times of day, and the releases are on several days; add the dates")
        midnight = self.origin and self.origin.replace(hour=0, minute=0, second=0, microsecond=0)
        slack = _EARLY.total_seconds() / SECONDS[unit] if column.role == "release" else 0
        found = {}
        for cell, reading in self._readings[column].items():
            found[cell] = self._elapsed(midnight + reading) if midnight else reading.total_seconds() / SECONDS[unit]
            if found[cell] < self.clock - slack or (reading > _DAY and midnight != self.origin):
                raise column.error(f"on which day is {text_of(cell)}? Add its date", column.cells.index(cell))
        return found

    def guess(self, column: Column) -> Floats:
        """A column that may be anything, with NaN for what is no date. It needs an origin."""
        known = {}
        for cell in dict.fromkeys(column.cells):
            with contextlib.suppress(ValueError, OverflowError):
                known[cell] = self._elapsed(moment_of(self._reader.one(cell)))
        return np.array([known.get(cell, np.nan) for cell in column.cells], float)


def may_be_dates(values: Floats) -> bool:
    """A spreadsheet's day counts for 2015 to 2050, which show when a date loses its format; or such as 20270131."""
    own = values[np.isfinite(values) & (values != 0)]
    ranges = (42_005, 55_153), (20_150_101, 20_501_231)
    return len(own) > 0 and any(low <= own.min() and own.max() <= high for low, high in ranges)


def _has_times_of_day(column: Column) -> bool:
    """Under a title with a unit, 8h30 is a duration."""
    return any(
        spelling.is_clock(text) and not (column.parsed.unit and spelling.amounts(text)) for text in column.sample
    )


def _may_be_times_of_day(column: Column, values: Floats, unit: str | None) -> bool:
    """Some countries write 14h or 14.30. As minutes from the plan's beginning, the latter would be absurdly soon."""
    if column.parsed.remark or column.parsed.unit or not column.has_content:
        return False
    if all(re.fullmatch(r"([01]?\d|2[0-3])h", text) for text in column.distinct):
        return True
    known = values[np.isfinite(values)]
    return unit == "minutes" and bool((known % 1).any() and (known < 24).all() and (known % 1 < 0.595).all())


def _is_end(column: Column) -> bool:
    """Whether a day without a time means its end, as in "Busy until", and not its start, as in "Free from"."""
    return column.role in ("due", "end") or (column.role == "ready" and vocabulary.UNTIL.occur_in(column.title))


def _reading(cell: Cell) -> timedelta:
    if (reading := spelling.clock_reading(cell)) is None:
        raise ValueError(f"{text_of(cell)!r:.60} is no time of day like the others")
    return reading


def _local_zone() -> str:
    import tzlocal

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # A computer without any setting is in UTC.
            name = str(tzlocal.reload_localzone())
        zone_of(name)
    except (KeyError, ValueError):
        remedy = "give the option time_zone, such as Europe/Rome"
        raise ValueError(f"this computer's time zone has no name; {remedy}") from None
    return name
