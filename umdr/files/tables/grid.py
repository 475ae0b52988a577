"""A sheet's columns under their header, with errors that say where."""

import itertools
import re
import unicodedata
import warnings
from bisect import bisect_left
from collections.abc import Collection, Mapping
from functools import cached_property

from umdr.files.sheets.cells import Cell, FormulaError, Row, Sheet, Uncalculated, check_size, text_of
from umdr.files.tables.values import spelling
from umdr.files.tables.words import titles, vocabulary
from umdr.files.tables.words.titles import MAPPED, Claim, Roles

Column = int | str  # By its place, or by its role.

ASIDE = "set the column aside with the option ignore"

_OWN_TITLE = re.compile(r"(release|due|(\w+_)?weight)( \(number\))?|family|after|M\d+|(machine|note): .*", re.S)
_GUARDED = re.compile(r"'+[=+\-@\t\r]")
# Such as #REF!, #N/A, #BEZUG! and Err:502, or the #### of a column that was too narrow.
SPREADSHEET_ERROR = re.compile(r"#[¡¿]?[^\W\d_][\w/]*[!?]|#[NН][/.]?[ABDVД]|#{3,}|(Err|Fehler) ?:\d{3}")


class Table:
    """The rows below the first that has the `needed` roles, without the empty ones.

    Attributes:
        titles, columns: each column's title and cells. Its index in both is its place.
        parsed: each title taken apart, by its place.
        place: the place of each role that the table has.
        ignored: the places of the columns in `ignore`, which have no role.
        row_numbers: where each row is in the sheet.
        captions: the sheet's name, and the lines of text around the table.
    """

    def __init__(self, sheet: Sheet, roles: Roles, *needed: str, ignore: Collection[str] = ()) -> None:
        self.sheet, self.roles = sheet, roles
        top = sheet.header_at(lambda row: is_header(row, roles, *needed))
        if top is None:
            raise ValueError(_no_header(sheet, needed))
        kept = [k for k in range(top + 1, len(sheet.rows)) if has_content(sheet.rows[k])]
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
        rows = [header, *(sheet.rows[k] for k in kept)]
        # One stray cell far to the right widens every row.
        check_size(f"{sheet.label}, {max(map(len, rows)):,} columns wide,", 0, len(kept) * max(map(len, rows)))
        self.titles: list[str] = []
        self.columns: list[list[Cell]] = []
        for title, *cells in itertools.zip_longest(*rows, fillvalue=""):
            self.titles.append(self._unguarded(text_of(title)))
            self.columns.append(cells)
        self.parsed = dict(enumerate(titles.parsed_together(self.titles)))
        self._fill_merged()
        if hidden := sheet.hidden.intersection(kept):
            warnings.warn(f"{sheet.label}: hidden rows, such as row {min(hidden) + 1}, were read too", stacklevel=2)
        self._loose: dict[str, dict[str, list[int]]] = {}
        self._texts: dict[int, tuple[list[str], list[str]]] = {}  # A column's, and the distinct ones.
        self.ignored = {place for title in ignore for place in self.places(title)}
        self._refuse_uncalculated()
        self.place: dict[str, int] = {}
        self.claims = {
            place: claim
            for place, title in enumerate(self.titles)
            if place not in self.ignored and (claim := roles.claim(title))
        }
        for place, claim in sorted(self.claims.items(), key=lambda entry: entry[1]):
            self._give_role(place, claim)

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

    def _refuse_uncalculated(self) -> None:
        """Such a cell would read as empty or as 0."""
        for place, cells in enumerate(() if self.sheet.separator else self.columns):
            title = self.sheet.rows[self.header_row][place : place + 1]
            if Uncalculated not in map(type, [*title, *cells]):
                continue
            if place in self.ignored:
                cells[:] = ["" if isinstance(cell, Uncalculated) else cell for cell in cells]
            else:
                raise uncalculated(self.sheet, next(own for own in [*title, *cells] if isinstance(own, Uncalculated)))

    def _give_role(self, place: int, claim: Claim) -> None:
        """Claims come in order, the strongest first."""
        holder = self.place.setdefault(claim.role, place)
        best = self.claims[holder]
        # Tables often have both an order and its name, and then the surer title names the jobs.
        is_settled = best.origin < claim.origin or (claim.role == "job" and best.rank < claim.rank)
        if holder == place or is_settled:
            return
        is_day_and_time = claim.role in ("release", "due") and self.holds_clocks(holder) != self.holds_clocks(place)
        if not is_day_and_time:
            remedy = "say which with the option columns" if claim.origin != MAPPED else "name only one"
            raise self.error(None, place, f"{self.titles[holder]!r} is the {claim.role} too; {remedy}")

    def places(self, title: str) -> list[int]:
        """The columns that a user means by this title. One without a title is "column 5"."""
        exact, alike = self._places
        return exact.get(title.strip().casefold()) or alike.get(vocabulary.unaccented(title.strip()), [])

    @cached_property
    def _places(self) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
        exact: dict[str, list[int]] = {}
        alike: dict[str, list[int]] = {}
        for place, title in enumerate(self.titles):
            exact.setdefault(self.title(place).casefold(), []).append(place)
            for own in titles.spellings(title):
                alike.setdefault(own, []).append(place)
        return exact, alike

    @cached_property
    def is_saved_instance(self) -> bool:
        """Whether the titles are exactly as `write` gives them. Then names mean nothing but themselves."""
        has_machines = any(title == "M0" or title.startswith(titles.MACHINE_MARK) for title in self.titles)
        return self.titles[0] == "job" and has_machines and all(map(_OWN_TITLE.fullmatch, self.titles[1:]))

    def title(self, place: int) -> str:
        """A column's title, or its number if it has none."""
        return self.titles[place] or f"column {place + 1}"

    def others(self) -> list[int]:
        """The columns that have a title or any content, but no role, and are not ignored."""
        taken = {*self.place.values(), *self.ignored}
        return [k for k, title in enumerate(self.titles) if k not in taken and (title or has_content(self.columns[k]))]

    def fill(self, place: int, cells: list[Cell]) -> None:
        """Replace a column's cells."""
        self.columns[place] = cells
        self._texts.pop(place, None)

    def drop(self, rows: Collection[int]) -> None:
        """Forget these rows."""
        kept = sorted(set(range(len(self))) - set(rows))
        self.columns = [[cells[row] for row in kept] for cells in self.columns]
        self.row_numbers, self._texts = [self.row_numbers[row] for row in kept], {}

    def refuse_misspelt(self, places: Collection[int], roles: Collection[str]) -> None:
        """Ask about a title that is close to one of these roles, if the table lacks it."""
        for place in places:
            if role := self.roles.misspelt(self.titles[place], [role for role in roles if role not in self.place]):
                raise self.error(None, place, f"is this meant to be {role!r}? Correct the title, or {ASIDE}")

    def _unguarded(self, text: str) -> str:
        """Without the apostrophe that keeps a spreadsheet from taking CSV text for a formula."""
        return text[1:] if text[:1] == "'" and self.sheet.separator and _GUARDED.match(text) else text

    def place_of(self, column: Column) -> int:
        """The place of a column that the table has."""
        return self.place[column] if isinstance(column, str) else column

    def _as_text(self, column: Column) -> tuple[list[str], list[str]]:
        if isinstance(column, str) and column not in self.place:
            return [""] * len(self), []
        if (place := self.place_of(column)) not in self._texts:
            cells = self.columns[place]
            texts = list(map(str.strip, map(str, cells)) if self.sheet.separator else map(text_of, cells))
            if "'" in "".join(texts):
                texts = list(map(self._unguarded, texts))
            self._texts[place] = texts, list(filter(None, dict.fromkeys(texts)))
        return self._texts[place]

    def texts(self, column: Column) -> list[str]:
        """The cells as text. All are empty for a role that is absent."""
        return self._as_text(column)[0]

    def distinct(self, column: Column) -> list[str]:
        """The texts that occur, in order, without the empty one."""
        return self._as_text(column)[1]

    def holds_clocks(self, column: Column) -> bool:
        """Whether the column has content, and all of it is such as 8:30."""
        texts = self.distinct(column)
        return bool(texts) and all(spelling.clock_reading(text) is not None for text in texts)

    def names(self, column: Column) -> list[str]:
        """The texts of a column that names things, where a formula's error would pass for a name."""
        errors = {text for text in self.distinct(column) if text[0] in "#EF" and SPREADSHEET_ERROR.fullmatch(text)}
        for row, cell in enumerate(self.columns[self.place_of(column)] if errors else ()):
            may_be_error = isinstance(cell, FormulaError) if self.sheet.tells_errors else not self.is_saved_instance
            if may_be_error and text_of(cell) in errors:
                raise self.error(row, column, f"{cell} is a formula's error; correct it")
        return self.texts(column)

    def indices(self, role: str, known: Mapping[str, int], kind: str, empty: int | None = None) -> list[int]:
        """What each cell names. `empty` stands for an empty cell, or is `None` to refuse one."""
        return [
            self.index(row, role, name, known, kind) if name or empty is None else empty
            for row, name in enumerate(self.names(role))
        ]

    def index(self, row: int | None, column: Column, name: str, known: Mapping[str, int], kind: str) -> int:
        """What one name stands for, even if it is spelt a little otherwise."""
        if name in known:
            return known[name]
        if kind not in self._loose:  # A table has one set of names for each kind.
            self._loose[kind] = {}
            for own, index in known.items():
                self._loose[kind].setdefault(loosely(own), []).append(index)
        alike = self._loose[kind].get(loosely(name)) or self._loose[kind].get(loosely(titles.parsed(name).name), [])
        if len(alike) != 1:
            raise self.error(row, column, f"there is no {kind} {name!r}; use one of {', '.join(known):.200}")
        return alike[0]

    def error(self, row: int | None, column: Column | None, problem: str) -> ValueError:
        """An error that says where the problem is. `row` is `None` for the header."""
        where = f"{self.sheet.label}, row {1 + (self.header_row if row is None else self.row_numbers[row])}"
        place = self.place.get(column) if isinstance(column, str) else column
        if place is not None:
            where += f", column {self.titles[place]!r}" if self.titles[place] else f", {self.title(place)}"
        return ValueError(f"{where}: {problem}")


