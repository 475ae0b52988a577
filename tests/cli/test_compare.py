import umdr
from umdr.cli.main import main


def test_compare_prints_sorted_totals(capsys):
    assert main(["compare", "--policies", "edd", "atc", "--criteria", "twt", "cmax"]) == 0
    totals = [umdr.evaluate("atc", umdr.generate(600, 0), name).sum() for name in ("twt", "cmax")]
    assert capsys.readouterr().out.splitlines()[2].split() == ["atc", *(f"{total:.3f}" for total in totals)]
