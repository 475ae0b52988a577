"""Which job each row is for. In the long form, a job has a row for each choice of machine."""

import unicodedata
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from umdr.files.tables.column import ASIDE, Column, Names, loosely
from umdr.files.tables.jobs import doubts
from umdr.files.tables.words import vocabulary
from umdr.support import Ints

Value = TypeVar("Value", bound=np.generic)


class JobRows:
    """The jobs that the `columns` name together.

    Attributes:
        names: each job's index.
        job_of_row: the index of each row's job.
    """

    def __init__(self, columns: Sequence[Column], is_long: bool) -> None:
        texts = columns[0].names()
        if "" in texts:
            raise columns[0].error_at("", "the job has no name; fill it in, or delete the row")
        if len(columns) > 1:
            texts = ["/".join(filter(None, parts)) for parts in zip(*map(Column.names, columns), strict=True)]
        if is_long:
            texts = [unicodedata.normalize("NFC", text) for text in texts]
            spelt: dict[str, str] = {}
            for name in dict.fromkeys(texts):  # A slip would make a further job.
                if (known := spelt.setdefault(loosely(name), name)) != name:
                    raise columns[0].error(f"is this {known!r}? Spell it one way", texts.index(name))
        self.names = Names("job", texts)
        self.job_of_row: Ints = np.fromiter(map(self.names.__getitem__, texts), int, len(texts))
        self._is_one_each = len(self.names) == len(texts)

    def refuse_differences(self, unused: Sequence[Column]) -> None:
        """A job's rows are its choices of machine, so they cannot differ in what the job is."""
        for column in () if self._is_one_each else unused:
            is_steps = vocabulary.STEPS.occur_in(column.title)
            # Remarks on machines, such as "slow", repeat or leave gaps. A new one in each row may describe an item.
            is_remark = vocabulary.REMARKS.occur_in(column.title) and len(column.distinct) < max(len(column.cells), 3)
            is_aside = is_remark or vocabulary.OF_THE_MACHINE.occur_in(column.title)
            if not column.mark and (is_steps or not is_aside):
                problem = "this job's row {} differs here, so are these two jobs?"
                remedy = "If so, name both columns with the option columns job=TITLE job=TITLE"
                steps = "for steps that run in turn, also name the one before, such as A/10, in a column 'after'"
                two_jobs = f"{problem} {remedy}; {steps}. If they are one job, {ASIDE}"
                self.per_job(column, np.array(column.texts, object), doubts.ARE_STEPS if is_steps else two_jobs)

    def per_job(self, column: Column, values: NDArray[Value], problem: str | None = None) -> NDArray[Value]:
        """A value for each job from one for each row. A job's rows must agree where they are filled in.

        A {} in `problem` stands for the number of the earlier row.
        """
        if self._is_one_each:
            return values
        filled = np.flatnonzero(list(map(bool, column.texts)))
        # Each job's first row with something in the column, or else its first.
        _, first = np.unique(self.job_of_row, return_index=True)
        first[self.job_of_row[filled[::-1]]] = filled[::-1]
        if len(differing := filled[values[filled] != values[first[self.job_of_row[filled]]]]):
            earlier = column.table.row_numbers[first[self.job_of_row[differing[0]]]] + 1
            problem = problem or f"this job has another {column.role} in row {{}}; make them agree"
            raise column.error(problem.format(earlier), differing[0])
        return values[first]

    def has_gaps(self, column: Column) -> bool:
        """Whether some job has nothing in this column."""
        return column.place < 0 or not np.bincount(self.job_of_row, list(map(bool, column.texts))).all()

    def texts(self, column: Column) -> list[str]:
        """For each job, all the texts that its rows have."""
        if self._is_one_each:
            return column.texts
        own: list[dict[str, None]] = [{} for _ in self.names]
        for job, text in zip(self.job_of_row.tolist(), column.texts, strict=True):
            own[job][text] = None
        return ["; ".join(filter(None, texts)) for texts in own]
