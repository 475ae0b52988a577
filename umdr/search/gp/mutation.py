"""The thesis' seven mutations, and some that take small steps.

One that finds no node to act on leaves the tree as it is."""

from collections.abc import Callable
from random import Random

from umdr.expressions import ARITY, Expression, Token
from umdr.search.gp.trees import Primitives, children, depths, grafted, height, rounded, subtree

Mutation = Callable[[Expression, Primitives, Random], Expression]

_COMPLEMENTS: dict[Token, str] = {"+": "-", "-": "+", "*": "/", "/": "*", "min": "max", "max": "min"}


def _any(tree: Expression, rng: Random, suits: Callable[[Token], bool]) -> int | None:
    places = [place for place, token in enumerate(tree) if suits(token)]
    return rng.choice(places) if places else None


def _relabelled(tree: Expression, place: int, token: Token) -> Expression:
    return (*tree[:place], token, *tree[place + 1 :])


def new_subtree(tree: Expression, primitives: Primitives, rng: Random) -> Expression:
    """A subtree becomes a random one."""
    place = rng.randrange(len(tree))
    return grafted(tree, place, primitives.tree(rng, primitives.max_depth - depths(tree)[place], least=1))


def gauss(tree: Expression, primitives: Primitives, rng: Random) -> Expression:
    """Normal noise on a constant, in proportion to its size."""
    place = _any(tree, rng, lambda token: isinstance(token, float))
    if place is None:
        return tree
    value = float(tree[place])
    return _relabelled(tree, place, rounded(rng.gauss(value, 0.3 * abs(value) or 0.1)))


def hoist(tree: Expression, primitives: Primitives, rng: Random) -> Expression:
    """A subtree becomes the whole tree."""
    return subtree(tree, rng.randrange(1, len(tree))) if len(tree) > 1 else tree


def complement(tree: Expression, primitives: Primitives, rng: Random) -> Expression:
    """A function becomes its opposite."""
    place = _any(tree, rng, lambda token: _COMPLEMENTS.get(token) in primitives.functions)
    return tree if place is None else _relabelled(tree, place, _COMPLEMENTS[tree[place]])


def replace_node(tree: Expression, primitives: Primitives, rng: Random) -> Expression:
    """A node becomes any primitive with as many operands."""
    place = rng.randrange(len(tree))
    if tree[place] not in ARITY:
        return _relabelled(tree, place, primitives.leaf(rng))
    alike = [function for function in primitives.functions if ARITY[function] == ARITY[tree[place]]]
    return _relabelled(tree, place, rng.choice(alike or [tree[place]]))


def permute(tree: Expression, primitives: Primitives, rng: Random) -> Expression:
    """A function's operands change places."""
    place = _any(tree, rng, lambda token: ARITY.get(token, 0) > 1)
    if place is None:
        return tree
    operands = [subtree(tree, child) for child in children(tree, place)]
    turn = rng.randrange(1, len(operands))
    return grafted(tree, place, sum(operands[turn:] + operands[:turn], (tree[place],)))


def shrink(tree: Expression, primitives: Primitives, rng: Random) -> Expression:
    """A subtree becomes a leaf."""
    place = _any(tree, rng, lambda token: token in ARITY)
    return tree if place is None else grafted(tree, place, (primitives.leaf(rng),))


def _if_shallow(tree: Expression, changed: Expression, primitives: Primitives) -> Expression:
    return changed if height(changed) <= primitives.max_depth else tree


def add_term(tree: Expression, primitives: Primitives, rng: Random) -> Expression:
    """A subtree gains a small multiple of a small new one, which changes its behaviour only a little."""
    place, factor = rng.randrange(len(tree)), rounded(rng.choice((-1, 1)) * 10 ** rng.uniform(-1.7, 0.2))
    own, term = subtree(tree, place), ("*", factor, *primitives.tree(rng, rng.choice((0, 0, 1, 1, 2))))
    branch = ("+", *own, *term) if rng.random() < 0.6 else ("*", *own, "exp", *term)
    return _if_shallow(tree, grafted(tree, place, branch), primitives)


def scale(tree: Expression, primitives: Primitives, rng: Random) -> Expression:
    """A subtree is multiplied by a constant near 1."""
    place = rng.randrange(len(tree))
    branch = ("*", rounded(rng.lognormvariate(0, 0.6)), *subtree(tree, place))
    return _if_shallow(tree, grafted(tree, place, branch), primitives)


def drop(tree: Expression, primitives: Primitives, rng: Random) -> Expression:
    """A function becomes one of its operands."""
    place = _any(tree, rng, lambda token: token in ARITY)
    return tree if place is None else grafted(tree, place, subtree(tree, rng.choice(children(tree, place))))


SMALL_STEPS: tuple[Mutation, ...] = (add_term, add_term, add_term, add_term, gauss, gauss, scale, drop)
MUTATIONS: tuple[Mutation, ...] = (new_subtree, gauss, hoist, complement, replace_node, permute, shrink)
WITHOUT_CONSTANTS = tuple(mutation for mutation in MUTATIONS if mutation is not gauss)
