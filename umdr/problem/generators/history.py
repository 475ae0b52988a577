"""Training instances from one history of orders."""

import numpy as np

from umdr.problem.instance import Instance
from umdr.support import Ints

LEAST_JOBS, HELD_BACK, _LONGEST_CUT = 20, 0.25, 150


def split_history(history: Instance, count: int, seed: int) -> tuple[list[Instance], Instance]:
    """`count` instances made from the history's first three quarters, and its last quarter.

    One in four is a stretch of the history. The others keep a stretch's releases, and fill them with jobs
    drawn from anywhere in the first part, each with its own time from release to due date.
    """
    if history.jobs < LEAST_JOBS:
        raise ValueError(f"a history needs at least {LEAST_JOBS} jobs to learn from and hold some back")
    order, rng = np.argsort(history.release, kind="stable"), np.random.default_rng(seed)
    known = history.jobs - round(HELD_BACK * history.jobs)
    past = history.select(order[:known]).replace(notes=None)
    made = []
    for k in range(count):
        size = min(known, round(_LONGEST_CUT * rng.uniform(0.4, 1)), max(10, round(known * rng.uniform(0.5, 1))))
        stretch = rng.integers(known - size + 1) + np.arange(size)
        made.append(_refilled(past, stretch, rng.choice(known, size, replace=False)) if k % 4 else past.select(stretch))
    return made, history.select(order[known:])


def _refilled(past: Instance, stretch: Ints, jobs: Ints) -> Instance:
    drawn, release = past.select(np.sort(jobs)), past.release[stretch]
    if drawn.precedence is None:
        drawn = drawn.select(np.argsort(np.argsort(jobs)))
    due = None if drawn.due is None else np.maximum(drawn.due - drawn.release + release, min(release.min(), 0))
    return drawn.replace(release=release, due=due)
