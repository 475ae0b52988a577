"""A rule as Python source that needs only the standard library."""

import inspect
import re
import textwrap

from umdr.engine import LANGUAGE, TERMINALS, Scope
from umdr.expressions import FUNCTIONS, Formulas, Load, Token, arithmetic, fold

_NAMES = {"/": "divide", "min": "smaller", "max": "larger"}
_DUE_DATES = """

    def has_due(job):
        return job.get("due") is not None and job["due"] < math.inf

    @functools.cache
    def time_allowed():
        dates = [k["due"] for k in released if has_due(k)]
        span = max([now, *dates]) - min(k["release"] for k in released)
        return far_beyond(max(span, *(max(times(k)) for k in released))) if dates else 0.0

    def due(job):
        return job["due"] if has_due(job) else job["release"] + time_allowed()"""
_TEMPLATE = '''import functools
import math


def choose(now, jobs, free, released):
    """The position in `jobs` and the machine to start now, or None to wait. Call it again after each start.

    jobs: the waiting jobs in release order, as dicts of "times" (a list by machine, with math.inf where it may
        not run), "release" and "weight"; also "due", and "setup" and "pause" by machine, if any.{further}
    free: when each machine is free.
    released: all jobs released so far, in order, as the same dicts.
    """
{helpers}

    def options(job):
        return [i for i, time in enumerate(job["times"]) if time < math.inf]

    def times(job):
        return [job["times"][i] for i in options(job)]

    def fastest(job):
        return min(options(job), key=lambda i: job["times"][i]){due_dates}

    def job_value(job, i):
        return {job}

    def machine_value(job, i):
        return {machine}

    wait = [max(time - now, 0.0) for time in free]
{shared}
    picks = [min(options(job), key=lambda i: rankable(machine_value(job, i))) for job in jobs]
    pairs = [(position, i) for position, i in enumerate(picks) if wait[i] == 0]
    return min(pairs, key=lambda pair: rankable(job_value(jobs[pair[0]], pair[1])), default=None)
'''


def source_of(rule: Formulas) -> str:
    """The text of a module with the function `choose`."""
    used: set[str] = set()
    shared = {name: own.python for name, own in TERMINALS.items() if own.python and own.scope == Scope.SHOP}

    def leaf(token: Token) -> str:
        if not isinstance(token, str):
            return repr(token)
        if not isinstance(meaning := LANGUAGE.terminals[token], Load):
            return fold(meaning, leaf, _call)
        used.add(token)
        return token if token in shared else TERMINALS[token].python or f'job["{token}"][i]'

    parts = {"job": fold(rule.job, leaf, _call), "machine": fold(rule.machine, leaf, _call)}
    parts["shared"] = "\n".join(f"    {name} = {code}" for name, code in shared.items() if name in used)
    further = ", ".join(f'"{name}"' for name in sorted(used) if not TERMINALS[name].python)
    parts["due_dates"] = _DUE_DATES if any("due" in TERMINALS[name].python for name in used) else ""
    needed = {"rankable", "total", *re.findall(r"\w+(?=\()", " ".join(parts.values()))}
    helpers = [inspect.getsource(own) for name, own in vars(arithmetic).items() if name in needed]
    return _TEMPLATE.format(
        helpers=textwrap.indent("\n" + "\n".join(helpers), "    ").rstrip(),
        further=f"\n        This rule also reads these terminals, as lists by machine: {further}." * bool(further),
        **parts,
    )


def _call(name: str, operands: list[str]) -> str:
    if name in ("+", "-", "*"):
        return f"({operands[0]} {name} {operands[1]})"
    if FUNCTIONS[name].across:
        return f"{name}([{operands[0]} for i in options(job)]{', options(job).index(i)' * (name == 'rank')})"
    return f"(0.0 - {operands[0]})" if name == "neg" else f"{_NAMES.get(name, name)}({', '.join(operands)})"
