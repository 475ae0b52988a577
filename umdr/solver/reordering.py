"""Simulated annealing on whole plans. It is slower than on lanes, and serves every instance."""

from math import inf

from umdr.jit import inline, item, kernel
from umdr.jit.vectors import copy_items
from umdr.solver.chains import Chain, Ranking, draw, draw_below, draw_machine, draw_offset, draw_threshold
from umdr.solver.energy import end_energy, fit_smooth_maxima, maxima_energy
from umdr.solver.model import Model
from umdr.solver.plans import LATEST, Plan, Timetable, last_end, maximum_of, time_plan


@inline
def _energy(model: Model, chain: Chain, timetable: Timetable, score: float) -> float:
    """The score, with its maxima made smooth."""
    for k in range(len(model.maxima)):
        score -= maximum_of(model, timetable, k)
    for j in range(len(timetable.job) if len(model.maxima) else 0):
        score += maxima_energy(model, chain, j, item(timetable.job, j).end)
    last = 0.0
    for i in range(len(timetable.machine) if model.goal.cmax else 0):
        last, score = max(last, last_end(timetable, i)), score + end_energy(model, chain, i, last_end(timetable, i))
    return score - model.goal.cmax * last


@inline
def _change(chain: Chain, ranking: Ranking, plan: Plan, trial: Plan, idles: bool) -> None:
    """Make `trial`, a copy of the plan, a neighbour of it."""
    x, style = draw_below(chain, len(plan)), draw(chain)
    y = min(max(x + draw_offset(chain, len(plan)), 0), len(plan) - 1)
    machine = draw_machine(chain, ranking, plan[x].job)
    if idles and style < 0.15:
        y = x
    elif style < 0.7:
        copy_items(trial, min(x, y + 1), plan, min(x + 1, y), abs(x - y))
        copy_items(trial, y, plan, x, 1)
        trial[y].machine = machine if draw(chain) < 0.7 else plan[x].machine
    else:
        # The job takes the place of one on that machine, which goes to a machine of its own choice.
        step = 1 if y >= x else -1
        while 0 <= y + step < len(plan) and (y == x or plan[y].machine != machine):
            y += step
        if draw(chain) < 0.6:
            copy_items(trial, x, plan, y, 1)
            copy_items(trial, y, plan, x, 1)
            x, y = y, x
        trial[y].machine = draw_machine(chain, ranking, trial[y].job)
        trial[x].machine, y = machine, x
    for _ in range(idles * draw_below(chain, 3)):
        trial[y].delay = draw_below(chain, LATEST + 1)
        y = min(max(y + draw_offset(chain, 2), 0), len(plan) - 1)


@kernel
def anneal(
    model: Model, chain: Chain, ranking: Ranking, timetable: Timetable, plan: Plan, best: Plan, trial: Plan
) -> None:
    """Make the chain's moves on `plan`, and keep the best plan in `best`. `trial` is room to work in."""
    score = time_plan(model, plan, timetable)
    fit_smooth_maxima(model, chain, timetable)
    energy = _energy(model, chain, timetable, score)
    for _ in range(chain.moves):
        copy_items(trial, 0, plan, 0, len(plan))
        _change(chain, ranking, plan, trial, model.goal.has_earliness)
        while draw(chain) < 0.2:  # Precedence can make either of two changes bad on its own.
            entry = trial[draw_below(chain, len(plan))]
            entry.machine = ranking[entry.job, 1 + draw_below(chain, ranking[entry.job, 0])]
        score = time_plan(model, trial, timetable)
        if score == inf:
            continue
        if score < chain.best:
            chain.best = score
            copy_items(best, 0, trial, 0, len(plan))
            if score <= chain.target:
                return
        reached = _energy(model, chain, timetable, score)
        if reached <= energy + draw_threshold(chain):
            energy = reached
            copy_items(plan, 0, trial, 0, len(plan))
