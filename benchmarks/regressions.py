"""Times this checkout in turn with another, on every kind of work, to show that a change slows nothing down.

Each figure is the least CPU time of several rounds. It uses public names only, so it runs on older checkouts too.
Usage: python benchmarks/regressions.py OTHER_CHECKOUT [pattern of workloads' names]
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np
from common import DATA, published_rules, thesis_set

import umdr
from umdr.policies import Agent, Ensemble, Iterative, LookAhead, Rollout

ROUNDS, COMPILING_ROUNDS = 15, 3
CONSTRAINTS = {
    "eligibility": {"eligibility": 0.5},
    "set-ups": {"setup": 20},
    "downtime": {"downtime": 0.2},
    "precedence": {"precedence": 0.4},
    "noise": {"noise": 0.3},
    "breakdowns": {"breakdowns": 0.1},
    "all constraints": {"setup": 20, "downtime": 0.2, "precedence": 0.4, "noise": 0.3, "breakdowns": 0.1},
}
TEAM = ["atc", "edd", "min-min"]


class Shortest(umdr.Policy):
    def decide(self, decision):
        times = np.where(decision.legal, decision["pt"], np.inf)
        row, machine = np.unravel_index(times.argmin(), times.shape)
        return int(decision.jobs[row]), int(machine)


def shop(jobs, machines, **constraints):
    return umdr.generate(1, 41, jobs=jobs, machines=machines, tightness=0.9, **constraints)[0]


def play(env, steps):
    env.reset(seed=0)
    for _ in range(steps):
        if any(env.step(env.action_masks().argmax())[2:4]):
            env.reset()


def play_many(envs):
    envs.reset(seed=0)
    for _ in range(100):
        envs.step(envs.action_masks().argmax(axis=1))


def act(env):
    policy = umdr.policy("atc")
    env.reset(seed=0)
    while not env.step(policy.act(env))[2]:
        pass


def live():
    dispatcher, rng, running = umdr.Dispatcher("atc", 6), np.random.default_rng(0), []
    for now in range(600):
        dispatcher.arrive(now, now, rng.integers(1, 100, 6), now + 100)
        if now > 20 and running:
            dispatcher.finish(running.pop(0)[0], now)
        running += dispatcher.ask(now)


def workloads():
    evaluate, solve = partial(umdr.evaluate, workers=1), partial(umdr.solve, workers=1)
    small, medium, large, job_shop = shop(50, 4), shop(200, 6), shop(5000, 8), umdr.JobShop.classic()
    pool, train = published_rules(), thesis_set("train")
    sets = {name: umdr.generate(20, 1, jobs=100, machines=6, **own) for name, own in CONSTRAINTS.items()}
    of_the_queue = umdr.Rule("dd + pbar + load + backlog", "ct + rivals + PAT + queued")
    agent = Agent(lambda _, mask: int(mask.argmax()), window=8, machines=6)
    return {
        "published rules": partial(evaluate, pool, train),
        "manual rules": partial(evaluate, ["atc", "sa", "sufferage", "min-min", "covert", "mect", "kpb"], train),
        "default policy": partial(evaluate, "pretrained", train),
        "static terminals": partial(evaluate, umdr.Rule("dd + FLD + NREL", "ct + MLOADD"), train),
        "queue terminals": partial(evaluate, [of_the_queue] * 5, train),
        **{f"rules, {name}": partial(evaluate, [*pool[:10], "atcs"], own) for name, own in sets.items()},
        "dispatch, small": lambda: [umdr.dispatch(small, "atc") for _ in range(50)],
        "dispatch, small, default": lambda: [umdr.dispatch(small) for _ in range(50)],
        "dispatch, large": partial(umdr.dispatch, large, "atc"),
        "Python policy": partial(umdr.dispatch, medium, Shortest()),
        "agent": partial(evaluate, agent, sets["eligibility"]),
        "sum": partial(evaluate, Ensemble(TEAM), train),
        "vote": partial(evaluate, Ensemble(TEAM, "vote"), train),
        "collaboration": partial(umdr.dispatch, medium, Ensemble(TEAM, "collaboration")),
        "look-ahead": partial(evaluate, LookAhead("atc"), train),
        "iterative": partial(evaluate, Iterative(umdr.Rule("dd - INDTARD")), train),
        "rollout": partial(umdr.dispatch, small, Rollout("atc")),
        "rollout, noise": partial(umdr.dispatch, shop(30, 4, noise=0.3), Rollout("atc")),
        "environment": partial(play, gym.make("UnrelatedMachines-v0", jobs=50, machines=6), 3000),
        "environment, vector": partial(play_many, gym.make_vec("UnrelatedMachines-v0", 256, window=8, jobs=50)),
        "environment, act": partial(act, gym.make("UnrelatedMachines-v0", instances=medium, window=30)),
        "dispatcher": live,
        "job shop": partial(evaluate, ["spt", "2pt+winq+npt"], [job_shop] * 4),
        "job shop, environment": partial(play, gym.make("DynamicJobShop-v0", window=20), 2000),
        "evolve": partial(umdr.evolve, train, evaluations=100, workers=1),
        "evolve, job shop": partial(umdr.evolve, job_shop, evaluations=60, population=20, workers=1),
        "selector": partial(umdr.search.selector, sets["eligibility"], pool=TEAM, every=20, workers=1),
        "solve": partial(solve, medium, evaluations=200_000),
        "solve, genetic": partial(solve, small, method="ga", evaluations=20_000),
        **{
            f"solve, {name}": partial(solve, shop(100, 6, **CONSTRAINTS[name]), evaluations=200_000)
            for name in ("set-ups", "downtime", "precedence", "all constraints")
        },
    }


def first_uses():
    """Each kind of kernel once, in the order in which a newcomer might meet them."""
    instance, env = shop(20, 3), gym.make("UnrelatedMachines-v0")
    return {
        "dispatch": partial(umdr.dispatch, instance, "atc"),
        "environment": partial(play, env, 1),
        "Python policy": partial(umdr.dispatch, instance, Shortest()),
        "rollout": partial(umdr.dispatch, instance, Rollout("atc")),
        "job shop": partial(umdr.evaluate, "spt", umdr.JobShop.classic(jobs=50, warmup=5)),
        "solve": partial(umdr.solve, instance, evaluations=1000),
    }


def serve(works):
    """Print the works' names, and then the seconds of each that is asked for."""
    print("|".join(works), flush=True)
    for name in sys.stdin:
        began = time.process_time()
        works[name.strip()]()
        print(time.process_time() - began, flush=True)