def uncalculated(sheet: Sheet, cell: Uncalculated) -> ValueError:
    """The error for a formula without a result."""
    keys = "Ctrl+Alt+F9 in Excel, Ctrl+Shift+F9 in LibreOffice"
    remedy = f"open the workbook, recalculate all of it ({keys}) and save it"
    return ValueError(f"{sheet.label}, cell {cell}: the formula has no saved result; {remedy}")


def _is_row_of_units(row: Row, header: Row) -> bool:
    """Such a row has no numbers, and nothing but a label in the table's first column."""
    texts = [text_of(cell).strip("()[]") for cell, title in zip(row, header, strict=False) if title != ""]
    if not texts or not (texts[0] == "" or vocabulary.UNIT_TITLES.make_up(texts[0])):
        return False
    return any(titles.with_remark("", text) for text in texts) and not any(map(spelling.is_duration, texts))


def _with_units(header: Row, units: Row) -> Row:
    pairs = itertools.zip_longest(map(text_of, header), (text_of(unit).strip("()[]") for unit in units), fillvalue="")
    return [
        f"{title} ({unit})" if unit and not vocabulary.UNIT_TITLES.make_up(unit) else title for title, unit in pairs
    ]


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


def is_header(row: Row, roles: Roles, *needed: str) -> bool:
    """A caption such as "Order" has no second cell, and a label such as "Name:" no second title."""
    filled = [cell for cell in row if cell != ""]
    is_label = len(filled) == 2 and [str(cell).endswith(":") for cell in filled] == [True, False]
    least = 1 if needed in (("machine",), ("family",)) else 2  # Those tables may be mere lists.
    return len(filled) >= least and not is_label and set(map(roles.role_of, filled)) >= set(needed)


def loosely(name: str) -> str:
    """The same for spellings that look alike. pandas writes 7 as 7.0 in a column that has gaps."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".0").rstrip(".")


def has_content(cells: Row) -> bool:
    """Whether any cell has more than spaces."""
    for cell in cells:  # noqa: SIM110  It runs for every row, and a generator would triple its time.
        if not isinstance(cell, str) or cell.strip():
            return True
    return False
