"""The rule language of the job shop: its terminals, their values, and the rules that it takes."""

from functools import lru_cache

import numpy as np

from umdr.expressions import ARITY, Expression, Formulas, Instruction, Language, Load, Program, parse
from umdr.expressions.interpreter import execute, register_size
from umdr.jit import inline, item
from umdr.jit.vectors import LANES, gather, indices, splat, store
from umdr.jobshop.floor import Floor, Lot, Run
from umdr.jobshop.flow import setup_for, waiting_lot
from umdr.support import Floats

_FIELD, _SINCE, _UNTIL, _WINQ, _TWINQ, _SETUP, _BATCH, _SBAR, _PBAR = range(9)
_LOADS = {
    "PT": (_FIELD, "time"),
    "NPT": (_FIELD, "next_time"),
    "OPS": (_FIELD, "steps_left"),
    "RPT": (_FIELD, "remaining"),
    "WINQ": (_WINQ, "time"),
    "TIQ": (_SINCE, "queued_at"),
    "TIS": (_SINCE, "release"),
    "TTD": (_UNTIL, "due"),
    "W": (_FIELD, "weight"),
    "SETUP": (_SETUP, "time"),
    "BATCH": (_BATCH, "time"),
    "ODD": (_UNTIL, "step_due"),
    "SBAR": (_SBAR, "time"),
    "PBAR": (_PBAR, "time"),
    "TWINQ": (_TWINQ, "time"),
}
LOADED = {name: Load(source, Lot.word(field), False) for name, (source, field) in _LOADS.items()}
LANGUAGE = Language({**LOADED, "SLACK": ("-", "TTD", "RPT")}, eligibility="PT")

_SOONEST_END = (("+", "MR", "pt"), ("ct",))
# The manual rules of unrelated machines that have a form here too.
_OWN_FORMS = {"EDD": "TTD", "ATCS": "pos(ODD - PT) / ({k1} * PBAR) + SETUP / ({k2} * SBAR) - log(W / max(PT, 1e-6))"}


@lru_cache(maxsize=4096)
def expression_of(rule: Formulas) -> Expression:
    """What ranks the jobs in a queue. A rule that is for unrelated machines raises a `ValueError`."""
    if rule.name in _OWN_FORMS:
        return parse(_OWN_FORMS[rule.name].format(**dict(rule.parameters)), LANGUAGE.terminals)
    if foreign := {own for own in rule.job if isinstance(own, str)} - ARITY.keys() - LANGUAGE.terminals.keys():
        raise ValueError(f"{rule.title} reads {min(foreign)}; a job shop has {', '.join(LANGUAGE.terminals)}")
    has_machine = rule.machine not in _SOONEST_END and not rule.is_single
    for name, is_set in ("machine", has_machine), ("remember", rule.remember), ("scale", rule.scale):
        if is_set:
            raise ValueError(f"{rule.title} sets {name}, which is for unrelated machines; leave it out in a job shop")
    return rule.job


@inline
def _load(floor: Floor, run: Run, step: Instruction, registers: Floats, count: int, width: int) -> None:
    out, source, queue, now = step.out * register_size(width, 1), step.source, floor.queue[run.group], splat(run.clock)
    if source <= _UNTIL:
        for x in range(0, width, LANES):
            value = gather(floor.lot, indices(queue, x), 0, step.key)
            store(registers, out + x, value if source == _FIELD else now - value if source == _SINCE else value - now)
        return
    total = 0.0
    store(registers, out + width - LANES, splat(1.0))  # Stray values in the padding could be slow to compute on.
    for x in range(count):
        lot = waiting_lot(floor, run, x)
        if source <= _TWINQ:
            group = item(floor.group, lot.next_group)
            value = group.queued_work + (group.ends - group.running * run.clock)
            if source == _WINQ and group.machines > 1:
                value /= group.machines
        elif source == _BATCH:
            value = float(item(floor.family, lot.family)) if lot.family else 1.0
        else:
            value = lot.time if source == _PBAR else setup_for(floor, run, lot)
        registers[np.uint64(out + x)], total = value, total + value
    for x in range(0, width if source >= _SBAR else 0, LANES):
        store(registers, out + x, splat(total / count))


@inline
def evaluate(floor: Floor, run: Run, program: Program, registers: Floats, count: int, width: int) -> None:
    """Run a program on the queue at the decision."""
    for at in range(program.first_step):
        _load(floor, run, item(program.code, at), registers, count, width)
    execute(program, registers, width, 1)
