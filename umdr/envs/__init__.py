"""Gymnasium environments and wrappers."""

from umdr.envs.single import UnrelatedMachinesEnv

__all__ = ["UnrelatedMachinesEnv"]
