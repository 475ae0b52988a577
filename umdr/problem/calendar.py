"""Between an instance's times and dates: units and time zones."""

import re
import zoneinfo
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cache

from umdr.support import unknown

Moment = date | float  # A date, where the instance has an origin.

SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86400, "weeks": 604800}
_OTHER_NAMES = {
    "seconds": "second s sec secs sek sekunde sekunden seconde secondes segundos secondi seconden",
    "minutes": "minute m min mins mn minuten minuto minutos minuti",
    "hours": "hour h hr hrs std stunde stunden heure heures hora horas ora ore uur uren godz hod saat timmar",
    "days": "day d tag tage tagen jour jours dia día dias días giorni dagen dni",
    "weeks": "week w wk wks woche wochen semaine semaines semanas settimane weken",
}
_SPELLINGS = {spelling: unit for unit, names in _OTHER_NAMES.items() for spelling in (unit, *names.split())}
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([-+])(\d\d?)(?::?([0-5]\d))?", re.I)


def is_unit(text: str) -> bool:
    """Whether the text spells a unit of time."""
    return text.strip().lower().removesuffix(".") in _SPELLINGS


def unit_of(given: object) -> str:
    """The key of `SECONDS` that a spelling stands for."""
    if not (isinstance(given, str) and is_unit(given)):
        raise ValueError(unknown("unit", given, SECONDS))
    return _SPELLINGS[given.strip().lower().removesuffix(".")]


def origin_of(given: object) -> datetime:
    """A datetime, or one in ISO format."""
    if not isinstance(given, datetime | str):
        raise ValueError(f"origin must be a datetime, not {given!r}")
    return datetime.fromisoformat(given) if isinstance(given, str) else given


def zone_name(given: object) -> str:
    """The checked name of a time zone, such as "Europe/Berlin", or of a fixed offset, such as "UTC+01:00"."""
    return str(zone_of(str(given).strip()))


@cache
def zone_of(name: str) -> tzinfo:
    """The zone that `zone_name` names."""
    if (found := _OFFSET.fullmatch(name)) and int(found[2]) < 24:
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(-offset if found[1] == "-" else offset)
    try:
        return zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        known = {own.casefold(): own for own in zoneinfo.available_timezones()}
    if (key := name.casefold().replace(" ", "_")) not in known:
        raise ValueError(f"unknown time zone {name!r}; give one such as Europe/Berlin, America/Chicago or UTC+01:00")
    return zoneinfo.ZoneInfo(known[key])


def instant(moment: datetime, zone: str | None) -> datetime:
    """A moment in UTC. Without an offset it is in `zone`, and without that too, in a zone that has no summer time."""
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=zone_of(zone) if zone else UTC)
    return moment.astimezone(UTC)


def unambiguous(moment: Moment, zone: str | None) -> Moment:
    """A date from `date_of`, with its offset if the clocks show it twice, as they do when summer time ends."""
    if not (zone and isinstance(moment, datetime)):
        return moment
    offsets = [zone_of(zone).utcoffset(moment.replace(fold=fold)) or timedelta() for fold in (0, 1)]
    return moment if offsets[0] == offsets[1] else moment.replace(tzinfo=timezone(offsets[moment.fold]))


def date_of(time: float, origin: datetime, unit: str, zone: str | None) -> datetime:
    """To the nearest second. With a `zone`, it is what the clocks there show."""
    try:
        elapsed = timedelta(seconds=round(time * SECONDS[unit]))
        if zone is None:
            return origin + elapsed
        return (instant(origin, zone) + elapsed).astimezone(zone_of(zone)).replace(tzinfo=None)
    except OverflowError:
        raise ValueError(f"{time:g} {unit} after {origin} is past the calendar's end; is the unit right?") from None
