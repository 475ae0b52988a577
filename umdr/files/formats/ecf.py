"""The files of the thesis' program, which is built on the Evolutionary Computation Framework (ECF)."""

from pathlib import Path

import numpy as np

from umdr.files.decoding import text_in
from umdr.files.documents import naming
from umdr.problem import Instance
from umdr.support import Floats

HEADER_NAME = "fitness.txt"
_PER_JOB = {
    "ready": "release",
    "deadline": "due",
    "weight_T": "weight",
    "weight_E": "earliness_weight",
    "weight_C": "completion_weight",
}


def read_instances(path: Path) -> list[Instance]:
    """The instance set that a `fitness.txt`, or the one in the folder `path`, describes."""
    header = path / HEADER_NAME if path.is_dir() else path
    lines = text_in(header).splitlines()
    entries = {words[0]: words[1:] for line in lines if (words := line.partition("//")[0].split())}
    for key in "single", "uniform", "jobshop", "setup", "constraints":
        if key in entries:
            raise ValueError(f"{header}: {key!r} is set; only plain sets of unrelated machines can be read")
    (count,) = _counts(header, entries, "sets", 1)
    jobs, machines = (_counts(header, entries, key, count) for key in ("jobs", "machines"))
    times = _table(header, entries, "duration", [n * m for n, m in zip(jobs, machines, strict=True)])
    columns = {field: _table(header, entries, key, jobs) for key, field in _PER_JOB.items() if key in entries}
    instances = []
    for k, (n, m) in enumerate(zip(jobs, machines, strict=True)):
        fields = {field: table[k, :n] for field, table in columns.items()}
        with naming(f"{header}, instance {k}"):
            instances.append(Instance.from_fields({"processing": times[k, : n * m].reshape(n, m), **fields}))
    return instances


def _counts(header: Path, entries: dict[str, list[str]], key: str, count: int) -> list[int]:
    words = entries.get(key, [])[:count]
    if len(words) < count or not all(word.isdecimal() and int(word) > 0 for word in words):
        raise ValueError(f"{header}: expected a line with {key!r} and {count} whole number(s) above 0")
    return list(map(int, words))


def _table(header: Path, entries: dict[str, list[str]], key: str, widths: list[int]) -> Floats:
    if not entries.get(key):
        raise ValueError(f"{header}: expected a line with {key!r} and the name of a file")
    path = header.parent / entries[key][0]
    with naming(path):
        numbers = np.array(text_in(path).split(), dtype=np.float64)
    if len(numbers) < 2:
        raise ValueError(f"{path}: expected the numbers of rows and columns on its first line")
    if numbers[0] * numbers[1] != len(numbers) - 2:
        raise ValueError(f"{path}: its {len(numbers) - 2} values do not fill the rows and columns on its first line")
    if numbers[0] < len(widths) or numbers[1] < max(widths):
        raise ValueError(f"{path}: {header.name} needs {len(widths)} rows of up to {max(widths)} values")
    return numbers[2:].reshape(int(numbers[0]), -1)
