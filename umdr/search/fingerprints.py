"""Names for problems, by which checkpoints, studies and stored runs are recognised."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType

import numpy as np

from umdr.files.migrating import with_old_names
from umdr.policies.built_in import BuiltIn, description_of
from umdr.policies.runnable import own_code

# Saved fingerprints count these fields even when they are `None`. Never add to this list.
_FIRST_OPTIONAL_FIELDS = (
    *("due", "setup", "family", "last_family", "initial_setup", "downtime", "precedence", "mtbf", "mttr"),
    *("job_names", "machine_names", "family_names", "notes", "unit", "origin", "most_in_shop"),
)
_ONLY_SHOWN = ("time_zone", "due_days")  # They say how dates are printed, which no score depends on.


def _counted(fields: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    """The fields of an instance or a shop. A newer one counts only when it is set, so that saved work stays valid."""
    for name, value in fields.items():
        if name in _ONLY_SHOWN:
            continue
        if isinstance(value, Mapping):
            # Saved fingerprints have the notes as a dict's `repr`, which would abridge the arrays of other fields.
            yield name, dict(value) if name == "notes" else list(value.items())
        elif value is not None or name in _FIRST_OPTIONAL_FIELDS:
            yield name, value


def _identity(policy: BuiltIn) -> object:
    """It is spelt as in format version 1, so that those studies resume."""
    if own_code(type(policy)):
        return policy.saved_fields(), policy.horizon, type(policy).decide, type(policy).values
    return with_old_names(description_of(policy))


def fingerprint(*things: object) -> str:
    """A short text that changes whenever one of the things does.

    It looks into instances, policies, arrays, lists, and a function's own code and closure. Anything else counts by its
    `repr`.
    """
    digest = hashlib.sha256()
    pending, seen = list(things), set()
    while pending:
        thing = pending.pop()
        if isinstance(thing, BuiltIn):
            pending.append(_identity(thing))
        elif hasattr(thing, "fields"):
            pending += _counted(thing.fields())
        elif isinstance(thing, FunctionType) and id(thing) not in seen:
            seen.add(id(thing))
            cells = [cell.cell_contents for cell in thing.__closure__ or ()]
            pending += [thing.__code__, thing.__defaults__, cells]
        elif isinstance(thing, CodeType):
            pending += [thing.co_code, thing.co_consts, thing.co_names]
        elif isinstance(thing, list | tuple):
            digest.update(b"[%d" % len(thing))
            pending += thing
        elif isinstance(thing, np.ndarray):
            digest.update(repr(thing.shape).encode() + thing.tobytes())
        else:
            digest.update(re.sub(r" at 0x\w+", "", repr(thing)).encode())
    return digest.hexdigest()[:32]
