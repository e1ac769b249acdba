"""Puts a verdict where branch protection reads it: a commit status, and the pull request's own run."""

import posixpath
from datetime import UTC, datetime, timedelta
from time import sleep

from consistency.findings import Severity
from consistency.github.api import Api
from consistency.github.assessment import Assessment
from consistency.github.events import PULL_EVENTS, Pull
from consistency.github.retry import RefusedError
from consistency.github.runner import Json, Runner
from consistency.report.text import count
from consistency.report.wording import reservations

POLL_SECONDS = 5
POLLS = 36
RERUN_LIMIT = timedelta(days=30)  # GitHub's
TOO_OLD = (
    "The check's run is over 30 days old, so GitHub cannot run it again. "
    "Edit the pull request's description, or close and reopen it, to start a new one."
)


def headline(assessment: Assessment) -> str:
    """In our own words only, and short enough for a status."""
    report = assessment.report
    if report is None:
        return "The check could not run"
    totals = (
        (report.total(Severity.ERROR), "error"),
        (report.total(Severity.WARNING), "warning"),
        (assessment.waived, "waived finding"),
        (len(report.skipped), "unchecked file"),
        (len(assessment.setting.rules_mistakes), "rules mistake"),
    )
    clean = (
        "Nothing calls for action" if reservations(report) else "In sync" if report.compared else "No sibling changed"
    )
    return ", ".join(count(total, noun) for total, noun in totals if total) or clean


def publish_status(api: Api, runner: Runner, name: str, assessment: Assessment) -> None:
    """A status belongs to a commit. Its name carries the base, or a pass against one branch would open another."""
    target = assessment.target
    is_usual_base = runner.default_branch in (None, target.base_branch)
    status = {
        "state": ("success", "failure", "error")[assessment.exit_code],
        "context": name if is_usual_base else f"{name} ({target.base_branch})",
        "description": headline(assessment),
        "target_url": runner.run_url,
    }
    api.retries.run(lambda: api.write("POST", f"/statuses/{target.head}", status))  # the last one counts


def rerun_if_outdated(api: Api, pull: Pull, workflow: str, passes: bool) -> str:
    """Runs the pull request's check again if it shows the other verdict, and says what was done."""
    for _ in range(POLLS):  # a run under way may have read the comments before this command
        run = _latest_run(api, pull, workflow)
        if run.get("status") == "completed":
            break
        sleep(POLL_SECONDS)
    else:
        raise RefusedError("it is still running")
    if run.get("conclusion") != ("failure" if passes else "success"):
        return "The pull request's check needs no new run."
    if run["created_at"] and datetime.now(UTC) - datetime.fromisoformat(run["created_at"]) > RERUN_LIMIT:
        return TOO_OLD

    def attempt() -> None:
        if _latest_run(api, pull, workflow) == run:  # else the last attempt arrived
            api.write("POST", f"/actions/runs/{run['id']}/{'rerun-failed-jobs' if passes else 'rerun'}")

    api.retries.run(attempt)
    return "Started the pull request's check again."


def _latest_run(api: Api, pull: Pull, workflow: str) -> Json:
    """Empty but complete if the head has had no run: a fix that we pushed may still await one."""
    runs = [
        run for run in api.each("/actions/runs", "workflow_runs", head_sha=pull.head) if run["event"] in PULL_EVENTS
    ]
    ours = [run for run in runs if posixpath.basename(run.get("path", "").partition("@")[0]) == workflow]
    if runs and not ours:
        raise RefusedError(f"no run of `{workflow}` was found; set the `workflow` input to the check's file name")
    latest = max(ours, key=lambda run: int(run["id"]), default={"status": "completed"})
    return {key: latest.get(key) for key in ("id", "status", "conclusion", "run_attempt", "created_at")}
