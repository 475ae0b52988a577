"""What a problem gives to GP, and what every GP search is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from random import Random
from typing import Generic, TypeVar

import numpy as np

from umdr.expressions import Token
from umdr.search.gp import readers
from umdr.search.gp.breeding import Breeder
from umdr.search.gp.readers import Reader
from umdr.search.gp.trees import Genome
from umdr.support import Floats, Ints

WORST = 1e200  # What a failed run scores. It is finite, so that it can be summed and saved.
_RESCORED, _REPEATS, _RANGES_OF_NOISE = 12, 5, 5
Characteriser = Callable[[Sequence[Genome]], Ints]
Score = TypeVar("Score", float, tuple[float, ...])  # On one criterion, or on several.


class Task(ABC):
    """Genomes to breed, and numbered cases to score them on. Any run of consecutive cases is a fair sample."""

    breeder: Breeder
    reference: Genome  # A good, simple genome.
    terminals: Collection[Token] = ()  # All that a genome may read.
    cases: int
    sample: int  # How many cases a generation needs.
    is_endless = False  # There are too many cases to score a genome on all.
    simulations = 0
    renamed: Mapping[Token, str] = {}  # Terminals that stand for others, in a search that began in an older format.

    def scores(self, genomes: Sequence[Genome], cases: Ints, simple: bool = False) -> Floats:
        """Genomes × cases, and × criteria if there are several. Lower is better. `simple` is a cheap guess."""
        scores = np.nan_to_num(self._scores(genomes, cases, simple), nan=WORST).clip(-WORST, WORST)
        self.simulations += 0 if simple else len(genomes) * len(cases)
        return scores

    @abstractmethod
    def _scores(self, genomes: Sequence[Genome], cases: Ints, simple: bool) -> Floats: ...

    @abstractmethod
    def characteriser(self, source: Genome | None, seed: int) -> Characteriser:
        """Genomes × numbers: how the reference ranks each genome's choices in some decision situations.

        Those come from runs of `source`, or are random.
        """


class Search(ABC, Generic[Score]):
    """A GP algorithm, which goes on by `step`. Its `state` is all that it needs to resume.

    `spent` counts the genomes that it has evaluated, and `best` is the best of them, with its `score`.
    `saved` names the attributes that make up the state, each with what reads it back. A subclass adds its own.
    """

    share_to_search = 1.0  # Of a time limit. The rest is for `finish`.

    def __init__(self, task: Task, size: int, seed: int) -> None:
        self.task, self.size, self.rng, self.spent = task, size, Random(seed), 0
        self.best, self.score = task.reference, WORST
        self.population: list[tuple[Score, Genome]] = []
        self.founders: list[Genome] = []  # Those of the first population that are still to be scored.
        self.pruned: list[tuple[float, Genome]] = []  # Ever smaller forms of the best, if `finish` makes any.
        self.genome_reader = readers.row(*[readers.tree(task.terminals)] * len(task.reference))
        self.saved: dict[str, Reader] = {"spent": readers.count, "best": self.genome_reader, "score": readers.real}

    @abstractmethod
    def step(self, most: float) -> None:
        """Evaluate at least one genome more, and at most `most`."""

    def finish(self) -> None:
        """Settle `best`, in whatever time is left."""

    def _recorded_scores(self, genomes: list[Genome]) -> Floats:
        """The scores that the population records for these genomes, from the same calls to the task."""
        return self.task.scores(genomes, np.arange(self.task.cases)).mean(axis=1)

    def _take_founders(self, count: int) -> list[Genome]:
        taken, self.founders = self.founders[:count], self.founders[count:]
        return taken

    def state(self) -> dict[str, object]:
        """All that `restore` needs, as data that JSON can hold."""
        fields = {name: getattr(self, name) for name in self.saved}
        return fields | {"rng": self.rng.getstate(), "simulations": self.task.simulations, "renamed": self.task.renamed}

    def restore(self, state: object) -> None:
        """Go on from a `state` that has been through JSON. A damaged one raises `ValueError`."""
        for name, read in (self.saved | {"rng": readers.generator}).items():
            setattr(self, name, readers.field(state, name, read))
        self.task.simulations = readers.field(state, "simulations", readers.count)
        self.task.renamed = readers.field(state, "renamed", readers.renaming(self.task.terminals))

    def scores_still_hold(self) -> bool:
        """Whether some members, from all over the population, get their recorded scores again."""
        places = np.unique(np.linspace(0, len(self.population) - 1, _RESCORED).astype(int))
        recorded, genomes = map(list, zip(*(self.population[k] for k in places), strict=True))
        simulations, found = self.task.simulations, []
        for _ in range(_REPEATS):
            found.append(self._recorded_scores(genomes))
            self.task.simulations = simulations
            # A fitness with noise of its own never repeats itself, so it only has to come near.
            noise = _RANGES_OF_NOISE * np.ptp(found, axis=0).max(axis=0)
            if np.isclose(recorded, found[0], rtol=1e-9, atol=noise).all():
                return True
        return False


def size_of(genome: Genome) -> int:
    """The number of nodes in all its trees."""
    return sum(map(len, genome))
