"""Reading a planner's files, and reporting on a schedule."""

import argparse
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

import umdr
from umdr.cli import common
from umdr.problem import CRITERIA, PAST, Cases, described, mix_as_text, mix_of, shaped
from umdr.problem.calendar import instant, unambiguous, zone_of


def _role_and_title(text: str) -> tuple[str, str]:
    role, _, title = text.partition("=")
    if not title:
        raise argparse.ArgumentTypeError(f"expected ROLE=TITLE, such as due=Termin, not {text!r}")
    return role, title


_COLUMNS = {"nargs": "+", "metavar": "COLUMN"}
_ROLES = {"nargs": "+", "action": "extend", "type": _role_and_title, "metavar": "ROLE=TITLE"}
_OPTIONS: dict[str, dict[str, Any]] = {
    "machines": {**_COLUMNS, "help": "the machines' columns; or, beside one column of times, their names"},
    "columns": {**_ROLES, "help": "which column is which, such as job=Auftrag due=Termin"},
    "ignore": {**_COLUMNS, "action": "extend", "help": "columns to only carry along, and sheets not to read"},
    "unit": {"help": "what plain numbers are in, such as minutes; dates need it"},
    "clock": {"help": "the time or date from which to plan, or now (default: the earliest release)"},
    "time_zone": {"metavar": "ZONE", "help": "that of the dates, such as Europe/Berlin (default: this computer's)"},
    "zeros": {"choices": ("forbidden", "instant"), "help": "what a time of 0 means"},
    "dates": {"choices": ("day-first", "month-first"), "help": "where the dates leave it open"},
    "decimal": {"choices": (".", ","), "metavar": "MARK", "help": "where the numbers leave it open"},
    "sheet": {"help": "the sheet with the jobs"},
    "setups": {"metavar": "FILE", "help": "a table of set-up times"},
    "downtime": {"metavar": "FILE", "help": "a table of machine, start and end"},
    "state": {"metavar": "FILE", "help": "a table of machine, ready and family"},
    "utilisation": {"type": float, "help": "of a job shop's busiest group, such as 0.9"},
    "mix": {"type": float, "nargs": "+", "metavar": "SHARE", "help": "of a job shop's routes"},
    "jobs": {"type": int, "help": "how many a job shop's run has (default: 2500)"},
    "warmup": {"type": int, "help": "how many of those do not count (default: 500)"},
    "format": {"help": "default: found from the file"},
}
SOURCES = "a file, a folder, or 'jobshop' (default: generated instances)"
_MOST_LATE_SHOWN, _SECONDS_FOR_RULES = 15, 5.0


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """The options of `umdr.read`."""
    group = parser.add_argument_group("reading the input")
    for name, settings in _OPTIONS.items():
        group.add_argument(f"--{name.replace('_', '-')}", **settings)


def read_all(path: str, options: argparse.Namespace) -> Cases:
    """Those in a file or a folder, or else the standard shop that the word stands for."""
    from umdr.policies.shop_model import standard_shop

    given = {name: value for name in _OPTIONS if (value := getattr(options, name)) is not None}
    if pairs := options.columns:
        given["columns"] = {role: [title for own, title in pairs if own == role] for role, _ in pairs}
    if Path(path).exists() or not (make := standard_shop(path)):
        return umdr.read_all(path, **given)
    if foreign := given.keys() - {"utilisation", "jobs", "warmup"}:
        raise ValueError(f"the classic job shop does not take the option {min(foreign)}")
    return [make(**given)]


def cases_to_score(options: argparse.Namespace, count: int) -> Cases:
    """Those that the options name, or else `count` generated instances."""
    from umdr.policies.shop_model import model_of

    cases = read_all(options.instances, options) if options.instances else umdr.generate(count, options.seed)
    return replications(cases) if model_of(cases).is_random else cases


