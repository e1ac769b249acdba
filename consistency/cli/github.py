"""`consistency github`."""

import os
import secrets
from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import mkdtemp

from consistency.cli.model import add_model, adviser_for
from consistency.cli.options import add_fail_on
from consistency.cli.output import complain, emit
from consistency.errors import InputError
from consistency.findings import Report, Severity
from consistency.github.annotations import annotation, annotations, log_text
from consistency.github.assessment import Assessment
from consistency.github.events import FOLLOW_UP_EVENTS
from consistency.github.job import run_job
from consistency.github.runner import Inputs, Runner, read_runner
from consistency.github.status import headline
from consistency.github.workflows import CHECK_WORKFLOW
from consistency.report.as_json import render_json
from consistency.report.sarif import render_sarif

EXAMPLE = """\
  consistency github --fail-on warning    # in a job, with GITHUB_TOKEN set"""

MAX_SUMMARY_BYTES = 1_000_000  # the runner drops a summary over 1 MiB whole


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-C", dest="directory", metavar="DIR", help="the checkout, if any (default: GITHUB_WORKSPACE)")
    parser.add_argument("--rules", metavar="FILE", help="from the root (default: rules.yaml, else .github/rules.yaml)")
    add_fail_on(parser)
    parser.add_argument("--comment", choices=("true", "false"), default="true", help="keep a comment (default: true)")
    parser.add_argument(
        "--status",
        default="consistency",
        metavar="NAME",
        help="the commit status; empty for none (default: %(default)s)",
    )
    parser.add_argument(
        "--workflow",
        default=CHECK_WORKFLOW,
        metavar="FILE",
        help="the workflow that a waiver runs again; empty for none (default: %(default)s)",
    )
    parser.add_argument(
        "--defer-to-status",
        action="store_true",
        help="on workflow_run and issue_comment, exit with 0 once the commit status carries the verdict",
    )
    add_model(parser, can_show=False)


def run(options: Namespace) -> int:
    runner = read_runner()
    try:
        return _run(runner, options)
    except InputError as error:
        _say(runner, annotation("error", str(error)))
        complain(runner.without_secrets(log_text(str(error))))
        return 2
    except Exception:
        complain(f"::stop-commands::{secrets.token_hex(16)}")  # the traceback that follows may quote the change
        raise


def _run(runner: Runner, options: Namespace) -> int:
    inputs = Inputs(
        workspace=options.directory or os.environ.get("GITHUB_WORKSPACE") or ".",
        rules=options.rules or None,
        fail_on=options.fail_on,
        comment=options.comment == "true",
        status=options.status,
        workflow=os.path.basename(options.workflow),
        adviser=adviser_for(options),
    )
    outcome = run_job(runner, inputs)
    for remark in outcome.remarks:
        _say(runner, log_text(remark.text) if remark.level == "log" else annotation(remark.level, remark.text))
    if not outcome.assessments:
        return 0
    for assessment in outcome.assessments:
        _say(runner, log_text(f"Commit {assessment.target.head[:10]}: {headline(assessment)}."))
        _say(runner, *annotations(assessment))
        _append("GITHUB_STEP_SUMMARY", assessment.markdown(MAX_SUMMARY_BYTES // len(outcome.assessments)))
        if assessment.failure:
            complain(log_text(assessment.failure))
    worst = max(outcome.assessments, key=lambda assessment: assessment.exit_code)
    if worst.report:
        _write_outputs(worst, worst.report)
    if options.defer_to_status and runner.event_name in FOLLOW_UP_EVENTS and outcome.has_status:
        return 0
    return worst.exit_code


def _write_outputs(assessment: Assessment, report: Report) -> None:
    if not os.environ.get("GITHUB_OUTPUT"):
        return
    folder = Path(mkdtemp(prefix="consistency-", dir=os.environ.get("RUNNER_TEMP") or None))
    outputs: dict[str, object] = {
        "errors": report.total(Severity.ERROR),
        "warnings": report.total(Severity.WARNING),
        "waived": assessment.waived,
        "fixable": len(assessment.patch.ported),
    }
    files = {
        "patch": assessment.patch.diff,
        "json": _utf8(render_json(report)),
        "sarif": _utf8(render_sarif(report, [assessment.patch])),
    }
    for name, content in files.items():
        path = outputs[name] = folder / f"consistency.{name}"
        path.write_bytes(content)
    _append("GITHUB_OUTPUT", "".join(f"{name}={value}\n" for name, value in outputs.items()))


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        try:
            with open(path, "ab") as file:
                file.write(_utf8(text))
        except OSError as error:
            raise InputError(f"Cannot write to `{path}`: {error.strerror}. Check {variable}.") from None


def _say(runner: Runner, *lines: str) -> None:
    emit("".join(f"{runner.without_secrets(line)}\n" for line in lines))


def _utf8(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
