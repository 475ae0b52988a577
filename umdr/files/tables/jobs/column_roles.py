"""What each column of the jobs' table is. The wide form has a column for each machine, the long form one of times."""

from collections.abc import Sequence

from umdr.files.tables.column import ASIDE, Column
from umdr.files.tables.grid import Table
from umdr.files.tables.jobs import doubts, evidence, likeness, processing
from umdr.files.tables.jobs.days import join_days
from umdr.files.tables.jobs.machine_columns import MachineColumns
from umdr.files.tables.options import Options
from umdr.files.tables.values.units import unit_columns
from umdr.files.tables.words import titles, vocabulary

WEIGHTS = ("weight", "earliness_weight", "completion_weight")
_OFTEN_MISSPELT = ("release", "due", *WEIGHTS, "family", "after")


class ColumnRoles:
    """Settles the roles beside the table's own, or asks. `listed` are the machines that other tables name.

    Attributes:
        days: the columns with the days of releases or due dates whose time of day is in another.
        names: those that together name a job.
        times: those of processing times.
        setups: for a column of times, the column of set-ups that adds to it.
        quantity: what rates apply to, if there are any.
        parts_of_times: the set-ups and the quantity.
        unused: those that play no part in the plan, and are not ignored.
        notes: those that are carried to the output.
    """

    def __init__(self, table: Table, options: Options, listed: Sequence[str]) -> None:
        self.days = join_days(table)
        chosen = _chosen(table, options.machines)
        self.is_long = not chosen and _has_one_column_of_times(table, listed)
        for role, column in list(table.by_role.items()):  # A title may have a role that does not fit this table.
            is_misfit = role in ("machine", "time") and not self.is_long
            needs_numbers = role == "setup" or (role == "weight" and table.claims[column].origin == titles.TRANSLATED)
            if column in chosen or is_misfit or (needs_numbers and not column.holds_numbers()):
                del table.by_role[role]
        mapped = [own for own, claim in table.claims.items() if (claim.origin, claim.role) == (titles.MAPPED, "job")]
        self.names = sorted(mapped, key=table.claims.__getitem__) or [table["job"]]
        others = sorted(set(table.others()).difference(self.names, chosen, _row_numbers(table)))
        unmarked = [column for column in others if not column.mark]
        table.refuse_misspelt([own for own in unmarked if not evidence.is_derived(own.parsed.name)], _OFTEN_MISSPELT)
        doubts.refuse_urgency(table, unmarked)

        marked = [column for column in others if column.mark == titles.MACHINE_MARK]
        times = [table["time"]] if self.is_long else chosen or marked or _machines(table, unmarked, listed, options)
        stating_rates = processing.settle_rates(table, times)
        self.times, self.quantity = times, processing.find_quantity(table, times)
        self.setups = dict.fromkeys(times, table["setup"]) if "setup" in table else {}
        if not self.is_long:
            self.setups |= processing.setup_columns(sorted(set(unmarked).difference(times)), times)
        self.parts_of_times = [*self.setups.values(), *filter(None, [self.quantity])]
        used = {*times, *self.parts_of_times, *stating_rates, *unit_columns(table), *self.days}
        self.unused = [column for column in others if column not in used]
        self.notes = sorted({*others, *table.ignored, *self.parts_of_times}.difference(times))


def _chosen(table: Table, given: Sequence[str]) -> list[Column]:
    """The columns that the option machines names. Beside one column of times, it names the machines themselves."""
    chosen = list(dict.fromkeys(column for title in given for column in table.titled(title)))
    if (missing := [title for title in given if not table.titled(title)]) and (chosen or "time" not in table):
        problem = f"{table.sheet.label} has no column {missing[0]!r}; it has {', '.join(table.titles):.300}"
        raise ValueError(f"{problem}. If one column has the times for all machines, add the option columns time=TITLE")
    if table["job"] in chosen:
        raise table["job"].error("this names the jobs; leave it out of the option machines")
    return chosen


