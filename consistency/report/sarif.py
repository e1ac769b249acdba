"""SARIF 2.1.0, in the shape that GitHub's code scanning reads."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from urllib.parse import quote

from consistency import __version__
from consistency.findings import Excerpt, Finding, Location, Report, Severity, grouped, stable_id
from consistency.patch import FileEdit, Patch
from consistency.report.as_json import json_text
from consistency.report.items import IN_FULL, urgency
from consistency.report.text import full_stop, one_line

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

_PORT = "Make the same change in the sibling, or let the `fix` command port it."
_RULES = {  # what each check finds, and the cure
    "guard": ("A check that raises or returns early changed in one sibling only", _PORT),
    "flag": ("A state flag, setting, enum or shared constant changed in one sibling only", _PORT),
    "signature": ("A parameter, default or decorator changed in one sibling only", _PORT),
    "code": ("Shared code changed in one sibling only", _PORT),
    "definition": ("A function, class, field, base or import changed in one sibling only", _PORT),
    "lifecycle": ("A guard cannot work as written", "Set its flag where the state changes; keep the docstring first."),
    "require": ("A guard or write that the rules require is absent", "Copy it from a function that complies."),
    "docstring": ("A docstring names something that the code lacks", "Correct it, or list the name under `external`."),
    "touch": ("A file changed and its sibling did not", "Update the other file."),
    "unchecked": ("A file could not be checked", "Make it readable, or take it out of the rules."),
}


def render_sarif(report: Report, patches: Sequence[Patch] = (), *, notes: bool = False) -> str:
    """Each of `patches` becomes the fix of the results that it ports. Notes are left out unless asked for.

    Code scanning ignores `suppressions`, so what is waived is no result. It discards an unsuccessful run whole,
    so a file that was not checked is one.
    """
    listed = [f for f in report.findings if f.is_open or (notes and not f.waiver)]
    listed += [
        Finding(stable_id(path), "", "unchecked", Severity.ERROR, "", f"Not checked: {reason}", path, None, 1)
        for path, reason in report.skipped
    ]
    # The upload tells alerts apart by rule and line alone, and warns if we give it a line hash of our own.
    alerts = grouped(sorted(listed, key=urgency), lambda f: (f.check, f.anchor.path, f.anchor.line))
    rules = list(map(_rule, dict.fromkeys([*_RULES, *(finding.check for finding in listed)])))
    remarks = [*report.notices, *(f"{f.id} is waived: {f.waiver.reason}" for f in report.findings if f.waiver)]
    notifications = [{"level": "note", "message": {"text": _text(remark)}} for remark in remarks]
    fixes = [({finding.id for finding in patch.ported}, fix) for patch in patches if (fix := _fix(patch))]
    run = {
        "tool": {"driver": {"name": "consistency", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "columnKind": "utf16CodeUnits",
        "results": [_result(findings, fixes) for findings in alerts.values()],
    }
    return json_text({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(check: str) -> dict[str, object]:
    summary, cure = _RULES.get(check, (f"The check `{check}` found something", _PORT))
    waiver = " If it is on purpose, add the commit trailer `Consistency-Waive: ID REASON`." * (check != "unchecked")
    texts = {"shortDescription": summary, "fullDescription": f"{summary}.", "help": cure + waiver}
    return {"id": check, **{key: {"text": text} for key, text in texts.items()}}


def _result(findings: Sequence[Finding], fixes: list[tuple[set[str], dict[str, object]]]) -> dict[str, object]:
    first = findings[0]
    lacking = [_location(f.location, f.place) for f in findings]
    told = findings[:IN_FULL] if first.source else findings
    sentences = [*(f.message for f in told), first.reason, *(f.advice for f in told)]
    text = " ".join(dict.fromkeys(_text(full_stop(sentence)) for sentence in sentences if sentence))
    links = (f"[{_text(f.path)}:{f.line}]({number}) (ID {f.id})" for number, f in enumerate(findings, 1))
    own = [fix for ported, fix in fixes if any(finding.id in ported for finding in findings)]
    properties = {key: getattr(first, key) for key in ("id", "change", "group", "fixable", "confidence")}
    return {
        "ruleId": first.check,
        "level": first.severity.value,
        "message": {"text": f"{text} See {', '.join(links)}."},
        # A pull request shows an alert only if its lines are in the diff, and the sibling's are not.
        "locations": [_location(first.source, first.changed) if first.source else lacking[0]],
        "relatedLocations": [{"id": number, **location} for number, location in enumerate(lacking, 1)],
        "partialFingerprints": {"findingId/v1": min(finding.id for finding in findings)},
        "properties": {**properties, "ids": [finding.id for finding in findings]},
        **({"fixes": own} if own else {}),
    }


def _fix(patch: Patch) -> dict[str, object] | None:
    try:
        changes = [{"artifactLocation": _artifact(e.path), "replacements": _replacements(e)} for e in patch.edits]
    except UnicodeDecodeError:  # a consumer would write our text in the wrong encoding
        return None
    adapted = " It was adapted, so read it." * any(finding.port == "adapted" for finding in patch.ported)
    description = {"text": f"Port the whole change, once for all its results.{adapted}"}
    return {"description": description, "artifactChanges": changes} if changes else None


def _replacements(edit: FileEdit) -> list[dict[str, object]]:
    old, new = (re.split(r"(?<=\n)", data.decode("utf-8-sig")) for data in (edit.before, edit.after))
    starts = [*((number, 1) for number in range(1, len(old) + 1)), (len(old), _width(old[-1]) + 1)]
    return [
        {"deletedRegion": _region(*starts[start], *starts[end]), "insertedContent": {"text": "".join(new[first:last])}}
        for tag, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes()
        if tag != "equal"
    ]


def _location(place: Location, excerpt: Excerpt) -> dict[str, object]:
    """Whole lines. If the excerpt lacks the last, as after a removal, the region ends where that line starts."""
    line = max(place.line, 1)
    end_line = max(place.end_line, line)
    last = next((shown.text for shown in excerpt if shown.number == end_line and shown.mark != "-"), "")
    region = _region(line, 1, end_line, _width(last.rstrip("\r\n")) + 1)
    location: dict[str, object] = {"physicalLocation": {"artifactLocation": _artifact(place.path), "region": region}}
    if place.symbol:
        location["logicalLocations"] = [{"fullyQualifiedName": place.symbol}]
    return location


def _artifact(path: str) -> dict[str, str]:
    return {"uri": quote(path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}


def _region(line: int, column: int, end_line: int, end_column: int) -> dict[str, int]:
    return {"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column}


def _width(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _text(sentence: str) -> str:
    """In a SARIF message, brackets make a link and braces a placeholder."""
    return re.sub(r"[\\\[\]]", r"\\\g<0>", one_line(sentence)).replace("{", "{{").replace("}", "}}")
