"""Everything that decides, and how it is saved."""

from umdr.engine.decision import Decision
from umdr.engine.horizon import Horizon
from umdr.policies.agent import Agent
from umdr.policies.base import Policy
from umdr.policies.ensemble import Ensemble
from umdr.policies.iterative import Iterative
from umdr.policies.look_ahead import LookAhead
from umdr.policies.rollout import Rollout
from umdr.policies.rule import Rule
from umdr.policies.selector import Selector

__all__ = [
    "Agent",
    "Decision",
    "Ensemble",
    "Horizon",
    "Iterative",
    "LookAhead",
    "Policy",
    "Rollout",
    "Rule",
    "Selector",
]
