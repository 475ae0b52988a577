"""A quick lower bound on the score."""

import numpy as np

from umdr.problem import MISSED, PAST, excess, shaped
from umdr.solver.model import Model


def lower_bound(model: Model) -> float:
    """No job can end before it could if it were alone, and the machines must share the shortest times."""
    goal, job, ready = model.goal, model.job, model.machine["ready"]
    end = job["release"] + job["pmin"]
    if ready.max() > job["release"][0]:
        end = (np.maximum(job["release"][:, None], ready) + model.times).min(axis=1)
    bound = goal["constant"] + job["flow"] @ (end - job["release"])
    bound += job["tardy"] @ shaped(PAST, end, job["due"]) + job["missed"] @ shaped(MISSED, end, job["due"])
    # In a maximum, only tardiness counts here: the other shapes have the bound 0.
    terms = model.maxima
    costs = terms["weight"] * excess(end[:, None], terms["date"])
    bound += costs.max(axis=(1, 2), where=terms["shape"] == PAST, initial=0.0).sum()
    if goal["cmax"]:
        after = job["pmin"][::-1].cumsum()[::-1]  # The least work from each release on.
        shared = (np.maximum(job["release"], ready.min()) + after / len(ready)).max()
        is_plain = not (goal["has_setups"] or goal["has_windows"])
        is_whole = is_plain and all((own == np.floor(own)).all() for own in (model.times, ready, job["release"]))
        bound += goal["cmax"] * max(end.max(), np.ceil(shared * (1 - 1e-15)) if is_whole else shared)
    return float(bound)
