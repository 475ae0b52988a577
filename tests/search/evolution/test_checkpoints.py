import json
from types import MappingProxyType

import numpy as np
import pytest

import umdr
from tests.damage import damaged
from umdr.search.evolution import evolving
from umdr.search.evolution.checkpoints import Checkpoint
from umdr.search.evolution.conditions import Settings
from umdr.search.fingerprints import fingerprint
from umdr.support.budget import Budget

TRAIN = umdr.generate(4, seed=1)
SHOP = umdr.JobShop.classic(0.8, jobs=100, warmup=0)
KINDS = {
    **{preset: {"preset": preset} for preset in ("default", "thesis", "surrogate")},
    **{method: {"criterion": ["twt", "ft"], "method": method} for method in ("nsga2", "nsga3", "moead", "had-moea")},
    "job shop": {"instances": SHOP},
}
CHANGES = {
    "scaled": lambda scores: 2 * scores,
    "shifted a little": lambda scores: scores * (1 + 1e-6) + 1e-6,
    "negated": lambda scores: -scores,
    "reshaped": np.sqrt,
}


def adjusted(scores):
    return scores


def fitness(policy, cases):
    return adjusted(umdr.evaluate(policy, cases, "ft").mean())


def evolved(path, **options):
    usual = {"instances": TRAIN, "evaluations": 30, "population": 10, "resample": False, "checkpoint": path}
    return umdr.evolve(**usual | options)


@pytest.mark.parametrize("kind", KINDS)
def test_a_fitness_whose_helper_has_changed_is_refused(kind, tmp_path, monkeypatch):
    path, options = tmp_path / "run.json", KINDS[kind] | {"fitness": fitness}
    first, saved = evolved(path, **options), path.read_bytes()
    for change in CHANGES.values():
        with monkeypatch.context() as patch, pytest.raises(ValueError, match=r"run\.json.*the fitness.*has changed"):
            patch.setitem(globals(), "adjusted", change)
            evolved(path, **options, evaluations=60)
        assert path.read_bytes() == saved
    again = evolved(path, **options)
    assert (again.policy, again.history[-1].simulations) == (first.policy, first.history[-1].simulations)


@pytest.mark.parametrize("kind", KINDS)
def test_a_noisy_fitness_resumes_unless_it_has_changed(kind, tmp_path, monkeypatch):
    path, options, rng = tmp_path / "run.json", KINDS[kind] | {"fitness": fitness}, np.random.default_rng(0)
    monkeypatch.setitem(globals(), "adjusted", lambda scores: scores + rng.normal(0, 0.01))
    first = evolved(path, **options)
    assert evolved(path, **options, evaluations=60).history[0] == first.history[0]
    monkeypatch.setitem(globals(), "adjusted", lambda scores: 2 * scores + rng.normal(0, 0.01))
    with pytest.raises(ValueError, match="has changed"):
        evolved(path, **options, evaluations=90)


def test_a_fitness_of_whole_heats_resumes_to_the_same_rule(tmp_path, monkeypatch):
    def kill(_, spent, __):
        if spent > 60:
            raise SystemExit

    options = {"instances": umdr.generate(200, 1, jobs=10), "fitness": fitness, "evaluations": 300}
    whole = evolved(None, **options)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(evolving, "_SECONDS_BETWEEN_SAVES", 0)
        patch.setattr(Budget, "report", kill)
        evolved(tmp_path / "run.json", **options)
    resumed = evolved(tmp_path / "run.json", **options)
    assert (resumed.policy, resumed.history[-1].simulations) == (whole.policy, whole.history[-1].simulations)


@pytest.mark.parametrize("kind", ["default", "thesis", "surrogate", "nsga2", "moead"])
def test_damage_to_any_key_is_refused_by_name_or_does_no_harm(kind, tmp_path):
    path, options = tmp_path / "run.json", KINDS[kind]
    evolved(path, **options)
    document = json.loads(path.read_text())
    task = evolving.task_for(
        TRAIN, Settings(options.get("criterion"), 0, options.get("preset", "default"), resample=False)
    )
    for place, changed in damaged(document):
        path.write_text(json.dumps(changed))
        search = evolving._search_for(task, 10, options.get("method"), None)
        try:
            Checkpoint(path, document["run"]).resume(search)
        except ValueError as error:
            assert str(error).startswith(str(path)) and "name another file" in str(error)
        else:  # These may be empty or absent.
            optional = [(name,) for name in ("founders", "seen", "previous", "rank_errors", "unit")]
            assert place[1:] in [*optional, ("rng", 2)], place
            search.step(5)


@pytest.mark.parametrize("content", [b"", b'{"umdr": "checkpoint", "ver', b"\xff\0", b"[]", b"job,M1\n"])
def test_any_other_file_is_left_alone(content, tmp_path):
    (path := tmp_path / "run.json").write_bytes(content)
    with pytest.raises(ValueError, match="damaged, or is not a checkpoint"):
        evolved(path)
    assert path.read_bytes() == content


def test_a_generational_checkpoint_of_version_1_is_checked_and_resumes(tmp_path, monkeypatch):
    path, options = tmp_path / "run.json", {"preset": "surrogate", "fitness": fitness}
    first, document = evolved(path, **options), json.loads(path.read_text())
    del document["search"]["unit"]
    path.write_text(json.dumps(document | {"version": 1}))
    assert evolved(path, **options).policy == first.policy
    monkeypatch.setitem(globals(), "adjusted", np.sqrt)
    with pytest.raises(ValueError, match="has changed"):
        evolved(path, **options)


def test_saved_fingerprints_stay_valid_when_fields_are_added(monkeypatch):
    instance, fields = umdr.Instance([[1, 2]], notes={"a": ["x"]}, job_names=["j"]), umdr.Instance.fields

    def with_fields(**more):
        monkeypatch.setattr(umdr.Instance, "fields", lambda own: fields(own) | more)
        return fingerprint(instance)

    saved = "a2f7133edcb2f62b7e63e312462e0d28"  # Both are those of umdr 0.1.0.
    assert fingerprint(umdr.JobShop.classic(0.5, 2)) == "9693e0fabe7d15309ae50074ad3548e4"
    assert with_fields() == with_fields(new=None) == with_fields(notes=MappingProxyType({"a": ("x",)})) == saved
    long = [{"a": np.arange(5000) == k} for k in (2000, 2001)]
    assert len({saved, with_fields(new=0), *(with_fields(new=own) for own in long)}) == 4
