"""The jobs' table as the fields of an instance."""

from collections.abc import Sequence

import numpy as np

from umdr.files.tables.column import ASIDE, Column, Names
from umdr.files.tables.grid import Table
from umdr.files.tables.jobs import doubts, evidence, processing, totals
from umdr.files.tables.jobs.column_roles import WEIGHTS, ColumnRoles
from umdr.files.tables.jobs.job_rows import JobRows
from umdr.files.tables.jobs.machine_rows import machine_rows
from umdr.files.tables.options import Options
from umdr.files.tables.values.amounts import Numbers
from umdr.files.tables.values.timeline import Timeline
from umdr.files.tables.values.units import Units
from umdr.problem import check_size
from umdr.support import Floats, Ints


class Jobs:
    """Settles the columns, then the rows, then the machines. `listed` are the machines that other tables name.

    Attributes:
        remarks: what was done that a user may not expect.
    """

    def __init__(self, table: Table, options: Options, listed: Sequence[str] = ()) -> None:
        if not len(table):
            raise table.error("there are no jobs below the header")
        self.table, self.options, self.remarks = table, options, []
        self.columns = columns = ColumnRoles(table, options, listed)
        if dropped := totals.drop_totals(table, columns.times):
            more = ", ..." if len(dropped) > 10 else ""
            self.remarks.append(f"Left out as totals: row {', '.join(map(str, dropped[:10]))}{more}")
        if added := dict.fromkeys(columns.setups.values()):
            self.remarks.append(f"Added to the times: {', '.join(column.label for column in added)}")
        self.rows = JobRows(columns.names, columns.is_long)
        self._pairs = machine_rows(table, options.machines, listed) if columns.is_long else None
        self.machines = self._pairs.names if self._pairs else _machines_in_titles(columns.times)
        self._refuse_doubts()
        self.units = Units(columns.times, options.unit)

    def _refuse_doubts(self) -> None:
        check_size(len(self.rows.names), len(self.machines))
        self.rows.refuse_differences(self.columns.unused)
        if not self.columns.is_long:
            problem = "this job is in row {} too; give each job its own name"
            _refuse_repeats(self.table["job"], self.rows.job_of_row, np.arange(len(self.table)), problem)
        doubts.refuse_doubts(self.columns.unused, self.rows.names, self.machines)
        for column in self.columns.unused if self.columns.is_long else ():
            if evidence.what_title_says(column) is evidence.Says.MACHINE_WITH_UNIT and column.holds_numbers():
                remedy = f"If it is a set-up, say so with the option columns setup=TITLE; if not, {ASIDE}"
                raise column.error(f"is this time part of a job's work? {remedy}")

    def fields(self, timeline: Timeline) -> dict[str, object]:
        """The arguments of an `Instance`, but for families and precedence."""
        table, columns = self.table, self.columns
        numeric = columns.times + table.having("release", "due", *WEIGHTS) + columns.parts_of_times
        numbers = Numbers(numeric, self.options.decimal)
        fields: dict[str, object] = {"processing": self._processing(numbers)}
        empty = {role: value for role, value in (("release", 0.0), ("due", np.inf)) if table[role].has_content}
        moments = {role: timeline.moments(table[role], numbers, value) for role, value in empty.items()}
        # A time of day before its release may be on a later day, unless the due date has a day of its own.
        has_own_day = any(table.roles.role_of(column.title) == "due" for column in columns.days)
        if len(moments) == 2 and (columns.days or table["due"].holds_clocks()) and not has_own_day:
            problem = "{} is before the release; if it is on the next day, give it its own date"
            table["due"].refuse(moments["due"] < moments["release"], problem)
        doubts.refuse_dates(columns.unused, timeline, moments.get("due"))
        weights = {
            role: numbers.plain(table[role], 1.0) for role in WEIGHTS if role in table and table[role].has_content
        }
        fields |= {role: self.rows.per_job(table[role], values) for role, values in (moments | weights).items()}
        notes = {}
        for column in columns.notes:
            title = column.parsed.name if column.mark else column.label
            notes[f"{title} (column {column.place + 1})" if title in notes else title] = self.rows.texts(column)
        return fields | {"job_names": list(self.rows.names), "machine_names": list(self.machines), "notes": notes}

    def _processing(self, numbers: Numbers) -> Floats:
        columns, job_of_row, found = self.columns, self.rows.job_of_row, []
        for column in columns.times:
            found.append(processing.times_in(column, numbers, self.units, columns.quantity, self.options.zeros))
            if column in columns.setups:
                found[-1] += numbers.durations(columns.setups[column], self.units, 0.0)
        times = np.stack(found, axis=1)
        if self._pairs:
            _, rows, machines = self._pairs
            pairs = job_of_row[rows] * len(self.machines) + machines
            _refuse_repeats(self.table["machine"], pairs, rows, "this job and machine are in row {} too; keep one")
            times = np.full((len(self.rows.names), len(self.machines)), np.inf)
            times.flat[pairs] = found[0][rows]
        problem = "this job has no time on any machine; give one, or delete the row"
        self.table["job"].refuse((times.min(axis=1) == np.inf)[job_of_row], problem)
        return times


def _machines_in_titles(times: Sequence[Column]) -> Names:
    found: dict[str, Column] = {}
    for column in times:
        if found.setdefault(evidence.machine_of(column), column) is not column:
            raise column.error("two columns have this title; give each machine its own")
    return Names("machine", found)


def _refuse_repeats(column: Column, keys: Ints, rows: Ints, problem: str) -> None:
    """`rows` has the row of each key. A {} in `problem` stands for the number of the earlier one."""
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    if len(first) < len(keys):
        k = np.argmax(first[which] != np.arange(len(keys)))
        raise column.error(problem.format(column.table.row_numbers[rows[first[which[k]]]] + 1), rows[k])
