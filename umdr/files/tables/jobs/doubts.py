"""Columns that would change what a plan means. umdr cannot honour these, so it asks rather than carry them along."""

import re
from collections.abc import Collection

import numpy as np

from umdr.files.tables.column import ASIDE, Column, loosely
from umdr.files.tables.grid import Table
from umdr.files.tables.jobs import evidence
from umdr.files.tables.values import spelling
from umdr.files.tables.values.timeline import Timeline
from umdr.files.tables.words import titles, vocabulary
from umdr.support import Floats

NO_ROUTINGS = (
    "Routings are not planned yet, so make each step a job of its own, and name the step before it in a column 'after'"
)
ARE_STEPS = f"are these steps that run in turn? {NO_ROUTINGS}. If they are not, {ASIDE}"


def refuse_doubts(unused: Collection[Column], jobs: Collection[str], machines: Collection[str]) -> None:
    """Ask about any of these columns that the plan would be wrong without."""
    for column in (column for column in unused if column.distinct and not column.mark):
        if not column.title and column.holds_numbers():
            problem = "this column has no title; give it one, or check the row's separators"
            raise column.error_at(column.distinct[0], problem)
        if odd := _not_open(column):
            remedy = f"Every row is planned as open, so delete the rows that are not, or {ASIDE}"
            problem = f"does {odd[0]!r:.40} mean that the job is done, under way or not wanted?"
            raise column.error_at(odd[0], f"{problem} {remedy}")
        if pins := _pins(column, machines):
            remedy = f"To fix a machine, leave the job's other times empty; then {ASIDE}"
            raise column.error_at(pins[0], f"does {pins[0]!r:.40} fix the job's machine or start? {remedy}")
        _refuse_precedence(column, jobs)
        if _has_steps(column, jobs):
            raise column.error(ARE_STEPS)
        _refuse_times(column)


def refuse_urgency(table: Table, columns: Collection[Column]) -> None:
    """A priority can run either way, and a weight may be a mass."""
    for column in columns:
        if "weight" not in table and vocabulary.URGENCY.occur_in(column.title) and column.distinct:
            remedy = f"Give a column 'weight', where a larger number is more urgent, or {ASIDE}"
            raise column.error(f"is 1 the most urgent, or the least? {remedy}")
    if vocabulary.MASSES.make_up(table["weight"].parsed.remark):
        raise table["weight"].error(f"this is a mass, not a cost of being late; {ASIDE}")


def _is_set(text: str) -> bool:
    """False for "no", "0" and "-"."""
    return not vocabulary.NO.make_up(text) and any(letter.isalnum() and letter != "0" for letter in text)


def _is_open(status: str) -> bool:
    """SAP lists several codes, such as REL PRT MACM, and the first says most."""
    words = vocabulary.words_in(status)
    is_open_code = status.isupper() and len(words) > 1 and max(map(len, words)) <= 4 and words[0] in vocabulary.OPEN
    return vocabulary.OPEN.make_up(status) or (is_open_code and not vocabulary.CLOSED.occur_in(status))


def _not_open(column: Column) -> list[str]:
    """The texts that may say that a job is done, under way or not wanted."""
    name, texts, has_gaps = column.parsed.name, column.sample, "" in column.texts
    is_titled = vocabulary.STATUS.occur_in(name)
    if is_titled and vocabulary.SIDE_MATTERS.occur_in(name):
        return list(filter(vocabulary.HALTED.occur_in, texts))
    if vocabulary.WANTED.make_up(name):
        return [text for text in dict.fromkeys(column.texts) if not _is_set(text)]
    closed = list(filter(vocabulary.CLOSED.make_up, texts))
    known = len(closed) + sum(map(_is_open, texts))
    if 2 * known >= len(texts) and not all(map(vocabulary.AMBIGUOUS_STATUS.make_up, closed)):
        return closed
    if is_titled and (known or not vocabulary.AMBIGUOUS_STATUS.make_up(name)):
        varies = len(texts) > 1 or has_gaps
        return [text for text in texts if not _is_open(text) and (varies or vocabulary.CLOSED.occur_in(text))]
    # Dates in every row make a history, which is planned again on purpose.
    is_history = not has_gaps and all(map(spelling.is_date, texts))
    is_progress = evidence.is_flag(name) or vocabulary.PROGRESS.occur_in(name)
    return list(filter(_is_set, texts)) if is_progress and not is_history else []


def _pins(column: Column, machines: Collection[str]) -> list[str]:
    """The texts that may fix a job's machine or start."""
    # Numbers and single letters name machines only by chance.
    known = {loosely(name) for name in machines if len(name) > 1 and not spelling.is_number(name)}
    items = {text: (text, *re.split(r"[,;/|>+→]|->", text[:200])) for text in column.sample}
    naming = [text for text, own in items.items() if not known.isdisjoint(map(loosely, own))]
    if 2 * len(naming) >= len(items):
        return naming
    return list(filter(_is_set, items)) if evidence.is_pin(column.parsed.name) else []


