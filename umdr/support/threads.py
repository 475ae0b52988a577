"""Threads and time limits. Long work calls `checkpoint` between short kernel calls."""

import contextlib
import itertools
import math
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import ContextVar, copy_context
from typing import TypeVar

from umdr.support.arguments import whole_number
from umdr.support.clock import work_clock

T = TypeVar("T")
R = TypeVar("R")


class OutOfTime(Exception):
    """Raised by `checkpoint` when the work in hand is no longer wanted."""


_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)
_cancellations: ContextVar[tuple[threading.Event, ...]] = ContextVar("cancellations", default=())
_workers: ContextVar[int | None] = ContextVar("workers", default=None)


def checkpoint() -> None:
    """Raise `OutOfTime` if a deadline has passed, or if another thread of the same `parallel_map` has failed."""
    if work_clock() > _deadline.get() or any(event.is_set() for event in _cancellations.get()):
        raise OutOfTime


@contextlib.contextmanager
def deadline(moment: float) -> Iterator[None]:
    """Make checkpoints raise once `work_clock()` is past `moment`."""
    token = _deadline.set(min(moment, _deadline.get()))
    try:
        yield
    finally:
        _deadline.reset(token)


def worker_count(workers: int | None) -> int:
    """`workers`, checked; by default those left to the work in hand, or all the process' cores."""
    workers = _workers.get() if workers is None else workers
    if workers is not None:
        return whole_number("workers", workers, 1, 4096)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parallel_map(function: Callable[[T], R], items: Sequence[T], workers: int) -> list[R]:
    """`function` of each item, in order. The calling thread works too, and the first error stops all.

    No thread outlives the call, so forking afterwards is safe.
    """
    helpers = min(workers, len(items)) - 1
    token = _workers.set(max(1, workers // max(len(items), 1)))
    try:
        return _shared_out(function, items, helpers) if helpers > 0 else [function(item) for item in items]
    finally:
        _workers.reset(token)


def _shared_out(function: Callable[[T], R], items: Sequence[T], helpers: int) -> list[R]:
    results: dict[int, R] = {}
    positions, cancelled = itertools.count(), threading.Event()
    errors: list[BaseException] = []

    def work() -> None:
        _cancellations.set((*_cancellations.get(), cancelled))
        try:
            while not cancelled.is_set() and (position := next(positions)) < len(items):
                results[position] = function(items[position])
        except BaseException as error:
            errors.append(error)
            cancelled.set()

    with ThreadPoolExecutor(helpers) as pool:
        try:
            futures = [pool.submit(copy_context().run, work) for _ in range(helpers)]
            copy_context().run(work)
            wait(futures)
        finally:
            cancelled.set()
    if errors:
        raise next((error for error in errors if not isinstance(error, OutOfTime)), errors[0])
    return [results[position] for position in range(len(items))]
