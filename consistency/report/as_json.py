"""The published JSON. Its keys are a contract: add to them, never change them."""

import json

from consistency.findings import Finding, Report

SCHEMA_VERSION = 1


def json_text(document: object) -> str:
    return json.dumps(document, indent=2) + "\n"


def render_json(report: Report) -> str:
    return json_text(report_object(report))


def report_object(report: Report) -> dict[str, object]:
    return {
        "schema": SCHEMA_VERSION,
        "base": report.base,
        "head": report.head,
        "findings": [finding_object(finding) for finding in report.findings],
        "skipped": [{"path": skipped.path, "reason": skipped.reason} for skipped in report.skipped],
        "notices": list(report.notices),
        "unmatched": report.unmatched,
    }


def finding_object(finding: Finding) -> dict[str, object]:
    source = finding.source
    return {
        "id": finding.id,
        "check": finding.check,
        "severity": finding.severity.value,
        "group": finding.group or None,
        "message": finding.message,
        "path": finding.path,
        "symbol": finding.symbol,
        "line": finding.line,
        "source": source
        and {"path": source.path, "symbol": source.symbol, "line": source.line, "end_line": source.end_line},
        "change": finding.change,
        "fixable": finding.fixable,
        "waived": finding.waiver and finding.waiver.reason,
        "verdict": finding.verdict.value,
        "evidence": list(finding.evidence),
        "advice": finding.advice or None,
        "feature": finding.feature or None,
        "confidence": finding.confidence and finding.confidence.value,
        "reason": finding.reason or None,
        "port": finding.port,
        "opinion": finding.opinion and finding.opinion._asdict(),
        "patch": finding.patch,
    }
