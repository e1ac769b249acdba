"""An audit as a reader counts it: a difference and its repeats in other functions are one entry."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from consistency.audit.model import Audit, Difference, Kind, Stand, Table
from consistency.findings import Verdict
from consistency.report.items import Item, short_names
from consistency.report.text import count, series
from consistency.report.wording import opinion_on
from consistency.rules.model import GroupRule

MOST_REPEATS = 12
MOST_REASONS = 2
STATES = {
    Verdict.PRESENT: "has",
    Verdict.MISSING: "lacks",
    Verdict.CONFLICT: "differs",
    Verdict.FOREIGN: "n/a",
}
_ACTS = {"added": "got this", "changed": "was changed", "removed": "lost this", "omitted": "was written without this"}


class Entry(NamedTuple):
    table: Table
    differences: tuple[Difference, ...]  # the most suspicious first

    @property
    def lead(self) -> Difference:
        return self.differences[0]

    @property
    def function(self) -> str:
        return self.table.rows[self.lead.row].name

    @property
    def heading(self) -> str:
        is_named = self.lead.kind is Kind.METHOD and "." not in self.function
        return self.lead.title if is_named else f"`{self.function}`: {self.lead.title}"

    @property
    def why(self) -> str:
        lead = self.lead
        told = (s.sentence for s in lead.stands if s.verdict is not Verdict.PRESENT and s.sentence)
        agreeing = sum(stand.verdict is Verdict.PRESENT for stand in lead.stands)
        votes = [f"{agreeing} of {len(lead.stands)} members agree."] * (agreeing > 1)
        return " ".join(filter(None, (*votes, lead.findings[0].reason, *islice(dict.fromkeys(told), MOST_REASONS))))

    @property
    def stands(self) -> list[Stand]:
        return sorted(self.lead.stands, key=lambda stand: list(STATES).index(stand.verdict))

    @property
    def history(self) -> tuple[str, str]:
        """Which side is newer and since which commit; and that commit's subject, which is other people's text."""
        origin, stand = self.lead.origin, self.lead.newer
        if origin is None:
            return "", ""
        since = f"in {origin.commit[:10]} of {origin.date}:" if origin.commit else "in uncommitted work."
        if stand is None:
            return f"Both got their versions {since}", origin.subject
        name = member_names(self.table.members)[stand.member]
        name = (stand.place.symbol or name) if "{" in name else name
        return f"`{name}` is newer: it {_ACTS[origin.act]} {since}", origin.subject

    @property
    def opinion(self) -> str:
        """The model's words, to be shown as plain text."""
        return opinion_on(Item(self.lead.findings)) or ""

    def command(self, audit: Audit) -> str:
        """The one that ports it, if it can be ported."""
        is_fixable = any(finding.fixable for difference in self.differences for finding in difference.findings)
        return audit.fix_command(self.lead.change) if is_fixable else ""

    @property
    def repeats(self) -> str:
        """A sentence on the other differences, if there are any."""
        is_method = self.lead.kind is Kind.METHOD
        others = [
            (f"`{self.table.rows[d.row].name}`" if d.row != self.lead.row else "the same function")
            + f" (`{d.subject}`)" * (d.subject != self.lead.subject and not is_method)
            for d in self.differences[1:]
        ]
        return f"Likewise {'for' if is_method else 'in'} {series(others, MOST_REPEATS)}." if others else ""

    @property
    def waived(self) -> str:
        return series(dict.fromkeys(f.waiver.reason for d in self.differences for f in d.findings if f.waiver))


class Section(NamedTuple):
    """One group of the rules, with every table that its patterns gave."""

    tables: tuple[Table, ...]
    drift: list[Entry]
    waived: list[Entry]
    notes: list[Entry]  # what seems to belong to one member, or to be meant

    @property
    def rule(self) -> GroupRule:
        return self.tables[0].group.rule

    @property
    def title(self) -> str:
        return self.rule.title or self.rule.name

    @property
    def summary(self) -> str:
        rows = [row for table in self.tables for row in table.rows]
        paired = [row for row in rows if row.matches]
        same = sum(not any(any(m.changed) or any(m.alone) for m in row.matches) for row in paired)
        members = count(sum(len(table.members) for table in self.tables), "member")
        sets = f" in {len(self.tables)} sets" * (len(self.tables) > 1)
        alone = len(rows) - len(paired)
        return f"{members}{sets}. Definitions: {len(paired)} paired, {same} of them equal; {alone} alone."


def sections_of(audit: Audit) -> list[Section]:
    """The one with the most suspicious entry comes first."""
    groups: dict[str, list[Table]] = {}
    for table in audit.tables:
        groups.setdefault(table.group.rule.name, []).append(table)
    sections = []
    for tables in groups.values():
        found = [(table, difference) for table in tables for difference in table.differences]
        drift = _entries(pair for pair in found if pair[1].is_drift)
        waived = _entries(pair for pair in found if pair[1].is_waived and not pair[1].is_foreign)
        notes = _entries(pair for pair in found if pair[1].is_foreign or not (pair[1].is_drift or pair[1].is_waived))
        sections.append(Section(tuple(tables), drift, waived, notes))
    return sorted(sections, key=lambda section: min((_rank(entry.lead) for entry in section.drift), default=(0, 0)))


def member_names(members: Iterable[str]) -> list[str]:
    """Short enough to head a column."""
    paths, _, selectors = zip(*(member.partition("::") for member in members), strict=True)
    short = short_names(paths)
    if len(short) == 1:
        return [selector or short[path] for path, selector in zip(paths, selectors, strict=True)]
    return [short[path] + f"::{selector}" * bool(selector) for path, selector in zip(paths, selectors, strict=True)]


def verdict(audit: Audit, sections: list[Section]) -> str:
    """Never says that nothing differs unless everything was read."""
    drift = sum(len(section.drift) for section in sections)
    faults = sum(fault.is_open for fault in audit.faults)
    found = [count(drift, "difference")] * bool(drift) + [count(faults, "fault")] * bool(faults)
    unread = f" Could not read {count(len(audit.report.skipped), 'file')}." * bool(audit.report.skipped)
    if found:
        return f"Found {series(found)}.{unread}"
    if unread:
        return f"The audit is incomplete.{unread}"
    return all_clear(audit)


def all_clear(audit: Audit, group: str | None = None) -> str:
    """What to say if there is no drift in a group, or in any. It vouches only for the members that were compared."""
    compared, members = coverage(audit, group)
    if not compared:
        return "Found no fault. " * (group is None) + "No siblings were compared."
    if compared < members:
        return f"Compared only {compared} of {members} members. In those, nothing seems forgotten."
    return "Found no drift that seems forgotten."


def coverage(audit: Audit, group: str | None = None) -> tuple[int, int]:
    """How many members were compared, and how many there are."""
    return (
        sum(len(t.members) - len(t.unpaired) for t in audit.tables if group in (None, t.group.rule.name)),
        sum(len(summary.members) for summary in audit.report.groups if group in (None, summary.name)),
    )


def _rank(difference: Difference) -> tuple[int, int]:
    return -difference.severity.rank, -difference.score


def _entries(found: Iterable[tuple[Table, Difference]]) -> list[Entry]:
    """What is missing here and left over there makes two entries, since their ports go opposite ways."""
    changes: dict[tuple[int, str, bool], Entry] = {}
    for table, difference in sorted(found, key=lambda pair: _rank(pair[1])):
        earlier = changes.get(key := (id(table), difference.change, difference.is_left_over), Entry(table, ()))
        changes[key] = earlier._replace(differences=(*earlier.differences, difference))
    return list(changes.values())
