"""What a terminal is. One declaration is all that rules, scaling, export, GP and the manual need of it."""

from collections.abc import Callable
from enum import Flag, IntEnum
from typing import NamedTuple, TypeVar

from umdr.jit import Record, inline

F = TypeVar("F", bound=Callable[..., object])


class Unit(Flag):
    """What a terminal is measured in, so that a rule can convert it to its own scale."""

    NONE, TIME, WEIGHT = 0, 1, 2


class Scope(Flag):
    """What a terminal's value differs between."""

    SHOP, JOB, MACHINE, PAIR = 0, 1, 2, 3


class Reach(IntEnum):
    """Which of a terminal's values can change when a job starts on a machine."""

    OWN_COLUMN = 0  # Only that machine's.
    FASTEST_TOO = 1  # Also those of the jobs that are fastest there.
    EVERYTHING = 2


class Field(NamedTuple):
    """A float of a job's, a machine's or the shop's record, by its name and those of the records around it."""

    record: type[Record]
    path: str


class Terminal(NamedTuple):
    """A named value that rules can read.

    Attributes:
        source: a formula in other terminals, a `Field`, or a compiled function. That takes those of `shops`, `shop`,
            `job`, `machine` and `variant` that it needs, and returns the value. A function that takes a `block`
            fills a whole register instead, a vector at a time.
        variant: passed to a function that serves several terminals.
        needs: the bit of a constraint without which it is 0.
        sees_future: only static policies may read it.
        python: its source in an exported rule. Without one, the rule's caller has to supply its values.
    """

    name: str
    meaning: str
    source: str | Field | Callable[..., object]
    unit: Unit = Unit.NONE
    scope: Scope = Scope.PAIR
    reach: Reach = Reach.EVERYTHING
    variant: int = 0
    needs: int = 0
    sees_future: bool = False
    python: str = ""


TERMINALS: dict[str, Terminal] = {}


def declare(*terminals: Terminal) -> None:
    """Add terminals to the rule language."""
    TERMINALS.update((terminal.name, terminal) for terminal in terminals)


def terminal(name: str, meaning: str, unit: Unit, scope: Scope, **further: int | str) -> Callable[[F], F]:
    """Declare the decorated function as a terminal's source. `further` are other fields of `Terminal`."""

    def compile_and_declare(function: F) -> F:
        declare(Terminal(name, meaning, inline(function), unit, scope, **further))  # type: ignore[arg-type]
        return function

    return compile_and_declare
