"""The job shop against a plain simulator, queueing theory and jasima's figures."""

import math
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import umdr
from tests.helpers import DATA, needs_data
from tests.samples import FAB, FAB_FILE
from umdr.cli.main import main
from umdr.jobshop.floor import make_floor
from umdr.jobshop.sequencing import NO_DECISION, proceed
from umdr.jobshop.shop import Operation
from umdr.policies import Ensemble, Horizon, LookAhead
from umdr.policies.evaluating import criteria_table
from umdr.policies.rules.manual import QUEUE_RULES

CLASSIC = umdr.JobShop.classic(0.9, 4, jobs=120, warmup=20)


def arrivals(shop, seed):
    """The engine's random jobs, in order. They do not depend on what is decided."""
    floor, seen = make_floor(shop.replace(jobs=10**6), seed), 0
    proceed(floor, NO_DECISION, np.empty(0))
    while True:
        for lot in sorted(floor.lot[floor.lot["number"] >= seen], key=lambda lot: lot["number"]):
            steps = floor.step[lot["step"] :][: int(lot["steps_left"])]
            route = [Operation(int(own["group"]), own["time"]) for own in steps]
            route = next((own for own in shop.routes if len(own) == len(steps)), route)
            yield SimpleNamespace(
                route=list(route), **{k: lot[k] for k in ("number", "release", "due", "weight", "work")}
            )
            seen += 1
        queue = floor.lot[floor.queue[floor.run["group"][0]]]
        legal = (queue["is_picked"] == 0) & (queue["family"] == floor.lot["family"][floor.run["lead"][0]])
        proceed(floor, int(legal.argmax()) if floor.run["picked"][0] else 0, np.empty(0))


def simulate(shop, rule, seed):
    """Mean flow time and weighted tardiness."""
    code = compile(rule.job, "rule", "eval")
    coming, now, ended = arrivals(shop, seed), 0.0, {}
    queues, following = [[] for _ in shop.groups], next(coming)
    machines = [[SimpleNamespace(until=math.inf, state=0, jobs=[]) for _ in range(own.machines)] for own in shop.groups]
    idle = [list(own) for own in machines]

    def join(job):
        job.queued = now
        queues[job.route[0].group].append(job)

    def setup(g, job):
        return (shop.groups[g].setup or [[0]])[idle[g][-1].state][job.route[0].state]

    def family(g, job):
        return [own for own in queues[g] if own is job or (job.route[0].batch > 1 and own.route[0] == job.route[0])]

    def value(g, job):
        step, after, left = job.route[0], job.route[1:2], sum(own.time for own in job.route)
        ends = [own.until for step in after for own in machines[step.group] if own.jobs]
        names = {
            **{"PT": step.time, "NPT": sum(own.time for own in after), "OPS": len(job.route), "RPT": left},
            **{"TIQ": now - job.queued, "TIS": now - job.release, "TTD": job.due - now, "W": job.weight},
            "TWINQ": sum(own.route[0].time for step in after for own in queues[step.group])
            + (sum(ends) - len(ends) * now),
            "SLACK": job.due - now - left,
            "ODD": job.due - (job.due - job.release) * (left - step.time) / job.work - now,
            **{"SETUP": setup(g, job), "BATCH": len(family(g, job)), "SBAR": np.mean([setup(g, k) for k in queues[g]])},
            "PBAR": np.mean([own.route[0].time for own in queues[g]]),
        }
        names["WINQ"] = names["TWINQ"] / (shop.groups[after[0].group].machines if after else 1)
        return eval(code, {"pos": lambda a: max(a, 0), "log": math.log}, names)

    while len(ended) < shop.jobs:
        now = min(following.release, *(own.until for group in machines for own in group))
        for g, machine in [(g, own) for g, group in enumerate(machines) for own in group if own.until == now]:
            for job in machine.jobs:
                job.route.pop(0)
                if job.route:
                    join(job)
                elif job.number < shop.jobs:
                    ended[job.number] = now - job.release, job.weight * max(now - job.due, 0)
            machine.until, machine.jobs = math.inf, []
            idle[g].append(machine)
        if following.release == now:
            join(following)
            following = next(coming)
        for g, queue in enumerate(queues):
            while idle[g] and (
                ready := [job for job in queue if len(family(g, job)) >= min(rule.batch, job.route[0].batch)]
            ):
                lead = min(ready, key=lambda job: value(g, job))
                batch = sorted(family(g, lead), key=lambda job: value(g, job))[: lead.route[0].batch]
                until, machine = now + (setup(g, lead) + lead.route[0].time), idle[g].pop()
                machine.until, machine.state = until, lead.route[0].state
                machine.jobs = [job for job in queue if job in batch]
                queue[:] = [job for job in queue if job not in batch]
    return np.mean([ended[k] for k in range(shop.warmup, shop.jobs)], axis=0)


