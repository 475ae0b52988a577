"""A wrapper whose action chooses among policies."""

import operator
from collections.abc import Sequence
from typing import SupportsFloat, SupportsIndex

import gymnasium
import numpy as np
from gymnasium.error import InvalidAction
from gymnasium.utils import RecordConstructorArgs

from umdr.engine import Observations
from umdr.envs.settings import Info
from umdr.policies.catalogue import PolicyLike, checked_policies
from umdr.support import Flags


class PolicyChoice(gymnasium.ActionWrapper[Observations, SupportsIndex, SupportsIndex], RecordConstructorArgs):
    """Action k lets `policies[k]` make the next decision. Every action is always legal."""

    def __init__(self, env: gymnasium.Env[Observations, SupportsIndex], policies: Sequence[PolicyLike]) -> None:
        RecordConstructorArgs.__init__(self, policies=policies, _disable_deepcopy=True)
        super().__init__(env)
        self.policies = checked_policies(policies, [])
        self.action_space = gymnasium.spaces.Discrete(len(self.policies))

    def action_masks(self) -> Flags:
        """All true."""
        return np.ones(len(self.policies), bool)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observations, Info]:
        """As the environment's, with this wrapper's mask."""
        observation, info = self.env.reset(seed=seed, options=options)
        return observation, self._with_own_mask(info)

    def action(self, action: SupportsIndex) -> int:
        """The action that the chosen policy takes now."""
        number = operator.index(action)
        if not 0 <= number < len(self.policies):
            raise InvalidAction(f"action {number} is outside the action space, 0 to {len(self.policies) - 1}")
        return self.policies[number].act(self.env)

    def step(self, action: SupportsIndex) -> tuple[Observations, SupportsFloat, bool, bool, Info]:
        """As the environment's, with this wrapper's mask."""
        observation, reward, is_done, is_cut_off, info = super().step(action)
        return observation, reward, is_done, is_cut_off, self._with_own_mask(info)

    def _with_own_mask(self, info: Info) -> Info:
        return info | {"action_mask": np.ones(len(self.policies), np.int8)}
