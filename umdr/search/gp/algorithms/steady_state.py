"""The thesis' GP: steady-state tournaments of three."""

from umdr.search.gp.readers import many, real, row
from umdr.search.gp.task import Search, Task, size_of
from umdr.search.gp.trees import Genome

# Tournaments that share no member are held together, so that threads can score their children.
_MOST_AT_ONCE = 100
_REMEMBERED = 200_000


class SteadyState(Search[float]):
    """A child that repeats an earlier genome counts as an evaluation, but is not scored again."""

    def __init__(self, task: Task, size: int, seed: int) -> None:
        super().__init__(task, size, seed)
        self.founders = task.breeder.population(size, self.rng)
        self._known: dict[Genome, float] = {}
        self.saved |= {"founders": many(self.genome_reader), "population": many(row(real, self.genome_reader), 1)}

    def restore(self, state: object) -> None:
        """Also checks that no member is missing."""
        super().restore(state)
        if len(self.founders) + len(self.population) != self.size:
            raise ValueError(f"the population does not have {self.size} members")

    def _scored(self, genomes: list[Genome]) -> list[tuple[float, Genome]]:
        known = self._known
        if len(known) > _REMEMBERED:
            known.clear()
        if new := [genome for genome in dict.fromkeys(genomes) if genome not in known]:
            known.update(zip(new, self._recorded_scores(new).tolist(), strict=True))
        return [(known[genome], genome) for genome in genomes]

    def step(self, most: float) -> None:
        """Hold a batch of tournaments. In each, a child of the two better entrants replaces the worst."""
        count, population = int(min(max(1, min(_MOST_AT_ONCE, self.size // 10)), most)), self.population
        if self.founders:  # The first batch is small, so that a short time limit has a result.
            batch = self._scored(self._take_founders(count if population else 1))
            population += batch
        else:
            entrants = self.rng.sample(range(self.size), 3 * count)
            tournaments = (entrants[first : first + 3] for first in range(0, len(entrants), 3))
            ranked = [sorted(places, key=lambda place: population[place][0]) for places in tournaments]
            breed = self.task.breeder.child
            batch = self._scored([breed(population[a][1], population[b][1], self.rng) for a, b, _ in ranked])
            for (_, _, worst), child in zip(ranked, batch, strict=True):
                population[worst] = child
        self.spent += len(batch)
        self.score, self.best = min((self.score, self.best), *batch, key=lambda own: (own[0], size_of(own[1])))
