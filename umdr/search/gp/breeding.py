"""New genomes, from nothing or from parents."""

from dataclasses import dataclass
from random import Random

from umdr.search.gp.crossover import CROSSOVERS
from umdr.search.gp.mutation import MUTATIONS, SMALL_STEPS, WITHOUT_CONSTANTS
from umdr.search.gp.trees import Genome, Primitives


@dataclass(frozen=True)
class Breeder:
    """Genomes have one tree for each set of `primitives`. A first population begins with `seeds`.

    A share `small_steps` of the children differ from one parent by a small mutation alone.
    """

    primitives: tuple[Primitives, ...]
    mutation_rate: float = 0.3
    seeds: tuple[Genome, ...] = ()
    small_steps: float = 0.0

    def population(self, size: int, rng: Random) -> list[Genome]:
        """A first population: the seeds, and then random genomes."""
        fresh = [tuple(own.ramped(rng) for own in self.primitives) for _ in range(size - len(self.seeds))]
        return [*self.seeds[:size], *fresh]

    def child(self, mother: Genome, father: Genome, rng: Random) -> Genome:
        """The mother, with one of her trees crossed with the father's and perhaps mutated."""
        which = rng.randrange(len(mother))
        own = self.primitives[which]
        if self.small_steps and rng.random() < self.small_steps:
            tree = rng.choice(SMALL_STEPS)(mother[which], own, rng)
        else:
            tree = rng.choice(CROSSOVERS)(mother[which], father[which], own.max_depth, rng)
            if rng.random() < self.mutation_rate:
                tree = rng.choice(MUTATIONS if own.constants else WITHOUT_CONSTANTS)(tree, own, rng)
        return (*mother[:which], tree, *mother[which + 1 :])
