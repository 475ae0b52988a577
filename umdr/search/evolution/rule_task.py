"""Between GP's genomes and dispatching rules, for any shop model."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain

from umdr.expressions import Expression, Formulas, Language, Token, parse
from umdr.policies import Policy, Rule
from umdr.policies.shop_model import model_of
from umdr.problem import Cases
from umdr.search.evolution.conditions import Settings
from umdr.search.evolution.goals import Goal, fitness_scores
from umdr.search.gp.task import Task
from umdr.search.gp.trees import Genome
from umdr.support import Floats, Ints

# How many decisions show how a rule behaves, and the most jobs in one.
SITUATIONS, MOST_JOBS = 100, 20


class RuleTask(Task):
    """A genome is a rule's job tree and, where it has its own, its machine tree.

    Each shop model has a subclass with its `language`, which is made from the cases and the settings.
    """

    language: Language
    instances: Cases
    scale: tuple[float, float] | None = None

    def __init__(self, settings: Settings) -> None:
        self.settings, goal, given = settings, settings.criterion, settings.terminals
        self.criteria = [str(name).lower() for name in goal] if isinstance(goal, list | tuple) else []
        if isinstance(goal, list | tuple) and not 2 <= len(set(self.criteria)) == len(goal):
            raise ValueError(f"a front needs two or more different criteria, not {goal!r}")
        texts = list(given.values()) if isinstance(given, Mapping) else [given] if isinstance(given, str) else given
        # A user's terminal is one node to GP, and is written out in the rule.
        self.own_terminals: dict[Token, Expression] = {text: parse(text, self.language.terminals) for text in texts}
        self.terminals = {*self.language.terminals, *self.own_terminals}
        self.rule = lru_cache(20_000)(self._rule)  # A rule keeps its compiled code. None is made before resuming.

    @property
    def goal(self) -> Goal:
        """With the default criterion settled, since other instances could have another."""
        criterion = self.criteria[0] if self.criteria else self.settings.criterion
        criterion = criterion or model_of(self.instances).settled(None, self.instances)
        return Goal(criterion, self.settings.timing, self.settings.fitness, self.criteria)

    def _written_out(self, tree: Expression) -> Expression:
        tokens = chain.from_iterable(self.own_terminals.get(token, (token,)) for token in tree)
        return tuple(self.renamed.get(token, token) for token in tokens)

    def _rule(self, genome: Genome) -> Rule:
        trees = tuple(map(self._written_out, genome)) if self.own_terminals or self.renamed else genome
        return Rule.of(Formulas.of(trees[0], trees[1] if len(trees) > 1 else (), self.scale))

    def policy(self, genome: Genome) -> Policy:
        """As it is scored."""
        return self.settings.conditions.trained(self.rule(genome))

    def result(self, genome: Genome) -> Policy:
        """As it is handed to the user."""
        rule = self.rule(genome)
        return self.settings.conditions.finished(rule if self.settings.preset == "thesis" else rule.simplified())

    def _scores(self, genomes: Sequence[Genome], cases: Ints, simple: bool) -> Floats:
        policies, fitness = list(map(self.policy, genomes)), self.settings.fitness
        if fitness is None:
            return self._simulated(policies, cases, simple)
        own = [self.instances[case % len(self.instances)] for case in cases.tolist()]
        return fitness_scores(fitness, policies, own, len(self.criteria))

    @abstractmethod
    def _simulated(self, policies: list[Policy], cases: Ints, simple: bool) -> Floats: ...
