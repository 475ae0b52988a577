import itertools
import math

import numpy as np
import pytest

import umdr
from tests import reference
from tests.helpers import COMBINATIONS, DATA, needs_data, python, random_instance, real_instance
from umdr.policies.rules.manual import MANUAL_RULES
from umdr.problem.criteria import BEFORE, CRITERIA, MISSED, PAST, Criterion, Term, divisor_of
from umdr.solver import exact
from umdr.support.budget import Budget

KNOWN = [
    (),
    *(own for own in COMBINATIONS if not {"noise", "breakdowns"} & set(own)),
    ("setup", "downtime", "precedence"),
]
OBJECTIVES = [
    *CRITERIA,
    {"twt": 1, "cmax": 2, "setup": 1},
    {"nwt": 1, "tmax": 1, "mut": 3},
    {"etwt": 1, "ft": 0.3},
]


def tiny(seed, features, jobs):
    """Whole numbers, so that trying every whole idle time finds the best."""
    for attempt in itertools.count(100 * seed):
        instance = real_instance(attempt, features, jobs)
        if instance.jobs == jobs and instance.machines < 3:
            return instance.replace(processing=np.ceil(instance.processing))


def schedules(instance, idles):
    """Every order and choice of machines, with each job delayed by each of `idles`."""
    shop = reference.Shop(instance, 0)

    def extend(placed, free, last):
        if len(placed) == instance.jobs:
            rows = np.array([placed[j] for j in range(instance.jobs)]).T
            yield umdr.Schedule(instance, *rows, order=np.argsort(list(placed)))
        for j in set(range(instance.jobs)) - set(placed):
            before = [a for a, b in shop.pairs if b == j]
            for i in shop.options(j) if set(before) <= set(placed) else ():
                for idle in idles:
                    shop.last = last
                    start = max(free[i], shop.r[j], *(placed[a][2] for a in before)) + idle
                    start = reference.outside(start, shop.windows[i])
                    end = reference.worked(start, shop.setup(j, i) + shop.p[j][i], shop.windows[i])
                    after = {i: int(instance.families[j])}
                    yield from extend(placed | {j: (i, start, end)}, free | {i: end}, last | after)

    return extend({}, dict(enumerate(shop.free)), dict(enumerate(shop.last)))


@pytest.mark.parametrize("features", KNOWN, ids="+".join)
def test_tiny_instances_agree_with_brute_force(features):
    for seed in range(3):
        instance = tiny(seed, features, 4)
        every = list(schedules(instance, [0]))
        for criterion in OBJECTIVES:
            best = min(schedule.value(criterion) for schedule in every)
            found = umdr.solve(instance, criterion, evaluations=30_000, workers=1)
            assert umdr.check(found.schedule) == []
            assert found.bound <= found.value <= best + 1e-6
            assert "etwt" in criterion or found.value == pytest.approx(best, rel=1e-12, abs=1e-6)
            if "downtime" not in features and "mut" not in criterion and seed < 2:
                proven = umdr.solve(instance, criterion, method="exact", evaluations=2, time_limit=30)
                assert umdr.check(proven.schedule) == []
                assert proven.optimal
                assert proven.value == proven.bound == pytest.approx(found.value, rel=1e-12, abs=1e-6)


@pytest.mark.parametrize("features", KNOWN, ids="+".join)
def test_idle_time_is_as_good_as_any_whole_amount(features):
    for seed in range(4):
        instance = tiny(seed, features, 2)
        every = list(schedules(instance, range(26)))
        for criterion in "etwt", {"etwt": 1, "cmax": 0.5, "nwt": 1}:
            best = min(schedule.value(criterion) for schedule in every)
            assert umdr.solve(instance, criterion, evaluations=4000).value <= best + 1e-6


@pytest.mark.parametrize("method", ["anneal", "ga", "ga-float"])
def test_schedules_are_valid_under_every_constraint(method):
    for seed, (features, criterion) in enumerate(itertools.product(COMBINATIONS, ["twt", "etwt", "cmax", "fmax"])):
        found = umdr.solve(real_instance(seed, features, 40), criterion, method=method, evaluations=2000)
        assert umdr.check(found.schedule) == []
        assert found.bound <= found.value == found.schedule.value(criterion)


@pytest.mark.parametrize("method", ["ga", "ga-float"])
def test_the_genetic_algorithms_find_a_small_optimum(method):
    (instance,) = umdr.generate(1, 3, jobs=7, machines=2, tightness=1)
    best = umdr.solve(instance, method="exact")
    assert best.optimal
    assert umdr.solve(instance, method=method, evaluations=60_000).value == pytest.approx(best.value)


