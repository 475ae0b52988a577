"""Random trees, and their shapes. A tree is an expression: a flat tuple in prefix order."""

from dataclasses import dataclass
from random import Random

from umdr.expressions import ARITY, Expression, Token, subtree_end

Genome = tuple[Expression, ...]


@dataclass(frozen=True)
class Primitives:
    """What trees are made of. The root is at depth 0. `constants` is the range of random ones, if any."""

    terminals: tuple[Token, ...]
    functions: tuple[str, ...]
    max_depth: int
    constants: tuple[float, float] | None = None
    first_depth: int | None = None  # The limit in a first population, if it is lower.

    def leaf(self, rng: Random) -> Token:
        """A random terminal or constant. Constants together are as likely as one terminal."""
        pick = int(rng.random() * (len(self.terminals) + (self.constants is not None)))
        if self.constants and pick == len(self.terminals):
            return rounded(rng.uniform(*self.constants))
        return self.terminals[pick]

    def tree(self, rng: Random, depth: int, full: bool = False, least: int = 0) -> Expression:
        """A tree with leaves from depth `least` to `depth`; all at `depth` if `full`."""
        leaf_odds = len(self.terminals) / (len(self.terminals) + len(self.functions))
        tokens: list[Token] = []
        pending = [0]
        while pending:
            level = pending.pop()
            if level >= depth or (not full and level >= least and rng.random() < leaf_odds):
                tokens.append(self.leaf(rng))
            else:
                function = rng.choice(self.functions)
                tokens.append(function)
                pending += [level + 1] * ARITY[function]
        return tuple(tokens)

    def ramped(self, rng: Random) -> Expression:
        """Ramped half-and-half: any depth up to a first population's limit, and full or grown with even odds."""
        deepest = min(self.max_depth, self.first_depth or self.max_depth)
        return self.tree(rng, rng.randint(min(1, deepest), deepest), full=rng.random() < 0.5, least=1)


def rounded(constant: float) -> float:
    """Three significant digits, which keeps rules readable."""
    return float(f"{constant:.3g}") + 0.0


def depths(tree: Expression) -> list[int]:
    """The depth of each node."""
    found, pending = [], [0]
    for token in tree:
        level = pending.pop()
        found.append(level)
        if token in ARITY:
            pending += [level + 1] * ARITY[token]
    return found


def height(tree: Expression) -> int:
    """The depth of the deepest node."""
    return max(depths(tree))


def subtree(tree: Expression, start: int) -> Expression:
    """The node at `start` with all below it."""
    return tree[start : subtree_end(tree, start)]


def grafted(tree: Expression, start: int, branch: Expression) -> Expression:
    """`tree` with `branch` in place of the subtree at `start`."""
    return tree[:start] + branch + tree[subtree_end(tree, start) :]


def children(tree: Expression, start: int) -> list[int]:
    """Where the operands of the node at `start` begin."""
    found = [start + 1] if tree[start] in ARITY else []
    for _ in range(ARITY.get(tree[start], 0) - 1):
        found.append(subtree_end(tree, found[-1]))
    return found
