"""The command line: the one place that prints and turns failures into exit codes.

A command is a module with `EXAMPLE`, `add_arguments(parser)` and `run(options) -> int`. Only the chosen one loads.
"""

import argparse
import errno
import gc
import sys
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
    sys.exit(main())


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
    if not arguments:
        complain(_parser("").format_help().rstrip())
        return 2
    try:
        options = _parser(arguments[0]).parse_args(arguments)
        code: int = options.run(options)
        return code
    finally:
        sys.stdout.flush()  # also after `--help`; on exit it would be too late to report a failure


def _parser(chosen: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="consistency",
        description="Keeps sibling source files in step.",
        epilog="`consistency COMMAND --help` gives a command's options and an example.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"consistency {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, job in COMMANDS.items():
        if name == chosen:
            module = import_module(f"consistency.cli.{name}")
            command = commands.add_parser(
                name,
                description=job,
                epilog=f"example:\n{module.EXAMPLE}",
                formatter_class=argparse.RawDescriptionHelpFormatter,
            )
            module.add_arguments(command)
            command.set_defaults(run=module.run)
        elif chosen not in COMMANDS:
            commands.add_parser(name, help=job)
    return parser
