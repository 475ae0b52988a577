"""`read` and `read_all`."""

import re
from pathlib import Path

from umdr.files import benchmarks, ecf
from umdr.files.documents import MAX_FILE_BYTES, PathLike, naming, read_bytes
from umdr.problem.arguments import one_of
from umdr.problem.instance import Instance

_READERS = {
    "ecf": ecf.read_instances,
    "vallada-ruiz": benchmarks.read_vallada_ruiz,
    "orlib": benchmarks.read_orlib,
    "braun": benchmarks.read_braun,
}


def read_all(path: PathLike, *, format: str | None = None) -> list[Instance]:
    """Every instance in a file, or in a folder's files in the order of their names."""
    path = Path(path)
    if not path.exists():
        raise FileNotFoundError(f"there is no file or folder {path}")
    format = format and one_of("format", format, _READERS)
    if format == "ecf" or path.name == ecf.HEADER_NAME or (path / ecf.HEADER_NAME).is_file():
        return ecf.read_instances(path)
    if path.is_dir():
        return [case for file in sorted(path.glob("*.txt")) for case in read_all(file, format=format)]
    with naming(path):
        return _READERS[format or _format_of(path)](path)


def read(path: PathLike, *, format: str | None = None) -> Instance:
    """The one instance in a file."""
    instances = read_all(path, format=format)
    if len(instances) != 1:
        raise ValueError(f"{path} holds {len(instances)} instances; read_all reads them all")
    return instances[0]


def _format_of(path: Path) -> str:
    if re.search(rb"(?im)^\s*SSD\s*$", read_bytes(path, MAX_FILE_BYTES)):
        return "vallada-ruiz"
    if re.fullmatch(r"wt\d+\.txt", path.name.lower()):
        return "orlib"
    if re.match(r"u_[cis]_(hi|lo){2}\.", path.name.lower()):
        return "braun"
    raise ValueError(f"its format is not clear; name one of {', '.join(_READERS)}")
