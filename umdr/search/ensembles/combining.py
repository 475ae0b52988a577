"""Ensembles from a pool of policies: simple ensemble combination (SEC) and ensemble subset search (ESS)."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from random import Random

import numpy as np

from umdr.support import Floats

Members = tuple[int, ...]  # Positions in the pool.
Scorer = Callable[[Sequence[Members]], Floats]  # Ensembles × instances.
Tried = Iterator[tuple[Members, float]]

CONSTRUCTIONS = ("random", "probabilistic", "grow", "grow-destroy", "instance")
_AT_ONCE = 100


def _totals(options: Sequence[Members], score: Scorer) -> list[tuple[Members, float]]:
    return list(zip(options, score(options).sum(axis=1).tolist(), strict=True))


def _best(options: Sequence[Members], score: Scorer) -> Members:
    return min(_totals(options, score), key=lambda own: own[1])[0]


def constructed(construction: str, pool: int, size: int, score: Scorer, rng: Random) -> Tried:
    """Ensembles of `size` with their totals. "random" and "probabilistic" never end."""
    alone = score([(k,) for k in range(pool)]) if construction != "random" else np.zeros((pool, 1))
    if construction in ("random", "probabilistic"):
        odds = 1 / (1 + alone.sum(axis=1).argsort().argsort()) if construction == "probabilistic" else np.ones(pool)
        draws = np.random.default_rng(rng.getrandbits(64))
        for count in itertools.chain([1], itertools.repeat(_AT_ONCE)):
            order = (draws.exponential(size=(count, pool)) / odds).argsort()
            yield from _totals(list(map(tuple, order[:, :size].tolist())), score)
    for first in alone.sum(axis=1).argsort().tolist():
        members: Members = (first,)
        while len(members) < min(pool, size * (2 if construction == "grow-destroy" else 1)):
            others = [k for k in range(pool) if k not in members]
            if construction == "instance":
                worst = (score([members])[0] - alone.min(axis=0)).argmax()
                members += (min(others, key=lambda k: alone[k, worst]),)
            else:
                members = _best([(*members, k) for k in others], score)
        while len(members) > size:
            members = _best(list(itertools.combinations(members, len(members) - 1)), score)
        yield from _totals([members], score)


def subsets(pool: int, size: int | None, score: Scorer) -> Tried:
    """Every subset of `size`, or of any size from the whole down."""
    sizes = [size] if size else range(pool, 0, -1)
    every = (own for count in sizes for own in itertools.combinations(range(pool), count))
    while batch := list(itertools.islice(every, _AT_ONCE)):
        yield from _totals(batch, score)
