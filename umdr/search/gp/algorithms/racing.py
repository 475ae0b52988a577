"""The default GP, which saves simulations by racing.

A new rule is first scored on 36 cases. If it is not clearly worse than the population's worst member, it is scored on
three times as many, and so on. Most are dropped after the first stage.
"""

import zlib

import numpy as np

from umdr.search.gp import readers
from umdr.search.gp.pruning import prunings
from umdr.search.gp.readers import many
from umdr.search.gp.task import Search, Task, size_of
from umdr.search.gp.trees import Genome
from umdr.support import Floats

_CHILDREN, _FIRST_STAGE, _GROWTH = 48, 36, 3
_STANDARD_ERRORS = 0.5  # A child is kept while it is at most this far behind the score needed to join.
_TOURNAMENT = 3
_NODE_COST = 5e-5  # As a share of the score, so that only useful nodes stay.


def _with_node_cost(member: tuple[float, Genome]) -> float:
    score, genome = member
    return score + abs(score) * _NODE_COST * size_of(genome)


class Racing(Search[float]):
    """The population has been scored on all cases. A child joins it only if it beats the worst member."""

    share_to_search = 0.92

    def __init__(self, task: Task, size: int, seed: int) -> None:
        super().__init__(task, size, seed)
        self.founders = [task.reference, *task.breeder.population(len(task.breeder.seeds) + 4 * size, self.rng)]
        self.seen: set[int] = set()  # A checksum of the first scores of each rule that got that far.
        self._case_scores: dict[Genome, Floats] = {}
        stops = [_FIRST_STAGE]
        while 1.5 * stops[-1] < task.cases:
            stops.append(_GROWTH * stops[-1])
        # Always the same, since a user's fitness may depend on which cases come together.
        self._stages = np.split(np.arange(task.cases), stops[:-1])
        self.saved["founders"] = many(self.genome_reader)
        self.saved["population"] = many(readers.row(readers.real, self.genome_reader), 1, size)
        self.saved["seen"] = lambda value: set(many(readers.count)(value))

    def state(self) -> dict[str, object]:
        """JSON has no sets."""
        return super().state() | {"seen": sorted(self.seen)}

    def _on_all_cases(self, genomes: list[Genome]) -> Floats:
        return np.hstack([self.task.scores(genomes, stage) for stage in self._stages])

    def _recorded_scores(self, genomes: list[Genome]) -> Floats:
        return self._on_all_cases(genomes).mean(axis=1)

    def _parent(self) -> Genome:
        return self.population[min(self.rng.randrange(len(self.population)) for _ in range(_TOURNAMENT))][1]

    def step(self, most: float) -> None:
        """Race a batch of the first population or of children, and keep the best of them and the members."""
        count = int(min(_CHILDREN, most, 1 + 3 * self.spent))
        breed = self.task.breeder.child
        children = self._take_founders(count) or [breed(self._parent(), self._parent(), self.rng) for _ in range(count)]
        self.spent += len(children)
        members = {genome for _, genome in self.population}
        survivors, rows = self._race([genome for genome in dict.fromkeys(children) if genome not in members])
        self._case_scores |= zip(survivors, rows, strict=True)
        ranked = self.population + [(float(row.mean()), own) for own, row in zip(survivors, rows, strict=True)]
        ranked.sort(key=_with_node_cost)
        self.population, (self.score, self.best) = ranked[: self.size], ranked[0]
        for _, genome in ranked[self.size :]:
            self._case_scores.pop(genome, None)

    def finish(self) -> None:
        """Prune the best genome, and take the form that is best for its size."""
        for member in prunings(self.task, self.best, self.task.cases):
            self.pruned.append(member)
            self.score, self.best = min(self.pruned, key=_with_node_cost)

    def _baseline(self) -> tuple[Floats, float] | None:
        """The better half's mean score on each case, and by how much a child's mean may exceed that to join."""
        leaders = [genome for _, genome in self.population[: 1 + len(self.population) // 2]]
        if lost := [genome for genome in leaders if genome not in self._case_scores]:  # After a resume.
            self._case_scores |= zip(lost, self._on_all_cases(lost), strict=True)
            self.task.simulations -= len(lost) * self.task.cases
        if not leaders:
            return None
        means = np.mean([self._case_scores[genome] for genome in leaders], axis=0)
        is_full = len(self.population) == self.size
        needed = self.population[-1][0] if is_full else max(1.2 * self.score, 0.8 * self.score)
        return means, needed - means.mean()

    def _race(self, candidates: list[Genome]) -> tuple[list[Genome], Floats]:
        """The candidates that pass every stage, and their scores on all cases."""
        baseline, rows, cases = self._baseline(), np.empty((len(candidates), 0)), self.task.cases
        for number, stage in enumerate(self._stages, 1):
            if not candidates:
                break
            rows = np.hstack([rows, self.task.scores(candidates, stage)])
            is_kept = np.ones(len(candidates), bool)
            if baseline is not None and (done := rows.shape[1]) < cases:
                means, margin = baseline
                behind = np.minimum(rows - means[:done], 1e100)
                is_kept = behind.mean(axis=1) - _STANDARD_ERRORS * behind.std(axis=1) / done**0.5 <= margin
            if number == min(2, len(self._stages)):
                for k in np.flatnonzero(is_kept):  # A rule with the scores of an earlier one adds nothing.
                    checksum = zlib.crc32(rows[k].tobytes())
                    is_kept[k] = checksum not in self.seen
                    self.seen.add(checksum)
            candidates, rows = [candidates[k] for k in np.flatnonzero(is_kept)], rows[is_kept]
        return candidates, rows
