"""Stable-Baselines3's models and vector environments, against a loop over the vector environment itself."""

import io
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers

import umdr
from tests.agents import ID, JOB_SHOP_ID, NeverWaits, Reversed, WithMask, touchy
from umdr.envs import PolicyChoice
from umdr.policies import Agent

pytest.importorskip("sb3_contrib")

from sb3_contrib import MaskablePPO, RecurrentPPO
from sb3_contrib.common.wrappers import ActionMasker, TimeFeatureWrapper
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecFrameStack, VecMonitor, VecNormalize

CASES = umdr.generate(4, 0, jobs=12, machines=3) + umdr.generate(2, 1, jobs=20, machines=2)
SHOP = umdr.JobShop.classic(0.8, 3, jobs=20, warmup=5)


def vectorised(wrap=None, kind=DummyVecEnv, id=ID):
    options = {"instances": CASES, "window": 4} if id == ID else {"shop": SHOP, "window": 4}
    return make_vec_env(id, 1, 0, wrapper_class=wrap, env_kwargs=options, vec_env_cls=kind)


def trained(venv, algorithm=MaskablePPO):
    name = "MultiInputPolicy" if isinstance(venv.observation_space, gym.spaces.Dict) else "MlpPolicy"
    options = {"learning_starts": 8, "buffer_size": 99} if algorithm is DQN else {"n_steps": 32, "n_epochs": 1}
    if algorithm is RecurrentPPO:
        name, options["policy_kwargs"] = "MlpLstmPolicy", {"lstm_hidden_size": 8}
    return algorithm(name, venv, batch_size=32, seed=0, **options).learn(32)


def reloaded(model, **options):
    model.save(file := io.BytesIO())
    file.seek(0)
    return type(model).load(file, **options)


def scores_in(venv, actor, is_job_shop=False):
    if isinstance(venv, VecNormalize):
        venv.training = False
    scores = []
    for k in range(len(CASES)):
        venv.seed(k)
        venv.set_options({} if is_job_shop else {"instance": k})
        observations, state, done = venv.reset(), None, [False]
        while not done[0]:
            masks = np.array(venv.env_method("action_masks"))
            if callable(actor):
                is_dict = isinstance(observations, dict)
                actions = [actor({k: v[0] for k, v in observations.items()} if is_dict else observations[0], masks[0])]
            else:
                extra = {"action_masks": masks} if isinstance(actor, MaskablePPO) else {}
                actions, state = actor.predict(observations, state, deterministic=True, **extra)
            observations, _, done, infos = venv.step(actions)
        scores.append(infos[0]["score"])
    return pytest.approx(scores)


def scores_of(agent):
    return umdr.evaluate(agent, CASES)[0].tolist()


def negated(env):
    return wrappers.TransformObservation(env, lambda observation: -observation, env.observation_space)


def choice(env):
    return PolicyChoice(env, ["atc", "edd", "lpt"])


ENVIRONMENTS = {
    "transformed": lambda: vectorised(negated),
    "reversed": lambda: vectorised(Reversed),
    "choice": lambda: vectorised(choice),
    "masker": lambda: vectorised(lambda env: ActionMasker(env, lambda own: NeverWaits(own).action_masks())),
    "normalised": lambda: VecNormalize(vectorised(), clip_obs=2),
    "normalised rewards": lambda: VecNormalize(vectorised(), norm_obs=False),
    "stacked": lambda: VecNormalize(VecFrameStack(vectorised(negated), 3)),
    "stacked dicts": lambda: VecNormalize(VecFrameStack(vectorised(WithMask), 2), norm_obs_keys=["shop"]),
    "monitored": lambda: VecMonitor(DummyVecEnv([lambda: gym.make(ID, instances=CASES, window=4)])),
}


@pytest.mark.parametrize("name", ENVIRONMENTS)
def test_a_model_decides_as_in_its_vector_environment_or_is_refused(name):
    venv = ENVIRONMENTS[name]()
    model = trained(venv)
    loaded, expected = reloaded(model), scores_in(venv, model)
    assert scores_of(Agent(model)) == expected
    assert scores_of(Agent(loaded, venv)) == expected
    assert scores_of(Agent(touchy, venv)) == scores_in(venv, touchy)
    if name in ("normalised rewards", "monitored"):
        assert scores_of(Agent(loaded)) == expected
        return
    for env in None, vectorised():
        with pytest.raises(ValueError, match=r"Agent\(model, "):
            Agent(loaded, env)


