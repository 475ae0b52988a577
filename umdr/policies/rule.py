"""Dispatching rules: two expressions."""

from functools import cached_property
from typing import Any

from umdr.engine.choosing import compile_rule
from umdr.engine.decision import Choice, Decision, table_code
from umdr.engine.running import run
from umdr.engine.state import Shops, features_of
from umdr.engine.terminals import LANGUAGE, reads_future
from umdr.expressions.compiling import Code
from umdr.expressions.language import Expression
from umdr.expressions.parsing import parse
from umdr.expressions.printing import infix
from umdr.policies.base import BuiltIn
from umdr.problem.arguments import Floats


class Rule(BuiltIn):
    """A dispatching rule. The lowest value wins in both expressions, and NaN and infinities come last.

    Each waiting job picks the machine with the lowest `machine`, busy ones included. Among the jobs
    whose pick is idle, the one with the lowest `job` there starts.

    Args:
        job, machine: infix expressions, such as `"dd + pt / w"`.
        remember: an expression whose value, for the oldest job on the first machine, becomes the
            terminal `memory` at the next decision.
    """

    _is_compiled = True
    _wakes_on_releases = False  # Under thesis timing. Under real timing every rule does.
    _job: Expression
    _machine: Expression
    _remember: Expression | None = None

    def __init__(self, job: str, machine: str = "MR + pt", remember: str | None = None) -> None:
        names = LANGUAGE.terminals
        self._set(_job=parse(job, names), _machine=parse(machine, names))
        if remember is not None:
            self._set(_remember=parse(remember, names))

    @staticmethod
    def _of(job: Expression, machine: Expression | None = None) -> "Rule":
        """From trusted expressions. One alone acts as in the thesis: its highest value picks the machine."""
        rule = Rule.__new__(Rule)
        rule._set(_job=job, _machine=machine or ("neg", *job))
        return rule

    @property
    def job(self) -> str:
        return infix(self._job)

    @property
    def machine(self) -> str:
        return infix(self._machine)

    @cached_property
    def is_static(self) -> bool:  # type: ignore[override]
        return reads_future(self._job + self._machine + (self._remember or ()))

    @property
    def size(self) -> int:
        """The number of nodes. A machine expression that only negates the job's adds none."""
        return len(self._job) + (0 if self._machine == ("neg", *self._job) else len(self._machine))

    def _code(self, features: int) -> Code:
        codes = self.__dict__.setdefault("_codes", {})
        if features not in codes:
            codes[features] = compile_rule(self._job, self._machine, self._remember, features)
        return codes[features]

    def decide(self, decision: Decision) -> Choice:
        return decision._choice_of(self._code(decision._features), self._remember)

    def values(self, decision: Decision) -> tuple[Floats, Floats]:
        decision._record["memory"] = decision.memory.get(self._remember, 0.0)
        job, machine = decision._values(table_code((self._job, self._machine), decision._features))
        return job, machine

    def _run(self, shops: Shops) -> None:
        if not self._wakes_on_releases:
            shops.shop["sleeps"] = shops.shop["shifts"] & ~shops.shop["looks_ahead"]
        run(shops, self._code(features_of(shops)))

    def _texts(self) -> dict[str, str]:
        remember = {"remember": infix(self._remember)} if self._remember else {}
        return {"job": self.job, "machine": self.machine, **remember}

    def _describe(self) -> dict[str, Any]:
        return {"type": "rule", **self._texts()}

    def _key(self) -> tuple[Any, ...]:
        return self._job, self._machine, self._remember

    def __str__(self) -> str:
        return "\n".join(f"{name + ':':<8} {text}" for name, text in self._texts().items())

    def __repr__(self) -> str:
        return f"Rule({', '.join(f'{name}={text!r}' for name, text in self._texts().items())})"
