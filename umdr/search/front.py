"""Policies that trade several criteria against each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from umdr import plots
from umdr.files.documents import PathLike, load_document, naming, save_document
from umdr.policies import Policy
from umdr.policies.loading import from_description
from umdr.problem.arguments import Floats, float_array, number, one_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_EXACT = 6  # Beyond this many criteria an exact hypervolume can take minutes.


@dataclass(frozen=True, eq=False, repr=False)
class Front:
    """`scores` is policies × criteria: the mean normalised value on the training instances."""

    criteria: Sequence[str]
    policies: Sequence[Policy]
    scores: Floats

    def __post_init__(self) -> None:
        object.__setattr__(self, "scores", float_array("scores", self.scores))
        if self.scores.shape != (len(self.policies), len(self.criteria)):
            raise ValueError(f"scores must be policies × criteria; its shape is {self.scores.shape}")

    def _vector(self, given: Mapping[str, float], default: float) -> Floats:
        values = dict.fromkeys(self.criteria, default)
        values |= {one_of("criterion", name, self.criteria): number(name, value) for name, value in given.items()}
        return np.array(list(values.values()))

    def choose(self, weights: Mapping[str, float] | None = None, at_most: Mapping[str, float] | None = None) -> Policy:
        """The policy with the least weighted sum of scores, each relative to the front's best, within limits."""
        is_allowed = (self.scores <= self._vector(at_most or {}, np.inf)).all(axis=1)
        if not is_allowed.any():
            raise ValueError(f"no policy of the front keeps to {dict(at_most or {})}")
        best = self.scores.min(axis=0)
        relative = self.scores / np.where(best > 0, best, np.maximum(self.scores.max(axis=0), 1e-300))
        return self.policies[
            int(np.where(is_allowed, relative @ self._vector(weights or {}, not weights), np.inf).argmin())
        ]

    def hypervolume(self, reference: Sequence[float] | None = None) -> float:
        """Up to `reference`, by default 1.1 × the worst scores. With over six criteria it is an estimate."""
        import moocore

        corner = 1.1 * self.scores.max(axis=0) if reference is None else reference
        measure = moocore.hypervolume if len(self.criteria) <= _MOST_EXACT else moocore.hv_approx
        return float(measure(self.scores, ref=corner))

    def correlations(self) -> Floats:
        """Criteria × criteria: Spearman's coefficient over the front. Below 0, the two conflict."""
        from scipy.stats import rankdata

        with np.errstate(all="ignore"):
            return np.corrcoef(rankdata(self.scores, axis=0).T)

    def plot(self) -> "Figure":
        """Each pair of criteria, with its correlation."""
        return plots.pairs(self.scores, self.criteria, self.correlations())

    def save(self, path: PathLike) -> None:
        policies = [policy._describe() for policy in self.policies]
        save_document(
            path, "front", {"criteria": list(self.criteria), "scores": self.scores.tolist(), "policies": policies}
        )

    @staticmethod
    def load(path: PathLike) -> "Front":
        with naming(path):
            content = load_document(path, "front")
            content["policies"] = list(map(from_description, content.get("policies", ())))
            return Front(**content)

    def __len__(self) -> int:
        return len(self.policies)

    def __repr__(self) -> str:
        return f"Front({len(self)} policies for {', '.join(self.criteria)})"
