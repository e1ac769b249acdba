"""Sentences that the terminal and the comment both say. They put code in `backticks`."""

from collections import Counter
from collections.abc import Sequence

from consistency.findings import Finding, Location, Report, Severity, Verdict, Waiver
from consistency.report.items import (
    IN_FULL,
    Item,
    WaiverUse,
    doubtful_items,
    implies,
    notes_in,
    open_items,
    short_names,
    urgency,
)
from consistency.report.text import clip, count, full_stop, series

_STATES = {
    Verdict.MISSING: ("lacks it", "lack it"),
    Verdict.CONFLICT: ("has a different version", "have different versions"),
    Verdict.FOREIGN: ("has no use for it", "have no use for it"),
}


def names_in(report: Report) -> dict[str, str]:
    """A short name for each file that the report mentions, and for each `PATH::SYMBOL` that has a twin in its file."""
    paths = [member.path for group in report.groups for member in group.members]
    paths += [place.path for finding in report.findings for place in (finding, finding.source) if place]
    twins: list[tuple[str, str | None]] = []
    for group in report.groups:
        sharing = Counter(member.path for member in group.members)
        twins += [(member.path, member.selector) for member in group.members if sharing[member.path] > 1]
    for finding in () if report.groups else report.findings:  # a replay keeps no groups
        if finding.source and finding.source.path == finding.path:
            symbols = [finding.symbol or "", finding.source.symbol or ""]
            owners = [symbol.partition(".")[0] for symbol in symbols]
            twins += [(finding.path, name) for name in (symbols if owners[0] == owners[1] else owners)]
    return short_names(paths) | {f"{path}::{name}": name for path, name in twins if name}


def sibling_name(place: Finding | Location, names: dict[str, str]) -> str:
    symbol = place.symbol or ""
    while symbol and f"{place.path}::{symbol}" not in names:
        symbol = symbol.rpartition(".")[0]
    return symbol or names[place.path]


def siblings(places: Sequence[Finding | Location], names: dict[str, str], most: int = 4) -> str:
    return series((f"`{sibling_name(place, names)}`" for place in places), most)


def reservations(report: Report) -> list[str]:
    """Why a report without errors or warnings still cannot say "in sync"."""
    doubts = len(doubtful_items(report))
    reasons = [f"{count(doubts, 'change')} did not reach every sibling"] * bool(doubts)
    if foreign := {finding.change for finding in notes_in(report) if finding.verdict is Verdict.FOREIGN}:
        reasons += [f"{count(len(foreign), 'change')} did not seem to apply to every sibling"] * (not doubts)
    return reasons + [f"{count(report.unmatched, 'edit')} had no counterpart to compare with"] * bool(report.unmatched)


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
            noun = "other problem" if changes else "problem"
            parts.append(f"{count(faults, noun)} need{'s' * (faults == 1)} attention")
        text = ", and ".join(parts)
        return f"{text[0].upper()}{text[1:]}."
    if report.skipped:
        return f"The check is incomplete: {count(len(report.skipped), 'file')} could not be checked."
    if reserved := reservations(report):
        return f"Nothing calls for action, but {series(reserved)}."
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
    if any(finding.is_open for finding in report.findings):  # else the verdict says these
        parts += [f"{count(len(report.skipped), 'file')} not checked"] * bool(report.skipped)
        parts += [f"{count(report.unmatched, 'edit')} with no counterpart to compare"] * bool(report.unmatched)
    return ", ".join(parts)


def spread(item: Item, names: dict[str, str]) -> str:
    """Where an item's change was made and where it is lacking; empty for a fault in one file."""
    made = [finding.source for finding in item.findings if finding.source]
    if not made:
        return ""
    marks = {line.mark for finding in item.findings for line in finding.changed}
    what = "this change" if "-" in marks and "+" not in marks else "it"  # of a removal, "has it" says the opposite
    states: dict[tuple[str, str], list[Finding | Location]] = {(f"has {what}", f"have {what}"): [*made]}
    for finding in item.findings:
        states.setdefault(_STATES.get(finding.verdict, _STATES[Verdict.MISSING]), []).append(finding)
    clauses = (
        f"{siblings(places, names)} {verbs[len({sibling_name(place, names) for place in places}) > 1]}"
        for verbs, places in states.items()
    )
    return "; ".join(clauses) + "."


def summary(item: Item, names: dict[str, str]) -> list[str]:
    """Who lacks it, how sure we are and why, and what else it stands for."""
    best, groups = item.likeliest, series(f"`{finding.group}`" for finding in item.implied)
    grounds = best.confidence and f"{best.confidence.capitalize()} confidence. {full_stop(best.reason)}".strip()
    return list(filter(None, [spread(item, names), grounds, groups and f"The rules of {groups} ask for this too."]))


def opinion_on(item: Item) -> str | None:
    """Not a sentence of ours: its backticks mean nothing, and it must be shown as plain text."""
    opinion = next((f.opinion for f in sorted(item.findings, key=urgency) if f.opinion), None)
    return opinion and f'The model puts "forgotten" at {opinion.probability}%: "{clip(opinion.reason, 400)}"'


def patch_scope(items: Sequence[Item], ported: Sequence[Finding]) -> str:
    """What a patch covers, and how much of it needs reading."""
    ids = {finding.id for finding in ported}
    done = [finding.id in ids for item in items for finding in item.findings]
    done += [any(implies(finding, repeat) for finding in ported) for item in items for repeat in item.implied]
    share = share_ported(sum(done), len(done))
    adapted = sum(finding.port == "adapted" for finding in ported)
    return f"{share} ({count(adapted, 'adapted port')} to read)" if adapted else share


def share_ported(ported: int, total: int) -> str:
    """What a patch covers, as the object of "ports"."""
    if ported < total:
        return f"{ported} of the {total} findings"
    return {1: "the finding", 2: "both findings"}.get(total, f"all {total} findings")


def waiver_origin(waiver: Waiver) -> str:
    """Who gave it, and how."""
    who = f"by `{waiver.author}` " if waiver.author else ""
    where = waiver.where
    places = {"inline": f"the code at `{where}`" if where else "the code", "comment": "a comment"}
    return f"{who}in " + places.get(waiver.origin, f"commit `{where[:10]}`" if where else "a commit")


def waiver_subject(use: WaiverUse, names: dict[str, str]) -> str:
    if not use.items:
        return "Covers no finding now"
    findings = [finding for item in use.items for finding in item.findings]
    return f"{series(item.title for item in use.items)}, for {siblings(findings, names)}"


def evidence_for(findings: Sequence[Finding]) -> str:
    reasons = list(dict.fromkeys(reason for finding in findings for reason in finding.evidence))
    return " ".join(map(full_stop, reasons[:IN_FULL]))
