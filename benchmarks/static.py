"""Quality against time for the static methods, on the validation set. It draws docs/static.png."""

from pathlib import Path

import numpy as np
from common import seconds, thesis_set

import umdr
from umdr.policies import Rollout

VALIDATION = thesis_set("validation")


def point(policy, timing="real"):
    total = umdr.evaluate(policy, VALIDATION, timing=timing).sum()
    return seconds(lambda: umdr.evaluate(policy, VALIDATION, timing=timing)), total


def solved(limit, method):
    totals = []
    took = seconds(lambda: totals.extend(umdr.solve(case, time_limit=limit, method=method) for case in VALIDATION))
    return took, sum(result.schedule.score() for result in totals)


def evolved(seed=0, time_limit=15, **options):
    return umdr.evolve(umdr.generate(2400, 100 + seed), "twt", seed, time_limit, **options).policy


if __name__ == "__main__":
    rules = [evolved(seed, 40, look_ahead=10) for seed in range(3)]
    ahead = sorted(rules, key=lambda rule: point(rule)[1])[1]
    umdr.dispatch(VALIDATION[0], Rollout(ahead))
    print(
        "look-ahead, real and thesis timing:",
        np.round([[point(r, t)[1] for r in rules] for t in ("real", "thesis")], 3),
    )
    for method in "anneal", "ga", "ga-float", "exact":
        solved(0.001, method)
    lines = {
        "ATC, online": [point("atc")],
        "static ATC": [point("static-atc")],
        "static terminals": [point(evolved(static=True))],
        "iterative": [point(evolved(iterative=True))],
        "look-ahead 10": [point(ahead)],
        "rollout 0, 3, 10": [point(Rollout(ahead, jobs)) for jobs in (0, 3, 10)],
        **{method: [solved(limit, method) for limit in (0.02, 0.2)] for method in ("ga", "ga-float")},
        "exact": [solved(0.3, "exact")],
        "anneal": [solved(limit, "anneal") for limit in (0.002, 0.01, 0.1)],
    }
    for name, points in lines.items():
        print(f"{name:18}", *(f"{total:.3f} in {took:.3f} s " for took, total in points))
    figure = umdr.plots.curves(
        {name: np.transpose(own) for name, own in lines.items()}, "seconds for all 60", "total Twt", True
    )
    figure.axes[0].set_ylim(9, 14)
    figure.savefig(Path(__file__).parents[1] / "docs" / "static.png")
