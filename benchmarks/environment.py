"""Steps a second, beside CartPole-v1. Usage: python benchmarks/environment.py [single] [vector] [policies]"""

import gymnasium as gym
from common import main, race

import umdr
from umdr.envs import PolicyChoice

ID, STEPS = "UnrelatedMachines-v0", 10_000


def player(env, choose):
    def play():
        env.reset(seed=0)
        for step in range(STEPS):
            _, _, terminated, truncated, _ = env.step(choose(env, step))
            if terminated or truncated:
                env.reset()

    return play


def report(label, work, steps=STEPS):
    base, took = race(player(gym.make("CartPole-v1"), lambda _, step: step & 1), work, rounds=5)
    rate, cartpole = steps / took, STEPS / base
    print(f"{label:42} {rate:>10,.0f}  {rate / cartpole:5.2f} of CartPole's {cartpole:,.0f}")


def single():
    """the first legal action, counting masks and resets"""
    for options in {"jobs": 50, "machines": 6}, {}, {"jobs": 2000, "machines": 20, "window": 8}:
        report(str(options), player(gym.make(ID, **options), lambda env, _: env.action_masks().argmax()))


def vector():
    """the same in 256 environments with window=8"""
    for options in {"jobs": 50, "machines": 6}, {}:
        envs = gym.make_vec(ID, 256, window=8, **options)
        envs.reset(seed=0)

        def play():
            for _ in range(1000):
                envs.step(envs.action_masks().argmax(axis=1))

        report(str(options), play, 256_000)


def policies():
    """a rule in the loop, at 50 jobs on 6 machines"""
    env, atc = gym.make(ID, jobs=50, machines=6), umdr.policy("atc")
    report("atc.act(env)", player(env, lambda env, _: atc.act(env)))
    report("PolicyChoice", player(PolicyChoice(env, ["atc", "edd"]), lambda _, step: step & 1))


if __name__ == "__main__":
    main(single, vector, policies)
