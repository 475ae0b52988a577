"""What annealing lowers: the score, with each maximum made smooth.

A maximum is flat for all but its worst job, and so gives a search no direction. In its place stands a sum
that rises steeply near the present maximum, with slopes that add up to the maximum's own.
"""

import numpy as np

from umdr.jit import inline, item
from umdr.solver.chains import MAKESPAN, Chain
from umdr.solver.model import Model, cost_in_maximum
from umdr.solver.plans import Timetable, last_end, maximum_of


@inline
def _bump(chain: Chain, k: int, value: float) -> float:
    """Close to exp((value − top) / width)."""
    root = max(1.0 + (value - chain.top[k]) * chain.steepness[k], 0.0)
    root *= root
    root *= root
    return chain.height[k] * root * root


@inline
def maxima_energy(model: Model, chain: Chain, j: int, end: float) -> float:
    """What job `j` adds to the smooth maxima if it ends then."""
    energy = 0.0
    for k in range(len(model.maxima)):
        energy += _bump(chain, k, cost_in_maximum(model, k, j, end))
    return energy


@inline
def end_energy(model: Model, chain: Chain, i: int, end: float) -> float:
    """What machine `i` adds to the smooth makespan if its last job ends then."""
    return item(model.machine, i).price * _bump(chain, MAKESPAN, model.goal.cmax * end)


@inline
def fit_smooth_maxima(model: Model, chain: Chain, timetable: Timetable) -> None:
    """Fit the smooth maxima to a plan that has just been timed."""
    for k in range(len(model.maxima)):
        chain.top[k], chain.steepness[k], chain.height[k] = maximum_of(model, timetable, k), 0.125 / chain.width[k], 1
        mass = 0.0
        for j in range(len(timetable.job)):
            mass += _bump(chain, k, cost_in_maximum(model, k, j, timetable.job[j].end))
        chain.height[k] = chain.width[k] / max(mass, 1.0)
    if model.goal.cmax:
        _price_machines(model, chain, timetable)


@inline
def _price_machines(model: Model, chain: Chain, timetable: Timetable) -> None:
    """The multiplier method: a machine that keeps ending early gets cheaper, until the ends are level."""
    top = mass = dearest = 0.0
    for i in range(len(timetable.machine)):
        top = max(top, model.goal.cmax * last_end(timetable, i))
    chain.top[MAKESPAN], chain.steepness[MAKESPAN], chain.height[MAKESPAN] = top, 0.125 / chain.width[MAKESPAN], 1.0
    for i in range(len(timetable.machine)):
        behind = (top - model.goal.cmax * last_end(timetable, i)) / chain.width[MAKESPAN]
        model.machine[i].price *= np.exp(-0.3 * min(behind, 1.0))
        dearest = max(dearest, model.machine[i].price)
    for i in range(len(timetable.machine)):
        model.machine[i].price = max(model.machine[i].price / dearest, 0.02)
        mass += end_energy(model, chain, i, last_end(timetable, i))
    chain.height[MAKESPAN] = chain.width[MAKESPAN] / mass
