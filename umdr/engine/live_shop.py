"""A shop whose jobs and events are told to it. It is an ordinary shop with room to spare."""

from collections.abc import Hashable, Iterable, Mapping
from math import inf

import numpy as np

from umdr.engine import links
from umdr.engine.events import carry_out, look_around, waiting_job
from umdr.engine.packing import install, pack
from umdr.engine.simulation import Simulation
from umdr.engine.state import Arrivals, Link, Shops, job_of, machine_of, slot_of
from umdr.expressions import far_beyond
from umdr.jit import Records, kernel
from umdr.problem import PRECEDENCE, UNCERTAINTY, Instance
from umdr.support import Floats

Names = Iterable[Hashable]

_LEAST_ROOM = 256


class LiveShop:
    """The machines of `template`, and jobs that are known by their names. It checks nothing.

    Unless it `knows_repair_times`, a repair is expected to dwarf all other times.

    Attributes:
        simulation: its single run.
        waiting: the jobs that have not started, each with its number in that run.
    """

    def __init__(self, template: Instance, mix: Mapping[str, float], knows_repair_times: bool) -> None:
        self._template, self._mix = template, mix
        self.simulation = Simulation(self._empty(_LEAST_ROOM))
        self.waiting: dict[Hashable, int] = {}
        self._names: list[Hashable] = []
        self._arrivals, self._outlasted = Arrivals.zeros(1), inf if knows_repair_times else -inf
        self._expect_repairs_to_outlast(_longest_delay(template))
        self.can_start(template.clock)

    def _empty(self, room: int) -> Shops:
        jobs = {"processing": np.ones((room, self._template.machines)), "family": np.zeros(room, int), "release": 0}
        # Any noise gives the shop the records that real shops have. A live one never draws from it.
        shops = pack([self._template.replace(**jobs, weight=None, noise=1.0)], self._mix)
        shop = shops.shop[0]
        shop["features"] |= PRECEDENCE | UNCERTAINTY
        shop["events"]["are_told"], shop["size"]["link"], shop["next_release"] = True, room, inf
        shop["clock"] = self._template.clock
        return shops._replace(link=Link.zeros(room))

    def add(self, name: Hashable, values: Floats, family: int, predecessors: Names, successors: Names) -> None:
        """A job has arrived.

        Args:
            values: its times, release, due date and three weights.
            predecessors: those that have not ended, whether they have arrived or not.
            successors: those that have arrived before it.
        """
        if len(self._names) == len(self.simulation.shops.job):
            self._make_room()
        shops, missing = self.simulation.shops, list(predecessors)
        job = self.waiting[name] = _add(shops, values, family, len(missing), self._arrivals)
        self._names.append(name)
        self._expect_repairs_to_outlast(self._arrivals["longest"].item())
        for later in successors:
            _count_successor(shops, job, self.waiting[later])
        for first in filter(self.waiting.__contains__, missing):
            _count_successor(shops, self.waiting[first], job)

    def can_start(self, now: float) -> bool:
        """Set the clock, and say if there is a decision to make."""
        return _can_start(self.simulation.shops, now)

    def start(self, row: int, machine: int) -> tuple[Hashable, bool]:
        """Start the job at this row of the queue. Returns its name, and whether it takes time."""
        job, takes_time = _start(self.simulation.shops, row, machine)
        del self.waiting[self._names[job]]
        return self._names[job], takes_time

    def end(self, machine: int | None, successors: Names, now: float) -> None:
        """A job has ended on this machine, or on `None` if it took no time."""
        shops = self.simulation.shops
        if machine is not None:
            shops.machine[machine]["real_end"] = now
        for later in successors:
            _note_end(shops, self.waiting[later], now)

    def is_down(self, machine: int) -> bool:
        """Whether it is broken."""
        return bool(self.simulation.shops.machine[machine]["station"]["down_at"] < inf)

    def switch(self, machine: int, now: float) -> None:
        """A machine that works has broken down, or one that is broken works again."""
        self.simulation.shops.machine[machine]["station"]["up_at" if self.is_down(machine) else "down_at"] = now
        self.can_start(now)

    def next_event(self, now: float) -> float:
        """When a machine next comes free with nothing to tell, or `inf`."""
        self.can_start(now)
        return float(self.simulation.shops.shop[0]["events"]["next"])

    def _expect_repairs_to_outlast(self, time: float) -> None:
        if time > self._outlasted:
            self._outlasted, self.simulation.shops.machine["station"]["mttr"] = time, far_beyond(time)

    def _make_room(self) -> None:
        """Jobs that have started are dropped, so the arrays follow the backlog and not the history."""
        old, jobs = self.simulation.shops, np.array(list(self.waiting.values()), int)
        new, before, count = self._empty(max(_LEAST_ROOM, 2 * len(jobs))), old.shop[0], len(jobs)
        _admit(old)  # So that no list of pending jobs has to be moved.
        new.machine[:], new.free[:] = old.machine, old.free
        new.job[:count], new.link[:count], new.slot[:count] = old.job[jobs], old.link[jobs], old.slot[jobs]
        times = old.times[: before["size"]["times"]].reshape(-1, before["machines"])[jobs]
        queue, shop = np.searchsorted(jobs, old.queue[before["head"] : before["tail"]]), new.shop[0]
        new.times[: times.size], new.queue[: len(queue)] = times.ravel(), queue
        shop["tail"], shop["released"], shop["admitted"] = len(queue), count, count
        for field in "clock", "is_restricted", "first_release":
            shop[field] = before[field]
        self.simulation, self._names = Simulation(new), list(self.waiting)
        self.waiting = {name: job for job, name in enumerate(self._names)}


