"""What the single and the vector environment share: their arguments, spaces and instances."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from numbers import Integral
from typing import Unpack, cast

import numpy as np

from umdr.engine import Layout, Simulation, horizon_of
from umdr.files.documents import PathLike
from umdr.files.reading import read, read_all
from umdr.problem import UNCERTAINTY, Instance, Objective, as_instances, features_in, mix_of
from umdr.problem.generators.thesis_mix import Recipe, RecipeOptions
from umdr.support import Ints, one_of, whole_number

Instances = Instance | Iterable[Instance] | PathLike | None
Info = dict[str, object]


class Options(RecipeOptions, total=False):
    """The environments' further keywords."""

    conditions: str
    look_ahead: float
    window: int | None
    strict: bool


class Settings:
    """The checked arguments of `UnrelatedMachinesEnv`, which documents them."""

    def __init__(
        self,
        instances: Instances = None,
        criterion: Objective = None,
        *,
        conditions: str = "dynamic",
        look_ahead: float = 0,
        window: int | None = None,
        strict: bool = False,
        **generator: Unpack[RecipeOptions],
    ) -> None:
        if instances is not None and generator:
            raise TypeError(f"{', '.join(generator)}: not an option of an environment that is given instances")
        self.recipe = Recipe(**generator)
        if isinstance(instances, str | os.PathLike):
            instances = cast(list[Instance], read_all(instances))  # `as_instances` refuses any other case.
        self.instances = [] if instances is None else as_instances(instances)
        self.mix = mix_of(criterion, self.instances)
        self.strict = strict
        sizes = [instance.processing.shape for instance in self.instances] or self.recipe.sizes
        jobs, machines = (max(size[axis] for size in sizes) for axis in (0, 1))
        shows = features_in(self.instances) | self.recipe.features
        self.most_pairs = jobs * machines
        horizon = horizon_of(conditions, look_ahead)
        self.layout = Layout(jobs if window is None else window, machines, window is not None, horizon, shows)

    def draw(self, rng: np.random.Generator) -> Instance:
        """The instance for a new episode."""
        if self.instances:
            return self.instances[rng.integers(len(self.instances))]
        return self.recipe.instance(rng, self.recipe.sizes[rng.integers(len(self.recipe.sizes))])

    def requested(self, options: Mapping[str, object] | None) -> Instance | None:
        """The instance that `reset`'s options ask for, checked against the spaces."""
        for key in options or ():
            one_of("reset option", key, ["instance"])
        given = (options or {}).get("instance")
        if given is None:
            return None
        if isinstance(given, Integral):
            if not self.instances:
                raise ValueError("an instance can be named by number only if the environment has a list of them")
            return self.instances[whole_number("the instance's number", given, 0, len(self.instances) - 1)]
        (instance,) = as_instances([read(given) if isinstance(given, str | os.PathLike) else given])  # type: ignore[list-item]
        mix_of(self.mix, [instance])
        if problem := self.layout.misfit(instance):
            raise ValueError(f"the instance does not fit the environment: {problem}")
        return instance

    def start(self, instances: list[Instance], rng: np.random.Generator, seed: int | None = None) -> Simulation:
        """The random events are those of `seed`, as in `dispatch`, or else drawn."""
        if seed is None:
            seed = int(rng.integers(2**62)) if features_in(instances) & UNCERTAINTY else 0
        return self.layout.prepare(Simulation.of(instances, self.mix, seed=seed))

    def fresh(self, count: int, rng: np.random.Generator) -> tuple[Simulation, Ints]:
        """Runs at their start, and which of them `count` new episodes play. Plain ones come in bulk."""
        if self.layout.shows & UNCERTAINTY or self.recipe.features:
            return self.start([self.draw(rng) for _ in range(count)], rng), np.arange(count)
        if self.instances:
            return self._packed, rng.integers(len(self.instances), size=count)
        sizes = self.recipe.sizes
        counts = rng.multinomial(count, np.full(len(sizes), 1 / len(sizes)))
        drawn = [self.recipe.arrays(rng, size, n) for size, n in zip(sizes, counts, strict=True) if n]
        columns = {name: np.concatenate([part[name] for part in drawn], axis=None) for name in drawn[0]}
        jobs, machines = np.repeat(sizes, counts, axis=0).T
        return self.layout.prepare(Simulation.of_columns(jobs, machines, columns, self.mix)), rng.permutation(count)

    @cached_property
    def _packed(self) -> Simulation:
        return self.layout.prepare(Simulation.of(self.instances, self.mix))
