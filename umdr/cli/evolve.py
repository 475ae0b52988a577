"""Evolve a dispatching rule, compare it with the manual rules, and save it."""

import argparse
from pathlib import Path

import umdr
from umdr.cli import common, planning
from umdr.problem import Cases, mix_as_text
from umdr.problem.generators.history import split_history

_TRAINING_COUNT, _UNSEEN_COUNT, _RULES_SHOWN = 600, 1200, 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments of `umdr evolve`."""
    parser.add_argument("instances", nargs="?", help=f"one history of jobs, {planning.SOURCES}")
    parser.add_argument("--unseen", help="a file or folder to compare on (default: held back from the training)")
    common.add_criterion(parser)
    parser.add_argument("--time-limit", type=float, metavar="SECONDS", help="default: 30")
    parser.add_argument("--evaluations", type=int, help="stop after this many rules")
    parser.add_argument("--preset", choices=("default", "thesis", "surrogate"), default="default")
    parser.add_argument("--criteria", nargs="+", help="several criteria, for a front of rules")
    parser.add_argument("--method", choices=("nsga2", "nsga3", "moead", "had-moea"), help="for a front")
    parser.add_argument("--checkpoint", help="a file to save the search to, and to resume it from")
    parser.add_argument("-o", "--output", type=Path, help="default: rule.json, or rule-2.json if that exists")
    group = parser.add_argument_group("static conditions")
    group.add_argument("--look-ahead", type=common.reach, default=0, help="so many releases, or a share such as 0.2")
    group.add_argument("--static", action="store_true", help="use the terminals about future jobs")
    group.add_argument("--iterative", action="store_true", help="build each schedule again while it improves")
    group.add_argument("--rollout", type=common.reach, help="add rollout over so many releases, or a share")
    planning.add_reading_options(parser)
    common.add_timing(parser)
    common.add_run_options(parser)


def run(options: argparse.Namespace) -> None:
    """Evolve and save a rule or a front, and print how it does."""
    from umdr.policies.shop_model import model_of

    output = options.output or common.unused_path(Path("front.json" if options.criteria else "rule.json"))
    common.check_output(output, [*planning.inputs(options), options.checkpoint])
    train, unseen = _instances(options)
    mix = model_of(train).settled(options.criterion, [*train, *unseen])
    goal = ", ".join(options.criteria) if options.criteria else mix if isinstance(mix, str) else mix_as_text(mix)
    print(f"Evolving a rule for {goal} on {len(train):,} instance(s). Ctrl-C keeps the best so far.", flush=True)
    result = common.call(umdr.evolve, options, instances=train, criterion=options.criteria or mix)
    (result.front or result.policy).save(output)
    if result.front:
        _print_front(result.front, output)
        return
    last = result.history[-1]
    print(f"\nThe best of {last.evaluations:,} rules in {last.seconds:.0f} s (the lowest value wins):")
    print(f"{result.policy}\n")
    names = model_of(unseen).rules
    scores = umdr.evaluate([result.policy, *names], unseen, mix, options.seed, options.timing, options.workers)
    own_total, *totals = scores.mean(axis=1)
    manual = sorted(zip(totals, names, strict=True))
    best, leader = manual[0]
    rows = [("policy", goal, f"ratio to {leader}")]
    for total, name in (own_total, "evolved"), *manual[:_RULES_SHOWN]:
        rows.append((name, common.figure(total), f"{total / best:.3f}" if 0 < best < 1e300 else "-"))
    print(f"Means on {len(unseen):,} unseen instance(s), with {options.timing} timing, beside the best manual rules:")
    print(common.table(rows))
    print(f"\nSaved as {output}")


def _print_front(front: "umdr.search.Front", output: Path) -> None:
    ranked = sorted({*front.scores.argmin(axis=0).tolist(), front.policies.index(front.choose())})
    rows = [(f"rule {k}", *(f"{score:.4f}" for score in front.scores[k])) for k in ranked]
    print(f"\nA front of {len(front)} rules. The best on each criterion in training, and a compromise:")
    print(common.table([("", *front.criteria), *rows]))
    print(f"\nSaved as {output}, for umdr.search.Front.load")


def _instances(options: argparse.Namespace) -> tuple[Cases, Cases]:
    unseen = planning.read_all(options.unseen, options) if options.unseen else []
    if not options.instances:
        drawn = umdr.generate(_TRAINING_COUNT + (0 if unseen else _UNSEEN_COUNT), seed=options.seed)
        return drawn[:_TRAINING_COUNT], unseen or drawn[_TRAINING_COUNT:]
    given = planning.read_all(options.instances, options)
    if not isinstance(first := given[0], umdr.Instance):  # Each run has new jobs, so none need be held back.
        return given, planning.replications(unseen or given)
    if len(given) == 1:
        planning.describe(first)
        train, last = split_history(first, _TRAINING_COUNT, options.seed)
        print(f"Holding back the last {last.jobs:,} jobs, and cutting and resampling the others.")
        return train, unseen or [last]
    if unseen:
        return given, unseen
    if len(given) < 5:
        raise ValueError(f"{options.instances} has too few instances to hold some back; pass --unseen")
    return [instance for k, instance in enumerate(given) if k % 5 != 4], given[4::5]
