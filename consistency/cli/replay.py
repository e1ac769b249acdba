"""`consistency replay`."""

import os
from argparse import ArgumentParser, Namespace

from consistency.cli.model import add_model, open_adviser
from consistency.cli.options import add_fail_on, add_repository, add_rules, positive_number
from consistency.cli.output import complain, emit
from consistency.cli.progress import progress
from consistency.errors import InputError
from consistency.git.comparison import Comparison, open_tree
from consistency.git.repository import Repository
from consistency.git.trees import CommitTree
from consistency.history.commits import list_commits, resolve_range
from consistency.history.renames import rules_at_base
from consistency.history.replay import Replay, check_names, replay
from consistency.rules.load import DEFAULT_PATHS, load_rules, parse_rules, read_rules_file
from consistency.rules.model import Rules

EXAMPLE = """\
  consistency replay --last 500
  consistency replay v1.0..v2.0 --format json
  consistency replay --against HEAD"""
DEFAULT_LAST = 200
MAX_DEFAULT_JOBS = 4  # each holds a few hundred megabytes of outlines


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("range", nargs="?", metavar="RANGE", help="OLD..NEW, or the commit to end at (default: HEAD)")
    add_repository(parser)
    add_rules(parser)
    parser.add_argument(
        "--last",
        type=positive_number,
        metavar="N",
        help=f"only the last N commits (default without OLD: {DEFAULT_LAST})",
    )
    parser.add_argument("--base", metavar="REV", help="another way to give OLD")
    parser.add_argument("--head", metavar="REV", help="another way to give NEW")
    parser.add_argument(
        "--against",
        metavar="OLD_RULES",
        help="show what the rules add and silence, compared with this file or with the rules at this revision",
    )
    parser.add_argument("--format", choices=("terminal", "json"), default="terminal")
    parser.add_argument("--full", action="store_true", help="in the terminal, show each finding with its code")
    parser.add_argument(
        "--jobs",
        type=positive_number,
        default=min(os.cpu_count() or 1, MAX_DEFAULT_JOBS),
        metavar="N",
        help=f"processes for a long history (default: one for each processor, up to {MAX_DEFAULT_JOBS})",
    )
    add_fail_on(parser, default="never")
    add_model(parser, requests=200, seconds=600)


def run(options: Namespace) -> int:
    with Repository(options.directory) as repository:
        result = _replay(repository, options)
    if options.format == "json":
        from consistency.report.replay_json import render_replay_json

        emit(render_replay_json(result))
    else:
        from consistency.report.replay_terminal import print_replay

        print_replay(result, options.full)
    for notice in result.notices:
        complain(notice)
    return max((step.report.exit_code(options.fail_on) for step in result.steps), default=0)


def _replay(repository: Repository, options: Namespace) -> Replay:
    adviser = open_adviser(options)
    if options.range and (options.base or options.head):
        raise InputError("The range is given twice. Write `OLD..NEW`, or use `--base` and `--head`.")
    named = options.range or (f"{options.base}.." if options.base else "") + (options.head or "HEAD")
    start, tip = resolve_range(repository, named)
    commits = list_commits(repository, start, tip, options.last or (None if start else DEFAULT_LAST))
    if commits and not commits[0].parent and repository.is_shallow():
        complain("This clone is shallow, and its history ends early. `git fetch --unshallow` brings the rest.")

    now = CommitTree(repository, repository.find_commit("HEAD") or tip)
    today = open_tree(repository) if repository.has_work_tree else now
    ends = [CommitTree(repository, end) for end in dict.fromkeys([tip, *(c.parent for c in commits[:1] if c.parent)])]
    has_rules = options.rules or any(map(today.is_regular, DEFAULT_PATHS))
    rules = load_rules(options.rules, *([today, *ends] if has_rules else [*ends, today]))
    former = [] if options.against is None else [_former_rules(repository, options.against)]

    # Renames since the tip are followed commit by commit if `HEAD` descends from it, and the rest in one leap.
    later = list_commits(repository, tip, now.commit) if now.commit != tip else []
    if not later or later[0].parent != tip:
        later, now = [], ends[0]
    at_tip = rules_at_base(rules, Comparison(now, today))
    with progress() as track:
        result = replay(repository, commits, later, [at_tip, *former], options.jobs, track, adviser)
    check_names(rules, today, ends, result)
    return result


def _former_rules(repository: Repository, name: str) -> Rules:
    """Its members need not exist: that may be what the edit corrects."""
    commit = None if os.path.exists(name) else repository.find_commit(name)
    if commit is None:
        return parse_rules(read_rules_file(name, "--against"), name)
    tree = CommitTree(repository, commit)
    for path in filter(tree.is_regular, DEFAULT_PATHS):
        return parse_rules(tree.read(path), f"{name}:{path}")
    raise InputError(f"`{name}` has no `rules.yaml`. Give `--against` a file that holds the old rules.")
