import umdr
from umdr.cli.main import main


def test_evolve_prints_compares_and_saves_without_overwriting(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rule.json").write_text("mine")
    assert main(["evolve", "--evaluations", "40"]) == 0
    printed = capsys.readouterr().out
    assert str(umdr.policy("rule-2.json")) in printed
    assert "ATC" in printed
    assert (tmp_path / "rule.json").read_text() == "mine"


def test_a_mistake_gets_one_line_and_a_failing_status(capsys):
    assert main(["evolve", "nowhere"]) == 1
    assert capsys.readouterr().err == "umdr: error: there is no file or folder nowhere\n"
