"""The comment's table of changes against siblings."""

from collections.abc import Iterable, Sequence

from consistency.findings import Finding, GroupSummary, MemberSummary, Report, Severity, Verdict
from consistency.report.items import Item
from consistency.report.markdown_text import code, sentence, table
from consistency.report.text import clip, series

HEADER_ROOM = 70  # characters for the siblings' columns; with more, a comment scrolls sideways
COLUMN_PADDING = 6
ICONS = {Severity.ERROR: "❌", Severity.WARNING: "⚠️"}


def group_of(item: Item, groups: Sequence[GroupSummary]) -> GroupSummary | None:
    """Which of a pattern's groups the item arose in."""
    places = [(f.path, f.symbol) for f in item.findings]
    places += [(f.source.path, f.source.symbol) for f in item.findings if f.source]
    return max(groups, key=lambda g: sum(_holds(m, *place) for m in g.members for place in places), default=None)


def member_name(member: MemberSummary, path: str) -> str:
    return f"{path}::{member.selector}" if member.selector else path


def changes_table(report: Report, items: Sequence[Item], group: GroupSummary | None, names: dict[str, str]) -> str:
    """A row for each item. Waived findings and notes of the same change fill their cells too."""
    related: dict[tuple[str, str], list[Finding]] = {(item.group, item.id): [] for item in items}
    for finding in report.findings:
        for name in (finding.change, finding.feature):
            related.get((finding.group, name), []).append(finding)
    members, heading = list(group.members if group else ()), "Change"
    findings = [finding for item in items for finding in item.findings]
    sources = [m for m in members if all(f.source and _holds(m, f.source.path, f.source.symbol) for f in findings)]
    if len(sources) == 1 and not any(_holds(sources[0], f.path, f.symbol) for f in findings):
        members.remove(sources[0])  # its column would only say "has it"
        heading = f"Change in {code(member_name(sources[0], names[sources[0].path]))}"
    labels = [member_name(member, names[member.path]) for member in members]
    too_wide = sum(len(label) + COLUMN_PADDING for label in labels) > HEADER_ROOM
    # A companion file has no column of its own.
    if too_wide or not all(any(_holds(member, f.path, f.symbol) for member in members) for f in findings):
        rows = ([_label(item), _files(item.source_paths, names), _files(item.paths, names)] for item in items)
        return table(["Change", "Made in", "Needed in"], rows)
    skipped = {entry.path for entry in report.skipped}
    return table(
        [heading, *map(code, labels)],
        (
            [_label(item), *(_cell(related[item.group, item.id], m, m.path in skipped) for m in members)]
            for item in items
        ),
    )


def _label(item: Item) -> str:
    return sentence(clip(item.title, 200))


def _files(paths: Iterable[str], names: dict[str, str]) -> str:
    return series((code(names[path]) for path in paths), most=8) or "–"


def _cell(findings: list[Finding], member: MemberSummary, skipped: bool) -> str:
    here = [finding for finding in findings if _holds(member, finding.path, finding.symbol)]
    if lacking := [finding for finding in here if finding.is_open]:
        worst = max(lacking, key=lambda finding: finding.severity.rank)
        return f"{ICONS[worst.severity]} {'differs' if worst.verdict is Verdict.CONFLICT else 'missing'}"
    if any(finding.waiver for finding in here):
        return "waived"
    if any(f.source and _holds(member, f.source.path, f.source.symbol) for f in findings):
        return "✅ has it"
    if skipped:
        return "not checked"
    return "does not apply" if any(finding.verdict is Verdict.FOREIGN for finding in here) else "nothing to do"


def _holds(member: MemberSummary, path: str, symbol: str | None) -> bool:
    return member.path == path and (not member.selector or f".{member.selector}." in f".{symbol}.")
