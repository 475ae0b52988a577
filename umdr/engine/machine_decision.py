"""A decision on unrelated machines."""

from functools import cached_property, lru_cache
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from umdr.engine.decision import Choice, Decision, Glimpse, Memory, Values, Viewer, rankable_array
from umdr.engine.events import is_idle, is_legal, may_wait, waiting_job
from umdr.engine.layout import Layout
from umdr.engine.observing import Observer
from umdr.engine.rules import lockstep
from umdr.engine.rules.programs import RuleProgram, table_program
from umdr.engine.simulation import Simulation
from umdr.engine.state import Shops
from umdr.engine.terminals.block import Room, add_rows, block_in, make_room, padded
from umdr.engine.terminals.loading import LANGUAGE, STATIC_TERMINALS, evaluate
from umdr.expressions import Program, parse
from umdr.expressions.interpreter import result_of, value_of
from umdr.jit import clone, kernel
from umdr.jit.vectors import Index
from umdr.support import Flags, Floats, Ints, frozen


class MachineDecision(Decision):
    """The decision at which run `k` stands, cut down to what `policy` may see. With `None`, it is not cut down."""

    def __init__(self, simulation: Simulation, k: int, policy: Viewer | None, memory: Memory) -> None:
        # The view has a shop record of its own, and shares the rest.
        self._shops = Shops(clone(simulation.shops.shop[k : k + 1]), *simulation.shops[1:])
        self._shop, self.simulation, self.memory = self._shops.shop[0], Simulation(self._shops), memory
        self._sight, self._features, self._policy = self._shop["sight"], int(self._shop["features"]), policy
        self.clock, self.reserves = float(self._shop["clock"]), policy is not None and policy.reserves
        if self._sight["looks_ahead"] and policy is not None:
            self.simulation.look_ahead(policy.horizon, at_once=True)

    @cached_property
    def _queue(self) -> NDArray[Index]:
        return self._shops.queue[self._shop["head"] :][: self._sight["shown"]]

    @cached_property
    def jobs(self) -> Ints:  # type: ignore[override]
        """See `Decision`."""
        return frozen(self._shops.job["index"][self._shop["at"]["job"] + self._queue])

    @cached_property
    def _options(self) -> tuple[Flags, Flags, bool]:
        legal = np.empty((self._sight["shown"], self._shop["machines"]), bool)
        idle = np.empty(legal.shape[1], bool)
        can_wait = _list_options(self._shops, legal, idle)
        return frozen(legal), frozen(idle), can_wait

    legal = property(lambda self: self._options[0])
    idle = property(lambda self: self._options[1])
    can_wait = property(lambda self: self._options[2])

    def __getitem__(self, expression: str) -> Floats:
        program, is_static = _compiled(expression, self._features)
        if is_static and self._policy is not None and not self._policy.is_static:
            raise ValueError(f"{expression!r} reads future jobs, so the policy must set is_static = True")
        return self._table(program)[0]

    def _table(self, program: Program) -> Floats:
        """Results × visible jobs × machines."""
        shown, machines = int(self._sight["shown"]), int(self._shop["machines"])
        out = np.empty((len(program.code) - program.first_result, shown, machines))
        _tabulate(self._shops, program, make_room(program.registers, machines, shown), out)
        return out

    def seen_by(self, policy: Viewer, memory: Memory) -> "MachineDecision":
        """See `Decision`."""
        return MachineDecision(self.simulation, 0, policy, memory)

    def _recall(self, rule: RuleProgram) -> None:
        self._shop["recalled"]["memory"] = self.memory.get(rule.formulas.remember, 0.0)

    def values_of(self, rule: RuleProgram) -> Values:
        """See `Decision`."""
        self._recall(rule)
        jobs, machines = self._table(table_program(rule.plain[0][:2], self._features))
        return jobs, machines

    def position_chosen_by(self, rule: RuleProgram) -> tuple[int, int]:
        """See `Decision`."""
        if remembers := rule.formulas.remember:
            self._recall(rule)
        rows, machines = lockstep.choices(self._shops, rule.code_for(self._features), self.reserves)
        if remembers:
            self.memory[remembers] = float(self._shop["recalled"]["memory"])
        return rows.item(), machines.item()

    def choice_by(self, values: Values, batch: int = 1) -> Choice:
        """See `Decision`."""
        picks = self.picks_by(values[1])
        ranks = np.where(self.idle[picks], rankable_array(values[0])[np.arange(len(picks)), picks], np.inf)
        row = int(ranks.argmin())
        return self.choice_in(row, picks[row]) if ranks[row] < np.inf and self.may_take(row) else None

    def picks_by(self, machine_values: Floats) -> Ints:
        """Each job's machine with the lowest value, among those where it may run."""
        return np.where(self["pt"] < np.inf, rankable_array(machine_values), np.inf).argmin(axis=-1)

    def may_take(self, row: int) -> bool:
        """See `Decision`."""
        return self.reserves or bool(self._queue[row] < self._shop["released"])

    def position_of(self, choice: object) -> tuple[int, int]:
        """See `Decision`."""
        if choice is None:
            if not self.can_wait:
                raise ValueError(f"{self._chose} to wait, but every machine is idle and no release is in sight")
            return -1, 0
        pair = choice if isinstance(choice, tuple | list | np.ndarray) else ()
        if not (len(pair) == 2 and all(isinstance(part, int | Integral) for part in pair)):
            raise TypeError(f"{self._chose} {choice!r}, which is neither (job, machine) as two integers nor None")
        job, machine = map(int, pair)
        row = int((self.jobs == job).argmax())
        if self.jobs[row] != job:
            raise ValueError(f"{self._chose} job {job}, which is not among the visible jobs (decision.jobs)")
        if not 0 <= machine < len(self.idle):
            raise ValueError(f"{self._chose} machine {machine}, but the machines are 0 to {len(self.idle) - 1}")
        if not self.legal[row, machine]:
            why = "is busy" if self["pt"][row, machine] < np.inf else "may not run it"
            raise ValueError(f"{self._chose} job {job} for machine {machine}, which {why}")
        return row, machine

    @property
    def _chose(self) -> str:
        return f"at time {self.clock:g} the policy chose"

    def glimpse(self, layout: object) -> Glimpse | Choice:
        """See `Decision`."""
        if not isinstance(layout, Layout):
            raise ValueError("the agent was trained in a job shop, so it cannot schedule unrelated machines")
        shop, window = self._shop, self._sight["window"]
        if shop["machines"] > layout.machines:
            raise ValueError(f"the shop does not fit the agent, whose spaces hold {layout.machines} machines")
        if window == self._sight["shown"] < min(layout.window, shop["tail"] - shop["head"]):
            raise ValueError(f"the agent needs a window of {layout.window} jobs, and this one holds {window}")
        if self._sight["shown"] > layout.window:
            is_released = self._queue[: layout.window] < shop["released"]
            if not (self.legal[: layout.window][is_released] & self.idle).any():
                return None  # No job in its window can start.
        own, observer = MachineDecision(self.simulation, 0, self._policy, self.memory), Observer(layout, 1)
        own.simulation.show_at_most(layout.window)
        observation, mask, _ = observer.step(own.simulation, moves=False)

        def choice_of(action: int) -> Choice:
            return self.choice_in(*observer.meaning_of(own.simulation, action))

        return Glimpse(own, observation, mask, (self.clock, self.jobs.tobytes()), choice_of, layout.action_of)


@lru_cache(maxsize=1024)
def _compiled(expression: str, features: int) -> tuple[Program, bool]:
    tokens = parse(expression, LANGUAGE.terminals)
    return table_program((tokens,), features), not STATIC_TERMINALS.isdisjoint(tokens)


@kernel
def _list_options(shops: Shops, legal: Flags, idle: Flags) -> bool:
    shop = shops.shop[0]
    for machine in range(shop.machines):
        idle[machine] = is_idle(shops, shop, machine)
        for row in range(shop.sight.shown):
            legal[row, machine] = is_legal(shops, shop, waiting_job(shops, shop, row), machine)
    return may_wait(shops, shop)


@kernel
def _tabulate(shops: Shops, program: Program, room: Room, out: Floats) -> None:
    (results, count, span), block, shop = out.shape, block_in(room), shops.shop[0]
    width = padded(block, add_rows(block, 0, 0, shop, shops.queue, shop.head, count))
    evaluate(shops, program, block, width, span)
    for result in range(results):
        for x in range(count):
            for i in range(span):
                out[result, x, i] = value_of(result_of(program, result), block.registers, x, i, width, span)
