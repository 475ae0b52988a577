"""Rows that add up other rows. A word such as "Total" is not enough, since jobs are called so too."""

import re
from collections.abc import Sequence
from itertools import compress

import numpy as np

from umdr.files.tables.grid import Table
from umdr.files.tables.jobs import evidence
from umdr.files.tables.values.amounts import Numbers
from umdr.files.tables.words import vocabulary
from umdr.problem.calendar import SECONDS
from umdr.support.arguments import Flags, Floats

_ROUNDING = 0.002  # Totals are often shown with fewer decimals than their parts.
_MANY, _STALE = 5, 0.25  # No job comes this near to the sum of so many.
_SMALL = 12  # Two rows add up to a third by chance if its times multiply to no more.


def drop_totals(table: Table, times: Sequence[int]) -> list[int]:
    """Drop the rows that are certain to be totals of the `times`, and return their numbers in the sheet.

    Raises:
        ValueError: about a row that may be a total.
    """
    if table.is_saved_instance:
        return []
    names = table.texts("job")
    called = sorted({*vocabulary.TOTALS.find_in(names), *(k for k, name in enumerate(names) if name in ("", "∑"))})
    numbers = Numbers(table, (), None)
    values = np.transpose([numbers.guess(place) for place in times])
    is_called = np.isin(np.arange(len(table)), called)
    # Row k has the sums of the jobs above row k, and lastly their count.
    jobs = np.where(is_called[:, None], 0, np.c_[values, np.ones(len(table))])
    above = np.vstack([np.zeros(len(times) + 1), np.nancumsum(jobs, axis=0)])
    counts, closing = {}, []  # For a row that adds up others, how many; and the rows that add up those above.
    for before, row, after in zip([0, *called], called, [*called[1:], len(table)], strict=False):
        groups = np.array([above[row], above[row] - above[before], above[after] - above[row], above[-1]])
        matches = _match(values[row], groups[:, :-1])
        counts[row] = groups[matches, -1].max(initial=0)
        if matches[:2].any():
            closing.append(row)
    details = _details(table, times, ~is_called) if called else []
    gaps = {row: sum(not table.texts(place)[row] for place in details) for row in called}
    sums = [row for row in called if counts[row] > 1]
    # Two jobs may add up to a third by chance. That is likelier than a lone total with a due date and further details.
    is_dated = table.place.get("due") in details and len(details) > 1
    if is_dated and [(counts[row], gaps[row]) for row in sums] == [(2, 0)]:
        counts[sums[0]] = 0
    if len(called) > 2 and 2 * sum(map(bool, counts.values())) < len(called):  # Names such as "Total nitrogen".
        called = [row for row in called if _is_only_total(names[row]) or gaps[row]]
    found = [row for row in called if counts[row] > 1 and (gaps[row] or _is_certain(names[row], values[row]))]
    if any(counts[row] < above[-1, -1] for row in found):  # Then every group has a total, even one of a single job.
        found = [row for row in called if counts[row]]
    for row in sorted(set(called).difference(found)):
        is_near_sum = above[-1, -1] >= _MANY and np.allclose(values[row], above[-1, :-1], rtol=_STALE)
        is_sum = counts[row] > 1 or is_near_sum or (len(called) > 1 and all(counts.values()))
        # A total that is out of date, or a mean, does not add up. But it has no due date or customer, as a job has.
        is_unlike_jobs = 2 * gaps[row] >= len(details) if details else _stands_out(table, row, times, values)
        if names[row] and (is_sum or _is_only_total(names[row]) or (is_unlike_jobs and not _is_numbered(names, row))):
            raise _doubt(table, row)
    if found and found[-1] in closing and found[-1] < len(table) - 1:
        problem = "this row is below the totals; delete it, or if it is a job, delete the totals"
        raise table.error(found[-1] + 1, "job", problem)
    _refuse_unnamed_sums(table, times, values, above[:-1, :-1], is_called)
    dropped = [table.row_numbers[row] + 1 for row in found]
    if found:
        table.drop(found)
    return dropped


