"""`consistency fix`."""

import signal
import sys
from argparse import ArgumentParser, Namespace

from consistency.cli.model import add_model, open_adviser
from consistency.cli.options import add_change, add_fail_on, open_change
from consistency.cli.output import emit
from consistency.errors import InputError
from consistency.findings import Report
from consistency.fixing import build_patch
from consistency.git.repository import Repository
from consistency.patch import Patch
from consistency.port.write import write_edits
from consistency.review import review

EXAMPLE = """\
  consistency fix
  consistency fix --commit 1f8565f
  consistency fix --diff --only 3f9a1c20 | git apply"""


def add_arguments(parser: ArgumentParser) -> None:
    add_change(parser)
    parser.add_argument("--diff", action="store_true", help="print a patch for `git apply` and write nothing")
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="IDS",
        help="port just these findings, changes or features, from `check` or `audit`; join several by commas",
    )
    parser.add_argument("--commit", metavar="REV", help="port what this past commit did, and a sibling still lacks")
    parser.add_argument(
        "--exact",
        action="store_true",
        help="port only where the functions, and the code linked with them, were the same",
    )
    parser.add_argument("--format", choices=("terminal", "json"), default="terminal", help="of the summary")
    add_fail_on(parser, default="warning")
    add_model(parser)


def run(options: Namespace) -> int:
    options.diff |= options.show_requests  # it writes nothing, even where there is no question to stop at
    only = [name.strip() for names in options.only for name in names.split(",") if name.strip()]
    if options.only and not only:  # an unset shell variable must not mean "everything"
        raise InputError("`--only` needs the id of a finding or change. `consistency check` lists the ids.")
    with Repository(options.directory) as repository:
        if not (options.diff or repository.has_work_tree):
            raise InputError("This repository has no work tree to write to. Print the patch with `--diff`.")
        report, patch = _patch(repository, options, only)
        if options.diff:
            emit(patch.diff)
        else:
            signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that nothing is left behind
            write_edits(repository.root, patch.edits)
    _summarise(report, patch, options)
    refused_a_note = options.fail_on != "never" and not all(finding.is_open for finding in patch.left)
    return report._replace(findings=patch.left).exit_code(options.fail_on) or int(refused_a_note)


def _patch(repository: Repository, options: Namespace, only: list[str]) -> tuple[Report, Patch]:
    if options.commit is not None:
        from consistency.cli.late import from_commit

        return from_commit(repository, options, only)
    try:
        result = review(*open_change(repository, options), plan_ports=False, adviser=open_adviser(options))
        return result.report, build_patch(result, only, exact=options.exact)
    except InputError:  # an id from `audit` needs no change, and no base
        from consistency.cli.late import from_audit

        if only and (found := from_audit(repository, options, only)):
            return found
        raise


def _summarise(report: Report, patch: Patch, options: Namespace) -> None:
    stream = sys.stderr if options.diff else sys.stdout  # with --diff, the patch is the report
    if options.format == "json":
        from consistency.report.as_json import render_json

        stream.write(render_json(report._replace(findings=(*patch.ported, *patch.left))))
    else:
        from consistency.report.terminal_fix import print_fix

        print_fix(report, patch, written=not options.diff, stream=stream)
