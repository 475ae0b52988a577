"""What a user can say about a table that its cells do not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace

from umdr.files.documents import PathLike
from umdr.files.sheets.cells import Cell
from umdr.files.tables.words.titles import COLUMN_ROLES
from umdr.problem.calendar import unit_of, zone_name
from umdr.support import check_options, one_of

_CHOICES = {
    "zeros": ("instant", "forbidden"),
    "dates": ("day-first", "month-first"),
    "decimal": (".", ","),
    "due_days": ("yes", "no"),
}


@dataclass(frozen=True)
class Options:
    """`read` documents these. `origin`, `noise` and `due_days` are the fields of an `Instance`."""

    machines: Sequence[str] = ()
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    ignore: Sequence[str] = ()
    unit: str | None = None
    clock: Cell | None = None
    time_zone: str | None = None
    zeros: str | None = None
    dates: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    setups: PathLike | None = None
    downtime: PathLike | None = None
    state: PathLike | None = None
    origin: Cell | None = None
    noise: float | None = None
    due_days: str | None = None

    def updated(self, given: Mapping[str, object]) -> "Options":
        """A copy with the given options, checked, except those that are `None`."""
        check_options(given, [own.name for own in fields(self)])
        changes = {name: _checked(name, value) for name, value in given.items() if value is not None}
        return replace(self, **changes)  # type: ignore[arg-type]


def _checked(name: str, value: object) -> object:
    if name in _CHOICES:
        return one_of(f"value of {name}", value, _CHOICES[name])
    if name == "columns":
        if not isinstance(value, Mapping):
            raise TypeError(f"columns takes a dict such as {{'job': 'Auftrag'}}, not {value!r}")
        roles = {str(role).strip().replace(" ", "_").replace("-", "_"): own for role, own in value.items()}
        return {one_of("role of a column", role, COLUMN_ROLES): _titles(name, own) for role, own in roles.items()}
    if name in ("machines", "ignore"):
        return _titles(name, value)
    if name == "unit":
        return unit_of(value)
    return zone_name(value) if name == "time_zone" else value


def _titles(name: str, value: object) -> list[str]:
    if not isinstance(value, str | list | tuple):
        raise TypeError(f"{name} takes the titles of columns, not {value!r}")
    return [value] if isinstance(value, str) else list(map(str, value))
