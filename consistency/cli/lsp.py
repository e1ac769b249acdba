"""`consistency lsp`."""

import logging
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from importlib.util import find_spec

from consistency.cli.options import add_rules
from consistency.errors import InputError

EXAMPLE = """\
  consistency lsp
  consistency lsp --base origin/develop"""


def add_arguments(parser: ArgumentParser) -> None:
    add_rules(parser)
    parser.add_argument("--base", metavar="REV", help="start at the merge base with this (default: the default branch)")
    parser.add_argument("--stdio", action="store_true", help=SUPPRESS)  # VS Code's client adds it


def run(options: Namespace) -> int:
    if not find_spec("pygls"):
        raise InputError(
            "`consistency lsp` needs pygls. Install consistency again with its extra `lsp`, "
            f"or run `{sys.executable} -m pip install pygls`."
        )
    from consistency.lsp.features import make_server

    server = make_server(options.rules, options.base)
    # A reply that cannot be written fails again below, and is then reported as for any command.
    logging.getLogger("pygls.protocol.json_rpc").addFilter(lambda record: record.msg != "Error sending data")
    with open(sys.stdout.fileno(), "wb", closefd=False) as replies:  # pygls closes what it is given
        server.start_io(sys.stdin.buffer, replies)
    return 0 if server.was_shut_down else 1  # as the protocol asks
