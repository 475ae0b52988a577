"""What umdr needs of a policy in order to run it. Its own policies have that, and a user's gets an `Adapter`."""

import copy
from collections.abc import Sequence
from functools import cache
from operator import attrgetter
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np

from umdr.engine import STATIC, Choice, Decision, Horizon, MachineDecision, Memory, RuleProgram, Simulation, Values
from umdr.policies.base import Policy
from umdr.problem import Instance
from umdr.support import checkpoint

R = TypeVar("R", bound="Runnable")
T_co = TypeVar("T_co", covariant=True)


class Traits(NamedTuple):
    """How a policy runs.

    Attributes:
        effort: roughly how many runs of a rule one of its own costs.
        is_compiled: it runs without the GIL, so threads help.
        least_batch: in a job shop, the fewest jobs with which it starts a batch.
    """

    effort: int = 1
    is_compiled: bool = False
    least_batch: int = 1


KINDS: dict[type["Runnable"], str] = {}  # umdr's own classes, and their names in files.


class Exposed(Generic[T_co]):
    """Gives others the attribute `_name` as `name`, which a user's subclass or its object may take for its own.

    A property would not let the object do so. A policy's own methods therefore read `_name`, and others read `name`
    only from what `runnable` gives.
    """

    def __set_name__(self, owner: type, name: str) -> None:
        self._read = attrgetter(f"_{name}")

    def __get__(self, policy: object, owner: type) -> T_co:
        return self._read(owner if policy is None else policy)


class Runnable(Policy):
    """By default it runs by its `program`, or else by asking `decide`. umdr's own classes pass a keyword `kind`.

    Attributes:
        program: the compiled rule that makes all its decisions, if there is one.
        needs: how much of the future it must be allowed to know.
        reserves: when it chooses a job that is not released, that job gets its machine at once.
        follows_plan: its choices are the steps of a plan, which holding back such a job would spoil.
    """

    traits, program = Exposed[Traits](), Exposed[RuleProgram | None]()
    needs, reserves = Exposed[Horizon](), Exposed[bool]()
    _traits = Traits()
    _program: RuleProgram | None = None
    _reserves = follows_plan = False

    def __init_subclass__(cls, kind: str | None = None) -> None:
        if kind:
            KINDS[cls] = kind

    @property
    def _needs(self) -> Horizon:
        return STATIC if self.is_static else self.horizon

    def check_fit(self, instances: Sequence[Instance]) -> None:
        """Raise if the policy cannot run on one of the instances."""

    def looking_ahead(self, horizon: Horizon, reserves: bool) -> "Runnable":
        """The same policy, shown more."""
        return self._changed(horizon=self.horizon | horizon, _reserves=reserves)

    def _changed(self, **attributes: object) -> Self:
        twin = copy.copy(self)
        vars(twin).update(attributes)
        return twin

    def position_at(self, decision: Decision) -> tuple[int, int]:
        """Its checked choice, as a row in the queue (-1 to wait) and a machine."""
        return decision.position_of(self.decide(decision))

    def finish(self, simulation: Simulation) -> None:
        """Finish every run, under its own horizon."""
        if self.horizon or simulation.looks_ahead:
            simulation.look_ahead(self.horizon)
        self.carry_on(simulation)

    def carry_on(self, simulation: Simulation) -> None:
        """Finish every run, under the horizon that it has."""
        if self._program:
            simulation.run(self._program, self._reserves)
        else:
            self._ask_at_each_decision(simulation, wakes=True)

    def _ask_at_each_decision(self, simulation: Simulation, wakes: bool) -> None:
        simulation.set_waking(wakes)
        for k in np.flatnonzero(simulation.left).tolist():
            memory: Memory = {}
            is_running = simulation.proceed(k)
            while is_running:
                checkpoint()
                is_running = simulation.proceed(k, *self.position_at(MachineDecision(simulation, k, self, memory)))


@cache
def original_of(kind: type[Runnable]) -> type[Runnable]:
    """umdr's class, of which this may be a user's subclass."""
    return next(own for own in kind.__mro__ if own in KINDS)


def as_original(policy: R) -> R:
    """The policy without what a user's subclass has added, whose names could hide those that run it."""
    if (kind := original_of(type(policy))) is type(policy):
        return policy
    twin, taken = kind.__new__(kind), _public_names(kind)
    vars(twin).update({name: value for name, value in vars(policy).items() if name not in taken})
    vars(twin).update(horizon=policy.horizon, is_static=policy.is_static)
    return twin  # type: ignore[return-value]


@cache
def _public_names(kind: type) -> set[str]:
    return {name for name in dir(kind) if not name.startswith("_")}


@cache
def own_code(kind: type[Runnable]) -> frozenset[str]:
    """Which of the parts that decide a user's subclass has replaced."""
    ours = original_of(kind)
    return frozenset(name for name in ("decide", "values", "horizon") if getattr(kind, name) is not getattr(ours, name))


class Adapter(Runnable, kind="adapter"):
    """Runs a user's `own` policy by its `decide`. For a subclass of one of umdr's, `policy` is `as_original`."""

    _holds_back = False

    def __init__(self, own: Policy) -> None:
        self._parent = as_original(own) if isinstance(own, Runnable) else None
        self.own, self.policy, self.horizon, self.is_static = own, self._parent or own, own.horizon, own.is_static
        if self._parent:
            self._reserves, self._traits = self._parent.reserves, self._parent.traits._replace(is_compiled=False)

    def decide(self, decision: Decision) -> Choice:
        """Under look-ahead that does not reserve, a job that is still to come means waiting, as it does for a rule."""
        choice = self.own.decide(decision)
        if self._holds_back:
            row, _ = decision.position_of(choice)
            return choice if row >= 0 and decision.may_take(row) else None
        return choice

    def values(self, decision: Decision) -> Values | None:
        """Values that a subclass only inherits say nothing about a `decide` of its own."""
        replaced = own_code(type(self.own)) if self._parent else ()
        return None if "decide" in replaced and "values" not in replaced else self.own.values(decision)

    def check_fit(self, instances: Sequence[Instance]) -> None:
        """See `Runnable`."""
        if self._parent:
            self._parent.check_fit(instances)

    def looking_ahead(self, horizon: Horizon, reserves: bool) -> Runnable:
        """See `Runnable`."""
        own, holds_back = self.own, not (self._parent and self._parent.follows_plan)
        if self._parent and (own := type(self._parent).looking_ahead(own, horizon, reserves)) is self.own:  # type: ignore[arg-type]
            return self
        inner, horizon = Adapter(own), self.horizon | horizon
        return inner._changed(horizon=horizon, _reserves=reserves or inner.reserves, _holds_back=holds_back)

    def carry_on(self, simulation: Simulation) -> None:
        """See `Runnable`."""
        program = self._parent.program if self._parent else None
        self._ask_at_each_decision(simulation, wakes=program is None or program.wakes)

    def __repr__(self) -> str:
        return repr(self.own)


def runnable(policy: Policy) -> Runnable:
    """The policy itself if all that decides in it is umdr's, or else its adapter."""
    is_ours = isinstance(policy, Runnable) and not own_code(type(policy))
    return as_original(policy) if is_ours else Adapter(policy)  # type: ignore[type-var, return-value]


def name_of(policy: Policy) -> str:
    """Its class's name, for messages."""
    return type(policy.own if isinstance(policy, Adapter) else policy).__name__
