"""How far past the clock a policy may see."""

from dataclasses import dataclass
from numbers import Integral

from umdr.problem import MAX_JOBS
from umdr.support import number, one_of, whole_number


@dataclass(frozen=True)
class Horizon:
    """The next `jobs` releases, and those within this `share` of the time to the last release."""

    jobs: int = 0
    share: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "jobs", whole_number("the look-ahead's jobs", self.jobs, 0, MAX_JOBS))
        object.__setattr__(self, "share", number("the look-ahead's factor", self.share, 0, 1))

    def __bool__(self) -> bool:
        return bool(self.jobs or self.share)

    def __or__(self, other: "Horizon") -> "Horizon":
        return Horizon(max(self.jobs, other.jobs), max(self.share, other.share))

    def covers(self, other: "Horizon") -> bool:
        """Whether it shows all that the other does."""
        return self.share == 1 or (self.jobs >= other.jobs and self.share >= other.share)


ONLINE, STATIC = Horizon(), Horizon(share=1.0)


def horizon_of(conditions: str, look_ahead: float) -> Horizon:
    """From the environment's arguments of these names."""
    if one_of("conditions", conditions, ("dynamic", "static")) == "static":
        if look_ahead:
            raise ValueError("static conditions show every job, so they take no look_ahead")
        return STATIC
    return Horizon(jobs=int(look_ahead)) if isinstance(look_ahead, Integral) else Horizon(share=look_ahead)
