import pytest

import umdr


@pytest.fixture
def live():
    live = umdr.Dispatcher("edd", ["saw", "mill"], downtime={"mill": [(0, 4)]})
    live.arrive("A", 0, {"saw": 5}, due=9)
    live.arrive("B", 0, [1, 1], due=3, after=["C"])
    return live


def test_a_day_in_the_shop(live):
    assert (live.ask(0), live.ask(0), live.next_check) == ([("A", "saw")], [], 4)
    live.arrive("C", 1, [1, 20])
    assert live.ask(4) == []
    live.down("saw", 4.5)
    assert live.ask(4.5) == [("C", "mill")]
    live.finish("C", 6)
    assert live.ask(6) == [("B", "mill")]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda live: live.arrive("A", 1, [1, 1]), "'A' has arrived before"),
        (lambda live: live.arrive("C", 1, [1]), "processing of job 'C'"),
        (lambda live: live.arrive("C", 1, {}), "not all inf"),
        (lambda live: live.arrive("C", 1, [float("nan"), 1]), "processing of job 'C'"),
        (lambda live: live.arrive("C", 1, {"lathe": 1}), "machine 'lathe'"),
        (lambda live: live.arrive("C", 1, [1, 1], after="B"), "cycle through jobs 'C' and 'B'"),
        (lambda live: live.finish("B", 1), "'B' is not running"),
        (lambda live: live.up("saw", 1), "machine 'saw' is already up"),
        (lambda live: live.ask(-1), "time"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(live, mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake(live)
    assert live.ask(0) == [("A", "saw")]
