"""Compiled code: decorators, cache, records and vectors. Only this folder knows numba's internals."""

from umdr.jit.decorators import bound, inline, item, kernel, routine
from umdr.jit.records import Bytes, Int16, Int32, Record, Records, as_bytes, clone, taken
from umdr.jit.switching import switch