def _has_one_column_of_times(table: Table, listed: Sequence[str]) -> bool:
    def is_of_machine(column: Column) -> bool:
        is_named = evidence.what_title_says(column) in (evidence.Says.MACHINE, evidence.Says.MACHINE_WITH_UNIT)
        return is_named or column.mark == titles.MACHINE_MARK or column.title in listed

    is_said = "time" in table and ("machine" in table or table.claims[table["time"]].origin == titles.MAPPED)
    return is_said or ("time" in table and not any(map(is_of_machine, table.others())))


def _row_numbers(table: Table) -> list[Column]:
    """The column in which pandas numbers the rows, if there is one."""
    return [own for own in table.columns[:1] if own.title in ("", "Unnamed: 0") and all(map(str.isdecimal, own.texts))]


def _machines(table: Table, columns: list[Column], listed: Sequence[str], options: Options) -> list[Column]:
    setups = {column for column in columns if vocabulary.SETUP_WORDS.occur_in(column.parsed.name)}
    owned = processing.setup_columns(sorted(setups), [column for column in columns if column not in setups])
    candidates = [column for column in columns if column.title and column not in owned.values()]
    if processing.rate_in_captions(table):
        candidates = [column for column in candidates if not vocabulary.QUANTITIES.occur_in(column.title)]
    machines = MachineColumns(candidates, listed, options.decimal)
    _refuse_unnamed_long_form(columns, list(map(evidence.machine_of, machines.found)))
    processing.refuse_unknown_units(machines.found)
    if machines.sums:
        problem = "this is the sum of the other times, so are those steps that run in turn?"
        raise machines.sums[0].error(f"{problem} {doubts.NO_ROUTINGS}. If a job needs only one, {ASIDE}")
    if machines.doubtful:
        raise _doubt(machines.doubtful[0])
    if not machines.found:
        doubts.refuse_doubts(columns, (), ())
        remedy = "give one for each machine, or name 'machine' and 'time' with the option columns"
        raise table.error(f"no column has times; {remedy}")
    return machines.found


def _refuse_unnamed_long_form(columns: list[Column], machines: list[str]) -> None:
    """A column that names machines, beside one of times whose title would pass for a machine's."""
    for column in () if any(map(evidence.could_name_machine, machines)) else columns:
        name, texts = column.parsed.name, column.distinct
        is_kind = vocabulary.MACHINES.make_up(name) and not vocabulary.AMBIGUOUS_MACHINES.make_up(name)  # "Printer"
        is_titled = evidence.is_pin(name) or (is_kind and len(machines) < 2)
        has_names = titles.JOBS.role_of(name) == "machine" or (is_titled and not column.may_hold_times())
        if has_names and texts and set(texts).isdisjoint(machines) and not any(map(vocabulary.NO.make_up, texts)):
            remedy = f"Name it and the column of times with the option columns machine={name!r} time=TITLE"
            raise column.error(f"is this each row's machine? {remedy}. If all jobs share one, {ASIDE}")


def _doubt(column: Column) -> ValueError:
    """The question about numbers that may be a machine's times. It offers what else they are likely to be."""
    name = column.parsed.name
    if vocabulary.STEPS.occur_in(name):
        other = f"Are these steps that run in turn? {doubts.NO_ROUTINGS}"
    elif likeness.is_flag(column) or evidence.is_flag(name):
        other = "If they mark jobs as done or not wanted, delete those rows"
    elif titles.is_like_rate(column.parsed.remark) or titles.is_of_rates(name):
        other = "If they are a machine's rates, title them as in 'Saw (pcs/h)' or 'Saw (s/pc)'"
    elif evidence.is_deadline(name):
        other = "If they say when jobs are due, give the option columns due=TITLE"
    else:
        other = "If they are set-ups or due times, give the option columns setup=TITLE or due=TITLE"
        other += ", and time=TITLE if they hold for any machine"
    remedy = "If they are a machine's, and a job needs only one machine, list all machines' columns with the option"
    return column.error(f"these numbers may not be a machine's times. {other}. {remedy} machines. Otherwise {ASIDE}")
