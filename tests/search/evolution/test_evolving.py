import numpy as np
import pytest

import umdr
from umdr.search.evolution import evolving
from umdr.search.evolution.conditions import Settings
from umdr.support.budget import Budget

TRAIN = umdr.generate(12, seed=1)


KINDS = [
    *({"preset": preset} for preset in ("default", "thesis", "surrogate")),
    *({"criterion": ["twt", "ft", "cmax"], "method": method} for method in ("nsga2", "nsga3", "moead", "had-moea")),
]


@pytest.mark.parametrize("options", KINDS, ids=str)
def test_a_seed_gives_one_rule_for_any_workers_and_through_a_kill(options, tmp_path, monkeypatch):
    def evolved(**more):
        result = umdr.evolve(TRAIN, evaluations=500, population=30, resample=False, **options, **more)
        return result.policy, result.front and result.front.policies, result.history[-1].score

    def kill(_, spent, __):
        if spent > 250:
            raise SystemExit

    whole = evolved(workers=1)
    assert whole == evolved(workers=2) != evolved(seed=1)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(evolving, "_SECONDS_BETWEEN_SAVES", 0)
        patch.setattr(Budget, "report", kill)
        evolved(checkpoint=tmp_path / "run.json")
    assert evolved(checkpoint=tmp_path / "run.json") == whole
    with pytest.raises(ValueError, match="other instances or settings"):
        evolved(checkpoint=tmp_path / "run.json", seed=1)


@pytest.mark.parametrize(
    "surrogate",
    [*({"model": own} for own in ("genotype", "simple", "perfect")), {"situations": "random"}, {"situations": "best"}],
)
def test_every_surrogate_ranks_offspring_better_than_chance(surrogate):
    errors = umdr.evolve(TRAIN, "ft", evaluations=300, population=50, surrogate=surrogate).details["rank_errors"]
    assert np.mean(errors) < (0.05 if surrogate.get("model") == "perfect" else 0.37)


def test_behaviour_shows_both_the_job_and_the_machine_choice():
    task = evolving.task_for(TRAIN, Settings(resample=False))
    job, machine = task.reference
    rows = task.characteriser(task.reference, 0)(
        [task.reference, (("*", 2.0, *job), machine), (("age",), machine), (job, ("MR",))]
    )
    assert [(row != rows[0]).any() for row in rows[1:]] == [False, True, True]
    assert rows[2, 100:].max() == 1 < rows[3, 100:].max()


def test_a_default_rule_knows_neither_units_nor_the_clocks_origin():
    result = umdr.evolve(TRAIN, evaluations=300, resample=False)
    sizes, scores, _ = zip(*result.sizes, strict=True)
    assert list(scores) == sorted(scores, reverse=True)
    assert list(sizes) == sorted(sizes)
    for case in umdr.generate(6, seed=2):
        dates = {name: 64 * getattr(case, name) + 2**20 for name in ("release", "due")}
        moved = case.replace(processing=64 * case.processing, weight=case.weight * 8, **dates)
        assert (
            umdr.dispatch(moved, result.policy).start == 64 * umdr.dispatch(case, result.policy).start + 2**20
        ).all()
    assert len(result.plot(TRAIN, TRAIN[:3]).axes[0].lines) == 2


def test_a_users_terminals_and_fitness():
    def fitness(policy, _):
        return -str(policy).count("pavg - pmin")

    result = umdr.evolve(TRAIN, evaluations=400, terminals=["pavg - pmin"], fitness=fitness, preset="thesis")
    assert "pavg - pmin" in result.policy.job


@pytest.mark.parametrize("preset", ["default", "thesis", "surrogate"])
def test_a_negative_fitness_is_minimised_too(preset):
    def fitness(policy, cases):
        return umdr.evaluate(policy, cases, "ft")[0] - 100

    result = umdr.evolve(TRAIN, fitness=fitness, preset=preset, evaluations=300, population=30, resample=False)
    worst = 1.2 * umdr.evaluate("mct", TRAIN, "ft").sum()
    assert umdr.evaluate([result.history[-2].policy, result.policy], TRAIN, "ft").sum(axis=1).max() < worst
    assert result.history[-1].score < 0


def test_pruning_cuts_what_makes_no_difference():
    rule = umdr.Rule("(pt + SL) / w + 1e-12 * age", "max(ct, pt - MR)")
    pruned = umdr.search.prune(rule, TRAIN)
    assert pruned.size <= 6
    assert umdr.evaluate(pruned, TRAIN).sum() <= umdr.evaluate(rule, TRAIN).sum()


def test_the_history_ends_at_the_rules_true_score():
    result = umdr.evolve(TRAIN, "ft", evaluations=1234, preset="thesis", timing="thesis")
    assert result.history[-1].evaluations == 1234
    assert result.history[-1].score < result.history[0].score
    assert result.history[-1].score == pytest.approx(umdr.evaluate(result.policy, TRAIN, "ft", timing="thesis").mean())


def test_the_shortest_time_limit_still_gives_a_rule():
    assert isinstance(umdr.evolve(TRAIN, time_limit=1e-6).policy, umdr.Rule)


def test_ctrl_c_keeps_the_best_so_far(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Budget, "report", interrupt)
    result = umdr.evolve(TRAIN)
    assert result.interrupted
    assert isinstance(result.policy, umdr.Rule)
