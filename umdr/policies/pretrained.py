"""The online policies that come with umdr. `benchmarks/pretrain.py` rebuilds them."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from umdr.policies import loading
from umdr.policies.base import Policy
from umdr.problem.arguments import one_of

TRAINED = ("twt", "nwt", "ft", "cmax")
# For the other criteria: a trained policy or a manual rule that does well on them.
_STAND_INS = {"tmax": "edd", "wtmax": "twt", "etwt": "jit", "cw": "wspt", "fmax": "mct", "mut": "wq", "setup": "ft"}


def path_of(criterion: str) -> Path:
    return Path(__file__).with_name(f"pretrained-{criterion}.json")


def pretrained(criterion: str = "twt") -> Policy:
    return _loaded(one_of("criterion with a pretrained policy", criterion, TRAINED))


@cache
def _loaded(criterion: str) -> Policy:
    return loading.policy(path_of(criterion))


def nearest(mix: Mapping[str, float]) -> Policy:
    """The policy for a mix's heaviest criterion."""
    heaviest = max(mix, key=mix.__getitem__)
    name = _STAND_INS.get(heaviest, heaviest)
    return pretrained(name) if name in TRAINED else loading.policy(name)
