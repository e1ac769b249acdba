"""`consistency init`."""

import os
from argparse import ArgumentParser, Namespace

from consistency.cli.options import add_repository, positive_number
from consistency.cli.output import complain, emit
from consistency.cli.progress import progress
from consistency.discover.search import Discovery, discover
from consistency.errors import InputError
from consistency.git.comparison import open_tree
from consistency.git.repository import Repository
from consistency.github.workflows import PLACEHOLDER_ACTION, installed_action, workflow_files
from consistency.report.init_rules import MAX_WEAK, render_groups, render_rules, render_search
from consistency.report.text import count
from consistency.rules.load import DEFAULT_PATHS

EXAMPLE = """\
  consistency init --workflow
  consistency init --print"""
DEFAULT_LIMIT = 30


def add_arguments(parser: ArgumentParser) -> None:
    add_repository(parser)
    parser.add_argument("--head", metavar="REV", help="read this commit instead of the work tree")
    parser.add_argument("--print", action="store_true", help="print the rules, and write nothing")
    parser.add_argument("--rules", metavar="FILE", help="where to write them (default: rules.yaml)")
    parser.add_argument("--workflow", action="store_true", help="also write the GitHub workflows, as advisory")
    parser.add_argument(
        "--limit",
        type=positive_number,
        default=DEFAULT_LIMIT,
        metavar="N",
        help=f"switch on at most this many groups (default: {DEFAULT_LIMIT})",
    )


def run(options: Namespace) -> int:
    if options.print and (options.workflow or options.rules):
        raise InputError("`--print` writes nothing, so it cannot go with `--workflow` or `--rules`. Drop one of them.")
    with Repository(options.directory) as repository:
        if not repository.has_work_tree and (options.workflow or not (options.print or options.rules)):
            raise InputError("This repository has no work tree to write to. Give `--print`, without `--workflow`.")
        usual = [os.path.join(repository.root, name) for name in DEFAULT_PATHS]
        targets = [options.rules] if options.rules else usual
        existing = None if options.print else next(filter(os.path.lexists, targets), None)
        if existing and not options.workflow:
            raise InputError(
                f"`{_shown(existing)}` exists, and `init` never overwrites. "
                "See what it would write with `--print`, or choose another file with `--rules FILE`."
            )
        if existing:
            complain(f"Kept {_shown(existing)}, which exists.")
        elif not _propose(_search(repository, options.head), options, targets[0]):
            return 1
        if options.workflow:
            _write_workflows(repository.root, None if os.path.abspath(targets[0]) in usual else targets[0])
    return 0


def _search(repository: Repository, head: str | None) -> Discovery:
    tree = open_tree(repository, head or (None if repository.has_work_tree else "HEAD"))
    with progress() as track:
        found = discover(tree, track)
    complain(render_search(found))
    if repository.is_shallow():
        complain("This clone is shallow, so its history is little help. `git fetch --unshallow` may find more groups.")
    return found


def _propose(found: Discovery, options: Namespace, target: str) -> bool:
    """Whether there was a group to switch on. A file without one would not load."""
    rules = render_rules(found, options.limit)
    if options.print and (found.strong or found.weak):
        emit(rules)
    if not found.strong:
        complain("Found no group that is sure enough to switch on, so there is no rules file to write.")
        if found.weak and not options.print:
            complain(f"`--print` shows these weaker candidates as rules:\n{render_groups(found.weak[:MAX_WEAK])}")
        complain("If you know two siblings, try them with `consistency check A.py B.py`.")
        return False
    if not options.print:
        _create(target, rules)
        groups = found.strong[: options.limit]
        flag = " (with the same `--rules`)" if options.rules else ""
        complain(f"Wrote {_shown(target)} with {count(len(groups), 'group')}:\n{render_groups(groups)}")
        complain(f"Next: read it, then run `consistency audit`{flag} to see how the siblings differ today,")
        complain("and `consistency replay` to see what it would have said on past commits.")
    return True


def _write_workflows(root: str, unusual_rules: str | None) -> None:
    action = installed_action()
    advice = f" Fill in `{action}` there." if action == PLACEHOLDER_ACTION else ""
    for name, text in workflow_files("never", action).items():
        if os.path.lexists(path := os.path.join(root, name)):
            complain(f"Kept {_shown(path)}, which exists.")
            continue
        _create(path, text)
        complain(f"Wrote {_shown(path)}, as advisory.{advice}")
        if unusual_rules:
            complain(f"  Set its `rules` input too: the Action does not look for {_shown(unusual_rules)} by itself.")


def _create(path: str, text: str) -> None:
    try:
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        with open(path, "xb") as file:
            file.write(text.encode())
    except OSError as error:
        raise InputError(f"Cannot write `{_shown(path)}`: {error.strerror}. Use `--print` instead.") from None


def _shown(path: str) -> str:
    """From the current directory, if it lies below."""
    return path.removeprefix(os.path.join(os.getcwd(), ""))
