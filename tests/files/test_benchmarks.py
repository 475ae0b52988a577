import pytest

import umdr

VALLADA_RUIZ = "2 2 1\n2\n0 5 1 6\n1 8 0 7\nSSD\nM0\n0 1\n2 0\nM1\n0 3\n4 0\n"


def test_vallada_ruiz(tmp_path):
    (tmp_path / "a.txt").write_text(VALLADA_RUIZ)
    assert umdr.read(tmp_path / "a.txt") == umdr.Instance(
        [[5, 6], [7, 8]], setup=[[[0, 1], [2, 0]], [[0, 3], [4, 0]]]
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("4 0\n", "4", "M1 once"), ("1 8", "0 8", "job 1"), ("0 5 ", "", "2 lines of 2 pairs")],
)
def test_a_damaged_vallada_ruiz_file(tmp_path, old, new, message):
    (tmp_path / "a.txt").write_text(VALLADA_RUIZ.replace(old, new))
    with pytest.raises(ValueError, match=f"a.txt: .*{message}"):
        umdr.read(tmp_path / "a.txt")
