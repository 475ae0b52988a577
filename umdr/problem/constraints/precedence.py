"""Precedence: jobs that may start only when others have ended."""

import graphlib
from collections.abc import Mapping, Sequence

import numpy as np

from umdr.problem.constraints.labels import ByKey, Key, Labels, Row, rows_of
from umdr.support import Ints, frozen

Precedence = Sequence[Sequence[Key]] | Ints | ByKey[Key | Sequence[Key]]

_MOST_SHOWN = 12  # Of a cycle's jobs.


def checked_precedence(given: Precedence, jobs: Labels) -> Ints | None:
    """Sorted, distinct rows of a job and one that comes after it. `None` if there are none."""
    if isinstance(given, Mapping):
        given = [(first, job) for job, before in given.items() for first in np.atleast_1d(np.array(before, object))]
    if not (jobs.has_all(given) and given.shape[1:] == (2,)):
        given = [_pair(row, jobs) for row in rows_of("precedence", given)]
    if not len(given):
        return None
    keys = np.unique(np.asarray(given, np.int64) @ [jobs.count, 1])
    pairs = np.stack(np.divmod(keys, jobs.count), axis=1)
    if (pairs[:, 0] >= pairs[:, 1]).any():  # Pairs that all point forward have no cycle.
        _refuse_cycle(pairs, jobs)
    return frozen(pairs)


def pairs_among(pairs: Ints, kept: Ints, jobs: int) -> Ints:
    """The pairs whose jobs are both `kept`, with those numbered by their positions there."""
    position = np.full(jobs, -1)
    position[kept] = np.arange(len(kept))
    renumbered = position[pairs]
    return renumbered[renumbered.min(axis=1) >= 0]


def _pair(row: Row, jobs: Labels) -> tuple[int, int]:
    if len(row) != 2:
        raise ValueError(f"precedence holds pairs of a job and one that comes after it, not {tuple(row)}")
    later = jobs.index(row[1], "precedence")
    return jobs.index(row[0], f"the precedence of {jobs(later)}"), later


def _refuse_cycle(pairs: Ints, jobs: Labels) -> None:
    graph: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
    for first, later in pairs.tolist():
        graph.add(later, first)
    try:
        graph.prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        rest = f", and so on through {len(cycle) - 1} jobs" if len(cycle) > _MOST_SHOWN else ""
        raise ValueError(f"precedence has a cycle: {' before '.join(map(jobs, cycle[:_MOST_SHOWN]))}{rest}") from None
