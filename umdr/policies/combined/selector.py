"""Selectors: a classifier chooses which policy is in charge."""

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

import numpy as np

from umdr import plots
from umdr.engine import FEATURES, Choice, Decision, Simulation, Stretches, Values
from umdr.policies.built_in import Description
from umdr.policies.catalogue import PolicyLike
from umdr.policies.combined import classifiers
from umdr.policies.combined.classifiers import Classifier
from umdr.policies.combined.composite import Composite
from umdr.policies.dispatching import decisions
from umdr.policies.runnable import Runnable
from umdr.problem import Instance
from umdr.support import one_of, whole_number

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MODES = ("repeated", "once", "static")
_NEVER = 2**62


class _Charge:
    """For each of `count` runs: the member in charge, and after how many releases the choice is `due` again."""

    def __init__(self, selector: "Selector", count: int) -> None:
        self._selector, self._stretches = selector, Stretches(count)
        self.member = np.full(count, selector.default)
        self.due = np.full(count, 0 if selector.mode == "static" else selector.every)

    def update(self, simulation: Simulation) -> None:
        selector, released = self._selector, simulation.arrivals()["count"]
        if not len(which := np.flatnonzero((released >= self.due) & (simulation.left > 0))):
            return
        features = self._stretches.close(simulation, which, include_future=selector.mode == "static")
        chosen, count = np.asarray(selector.classifier.predict(features)), len(selector.members)
        if chosen.dtype.kind not in "iu" or chosen.min() < 0 or chosen.max() >= count:
            raise ValueError(f"the classifier must give positions among the {count} members, not {chosen}")
        self.member[which] = chosen
        self.due[which] = released[which] + selector.every if selector.mode == "repeated" else _NEVER


class Selector(Composite, kind="selector"):
    """A classifier chooses which member is in charge. `umdr.search.selector` trains one.

    Args:
        members: policies, or their names or files.
        classifier: its `predict` maps rows of `Selector.FEATURES` to positions in `members`.
        mode: under "repeated" and "once", member `default` runs until `every` jobs are released. The choice is then
            made from those jobs, and again after every further `every` if repeated. Under "static" it is made in
            advance, from all jobs.
    """

    FEATURES = FEATURES
    classifier: Classifier
    mode: str
    every: int
    default: int

    def __init__(
        self,
        members: Iterable[PolicyLike],
        classifier: Classifier | Description,
        mode: str = "repeated",
        every: int = 50,
        default: int = 0,
    ) -> None:
        super().__init__(members)
        fitted = classifiers.from_description(**classifier) if isinstance(classifier, dict) else classifier  # type: ignore[arg-type]
        if not hasattr(fitted, "predict"):
            raise TypeError(f"a selector needs a fitted classifier, not {classifier!r}; umdr.search.selector makes one")
        options = {"mode": one_of("mode", mode, MODES), "every": whole_number("every", every)}
        options["default"] = whole_number("default", default, 0, len(self.members) - 1)
        is_static = self.is_static or options["mode"] == "static"
        self._set(classifier=fitted, is_static=is_static, _options=options, **options)

    def _position_in_charge(self, decision: Decision) -> int:
        if "charge" not in decision.memory:
            decision.memory["charge"] = _Charge(self, 1)
        decision.memory["charge"].update(decision.simulation)
        return int(decision.memory["charge"].member[0])

    def _in_charge(self, decision: Decision) -> tuple[Runnable, Decision]:
        """The member, and the decision as it sees it."""
        k = self._position_in_charge(decision)
        return self._parts[k], decision.seen_by(self._parts[k], decision.memory.setdefault(k, {}))

    def _choose(self, decision: Decision) -> Choice:
        part, view = self._in_charge(decision)
        return part.decide(view)

    def values(self, decision: Decision) -> Values | None:
        """Those of the member in charge."""
        part, view = self._in_charge(decision)
        return part.values(view)

    def carry_on(self, simulation: Simulation) -> None:
        """See `Runnable`."""
        programs = [part.program for part in self._parts if part.program and not part.program.formulas.remember]
        if self.horizon or len(programs) < len(self._parts):
            super().carry_on(simulation)
            return
        charge = _Charge(self, len(simulation))
        while (is_running := simulation.left > 0).any():
            simulation.advance()
            charge.update(simulation)
            for k in np.unique(charge.member[is_running]).tolist():
                simulation.run(programs[k], until=np.where(charge.member == k, charge.due, 1))

    def timeline(self, instance: Instance, seed: int = 0) -> list[tuple[float, int]]:
        """The times at which another member takes charge, with its position; then the last decision's."""
        seen = [(own.clock, self._position_in_charge(own)) for _, own, _ in decisions(instance, self, seed=seed)]
        return [own for k, own in enumerate(seen) if k in (0, len(seen) - 1) or own[1] != seen[k - 1][1]]

    def plot(self, instance: Instance, seed: int = 0) -> "Figure":
        """Which member was in charge when."""
        times, members = np.transpose(self.timeline(instance, seed))
        used, rows = np.unique(members[:-1].astype(int), return_inverse=True)
        names = [getattr(self.members[k], "name", f"member {k}") for k in used]
        return plots.bands(times, rows.tolist(), names, instance.unit or "time")

    def saved_fields(self) -> Description:
        """See `BuiltIn`."""
        return super().saved_fields() | {"classifier": classifiers.described(self.classifier)}

    def _key(self) -> Hashable:
        return super()._key(), self.classifier  # type: ignore[return-value]

    def __repr__(self) -> str:
        return f"Selector({len(self.members)} members, mode={self.mode!r}, every={self.every})"

    def __str__(self) -> str:
        return f"{self!r}\n{self.classifier.text(FEATURES)}" if hasattr(self.classifier, "text") else repr(self)
