"""Set-ups: the time that a machine needs between two jobs, by those jobs or by their families."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from umdr.problem.constraints.labels import ByKey, Key, Labels, in_range
from umdr.support import MAX_VALUE, Floats, Ints, float_array, frozen

LastFamilies = Sequence[Key | None] | ByKey[Key | None] | Ints

MAX_SETUPS, MAX_FAMILIES = 200_000_000, 10_000_000


def checked_families(
    family: ArrayLike | None, names: Sequence[str] | None, setup: ArrayLike | None, jobs: Labels, machines: Labels
) -> tuple[Ints | None, Labels]:
    """Each job's family, and what the rows of `setup` stand for: the families, or without any, the jobs."""
    count = MAX_FAMILIES if setup is None else _matrix_size(setup, machines)
    if family is None:
        return None, jobs
    given = np.asarray(family)
    if given.shape != (jobs.count,):
        raise ValueError(f"family must have one value per job ({jobs.count}); its shape is {given.shape}")
    # As objects, numbers among names stay numbers.
    values = given if given.dtype.kind in "iu" else np.asarray(family, object)
    if names is None and given.dtype.kind == "U":
        if setup is not None:
            raise ValueError("families given by name need family_names, in the order of setup's rows")
        names = list(dict.fromkeys(values))
    families = Labels("family", count if names is None else len(names), names)
    if not families.has_all(values):
        values = np.array([families.index(value, f"the family of {jobs(job)}") for job, value in enumerate(values)])
    return frozen(np.array(values, np.int64)), families


def checked_setups(
    setup: ArrayLike | None, initial: ArrayLike | None, last: LastFamilies | None, machines: Labels, families: Labels
) -> tuple[Floats | None, Floats | None, Ints | None]:
    """The fields `setup`, `initial_setup` and `last_family`, which has -1 for a machine that is set up for none."""
    if setup is None:
        if last is not None or initial is not None:
            raise ValueError("last_family and initial_setup need setup")
        return None, None, None
    return (
        _times("setup", setup, machines, families, 2),
        None if initial is None else _times("initial_setup", initial, machines, families, 1),
        None if last is None else _last_families(last, machines, families),
    )


def _last_families(given: LastFamilies, machines: Labels, families: Labels) -> Ints:
    found = np.full(machines.count, -1)
    for machine, value in machines.entries("last_family", given):
        if value is not None and value != -1:
            found[machine] = families.index(value, f"last_family of {machines(machine)}")
    return frozen(found)


def _times(name: str, given: ArrayLike, machines: Labels, families: Labels, axes: int) -> Floats:
    """An array with `axes` family axes, after a machine axis that has length 1 if all machines share it."""
    if isinstance(given, np.ndarray) and given.size > MAX_SETUPS:
        raise ValueError(f"{name} has {given.size:,} values, past the limit of {MAX_SETUPS:,}; use families")
    values, shape = float_array(name, given), (families.count,) * axes
    if values.shape not in (shape, (1, *shape), (machines.count, *shape)):
        meaning = " × ".join([f"previous {families.kind}", f"next {families.kind}"][-axes:])
        raise ValueError(
            f"{name} must be machines × {meaning}, {(machines.count, *shape)}, or {shape} for all machines "
            f"alike; its shape is {values.shape}"
        )
    values = values.reshape(-1, *shape)
    if not (values.min() >= 0 and values.max() <= MAX_VALUE):
        machine, *between = at = np.argwhere(~in_range(values))[0]
        where = f" on {machines(machine)}" if len(values) > 1 else ""
        raise ValueError(
            f"{name} for {' then '.join(map(families, between))}{where} is {values[*at]:g}; "
            f"it must be from 0 to {MAX_VALUE:g}"
        )
    return values


def _matrix_size(given: ArrayLike, machines: Labels) -> int:
    """How many families the set-up times are for. Unequal matrices are named by their machine."""
    if isinstance(given, list | tuple) and len(given) == machines.count:
        shapes = [part.shape for part in given if isinstance(part, np.ndarray) and part.ndim == 2]
        for machine, shape in enumerate(shapes):
            if shape != shapes[0]:
                raise ValueError(f"setup of {machines(machine)} has shape {shape}, unlike {shapes[0]} before it")
    shape = given.shape if isinstance(given, np.ndarray) else float_array("setup", given).shape
    return shape[-1] if shape else 0
