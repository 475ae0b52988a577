"""The machines of a table that has one column of times: which of them each row is for."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from umdr.files.tables.column import Names, loosely
from umdr.files.tables.grid import Table
from umdr.files.tables.jobs import evidence
from umdr.files.tables.values.spelling import is_placeholder
from umdr.files.tables.words import vocabulary
from umdr.support import Ints

_EITHER = re.compile(r"\s*[,;|\n]\s*|\s+(?:or|oder|ou|o|lub|nebo|eller|veya)\s+", re.I)
_MAYBE_EITHER = re.compile(r"\s*/\s*|\s+")  # Names have these too.
_RANGE = re.compile(r"(\D+)\d+ ?(?:[-\u2013]|\.\.+|to|bis) ?\1\d+")
_SHORT_RANGE = re.compile(r"(\D+\d+) ?[-\u2013] ?\d+")
_STEM = re.compile(r"(.*\D)\d+")
_BOTH = re.compile(r"\s*(?:-?>|→|[+&])\s*|\s+(?:and|then|und|et)\s+", re.I)


class MachineRows(NamedTuple):
    """The machines' `names`, and a `row` and a `machine` for each pair that the table allows."""

    names: Names
    row: Ints
    machine: Ints


def machine_rows(table: Table, declared: Sequence[str], listed: Sequence[str]) -> MachineRows:
    """A cell names one machine, several of which any will do, or all.

    Args:
        declared: all machines, as the user gave them.
        listed: those that the table of the machines' state names.
    """
    column = table["machine"]
    texts = [unicodedata.normalize("NFC", text) for text in column.names()]
    cells = list(dict.fromkeys(texts))
    known = {loosely(name) for name in (*declared, *listed)}
    alone = known | {loosely(cell) for cell in cells if cell and not _EITHER.search(cell)}
    shared = Counter(loosely(part) for cell in cells for part in set(_EITHER.split(cell)))
    are_capitalised = len(cells) > 2 and sum(map(str.islower, cells)) == 1
    options = {}
    for cell in cells:
        try:
            options[cell] = [cell] if loosely(cell) in known else _options(cell, alone, shared, are_capitalised)
        except ValueError as error:
            raise column.error(str(error), texts.index(cell)) from None
    named = [name for own in options.values() for name in own]
    names = Names("machine", declared or named or listed)
    if not names or ("" in options and named and not declared):
        problem = "which machines can run this? List them with the option machines, "
        problem += "or name their column with the option columns machine=TITLE"
        raise column.error_at("", problem) if named else table["time"].error(problem)
    spelt = {loosely(name): name for name in declared}
    indices = {}
    for cell, own in options.items():
        for name in own:
            # A slip would make a further machine.
            if not declared and (first := spelt.setdefault(loosely(name), name)) != name:
                raise column.error(f"is this {first!r}? Spell it one way", texts.index(cell))
            if declared and loosely(name) not in spelt:
                problem = f"the option machines leaves out {name!r}, and here machines are rows; delete its rows"
                raise column.error(problem, texts.index(cell))
        indices[cell] = [names.find(name, column) for name in own] or list(names.values())
    by_row = list(map(indices.__getitem__, texts))
    rows = np.repeat(np.arange(len(texts)), list(map(len, by_row)))
    return MachineRows(names, rows, np.fromiter(chain.from_iterable(by_row), int))


def _options(cell: str, alone: set[str], shared: Mapping[str, int], are_capitalised: bool) -> list[str]:
    """The machines that a cell names, or none for all. `alone` are the names that some cell has by themselves."""
    if cell in ("", "*") or (vocabulary.EVERY_MACHINE.make_up(cell) and cell.isalpha()):
        return []
    # One plain word among proper names may be "any" in another language.
    is_plain_word = are_capitalised and cell.isalpha() and cell.islower() and not evidence.is_named_as_machine(cell)
    if is_plain_word or (is_placeholder(cell) and cell.lower() != "x") or cell.lower() in ("both", "beide"):
        remedy = "Write 'any' if any machine will do. If it is one, list all machines with the option machines"
        raise ValueError(f"is {cell!r:.60} a machine? {remedy}")
    parts = list(dict.fromkeys(filter(None, _EITHER.split(cell))))
    if len(parts) > 1:
        if stem := _STEM.fullmatch(parts[0]):  # "Line 1, 2"
            parts = [stem[1] + part if part.isdecimal() and part not in alone else part for part in parts]
        are_machines = all(shared[loosely(part)] > 1 or _is_like_machine(part) for part in parts)
        if not (are_machines or any(loosely(part) in alone for part in parts)) or any(map(_RANGE.fullmatch, parts)):
            raise _one_or_several(cell)
        return parts
    steps = _BOTH.split(cell)
    if len(steps) > 1 and all(loosely(step) in alone or _is_like_machine(step) for step in steps):
        raise ValueError(f"does {cell!r:.60} need several machines? A job runs on one; if any will do, use commas")
    parts = list(dict.fromkeys(_MAYBE_EITHER.split(cell)))
    is_list = all(loosely(part) in alone or (part[-1:].isdigit() and part[:1].isalpha()) for part in parts)
    if len(parts) > 1 and is_list and ("/" in cell or any(loosely(part) in alone for part in parts)):
        return parts
    halves = [half.strip() for half in cell.split("/")]
    if len(halves) > 1 and all(loosely(half) in alone for half in halves):
        return halves
    may_be_halves = any(loosely(half) in alone for half in halves) or all(map(evidence.is_named_as_machine, halves))
    is_range = _RANGE.fullmatch(cell) or ((short := _SHORT_RANGE.fullmatch(cell)) and loosely(short[1]) in alone)
    if (len(halves) > 1 and may_be_halves) or is_range or _joins_machines(cell, alone):
        raise _one_or_several(cell)
    return [cell]


def _joins_machines(cell: str, alone: set[str]) -> bool:
    """Whether some word, which may be "or" in any language, stands between two machines."""
    words = loosely(cell).split()[:12]
    return any(" ".join(words[:k]) in alone and " ".join(words[k + 1 :]) in alone for k in range(1, len(words) - 1))


def _one_or_several(cell: str) -> ValueError:
    remedy = "Name several in full, apart by commas, and list all machines with the option machines"
    return ValueError(f"is {cell!r:.60} one machine or several? {remedy}")


def _is_like_machine(name: str) -> bool:
    return evidence.is_named_as_machine(name) or len(name) == 1 or name[-1:].isdigit()