@pytest.mark.parametrize("criterion", ["twt", "cmax", "etwt"])
def test_a_seed_and_a_count_fix_the_result_which_no_rule_beats(criterion):
    (instance,) = umdr.generate(1, 4, jobs=30, machines=3, tightness=0.9)
    one, two = (umdr.solve(instance, criterion, 5, evaluations=90_000, workers=count) for count in (1, 2))
    assert one.schedule == two.schedule
    assert one.schedule.score(criterion) < umdr.evaluate(MANUAL_RULES, instance, criterion).min() + 1e-12


def test_scaling_the_times_scales_the_result():
    (instance,) = umdr.generate(1, 4, jobs=30, machines=3, tightness=0.9)
    scaled = instance.replace(**{name: getattr(instance, name) / 64 for name in ("processing", "release", "due")})
    assert umdr.solve(scaled, evaluations=20_000).value * 64 == umdr.solve(instance, evaluations=20_000).value


def test_it_stops_at_its_bound():
    assert umdr.solve(umdr.Instance([[3, 3], [3, 3], [6, 6]]), time_limit=1e6).optimal


def test_the_shortest_time_limit_still_gives_a_schedule():
    for method in "anneal", "ga", "exact":
        assert umdr.check(umdr.solve(random_instance(3, 60), time_limit=1e-9, method=method).schedule) == []


def test_fractions_never_give_a_false_optimum():
    for seed in range(8):
        rng = np.random.default_rng(seed)
        instance = umdr.Instance(1 + rng.random((5, 2)) * 10.0 ** -rng.integers(9), due=2, weight=rng.random(5))
        found = umdr.solve(instance, method="exact", evaluations=2, time_limit=30)
        best = min(schedule.value() for schedule in schedules(instance, [0]))
        assert found.bound <= best * (1 + 1e-12) <= found.value * (1 + 1e-11) < best * (1 + 1e-4)
        assert not found.optimal or math.isclose(found.value, best, rel_tol=1e-12)


def test_thirds_and_sixtieths_are_exact():
    instance = umdr.Instance(np.array([[7, 9], [5, 8], [11, 4], [6, 6]]) / 60, due=1 / 30)
    assert umdr.solve(instance, method="exact", evaluations=2, time_limit=30).optimal


def test_the_exact_method_names_what_it_cannot_model():
    with pytest.raises(ValueError, match="downtime"):
        umdr.solve(umdr.Instance([[1]], downtime=[(0, 1, 2)]), method="exact")
    with pytest.raises(ValueError, match="mut"):
        umdr.solve(umdr.Instance([[1]]), "mut", method="exact")


_INTERRUPTED = """
import signal, umdr
from ortools.sat.python import cp_model

class CtrlC(cp_model.CpSolverSolutionCallback):
    def on_solution_callback(self):
        values.append(self.objective_value)
        if len(values) == 2:
            signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
values, solve = [], cp_model.CpSolver.solve
cp_model.CpSolver.solve = lambda solver, model: solve(solver, model, CtrlC())
(case,) = umdr.generate(1, 4, jobs=40, machines=3, tightness=0.9)
case = case.replace(weight=1, due=case.due.round(), release=case.release.round())
found = umdr.solve(case, method="exact", evaluations=2, time_limit=1e6, workers=2)
assert found.interrupted and not found.optimal and umdr.check(found.schedule) == []
assert found.bound < found.value <= min(values) < values[0]
try:
    signal.raise_signal(signal.SIGINT)
except KeyboardInterrupt:
    print("Python hears the next one")
"""


def test_ctrl_c_keeps_what_cp_sat_has_found_and_stays_pythons():
    assert python("-c", _INTERRUPTED).stdout == "Python hears the next one\n"


