"""Workflow commands and log lines, in which the change's own text cannot give the runner orders."""

from collections.abc import Iterator

from consistency.findings import Severity, grouped
from consistency.github.assessment import Assessment
from consistency.report.text import clip, count, visible

QUOTA = 10  # of each level in a step; the runner drops the rest
LONGEST_MESSAGE = 4000
TITLE = "File Consistency Check"


def log_text(text: str) -> str:
    """The runner obeys `::` at the start of a line, and `##[` anywhere in it."""
    lines = visible(text).replace("##[", "## [").splitlines()
    return "\n".join(f"| {line}" if line.lstrip().startswith("::") else line for line in lines)


def annotation(level: str, message: str, **properties: object) -> str:
    listed = ",".join(
        f"{name}={_escape(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in {"title": TITLE, **properties}.items()
    )
    return f"::{level} {listed}::{_escape(clip(message, LONGEST_MESSAGE))}"


def annotations(assessment: Assessment) -> Iterator[str]:
    report = assessment.report
    if report is None:
        yield annotation("error", assessment.failure)
        return
    errors = [annotation("error", f"Not checked: {entry.reason}", file=entry.path) for entry in report.skipped]
    errors += [annotation("error", mistake) for mistake in assessment.setting.rules_mistakes]
    warnings = [annotation("warning", sentence) for sentence in assessment.setting.loosened]
    open_findings = (finding for finding in report.findings if finding.is_open)
    by_place = grouped(open_findings, lambda f: (f.anchor.path, f.anchor.line, f.anchor.end_line))
    for (path, line, end_line), findings in by_place.items():
        is_error = any(finding.severity is Severity.ERROR for finding in findings)
        message = "\n".join(f"{f.message} ({f.path}:{f.line}, ID {f.id})" for f in findings)
        lines = {"line": max(line, 1), "endLine": max(end_line, line, 1)}
        text = annotation("error" if is_error else "warning", message, file=path, **lines)
        (errors if is_error else warnings).append(text)
    yield from errors[:QUOTA] + warnings[:QUOTA]
    if surplus := len(errors[QUOTA:] + warnings[QUOTA:]):
        yield annotation("notice", f"{count(surplus, 'more annotation')} did not fit. The job summary has everything.")
    yield from (annotation("notice", notice) for notice in report.notices[: QUOTA // 2])


def _escape(text: str) -> str:
    escaped = text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
    return visible(escaped).replace("##[", "## [")
