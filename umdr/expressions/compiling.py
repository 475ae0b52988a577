"""Expressions to register code for the interpreter.

Repeated subexpressions are computed once, and those that do not depend on the machine are computed
once a job (narrow) and not once a pair (wide).
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from umdr.expressions.language import ADD, CONSTANT, FUNCTIONS, LOAD, RANK, WIDEN, Expression, Language, Load, Token
from umdr.jit import Int32, Record, Records

WIDE_OUT, WIDE_A, WIDE_B = 1, 2, 4
_Node = tuple[float, ...]  # An operation, and its operands' nodes or its own numbers.


class Instruction(Record):
    """A load, a step of computing, or a result. `out`, `a`, `b` and `c` are registers."""

    op: Int32
    out: Int32
    a: Int32
    b: Int32
    c: Int32
    wide: Int32  # A bit for each of those registers.
    value: float  # A constant; or a result's sign, which saves a pass to negate it.
    source: Int32  # This and the next two are those of a `Load`.
    key: Int32
    variant: Int32


class Program(NamedTuple):
    """The `code` has the loads, then from `first_step` the computing, and from `first_result` the results."""

    code: Records[Instruction]
    first_step: int
    first_result: int
    registers: int
    reads_across: bool  # Some function reads a job's values on all its machines.


class Section:
    """A graph of values that is built up expression by expression, then turned into a `Program`."""

    def __init__(self, language: Language, expressions: Iterable[Expression] = ()) -> None:
        self._language = language
        self._leaves: dict[Token, int] = {}
        self._nodes: dict[_Node, int] = {}
        self._wide: list[bool] = []
        self.reads_across = False
        self.loads: set[Load] = set()
        self._results: list[int] = []
        self._signs: list[float] = []
        self._known: dict[Expression, int] = {}
        for expression in expressions:
            self.add(expression)

    def add(self, expression: Expression) -> int:
        """Make `expression` the next result, and return how many new values it needs."""
        before = len(self._wide)
        negated = expression[0] == "neg"
        expression = expression[negated:]
        if expression not in self._known:
            self._known[expression] = self._value(expression)
        self._results.append(self._known[expression])
        self._signs.append(-1.0 if negated else 1.0)
        return len(self._wide) - before

    def _value(self, expression: Expression) -> int:
        stack: list[int] = []
        leaves, wide = self._leaves, self._wide
        for token in reversed(expression):
            function = FUNCTIONS.get(token)  # type: ignore[arg-type]
            if function is None:
                stack.append(leaves[token] if token in leaves else self._leaf(token))
                continue
            code, arity, _, across = function
            a = stack.pop()
            if across:
                self.reads_across, times = True, self._value((self._language.eligibility,))
                stack.append(self._node((code, self._widened(a), times), code == RANK))
            elif arity == 1:
                stack.append(self._node((code, a), wide[a]))
            elif arity == 2:
                b = stack.pop()
                adds_zero = code == ADD and b == leaves.get(0.0)
                stack.append(a if adds_zero else self._node((code, a, b), wide[a] or wide[b]))
            else:
                operands = a, stack.pop(), stack.pop()
                is_wide = any(wide[operand] for operand in operands)
                stack.append(self._node((code, *(map(self._widened, operands) if is_wide else operands)), is_wide))
        return stack[0]

    def _widened(self, node: int) -> int:
        return node if self._wide[node] else self._node((WIDEN, node), True)

    def _leaf(self, token: Token) -> int:
        if not isinstance(token, str):
            node = self._node((CONSTANT, token), False)
        elif isinstance(meaning := self._language.terminals[token], Load):
            node = self._node((LOAD, meaning.source, meaning.key, meaning.variant), meaning.wide)
            self.loads.add(meaning)
        else:
            node = self._value(meaning)
        self._leaves[token] = node
        return node

    def _node(self, key: _Node, wide: bool) -> int:
        node = self._nodes.setdefault(key, len(self._wide))
        if node == len(self._wide):
            self._wide.append(wide)
        return node

    def program(self) -> Program:
        """Walk back from the results, so that dead values drop out and registers are used again."""
        wide = self._wide
        register: dict[float, int] = {node: slot for slot, node in enumerate(dict.fromkeys(self._results))}
        signed = zip(self._results, self._signs, strict=True)
        results = [(0, register[node], 0, 0, 0, wide[node], sign, 0, 0, 0) for node, sign in signed]
        loads: list[_Node] = []
        steps: list[_Node] = []
        spare: list[int] = []
        count = len(register)
        for key, node in reversed(self._nodes.items()):
            if node not in register:
                continue
            op, out = key[0], register[node]
            if op == LOAD:  # Loads run first, so their registers are taken from the start.
                loads.append((LOAD, out, 0, 0, 0, wide[node], 0.0, *key[1:]))
                continue
            operands, flags = [0, 0, 0], int(wide[node])
            for place, operand in enumerate(() if op == CONSTANT else key[1:]):
                if operand not in register:
                    if not spare:
                        spare.append(count)
                        count += 1
                    register[operand] = spare.pop()
                operands[place] = register[operand]
                flags |= wide[operand] * WIDE_A << place  # type: ignore[call-overload]
            steps.append((op, out, *operands, flags, key[1] if op == CONSTANT else 0.0, 0, 0, 0))
            spare.append(out)
        code = np.array(loads + steps[::-1] + results, Instruction.dtype)
        return Program(code, len(loads), len(loads) + len(steps), count, self.reads_across)  # type: ignore[arg-type]
