"""Instances into shops at their start."""

from collections.abc import Mapping, Sequence
from math import inf
from operator import attrgetter

import numpy as np

from umdr.engine.equipping import PLAIN_SIZES, equip, plain_tables, table_sizes
from umdr.engine.scoring import aim
from umdr.engine.state import Arrivals, Extents, Job, Link, Machine, Shop, Shops, Slot, job_of, slot_of
from umdr.engine.terminals.undated import due_of, has_due_dates
from umdr.engine.timing import Constraints
from umdr.jit import Records, inline, kernel
from umdr.jit.vectors import LANES, Index
from umdr.problem import MAX_JOBS, Instance, described
from umdr.support import Floats, Ints, one_of, whole_number

TIMINGS = ("real", "thesis")
TableSizes = Mapping[int, Mapping[str, int]]  # By the shop's position and the table's name.

_JOB_FIELDS = ("release", "due", "weight", "earliness_weight", "completion_weight")
_EXTENTS, _SIZE, _AT = list(Extents.__annotations__), Shop.word("size"), Shop.word("at")
_MOST_PAIRS = np.iinfo(Index).max


def pack(instances: Sequence[Instance], mix: Mapping[str, float], timing: str = "real", seed: int = 0) -> Shops:
    """A shop for each instance, scored by `mix`. Shop k's random events have `seed` + k."""
    is_thesis, seed = one_of("timing", timing, TIMINGS) == "thesis", whole_number("seed", seed, 0)
    special = {k: instance for k, instance in enumerate(instances) if instance.features}
    if is_thesis and special:
        constraints = described(special[min(special)].features)
        raise ValueError(f"thesis timing is for plain instances, and one has {constraints}")
    jobs, machines = np.array([instance.processing.shape for instance in instances]).T
    fields = {name: list(map(attrgetter(name), instances)) for name in (*_JOB_FIELDS, "processing", "ready")}
    undated = [due is None for due in fields["due"]]
    # Without any due dates every job stays due at its release, so that need not be worked out at each decision.
    fields["due"] = [own.release if own.due is None else own.due for own in instances]
    columns = {name: np.concatenate(parts, axis=None) for name, parts in fields.items()}
    columns["ready"] = np.maximum(columns["ready"], np.array([case.clock for case in instances]).repeat(machines))
    shops = pack_columns(jobs, machines, columns, mix, {k: table_sizes(own) for k, own in special.items()})
    shops.shop["shifts_left"] = is_thesis
    if any(undated):
        shops.job["so_far"]["latest_due"][np.repeat(undated, jobs)] = -inf
    for k, instance in special.items():
        equip(shops, k, instance, seed + k)
    return shops


def pack_columns(
    jobs: Ints, machines: Ints, columns: Mapping[str, Floats], mix: Mapping[str, float], tables: TableSizes
) -> Shops:
    """Like `pack`, from plain instances' fields, each joined into one flat array.

    `tables` are the sizes of the tables that `equip` will fill for some shops.
    """
    shop = Shop.zeros(len(jobs))
    shop["jobs"], shop["machines"] = jobs, machines
    sizes = {"job": jobs, "slot": jobs, "machine": machines, "times": jobs * machines, "releases": jobs + 1}
    totals = _lay_out(shop, sizes | PLAIN_SIZES, tables)
    if totals["times"] > _MOST_PAIRS:
        raise ValueError("the instances have over 2 billion job-machine pairs together; pass fewer at a time")
    shops = Shops(
        shop,
        Machine.zeros(totals["machine"]),
        np.concatenate([columns["ready"], np.zeros(LANES)]),
        np.empty(totals["slot"] + LANES, Index),
        Slot.zeros(totals["slot"]),
        Link.zeros(totals["link"]),
        Job.zeros(totals["job"]),
        np.empty(totals["times"] + LANES),
        np.empty(totals["releases"] + LANES),
        plain_tables(*(totals[name] for name in Constraints._fields)),
    )
    # Complex numbers sort by their real part first, and faster than `lexsort` does.
    keys = np.arange(len(jobs)).repeat(jobs) + 1j * columns["release"] if len(jobs) > 1 else columns["release"]
    order = keys.argsort(kind="stable")
    _fill(shops, order, columns["processing"], tuple(columns[name] for name in _JOB_FIELDS))
    starts = shop["at"]["job"]
    span = np.add.reduceat(shops.job["pavg"], starts) / machines
    aim(shop["score"], mix, lambda field: np.add.reduceat(columns[field], starts) / jobs, jobs, span)
    return shops


