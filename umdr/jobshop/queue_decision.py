"""A decision in a job shop."""

from functools import cached_property
from numbers import Integral

import numpy as np

from umdr.engine import Choice, Decision, Glimpse, Memory, RuleProgram, Values, Viewer, rankable_array
from umdr.expressions import Expression, parse
from umdr.jobshop.floor import Floor
from umdr.jobshop.queue_layout import QueueLayout
from umdr.jobshop.queue_terminals import LANGUAGE, expression_of
from umdr.jobshop.sequencing import compiled, registers_for, tabulate
from umdr.support import Flags, Floats


class QueueDecision(Decision):
    """It has one machine. `jobs` are the numbers of those in the queue of `group`, in order of their arrival there."""

    def __init__(self, floor: Floor, memory: Memory) -> None:
        run = floor.run[0]
        self._floor, self.memory, self.clock, self.group = floor, memory, float(run["clock"]), int(run["group"])
        self._lots = floor.queue[self.group, : floor.group["waiting"][self.group]]
        self.jobs = floor.lot["number"][self._lots]
        self.idle = np.ones(1, bool)

    def table(self, *expressions: Expression) -> tuple[Floats, Flags, bool]:
        """The values as jobs × expressions, with `legal` and `can_wait`."""
        program, count = compiled(*expressions), len(self.jobs)
        out, legal = np.empty((count, len(expressions))), np.empty(count, bool)
        return out, legal[:, None], tabulate(self._floor, program, registers_for(program, count), out, legal)

    def __getitem__(self, expression: str) -> Floats:
        return self.table(parse(expression, LANGUAGE.terminals))[0]

    @cached_property
    def _options(self) -> tuple[Floats, Flags, bool]:
        return self.table(("PT",))

    legal = property(lambda self: self._options[1])
    can_wait = property(lambda self: self._options[2])

    def seen_by(self, policy: Viewer, memory: Memory) -> "QueueDecision":
        """See `Decision`."""
        return QueueDecision(self._floor, memory)

    def values_of(self, rule: RuleProgram) -> Values:
        """See `Decision`."""
        jobs = self.table(expression_of(rule.formulas))[0]
        return jobs, np.zeros_like(jobs)

    def position_chosen_by(self, rule: RuleProgram) -> tuple[int, int]:
        """See `Decision`."""
        return self.position_of(self.choice_by(self.values_of(rule), rule.formulas.batch))

    def choice_by(self, values: Values, batch: int) -> Choice:
        """See `Decision`."""
        lot = self._floor.lot
        has_batch = self._floor.family[lot["family"][self._lots]] >= np.minimum(batch, lot["batch"][self._lots])
        places = np.flatnonzero(self.legal[:, 0] & has_batch)
        return self.choice_in(places[rankable_array(values[0])[places, 0].argmin()], 0) if len(places) else None

    def position_of(self, choice: object) -> tuple[int, int]:
        """See `Decision`."""
        if choice is None and self.can_wait:
            return -1, 0
        job = choice[0] if isinstance(choice, tuple | list) else choice
        places = np.flatnonzero((self.jobs == job) & self.legal[:, 0]) if isinstance(job, Integral) else np.empty(0)
        if not len(places):
            raise ValueError(f"at time {self.clock:g} the policy chose {choice!r}, which is not legal")
        return int(places[0]), 0

    def glimpse(self, layout: object) -> Glimpse | Choice:
        """See `Decision`."""
        if not isinstance(layout, QueueLayout):
            raise ValueError("the agent was trained on unrelated machines, so it cannot run a job shop")
        values, legal, can_wait = self.table(*layout.expressions)
        if not layout.asks(legal):
            return self.choice_in(int(legal.argmax()), 0)
        observation, mask = layout.observe(values, legal[:, 0], can_wait)
        moment = self._floor.run.tobytes()  # The clock is not enough: a batch is filled in several decisions.

        def choice_of(action: int) -> Choice:
            return self.choice_in(layout.place_of(action, mask), 0)

        return Glimpse(self, observation, mask, moment, choice_of, lambda place, _: layout.action_of(place, mask))
