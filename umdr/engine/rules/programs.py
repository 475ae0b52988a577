"""A rule, or several that vote, compiled for unrelated machines."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from umdr.engine.terminals.declaring import TERMINALS, Reach
from umdr.engine.terminals.loading import language_for, reach_of, rescaled
from umdr.expressions import ARITY, Expression, Formulas, Program, Section

# The positions of the results of `RuleCode.picking`. In a vote, each voter has the three from `MACHINE_VALUE` on,
# and the last is its weight.
TIME, WAIT, MACHINE_VALUE, JOB_VALUE, MEMORY = range(5)
WEIGHT, RESULTS_A_VOTER = MEMORY, 3


class RuleCode(NamedTuple):
    """What the kernels run.

    Attributes:
        picking: the program for all pairs, by which each job picks a machine.
        ranking: if `is_split`, the program for the job values. It runs only on the jobs that compete, and only on
            the machine that each picked. Otherwise `picking` gives those values too.
        voters: how many rules vote, or 0 for a single one.
        reach: which of the values of `picking` can change when a job starts.
    """

    picking: Program
    ranking: Program
    is_split: bool
    remembers: bool
    voters: int
    reach: int


class RuleProgram:
    """Compiles rules once for each set of constraints that they meet.

    Args:
        voters: one rule, or several with their `weights` in a vote.
        wakes: whether it decides again at a release under thesis timing. Under real timing every policy does.
    """

    def __init__(self, voters: Sequence[Formulas], wakes: bool, weights: Sequence[float] | None = None) -> None:
        self.voters, self.wakes, self.weights = voters, wakes, weights
        self._codes: dict[int, RuleCode] = {}

    @property
    def formulas(self) -> Formulas:
        """Those of a single rule."""
        return self.voters[0]

    def check(self) -> None:
        """Raise if a rule is not one for unrelated machines."""
        for rule in () if self._codes else self.voters:
            foreign = {token for token in set(rule.tokens) - ARITY.keys() - TERMINALS.keys() if isinstance(token, str)}
            if foreign or rule.batch > 1:
                raise ValueError(f"{rule.title} uses {min(foreign, default='batch')}, so it is for a job shop")

    @cached_property
    def plain(self) -> list[Formulas]:
        """The rules, with their scales written out in their expressions."""
        self.check()
        return list(map(without_scale, self.voters))

    def code_for(self, features: int) -> RuleCode:
        """For shops that have these constraints between them."""
        if features not in self._codes:
            self._codes[features] = self._compiled(features)
        return self._codes[features]

    def _compiled(self, features: int) -> RuleCode:
        language, rule = language_for(features), self.plain[0]
        picking = Section(language, [("pt",), ("MR",)])
        if self.weights is not None:
            for voter, weight in zip(self.plain, self.weights, strict=True):
                for expression in voter.machine, voter.job, (float(weight),):
                    picking.add(expression)
            program = picking.program()
            return RuleCode(program, program, False, False, len(self.plain), int(Reach.EVERYTHING))
        picking.add(rule.machine)
        further_values = picking.add(rule.job)
        if rule.remember:
            picking.add(rule.remember)
        # The job's expression stays in the first program if it comes almost free with the machine's.
        is_split = further_values > len(rule.job) // 4 and not rule.remember
        if is_split:
            picking = Section(language, [("pt",), ("MR",), rule.machine])
        program, reach = picking.program(), Reach.EVERYTHING if rule.remember else reach_of(picking)
        ranking = Section(language, [rule.job]).program() if is_split else program
        return RuleCode(program, ranking, is_split, bool(rule.remember), 0, int(reach))


def without_scale(rule: Formulas) -> Formulas:
    """The same rule, with its scale written out in its expressions."""
    if (scale := rule.scale) is None:
        return rule
    return rule.rewritten(lambda expression: rescaled(expression, *scale))._replace(scale=None)


@lru_cache(maxsize=1024)
def table_program(expressions: tuple[Expression, ...], features: int) -> Program:
    """A program with a result for each expression."""
    return Section(language_for(features), expressions).program()
