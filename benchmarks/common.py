"""What the benchmarks share: the outside data, and fair timing."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import umdr

DATA = Path(os.environ.get("UMDR_DATA", Path(__file__).parents[2] / "shared" / "data"))


def thesis_set(name: str) -> list[umdr.Instance]:
    if not DATA.is_dir():
        sys.exit("This benchmark needs the outside data. Set UMDR_DATA; docs/data.md names the sources.")
    return umdr.read_all(DATA / "thesis" / name)


def published_rules() -> list[umdr.Policy]:
    return [umdr.policy(DATA / "thesis" / "rules" / f"ind{k}.txt") for k in range(50)]


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def race(*works: Callable[[], object], rounds: int = 9) -> list[float]:
    """Each work's median seconds, after a warm-up. They take turns, so a noisy moment hits all alike."""
    times = [[seconds(work) for work in works] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*times[1:], strict=True)]


def python(*arguments: str, **variables: str) -> str:
    """The output of a fresh interpreter."""
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=os.environ | variables, check=True, capture_output=True, text=True).stdout


def main(*parts: Callable[[], None]) -> None:
    """Run the parts named on the command line, or all."""
    for part in parts:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(f"\n{part.__name__}: {part.__doc__}", flush=True)
            part()
