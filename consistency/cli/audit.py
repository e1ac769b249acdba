"""`consistency audit`."""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING

from consistency.audit.model import Audit
from consistency.audit.porting import with_ports
from consistency.audit.run import audit
from consistency.cli.fix_command import fix_command
from consistency.cli.model import add_model, open_adviser
from consistency.cli.options import add_fail_on, add_head, add_repository, add_rules, positive_number
from consistency.cli.output import complain, emit
from consistency.cli.progress import progress
from consistency.git.comparison import open_tree
from consistency.git.repository import Repository
from consistency.git.trees import Tree
from consistency.outline.project import Project
from consistency.rules.load import load_rules, rules_for_files
from consistency.rules.model import Rules

if TYPE_CHECKING:
    from consistency.opinion.adviser import Adviser

EXAMPLE = """\
  consistency audit
  consistency audit client.py async_client.py --all
  consistency audit --format html > audit.html"""
DEFAULT_TOP = 10


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="two or more siblings, instead of a rules file")
    add_repository(parser)
    add_rules(parser)
    add_head(parser)
    parser.add_argument(
        "--format",
        choices=("terminal", "json", "markdown", "sarif", "html"),
        default="terminal",
        help="html is one page with a heat map and the code side by side (default: terminal)",
    )
    length = parser.add_mutually_exclusive_group()
    length.add_argument(
        "--top",
        type=positive_number,
        default=DEFAULT_TOP,
        metavar="N",
        help=f"list this many differences of each group, and try their ports (default: {DEFAULT_TOP})",
    )
    length.add_argument("--all", action="store_true", help="list every difference")
    parser.add_argument("--notes", action="store_true", help="also list what seems to be meant, or one sibling's own")
    add_fail_on(parser)
    add_model(parser)


def run(options: Namespace) -> int:
    adviser = open_adviser(options)
    with Repository(options.directory) as repository, progress() as track:
        tree, rules = open_rules(repository, options)
        result = audit(project := Project(tree), rules, track)
        if adviser:
            result = _advised(result, project, rules, adviser)
        result = with_ports(result, project, None if options.all else options.top, track)
    result = result._replace(fix_command=partial(fix_command, options, has_work_tree=repository.has_work_tree))
    _show(result, options)
    for path, reason in result.report.skipped:
        complain(f"{path} was not checked: {reason}")
    return result.report.exit_code(options.fail_on)


def _advised(result: Audit, project: Project, rules: Rules, adviser: "Adviser") -> Audit:
    from consistency.opinion.questions import about_tree

    subjects = {finding.id: [d.origin.subject] for d in result.differences if d.origin for finding in d.findings}
    questions = about_tree(result.report, project, lambda finding: subjects.get(finding.id, ()))
    report = adviser.answer(questions).apply(result.report, questions, rules)
    return result._replace(report=report).revised(report.findings)


def open_rules(repository: Repository, options: Namespace) -> tuple[Tree, Rules]:
    tree = open_tree(repository, options.head, options.staged)
    if not options.files:
        return tree, load_rules(options.rules, tree)
    directory = options.directory if repository.has_work_tree else repository.root
    return tree, rules_for_files(options.files, directory, [tree])


def _show(result: Audit, options: Namespace) -> None:
    top = None if options.all else options.top
    if options.format == "json":
        from consistency.report.audit.as_json import render_audit_json

        emit(render_audit_json(result))
    elif options.format == "sarif":
        from consistency.report.sarif import render_sarif

        emit(render_sarif(result.report, notes=options.notes))
    elif options.format == "markdown":
        from consistency.report.audit.markdown import render_audit_markdown

        emit(render_audit_markdown(result, top=top, notes=options.notes))
    elif options.format == "html":
        from consistency.report.audit.page import render_audit_html

        emit(render_audit_html(result))
    else:
        from consistency.report.audit.terminal import print_audit

        print_audit(result, top=top, notes=options.notes)
