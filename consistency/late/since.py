"""What happened to a past commit's edits: in the sibling at the time, and in their own member since."""

from collections.abc import Iterator, Sequence

from consistency.findings import Verdict
from consistency.late.rewinding import PastCommit
from consistency.match.case import Case, Judgement
from consistency.match.diff import Action
from consistency.match.member_diff import MemberDiff
from consistency.match.members import MemberCode
from consistency.match.pairing import Siblings
from consistency.presence.edits import judge_edit


class Since:
    def __init__(self, commit: PastCommit, source_today: MemberCode, renamed: Sequence[Sequence[str]]) -> None:
        self._commit, self._renamed = commit, renamed
        self._today = MemberDiff(source_today, source_today, [])
        self._siblings: dict[tuple[MemberDiff, MemberDiff], Siblings] = {}

    def was_mirrored(self, cases: Sequence[Case]) -> bool:
        """The commit gave the sibling all of it, perhaps in other words."""
        answers = [judgement for judgement in self._at_the_time(cases) if judgement.verdict is Verdict.PRESENT]
        return bool(cases) and len(answers) == len(cases)

    def is_undone(self, cases: Sequence[Case]) -> bool:
        """The member has the old code again, or has no trace of the new."""
        now = [again for _, again in self.reworked(cases)]
        is_back = (again and (again.still_stands if again.edit.olds else not again.theirs) for again in now)
        return bool(cases) and len(now) == len(cases) and all(is_back)

    def obstacle(self, cases: Sequence[Case]) -> str | None:
        """Why a port could leave the sibling with two versions of one thing."""
        if any(judgement.verdict in (Verdict.PRESENT, Verdict.CONFLICT) for judgement in self._at_the_time(cases)):
            return "that commit gave the sibling its own version of part of it"
        for case, _ in self.reworked(cases):
            if case.action is Action.ADD and case.theirs:
                return f"the sibling has `{case.theirs.brief}`, which may be a later version of it"
        return None

    def reworked(self, cases: Sequence[Case]) -> Iterator[tuple[Case, Case | None]]:
        """Each edit that the member no longer has as it was made, and that edit put to the member today."""
        for case in cases if self._commit.is_in_history else ():
            judgement = self._put(case, self._today, self._renamed)
            if judgement is None or judgement.verdict is not Verdict.PRESENT:
                yield case, judgement and judgement.case

    def _at_the_time(self, cases: Sequence[Case]) -> Iterator[Judgement]:
        """The verdicts of `check` where the commit edited the sibling's function too."""
        for case in cases:
            siblings = case.pairing.siblings
            then = self._commit.diff_of(siblings.target.new)
            judgement = then and self._put(case, then, siblings.aliases)
            if judgement and judgement.case and judgement.case.pairing.their_edits:
                yield judgement

    def _put(self, case: Case, target: MemberDiff, aliases: Sequence[Sequence[str]]) -> Judgement | None:
        source = case.pairing.siblings.source
        siblings = self._siblings.setdefault((source, target), Siblings(source, target, aliases))
        if (function := siblings.counterpart(case.edit.diff)) is None:
            return None
        again = Case(case.edit, case.check, case.change, siblings.pairing(case.edit.diff, function))
        return judge_edit(again, lambda _: case.check)[0]
