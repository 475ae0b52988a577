"""Cells as dates. Which comes first, day or month, is settled for all of an instance's tables."""

import contextlib
import re
import warnings
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cached_property

from umdr.files.sheets.cells import Cell, text_of
from umdr.files.tables.column import Column
from umdr.files.tables.values.spelling import NUMERIC_DATE, clock_reading
from umdr.files.tables.words.vocabulary import Words, unaccented
from umdr.problem.calendar import zone_of

_MONTHS = {
    "Jan": Words("jan januar* janv* janeiro ene enero gen gennaio janner"),
    "Feb": Words("feb febr* febbraio fev*"),
    "Mar": Words("mar march marz* maerz mrz mars marco maart mrt"),
    "Apr": Words("apr april* avr* abr*"),
    "May": Words("may mayo mai maio mag maggio mei"),
    "Jun": Words("jun jun* juin giu giugno"),
    "Jul": Words("jul jul* juil* lug luglio"),
    "Aug": Words("aug august* aout ago agosto"),
    "Sep": Words("sep sept* set settembre setembro"),
    "Oct": Words("oct* okt* ott ottobre out outubro"),
    "Nov": Words("nov nov*"),
    "Dec": Words("dec* dez* dic*"),
}
_WEEKDAY = re.compile(r"^[^\W\d_]+(?:-feira)?\.?,? (?=\d\d?\.? (?:de )?[^\W\d_]{3})")
_OFFSET = re.compile(r"\s*(?:(?:UTC|GMT) ?|(?<=\d) ?)([-+]\d\d?(?::?\d\d)?)(?: \(.*\))?$")
_ZONE_IN_TITLE = re.compile(
    r"(?<![a-z])(?P<zone>(?:UTC|GMT)(?: ?[-+]\d\d?(?::?\d\d)?)?|(?:America|Asia|Australia|Europe)/[\w/]+)(?![a-z])"
    r"|[(\[](?P<letters>(?-i:[A-Z]{1,2}[SDE]T|MES?Z))[)\]]",
    re.I,
)
_GERMAN_ZONES = {"MEZ": "CET", "MESZ": "CEST"}
_ZONE_LETTERS = re.compile(r" ([A-Z]{3,5}|Z)$|(?<=\d)(Z)$")


class Dates:
    """Reads the dates in some columns. `order` is "day-first", "month-first", or else found from those columns.

    `zone` gives the name of the time zone that dates without an offset are in.
    """

    def __init__(self, columns: Sequence[Column], order: str | None, zone: Callable[[], str]) -> None:
        self._columns, self._given, self._zone = columns, order, zone

    @cached_property
    def _is_day_first(self) -> bool | None:
        if self._given:
            return self._given == "day-first"
        for column in self._columns:
            for found in filter(None, map(NUMERIC_DATE.fullmatch, column.distinct)):
                first, second = int(found["first"]), int(found["second"])
                if len(found["first"]) < 3 and (first > 12) != (second > 12):
                    return first > 12
        return None

    def one(self, cell: Cell) -> date:
        """A `datetime`, or a plain `date` for a day without a time."""
        if isinstance(cell, date):
            return cell
        text = text_of(cell)
        if text[4:5] == "-" == text[7:8]:
            with contextlib.suppress(ValueError):
                return date.fromisoformat(text) if len(text) == 10 else datetime.fromisoformat(text)
        offset, letters = (pattern.search(text) if ":" in text else None for pattern in (_OFFSET, _ZONE_LETTERS))
        suffix = offset or letters
        try:
            local = text[: suffix.start()] if suffix else text
            found = NUMERIC_DATE.fullmatch(local)
            moment = self._numeric(found) if found else _spelt_out(local)
        except (ValueError, OverflowError):
            remedy = "write it as 2027-01-31 or 2027-01-31 14:30"
            raise ValueError(f"{text!r:.60} is not a date like the others; {remedy}") from None
        if moment is None:
            raise ValueError(f"{text!r} could be day-first or month-first; say which with the option dates")
        if suffix and isinstance(moment, datetime):
            return moment.replace(tzinfo=zone_of(offset[1]) if offset else self._named(suffix[0].strip(), moment))
        return moment

    def zone_in(self, title: str) -> tzinfo | None:
        """The zone that a title such as "Due (UTC)" names, unless it is the shop's own by its letters."""
        found = _ZONE_IN_TITLE.search(title)
        if not found or found["zone"]:
            return found and zone_of(found["zone"])
        # People write CET all year round.
        own = {datetime(2025, month, 1, tzinfo=zone_of(self._zone())).tzname() for month in (1, 7)}
        if _GERMAN_ZONES.get(found["letters"], found["letters"]) not in own:
            raise ValueError(f"{found['letters']} is not the time in {self._zone()}; give the option time_zone")
        return None

    def _named(self, letters: str, moment: datetime) -> tzinfo:
        """Letters such as CST mean different zones around the world, so they must be those of the shop's own."""
        if letters in ("UTC", "GMT", "Z"):
            return UTC
        for fold in 0, 1:
            local = moment.replace(tzinfo=zone_of(self._zone()), fold=fold)
            if local.tzname() == _GERMAN_ZONES.get(letters, letters):
                return zone_of(f"{local:%z}")
        raise ValueError(f"{letters} is not the time in {self._zone()} then; give the option time_zone, or an offset")

    def _numeric(self, found: re.Match[str]) -> date | None:
        year, month, day = (int(found[part]) for part in ("first", "second", "third"))
        if len(found["first"]) < 3:
            is_day_first = self._is_day_first
            if is_day_first is None and (found["mark"] == "." or year == month or year > 12 or month > 12):
                is_day_first = month <= 12  # No country writes the month first with dots.
            if is_day_first is None:
                return None
            year, day = day + (0 if day > 99 else 2000 if day < 69 else 1900), year
            month, day = (month, day) if is_day_first else (day, month)
        if not found["clock"]:
            return date(year, month, day)
        reading = clock_reading(found["clock"])
        if reading is None or reading > timedelta(days=1):
            raise ValueError
        return datetime(year, month, day) + reading


def _spelt_out(text: str) -> date:
    """A date with a month's name. What changes with the default or the order was not in the text."""
    from dateutil.parser import parse

    def in_english(found: re.Match[str]) -> str:
        word = found[1]
        return "" if word in ("de", "uhr") else next((own for own, names in _MONTHS.items() if word in names), word)

    text = re.sub(r"([^\W\d_]{2,})\.?", in_english, _WEEKDAY.sub("", unaccented(text[:100])))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About zones, which are refused below.
        one = parse(text, default=datetime(2000, 1, 1))
        other = parse(text, dayfirst=True, default=datetime(2004, 3, 2, 1))
    if one.date() != other.date() or one.year < 1900 or one.tzinfo:
        raise ValueError
    return one if one == other else one.date()


def moment_of(day: date, is_end: bool = False) -> datetime:
    """A day without a time is its start, or its end if `is_end`."""
    if isinstance(day, datetime):
        return day
    return datetime.combine(day + timedelta(days=1) if is_end and day < date.max else day, time())
