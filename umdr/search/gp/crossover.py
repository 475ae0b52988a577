"""The thesis' four crossovers. Each makes one child, no deeper than `max_depth` if its parents are not."""

from collections.abc import Callable
from random import Random

from umdr.expressions import ARITY, Expression, Token, subtree_end
from umdr.search.gp.trees import children, depths, grafted, height, subtree

Crossover = Callable[[Expression, Expression, int, Random], Expression]


def swap_subtree(mother: Expression, father: Expression, max_depth: int, rng: Random) -> Expression:
    """Any subtree of the father in place of any of the mother."""
    levels = depths(mother)
    while True:  # A leaf always fits, and at least every few nodes is one.
        cut, branch = rng.randrange(len(mother)), subtree(father, rng.randrange(len(father)))
        if levels[cut] + height(branch) <= max_depth:
            return grafted(mother, cut, branch)


def uniform(mother: Expression, father: Expression, max_depth: int, rng: Random) -> Expression:
    """Where the shapes agree each node comes from either parent, and where they part each subtree does."""
    child: list[Token] = []
    a = b = 0
    while a < len(mother):
        if ARITY.get(mother[a]) == ARITY.get(father[b]):
            next_a, next_b = a + 1, b + 1
        else:
            next_a, next_b = subtree_end(mother, a), subtree_end(father, b)
        child += mother[a:next_a] if rng.random() < 0.5 else father[b:next_b]
        a, b = next_a, next_b
    return tuple(child)


def context_preserving(mother: Expression, father: Expression, max_depth: int, rng: Random) -> Expression:
    """The father's subtree in place of the mother's that has the same path from the root."""
    shared = [(0, 0)]
    for a, b in shared:
        shared += zip(children(mother, a), children(father, b), strict=False)
    a, b = rng.choice(shared[1:] or shared)
    return grafted(mother, a, subtree(father, b))


def size_fair(mother: Expression, father: Expression, max_depth: int, rng: Random) -> Expression:
    """Langdon's: the new subtree has at most 2s + 1 nodes, and on average the s of the one it replaces."""
    cut = rng.randrange(len(mother))
    size, room = subtree_end(mother, cut) - cut, max_depth - depths(mother)[cut]
    smaller: list[tuple[int, int]] = []
    equal: list[tuple[int, int]] = []
    larger: list[tuple[int, int]] = []
    stack: list[tuple[int, int]] = []
    for start in range(len(father) - 1, -1, -1):
        length, tall = 1, 0
        for _ in range(ARITY.get(father[start], 0)):
            below, below_tall = stack.pop()
            length, tall = length + below, max(tall, below_tall + 1)
        stack.append((length, tall))
        if length <= 2 * size + 1 and tall <= room:
            (smaller if length < size else larger if length > size else equal).append((start, length))
    if not (smaller and larger) or (equal and rng.random() < 1 / size):
        pool = equal or smaller
    else:
        loss = size - sum(length for _, length in smaller) / len(smaller)
        gain = sum(length for _, length in larger) / len(larger) - size
        pool = larger if rng.random() < loss / (loss + gain) else smaller
    start, length = rng.choice(pool)
    return grafted(mother, cut, father[start : start + length])


CROSSOVERS: tuple[Crossover, ...] = (swap_subtree, uniform, context_preserving, size_fair)
