"""Everything that decides, and how it is saved."""

from umdr.engine.decision import Decision
from umdr.engine.horizon import Horizon
from umdr.policies.agent import Agent
from umdr.policies.base import Policy
from umdr.policies.rule import Rule

__all__ = ["Agent", "Decision", "Horizon", "Policy", "Rule"]
