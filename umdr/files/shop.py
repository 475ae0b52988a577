"""The tables beside the jobs: set-ups, precedence, downtime and the machines' state."""

import re
from typing import Any

import numpy as np

from umdr.files.jobs import Jobs
from umdr.files.table import Table
from umdr.files.timeline import Timeline
from umdr.files.values import Numbers
from umdr.problem.constraints import MAX_SETUPS


def _numbers(table: Table, jobs: Jobs, places: list[int]) -> Numbers:
    return Numbers(table, places, jobs.options.decimal, jobs.unit)


def _places(table: Table, *roles: str) -> list[int]:
    return [table.place[role] for role in roles if role in table.place]


def precedence(tables: list[Table], jobs: Jobs) -> list[tuple[int, int]]:
    pairs = []
    for table in (table for table in tables if "after" in table.place):
        for row, (job, text) in enumerate(zip(table.texts("job"), table.texts("after"), strict=True)):
            for name in filter(None, [text] if text in jobs.names else map(str.strip, re.split("[,;\n]", text))):
                first = table.index(row, "after", name, jobs.names, "job")
                pairs.append((first, table.index(row, "job", job, jobs.names, "job")))
    return pairs


def downtime(table: Table, jobs: Jobs, timeline: Timeline) -> Any:
    """A row without a machine, or with "all", is for all of them."""
    numbers, names = _numbers(table, jobs, _places(table, "start", "end")), {"all": -1} | jobs.machines
    starts, ends = (timeline.column(numbers, role, None) for role in ("start", "end"))
    for row in np.flatnonzero(ends < starts)[:1]:
        raise table.error(row, "end", "the window ends before it starts; correct it")
    return [
        (own, max(start, 0), max(end, 0))
        for machine, start, end in zip(table.indices("machine", names, "machine", -1), starts, ends, strict=True)
        for own in (range(len(jobs.machines)) if machine < 0 else [machine])
    ]


def state(table: Table, jobs: Jobs, timeline: Timeline, families: dict[str, int] | None) -> dict[str, Any]:
    """`families` is `None` where there are no set-ups."""
    table.refuse_misspelt(table.others())
    if len(table.place) == 1 and table.others():
        raise table.error(None, table.others()[0], "expected 'ready', 'family', 'mtbf' or 'mttr'; rename it")
    numbers = _numbers(table, jobs, _places(table, "ready", "mtbf", "mttr"))
    machines = table.indices("machine", jobs.machines, "machine")
    for row in (row for row, machine in enumerate(machines) if machines.index(machine) < row):
        raise table.error(row, "machine", "this machine is listed twice; keep one row")
    fields = {}
    for role, empty in {"ready": 0.0, "mtbf": np.inf, "mttr": 0.0}.items():
        if role in table.place:
            values = timeline.column(numbers, role, empty) if role == "ready" else numbers.column(role, empty)
            fields[role] = np.full(len(jobs.machines), empty)
            fields[role][machines] = np.maximum(values, 0)
    if "family" in table.place and families is not None:
        kind = "family" if "family" in jobs.table.place else "job"
        fields["last_family"] = np.full(len(jobs.machines), -1)
        fields["last_family"][machines] = table.indices("family", families, kind, -1)
    return fields


class Setups:
    """Rows of `from`, `to` and `time`; or a matrix, with `from` down the side. `machine` is optional.

    An empty `from` is the set-up before a machine's first job.
    """

    def __init__(self, table: Table) -> None:
        self.table, self.is_long = table, {"from", "to", "time"} <= table.place.keys()
        if not self.is_long:
            side = int(table.place.get("machine") == 0)
            table.place = {"machine": 0, "from": 1} if side else {"from": 0}
        self.places = [table.place["time"]] if self.is_long else table.others()

    def names(self) -> list[str]:
        table = self.table
        after = table.texts("to") if self.is_long else [table.titles[place] for place in self.places]
        return list(filter(None, dict.fromkeys(after + table.texts("from"))))

    def fields(self, jobs: Jobs, families: dict[str, int], used: Any) -> dict[str, Any]:
        """Every change to a `used` family must be given, but for none within one."""
        table, count, kind = self.table, len(families), "family" if "family" in jobs.table.place else "job"
        machine = np.array(table.indices("machine", {"all": -1} | jobs.machines, "machine", -1), int)
        before = np.array(table.indices("from", families, kind, count), int)
        if (len(jobs.machines) if (machine >= 0).any() else 1) * count**2 > MAX_SETUPS:
            raise table.error(None, None, f"this is past the limit of {MAX_SETUPS:,} set-up times; use fewer families")
        numbers = _numbers(table, jobs, self.places)
        times = np.transpose([numbers.column(place, np.inf) for place in self.places])
        if self.is_long:
            after = np.array(table.indices("to", families, kind), int)[:, None]
        else:
            after = np.array([[table.index(None, k, table.titles[k], families, kind) for k in self.places]], int)
        after, fields = np.broadcast_to(after, times.shape), {}
        for name, rows in ("setup", before < count), ("initial_setup", before == count):
            own = np.full(
                (
                    len(jobs.machines) if (machine[rows] >= 0).any() else 1,
                    count if name == "setup" else 1,
                    count,
                ),
                np.inf,
            )
            seen = set()
            # Rows for all machines come first, so that a machine's own override them.
            for row in np.flatnonzero(rows)[np.argsort(machine[rows], kind="stable")].tolist():
                if (key := (machine[row], before[row], after[row, 0])) in seen:
                    raise table.error(row, "from", "this set-up is given twice; keep one")
                seen.add(key)
                given, where = (
                    times[row] < np.inf,
                    slice(None) if machine[row] < 0 else slice(machine[row], machine[row] + 1),
                )
                own[where, before[row] % count, after[row, given]] = times[row, given]
            if name == "setup":
                self._refuse_gaps(own, jobs, list(families), used)
            if name == "setup" or rows.any():
                fields[name] = np.where(own < np.inf, own, 0)[:, 0 if name != "setup" else slice(None)]
        return fields

    def _refuse_gaps(self, setup: Any, jobs: Jobs, names: list[str], used: Any) -> None:
        coming, leaving = used if len(setup) > 1 else (own.any(axis=0, keepdims=True) for own in used)
        needed = leaving[:, :, None] & coming[:, None, :] & ~np.eye(len(names), dtype=bool)
        for machine, before, after in np.argwhere(needed & (setup == np.inf))[:1]:
            where = f" on {list(jobs.machines)[machine]!r}" * (len(setup) > 1)
            problem = f"there is no set-up from {names[before]!r} to {names[after]!r}{where}; give it, or 0 for none"
            raise self.table.error(None, "from", problem)
