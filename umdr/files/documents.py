"""Saved things: versioned JSON, written so that a crash never leaves half a file."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from umdr.files.migrating import Fields, from_version_1
from umdr.support import PathLike, replacing

VERSION = 2
MAX_FILE_BYTES = 200_000_000


def document_of(kind: str, content: Mapping[str, object]) -> Fields:
    """The content with its kind and format version, as `content_of` takes it."""
    return {"umdr": kind, "version": VERSION, **content}


def save_document(path: PathLike, kind: str, content: Mapping[str, object], indent: int | None = 2) -> None:
    """Write `content` as a saved `kind`, such as "policy". It must hold no NaN or infinity."""
    text = json.dumps(document_of(kind, content), indent=indent, allow_nan=False)
    with replacing(path) as draft:
        draft.write_text(text + "\n", "utf-8")


def parse_json(data: bytes) -> object:
    """Like `json.loads`, but any fault is a `ValueError`, too deep a nesting included."""
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"not valid JSON: {error}") from None


def content_of(document: object, kind: str) -> Fields:
    """The content of a saved `kind`, in today's format."""
    content = dict(document) if isinstance(document, dict) else {}
    if (found := content.pop("umdr", None)) != kind:
        raise ValueError(f"not a saved umdr {kind}" + (f"; it holds: {found}" if found else ""))
    if (version := content.pop("version", None)) not in (1, VERSION):
        raise ValueError(f"format version {version!r} is unknown; this umdr reads versions 1 and {VERSION}")
    return from_version_1(kind, content) if version == 1 else content


def load_document(path: PathLike, kind: str) -> Fields:
    """What `save_document` wrote."""
    return content_of(parse_json(read_bytes(Path(path), MAX_FILE_BYTES)), kind)


def read_bytes(path: Path, limit: int) -> bytes:
    """A file's content, unless it has more than `limit` bytes."""
    if (size := path.stat().st_size) > limit:
        raise ValueError(f"{path.name} has {size / 1e6:,.0f} MB, which is past the limit of {limit / 1e6:,.0f} MB")
    return path.read_bytes()


@contextlib.contextmanager
def naming(subject: object) -> Iterator[None]:
    """Begin the message of any `ValueError` or `TypeError` in the block with `subject`."""
    try:
        yield
    except (ValueError, TypeError, RecursionError) as error:
        raise ValueError(f"{subject}: {error}") from None
