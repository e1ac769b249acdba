"""What happened to a past commit's edits: in the sibling at the time, and in their own member since."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product

from consistency.checks.context import Context
from consistency.checks.definition.interface import defines
from consistency.findings import Finding, Verdict
from consistency.late.past import PastCommit
from consistency.match.case import Case, Judgement
from consistency.match.changes import Changes
from consistency.match.diff import Action
from consistency.match.member_diff import MemberDiff
from consistency.match.members import Aliases, MemberCode
from consistency.match.pairing import Siblings
from consistency.outline.statements import Statement
from consistency.presence.changes import judge_change
from consistency.presence.edits import judge_edit


class Since:
    """About the findings of a review in which the commit is the only change."""

    def __init__(self, commit: PastCommit, context: Context, source_today: MemberCode, aliases: Aliases) -> None:
        self._commit, self._context, self._today = commit, context, source_today.project
        self._source_today = MemberDiff(source_today, source_today, [])
        self._siblings = cache(lambda source, target: Siblings(source, target, aliases))

    def cases(self, finding: Finding) -> list[Case]:
        return gap.cases if (gap := self._context.gaps.get(finding.id)) else []

    def was_mirrored(self, finding: Finding) -> bool:
        """The commit gave the sibling all of it, perhaps in other words."""
        return 0 < len(self.cases(finding)) == self._at_the_time(finding).count(Verdict.PRESENT)

    def is_gone(self, finding: Finding) -> bool:
        """The member has the old code again, or has no trace of the new."""
        source = finding.source
        if finding.check != "definition" or not source:
            now = [again for _, again in self._reworked(finding)]
            is_back = (again and (again.still_stands if again.edit.olds else not again.theirs) for again in now)
            return 0 < len(self.cases(finding)) == len(now) and all(is_back)
        modules = [side.find_module(source.path) for side in (self._context.old, self._context.new, self._today)]
        scopes = [module.find(source.symbol) if module else None for module in modules]
        if None in scopes:  # a whole function or class came or went
            holder, _, name = (source.symbol or "").rpartition(".")
            home = modules[2] and modules[2].find(holder)
            return not scopes[2] and not (home and defines(home, name, self._today)) if scopes[1] else bool(scopes[2])
        old, new, today = ({line.strip() for line in scope.text.splitlines()} for scope in filter(None, scopes))
        own = {line.text.strip() for line in finding.changed}
        came, went = own & new - old, own & old - new
        return came.isdisjoint(today) if came else bool(went) and went <= today

    def is_edited_again(self, finding: Finding) -> bool:
        if finding.check != "definition" or not finding.source:
            blocks = (statement for case in self.cases(finding) for statement in case.edit.news if statement.block)
            return any(self._reworked(finding)) or (
                self._commit.is_in_history and not all(map(self._is_intact, blocks))
            )
        today = {line.strip() for line in self._today.module(finding.source.path).source.lines}
        added = self._context.new.module(finding.source.path).source.between(*finding.source[2:])
        return not today.issuperset(map(str.strip, added.splitlines()))

    def _is_intact(self, block: Statement) -> bool:
        """The member still has it somewhere, with the same statements in it."""
        today = self._today.find_module(block.source.path)
        alike = (s for scope in today.top.walk() for s in scope.statements if s.key == block.key) if today else ()
        return any([s.key for s in other.walk()] == [s.key for s in block.walk()] for other in alike)

    def successor(self, finding: Finding) -> Statement | None:
        """For added code that is gone: what the member has got since that may be the same in other words."""
        source, lines = finding.source, {line.number for line in finding.changed}
        if source is None or any(line.mark == "-" for line in finding.changed):
            return None
        then, today = (side.module(source.path) for side in (self._context.new, self._today))
        home = today.find(source.symbol) or today.find((source.symbol or "").rpartition(".")[0]) or today.top
        statements = [statement for scope in then.top.walk() for statement in scope.statements]
        lost = {word for s in statements if s.line in lines for word in s.words if word.is_name}
        known = {statement.key for statement in statements if statement.line not in lines}
        fresh = (statement for scope in home.walk() for statement in scope.statements if statement.key not in known)
        return next((statement for statement in fresh if 3 * len(statement.words & lost) >= len(lost) > 0), None)

    def obstacle(self, finding: Finding) -> str | None:
        """Why a port could leave the sibling with two versions of one thing."""
        if {Verdict.PRESENT, Verdict.CONFLICT}.intersection(self._at_the_time(finding)):
            return "that commit gave the sibling its own version of part of it"
        for case, _ in self._reworked(finding):
            if case.action is Action.ADD and case.theirs:
                return f"the sibling has `{case.theirs.brief}`, which may be a later version of it"
        return None

    def _reworked(self, finding: Finding) -> Iterator[tuple[Case, Case | None]]:
        """Each edit that the member no longer has as it was made, and that edit put to the member today."""
        for case in self.cases(finding) if self._commit.is_in_history else ():
            judgement = self._put(case, self._source_today)
            if judgement is None or judgement.verdict is not Verdict.PRESENT:
                yield case, judgement and judgement.case

    def lost_sight_of(self, findings: Sequence[Finding]) -> Iterator[Finding]:
        """Those that find no place in the sibling today, though they had one at the time."""
        foreign = [finding for finding in findings if finding.verdict is Verdict.FOREIGN]
        members = (member for group in self._context.groups for member in group.members if member.is_python)
        diffs = [diff for member in members if (diff := self._context.diff(member))] if foreign else []
        for changes, now in product(map(Changes, (diff for diff in diffs if diff.edits)), diffs):
            own = [finding for finding in foreign if finding.path == now.new.path]
            if own and now is not changes.diff and (then := self._commit.diff_of(now.new.path, now.new.selector)):
                lost = self._judged(changes, then, Verdict.MISSING) & self._judged(changes, now, Verdict.FOREIGN)
                yield from (finding for finding in own if lost & {line[:2] for line in finding.changed})

    def _judged(self, changes: Changes, target: MemberDiff, verdict: Verdict) -> set[tuple[str, int]]:
        """The first line of each edit that gets this verdict, as a finding's excerpt has it."""
        siblings = self._siblings(changes.diff, target)
        found = (judgement for change in changes.all for judgement in judge_change(change, changes, siblings))
        return {("+" if j.edit.news else "-", j.edit.statement.line) for j in found if j.verdict is verdict}

    def _at_the_time(self, finding: Finding) -> list[Verdict]:
        """The verdicts of `check` where the commit edited the sibling's function too, but for older conflicts."""
        found = []
        for case in self.cases(finding):
            source, sibling = case.pairing.siblings.source.new, case.pairing.siblings.target.new
            was_one_file = self._commit.path_then(source.path) == self._commit.path_then(sibling.path)
            if was_one_file and not sibling.selector:  # the source's edits would pass for the sibling's
                continue
            then = self._commit.diff_of(sibling.path, sibling.selector)
            judgement = then and then.old.module is not then.new.module and self._put(case, then)
            if judgement and judgement.case and judgement.case.pairing.their_edits:
                is_older = judgement.version not in judgement.case.pairing.their_new_statements
                found += [judgement.verdict] * (judgement.verdict is not Verdict.CONFLICT or not is_older)
        return found

    def _put(self, case: Case, target: MemberDiff) -> Judgement | None:
        siblings = self._siblings(case.pairing.siblings.source, target)
        if (function := siblings.counterpart(case.edit.diff)) is None:
            return None
        again = Case(case.edit, case.check, case.change, siblings.pairing(case.edit.diff, function))
        return judge_edit(again, lambda _: case.check)[0]
