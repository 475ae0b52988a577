"""The tables beside the jobs: set-ups, precedence, downtime and the machines' state."""

import re
from typing import Any

import numpy as np

from umdr.files import headers
from umdr.files.jobs import Jobs
from umdr.files.table import Table, text_of
from umdr.files.timeline import Timeline
from umdr.files.values import Numbers
from umdr.problem.constraints import MAX_SETUPS

_CROSSED_OUT = ("-", "\u2013", "\u2014", "x", "X")


def _numbers(table: Table, jobs: Jobs, places: list[int]) -> Numbers:
    return Numbers(table, places, jobs.options.decimal, jobs.unit)


def _places(table: Table, *roles: str) -> list[int]:
    return [table.place[role] for role in roles if role in table.place]


def _machines(table: Table, jobs: Jobs) -> list[int]:
    """Each row's machine, or -1 for all: where the cell is empty or says "all"."""
    return table.indices("machine", {"all": -1} | jobs.machines, "machine", -1)


def _refuse_untitled_machines(table: Table, jobs: Jobs) -> None:
    """If their column went unseen, every row would hold for all machines."""
    names = {name.casefold() for name in jobs.machines}
    for place in () if "machine" in table.place else table.others():
        if any(text.casefold() in names for text in table.texts(place)):
            raise table.error(None, place, "this seems to name machines; give it the title 'machine', or delete it")


def precedence(tables: list[Table], jobs: Jobs) -> list[tuple[int, int]]:
    pairs = []
    for table in (table for table in tables if "after" in table.place):
        for row, (job, text) in enumerate(zip(table.texts("job"), table.texts("after"), strict=True)):
            for name in filter(None, [text] if text in jobs.names else map(str.strip, re.split("[,;\n]", text))):
                first = table.index(row, "after", name, jobs.names, "job")
                pairs.append((first, table.index(row, "job", job, jobs.names, "job")))
    return pairs


def downtime(table: Table, jobs: Jobs, timeline: Timeline) -> Any:
    _refuse_untitled_machines(table, jobs)
    numbers = _numbers(table, jobs, _places(table, "start", "end"))
    starts, ends = (timeline.column(numbers, role, None) for role in ("start", "end"))
    for row in np.flatnonzero(ends < starts)[:1]:
        raise table.error(row, "end", "the window ends before it starts; correct it")
    return [
        (own, max(start, 0), max(end, 0))
        for machine, start, end in zip(_machines(table, jobs), starts, ends, strict=True)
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
            first = next(k for k, title in enumerate(table.titles) if title or any(table.texts(k)))
            side = first + (table.place.get("machine") == first)
            table.place = {"machine": first, "from": side} if side > first else {"from": side}
            if side == len(table.titles) or headers.key(table.titles[side]) in ("to", "tofrom", "next"):
                raise table.error(None, None, "expected 'from' down the side and 'to' along the top; turn the matrix")
        self.places = [table.place["time"]] if self.is_long else table.others()
        if not self.is_long:
            self._clear_diagonal()

    def _clear_diagonal(self) -> None:
        """People cross out the change from a family to itself."""
        table = self.table
        places = {table.titles[place]: place for place in self.places}
        for row, name in enumerate(table.texts("from")):
            if name in places and text_of(table.columns[places[name]][row]) in _CROSSED_OUT:
                table.columns[places[name]][row] = ""

    def names(self) -> list[str]:
        table = self.table
        after = table.texts("to") if self.is_long else [table.titles[place] for place in self.places]
        return list(filter(None, dict.fromkeys(after + table.texts("from"))))

    def fields(self, jobs: Jobs, families: dict[str, int], used: Any) -> dict[str, Any]:
        """Every change to a `used` family must be given, but for none within one."""
        table, count, kind = self.table, len(families), "family" if "family" in jobs.table.place else "job"
        if self.is_long:
            _refuse_untitled_machines(table, jobs)
        machine = np.array(_machines(table, jobs), int)
        before = np.array(table.indices("from", families, kind, count), int)
        if (len(jobs.machines) if (machine >= 0).any() else 1) * count**2 > MAX_SETUPS:
            raise table.error(None, None, f"this is past the limit of {MAX_SETUPS:,} set-up times; use fewer families")
        numbers = _numbers(table, jobs, self.places)
        times = np.transpose([numbers.column(place, np.inf) for place in self.places])
        if self.is_long:
            after = np.array(table.indices("to", families, kind), int)[:, None]
        else:
            after = np.array([[table.index(None, k, table.titles[k], families, kind) for k in self.places]], int)
        after = np.broadcast_to(after, times.shape)

        def filled(rows: Any, height: int) -> Any:
            """Machines × height × families, with `inf` where these rows give nothing."""
            own = np.full((len(jobs.machines) if (machine[rows] >= 0).any() else 1, height, count), np.inf)
            seen = set()
            # Rows for all machines come first, so that a machine's own override them.
            for row in np.flatnonzero(rows)[np.argsort(machine[rows], kind="stable")].tolist():
                if (key := (machine[row], before[row], after[row, 0])) in seen:
                    raise table.error(row, "from", "this set-up is given twice; keep one")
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

    def _refuse_gaps(self, setup: Any, jobs: Jobs, names: list[str], used: Any) -> None:
        coming, leaving = used if len(setup) > 1 else (own.any(axis=0, keepdims=True) for own in used)
        needed = leaving[:, :, None] & coming[:, None, :] & ~np.eye(len(names), dtype=bool)
        for machine, before, after in np.argwhere(needed & (setup == np.inf))[:1]:
            where = f" on {list(jobs.machines)[machine]!r}" * (len(setup) > 1)
            problem = f"there is no set-up from {names[before]!r} to {names[after]!r}{where}; give it, or 0 for none"
            raise self.table.error(None, "from", problem)
