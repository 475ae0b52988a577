import copy

import gymnasium as gym
import numpy as np
import pytest

import umdr
from umdr.envs import UnrelatedMachinesVectorEnv

ID = "UnrelatedMachines-v0"


@pytest.mark.parametrize("other", ["sync", "async"])
@pytest.mark.parametrize("mode", [{}, {"window": 3, "look_ahead": 2}])
def test_the_native_environment_steps_and_resets_as_the_others_do(other, mode):
    instances = umdr.generate(1, 0, jobs=6, machines=3, eligibility=0.7)
    native, plain = (gym.make_vec(ID, 3, how, instances=instances, **mode) for how in (None, other))
    assert isinstance(native, UnrelatedMachinesVectorEnv)
    assert (native.reset(seed=0)[0] == plain.reset(seed=0)[0]).all()
    native.action_space.seed(0)
    for _ in range(300):
        actions = native.action_space.sample()
        (*ours, our_info), (*theirs, their_info) = native.step(actions), plain.step(actions)
        assert all(map(np.array_equal, ours, theirs))
        assert all(np.array_equal(our_info[key], value) for key, value in their_info.items())
    plain.close()


@pytest.mark.parametrize("mode", [{}, {"setup": 9, "downtime": 0.2, "precedence": 0.5, "breakdowns": 0.1}])
def test_generated_episodes_are_seeded_fresh_and_scored(mode):
    envs = gym.make_vec(ID, 8, window=4, jobs=[3, 9], criterion="ft", **mode)
    envs.reset(seed=1)
    twin, gained, scores = copy.deepcopy(envs), np.zeros(8), []
    for _ in range(400):
        actions = envs.action_masks().argmax(axis=1)
        observations, rewards, done, _, info = envs.step(actions)
        assert (observations == twin.step(actions)[0]).all()
        gained += rewards
        if done.any():
            assert info["score"][done] == pytest.approx(-gained[done])
            scores += info["score"][done].tolist()
            gained[done] = 0
    assert len(set(scores)) > 0.97 * len(scores) > 300
