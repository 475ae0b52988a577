"""The thesis' genetic algorithm, in steady-state tournaments of three.

A permutation genome is an order of the jobs and a machine for each. A floating-point genome has one
number a job: the interval that it lies in names the machine, and its size orders the machine's jobs.
"""

from typing import NamedTuple

import numpy as np

from umdr.jit import inline, kernel
from umdr.jit.vectors import copy_items
from umdr.solver.chains import Chain, draw, draw_below
from umdr.solver.incumbent import Incumbent
from umdr.solver.model import Model, time_of
from umdr.solver.plans import Plan, Timetable, make_plan, make_timetable, put_in_order, time_plan
from umdr.support import Floats, Ints, checkpoint

POPULATION, MUTATION_RATE = 200, 0.7
MAX_JOBS = 100_000


class _Population(NamedTuple):
    genes: Floats  # Genomes × jobs.
    orders: Ints
    scores: Floats
    keys: Floats  # This and the next are by job, for the genome that is being decoded.
    machines: Ints


@inline
def _machine(model: Model, j: int, gene: float) -> tuple[int, float]:
    """The job's machine that a gene in [0, 1) names, and how far into that machine's interval it lies."""
    options = 0
    for i in range(len(model.machine)):
        options += time_of(model, j, i) < np.inf
    wanted, i = int(gene * options), -1
    rest = gene * options - wanted
    while wanted >= 0:
        i += 1
        wanted -= time_of(model, j, i) < np.inf
    return i, rest


@inline
def _sort(order: Ints, keys: Floats, counts: Ints) -> None:
    """By buckets and then insertion, since the keys are spread over [0, 1)."""
    size = len(order)
    counts[: size + 1] = 0
    for j in range(size):
        counts[int(keys[j] * size) + 1] += 1
    for bucket in range(size):
        counts[bucket + 1] += counts[bucket]
    for j in range(size):
        order[counts[int(keys[j] * size)]] = j
        counts[int(keys[j] * size)] += 1
    for place in range(1, size):
        j = order[place]
        while place and keys[order[place - 1]] > keys[j]:
            order[place], place = order[place - 1], place - 1
        order[place] = j


@inline
def _breed(chain: Chain, genes: Floats, orders: Ints, child: int, a: int, b: int, floats: bool, taken: Ints) -> None:
    size = genes.shape[1]
    for j in range(size):
        genes[child, j] = genes[a if draw(chain) < 0.5 else b, j]
    if not floats:  # Order crossover: a stretch of one parent, and the rest as the other has them.
        low = draw_below(chain, size)
        high, place = low + 1 + draw_below(chain, size - low), 0
        for x in range(size):
            taken[orders[a, x]], orders[child, x] = low <= x < high, orders[a, x]
        for j in orders[b]:
            if not taken[j]:
                place = high if place == low else place
                orders[child, place], place = j, place + 1
    if draw(chain) < MUTATION_RATE:
        x, y = draw_below(chain, size), draw_below(chain, size)
        if floats or draw(chain) < 0.5:
            genes[child, x] = draw(chain)
        else:
            orders[child, x], orders[child, y] = orders[child, y], orders[child, x]


@kernel
def _evolve(
    model: Model, chain: Chain, genomes: _Population, spent: int, floats: bool, table: Timetable, plan: Plan, best: Plan
) -> None:
    """Score the first genomes, and from then on let two of three breed and replace the worst."""
    genes, orders, scores, keys, machines = genomes
    for number in range(spent, spent + chain.moves):
        child = number
        if number >= len(scores):
            a = draw_below(chain, len(scores))
            b = (a + 1 + draw_below(chain, len(scores) // 2)) % len(scores)
            child = (a - 1 - draw_below(chain, len(scores) // 2 - 1)) % len(scores)
            if scores[a] > scores[child]:
                a, child = child, a
            if scores[b] > scores[child]:
                b, child = child, b
            _breed(chain, genes, orders, child, a, b, floats, table.scratch)
        for j in range(len(plan)):
            machines[j], keys[j] = _machine(model, j, genes[child, j])
        if floats:
            _sort(orders[child], keys, table.scratch)
        put_in_order(model, orders[child], table, plan)
        for place in range(len(plan)):
            plan[place].machine = machines[plan[place].job]
        scores[child] = time_plan(model, plan, table)
        if scores[child] < chain.best:
            chain.best = scores[child]
            copy_items(best, 0, plan, 0, len(plan))


def evolve_plans(best: Incumbent, seed: int, floats: bool) -> None:
    """It starts from random genomes, and scores at least one whatever the budget."""
    model, rng, jobs = best.model, np.random.default_rng(seed), len(best.model.job)
    genes, orders = np.empty((POPULATION, jobs)), np.empty((POPULATION, jobs), int)
    genomes = _Population(genes, orders, np.empty(POPULATION), np.empty(jobs), np.empty(jobs, int))
    chain, timetable = Chain.zeros(1)[0], make_timetable(model)
    chain["seed"], chain["best"] = rng.integers(2**63), np.inf
    plan, found = make_plan(np.arange(jobs)), make_plan(np.arange(jobs))
    while not best.is_optimal and (spent := best.evaluations) < best.budget.evaluations:
        moves = int(min(1 + 200_000 // (jobs * len(model.machine)), best.budget.evaluations - spent))
        for founder in range(spent, min(spent + moves, POPULATION)):
            genes[founder], orders[founder] = rng.random(jobs), rng.permutation(jobs)
        chain["moves"] = moves
        _evolve(model, chain, genomes, spent, floats, timetable, plan, found)
        best.offer(found, chain["best"], evaluations=moves)
        checkpoint()
