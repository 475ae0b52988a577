"""A sheet's columns under their header."""

import itertools
import re
import warnings
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection

from umdr.files.sheets.cells import Row, Sheet, Uncalculated, check_size, text_of
from umdr.files.tables.column import ASIDE, Column
from umdr.files.tables.values import spelling
from umdr.files.tables.words import titles, vocabulary

_OWN_TITLE = re.compile(r"(release|due|(\w+_)?weight)( \(number\))?|family|after|M\d+|(machine|note): .*", re.S)


class Table:
    """The rows below the first that has the `needed` roles, without the empty ones.

    `"due" in table` tells whether a column has that role. `table["due"]` is that column, or else an empty one.

    Attributes:
        claims: the role that each title asks for. Of several that ask for the same, one is in `by_role`.
        ignored: the columns in `ignore`, which have no role.
        row_numbers: where each row is in the sheet.
        captions: the sheet's name, and the lines of text around the table.
        is_saved: whether the titles are exactly as `write` gives them. Then names mean nothing but themselves.
    """

    def __init__(self, sheet: Sheet, roles: titles.Roles, *needed: str, ignore: Collection[str] = ()) -> None:
        self.sheet, self.roles = sheet, roles
        top = sheet.header_at(lambda row: is_header(row, roles, *needed))
        if top is None:
            raise ValueError(_no_header(sheet, needed))
        kept = [k for k in range(top + 1, len(sheet.rows)) if _has_content(sheet.rows[k])]
        header, above = sheet.rows[top], list(sheet.rows[:top])
        if kept and _is_row_of_units(sheet.rows[kept[0]], header):
            header = _with_units(header, sheet.rows[kept.pop(0)])
        elif above and _is_row_of_units(above[-1], header):
            header = _with_units(header, above.pop())
        while kept and len(header) > 1 and _is_footnote(sheet.rows[kept[-1]]):
            above.append(sheet.rows[kept.pop()])
        lines = [list(filter(None, map(text_of, row))) for row in above]
        self.captions = [sheet.name, *itertools.chain(*lines), *map(" ".join, lines)]
        self.header_row, self.row_numbers = top, kept
        self._take_columns([header, *(sheet.rows[k] for k in kept)])
        self._fill_merged()
        if hidden := sheet.hidden.intersection(kept):
            warnings.warn(f"{sheet.label}: hidden rows, such as row {min(hidden) + 1}, were read too", stacklevel=2)
        self.ignored = {column for title in ignore for column in self.titled(title)}
        self._refuse_uncalculated()
        claims = {column: roles.claim(column.title) for column in self.columns if column not in self.ignored}
        self.claims = {column: claim for column, claim in claims.items() if claim}
        self.by_role: dict[str, Column] = {}
        for column in sorted(self.claims, key=self.claims.__getitem__):
            self._give_role(column, self.claims[column])

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __contains__(self, role: str) -> bool:
        return role in self.by_role

    def __getitem__(self, role: str) -> Column:
        return self.by_role.get(role) or Column(self, -1, "", [""] * len(self))

    def _take_columns(self, rows: list[Row]) -> None:
        width = max(map(len, rows))  # One stray cell far to the right widens every row.
        check_size(f"{self.sheet.label}, {width:,} columns wide,", 0, len(self) * width)
        turned = enumerate(itertools.zip_longest(*rows, fillvalue=""))
        self.columns = [Column(self, place, title, cells) for place, (title, *cells) in turned]
        self.titles = [column.title for column in self.columns]
        has_machines = any(title == "M0" or title.startswith(titles.MACHINE_MARK) for title in self.titles)
        self.is_saved = self.titles[0] == "job" and has_machines and all(map(_OWN_TITLE.fullmatch, self.titles[1:]))
        self._exact: dict[str, list[Column]] = defaultdict(list)
        self._alike: dict[str, list[Column]] = defaultdict(list)
        for column, parsed in zip(self.columns, titles.parsed_together(self.titles), strict=True):
            column.parsed = parsed
            self._exact[column.label.casefold()].append(column)
            for own in titles.spellings(column.title):
                self._alike[own].append(column)

    def _fill_merged(self) -> None:
        """A merged cell's value is saved only in its first corner, but holds for all that it covers."""
        for rows, places in self.sheet.merged:
            first, last = (bisect_left(self.row_numbers, k) for k in (rows.start, rows.stop))
            for column in self.columns[places.start : places.stop]:
                if column.title and self.row_numbers[first : first + 1] == [rows.start]:
                    column.cells[first:last] = [self.columns[places.start].cells[first]] * (last - first)

    def _refuse_uncalculated(self) -> None:
        """Such a cell would read as empty or as 0."""
        for column in () if self.sheet.separator else self.columns:
            cells = [*self.sheet.rows[self.header_row][column.place : column.place + 1], *column.cells]
            if column in self.ignored:
                column.fill(["" if isinstance(cell, Uncalculated) else cell for cell in column.cells])
            else:
                self.sheet.refuse_uncalculated(cells)

    def _give_role(self, column: Column, claim: titles.Claim) -> None:
        """Claims come in order, the strongest first."""
        holder = self.by_role.setdefault(claim.role, column)
        best = self.claims[holder]
        # Tables often have both an order and its name, and then the surer title names the jobs.
        if holder is column or best.origin < claim.origin or (claim.role == "job" and best.rank < claim.rank):
            return
        is_day_and_time = claim.role in ("release", "due") and holder.holds_clocks() != column.holds_clocks()
        if not is_day_and_time:
            remedy = "say which with the option columns" if claim.origin != titles.MAPPED else "name only one"
            raise column.error(f"{holder.title!r} is the {claim.role} too; {remedy}")

    def titled(self, title: str) -> list[Column]:
        """The columns that a user means by this title. One without a title is "column 5"."""
        return self._exact[title.strip().casefold()] or self._alike[vocabulary.unaccented(title.strip())]

    def having(self, *roles: str) -> list[Column]:
        """The columns of those of the roles that the table has."""
        return [self[role] for role in roles if role in self]

    def others(self) -> list[Column]:
        """The columns that have a title or any content, but no role, and are not ignored."""
        taken = {*self.by_role.values(), *self.ignored}
        return [column for column in self.columns if column not in taken and (column.title or column.has_content)]

    def drop(self, rows: Collection[int]) -> None:
        """Forget these rows."""
        kept = sorted(set(range(len(self))) - set(rows))
        self.row_numbers = [self.row_numbers[row] for row in kept]
        for column in self.columns:
            column.fill([column.cells[row] for row in kept])

    def refuse_misspelt(self, columns: Collection[Column], roles: Collection[str]) -> None:
        """Ask about a title that is close to one of these roles, if the table lacks it."""
        for column in columns:
            if role := self.roles.misspelt(column.title, [role for role in roles if role not in self]):
                raise column.error(f"is this meant to be {role!r}? Correct the title, or {ASIDE}")

    def error(self, problem: str, row: int | None = None, further_place: str = "") -> ValueError:
        """About a row, or else about the header."""
        number = 1 + (self.header_row if row is None else self.row_numbers[row])
        return ValueError(f"{self.sheet.label}, row {number}{further_place}: {problem}")