def test_the_objective_of_20_000_jobs_does_not_overflow():
    rng = np.random.default_rng(0)
    instance = umdr.Instance(1 + rng.random((20_000, 1)), due=rng.random(20_000), weight=rng.random(20_000))
    assert exact.Formulation(instance, {"twt": 1.0}).model.validate() == ""


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("criterion", ["twt", "ft", "wtmax", "nwt"])
def test_dates_long_past_overflow_nothing(criterion):
    for seed in range(4):
        rng, clock = np.random.default_rng(seed), 1.7e12
        release, due = clock * (np.arange(4) % 2), clock * (np.arange(4) // 2)
        instance = umdr.Instance(rng.random((4, 2)) * 100**seed, release, due, rng.random(4), clock=clock)
        found = exact.search(instance, {criterion: 1.0}, Budget(30, None), 0, 1, None)
        best = min(schedule.value(criterion) for schedule in schedules(instance, [0]))
        assert 0.98 * best <= found.bound * divisor_of(criterion, instance) <= best * (1 + 1e-12)


@pytest.mark.parametrize("fault", ["infeasible", "invalid", "out of memory"])
def test_the_schedule_is_kept_whatever_cp_sat_says(fault, monkeypatch):
    def spoil(built, _):
        if fault == "out of memory":
            raise MemoryError
        built.model.add(built.end[0] < 0) if fault == "infeasible" else built.model.new_int_var(1, 0, "")

    (instance,) = umdr.generate(1, 3, jobs=7, machines=2, tightness=1)
    best = umdr.solve(instance, method="exact").value
    monkeypatch.setattr(exact.Formulation, "hint", spoil)
    with pytest.warns(UserWarning, match="CP-SAT failed"):
        found = umdr.solve(instance, method="exact", evaluations=2, time_limit=30)
    assert umdr.check(found.schedule) == []
    assert found.bound < best <= found.value
    assert not found.optimal


@needs_data
def test_published_values_are_reached():
    values = np.loadtxt(DATA / "orlib" / "wtopt40.txt")[:5].tolist()
    instances = umdr.read_all(DATA / "orlib" / "wt40.txt")[:5]
    assert [umdr.solve(instance, evaluations=500_000).value for instance in instances] == values
    assert umdr.solve(umdr.read(DATA / "vallada-ruiz" / "I_10_2_S_1-124_1.txt"), evaluations=300_000).value == 288
    assert 1 <= umdr.solve(umdr.read(DATA / "braun" / "u_i_lolo.0"), evaluations=10**6).value / 2533.376 < 1.02


UNDECLARED = {
    "total tardiness": ([Term(PAST, "due")], False),
    "total earliness": ([Term(BEFORE, "due")], False),
    "tardiness and late jobs": ([Term(PAST, "due"), Term(MISSED, "due", "weight")], False),
    "largest weighted completion time": ([Term(PAST, None, "completion_weight")], True),
    "heaviest late job": ([Term(MISSED, "due", "weight")], True),
    "largest deviation": ([Term(BEFORE, "due"), Term(PAST, "due")], True),
}


@pytest.mark.parametrize("meaning", UNDECLARED)
def test_a_criterion_needs_only_its_declaration(meaning, monkeypatch):
    terms, worst = UNDECLARED[meaning]
    name = "wtmax" if worst else "twt"  # Compiled code has a fixed number of criteria, so it takes another's place.
    monkeypatch.setitem(CRITERIA, name, Criterion(name, meaning, tuple(terms), worst))
    for seed in range(4):
        instance = tiny(seed, (), 4).replace(clock=3)
        best = min(schedule.value(name) for schedule in schedules(instance, [0]))
        proven = umdr.solve(instance, name, method="exact", evaluations=2, time_limit=30)
        assert proven.optimal
        assert proven.value <= best + 1e-6
        for method in "anneal", "ga", "ga-float":
            found = umdr.solve(instance, name, method=method, evaluations=20_000)
            assert found.bound - 1e-6 <= proven.value <= found.value + 1e-6
            assert found.value <= best + 1e-6


@pytest.mark.parametrize("method", ["anneal", "exact"])
@pytest.mark.parametrize("criterion", ["twt", "nwt", "tmax"])
def test_among_optimal_plans_it_takes_one_with_few_setups(criterion, method):
    """Four families on two machines need two changes, however loose the due dates are."""
    jobs = np.arange(16)
    instance = umdr.Instance(np.c_[10 + jobs, 12 + jobs], due=5000 + jobs, family=jobs % 4, setup=7 * (1 - np.eye(4)))
    result = umdr.solve(instance, criterion, method=method)
    assert (result.value, result.optimal, result.schedule.value("setup")) == (0, True, 14)
    assert umdr.check(result.schedule) == []


def test_set_ups_are_not_saved_at_the_criterions_cost():
    shop = {"family": [0, 1, 0], "setup": 1000 * (1 - np.eye(2)), "weight": 1e-6}
    result = umdr.solve(umdr.Instance([[1], [1], [1]], due=[1, 1002, 9000], release=[0, 0, 1002], **shop))
    assert (result.value, result.schedule.value("setup")) == (0, 2000)


def test_a_large_shop_saves_set_ups_with_far_too_little_time_for_all_its_moves():
    times, families = np.random.default_rng(0).integers(10, 30, (3000, 4)), np.arange(3000) % 6
    shop = {"due": 1e6, "family": families, "setup": 7 * (1 - np.eye(6)), "precedence": [(0, 1)]}
    result = umdr.solve(umdr.Instance(times, **shop))
    # Without the step, five jobs in six follow another family.
    assert result.optimal
    assert result.schedule.value("setup") < 0.7 * 7 * 3000 * 5 / 6
