"""Ensembles: several policies that decide together."""

from collections.abc import Iterable, Sequence

import numpy as np

from umdr.engine import (
    Choice,
    Choices,
    Decision,
    Horizon,
    MachineDecision,
    RuleProgram,
    Simulation,
    Values,
    rankable_array,
    without_scale,
)
from umdr.expressions import Formulas, weighted_sum
from umdr.policies.catalogue import PolicyLike
from umdr.policies.combined.composite import Composite
from umdr.policies.combined.look_ahead import LookAhead
from umdr.policies.rules.rule import Rule
from umdr.policies.runnable import Adapter, Runnable, name_of, runnable
from umdr.support import Floats, Ints, checkpoint, number, one_of

COMBINATIONS = ("sum", "vote", "collaboration")


class Ensemble(Composite, kind="ensemble"):
    """Several policies that decide together.

    Args:
        members: policies, or their names or files.
        combine: "sum" adds their raw values, so they should be on one scale. "vote" gives each job the machine with
            the most votes, then lets the jobs meet in pairs. "collaboration" lets each member schedule the waiting
            jobs, and follows the one that does best.
        confidences: each member's weight, by default 1. Under collaboration, it divides the member's score.
    """

    combine: str
    confidences: tuple[float, ...]

    def __init__(
        self, members: Iterable[PolicyLike], combine: str = "sum", confidences: Sequence[float] | None = None
    ) -> None:
        combine = one_of("way to combine", combine, COMBINATIONS)
        super().__init__(members, repeats=10 if combine == "collaboration" else 1)
        given = [1.0] * len(self.members) if confidences is None else confidences
        weights = tuple(number("a confidence", own) for own in given)
        if len(weights) != len(self.members) or not any(weights):
            raise ValueError(f"confidences must be {len(self.members)} numbers, one for each member, and not all 0")
        self._set(combine=combine, confidences=weights, _options={"combine": combine, "confidences": weights})
        if any(isinstance(member, LookAhead) and runnable(member).reserves for member in self.members):
            raise ValueError("put the look-ahead around the ensemble: LookAhead(Ensemble(...), reserve=True)")
        if combine != "collaboration":
            program = self._compiled()
            self._set(_program=program, _traits=self._traits._replace(is_compiled=bool(program)))
        elif self._needs:
            raise ValueError("collaboration simulates only the released jobs, so its members may not look ahead")

    def _compiled(self) -> RuleProgram | None:
        """One program for all members, if they are rules or sums of rules, and remember nothing."""
        programs = [part.program for part in self._parts if part.program and part.program.weights is None]
        rules = [without_scale(program.formulas) for program in programs if not program.formulas.remember]
        if len(rules) < len(self._parts):
            return None
        wakes = all(part.program.wakes for part in self._parts if isinstance(part, Rule))
        if self.combine == "vote":
            return RuleProgram(rules, wakes, self.confidences)
        job, machine = (weighted_sum([rule[k] for rule in rules], self.confidences) for k in range(2))  # type: ignore[misc]
        return RuleProgram([Formulas.of(job, () if all(rule.is_single for rule in rules) else machine)], wakes)

    def looking_ahead(self, horizon: Horizon, reserves: bool) -> Runnable:
        """See `Runnable`."""
        if self.combine == "collaboration":
            raise ValueError("collaboration simulates only the released jobs, so it cannot look ahead")
        return super().looking_ahead(horizon, reserves)

    def _members_values(self, decision: Decision) -> Floats:
        """Members × job and machine values × jobs × machines."""
        found = []
        for k, part in enumerate(self._parts):
            view = decision.seen_by(self, decision.memory.setdefault(k, {}))
            if (values := part.values(view)) is None:
                raise TypeError(
                    f"a {self.combine} ensemble needs its members' values, and {name_of(part)} has none "
                    'that stand for its decisions; write `values` beside `decide`, or use combine="collaboration"'
                )
            member = part.policy if isinstance(part, Adapter) else part
            if isinstance(member, Rule) and member.formulas.remember:
                view.choice_of(member.program)  # So that its memory moves on.
            found.append(values)
        return np.array(found)

    def values(self, decision: Decision) -> Values | None:
        """Only a sum has them."""
        if self.combine != "sum":
            return None
        terms = zip(self.confidences, self._members_values(decision), strict=True)
        with np.errstate(all="ignore"):
            jobs, machines = np.sum([weight * own for weight, own in terms if weight], axis=0)
        return jobs, machines

    def decide(self, decision: Decision) -> Choice:
        """See `Policy`."""
        is_compiled = self._program and type(self).values is Ensemble.values and isinstance(decision, MachineDecision)
        if not is_compiled and (values := self.values(decision)) is not None:
            return decision.choice_by(values, self._traits.least_batch)
        return self._choose(decision)

    def _choose(self, decision: Decision) -> Choice:
        if not isinstance(decision, MachineDecision):
            raise ValueError('in a job shop, only combine="sum" works for an ensemble')
        if self.combine == "collaboration":
            (row,), (machine,) = self._best_steps(decision.simulation, np.zeros(1, int))
            return decision.choice_in(row, machine)
        return decision.choice_of(self._program) if self._program else self._vote(decision)

    def _vote(self, decision: MachineDecision) -> Choice:
        jobs, machines = self._members_values(decision).swapaxes(0, 1)
        jobs, own, weights = rankable_array(jobs), decision.picks_by(machines), np.array(self.confidences)
        votes = ((own[:, None] == own) * weights[:, None]).sum(axis=1)
        picks, holder = own[votes.argmax(axis=0), np.arange(own.shape[1])], -1
        for row in np.flatnonzero(decision.idle[picks]).tolist():
            if holder < 0 or weights @ np.where(jobs[:, row, picks[row]] < jobs[:, holder, picks[holder]], 1, -1) > 0:
                holder = row
        return decision.choice_in(holder, picks[holder]) if decision.may_take(holder) else None

    def _best_steps(self, simulation: Simulation, which: Ints) -> Choices:
        """For some runs, the choice with which the best member's schedule begins."""
        start, reached, steps = simulation.outlooks(which), [], []
        for part, weight in zip(self._parts, self.confidences, strict=True):
            part.finish(plans := start.fork())
            reached.append(plans.scores() / weight if weight else np.full(len(which), np.inf))
            steps.append(start.steps_of(plans))
        # Equal outcomes may differ by rounding, and the earliest member should still win.
        best = (np.array(reached) <= np.min(reached, axis=0) * (1 + 1e-9)).argmax(axis=0)
        return Choices(*np.array(steps)[best, :, np.arange(len(which))].T)

    def carry_on(self, simulation: Simulation) -> None:
        """See `Runnable`."""
        if self.combine != "collaboration":
            super().carry_on(simulation)
            return
        simulation.advance()
        choices = np.zeros((2, len(simulation)), int)
        while len(which := np.flatnonzero(simulation.left)):
            checkpoint()
            choices[:, which] = self._best_steps(simulation, which)
            simulation.apply(Choices(*choices))

    def __repr__(self) -> str:
        weights = "" if set(self.confidences) == {1} else f", confidences={list(self.confidences)}"
        return f"Ensemble({list(self.members)}, combine={self.combine!r}{weights})"

    def __str__(self) -> str:
        pairs = zip(self.members, self.confidences, strict=True)
        parts = [f"with confidence {weight:.3g}:\n{member}" for member, weight in pairs]
        return "\n".join([f"The {self.combine} of {len(parts)} members", *parts])
