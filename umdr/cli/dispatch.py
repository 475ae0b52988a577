"""Schedule jobs with a policy, as they are released."""

import argparse

import umdr
from umdr.cli import common, planning


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments of `umdr dispatch`."""
    planning.add_planning_arguments(parser)
    parser.add_argument("--policy", default="pretrained", help="a name or a file (default: %(default)s)")
    parser.add_argument("--explain", metavar="JOB", help="show the decision that starts this job")
    common.add_run_options(parser)


def run(options: argparse.Namespace) -> None:
    """Dispatch the jobs, and report on the schedule."""
    instance = planning.instance_to_plan(options)
    why = options.explain and common.call(umdr.explain, options, instance=instance, job=options.explain)
    planning.report(common.call(umdr.dispatch, options, instance=instance), options)
    if why:
        print("", *map(common.plain, str(why).split("\n")), sep="\n")
