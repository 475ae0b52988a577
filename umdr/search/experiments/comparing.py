"""Paired tests between an experiment's methods.

With one seed, all methods meet the same instances and the same random events, so their scores come in pairs.
"""

import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from umdr.support import Floats, Ints

_MOST_COMPARED = 40  # Pairs grow with the square of the methods.
_EXPLODED, _ROUNDING = 1e200, 1e-12


class Scores(NamedTuple):
    """A method's results on one set and criterion: a total for each seed, and seeds × instances."""

    totals: Floats
    by_instance: Floats


class Comparison(NamedTuple):
    """A test on `pairs` pairs of scores, one for each of the "seeds" or "instances" that it is `over`."""

    better: str
    worse: str
    p: float
    over: str
    pairs: int


def holm(p_values: Sequence[float]) -> Floats:
    """Holm's correction for making all these comparisons."""
    order, corrected = np.argsort(p_values), np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected


def compare(methods: Mapping[str, Scores], fixed: Collection[str], originals: Ints) -> Iterator[Comparison]:
    """Each pair of methods, or with many methods, the one with the best median against the rest.

    A pair is tested over seeds if either's scores depend on the seed. It is tested over instances unless a search's
    scores do, since that test would take the search's luck for its merit.

    Args:
        fixed: the methods that are fixed policies.
        originals: for each instance, the position of the first one that is equal to it.
    """
    scores = {name: Scores(*(part.clip(max=_EXPLODED) for part in own)) for name, own in methods.items()}
    varying = {name for name, own in scores.items() if _differences(own.by_instance, own.by_instance[0]).any()}
    means = {name: own.by_instance.mean(axis=0) for name, own in scores.items()}
    ranked = sorted(scores, key=lambda name: np.median(scores[name].totals))
    most = None if len(ranked) <= _MOST_COMPARED else len(ranked) - 1
    for one, other in itertools.islice(itertools.combinations(ranked, 2), most):
        if seeded := varying & {one, other}:
            yield _signed_rank(one, other, "seeds", _differences(scores[one].totals, scores[other].totals))
        if seeded <= set(fixed):
            counts = _is_evidence(means[one], means[other], originals)
            if counts.sum() > 1:
                yield _signed_rank(one, other, "instances", _differences(means[one], means[other])[counts])


def _differences(one: Floats, other: Floats) -> Floats:
    """Without those that come from rounding, which a rank test would count like any other."""
    return np.where(np.isclose(one, other, rtol=_ROUNDING, atol=0), 0.0, one - other)


def _is_evidence(one: Floats, other: Floats, originals: Ints) -> NDArray[np.bool_]:
    """Which instances count. Replications do only if random events tell them apart."""
    differs = (one != one[originals]) | (other != other[originals])
    return (originals == np.arange(len(originals))) | np.isin(originals, originals[differs])


def _signed_rank(one: str, other: str, over: str, differences: Floats) -> Comparison:
    """Wilcoxon's two-sided test. The better method is the one that the ranks favour."""
    from scipy import stats

    unequal = differences[differences != 0]
    if np.sign(unequal) @ stats.rankdata(abs(unequal)) > 0:
        one, other = other, one
    p = float(stats.wilcoxon(differences).pvalue) if len(unequal) else 1.0
    return Comparison(one, other, p, over, len(differences))
