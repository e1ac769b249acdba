"""Options that several commands share, and the objects they name."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from consistency.cli.output import complain
from consistency.git.comparison import Comparison, compare, shared_tree
from consistency.git.repository import Repository
from consistency.git.trees import CommitTree, IndexTree
from consistency.rules.groups import groups_in_change, is_modified
from consistency.rules.load import load_rules, rules_for_files
from consistency.rules.model import Rules


def add_repository(parser: ArgumentParser) -> None:
    parser.add_argument("-C", dest="directory", default=".", metavar="DIR", help="run in this repository")


def add_rules(parser: ArgumentParser) -> None:
    parser.add_argument("--rules", metavar="FILE", help="default: rules.yaml, else .github/rules.yaml")


def add_head(parser: ArgumentParser) -> None:
    head = parser.add_mutually_exclusive_group()
    head.add_argument("--head", metavar="REV", help="read this commit instead of the work tree")
    head.add_argument("--staged", action="store_true", help="read the index instead of the work tree")


def add_change(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="two or more siblings, instead of a rules file")
    add_repository(parser)
    add_rules(parser)
    parser.add_argument("--base", metavar="REV", help="start at the merge base with this (default: the default branch)")
    add_head(parser)
    parser.add_argument(
        "--pre-commit",
        action="store_true",
        help="as a hook: the commit being made, else the range that pre-commit names, else the branch",
    )


def add_fail_on(parser: ArgumentParser, default: str = "error") -> None:
    parser.add_argument(
        "--fail-on",
        choices=("error", "warning", "never"),
        default=default,
        help=f"the least severity that exits with 1 (default: {default})",
    )


def positive_number(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"`{text}` is not a whole number above 0")
    return int(text)


def open_change(repository: Repository, options: Namespace) -> tuple[Comparison, Rules]:
    """What the options of `add_change` name."""
    comparison = _as_hook(repository, options) if options.pre_commit else None
    comparison = comparison or compare(repository, options.base, options.head, options.staged)
    if options.files:
        directory = options.directory if repository.has_work_tree else repository.root
        return comparison, rules_for_files(options.files, directory, (comparison.head, comparison.base))
    rules = load_rules(options.rules, comparison.head, comparison.base)
    is_committing = options.pre_commit and options.staged and "GIT_INDEX_FILE" in os.environ
    if is_committing and _changes_a_member(comparison, rules):
        complain("This hook runs before there is a message. To waive by trailer, use `SKIP=consistency git commit`.")
    return comparison, rules


def _changes_a_member(comparison: Comparison, rules: Rules) -> bool:
    groups = groups_in_change(rules, comparison)
    return any(is_modified(member, comparison) for group in groups for member in group.members)


def _as_hook(repository: Repository, options: Namespace) -> Comparison | None:
    """Fills in the options that the user left open. Returns a comparison where no options could name it."""
    if options.head or options.staged:
        return None
    start, end = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if start and end:  # a push, or `pre-commit run --from-ref`
        options.head = end
        if "PRE_COMMIT_REMOTE_NAME" in os.environ and not options.base:
            # After a merge or a rebase, pre-commit's range holds other branches' commits too.
            tip = repository.commit(end)
            if pushed := repository.last_pushed(tip, repository.commit(start)):
                options.base = pushed[0] if len(pushed) == 1 else None  # for the `fix` command that is printed
                return Comparison(shared_tree(repository, pushed), CommitTree(repository, tip))
        options.base = options.base or start
        return None
    # Git sets this while it commits. By hand or in CI the index is often unchanged, and must not pass as checked.
    options.staged = "GIT_INDEX_FILE" in os.environ
    if not repository.find_commit("HEAD"):
        return Comparison(CommitTree(repository, repository.empty_tree()), IndexTree(repository))
    if options.staged and not options.base:
        options.base = "HEAD"
        if repository.find_commit("MERGE_HEAD"):
            complain("A merge is not checked: its changes were made in other commits.")
            return compare(repository, "HEAD", "HEAD")
    return None
