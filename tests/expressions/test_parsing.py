import pytest

import umdr
from tests.helpers import random_rule


@pytest.mark.parametrize("seed", range(200))
def test_a_rule_prints_and_parses_back_exactly(seed):
    rule = random_rule(seed)
    assert umdr.Rule(rule.job, rule.machine) == rule


def test_only_needed_brackets_are_printed():
    assert umdr.Rule("((pt)-(w-dd))-(2.50*(-age))").job == "pt - (w - dd) - 2.5 * -age"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "position 1 .* found the end"),
        ("pt + ", "position 6"),
        ("pt w", "expected an operator"),
        ("pt + pmn", "position 6 .* Did you mean 'pmin'"),
        ("min(pt)", "min takes 2 arguments"),
        ("1e999", "too large"),
        ("__import__('os')", "unknown name"),
        ("(" * 500 + "pt" + ")" * 500, "nested more than"),
        ("pt+" * 50_000 + "pt", "more than 20,000 nodes"),
        (" " * 10**6, "the limit is"),
    ],
    ids=range(10),
)
def test_a_malformed_or_huge_expression_is_explained(text, message):
    with pytest.raises(ValueError, match=message):
        umdr.Rule(text)


def test_the_longest_expression_runs():
    rule = umdr.Rule("+".join(["pt"] * 9_999))
    assert umdr.dispatch(umdr.Instance([[3], [1]]), umdr.Rule(rule.job)).start.tolist() == [1, 0]
