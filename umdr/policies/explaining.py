"""Why a policy decided as it did."""

import copy
from dataclasses import dataclass

import numpy as np

from umdr.engine import Choice, rankable_array
from umdr.policies.catalogue import PolicyLike
from umdr.policies.dispatching import decisions
from umdr.policies.runnable import name_of
from umdr.problem import Instance, Labels, Objective
from umdr.support import Flags, Floats, Ints, number

_MOST_SHOWN = 20


@dataclass(frozen=True)
class Explanation:
    """One decision: the visible `jobs`, their values as jobs × machines (lowest wins), and the `choice`."""

    instance: Instance
    clock: float
    jobs: Ints
    idle: Flags
    job_values: Floats
    machine_values: Floats
    choice: Choice

    def __str__(self) -> str:
        jobs, machines, _ = self.instance.names().values()
        allowed = self.instance.processing[self.jobs] < np.inf
        picks = np.where(allowed, rankable_array(self.machine_values), np.inf).argmin(axis=1)
        values = self.job_values[np.arange(len(picks)), picks]
        outcome = "waits" if self.choice is None else f"gives {jobs[self.choice[0]]} to {machines[self.choice[1]]}"
        lines = [f"At {self.instance.moment(self.clock)} the policy {outcome}. Each job picks a machine; lowest wins."]
        order = np.lexsort((values, ~self.idle[picks]))
        for row in order[:_MOST_SHOWN]:
            shown = np.flatnonzero(allowed[row])[:12]
            options = ", ".join(f"{machines[i]} {self.machine_values[row, i]:.5g}" for i in shown)
            pick = machines[picks[row]] + " (busy)" * (not self.idle[picks[row]])
            lines.append(f"  {jobs[self.jobs[row]]:12} value {values[row]:<11.5g} picks {pick:20} from {options}")
        return "\n".join(lines + [f"  and {len(order) - _MOST_SHOWN} more"] * (len(order) > _MOST_SHOWN))


def explain(
    instance: Instance,
    policy: PolicyLike,
    job: int | str | None = None,
    time: float = 0.0,
    criterion: Objective = None,
    seed: int = 0,
) -> Explanation:
    """The decision of `dispatch` that starts `job`, or else the first one at or after `time`."""
    time, labels = number("time", time), Labels("job", instance.jobs, instance.names()["job_names"])
    wanted = None if job is None else labels.index(job, "explain")
    for chosen, decision, ask in decisions(instance, policy, criterion, seed):
        if decision.clock < time if wanted is None else wanted not in decision.jobs:
            continue
        # Asking moves a rule's memory on. A static policy's holds its plan, which asking again does not change.
        before = decision.memory if chosen.is_static else copy.deepcopy(decision.memory)
        choice = decision.choice_in(*ask())
        if wanted is None or (choice is not None and choice[0] == wanted):
            if (values := chosen.values(decision.seen_by(chosen, before))) is None:
                raise ValueError(f"{name_of(chosen)} offers no values, so its decisions cannot be explained")
            return Explanation(instance, decision.clock, decision.jobs, decision.idle, *values, choice)
    raise ValueError(f"no decision is made at or after time {time:g}")
