"""Policies that trade several criteria against each other."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from umdr import plots
from umdr.files.documents import PathLike, load_document, naming, save_document
from umdr.policies import Policy
from umdr.policies.built_in import description_of, from_description
from umdr.search.gp.readers import field, many, real, text
from umdr.support import Floats, float_array, number, one_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_EXACT = 6  # Beyond this many criteria an exact hypervolume can take minutes.
_WORST = 1e100  # Stands in for the infinite score of a run that exploded.


@dataclass(frozen=True, eq=False, repr=False)
class Front:
    """Policies of which none beats another on all criteria.

    Args:
        criteria: their distinct names.
        policies: at least one.
        scores: policies × criteria, the mean normalised values on the training instances.

    Raises:
        ValueError: if the three do not fit together.
    """

    criteria: Sequence[str]
    policies: Sequence[Policy]
    scores: Floats

    def __post_init__(self) -> None:
        object.__setattr__(self, "scores", float_array("scores", self.scores))
        if self.scores.shape != (len(self.policies), len(self.criteria)):
            raise ValueError(f"scores must be policies × criteria; its shape is {self.scores.shape}")
        if not self.scores.size or np.isnan(self.scores).any():
            raise ValueError("a front needs at least one policy, with a score on each criterion")
        if len(set(self.criteria)) < len(self.criteria):
            raise ValueError(f"the criteria must differ, but are {', '.join(self.criteria)}")

    def _vector(self, given: Mapping[str, float], default: float, least: float) -> Floats:
        values = dict.fromkeys(self.criteria, default)
        for name, value in given.items():
            values[one_of("criterion", name, self.criteria)] = number(name, value, least)
        return np.array(list(values.values()))

    def _magnitudes(self) -> Floats:
        """Each criterion's largest score by size, leaving out exploded runs."""
        return abs(self.scores).max(axis=0, where=self.scores < _WORST, initial=0)

    def choose(self, weights: Mapping[str, float] | None = None, at_most: Mapping[str, float] | None = None) -> Policy:
        """Pick the policy with the least weighted sum of scores, within limits.

        Each score is relative to the front's best, or to its largest by size if the best is not above 0.

        Args:
            weights: by criterion; those left out count for nothing. Default: all alike.
            at_most: the highest score to accept, by criterion.

        Raises:
            ValueError: if a criterion is not the front's, or no policy keeps to the limits.
        """
        is_allowed = (self.scores <= self._vector(at_most or {}, np.inf, -math.inf)).all(axis=1)
        if not is_allowed.any():
            raise ValueError(f"no policy of the front keeps to {dict(at_most or {})}")
        scores = self.scores.clip(max=_WORST)
        units = np.where(scores.min(axis=0) > 0, scores.min(axis=0), self._magnitudes())
        sums = scores / np.where(units > 0, units, 1.0) @ self._vector(weights or {}, 0 if weights else 1, 0)
        return self.policies[int(np.where(is_allowed, sums, np.inf).argmin())]

    def hypervolume(self, reference: Sequence[float] | None = None) -> float:
        """The volume that the front dominates, up to `reference`. With over six criteria it is an estimate.

        By default the reference lies beyond each criterion's worst score by a tenth of its largest by size, which
        is 1.1 × the worst for scores from 0 up. A criterion that is 0 throughout gets 1, and so drops out.
        """
        import moocore

        if reference is None:
            sizes, worst = self._magnitudes(), self.scores.max(axis=0, where=self.scores < _WORST, initial=-_WORST)
            corner = worst + np.where(sizes > 0, 0.1 * sizes, 1.0)
        elif (corner := float_array("reference", reference)).shape not in ((), (len(self.criteria),)):
            raise ValueError(f"reference must have one value for each of {', '.join(self.criteria)}")
        inside = self.scores[(self.scores < corner).all(axis=1)]
        measure = moocore.hypervolume if len(self.criteria) <= _MOST_EXACT else moocore.hv_approx
        return float(measure(inside, ref=corner + np.zeros(len(self.criteria)))) if len(inside) else 0.0

    def correlations(self) -> Floats:
        """Criteria × criteria: Spearman's coefficient over the front. Below 0, the two conflict.

        A criterion that is the same throughout conflicts with nothing, and has 0 with each other one.
        """
        from scipy.stats import rankdata

        found, varies = np.eye(len(self.criteria)), (self.scores != self.scores[0]).any(axis=0)
        if varies.sum() > 1:
            found[np.ix_(varies, varies)] = np.corrcoef(rankdata(self.scores[:, varies], axis=0).T)
        return found

    def plot(self) -> "Figure":
        """Each pair of criteria, with its correlation."""
        return plots.pairs(self.scores, self.criteria, self.correlations())

    def save(self, path: PathLike) -> None:
        """Write the front to the JSON file `path`. A policy with Python code raises `TypeError`."""
        policies = list(map(description_of, self.policies))
        content = {"criteria": list(self.criteria), "scores": self.scores.tolist(), "policies": policies}
        save_document(path, "front", content)

    @staticmethod
    def load(path: PathLike) -> "Front":
        """The front that `save` wrote. Any other file, or a damaged one, raises `ValueError`."""
        with naming(path):
            content = load_document(path, "front")
            with naming("this front is damaged"):
                criteria = field(content, "criteria", many(text, 1))
                policies = field(content, "policies", many(from_description, 1))
                return Front(criteria, policies, float_array("scores", field(content, "scores", many(many(real)))))

    def __len__(self) -> int:
        return len(self.policies)

    def __repr__(self) -> str:
        return f"Front({len(self)} policies for {', '.join(self.criteria)})"
