"""Whether a column's numbers behave like machines' times."""

import itertools
from collections.abc import Iterable, Sequence
from functools import cache, partial

import numpy as np

from umdr.files.tables.grid import Table
from umdr.files.tables.values.amounts import Numbers
from umdr.support.arguments import Floats

# How many times slower or faster than the others a machine with an unknown name may be.
USUAL_RATIO = 4.0
RATIO_AMONG_SIBLINGS = 2.0  # Among numbered machines an odd name is less likely to be one.
_RATIO_IN_STEP = 20.0  # For times that rise and fall with the others', job by job.
_CLEAR_LEAD = 2.0
_BY_CHANCE = 0.002
_ROWS_FOR_A_PATTERN, _MOST_RIVALS = 6, 20


class Likeness:
    """Compares a table's columns. `unit` is that of numbers under a title that has none."""

    def __init__(self, table: Table, unit: str | None, decimal: str | None) -> None:
        self._table = table
        self.values = cache(partial(Numbers(table, (), decimal).guess, unit=unit))
        self._times = cache(lambda place: np.where(self.values(place) != 0, self.values(place), np.nan))

    def typical(self, place: int) -> float:
        """The median time, or 0 if there is none."""
        own = _finite(self._times(place))
        return float(np.median(own)) if len(own) else 0.0

    def is_like(self, place: int, candidates: Iterable[int], most_ratio: float = USUAL_RATIO) -> bool:
        """Whether a column is like the others in spelling, in size and in variety. It is, if they have no times."""
        with_times = (k for k in candidates if k != place and np.isfinite(self._times(k)).any())
        if not (rivals := list(itertools.islice(with_times, _MOST_RIVALS))):
            return True
        own, others = _finite(self._times(place)), [_finite(self._times(k)) for k in rivals]
        if not len(own) or (own < 0).any() or (self.is_flag(place) and max(map(max, others)) > 1):
            return False
        if not self._table.parsed[place].unit and self._is_clock(place) != self._is_clock(rivals[0]):
            return False
        ratios = self._ratios(place, rivals)
        if self._is_in_step(place, ratios):
            return True
        typical = list(map(self.typical, rivals))
        is_near = min(typical) / most_ratio <= np.median(own) <= max(typical) * most_ratio
        # A few times scatter so widely that their medians say little.
        if len(own) < _ROWS_FOR_A_PATTERN:
            is_among = min(map(min, others)) <= np.median(own) <= max(map(max, others))
            both = _finite(ratios)
            is_near_by_row = len(both) and ((1 / most_ratio <= both) & (both <= most_ratio)).all()
            return bool(is_near or is_among or is_near_by_row)
        if len(own) < len(self._table):  # Only times have gaps, where a job cannot run.
            return bool(is_near)
        is_code = 4 * len(np.unique(own)) <= min(len(np.unique(values)) for values in others)
        is_running_number = (np.diff(own) > 0).all() and not any((np.diff(values) > 0).all() for values in others)
        return bool(is_near and not (is_code or is_running_number))

    def takes_every_job(self, place: int, rivals: Sequence[int]) -> bool:
        """Whether the column is the least in every row, mostly by far, as a further time such as a set-up would be."""
        ratios = self._ratios(place, rivals[:_MOST_RIVALS])
        is_least = len(ratios) > 1 and (ratios < 1).all() and np.median(ratios) < 1 / _CLEAR_LEAD
        return bool(is_least) and not (len(ratios) > 2 and self._is_in_step(place, ratios))

    def is_count(self, place: int, rivals: Sequence[int]) -> bool:
        """Whether a column has only whole numbers, or multiples of 5 or 10, where the others seldom have such."""
        own, others = _finite(self._times(place)), _finite(self.rows_of(rivals[:_MOST_RIVALS]))
        # Few times tell little, so one of each kind is added to them.
        chances = (
            ((others % step == 0).sum() + 1) / (len(others) + 2) for step in (1, 5, 10) if not (own % step).any()
        )
        return any(chance < 0.5 and chance ** len(own) < _BY_CHANCE for chance in chances)

    def is_flag(self, place: int) -> bool:
        """Whether some cells have 1, and the others 0 or nothing."""
        texts = set(self._table.texts(place))
        return not self._table.parsed[place].unit and {"1"} < texts <= {"", "0", "1"}

    def rows_of(self, places: Iterable[int]) -> Floats:
        """Rows × these columns."""
        return np.transpose([self.values(place) for place in places])

    def _ratios(self, place: int, rivals: Sequence[int]) -> Floats:
        """For each row, to the least of the others' times."""
        return self._times(place) / np.abs(np.fmin.reduce([self._times(k) for k in rivals]))

    def _is_in_step(self, place: int, ratios: Floats) -> bool:
        known = np.isfinite(ratios) & (ratios > 0)
        if known.sum() < 2:
            return False
        logs, own = np.log(ratios[known]), np.log(np.abs(self._times(place)[known]))
        most_ratio = _RATIO_IN_STEP if len(logs) > 2 else USUAL_RATIO  # Two rows are often in step by chance.
        return bool(2 * logs.std() < own.std() and abs(logs.mean()) < np.log(most_ratio))

    def _is_clock(self, place: int) -> bool:
        return ":" in next(filter(None, self._table.texts(place)), "")


def _finite(values: Floats) -> Floats:
    return values[np.isfinite(values)]
