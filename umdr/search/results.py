"""What `evolve` returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from umdr import plots
from umdr.policies import Policy
from umdr.policies.dispatching import evaluate
from umdr.search.front import Front

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Step(NamedTuple):
    """A moment of a search: the rules and the runs of them so far, and the best rule with its score."""

    evaluations: int
    seconds: float
    score: float
    simulations: int
    policy: Policy


class Sized(NamedTuple):
    """A rule's number of nodes, and its mean score in training."""

    size: int
    score: float
    policy: Policy


@dataclass(frozen=True)
class Evolution:
    """The best `policy` found, and the `history` of the search. Ctrl-C makes it `interrupted`.

    `front` is there for several criteria. `sizes` trades size against score, from the smallest rule up.
    """

    policy: Policy
    history: list[Step] = field(repr=False)
    interrupted: bool = False
    front: Front | None = None
    sizes: list[Sized] = field(default_factory=list, repr=False)
    details: dict[str, Any] = field(default_factory=dict, repr=False)

    def plot(self, train: Any, unseen: Any, criterion: Any = None) -> "Figure":
        """How the best rule so far does on these two sets, relative to the first rule."""
        steps = [self.history[k] for k in np.unique(np.linspace(0, len(self.history) - 1, 40).astype(int))]
        lines = {}
        for name, instances in ("training", train), ("unseen", unseen):
            totals = evaluate([step.policy for step in steps], instances, criterion).sum(axis=1)
            lines[name] = [step.evaluations for step in steps], totals / (totals[0] or 1.0)
        return plots.curves(lines, "evaluations", "score, relative to the first rule")
