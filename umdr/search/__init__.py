"""Finding policies and schedules."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from umdr.search.ensembles import ensemble
    from umdr.search.evolving import prune
    from umdr.search.experiments.running import experiment
    from umdr.search.front import Front
    from umdr.search.gp.generational import Surrogate
    from umdr.search.selectors import selector
    from umdr.search.tuning import tune

__all__ = ["Front", "Surrogate", "ensemble", "experiment", "prune", "selector", "tune"]

# Names load on first use, so that no command waits for the searches that it does not need.
_HOMES = {
    "Front": "front",
    "Surrogate": "gp.generational",
    "prune": "evolving",
    "tune": "tuning",
    "experiment": "experiments.running",
    "ensemble": "ensembles",
    "selector": "selectors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'umdr.search' has no attribute {name!r}")
    return getattr(importlib.import_module(f"umdr.search.{_HOMES[name]}"), name)
