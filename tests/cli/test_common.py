import inspect
from unittest.mock import create_autospec

import pytest

import umdr
from tests.helpers import ROOT
from umdr.cli.main import main

ORDERS = str(ROOT / "examples" / "orders.xlsx")
SEARCH = {"criterion": "ft", "seed": 3, "workers": 2, "time_limit": 1.5, "evaluations": 7}
EVOLVE = {"preset": "thesis", "timing": "thesis", "method": "moead", "checkpoint": "run.json"}
FUTURE = {"look_ahead": 2, "rollout": 0.5, "static": True, "iterative": True}
TUNE = {"trials": 4, "storage": "study.log", "processes": 2, "base": "edd", "pool": ["atc"]}


@pytest.mark.parametrize(
    ("package", "words", "options"),
    [
        (umdr, ["solve", ORDERS], SEARCH | {"method": "ga"}),
        (umdr, ["dispatch", ORDERS], {"policy": "edd", "criterion": "ft", "seed": 3}),
        (umdr, ["evolve", "jobshop"], SEARCH | EVOLVE | FUTURE),
        (umdr.search, ["tune", "atc", ORDERS], SEARCH | TUNE),
        (umdr.search, ["experiment", "a.toml"], {"data": "in", "output": "out", "workers": 2, "scheduler": "name"}),
    ],
    ids=["solve", "dispatch", "evolve", "tune", "experiment"],
)
def test_each_option_reaches_the_function_of_the_commands_name(package, words, options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    real, arguments = getattr(package, words[0]), list(words)
    monkeypatch.setattr(package, words[0], stand_in := create_autospec(real, side_effect=KeyboardInterrupt))
    for name, value in options.items():
        values = [] if value is True else value if isinstance(value, list) else [str(value)]
        arguments += [f"--{name.replace('_', '-')}", *values]
    assert main(arguments) == 130
    received = inspect.signature(real).bind(*stand_in.call_args.args, **stand_in.call_args.kwargs).arguments
    assert {name: received[name] for name in options} == options
