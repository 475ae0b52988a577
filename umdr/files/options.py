"""What a user can say about a table that its cells do not."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from umdr.files.documents import PathLike
from umdr.problem.arguments import one_of, unknown

CHOICES = {"zeros": ("instant", "forbidden"), "dates": ("day-first", "month-first"), "decimal": (".", ",")}


@dataclass(frozen=True)
class Options:
    """`read` documents these."""

    machines: Sequence[str] | None = None
    ignore: Sequence[str] = ()
    unit: str | None = None
    clock: Any = None
    origin: Any = None
    noise: Any = None
    zeros: str | None = None
    dates: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    setups: PathLike | None = None
    downtime: PathLike | None = None
    state: PathLike | None = None

    def updated(self, given: dict[str, Any]) -> "Options":
        names, changes = [field.name for field in fields(self)], {}
        for name, value in given.items():
            if name not in names:
                raise TypeError(unknown("option", name, names))
            if value is None:
                continue
            if name in ("machines", "ignore"):
                if not isinstance(value, str | list | tuple):
                    raise TypeError(f"{name} takes the titles of columns, not {value!r}")
                value = [value] if isinstance(value, str) else value
            changes[name] = one_of(f"value of {name}", value, CHOICES[name]) if name in CHOICES else value
        return replace(self, **changes)
