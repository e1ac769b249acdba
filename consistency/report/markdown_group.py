"""The comment's warning for one group."""

import re
from collections.abc import Iterator, Sequence

from consistency.findings import Excerpt, Finding, Location, Report, Verdict, grouped
from consistency.patch import Patch
from consistency.report import wording
from consistency.report.excerpt import trimmed
from consistency.report.items import IN_FULL, Item, Section, is_routine
from consistency.report.markdown_table import ICONS, Links, siblings_table
from consistency.report.markdown_text import bullets, code, details, fence, plain, prose
from consistency.report.text import clip, count, full_stop, series

EXCERPT_LINES = 12
LONGEST_LINE = 200

_WHY_SIBLINGS = "These do the same job. When only one of them changes, callers get different behaviour from each."
_WHY_CHECK = {
    "docstring": "People act on what a docstring says, and here the code does something else.",
    "require": "The rules ask this of every member, so that callers can rely on it whichever one they use.",
    "touch": "These files are meant to change together. One that is left behind goes out of date unnoticed.",
    "lifecycle": "A guard protects nothing unless its flag is set as the object's state changes.",
}


class GroupWriter:
    def __init__(self, report: Report, patch: Patch, links: Links) -> None:
        self.links = links
        self.names = wording.names_in(report)
        self.groups = report.groups
        self.ported = {finding.id for finding in patch.ported}
        self.planned = {f.id: f for f in (*report.findings, *patch.ported, *patch.left)}  # with the port's advice

    def blocks(self, section: Section, leading: Sequence[Item], with_code: bool) -> Iterator[str]:
        """Items that are not `leading` are folded under their opening lines."""
        yield f"### ⚠️ {plain(clip(section.title, 200))}{' Synchronization' if section.name else ''} Warning"
        if why := section.why or _WHY_CHECK.get(section.items[0].checks[0], _WHY_SIBLINGS if section.name else ""):
            yield f"**Why this matters:** {prose(why)}"
        yield "#### Action required"
        for item in section.items:
            title = f"{ICONS[item.severity]} **{prose(item.title)}** · {code(','.join(item.waiver_ids))}"
            yield "<br>".join(filter(None, [title, " ".join(map(prose, wording.summary(item, self.names)))]))
            if opinion := wording.opinion_on(item):
                yield f"> {plain(opinion)}"
            body = self._body(item, with_code)
            yield from body if item in leading else [details("Where, and what to do", body)]
        involved = {path for item in section.items for path in item.source_paths + item.paths}
        groups = (g for g in self.groups if g.name == section.name and any(m.path in involved for m in g.members))
        files: dict[str, list[str]] = {}
        for path, _, modified in sorted((m for g in groups for m in g.members), key=lambda m: not m.modified):
            state = "Deleted" if path in self.links.deleted else "Modified" if modified else "Not modified"
            files.setdefault(state, []).append(self.links.to(code(path), path))
        if files:
            yield " ".join(["**Files to check**", *(f"· {state}: {series(named)}" for state, named in files.items())])

    def in_a_line(self, item: Item) -> str:
        lacking = series(self._sibling(finding) for finding in item.findings)
        parts = [prose(full_stop(item.likeliest.reason)), plain(wording.opinion_on(item) or "")]
        return " ".join([f"{prose(item.title)} · {code(item.id)} · not in {lacking}.", *filter(None, parts)])

    def _body(self, item: Item, with_code: bool) -> Iterator[str]:
        edits = [[self.planned[finding.id] for finding in edit] for edit in item.by_source()]
        findings = [finding for edit in edits for finding in edit]
        shown = [list(self._code(edit)) for edit in edits if with_code]
        yield from (block for blocks in shown[:1] for block in blocks)
        if item.source_paths:
            changes = {(item.group, change) for change in item.changes}
            findings += [f for f in self.planned.values() if (f.group, f.change) in changes and not f.is_open]
            yield siblings_table(findings, self.ported, self.names, self.links)
        remarks = self._remarks([finding for finding in findings if finding.is_open])
        if remarks:
            yield bullets(remarks[:IN_FULL])
        more = {
            count(len(remarks) - IN_FULL, "more remark"): [bullets(remarks[IN_FULL:])] * (len(remarks) > IN_FULL),
            count(len(edits) - 1, "more edit"): [block for blocks in shown[1:] for block in blocks],
            "the evidence": [prose(text)] if with_code and (text := wording.evidence_for(findings)) else [],
            "each sibling's IDs": [self._ids(findings)] * (with_code and len(findings) > 1),
        }
        if labels := series(label for label, blocks in more.items() if blocks):
            yield details(labels[0].upper() + labels[1:], (block for blocks in more.values() for block in blocks))

    def _remarks(self, findings: Sequence[Finding]) -> list[str]:
        """What the table cannot say. Places that call for the same words share them."""
        alike = grouped(sorted(findings, key=is_routine), lambda f: ("" if is_routine(f) else f.message, f.advice))
        return [
            f"{series(map(self._line if message else self._sibling, places))}: "
            + " ".join(self._briefly(text) for text in (message, advice) if text)
            for (message, advice), places in alike.items()
            if message or advice
        ]

    def _briefly(self, text: str) -> str:
        """A sentence with its files by their short names."""
        return prose(full_stop(re.sub(r"`([^`]+)`", lambda found: f"`{self.names.get(found[1], found[1])}`", text)))

    def _ids(self, findings: Sequence[Finding]) -> str:
        asked = (finding for finding in findings if finding.verdict is not Verdict.FOREIGN and not finding.waiver)
        siblings = grouped(asked, lambda finding: wording.sibling_name(finding, self.names)).items()
        return "IDs: " + "; ".join(f"{code(name)} {code(','.join(f.id for f in own))}" for name, own in siblings)

    def _code(self, findings: Sequence[Finding]) -> Iterator[str]:
        first = findings[0]
        if first.source and first.changed:
            within = f"in {code(first.source.symbol)}, " if first.source.symbol else ""
            yield f"Changed {within}at {self._line(first.source)}:"
            yield _excerpt(first.changed)
        if other := next((f for f in findings if f.place and (f.verdict is Verdict.CONFLICT or not f.source)), None):
            yield f"{self._line(other)} has:"
            yield _excerpt(other.place)

    def _line(self, place: Finding | Location) -> str:
        end_line = place.end_line if isinstance(place, Location) else 0
        return self.links.to(code(f"{self.names[place.path]}:{place.line}"), place.path, place.line, end_line)

    def _sibling(self, finding: Finding) -> str:
        return self.links.to(code(wording.sibling_name(finding, self.names)), finding.path)


def _excerpt(excerpt: Excerpt) -> str:
    lines, cut = trimmed(excerpt, EXCERPT_LINES)
    text = [f"{line.mark} {clip(line.text, LONGEST_LINE)}".rstrip() for line in lines]
    return fence("\n".join(text + [f"  … {count(cut, 'more line')}"] * bool(cut)), "diff")
