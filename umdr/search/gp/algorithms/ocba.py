"""Optimal computing budget allocation (Chen et al.): finding the best of some genomes with few cases."""

from collections.abc import Iterator, Sequence

import numpy as np

from umdr.search.gp.task import Task
from umdr.search.gp.trees import Genome
from umdr.support import Floats

_FIRST_ROUNDS = 5


def shares(means: Floats, deviations: Floats) -> Floats:
    """The split of samples that makes it likeliest that the lowest mean is truly the lowest."""
    best, deviations = means.argmin(), np.maximum(deviations, 1e-12)
    ratios = (deviations / np.maximum(means - means[best], 0.05 * deviations)) ** 2
    ratios[best] = 0
    ratios[best] = deviations[best] * np.sqrt(((ratios / deviations) ** 2).sum()) or 1.0
    return ratios / ratios.sum()


def leaders(task: Task, genomes: Sequence[Genome], first: int, samples: int) -> Iterator[tuple[float, Genome]]:
    """The best score so far, relative to the reference's, and its genome, until `samples` are spent.

    Each genome's kth sample has the same cases, from `first` on, so that the noise cancels.
    """
    most = max(1, task.cases // task.sample)
    seen: list[list[float]] = [[] for _ in genomes]
    base: list[float] = []
    wanted = np.full(len(genomes), min(_FIRST_ROUNDS, most))
    while (counts := np.array(list(map(len, seen)))).sum() < samples and (wanted > counts).any():
        for number in range(counts[wanted > counts].min(), wanted.max()):
            which = [k for k, own in enumerate(seen) if len(own) == number < wanted[k]]
            cases = (first + number * task.sample + np.arange(task.sample)) % task.cases
            batch = [genomes[k] for k in which] + ([task.reference] if number == len(base) else [])
            totals = task.scores(batch, cases).sum(axis=1).clip(max=1e100).tolist() if batch else []
            base += totals[len(which) :]
            for k, total in zip(which, totals, strict=False):
                seen[k].append(total - base[number])
        means, counts = np.array(list(map(np.mean, seen))), np.array(list(map(len, seen)))
        yield float(np.sign(np.mean(base)) + means.min() / (abs(np.mean(base)) or 1.0)), genomes[int(means.argmin())]
        split = shares(means, np.array(list(map(np.std, seen))))
        wanted = np.minimum(np.ceil(split * (counts.sum() + len(genomes))), counts + 10).clip(max=most).astype(int)
