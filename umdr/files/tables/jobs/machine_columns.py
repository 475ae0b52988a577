"""Which columns hold machines' times. A column is one only on evidence, from its title or from its values."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from umdr.files.tables.grid import SPREADSHEET_ERROR, Table, loosely
from umdr.files.tables.jobs import evidence
from umdr.files.tables.jobs.evidence import PLAIN_MACHINE, Says
from umdr.files.tables.jobs.likeness import RATIO_AMONG_SIBLINGS, USUAL_RATIO, Likeness
from umdr.files.tables.words import titles, vocabulary


class MachineColumns:
    """Sorts the columns at `places`. `listed` are the machines that other tables name.

    Attributes:
        found: the machines' columns.
        doubtful: the columns that may or may not be a machine's.
        sums: the columns that add up the machines' times.
    """

    def __init__(self, table: Table, places: Sequence[int], listed: Collection[str], decimal: str | None) -> None:
        self._table = table
        self._names = {place: evidence.machine_of(table, place) for place in places}
        known = set(map(loosely, listed))
        self._listed = {place for place in places if loosely(self._names[place]) in known}
        self._says = self._what_titles_say()
        self._numeric = [place for place in places if evidence.holds_numbers(table, place)]
        with_unit = self._saying(Says.MACHINE_WITH_UNIT)
        self.likeness = Likeness(table, table.parsed[with_unit[0]].unit if with_unit else None, decimal)
        found, doubtful = self._with_units(with_unit) if with_unit else self._without_units()
        # A column of errors may have been a machine's times.
        doubtful += [k for k in self._saying(Says.NOTHING) if self._has_only_errors(k) and k not in found]
        self.found, self.doubtful = sorted(found - set(doubtful)), sorted(doubtful)
        self.sums = self._sums(sorted(found))

    def _what_titles_say(self) -> dict[int, Says]:
        table = self._table
        says = {place: evidence.what_title_says(table, place) for place in self._names}
        says |= {place: Says.MACHINE for place in self._listed if says[place] is not Says.MACHINE_WITH_UNIT}
        subjects = {place: rest for place, name in self._names.items() if (rest := evidence.after_time_word(name))}
        # Without other machines, "Time Hermle" and "Time Mazak" are theirs.
        if len(subjects) > 1 and not {Says.MACHINE, Says.MACHINE_WITH_UNIT} & set(says.values()):
            says |= {k: evidence.what_name_says(table.parsed[k]._replace(name=own)) for k, own in subjects.items()}
        return says

    def _saying(self, *kinds: Says) -> list[int]:
        return [k for k, says in self._says.items() if says in kinds and evidence.may_hold_times(self._table, k)]

    def _siblings(self, anchors: Collection[int]) -> dict[int, str]:
        """The stems of names that differ only in a number or letter from another, in groups that have an anchor."""
        places = self._saying(Says.MACHINE_WITH_UNIT, Says.MACHINE, Says.NOTHING)
        stems = {place: stem for place in places if (stem := evidence.stem_of(self._names[place])) is not None}
        sizes, anchored = Counter(stems.values()), {stems[place] for place in anchors if place in stems}
        return {place: stem for place, stem in stems.items() if sizes[stem] > 1 and stem in anchored}

    def _with_units(self, with_unit: list[int]) -> tuple[set[int], list[int]]:
        """Numbers without a unit are no times, unless they look like them and are named or placed like them."""
        table, siblings = self._table, self._siblings(with_unit)
        found = {*with_unit, *siblings, *self._listed} - self._extremes(with_unit)
        times = sorted(place for place in found if not table.parsed[place].rate)
        sure = [k for k in times if k in siblings or k in self._listed or evidence.is_named_as_machine(self._names[k])]
        doubtful = self._odd(sorted(set(times).intersection(self._numeric) - set(sure)), sure, bool(siblings))
        for place in self._saying(Says.MACHINE, Says.NOTHING):
            if place in found:
                continue
            is_numeric, is_named = evidence.holds_numbers(table, place), self._says[place] is Says.MACHINE
            is_alike = is_numeric and bool(times) and self.likeness.is_like(place, times)
            has_remark = table.parsed[place].remark.isalpha()  # It may be a unit in another language.
            # Quantities mostly come among the job's details, and are given for every job.
            is_placed = place > with_unit[0] or "" in table.texts(place) or not self._is_apart(place, with_unit)
            has_name = evidence.could_name_machine(self._names[place].partition("(")[0].strip())
            if (has_name and has_remark and is_numeric) or (is_named and (is_alike or not is_numeric)):
                found.add(place)
            elif is_named or (is_alike and is_placed) or (is_numeric and has_remark and not siblings):
                doubtful.append(place)
        return found, doubtful

    def _without_units(self) -> tuple[set[int], list[int]]:
        """Every column of numbers is a machine's, or is asked about."""
        table, siblings = self._table, self._siblings(self._numeric)
        plain = {place for place in self._names if PLAIN_MACHINE.fullmatch(titles.key(table.titles[place]))}
        named = plain.union(self._saying(Says.MACHINE))
        sure = sorted(named.union(siblings))
        doubtful = []
        for stem in {stem for place, stem in siblings.items() if place not in named}:  # Such as "Dim 1" and "Dim 2".
            own = [place for place in siblings if siblings[place] == stem]
            if not any(self.likeness.is_like(k, (other for other in sure if siblings.get(other) != stem)) for k in own):
                doubtful += own
        rest = sorted(set(self._numeric).difference(sure))
        unknown = [place for place in rest if self._says[place] is Says.NOTHING and len(plain) < 2]
        doubtful += {place for place in rest if self._says[place] is not Says.TEXT}.difference(unknown)
        # "Colour" is a press beside "Mono", and else a property of the product.
        for place in (k for k in rest if self._says[k] is Says.TEXT and vocabulary.COLOURS.occur_in(self._names[k])):
            if self.likeness.is_like(place, (*sure, *unknown)):
                (doubtful if sure else unknown).append(place)
        machines = sorted({*sure, *unknown})
        counts = [k for k in unknown if self.likeness.is_count(k, [own for own in machines if own != k])]
        apart = [place for place in unknown if sure and self._is_apart(place, sure)]
        return set(machines), doubtful or self._odd(unknown, sure, bool(siblings)) or counts or apart

    def _is_apart(self, place: int, machines: Sequence[int]) -> bool:
        """Whether a column such as the due dates stands between this one and all those."""
        borders = (own for role, own in self._table.place.items() if role != "setup")
        return any(place < border < min(machines) or max(machines) < border < place for border in borders)

    def _odd(self, unknown: list[int], sure: list[int], has_siblings: bool) -> list[int]:
        """Those of the columns with unknown names whose values are unlike the other machines'."""
        likeness, sure = self.likeness, [place for place in sure if self._table.distinct(place)]
        if sure:
            ratio = RATIO_AMONG_SIBLINGS if has_siblings else USUAL_RATIO
            winners = {place for place in unknown if len(sure) > 1 and likeness.takes_every_job(place, sure)}
            return [place for place in unknown if place in winners or not likeness.is_like(place, sure, ratio)]
        rising = sorted(unknown, key=likeness.typical)
        # Two further times would be like each other, so each column must be like the next larger ones too.
        return [place for place in unknown if not likeness.is_like(place, unknown)] or [
            place for k, place in enumerate(rising) if not likeness.is_like(place, rising[k + 1 : k + 4])
        ]

    def _extremes(self, places: list[int]) -> set[int]:
        """Columns such as "Max (h)" that are no machines: they come as a pair, or repeat the others' extremes."""
        titled = {place for place in places if titles.key(self._names[place]) in ("min", "max")}
        if len(titled) != 1 or len(places) < 3:
            return titled if len(titled) > 1 else set()
        own, others = self.likeness.rows_of(titled)[:, 0], self.likeness.rows_of(set(places) - titled)
        extremes = (pick.reduce(others, axis=1) for pick in (np.fmin, np.fmax))
        return titled if any(np.allclose(own, extreme, equal_nan=True) for extreme in extremes) else set()

    def _has_only_errors(self, place: int) -> bool:
        texts = self._table.distinct(place)
        return bool(texts) and all(map(SPREADSHEET_ERROR.fullmatch, texts))

    def _sums(self, machines: list[int]) -> list[int]:
        """A sum is titled as one, or else is the last of the times and has no machine's name."""
        candidates = [place for place in self._numeric if vocabulary.TOTALS.occur_in(self._names[place])]
        if machines and len(self._table) > 1 and not evidence.could_name_machine(self._names[machines[-1]]):
            candidates.append(machines[-1])
        found = []
        for place in candidates:
            parts = np.nan_to_num(self.likeness.rows_of(k for k in machines if k != place))
            has_several = parts.size and ((parts > 0).sum(axis=1) > 1).any()
            if has_several and np.allclose(parts.sum(axis=1), self.likeness.values(place), rtol=0.01):
                found.append(place)
        return found
