"""Ports a difference: with the rest of the change that made it if history has that, else as a copy."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from consistency.audit.contrast import is_settled
from consistency.audit.model import Audit, Difference, Table, Track
from consistency.errors import InputError, UnreadableError
from consistency.findings import Finding, Verdict
from consistency.late.commit import joined, with_patch
from consistency.late.past import PastCommit
from consistency.late.source import Source
from consistency.match.diff import Edit
from consistency.outline.project import Project
from consistency.patch import Patch
from consistency.port.ports import PortKey, Ports, port_key
from consistency.relevance.gap import Gap

_NO_WAY = (
    "Not ported, because it is no plain addition, and no commit's change fits. Adapt the code by hand, or waive it."
)


class _Past(NamedTuple):
    commit: str
    group: int  # its table's position
    member: str


class Porter:
    def __init__(self, audit: Audit, project: Project, exact: bool = False) -> None:
        self._audit, self._project, self._exact = audit, project, exact
        self._sources: dict[_Past, Source | None] = {}

    def port(self, ids: Collection[str]) -> Patch:
        """Of findings or changes. A note is ported too, unless it cannot apply."""
        copies: dict[Finding, Gap] = {}
        replays: dict[_Past, dict[Finding, str]] = defaultdict(dict)  # to the id of the commit's own finding
        left = []
        for position, table in enumerate(self._audit.tables):
            for difference in table.differences:
                for finding in (f for f in difference.findings if not (f.waiver or set(ids).isdisjoint(f.ids))):
                    past, gap = _past(difference, table, position), difference.gaps[finding.id]
                    if finding.verdict is Verdict.FOREIGN:
                        reason = " ".join(("Not ported.", *finding.evidence))
                        left += [finding._replace(advice=reason)] * (finding.id in ids)
                    elif past and (twin := next(self._twins(finding, gap, past), None)):
                        replays[past][finding] = twin.id
                    elif _is_addition(finding, gap):
                        copies[finding] = gap
                    else:
                        left.append(finding._replace(advice=_NO_WAY))
        patch = joined([Patch(left=tuple(left)), self._copied(copies)])
        for past, twins in replays.items():
            patch = joined([patch, self._replayed(past, twins, with_patch(self._project, patch))])
        return patch

    def _source(self, past: _Past, project: Project) -> Source | None:
        if project is self._project and past in self._sources:
            return self._sources[past]
        group = self._audit.tables[past.group].group
        member = next(member for member in group.members if member.label == past.member)
        try:
            source = Source.of(PastCommit(past.commit, project), member, group, project)
        except (UnreadableError, InputError):
            source = None
        return self._sources.setdefault(past, source) if project is self._project else source

    def _twins(self, finding: Finding, gap: Gap, past: _Past) -> Iterator[Finding]:
        """What `check` says of the same statement and sibling, with the commit in view."""
        source, key = self._source(past, self._project), gap.edits[0].statement.key
        for twin in source.lacking if source else ():
            is_there = (twin.path, twin.symbol) == (finding.path, finding.symbol)
            cases = source.since.cases(twin) if source and is_there else []
            if any(s and s.key == key for case in cases for s in (*case.edit.news, *case.edit.olds, case.theirs)):
                yield twin

    def _replayed(self, past: _Past, twins: dict[Finding, str], project: Project) -> Patch:
        source = self._source(past, project)
        if source is None:
            return Patch(left=tuple(finding._replace(advice=_NO_WAY) for finding in twins))
        patch = source.port([finding for finding in source.lacking if finding.id in twins.values()], self._exact)

        def as_asked(outcomes: tuple[Finding, ...]) -> Iterator[Finding]:
            for outcome in outcomes:
                asked = [finding for finding, twin in twins.items() if twin == outcome.id]
                yield from [_with_outcome(finding, outcome) for finding in asked] or [outcome]

        return patch._replace(ported=tuple(as_asked(patch.ported)), left=tuple(as_asked(patch.left)))

    def _copied(self, gaps: dict[Finding, Gap]) -> Patch:
        """A statement brings the others of its change, such as the parameter that it reads."""
        ports, leads = Ports(self._project), dict[Edit, Finding]()
        for finding, gap in gaps.items():
            if leads.setdefault(gap.whole[0].edit, finding._replace(change=finding.id)).id == finding.id:
                lacking = [judgement for judgement in gap.whole if judgement.verdict is Verdict.MISSING]
                ports.offer(finding.id, lacking, gap.whole, lacking)
        findings = list(leads.values())
        refused: dict[PortKey, str] = {}
        while True:
            plan = ports.plan(findings, set(map(port_key, findings)), refused)
            after = with_patch(self._project, Patch(tuple(plan.edits)))
            failures = {
                port_key(f): reason for f in plan.findings if f.fixable and (reason := self._flaw(f, gaps, after))
            }
            if not failures:
                break
            refused |= failures
        done = dict(zip(leads, plan.findings, strict=True))
        found = [_with_outcome(finding, done[gap.whole[0].edit]) for finding, gap in gaps.items()]
        ported, left = (tuple(finding for finding in found if finding.fixable is side) for side in (True, False))
        return Patch(tuple(plan.edits), b"", ported, left)

    def _flaw(self, finding: Finding, gaps: dict[Finding, Gap], after: Project) -> str | None:
        if self._exact and finding.port != "exact":
            return "the functions differ, and `--exact` writes no adapted port"
        gap = next(gap for asked, gap in gaps.items() if asked.id == finding.id)
        return None if is_settled(gap, after) else "the result would still differ from the source"


def with_ports(audit: Audit, project: Project, most: int | None, track: Track) -> Audit:
    """Tries the first differences of each group, each as `fix --only CHANGE` would. Proving them all takes long."""
    porter, changes = Porter(audit, project), defaultdict[str, dict[str, None]](dict)
    for finding in (finding for finding in audit.report.findings[len(audit.faults) :] if finding.is_open):
        changes[finding.group][finding.change] = None
    meant = {d.change for table in audit.tables for d in table.differences if _may_be_meant(d)}
    tried = (change for ranked in changes.values() for change in list(ranked)[:most] if change not in meant)
    patches = [porter.port([change]) for change in track(list(tried), "Trying ports")]
    outcomes = {finding.id: finding for patch in patches for finding in (*patch.ported, *patch.left)}

    def revised(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
        return tuple(outcomes.get(finding.id, finding) for finding in findings)

    tables = (
        table._replace(differences=tuple(d._replace(findings=revised(d.findings)) for d in table.differences))
        for table in audit.tables
    )
    return audit._replace(report=audit.report._replace(findings=revised(audit.report.findings)), tables=tuple(tables))


def _with_outcome(finding: Finding, outcome: Finding) -> Finding:
    return finding._replace(fixable=outcome.fixable, port=outcome.port, advice=outcome.advice)


def _may_be_meant(difference: Difference) -> bool:
    """A guard that a commit took out, or ordinary code in which two never agreed. `fix` ports these only if asked."""
    if difference.kind.check == "code":
        return difference.never_agreed and len(difference.stands) == 2
    return difference.origin is not None and difference.origin.act == "removed"


def _past(difference: Difference, table: Table, position: int) -> _Past | None:
    """The commit that gave the source its version."""
    stand = difference.newer if difference.is_left_over else difference.stands[0]
    if stand is None or stand.origin is None or not stand.origin.commit:
        return None
    return _Past(stand.origin.commit, position, table.members[stand.member])


def _is_addition(finding: Finding, gap: Gap) -> bool:
    """Its whole change is lacking in the sibling, which has no version of any part."""
    applying = [judgement for judgement in gap.whole if judgement.verdict is not Verdict.PRESENT]
    target = gap.judgements[0].target
    is_absent = (
        j.verdict is Verdict.MISSING and j.case and not j.case.theirs and j.target.module is target.module
        for j in applying
    )
    return (finding.path, finding.symbol) == (target.module.path, target.symbol) and all(is_absent)
