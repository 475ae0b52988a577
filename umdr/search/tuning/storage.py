"""Where a study is kept: a journal file or a database. Nothing is written to a file that holds something else."""

import json
import os
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from filelock import FileLock
from optuna.storages import BaseStorage, InMemoryStorage, RDBStorage
from optuna.storages.journal import JournalFileBackend, JournalStorage
from sqlalchemy import NullPool, create_engine, inspect, make_url
from sqlalchemy.exc import SQLAlchemyError

from umdr.support import PathLike, check_writable, replacing

_RECORD_START, _SQLITE_START = b'{"op_code":', b"SQLite format 3\0"
_OPTUNAS_TABLES = {"studies", "version_info"}
_SECONDS_BETWEEN_TRIES = 0.005


class Storage:
    """A checked place for studies, which other processes can `open` too. `file` is its file, if it has one."""

    def __init__(self, place: PathLike | None) -> None:
        self._url = str(place) if place and "://" in str(place) else None
        # Workers can have another working folder, so paths are made absolute.
        self.file = Path(place).resolve() if place and not self._url else None
        if self._url:
            try:
                url = make_url(self._url)
            except SQLAlchemyError:
                raise ValueError("the storage is not a database URL, such as sqlite:///study.db") from None
            is_file = url.get_backend_name() == "sqlite" and url.database != ":memory:" and not url.query.get("uri")
            if is_file and url.database:
                self.file = Path(url.database).resolve()
                self._url = url.set(database=str(self.file)).render_as_string()

    def open(self) -> BaseStorage:
        """Raises `ValueError` if the place holds something else, and `OSError` if it cannot be reached."""
        if self.file:
            check_writable(self.file)
        if self._url is None:
            return _open_journal(self.file) if self.file else InMemoryStorage()
        try:
            if self._url.startswith("sqlite"):
                _check_sqlite(self._url, self.file)
            return RDBStorage(self._url)
        except SQLAlchemyError as error:
            raise OSError(f"the storage cannot be opened: {str(error).splitlines()[0]}") from None

    def turn_to_ask(self) -> AbstractContextManager[object]:
        """To hold while asking for a trial. SQLite locks no rows, so two processes could take the same waiting one."""
        return _lock_of(self.file) if self._url and self.file else nullcontext()


def _lock_of(file: Path) -> FileLock:
    # Not ".lock": Optuna's own locks take that file's existence to mean that the journal is in use.
    return FileLock(f"{file}.filelock")


def _first_bytes(file: Path) -> bytes:
    """Enough to tell a database from a journal."""
    if not file.exists():
        return b""
    with file.open("rb") as stream:
        return stream.read(len(_SQLITE_START))


def _check_sqlite(url: str, file: Path | None) -> None:
    """Optuna would add its tables to any database, and SQLite would overwrite a very short file."""
    if file and _first_bytes(file) not in (b"", _SQLITE_START):
        raise ValueError(f"{file} is not an SQLite database; name another storage, or a journal by its path alone")
    tables = set(inspect(create_engine(url, poolclass=NullPool)).get_table_names())  # No connection stays open.
    if tables and not tables >= _OPTUNAS_TABLES:
        raise ValueError(f"{file or url} is a database of something other than studies; name another storage")


def _open_journal(file: Path) -> JournalStorage:
    start = _first_bytes(file)
    if start == _SQLITE_START:
        raise ValueError(f"{file} is a database, not a journal; if it holds studies, name it as sqlite:///{file}")
    if not _RECORD_START.startswith(start[: len(_RECORD_START)]):
        raise ValueError(f"{file} is not a journal of studies; name another storage")
    with _lock_of(file):
        _mend(file)
    return JournalStorage(JournalFileBackend(str(file), _JournalLock(file)))


def _is_record(line: bytes) -> bool:
    try:
        return line.startswith(_RECORD_START) and line.endswith(b"\n") and "worker_id" in json.loads(line)
    except ValueError:
        return False


def _is_torn(line: bytes, is_last: bool) -> bool:
    """Whether a write was cut short here: at the end, or where a later record has run into it."""
    begun = line.rstrip(b"\0\r\n")  # A power cut can leave zeros.
    if not is_last:
        at = begun.rfind(_RECORD_START)
        if at <= 0 or not _is_record(line[at:]):
            return False
        begun = begun[:at]
    return _RECORD_START.startswith(begun[: len(_RECORD_START)])


def _mend(file: Path) -> None:
    """Drop torn lines. No process could read them, so no later record depends on them."""
    if not file.exists():
        return
    with file.open("rb") as stream:
        lines = stream.readlines()
    broken = {number for number, line in enumerate(lines, 1) if not _is_record(line)}
    for number in sorted(broken):
        if not _is_torn(lines[number - 1], number == len(lines)):
            raise ValueError(f"line {number:,} of the journal {file} is damaged; restore it, or name another storage")
    if broken == {len(lines)}:  # In place, because other processes may have the file open.
        os.truncate(file, sum(map(len, lines[:-1])))
    elif broken:
        with replacing(file) as draft:
            draft.write_bytes(b"".join(line for number, line in enumerate(lines, 1) if number not in broken))


class _JournalLock:
    """Optuna's lock interface, on a lock that the system frees when its holder dies."""

    def __init__(self, journal: Path) -> None:
        self._journal, self._lock = journal, _lock_of(journal)

    def acquire(self) -> bool:
        self._lock.acquire(poll_interval=_SECONDS_BETWEEN_TRIES)
        try:
            if not self._ends_whole():  # Another process was killed as it wrote.
                _mend(self._journal)
        except BaseException:
            self.release()
            raise
        return True

    def release(self) -> None:
        self._lock.release()

    def _ends_whole(self) -> bool:
        with self._journal.open("rb") as stream:
            stream.seek(max(0, stream.seek(0, os.SEEK_END) - 1))
            return stream.read(1) in (b"", b"\n")

    def __reduce__(self) -> tuple[type["_JournalLock"], tuple[Path]]:
        return _JournalLock, (self._journal,)  # A study can be pickled, and a `FileLock` cannot.
