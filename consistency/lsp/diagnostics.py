"""Findings as diagnostics: one for each changed passage, which points to the siblings that lack it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types

from consistency.findings import Finding, Location, Severity, Verdict, grouped
from consistency.lsp.buffers import Buffers
from consistency.lsp.checkout import Snapshot
from consistency.report.items import short_names
from consistency.report.text import full_stop, series
from consistency.waivers import inline_waivers

SOURCE = "consistency"
_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.NOTE: types.DiagnosticSeverity.Hint,
}


class Passage(NamedTuple):
    place: Location
    findings: tuple[Finding, ...]


def passages(snapshot: Snapshot) -> list[Passage]:
    """What is waived, or cannot apply to the sibling, is not shown."""

    def place(finding: Finding) -> Location:
        can_show_source = finding.verdict is not Verdict.FAULT and finding.anchor.path in snapshot.comparison.head
        return finding.anchor if can_show_source else finding.location

    shown = (f for f in snapshot.review.report.findings if f.waiver is None and f.verdict is not Verdict.FOREIGN)
    found = grouped(shown, lambda finding: (place(finding), finding.change))
    return [Passage(where, tuple(findings)) for (where, _), findings in found.items()]


def diagnostics(snapshot: Snapshot) -> Iterator[tuple[str, types.Diagnostic]]:
    """Each with its file's address."""
    buffers = snapshot.buffers
    for passage in passages(snapshot):
        yield buffers.uri(passage.place.path), diagnostic(passage, buffers)
    for path, reason in snapshot.review.report.skipped:
        groups = ({member.path for member in group.members} for group in snapshot.groups)
        siblings = {sibling for group in groups if path in group for sibling in group if sibling in buffers.open}
        for shown_in in {path} | siblings:  # their silence must not pass for "in sync"
            yield on_line(buffers, shown_in, 1, full_stop(f"`{path}` was not checked: {reason}"), is_error=False)
    for path in buffers.open:
        for waiver in inline_waivers(snapshot.member(path)):
            if waiver.problem:
                yield on_line(buffers, path, waiver.line, f"This waiver {waiver.problem}", is_error=False)


def diagnostic(passage: Passage, buffers: Buffers) -> types.Diagnostic:
    place, findings = passage
    worst = max(findings, key=lambda finding: finding.severity.rank)
    return types.Diagnostic(
        buffers.location(place.path, place.line, place.end_line).range,
        _message(passage, worst.reason),
        _SEVERITIES[worst.severity],
        code=worst.check,
        source=SOURCE,
        related_information=[
            types.DiagnosticRelatedInformation(buffers.location(finding.path, finding.line), finding.message)
            for finding in findings
            if finding.source == place
        ],
    )


def on_line(buffers: Buffers, path: str, line: int, message: str, is_error: bool) -> tuple[str, types.Diagnostic]:
    where = buffers.location(path, line)
    severity = types.DiagnosticSeverity.Error if is_error else types.DiagnosticSeverity.Information
    return where.uri, types.Diagnostic(where.range, message, severity, source=SOURCE)


def _message(passage: Passage, reason: str) -> str:
    place, findings = passage
    names = short_names([place.path, *(finding.path for finding in findings)])
    lacking = defaultdict(list)
    for finding in findings:
        if finding.source == place and finding.title:
            name = finding.symbol if finding.path == place.path and finding.symbol else names[finding.path]
            lacking["Different in" if finding.verdict is Verdict.CONFLICT else "Missing from"].append(f"`{name}`")
    sentences = [f"{state} {series(siblings)}: {findings[0].title}." for state, siblings in lacking.items()]
    remarks = filter(None, [reason, *(finding.advice for finding in findings)])
    return "\n".join(dict.fromkeys([*(sentences or (finding.message for finding in findings)), *remarks]))
