import pytest

import umdr
from umdr.search.budget import Budget

TRAIN = umdr.generate(12, seed=1)


@pytest.mark.parametrize("preset", ["default", "thesis"])
def test_a_seed_gives_one_rule_for_any_number_of_workers(preset):
    one, two, other = (
        umdr.evolve(TRAIN, "twt", seed, evaluations=1500, preset=preset, workers=workers)
        for seed, workers in ((0, 1), (0, 2), (1, 2))
    )
    assert one.policy == two.policy != other.policy


def test_the_history_ends_at_the_rules_true_score():
    result = umdr.evolve(TRAIN, "ft", evaluations=1234, preset="thesis", timing="thesis")
    assert result.history[-1].evaluations == 1234
    assert result.history[-1].score < result.history[0].score
    assert result.history[-1].score == pytest.approx(umdr.evaluate(result.policy, TRAIN, "ft", timing="thesis").sum())


def test_the_shortest_time_limit_still_gives_a_rule():
    assert isinstance(umdr.evolve(TRAIN, time_limit=1e-6).policy, umdr.Rule)


def test_ctrl_c_keeps_the_best_so_far(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Budget, "report", interrupt)
    result = umdr.evolve(TRAIN)
    assert result.interrupted
    assert isinstance(result.policy, umdr.Rule)
