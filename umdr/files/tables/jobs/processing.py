"""Processing times from a table's columns: durations, rates with a quantity, and set-ups that add to them."""

import re
from collections.abc import Sequence

import numpy as np

from umdr.files.tables.column import Column
from umdr.files.tables.grid import Table
from umdr.files.tables.jobs import evidence
from umdr.files.tables.values.amounts import Numbers
from umdr.files.tables.values.units import Units, is_unit_title, unit_columns
from umdr.files.tables.words import titles, vocabulary
from umdr.support import Floats

_COUNTED = re.compile(r"([1-9]\d*(?:[.,' ]\d{3})*)? ?(.*?)\.?")


def setup_columns(columns: Sequence[Column], machines: Sequence[Column]) -> dict[Column, Column]:
    """For each machine's column, the one among `columns` that has its set-up times, such as "Saw setup (min)"."""
    owners = {_without_setup(evidence.machine_of(column)): column for column in machines}
    setups = (column for column in columns if vocabulary.SETUP_WORDS.occur_in(column.parsed.name))
    return {owner: column for column in setups if (owner := owners.get(_without_setup(column.parsed.name)))}


def _without_setup(name: str) -> str:
    rest = titles.key(name)
    for word in ("setup", *vocabulary.words_in(name)):
        if word in vocabulary.SETUP_WORDS or word in vocabulary.TIME_WORDS:
            rest = rest.replace(word, "", 1)
    return rest


def refuse_unknown_units(times: Sequence[Column]) -> None:
    """Ask about a title's remark that may be a rate, or a unit other than the other machines'."""
    has_units = any(column.parsed.unit for column in times)
    for column in times:
        _, remark, unit, rate = column.parsed
        may_be_unit = (has_units and remark.rstrip(".").isalpha() and len(remark) > 1) or titles.is_like_rate(remark)
        if not (unit or rate) and (may_be_unit or ":" in remark.strip("0123456789:")):
            remedy = "Write a unit as (h), (min) or (mm:ss), and a rate as (pcs/h) or (min/pc)"
            raise column.error(f"what does {remark!r} mean? {remedy}. If it is a name, drop the brackets")


def rate_in_captions(table: Table) -> titles.Title | None:
    """The first that a line above or below the table states."""
    return next(filter(None, map(titles.rate_in_caption, table.captions)), None)


def settle_rates(table: Table, times: Sequence[Column]) -> list[Column]:
    """Give the titles of the `times` a rate that a caption or a column of units states. Returns such columns."""
    refuse_unknown_units(times)
    in_caption, found = rate_in_captions(table), []
    titled = {own for own in table.columns if is_unit_title(own.title)}.difference(unit_columns(table), table.ignored)
    for column in times:
        stated = in_caption
        for beside in titled.intersection(table.columns[column.place + 1 : column.place + 2]):
            if any(meanings := {titles.with_remark("", text) for text in beside.distinct}):
                if len(meanings) > 1:
                    raise beside.error("give every row a unit of time, such as min, or the same rate")
                stated = meanings.pop()
                found.append(beside)
        if stated and stated.rate and not column.parsed.rate and column.parsed.unit in (None, stated.rate.unit):
            column.parsed = stated._replace(name=column.parsed.name)
    return found


def find_quantity(table: Table, times: Sequence[Column]) -> Column | None:
    """The column of quantities, if any of the `times` is a rate."""
    others = sorted(own for own in set(table.others()).difference(times) if not own.mark)
    found = table.having("quantity") or [own for own in others if vocabulary.QUANTITIES.occur_in(own.title)]
    for column in times:
        if found and not (column.parsed.rate or column.mark) and titles.is_of_rates(column.parsed.name):
            remedy = f"If so, make the title's unit such as (s/pc) or (pcs/h); if not, set {found[0].label!r} aside"
            raise column.error(f"is this for each piece? {remedy} with the option ignore")
    rates = [column for column in times if column.parsed.rate]
    if rates and len(found) != 1:
        problem = "this is a rate, not a time, so each job needs a quantity that is not ignored; name its column"
        raise rates[0].error(f"{problem} with the option columns quantity=TITLE")
    return found[0] if rates else None


def _counted(text: str) -> tuple[int, str]:
    """How many of what, as in "100 pcs"."""
    found = _COUNTED.fullmatch(text)
    count, what = (found[1] or "1", found[2]) if found else ("1", text)
    is_pieces = not what or (what.isalpha() and vocabulary.PIECES.make_up(what))
    return int(re.sub(r"\D", "", count)), "pcs" if is_pieces else what


def times_in(column: Column, numbers: Numbers, units: Units, quantity: Column | None, zeros: str | None) -> Floats:
    """Each row's time in one column, or `inf` where it cannot run."""
    if (rate := column.parsed.rate) is None or quantity is None:
        times = numbers.durations(column, units, np.inf)
    else:
        given = numbers.plain(column, np.inf)
        (size, what), (own_size, own) = _counted(rate.what), _counted(quantity.parsed.remark)
        if what != own:
            raise column.error(
                f"this counts {what!r}; give the quantities in that too, and end their title in ({what})"
            )
        count = numbers.plain(quantity, None) * own_size / size
        # At a rate of 0 a job never ends.
        runs = (given < np.inf) & ((given > 0) | rate.is_time_each)
        times = np.full(len(given), np.inf)
        times[runs] = count[runs] * given[runs] if rate.is_time_each else count[runs] / given[runs]
        times = units.converted(column, times, np.zeros(len(times), bool))
    if zeros is None:
        remedy = "Leave such cells empty, or set the option zeros to forbidden or instant"
        column.refuse(times == 0, f"does 0 mean that the job cannot run here? {remedy}")
    return np.where((times == 0) & (zeros == "forbidden"), np.inf, times)
