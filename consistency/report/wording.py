"""Sentences that the terminal and the comment both say. They put code in `backticks`."""

from collections.abc import Sequence

from consistency.findings import Finding, Report, Severity, Verdict, Waiver
from consistency.report.items import Item, WaiverUse, open_items, short_names
from consistency.report.text import count, series

_STATES = {
    Verdict.MISSING: ("lacks it", "lack it"),
    Verdict.CONFLICT: ("has a different version", "have different versions"),
    Verdict.FOREIGN: ("has no use for it", "have no use for it"),
}


def names_in(report: Report) -> dict[str, str]:
    """A short name for each file that the report mentions."""
    paths = [member.path for group in report.groups for member in group.members]
    paths += [finding.path for finding in report.findings]
    return short_names(paths + [finding.source.path for finding in report.findings if finding.source])


def verdict(report: Report) -> str:
    """The result in one sentence. It says "in sync" only if siblings were compared and nothing is amiss."""
    items = open_items(report)
    if items:
        changes = [item for item in items if item.source_paths]
        parts = []
        if changes and report.base is None:
            parts.append(f"siblings differ in {count(len(changes), 'way')}")
        elif changes:
            their = "every sibling" if len(changes) == 1 else "all their siblings"
            parts.append(f"{count(len(changes), 'change')} did not reach {their}")
        if faults := len(items) - len(changes):
            parts.append(
                f"{count(faults, 'other problem' if changes else 'problem')} need{'s' * (faults == 1)} attention"
            )
        text = ", and ".join(parts)
        return f"{text[0].upper()}{text[1:]}."
    if report.skipped:
        return f"The check is incomplete: {count(len(report.skipped), 'file')} could not be checked."
    if any(finding.waiver for finding in report.findings):
        return "Nothing is left to do: what was found has been waived."
    if report.base is None:
        return "Nothing to report."
    if compared := series(f"`{name}`" for name in report.compared):
        return f"The siblings in {compared} are in sync with this change."
    if report.has_file_rules:
        return "Found no problem."
    return "No member of a sibling group changed, so there was nothing to compare."


def tally(report: Report) -> str:
    """`2 errors, 1 waived`; empty if there is nothing to count."""
    parts = [count(n, severity) for severity in (Severity.ERROR, Severity.WARNING) if (n := report.total(severity))]
    if waived := sum(finding.waiver is not None for finding in report.findings):
        parts.append(f"{waived} waived")
    if report.skipped and any(finding.is_open for finding in report.findings):
        parts.append(f"{count(len(report.skipped), 'file')} not checked")
    return ", ".join(parts)


def spread(item: Item, names: dict[str, str]) -> str:
    """Where an item's change was made and where it is lacking; empty for a fault in one file."""
    compared = [finding for finding in item.findings if finding.source]
    if not compared:
        return ""

    def name(path: str, symbol: str | None, twin: bool, other: str | None) -> str:
        if not twin or not symbol:
            return f"`{names[path]}`"
        owner = symbol.partition(".")[0]
        return f"`{symbol if owner == (other or '').partition('.')[0] else owner}`"

    made: list[str] = []
    lacking: dict[Verdict, list[str]] = {}
    for finding in compared:
        assert finding.source
        twin = finding.source.path == finding.path
        made.append(name(finding.source.path, finding.source.symbol, twin, finding.symbol))
        state = finding.verdict if finding.verdict in _STATES else Verdict.MISSING
        lacking.setdefault(state, []).append(name(finding.path, finding.symbol, twin, finding.source.symbol))
    clauses = [_clause(made, ("has it", "have it")), *(_clause(who, _STATES[state]) for state, who in lacking.items())]
    return "; ".join(clauses) + "."


def share_ported(ported: int, total: int) -> str:
    """What a patch covers, as the object of "ports"."""
    if ported < total:
        return f"{ported} of the {total} findings"
    return {1: "the finding", 2: "both findings"}.get(total, f"all {total} findings")


def waiver_origin(waiver: Waiver) -> str:
    """Who gave it, and how."""
    who = f"by `{waiver.author}` " if waiver.author else ""
    if waiver.origin == "inline":
        return f"{who}in the code at `{waiver.where}`" if waiver.where else f"{who}in the code"
    if waiver.origin == "trailer":
        return f"{who}in commit `{waiver.where[:10]}`" if waiver.where else f"{who}in a commit"
    return f"{who}in a comment"


def waiver_subject(use: WaiverUse, names: dict[str, str]) -> str:
    if not use.items:
        return "Covers no finding now"
    paths = (f"`{names[path]}`" for item in use.items for path in item.paths)
    return f"{series(item.title for item in use.items)}, for {series(paths)}"


def distinct_evidence(findings: Sequence[Finding]) -> list[str]:
    return list(dict.fromkeys(reason for finding in findings for reason in finding.evidence))


def _clause(subjects: list[str], verbs: tuple[str, str]) -> str:
    return f"{series(subjects)} {verbs[len(set(subjects)) > 1]}"
