"""Options that several commands share, and the objects they name."""

from argparse import ArgumentParser, Namespace

from consistency.git.comparison import Comparison, compare
from consistency.git.repository import Repository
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


def add_fail_on(parser: ArgumentParser, default: str = "error") -> None:
    parser.add_argument(
        "--fail-on",
        choices=("error", "warning", "never"),
        default=default,
        help=f"the least severity that exits with 1 (default: {default})",
    )


def open_change(repository: Repository, options: Namespace) -> tuple[Comparison, Rules]:
    """What the options of `add_change` name."""
    comparison = compare(repository, options.base, options.head, options.staged)
    if options.files:
        directory = options.directory if repository.has_work_tree else repository.root
        return comparison, rules_for_files(options.files, directory, (comparison.head, comparison.base))
    return comparison, load_rules(options.rules, comparison.head, comparison.base)
