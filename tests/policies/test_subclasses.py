"""A user's subclass of a built-in policy."""

import gymnasium as gym
import numpy as np
import pytest

import umdr
from tests.helpers import play
from tests.samples import FAB
from tests.scripted import Contrary, Newest, Scripted, erratic, newest
from umdr.policies import Agent, Ensemble, Horizon, Iterative, LookAhead, Rollout, Selector
from umdr.policies.combined import classifiers
from umdr.policies.rules.manual import ManualRule

INSTANCES = umdr.generate(3, 5, jobs=9, machines=3, tightness=0.9)
SECOND = classifiers.fitted("c45", np.zeros((2, len(Selector.FEATURES))), np.ones(2, int))
BUILT_IN = {
    umdr.Rule: ("SL / w + memory * pt", "ct", "1 - memory", (1, 1)),
    ManualRule: ("atc",),
    LookAhead: ("atc", 2),
    Iterative: (umdr.Rule("SL - INDTARD"),),
    Rollout: ("atc", 1),
    Ensemble: (["atc", "edd"],),
    Selector: (["atc", "edd"], SECOND, "repeated", 3),
}
WRAPS = {
    "alone": lambda own: own,
    "look-ahead": lambda own: LookAhead(own, 2),
    "iterative": Iterative,
    "rollout": lambda own: Rollout(own, 0),
    "selector": lambda own: Selector(["atc", own], SECOND, every=2),
    "collaboration": lambda own: Ensemble([own, "lpt"], "collaboration"),
}
every_kind = pytest.mark.parametrize("kind", BUILT_IN, ids=lambda kind: kind.__name__)


def subclass(kind, /, **attributes):
    return type("Own", (kind,), attributes)(*BUILT_IN[kind])


def schedules(policy, **options):
    return [umdr.dispatch(instance, policy, **options) for instance in INSTANCES]


@every_kind
def test_its_own_decide_makes_the_decisions(kind):
    policy, python = subclass(kind, decide=lambda _, decision: newest(decision)), Scripted(newest)
    python.horizon = policy.horizon
    assert schedules(policy) == schedules(python) != schedules(kind(*BUILT_IN[kind]))
    assert (umdr.evaluate(policy, INSTANCES) == umdr.evaluate(python, INSTANCES)).all()
    assert play(policy, INSTANCES[0], conditions="static")[0] == schedules(python)[0]


@every_kind
def test_its_own_values_make_the_decisions(kind):
    policy = subclass(kind, values=lambda _, decision: (-decision["pt"], decision["ct"]))
    rule = umdr.Rule("-pt", "ct")
    expected = schedules(LookAhead(rule, policy.horizon.jobs))
    assert schedules(policy) == schedules(Ensemble([policy])) == expected


@every_kind
def test_it_can_hand_a_decision_back(kind):
    policy = subclass(kind, decide=lambda self, decision: kind.decide(self, decision))
    assert schedules(policy) == schedules(kind(*BUILT_IN[kind]))
    assert schedules(LookAhead(policy, 3)) == schedules(LookAhead(kind(*BUILT_IN[kind]), 3))


@pytest.mark.parametrize("timing", ["real", "thesis"])
def test_a_rule_that_hands_its_values_back_keeps_its_memory_and_timing(timing):
    policy = subclass(umdr.Rule, values=lambda self, decision: umdr.Rule.values(self, decision))
    assert schedules(policy, timing=timing) == schedules(umdr.Rule(*BUILT_IN[umdr.Rule]), timing=timing)


def test_decide_may_come_from_a_mixin_or_replace_an_agents():
    mixin = type("Mixin", (), {"decide": lambda _, decision: newest(decision)})
    env = gym.make("UnrelatedMachines-v0", jobs=9, machines=3)
    for policy in type("Own", (mixin, umdr.Rule), {})("pt"), type("Own", (mixin, Agent), {})(erratic, env):
        assert schedules(policy) == schedules(Scripted(newest))


@pytest.mark.parametrize("wrap", WRAPS.values(), ids=WRAPS)
def test_other_policies_honour_it(wrap):
    assert schedules(wrap(Newest("pt"))) == schedules(wrap(Scripted(newest)))
    assert schedules(wrap(Contrary("pt"))) == schedules(wrap(umdr.Rule("-pt")))