@pytest.mark.parametrize("shop", [CLASSIC, FAB], ids=repr)
@pytest.mark.parametrize(
    "rule",
    [
        *(umdr.policy(name, batch=1 + k % 4) for k, name in enumerate(list(QUEUE_RULES)[:5])),
        umdr.Rule("SETUP - BATCH - W / max(SLACK, PT) + TTD / 1000"),
        umdr.Rule("TWINQ + 3 * PT"),
        umdr.Rule("OPS * SBAR * PT + RPT * PBAR - TIS * 9", batch=3),
    ],
    ids=repr,
)
def test_the_engine_the_environment_and_a_plain_simulator_agree(shop, rule):
    for seed in 1, 2:
        (found,) = criteria_table([rule], [shop], ["ft", "twt"], seed)
        assert found == pytest.approx(simulate(shop, rule, seed), rel=1e-12)
    env, done, gained = gym.make("DynamicJobShop-v0", shop=shop, criterion="twt", strict=True), False, 0
    env.reset(seed=2)
    while not done:
        _, reward, done, _, info = env.step(rule.act(env))
        gained += reward
    assert -gained == pytest.approx(found[1]) == info["score"]


def test_one_machine_follows_pollaczek_and_khinchine():
    waiting = 0.7 / 25 * np.mean(np.arange(1, 50) ** 2) / (2 * 0.3)
    assert umdr.evaluate("fifo", umdr.JobShop.classic(0.7, 1, jobs=10**6))[0, 0] == pytest.approx(
        waiting + 25, rel=0.015
    )


@pytest.mark.parametrize(
    ("rule", "load", "mean", "error"),
    [
        ("spt", 0.8, 636, 17),
        ("spt", 0.85, 767, 35),
        ("spt", 0.9, 1018, 84),
        ("fifo", 0.8, 859, 37),
        ("fifo", 0.9, 1560, 144),
    ],
)
def test_flow_times_agree_with_jasimas(rule, load, mean, error):
    shop = umdr.JobShop.classic(load, operations=(10, 10), warmup=0)
    assert umdr.evaluate(rule, [shop] * 50).mean() == pytest.approx(mean, abs=2 * error)


@pytest.mark.parametrize("options", [{"jobs": 30, "warmup": 0}, {"shop": FAB, "window": 3}])
def test_the_environment_passes_gymnasiums_checks(options):
    check_env(gym.make("DynamicJobShop-v0", **options).unwrapped)


def test_python_policies_and_sums_run_too():
    class Shortest(umdr.Policy):
        def decide(self, decision):
            return decision.jobs[np.where(decision.legal, decision["PT"], np.inf).argmin()], 0

    assert np.ptp(umdr.evaluate([Shortest(), "spt", Ensemble(["spt", "spt"])], FAB)) == 0


def test_winq_is_the_next_groups_work_for_each_machine():
    shop = umdr.JobShop([("a",), ("b", 3)], [[(0, 1), (1, 2)]], [0.9], jobs=60, warmup=0)
    seen = []

    class Reader(umdr.Policy):
        def decide(self, decision):
            seen.append((decision.group, decision["WINQ"][0, 0], decision["TWINQ"][0, 0]))
            return decision.jobs[0], 0

    umdr.evaluate(Reader(), shop)
    group, each, whole = np.transpose(seen)
    assert whole.max() > 0
    assert (each == whole / 3).all()
    assert not whole[group == 1].any()


