"""`read` and `read_all`."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Literal, Protocol, TypedDict

from umdr.files import folders, instance_json
from umdr.files.decoding import text_in
from umdr.files.documents import MAX_FILE_BYTES, PathLike, content_of, naming, parse_json, read_bytes
from umdr.files.formats import benchmarks, ecf
from umdr.files.sheets import spreadsheets
from umdr.files.sheets.delimited import json_sheet
from umdr.files.tables import workbook
from umdr.problem import Case, Cases, Instance, Source, as_instances
from umdr.support import LOADERS, one_of

_BENCHMARKS = {
    "vallada-ruiz": benchmarks.read_vallada_ruiz,
    "orlib": benchmarks.read_orlib,
    "braun": benchmarks.read_braun,
}
_WORKBOOKS = ("xlsx", "ods", "xls")
_FORMATS = ("csv", "tsv", *_WORKBOOKS, "json", "ecf", *_BENCHMARKS)
_BY_SUFFIX = {".csv": "csv", ".tsv": "tsv", ".json": "json", **dict.fromkeys(spreadsheets.SUFFIXES, "xlsx")}

Titles = str | Sequence[str]


class TableOptions(TypedDict, total=False):
    """What `read` can be told about a table."""

    columns: Mapping[str, Titles]
    ignore: Titles
    clock: float | date | str
    origin: date | str
    time_zone: str
    zeros: Literal["instant", "forbidden"]
    dates: Literal["day-first", "month-first"]
    decimal: Literal[".", ","]
    due_days: Literal["yes", "no"]
    noise: float
    sheet: str
    setups: PathLike
    downtime: PathLike
    state: PathLike


class ShopFormat(Protocol):
    """The text files of another shop model. A module can be one."""

    def is_shop(self, text: str) -> bool:
        """Whether a file is meant to be in this format."""

    def read_shop(self, path: Path, **options: object) -> Case:
        """The shop in a file, with the options that `read` was given."""


def _shop_formats() -> Mapping[str, ShopFormat]:
    return LOADERS["formats"]()


def read(
    path: PathLike,
    machines: Titles | None = None,
    unit: str | None = None,
    format: str | None = None,
    **options: object,
) -> Case:
    """Read the one instance in a CSV, TSV, xlsx, ods, xls, JSON, benchmark or jasima file.

    Args:
        path: the file.
        format: "csv", "tsv", "xlsx", "ods", "xls", "json", "ecf", "vallada-ruiz", "orlib", "braun" or "jasima".
            Default: found from the file's name and content.

    Args for tables:
        machines: the titles of the machines' columns; or, beside one column of times, the machines' names.
        unit: what plain numbers are in, such as "minutes". Times that state another unit are converted to it.
        columns: the title of the column for a role, such as `{"job": "Auftrag", "due": "Termin"}`.
        ignore: columns that mean nothing to the plan and are only carried to the output, and sheets not to read.
        clock: the time or date from which to plan, or "now".
        origin: the date of time 0.
        time_zone: that of dates without an offset, such as "Europe/Berlin". Default: the computer's.
        zeros: a time of 0 is "instant", or "forbidden" like an empty cell.
        dates: "day-first" or "month-first", where the cells leave it open.
        decimal: "." or ",", where the cells leave it open.
        due_days: "yes" shows a due date at midnight as the day that then ends.
        noise: the standard deviation of real over estimated processing time.
        sheet: the name of the sheet with the jobs.
        setups, downtime, state: further files, in place of the sheets of those names.

    Args for jasima files:
        utilisation: the load of the busiest group of machines, which sets the rates of arrival.
        mix: each route's share of those arrivals. Default: even.
        rates, jobs, warmup, allowance, weights, most_in_shop: the job shop's fields of these names.

    Returns:
        An `Instance`, or a job shop for a jasima file. Type checkers tell which by the options.

    Raises:
        FileNotFoundError: if there is no such file.
        ValueError: if the file is damaged, holds several instances, or leaves its meaning open. The message names
            the place, and the option that would settle it.
        TypeError: if an option is unknown.
    """
    instances = _read_path(Path(path), format, options | {"machines": machines, "unit": unit})
    if len(instances) != 1:
        raise ValueError(f"{path} holds {len(instances)} instances, not one; read_all reads them all")
    return instances[0]


def read_all(
    path: PathLike,
    machines: Titles | None = None,
    unit: str | None = None,
    format: str | None = None,
    **options: object,
) -> Cases:
    """Read every instance in a file or a folder.

    Args:
        path: a file, or a folder. Solutions, results and documentation in a folder are passed over.
        machines, unit, format, options: as for `read`. They apply to every file.

    Returns:
        A list of the instances, with a folder's files in the order of their names.

    Raises:
        FileNotFoundError, ValueError, TypeError: as `read` does, and for a folder without instances.
    """
    return _read_path(Path(path), format, options | {"machines": machines, "unit": unit})


def _read_path(path: Path, format: str | None, options: dict[str, object]) -> Cases:
    format = format and one_of("format", format, (*_FORMATS, *_shop_formats()))
    given = {name: value for name, value in options.items() if value is not None}
    if not path.exists():
        raise FileNotFoundError(f"there is no file or folder {path}")
    if format == "ecf" or path.name == ecf.HEADER_NAME or (path / ecf.HEADER_NAME).is_file():
        return _from_file(path, given, ecf.read_instances(path))
    if path.is_dir():
        return [case for file in _files_in(path, given) for case in _read_path(file, format, given)]
    if not format and (suffix := path.suffix.lower()) in (".xlsb", ".numbers"):
        raise ValueError(f"{path}: {suffix} files cannot be read; save it as xlsx or CSV")
    return _read_file(path, format or _BY_SUFFIX.get(path.suffix.lower()) or _benchmark_of(path) or "csv", given)


def _files_in(folder: Path, options: dict[str, object]) -> list[Path]:
    """The files of instances, damaged or not, without the solutions and results beside them."""
    files = [file for file in sorted(folder.iterdir()) if file.is_file() and file.name[0] not in ".~"]
    public = [file for file in files if file.suffix.lower() not in _BY_SUFFIX and _benchmark_of(file)]
    tables = [file for file in files if file.suffix.lower() in (*_BY_SUFFIX, ".txt") and file not in public]
    found = sorted(public + folders.without_results(tables, public, options))
    if not found:
        raise ValueError(f"the folder {folder} has no files of instances")
    return found


def _read_file(path: Path, format: str, options: dict[str, object]) -> Cases:
    if format in _shop_formats():
        with naming(path):
            return [_shop_formats()[format].read_shop(path, **options)]
    if format in _BENCHMARKS:
        with naming(path):
            return _from_file(path, options, _BENCHMARKS[format](path))
    if format != "json":
        found = spreadsheets.workbook_sheets(path) if format in _WORKBOOKS else workbook.sheets_of(path, options)
        return [workbook.instance_of(path, found, options)]
    with naming(path):
        document = parse_json(read_bytes(path, MAX_FILE_BYTES))
        if not isinstance(document, list):
            return _from_file(path, options, _saved_instances(document))
    return [workbook.instance_of(path, [json_sheet(path, document)], options)]


def _saved_instances(document: object) -> list[Instance]:
    """Those that `write` saved, or one instance's bare fields."""
    if isinstance(document, dict) and "umdr" not in document:
        if "processing" not in document:
            raise ValueError("expected a list with an object for each job, or instances that umdr saved")
        return [instance_json.instance_of(document)]
    content = content_of(document, "instances")
    if not isinstance(saved := content.get("instances", [content]), list):
        raise ValueError(f"expected a list of instances, found {saved!r:.60}")
    return as_instances(map(instance_json.instance_of, saved))


def _from_file(path: Path, options: dict[str, object], instances: list[Instance]) -> list[Instance]:
    """The instances of a file that is no table."""
    if options:
        raise ValueError(f"{path.name} is no table, so it takes no option {next(iter(options))}")
    source = Source.of(path)
    return [instance.read_from(source) for instance in instances]


def _benchmark_of(path: Path) -> str | None:
    if folders.is_documentation(path):
        return None
    try:
        text = text_in(path)
    except ValueError:  # Such as a picture.
        return None
    shops = (name for name, own in _shop_formats().items() if own.is_shop(text))
    return benchmarks.format_of(path.name, text) or next(shops, None)
