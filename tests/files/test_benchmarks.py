import pytest

import umdr

VALLADA_RUIZ = "2 2 1\n2\n0 5 1 6\n1 8 0 7\nSSD\nM0\n0 1\n2 0\nM1\n0 3\n4 0\n"


def test_vallada_ruiz(tmp_path):
    (tmp_path / "a.txt").write_text(VALLADA_RUIZ)
    assert umdr.read(tmp_path / "a.txt") == umdr.Instance([[5, 6], [7, 8]], setup=[[[0, 1], [2, 0]], [[0, 3], [4, 0]]])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("4 0\n", "4", "M1 once"), ("1 8", "0 8", "job 1"), ("0 5 ", "", "2 lines of 2 pairs")],
)
def test_a_damaged_vallada_ruiz_file(tmp_path, old, new, message):
    (tmp_path / "a.txt").write_text(VALLADA_RUIZ.replace(old, new))
    with pytest.raises(ValueError, match=f"a.txt: .*{message}"):
        umdr.read(tmp_path / "a.txt")


def test_orlib_and_braun(tmp_path):
    (tmp_path / "wt2.txt").write_text("4 5\n1 2\n6 7\n" * 125)
    assert umdr.read_all(tmp_path / "wt2.txt") == [umdr.Instance([[4], [5]], due=[6, 7], weight=[1, 2])] * 125
    (tmp_path / "etc").write_text("2 2 0\r1.5\r2\r3\r4\r", "utf-16")
    assert umdr.read(tmp_path / "etc", format="braun") == umdr.Instance([[1.5, 2], [3, 4]])
    (tmp_path / "u_c_hihi.0").write_text("7\n" * 8192)
    assert umdr.read(tmp_path / "u_c_hihi.0").processing.shape == (512, 16)
