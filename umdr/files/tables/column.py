"""One column of a table: its title, its cells, what they hold, and errors that say where."""

import contextlib
import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar, cast

import numpy as np

from umdr.files.sheets.cells import Cell, FormulaError, text_of
from umdr.files.tables.values import spelling
from umdr.files.tables.words import titles
from umdr.support import Flags, Floats

if TYPE_CHECKING:
    from umdr.files.tables.grid import Table

ASIDE = "set the column aside with the option ignore"

_TEXTS_JUDGED = 200
_GUARDED = re.compile(r"'+[=+\-@\t\r]")

Value = TypeVar("Value")


class Column:
    """Columns sort from left to right.

    Attributes:
        place: its position in the sheet, from 0; or -1 if it stands in for a role that the table lacks.
        label: its title, or its number if it has none.
        parsed: its title taken apart.
        mark: the "machine:" or "note:" that its title begins with, or "".
    """

    def __init__(self, table: "Table", place: int, title: Cell, cells: list[Cell]) -> None:
        self.table, self.place, self.cells = table, place, cells
        self.title = _unguarded(text_of(title)) if table.sheet.separator else text_of(title)
        self.label = self.title or f"column {place + 1}"
        self.parsed, self.mark = titles.parsed(self.title), titles.mark(self.title)

    def __lt__(self, other: "Column") -> bool:
        return self.place < other.place

    @property
    def role(self) -> str | None:
        """Such as "job" or "due"."""
        return next((role for role, column in self.table.by_role.items() if column is self), None)

    @cached_property
    def texts(self) -> list[str]:
        """The cells as text."""
        return self._as_texts(self.cells)

    @cached_property
    def distinct(self) -> list[str]:
        """The texts that occur, in order, without the empty one."""
        return list(filter(None, dict.fromkeys(self._as_texts(dict.fromkeys(self.cells)))))

    def _as_texts(self, cells: Iterable[Cell]) -> list[str]:
        if not self.table.sheet.separator:
            return list(map(text_of, cells))
        texts = list(map(str.strip, cast(Iterable[str], cells)))
        return list(map(_unguarded, texts)) if "'" in "".join(texts) else texts

    @cached_property
    def decimals(self) -> tuple[Floats, str] | None:
        """A text file's column at once, if it has only digits and one decimal mark: the values, and that mark or ""."""
        joined = "\0".join(cast(list[str], self.cells)) if self.table.sheet.separator else ""
        mark = "." if "." in joined else "," if "," in joined else ""
        with contextlib.suppress(ValueError):
            if joined and not joined.encode("ascii").translate(None, f"0123456789\0{mark}".encode()):
                return np.array([text or "nan" for text in joined.replace(",", ".").split("\0")], float), mark
        return None

    @property
    def has_content(self) -> bool:
        """Whether any cell has more than spaces."""
        return self.place >= 0 and any(map(text_of, self.cells))

    @property
    def sample(self) -> list[str]:
        """The first distinct texts, by which a long column is judged."""
        return self.distinct[:_TEXTS_JUDGED]

    def fill(self, cells: list[Cell]) -> None:
        """Replace the cells."""
        self.cells = cells
        for cached in "texts", "distinct", "decimals":
            vars(self).pop(cached, None)

    def holds_numbers(self) -> bool:
        """Whether at least half of the texts are numbers or durations, apart from such as "-" and "n/a"."""
        if self.decimals:
            return self.has_content
        texts = [text for text in self.sample if not spelling.is_placeholder(text)]
        return bool(texts) and 2 * sum(map(spelling.is_duration, texts)) >= len(texts)

    def holds_dates(self) -> bool:
        """Whether at least half of the texts are dates."""
        return bool(self.sample) and 2 * sum(map(spelling.is_date, self.sample)) >= len(self.sample)

    def holds_clocks(self) -> bool:
        """Whether there is content, and all of it is such as 8:30."""
        texts = filter(None, map(text_of, self.cells))
        return self.has_content and all(map(spelling.is_clock, texts))

    def may_hold_times(self) -> bool:
        """For a column whose title says that it is a machine's: is it anything but words?"""
        has_digits = bool(self.decimals) or any(text.lstrip("~<>{ ")[:1].isdigit() for text in self.sample)
        return has_digits or all(map(spelling.is_placeholder, self.sample))

    def names(self) -> list[str]:
        """The texts of a column that names things, where a formula's error would pass for a name."""
        errors = {text for text in self.texts if text[:1] in "#EF" and spelling.SPREADSHEET_ERROR.fullmatch(text)}
        for row, cell in enumerate(self.cells if errors else ()):
            is_marked = isinstance(cell, FormulaError) if self.table.sheet.tells_errors else not self.table.is_saved
            if is_marked and text_of(cell) in errors:
                raise self.error(f"{cell} is a formula's error; correct it", row)
        return self.texts

    def read(self, value_of: Callable[[Cell], Value]) -> dict[Cell, Value]:
        """The value of each distinct cell that is not empty. A `ValueError` is raised again with the cell's place."""
        found = {}
        for cell in filter(text_of, dict.fromkeys(self.cells)):
            try:
                found[cell] = value_of(cell)
            except (ValueError, OverflowError) as error:
                raise self.error(str(error), self.cells.index(cell)) from None
        return found

    def refuse(self, is_wrong: Flags, problem: str) -> None:
        """Raise about the first row that is wrong, if any is. A {} in `problem` stands for the cell's text."""
        if is_wrong.any():
            raise self.error(problem.format(self.texts[is_wrong.argmax()]), int(is_wrong.argmax()))

    def error(self, problem: str, row: int | None = None) -> ValueError:
        """About a row's cell, or else about the title."""
        where = f", column {self.title!r}" if self.title else f", {self.label}"
        return self.table.error(problem, row, where if self.place >= 0 else "")

    def error_at(self, text: str, problem: str) -> ValueError:
        """About the first cell with this text."""
        return self.error(problem, self.texts.index(text))


class Names(dict[str, int]):
    """The index of each job, machine or family, by its name. `kind` says which they are."""

    def __init__(self, kind: str, names: Iterable[str]) -> None:
        super().__init__(zip(dict.fromkeys(names), itertools.count()))
        self.kind = kind

    @cached_property
    def _alike(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for name, index in self.items():
            found[loosely(name)].append(index)
        return found

    def find(self, name: str, column: Column, row: int | None = None) -> int:
        """The index of a name in that cell, even if it is spelt a little otherwise."""
        if name in self:
            return self[name]
        alike = self._alike[loosely(name)] or self._alike[loosely(titles.parsed(name).name)]
        if len(alike) != 1:
            raise column.error(f"there is no {self.kind} {name!r}; use one of {', '.join(self):.200}", row)
        return alike[0]

    def find_all(self, column: Column, further: Mapping[str, int]) -> list[int]:
        """The index of each cell's name. `further` has what other texts stand for, such as the empty one."""
        names = enumerate(column.names())
        return [further[name] if name in further else self.find(name, column, row) for row, name in names]


def loosely(name: str) -> str:
    """The same for spellings that look alike. pandas writes 7 as 7.0 in a column that has gaps."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".0").rstrip(".")


def _unguarded(text: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking CSV text for a formula."""
    return text[1:] if _GUARDED.match(text) else text
