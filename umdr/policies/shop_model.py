"""`ShopModel`: all that scoring, searching and the command line need to know of a kind of shop."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from umdr.expressions import Language
from umdr.files.documents import PathLike
from umdr.policies.base import Policy
from umdr.problem import C, Case, Objective
from umdr.support import LOADERS, Floats

Policies = Policy | PathLike | Iterable[Policy | PathLike]


class Runs(NamedTuple):
    """`evaluate`'s arguments of these names."""

    seed: int
    timing: str
    workers: int | None


class ShopModel(Protocol[C]):
    """A kind of shop. umdr/__init__.py registers each, with its `RuleTask` for GP and any `ShopFormat` for `read`.

    Attributes:
        name: for messages, as in "this is for ...".
        case_type: the class of its problems.
        language: the terminals of its rules.
        rules: the titles of its manual rules.
        standard_shops: what makes a shop for each word that may stand in place of a file.
        is_random: a case is a source of random jobs, not a list of them. Each run of it is then a new sample, and
            scores are averaged over cases, not summed.
    """

    name: str
    case_type: type[C]
    language: Language
    rules: Sequence[str]
    standard_shops: Mapping[str, Callable[..., C]]
    is_random: bool

    def checked(self, given: C | Iterable[C], /) -> list[C]:
        """One case or several, as a list. It raises unless all can be run."""

    def criteria(self, cases: Sequence[C], /) -> list[str]:
        """Those that mean something on all the cases, the default first."""

    def settled(self, criterion: Objective, cases: Sequence[C], /) -> str | Mapping[str, float]:
        """The criterion, or the default for `None`. It raises unless the cases can be scored on it."""

    def scores(self, policies: Policies, cases: Sequence[C], criterion: Objective, runs: Runs) -> Floats:
        """Policies × cases."""

    def table(self, policies: Policies, cases: Sequence[C], names: list[str], goal: Objective, runs: Runs) -> Floats:
        """Policies × cases × the criteria `names`, from one run of each. Policies that search aim at `goal`."""

    def total(self, scores: Floats) -> Floats:
        """Over the cases, which are along axis 1."""
        return scores.mean(axis=1) if self.is_random else scores.sum(axis=1)


def shop_models() -> Sequence[ShopModel]:
    """All of them, with unrelated machines first."""
    return LOADERS["models"]()


def model_of(given: object) -> ShopModel:
    """That of a case or a list of them. Anything else is left for the first model to accept or refuse."""
    cases, models = given if isinstance(given, list | tuple) else [given], shop_models()
    return next((own for own in models if all(isinstance(case, own.case_type) for case in cases)), models[0])


def as_cases(given: C | Iterable[C]) -> list[C]:
    """One case or several of one model, as a checked list that is not empty."""
    return model_of(given).checked(given)


def standard_shop(word: str) -> Callable[..., Case] | None:
    """What makes the shop that a word stands for, if it stands for one."""
    return next((own.standard_shops[word] for own in shop_models() if word in own.standard_shops), None)