def replications(shops: Cases) -> Cases:
    """Enough runs of each shop with random arrivals for a steady mean."""
    return [shop for shop in shops for _ in range(min(max(100_000 // shop.jobs, 3), 40))]


def inputs(options: argparse.Namespace) -> list[str | None]:
    """The files that the command reads, which no output may replace."""
    return [getattr(options, name, None) for name in ("instances", "unseen", "policy", "setups", "downtime", "state")]


def describe(instance: "umdr.Instance") -> None:
    """Print how the table was understood."""
    extras = f", with {described(instance.features)}" if instance.features else ""
    print(f"Read {instance.jobs:,} jobs{extras}.")
    notes = [f"Carried along as text: {', '.join(instance.notes)}"] if instance.notes else []
    for line in f"Machines: {', '.join(instance.names()['machine_names'])}", *notes, *instance.source.remarks:
        print(common.plain(line))


def add_planning_arguments(parser: argparse.ArgumentParser) -> None:
    """What `solve` and `dispatch` share."""
    parser.add_argument("instances", metavar="FILE", help="a table of jobs: CSV, TSV, xlsx, ods, xls or JSON")
    about = "CSV, xlsx, JSON, an HTML report, PNG, SVG or PDF; may be repeated"
    parser.add_argument("-o", "--output", type=Path, action="append", default=[], help=about)
    common.add_criterion(parser)
    add_reading_options(parser)


def instance_to_plan(options: argparse.Namespace) -> "umdr.Instance":
    """Read and describe it, after checking that the outputs can be written."""
    from umdr.files.writing import suffix_of

    for output in options.output:
        common.check_output(output, inputs(options))
        suffix_of(output)
    instance, *others = read_all(options.instances, options)
    if not isinstance(instance, umdr.Instance):
        raise ValueError(f"{options.instances} is a job shop with random arrivals; use umdr compare or umdr evolve")
    if others:
        raise ValueError(f"{options.instances} holds {len(others) + 1} instances, not one")
    beginning = _beginning(instance)
    describe(instance)
    print(f"The plan begins at {beginning}.")
    return instance


def _beginning(instance: "umdr.Instance") -> str:
    """When the plan begins. An old release is no reason to plan in the past."""
    moment = instance.moment(instance.clock)
    if not isinstance(moment, datetime):
        return f"time {common.figure(moment)}"
    zone = zone_of(instance.time_zone) if instance.time_zone else moment.tzinfo
    is_guessed, text = instance.source.begins_at_release, common.figure(moment)
    question = "When does the plan begin? Give the option clock now, or a date and time"
    if is_guessed and moment.date() < datetime.now(zone).date():
        raise ValueError(f"the earliest release, {text}, is before today. {question}")
    if is_guessed and instance.source.lacks_release and instant(moment, instance.time_zone) > datetime.now(UTC):
        raise ValueError(f"some jobs have no release, and the earliest of the others is {text}. {question}")
    return f"{text} ({zone})" if zone else text


def _shown(moment: date | float, zone: str | None) -> str:
    """With its offset, in the hour that the clocks show twice."""
    exact = unambiguous(moment, zone)
    return common.figure(moment) if exact is moment else f"{exact:%Y-%m-%d %H:%M%z}"


def report(schedule: "umdr.Schedule", options: argparse.Namespace) -> None:
    """Write the outputs, and print the criteria, the late jobs and the gain."""
    for output in options.output:
        umdr.write(schedule, output)
    unit = schedule.instance.unit
    print(f"\nCriteria (times in {unit}):" if unit else "\nCriteria:")
    values = schedule.criteria()
    print(common.table([(f"  {name:6} {CRITERIA[name].meaning}", common.figure(values[name])) for name in values]))
    _print_late_jobs(schedule)
    _print_gain(schedule, options)
    written = ", ".join(map(str, options.output))
    print(f"Wrote {written}" if written else "Add --output FILE to save the schedule.")


def _print_late_jobs(schedule: "umdr.Schedule") -> None:
    instance = schedule.instance
    if instance.due is None:
        return
    jobs, machines, _ = instance.names().values()
    tardiness = shaped(PAST, schedule.end, instance.due)
    late = (-tardiness).argsort(kind="stable")[: (tardiness > 0).sum()]
    cut = f"; the {_MOST_LATE_SHOWN} latest:" if len(late) > _MOST_LATE_SHOWN else ""
    print(f"\nLate jobs: {len(late):,} of {instance.jobs:,}{cut}")
    rows = [("  job", "machine", "end", "due", "tardiness")]
    for job in late[:_MOST_LATE_SHOWN]:
        end = _shown(instance.moment(schedule.end[job]), instance.time_zone)
        due = _shown(instance.due_moment(instance.due[job]), instance.time_zone)
        rows.append((f"  {jobs[job]}", machines[schedule.machine[job]], end, due, common.figure(tardiness[job])))
    if len(late):
        print(common.table(rows))


def _print_gain(schedule: "umdr.Schedule", options: argparse.Namespace) -> None:
    from umdr.policies.rules.baseline import PROMISING_FIRST, best_manual_rule

    instance = schedule.instance.as_estimated() if schedule.seed is None else schedule.instance  # As it was made.
    best = best_manual_rule(instance, options.criterion, options.seed, _SECONDS_FOR_RULES)
    if not best.tried:
        print(f"\nNo manual rule finished in {_SECONDS_FOR_RULES:g} s, so there is none to compare with.")
        return
    among = f" of the {best.tried} that finished in time" if best.tried < len(PROMISING_FIRST) else ""
    goal, own = mix_as_text(mix_of(options.criterion, [instance])), schedule.score(options.criterion)
    print(f"\nGain: {goal} is {_verdict(own, best.score)} with the best manual rule{among}, {best.title}.")


def _verdict(own: float, rival: float) -> str:
    if not rival:
        return "worse than" if own > 0 else "the same as"
    gain = 1 - own / rival
    if abs(gain) < 1e-9:
        return "the same as"
    return f"{gain:.1%} better than" if gain > 0 else f"{-gain:.1%} worse than"
