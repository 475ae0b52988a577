"""Cheap guesses of a genome's fitness: that of its nearest neighbour, by behaviour or by shape."""

from collections.abc import Sequence

import numpy as np

from umdr.expressions import ARITY, Token, subtree_end
from umdr.jit import kernel
from umdr.search.gp.trees import Genome
from umdr.support import Floats, Ints


def nearest_by_behaviour(new: Ints, known: Ints) -> Ints:
    """For each row of `new`, the first row of `known` at the least Euclidean distance."""
    a, b = new.astype(np.float32), known.astype(np.float32)  # Sums of small whole numbers stay exact.
    return ((b * b).sum(axis=1) - 2 * a @ b.T).argmin(axis=1)


def shape_distances(new: Sequence[Genome], known: Sequence[Genome]) -> Floats:
    """Moraglio and Poli's structural Hamming distance (SHD), summed over the genomes' trees."""
    labels: dict[Token, int] = {}
    rows: list[tuple[int, int, int, float]] = []
    firsts = [0]
    for genome in (*new, *known):
        for tree in genome:
            weights, first = [1.0], len(rows)
            for place, token in enumerate(tree):
                arity, weight = ARITY.get(token, 0), weights.pop()
                rows.append((labels.setdefault(token, len(labels)), arity, first + subtree_end(tree, place), weight))
                weights += [weight / (arity + 1)] * arity
        firsts.append(len(rows))
    out = np.zeros((len(new), len(known)))
    _add_distances(np.array(rows), np.array(firsts), out)
    return out


@kernel
def _add_distances(nodes: Floats, firsts: Ints, out: Floats) -> None:
    """A row of `nodes` has a label, an arity, the end of the subtree and a weight. Genomes begin at `firsts`."""
    for one in range(out.shape[0]):
        for other in range(out.shape[1]):
            a, b = firsts[one], firsts[out.shape[0] + other]
            while a < firsts[one + 1]:
                if nodes[a, 1] == nodes[b, 1]:
                    out[one, other] += (nodes[a, 0] != nodes[b, 0]) * nodes[a, 3] / (nodes[a, 1] + 1)
                    a, b = a + 1, b + 1
                else:
                    out[one, other] += nodes[a, 3]
                    a, b = int(nodes[a, 2]), int(nodes[b, 2])
