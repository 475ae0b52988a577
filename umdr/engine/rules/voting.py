"""Several rules that vote: Algorithm 2 of the thesis."""

from umdr.engine.rules.picking import Turn, pick_machines
from umdr.engine.rules.programs import JOB_VALUE, MACHINE_VALUE, RESULTS_A_VOTER, WAIT, WEIGHT, RuleCode
from umdr.engine.state import Shop
from umdr.engine.terminals.block import Block
from umdr.expressions import Program
from umdr.expressions.interpreter import ranked, register_size, result_of, value_of, width_of
from umdr.jit import Records, inline, item, routine
from umdr.jit.vectors import LANES, load, splat, store, where
from umdr.support import Floats


@inline
def _elect_machines(program: Program, voters: int, registers: Floats, width: int, span: int) -> int:
    """Returns where the machine with the most votes is, for each row. A tie goes to the earliest voter's."""
    size, zero = register_size(width, span), splat(0.0)
    picks = program.registers * size  # A spare register for each voter, and one for the winners.
    for x in range(0, width, LANES):
        for voter in range(voters):
            pick, _ = pick_machines(program, MACHINE_VALUE + RESULTS_A_VOTER * voter, WAIT, registers, x, width, span)
            store(registers, picks + voter * size + x, pick)
        most, winner = splat(-1.0), zero
        for voter in range(voters):
            pick, votes = load(registers, picks + voter * size + x), zero
            for other in range(voters):
                weight = load(registers, result_of(program, WEIGHT + RESULTS_A_VOTER * other).out * size + x)
                votes = where(load(registers, picks + other * size + x) == pick, votes + weight, votes)
            winner, most = where(most < votes, pick, winner), where(most < votes, votes, most)
        store(registers, picks + voters * size + x, winner)
    return picks + voters * size


@routine
def vote(shops: Records[Shop], turns: Records[Turn], rule: RuleCode, block: Block, count: int, span: int) -> None:
    """Jobs whose machine is busy drop out, and a challenger needs a strict majority."""
    program, voters, registers, width, holder = rule.picking, rule.voters, block.registers, width_of(count), 0
    winners = _elect_machines(program, voters, registers, width, span)
    for x in range(count):
        turn, pick = item(turns, item(block.shop, x)), int(item(registers, winners + x))
        if value_of(result_of(program, WAIT), registers, x, pick, width, span) > 0:
            continue
        lead = 0.0
        for voter in range(voters if turn.job >= 0 else 0):
            values = result_of(program, JOB_VALUE + RESULTS_A_VOTER * voter)
            own = ranked(value_of(values, registers, x, pick, width, span))
            held = ranked(value_of(values, registers, holder, turn.machine, width, span))
            weight = value_of(result_of(program, WEIGHT + RESULTS_A_VOTER * voter), registers, x, 0, width, span)
            lead += weight if own < held else -weight
        if lead > 0 or turn.job < 0:
            turn.job, turn.machine, holder = item(block.job, x) - item(shops, item(block.shop, x)).at.job, pick, x
