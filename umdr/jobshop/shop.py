"""The dynamic job shop: jobs arrive at random, and follow routes through groups of machines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from umdr.support import MAX_VALUE, Floats, float_array, number, one_of, positive, whole_number

# Each is a mean over the jobs that count.
CRITERIA = {"ft": "flow time", "tt": "tardiness", "twt": "weighted tardiness"}
MAX_GROUPS, MAX_MACHINES, MAX_OPERATIONS, MAX_IN_SHOP = 1_000, 10_000, 10_000, 100_000


class Group(NamedTuple):
    """Equal machines with one queue. `setup` is previous × next state, and machines begin in state 0."""

    name: str
    machines: int = 1
    setup: Sequence[Sequence[float]] | None = None


class Operation(NamedTuple):
    """Up to `batch` jobs of one `family` run together. By default a family is one operation of one route."""

    group: int
    time: float
    state: int = 0
    batch: int = 1
    family: str = ""


@dataclass(frozen=True, repr=False)
class JobShop:
    """A shop and its random arrivals. `JobShop.classic()` is the usual test shop.

    Args:
        routes: lists of operations. With none, each job visits a number of `operations` distinct groups in
            random order, and takes a whole time from the range `times` on each.
        rates: the Poisson arrivals a unit of time, for each route.
        jobs, warmup: arrivals go on until the first `jobs` have finished. The first `warmup` do not count.
        allowance, weights: the ranges of a job's time to its due date over its work, and of its whole weight.
        most_in_shop: with more jobs in the shop, a run has exploded, and scores `inf`. Default: by the load.
    """

    groups: Sequence[Group]
    routes: Sequence[Sequence[Operation]] = ()
    rates: Sequence[float] = ()
    operations: tuple[int, int] = (2, 10)
    times: tuple[int, int] = (1, 49)
    jobs: int = 2500
    warmup: int = 500
    allowance: tuple[float, float] = (2, 5)
    weights: tuple[int, int] = (1, 10)
    most_in_shop: int | None = None

    def __post_init__(self) -> None:
        fields = self.__dict__
        whole_number("the number of groups", len(self.groups), 1, MAX_GROUPS)
        fields["groups"] = tuple(_checked_group(Group(*group)) for group in self.groups)
        whole_number("the number of machines", sum(group.machines for group in self.groups), 1, MAX_MACHINES)
        fields["routes"] = tuple(self._checked_route(k, route) for k, route in enumerate(self.routes, 1))
        fields["rates"] = tuple(number("an arrival rate", rate) for rate in self.rates)
        whole_number("warmup", self.warmup, 0, whole_number("jobs", self.jobs, 1, 10**9) - 1)
        for name in "operations", "times", "allowance", "weights":
            check, least = number if name == "allowance" else whole_number, 1 if name == "operations" else 0
            low, high = getattr(self, name)
            most = len(self.groups) if name == "operations" and not self.routes else 10**9
            fields[name] = check(name, low, least, most), check(f"the upper end of {name}", high, low, most)
        if self.most_in_shop is not None:
            whole_number("most_in_shop", self.most_in_shop, 1, MAX_IN_SHOP)
        if self.rates and (len(self.rates) != self._streams or not any(self.rates)):
            raise ValueError(f"rates must have one value for each of the {self._streams} routes, not all 0")
        if self.rates and (loads := self.loads()).max() >= 1 - 1e-12:
            name, load = self.groups[int(loads.argmax())].name, loads.max()
            raise ValueError(f"the load of group {name!r} is {load:.1%}; at 100% or more its queue grows without end")

    @property
    def _streams(self) -> int:
        """Of arrivals: one for each route, or one for all random routes."""
        return max(len(self.routes), 1)

    def _checked_route(self, position: int, route: Sequence[Operation]) -> tuple[Operation, ...]:
        whole_number(f"the length of route {position}", len(route), 1, MAX_OPERATIONS)
        found = []
        for step, (group, time, state, batch, family) in enumerate((Operation(*own) for own in route), 1):
            where = f"of operation {step} of route {position}"
            setup = self.groups[whole_number(f"the group {where}", group, 0, len(self.groups) - 1)].setup
            whole_number(f"the set-up state {where}", state, 0, len(setup or [0]) - 1)
            time, batch = number(f"the time {where}", time, 0, MAX_VALUE), whole_number(f"the batch {where}", batch)
            found.append(Operation(group, time, state, batch, family or f"{position}.{step}"))
        return tuple(found)

    @staticmethod
    def classic(utilisation: float = 0.95, machines: int = 10, **options: object) -> "JobShop":
        """Single machines and random routes: by default the shop of Hildebrandt and Branke's paper."""
        groups = [Group(f"M{k}") for k in range(whole_number("machines", machines, 1, MAX_GROUPS))]
        options.setdefault("operations", (min(2, machines), min(10, machines)))
        return JobShop(groups, **options).loaded(utilisation)  # type: ignore[arg-type]

    def loads(self, rates: Sequence[float] | None = None) -> Floats:
        """Each group's utilisation, with full batches and without set-ups."""
        rates, work = self.rates if rates is None else rates, np.zeros(len(self.groups))
        if not self.routes:
            work += sum(rates) * sum(self.operations) * sum(self.times) / 4 / len(work)
        for rate, route in zip(rates, self.routes, strict=False):
            np.add.at(work, [own.group for own in route], [rate * own.time / own.batch for own in route])
        return work / [group.machines for group in self.groups]

    def loaded(self, utilisation: float, mix: Sequence[float] | None = None) -> "JobShop":
        """With arrivals in the shares `mix` (by default as now, or even), so that the busiest group has this load."""
        given = (self.rates or [1] * self._streams) if mix is None else mix
        shares = [number("a share of the mix", own) for own in given]
        if len(shares) != self._streams:
            raise ValueError(f"the mix must have a share for each of the {self._streams} routes")
        factor = positive("utilisation", utilisation) / positive("the work of the mix", self.loads(shares).max())
        return self.replace(rates=[factor * share for share in shares])

    def replace(self, **changes: object) -> "JobShop":
        """A copy with these fields changed, and checked again."""
        return replace(self, **changes)  # type: ignore[arg-type]

    @property
    def limit(self) -> int:
        """`most_in_shop`, or several times what queues at these loads would hold."""
        loads, steps = self.loads(), [own for route in self.routes for own in route]
        batch = max((own.batch for own in steps), default=1)
        usual = (loads / (1 - loads)).sum() * batch**0.5 + loads @ [group.machines for group in self.groups] * batch
        waiting_for_batches = sum(own.batch - 1 for own in steps) / 2
        room = max(500, 2.5 * usual + waiting_for_batches, 30 / (1 - loads.max()))
        return self.most_in_shop or int(min(room, MAX_IN_SHOP))

    def fields(self) -> dict[str, object]:
        """The arguments that make an equal shop."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def __repr__(self) -> str:
        load = f"{self.loads().max():.1%} load" if self.rates else "no arrivals yet"
        return f"JobShop({len(self.groups)} groups, {len(self.routes) or 'random'} routes, {load})"


def _checked_group(group: Group) -> Group:
    whole_number(f"the machines of group {group.name!r}", group.machines)
    if group.setup is None:
        return group
    setup = float_array(f"the setup of group {group.name!r}", group.setup)
    if setup.ndim != 2 or len(setup) != setup.shape[1] or not ((setup >= 0) & (setup <= MAX_VALUE)).all():
        raise ValueError(f"the setup of group {group.name!r} must be a square matrix of times from 0")
    return group._replace(setup=tuple(map(tuple, setup.tolist())))


def weights_of(criterion: str | Mapping[str, float] | None) -> Floats:
    """Of each of `CRITERIA`, from a name or a dict. The default is `ft`."""
    mix = criterion if isinstance(criterion, Mapping) else {criterion or "ft": 1.0}
    weights = dict.fromkeys(CRITERIA, 0.0)
    for name, weight in mix.items():
        weights[one_of("job-shop criterion", name, CRITERIA)] += number(f"the weight of {name}", weight)
    positive("the sum of the criteria's weights", sum(weights.values()))
    return np.array(list(weights.values()))
