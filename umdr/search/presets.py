"""The GP's settings for unrelated machines: which terminals and functions rules are made of."""

from collections.abc import Mapping

from umdr.engine.terminals import FEATURE_TERMINALS, LANGUAGE
from umdr.expressions.parsing import parse
from umdr.problem.criteria import CRITERIA
from umdr.search.gp.breeding import Breeder
from umdr.search.gp.trees import Genome, Primitives

_THESIS_FUNCTIONS = ("+", "-", "*", "/", "pos")
_SEEDS = (
    "SL / (0.5 * pbar) - log(w / pt)",
    "(pt + SL) / w",
    "max(pt, SL + pt) / w",
    "(ct + SL) / w",
    "ct",
    "pt",
    "pt / wc",
    "-age",
    "-pavg",
)


def _job_terminals(mix: Mapping[str, float], features: int, due: tuple[str, ...]) -> tuple[str, ...]:
    """The terminals that matter only to some criteria and features."""
    extra = tuple(name for bit, names in FEATURE_TERMINALS.items() if features & bit for name in names)
    dated = any(CRITERIA[name].needs_due_dates for name in mix)
    return (*due, "w") * dated + ("wc",) * ("cw" in mix) + ("we",) * ("etwt" in mix) + extra


def thesis(mix: Mapping[str, float], features: int, extra: tuple[str, ...]) -> Breeder:
    terminals = (
        "pt",
        "pmin",
        "pavg",
        "PAT",
        "MR",
        "age",
        *_job_terminals(mix, features, ("dd", "SL")),
        *extra,
    )
    return Breeder((Primitives(terminals, _THESIS_FUNCTIONS, 5),))


def default(mix: Mapping[str, float], features: int, extra: tuple[str, ...]) -> Breeder:
    """Separate job and machine trees, which start from manual rules."""
    terminals = (
        "pt",
        "ct",
        "pmin",
        "pavg",
        "PAT",
        "MR",
        "age",
        "waiting",
        *_job_terminals(mix, features, ("ttd", "SL")),
        *extra,
    )
    primitives = Primitives(terminals, (*_THESIS_FUNCTIONS, "min", "max"), 5, (0.0, 3.0))
    seeds = [parse(text, LANGUAGE.terminals) for text in _SEEDS]
    usable = {*terminals, *primitives.functions, "pbar", "log", "neg"}
    genomes: list[Genome] = [(job, ("ct",)) for job in seeds if all(isinstance(t, float) or t in usable for t in job)]
    if "AR" in extra:
        genomes += [(("+", *job, "*", 0.5, "AR"), ("max", "ct", "+", "AR", "pt")) for job, _ in genomes]
    return Breeder((primitives, primitives), seeds=tuple(genomes * 5))


PRESETS = {"default": (default, 300), "thesis": (thesis, 1000)}
