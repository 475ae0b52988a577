"""Rows that add up other rows. A word such as "Total" is not enough, since jobs are called so too."""

import re
from collections.abc import Sequence
from itertools import compress

import numpy as np

from umdr.files.tables.column import Column
from umdr.files.tables.grid import Table
from umdr.files.tables.values.amounts import evident_mark, guess
from umdr.files.tables.words import vocabulary
from umdr.problem.calendar import SECONDS
from umdr.support import Flags, Floats

_ROUNDING = 0.002  # Totals are often shown with fewer decimals than their parts.
_MANY, _STALE = 5, 0.25  # No job comes this near to the sum of so many.
_SMALL = 12  # Two rows add up to a third by chance if its times multiply to no more.
_DOUBT = "this looks like a row of totals; delete it, or rename the job like the others"


def drop_totals(table: Table, times: Sequence[Column]) -> list[int]:
    """Drop the rows that are certain to be totals of the `times`, and return their numbers in the sheet.

    Raises:
        ValueError: about a row that may be a total.
    """
    found = [] if table.is_saved else _Rows(table, times).totals()
    dropped = [table.row_numbers[row] + 1 for row in found]
    if found:
        table.drop(found)
    return dropped


class _Rows:
    """The evidence about each row: its name, its times, and what else it says of a job.

    Attributes:
        labelled: the rows with no name, or with one that begins or ends in a word such as "Total".
        above: row k has the sums of the times in the unlabelled rows above row k, and lastly their count.
    """

    def __init__(self, table: Table, times: Sequence[Column]) -> None:
        self.table, self.times, self.names, self.last = table, times, table["job"].texts, len(table) - 1
        unnamed = [row for row, name in enumerate(self.names) if name in ("", "∑")]
        self.labelled = sorted({*vocabulary.TOTALS.find_in(self.names), *unnamed})
        self.is_plain = ~np.isin(np.arange(len(table)), self.labelled)
        mark = evident_mark(times)
        self.values = np.transpose([guess(column, decimal=mark) for column in times])
        plain = np.where(self.is_plain[:, None], np.c_[self.values, np.ones(len(table))], 0)
        self.above = np.vstack([np.zeros(len(times) + 1), np.nancumsum(plain, axis=0)])

    def totals(self) -> list[int]:
        """The rows that are certain to be totals. It asks about those that may be."""
        rows, above, details = self.labelled, self.above, self._details() if self.labelled else []
        counts, closing = {}, []  # For a row that adds up others, how many; and the rows that add up those above.
        for before, row, after in zip([0, *rows], rows, [*rows[1:], self.last + 1], strict=False):
            groups = np.array([above[row], above[row] - above[before], above[after] - above[row], above[-1]])
            matches = _match(self.values[row], groups[:, :-1])
            counts[row] = groups[matches, -1].max(initial=0)
            if matches[:2].any():
                closing.append(row)
        gaps = {row: sum(not column.texts[row] for column in details) for row in rows}
        # Two jobs may add up to a third by chance. That is likelier than a lone total with a due date and more details.
        sums, is_dated = [row for row in rows if counts[row] > 1], self.table["due"] in details and len(details) > 1
        if is_dated and [(counts[row], gaps[row]) for row in sums] == [(2, 0)]:
            counts[sums[0]] = 0
        if len(rows) > 2 and 2 * sum(map(bool, counts.values())) < len(rows):  # Names such as "Total nitrogen".
            rows = [row for row in rows if _is_only_total(self.names[row]) or gaps[row]]
        found = [row for row in rows if counts[row] > 1 and (gaps[row] or self._is_certain(row))]
        if any(counts[row] < above[-1, -1] for row in found):  # Then every group has a total, even one of a single job.
            found = [row for row in rows if counts[row]]
        for row in sorted(set(rows).difference(found)):
            is_sum = counts[row] > 1 or (len(rows) > 1 and all(counts.values()))
            if self.names[row] and (is_sum or self._may_be_stale(row, gaps[row], len(details))):
                raise self.table["job"].error(_DOUBT, row)
        if found and found[-1] in closing and found[-1] < self.last:
            problem = "this row is below the totals; delete it, or if it is a job, delete the totals"
            raise self.table["job"].error(problem, found[-1] + 1)
        self._refuse_unlabelled_sums()
        return found

    def _details(self) -> list[Column]:
        """The columns that all unlabelled rows fill, apart from remarks and from amounts that a total may add up."""
        others = [own for own in set(self.table.others()).difference(self.times) if not own.holds_numbers()]
        columns = self.table.having("release", "due", "family")
        columns += [own for own in others if not vocabulary.REMARKS.occur_in(own.title)]
        return [column for column in columns if column.distinct and all(compress(column.texts, self.is_plain))]

    def _is_certain(self, row: int) -> bool:
        """Of a row that adds up others. A job may be called "Fix cart total", and one sum may be chance."""
        name, values = self.names[row], self.values[row]
        return _is_only_total(name) or "subtotal" in name.casefold() or len(np.unique(values[values > 0])) > 1

    def _may_be_stale(self, row: int, gaps: int, details: int) -> bool:
        """A total that is out of date, or a mean, does not add up. But it has no due date or customer, as a job has."""
        name, values, earlier = self.names[row], self.values[row], self.values[:row]
        is_near_sum = self.above[-1, -1] >= _MANY and np.allclose(values, self.above[-1, :-1], rtol=_STALE)
        if is_near_sum or _is_only_total(name):
            return True
        if any(map(str.isdigit, name)) and _shape(name) == _shape(self.names[row - 1]):  # "Shell 4712", "Total 4713"
            return False
        if details or row < 2 or row < self.last:
            return 2 * gaps >= details if details else row > 1 and self._has_odd_gap(row)
        means = np.nansum(earlier, axis=0) / np.maximum(np.isfinite(earlier).sum(axis=0), 1)
        return self._has_odd_gap(row) or not (earlier > values).any() or bool(_match(values, means))

    def _refuse_unlabelled_sums(self) -> None:
        """A total in any language. Small times add up by chance, so the row must stand out in another way too."""
        values, above = self.values, self.above[:-1, :-1]
        units = [SECONDS[column.parsed.unit or "seconds"] for column in self.times]
        for row in np.flatnonzero(_match(values, above) & self.is_plain).tolist():
            shape, shapes = _shape(self.names[row]), set(map(_shape, self.names[:row]))
            if row < 2 or (shape in shapes and shape != "word"):
                continue
            is_unlikely = row > 2 or np.nanprod(values[row] / units) > _SMALL
            # After a subtotal, the next group adds up too.
            ends_group = row == self.last or _match(values, above - above[row + 1])[row + 3 :].any()
            if shape not in shapes or self._has_odd_gap(row) or (is_unlikely and ends_group):
                raise self.table["job"].error(_DOUBT, row)

    def _has_odd_gap(self, row: int) -> bool:
        """Whether the row leaves a cell empty that all rows above it fill."""
        return any(not own.texts[row] and all(own.texts[:row]) for own in set(self.table.columns) - set(self.times))


def _is_only_total(name: str) -> bool:
    return name in ("", "∑") or (vocabulary.TOTALS.make_up(name) and not any(map(str.isdigit, name)))


def _match(values: Floats, sums: Floats) -> Flags:
    """Along the last axis, in every column that is filled."""
    is_equal = np.isclose(values, sums, rtol=_ROUNDING, atol=0)
    return (is_equal | np.isnan(values)).all(axis=-1) & (is_equal & (sums > 0)).any(axis=-1)


def _shape(name: str) -> str:
    """The same for names from one series, such as A101 and B7."""
    letters = re.sub(r"[^\W\d_]+(?:[ -][^\W\d_]+)*", lambda found: "a" if len(found[0]) < 3 else "word", name)
    return re.sub(r"\d+", "9", letters)
