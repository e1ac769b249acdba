"""An audit as one page that needs no network.

Other people's text reaches the page only as JSON, and the script shows it only as text nodes.
"""

import json
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from consistency.audit.model import Audit, Cell, Difference, Match, Row, Table
from consistency.findings import Finding, Location
from consistency.report.audit.entries import STATES, Entry, Section, all_clear, member_names, sections_of, verdict
from consistency.report.text import visible

_ESCAPES = str.maketrans({"<": "\\u003c", ">": "\\u003e", "&": "\\u0026"})


def render_audit_html(audit: Audit) -> str:
    style, script = (files(__package__).joinpath(f"page.{kind}").read_text("utf-8") for kind in ("css", "js"))
    data = json.dumps(_plain(_page(audit)), separators=(",", ":")).translate(_ESCAPES)
    policy = f"default-src 'none'; img-src data:; style-src '{_digest(style)}'; script-src '{_digest(script)}'"
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<link rel="icon" href="data:,">
<title>Consistency audit</title>
<style>{style}</style>
</head>
<body>
<noscript>This page needs JavaScript. <code>consistency audit --format markdown</code> does not.</noscript>
<script type="application/json" id="audit">{data}</script>
<script>{script}</script>
</body>
</html>
"""


def _digest(text: str) -> str:
    return f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}"


def _plain(value: object) -> object:
    """For JSON. Characters that could disguise code, such as overrides of the reading direction, become escapes."""
    if isinstance(value, str):
        return visible(value)
    if isinstance(value, Row | Cell | Match | Location):
        return _plain(value._asdict())
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def _page(audit: Audit) -> dict[str, object]:
    sections = sections_of(audit)
    return {
        "verdict": verdict(audit, sections),
        "head": audit.report.head,
        "skipped": audit.report.skipped,
        "notices": audit.report.notices,
        "sections": [_section(section, audit) for section in sections],
        "faults": list(map(_fault, audit.faults)),
        "sources": list(audit.sources.items()),
    }


def _section(section: Section, audit: Audit) -> dict[str, object]:
    tables = sorted(section.tables, key=lambda t: -max((d.score for d in t.differences if d.is_drift), default=0))
    positions = {id(table): position for position, table in enumerate(tables)}

    def entry(item: Entry) -> dict[str, object]:
        position = next(i for i, difference in enumerate(item.table.differences) if difference is item.lead)
        return {"table": positions[id(item.table)], "difference": position, "repeats": item.repeats}

    return {
        "title": section.title,
        "why": section.rule.why,
        "summary": section.summary,
        "clear": all_clear(audit, section.rule.name),
        "entries": list(map(entry, section.drift)),
        "tables": [_table(table, audit) for table in tables],
    }


def _table(table: Table, audit: Audit) -> dict[str, object]:
    return {
        "members": table.members,
        "names": member_names(table.members),
        "rows": table.rows,
        "differences": [_difference(difference, table, audit) for difference in table.differences],
    }


def _difference(difference: Difference, table: Table, audit: Audit) -> dict[str, object]:
    entry = Entry(table, (difference,))
    return {
        "row": difference.row,
        "score": difference.score,
        "check": difference.kind.check,
        "title": difference.title,
        "why": entry.why,
        "opinion": entry.opinion,
        "confidence": difference.findings[0].confidence,
        "history": entry.history,
        "command": entry.command(audit),
        "drift": difference.is_drift,
        "waived": entry.waived,
        "stands": [
            {"member": s.member, "state": STATES[s.verdict], "code": s.code, **s.place._asdict()} for s in entry.stands
        ],
    }


def _fault(fault: Finding) -> dict[str, object]:
    return {
        "label": f"{'waived' if fault.waiver else fault.severity}[{fault.check}]",
        "place": f"{fault.path}:{fault.line}",
        "message": fault.message,
        "advice": fault.waiver.reason if fault.waiver else fault.advice,
        "lines": fault.place,
    }
