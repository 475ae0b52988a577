"""Between an instance's times and dates."""

from datetime import datetime, timedelta
from typing import Any

from umdr.problem.arguments import unknown

SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86400, "weeks": 604800}
_SPELLINGS = {
    spelling: unit for unit in SECONDS for spelling in (unit, unit[:-1], unit[0], unit[:3], unit[:3] + "s")
} | {"hr": "hours", "hrs": "hours"}


def is_unit(text: str) -> bool:
    return text.strip().lower() in _SPELLINGS


def unit_of(given: Any) -> str:
    if not (isinstance(given, str) and is_unit(given)):
        raise ValueError(unknown("unit", given, SECONDS))
    return _SPELLINGS[given.strip().lower()]


def origin_of(given: Any) -> datetime:
    if not isinstance(given, datetime | str):
        raise ValueError(f"origin must be a datetime, not {given!r}")
    return datetime.fromisoformat(given) if isinstance(given, str) else given


def date_of(time: float, origin: datetime, unit: str) -> datetime:
    """To the nearest second."""
    try:
        return origin + timedelta(seconds=round(time * SECONDS[unit]))
    except OverflowError:
        raise ValueError(f"{time:g} {unit} after {origin} is past the calendar's end; is the unit right?") from None