class Server:
    """This script in a process of its own, on one checkout's package."""

    def __init__(self, checkout, works, **variables):
        variables |= {"PYTHONPATH": str(checkout), "UMDR_DATA": str(DATA), "OMP_NUM_THREADS": "1"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        self.process = subprocess.Popen([sys.executable, __file__, works], env=os.environ | variables, **pipes)
        self.names = self.process.stdout.readline().strip().split("|")

    def seconds(self, name):
        print(name, file=self.process.stdin)
        return float(self.process.stdout.readline())


def show(name, rounds):
    other, own = np.min(rounds, axis=0)
    print(f"{name:36}{other * 1e3:10.1f}{own * 1e3:10.1f}{own / other:7.2f}", flush=True)


def compile_times(checkout):
    with tempfile.TemporaryDirectory() as cache:
        server = Server(checkout, "--first-uses", NUMBA_CACHE_DIR=cache)
        times = {name: server.seconds(name) for name in server.names}
    return times | {"all": sum(times.values())}


def compare(other, pattern=""):
    checkouts = Path(other).resolve(), Path(__file__).resolve().parents[1]
    if hasattr(os, "sched_setaffinity"):  # Cores differ in speed.
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    servers = [Server(checkout, "--workloads") for checkout in checkouts]
    print(f"{'':36}{'other, ms':>10}{'this, ms':>10}{'ratio':>7}")
    for name in filter(re.compile(pattern).search, servers[0].names):
        show(name, [[server.seconds(name) for server in servers] for _ in range(ROUNDS + 1)][1:])
    if re.search(pattern, "compiling"):
        rounds = [list(map(compile_times, checkouts)) for _ in range(COMPILING_ROUNDS)]
        for name in rounds[0][0]:
            show(f"compiling, {name}", [[times[name] for times in both] for both in rounds])


if __name__ == "__main__":
    if served := {"--workloads": workloads, "--first-uses": first_uses}.get(sys.argv[-1]):
        serve(served())
    else:
        compare(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
