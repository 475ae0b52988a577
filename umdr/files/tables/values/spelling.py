"""How numbers, durations, times of day and dates are spelt in a cell."""

import re
from datetime import date, time, timedelta

from umdr.files.sheets.cells import Cell
from umdr.files.tables.words.vocabulary import PLACEHOLDERS
from umdr.problem.calendar import is_unit

_NUMBER = re.compile(r"[-+]?(\d[\d.,'’ \u00a0\u202f]*|[.,]\d+)([eE][-+]?\d+)?|inf", re.ASCII | re.IGNORECASE)
NUMERIC_DATE = re.compile(
    r"(?:[^\W\d_]+\.?,? )?"  # The day of the week.
    r"(?P<first>\d{1,4})(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?(?P<third>\d{4}|\d\d?)\.?"
    r"(?:[T, ]+(?P<clock>\d.*))?"
)
_DAY_AND_MONTH = re.compile(r"[0-3]?\d\. ?[01]?\d\.")
_NAMED_MONTH = re.compile(
    r"\d{1,2}\.?[ /-]+(?:de )?[^\W\d_]{3,}\.?[ /,-]+(?:de )?\d{2,4}\b|[^\W\d_]{3,}\.? \d\d?,? \d{4}\b"
)
_CLOCK = re.compile(
    r"(?:(?P<days>\d+) days?,? )?(?P<hours>\d{1,6})"
    r"(?:(?::| ?h ?)(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?)?"
    r"\s*(?:(?P<half>[ap]|vor|nach)\.? ?m\.?|(?P<word>uhr|h|hrs?))?",
    re.I,
)
_AMOUNT = re.compile(r"(\d[\d.,]*) ?([^\W\d_]+)\.?,? ?")
_HOURS_AND_MINUTES = re.compile(r"(\d+) ?h ?([0-5]\d)", re.I)
# Such as #REF!, #N/A, #BEZUG! and Err:502, or the #### of a column that was too narrow.
SPREADSHEET_ERROR = re.compile(r"#[¡¿]?[^\W\d_][\w/]*[!?]|#[NН][/.]?[ABDVД]|#{3,}|(Err|Fehler) ?:\d{3}")


def is_placeholder(text: str) -> bool:
    """True of "-", "n/a" and a formula's error."""
    has_nothing = not any(map(str.isalnum, text)) or bool(SPREADSHEET_ERROR.fullmatch(text))
    return has_nothing or (PLACEHOLDERS.make_up(text) and not any(map(str.isdigit, text)))


def is_number(cell: object) -> bool:
    """Whether the cell is a plain number, with any marks for decimals and thousands."""
    if isinstance(cell, str):
        return bool(_NUMBER.fullmatch(cell.strip())) and not _is_date_in_digits(cell.strip())
    return isinstance(cell, int | float) and not isinstance(cell, bool)


def is_date(cell: Cell) -> bool:
    """Whether the cell looks like a date, with or without a time."""
    if isinstance(cell, str):
        return _is_date_in_digits(cell.strip()) or bool(_NAMED_MONTH.search(cell[:32]))
    return isinstance(cell, date)


def _is_date_in_digits(text: str) -> bool:
    return bool(NUMERIC_DATE.fullmatch(text) or _DAY_AND_MONTH.fullmatch(text))


def clock_reading(cell: object) -> timedelta | None:
    """The time since 0:00 of a cell such as 1:30, 14h30, 26:00:00 or 3 PM. It may be a duration or a time of day."""
    if isinstance(cell, time):
        return timedelta(hours=cell.hour, minutes=cell.minute, seconds=cell.second, microseconds=cell.microsecond)
    if isinstance(cell, timedelta):
        return cell
    found = _CLOCK.fullmatch(cell.strip()) if isinstance(cell, str) else None
    if not found or not (found["minutes"] or names_time_of_day(cell)):
        return None
    hours = int(found["hours"])
    if found["half"]:
        if hours > 12:
            return None
        hours = hours % 12 + (12 if found["half"].lower() in ("p", "nach") else 0)
    seconds = float((found["seconds"] or "0").replace(",", "."))
    return timedelta(days=int(found["days"] or 0), hours=hours, minutes=int(found["minutes"] or 0), seconds=seconds)


def is_clock(cell: object) -> bool:
    """Whether it has a `clock_reading`, which may be 0:00."""
    return clock_reading(cell) is not None


def names_time_of_day(cell: object) -> bool:
    """True of "3 PM" and "15 Uhr", which are no durations."""
    found = _CLOCK.fullmatch(cell.strip()) if isinstance(cell, str) else None
    return bool(found and (found["half"] or (found["word"] or "").lower() == "uhr"))


def amounts(cell: Cell) -> list[tuple[str, str]]:
    """The numbers and units of a duration such as "90 min", "1 h 30 min" or "1h30". Any other cell has none."""
    if not isinstance(cell, str) or len(text := cell.strip()) > 40:
        return []
    if found := _HOURS_AND_MINUTES.fullmatch(text):
        return [(found[1], "h"), (found[2], "min")]
    parts = _AMOUNT.findall(text)
    return parts if not _AMOUNT.sub("", text) and all(is_unit(unit) for _, unit in parts) else []


def is_duration(cell: Cell) -> bool:
    """Whether the cell could be a processing time."""
    return is_number(cell) or bool(amounts(cell)) or (is_clock(cell) and not names_time_of_day(cell))
