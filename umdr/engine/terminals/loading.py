"""From the terminals' declarations: the rule language, and the compiled code that loads their values."""

import inspect
from collections.abc import Callable
from functools import cache

import numpy as np

from umdr.engine.state import Job, Machine, Shop, Shops
from umdr.engine.terminals import foresight, online  # noqa: F401  # They declare the terminals.
from umdr.engine.terminals.block import Block
from umdr.engine.terminals.declaring import TERMINALS, Field, Reach, Scope, Terminal, Unit
from umdr.engine.terminals.stored import load_job_field, load_machine_field, load_shop_field
from umdr.expressions import Expression, Language, Load, Program, Section, Token, parse
from umdr.expressions.interpreter import cell, execute, register_size
from umdr.jit import inline, item, routine, switch

Loader = Callable[..., object]

_FIELD_LOADERS: dict[type, Loader] = {Job: load_job_field, Shop: load_shop_field, Machine: load_machine_field}


def _one_by_one(scope: Scope, sees_future: bool, functions: list[Loader]) -> Loader:
    """The loader of the terminals of one scope whose functions give one value a call."""
    value_of = switch(functions, ("shops", "shop", "job", "machine", "variant"))
    by_job, by_machine = Scope.JOB in scope, Scope.MACHINE in scope
    is_cheap = scope is Scope.JOB and not sees_future  # To compute a value costs less than to see if it repeats.

    def load(shops: Shops, block: Block, out: int, width: int, span: int, key: int, variant: int) -> None:
        registers, value = block.registers, 0.0
        for x in range(width):
            shop = item(shops.shop, item(block.shop, x))
            job, first = item(block.job, x) - shop.at.job, item(block.machine, x) - shop.at.machine
            repeats = not is_cheap and x > 0 and item(block.shop, x) == item(block.shop, x - 1)
            repeats = repeats and (not by_job or item(block.job, x) == item(block.job, x - 1))
            if not by_machine:
                value = value if repeats else value_of(key, shops, shop, job, 0, variant)
                registers[np.uint64(out + x)] = value
            elif repeats and item(block.machine, x) == item(block.machine, x - 1):
                for i in range(span):
                    registers[np.uint64(out + cell(x, i, span))] = item(registers, out + cell(x - 1, i, span))
            else:
                for i in range(span):
                    registers[np.uint64(out + cell(x, i, span))] = value_of(key, shops, shop, job, first + i, variant)

    return routine(load) if sees_future or scope is Scope.PAIR else inline(load)


def _loads() -> tuple[dict[str, Load], list[Loader]]:
    """For each terminal that is no formula, its loader's position and its key there; and the loaders."""
    loads: dict[str, Load] = {}
    # Each loader, or for those still to be made their scope and whether they see the future, with their functions.
    loaders: dict[Loader | tuple[Scope, bool], list[Loader]] = {}
    for name, terminal in TERMINALS.items():
        source = terminal.source
        if isinstance(source, str):
            continue
        owner: Loader | tuple[Scope, bool]
        if isinstance(source, Field):
            owner, key = _FIELD_LOADERS[source.record], source.record.word(source.path)
        elif "block" in inspect.signature(source).parameters:
            owner, key = source, 0
        else:
            functions = loaders.setdefault(owner := (terminal.scope, terminal.sees_future), [])
            functions += [] if source in functions else [source]
            key = functions.index(source)
        loaders.setdefault(owner, [])
        loads[name] = Load(list(loaders).index(owner), key, Scope.MACHINE in terminal.scope, terminal.variant)
    return loads, [_one_by_one(*own, loaders[own]) if isinstance(own, tuple) else own for own in loaders]


_LOADS, _LOADERS = _loads()
_load = switch(_LOADERS, ("shops", "block", "out", "width", "span", "key", "variant"))
_REACHES = {load: TERMINALS[name].reach for name, load in _LOADS.items()}


@routine
def evaluate(shops: Shops, program: Program, block: Block, width: int, span: int) -> None:
    """Run a program on a block of `width` rows and `span` machines."""
    for at in range(program.first_step):
        load = item(program.code, at)
        _load(load.source, shops, block, load.out * register_size(width, span), width, span, load.key, load.variant)
    execute(program, block.registers, width, span)


@cache
def language_for(features: int) -> Language:
    """The terminals of constraints that no shop has are 0, so that they cost nothing."""

    def meaning(terminal: Terminal) -> Load | Expression:
        if terminal.needs and not terminal.needs & features:
            return (0.0,)
        return parse(terminal.source, TERMINALS) if isinstance(terminal.source, str) else _LOADS[terminal.name]

    usual_first = sorted(TERMINALS.values(), key=lambda terminal: terminal.sees_future)  # As messages list them.
    return Language({terminal.name: meaning(terminal) for terminal in usual_first}, eligibility="pt")


LANGUAGE = language_for(-1)
STATIC_TERMINALS = frozenset(name for name, terminal in TERMINALS.items() if terminal.sees_future)


def reach_of(section: Section) -> Reach:
    """Which of a section's values can change when a job starts on a machine."""
    return Reach.EVERYTHING if section.reads_across else max(map(_REACHES.__getitem__, section.loads))


def rescaled(expression: Expression, time: float, weight: float) -> Expression:
    """The expression with its times and weights as if `unit` were `time` and `wunit` were `weight`."""
    tokens: list[Token] = []
    for token in expression:
        tokens += ("*", "/", time, "unit") if token in _HAVE_TIME else ()
        tokens += ("*", "/", weight, "wunit") if token in _HAVE_WEIGHT else ()
        tokens.append(token)
    return tuple(tokens)


_HAVE_TIME = frozenset(name for name, terminal in TERMINALS.items() if Unit.TIME in terminal.unit)
_HAVE_WEIGHT = frozenset(name for name, terminal in TERMINALS.items() if Unit.WEIGHT in terminal.unit)
