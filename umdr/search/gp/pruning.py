"""Ever smaller genomes, by cutting what matters least."""

from collections.abc import Iterator

import numpy as np

from umdr.search.gp.task import Task, size_of
from umdr.search.gp.trees import Genome, children, grafted, subtree

_SCREENING_CASES, _FINALISTS = 100, 4


def _cuts(genome: Genome) -> list[Genome]:
    """Each function replaced by one of its operands."""
    found = []
    for k, tree in enumerate(genome):
        for place in range(len(tree)):
            cut = [grafted(tree, place, subtree(tree, child)) for child in children(tree, place)]
            found += [(*genome[:k], own, *genome[k + 1 :]) for own in cut]
    return list(dict.fromkeys(found))


def prunings(task: Task, genome: Genome, cases: int) -> Iterator[tuple[float, Genome]]:
    """The genome and then smaller and smaller ones, each after its mean score on the first `cases`."""
    every, few = np.arange(cases), np.arange(min(cases, _SCREENING_CASES, task.sample))
    score = float(task.scores([genome], every).mean())
    yield score, genome
    while options := _cuts(genome):
        saved = size_of(genome) - np.array(list(map(size_of, options)))
        *rough, own = task.scores([*options, genome], few).mean(axis=1)
        order = np.lexsort((-saved, abs(np.array(rough) - own) / saved))[:_FINALISTS]
        exact = task.scores([options[k] for k in order], every).mean(axis=1)
        winner = ((exact - score) / saved[order]).argmin()
        genome, score = options[order[winner]], float(exact[winner])
        yield score, genome
