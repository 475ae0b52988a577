"""Compiled kernels on disk. Whatever goes wrong with a file costs one compilation, and nothing else."""

import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

from umdr.support import replacing

_PACKAGE = Path(__file__).parents[1]
# Whatever kernels may call or read constants from, beside their own folder.
_SHARED_SOURCES = (
    "engine/**/*.py",
    "expressions/*.py",
    "jit/*.py",
    "problem/criteria.py",
    "problem/chance.py",
    "problem/constraints/features.py",
)
_CHECKSUM_BYTES = hashlib.sha256().digest_size


@cache
def _digest(folder: Path) -> str:
    sources = {path for pattern in _SHARED_SOURCES for path in _PACKAGE.glob(pattern)}.union(folder.glob("*.py"))
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in sorted(sources))).hexdigest()


@cache
def tell_once(message: str) -> None:
    """Print to stderr, once in a process."""
    print(f"umdr: {message}", file=sys.stderr, flush=True)


class _Entries:
    """A file for each signature of a kernel: a checksum, and then the compiled code.

    The checksum also covers the sources and numba's version, so stale code is never loaded, and nor is garbled
    code, which could crash the process. Numba's own index is not used: it is written before the code, so after
    a failed write it vouches for the code of older sources.
    """

    def __init__(self, folder: Path, function: Callable[..., object]) -> None:
        source = Path(inspect.getfile(function))
        self._folder, self._name = folder, f"{source.stem}.{function.__name__}.{sys.implementation.cache_tag}"
        self._stamp = _digest(source.parent), numba.__version__

    def _path(self, key: object) -> Path:
        return self._folder / f"{self._name}.{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.nbc"

    def _checksum(self, key: object, code: bytes) -> bytes:
        return hashlib.sha256(repr((self._stamp, key)).encode() + code).digest()

    def load(self, key: object) -> object | None:
        try:
            content = self._path(key).read_bytes()
        except OSError:
            return None
        checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if checksum != self._checksum(key, code):
            return None
        saved_key, compiled = pickle.loads(code)
        return compiled if saved_key == key else None  # Two types can print alike.

    def save(self, key: object, compiled: object) -> None:
        path, code = self._path(key), dumps((key, compiled))
        path.unlink(missing_ok=True)  # The new file must not inherit permissions that made this one unreadable.
        with replacing(path) as draft:
            draft.write_bytes(self._checksum(key, code) + code)


class KernelCache(FunctionCache):
    """Numba's cache watches a function's own file. This one watches its callees' files too."""

    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        self._cache_file = _Entries(Path(self.cache_path), function)

    def load_overload(self, signature: object, context: object) -> object | None:
        """Numba would first load all that it needs to compile, which doubles a short run's time."""
        return self._load_overload(signature, context)

    def save_overload(self, signature: object, compiled: object) -> None:
        """A failed write is told, and the run goes on."""
        try:
            super().save_overload(signature, compiled)
        except OSError as error:
            cause = error.strerror or "a file cannot be written"
            tell_once(f"compiled code was not saved ({cause}); set NUMBA_CACHE_DIR to a writable folder to keep it")
