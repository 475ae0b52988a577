"""Everything that decides, and how it is saved."""

from umdr.engine import Decision, Horizon
from umdr.policies.base import Policy
from umdr.policies.combined.ensemble import Ensemble
from umdr.policies.combined.iterative import Iterative
from umdr.policies.combined.look_ahead import LookAhead
from umdr.policies.combined.rollout import Rollout
from umdr.policies.combined.selector import Selector
from umdr.policies.rl.agent import Agent
from umdr.policies.rules.rule import Rule

__all__ = "Agent", "Decision", "Ensemble", "Horizon", "Iterative", "LookAhead", "Policy", "Rollout", "Rule", "Selector"
