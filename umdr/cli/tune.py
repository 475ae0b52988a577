"""Tune a rule's parameters or a search's settings with Optuna."""

import argparse
from pathlib import Path

import umdr
from umdr.cli import common, planning

_GENERATED_COUNT = 1200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments of `umdr tune`."""
    parser.add_argument("space", help="a rule's name or file, or gp, ensemble, selector, look-ahead or rollout")
    parser.add_argument("instances", nargs="?", help=planning.SOURCES)
    common.add_criterion(parser)
    parser.add_argument("--criteria", nargs="+", help="several criteria, for a front")
    parser.add_argument("--trials", type=int, help="in all, with those of earlier runs (default: 50)")
    parser.add_argument("--time-limit", type=float, metavar="SECONDS")
    parser.add_argument("--evaluations", type=int, help="for each trial of gp or ensemble")
    parser.add_argument("--storage", help="a journal file or database URL, to share the study and resume it")
    parser.add_argument("--processes", type=int, default=1, help="how many work on that storage (default: 1)")
    parser.add_argument("--base", help="the policy for look-ahead or rollout")
    parser.add_argument("--pool", nargs="+", help="the policies for ensemble or selector")
    parser.add_argument("-o", "--output", type=Path, help="default: tuned.json, or tuned-2.json if that exists")
    planning.add_reading_options(parser)
    common.add_run_options(parser)


def run(options: argparse.Namespace) -> None:
    """Run the study, and save its best policy or its front."""
    from umdr.search.tuning.storage import Storage

    output, study = options.output or common.unused_path(Path("tuned.json")), Storage(options.storage).file
    if output.resolve() == study:  # It may not exist yet.
        raise ValueError(f"{output} is the storage; choose another output")
    common.check_output(output, [*planning.inputs(options), options.space, study, options.base, *(options.pool or ())])
    cases = planning.cases_to_score(options, _GENERATED_COUNT)
    result = common.call(umdr.search.tune, options, instances=cases, criterion=options.criteria or options.criterion)
    (result.front or result.policy).save(output)
    print(f"After {len(result.study.trials):,} trials: {result.front or result.parameters}")
    print(f"Saved as {output}")
