"""What every policy is, as users see it."""

from abc import ABC, abstractmethod

import gymnasium

from umdr.engine import ONLINE, Choice, Decision, Horizon, Values
from umdr.files.documents import PathLike


class Policy(ABC):
    """Decides which job starts on which machine. A subclass writes `decide`, and nothing else.

    A policy must not change while it runs, because episodes share it. What it needs to remember goes
    in `decision.memory`. To see jobs before their release, it sets `horizon`. To read the terminals
    about jobs past that, it sets `is_static`.
    """

    horizon: Horizon = ONLINE
    is_static = False

    @abstractmethod
    def decide(self, decision: Decision) -> Choice:
        """`(job, machine)`, with the job's index in the instance, or `None` to wait."""

    def values(self, decision: Decision) -> Values | None:
        """Optional: the job values and the machine values of all visible pairs, where the lowest wins.

        Sum ensembles and explanations need them.
        """
        return None

    def act(self, env: gymnasium.Env) -> int:
        """The action that this policy takes now in one of umdr's single environments."""
        if (action_of := getattr(getattr(env, "unwrapped", None), "action_of", None)) is None:
            raise TypeError(f"a policy acts in one UnrelatedMachines-v0 or DynamicJobShop-v0, not in {env!r:.80}")
        return action_of(self)

    def save(self, path: PathLike) -> None:
        """Write the policy as JSON, for `umdr.policy(path)`.

        Raises:
            TypeError: if it holds Python code.
        """
        raise unsavable(self)


def unsavable(policy: Policy) -> TypeError:
    """The error for saving a policy that holds Python code."""
    return TypeError(f"{type(policy).__name__} cannot be saved: it holds Python code, and policy files hold only data")
