"""The table of jobs: a row a job and a column a machine, or a row for each pair."""

import re
import unicodedata
from typing import Any

import numpy as np

from umdr.files import headers
from umdr.files.options import Options
from umdr.files.table import Table, loosely, text_of
from umdr.files.timeline import Timeline
from umdr.files.values import Numbers, is_date, is_number, stated_unit
from umdr.problem.arguments import Floats
from umdr.problem.calendar import unit_of
from umdr.problem.instance import check_size

_WEIGHTS = ("weight", "earliness_weight", "completion_weight")
_WITH_UNIT = r"[\d.,]+ ?(s|sec|m|mins?|minutes?|h|hrs?|hours?|d|days?)\.? ?"
_LIKE_A_TIME = re.compile(rf"\d+(:\d\d)+|({_WITH_UNIT}){{1,3}}|\d+h\d\d|~ ?[\d.,]+|#[A-Z/0]+[!?]?", re.I)
_TOTALS = re.compile(r"((grand |sub-?)?totals?|sum|average)\s*:?", re.I)
_MASSES = ("kg", "g", "t", "lb", "lbs")
_PLAIN_MACHINE = re.compile(r"(m|mach|machine)\d+")
_SAY_WHICH = "list the machines' columns with the option machines, or leave this one out with the option ignore"


