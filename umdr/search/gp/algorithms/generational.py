"""Hildebrandt and Branke's GP: new cases in each generation, and offspring chosen by a surrogate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from umdr.search.gp import readers
from umdr.search.gp.algorithms import ocba
from umdr.search.gp.algorithms.surrogates import nearest_by_behaviour, shape_distances
from umdr.search.gp.readers import many, real
from umdr.search.gp.task import Characteriser, Search, Task, size_of
from umdr.search.gp.trees import Genome
from umdr.support import Floats, Ints, one_of, positive, whole_number

_TOURNAMENT, _ELITE_SHARE, _TRIES = 5, 0.02, 4
_CHAMPIONS, _SAMPLES_A_CHAMPION = 30, 20


@dataclass(frozen=True)
class Surrogate:
    """How the generational GP chooses which offspring to simulate.

    Args:
        offspring: n; it breeds n times as many as it needs, and keeps those that seem best.
        model: their guessed fitness is that of the nearest evaluated rule by "phenotype" or "genotype", or
            comes from a "simple" simulation, or from a "perfect" one that is not counted.
        situations: behaviour is compared on decisions that are "random", from the "reference" rule's runs,
            or from those of the "best" rule so far.
        distinct: drop offspring that behave like another.

    Raises:
        ValueError: if an argument is none of these.
    """

    offspring: int = 3
    model: str = "phenotype"
    situations: str = "reference"
    distinct: bool = True

    def __post_init__(self) -> None:
        whole_number("offspring", self.offspring, 1, 1000)
        object.__setattr__(self, "model", one_of("model", self.model, ("phenotype", "genotype", "simple", "perfect")))
        object.__setattr__(self, "situations", one_of("situations", self.situations, ("random", "reference", "best")))


def _relative(totals: Floats, unit: float) -> Floats:
    return (totals / unit).clip(-1e100, 1e100)


class Generational(Search[float]):
    """Fitness is relative to the reference's on the same cases, so that generations can be compared."""

    share_to_search = 0.92

    def __init__(self, task: Task, size: int, seed: int, surrogate: Surrogate) -> None:
        super().__init__(task, size, seed)
        self.surrogate, self.generation, self._seed = surrogate, 0, seed
        self.previous: list[tuple[float, Genome]] = []
        self.champions: list[Genome] = []  # The best of each generation.
        self.rank_errors: list[float] = []  # Of the surrogate in each generation, as a share of the population.
        self.unit: float | None = None  # The size of the reference's total in the latest generation.
        self._source: Genome | None = ()
        self._characterise: Characteriser
        self._behaviours: dict[Genome, Ints] = {}
        genome, member = self.genome_reader, readers.row(real, self.genome_reader)
        self.saved |= {"generation": readers.count, "population": many(member, 1), "previous": many(member)}
        self.saved |= {"champions": many(genome, 1), "rank_errors": many(real)}
        self.saved["unit"] = readers.optional(lambda value: positive("the unit", value))

    def restore(self, state: object) -> None:
        """Also takes a state of format version 1, which has no `unit`."""
        super().restore({"unit": None} | state if isinstance(state, dict) else state)

    def _cases(self, generation: int) -> Ints:
        return (generation * self.task.sample + np.arange(self.task.sample)) % self.task.cases

    def _totals(self, genomes: list[Genome], cases: Ints) -> tuple[Floats, float]:
        """Also the size of the reference's total. Dividing by a negative one would turn the ranking round."""
        totals = self.task.scores([*genomes, self.task.reference], cases).sum(axis=1)
        return totals[:-1], float(abs(totals[-1])) or 1.0

    def _recorded_scores(self, genomes: list[Genome]) -> Floats:
        totals, unit = self._totals(genomes, self._cases(self.generation - 1))
        return _relative(totals, self.unit or unit)

    def _behaviour(self, genomes: Sequence[Genome]) -> Ints:
        source = {"random": None, "reference": self.task.reference, "best": self.best}[self.surrogate.situations]
        if source != self._source:
            self._source, self._characterise, self._behaviours = source, self.task.characteriser(source, self._seed), {}
        if new := [genome for genome in dict.fromkeys(genomes) if genome not in self._behaviours]:
            self._behaviours |= zip(new, self._characterise(new), strict=True)
        return np.array([self._behaviours[genome] for genome in genomes])

    def _bred(self, count: int, elites: list[Genome]) -> list[Genome]:
        def parent() -> Genome:
            return self.population[min(self.rng.choices(range(len(self.population)), k=_TOURNAMENT))][1]

        breeder = self.task.breeder
        found: dict[bytes, Genome] = {}
        taken = {row.tobytes() for row in self._behaviour(elites)} if self.surrogate.distinct else set()
        for _ in range(_TRIES):
            if self.population:
                batch = [breeder.child(parent(), parent(), self.rng) for _ in range(count - len(found))]
            else:
                batch = breeder.population(count, self.rng)
            if not self.surrogate.distinct:
                return batch
            for genome, row in zip(batch, self._behaviour(batch), strict=True):
                if row.tobytes() not in taken and size_of(genome) <= size_of(found.setdefault(row.tobytes(), genome)):
                    found[row.tobytes()] = genome
            if len(found) >= 0.8 * count:
                break
        return list(found.values())[:count] or batch

    def _guesses(self, genomes: list[Genome], cases: Ints) -> Floats:
        model, before = self.surrogate.model, self.task.simulations
        if model in ("simple", "perfect"):
            guesses = self.task.scores(genomes, cases, model == "simple").sum(axis=1)
            self.task.simulations = before
            return guesses
        fitness, known = zip(*self.population, *self.previous, strict=True)
        if model == "genotype":
            return np.array(fitness)[shape_distances(genomes, known).argmin(axis=1)]
        return np.array(fitness)[nearest_by_behaviour(self._behaviour(genomes), self._behaviour(known))]

    def step(self, most: float) -> None:
        """Breed one generation, and score it on new cases."""
        size, cases = int(min(self.size, most)), self._cases(self.generation)
        elites = [genome for _, genome in self.population[: min(size - 1, 1 + int(_ELITE_SHARE * self.size))]]
        wanted, factor = size - len(elites), self.surrogate.offspring if self.population else 1
        children, guesses = self._bred(wanted * factor, elites), None
        if factor > 1:
            guesses = self._guesses(children, cases)
            children = [children[k] for k in guesses.argsort(kind="stable")[:wanted]]
        genomes = children + elites
        totals, self.unit = self._totals(genomes, cases)
        if guesses is not None:
            ranks = np.argsort(np.argsort(totals[: len(children)], kind="stable"))
            self.rank_errors.append(float(abs(ranks - np.arange(len(ranks))).mean() / len(ranks)))
        scored = zip(_relative(totals, self.unit).tolist(), genomes, strict=True)
        self.previous, self.population = self.population, sorted(scored, key=lambda own: (own[0], size_of(own[1])))
        kept = {genome for _, genome in self.population + self.previous}
        self._behaviours = {genome: row for genome, row in self._behaviours.items() if genome in kept}
        self.spent, self.generation = self.spent + len(genomes), self.generation + 1
        self.score, self.best = self.population[0]
        self.champions.append(self.best)

    def finish(self) -> None:
        """A generation's best was partly lucky, so the latest bests are compared again on further cases."""
        stored = list(dict.fromkeys(reversed(self.champions)))[: _CHAMPIONS * 2 // 3]
        stored = list(dict.fromkeys(stored + [genome for _, genome in self.population]))[:_CHAMPIONS]
        samples = min(_SAMPLES_A_CHAMPION * len(stored), self.spent)
        for leader in ocba.leaders(self.task, stored, self.generation * self.task.sample, samples):
            self.score, self.best = leader
