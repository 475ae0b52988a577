"""`evolve`: find a dispatching rule by genetic programming."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from umdr.engine.packing import pack
from umdr.engine.threads import checkpoint, worker_count
from umdr.policies.base import Policy
from umdr.policies.dispatching import measure
from umdr.policies.rule import Rule
from umdr.problem.arguments import one_of, whole_number
from umdr.problem.criteria import Objective, mix_of
from umdr.problem.instance import Instance, as_instances, features_in
from umdr.search.budget import Budget
from umdr.search.conditions import Conditions
from umdr.search.gp.steady_state import steady_state
from umdr.search.gp.trees import Genome
from umdr.search.presets import PRESETS

DEFAULT_SECONDS = 30.0
THESIS_EVALUATIONS = 80_000


class Step(NamedTuple):
    """A moment of a search, with the best training score by then."""

    evaluations: int
    seconds: float
    score: float


@dataclass(frozen=True)
class Evolution:
    """The best `policy` found, and the `history` of the search. Ctrl-C makes it `interrupted`."""

    policy: Policy
    history: list[Step] = field(repr=False)
    interrupted: bool = False


def evolve(
    instances: Instance | Iterable[Instance],
    criterion: Objective = None,
    seed: int = 0,
    time_limit: float | None = None,
    evaluations: int | None = None,
    preset: str = "default",
    timing: str = "real",
    workers: int | None = None,
    *,
    population: int | None = None,
    look_ahead: float = 0,
    static: bool = False,
    iterative: bool = False,
    rollout: float | None = None,
    progress: bool = False,
) -> Evolution:
    """Evolve a rule with a low total score on `instances`.

    The search stops at `time_limit` seconds, after `evaluations` rules, or at Ctrl-C. With neither
    limit it takes 30 s, or the thesis' 80,000 evaluations under `preset="thesis"`. When the count ends
    it, `seed` fixes the result for any number of `workers`.
    """
    cases = as_instances(instances)
    mix, threads = mix_of(criterion, cases), worker_count(workers)
    preset = one_of("preset", preset, PRESETS)
    make_breeder, usual_size = PRESETS[preset]
    size = usual_size if population is None else whole_number("population", population, 3, 1_000_000)
    rng = Random(whole_number("seed", seed, 0))
    if time_limit is None and evaluations is None:
        time_limit, evaluations = (None, THESIS_EVALUATIONS) if preset == "thesis" else (DEFAULT_SECONDS, None)
    conditions = Conditions(look_ahead, static, iterative, rollout)
    conditions.finished(Rule("0"))  # To refuse bad options before the search.
    shops = pack(cases, mix, timing, seed)

    def fitness(genomes: Sequence[Genome]) -> list[float]:
        return (
            measure([conditions.trained(Rule._of(*genome)) for genome in genomes], shops, threads).sum(axis=1).tolist()
        )

    budget = Budget(time_limit, evaluations, progress)
    search = steady_state(
        make_breeder(mix, features_in(cases), conditions.terminals), fitness, size, budget.evaluations, rng
    )
    spent, best, score = next(search)  # Before the clock starts, since it may have to compile.
    history = [Step(spent, 0.0, score)]
    with budget.running():
        for spent, best, score in search:  # noqa: B007
            history.append(Step(spent, budget.seconds, score))
            budget.report(spent, score)
            checkpoint()
    return Evolution(conditions.finished(Rule._of(*best)), history, budget.interrupted)
