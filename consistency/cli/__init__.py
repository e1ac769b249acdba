"""The command line: the one place that prints and turns failures into exit codes.

A command is a module with `EXAMPLE`, `add_arguments(parser)` and `run(options) -> int`. Only the chosen one loads.
"""

import errno
import gc
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from consistency import __version__
from consistency.cli.output import complain, discard
from consistency.errors import InputError

COMMANDS = {
    "check": "Report what a change did to one sibling and not to the others.",
    "fix": "Port those changes into the work tree, or print them as a patch.",
    "github": "Check a pull request and keep its comment true. The Action runs this.",
    "audit": "Show the differences that stand today, with no change in view.",
    "init": "Find the repository's sibling groups and write rules.yaml.",
    "rules": "Validate the rules file and show what it means.",
    "replay": "Show what the rules would have said on past commits.",
    "siblings": "Show the counterparts of a file or function, and how they differ.",
    "lsp": "Report and port in an editor, as a language server on stdin and stdout.",
}
COLLECT_AFTER = 1_000_000  # allocations; syntax trees are many small objects that live to the end
RECURSION_LIMIT = 10_000  # long chains of operators make deep trees
WRITE_FAILURES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF, errno.EAGAIN)


def run() -> NoReturn:
    gc.set_threshold(COLLECT_AFTER)
    code = main()
    gc.freeze()  # or the collector would take every syntax tree apart on exit, for a third of the run's time
    sys.exit(code)


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
    try:
        return _run_command(arguments)
    except InputError as error:
        complain(str(error))
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        discard(sys.stdout)
        return 2
    except Exception as error:
        if isinstance(error, OSError) and error.errno in WRITE_FAILURES:
            discard(sys.stdout)
            complain(f"Cannot write {error.filename or 'the output'}: {error.strerror}. Make room, or write elsewhere.")
            return 2
        import traceback

        complain(f"{traceback.format_exc()}This is a bug in consistency {__version__}. Please report it.")
        return 3


def _run_command(arguments: Sequence[str]) -> int:
    if sys.stdout is None:
        raise InputError("Cannot write the output: stdout is closed.")
    parser, commands = _parsers()
    if not arguments:
        complain(parser.format_help().rstrip())
        return 2
    try:
        name = parser.parse_known_args(arguments)[0].command
        module, command = import_module(f"consistency.cli.{name}"), commands[name]
        command.epilog = f"example:\n{module.EXAMPLE}"
        command.add_argument("-h", "--help", action="help", help="show this help message and exit")
        module.add_arguments(command)
        code: int = module.run(parser.parse_args(arguments))
        return code
    finally:
        sys.stdout.flush()  # also after `--help`; on exit it would be too late to report a failure


def _parsers() -> tuple[ArgumentParser, dict[str, ArgumentParser]]:
    """The program's, and an empty one for each command."""
    parser = ArgumentParser(
        prog="consistency",
        description="Keeps sibling source files in step.",
        epilog="`consistency COMMAND --help` gives a command's options and an example.",
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"consistency {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command", required=True)
    for name, job in COMMANDS.items():
        commands.add_parser(name, help=job, description=job, add_help=False, formatter_class=parser.formatter_class)
    return parser, commands.choices
