"""The two steps of the job shop: go to the next decision, and carry out a choice."""

from math import inf

import numpy as np

from umdr.engine.randomness import chance
from umdr.jit import inline, item
from umdr.jobshop.floor import Floor, GroupState, Lot, Run
from umdr.support import Floats


@inline
def _whole(state: chance.Bits, least: int, most: int) -> int:
    return least + int(chance.fraction(state) * (most - least + 1))


@inline
def _draw_route(floor: Floor, run: Run, first: int, state: chance.Bits) -> None:
    """Distinct groups in random order, by drawing again on a repeat."""
    count, groups, total = _whole(state, run.operations[0], run.operations[1]), len(floor.queue), 0.0
    seen = 0  # A bit a group, which spares a search among up to 64.
    for left in range(1, count + 1):
        step, is_new = item(floor.step, first + count - left), False
        while not is_new:
            state = chance.mixed(state, 0)
            step.group = _whole(state, 0, groups - 1)
            is_new = groups > 64 or not seen >> step.group & 1
            for later in range(first + count - left + 1, first + count if groups > 64 else 0):
                is_new &= item(floor.step, later).group != step.group
        seen |= 1 << (step.group & 63)
        state = chance.mixed(state, 0)
        step.time = _whole(state, run.times[0], run.times[1])
        total += step.time
        step.remaining, step.steps_left, step.batch = total, left, 1


@inline
def new_lot(floor: Floor, run: Run) -> int:
    """The job that arrives next. It depends on the seed and its number alone."""
    run.spare -= 1
    k, state = item(floor.spare, run.spare), chance.mixed(chance.mixed(np.uint64(0), run.seed), run.arrived)
    lot, route = item(floor.lot, k), 0
    if run.routes:
        while route < run.routes - 1 and floor.route[route, 1] < chance.fraction(state):
            route += 1
        lot.step = int(floor.route[route, 0])
    else:
        lot.step = k * run.operations[1]
        _draw_route(floor, run, lot.step, state)
    lot.number, lot.release, lot.work = run.arrived, run.next_arrival, item(floor.step, lot.step).remaining
    factor = run.allowance[0] + (run.allowance[1] - run.allowance[0]) * chance.fraction(chance.mixed(state, 1))
    lot.due = lot.release + factor * lot.work
    lot.weight = _whole(chance.mixed(state, 2), run.weights[0], run.weights[1])
    run.arrived += 1
    run.next_arrival -= np.log(chance.fraction(chance.mixed(state, 3))) / run.rate
    return k


@inline
def _mark(floor: Floor, run: Run, g: int) -> None:
    group = item(floor.group, g)
    is_new = (group.idle > 0) & (group.waiting > 0) & (group.is_marked == 0)
    run.first_marked = min(run.first_marked if run.marked else g, g) if is_new else run.first_marked
    group.is_marked, run.marked = group.is_marked | is_new, run.marked + is_new


@inline
def _enqueue(floor: Floor, run: Run, k: int) -> None:
    lot = item(floor.lot, k)
    step = item(floor.step, lot.step)
    following = item(floor.step, lot.step + (step.steps_left > 1))
    lot.time, lot.remaining, lot.steps_left, lot.queued_at = step.time, step.remaining, step.steps_left, run.clock
    lot.family, lot.state, lot.batch = step.family, step.state, step.batch
    lot.next_time = following.time if step.steps_left > 1 else 0.0
    lot.next_group = following.group if step.steps_left > 1 else len(floor.queue)
    lot.step_due = lot.due - (lot.due - lot.release) * (step.remaining - step.time) / max(lot.work, 1e-300)
    group = item(floor.group, step.group)
    floor.queue[np.uint64(step.group), np.uint64(group.waiting)] = k
    group.waiting, group.queued_work = group.waiting + 1, group.queued_work + step.time
    floor.family[np.uint64(step.family)] += 1
    _mark(floor, run, step.group)


@inline
def add_costs(run: Run, lot: Lot, totals: Floats) -> None:
    """Of a job that ends now, if it counts."""
    if run.warmup <= lot.number < run.jobs:
        tardiness = max(run.clock - lot.due, 0.0)
        totals[0] += run.clock - lot.release
        totals[1] += tardiness
        totals[2] += lot.weight * tardiness


@inline
def _note_ends(floor: Floor, group: GroupState) -> None:
    ends = 0.0
    for i in range(group.first_machine, group.first_machine + group.machines * (group.idle < group.machines)):
        ends += item(floor.until, i) if item(floor.until, i) < inf else 0.0
    group.ends, group.running = ends, group.machines - group.idle