class Ahead(umdr.Policy):
    horizon = Horizon(jobs=1)

    def decide(self, decision):
        return decision.jobs[0], 0


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (umdr.Rule("PT", remember="PT"), "sets remember"),
        (umdr.Rule("PT", scale=(1, 1)), "sets scale"),
        (umdr.Rule("PT", "SETUP"), "sets machine"),
        (Ensemble(["spt", umdr.Rule("PT", scale=(1, 1))]), "sets scale"),
        (Ensemble(["spt", "fifo"], "vote"), "sum"),
        (Ahead(), "sets horizon"),
        (LookAhead("spt"), "for unrelated machines"),
        (type("Own", (LookAhead,), {})("spt"), "for unrelated machines"),
    ],
    ids=range(8),
)
def test_what_a_job_shop_cannot_honour_is_refused(policy, message):
    env = gym.make("DynamicJobShop-v0", shop=FAB)
    env.reset(seed=0)
    for use in lambda: umdr.evaluate(policy, FAB), lambda: policy.act(env):
        with pytest.raises(ValueError, match=message):
            use()


@pytest.mark.parametrize(("timing", "message"), [("thesis", "for unrelated machines"), ("rael", "mean 'real'")])
def test_a_job_shop_has_only_real_timing(timing, message):
    with pytest.raises(ValueError, match=message):
        umdr.evaluate("spt", FAB, timing=timing)
    with pytest.raises(ValueError, match=message):
        criteria_table(["spt"], [FAB], ["ft"], timing=timing)


def test_an_explosion_ranks_last_and_mistakes_are_named(tmp_path):
    assert umdr.evaluate(umdr.Rule("-PT - WINQ"), umdr.JobShop.classic(0.99, most_in_shop=60))[0, 0] == np.inf
    with pytest.raises(ValueError, match=r"load of group 'furnace' is 100\.0%"):
        FAB.loaded(1.0)
    with pytest.raises(ValueError, match="a job shop has PT"):
        umdr.evaluate("atc", FAB)
    with pytest.raises(ValueError, match="for a job shop"):
        umdr.evaluate("spt", umdr.generate(1, 0))
    for old, new, message in (
        ("3;L2", "3;L9", "line 8: group 3 has no"),
        ("\t30\t20\n", "\t30\n", "line 12.*9 operations"),
    ):
        (tmp_path / "fab.txt").write_text(FAB_FILE.read_text().replace(old, new))
        with pytest.raises(ValueError, match=message):
            umdr.read(tmp_path / "fab.txt")


@pytest.mark.parametrize(
    "options", [{}, {"preset": "surrogate"}, {"surrogate": {"situations": "random"}}, {"criterion": ["ft", "twt"]}]
)
def test_the_same_gp_evolves_for_it(options):
    one, two = (umdr.evolve(FAB, evaluations=300, population=50, workers=count, **options).policy for count in (1, 2))
    assert one == two
    assert umdr.evaluate(one, [FAB] * 10).mean() < 1.1 * umdr.evaluate("fifo", [FAB] * 10).mean()


def test_the_commands_take_job_shops(capsys, tmp_path):
    shop = [str(FAB_FILE), "--utilisation", "0.8", "--jobs", "600"]
    assert main(["evolve", *shop, "--criterion", "twt", "--evaluations", "20", "-o", str(tmp_path / "rule.json")]) == 0
    assert main(["compare", "jobshop", "--policies", str(tmp_path / "rule.json"), "fifo"]) == 0
    assert "Means a job over 40 runs" in capsys.readouterr().out


@needs_data
def test_the_fabs_published_arrivals_give_its_published_load():
    fab = umdr.read(DATA / "fab" / "fab4r.txt", rates=[4.5 / 1440, 10.5 / 1440])
    assert (list(map(len, fab.routes)), round(fab.loads().max(), 3)) == ([92, 19], 0.938)


def test_a_rule_that_starves_a_job_is_stopped():
    """The rare route would take 45,000 arrivals to fill its batch."""
    shop = umdr.JobShop([("oven",)], [[(0, 1, 0, 90)], [(0, 1)]], [1e-3, 0.5], jobs=5000, warmup=0, most_in_shop=100)
    assert umdr.evaluate([umdr.Rule("PT", batch=90), "spt"], shop)[:, 0].tolist() == [
        np.inf,
        pytest.approx(1.5, abs=0.1),
    ]


def test_the_environment_refuses_what_is_no_shop():
    with pytest.raises(TypeError, match="expected a JobShop, not 3"):
        gym.make("DynamicJobShop-v0", shop=3)
