"""The entry point. Commands import the engine only when they run, so that `--help` is quick."""

import argparse
import sys
from collections.abc import Sequence

from umdr.cli import compare, evolve


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="umdr", description="Schedule jobs on unrelated parallel machines.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (evolve, compare):
        command = commands.add_parser(
            module.__name__.rpartition(".")[2], help=module.__doc__, description=module.__doc__
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    try:
        options.run(options)
    except (ValueError, OSError, ImportError) as error:
        print(f"umdr: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
