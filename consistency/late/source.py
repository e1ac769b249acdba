"""What a past commit did to one member, put to that member's siblings as they are today."""

from collections.abc import Collection, Iterator

from consistency.findings import Finding, Severity, Verdict
from consistency.fixing import build_patch
from consistency.late.rewinding import PastCommit, renamed_since, text_of, with_class_names, with_definitions
from consistency.match.case import Case
from consistency.match.diff import Action
from consistency.match.member_diff import MemberDiff
from consistency.match.members import MemberCode
from consistency.match.pairing import Siblings
from consistency.outline.module import Module
from consistency.outline.project import Project
from consistency.patch import FileEdit, Patch
from consistency.port.ports import port_key
from consistency.presence.edits import judge_edit
from consistency.review import review
from consistency.rules.groups import Group, Member
from consistency.rules.model import Rules

_IN_PART = "Not ported, because part of this change no longer stands in the source. Adapt the code by hand."


class Source:
    """Raises `UnreadableError` if a version of the member cannot be read."""

    def __init__(self, commit: PastCommit, member: Member, group: Group, today: Project) -> None:
        self._commit, self._member, self._today = commit, member, today
        others = {path for m in group.members if m is not member for path in (m.path, *m.companions)}
        self._before: dict[str, bytes] = {}
        self._after: dict[str, bytes] = {}
        self._aliases: list[tuple[str, str]] = []
        self._set_back: dict[str, bytes] = {}  # today's text of what was set back in a file that holds a sibling too
        for path in (member.path, *(path for path in member.companions if path not in others)):
            if path.endswith((".py", ".pyi")) and (versions := commit.versions(path)):
                self._rewind(today.module(path), *versions, holds_sibling=path in others)
        rule = group.rule._replace(aliases=(*group.rule.aliases, *self._aliases), require=())
        self._review = review(
            commit.as_only_change(self._before, self._after, today.tree),
            Rules("", (rule,) if self._after else ()),
            outlines=today.outlines,
            plan_ports=False,
        )
        self._itself: dict[MemberDiff, Siblings] = {}
        findings = (
            f for f in self._review.report.findings if f.verdict is not Verdict.FAULT and not self._is_rewound(f)
        )
        self.report = self._review.report._replace(findings=tuple(map(self._unless_undone, findings)))
        self.lacking = [f for f in self.report.findings if f.verdict is not Verdict.FOREIGN and f.waiver is None]

    def cases(self, finding: Finding) -> list[Case]:
        gap = self._review.context and self._review.context.gaps.get(finding.id)
        return gap.cases if gap else []

    def port(self, wanted: Collection[Finding], exact: bool) -> Patch:
        """With edits and lines for today's files, and no diff."""
        reasons = {port_key(f): reason for f in self.lacking if (reason := self._obstacle(f))}
        reasons |= {port_key(f): _IN_PART for f in self._review.report.findings if self._is_withheld(f)}
        asked = [finding.id for finding in wanted if port_key(finding) not in reasons]
        patch = build_patch(self._review, asked, exact=exact) if asked else Patch()
        refused = (f._replace(advice=reasons[port_key(f)]) for f in wanted if port_key(f) in reasons)
        ported, left = (tuple(map(self._at_todays_line, side)) for side in (patch.ported, (*patch.left, *refused)))
        return Patch(tuple(map(self._on_todays_file, patch.edits)), b"", ported, left)

    def _rewind(self, module: Module, old: Module, new: Module, holds_sibling: bool) -> None:
        then = [self._commit.counterparts(module, version) for version in (old, new)]
        renamed = list(renamed_since(module, then[1]))
        self._aliases += [(was.name, now.name) for was, now in renamed if was.is_function]
        classes = {was.name: now.name for was, now in renamed if was.is_class}
        if not holds_sibling:
            before, after = (with_class_names(version.source.data, classes) for version in (old, new))
        else:
            roots = MemberCode(self._today, module.path, self._member.selector).roots.values()
            texts = {root: [with_class_names(text_of(side.of(root)), classes) for side in then] for root in roots}
            edited = {
                root.symbol: pair for root, pair in texts.items() if root.symbol and pair[1] and pair[0] != pair[1]
            }
            if not edited:
                return
            self._set_back = {symbol: text_of(module.find(symbol)) for symbol in edited}
            before, after = (with_definitions(module, {s: pair[i] for s, pair in edited.items()}) for i in (0, 1))
        self._before[module.path], self._after[module.path] = before, after

    def _is_withheld(self, finding: Finding) -> bool:
        """`fix` would write it with the rest of its change, though it must not be ported."""
        is_applicable = finding.verdict in (Verdict.MISSING, Verdict.CONFLICT) and finding.waiver is None
        return is_applicable and all(finding.id != other.id for other in self.lacking)

    def _is_rewound(self, finding: Finding) -> bool:
        """It is in code that stands as it did then, such as a base class in the member's file."""
        is_inside = any(f"{finding.symbol}.".startswith(f"{symbol}.") for symbol in self._set_back)
        return finding.path in self._after and (is_inside or not (self._set_back and finding.path == self._member.path))

    def _in_member_today(self, finding: Finding) -> Iterator[tuple[Case, Case | None]]:
        """Each edit that the member no longer has as it was made, and that edit put to the member today."""
        for case in self.cases(finding) if self._commit.is_in_history else ():
            siblings = self._to_itself(case.pairing.siblings.source)
            if (now := siblings.counterpart(case.edit.diff)) is None:
                yield case, None
            else:
                again = Case(case.edit, case.check, case.change, siblings.pairing(case.edit.diff, now))
                if judge_edit(again, lambda _: "code")[0].verdict is not Verdict.PRESENT:
                    yield case, again

    def _to_itself(self, source: MemberDiff) -> Siblings:
        code = MemberCode(self._today, self._member.path, self._member.selector, self._member.companions)
        return self._itself.setdefault(source, Siblings(source, MemberDiff(code, code, []), self._aliases))

    def _unless_undone(self, finding: Finding) -> Finding:
        since = [again for _, again in self._in_member_today(finding)]
        is_back = (again and (again.still_stands if again.edit.olds else not again.theirs) for again in since)
        if not (since and len(since) == len(self.cases(finding)) and all(is_back)):
            return finding
        evidence = (f"`{self._member.path}` has since gone back on it.",)
        return finding._replace(verdict=Verdict.FOREIGN, severity=Severity.NOTE, confidence=None, evidence=evidence)

    def _obstacle(self, finding: Finding) -> str | None:
        """An addition that both have reworked since would stand in the sibling twice."""
        for case, _ in self._in_member_today(finding):
            if case.action is Action.ADD and case.theirs:
                return f"Not ported, because the sibling has `{case.theirs.brief}`, which may be a later version of it."
        return None

    def _on_todays_file(self, edit: FileEdit) -> FileEdit:
        if edit.path not in self._after:
            return edit
        after = with_definitions(Module(edit.path, edit.after), self._set_back)
        return FileEdit(edit.path, self._today.tree.read(edit.path), after)

    def _at_todays_line(self, finding: Finding) -> Finding:
        context = self._review.context
        if context is None or finding.path not in self._after:
            return finding
        now, then = (project.module(finding.path).find(finding.symbol) for project in (self._today, context.new))
        return finding._replace(line=finding.line + now.line - then.line) if now and then else finding
