"""Copying shops, and joining them into new arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from umdr.engine.state import Shop, Shops
from umdr.engine.timing import Constraints
from umdr.jit import Bytes, Records, as_bytes, clone, kernel, taken
from umdr.jit.vectors import LANES, copy_items
from umdr.support import Ints

Which = Sequence[int] | Ints  # Some shops, by their position. One may be named many times.

# Each array, with the field of `Extents` that locates a shop's part of it.
_CHANGING = {"machine": "machine", "free": "machine", "queue": "slot", "slot": "slot", "link": "link"}
_FIXED = {name: name for name in ("job", "times", "releases", *Constraints._fields)}


def offsets(sizes: Ints) -> Ints:
    """Where parts of these sizes begin, one after another."""
    return sizes.cumsum() - sizes


def copy(shops: Shops) -> Shops:
    """All shops, with their own copy of what changes."""
    return shops._replace(**{name: clone(getattr(shops, name)) for name in ("shop", *_CHANGING)})


def take(shops: Shops, which: Which) -> Shops:
    """Like `copy`, for some shops."""
    return shops._replace(**_collect([(shops, which)], _CHANGING))


def join(selections: Sequence[tuple[Shops, Which]]) -> Shops:
    """Like `take`, from several sets of shops. The result holds on to none of their memory."""
    arrays = _collect(selections, _CHANGING | _FIXED)
    return Shops(constraints=Constraints(*map(arrays.pop, Constraints._fields)), **arrays)


def overwrite(shops: Shops, which: Ints, source: Shops, rows: Ints) -> None:
    """Give some shops the state of others that run the same instances."""
    own, other = taken(shops.shop, which), taken(source.shop, rows)
    for name, extent in _CHANGING.items():
        _copy_parts(getattr(shops, name), own["at"][extent], getattr(source, name), other, extent)
    shops.shop.put(which, _moved(other, {extent: own["at"][extent] for extent in _CHANGING.values()}))


def _collect(selections: Sequence[tuple[Shops, Which]], extents: dict[str, str]) -> dict[str, Any]:
    chosen = [taken(shops.shop, which) for shops, which in selections]
    before = Shop.array(np.frombuffer(np.concatenate(list(map(as_bytes, chosen))), Shop.dtype))
    sizes = before["size"]
    starts = {extent: offsets(sizes[extent]) for extent in set(extents.values())}
    arrays: dict[str, NDArray[Any]] = {"shop": _moved(before, starts)}
    for name, extent in extents.items():
        holders = [shops.constraints if name in Constraints._fields else shops for shops, _ in selections]
        sources = [getattr(holder, name) for holder in holders]
        kind = sources[0].dtype
        count = starts[extent][-1] + sizes[extent][-1] + (0 if kind.names else LANES)
        arrays[name], first = np.ndarray(count, kind, np.empty(count * kind.itemsize, np.uint8)), 0
        for source, own in zip(sources, chosen, strict=True):
            _copy_parts(arrays[name], starts[extent][first:], source, own, extent)
            first += len(own)
    return arrays


def _moved(before: Records[Shop], starts: dict[str, Ints]) -> Records[Shop]:
    after, shift = clone(before), starts["slot"] - before["at"]["slot"]
    after["head"], after["tail"], at = before["head"] + shift, before["tail"] + shift, after["at"]
    for extent, own in starts.items():
        at[extent] = own
    return after


def _copy_parts(out: NDArray[Any], targets: Ints, source: NDArray[Any], owners: Records[Shop], extent: str) -> None:
    places = targets.copy(), owners["at"][extent].copy(), owners["size"][extent].copy()
    _copy_bytes(as_bytes(out), as_bytes(source), out.itemsize, *places)


@kernel
def _copy_bytes(out: Bytes, source: Bytes, width: int, targets: Ints, starts: Ints, sizes: Ints) -> None:
    for k in range(len(starts)):
        copy_items(out, targets[k] * width, source, starts[k] * width, sizes[k] * width)
