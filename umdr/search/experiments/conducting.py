"""`experiment`: compare methods over seeds and instance sets, as a TOML file describes."""

import contextlib
import itertools
import math
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from umdr.files.documents import PathLike
from umdr.search.experiments.design import read_plan
from umdr.search.experiments.executing import in_processes, on_dask
from umdr.search.experiments.report import Samples, write_report
from umdr.search.experiments.runs import Store, perform, scores_of
from umdr.support import Budget, worker_count


@dataclass(frozen=True)
class Experiment:
    """What `experiment` found.

    Attributes:
        scores: `scores[set, criterion][method]` has a total for each seed.
        report: the tables and tests, as Markdown.
        folder: where the runs and the report are kept.
        performed: how many runs were not in that folder before.
        instance_scores: like `scores`, but seeds × instances.
    """

    scores: Samples = field(repr=False)
    report: str = field(repr=False)
    folder: Path
    performed: int
    instance_scores: Samples = field(repr=False)


def experiment(
    path: PathLike,
    *,
    data: PathLike | None = None,
    output: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Experiment:
    """Run a TOML file's methods × seeds × instance sets, and write the report.

    Each run is stored as it ends, so after Ctrl-C or a crash the next call does only what is missing.

    Args:
        path: the TOML file.
        data: the folder that the file's paths are relative to. Default: the file's own.
        output: the folder for runs and report. Default: as the file says, or beside it.
        workers: local processes; by default one a core.
        scheduler: the address of a Dask scheduler, to run there instead.
        progress: show a progress bar.

    Returns:
        All scores, and the report's text. The folder also has its tables and box plots.

    Raises:
        ValueError: if the file is wrong, which is found before any run, or if a run fails. The message names the
            set or the method.
        OSError: if worker processes are killed again and again.
    """
    plan, count = read_plan(Path(path), None if data is None else Path(data)), worker_count(workers)
    plan = replace(plan, output=Path(output or plan.output))
    store, jobs = Store(plan), [(name, seed) for seed in plan.seeds for name in plan.methods]
    found = {job: scores_of(run) for job in jobs if (run := store.load(*job))}
    missing = [job for job in jobs if job not in found]
    if scheduler and missing:
        done = on_dask(plan, missing, scheduler)
    elif min(count, len(missing)) > 1:
        done = in_processes(plan, missing, count)
    else:
        done = (perform(job, plan) for job in missing)
    budget = Budget(None, len(jobs), progress)
    with budget.running(), contextlib.closing(done):
        for run in done:
            store.save(run)
            found[run["method"], run["seed"]] = scores_of(run)
            budget.report(len(found), math.nan)
    if budget.interrupted:
        raise KeyboardInterrupt
    totals: Samples = {key: {} for key in itertools.product(plan.tests, plan.report)}
    by_instance: Samples = {key: {} for key in totals}
    for key, name in itertools.product(totals, plan.methods):
        by_seed = (found[name, seed][key] for seed in plan.seeds)
        totals[key][name], by_instance[key][name] = map(np.array, zip(*by_seed, strict=True))
    return Experiment(totals, write_report(totals, by_instance, plan), plan.output, len(missing), by_instance)
