"""Infix text to an expression."""

import math
import re
from collections.abc import Collection

from umdr.expressions.language import FUNCTIONS, MAX_NESTING, MAX_NODES, Expression, Token
from umdr.support import unknown

_MAX_CHARACTERS = 40 * MAX_NODES
_WORD = re.compile(r"(?P<number>(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)|(?P<name>[A-Za-z_]\w*)|\S", re.ASCII)


class UnknownName(ValueError):
    """A name that is neither a function nor one of the given terminals."""


def parse(text: str, terminals: Collection[str]) -> Expression:
    """The expression that `text` spells, with names from `terminals` and the language's functions.

    Raises:
        ValueError: with the position of the fault. For a name that does not exist, it is an `UnknownName`.
    """
    if not isinstance(text, str):
        raise TypeError(f"an expression is text such as 'MR + pt', not {text!r}")
    if len(text) > _MAX_CHARACTERS:
        raise ValueError(f"the expression has {len(text):,} characters; the limit is {_MAX_CHARACTERS:,}")
    return _Parser(text, terminals).whole()


class _Parser:
    """Recursive descent. `word` is the next word of the text, and each method returns what it read in prefix order."""

    def __init__(self, text: str, terminals: Collection[str]) -> None:
        self.text, self.terminals = text, terminals
        self.words = _WORD.finditer(text)
        self.nodes = self.nesting = 0
        self.advance()

    def advance(self) -> None:
        match = next(self.words, None)
        self.word, self.kind = (match.group(), match.lastgroup) if match else ("", None)
        self.position = match.start() if match else len(self.text)

    def error(self, problem: str, kind: type[ValueError] = ValueError) -> ValueError:
        excerpt = self.text[max(self.position - 30, 0) : self.position + 30]
        return kind(f"at position {self.position + 1} of the expression, near {excerpt!r}: {problem}")

    def expected(self, what: str) -> ValueError:
        return self.error(f"expected {what}, found {repr(self.word[:30]) if self.word else 'the end'}")

    def take(self, word: str, context: str = "") -> None:
        if self.word != word:
            raise self.expected(repr(word) + context)
        self.advance()

    def node(self, token: Token) -> Token:
        """Count the current word as the node `token`, and move past it."""
        self.nodes += 1
        if self.nodes > MAX_NODES:
            raise self.error(f"more than {MAX_NODES:,} nodes")
        self.advance()
        return token

    def whole(self) -> Expression:
        tokens = self.chain()
        if self.word:
            raise self.expected("an operator")
        return tuple(tokens)

    def chain(self, operators: tuple[str, str] = ("+", "-")) -> list[Token]:
        """Operands joined from the left by operators of one precedence."""
        heads: list[Token] = []
        operands: list[Token] = []
        while True:
            operands += self.chain(("*", "/")) if "+" in operators else self.factor()
            if self.word not in operators:
                return heads[::-1] + operands
            heads.append(self.node(self.word))

    def factor(self) -> list[Token]:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise self.error(f"nested more than {MAX_NESTING} deep")
        if self.word == "-":
            self.advance()
            tokens = self.number(-1.0) if self.kind == "number" else self.negation()
        elif self.word == "(":
            self.advance()
            tokens = self.chain()
            self.take(")")
        elif self.kind == "number":
            tokens = self.number(1.0)
        elif self.word in FUNCTIONS and self.kind == "name":
            tokens = self.call()
        elif self.word in self.terminals:
            tokens = [self.node(self.word)]
        elif self.kind == "name":
            names = [*self.terminals, *filter(str.isalpha, FUNCTIONS)]
            raise self.error(unknown("name", self.word[:30], names), UnknownName)
        else:
            raise self.expected("a number, a terminal, a function or '('")
        self.nesting -= 1
        return tokens

    def negation(self) -> list[Token]:
        self.nodes += 1
        return ["neg", *self.factor()]

    def number(self, sign: float) -> list[Token]:
        value = sign * float(self.word) + 0.0  # The sum turns -0 into 0.
        if not math.isfinite(value):
            raise self.error("the number is too large")
        return [self.node(value)]

    def call(self) -> list[Token]:
        name, arity = self.word, FUNCTIONS[self.word].arity
        context = f" ({name} takes {arity} {'argument' if arity == 1 else 'arguments'})"
        tokens = [self.node(name)]
        for separator in "(" + "," * (arity - 1):
            self.take(separator, context)
            tokens += self.chain()
        self.take(")", context)
        return tokens
