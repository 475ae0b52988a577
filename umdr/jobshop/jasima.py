"""The shop files of the simulator jasima."""

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from umdr.files.decoding import text_in
from umdr.jobshop.shop import Group, JobShop, Operation

Number = TypeVar("Number", int, float)

_FIRST_STATE = "DEF_SETUP"
_SETTINGS = ("machinename", "numingroup", "setup")
_UNSUPPORTED = ("machinereleasedates", "jobs", "jobs_dynamic")


def _without_comment(line: str) -> str:
    """A backslash makes a `#` an ordinary character."""
    return re.split(r"(?<!\\)#", line, maxsplit=1)[0].replace("\\#", "#")


class _Lines:
    """The words of each line that is neither empty nor a comment."""

    def __init__(self, text: str) -> None:
        numbered = enumerate(text.splitlines(), 1)
        self.left = [(k, words) for k, line in numbered if (words := _without_comment(line).split())][::-1]
        self.number = 0

    def take(self, what: str) -> list[str]:
        if not self.left:
            raise ValueError(f"the file ends where {what} should be")
        self.number, words = self.left.pop()
        return words

    def value(self, word: str, what: str, kind: type[Number], most: float = 1e15) -> Number:
        """As a whole number from 1, or as a float from 0."""
        with contextlib.suppress(ValueError):
            if (1 if kind is int else 0) <= (value := kind(word)) <= most:
                return value
        raise self.error(f"expected {what}, found {word!r:.40}")

    def count(self, what: str, most: float = 1e6) -> int:
        return self.value(" ".join(self.take(what)), what, int, most)

    def error(self, problem: str) -> ValueError:
        return ValueError(f"line {self.number}: {problem}")


class _GroupIds:
    """Routes and settings give a group by its number from 1, or by a name. Names count up as they first appear."""

    def __init__(self, lines: _Lines, count: int) -> None:
        self._lines, self.count = lines, count
        self.words: dict[int, str] = {}  # By position.
        self.positions: dict[str, int] = {}

    def position_of(self, word: str) -> int:
        if is_number := re.fullmatch(r"[+-]?[\d.,]*", word):
            word = str(self._lines.value(word, f"a group from 1 to {self.count}", int, self.count))
        if word not in self.positions:
            position = int(word) - 1 if is_number else len(self.positions)
            if position >= self.count:
                raise self._lines.error(f"{word!r:.40} is no setting, and none of the {self.count} groups")
            if position in self.words:
                clash = f"{word!r:.40} and {self.words[position]!r} would both be group {position + 1}"
                raise self._lines.error(f"{clash}; give all groups by number, or all by name")
            self.positions[word], self.words[position] = position, word
        return self.positions[word]


def is_shop(text: str) -> bool:
    """Whether it is meant as a shop, even a damaged one. Lists of values also begin with two lone numbers."""
    lines = [words for _, words in reversed(_Lines(text[:1_000_000]).left)]
    if any(words in (["machineName"], ["numInGroup"]) for words in lines):
        return True
    if len(lines) < 3 or not all(len(words) == 1 and re.fullmatch(r"\d{1,9}", words[0]) for words in lines[:2]):
        return False
    groups, routes = int(lines[0][0]), int(lines[1][0])
    visits = [word.partition(";")[0] for words in lines[2 : 2 + routes] for word in words]
    fit = [1 <= float(word) <= groups if word.isdecimal() else word[:1].isalpha() for word in visits]
    if all(len(words) == 1 and re.fullmatch(r"[\d.]+", words[0]) for words in lines):
        return all(fit) and 2 + routes < len(lines) <= 2 + 2 * routes
    return 2 * sum(fit) > len(fit) or any(";" in word for words in lines[: 2 + 2 * routes] for word in words)


def read_shop(
    path: Path, utilisation: float | None = None, mix: Sequence[float] | None = None, **fields: object
) -> JobShop:
    """The numbers of groups and of routes, each route's groups, each route's times, and the groups' settings."""
    lines = _Lines(text_in(path))
    count, routes = lines.count("the number of machine groups", 1000), lines.count("the number of routes")
    ids, visits = _GroupIds(lines, count), []
    for k in range(routes):
        words = [word.partition(";") for word in lines.take(f"the groups of route {k + 1}")]
        visits.append(([(ids.position_of(group), state) for group, _, state in words], lines.number))
    times = [(lines.take(f"the times of route {k + 1}"), lines.number) for k in range(routes)]
    groups, states = _groups(lines, ids)
    found = []
    for (places, place_line), (works, work_line) in zip(visits, times, strict=True):
        lines.number = work_line
        if len(works) != len(places):
            raise lines.error(f"the route has {len(places)} operations, but {len(works)} times")
        route = []
        for (group, state), work in zip(places, works, strict=True):
            lines.number = place_line
            if state and state not in states[group]:
                raise lines.error(f"group {ids.words[group]} has no set-up state {state!r}")
            (time, *batching), lines.number = work.split(";"), work_line
            if len(batching) not in (0, 2):
                raise lines.error(f"expected a time, or time;family;batch size, found {work!r:.40}")
            family, size = batching or ("", "1")
            position = states[group].index(state) if state else 0
            duration, batch = lines.value(time, "a time", float), lines.value(size, "a batch size", int)
            route.append(Operation(group, duration, position, batch, family))
        found.append(route)
    if mix is not None and utilisation is None:
        raise ValueError("a mix needs the option utilisation")
    shop = JobShop(groups, found, **fields)  # type: ignore[arg-type]
    return shop if utilisation is None else shop.loaded(utilisation, mix)


def _groups(lines: _Lines, ids: _GroupIds) -> tuple[list[Group], list[list[str]]]:
    """Each group with its settings, and the names of its set-up states."""
    settings: list[dict[str, Any]] = [{} for _ in range(ids.count)]
    states, at = [[_FIRST_STATE]] * ids.count, None
    while lines.left:
        word = " ".join(lines.take("a setting"))
        if word.lower() in _UNSUPPORTED:
            raise lines.error(f"{word!r} cannot be read; the settings are machineName, numInGroup and setup")
        if word.lower() not in _SETTINGS or word in ids.positions:
            at = ids.position_of(word)
        elif at is None:
            raise lines.error(f"expected the number or name of a group before {word}")
        elif word.lower() == "machinename":
            settings[at]["name"] = " ".join(lines.take("a name"))
        elif word.lower() == "numingroup":
            settings[at]["machines"] = lines.count("the number of machines")
        else:
            states[at], settings[at]["setup"] = _setup(lines)
    return [Group(ids.words.get(k, str(k + 1)))._replace(**own) for k, own in enumerate(settings)], states


def _setup(lines: _Lines) -> tuple[list[str], list[list[float]]]:
    """The states, with the one in which machines begin first. If it has no row, its set-ups take no time."""
    size = lines.count("the number of set-up states", 2000)
    rows: dict[str, list[float]] = {}
    for _ in range(size):
        name, *words = lines.take("a row of set-up times")
        if len(words) != size or name in rows:
            raise lines.error(f"expected a new state and {size} set-up times")
        rows[name] = [0.0 if word.lower() == "x" else lines.value(word, "a set-up time", float) for word in words]
    times = {before: dict(zip(rows, row, strict=True)) for before, row in rows.items()}
    names = list(dict.fromkeys([_FIRST_STATE, *rows]))
    return names, [[times.get(before, {}).get(after, 0.0) for after in names] for before in names]