@pytest.mark.parametrize("combine", ["sum", "vote"])
def test_ensembles_take_its_values_and_refuse_a_decide_without_them(combine):
    own, rule = (Ensemble([first, "atc", "edd"], combine, [3, 1, 1]) for first in (Contrary("pt"), umdr.Rule("-pt")))
    assert schedules(own) == schedules(rule)
    for member in Newest("pt"), LookAhead(Newest("pt")):
        with pytest.raises(TypeError, match="write `values` beside `decide`"):
            schedules(Ensemble([member, "atc"], combine))


def test_an_explanation_shows_only_values_that_decide():
    assert str(umdr.explain(INSTANCES[0], Contrary("pt"))) == str(umdr.explain(INSTANCES[0], umdr.Rule("-pt")))
    with pytest.raises(ValueError, match="offers no values"):
        umdr.explain(INSTANCES[0], Newest("pt"))


@pytest.mark.parametrize("batch", [1, 3])
def test_a_job_shop_honours_it(batch):
    def handing_back(kind):
        return type("Own", (kind,), {"decide": lambda self, decision: kind.decide(self, decision)})

    rule = umdr.Rule("TTD", batch=batch)
    pairs = [
        (type("Own", (umdr.Rule,), {"decide": lambda _, decision: rule.decide(decision)})("PT"), rule),
        (Contrary("-TTD", batch=batch), rule),
        (Ensemble([Contrary("-TTD", batch=batch), "spt"]), Ensemble([rule, "spt"])),
        (handing_back(ManualRule)("atcs", batch=batch), umdr.policy("atcs", batch=batch)),
        (handing_back(Ensemble)([rule, "spt"]), Ensemble([rule, "spt"])),
    ]
    for pair in pairs:
        own, expected = umdr.evaluate(pair, FAB)[:, 0]
        assert own == expected < np.inf


@every_kind
def test_without_code_of_its_own_it_is_saved_as_its_parent(kind, tmp_path):
    policy = subclass(kind, note="for the night shift")
    policy.save(tmp_path / "policy.json")
    loaded = umdr.policy(tmp_path / "policy.json")
    assert type(loaded) is kind
    assert schedules(loaded) == schedules(policy)


@every_kind
@pytest.mark.parametrize("own", [{"decide": newest}, {"values": newest}, {"horizon": Horizon(jobs=4)}], ids=range(3))
def test_with_code_of_its_own_it_cannot_be_saved(kind, own, tmp_path):
    for policy in subclass(kind, **own), Iterative(subclass(kind, **own)), Ensemble([subclass(kind, **own)]):
        with pytest.raises(TypeError, match="Own cannot be saved"):
            policy.save(tmp_path / "policy.json")
    assert list(tmp_path.iterdir()) == []


def test_nothing_rewrites_it_into_a_plain_rule():
    policy = Contrary("2 * pt")
    for use in policy.simplified, policy.to_python, lambda: umdr.search.prune(policy, INSTANCES):
        with pytest.raises(TypeError, match="its own"):
            use()
    with pytest.raises(ValueError, match="nothing to tune"):
        umdr.search.tune(policy, INSTANCES, trials=1)


def test_a_search_can_build_on_it():
    assert umdr.search.tune("look-ahead", INSTANCES, trials=2, base=Contrary("pt")).policy.base == Contrary("pt")


@every_kind
@pytest.mark.parametrize("decides", [False, True], ids=["plain", "with its own decide"])
def test_its_own_names_hide_none_that_run_it(kind, decides, tmp_path):
    names = dict.fromkeys(("kind", "original", "options", "needs", "finish", "check_fit", "carry_on"), "own")
    own = {"decide": lambda self, decision: kind.decide(self, decision)} if decides else {}
    policy, parent = subclass(kind, **names, **own), kind(*BUILT_IN[kind])
    assert policy.options == "own"
    assert schedules(policy) == schedules(parent)
    assert schedules(LookAhead(policy, 2)) == schedules(LookAhead(parent, 2))
    if not decides:
        policy.save(tmp_path / "policy.json")
        assert schedules(umdr.policy(tmp_path / "policy.json")) == schedules(parent)


RUNNING_NAMES = ("program", "traits", "parts", "formulas", "reserves", "needs", "check_fit")


