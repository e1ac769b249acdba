"""`consistency rules`."""

from argparse import ArgumentParser, Namespace

from consistency.cli.options import add_fail_on, add_head, add_repository, add_rules
from consistency.cli.output import complain, emit
from consistency.cli.progress import progress
from consistency.git.comparison import open_tree
from consistency.git.repository import Repository
from consistency.report.as_json import json_text
from consistency.rules.load import load_rules
from consistency.rules.schema import SCHEMA

EXAMPLE = """\
  consistency rules
  consistency rules --fail-on warning
  consistency rules --schema > rules.schema.json"""


def add_arguments(parser: ArgumentParser) -> None:
    add_repository(parser)
    add_rules(parser)
    add_head(parser)
    parser.add_argument("--format", choices=("terminal", "json"), default="terminal")
    parser.add_argument("--all", action="store_true", help="in the terminal, give every list in full")
    parser.add_argument("--schema", action="store_true", help="print the JSON Schema of rules files, for editors")
    add_fail_on(parser)


def run(options: Namespace) -> int:
    if options.schema:
        emit(json_text(SCHEMA))
        return 0

    from consistency.explain.meaning import explain
    from consistency.outline.project import Project

    with Repository(options.directory) as repository, progress() as track:
        tree = open_tree(repository, options.head, options.staged)
        meaning = explain(Project(tree), load_rules(options.rules, tree), track)
    if options.format == "json":
        from consistency.report.rules_json import render_rules_json

        emit(render_rules_json(meaning))
    else:
        from consistency.report.rules_terminal import print_meaning

        print_meaning(meaning, everything=options.all)
    for path, reason in meaning.skipped:
        complain(f"{path} was not read: {reason}")
    return 2 if meaning.skipped else int(bool(meaning.idle) and options.fail_on == "warning")
