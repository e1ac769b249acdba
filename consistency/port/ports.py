"""Collects the ports that checks offer, plans them and has them proved. `check` and `fix` share the plan."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from consistency.findings import Finding, Verdict
from consistency.match.case import Case, Judgement
from consistency.match.changes import Change
from consistency.match.diff import Action, ScopeDiff
from consistency.match.member_diff import MemberDiff
from consistency.match.members import MemberCode
from consistency.match.pairing import Pairing, Siblings
from consistency.match.sequences import connected, grouped
from consistency.outline.guards import flag_written
from consistency.outline.module import Module, Scope
from consistency.outline.project import Project
from consistency.outline.statements import Statement
from consistency.patch import FileEdit
from consistency.port.change import plan_change
from consistency.port.draft import Draft
from consistency.port.partners import Partners
from consistency.port.proof import objection
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.surroundings import exact_ports
from consistency.port.read_back import read_back
from consistency.port.text import DeclineError
from consistency.presence.search import search_in

PortKey = tuple[str, str]  # a change, and the file that it goes into: these are ported whole or not at all


class Plan(NamedTuple):
    findings: list[Finding]  # with `fixable`, `port` and `advice` filled in
    edits: list[FileEdit]
    final: set[str]  # the ids of the findings of which the proof alone shows that nothing would be left to write


def port_key(finding: Finding) -> PortKey:
    return finding.change, finding.path


class Ports:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._cases: dict[str, list[Case]] = {}
        self._lacking: dict[Siblings, Sequence[Judgement]] = {}
        self._conflicts: set[str] = set()

    def offer(
        self, finding: str, alike: Sequence[Judgement], change: Sequence[Judgement], lacking: Sequence[Judgement]
    ) -> None:
        """The edits behind a parity finding, all the edits of their change, and all that the sibling lacks."""
        going = {s for j in change if j.case and j.case.theirs and not j.edit.news for s in j.case.theirs.walk()}
        if any(judgement.verdict is Verdict.CONFLICT and judgement.version not in going for judgement in alike):
            self._conflicts.add(finding)
        if cases := [judgement.case for judgement in alike if judgement.case]:
            diffs = {case.edit.diff for case in cases}
            cases += _taking_their_place([case for case in cases if case.action is Action.REMOVE], going)
            self._lacking[cases[0].pairing.siblings] = lacking
            self._cases[finding] = cases + [
                # A statement moves with its branch even if the sibling words it differently.
                j.case
                for j in change
                if j.verdict is Verdict.FOREIGN and j.edit.action is Action.NEST and j.edit.diff in diffs
                if j.case and j.case.theirs
            ]

    def offer_copy(
        self,
        finding: str,
        donor: Scope,
        statements: Sequence[Statement],
        target: Scope,
        instance_of: Scope | None = None,
    ) -> None:
        """Statements that stand in `donor` today, and that `target` needs too. `instance_of` may inherit `target`."""
        members = (MemberCode(self.project, s.module.path, (s.owner or s).symbol) for s in (donor, target))
        ours, theirs = (MemberDiff(member, member, []) for member in members)
        siblings = Siblings(ours, theirs)
        diff = ScopeDiff.adding(donor, statements)
        edits = diff.edits
        change, pairing = Change(edits, frozenset()), siblings.pairing(diff, target)
        pairing.target_class = instance_of or pairing.target_class
        self._cases[finding] = [
            Case(edit, "flag" if any(map(flag_written, edit.news)) else "guard", change, pairing) for edit in edits
        ]

    def plan(self, findings: Sequence[Finding], wanted: Collection[PortKey], refused: Mapping[PortKey, str]) -> Plan:
        """Ports the `wanted` changes, but for those that are `refused` already, with a reason."""
        position = {finding: index for index, finding in enumerate(self._cases)}
        offered = [f for f in findings if f.id in self._cases and f.waiver is None and port_key(f) in wanted]
        files: dict[Module, dict[PortKey, list[Case]]] = defaultdict(lambda: defaultdict(list))
        reasons = dict(refused)
        conflict = "part of this change conflicts with the sibling's version"
        reasons |= {port_key(finding): conflict for finding in offered if finding.id in self._conflicts}
        for finding in sorted(offered, key=lambda f: (self._is_copied_guard(f), position[f.id])):
            if port_key(finding) not in reasons:
                cases = self._cases[finding.id]
                files[cases[0].target.module][port_key(finding)] += cases
        plans = [self._plan_file(module, changes) for module, changes in files.items()]
        reasons |= {key: reason for plan in plans for key, reason in plan.reasons.items()}
        done = {key: plan for plan in plans for key in plan.remarks}
        outcomes = {
            f.id: done[port_key(f)].ported(f) if port_key(f) in done else _declined(f, reasons[port_key(f)])
            for f in offered
        }
        proved = (port for plan in plans for port in plan.proved.values())
        same = {port.pairing for port in proved if port.is_final}
        final = {finding.id for finding in offered if self._cases[finding.id][0].pairing in same}
        return Plan([outcomes.get(f.id, f) for f in findings], sorted(p.edit for p in plans if p.edit), final)

    def _plan_file(self, module: Module, changes: dict[PortKey, list[Case]]) -> "_FilePlan":
        """A change that is declined takes along those that may need it."""
        reasons: dict[PortKey, str] = {}
        while True:
            plan = _FilePlan(module, changes, self._lacking)
            plan.reasons |= reasons
            if not (alone := self._without_their_partners({key: changes[key] for key in plan.remarks})):
                return plan
            reasons = plan.reasons | alone
            changes = {key: changes[key] for key in plan.remarks if key not in alone}

    def _without_their_partners(self, ported: dict[PortKey, list[Case]]) -> dict[PortKey, str]:
        edits = {case.edit for cases in ported.values() for case in cases}
        found: dict[PortKey, str] = {}
        for siblings, keys in grouped((cases[0].pairing.siblings, key) for key, cases in ported.items()).items():
            partners = Partners(other for other in self._lacking.get(siblings, ()) if other.edit not in edits)
            found |= {key: reason for key in keys if (reason := partners.missed_by(case.edit for case in ported[key]))}
        return found

    def _is_copied_guard(self, finding: Finding) -> bool:
        """These go last: the flag that they read may come with another port."""
        return finding.verdict is Verdict.FAULT and any(case.check == "guard" for case in self._cases[finding.id])


class _FilePlan:
    def __init__(
        self, module: Module, changes: dict[PortKey, list[Case]], lacking: Mapping[Siblings, Sequence[Judgement]]
    ) -> None:
        self.remarks: dict[PortKey, list[str]] = {}  # for each change that is ported
        self.reasons: dict[PortKey, str] = {}  # for each that is not
        self.edit: FileEdit | None = None
        self.proved: dict[Pairing, Ported] = {}
        self._is_exact: dict[Pairing, bool] = {}
        self._draft, self._changes, self._lacking = Draft(module), changes, lacking
        # A change may need what a later one brings, so those declined are tried again while others succeed.
        pending = list(changes)
        while pending:
            self._try(pending)
            pending, tried = [key for key in pending if key not in self.remarks], pending
            if pending == tried:
                break
        for keys in connected(pending, ((key, case.target) for key in pending for case in changes[key])):
            with suppress(DeclineError), self._draft.all_or_nothing():  # they may fit only as one
                if keys[1:]:
                    remarks = plan_change([case for key in keys for case in changes[key]], self._draft)
                    self._accept(dict.fromkeys(keys, remarks), self._proved(keys))

    def ported(self, finding: Finding) -> Finding:
        is_exact = all(self._is_exact[case.pairing] for case in self._changes[port_key(finding)])
        advice = " ".join(self.remarks[port_key(finding)])
        return finding._replace(fixable=True, port="exact" if is_exact else "adapted", advice=advice)

    def _try(self, keys: list[PortKey]) -> None:
        """The proof parses the whole file, so it runs for many changes at once; halving finds a culprit."""
        planned: dict[PortKey, list[str]] = {}
        try:
            with self._draft.all_or_nothing():
                for key in keys:
                    try:
                        with self._draft.all_or_nothing():
                            planned[key] = plan_change(self._changes[key], self._draft)
                    except DeclineError as reason:
                        self.reasons[key] = str(reason)
                result = self._proved(planned) if planned else None
        except DeclineError as reason:
            suspects = list(planned)
            self.reasons |= dict.fromkeys(suspects, str(reason))
            for half in (suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]) if suspects[1:] else ():
                self._try(half)
            if all(key not in self.remarks and self.reasons[key].endswith("is not ported") for key in suspects):
                self.reasons |= dict.fromkeys(suspects, str(reason))  # each only points at the others
            return
        if result:
            self._accept(planned, result)

    def _accept(self, remarks: dict[PortKey, list[str]], result: Result) -> None:
        self.remarks |= remarks
        self.proved |= {port.pairing: port for port in result.scopes}
        exact = set(exact_ports(result))
        self._is_exact |= {port.pairing: port in exact for port in result.scopes}
        self.edit = FileEdit(result.before.path, result.before.source.data, result.after.source.data)

    def _proved(self, keys: Collection[PortKey]) -> Result:
        cases = [case for key in (*self.remarks, *keys) for case in self._changes[key]]
        targets = {case.target for key in keys for case in self._changes[key]}
        result = read_back(self._draft, cases, targets, self._lacking)
        if reason := objection(result):
            raise DeclineError(reason)
        return result


def _taking_their_place(removals: list[Case], going: set[Statement]) -> Iterator[Case]:
    """New statements that the sibling has only through the very code that the change removes."""
    for case in removals:
        for edit in case.edit.diff.hunks.get(case.edit.hunk, ()):
            fact = search_in(case.pairing).find(edit.site) if edit.action is Action.ADD else None
            if fact and fact.holds and fact.theirs and fact.theirs.entry in going:
                yield Case(edit, case.check, case.change, case.pairing)


def _declined(finding: Finding, reason: str) -> Finding:
    if finding.verdict is Verdict.CONFLICT:
        return finding
    advice = f"Not ported, because {reason}. Adapt the code by hand, or waive it."
    return finding._replace(fixable=False, port=None, advice=advice)
