"""What a past commit did to one member, put to that member's siblings as they are today."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from consistency.findings import Finding, Verdict
from consistency.fixing import build_patch
from consistency.git.trees import EditedTree
from consistency.late.hazards import lost_definitions, stale_imports
from consistency.late.past import PastCommit
from consistency.late.rewinding import Rewound
from consistency.late.since import Since
from consistency.match.members import MemberCode
from consistency.outline.project import Project
from consistency.patch import Patch
from consistency.port.ports import PortKey, port_key
from consistency.review import Review, review
from consistency.rules.groups import Group, Member
from consistency.rules.model import Rules


def not_ported(finding: Finding, reason: str) -> Finding:
    return finding._replace(advice=f"Not ported, because {reason}. Adapt the code by hand, or waive it.")


class Source:
    @classmethod
    def of(cls, commit: PastCommit, member: Member, group: Group, today: Project) -> "Source | None":
        """None if the commit did not edit the member. Raises `UnreadableError` if a version cannot be read."""
        past = Rewound(commit, member, group, today)
        return cls(commit, past, member, group, today) if past.after else None

    def __init__(self, commit: PastCommit, past: Rewound, member: Member, group: Group, today: Project) -> None:
        self._commit, self._past, self._today = commit, past, today
        aliases = (*group.rule.aliases, *_former_names(commit, group))
        self._rules = Rules("", (group.rule._replace(aliases=aliases, require=()),))
        self._review = report, context = self._reviewed(past)
        assert context
        self._context = context
        self.since = Since(commit, context, MemberCode(today, member.path, member.selector, member.companions), aliases)
        between = (f for f in report.findings if f.verdict is not Verdict.FAULT and not past.is_past(f.path, f.symbol))
        findings = [finding for finding in between if not self.since.was_mirrored(finding)]
        if any(map(commit.renames, past.after)):
            findings = list(self._with_first_ids(findings, Rewound(commit, member, group, today, renames=False)))
        self.ids = {name for finding in findings for name in finding.ids}
        self._reasons: dict[PortKey, str] = {}  # why a change is not to be ported
        self._reverted: dict[str, str] = {}  # a remark on each such change
        self._sort_out([finding for finding in findings if finding.verdict is not Verdict.FOREIGN])
        standing = tuple(finding for finding in findings if finding.change not in self._reverted)
        self.report = report._replace(findings=standing, notices=tuple(self._reverted.values()))
        self.lacking = [f for f in standing if f.verdict is not Verdict.FOREIGN and f.waiver is None]

    def port(self, wanted: Collection[Finding], exact: bool) -> Patch:
        """With edits and lines for today's files, and no diff."""
        reasons = {port_key(f): reason for f in self.lacking if (reason := self.since.obstacle(f))} | self._reasons
        patch = self._patch((f for f in wanted if port_key(f) not in reasons), exact)
        if reason := next(self._hazards(patch), None):
            alone = {port_key(f): next(self._hazards(self._patch([f], exact)), None) for f in patch.ported}
            reasons |= {key: own for key, own in alone.items() if own}
            patch = self._patch((f for f in wanted if port_key(f) not in reasons), exact)
            if any(self._hazards(patch)):  # it takes several changes together
                reasons, patch = dict.fromkeys(map(port_key, wanted), reason) | reasons, Patch()
        refused = (not_ported(f, reasons[port_key(f)]) for f in wanted if port_key(f) in reasons)
        ported, left = (tuple(map(self._for_today, side)) for side in (patch.ported, (*patch.left, *refused)))
        return Patch(tuple(filter(None, map(self._past.for_today, patch.edits))), b"", ported, left)

    def _reviewed(self, past: Rewound) -> Review:
        return review(past.as_only_change(), self._rules, outlines=self._today.outlines, plan_ports=False)

    def _with_first_ids(self, findings: list[Finding], as_written: Rewound) -> Iterator[Finding]:
        """Ids are made from names. The commit's waivers, and `replay`, know those from before any rename."""
        then = {(f.path, f.check, f.source and f.source[::2]): f for f in self._reviewed(as_written).report.findings}
        for finding in findings:
            first = then.get((finding.path, finding.check, finding.source and finding.source[::2]), finding)
            yield finding._replace(former_ids=(*finding.former_ids, *first.ids), waiver=finding.waiver or first.waiver)

    def _sort_out(self, applying: list[Finding]) -> None:
        """A change that the source no longer has was reverted, unless newer code there may be doing its work."""
        standing = {finding.change for finding in applying if not self.since.is_gone(finding)}
        gone = [finding for finding in applying if finding.change not in standing]
        successors = {finding.change: found for finding in gone if (found := self.since.successor(finding))}
        for finding in gone:
            if found := successors.get(finding.change):
                self._reasons[port_key(finding)] = f"the source no longer has it, and `{found.brief}` may replace it"
            elif finding.source:
                self._reverted[finding.change] = f"{finding.title}, and since reverted in `{finding.source.path}`."

    def _patch(self, wanted: Iterable[Finding], exact: bool) -> Patch:
        lacking = self._review._replace(report=self.report._replace(findings=tuple(self.lacking)))
        asked = [finding.id for finding in wanted]
        return build_patch(lacking, asked, exact=exact) if asked else Patch()

    def _hazards(self, patch: Patch) -> Iterator[str]:
        """Why the patch does not suit today's tree."""
        edits = list(map(self._past.for_today, patch.edits))
        if None in edits:
            yield "it would also have to edit the source, which may have moved on"
        contents = {edit.path: edit.after for edit in edits if edit}
        patched = Project(EditedTree(self._today.tree, contents), self._today.outlines)
        for path in contents:
            before, after = self._today.module(path), patched.module(path)
            yield from stale_imports(before, after, self._commit, patched)
            yield from lost_definitions(before, after, self._commit, self._past, self._today)

    def _for_today(self, finding: Finding) -> Finding:
        if finding.fixable and self.since.is_edited_again(finding):
            finding = finding._replace(advice=f"{finding.advice} The source has changed this code again since.".strip())
        now, then = (side.module(finding.path).find(finding.symbol) for side in (self._today, self._context.new))
        return finding._replace(line=finding.line + now.line - then.line) if now and then else finding


def _former_names(commit: PastCommit, group: Group) -> list[tuple[str, ...]]:
    """As aliases, since a rename may have reached one member only."""
    names: dict[str, list[str]] = defaultdict(list)
    for path in sorted({member.path for member in group.members if member.is_python}):
        for (_, old), new in commit.renames(path).items():
            names[old].append(new)
    return [(old, *dict.fromkeys(new)) for old, new in names.items()]
