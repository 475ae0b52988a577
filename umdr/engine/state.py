"""The simulator's state: any number of shops, in a few flat arrays.

A shop is one run of one instance. Its record says where its part of each other array begins.
Within a shop, jobs are numbered in release order; `index` leads back to the instance's order.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from umdr.engine.simd import LANES, Index
from umdr.problem.arguments import Floats, Ints
from umdr.problem.criteria import CRITERIA

Records = NDArray[Any]


def record(floats: str = "", ints: str = "", **others: Any) -> np.dtype[Any]:
    fields = [(name, np.float64) for name in floats.split()] + [(name, np.int64) for name in ints.split()]
    return np.dtype(fields + list(others.items()), align=True)


def word(kind: np.dtype[Any], field: str) -> int:
    """How many floats into a record a field lies."""
    assert kind.fields is not None
    return kind.fields[field][1] // 8


SHOP = record(
    floats="clock next_release chosen_value "
    "horizon_share "
    "memory",  # The one number that a rule may carry from decision to decision.
    ints="jobs machines job_at times_at releases_at machine_at slot_at "
    "head tail "  # The waiting jobs are queue[head:tail], in release order.
    "shown "  # How many of them the policy sees: at most `window`.
    "window released left "
    "horizon_jobs looks_ahead admitted "  # Jobs before `admitted` have come inside the horizon.
    "waits "  # The last decision was to wait.
    "just_taken "  # The machine that the last decision made busy, or -1 if anything has happened since.
    "restricted "  # Some job may not run on some machine.
    "first_term term_stop "  # The part of `scoring.TERMS` that the objective needs.
    "shifts sleeps "  # The two parts of thesis timing.
    "chosen_job chosen_machine",  # What a compiled policy decided; the job is -1 to wait.
    totals=(np.float64, len(CRITERIA)),  # Each criterion over the jobs started so far.
    scale=(np.float64, len(CRITERIA)),  # The objective: each criterion's weight over its divisor.
)
MACHINE = record(floats="work last_end")
SLOT = record(floats="start end competed_at", ints="machine")
JOB = record(
    floats="release due weight earliness_weight completion_weight pmin pavg "
    "unit wunit "  # The means of `pavg` and of weight over the jobs up to this one.
    "shown_due",  # Finite, because rules do arithmetic on it.
    ints="fastest index",
)


class Shops(NamedTuple):
    """The plain arrays end in `LANES` spare items, since kernels read them a vector at a time."""

    shop: Records
    machine: Records
    free: Floats  # When each machine can next start a job.
    queue: NDArray[Index]  # Past a shop's tail, its jobs to come stand in release order.
    slot: Records  # Where and when each job runs.
    # These never change, so copies share them.
    job: Records
    times: Floats  # For each shop, jobs × machines, then its releases, then `inf`.


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """The concatenation of `arange(start, start + size)` for each start and size."""
    return np.repeat(starts - offsets(sizes), sizes) + np.arange(sizes.sum())


def offsets(sizes: Ints) -> Ints:
    return np.cumsum(sizes) - sizes


def copy(shops: Shops) -> Shops:
    return shops._replace(**{name: _clone(getattr(shops, name)) for name in Shops._fields[:5]})


def take(shops: Shops, which: Sequence[int] | Ints) -> Shops:
    """Independent copies of some shops. One may be named many times."""
    shop = shops.shop.take(which)
    machines, slots = ranges(shop["machine_at"], shop["machines"]), ranges(shop["slot_at"], shop["jobs"])
    moved = offsets(shop["jobs"]) - shop["slot_at"]
    shop["machine_at"] = offsets(shop["machines"])
    for field in "slot_at", "head", "tail":
        shop[field] += moved
    queue = np.concatenate([shops.queue[slots], shops.queue[-LANES:]])
    free = np.concatenate([shops.free[machines], shops.free[-LANES:]])
    return shops._replace(
        shop=shop, machine=shops.machine.take(machines), free=free, queue=queue, slot=shops.slot.take(slots)
    )


def _clone(array: Records) -> Records:
    # NumPy copies records field by field, which is many times slower than copying their bytes.
    return np.frombuffer(bytearray(array.view(np.uint8).data), array.dtype)
