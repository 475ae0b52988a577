"""An instance's constraints, as the tables that the timing kernel reads and each machine's place in them."""

from math import inf

import numpy as np

from umdr.engine.forking import offsets
from umdr.engine.state import Job, Link, Machine, Shops
from umdr.engine.timing import Constraints, Station, Window
from umdr.jit import Records
from umdr.problem import Instance
from umdr.support import Floats, Ints

PLAIN_SIZES = {"setups": 1, "windows": 1, "neighbours": 0, "link": 0}


def table_sizes(instance: Instance) -> dict[str, int]:
    """How much of each table an instance needs."""
    sizes = dict(PLAIN_SIZES)
    if instance.setup is not None:
        sizes["setups"] = instance.setup.size + instance.machines * instance.setup.shape[-1]
    if instance.downtime is not None:
        sizes["windows"] = len(instance.downtime) + instance.machines
    if instance.precedence is not None:
        sizes["neighbours"], sizes["link"] = instance.precedence.size, instance.jobs
    return sizes


def plain_tables(setups: int, windows: int, neighbours: int) -> Constraints:
    """Tables of these sizes, with no set-up and no window in them."""
    never = Window.array(np.full(2 * windows, inf).view(Window.dtype))
    return Constraints(np.zeros(setups), never, np.zeros(neighbours, np.int32))


def equip(shops: Shops, k: int, instance: Instance, seed: int) -> None:
    """Give the freshly packed shop `k` its instance's constraints."""
    shop = shops.shop[k]
    at, size, events = shop["at"], shop["size"], shop["events"]
    machine, job, link = (getattr(shops, name)[at[name] :][: size[name]] for name in ("machine", "job", "link"))
    setups, windows, neighbours = (own[at[name] :][: size[name]] for name, own in shops.constraints._asdict().items())
    shop["features"], events["seed"], events["noise"] = instance.features, seed % 2**63, instance.noise
    events["first_pending"], events["next_unblocking"] = -1, inf
    machine["real_end"] = machine["expected_end"] = machine["ready"]
    machine["stale_at"] = -inf
    _add_breakdowns(machine["station"], instance, seed % 2**63)
    if instance.downtime is not None:
        _add_windows(machine["station"], windows, instance.downtime)
    if instance.setup is not None:
        _add_setups(machine, job, setups, instance)
    if instance.precedence is not None:
        _add_links(link, job["index"], neighbours, instance.precedence)


def _add_breakdowns(station: Records[Station], instance: Instance, seed: int) -> None:
    station["down_at"] = station["up_at"] = station["mtbf"] = inf
    if instance.mtbf is not None:
        station["mtbf"], station["mttr"] = instance.mtbf, instance.mttr
        station["seed"], station["index"] = seed, np.arange(len(station))
        # A breakdown of no length at the origin makes the engine draw the first real one.
        station["down_at"] = station["up_at"] = instance.first_moment


def _add_windows(station: Records[Station], windows: Records[Window], downtime: Floats) -> None:
    owner = downtime[:, 0].astype(int)
    places, counts = np.arange(len(owner)) + owner, np.bincount(owner, minlength=len(station))
    windows["start"][places], windows["end"][places] = downtime[:, 1], downtime[:, 2]
    station["window"] = offsets(counts + 1)
    station["last_window"] = station["window"] + counts


def _add_setups(machine: Records[Machine], job: Records[Job], setups: Floats, instance: Instance) -> None:
    assert instance.setup is not None
    matrices, station, own = instance.setup, machine["station"], np.arange(len(machine))
    count = station["families"] = matrices.shape[-1]
    setups[: matrices.size], setups[matrices.size :] = matrices.ravel(), instance.first_setups().ravel()
    station["setup_matrix"], station["setup_row"] = own % len(matrices) * count**2, matrices.size + own * count
    job["family"] = instance.families[job["index"]]


def _add_links(link: Records[Link], index: Ints, neighbours: Ints, precedence: Ints) -> None:
    first, later = np.argsort(index)[precedence].T
    for name, own, other, at in ("successors", first, later, 0), ("predecessors", later, first, len(first)):
        link[name] = np.bincount(own, minlength=len(link))
        link[f"{name}_at"] = at + offsets(link[name])
        neighbours[at : at + len(own)] = other[np.argsort(own, kind="stable")]
    link["missing"] = link["predecessors"]
