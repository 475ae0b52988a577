"""Performing runs in local processes, or on a Dask cluster."""

import copy
import functools
from collections.abc import Generator, Sequence
from concurrent.futures import BrokenExecutor, as_completed

from umdr.search.experiments.design import Plan
from umdr.search.experiments.runs import Job, Run, perform
from umdr.support import require

Done = Generator[Run, None, None]  # In the order in which they end.
_RESTARTS = 3
_plans: list[Plan] = []  # In a worker process, which gets the instances once and not with each run.


def _receive(plan: Plan) -> None:
    _plans[:] = [plan]


def _perform(job: Job) -> Run:
    return perform(job, _plans[0])


def in_processes(plan: Plan, jobs: Sequence[Job], workers: int) -> Done:
    """A killed worker takes the pool with it, so what is missing goes to a new one."""
    from joblib.externals.loky import ProcessPoolExecutor

    missing = dict.fromkeys(jobs)
    for _ in range(_RESTARTS + 1):
        # With a timeout, workers leave by themselves if this process is killed.
        pool = ProcessPoolExecutor(workers, initializer=_receive, initargs=(plan,), timeout=20)
        try:
            futures = {pool.submit(_perform, job): job for job in missing}
            for future in as_completed(futures):
                if not isinstance(future.exception(), BrokenExecutor):
                    yield future.result()
                    del missing[futures[future]]
        except BrokenExecutor:
            pass
        finally:
            pool.shutdown(kill_workers=True)
        if not missing:
            return
    raise OSError(f"workers were killed {_RESTARTS + 1} times, perhaps for lack of memory; the finished runs are kept")


def on_dask(plan: Plan, jobs: Sequence[Job], address: str) -> Done:
    """On the cluster of the scheduler at `address`."""
    distributed = require("distributed", "cluster")
    with distributed.Client(address) as client:
        # As a task's result, it can be made again when the workers that hold it die.
        shared = client.submit(functools.partial(copy.copy, plan), pure=False)
        futures = client.map(perform, jobs, plan=shared, pure=False)
        for batch in distributed.as_completed(futures, with_results=True).batches():
            yield from (run for _, run in batch)
