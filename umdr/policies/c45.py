"""Quinlan's C4.5 decision tree for numeric features, as a scikit-learn classifier."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, xlogy
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from umdr.support import Floats, Ints, number, whole_number

_DEEPEST = 100


class Node(TypedDict, total=False):
    """A leaf has only `counts`, by class. A split sends a case to `low` if its `feature` is at most the `threshold`."""

    counts: list[float]
    feature: int
    threshold: float
    low: "Node"
    high: "Node"


def _information(counts: Floats) -> Floats:
    """The entropy in bits of counts along the last axis, times their sum."""
    return (xlogy(total := counts.sum(axis=-1), total) - xlogy(counts, counts).sum(axis=-1)) / np.log(2)


def best_cut(values: Floats, classes: Floats, least: int) -> tuple[float, float, float] | None:
    """The gain, gain ratio and threshold of one feature's best cut. `classes` is one-hot.

    As in release 8, the gain is charged for the choice among thresholds.
    """
    order, count = values.argsort(kind="stable"), len(values)
    values, low, sizes = values[order], classes[order].cumsum(axis=0)[:-1], np.arange(1, count)
    cuts = np.flatnonzero((values[1:] > values[:-1]) & (np.minimum(sizes, count - sizes) >= least))
    if not len(cuts):
        return None
    total = classes.sum(axis=0)
    gains = _information(total) - _information(low[cuts]) - _information(total - low[cuts]) - np.log2(len(cuts))
    cut = cuts[gains.argmax()]
    return gains.max() / count, gains.max() / _information(np.array([cut + 1.0, count - cut - 1])), values[cut]


def expected_errors(counts: Sequence[float], confidence: float) -> float:
    """Of a leaf: its cases times the upper confidence limit of its error rate."""
    total, wrong = sum(counts), sum(counts) - max(counts)
    return total * betaincinv(wrong + 1, total - wrong, 1 - confidence) if total else 0.0


class C45(ClassifierMixin, BaseEstimator):
    """Splits by gain ratio among the cuts of at least average gain, and prunes by a confidence bound.

    Args:
        confidence: the lower it is, the more is pruned.
        min_cases: the fewest cases on each side of a split.
    """

    def __init__(self, confidence: float = 0.25, min_cases: int = 2) -> None:
        self.confidence, self.min_cases = confidence, min_cases

    def fit(self, X: ArrayLike, y: ArrayLike) -> "C45":
        """Grow and prune the tree on the cases × features `X` with the classes `y`, and return this classifier."""
        cases, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        number("confidence", self.confidence, 1e-9, 1)
        whole_number("min_cases", self.min_cases)
        self.classes_, labels = np.unique(y, return_inverse=True)
        classes = np.eye(len(self.classes_))[labels]
        self.tree_ = self._pruned(self._grown(cases, classes, _DEEPEST), cases, classes)[0]
        return self

    def _grown(self, X: Floats, classes: Floats, depth: int) -> Node:
        node: Node = {"counts": classes.sum(axis=0).tolist()}
        if max(node["counts"]) == len(X) or not depth:
            return node
        found = {k: best_cut(X[:, k], classes, self.min_cases) for k in range(X.shape[1])}
        cuts = {k: cut for k, cut in found.items() if cut and cut[0] > 1e-12}
        if not cuts:
            return node
        average = np.mean([cut[0] for cut in cuts.values()])
        feature = max((k for k in cuts if cuts[k][0] >= average - 1e-12), key=lambda k: cuts[k][1])
        is_low = X[:, feature] <= cuts[feature][2]
        low, high = (self._grown(X[rows], classes[rows], depth - 1) for rows in (is_low, ~is_low))
        return node | {"feature": feature, "threshold": float(cuts[feature][2]), "low": low, "high": high}

    def _pruned(self, node: Node, X: Floats, classes: Floats, cuts: bool = True) -> tuple[Node, float]:
        """The best of the node, a leaf and its larger branch, with the errors expected on these cases."""
        leaf: Node = {"counts": classes.sum(axis=0).tolist()}
        as_leaf = expected_errors(leaf["counts"], self.confidence)
        if "feature" not in node or not len(X):
            return leaf, as_leaf
        is_low = X[:, node["feature"]] <= node["threshold"]
        low, low_errors = self._pruned(node["low"], X[is_low], classes[is_low], cuts)
        high, high_errors = self._pruned(node["high"], X[~is_low], classes[~is_low], cuts)
        whole, errors = node | leaf | {"low": low, "high": high}, low_errors + high_errors
        if not cuts:
            return whole, errors
        larger = low if is_low.mean() >= 0.5 else high
        as_branch = self._pruned(larger, X, classes, cuts=False)[1]
        if as_leaf <= min(errors, as_branch) + 0.1:
            return leaf, as_leaf
        return self._pruned(larger, X, classes) if as_branch <= errors + 0.1 else (whole, errors)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Cases × classes: the shares of the training cases in each case's leaf."""
        check_is_fitted(self)
        cases = validate_data(self, X, dtype=np.float64, reset=False)
        counts = np.empty((len(cases), len(self.classes_)))
        for row, values in enumerate(cases.tolist()):
            node = self.tree_
            while "feature" in node:
                node = node["low"] if values[node["feature"]] <= node["threshold"] else node["high"]
            counts[row] = node["counts"]
        return counts / counts.sum(axis=1, keepdims=True)

    def predict(self, X: ArrayLike) -> Ints:
        """The commonest class in each case's leaf."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def text(self, feature_names: Sequence[str] | None = None) -> str:
        """The tree, with each leaf's class, cases and errors."""
        check_is_fitted(self)
        names = getattr(self, "feature_names_in_", None) if feature_names is None else feature_names

        def lines(node: Node, indent: str) -> str:
            if "feature" not in node:
                counts = node["counts"]
                return f" {self.classes_[np.argmax(counts)]} ({sum(counts):g}/{sum(counts) - max(counts):g})"
            name = f"x{node['feature']}" if names is None else names[node["feature"]]
            sides = ("<=", node["low"]), (">", node["high"])
            return "".join(
                f"\n{indent}{name} {sign} {node['threshold']:.4g}:{lines(side, indent + '|   ')}"
                for sign, side in sides
            )

        return lines(self.tree_, "").strip()

    def __str__(self) -> str:
        return self.text() if hasattr(self, "tree_") else repr(self)
