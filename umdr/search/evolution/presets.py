"""What GP's rules for unrelated machines are made of, and start from."""

from collections.abc import Mapping

from umdr.engine import LANGUAGE, TERMINALS
from umdr.expressions import ARITY, Expression, parse
from umdr.problem import CRITERIA
from umdr.search.gp.breeding import Breeder
from umdr.search.gp.trees import Genome, Primitives

_THESIS_FUNCTIONS = ("+", "-", "*", "/", "pos")
_MACHINE_SEEDS = ("ct", "ct + 0.5 * pt", "ct + 0.5 * (pt + setup)", "ct + 0.3 * pt * rivals")


def _job_terminals(mix: Mapping[str, float], features: int, due: tuple[str, ...]) -> tuple[str, ...]:
    """The terminals that matter only to some criteria and features."""
    extra = tuple(terminal.name for terminal in TERMINALS.values() if features & terminal.needs)
    dated = any(CRITERIA[name].needs_due_dates for name in mix)
    return (*due, "w") * dated + ("wc",) * ("cw" in mix) + ("we",) * ("etwt" in mix) + extra


def thesis_preset(mix: Mapping[str, float], features: int, extra: Expression) -> tuple[Breeder, Genome]:
    """A breeder, and a reference genome."""
    terminals = ("pt", "pmin", "pavg", "PAT", "MR", "age", *_job_terminals(mix, features, ("dd", "SL")), *extra)
    return Breeder((Primitives(terminals, _THESIS_FUNCTIONS, 5),)), (parse("-(pt + MR)", LANGUAGE.terminals),)


def default_preset(mix: Mapping[str, float], features: int, extra: Expression) -> tuple[Breeder, Genome]:
    """Separate job and machine trees, which start from manual rules."""
    terminals: Expression = ("pt", "ct", "pmin", "pavg", "PAT", "MR", "age", "load", "quiet", "backlog", "rivals")
    terminals += (*_job_terminals(mix, features, ("ttd", "SL", "rush")), *["work"] * ("mut" in mix), *extra)
    primitives = Primitives(terminals, (*_THESIS_FUNCTIONS, "min", "max"), 9, (0.0, 2.0), 3)

    def usable(texts: list[str]) -> list[Expression]:
        trees = (parse(text, LANGUAGE.terminals) for text in dict.fromkeys(texts))
        return [own for own in trees if all(t in terminals or t in ARITY or isinstance(t, float) for t in own)]

    jobs = usable([text for name in mix for text in CRITERIA[name].job_seeds] + ["ct"])
    machines = usable([*_MACHINE_SEEDS, *(text for name in mix for text in CRITERIA[name].machine_seeds)])
    if "AR" in extra:
        jobs = [("+", *job, "*", factor, "AR") for job in jobs for factor in (8.0, 20.0)]
        machines += usable(["max(ct, AR + pt) + 0.5 * pt", "max(ct, AR + pt) + 2 * pt"])
    seeds = tuple((job, machine) for job in jobs for machine in machines)
    return Breeder((primitives, primitives), seeds=seeds, small_steps=0.7), seeds[0]
