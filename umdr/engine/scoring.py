"""The criteria of shops, kept up to date as jobs start."""

from collections.abc import Callable, Mapping
from math import inf

import numpy as np
from numpy.typing import NDArray

from umdr.engine.state import Job, Score, Shop, Shops, job_of, machine_of
from umdr.jit import Record, inline, item, kernel
from umdr.jit.vectors import float_at
from umdr.problem import BEFORE, CRITERIA, POSITION, excess, shaped, spread
from umdr.support import Floats, Ints

inline(excess)
inline(shaped)
inline(spread)

SETUP, MUT, _CMAX = POSITION["setup"], POSITION["mut"], POSITION["cmax"]


class Term(Record):
    """A criterion's term. The date and the weight are words of a `Job`, or -1 for none."""

    criterion: int
    is_maximum: bool
    shape: int
    date: int
    weight: int


_TERMS = Term.array(
    [
        (POSITION[name], criterion.worst, shape, *(Job.word(field) if field else -1 for field in (date, weight)))
        for name, criterion in CRITERIA.items()
        for shape, date, weight in criterion.terms
    ]
)
_OWNERS = _TERMS["criterion"].tolist()


def aim(
    score: NDArray[np.void], mix: Mapping[str, float], mean: Callable[[str], Floats], jobs: Ints, span: Floats
) -> None:
    """Give shops' `Score` records an objective. The other arguments are as for `Criterion.divisor`."""
    wanted = {_CMAX if name == "mut" else POSITION[name] for name in mix}
    rows = [row for row, owner in enumerate(_OWNERS) if owner in wanted] or [0]
    score["first_term"], score["term_stop"], score["weights"], score["scale"] = rows[0], rows[-1] + 1, 0.0, 0.0
    for name, weight in mix.items():
        score["weights"][:, POSITION[name]] = weight
        score["scale"][:, POSITION[name]] = weight / CRITERIA[name].divisor(mean, jobs, span)


@inline
def _date(term: Term, job: Job) -> float:
    return 0.0 if term.date < 0 else float_at(job, term.date)


@inline
def _weight(term: Term, job: Job) -> float:
    return 1.0 if term.weight < 0 else float_at(job, term.weight)


@inline
def add_job(score: Score, totals: Floats, job: Job, end: float) -> None:
    """Count a job that ends at `end` in the `totals` of the criteria that the objective needs."""
    for row in range(score.first_term, score.term_stop):
        term = item(_TERMS, row)
        cost, total = _weight(term, job) * shaped(term.shape, end, _date(term, job)), item(totals, term.criterion)
        totals[np.uint64(term.criterion)] = max(total, cost) if term.is_maximum else total + cost


@inline
def least_cost(score: Score, job: Job) -> float:
    """The least that a job can add to the score."""
    cost = 0.0
    for row in range(score.first_term, score.term_stop):
        term = item(_TERMS, row)
        if not term.is_maximum and term.shape != BEFORE:
            weight = score.scale[term.criterion] * _weight(term, job)
            cost += weight * shaped(term.shape, job.release + job.pmin, _date(term, job))
    return cost


@inline
def add_machines(shops: Shops, shop: Shop) -> None:
    """Bring the criteria that are about machines up to date."""
    least, most, totals = inf, 0.0, shop.score.totals
    for i in range(shop.machines):
        least, most = min(least, machine_of(shops, shop, i).work), max(most, machine_of(shops, shop, i).work)
    totals[MUT] = spread(least, most, totals[_CMAX])


@inline
def weighted(score: Score, totals: Floats) -> float:
    """The objective's value for these totals."""
    value = 0.0
    for criterion in range(len(score.scale)):
        value += score.scale[criterion] * totals[criterion]
    return value


@inline
def give_up_if_beaten(shops: Shops, shop: Shop, started: int) -> None:
    """End a run that cannot get under its cutoff now that a job has started. It scores `inf`."""
    score = shop.score
    score.least_to_come -= least_cost(score, job_of(shops, shop, started)) if score.least_to_come > 0 else 0.0
    if weighted(score, score.totals) + score.least_to_come >= score.cutoff:
        shop.left, score.least_to_come = 0, inf


@kernel
def score_all(shops: Shops, out: Floats) -> None:
    """Each shop's normalised score, over the jobs that have started."""
    for k in range(len(out)):
        shop = shops.shop[k]
        add_machines(shops, shop)
        out[k] = weighted(shop.score, shop.score.totals) if shop.score.least_to_come < inf else inf
