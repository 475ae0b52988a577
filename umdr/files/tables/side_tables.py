"""The tables beside the jobs: precedence, downtime and the machines' state."""

import re

import numpy as np

from umdr.files.tables.column import ASIDE, Names
from umdr.files.tables.grid import Table
from umdr.files.tables.jobs.job_table import Jobs
from umdr.files.tables.values.amounts import Numbers
from umdr.files.tables.values.timeline import Timeline
from umdr.files.tables.words import vocabulary


def machines_of(table: Table, jobs: Jobs) -> list[int]:
    """Each row's machine, or -1 for all: where the cell is empty or says "all"."""
    every = [text for text in table["machine"].distinct if text == "*" or vocabulary.EVERY_MACHINE.make_up(text)]
    return jobs.machines.find_all(table["machine"], dict.fromkeys(every, -1) | jobs.machines | {"": -1})


def refuse_untitled_machines(table: Table, jobs: Jobs) -> None:
    """If their column went unseen, every row would hold for all machines."""
    names = {name.casefold() for name in jobs.machines}
    for column in table.others():
        if "machine" not in table and any(text.casefold() in names for text in column.distinct):
            raise column.error("this seems to name machines; give it the title 'machine', or delete it")


def precedence(table: Table, later_jobs: list[str], jobs: Names) -> list[tuple[int, int]]:
    """Pairs of a job in the column `after` and the one that its row is for."""
    pairs = []
    for row, (job, text) in enumerate(zip(later_jobs, table["after"].names(), strict=True)):
        for name in filter(None, [text] if text in jobs else map(str.strip, re.split("[,;\n]", text))):
            pairs.append((jobs.find(name, table["after"], row), jobs.find(job, table["job"], row)))
    return pairs


def downtime(table: Table, jobs: Jobs, timeline: Timeline) -> list[tuple[int, float, float]]:
    """Windows of machine, start and end."""
    refuse_untitled_machines(table, jobs)
    for column in table.others():
        repeats = vocabulary.REPEATS.occur_in(column.title) or any(map(vocabulary.REPEATS.make_up, column.distinct))
        if repeats and column.distinct:
            remedy = f"Shifts are not planned yet, so give each window a row with its dates; then {ASIDE}"
            raise column.error(f"does this say on which days a window holds? {remedy}")
    numbers = Numbers(table.having("start", "end"), jobs.options.decimal)
    starts, ends = (timeline.moments(table[role], numbers, None) for role in ("start", "end"))
    table["end"].refuse(ends < starts, "the window ends before it starts; correct it")
    return [
        (own, max(start, 0), max(end, 0))
        for machine, start, end in zip(machines_of(table, jobs), starts, ends, strict=True)
        for own in (range(len(jobs.machines)) if machine < 0 else [machine])
    ]


def state(table: Table, jobs: Jobs, timeline: Timeline, families: Names | None) -> dict[str, object]:
    """The fields of an `Instance` that describe its machines. `families` is `None` where there are no set-ups."""
    _refuse_doubts_of_state(table)
    numbers = Numbers(table.having("ready", "mtbf", "mttr"), jobs.options.decimal)
    machines = jobs.machines.find_all(table["machine"], {})
    is_repeat = np.array([machines.index(machine) < row for row, machine in enumerate(machines)])
    table["machine"].refuse(is_repeat, "this machine is listed twice; keep one row")
    fields: dict[str, object] = {}
    for role, empty in {"ready": 0.0, "mtbf": np.inf, "mttr": 0.0}.items():
        if role in table:
            fields[role] = values = np.full(len(jobs.machines), empty)
            if role == "ready":
                values[machines] = np.maximum(timeline.moments(table[role], numbers, empty), 0)
            else:
                values[machines] = numbers.durations(table[role], jobs.units, empty)
    if "family" in table and families is not None:
        fields["last_family"] = last = np.full(len(jobs.machines), -1)
        last[machines] = families.find_all(table["family"], {"": -1})
    return fields


def _refuse_doubts_of_state(table: Table) -> None:
    table.refuse_misspelt(table.others(), table.roles.english)
    for column in table.others():
        if len(table.by_role) == 1:
            raise column.error(f"expected 'ready', 'family', 'mtbf' or 'mttr'; rename it, or {ASIDE}")
        title, texts = column.title, column.distinct
        is_status = vocabulary.STATUS.occur_in(title) and not all(map(vocabulary.IN_ORDER.make_up, texts))
        is_pace = vocabulary.RATES.occur_in(title) and not vocabulary.OF_THE_MACHINE.occur_in(title)
        is_amount = (is_pace or vocabulary.CAPACITIES.occur_in(title)) and not set(texts) <= {"1", "100%"}
        if is_status or is_amount or (column.holds_dates() and "ready" not in table):
            remedy = f"Work it into the jobs' times, the column 'ready' or the downtime; then {ASIDE}"
            raise column.error(f"does this change what a machine can do? {remedy}")