def _is_only_total(name: str) -> bool:
    return name in ("", "∑") or (vocabulary.TOTALS.make_up(name) and not any(map(str.isdigit, name)))


def _details(table: Table, times: Sequence[int], is_job: Flags) -> list[int]:
    """The columns that all these jobs fill, apart from remarks and from amounts that a total may add up too."""
    places = [table.place[role] for role in ("release", "due", "family") if role in table.place]
    for place in set(table.others()).difference(times):
        if not (evidence.holds_numbers(table, place) or vocabulary.REMARKS.occur_in(table.titles[place])):
            places.append(place)
    return [place for place in places if table.distinct(place) and all(compress(table.texts(place), is_job))]


def _is_certain(name: str, values: Floats) -> bool:
    """Of a row that adds up others. A job may be called "Fix cart total", and one sum may be chance."""
    return _is_only_total(name) or "subtotal" in name.casefold() or len(np.unique(values[values > 0])) > 1


def _stands_out(table: Table, row: int, times: Sequence[int], values: Floats) -> bool:
    """Where jobs have no details: whether a row below several has a gap, or is the last and the largest or the mean."""
    if row < 2 or row < len(table) - 1:
        return row > 1 and _has_odd_gap(table, row, times)
    means = np.nansum(values[:row], axis=0) / np.maximum(np.isfinite(values[:row]).sum(axis=0), 1)
    return _has_odd_gap(table, row, times) or not (values > values[row]).any() or bool(_match(values[row], means))


def _is_numbered(names: Sequence[str], row: int) -> bool:
    """True of "Total 4713" below "Shell 4712"."""
    return any(map(str.isdigit, names[row])) and _shape(names[row]) == _shape(names[row - 1])


def _match(values: Floats, sums: Floats) -> Flags:
    """Along the last axis, in every column that is filled."""
    is_equal = np.isclose(values, sums, rtol=_ROUNDING, atol=0)
    return (is_equal | np.isnan(values)).all(axis=-1) & (is_equal & (sums > 0)).any(axis=-1)


def _refuse_unnamed_sums(table: Table, times: Sequence[int], values: Floats, above: Floats, is_called: Flags) -> None:
    """A total in any language. Small times add up by chance, so the row must stand out in another way too."""
    names, units = table.texts("job"), [SECONDS[table.parsed[place].unit or "seconds"] for place in times]
    for row in np.flatnonzero(_match(values, above) & ~is_called).tolist():
        shapes = {_shape(name) for name in names[:row]}
        if row < 2 or (_shape(names[row]) in shapes and _shape(names[row]) != "word"):
            continue
        is_unlikely = row > 2 or np.nanprod(values[row] / units) > _SMALL
        # After a subtotal, the next group adds up too.
        ends_group = row == len(table) - 1 or _match(values, above - above[row + 1])[row + 3 :].any()
        if _shape(names[row]) not in shapes or _has_odd_gap(table, row, times) or (is_unlikely and ends_group):
            raise _doubt(table, row)


def _shape(name: str) -> str:
    """The same for names from one series, such as A101 and B7."""
    letters = re.sub(r"[^\W\d_]+(?:[ -][^\W\d_]+)*", lambda found: "a" if len(found[0]) < 3 else "word", name)
    return re.sub(r"\d+", "9", letters)


def _has_odd_gap(table: Table, row: int, times: Sequence[int]) -> bool:
    """Whether the row leaves a cell empty that all rows above it fill."""
    columns = (table.texts(place) for place in range(len(table.titles)) if place not in times)
    return row > 0 and any(not texts[row] and all(texts[:row]) for texts in columns)


def _doubt(table: Table, row: int) -> ValueError:
    return table.error(row, "job", "this looks like a row of totals; delete it, or rename the job like the others")