def test_a_recurrent_model_keeps_its_state_through_an_episode():
    venv = vectorised(choice)
    model = trained(venv, RecurrentPPO)
    for weights in model.policy.lstm_actor.parameters():
        weights.data *= 8  # So that the state sways decisions.
    agent, expected = Agent(model), scores_in(venv, model)
    assert scores_of(agent) == expected
    assert [umdr.dispatch(case, agent).score() for case in CASES] == expected
    forgetful = Agent(lambda observation, _: model.predict(observation, deterministic=True)[0], venv)
    assert scores_of(forgetful) != expected


@pytest.mark.parametrize("wrap", [None, negated])
@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_saved_statistics_must_be_given(algorithm, wrap, tmp_path):
    venv = VecNormalize(vectorised(wrap))
    model = trained(venv, algorithm)
    venv.save(tmp_path / "statistics")
    loaded, expected = VecNormalize.load(tmp_path / "statistics", vectorised(wrap)), scores_in(venv, model)
    assert scores_of(Agent(reloaded(model), loaded)) == expected
    assert scores_of(Agent(reloaded(model, env=loaded))) == expected
    assert scores_of(Agent(model, vectorised(wrap).envs[0])) == expected
    if wrap is None:
        assert scores_of(Agent(reloaded(model), pickle.loads(pickle.dumps(venv)))) == expected
    for arguments in [reloaded(model), vectorised(wrap)], [reloaded(model, env=vectorised(wrap))]:
        with pytest.raises(ValueError, match="trained behind VecNormalize"):
            Agent(*arguments)


def test_statistics_alone_do_not_stand_for_the_wrappers_inside_them():
    statistics = pickle.loads(pickle.dumps(VecNormalize(vectorised(Reversed))))
    with pytest.raises(ValueError, match="trained behind Reversed"):
        Agent(touchy, statistics)


@pytest.mark.parametrize("wrap", [None, wrappers.NormalizeObservation])
@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_a_model_without_vec_normalize_is_not_asked_for_it(algorithm, wrap):
    venv = vectorised(wrap)
    model = trained(venv, algorithm)
    venv.set_attr("update_running_mean", False)
    assert scores_of(Agent(reloaded(model), wrap and venv)) == scores_in(venv, model)


@pytest.mark.parametrize(
    "make",
    [
        lambda: vectorised(wrappers.NormalizeObservation),
        lambda: VecNormalize(vectorised()),
        lambda: VecNormalize(vectorised(WithMask), norm_obs_keys=["shop"]),
    ],
)
def test_a_trained_model_is_refused_with_empty_statistics(make):
    venv, fresh = make(), make()
    model = trained(venv)
    for arguments in [reloaded(model), fresh], [reloaded(model, env=fresh)]:
        with pytest.raises(ValueError, match="has seen no observations"):
            Agent(*arguments)
    assert len(scores_of(Agent(MaskablePPO(model.policy_class, fresh)))) == len(CASES)  # It has yet to train.
    source, target = (own if isinstance(own, VecNormalize) else own.envs[0] for own in (venv, fresh))
    target.obs_rms = source.obs_rms
    assert scores_of(Agent(reloaded(model), fresh)) == scores_of(Agent(model))


def test_a_file_whose_spaces_name_no_wrappers_is_judged_by_its_last_observation():
    model = reloaded(trained(vectorised(negated)))
    del model.action_space.wrappers
    with pytest.raises(ValueError, match="last saw observations that a wrapper"):
        Agent(model)


def test_an_agent_follows_a_model_that_trains_on():
    venv = VecNormalize(vectorised())
    model = trained(venv)
    agent = Agent(model)
    model.learn(64, reset_num_timesteps=False)
    assert scores_of(agent) == scores_in(venv, model)


def test_a_wrapper_with_its_own_step_is_refused():
    with pytest.raises(ValueError, match="what TimeFeatureWrapper does"):
        Agent(trained(vectorised(TimeFeatureWrapper)))


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("kind", [DummyVecEnv, SubprocVecEnv])
@pytest.mark.parametrize(("id", "wrap"), [(ID, None), (ID, lambda env: negated(choice(env))), (JOB_SHOP_ID, None)])
def test_make_vec_env_makes_every_environment(id, wrap, kind):
    venv, cases = vectorised(wrap, kind, id), CASES if id == ID else [SHOP] * len(CASES)
    model = trained(venv)
    expected = scores_in(venv, model, id != ID)
    assert umdr.evaluate(Agent(model), cases)[0].tolist() == expected
    assert venv.render().shape == (400, 800, 3)
    venv.close()
    if wrap is None:
        for own in model, reloaded(model):
            assert umdr.evaluate(Agent(own), cases)[0].tolist() == expected
    else:
        with pytest.raises(ValueError, match="trained behind"):
            Agent(reloaded(model))
