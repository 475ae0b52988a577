"""What one column's title and cells say about it."""

import re
from enum import Enum, auto

from umdr.files.tables.column import Column
from umdr.files.tables.values import spelling
from umdr.files.tables.words import titles, vocabulary
from umdr.files.tables.words.vocabulary import unaccented, words_in

PLAIN_MACHINE = re.compile(r"(m|mach|machine)\d+")
_NUMBERED = re.compile(r"(.*?)[\s_\-#.(]*(?:\d+[a-z]?|(?<![^\W\d_])[a-z])\)?")  # "Lathe 2", "IM-80" and "Line B".
_MODEL_NUMBER = re.compile(r" [A-Z]{1,3}-?\d{3}$")  # "Index G200" is a lathe.
_OTHER_TIMES = (vocabulary.TIME_WORDS, vocabulary.SETUP_WORDS, vocabulary.STEPS)


class Says(Enum):
    """What a title says about its column."""

    TEXT = auto()  # "Part no"
    NO_TIME = auto()  # "Pallets", "Length (mm)"
    OTHER_TIME = auto()  # "Cooling (min)", "Step 2"
    MACHINE_WITH_UNIT = auto()  # "Hermle (min)", "Line 1 (pcs/h)"
    MACHINE = auto()  # "Saw", "M1"
    NOTHING = auto()  # "Hermle"


def stem_of(name: str) -> str | None:
    """What siblings such as "Lathe 1" and "Lathe 2" share; `None` for a name without a number or letter."""
    return found[1] if (found := _NUMBERED.fullmatch(unaccented(name))) else None


def is_named_as_machine(name: str) -> bool:
    """True of "M1", "Saw" and "Batch oven 2", but not of "Line" or "Oven temp"."""
    words = [word for word in words_in(name) if len(word) > 1]
    is_numbered = stem_of(name) is not None
    if PLAIN_MACHINE.fullmatch(titles.key(name)) or (is_numbered and words and words[-1] in vocabulary.MACHINES):
        return True
    is_bare = vocabulary.ANY_MACHINE.make_up(name) and not is_numbered
    return vocabulary.MACHINES.occur_in(name) and not is_bare and not vocabulary.NOT_TIMES.occur_in(name)


def machine_of(column: Column) -> str:
    """The machine that a column of times is for. "Saw time (min)" is for the Saw."""
    if column.mark or not column.title:
        return column.parsed.name if column.mark else column.label
    name = titles.without_time_on(column.parsed.name)
    before, _, last = name.replace("_", " ").rpartition(" ")
    return name[: len(before)] if vocabulary.TIME_WORDS.make_up(last) and could_name_machine(before) else name


def could_name_machine(name: str) -> bool:
    """True of "Saw" and "K2"."""
    return is_named_as_machine(name) or (name[-1:].isdigit() and bool(words_in(name)))


def after_time_word(name: str) -> str:
    """The Hermle in "Time Hermle", or "" if the name does not begin so."""
    first, _, rest = name.replace("_", " ").partition(" ")
    return rest if words_in(rest) and titles.JOBS.role_of(first) == "time" else ""


def is_derived(name: str) -> bool:
    """True of "Slack" and "Lead time", but not of "Lead"."""
    is_of_time = vocabulary.MAYBE_DERIVED.occur_in(name) and vocabulary.TIME_WORDS.occur_in(name)
    return is_of_time or vocabulary.DERIVED_TIMES.occur_in(name) or titles.key(name) == "leadtime"


def what_title_says(column: Column) -> Says:
    """Judge a column by its title alone."""
    if column.mark == titles.NOTE_MARK or column.title in ("", "#"):
        return Says.TEXT
    name = machine_of(column)
    subject = rest if could_name_machine(rest := after_time_word(name)) else name
    return what_name_says(column.parsed._replace(name=subject))


def what_name_says(title: titles.Title) -> Says:
    """Judge a title whose name is no more than the machine's, if it is one."""
    name, remark, unit, rate = title
    last, stem = "".join(words_in(name)[-1:]), stem_of(name)
    # "Anna (50%)" and "Oven (180°C)" say what the machine is, not what the numbers are.
    signs = "€$£¥" if any(map(str.isdigit, remark)) else "€$£¥%°"
    is_measure = any(sign in remark for sign in signs) or remark.rstrip(".") in vocabulary.MEASURES
    if is_measure or (rate and rate.what in vocabulary.MONEY):
        return Says.NO_TIME
    if not (unit or rate or name[-1:].isdigit()) and (last in vocabulary.TEXTS or last in vocabulary.IDENTIFIERS):
        return Says.TEXT
    # In "Cooling tunnel" and "Transfer press" the first word only says what kind of machine it is.
    is_qualified = last in vocabulary.MACHINES and not vocabulary.SETUP_WORDS.occur_in(name)
    is_other_work = vocabulary.OTHER_WORK.occur_in(name) and stem is None
    is_other_time = is_derived(name) or titles.is_of_rates(name) or any(own.occur_in(name) for own in _OTHER_TIMES)
    if not is_qualified and (is_other_work or is_other_time):
        return Says.OTHER_TIME
    is_worker = bool(stem and vocabulary.WORKERS.make_up(stem))
    if (unit and remark != "m") or rate:  # A lone m may be metres.
        is_of_job = vocabulary.NOT_TIMES.make_up(name) and not (is_worker or vocabulary.COLOURS.make_up(name))
        is_moment = vocabulary.DUE_HINTS.make_up(name) or vocabulary.RELEASE_HINTS.make_up(name) or is_deadline(name)
        is_no_machine = is_of_job or is_moment or not name or titles.JOBS.claim(name)
        return Says.OTHER_TIME if is_no_machine else Says.MACHINE_WITH_UNIT
    if is_worker or (stem is None and vocabulary.AMBIGUOUS_MACHINES.make_up(name)) or remark == "c":
        return Says.NOTHING
    if is_named_as_machine(name):
        return Says.MACHINE
    is_no_name = not titles.key(name) or titles.key(name).startswith("unnamed") or spelling.is_date(name)
    has_meaning = titles.JOBS.claim(name) or is_pin(name) or is_flag(name) or is_deadline(name)
    is_property = vocabulary.NOT_TIMES.occur_in(name) and not _MODEL_NUMBER.search(name)
    return Says.NO_TIME if is_no_name or has_meaning or is_property else Says.NOTHING


def is_deadline(name: str) -> bool:
    """True of "Due in" and "Need by", but not of "Needed" or "Made by"."""
    words = words_in(name)
    return 0 < len(words) < 3 and vocabulary.DUE_HINTS.occur_in(name) and vocabulary.DEADLINES.occur_in(name)


def is_pin(name: str) -> bool:
    """True of "Machine", "Fixed start" and "Assigned to", but not of "Pin type" or "Fixed price"."""
    lists = vocabulary.PINS, vocabulary.MACHINES, vocabulary.RELEASE_HINTS, vocabulary.CALENDAR, vocabulary.TIME_WORDS
    is_only_that = all((len(word) < 4 and word != "by") or any(word in own for own in lists) for word in words_in(name))
    return vocabulary.ANY_MACHINE.make_up(name) or (vocabulary.PINS.occur_in(name) and is_only_that)


def is_flag(name: str) -> bool:
    """True of "Done" and "Order cancelled"."""
    return any(vocabulary.CLOSED.make_up(own) for own in (name, *words_in(name)[-1:]))
