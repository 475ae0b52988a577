"""The state of one run of a search, and its random numbers."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from umdr.jit import Record, inline
from umdr.jit.vectors import leading_zeros
from umdr.problem import CRITERIA
from umdr.support import Floats

MOST_MAXIMA = sum(criterion.worst for criterion in CRITERIA.values())
MAKESPAN = MOST_MAXIMA - 1  # Its index among the maxima, after those of `Model.maxima`.

ByMaximum = Annotated[Floats, MOST_MAXIMA]
Ranking = NDArray[np.int16]  # For each job, how many machines it may use, and then those, the most suitable first.


class Chain(Record):
    """A Markov chain of annealing. The genetic algorithm uses only the first three fields."""

    seed: np.uint64
    moves: int  # To make in the next call.
    best: float  # The best score so far,
    target: float  # and one at which to stop.
    temperature: float
    work_price: float  # A small cost of all work. Without it, jobs that cost nothing drift to slow machines.
    focus: float  # The share of moves that begin near a critical job.
    critical: int  # How many of `Lanes.critical` are filled.
    width: ByMaximum  # How far below a maximum a job still counts in its smooth form.
    top: ByMaximum
    steepness: ByMaximum
    height: ByMaximum


@inline
def draw(chain: Chain) -> float:
    """A uniform number in [0, 1)."""
    chain.seed += np.uint64(0x9E3779B97F4A7C15)
    mixed = (chain.seed ^ (chain.seed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return np.int64(mixed >> np.uint64(11)) * 2.0**-53


@inline
def draw_below(chain: Chain, count: int) -> int:
    """A uniform whole number in [0, `count`)."""
    return int(draw(chain) * count)


@inline
def draw_threshold(chain: Chain) -> float:
    """How much worse the next move may be, by Metropolis' rule."""
    return -chain.temperature * np.log(1.0 - draw(chain))


@inline
def draw_machine(chain: Chain, ranking: Ranking, j: int) -> int:
    """One of a job's machines, mostly one that suits it."""
    share = draw(chain)
    return ranking[np.uint64(j), np.uint64(1 + int(share * share * share * ranking[np.uint64(j), 0]))]


@inline
def draw_offset(chain: Chain, span: int) -> int:
    """A distance of either sign, mostly short, and at most the first power of two above `span`."""
    share, bits = draw(chain), 64 - leading_zeros(span)
    reach = 1 << int(share * share * (bits + 1))
    return draw_below(chain, 2 * reach + 1) - reach
