"""`selector`: learn which policy of a pool suits which conditions."""

from collections.abc import Iterable, Sequence

import numpy as np

from umdr.engine import RuleProgram, Simulation, Stretches
from umdr.policies import Selector
from umdr.policies.catalogue import PolicyLike, checked_policies
from umdr.policies.combined import classifiers
from umdr.policies.combined.selector import MODES
from umdr.policies.dispatching import measure
from umdr.policies.rules.manual import MANUAL_RULES
from umdr.policies.runnable import runnable
from umdr.problem import Instance, Objective, as_instances, mix_of
from umdr.search.ensembles.building import Built
from umdr.support import Floats, Ints, one_of, parallel_map, whole_number, worker_count

_STRETCHES_AFTER = 3  # A choice's effects last, so its cost is counted over these further stretches.


def selector(
    instances: Instance | Iterable[Instance],
    criterion: Objective = None,
    seed: int = 0,
    *,
    pool: Iterable[PolicyLike] = tuple(MANUAL_RULES),
    classifier: str | classifiers.Classifier = "knn",
    mode: str = "repeated",
    every: int = 50,
    neighbours: int | None = None,
    workers: int | None = None,
) -> Built:
    """A `Selector` among `pool`, whose default is the pool's best on `instances`.

    Each example is labelled with the policy that does best on average over its `neighbours` most similar
    examples, since the winner of a single run is mostly luck. With 1, it gets its own winner.
    `classifier` is "knn", "c45" or any scikit-learn classifier.
    """
    cases, threads = as_instances(instances), worker_count(workers)
    mode, every, mix = one_of("mode", mode, MODES), whole_number("every", every), mix_of(criterion, cases)
    members, start = checked_policies(pool, cases, mix), Simulation.of(cases, mix, seed=seed)
    whole = measure(members, start, threads)
    default = int(whole.sum(axis=1).argmin())
    if mode == "static":
        (first := start.fork()).advance()
        features, costs = Stretches(len(cases)).close(first, np.arange(len(cases)), include_future=True), whole.T
    else:
        rules = [program for member in members if (program := runnable(member).program)]
        if len(rules) < len(members):
            raise TypeError('only rules and their sums and votes can be chosen during a run; use mode="static"')
        features, costs = _examples(start.fork(), rules, rules[default], every, mode == "repeated", threads)
    count = whole_number("neighbours", round(3 * len(costs) ** 0.5) if neighbours is None else neighbours)
    labels = _labels(features, costs, count, default)
    found = Selector(members, classifiers.fitted(classifier, features, labels), mode, every, default)
    score, alone = float(measure([found], start, threads).sum()), float(whole[default].sum())
    if score > alone:  # What it has learnt does harm, so the default stays in charge.
        constant = classifiers.fitted("c45", features, np.full(len(labels), default))
        found = Selector(members, constant, mode, every, default)
    return Built(found, min(score, alone), costs.size)


def _examples(
    runs: Simulation, members: Sequence[RuleProgram], default: RuleProgram, every: int, repeats: bool, workers: int
) -> tuple[Floats, Floats]:
    """At each choice in the default's runs: the features, and the cost of each member taking over."""
    stretches, features, costs = Stretches(len(runs)), [], []
    runs.run(default, until=np.full(len(runs), every))
    while len(which := np.flatnonzero(runs.left)):
        features.append(stretches.close(runs, which))
        until = runs.arrivals()["count"].astype(int) + every

        def cost(member: RuleProgram, until: Ints = until) -> Floats:
            own = runs.fork(which)
            own.run(member, until=until[which] * repeats)
            own.run(default, until=until[which] + _STRETCHES_AFTER * every)
            own.seal()
            own.run(default)
            return own.scores()

        costs.append(np.transpose(parallel_map(cost, members, workers)))
        if not repeats:
            break
        runs.run(default, until=until)
    if not features:
        raise ValueError(f'no instance has a decision after {every} releases; lower every, or use mode="static"')
    return np.vstack(features), np.vstack(costs)


def _labels(features: Floats, costs: Floats, neighbours: int, default: int) -> Ints:
    from sklearn.neighbors import KNeighborsRegressor
    from sklearn.preprocessing import StandardScaler

    points, excess = StandardScaler().fit_transform(features), costs - costs[:, [default]]
    if neighbours > 1:
        excess = KNeighborsRegressor(min(neighbours, len(points))).fit(points, excess).predict(points)
    return np.where(excess.min(axis=1) < 0, excess.argmin(axis=1), default)
