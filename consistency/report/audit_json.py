"""An audit's JSON: that of `check`, with each group's table beside it. Add to its keys, never change them."""

import json

from consistency.audit.model import Audit, Cell, Difference, Stand, Table
from consistency.report.as_json import report_object


def render_audit_json(audit: Audit) -> str:
    return json.dumps(report_object(audit.report) | {"groups": list(map(_table, audit.tables))}, indent=2) + "\n"


def _table(table: Table) -> dict[str, object]:
    return {
        "name": table.name,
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
        "findings": [finding.id for finding in difference.findings],
        "members": [_stand(stands.get(member)) for member in range(len(table.members))],
    }


def _stand(stand: Stand | None) -> dict[str, object] | None:
    if stand is None:
        return None
    path, symbol, line, _ = stand.place
    return {"verdict": stand.verdict.value, "path": path, "symbol": symbol, "line": line, "code": stand.code or None}


def _cell(cell: Cell | None) -> dict[str, object] | None:
    if cell is None:
        return None
    path, symbol, line, _ = cell.place
    likeness = None if cell.likeness is None else round(cell.likeness, 2)
    return {"path": path, "symbol": symbol, "line": line, "likeness": likeness}