def _is_row_of_units(row: Row, header: Row) -> bool:
    """Such a row has no numbers, and nothing but a label in the table's first column."""
    texts = [text_of(cell).strip("()[]") for cell, title in zip(row, header, strict=False) if title != ""]
    if not texts or not (texts[0] == "" or vocabulary.UNIT_TITLES.make_up(texts[0])):
        return False
    return any(titles.with_remark("", text) for text in texts) and not any(map(spelling.is_duration, texts))


def _with_units(header: Row, row: Row) -> Row:
    units = ("" if vocabulary.UNIT_TITLES.make_up(text) else text.strip("()[]") for text in map(text_of, row))
    pairs = itertools.zip_longest(map(text_of, header), units, fillvalue="")
    return [f"{title} ({unit})" if unit else title for title, unit in pairs]


def _is_footnote(row: Row) -> bool:
    """True of a row that has only a line such as "All times in minutes"."""
    texts = list(filter(None, map(text_of, row)))
    return len(texts) == 1 and bool(titles.unit_in_caption(texts[0]) or titles.rate_in_caption(texts[0]))


def _no_header(sheet: Sheet, needed: tuple[str, ...]) -> str:
    first = next((row for row in sheet.rows if sum(cell != "" for cell in row) > 1), ())
    message = f"{sheet.label}: found no header row with {' and '.join(map(repr, needed)) or 'titles'}"
    if first and needed:
        message += f"; the first row is {', '.join(map(text_of, first[:12])):.200}"
        message += f". Name the column with the option columns, as in {needed[0]}=TITLE"
    return message


def is_header(row: Row, roles: titles.Roles, *needed: str) -> bool:
    """A caption such as "Order" has no second cell, and a label such as "Name:" no second title."""
    filled = [cell for cell in row if cell != ""]
    is_label = len(filled) == 2 and [str(cell).endswith(":") for cell in filled] == [True, False]
    least = 1 if needed in (("machine",), ("family",)) else 2  # Those tables may be mere lists.
    return len(filled) >= least and not is_label and set(map(roles.role_of, filled)) >= set(needed)


def _has_content(row: Row) -> bool:
    return bool(row) and (text_of(row[0]) != "" or any(map(text_of, row)))  # The first cell mostly settles it.
