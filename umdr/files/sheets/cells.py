"""A sheet of cells, whatever kind of file it came from."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from pathlib import Path

MAX_ROWS, MAX_CELLS = 2_000_000, 40_000_000
_HEADER_WITHIN = 50

Cell = str | float | date | time | timedelta  # An empty one is "".
Row = Sequence[Cell]
IsHeader = Callable[[Row], bool]


class Uncalculated(str):
    """A formula that was saved without its result. The text is the cell's address."""


class FormulaError(str):
    """A cell that a workbook marks as an error, such as #REF!."""


@dataclass(eq=False)
class Sheet:
    """Rows of cells. Rows and columns count from 0.

    Attributes:
        separator: that of a text file, whose cells are all text.
        merged: the rows and the columns that each merged cell covers.
        hidden: the rows that a spreadsheet program does not show.
        tells_midnight: false if a moment at 00:00 comes as a plain day.
        tells_errors: whether a formula's error comes as a `FormulaError`, so that other text is only text.
        suffixes: for a column, the words that its formats show after numbers, such as the h in 2.5 h.
    """

    path: Path
    rows: Sequence[Row]
    name: str = ""
    separator: str = ""
    merged: list[tuple[range, range]] = field(default_factory=list)
    hidden: set[int] = field(default_factory=set)
    tells_midnight: bool = True
    tells_errors: bool = False
    suffixes: dict[int, set[str]] = field(default_factory=dict)

    @property
    def label(self) -> str:
        """Where the sheet is, for messages."""
        return f"{self.path}, sheet {self.name!r}" if self.name else str(self.path)

    def refuse_uncalculated(self, cells: Row) -> None:
        """Ask about the first of these cells that is a formula without a result."""
        if cell := next((cell for cell in cells if isinstance(cell, Uncalculated)), None):
            keys = "Ctrl+Alt+F9 in Excel, Ctrl+Shift+F9 in LibreOffice"
            remedy = f"open the workbook, recalculate all of it ({keys}) and save it"
            raise ValueError(f"{self.label}, cell {cell}: the formula has no saved result; {remedy}")

    def header_at(self, is_header: IsHeader) -> int | None:
        """The row of titles, if there is one near the top."""
        for (k, row), (_, below) in itertools.pairwise([*top_rows(self.rows), (0, ())]):
            # A caption such as "Order, week 9" or "Order no., 4711" has a wider or wordier row of titles below it.
            may_be_caption = _width(below) > _width(row) or not _is_words(row)
            if is_header(row) and not (may_be_caption and _is_words(below) and is_header(below)):
                return k
        return None


def top_rows(rows: Iterable[Row]) -> Iterator[tuple[int, Row]]:
    """The first rows that are not empty, with their numbers."""
    return itertools.islice(((k, row) for k, row in enumerate(rows) if any(row)), _HEADER_WITHIN)


def text_of(cell: Cell) -> str:
    """A cell as it would be typed."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat(" ") if isinstance(cell, datetime) else str(cell)


def check_size(where: object, rows: int, cells: int) -> None:
    """Refuse a sheet that is past the limits."""
    if rows > MAX_ROWS or cells > MAX_CELLS:
        raise ValueError(f"{where} is past the limit of {MAX_ROWS:,} rows and {MAX_CELLS:,} cells")


def _width(row: Row) -> int:
    return sum(cell != "" for cell in row)


def _is_words(row: Row) -> bool:
    return all(isinstance(cell, str) and not cell[:1].isdigit() for cell in row)
