"""`consistency check`."""

from argparse import ArgumentParser, Namespace

from consistency.cli.options import add_change, add_fail_on, open_change
from consistency.cli.output import emit
from consistency.git.repository import Repository
from consistency.report.as_json import render_json
from consistency.review import review

EXAMPLE = """\
  consistency check --base origin/main
  consistency check client.py async_client.py"""


def add_arguments(parser: ArgumentParser) -> None:
    add_change(parser)
    parser.add_argument("--format", choices=("terminal", "json", "markdown", "sarif"), default="terminal")
    add_fail_on(parser)


def run(options: Namespace) -> int:
    with Repository(options.directory) as repository:
        result = review(*open_change(repository, options))
        emit(render_json(result.report))
    return result.report.exit_code(options.fail_on)
