"""What the jobs that were released over some stretch were like: the features that selectors read."""

import numpy as np

from umdr.engine.simulation import Simulation
from umdr.engine.state import Arrivals
from umdr.support import Floats, Ints

# Times are in units of the jobs' mean time.
FEATURES = (
    "jobs",
    "machines",
    "jobs a machine",
    "work a machine",  # P.
    "time allowed",  # From release to due date; it falls as T rises.
    "spread of time allowed",  # It rises with R.
    "rush",
    "gap between releases",  # On one machine.
    "load",
    "waiting a machine",
)


class Stretches:
    """Cuts each of `count` runs' arrivals into stretches, and describes them."""

    def __init__(self, count: int) -> None:
        self._before = Arrivals.zeros(count)

    def close(self, simulation: Simulation, which: Ints, include_future: bool = False) -> Floats:
        """End the present stretch of some runs, after the released jobs or after all. Gives runs × `FEATURES`."""
        shop, before = simulation.shops.shop[which], self._before[which]
        now = self._before[which] = simulation.arrivals(include_future)[which]
        count, machines, unit = now["count"] - before["count"], shop["machines"], np.maximum(now["mean_time"], 1e-300)
        time, load, rushed, allowance, squared = (
            (now[name] - before[name]) / count for name in ("time", "load", "rushed", "allowance", "allowance_squared")
        )
        # The count of rushed jobs begins again at the first job with a due date.
        rushed = np.where(np.isinf(before["latest_due"]) == np.isinf(now["latest_due"]), rushed, now["rushed"] / count)
        since = np.where(before["count"] > 0, before["latest_release"], shop["first_release"])
        gap, spread = (now["latest_release"] - since) / count * machines, np.sqrt(np.maximum(squared - allowance**2, 0))
        queues = (simulation.shops.queue[own["head"] : own["tail"]].searchsorted(own["released"]) for own in shop)
        waiting = np.where(now["latest_release"] <= shop["clock"], list(queues), 0)
        sizes = count, machines, count / machines, count * time / machines / unit
        pace = gap / unit, load / np.maximum(gap, 0.1 * load + 1e-300), waiting / machines
        return np.c_[*sizes, allowance / unit, spread / unit, rushed, *pace].clip(0, 1e6)
