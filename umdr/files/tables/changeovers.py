"""The table of set-up times."""

import numpy as np

from umdr.files.sheets.cells import text_of
from umdr.files.tables.column import Names
from umdr.files.tables.grid import Table
from umdr.files.tables.jobs.job_table import Jobs
from umdr.files.tables.side_tables import machines_of, refuse_untitled_machines
from umdr.files.tables.values.amounts import Numbers
from umdr.files.tables.words import titles
from umdr.problem import MAX_SETUPS
from umdr.problem.calendar import is_unit, unit_of
from umdr.support import Flags, Floats

_CROSSED_OUT = ("-", "\u2013", "\u2014", "x", "X")


class Setups:
    """Rows of `from`, `to` and `time`; or a matrix, with `from` down the side. `machine` is optional.

    An empty `from` is the set-up before a machine's first job.
    """

    def __init__(self, table: Table) -> None:
        self.table, self.is_long = table, all(role in table for role in ("from", "to", "time"))
        if not self.is_long:
            self._take_matrix()
        self.columns = [table["time"]] if self.is_long else table.others()

    def _take_matrix(self) -> None:
        """Its titles are families' names, whatever roles they seem to have."""
        table = self.table
        first = next(column for column in table.columns if column.title or column.distinct)
        has_machines = first.role == "machine"
        rest = table.columns[first.place + has_machines :]
        if not rest or titles.key(rest[0].title) in ("to", "tofrom", "next"):
            raise table.error("expected 'from' down the side and 'to' along the top; turn the matrix")
        side = rest[0]
        table.by_role = {"machine": first, "from": side} if has_machines else {"from": side}
        # The unit may be in the corner, and a name such as "Size (M)" has none.
        unit = titles.parsed(side.title).unit or (unit_of(side.title) if is_unit(side.title) else None)
        names, by_name = set(side.distinct), {}
        for column in table.others():
            own = titles.Title(column.title) if column.title in names else titles.parsed(column.title)
            column.parsed = own._replace(unit=own.unit or unit)
            by_name[own.name] = column
        for row, name in enumerate(side.texts):  # People cross out the change from a family to itself.
            if name in by_name and text_of(by_name[name].cells[row]) in _CROSSED_OUT:
                by_name[name].fill([*by_name[name].cells[:row], "", *by_name[name].cells[row + 1 :]])

    def names(self) -> list[str]:
        """The families, or jobs, that it names."""
        after = self.table["to"].texts if self.is_long else [column.parsed.name for column in self.columns]
        return list(filter(None, after + self.table["from"].texts))

    def fields(self, jobs: Jobs, families: Names, used: tuple[Flags, Flags]) -> dict[str, Floats]:
        """`setup` and `initial_setup`. Every change that can occur must be given, but for none within a family.

        `used` has machines × families twice: those that a machine may change to, and those that it may change from.
        """
        table, count = self.table, len(families)
        if self.is_long:
            refuse_untitled_machines(table, jobs)
        machine = np.array(machines_of(table, jobs), int)
        before = np.array(families.find_all(table["from"], {"": count}), int)
        if (len(jobs.machines) if (machine >= 0).any() else 1) * count**2 > MAX_SETUPS:
            raise table.error(f"this is past the limit of {MAX_SETUPS:,} set-up times; use fewer families")
        numbers = Numbers(self.columns, jobs.options.decimal)
        times = np.transpose([numbers.durations(column, jobs.units, np.inf) for column in self.columns])
        if self.is_long:
            after = np.array(families.find_all(table["to"], {}), int)[:, None]
        else:
            after = np.array([[families.find(column.parsed.name, column) for column in self.columns]], int)
        after = np.broadcast_to(after, times.shape)

        def filled(rows: Flags, height: int) -> Floats:
            """Machines × height × families, with `inf` where these rows give nothing."""
            own = np.full((len(jobs.machines) if (machine[rows] >= 0).any() else 1, height, count), np.inf)
            seen = set()
            # Rows for all machines come first, so that a machine's own override them.
            for row in np.flatnonzero(rows)[np.argsort(machine[rows], kind="stable")].tolist():
                if (key := (machine[row], before[row], after[row, 0])) in seen:
                    raise table["from"].error("this set-up is given twice; keep one", row)
                seen.add(key)
                given = times[row] < np.inf
                where = slice(None) if machine[row] < 0 else slice(machine[row], machine[row] + 1)
                own[where, before[row] % count, after[row, given]] = times[row, given]
            return own

        setup = filled(before < count, count)
        self._refuse_gaps(setup, jobs, list(families), used)
        fields = {"setup": setup}
        if (before == count).any():
            fields["initial_setup"] = filled(before == count, 1)[:, 0]
        return {name: np.where(own < np.inf, own, 0) for name, own in fields.items()}

    def _refuse_gaps(self, setup: Floats, jobs: Jobs, names: list[str], used: tuple[Flags, Flags]) -> None:
        coming, leaving = used if len(setup) > 1 else (own.max(axis=0)[None] for own in used)
        needed = leaving[:, :, None] & coming[:, None, :] & ~np.eye(len(names), dtype=bool)
        if len(gaps := np.argwhere(needed & (setup == np.inf))):
            machine, before, after = gaps[0]
            where = f" on {list(jobs.machines)[machine]!r}" if len(setup) > 1 else ""
            problem = f"there is no set-up from {names[before]!r} to {names[after]!r}{where}; give it, or 0 for none"
            raise self.table["from"].error(problem)