def _longest_delay(shop: Instance) -> float:
    """The longest that a machine's first work, a set-up or a window can hold up a job."""
    windows = None if shop.downtime is None else shop.downtime[:, 2] - shop.downtime[:, 1]
    delays = shop.ready - shop.clock, shop.setup, shop.initial_setup, windows
    return max(float(own.max(initial=0)) for own in delays if own is not None)


@kernel
def _add(shops: Shops, values: Floats, family: int, predecessors: int, arrivals: Records[Arrivals]) -> int:
    shop = shops.shop[0]
    j, m = shop.released, shop.machines
    job = job_of(shops, shop, j)
    job.index, job.family, job.release, job.due = int(arrivals[0].count), family, values[m], values[m + 1]
    job.weight, job.earliness_weight, job.completion_weight = values[m + 2], values[m + 3], values[m + 4]
    install(shops, shop, j, values, 0, arrivals[0])
    arrivals[0] = job.so_far
    shop.first_release = min(shop.first_release, job.release) if job.index else job.release
    shop.released, links.link_of(shops, shop, j).missing = j + 1, predecessors
    return j


@kernel
def _admit(shops: Shops) -> None:
    shop = shops.shop[0]
    links.admit(shops, shop, shop.released, shop.released)
    shop.admitted = shop.released


@kernel
def _count_successor(shops: Shops, job: int, successor: int) -> None:
    links.count_successor(shops, shops.shop[0], job, successor)


@kernel
def _note_end(shops: Shops, successor: int, now: float) -> None:
    shops.shop[0].clock = now
    links.note_end(shops, shops.shop[0], successor, now)


@kernel
def _start(shops: Shops, row: int, machine: int) -> tuple[int, bool]:
    shop = shops.shop[0]
    job = waiting_job(shops, shop, row)
    carry_out(shops, shop, job, machine)
    return job, slot_of(shops, shop, job).end == inf


@kernel
def _can_start(shops: Shops, now: float) -> bool:
    shop = shops.shop[0]
    shop.clock = now
    _admit(shops)
    shop.sight.shown = shop.tail - shop.head
    for i in range(shop.machines):
        machine_of(shops, shop, i).stale_at = -inf  # What the shop was told may have changed any of them.
    return look_around(shops, shop)
