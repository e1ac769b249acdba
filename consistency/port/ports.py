"""Collects the ports that checks offer and plans them. `check` and `fix` share the plan."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from consistency.findings import Finding, Verdict
from consistency.match.case import Case, Judgement
from consistency.match.changes import Change
from consistency.match.diff import Action, ScopeDiff
from consistency.match.member_diff import MemberDiff
from consistency.match.members import MemberCode
from consistency.match.pairing import Siblings
from consistency.outline.guards import flag_written
from consistency.outline.module import Module, Scope
from consistency.outline.project import Project
from consistency.outline.statements import Statement
from consistency.port.change import plan_change
from consistency.port.draft import Draft
from consistency.port.excused import Excused
from consistency.port.proof import require_harmless
from consistency.port.text import DeclineError

Bundle = list[Finding]  # the findings of one change in one file


class Plan(NamedTuple):
    findings: list[Finding]  # with `fixable` and `advice` filled in
    drafts: list[Draft]


class Ports:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._cases: dict[str, list[Case]] = {}
        self._obstacles: dict[str, str] = {}

    def offer(
        self, finding: str, judgements: Sequence[Judgement], whole: Sequence[Judgement], everything: Sequence[Judgement]
    ) -> None:
        """The edits behind a parity finding, and all the edits of their change, and all that the sibling lacks."""
        excused = Excused([j for j in everything if j.verdict is Verdict.FOREIGN])
        if obstacle := next(filter(None, map(excused.obstacle_to, judgements)), None):
            self._obstacles[finding] = obstacle
        diffs = {judgement.edit.diff for judgement in judgements}
        unported = [j.edit for j in whole if j.verdict is Verdict.FOREIGN and j.edit.diff in diffs]
        rewritten = {edit.hunk for edit in unported if edit.action is Action.ADD}
        if any(edit.action is Action.REMOVE and edit.hunk in rewritten for edit in unported):
            self._obstacles[finding] = "it is part of a rewrite that does not apply to the sibling as a whole"
        if any(judgement.verdict is Verdict.CONFLICT for judgement in judgements):
            self._obstacles[finding] = "part of this change conflicts with the sibling's version"
        if cases := [judgement.case for judgement in judgements if judgement.case]:
            self._cases[finding] = cases + [
                # A statement moves with its branch even if the sibling words it differently.
                j.case
                for j in whole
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

    def plan(self, findings: Sequence[Finding], to_write: bool = True) -> Plan:
        """For the changes that have an open finding among these.

        A draft that is not `to_write` is read back only for edits that take something away or change a signature:
        the others seldom fail, and reading back costs as much as the comparison.
        """
        files: dict[Module, dict[str, Bundle]] = defaultdict(lambda: defaultdict(list))
        position = {finding: index for index, finding in enumerate(self._cases)}
        offered = (finding for finding in findings if finding.id in self._cases and finding.waiver is None)
        for finding in sorted(offered, key=lambda f: (self._is_copied_guard(f), position[f.id])):
            files[self._cases[finding.id][0].target.module][finding.change].append(finding)
        outcomes: dict[str, Finding] = {}
        drafts = []
        for module, changes in files.items():
            bundles = [bundle for bundle in changes.values() if any(finding.is_open for finding in bundle)]
            draft = Draft(module)
            planned = self._plan_file(draft, bundles, to_write)
            outcomes |= {finding.id: finding for finding in planned}
            drafts += [draft] * any(finding.fixable for finding in planned)
        return Plan([outcomes.get(finding.id, finding) for finding in findings], drafts)

    def _is_copied_guard(self, finding: Finding) -> bool:
        """These go last: the flag that they read may come with another port."""
        return finding.verdict is Verdict.FAULT and any(case.check == "guard" for case in self._cases[finding.id])

    def _plan_file(self, draft: Draft, bundles: list[Bundle], to_write: bool) -> list[Finding]:
        """A change may need what a later one brings, so those declined are tried again while others succeed."""
        planned: list[Finding] = []
        while True:
            outcomes = self._plan_batch(draft, bundles, to_write)
            planned += [finding for bundle in outcomes for finding in bundle]
            left = [bundle for bundle, outcome in zip(bundles, outcomes, strict=True) if not outcome[0].fixable]
            if not left or len(left) == len(bundles):
                return planned  # a later outcome replaces an earlier one
            bundles = left

    def _plan_batch(self, draft: Draft, bundles: list[Bundle], to_write: bool) -> list[Bundle]:
        """The check for harm parses the whole file, so it runs for many changes at once; halving finds a culprit."""
        try:
            with draft.all_or_nothing():
                outcomes = [self._plan_bundle(draft, bundle) for bundle in bundles]
                ported = (finding for bundle in outcomes for finding in bundle if finding.fixable)
                cases = [case for finding in ported for case in self._cases[finding.id]]
                is_narrow = not draft.source.encoding.startswith("utf")  # and may not hold the new text
                if (
                    to_write
                    or is_narrow
                    or any(c.action in (Action.REMOVE, Action.NEST) or c.edit.in_signature for c in cases)
                ):
                    require_harmless(cases, draft)
                return outcomes
        except DeclineError as reason:
            if len(bundles) == 1:
                return [[declined(finding, str(reason)) for finding in bundles[0]]]
        half = len(bundles) // 2
        return self._plan_batch(draft, bundles[:half], to_write) + self._plan_batch(draft, bundles[half:], to_write)

    def _plan_bundle(self, draft: Draft, bundle: Bundle) -> Bundle:
        try:
            with draft.all_or_nothing():
                if obstacles := [self._obstacles[f.id] for f in bundle if f.id in self._obstacles]:
                    raise DeclineError(obstacles[0])
                remarks = plan_change([case for finding in bundle for case in self._cases[finding.id]], draft)
        except DeclineError as reason:
            return [declined(finding, str(reason)) for finding in bundle]
        return [finding._replace(fixable=True, advice=" ".join(remarks)) for finding in bundle]


def declined(finding: Finding, reason: str) -> Finding:
    if finding.verdict is Verdict.CONFLICT:
        return finding
    return finding._replace(fixable=False, advice=f"Not ported, because {reason}. Adapt the code by hand, or waive it.")
