"""Train MaskablePPO, save it, and compare it with manual rules. Needs: pip install ".[rl]"

Usage: python examples/ppo.py [MINUTES]
"""

import sys
import time

import gymnasium as gym
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize
from torch import nn

import umdr
from umdr.policies import Agent

WIDTH = 32


def layers(inputs):
    return nn.Sequential(nn.Linear(inputs, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU())


class PairNetwork(nn.Module):
    """One small network scores every pair, so what it learns holds at any position in the queue."""

    def __init__(self, layout):
        super().__init__()
        self.layout, self.latent_dim_pi, self.latent_dim_vf = layout, layout.actions, WIDTH
        sizes = {part: len(names) for part, names in layout.features.items()}
        self.idle = layout.features["machine"].index("idle")
        self.pair = nn.Sequential(layers(sum(sizes.values())), nn.Linear(WIDTH, 1))
        self.job, self.state = layers(sizes["job"]), layers(WIDTH + sizes["machine"] + sizes["shop"])

    def forward(self, observations):
        return self.forward_actor(observations), self.forward_critic(observations)

    def forward_actor(self, observations):
        shop, machine, job, pair = self.layout.split(observations).values()
        # Only legal pairs are scored: they are a few of several hundred. Waiting always scores 0.
        b, j, m = torch.nonzero(pair[..., 0] * machine[:, None, :, self.idle], as_tuple=True)
        features = torch.cat([shop[b], machine[b, m], job[b, j], pair[b, j, m]], dim=1)
        logits = observations.new_zeros(len(observations), self.layout.actions)
        logits[b, j * self.layout.machines + m] = 5 * self.pair(3 * features).squeeze(1)
        return logits

    def forward_critic(self, observations):
        shop, machine, job, _ = self.layout.split(observations).values()
        b, j = torch.nonzero(job[..., 0], as_tuple=True)
        queue = observations.new_zeros(len(observations), WIDTH).index_add(0, b, self.job(3 * job[b, j]))
        return self.state(torch.cat([shop, machine.sum(dim=1) / 2, queue / 4], dim=1))


class PairPolicy(MaskableActorCriticPolicy):
    def _build(self, lr_schedule):
        self.mlp_extractor = PairNetwork(self.observation_space.layout)
        self.action_net, self.value_net = nn.Identity(), nn.Linear(WIDTH, 1)
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1))

    def _predict(self, observation, deterministic=False, action_masks=None):
        # Starting spreads its odds over many pairs, so the likeliest single action is too often to wait.
        odds = self.get_distribution(observation, action_masks).distribution.probs
        return torch.where(odds[:, -1] > 0.5, odds.shape[1] - 1, odds[:, :-1].argmax(dim=1))


def train(minutes):
    end = time.monotonic() + 60 * minutes
    envs = DummyVecEnv([lambda: gym.make("UnrelatedMachines-v0", criterion="twt", window=24)] * 128)
    model = MaskablePPO(
        PairPolicy,
        VecNormalize(envs, norm_obs=False, gamma=1.0, clip_reward=100),
        learning_rate=lambda _: 7e-4 * max(end - time.monotonic(), 0) / (60 * minutes),
        n_steps=64,
        batch_size=1024,
        n_epochs=2,
        gamma=1.0,  # With a discount, idling pays: it puts costs off.
        gae_lambda=0.9,
        seed=0,
    )
    # A needless wait costs only much later, so PPO drifts in and out of the habit. The best model is kept.
    checks, best = umdr.generate(240, seed=1), float("inf")
    while time.monotonic() < end or best == float("inf"):
        model.learn(60_000, reset_num_timesteps=False)
        if (score := umdr.evaluate(Agent(model), checks, "twt").sum()) < best:
            best = score
            model.save("ppo.zip")
    return model


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)  # They cost more than the network.
    model = train(float(sys.argv[1]) if sys.argv[1:] else 5)
    print(f"Trained for {model.num_timesteps:,} steps, and saved the best model as ppo.zip")

    agent = Agent(MaskablePPO.load("ppo.zip"))
    totals = umdr.evaluate([agent, "min-min", "atc"], umdr.generate(600, seed=2), "twt").sum(axis=1)
    for name, total in zip(["PPO", "Min-min", "ATC"], totals, strict=True):
        print(f"{name:8} {total:8.2f}  {total / totals[-1]:.3f} of ATC")
