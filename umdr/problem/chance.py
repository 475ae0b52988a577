"""The random events of a run. Each is a function of the seed and its own number, not of what was decided.

These serve arrays in NumPy and single numbers in kernels.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from umdr.support import Ints

Real = Any  # A float in kernels, and an array of them in NumPy.
Whole = int | Ints
Bits = np.uint64 | NDArray[np.uint64]

_NOISE_SIZE, _NOISE_ANGLE, UP, REPAIR = range(4)


def mixed(state: Bits, number: Whole) -> Bits:
    """One step of SplitMix64."""
    z = (state ^ np.uint64(number)) + np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


def uniform(seed: Whole, stream: int, machine: Whole, number: Whole) -> Real:
    """The `number`th fraction of one of a machine's streams."""
    return fraction(mixed(mixed(mixed(np.uint64(0), seed), 4 * machine + stream), number))


def fraction(state: Bits) -> Real:
    """Strictly between 0 and 1."""
    return ((state >> np.uint64(12)) + 0.5) * 2.0**-52


def time_factor(seed: Whole, noise: float, machine: Whole, job: Whole) -> Real:
    """Real over estimated time: lognormal, with mean 1 and standard deviation `noise`."""
    variance = np.log1p(noise * noise)
    size = np.sqrt(-2 * variance * np.log(uniform(seed, _NOISE_SIZE, machine, job)))
    return np.exp(size * np.cos(2 * np.pi * uniform(seed, _NOISE_ANGLE, machine, job)) - variance / 2)


def spell(seed: Whole, stream: int, machine: Whole, number: Whole, mean: float) -> Real:
    """The length of a machine's `number`th spell `UP` or in `REPAIR`: exponential."""
    return -mean * np.log(uniform(seed, stream, machine, number))
