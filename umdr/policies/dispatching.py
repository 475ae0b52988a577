"""Running policies on instances."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

import numpy as np

from umdr.engine import MachineDecision, Memory, Simulation
from umdr.policies.base import Policy
from umdr.policies.catalogue import PolicyLike, checked_policies, policy_for
from umdr.policies.runnable import Runnable, runnable
from umdr.problem import Instance, Objective, Schedule, mix_of
from umdr.support import Floats, parallel_map

# Under this many jobs in all, starting a thread takes longer than the work.
_JOBS_WORTH_A_THREAD = 2_000


def dispatch(
    instance: Instance,
    policy: PolicyLike = "pretrained",
    criterion: Objective = None,
    seed: int = 0,
    timing: str = "real",
) -> Schedule:
    """The schedule that a policy builds as the instance's jobs are released.

    Args:
        instance: the shop.
        policy: a `Policy`, its name or its file.
        criterion: what the default policy aims at, and those that search.
        seed: of the random events.
        timing: "real", or "thesis" as for `evaluate`.
    """
    if not isinstance(instance, Instance):
        raise TypeError(f"dispatch takes one Instance, not a {type(instance).__name__}")
    mix = mix_of(criterion, [instance])
    chosen = runnable(policy_for(policy, mix, [instance]))
    chosen.check_fit([instance])
    simulation = Simulation.of([instance], mix, timing, seed)
    chosen.finish(simulation)
    return simulation.schedule(0, instance)


def decisions(
    instance: Instance, policy: PolicyLike, criterion: Objective = None, seed: int = 0
) -> Iterator[tuple[Runnable, MachineDecision, Callable[[], tuple[int, int]]]]:
    """Each decision of `dispatch`: the policy, the decision, and a function that asks the policy, only ever once."""
    mix = mix_of(criterion, [instance])
    (chosen,) = map(runnable, checked_policies(policy, [instance], mix))
    simulation, memory = Simulation.of([instance], mix, seed=seed), Memory()
    simulation.look_ahead(chosen.horizon)
    is_running = simulation.proceed(0)
    while is_running:
        decision = MachineDecision(simulation, 0, chosen, memory)
        ask = cache(partial(chosen.position_at, decision))
        yield chosen, decision, ask
        is_running = simulation.proceed(0, *ask())


def measure(
    policies: Sequence[Policy],
    start: Simulation,
    workers: int,
    read: Callable[[Simulation], Floats] = Simulation.scores,
) -> Floats:
    """Policies × runs of what `read` finds once each policy has finished a fork of `start`."""
    chosen, count = list(map(runnable, policies)), len(start)
    effort = sum(own.traits.effort for own in chosen) * int(start.jobs.sum())
    if effort < _JOBS_WORTH_A_THREAD or not all(own.traits.is_compiled for own in chosen):
        workers = 1
    # Runs go best many at a time, so they are split only when there are too few policies to share out.
    pieces = min(-(-8 * workers // len(chosen)), workers, count)
    order = np.lexsort((start.jobs, start.machines)) if pieces > 1 else np.arange(count)
    shares = [order[piece::pieces] for piece in range(pieces)]

    def finish(task: tuple[Runnable, int]) -> Floats:
        policy, piece = task
        policy.finish(own := start.fork(shares[piece] if pieces > 1 else None))
        return read(own)

    results = parallel_map(finish, [(policy, piece) for policy in chosen for piece in range(pieces)], workers)
    table = np.empty((len(chosen), count, *results[0].shape[1:]))
    for piece, share in enumerate(shares):
        table[:, share] = results[piece::pieces]
    return table