class Jobs:
    """`names` and `machines` give each one's index."""

    def __init__(self, table: Table, options: Options) -> None:
        self.table, self.options = table, options
        if not len(table):
            raise table.error(None, None, "there are no jobs below the header")
        self.is_long = "machine" in table.place and "time" in table.place and not options.machines
        chosen = self._chosen_columns()
        for role, place in list(table.place.items()):
            if place in chosen or (role in ("machine", "time") and not self.is_long):
                del table.place[role]
        others = [place for place in table.others() if place not in chosen and not self._is_row_index(place)]
        self._refuse_doubts([place for place in others if not headers.mark(table.titles[place])])
        self.times = [table.place["time"]] if self.is_long else chosen or self._machine_columns(others)
        self.notes = sorted(set(others) - set(self.times))
        self.names, self.job_of_row = self._listed("job")
        if self.is_long:
            self.machines, self.machine_of_row = self._listed("machine")
        else:
            self.machines = self._titled(self.times, "machine")
            self._refuse_repeats(self.job_of_row, "job", "this job is in row {} too; give each job its own name")
        for name in filter(_TOTALS.fullmatch, self.names):
            row = int(np.argmax(self.job_of_row == self.names[name]))
            raise table.error(row, "job", "this looks like a row of totals; delete it, or rename the job")
        check_size(len(self.names), len(self.machines))
        stated = options.unit or next(filter(None, (stated_unit(table, place) for place in self.times)), None)
        self.unit = unit_of(stated) if stated else None

    def _chosen_columns(self) -> list[int]:
        table, titles = self.table, self.options.machines or ()
        if titles and "time" in table.place and set(titles) <= set(table.texts("machine")) - set(table.titles):
            problem = "the option machines names columns, and here machines are rows; delete the rows of the others"
            raise table.error(None, "machine", problem)
        chosen = list(dict.fromkeys(place for title in titles for place in table.places(title)))
        if table.place["job"] in chosen:
            raise table.error(None, "job", "this names the jobs; leave it out of the option machines")
        return chosen

    def _is_row_index(self, place: int) -> bool:
        """pandas saves its row numbers in a first column without a title."""
        if place > 0 or self.table.titles[0] not in ("", "Unnamed: 0"):
            return False
        return all(map(str.isdecimal, self.table.texts(0)))

    def _refuse_doubts(self, places: list[int]) -> None:
        table = self.table
        table.refuse_misspelt(places)
        for place in places:
            if "weight" not in table.place and headers.is_urgency(table.titles[place]):
                raise table.error(
                    None,
                    place,
                    "is 1 the most urgent, or the least? Give a column 'weight', where a larger number is more "
                    "urgent, or leave this one out with the option ignore",
                )
            role = headers.hinted(table.titles[place])
            if role and role not in table.place and any(map(is_date, table.columns[place])):
                problem = (
                    f"are these the {role} dates? Name the column {role!r}, or leave it out with the option ignore"
                )
                raise table.error(None, place, problem)
        if "weight" in table.place and headers.remark(table.titles[table.place["weight"]]) in _MASSES:
            problem = "this is a mass, not a cost of being late; leave it out with the option ignore"
            raise table.error(None, "weight", problem)

    def _machine_columns(self, places: list[int]) -> list[int]:
        table = self.table
        declared = [place for place in places if headers.mark(table.titles[place]) == headers.MACHINE_MARK]
        found = declared or [place for place in places if self._holds_times(place)]
        if not found:
            raise table.error(None, None, "no column has times; give one for each machine, or 'machine' and 'time'")
        plain = [place for place in found if _PLAIN_MACHINE.fullmatch(headers.key(table.titles[place]))]
        for place in () if declared else found:
            title = table.titles[place]
            if not title:
                row = next(row for row, text in enumerate(table.texts(place)) if text)
                raise table.error(row, place, "this column has no title; give it one, or check the row's separators")
            is_odd = len(plain) > 1 and not headers.key(title)[-1:].isdigit()
            if is_odd or headers.may_be_no_machine(title) or headers.is_urgency(title):
                raise table.error(None, place, f"these numbers may not be a machine's times; {_SAY_WHICH}")
        return found

    def _holds_times(self, place: int) -> bool:
        title, cells = self.table.titles[place], self.table.columns[place]
        if headers.mark(title) or headers.is_text(title):
            return False
        if _PLAIN_MACHINE.fullmatch(headers.key(title)):
            return True
        if not any(map(text_of, cells)):
            return not (headers.may_be_no_machine(title) or headers.is_urgency(title))
        if headers.may_be_text(title):
            return all(map(is_number, filter(text_of, cells)))
        return any(is_number(cell) or _LIKE_A_TIME.fullmatch(text_of(cell)) for cell in dict.fromkeys(cells))

    def _titled(self, places: list[int], kind: str) -> dict[str, int]:
        found: dict[str, int] = {}
        for place in places:
            title = self.table.titles[place]
            name = (headers.machine_name if kind == "machine" else headers.name)(title) or f"column {place + 1}"
            if name in found:
                raise self.table.error(None, place, f"two columns have this title; give each {kind} its own")
            found[name] = len(found)
        return found

    def _listed(self, role: str) -> tuple[dict[str, int], Any]:
        texts = self.table.texts(role)
        if "" in texts:
            raise self.table.error(texts.index(""), role, f"the {role} has no name; fill it in, or delete the row")
        texts = [unicodedata.normalize("NFC", text) for text in texts] if self.is_long else texts
        names = {name: index for index, name in enumerate(dict.fromkeys(texts))}
        spelt: dict[str, str] = {}
        for name in names if self.is_long else ():  # There, a slip would make a further job or machine.
            if (first := spelt.setdefault(loosely(name), name)) != name:
                raise self.table.error(texts.index(name), role, f"is this {first!r}? Spell it one way")
        return names, np.fromiter(map(names.__getitem__, texts), int, len(texts))

    def _refuse_repeats(self, keys: Any, column: str, problem: str) -> None:
        _, first, which = np.unique(keys, return_index=True, return_inverse=True)
        for row in np.flatnonzero(first[which] != np.arange(len(keys)))[:1]:
            raise self.table.error(row, column, problem.format(self.table.row_numbers[first[which[row]]] + 1))

    def fields(self, timeline: Timeline) -> dict[str, Any]:
        """The arguments of an `Instance`, but for families and precedence."""
        table = self.table
        numeric = [table.place[role] for role in ("release", "due", *_WEIGHTS) if role in table.place]
        numbers = Numbers(table, self.times + numeric, self.options.decimal, self.unit)
        fields: dict[str, Any] = {"processing": self._processing(numbers)}
        for role, empty in {"release": 0.0, "due": np.inf, **dict.fromkeys(_WEIGHTS, 1.0)}.items():
            if role in table.place and any(map(text_of, table.columns[table.place[role]])):
                values = (
                    numbers.column(role, empty, 0, False) if role in _WEIGHTS else timeline.column(numbers, role, empty)
                )
                fields[role] = self.per_job(role, values)
        titles = self._titled(self.notes, "column")
        notes = {title: self._joined(place) for title, place in zip(titles, self.notes, strict=True)}
        return fields | {"job_names": list(self.names), "machine_names": list(self.machines), "notes": notes}

    def _processing(self, numbers: Numbers) -> Floats:
        table, zeros = self.table, self.options.zeros
        times = np.stack([numbers.column(place, np.inf) for place in self.times], axis=1)
        for row, column in np.argwhere(times == 0)[: zeros is None]:
            raise table.error(
                row,
                self.times[column],
                "does 0 mean that the job cannot run here? Leave such cells empty, or set the option zeros to "
                "forbidden or instant",
            )
        times[times == 0] = np.inf if zeros == "forbidden" else 0
        if self.is_long:
            pairs = self.job_of_row * len(self.machines) + self.machine_of_row
            self._refuse_repeats(pairs, "machine", "this job and machine are in row {} too; keep one")
            given, times = times[:, 0], np.full((len(self.names), len(self.machines)), np.inf)
            times.flat[pairs] = given
        for job in np.flatnonzero(times.min(axis=1) == np.inf)[:1]:
            row = int(np.argmax(self.job_of_row == job))
            raise table.error(row, "job", "this job has no time on any machine; give one, or delete the row")
        return times

    def per_job(self, role: str, values: Any) -> Any:
        """In the long form, a job's rows must agree where they are filled in."""
        if not self.is_long:
            return values
        filled = np.flatnonzero(list(map(bool, self.table.texts(role))))
        _, source = np.unique(self.job_of_row, return_index=True)
        source[self.job_of_row[filled[::-1]]] = filled[::-1]
        for row in filled[values[filled] != values[source][self.job_of_row[filled]]][:1]:
            first = self.table.row_numbers[source[self.job_of_row[row]]] + 1
            raise self.table.error(row, role, f"this job has another {role} in row {first}; make them agree")
        return values[source]

    def _joined(self, place: int) -> list[str]:
        if not self.is_long:
            return self.table.texts(place)
        own: list[dict[str, None]] = [{} for _ in self.names]
        for job, text in zip(self.job_of_row.tolist(), self.table.texts(place), strict=True):
            own[job][text] = None
        return ["; ".join(filter(None, texts)) for texts in own]
