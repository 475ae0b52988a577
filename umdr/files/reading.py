"""`read` and `read_all`."""

from pathlib import Path

from umdr.files import ecf
from umdr.files.documents import PathLike
from umdr.problem.arguments import one_of
from umdr.problem.instance import Instance

_READERS = {"ecf": ecf.read_instances}


def read_all(path: PathLike, *, format: str | None = None) -> list[Instance]:
    """Every instance in a file or folder."""
    if not Path(path).exists():
        raise FileNotFoundError(f"there is no file or folder {path}")
    return _READERS[one_of("format", format or "ecf", _READERS)](Path(path))


def read(path: PathLike, *, format: str | None = None) -> Instance:
    """The one instance in a file."""
    instances = read_all(path, format=format)
    if len(instances) > 1:
        raise ValueError(f"{path} holds {len(instances)} instances; read_all reads them all")
    return instances[0]