def with_own_names(kind, arguments, place, decides):
    own = {"decide": lambda self, decision: kind.decide(self, decision)} if decides else {}
    names = dict.fromkeys(RUNNING_NAMES, "own")
    policy = type("Own", (kind,), own | names if place == "class" else own)(*arguments)
    for name in names if place == "object" else ():
        object.__setattr__(policy, name, "own")
    return policy


@pytest.mark.parametrize("decides", [False, True], ids=["plain", "with its own decide"])
@pytest.mark.parametrize("place", ["class", "object"])
@pytest.mark.parametrize(
    ("kind", "arguments"),
    [
        *BUILT_IN.items(),
        (LookAhead, ("atc", 2, 0.0, True)),
        (Ensemble, (["atc", "edd"], "vote")),
        (Ensemble, (["atc", "edd"], "collaboration")),
        (Agent, (erratic, gym.make("UnrelatedMachines-v0", jobs=9, machines=3))),
    ],
)
def test_it_keeps_attributes_that_are_named_like_those_that_run_it(kind, arguments, place, decides):
    policy, parent = with_own_names(kind, arguments, place, decides), kind(*arguments)
    assert schedules(policy) == schedules(parent)
    assert schedules(Iterative(policy)) == schedules(Iterative(parent))
    assert {getattr(policy, name) for name in RUNNING_NAMES} == {"own"}
    if kind is not Agent:
        assert str(policy).replace("Own", kind.__name__) == str(parent)
        assert hash(policy) == hash(parent)


@pytest.mark.parametrize("decides", [False, True], ids=["plain", "with its own decide"])
@pytest.mark.parametrize("place", ["class", "object"])
def test_such_attributes_disturb_neither_sums_nor_job_shops(place, decides):
    for kind, arguments in (umdr.Rule, ["TTD"]), (Ensemble, [["fifo", "spt"]]):
        own, expected = umdr.evaluate([with_own_names(kind, arguments, place, decides), kind(*arguments)], FAB)
        assert own == expected
    if not decides:
        policy, parent = with_own_names(umdr.Rule, ["dd + 0"], place, decides), umdr.Rule("dd + 0")
        assert schedules(Ensemble([policy, "atc"])) == schedules(Ensemble([parent, "atc"]))
        assert (policy.simplified(), policy.to_python()) == (parent.simplified(), parent.to_python())


@pytest.mark.parametrize("place", ["class", "object"])
def test_such_attributes_disturb_neither_pruning_nor_tuning(place):
    rules = with_own_names(umdr.Rule, ["dd + 2 * pt + 0 * w"], place, False), umdr.Rule("dd + 2 * pt + 0 * w")
    own, expected = (umdr.search.prune(rule, INSTANCES) for rule in rules)
    assert own == expected
    own, expected = (umdr.search.tune(rule, INSTANCES, trials=3, workers=1).policy for rule in rules)
    assert own == expected


def test_look_ahead_leaves_an_agents_subclass_as_it_is():
    class Own(Agent):
        def decide(self, decision):
            return super().decide(decision)

    def newest_legal(_, mask):
        return np.flatnonzero(mask[:-1])[-1]

    agents = (kind(newest_legal, window=6, machines=3, look_ahead=3) for kind in (Own, Agent))
    assert schedules(LookAhead(next(agents), 2)) == schedules(next(agents))


def test_an_ensemble_refuses_a_member_that_reserves():
    with pytest.raises(ValueError, match="put the look-ahead around the ensemble"):
        Ensemble([LookAhead("atc", 2, reserve=True), "edd"])


@pytest.mark.parametrize("is_static", [False, True])
def test_explaining_asks_a_policy_once_at_each_decision(is_static):
    class Logged(umdr.Policy):
        def decide(self, decision):
            asked.append(decision.clock)
            return umdr.policy("atc").decide(decision)

        def values(self, decision):
            return umdr.policy("atc").values(decision)

    Logged.is_static, asked = is_static, []
    (instance,) = umdr.generate(1, 0, jobs=12, machines=2)
    last = int(umdr.dispatch(instance, Logged()).start.argmax())
    in_dispatch, asked = asked, []
    assert umdr.explain(instance, Logged(), job=last).choice[0] == last
    assert asked == in_dispatch[: len(asked)]
