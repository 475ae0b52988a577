"""Releases and due dates whose day is in one column, and whose time of day is in another."""

from datetime import datetime

from umdr.files.sheets.cells import Cell, text_of
from umdr.files.tables.column import ASIDE, Column
from umdr.files.tables.grid import Table
from umdr.files.tables.words import vocabulary


def join_days(table: Table) -> list[Column]:
    """Put the day into each time of day's cell. Returns the columns that the days came from."""
    found = []
    for role in [role for role in ("release", "due") if role in table]:
        # "Due date" and "Due time" claim the same role.
        origin = table.claims[table[role]].origin
        claimants = [own for own, claim in table.claims.items() if (claim.role, claim.origin) == (role, origin)]
        if hours := next(filter(Column.holds_clocks, claimants), None):
            table.by_role[role] = hours
            shared = [own for own in table.others() if vocabulary.DAYS.make_up(own.title)]
            if days := next((own for own in claimants + shared if own is not hours and own.distinct), None):
                if not days.holds_dates():
                    raise days.error(f"are these the days of the {role} times? Give dates, or {ASIDE}")
                hours.fill(list(map(_joined, days.cells, hours.cells)))
                found.append(days)
    return found


def _joined(day: Cell, hour: Cell) -> str:
    text = text_of(day.date() if isinstance(day, datetime) else day).removesuffix(" 00:00:00")
    return f"{text} {text_of(hour)}".strip()