@inline
def _complete(floor: Floor, run: Run, i: int) -> None:
    machine = item(floor.machine, i)
    group, k = item(floor.group, machine.group), machine.first_lot
    floor.until[np.uint64(i)], floor.idle[np.uint64(group.first_machine + group.idle)] = inf, i
    group.idle += 1
    _note_ends(floor, group)
    _mark(floor, run, machine.group)
    while k >= 0:
        lot = item(floor.lot, k)
        if lot.steps_left > 1:
            lot.step += 1
            _enqueue(floor, run, k)
        else:
            add_costs(run, lot, run.totals)
            run.finished, lot.number = run.finished + (lot.number < run.jobs), -1
            floor.spare[np.uint64(run.spare)], run.spare = k, run.spare + 1
        k = lot.next_in_batch


@inline
def advance(floor: Floor, run: Run) -> bool:
    """Go on until an idle machine has a queue, and say if the run goes on. At a decision, nothing changes."""
    while run.marked == 0:
        if run.finished == run.jobs or run.exploded:
            return False
        now, first, tied = run.next_arrival, -1, 0
        for i in range(len(floor.until)):
            until = item(floor.until, i)
            tied += until == now
            first, now = i if until < now else first, min(until, now)
        run.clock = now
        for i in range(0 if tied else first, len(floor.until) if tied else first + (first >= 0)):
            if item(floor.until, i) == now:
                _complete(floor, run, i)
        if run.next_arrival == now:
            # A rule that starves a job would otherwise run for ever.
            run.exploded = run.spare == 0 or run.arrived > 5 * run.jobs + 10 * len(floor.lot)
            if not run.exploded:
                _enqueue(floor, run, new_lot(floor, run))
    while not item(floor.group, run.first_marked).is_marked:
        run.first_marked += 1
    group = item(floor.group, run.first_marked)
    run.group, run.machine = run.first_marked, item(floor.idle, group.first_machine + group.idle - 1)
    return run.finished < run.jobs


@inline
def waiting_lot(floor: Floor, run: Run, place: int) -> Lot:
    """The job at a place in the deciding group's queue."""
    return item(floor.lot, floor.queue[np.uint64(run.group), np.uint64(place)])


@inline
def setup_for(floor: Floor, run: Run, lot: Lot) -> float:
    """The time that the deciding machine needs to set up for a job."""
    group = item(floor.group, run.group)
    return item(floor.setup, group.setup_at + item(floor.machine, run.machine).state * group.states + lot.state)


@inline
def is_legal(floor: Floor, run: Run, lot: Lot) -> bool:
    """While a batch is being filled, only the other jobs of its family may be picked."""
    return run.picked == 0 or (lot.is_picked == 0 and lot.family == item(floor.lot, run.lead).family)


@inline
def may_wait(floor: Floor, run: Run) -> bool:
    """A machine may stay idle only while no waiting job has a full batch."""
    allowed = run.picked == 0
    for place in range(item(floor.group, run.group).waiting):
        lot = waiting_lot(floor, run, place)
        allowed &= item(floor.family, lot.family) < lot.batch
    return allowed


@inline
def _start(floor: Floor, run: Run, first: int, everyone: bool) -> None:
    """Start the picked lots, none of which is before place `first`; or `everyone` of the lead's family."""
    group, machine, lead = item(floor.group, run.group), item(floor.machine, run.machine), item(floor.lot, run.lead)
    queue, time, link = floor.queue[np.uint64(run.group)], 0.0, -1
    for place in range(group.waiting - 1 if lead.family else first, first - 1, -1):
        lot = item(floor.lot, item(queue, place))
        if lot.is_picked or (everyone and lot.family == lead.family):
            lot.is_picked, lot.next_in_batch, link, time = False, link, item(queue, place), max(time, lot.time)
            floor.family[np.uint64(lot.family)] -= 1
            group.waiting, group.queued_work = group.waiting - 1, group.queued_work - lot.time
            for later in range(np.uint64(place), np.uint64(group.waiting)):
                queue[later] = queue[later + np.uint64(1)]
    floor.until[np.uint64(run.machine)] = run.clock + (setup_for(floor, run, lead) + time)
    machine.first_lot, machine.state, group.idle, run.picked = link, lead.state, group.idle - 1, 0
    _note_ends(floor, group)


@inline
def carry_out(floor: Floor, run: Run, place: int) -> None:
    """Pick the waiting job at `place`, or leave the machine idle if that is -1.

    When more jobs of its family wait than fit in its batch, the next decisions pick the others.
    """
    group = item(floor.group, run.group)
    if place >= 0:
        waiting_lot(floor, run, place).is_picked = True
        run.lead = run.lead if run.picked else floor.queue[np.uint64(run.group), np.uint64(place)]
        run.picked += 1
        lead = item(floor.lot, run.lead)
        everyone = lead.family > 0 and item(floor.family, lead.family) <= lead.batch
        if everyone or run.picked == lead.batch:
            _start(floor, run, 0 if lead.family else place, everyone)
    if place < 0 or group.idle == 0 or group.waiting == 0:
        group.is_marked, run.marked = False, run.marked - 1
