"""An audit's JSON: that of `check`, with each group's table beside it. Add to its keys, never change them."""

import json

from consistency.audit.model import Audit, Cell, Difference, Origin, Stand, Table
from consistency.report.as_json import finding_object, report_object


def render_audit_json(audit: Audit) -> str:
    origins = {f.id: d.origin for d in audit.differences for f in d.findings}
    findings = [
        finding_object(finding) | {"score": round(finding.score, 3), "commit": _commit(origins.get(finding.id))}
        for finding in audit.report.findings
    ]
    added = {"findings": findings, "groups": list(map(_table, audit.tables))}
    return json.dumps(report_object(audit.report) | added, indent=2) + "\n"


def _commit(origin: Origin | None) -> dict[str, object] | None:
    if origin is None:
        return None
    return {
        "id": origin.commit or None,
        "date": origin.date or None,
        "subject": origin.subject,
        "act": origin.act,
    }


def _table(table: Table) -> dict[str, object]:
    return {
        "name": table.group.rule.name,
        "members": table.members,
        "differences": [_difference(difference, table) for difference in table.differences],
        "definitions": [{"name": row.name, "versions": list(map(_cell, row.cells))} for row in table.rows],
    }


def _difference(difference: Difference, table: Table) -> dict[str, object]:
    stands = {stand.member: stand for stand in difference.stands}
    return {
        "kind": difference.kind.value,
        "definition": table.rows[difference.row].name,
        "subject": difference.subject,
        "score": difference.score,
        "commit": _commit(difference.origin),
        "newer": table.members[difference.newer.member] if difference.newer else None,
        "findings": [finding.id for finding in difference.findings],
        "members": [_stand(stands.get(member)) for member in range(len(table.members))],
    }


def _stand(stand: Stand | None) -> dict[str, object] | None:
    if stand is None:
        return None
    path, symbol, line, _ = stand.place
    return {
        "verdict": stand.verdict.value,
        "path": path,
        "symbol": symbol,
        "line": line,
        "code": stand.code or None,
        "commit": _commit(stand.origin),
    }


def _cell(cell: Cell | None) -> dict[str, object] | None:
    if cell is None:
        return None
    path, symbol, line, _ = cell.place
    likeness = None if cell.likeness is None else round(cell.likeness, 2)
    return {"path": path, "symbol": symbol, "line": line, "likeness": likeness}
