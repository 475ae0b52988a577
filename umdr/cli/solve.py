"""Find the best schedule for jobs that are all known."""

import argparse

import umdr
from umdr.cli import common, planning


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments of `umdr solve`."""
    planning.add_planning_arguments(parser)
    parser.add_argument("--time-limit", type=float, metavar="SECONDS", help="default: 2, or 10 for exact")
    parser.add_argument("--evaluations", type=int, help="stop after this many moves")
    parser.add_argument("--method", choices=("anneal", "ga", "ga-float", "exact"), default="anneal")
    common.add_run_options(parser)


def run(options: argparse.Namespace) -> None:
    """Solve the instance, and report on the schedule."""
    result = common.call(umdr.solve, options, instance=planning.instance_to_plan(options))
    if result.optimal:
        print("The schedule is optimal.")
    else:
        print(f"No schedule can be below {common.figure(result.bound)}; this one has {common.figure(result.value)}.")
    planning.report(result.schedule, options)
