"""`consistency check`."""

from argparse import ArgumentParser, Namespace

from consistency.cli.fix_command import fix_command
from consistency.cli.model import add_model, open_adviser
from consistency.cli.options import add_change, add_fail_on, open_change
from consistency.cli.output import complain, emit
from consistency.cli.patches import patch_for_each_change, patch_of, with_own_patches
from consistency.errors import InputError
from consistency.git.repository import Repository
from consistency.review import Review, review

EXAMPLE = """\
  consistency check --base origin/main
  consistency check client.py async_client.py
  consistency check --staged --format json"""


def add_arguments(parser: ArgumentParser) -> None:
    add_change(parser)
    formats = ("terminal", "json", "markdown", "sarif")
    parser.add_argument("--format", choices=formats, default="terminal", help="markdown is the pull request comment")
    parser.add_argument("--notes", action="store_true", help="in the terminal and SARIF, also list the notes")
    parser.add_argument("--patches", action="store_true", help="in JSON, give each fixable finding its own patch")
    add_fail_on(parser)
    add_model(parser)


def run(options: Namespace) -> int:
    if options.patches and options.format != "json":
        raise InputError("`--patches` goes with `--format json`.")
    with Repository(options.directory) as repository:
        result = review(*open_change(repository, options), adviser=open_adviser(options))
        _show(result, options, fix_command(options, has_work_tree=repository.has_work_tree))
    for path, reason in result.report.skipped:
        complain(f"{path} was not checked: {reason}")
    return result.report.exit_code(options.fail_on)


def _show(result: Review, options: Namespace, how_to_fix: str) -> None:
    """Each format imports only what it needs: Rich takes longer to load than many a check to run."""
    report = result.report
    if options.format == "json":
        from consistency.report.as_json import render_json

        if options.patches:
            report = with_own_patches(result)
        emit(render_json(report))
    elif options.format == "sarif":
        from consistency.report.sarif import render_sarif

        emit(render_sarif(report, patch_for_each_change(result), notes=options.notes))
    elif options.format == "markdown":
        from consistency.report.markdown import Setting, render_markdown

        emit(render_markdown(report, patch_of(result), Setting(fix_command=how_to_fix)))
    else:
        from consistency.report.terminal import print_report

        print_report(report, notes=options.notes, fix_command=how_to_fix)
