"""SARIF 2.1.0, in the shape that GitHub's code scanning reads."""

import json
import re
from urllib.parse import quote

from consistency import __version__
from consistency.findings import Excerpt, Finding, Location, Report, Severity
from consistency.report.text import full_stop, one_line
from consistency.rules.model import DEFAULT_SEVERITIES

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

_PORT = "Make the same change in the sibling; `consistency fix` ports what it safely can."
# For each check: its summary, when it fires, and the cure.
_RULES = {
    "guard": (
        "A guard changed in one sibling only",
        "A check that raises or returns early was added, changed or removed in one sibling and not in another.",
        _PORT,
    ),
    "flag": (
        "A flag changed in one sibling only",
        "A state flag's write, a setting's read or default, an enum or a shared constant changed in one sibling only.",
        _PORT,
    ),
    "signature": (
        "A signature changed in one sibling only",
        "A parameter, its default or a decorator changed in one sibling and not in another.",
        _PORT,
    ),
    "code": (
        "Shared code changed in one sibling only",
        "A statement changed in code that the siblings share, and a sibling still has the earlier form.",
        _PORT,
    ),
    "lifecycle": (
        "A guard cannot work as written",
        "A guard reads a flag that is never initialised or can never pass, or it displaces the docstring.",
        "Set the flag where the state changes, and keep the docstring above the guard.",
    ),
    "require": (
        "A required guard or write is absent",
        "A function does not meet a `require` entry of the rules file.",
        "Add the guard or the write; `consistency fix` copies it from a function that complies.",
    ),
    "docstring": (
        "A docstring names something that the code lacks",
        "A docstring names an environment variable, an option or a helper that the code does not have.",
        "Correct the docstring, or list the name under `external` if other software reads it.",
    ),
    "touch": (
        "A file changed and its sibling did not",
        "One member of a group changed, and another member was left as it was.",
        "Update the other file.",
    ),
}


def render_sarif(report: Report, *, notes: bool = False) -> str:
    """Notes are left out unless asked for: each would become an alert."""
    listed = [f for f in report.findings if notes or f.severity is not Severity.NOTE]
    run = {
        "tool": {"driver": {"name": "consistency", "version": __version__, "rules": list(map(_rule, _RULES))}},
        "invocations": [{"executionSuccessful": not report.skipped, "toolExecutionNotifications": _remarks(report)}],
        "columnKind": "utf16CodeUnits",
        "results": list(map(_result, listed)),
    }
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(check: str) -> dict[str, object]:
    summary, description, cure = _RULES[check]
    return {
        "id": check,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": description},
        "help": {"text": f"{cure} If it is on purpose, add the commit trailer `Consistency-Waive: ID REASON`."},
        "defaultConfiguration": {"level": DEFAULT_SEVERITIES[check].value},
    }


def _result(finding: Finding) -> dict[str, object]:
    lacking = _location(Location(finding.path, finding.symbol, finding.line, finding.line), finding.place)
    text = _text(full_stop(finding.message))
    if finding.source:
        text += f" See [{_text(finding.path)}:{finding.line}](1)."
    if finding.advice:
        text += f" {_text(full_stop(finding.advice))}"
    result: dict[str, object] = {
        "ruleId": finding.check,
        "ruleIndex": list(_RULES).index(finding.check),
        "level": finding.severity.value,
        "message": {"text": f"{text} (ID {finding.id})"},
        # A pull request shows an alert only if its lines are in the diff, and the sibling's are not.
        "locations": [_location(finding.source, finding.changed) if finding.source else lacking],
        # GitHub reads no other key. Its own hash would merge two siblings' alerts on one changed line.
        "partialFingerprints": {"primaryLocationLineHash": f"{finding.id}:1"},
        "properties": {"id": finding.id, "change": finding.change, "group": finding.group, "fixable": finding.fixable},
    }
    if finding.source:
        result["relatedLocations"] = [{"id": 1, **lacking, "message": {"text": "The sibling"}}]
    if finding.waiver:
        kind = "inSource" if finding.waiver.origin == "inline" else "external"
        result["suppressions"] = [{"kind": kind, "status": "accepted", "justification": finding.waiver.reason}]
        result["level"] = "note"  # a viewer that ignores suppressions must not fail on it
        result["message"] = {"text": f"{text} Waived: {_text(finding.waiver.reason)}"}
    return result


def _location(place: Location, excerpt: Excerpt) -> dict[str, object]:
    """Whole lines. If the excerpt lacks the last, as after a removal, the region ends where that line starts."""
    line = max(place.line, 1)
    end_line = max(place.end_line, line)
    last = next((shown.text for shown in excerpt if shown.number == end_line and shown.mark != "-"), "")
    width = len(last.rstrip("\r\n").encode("utf-16-le", "surrogatepass")) // 2
    region = {"startLine": line, "startColumn": 1, "endLine": end_line, "endColumn": width + 1}
    location: dict[str, object] = {"physicalLocation": {"artifactLocation": _artifact(place.path), "region": region}}
    if place.symbol:
        location["logicalLocations"] = [{"fullyQualifiedName": place.symbol}]
    return location


def _artifact(path: str) -> dict[str, str]:
    return {"uri": quote(path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}


def _remarks(report: Report) -> list[dict[str, object]]:
    remarks: list[dict[str, object]] = [
        {
            "level": "error",
            "message": {"text": _text(f"{path} was not checked: {reason}")},
            "locations": [{"physicalLocation": {"artifactLocation": _artifact(path)}}],
        }
        for path, reason in report.skipped
    ]
    return remarks + [{"level": "note", "message": {"text": _text(notice)}} for notice in report.notices]


def _text(sentence: str) -> str:
    """In a SARIF message, brackets make a link and braces a placeholder."""
    return re.sub(r"[\\\[\]]", r"\\\g<0>", one_line(sentence)).replace("{", "{{").replace("}", "}}")
