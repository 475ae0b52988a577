"""Instances as JSON, where `null` stands for infinity."""

from datetime import datetime

import numpy as np

from umdr.problem import Instance
from umdr.support import float_array

_MAY_BE_INFINITE = ("processing", "due", "mtbf")


def described(instance: Instance) -> dict[str, object]:
    """The fields that are set, as plain data."""
    found = {}
    for name, value in instance.fields().items():
        if isinstance(value, np.ndarray):
            value = np.where(np.isinf(value), None, value).tolist()  # type: ignore[call-overload]
        if value is not None and value is not False:
            found[name] = value.isoformat() if isinstance(value, datetime) else value
    return found


def instance_of(description: object) -> Instance:
    """The reverse of `described`."""
    if not isinstance(description, dict):
        raise ValueError(f"expected the fields of an instance, found {description!r:.60}")
    fields = dict(description)
    for name in _MAY_BE_INFINITE:
        if fields.get(name) is not None:
            values = float_array(name, fields[name])
            fields[name] = np.where(np.equal(np.array(fields[name], object), None), np.inf, values)  # type: ignore[call-overload]
    return Instance.from_fields(fields)
