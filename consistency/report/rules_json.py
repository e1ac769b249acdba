"""The JSON of `consistency rules`. Add to its keys, never change them."""

from consistency.explain.meaning import GroupMeaning, Meaning
from consistency.report.as_json import SCHEMA_VERSION, json_text


def render_rules_json(meaning: Meaning) -> str:
    document = {
        "schema": SCHEMA_VERSION,
        "path": meaning.path,
        "groups": list(map(_group, meaning.groups)),
        "file_checks": [{"section": c.section, "severity": c.severity, "files": c.files} for c in meaning.file_checks],
        "idle": [{"kind": i.kind, "path": i.path, "line": i.line, "message": i.message} for i in meaning.idle],
        "skipped": [{"path": path, "reason": reason} for path, reason in meaning.skipped],
    }
    return json_text(document)


def _group(group: GroupMeaning) -> dict[str, object]:
    return {
        "name": group.rule.name,
        "severities": group.severities,
        "patterns": [
            {
                "pattern": pattern.text,
                "files": pattern.files,
                "without_sibling": pattern.without_sibling,
                "excluded": pattern.excluded,
                "companions": pattern.companions,
                "leads": pattern.leads,
            }
            for pattern in group.patterns
        ],
        "sets": [
            {"members": members, "functions": [{"symbols": f.symbols, "ignored": f.ignored} for f in functions]}
            for members, functions in group.sets
        ],
    }
