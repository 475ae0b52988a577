"""Which columns hold machines' times. A column is one only on evidence, from its title or from its values."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from umdr.files.tables.column import Column, loosely
from umdr.files.tables.jobs import evidence
from umdr.files.tables.jobs.evidence import PLAIN_MACHINE, Says
from umdr.files.tables.jobs.likeness import RATIO_AMONG_SIBLINGS, USUAL_RATIO, Likeness
from umdr.files.tables.values.amounts import evident_mark
from umdr.files.tables.values.spelling import SPREADSHEET_ERROR
from umdr.files.tables.words import titles, vocabulary


class MachineColumns:
    """Sorts the `columns`. `listed` are the machines that other tables name.

    Attributes:
        found: the machines' columns.
        doubtful: the columns that may or may not be a machine's.
        sums: the columns that add up the machines' times.
    """

    def __init__(self, columns: Sequence[Column], listed: Collection[str], decimal: str | None) -> None:
        self._names = {column: evidence.machine_of(column) for column in columns}
        known = set(map(loosely, listed))
        self._listed = {column for column in columns if loosely(self._names[column]) in known}
        self._says = self._what_titles_say()
        self._numeric = set(filter(Column.holds_numbers, columns))
        with_unit = self._saying(Says.MACHINE_WITH_UNIT)
        mark = decimal or evident_mark(with_unit or self._numeric)
        self._likeness = Likeness(with_unit[0].parsed.unit if with_unit else None, mark)
        found, doubtful = self._with_units(with_unit) if with_unit else self._without_units()
        # A column of errors may have been a machine's times.
        unknown = [column for column in self._saying(Says.NOTHING) if column.distinct and column not in found]
        doubtful += [column for column in unknown if all(map(SPREADSHEET_ERROR.fullmatch, column.distinct))]
        self.found, self.doubtful = sorted(found - set(doubtful)), sorted(doubtful)
        self.sums = self._sums(sorted(found))

    def _what_titles_say(self) -> dict[Column, Says]:
        says = {column: evidence.what_title_says(column) for column in self._names}
        says |= {column: Says.MACHINE for column in self._listed if says[column] is not Says.MACHINE_WITH_UNIT}
        subjects = {column: rest for column, name in self._names.items() if (rest := evidence.after_time_word(name))}
        # Without other machines, "Time Hermle" and "Time Mazak" are theirs.
        if len(subjects) > 1 and not {Says.MACHINE, Says.MACHINE_WITH_UNIT} & set(says.values()):
            says |= {own: evidence.what_name_says(own.parsed._replace(name=name)) for own, name in subjects.items()}
        return says

    def _saying(self, *kinds: Says) -> list[Column]:
        return [column for column, says in self._says.items() if says in kinds and column.may_hold_times()]

    def _siblings(self, anchors: Collection[Column]) -> dict[Column, str]:
        """The stems of names that differ only in a number or letter from another, in groups that have an anchor."""
        columns = self._saying(Says.MACHINE_WITH_UNIT, Says.MACHINE, Says.NOTHING)
        stems = {column: stem for column in columns if (stem := evidence.stem_of(self._names[column])) is not None}
        sizes, anchored = Counter(stems.values()), set(map(stems.get, anchors))
        return {column: stem for column, stem in stems.items() if sizes[stem] > 1 and stem in anchored}

    def _with_units(self, with_unit: list[Column]) -> tuple[set[Column], list[Column]]:
        """Numbers without a unit are no times, unless they look like them and are named or placed like them."""
        siblings = self._siblings(with_unit)
        found = {*with_unit, *siblings, *self._listed} - self._extremes(with_unit)
        times = sorted(column for column in found if not column.parsed.rate)
        sure = {*siblings, *self._listed, *(own for own in times if evidence.is_named_as_machine(self._names[own]))}
        doubtful = self._odd(self._numeric.intersection(times) - sure, sure.intersection(times), bool(siblings))
        for column in set(self._saying(Says.MACHINE, Says.NOTHING)) - found:
            is_numeric, is_named = column in self._numeric, self._says[column] is Says.MACHINE
            is_alike = is_numeric and bool(times) and self._likeness.is_like(column, times)
            has_remark = is_numeric and column.parsed.remark.isalpha()  # It may be a unit in another language.
            # Quantities mostly come among the job's details, and are given for every job.
            is_placed = with_unit[0] < column or "" in column.texts or not _is_apart(column, with_unit)
            has_name = evidence.could_name_machine(self._names[column].partition("(")[0].strip())
            if (has_name and has_remark) or (is_named and (is_alike or not is_numeric)):
                found.add(column)
            elif is_named or (is_alike and is_placed) or (has_remark and not siblings):
                doubtful.append(column)
        return found, doubtful

    def _without_units(self) -> tuple[set[Column], list[Column]]:
        """Every column of numbers is a machine's, or is asked about."""
        likeness, siblings = self._likeness, self._siblings(self._numeric)
        plain = {column for column in self._names if PLAIN_MACHINE.fullmatch(titles.key(column.title))}
        named = plain.union(self._saying(Says.MACHINE))
        sure = sorted(named.union(siblings))
        doubtful = []
        for stem in {stem for column, stem in siblings.items() if column not in named}:  # Such as "Dim 1" and "Dim 2".
            group = [column for column in siblings if siblings[column] == stem]
            rivals = [column for column in sure if siblings.get(column) != stem]
            if not any(likeness.is_like(column, rivals) for column in group):
                doubtful += group
        rest = sorted(self._numeric.difference(sure))
        unknown = [column for column in rest if self._says[column] is Says.NOTHING and len(plain) < 2]
        doubtful += {column for column in rest if self._says[column] is not Says.TEXT}.difference(unknown)
        for column in rest:  # "Colour" is a press beside "Mono", and else a property of the product.
            is_colour = self._says[column] is Says.TEXT and vocabulary.COLOURS.occur_in(self._names[column])
            if is_colour and likeness.is_like(column, sure + unknown):
                (doubtful if sure else unknown).append(column)
        machines = sorted(sure + unknown)
        counts = [column for column in unknown if likeness.is_count(column, machines)]
        apart = [column for column in unknown if sure and _is_apart(column, sure)]
        return set(machines), doubtful or self._odd(unknown, sure, bool(siblings)) or counts or apart

    def _odd(self, unknown: Collection[Column], known: Collection[Column], has_siblings: bool) -> list[Column]:
        """Those of the columns with unknown names whose values are unlike the other machines'."""
        likeness, unknown, sure = self._likeness, sorted(unknown), sorted(own for own in known if own.has_content)
        if sure:
            ratio = RATIO_AMONG_SIBLINGS if has_siblings else USUAL_RATIO
            odd = unknown
            while True:
                winners = {column for column in odd if len(sure) > 1 and likeness.takes_every_job(column, sure)}
                still = [column for column in odd if column in winners or not likeness.is_like(column, sure, ratio)]
                # Columns that are like the sure ones then vouch for the others. A single one may be so by chance.
                if still == odd or len(unknown) - len(still) < 2:
                    return still
                sure, odd = sorted({*sure, *odd}.difference(still)), still
        # Two further times would be like each other, so each column must be like the next larger ones too.
        rising = sorted(unknown, key=likeness.typical)
        small = [column for k, column in enumerate(rising) if not likeness.is_like(column, rising[k + 1 : k + 4])]
        return [column for column in unknown if not likeness.is_like(column, unknown)] or small

    def _extremes(self, columns: list[Column]) -> set[Column]:
        """Columns such as "Max (h)" that are no machines: they come as a pair, or repeat the others' extremes."""
        titled = {column for column in columns if titles.key(self._names[column]) in ("min", "max")}
        if len(titled) != 1 or len(columns) < 3:
            return titled if len(titled) > 1 else set()
        own, others = self._likeness.rows_of(titled)[:, 0], self._likeness.rows_of(set(columns) - titled)
        extremes = (pick.reduce(others, axis=1) for pick in (np.fmin, np.fmax))
        return titled if any(np.allclose(own, extreme, equal_nan=True) for extreme in extremes) else set()

    def _sums(self, machines: list[Column]) -> list[Column]:
        """A sum is titled as one, or else is the last of the times and has no machine's name."""
        candidates = sorted(column for column in self._numeric if vocabulary.TOTALS.occur_in(self._names[column]))
        if machines and len(machines[-1].cells) > 1 and not evidence.could_name_machine(self._names[machines[-1]]):
            candidates.append(machines[-1])
        found = []
        for column in candidates:
            parts = np.nan_to_num(self._likeness.rows_of(own for own in machines if own is not column))
            has_several = parts.size and ((parts > 0).sum(axis=1) > 1).any()
            if has_several and np.allclose(parts.sum(axis=1), self._likeness.values(column), rtol=0.01):
                found.append(column)
        return found


def _is_apart(column: Column, machines: Sequence[Column]) -> bool:
    """Whether a column such as the due dates stands between this one and all those, which are in order."""
    borders = (own for role, own in column.table.by_role.items() if role != "setup")
    return any(column < border < machines[0] or machines[-1] < border < column for border in borders)
