"""GP for several criteria: NSGA-II, NSGA-III, MOEA/D and HaD-MOEA."""

import math
import time
from functools import cache

import numpy as np

from umdr.search.gp.readers import many, real, row
from umdr.search.gp.task import Search, Task
from umdr.search.gp.trees import Genome
from umdr.support import Floats, Ints

Scores = tuple[float, ...]  # One for each criterion.

METHODS = ("nsga2", "nsga3", "moead", "had-moea")
_NEIGHBOURS, _MOST_REPLACED, _HAD_NEIGHBOURS = 10, 2, 3


@cache
def directions(criteria: int, size: int) -> Floats:
    """The finest even grid of at most `size` weight vectors, with an inner layer where it fits."""
    from pymoo.util.ref_dirs import get_reference_directions

    def layer(room: int, scaling: float) -> Floats:
        parts = max((p for p in range(1, room + 1) if math.comb(p + criteria - 1, p) <= room), default=1)
        return get_reference_directions("das-dennis", criteria, n_partitions=parts, scaling=scaling)

    outer = layer(size, 1.0)
    has_inner = criteria > 5 and size >= len(outer) + criteria
    return np.vstack([outer, layer(size - len(outer), 0.5)]) if has_inner else outer


def by_pymoo(scores: Floats, count: int, weights: Floats | None, seed: int) -> list[int]:
    """The rows that survive in NSGA-II, or with reference directions as `weights`, in NSGA-III."""
    from pymoo.algorithms.moo.nsga3 import ReferenceDirectionSurvival
    from pymoo.core.population import Population
    from pymoo.core.problem import Problem
    from pymoo.operators.survival.rank_and_crowding import RankAndCrowding

    survival = RankAndCrowding() if weights is None else ReferenceDirectionSurvival(weights)
    problem, rng = Problem(n_obj=scores.shape[1]), np.random.default_rng(seed)
    return survival.do(problem, Population.new(F=scores), n_survive=count, random_state=rng, return_indices=True)


def by_harmonic_distance(scores: Floats, count: int) -> Ints:
    """Whole fronts while they fit, and from the next those farthest from their nearest neighbours."""
    import moocore

    ranks = moocore.pareto_rank(scores)
    cut = np.sort(ranks)[count - 1]
    taken, last = np.flatnonzero(ranks < cut), np.flatnonzero(ranks == cut)
    points = scores[np.r_[last, taken]]
    points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-300)
    distances = np.sort(np.linalg.norm(points[: len(last), None] - points, axis=2))[:, 1 : _HAD_NEIGHBOURS + 1]
    crowding = (1 / np.maximum(distances, 1e-300)).sum(axis=1)
    return np.r_[taken, last[crowding.argsort(kind="stable")[: count - len(taken)]]]


class Pareto(Search[Scores]):
    """Every genome is scored on the same cases. `front` gives the result."""

    def __init__(self, task: Task, size: int, seed: int, method: str, criteria: int) -> None:
        super().__init__(task, size, seed)
        self.method, self.weights = method, directions(criteria, size)
        self.founders = [task.reference, *task.breeder.population(len(task.breeder.seeds) + size, self.rng)]
        self.ideal: Scores = (1e100,) * criteria
        self.sorting_seconds = 0.0
        gaps = np.linalg.norm(self.weights[:, None] - self.weights, axis=2)
        self._near = gaps.argsort(kind="stable")[:, :_NEIGHBOURS].tolist()
        scores, genome = row(*[real] * criteria), self.genome_reader
        least, most = (len(self.weights),) * 2 if self.method == "moead" else (1, self.size)
        self.saved |= {"population": many(row(scores, genome), least, most), "founders": many(genome), "ideal": scores}

    def _recorded_scores(self, genomes: list[Genome]) -> Floats:
        return self.task.scores(genomes, np.arange(self.task.sample)).mean(axis=1).clip(max=1e100)

    def _parents(self, child: int) -> tuple[Genome, Genome]:
        if self.method == "moead":
            near = self._near[child % len(self._near)]
            a, b = self.rng.choices(near if self.rng.random() < 0.9 else range(len(self._near)), k=2)
        else:  # Survivors stand in order of merit.
            entrants = 1 if self.method == "nsga3" else 2
            a, b = (min(self.rng.choices(range(len(self.population)), k=entrants)) for _ in range(2))
        return self.population[a][1], self.population[b][1]

    def step(self, most: float) -> None:
        """Score a batch of the first population or of children, and choose who survives."""
        count = int(min(len(self.weights) if self.method == "moead" else self.size, most, 1 + 3 * self.spent))
        founders = self._take_founders(count)
        children = founders or [self.task.breeder.child(*self._parents(k), self.rng) for k in range(count)]
        scores = self._recorded_scores(children)
        began = time.perf_counter()
        self.spent, self.ideal = self.spent + len(children), tuple(np.minimum(self.ideal, scores.min(axis=0)).tolist())
        scored = list(zip(map(tuple, scores.tolist()), children, strict=True))
        if self.method == "moead":
            self._replace_neighbours(scored, anywhere=bool(founders))
        else:
            self._survive(scored)
        self.sorting_seconds += time.perf_counter() - began
        # The history follows the first criterion.
        (self.score, *_), self.best = min(self.population, key=lambda entry: entry[0])

    def _survive(self, scored: list[tuple[Scores, Genome]]) -> None:
        distinct: dict[Scores, Genome] = {}
        for own, genome in self.population + scored:
            distinct.setdefault(own, genome)
        merged, scores = list(distinct.items()), np.array(list(distinct))
        count = min(self.size, len(merged))
        if self.method == "had-moea" or count < 3:
            kept = by_harmonic_distance(scores, count).tolist()
        else:
            kept = by_pymoo(scores, count, self.weights if self.method == "nsga3" else None, self.rng.getrandbits(32))
        self.population = [merged[k] for k in kept]

    def _replace_neighbours(self, scored: list[tuple[Scores, Genome]], anywhere: bool) -> None:
        """Each place in the population minimises a weighted Tchebycheff distance from the ideal."""
        self.population = self.population or scored[:1] * len(self.weights)
        held, ideal = np.array([own for own, _ in self.population]), np.array(self.ideal)
        weights = np.maximum(self.weights, 0.01) / np.maximum(held.max(axis=0) - ideal, 0.01 * abs(ideal) + 1e-12)
        for child, entry in enumerate(scored):
            places = np.arange(len(held)) if anywhere else np.array(self._near[child % len(held)])
            old, new = ((weights[places] * (own - ideal)).max(axis=1) for own in (held[places], np.array(entry[0])))
            gain = old - new
            for k in (-gain).argsort(kind="stable")[: len(held) if anywhere else _MOST_REPLACED]:
                if gain[k] > 0:
                    self.population[places[k]], held[places[k]] = entry, entry[0]

    def front(self) -> list[tuple[Scores, Genome]]:
        """The members that no other dominates, in the order of their scores."""
        import moocore

        is_kept = moocore.is_nondominated([own for own, _ in self.population])
        return sorted((entry for entry, kept in zip(self.population, is_kept, strict=True) if kept), key=lambda e: e[0])
