"""The thesis' GP: steady-state tournaments of three."""

from collections.abc import Callable, Iterator, Sequence
from random import Random

from umdr.search.gp.breeding import Breeder
from umdr.search.gp.trees import Genome

Fitness = Callable[[Sequence[Genome]], Sequence[float]]

# Tournaments that share no member are held together, so that threads can score their children.
_MOST_AT_ONCE = 100
_REMEMBERED = 200_000


def steady_state(
    breeder: Breeder, fitness: Fitness, size: int, evaluations: float, rng: Random
) -> Iterator[tuple[int, Genome, float]]:
    """After each batch, yields the evaluations so far, the best genome and its fitness (lowest).

    A child that repeats an earlier genome counts as an evaluation, but is not scored again.
    """
    known: dict[Genome, float] = {}

    def scored(genomes: list[Genome]) -> list[tuple[float, Genome]]:
        if len(known) > _REMEMBERED:
            known.clear()
        new = [genome for genome in dict.fromkeys(genomes) if genome not in known]
        if new:
            known.update(zip(new, fitness(new), strict=True))
        return [(known[genome], genome) for genome in genomes]

    at_once = max(1, min(_MOST_AT_ONCE, size // 10))
    founders = breeder.population(int(min(size, evaluations)), rng)
    population: list[tuple[float, Genome]] = []
    spent, best = 0, (float("inf"), founders[0])
    while spent < evaluations:
        if spent < len(founders):  # The first batch is small, so that a short time limit has a result.
            batch = scored(founders[spent : spent + (at_once if spent else 1)])
            population += batch
        else:
            entrants = rng.sample(range(size), 3 * int(min(at_once, evaluations - spent)))
            ranked = [
                sorted(entrants[first : first + 3], key=lambda place: population[place][0])
                for first in range(0, len(entrants), 3)
            ]
            batch = scored([breeder.child(population[a][1], population[b][1], rng) for a, b, _ in ranked])
            for (_, _, worst), child in zip(ranked, batch, strict=True):
                population[worst] = child
        spent += len(batch)
        best = min(best, *batch, key=lambda entry: (entry[0], sum(map(len, entry[1]))))
        yield spent, best[1], best[0]
