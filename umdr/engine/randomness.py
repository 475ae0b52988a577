"""The functions of `problem/chance.py`, callable from kernels."""

from umdr.jit import inline
from umdr.problem import chance

for _function in chance.mixed, chance.fraction, chance.uniform, chance.spell, chance.time_factor:
    inline(_function)

__all__ = ["chance"]
