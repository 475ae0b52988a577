"""Random cases, and small tools that many tests use."""

import os
import subprocess
import sys
from pathlib import Path
from random import Random

import gymnasium as gym
import numpy as np
import pytest

import umdr
from umdr.engine.terminals import LANGUAGE
from umdr.expressions.language import FUNCTIONS
from umdr.search.gp.trees import Primitives

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("UMDR_DATA", ROOT.parent / "shared" / "data"))
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the outside data is absent (see docs/data.md)")

PRIMITIVES = Primitives(tuple(LANGUAGE.terminals), tuple(FUNCTIONS), 3, (-3.0, 3.0))


def random_rule(seed):
    rng = Random(seed)
    return umdr.Rule._of(PRIMITIVES.ramped(rng), PRIMITIVES.ramped(rng) if seed % 3 else None)


def random_instance(seed, most_jobs=14):
    """Small and awkward: ties, zeros, unsorted releases, forbidden and busy machines, a late clock."""
    rng = np.random.default_rng(seed)
    jobs, machines = rng.integers(1, most_jobs + 1), rng.integers(1, 5)
    processing = rng.integers(0, 12, (jobs, machines)) / rng.choice([1, 1, 7])
    forbidden = rng.random(processing.shape) < rng.choice([0, 0.4])
    forbidden[np.arange(jobs), rng.integers(machines, size=jobs)] = False
    origin = rng.choice([0, 0, 1e9])
    release = origin + rng.integers(0, 15, jobs)
    return umdr.Instance(
        np.where(forbidden, np.inf, processing),
        release,
        release + rng.integers(0, 20, jobs),
        rng.integers(0, 5, jobs),
        earliness_weight=rng.integers(0, 5, jobs),
        completion_weight=rng.integers(0, 5, jobs),
        ready=origin + rng.integers(0, 6, machines) * rng.integers(2),
    )


def rows(schedule):
    return list(zip(schedule.machine.tolist(), schedule.start.tolist(), schedule.end.tolist(), strict=True))


def play(policy, instance, **options):
    """The schedule and the sum of rewards of one episode in the environment."""
    env = gym.make("UnrelatedMachines-v0", instances=instance, strict=True, **options)
    env.reset(seed=0)
    policy, done, gained = umdr.policy(policy), False, 0.0
    while not done:
        _, reward, done, _, _ = env.step(policy.act(env))
        gained += reward
    return env.unwrapped.schedule, gained


def python(*arguments, cwd=ROOT, **variables):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done
