"""How long a search may go on, and how it shows its progress."""

import contextlib
import math
import time
from collections.abc import Iterator
from typing import Any

from umdr.engine.threads import OutOfTime, deadline
from umdr.problem.arguments import positive, whole_number


class Budget:
    """A time limit, a number of evaluations, or whichever comes first."""

    def __init__(self, time_limit: float | None, evaluations: int | None, progress: bool = False) -> None:
        self.time_limit = math.inf if time_limit is None else positive("time_limit", time_limit)
        self.evaluations = math.inf if evaluations is None else whole_number("evaluations", evaluations)
        self.interrupted = False
        self._began, self._shows_progress = time.perf_counter(), progress
        self._bar: Any = None

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._began

    def share_used(self, evaluations: int) -> float:
        return min(1.0, max(self.seconds / self.time_limit, evaluations / self.evaluations))

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Ends its block quietly when time is up or at Ctrl-C, so that the best result so far is kept."""
        self._began = time.perf_counter()
        if self._shows_progress:
            from tqdm import tqdm

            self._bar = tqdm(
                total=1.0, bar_format="{percentage:3.0f}%|{bar:30}| {elapsed}<{remaining} {desc}"
            )
        try:
            with deadline(self._began + self.time_limit):
                yield
        except OutOfTime:
            pass
        except KeyboardInterrupt:
            self.interrupted = True
        finally:
            if self._bar is not None:
                self._bar.close()

    def report(self, evaluations: int, best: float) -> None:
        if self._bar is not None:
            self._bar.set_description_str(f"{evaluations:,} evaluations, best {best:.4g}", refresh=False)
            self._bar.update(self.share_used(evaluations) - self._bar.n)
