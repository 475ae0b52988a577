"""Whether a column's numbers behave like machines' times."""

import itertools
from collections.abc import Iterable, Sequence
from functools import cache, partial

import numpy as np

from umdr.files.tables.column import Column
from umdr.files.tables.values.amounts import guess
from umdr.support import Floats

# How many times slower or faster than the others a machine with an unknown name may be.
USUAL_RATIO = 4.0
RATIO_AMONG_SIBLINGS = 2.0  # Among numbered machines an odd name is less likely to be one.
_RATIO_IN_STEP = 20.0  # For times that rise and fall with the others', job by job.
_CLEAR_LEAD = 2.0
_BY_CHANCE = 0.003  # How often some machine of a table may have round times that pass for counts.
_ROWS_FOR_A_PATTERN, _MOST_RIVALS = 6, 20


class Likeness:
    """Compares a table's columns. `unit` is that of numbers under a title that has none."""

    def __init__(self, unit: str | None, decimal: str | None) -> None:
        self.values = cache(partial(guess, unit=unit, decimal=decimal))
        self._by_row = cache(lambda column: np.where(self.values(column) != 0, self.values(column), np.nan))
        self._times = cache(lambda column: _finite(self._by_row(column)))

    def typical(self, column: Column) -> float:
        """The median time, or 0 if there is none."""
        return float(np.median(self._times(column))) if len(self._times(column)) else 0.0

    def is_like(self, column: Column, candidates: Iterable[Column], most_ratio: float = USUAL_RATIO) -> bool:
        """Whether a column is like the others in spelling, in size and in variety. It is, if they have no times."""
        with_times = (own for own in candidates if own is not column and len(self._times(own)))
        if not (rivals := list(itertools.islice(with_times, _MOST_RIVALS))):
            return True
        own, others = self._times(column), list(map(self._times, rivals))
        if not len(own) or (own < 0).any() or (is_flag(column) and max(map(max, others)) > 1):
            return False
        if not column.parsed.unit and (":" in column.distinct[0]) != (":" in rivals[0].distinct[0]):
            return False
        ratios, typical = self._ratios(column, rivals), list(map(self.typical, rivals))
        if self._is_in_step(column, ratios):
            return True
        is_near = min(typical) / most_ratio <= np.median(own) <= max(typical) * most_ratio
        # A few times scatter so widely that their medians say little.
        if len(own) < _ROWS_FOR_A_PATTERN:
            is_among = min(map(min, others)) <= np.median(own) <= max(map(max, others))
            both = _finite(ratios)
            is_near_by_row = len(both) and ((1 / most_ratio <= both) & (both <= most_ratio)).all()
            return bool(is_near or is_among or is_near_by_row)
        has_gaps = len(own) < len(column.cells)  # Only times have gaps, where a job cannot run.
        is_code = 4 * len(np.unique(own)) <= min(len(np.unique(values)) for values in others)
        is_running_number = (np.diff(own) > 0).all() and not any((np.diff(values) > 0).all() for values in others)
        return bool(is_near and (has_gaps or not (is_code or is_running_number)))

    def takes_every_job(self, column: Column, rivals: Sequence[Column]) -> bool:
        """Whether the column is the least in every row, mostly by far, as a further time such as a set-up would be."""
        ratios = self._ratios(column, rivals[:_MOST_RIVALS])
        is_least = len(ratios) > 1 and (ratios < 1).all() and np.median(ratios) < 1 / _CLEAR_LEAD
        return bool(is_least) and not (len(ratios) > 2 and self._is_in_step(column, ratios))

    def is_count(self, column: Column, machines: Sequence[Column]) -> bool:
        """Whether a column has only whole numbers, or multiples of 5 or 10, where the others seldom have such."""
        rivals = itertools.islice((own for own in machines if own is not column), _MOST_RIVALS)
        own, others = self._times(column), _finite(self.rows_of(rivals))
        steps = [step for step in (1, 5, 10) if not (own % step).any()]
        # Few times tell little, so one of each kind is added to them.
        chances = (((others % step == 0).sum() + 1) / (len(others) + 2) for step in steps)
        return any(chance < 0.5 and len(machines) * chance ** len(own) < _BY_CHANCE for chance in chances)

    def rows_of(self, columns: Iterable[Column]) -> Floats:
        """Rows × these columns."""
        return np.transpose(list(map(self.values, columns)))

    def _ratios(self, column: Column, rivals: Sequence[Column]) -> Floats:
        """For each row, to the least of the others' times."""
        return self._by_row(column) / np.abs(np.fmin.reduce(list(map(self._by_row, rivals))))

    def _is_in_step(self, column: Column, ratios: Floats) -> bool:
        known = np.isfinite(ratios) & (ratios > 0)
        logs, own = np.log(ratios[known]), np.log(np.abs(self._by_row(column)[known]))
        most_ratio = _RATIO_IN_STEP if len(logs) > 2 else USUAL_RATIO  # Two rows are often in step by chance.
        return bool(len(logs) > 1 and 2 * logs.std() < own.std() and abs(logs.mean()) < np.log(most_ratio))


def is_flag(column: Column) -> bool:
    """Whether some cells have 1, and the others 0 or nothing."""
    return not column.parsed.unit and {"1"} < set(column.texts) <= {"", "0", "1"}


def _finite(values: Floats) -> Floats:
    return values[np.isfinite(values)]
