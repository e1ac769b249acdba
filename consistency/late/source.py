"""What a past commit did to one member, put to that member's siblings as they are today."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import product

from consistency.findings import Finding, Severity, Verdict
from consistency.fixing import build_patch
from consistency.git.trees import EditedTree
from consistency.late.hazards import lost_definitions, outdated_calls
from consistency.late.rewinding import PastCommit, renamed_since, text_of, with_class_names, with_definitions
from consistency.late.since import Since
from consistency.match.case import Case
from consistency.match.members import MemberCode
from consistency.outline.module import Module, Scope
from consistency.outline.project import Project
from consistency.patch import FileEdit, Patch
from consistency.port.definitions.uses import Use
from consistency.port.ports import port_key
from consistency.review import review
from consistency.rules.groups import Group, Member
from consistency.rules.model import Rules


class Source:
    """Raises `UnreadableError` if a version of the member cannot be read."""

    def __init__(self, commit: PastCommit, member: Member, group: Group, today: Project) -> None:
        self._commit, self._today = commit, today
        self._code = MemberCode(today, member.path, member.selector, member.companions)
        self._before: dict[str, bytes] = {}
        self._after: dict[str, bytes] = {}
        self._renamed: list[tuple[str, str]] = []  # functions, as they were called and as they are now
        self._set_back: dict[str, bytes] = {}  # today's text of what was set back in a file that holds a sibling too
        others = [other for other in group.members if other is not member]
        for path in (member.path, *member.companions):
            if path.endswith((".py", ".pyi")) and (versions := commit.versions(path)):
                if not any(path in other.companions for other in others):
                    self._rewind(today.module(path), *versions, [other for other in others if other.path == path])
        rule = group.rule._replace(aliases=(*group.rule.aliases, *self._renamed), require=())
        change = commit.as_only_change(self._before, self._after, today.tree)
        self._review = review(change, Rules("", (rule,) * bool(self._after)), outlines=today.outlines, plan_ports=False)
        self._since = since = Since(commit, self._code, self._renamed)
        between = (f for f in self._review.report.findings if f.verdict is not Verdict.FAULT)
        findings = [f for f in between if not (self._is_in_the_past(f) or since.was_mirrored(self.cases(f)))]
        standing = {f.change for f in findings if f.verdict is not Verdict.FOREIGN and not self._is_undone(f)}
        told = (f if f.change in standing or f.verdict is Verdict.FOREIGN else self._as_undone(f) for f in findings)
        self.report = self._review.report._replace(findings=tuple(told))
        self.lacking = [f for f in self.report.findings if f.verdict is not Verdict.FOREIGN and f.waiver is None]

    def cases(self, finding: Finding) -> list[Case]:
        gap = self._review.context and self._review.context.gaps.get(finding.id)
        return gap.cases if gap else []

    def port(self, wanted: Collection[Finding], exact: bool) -> Patch:
        """With edits and lines for today's files, and no diff."""
        reasons = {port_key(f): reason for f in self.lacking if (reason := self._since.obstacle(self.cases(f)))}
        patch = self._patch((f for f in wanted if port_key(f) not in reasons), exact)
        if reason := self._hazard(patch):
            alone = {port_key(f): self._hazard(self._patch([f], exact)) for f in patch.ported}
            reasons |= {key: own for key, own in alone.items() if own}
            patch = self._patch((f for f in wanted if port_key(f) not in reasons), exact)
            if self._hazard(patch):  # it takes several changes together
                reasons, patch = dict.fromkeys(map(port_key, wanted), reason) | reasons, Patch()
        advice = "Not ported, because {}. Adapt the code by hand, or waive it."
        refused = (f._replace(advice=advice.format(reasons[port_key(f)])) for f in wanted if port_key(f) in reasons)
        ported, left = (tuple(map(self._for_today, side)) for side in (patch.ported, (*patch.left, *refused)))
        return Patch(tuple(map(self._on_todays_file, patch.edits)), b"", ported, left)

    def _patch(self, wanted: Iterable[Finding], exact: bool) -> Patch:
        lacking = self._review._replace(report=self.report._replace(findings=tuple(self.lacking)))
        asked = [finding.id for finding in wanted]
        return build_patch(lacking, asked, exact=exact) if asked else Patch()

    def _is_undone(self, finding: Finding) -> bool:
        source, context = finding.source, self._review.context
        if finding.check != "definition" or not (source and context and source.path in self._after):
            return self._since.is_undone(self.cases(finding))
        modules = [side.module(source.path) for side in (context.old, context.new, self._today)]
        scopes = [module.find(source.symbol) if source.symbol else module.top for module in modules]
        if None in scopes:  # a whole function or class came or went
            return (scopes[1] is None) != (scopes[2] is None)
        old, new, now = ({line.strip() for line in scope.text.splitlines()} for scope in filter(None, scopes))
        own = {line.text.strip() for line in finding.changed}
        came, went = own & new - old, own & old - new
        return came.isdisjoint(now) if came else bool(went) and went <= now

    def _hazard(self, patch: Patch) -> str | None:
        """Why the patch does not suit today's tree."""
        return next(self._hazards(patch), None)

    def _hazards(self, patch: Patch) -> Iterator[str]:
        if not self._set_back and any(edit.path in self._after for edit in patch.edits):
            yield "it would also have to edit the source, which may have moved on"
        yield from self._stale_imports(patch)
        contents = {edit.path: self._on_todays_file(edit).after for edit in patch.edits}
        patched = Project(EditedTree(self._today.tree, contents), self._today.outlines)
        for path in contents:
            before, after = self._today.module(path), patched.module(path)
            yield from lost_definitions(before, after, self._commit, self._today, self._is_set_back)
            yield from outdated_calls(before, after, patched)

    def _is_set_back(self, use: Use) -> bool:
        if self._set_back and use.path == self._code.path:
            symbol = self._today.module(use.path).scope_at(use.line).symbol
            return any(f"{symbol}.".startswith(f"{root}.") for root in self._set_back)
        return use.path in self._after

    def _stale_imports(self, patch: Patch) -> Iterator[str]:
        context, sources = self._review.context, {finding.source.path for finding in patch.ported if finding.source}
        for edit in patch.edits:
            assert context
            sides = context.new.module(edit.path), Module(edit.path, edit.after)
            had, has = (Counter(name for scope in side.top.walk() for name in scope.imports) for side in sides)
            for name, path in product(has - had, sources):
                if self._commit.is_stale(name, context.new.module(path)):
                    yield f"`{name}` is no longer where that commit imported it from"

    def _rewind(self, module: Module, old: Module, new: Module, neighbours: list[Member]) -> None:
        """`neighbours` are the siblings in the same file, which must stay as they are today."""
        then = [self._commit.counterparts(module, version) for version in (old, new)]
        renamed = list(renamed_since(module, then[1]))
        self._renamed += [(was.name, now.name) for was, now in renamed if was.is_function]
        classes = {was.name: now.name for was, now in renamed if was.is_class}
        if neighbours:
            roots = self._paired_roots(neighbours)
            texts = {root: [with_class_names(text_of(side.of(root)), classes) for side in then] for root in roots}
            edited = {root.symbol: pair for root, pair in texts.items() if root.symbol and pair[0] != pair[1] != b""}
            self._set_back = {symbol: text_of(module.find(symbol)) for symbol in edited}
            before, after = (with_definitions(module, {s: pair[i] for s, pair in edited.items()}) for i in (0, 1))
        else:
            before, after = (with_class_names(version.source.data, classes) for version in (old, new))
        if before != after:
            self._before[module.path], self._after[module.path] = before, after

    def _paired_roots(self, neighbours: list[Member]) -> list[Scope]:
        """`Class.{name}` also matches `aget`, which is the sibling's if that is `Class.a{name}`."""
        theirs = [MemberCode(self._today, other.path, other.selector).roots for other in neighbours]
        taken = {root for roots in theirs for values, root in roots.items() if values in self._code.roots}
        return [root for root in self._code.roots.values() if root not in taken]

    def _is_in_the_past(self, finding: Finding) -> bool:
        """It is about code that was set back, such as a base class in the member's file."""
        if self._set_back and finding.path == self._code.path:
            return any(f"{finding.symbol}.".startswith(f"{symbol}.") for symbol in self._set_back)
        return finding.path in self._after

    def _as_undone(self, finding: Finding) -> Finding:
        evidence = (f"`{self._code.path}` has since gone back on it.",)
        return finding._replace(verdict=Verdict.FOREIGN, severity=Severity.NOTE, confidence=None, evidence=evidence)

    def _on_todays_file(self, edit: FileEdit) -> FileEdit:
        if edit.path not in self._after:
            return edit
        after = with_definitions(Module(edit.path, edit.after), self._set_back)
        return FileEdit(edit.path, self._today.tree.read(edit.path), after)

    def _for_today(self, finding: Finding) -> Finding:
        if finding.fixable and any(self._since.reworked(self.cases(finding))):
            finding = finding._replace(advice=f"{finding.advice} The source has changed this code again since.".strip())
        if (context := self._review.context) is None or finding.path not in self._after:
            return finding
        now, then = (project.module(finding.path).find(finding.symbol) for project in (self._today, context.new))
        return finding._replace(line=finding.line + now.line - then.line) if now and then else finding
