from random import Random

import pytest

from tests.helpers import PRIMITIVES
from umdr.expressions.language import subtree_end
from umdr.search.gp.breeding import Breeder
from umdr.search.gp.crossover import CROSSOVERS
from umdr.search.gp.mutation import MUTATIONS
from umdr.search.gp.steady_state import steady_state
from umdr.search.gp.trees import height


@pytest.mark.parametrize("operator", [*CROSSOVERS, *MUTATIONS])
def test_operators_make_new_whole_trees_within_the_depth_limit(operator):
    rng, changed = Random(0), 0
    for _ in range(500):
        mother, father = PRIMITIVES.ramped(rng), PRIMITIVES.ramped(rng)
        others = (father, PRIMITIVES.max_depth) if operator in CROSSOVERS else (PRIMITIVES,)
        child = operator(mother, *others, rng)
        assert subtree_end(child, 0) == len(child)
        assert height(child) <= PRIMITIVES.max_depth
        changed += child != mother
    assert changed > 10


def test_the_search_solves_a_problem_that_is_not_about_scheduling():
    def fitness(genomes):
        return [abs(5 - tree.count("pt")) for (tree,) in genomes]

    *_, (spent, _, best) = steady_state(Breeder((PRIMITIVES,)), fitness, 100, 4000, Random(0))
    assert (spent, best) == (4000, 0)
