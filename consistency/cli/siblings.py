"""`consistency siblings`."""

import re
from argparse import ArgumentParser, Namespace

from consistency.cli.options import add_head, add_repository, add_rules
from consistency.cli.output import complain, emit
from consistency.errors import InputError, did_you_mean
from consistency.explain.siblings import Sibling, find_siblings
from consistency.git.comparison import open_tree
from consistency.git.repository import Repository
from consistency.outline.module import Module, Scope
from consistency.outline.parse import TOO_DEEP
from consistency.outline.project import Project
from consistency.report.siblings import render_siblings_json, sibling_lines
from consistency.rules.groups import groups_in_tree
from consistency.rules.load import load_rules
from consistency.rules.patterns import is_python

EXAMPLE = """\
  consistency siblings client.py
  consistency siblings client.py:120
  consistency siblings client.py::Client.send --format json"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("place", metavar="PATH[:LINE|::NAME]", help="a file, or a function or class in it")
    add_repository(parser)
    add_rules(parser)
    add_head(parser)
    parser.add_argument("--format", choices=("terminal", "json"), default="terminal")
    parser.add_argument("--all", action="store_true", help="in the terminal, list differences for a file or class too")


def run(options: Namespace) -> int:
    try:
        return _show(options)
    except RecursionError:
        raise InputError(f"`{options.place}` or a sibling {TOO_DEEP}.") from None


def _show(options: Namespace) -> int:
    # Linters print a column after the line, and pytest puts `::` between all names.
    name, line, symbol, _ = re.split(r"(?::(\d{1,9})(?::\d+)?:?|::(.+))?\Z", options.place, maxsplit=1)
    symbol = symbol and symbol.replace("::", ".")
    with Repository(options.directory) as repository:
        project = Project(open_tree(repository, options.head, options.staged))
        path = project.tree.resolve(repository.path_of(name, options.directory))
        if path not in project.tree:
            raise InputError(f"`{name}` is not a file of the repository.{did_you_mean(path, project.tree.entries)}")
        rules = load_rules(options.rules, project.tree)
        scope = _scope(project.module(path), line, symbol) if is_python(path) else None
        siblings, skipped = find_siblings(project, groups_in_tree(rules, project.tree), path, scope)
        if options.format == "json":
            emit(render_siblings_json(path, scope.symbol if scope else None, siblings, skipped))
        elif siblings or not skipped:
            nothing = f"No group in `{rules.path}` gives `{options.place}` a sibling."
            _print(siblings, nothing, in_full=options.all or bool(scope and scope.is_function))
    for unread, reason in skipped:
        complain(f"{unread} was not read: {reason}")
    return 2 if skipped else 0


def _scope(module: Module, line: str | None, name: str | None) -> Scope:
    if line:
        if not 1 <= int(line) <= len(module.source.lines):
            raise InputError(f"`{module.path}` has no line {line}. Its last is {len(module.source.lines)}.")
        return module.scope_at(int(line))
    if found := module.find(name):
        return found
    named = {scope.symbol: scope for scope in module.top.walk() if scope.symbol and scope.key == scope.name}
    fitting = [symbol for symbol in named if symbol.endswith(f".{name}")]
    if len(fitting) > 1:
        raise InputError(f"`{module.path}` has several of that name. Choose from: {', '.join(fitting)}.")
    if not fitting:
        raise InputError(f"`{module.path}` has no function or class `{name}`.{did_you_mean(str(name), named)}")
    return named[fitting[0]]


def _print(siblings: list[Sibling], nothing: str, in_full: bool) -> None:
    from consistency.report.console import make_console, say

    console = make_console()
    for sibling in siblings:
        heading, *lines = sibling_lines(sibling, None if in_full else 0)
        console.print(heading, style="bold", soft_wrap=True)
        console.print(*lines, "", sep="\n", end="\n" * (sibling is not siblings[-1]), soft_wrap=True)
    if not siblings:
        say(console, nothing)
