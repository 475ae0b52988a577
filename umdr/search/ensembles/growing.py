"""Ensembles whose members are evolved for them: BagGP, BoostGP and cooperative coevolution."""

from collections.abc import Callable, Iterator, Sequence
from random import Random

import numpy as np

from umdr.policies import Policy
from umdr.search.evolution.rule_task import RuleTask
from umdr.support import Floats, Ints

Evolver = Callable[[Ints], Policy]  # A rule for the instances at these positions.
Scorer = Callable[[Sequence[Policy]], Floats]  # Policies × instances.
Grown = Iterator[tuple[list[Policy], list[float]]]  # The members so far, and their confidences.

_SUBPOPULATION = 30


def bagged(evolve: Evolver, instances: int, sample: int, size: int, rng: np.random.Generator) -> Grown:
    """Each member trains on its own `sample` of the instances, drawn with replacement."""
    members = []
    for _ in range(size):
        members.append(evolve(rng.integers(instances, size=sample)))
        yield members, [1.0] * len(members)


def boosted(evolve: Evolver, scored: Scorer, instances: int, size: int, rng: np.random.Generator) -> Grown:
    """AdaBoost.R2 with linear loss: each member trains on instances drawn by how badly the others did."""
    members, confidences, odds = [], [], np.full(instances, 1 / instances)
    for k in range(size):
        members.append(evolve(rng.choice(instances, instances, p=odds) if k else np.arange(instances)))
        loss = scored(members[-1:])[0]
        loss /= loss.max() or 1.0
        # Scores are never near 0 on all instances, so unlike a regression it does not stop at a loss of ½.
        mean = float(np.clip(odds @ loss, 1e-6, 0.499))
        beta = mean / (1 - mean)
        confidences.append(float(np.log(1 / beta)))
        odds = odds * beta ** (1 - loss)
        odds /= odds.sum()
        yield members, confidences


def coevolved(
    task: RuleTask, totals: Callable[[Sequence[list[Policy]]], Floats], size: int, evaluations: float, rng: Random
) -> Grown:
    """A subpopulation for each member, whose rules are scored together with the others' best."""
    breeder, spent = task.breeder, 0
    groups = [rng.sample(breeder.population(4 * _SUBPOPULATION, rng), _SUBPOPULATION) for _ in range(size)]
    while spent < evaluations:
        for k, group in enumerate(groups):
            parents = [group[min(rng.choices(range(len(group)), k=3))] for _ in range(4 * _SUBPOPULATION)]
            children = [breeder.child(a, b, rng) for a, b in zip(parents[::2], parents[1::2], strict=True)]
            entrants, best = list(dict.fromkeys(group + children)), [task.policy(own[0]) for own in groups]
            reached = totals([[*best[:k], task.policy(genome), *best[k + 1 :]] for genome in entrants])
            groups[k] = [entrants[place] for place in reached.argsort(kind="stable")[:_SUBPOPULATION]]
            spent += len(entrants)
            yield [task.result(own[0]) for own in groups], [1.0] * size
