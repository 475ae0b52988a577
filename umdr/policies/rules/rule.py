"""Dispatching rules: two expressions."""

from collections.abc import Callable, Sequence
from functools import cached_property

from umdr.engine import LANGUAGE, STATIC_TERMINALS, Choice, Decision, RuleProgram, Values
from umdr.expressions import Expression, Formulas, infix, simplify
from umdr.policies.built_in import BuiltIn, Description
from umdr.policies.rules.exporting import source_of
from umdr.policies.rules.parsing_either import language_of, parse_for_either
from umdr.policies.runnable import Exposed, Traits
from umdr.problem import Instance
from umdr.support import positive, whole_number


class Rule(BuiltIn, kind="rule"):
    """A dispatching rule. The lowest value wins in both expressions, and NaN and infinities come last.

    Each waiting job picks the machine with the lowest `machine`, busy ones included. Among the jobs
    whose pick is idle, the one with the lowest `job` there starts.

    Args:
        job, machine: infix expressions, such as `"dd + pt / w"`.
        remember: an expression whose value, for the oldest job on the first machine, becomes the
            terminal `memory` at the next decision.
        scale: the mean time and mean weight that the expressions are meant for. The shop's own are
            converted to these, so the rule works in any unit.
        batch: in a job shop, the fewest jobs with which a batch may start.

    A job shop takes `job` and `batch`, and refuses a rule that sets the others.

    Raises:
        ValueError: for an expression that does not parse, with the place.
    """

    formulas = Exposed[Formulas]()
    program: Exposed[RuleProgram]
    _formulas: Formulas
    _program: RuleProgram

    def __init__(
        self,
        job: str,
        machine: str = "MR + pt",
        remember: str | None = None,
        scale: Sequence[float] | None = None,
        batch: int = 1,
    ) -> None:
        is_for_machines = machine != "MR + pt" or remember is not None or scale is not None
        jobs = parse_for_either(job, False if whole_number("batch", batch) > 1 else is_for_machines or None)
        is_for_machines = language_of(jobs) in (LANGUAGE, None)
        machines = parse_for_either(machine, is_for_machines)
        memories = () if remember is None else parse_for_either(remember, is_for_machines)
        formulas = Formulas(jobs, machines, memories, batch=int(batch))
        if scale is not None:
            time, weight = scale
            formulas = formulas._replace(scale=(positive("the time scale", time), positive("the weight scale", weight)))
        self._become(formulas, wakes=False)

    def _become(self, formulas: Formulas, wakes: bool) -> None:
        traits = Traits(is_compiled=True, least_batch=formulas.batch)
        self._set(_formulas=formulas, _program=RuleProgram([formulas], wakes), _traits=traits)

    @classmethod
    def of(cls, formulas: Formulas, wakes: bool = False) -> "Rule":
        """From expressions that are parsed already, and are trusted. `wakes` is as for a `RuleProgram`."""
        self = Rule.__new__(Rule)
        self._become(formulas, wakes)
        return self

    @property
    def job(self) -> str:
        """The expression that ranks the jobs."""
        return infix(self._formulas.job)

    @property
    def machine(self) -> str:
        """The expression by which a job picks its machine."""
        return infix(self._formulas.machine)

    @property
    def scale(self) -> tuple[float, float] | None:
        """The mean time and mean weight that the expressions are meant for."""
        return self._formulas.scale

    @property
    def batch(self) -> int:
        """In a job shop, the fewest jobs with which a batch may start."""
        return self._formulas.batch

    @cached_property
    def is_static(self) -> bool:  # type: ignore[override]
        """Whether it reads terminals about future jobs."""
        return not STATIC_TERMINALS.isdisjoint(self._formulas.tokens)

    @property
    def size(self) -> int:
        """The number of nodes. A machine expression that only negates the job's adds none."""
        return len(self._formulas.job) + (0 if self._formulas.is_single else len(self._formulas.machine))

    def rewritten(self, change: Callable[[Expression], Expression]) -> "Rule":
        """A plain rule with each expression changed, and without any code of a subclass."""
        return Rule.of(self._formulas.rewritten(change), self._program.wakes)

    def simplified(self) -> "Rule":
        """A rule that makes all the same decisions, without the operations that do nothing."""
        self.refuse_own_code("simplified")
        return self.rewritten(simplify)

    def to_python(self) -> str:
        """The source of a function `choose` that decides as this rule does, with only the standard library."""
        self.refuse_own_code("exported")
        if self._formulas.remember:
            raise ValueError("a rule that remembers cannot be exported as a plain function")
        return source_of(self._program.plain[0])

    def check_fit(self, instances: Sequence[Instance]) -> None:
        """See `Runnable`."""
        if instances:
            self._program.check()

    def _choose(self, decision: Decision) -> Choice:
        return decision.choice_of(self._program)

    def position_at(self, decision: Decision) -> tuple[int, int]:
        """Its choices need no check."""
        return decision.position_chosen_by(self._program)

    def values(self, decision: Decision) -> Values:
        """See `Policy`."""
        return decision.values_of(self._program)

    def _arguments(self) -> Description:
        remember, batch = self._formulas.remember, self.batch
        optional = {"remember": remember and infix(remember), "scale": self.scale, "batch": batch > 1 and batch}
        return {"job": self.job, "machine": self.machine} | {name: value for name, value in optional.items() if value}

    def saved_fields(self) -> Description:
        """See `BuiltIn`."""
        return self._arguments()

    def _key(self) -> Formulas:
        return self._formulas

    def __str__(self) -> str:
        lines = self._arguments()
        if self.scale:
            lines["scale"] = "jobs' mean time counts as {:g}, and their mean weight as {:g}".format(*self.scale)
        if language_of(self._formulas.job) not in (LANGUAGE, None):
            del lines["machine"]
        return "\n".join(f"{name + ':':<8} {text}" for name, text in lines.items())

    def __repr__(self) -> str:
        return f"Rule({', '.join(f'{name}={text!r}' for name, text in self._arguments().items())})"
