"""Trying the manual rules in turn, to find the best for an instance or to start a search."""

import contextlib
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from umdr.engine import Simulation
from umdr.policies import catalogue
from umdr.policies.rules.manual import MANUAL_RULES
from umdr.policies.runnable import runnable
from umdr.problem import Instance, Objective, mix_of
from umdr.support import OutOfTime, deadline, work_clock

# These go first, so that the others can be cut short.
_USUAL_WINNERS = ("atc", "min-min", "atcs", "sufferage", "covert", "edd", "mct", "wspt")
PROMISING_FIRST = (*_USUAL_WINNERS, *(name for name in MANUAL_RULES if name not in _USUAL_WINNERS))


class Baseline(NamedTuple):
    """The best rule's title and score, and how many rules were tried."""

    title: str
    score: float
    tried: int


def run_rules(names: Iterable[str], start: Simulation, until: float) -> Iterator[tuple[str, Simulation]]:
    """Each rule's name with a fork of `start` that it has finished, until that moment on the `work_clock`."""
    with contextlib.suppress(OutOfTime):
        for name in names:
            with deadline(until):
                runnable(catalogue.policy(name)).finish(run := start.fork())
            yield name, run


def best_manual_rule(instance: Instance, criterion: Objective, seed: int, time_limit: float) -> Baseline:
    """Of the rules that finish within `time_limit` in all. With none, the score is `inf`."""
    start, best = Simulation.of([instance], mix_of(criterion, [instance]), seed=seed), Baseline("", math.inf, 0)
    for name, run in run_rules(PROMISING_FIRST, start, work_clock() + time_limit):
        best = best._replace(tried=best.tried + 1)
        if (score := float(run.scores()[0])) < best.score:
            best = Baseline(MANUAL_RULES[name].title, score, best.tried)
            start.give_up_at(max(score, 1e-300))  # The next rules' forks inherit it.
    return best
