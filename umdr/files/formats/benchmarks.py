"""The text formats of the published benchmark sets."""

import re
from pathlib import Path

import numpy as np

from umdr.files.decoding import text_in
from umdr.problem import Instance
from umdr.support import Floats

ORLIB_COUNT = 125
# Braun's own size, and the larger ones of the sets that follow his. Each is known by its number of times.
BRAUN_SIZES = {32 * machines**2: (32 * machines, machines) for machines in (16, 32, 64, 128, 256)}

_BRAUN_NAME = re.compile(r"(?:.*[._-])?u_[cis]_(?:hi|lo){2}(?:\.\d+)?(?P<more>.*)")
_VALLADA_RUIZ_NAME = re.compile(r"i_\d+_\d+_s_[\d_-]+\.txt")


def format_of(name: str, text: str) -> str | None:
    """The set that a file belongs to, even if it is damaged. Solutions often have their instances' names."""
    name, head = name.lower(), [line.split() for line in text[:20_000].splitlines() if line.strip()]
    if re.fullmatch(r"wt\d+\.txt", name):
        return "orlib"
    if _is_vallada_ruiz(name, text, head):
        return "vallada-ruiz"
    return "braun" if _is_braun(name, text, head) else None


def _is_vallada_ruiz(name: str, text: str, head: list[list[str]]) -> bool:
    if _VALLADA_RUIZ_NAME.fullmatch(name) and len(head) < 3 and not re.search("[A-Za-z]", text):
        return True  # Cut off too early to tell by more than its name.
    has_sizes = len(head) > 2 and _is_size_line(head[0]) and head[1] == head[0][1:2] and len(head[2]) > 1
    return has_sizes or bool(re.search(r"(?i)[\r\n][ \t]*SSD[ \t]*[\r\n]", text))


def _is_braun(name: str, text: str, head: list[list[str]]) -> bool:
    if len(head) > 2 and _is_size_line(head[0]) and all(len(words) == 1 for words in head[1:]):
        return True
    if not (found := _BRAUN_NAME.fullmatch(name)):
        return False
    if not found["more"] or (found["more"] == ".txt" and not head):
        return True
    # A solution lists jobs or machines, which are whole numbers, and far fewer than the times.
    words, count = [word for line in head for word in line], len(text.split())
    fractions = sum(bool(re.fullmatch(r"\d+\.\d+", word)) for word in words)
    return 2 * fractions > max(len(words), 32) or any(count - sizes in BRAUN_SIZES for sizes in (0, 2, 3))


def _is_size_line(words: list[str]) -> bool:
    return len(words) == 3 and all(word.isdecimal() for word in words) and words[2] in ("0", "1", "2")


def _numbers(text: str) -> Floats:
    return np.array(text.split(), dtype=np.float64)


def _size(numbers: Floats) -> tuple[int, int]:
    if len(numbers) < 2 or not all(1 <= value < 1e9 and value % 1 == 0 for value in numbers[:2]):
        raise ValueError("the first line must begin with the numbers of jobs and machines")
    return int(numbers[0]), int(numbers[1])


def read_vallada_ruiz(path: Path) -> list[Instance]:
    """`n m 1`, `m`, n lines of m pairs `machine time`, `SSD`, then for each k `Mk` and an n × n matrix."""
    head, *parts = re.split(r"\bSSD\b", text_in(path), flags=re.IGNORECASE)
    if len(parts) != 1:
        raise ValueError("expected one line with SSD, before the set-up times")
    numbers = _numbers(head)
    jobs, machines = _size(numbers)
    if len(numbers) != 4 + 2 * jobs * machines:
        raise ValueError(f"expected {jobs} lines of {machines} pairs of machine and time before SSD")
    pairs = numbers[4:].reshape(jobs, machines, 2)
    order = pairs[..., 0].argsort(axis=1)
    wrong = (np.take_along_axis(pairs[..., 0], order, 1) != np.arange(machines)).any(axis=1)
    if wrong.any():
        raise ValueError(f"job {wrong.argmax()} must list each machine from 0 to {machines - 1} once")
    _, *blocks = re.split(r"\b[Mm](\d+)\b", parts[0])
    setups = {int(label): _numbers(block) for label, block in zip(blocks[::2], blocks[1::2], strict=True)}
    for machine in range(machines):
        if len(setups.get(machine, ())) != jobs * jobs or len(blocks) != 2 * machines:
            raise ValueError(f"expected M{machine} once, with {jobs} × {jobs} set-up times, among {machines} machines")
    setup = [setups[machine].reshape(jobs, jobs) for machine in range(machines)]
    return [Instance(np.take_along_axis(pairs[..., 1], order, 1), setup=setup)]


def read_braun(path: Path) -> list[Instance]:
    """`n m`, perhaps with a third number from 0 to 2, then the times job by job. `BRAUN_SIZES` need no such line."""
    first, *rest = re.split("[\r\n]", text_in(path).strip(), maxsplit=1)
    header, times = first.split(), _numbers("".join(rest))
    if len(header) == 2 or _is_size_line(header):
        jobs, machines = _size(_numbers(first))
        if len(times) != jobs * machines:
            raise ValueError(f"expected the times of {jobs} jobs on {machines} machines, found {len(times):,} numbers")
        return [Instance(times.reshape(jobs, machines))]
    times = np.append(_numbers(first), times)
    if len(times) not in BRAUN_SIZES:
        raise ValueError(
            f"its {len(times):,} numbers are no matrix of 512 × 16, 1024 × 32 or the like; if none is missing, "
            "put the numbers of jobs and machines on a first line"
        )
    return [Instance(times.reshape(BRAUN_SIZES[len(times)]))]


def read_orlib(path: Path) -> list[Instance]:
    """125 instances on one machine, each as n times, n weights and n due dates."""
    numbers = _numbers(text_in(path))
    if not len(numbers) or len(numbers) % (3 * ORLIB_COUNT):
        raise ValueError(
            f"its {len(numbers):,} numbers are not {ORLIB_COUNT} instances of times, weights and due dates"
        )
    return [Instance(p[:, None], due=due, weight=w) for p, w, due in numbers.reshape(ORLIB_COUNT, 3, -1)]
