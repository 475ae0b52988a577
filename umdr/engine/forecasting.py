"""Kernels for simulating ahead: what a shop is believed to be, its possible next steps, and earlier passes."""

from math import inf

from umdr.engine.events import waiting_job
from umdr.engine.links import link_of, neighbour
from umdr.engine.scoring import SETUP, add_job, least_cost, weighted
from umdr.engine.state import Shop, Shops, free_at, job_of, machine_of, slot_of, time_on
from umdr.jit import inline, kernel
from umdr.problem import PAST, PRECEDENCE, UNCERTAINTY, shaped
from umdr.support import Floats, Ints


@inline
def _expect_unblockings(shops: Shops, shop: Shop) -> None:
    for job in range(shop.size.link):
        link = link_of(shops, shop, job)
        if link.unblocked_at > shop.clock:
            link.unblocked_at = 0.0
            for at in range(link.predecessors_at, link.predecessors_at + link.predecessors):
                slot = slot_of(shops, shop, neighbour(shops, shop, at))
                link.unblocked_at = max(link.unblocked_at, slot.end if slot.machine >= 0 else 0.0)
    job, shop.events.next_unblocking = shop.events.first_pending, inf
    while job >= 0:
        link = link_of(shops, shop, job)
        job, shop.events.next_unblocking = link.next_pending, min(shop.events.next_unblocking, link.unblocked_at)


@kernel
def forget_the_truth(shops: Shops) -> None:
    """Make every estimate come true, and let nothing break."""
    for k in range(len(shops.shop)):
        shop = shops.shop[k]
        if not shop.features & UNCERTAINTY:
            continue
        shop.features &= ~UNCERTAINTY
        for i in range(shop.machines):
            machine = machine_of(shops, shop, i)
            if machine.real_end > shop.clock or machine.station.down_at <= shop.clock:
                machine.real_end = machine.expected_end = free_at(shops, shop, i)
            machine.station.down_at, machine.station.up_at, machine.stale_at = inf, inf, -inf
        totals = shop.score.totals
        for criterion in range(len(totals)):
            totals[criterion] = totals[criterion] if criterion == SETUP else 0.0
        for job in range(shop.admitted):
            slot = slot_of(shops, shop, job)
            if slot.machine >= 0:
                if slot.end > shop.clock:
                    slot.end = free_at(shops, shop, slot.machine)
                add_job(shop.score, totals, job_of(shops, shop, job), slot.end)
        _expect_unblockings(shops, shop)


@kernel
def seal(shops: Shops) -> None:
    """Leave each shop with only the jobs that wait in it now."""
    for k in range(len(shops.shop)):
        shop = shops.shop[k]
        sight, events, is_linked = shop.sight, shop.events, shop.features & PRECEDENCE != 0
        while shop.tail > shop.head and shops.queue[shop.tail - 1] >= shop.released:
            shop.tail -= 1
        unreleased = shop.jobs - shop.released  # Skipping them makes the next release the closing `inf`.
        shop.at.releases, shop.size.releases = shop.at.releases + unreleased, shop.size.releases - unreleased
        # Unreleased jobs that already have a machine have moved the queue along.
        sight.visible, shop.admitted = shop.released, shop.released if is_linked else shop.tail - shop.at.slot
        sight.horizon_jobs, sight.horizon_share, sight.may_commit = 0, 0.0, False
        shop.left, events.are_told, events.first_pending = shop.tail - shop.head if shop.left else 0, False, -1
        shop.next_release = events.next_unblocking = inf
        for row in range(shop.tail - shop.head if is_linked else 0):
            link_of(shops, shop, waiting_job(shops, shop, row)).successors = 0


@kernel
def list_candidates(shops: Shops, shown: Ints, cutoffs: Floats, out: Ints) -> int:
    """Write rows of shop, row in its queue and machine, for its first `shown` jobs, and return how many.

    Each shop is told the least that its jobs will add. One that cannot get under its cutoff has no candidates.
    """
    count = 0
    for k in range(len(shops.shop)):
        shop, score = shops.shop[k], shops.shop[k].score
        if shop.left == 0:
            continue
        score.least_to_come = 0.0
        for job in range(shop.jobs):
            if slot_of(shops, shop, job).machine < 0:
                score.least_to_come += least_cost(score, job_of(shops, shop, job))
        if weighted(score, score.totals) + score.least_to_come >= cutoffs[k]:
            continue
        for row in range(shown[k]):
            for machine in range(shop.machines):
                if time_on(shops, shop, waiting_job(shops, shop, row), machine) < inf:
                    out[count, 0], out[count, 1], out[count, 2] = k, row, machine
                    count += 1
    return count


@kernel
def recall(shops: Shops, which: Ints, passes: Shops, rows: Ints) -> None:
    """Let each of some shops know a finished pass, for the terminals of iterative rules."""
    for k in range(len(which)):
        shop, done = shops.shop[which[k]], passes.shop[rows[k]]
        recalled = shop.recalled
        recalled.has_pass, recalled.late_jobs, recalled.lateness, recalled.tardiness = True, 0.0, 0.0, 0.0
        for j in range(shop.jobs):
            job, end = job_of(shops, shop, j), slot_of(passes, done, j).end
            tardiness = shaped(PAST, end, job.due)
            recalled.late_jobs += tardiness > 0
            recalled.lateness += end - job.due if job.due < inf else 0.0
            recalled.tardiness += job.weight * tardiness
            slot_of(shops, shop, j).previous_end = end
