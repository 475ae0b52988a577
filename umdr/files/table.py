"""A sheet's columns under their header, with errors that say where."""

import itertools
import re
import unicodedata
import warnings
from bisect import bisect_left
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from umdr.files import headers
from umdr.files.sheets import Sheet, check_size

_GUARDED = re.compile(r"'+[=+\-@\t\r]")


def text_of(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat(" ") if isinstance(cell, datetime) else str(cell)


class Table:
    """The rows below the first that has the `needed` roles, without the empty ones."""

    def __init__(self, sheet: Sheet, roles: headers.Roles, *needed: str, ignore: Collection[str] = ()) -> None:
        self.sheet, self.roles = sheet, roles
        top = sheet.header_at(lambda row: is_header(row, roles, *needed))
        if top is None:
            first = next((row for row in sheet.rows if sum(cell != "" for cell in row) > 1), ())
            raise ValueError(
                f"{sheet.label}: found no header row with {' and '.join(map(repr, needed)) or 'titles'}"
                + f"; the first row is {', '.join(map(text_of, first[:12])):.200}" * bool(first)
            )
        kept = [k for k in range(top + 1, len(sheet.rows)) if _has_content(sheet.rows[k])]
        self.header_row, self.row_numbers = top, kept
        rows = [sheet.rows[k] for k in (top, *kept)]
        # One stray cell far to the right widens every row.
        check_size(f"{sheet.label}, {max(map(len, rows)):,} columns wide,", 0, len(kept) * max(map(len, rows)))
        self.titles: list[str] = []
        self.columns: list[list[Any]] = []
        for title, *cells in itertools.zip_longest(*rows, fillvalue=""):
            self.titles.append(self._unguarded(text_of(title)))
            self.columns.append(cells)
        self._fill_merged()
        if hidden := sheet.hidden.intersection(kept):
            warnings.warn(f"{sheet.label}: hidden rows, such as row {min(hidden) + 1}, were read too", stacklevel=2)
        self._loose: dict[str, dict[str, list[int]]] = {}
        self.ignored = {place for title in ignore for place in self.places(title)}
        self.place: dict[str, int] = {}
        self._find_roles()

    def __len__(self) -> int:
        return len(self.row_numbers)

    def _fill_merged(self) -> None:
        """A merged cell's value is saved only in its first corner, but holds for all that it covers."""
        for rows, places in self.sheet.merged:
            first, last = (bisect_left(self.row_numbers, k) for k in (rows.start, rows.stop))
            if self.row_numbers[first : first + 1] == [rows.start] and places.start < len(self.titles):
                value = self.columns[places.start][first]
                for place in range(places.start, min(places.stop, len(self.titles))):
                    if self.titles[place]:
                        self.columns[place][first:last] = [value] * (last - first)

    def places(self, title: str) -> list[int]:
        """The columns with this title, or else with this machine's name."""
        wanted = str(title).strip().casefold()
        found = [k for k, own in enumerate(self.titles) if own.casefold() == wanted]
        found = found or [k for k, own in enumerate(self.titles) if headers.machine_name(own).casefold() == wanted]
        if not found:
            raise ValueError(f"{self.sheet.label} has no column {title!r}; it has {', '.join(self.titles):.300}")
        return found

    def _find_roles(self) -> None:
        for place, title in enumerate(self.titles):
            role = None if place in self.ignored else headers.role_of(title, self.roles)
            if role is None:
                continue
            rival = self.place.setdefault(role, place)
            if rival != place:
                own, other = (self.roles[role].split().index(headers.key(self.titles[k])) for k in (place, rival))
                if role != "job" or own == other:
                    raise self.error(None, place, f"{self.titles[rival]!r} is the {role} too; rename or ignore one")
                self.place[role] = place if own < other else rival

    def others(self) -> list[int]:
        """The columns without a role that have a title or any content."""
        taken = {*self.place.values(), *self.ignored}
        return [k for k, title in enumerate(self.titles) if k not in taken and (title or _has_content(self.columns[k]))]

    def refuse_misspelt(self, places: Collection[int]) -> None:
        for place in places:
            missing = [role for role in self.roles if role not in self.place and role not in ("machine", "time")]
            if role := headers.misspelt(self.titles[place], self.roles, missing):
                raise self.error(None, place, f"is this meant to be {role!r}? Correct the title, or ignore the column")

    def _unguarded(self, text: str) -> str:
        """Without the apostrophe that keeps a spreadsheet from taking CSV text for a formula."""
        return text[1:] if text[:1] == "'" and self.sheet.separator and _GUARDED.match(text) else text

    def texts(self, column: int | str) -> list[str]:
        """All empty for a role that is absent."""
        place = self.place.get(column) if isinstance(column, str) else column
        return [""] * len(self) if place is None else [self._unguarded(text_of(cell)) for cell in self.columns[place]]

    def indices(self, role: str, known: dict[str, int], kind: str, empty: int | None = None) -> list[int]:
        """What each cell names."""
        names = self.texts(role)
        return [
            self.index(row, role, name, known, kind) if name or empty is None else empty
            for row, name in enumerate(names)
        ]

    def index(self, row: int | None, column: int | str, name: str, known: dict[str, int], kind: str) -> int:
        if name in known:
            return known[name]
        if kind not in self._loose:  # A table has one set of names for each kind.
            self._loose[kind] = {}
            for own, index in known.items():
                self._loose[kind].setdefault(loosely(own), []).append(index)
        alike = self._loose[kind].get(loosely(name), [])
        if len(alike) != 1:
            raise self.error(row, column, f"there is no {kind} {name!r}; use one of {', '.join(known):.200}")
        return alike[0]

    def error(self, row: int | None, column: int | str | None, problem: str) -> ValueError:
        """`row` is `None` for the header."""
        where = f"{self.sheet.label}, row {1 + (self.header_row if row is None else self.row_numbers[row])}"
        place = self.place.get(column) if isinstance(column, str) else column
        if place is not None:
            where += f", column {self.titles[place]!r}" if self.titles[place] else f", column {place + 1}"
        return ValueError(f"{where}: {problem}")


def is_header(row: Sequence[Any], roles: headers.Roles, *needed: str) -> bool:
    """A caption such as "Order" has no second cell, and a label such as "Name:" no second title."""
    filled = [cell for cell in row if cell != ""]
    is_label = len(filled) == 2 and [str(cell).endswith(":") for cell in filled] == [True, False]
    return len(filled) > (len(roles) > 1) and not is_label and headers.has_roles(row, roles, *needed)


def loosely(name: str) -> str:
    """The same for spellings that look alike. pandas writes 7 as 7.0 in a column that has gaps."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".0").rstrip(".")


def _has_content(cells: Sequence[Any]) -> bool:
    return any(cell != "" and not (isinstance(cell, str) and cell.isspace()) for cell in cells)
