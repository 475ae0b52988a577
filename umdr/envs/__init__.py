"""Gymnasium environments and wrappers."""

from umdr.envs.choice import PolicyChoice
from umdr.envs.jobshop import DynamicJobShopEnv
from umdr.envs.single import UnrelatedMachinesEnv
from umdr.envs.vector import UnrelatedMachinesVectorEnv

__all__ = ["DynamicJobShopEnv", "PolicyChoice", "UnrelatedMachinesEnv", "UnrelatedMachinesVectorEnv"]
