"""Asking a policy for its action in an environment."""

from collections.abc import Callable, Sequence

from umdr.engine import Decision, Horizon, Memory, Viewer
from umdr.policies.base import Policy
from umdr.policies.runnable import runnable
from umdr.problem import Instance

Memories = dict[object, Memory]
View = Callable[[Viewer, Memory], Decision]  # The present decision, as a policy with this memory sees it.


def memory_in(memories: Memories, policy: Policy, instances: Sequence[Instance] = ()) -> Memory:
    """What one policy remembers, among the `memories` of an episode. A newcomer is checked against `instances`."""
    key: object = policy
    try:
        memory = memories.get(key)
    except TypeError:  # An unhashable policy, such as a plain dataclass.
        memory = memories.get(key := id(policy))
    if memory is None:
        runnable(policy).check_fit(instances)
        memory = memories[key] = {}
    return memory


def position_by(policy: Policy, view: View, memory: Memory, shown: Horizon) -> tuple[int, int]:
    """The policy's checked choice, as `Decision.position_of` gives it, where this much of the future is `shown`."""
    chosen = runnable(policy)
    if not shown.covers(chosen.needs):
        raise ValueError(
            f"the policy needs {chosen.needs}, which is more than this environment shows; "
            'make it with look_ahead= or conditions="static"'
        )
    return chosen.position_at(view(chosen, memory))
