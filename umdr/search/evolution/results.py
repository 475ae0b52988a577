"""What `evolve` returns."""

import textwrap
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from umdr import plots
from umdr.policies import Policy
from umdr.policies.shop_model import as_cases
from umdr.problem import Case, Cases, Objective
from umdr.search.evolution.front import Front
from umdr.search.evolution.goals import Goal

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
    """What `evolve` found.

    Attributes:
        policy: the best one; for several criteria, a compromise from the front.
        history: a `Step` for each batch of rules.
        interrupted: whether Ctrl-C ended the search.
        front: the policies that trade several criteria against each other, if there were several.
        sizes: cut-down forms of the best rule, which trade size against score, from the smallest up.
        details: measurements of the algorithm itself, such as a surrogate's "rank_errors".
        goal: what was minimised.
    """

    policy: Policy
    history: list[Step] = field(repr=False)
    interrupted: bool = False
    front: Front | None = None
    sizes: list[Sized] = field(default_factory=list, repr=False)
    details: dict[str, object] = field(default_factory=dict, repr=False)
    goal: Goal = field(kw_only=True, repr=False)

    def plot(self, train: Case | Cases, unseen: Case | Cases, criterion: Objective = None) -> "Figure":
        """Draw how the best rule so far does as the search goes on.

        Args:
            train, unseen: two sets of instances, which get a line each.
            criterion: what to score. Default: what was evolved, or a front's first criterion.

        Returns:
            A Matplotlib figure. Scores are relative to the first rule's, unless that is 0 or some are negative.
        """
        goal = self.goal if criterion is None else Goal(criterion, self.goal.timing)
        steps = [self.history[k] for k in np.unique(np.linspace(0, len(self.history) - 1, 40).astype(int))]
        policies, evaluations = [step.policy for step in steps], [step.evaluations for step in steps]
        means = {
            name: goal.scores(policies, as_cases(given)).mean(axis=1)
            for name, given in (("training", train), ("unseen", unseen))
        }
        is_relative = all(0 < own[0] < np.inf and own.min() >= 0 for own in means.values())
        lines = {name: (evaluations, own / own[0] if is_relative else own) for name, own in means.items()}
        scale = "relative to the first rule" if is_relative else "mean over the instances"
        return plots.curves(lines, "evaluations", f"{textwrap.fill(str(goal), 50)},\n{scale}")
