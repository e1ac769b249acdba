"""The comment's table of one item: where each sibling stands. In a family, those that stand alike share a row."""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from consistency.findings import Finding, Severity, Verdict
from consistency.report.items import IN_FULL, function_names, urgency
from consistency.report.markdown_text import code, link, prose, table
from consistency.report.text import series
from consistency.report.wording import sibling_name

MOST_NAMED = 40
ICONS = {Severity.ERROR: "❌", Severity.WARNING: "⚠️"}
_STATES = {Verdict.CONFLICT: "differs", Verdict.FOREIGN: "does not apply"}
_PORTS = {"exact": "exact", "adapted": "adapted: **read it**", None: "ported"}


class Links(NamedTuple):
    """A file is linked at the checked commit, or at the base if the change deletes it."""

    head_url: str | None
    base_url: str | None
    deleted: frozenset[str]

    def to(self, label: str, path: str, line: int = 0, end_line: int = 0) -> str:
        """`label` is Markdown."""
        anchor = (f"#L{line}" if line > 0 else "") + (f"-L{end_line}" if end_line > line > 0 else "")
        root = self.base_url if path in self.deleted else self.head_url
        return link(label, root and f"{root.rstrip('/')}/{quote(path, errors='surrogateescape')}{anchor}")


def siblings_table(findings: Sequence[Finding], ported: set[str], names: dict[str, str], links: Links) -> str:
    """`findings` are all those of one item's changes, with the waived ones and the notes."""
    asked = {sibling_name(finding, names) for finding in findings if finding.is_open}
    own: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in findings:
        name = sibling_name(finding, names)
        port = _PORTS[finding.port] if finding.id in ported else "**by hand**" if finding.is_open else "–"
        state = "waived" if finding.waiver else _STATES.get(finding.verdict, "missing")
        if finding.verdict is not Verdict.FOREIGN or name not in asked:
            own.setdefault((name, state, port), []).append(finding)
    is_family = len({name for name, _, _ in own}) > IN_FULL
    rows: dict[tuple[str, str], list[str]] = {}
    for (name, state, port), here in own.items():
        if here[0].is_open:
            state = f"{ICONS[min(here, key=urgency).severity]} {state}"
        elif here[0].confidence and not here[0].waiver:
            state = f"{state}, but less likely to be needed"
        places = _places(here, links._replace(head_url=None) if is_family else links)  # links would split the row
        rows.setdefault((state + places, port), []).append(links.to(code(name), here[0].path, here[0].line))
    return table(["Sibling", "State", "Patch"], ([series(who, MOST_NAMED), *row] for row, who in rows.items()))


def _places(findings: Sequence[Finding], links: Links) -> str:
    places: dict[str, dict[str, str]] = {}
    for finding, name in zip(findings, function_names(findings), strict=True):
        if finding.check != "touch" and finding.verdict is not Verdict.FOREIGN:
            places.setdefault(finding.check, {}).setdefault(name, links.to(prose(name), finding.path, finding.line))
    text = "; ".join(f"{check} in {series(found.values(), MOST_NAMED)}" for check, found in places.items())
    return text and f": {text}"
