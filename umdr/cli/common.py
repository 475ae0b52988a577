"""Arguments and output that several commands share."""

import argparse
import inspect
import itertools
import sys
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import TypeVar

from umdr.support import check_writable

T = TypeVar("T")


def criterion(text: str) -> str | dict[str, float]:
    """A name, or a mix such as `twt=1,cmax=0.5`."""
    if "=" not in text:
        return text
    return {name.strip(): float(weight) for name, weight in (part.split("=") for part in text.split(","))}


def reach(text: str) -> float:
    """How far to look ahead: a whole number of releases, or a share of them."""
    return int(text) if text.isdecimal() else float(text)


def add_criterion(parser: argparse.ArgumentParser) -> None:
    """Add `--criterion`."""
    about = "a name, or a mix such as twt=1,cmax=0.5 (default: twt with due dates, else cmax)"
    parser.add_argument("--criterion", type=criterion, help=about)


def add_run_options(parser: argparse.ArgumentParser) -> None:
    """Add `--seed` and `--workers`."""
    parser.add_argument("--seed", type=int, default=0, help="fixes all that is random (default: 0)")
    parser.add_argument("--workers", type=int, help="threads to use (default: one a core)")


def add_timing(parser: argparse.ArgumentParser) -> None:
    """Add `--timing`."""
    about = "'thesis' reproduces the thesis' tables"
    parser.add_argument("--timing", choices=("real", "thesis"), default="real", help=about)


def call(function: Callable[..., T], options: argparse.Namespace, **given: object) -> T:
    """Call it with what is `given`, and with each other option that is named as one of its parameters."""
    known, parameters = vars(options) | {"progress": sys.stderr.isatty()}, inspect.signature(function).parameters
    return function(**{name: value for name, value in known.items() if name in parameters} | given)


def unused_path(path: Path) -> Path:
    """`path`, or with a number added if that file exists."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(option for option in itertools.chain([path], numbered) if not option.exists())


def check_output(output: Path, inputs: Iterable[str | Path | None]) -> None:
    """Refuse, before any work, an output that cannot be written or that is an input."""
    check_writable(output)
    for given in (Path(given) for given in inputs if given and output.exists()):
        if any(path.exists() and output.samefile(path) for path in (given.iterdir() if given.is_dir() else [given])):
            raise ValueError(f"{output} is an input; choose another output")


def table(rows: Sequence[Sequence[str]]) -> str:
    """Columns lined up: the first to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        plain("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])])).rstrip() for row in rows
    )


def plain(text: str) -> str:
    """Users' text, without characters that would steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)


def figure(value: float | date) -> str:
    """A number or a date, rounded for reading."""
    if isinstance(value, date):
        return f"{value:%Y-%m-%d %H:%M}" if isinstance(value, datetime) else value.isoformat()
    return f"{value:.4g}" if abs(value) < 1 else f"{value:,.2f}".rstrip("0").rstrip(".")
