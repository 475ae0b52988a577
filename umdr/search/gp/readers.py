"""Readers of what searches save. Each turns JSON back into what was saved, or raises `ValueError`."""

import math
from collections.abc import Callable, Collection
from random import Random
from typing import TypeVar

from umdr.expressions import ARITY, Token
from umdr.support import whole_number

T = TypeVar("T")
Reader = Callable[[object], object]


def real(value: object) -> float:
    """A finite number."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise ValueError(f"expected a number, found {value!r:.40}")
    return float(value)


def count(value: object) -> int:
    """A whole number from 0."""
    return whole_number("a count", value, 0, 2**53)


def text(value: object) -> str:
    """A string."""
    if not isinstance(value, str):
        raise ValueError(f"expected a text, found {value!r:.40}")
    return value


def _items(value: object, least: int, most: float) -> list[object]:
    if not isinstance(value, list):
        raise ValueError(f"expected a list, found {value!r:.40}")
    if not least <= len(value) <= most:
        raise ValueError(f"a list has too {'few' if len(value) < least else 'many'} entries")
    return value


def optional(read: Reader) -> Reader:
    """For `null`, or else what `read` takes."""
    return lambda value: None if value is None else read(value)


def many(read: Callable[[object], T], least: int = 0, most: float = math.inf) -> Callable[[object], list[T]]:
    """For a list of things of one kind."""
    return lambda value: list(map(read, _items(value, least, most)))


def row(*readers: Reader) -> Callable[[object], tuple[object, ...]]:
    """For a tuple with one thing for each reader."""
    size = len(readers)
    return lambda value: tuple(read(own) for read, own in zip(readers, _items(value, size, size), strict=True))


def tree(terminals: Collection[Token]) -> Reader:
    """For a whole expression in prefix order."""

    def read(value: object) -> tuple[object, ...]:
        tokens, missing = _items(value, 1, math.inf), 1
        for token in tokens:
            is_constant = isinstance(token, float) and math.isfinite(token)
            if not (is_constant or (isinstance(token, str) and (token in ARITY or token in terminals))):
                raise ValueError(f"a rule has the unknown part {token!r:.40}")
            if not missing:
                raise ValueError("a rule goes on after its end")
            missing += (ARITY.get(token, 0) if isinstance(token, str) else 0) - 1
        if missing:
            raise ValueError("a rule is cut short")
        return tuple(tokens)

    return read


def renaming(terminals: Collection[Token]) -> Callable[[object], dict[Token, str]]:
    """For terminals that stand for others. Those of another task's language are left out."""

    def read(value: object) -> dict[Token, str]:
        if isinstance(value, dict):
            pairs = {old: text(new) for old, new in value.items() if old in terminals}
            if all(new in terminals for new in pairs.values()):
                return pairs
        raise ValueError(f"expected pairs of terminals, found {value!r:.40}")

    return read


def generator(value: object) -> Random:
    """For what `Random.getstate` gave."""
    rng = Random()
    rng.setstate(row(count, lambda words: tuple(many(count)(words)), optional(real))(value))
    return rng


def field(content: object, name: str, read: Callable[[object], T]) -> T:
    """The entry `name` of a JSON object."""
    if not isinstance(content, dict) or name not in content:
        raise ValueError(f"{name!r} is missing")
    try:
        return read(content[name])
    except (ValueError, OverflowError) as error:
        raise ValueError(f"in {name!r}, {error}") from None
