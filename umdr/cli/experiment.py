"""Run the methods × seeds × instance sets of a TOML file, and report on them."""

import argparse

import umdr
from umdr.cli import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments of `umdr experiment`."""
    parser.add_argument("path", metavar="FILE.toml")
    parser.add_argument("--data", help="the folder that its paths are relative to (default: its own)")
    parser.add_argument("-o", "--output", help="the folder for runs and report (default: FILE-results)")
    parser.add_argument("--workers", type=int, help="local processes (default: one a core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler")


def run(options: argparse.Namespace) -> None:
    """Perform the missing runs, and print the report."""
    result = common.call(umdr.search.experiment, options)
    print(result.report)
    print(f"Performed {result.performed:,} new run(s). The tables and box plots are in {result.folder}")
