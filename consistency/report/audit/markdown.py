"""An audit as Markdown, for an issue or a job summary."""

from collections.abc import Iterator
from itertools import groupby

from consistency.audit.model import Audit, Stand
from consistency.findings import Severity, Verdict
from consistency.report.audit.entries import STATES, Entry, Section, member_names, sections_of, verdict
from consistency.report.markdown_text import bullets, code, details, plain, sentence, table
from consistency.report.text import count


def render_audit_markdown(audit: Audit, *, top: int | None, notes: bool = False) -> str:
    """`top` limits the differences of each group."""
    sections = sections_of(audit)
    at = f" At {code(audit.report.head[:10])}." if audit.report.head else ""
    blocks = ["# Consistency audit", f"**{verdict(audit, sections)}**{at}"]
    if audit.report.skipped:
        unread = (f"{code(path)}: {sentence(reason)}" for path, reason in audit.report.skipped)
        blocks += ["## Not checked", bullets(unread)]
    for section in sections:
        blocks += _section(audit, section, top, notes)
    if faults := [fault for fault in audit.faults if notes or fault.severity is not Severity.NOTE]:
        rows = (
            [
                f"{'waived' if f.waiver else f.severity} ({f.check})",
                code(f"{f.path}:{f.line}"),
                sentence(f.message),
                plain(f.waiver.reason) if f.waiver else sentence(f.advice),
            ]
            for f in faults
        )
        blocks += ["## Faults in single files", table(["Check", "Place", "Fault", "Next step"], rows)]
    blocks += map(sentence, audit.report.notices)
    return "\n\n".join(blocks) + "\n"


def _section(audit: Audit, section: Section, top: int | None, notes: bool) -> Iterator[str]:
    yield f"## {plain(section.title)}"
    yield f"{plain(section.rule.why)} {section.summary}".strip()
    shown = section.drift[:top]
    yield from _tables(audit, shown)
    if rest := len(section.drift) - len(shown):
        yield f"`--all` lists {count(rest, 'more difference')}, less suspicious than these."
    if section.waived:
        yield bullets(
            f"Waived: {sentence(e.lead.title)} in {code(e.function)}: {plain(e.waived)}" for e in section.waived
        )
    if notes and section.notes:
        yield details(f"{count(len(section.notes), 'note')} on what seems to be meant", _tables(audit, section.notes))


def _tables(audit: Audit, entries: list[Entry]) -> Iterator[str]:
    """One for each set of members, in the order of their most suspicious entries."""
    order = list(dict.fromkeys(entry.table.members for entry in entries))
    ordered = sorted(entries, key=lambda entry: order.index(entry.table.members))
    for members, run in groupby(ordered, lambda entry: entry.table.members):
        own = list(run)
        yield " · ".join(map(code, members))
        yield table(
            ["Score", "Where", "Difference", *map(code, member_names(members)), "Why"], (_row(audit, e) for e in own)
        )


def _row(audit: Audit, entry: Entry) -> list[str]:
    stands = {stand.member: stand for stand in entry.lead.stands}
    cells = (_cell(stands.get(member)) for member in range(len(entry.table.members)))
    command = entry.command(audit)
    since, subject = entry.history
    remarks = sentence(f"{entry.why} {entry.repeats}")
    told = sentence(since), plain(subject), remarks, plain(entry.opinion), command and code(command)
    why = " ".join(filter(None, told))
    return [str(entry.lead.score or ""), code(entry.function), sentence(entry.lead.title), *cells, why]


def _cell(stand: Stand | None) -> str:
    if stand is None:
        return ""
    state = STATES[stand.verdict]
    text = f"**{state}**" if stand.verdict in (Verdict.MISSING, Verdict.CONFLICT) else state
    return f"{text}, line {stand.place.line}" + f": {code(stand.code)}" * (
        bool(stand.code) and stand.verdict is not Verdict.PRESENT
    )
