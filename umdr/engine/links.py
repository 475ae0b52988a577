"""Precedence. A job joins the queue when it is in view and its predecessors have really ended."""

from math import inf

from umdr.engine.state import Link, Shop, Shops, job_of
from umdr.jit import inline, item, routine

# `missing` of a job whose predecessors all have a known end, which the clock has not reached.
_PENDING = -1


@inline
def link_of(shops: Shops, shop: Shop, job: int) -> Link:
    """A job's link. Only shops with precedence have them."""
    return item(shops.link, shop.at.link + job)


@inline
def neighbour(shops: Shops, shop: Shop, at: int) -> int:
    """A job in some link's list of successors or predecessors."""
    return int(item(shops.constraints.neighbours, shop.at.neighbours + at))


@inline
def _enqueue(shops: Shops, shop: Shop, job: int) -> None:
    """The queue stays in release order."""
    place = shop.tail
    while place > shop.head and shops.queue[place - 1] > job:
        shops.queue[place] = shops.queue[place - 1]
        place -= 1
    shops.queue[place] = job
    shop.tail += 1


@inline
def count_successor(shops: Shops, shop: Shop, job: int, successor: int) -> None:
    """Note in a job's link that one of its successors has been released."""
    link, later = link_of(shops, shop, job), job_of(shops, shop, successor)
    if link.released == 0:
        link.dated_start = link.undated_start = inf
    link.released += 1
    link.weight += later.weight
    if later.due < inf:
        link.dated_start = min(link.dated_start, later.due - later.pmin)
    else:
        link.undated_start = min(link.undated_start, later.release - later.pmin)


@inline
def note_end(shops: Shops, shop: Shop, successor: int, end: float) -> None:
    """Tell a job when one of its predecessors ends."""
    link, events = link_of(shops, shop, successor), shop.events
    link.missing, link.unblocked_at = link.missing - 1, max(link.unblocked_at, end)
    if link.missing == 0:
        link.missing, link.next_pending, events.first_pending = _PENDING, events.first_pending, successor
        events.next_unblocking = min(events.next_unblocking, link.unblocked_at)


@routine
def _unblock(shops: Shops, shop: Shop) -> None:
    events = shop.events
    job, events.first_pending, events.next_unblocking = events.first_pending, -1, inf
    while job >= 0:
        link = link_of(shops, shop, job)
        following = link.next_pending
        if link.unblocked_at > shop.clock:
            link.next_pending, events.first_pending = events.first_pending, job
            events.next_unblocking = min(events.next_unblocking, link.unblocked_at)
        else:
            link.missing = 0
            if job < shop.admitted:
                _enqueue(shops, shop, job)
        job = following


@inline
def admit(shops: Shops, shop: Shop, released_before: int, admitted: int) -> None:
    """Take in the jobs that are newly released, in view or unblocked."""
    if shop.events.next_unblocking <= shop.clock:
        _unblock(shops, shop)
    for job in range(released_before, shop.released):
        link = link_of(shops, shop, job)
        for at in range(link.predecessors_at, link.predecessors_at + link.predecessors):
            count_successor(shops, shop, neighbour(shops, shop, at), job)
    for job in range(shop.admitted, admitted):
        if link_of(shops, shop, job).missing == 0:
            _enqueue(shops, shop, job)