def _refuse_precedence(column: Column, jobs: Collection[str]) -> None:
    name, items = column.parsed.name, re.split("[,;]", ",".join(column.sample))
    if vocabulary.SUCCESSORS.occur_in(name) and any(item.strip() in jobs for item in items):
        remedy = f"In each of their rows, name this row's job in a column 'after'; then {ASIDE}"
        raise column.error(f"are these the jobs that must wait for this one? {remedy}")
    # Some job has no predecessor, so such a column has gaps.
    names_jobs = all(text in jobs for text in column.sample) and "" in column.texts
    names_others = names_jobs and not any(map(str.__eq__, column.table["job"].texts, column.texts))
    if (names_others or vocabulary.PREDECESSORS.occur_in(name)) and "after" not in column.table:
        remedy = "Say so with the option columns after=TITLE. If they come later, name this row's job in their 'after'"
        raise column.error(f"are these the jobs that must end first? {remedy}. Otherwise {ASIDE}")


def _has_steps(column: Column, jobs: Collection[str]) -> bool:
    """Whether a column numbers operations, or names those of orders that have several jobs."""
    if not vocabulary.STEPS.occur_in(column.parsed.name) or "after" in column.table or len(column.distinct) < 2:
        return False
    orders = [own for own, claim in column.table.claims.items() if claim.role == "job"]
    return column.holds_numbers() or any(0 < len(own.distinct) < len(jobs) for own in orders)


def _refuse_times(column: Column) -> None:
    name, _, unit, rate = column.parsed
    if column.holds_clocks() and not unit:
        remedy = "If they belong to the due dates, name both with the option columns due=TITLE due=TITLE"
        raise column.error(f"are these durations or times of day? {remedy}; or {ASIDE}")
    # The title of a column without numbers does not matter here.
    says = evidence.what_title_says(column) if column.holds_numbers() else evidence.Says.TEXT
    may_be_family = titles.JOBS.role_of(name) == "setup" and "family" not in column.table
    if may_be_family or (vocabulary.SETUP_WORDS.occur_in(name) and says is not evidence.Says.TEXT):
        remedy = "Say so with the option columns setup=TITLE or family=TITLE"
        raise column.error(f"are these set-up times, or what they depend on? {remedy}, or {ASIDE}")
    if says is not evidence.Says.OTHER_TIME or evidence.is_derived(name) or evidence.is_deadline(name):
        return
    if rate or titles.is_of_rates(name):
        if not vocabulary.OF_THE_MACHINE.occur_in(name):
            raise column.error(f"does this rate change how long a job takes? Work it into the times, and {ASIDE}")
    elif not vocabulary.STEPS.occur_in(name) or unit:
        raise column.error(f"is this time part of a job's work? If so, add it to the times; then {ASIDE}")


def refuse_dates(unused: Collection[Column], timeline: Timeline, due: Floats | None) -> None:
    """Ask about any of these columns that may hold the releases or the due dates, or their days."""
    for column in (column for column in unused if column.distinct and not column.mark):
        for role in _possible_moments(column, timeline, due):
            if role not in column.table:
                remedy = f"Say so with the option columns {role}=TITLE"
                raise column.error(f"are these the {role} dates? {remedy}, or {ASIDE}")
            if column.table[role].holds_clocks():
                remedy = f"Name both columns with the option columns {role}=TITLE {role}=TITLE"
                raise column.error(f"are these the days of the {role} times? {remedy}, or {ASIDE}")


def _possible_moments(column: Column, timeline: Timeline, due: Floats | None) -> list[str]:
    """The roles that a column may have, of release and due."""
    name, hints = column.parsed.name, {"due": vocabulary.DUE_HINTS, "release": vocabulary.RELEASE_HINTS}
    meant = [role for role, words in hints.items() if words.occur_in(name)]
    if not column.holds_dates():
        # Such as "Delivery week", or "Ship date" as text that no reader of dates knows.
        is_moment = vocabulary.CALENDAR.occur_in(name) and any(map(str.isdigit, column.distinct[0]))
        return meant if is_moment or (evidence.is_deadline(name) and column.holds_numbers()) else []
    if meant or any(own.occur_in(name) for own in (vocabulary.OTHER_EVENTS, vocabulary.REMARKS, vocabulary.PROGRESS)):
        return meant
    if due is None or column.table["due"].holds_clocks():
        return list(hints)
    if timeline.origin is None:
        return []  # The due dates are numbers.
    # A date that is past holds nothing back, and one after the due date is hardly a release.
    moments = timeline.guess(column)
    is_unknown = np.isnan(moments) & np.array(column.texts, bool)
    return ["release"] if is_unknown.any() or ((moments > timeline.clock) & (moments <= due)).any() else []
