"""Uncertainty: real processing times that differ from their estimates, and random breakdowns.

`problem/chance.py` draws both.
"""

from numpy.typing import ArrayLike

from umdr.problem.constraints.labels import Labels
from umdr.support import Floats

MAX_NOISE, MAX_BREAKDOWNS = 10, 10_000_000


def checked_breakdowns(
    mtbf: ArrayLike | None, mttr: ArrayLike | None, machines: Labels
) -> tuple[Floats | None, Floats | None]:
    """Each machine's mean time between breakdowns, and its mean time to repair."""
    if mtbf is None and mttr is None:
        return None, None
    if mtbf is None or mttr is None:
        raise ValueError("breakdowns need both mtbf and mttr")
    return machines.numbers("mtbf", mtbf, allow_inf=True), machines.numbers("mttr", mttr)


def check_breakdown_count(mtbf: Floats, duration: float, machines: Labels) -> None:
    """Refuse breakdowns that are too frequent to simulate over this `duration`."""
    too_often = mtbf * MAX_BREAKDOWNS <= duration
    if too_often.any():
        machine = machines(int(too_often.argmax()))
        raise ValueError(f"mtbf of {machine} is so short that it could break down over {MAX_BREAKDOWNS:,} times")
