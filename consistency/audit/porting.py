"""Ports a difference: with the rest of the change that made it if history has that, else as a copy."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from consistency.audit.contrast import Answer, is_settled
from consistency.audit.model import Audit, Difference, Table, Track
from consistency.checks.definition import port_definition
from consistency.errors import InputError, UnreadableError
from consistency.findings import Finding, Verdict
from consistency.late.commit import joined, with_patch
from consistency.late.past import PastCommit
from consistency.late.source import Source, not_ported
from consistency.outline.module import Module
from consistency.outline.project import Project
from consistency.patch import Patch
from consistency.port.definitions.plan import DefinitionPorts
from consistency.port.ports import PortKey, port_key
from consistency.relevance.gap import Gap

_NO_WAY = "it is no plain addition, and no commit's change fits"


class _Past(NamedTuple):
    commit: str
    group: int  # its table's position
    member: str


class Porter:
    def __init__(self, audit: Audit, project: Project, exact: bool = False) -> None:
        self._audit, self._project, self._exact = audit, project, exact
        self._commit, self._source = cache(PastCommit), cache(self._read_source)

    def port(self, ids: Collection[str]) -> Patch:
        """Of findings or changes. A note is ported too, unless it cannot apply."""
        copies: dict[Finding, Answer] = {}
        replays: dict[_Past, dict[Finding, str]] = defaultdict(dict)  # to the id of the commit's own finding
        left = []
        ids = self._present(ids)
        for position, table in enumerate(self._audit.tables):
            for difference in table.differences:
                for finding in (f for f in difference.findings if not f.waiver and (f.id in ids or f.change in ids)):
                    past, answer = _past(difference, table, position), difference.answers[finding.id]
                    if finding.verdict is Verdict.FOREIGN:
                        reason = " ".join(("Not ported.", *finding.evidence))
                        left += [finding._replace(advice=reason)] * (finding.id in ids)
                    elif past and answer.gap and (twin := self._twin(finding, answer.asked[0].key, past)):
                        replays[past][finding] = twin.id
                    elif answer.gap is None or _is_addition(finding, answer.gap):
                        copies[finding] = answer
                    else:
                        left.append(not_ported(finding, _NO_WAY))
        patch = joined([Patch(left=tuple(left)), self._copied(copies)])
        for past, twins in replays.items():
            patch = joined([patch, self._replayed(past, twins, with_patch(self._project, patch))])
        return patch

    def _present(self, ids: Collection[str]) -> set[str]:
        """One difference's former id can be another's present one, and then names only that."""
        findings = [finding for difference in self._audit.differences for finding in difference.findings]
        now = {old: new for f in findings for old, new in zip(f.former_ids, (f.id, f.change), strict=False)}
        now |= {finding.change: finding.change for finding in findings}
        return {now.get(name, name) for name in ids}

    def _read_source(self, past: _Past, project: Project) -> Source | None:
        group = self._audit.tables[past.group].group
        member = next(member for member in group.members if member.label == past.member)
        with suppress(UnreadableError, InputError):
            return Source.of(self._commit(past.commit, project), member, group, project)
        return None

    def _twin(self, finding: Finding, key: str, past: _Past) -> Finding | None:
        """What `check` says of the same statement and sibling, with the commit in view. None if that is out of date."""
        if source := self._source(past, self._project):
            for twin in (twin for twin in source.lacking if (twin.path, twin.symbol) == (finding.path, finding.symbol)):
                statements = (s for c in source.since.cases(twin) for s in (*c.edit.news, *c.edit.olds, c.theirs))
                if any(statement and statement.key == key for statement in statements):
                    whole = (other for other in source.lacking if port_key(other) == port_key(twin))
                    return None if any(map(source.since.is_edited_again, whole)) else twin
        return None

    def _replayed(self, past: _Past, twins: dict[Finding, str], project: Project) -> Patch:
        source = self._source(past, project)
        if source is None:
            return Patch(left=tuple(not_ported(finding, _NO_WAY) for finding in twins))
        patch = source.port([finding for finding in source.lacking if finding.id in twins.values()], self._exact)

        def as_asked(outcomes: tuple[Finding, ...]) -> Iterator[Finding]:
            for outcome in outcomes:
                asked = [finding for finding, twin in twins.items() if twin == outcome.id]
                yield from [_with_outcome(finding, outcome) for finding in asked] or [outcome]

        return patch._replace(ported=tuple(as_asked(patch.ported)), left=tuple(as_asked(patch.left)))

    def _copied(self, answers: dict[Finding, Answer]) -> Patch:
        """A statement brings the others of its change, such as the parameter that it reads."""
        ports, firsts = DefinitionPorts(self._project), dict[object, Finding]()
        leads = {f: firsts.setdefault(a.gap.whole[0].edit if a.gap else f.id, f) for f, a in answers.items()}
        gaps = {finding.id: answers[finding].gap for finding in firsts.values()}
        for finding in firsts.values():
            if lack := answers[finding].lack:
                ports.offer_step(finding.id, partial(port_definition, lack))
            elif gap := gaps[finding.id]:
                lacking = [judgement for judgement in gap.whole if judgement.verdict is Verdict.MISSING]
                ports.offer(finding.id, lacking, gap.whole, lacking)
        findings = [finding._replace(change=finding.id) for finding in firsts.values()]
        refused: dict[PortKey, str] = {}
        while True:
            plan = ports.plan(findings, set(map(port_key, findings)), refused)
            after = with_patch(self._project, Patch(tuple(plan.edits)))
            flaws = {port_key(f): why for f in plan.findings if f.fixable and (why := self._flaw(f, gaps[f.id], after))}
            if not flaws:
                break
            refused |= flaws
        done = {finding.id: finding for finding in plan.findings}
        found = [_with_outcome(finding, done[lead.id]) for finding, lead in leads.items()]
        ported, left = (tuple(finding for finding in found if finding.fixable is side) for side in (True, False))
        return Patch(tuple(plan.edits), b"", ported, left)

    def _flaw(self, finding: Finding, gap: Gap | None, after: Project) -> str | None:
        if self._exact and finding.port != "exact":
            return "the functions differ, and `--exact` writes no adapted port"
        if gap and (name := _displaced_parameter(gap.judgements[0].target.module, after)):
            return f"it would move the parameter `{name}`, which callers may pass by position"
        return "the result would still differ from the source" if gap and not is_settled(gap, after) else None


def with_ports(audit: Audit, project: Project, most: int | None, track: Track) -> Audit:
    """Tries the first differences of each group, each as `fix --only CHANGE` would. Proving them all takes long."""
    porter, changes = Porter(audit, project), defaultdict[str, dict[str, None]](dict)
    for finding in (finding for finding in audit.report.findings[len(audit.faults) :] if finding.is_open):
        changes[finding.group][finding.change] = None
    meant = {d.change for d in audit.differences if _may_be_meant(d)}
    tried = (change for ranked in changes.values() for change in list(ranked)[:most] if change not in meant)
    patches = [porter.port([change]) for change in track(list(tried), "Trying ports")]
    return audit.revised(finding for patch in patches for finding in (*patch.ported, *patch.left))


def _displaced_parameter(before: Module, after: Project) -> str | None:
    """The source's order of parameters is no reason to change that of a sibling which has always had its own."""
    for old in before.functions:
        new = after.module(before.path).scope_named_like(old) or old
        for was, now in zip(old.parameters, new.parameters, strict=False):
            if was.name != now.name and not was.is_keyword_only and was.stars != "**":
                return was.name
    return None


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
