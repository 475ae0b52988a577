"""`Layout`: where each value of an observation and each action lies.

Trained models are saved with a pickle of theirs, so the class must keep its place and its fields.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from umdr.engine.horizon import ONLINE, Horizon
from umdr.engine.simulation import Simulation
from umdr.engine.terminals.declaring import TERMINALS, Unit
from umdr.engine.terminals.loading import language_for
from umdr.expressions import Program, Section, parse
from umdr.problem import DOWNTIME, UNCERTAINTY, Instance, described
from umdr.support import whole_number

MAX_OBSERVATION = 20_000_000
Array = TypeVar("Array", bound=np.ndarray)

# Each part's features. A bare name is that terminal, relative to the released jobs' mean time or weight.
_FEATURES: Mapping[str, Mapping[str, str]] = {
    "shop": {"waiting": "waiting / 8"},
    "machine": {"present": "1", **{name: name for name in ("idle", "MR", "down")}},
    "job": {
        "present": "1",
        "dd": "ttd",
        **{name: name for name in ("age", "AR", "pmin", "pavg", "PAT", "w", "we", "wc", "succ", "succw", "lead")},
    },
    "pair": {"allowed": "1", **{name: name for name in ("pt", "SL", "regret", "setup", "pause")}},
}
_DIVISORS = {Unit.NONE: "", Unit.TIME: " / unit", Unit.WEIGHT: " / wunit"}


@cache
def _formulas(shows: int) -> dict[str, dict[str, str]]:
    """The features that shops with these constraints have."""
    needs = {name: terminal.needs for name, terminal in TERMINALS.items() if terminal.needs}
    needs["down"] = DOWNTIME | UNCERTAINTY
    return {
        part: {
            name: text + (_DIVISORS[TERMINALS[text].unit] if text in TERMINALS else "")
            for name, text in features.items()
            if name not in needs or needs[name] & shows
        }
        for part, features in _FEATURES.items()
    }


@cache
def _program(shows: int) -> Program:
    texts = [text for part in _formulas(shows).values() for text in part.values()]
    return Section(language_for(shows), [parse(text, TERMINALS) for text in texts]).program()


@dataclass(frozen=True)
class Layout:
    """The spaces for `window` jobs and `machines` machines, and how far ahead they show.

    An observation has the shop's features, then each machine's, each job's and each pair's. A feature
    with value x is stored as x / (1 + |x|), and absent jobs, machines and pairs are all 0.
    Action `position * machines + machine` starts a job, and the last action waits.
    """

    window: int
    machines: int
    is_windowed: bool = True  # Otherwise `window` is room for every job, and longer instances do not fit.
    horizon: Horizon = ONLINE
    shows: int = 0  # Which of `umdr.problem.constraints.features` observations have values for.

    def __post_init__(self) -> None:
        whole_number("window", self.window)
        whole_number("machines", self.machines)
        if self.size > MAX_OBSERVATION:
            raise ValueError(
                f"an observation of {self.window:,} jobs on {self.machines:,} machines is past the limit of "
                f"{MAX_OBSERVATION:,} values; pass a smaller window"
            )

    @property
    def actions(self) -> int:
        """How many there are."""
        return self.window * self.machines + 1

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Those of the parts that `split` gives."""
        counts = {"shop": (), "machine": (self.machines,), "job": (self.window,), "pair": (self.window, self.machines)}
        return {group: (*counts[group], len(names)) for group, names in _formulas(self.shows).items()}

    @cached_property
    def size(self) -> int:
        """The number of values in an observation."""
        return sum(map(math.prod, self.shapes.values()))

    @property
    def features(self) -> dict[str, list[str]]:
        """The names along the last axis of each part that `split` gives."""
        return {group: list(names) for group, names in _formulas(self.shows).items()}

    @cached_property
    def names(self) -> list[str]:
        """A name for each value of an observation, such as `pair[0,2].pt`."""
        return [
            f"{group}{str(list(place)).replace(' ', '') if place else ''}.{name}"
            for group, shape in self.shapes.items()
            for place in np.ndindex(shape[:-1])
            for name in self.features[group]
        ]

    def misfit(self, instance: Instance) -> str | None:
        """Why the instance cannot be played in these spaces, if it cannot."""
        if instance.machines > self.machines:
            return f"it has {instance.machines} machines, and the spaces hold {self.machines}"
        if instance.jobs > self.window and not self.is_windowed:
            return f"it has {instance.jobs} jobs, and the spaces hold {self.window}; a window takes any number"
        if unseen := instance.features & ~self.shows & ~UNCERTAINTY:
            return f"it has {described(unseen)}, which the observations do not show"
        return None

    def could_show(self, observation: NDArray[np.float32]) -> bool:
        """False only if no decision has this observation."""
        _, *parts = self.split(observation).values()
        are_present = [part[..., 0] == 0.5 for part in parts]  # Each part's first feature is 1 or absent.
        has_strays = any(part[~is_present].any() for part, is_present in zip(parts, are_present, strict=True))
        return bool(are_present[0][0] and are_present[1][0] and not has_strays and abs(observation).max() <= 1)

    def prepare(self, simulation: Simulation) -> Simulation:
        """Make runs show what these spaces do."""
        simulation.show_at_most(self.window)
        if self.horizon:
            simulation.look_ahead(self.horizon)
        return simulation

    def action_of(self, row: int, machine: int) -> int:
        """The action for a job's row in the queue, or -1 to wait, and a machine."""
        return self.actions - 1 if row < 0 else row * self.machines + machine

    @property
    def program(self) -> Program:
        """It has a result for each feature, in order."""
        return _program(self.shows)

    def split(self, observation: Array) -> dict[str, Array]:
        """Views of the `shop`, `machine`, `job` and `pair` parts. Batches and torch tensors work too."""
        parts, start = dict[str, Array](), 0
        for group, shape in self.shapes.items():
            stop = start + math.prod(shape)
            parts[group] = observation[..., start:stop].reshape(*observation.shape[:-1], *shape)  # type: ignore[assignment]
            start = stop
        return parts
