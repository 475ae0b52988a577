"""Which job each row is for. In the long form, a job has a row for each choice of machine."""

import unicodedata
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from umdr.files.tables.grid import ASIDE, Column, Table, loosely
from umdr.files.tables.jobs import doubts
from umdr.files.tables.words import titles, vocabulary
from umdr.support.arguments import Ints

Value = TypeVar("Value", bound=np.generic)


class JobRows:
    """The jobs that the columns at `places` name together.

    Attributes:
        names: each job's index.
        job_of_row: the index of each row's job.
    """

    def __init__(self, table: Table, places: Sequence[int], is_long: bool) -> None:
        self._table = table
        texts = table.names(places[0])
        if "" in texts:
            raise table.error(texts.index(""), "job", "the job has no name; fill it in, or delete the row")
        if len(places) > 1:
            texts = ["/".join(filter(None, parts)) for parts in zip(*map(table.names, places), strict=True)]
        if is_long:
            texts = [unicodedata.normalize("NFC", text) for text in texts]
            spelt: dict[str, str] = {}
            for name in dict.fromkeys(texts):  # A slip would make a further job.
                if (known := spelt.setdefault(loosely(name), name)) != name:
                    raise table.error(texts.index(name), "job", f"is this {known!r}? Spell it one way")
        self.names = {name: index for index, name in enumerate(dict.fromkeys(texts))}
        self.job_of_row: Ints = np.fromiter(map(self.names.__getitem__, texts), int, len(texts))
        self._is_one_each = len(self.names) == len(table)

    def refuse_differences(self, unused: Sequence[int]) -> None:
        """A job's rows are its choices of machine, so they cannot differ in what the job is."""
        if self._is_one_each:
            return
        table = self._table
        for place in unused:
            title = table.titles[place]
            is_steps = vocabulary.STEPS.occur_in(title)
            is_aside = vocabulary.REMARKS.occur_in(title) or vocabulary.OF_THE_MACHINE.occur_in(title)
            if titles.mark(title) or (is_aside and not is_steps):
                continue
            if rows := self._difference(place, np.array(table.texts(place), object)):
                if is_steps:
                    raise doubts.steps_error(table, rows[0], place)
                problem = f"this job's row {table.row_numbers[rows[1]] + 1} differs here, so are these two jobs?"
                remedy = "If so, name both columns with the option columns job=TITLE job=TITLE"
                steps = "for steps that run in turn, also name the one before, such as A/10, in a column 'after'"
                raise table.error(rows[0], place, f"{problem} {remedy}; {steps}. If they are one job, {ASIDE}")

    def per_job(self, role: str, values: NDArray[Value]) -> NDArray[Value]:
        """A value for each job from one for each row. A job's rows must agree where they are filled in."""
        if self._is_one_each:
            return values
        if rows := self._difference(role, values):
            problem = f"this job has another {role} in row {self._table.row_numbers[rows[1]] + 1}; make them agree"
            raise self._table.error(rows[0], role, problem)
        return values[self._first_filled(role)[0]]

    def texts(self, column: Column) -> list[str]:
        """For each job, all the texts that its rows have."""
        if self._is_one_each:
            return self._table.texts(column)
        own: list[dict[str, None]] = [{} for _ in self.names]
        for job, text in zip(self.job_of_row.tolist(), self._table.texts(column), strict=True):
            own[job][text] = None
        return ["; ".join(filter(None, texts)) for texts in own]

    def has_gaps(self, role: str) -> bool:
        """Whether some job has nothing in this column."""
        return not np.bincount(self.job_of_row, list(map(bool, self._table.texts(role)))).all()

    def _first_filled(self, column: Column) -> tuple[Ints, Ints]:
        """For each job, its first row with something in the column, or else its first. Then all such rows."""
        filled = np.flatnonzero(list(map(bool, self._table.texts(column))))
        _, first = np.unique(self.job_of_row, return_index=True)
        first[self.job_of_row[filled[::-1]]] = filled[::-1]
        return first, filled

    def _difference(self, column: Column, values: NDArray[Value]) -> list[int] | None:
        """A row, and an earlier one of the same job that has another value."""
        first, filled = self._first_filled(column)
        earlier = first[self.job_of_row[filled]]
        pairs = np.c_[filled, earlier][values[filled] != values[earlier]]
        return list(pairs[0]) if len(pairs) else None