def _lay_out(shop: Records[Shop], usual: Mapping[str, Ints | int], own: TableSizes) -> dict[str, int]:
    """Give each shop its part of each array, and return the arrays' lengths."""
    sizes = np.empty((len(shop), len(_EXTENTS)), int)
    for column, name in enumerate(_EXTENTS):
        sizes[:, column] = usual[name]
    for k, tables in own.items():
        sizes[k, list(map(_EXTENTS.index, tables))] = list(tables.values())
    ends = sizes.cumsum(axis=0)
    words = np.ndarray((len(shop), shop.itemsize // 8), int, shop)  # Whole records are slow to assign.
    words[:, _SIZE : _SIZE + len(_EXTENTS)], words[:, _AT : _AT + len(_EXTENTS)] = sizes, ends - sizes
    return dict(zip(_EXTENTS, ends[-1].tolist(), strict=True))


@inline
def install(shops: Shops, shop: Shop, j: int, processing: Floats, first: int, before: Arrivals) -> None:
    """Complete job `j`, which has its dates, from its times at `processing[first:]` and the jobs `before` it."""
    job, slot = job_of(shops, shop, j), slot_of(shops, shop, j)
    shops.releases[shop.at.releases + j] = job.release
    slot.machine, slot.considered_at = -1, -inf
    shortest, longest, fastest, total, options = inf, 0.0, 0, 0.0, 0
    for i in range(shop.machines):
        time = processing[first + i]
        shops.times[shop.at.times + j * shop.machines + i] = time
        fastest = i if time < shortest else fastest
        shortest = min(time, shortest)
        longest = max(longest, time if time < inf else 0.0)
        total += time if time < inf else 0.0
        options += time < inf
    job.pmin, job.fastest, job.pavg = shortest, fastest, total / options
    shop.is_restricted |= options < shop.machines
    _tally(job, before, longest)


@inline
def _tally(job: Job, before: Arrivals, longest: float) -> None:
    """`before` has a count of 0 for the first job, and may then be the job's own."""
    allowance, is_dated, now = due_of(job, 0.0) - job.release, job.due < inf, job.so_far
    had_due_dates = before.count > 0 and has_due_dates(before)
    now.latest_due = max(before.latest_due if had_due_dates else -inf, job.due if is_dated else -inf)
    now.latest_release, now.longest = job.release, max(longest, before.longest)
    now.count, now.time, now.weight = before.count + 1, before.time + job.pavg, before.weight + job.weight
    # Jobs without a due date stop being rushed once some job has one.
    rushed = before.rushed if had_due_dates or not is_dated else 0.0
    now.load, now.rushed = before.load + job.pmin, rushed + (allowance < job.pavg and (is_dated or not had_due_dates))
    now.mean_time, now.mean_weight = now.time / now.count, now.weight / now.count
    now.allowance = before.allowance + allowance
    now.allowance_squared = before.allowance_squared + allowance * allowance


@kernel
def _fill(shops: Shops, order: Ints, processing: Floats, job_fields: tuple[Floats, ...]) -> None:
    release, due, weight, earliness_weight, completion_weight = job_fields
    for k in range(len(shops.shop)):
        shop = shops.shop[k]
        shop.head = shop.tail = shop.at.slot
        shop.left, shop.sight.window = shop.jobs, MAX_JOBS
        shop.first_release = shop.next_release = release[order[shop.at.job]]
        for j in range(shop.jobs):
            job, given = job_of(shops, shop, j), order[shop.at.job + j]
            job.index, job.release, job.due = given - shop.at.job, release[given], due[given]
            job.weight, job.earliness_weight = weight[given], earliness_weight[given]
            job.completion_weight = completion_weight[given]
            shops.queue[shop.at.slot + j] = j
            before = job_of(shops, shop, max(j - 1, 0)).so_far
            install(shops, shop, j, processing, shop.at.times + job.index * shop.machines, before)
        shops.releases[shop.at.releases + shop.jobs] = inf
    for i in range(len(shops.machine)):
        shops.machine[i].ready = shops.machine[i].last_end = shops.free[i]
