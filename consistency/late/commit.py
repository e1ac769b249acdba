"""`fix --commit`: each member that the commit edited is the source in turn."""

from collections.abc import Collection, Iterable, Iterator

from consistency.errors import InputError, UnreadableError
from consistency.findings import Report, Skipped, Verdict
from consistency.git.trees import EditedTree, Tree
from consistency.late.past import PastCommit
from consistency.late.source import Source, not_ported
from consistency.outline.project import Project
from consistency.patch import FileEdit, Patch
from consistency.port.unified import unified_diff
from consistency.rules.groups import groups_in_tree
from consistency.rules.model import Rules

_LOST = "the sibling lacked it then, and has changed too much since to tell whether it still does"
_GONE = "is gone since that commit, and its code may have moved into a member that is younger"
_CREATED = "That commit created {}, and only edits are ported. `consistency audit` compares whole files."


def port_commit(
    revision: str, tree: Tree, rules: Rules, only: Collection[str] = (), *, exact: bool = False
) -> tuple[Report, Patch]:
    """`only` holds ids that `check` or `replay` gave for the commit."""
    today = Project(tree)
    commit, patch = PastCommit(revision, today), Patch()
    groups = groups_in_tree(rules, tree)
    reports: list[Report] = []
    skipped: list[Skipped] = []
    unknown = set(only)
    for group, member in ((each, member) for each in groups for member in filter(each.binds, each.members)):
        try:
            source = Source.of(commit, member, group, today)
        except UnreadableError as error:
            skipped.append(Skipped(error.path, error.reason))
            continue
        skipped += _not_followed(commit, member.path)
        if source:
            reports.append(source.report)
            unknown -= source.ids
            asked = [f for f in source.report.findings if not (f.waiver or (only and set(only).isdisjoint(f.ids)))]
            step = source.port([finding for finding in asked if finding.verdict is not Verdict.FOREIGN], exact)
            unchecked = tuple(
                not_ported(finding, _LOST) for finding in dict.fromkeys(source.since.lost_sight_of(asked))
            )
            patch, today = joined([patch, step, Patch(left=unchecked)]), with_patch(today, step)
    if unknown:
        raise InputError(f"Nothing that a sibling still lacks of {commit.id[:10]} has the id `{min(unknown)}`.")
    if not reports and not all(commit.path_then(member.path) for group in groups for member in group.members):
        gone = (path for path in commit.change.touched if path in commit.change.head and path not in tree)
        skipped += (Skipped(path, _GONE) for path in gone if path.endswith(".py"))
    pasts = (commit.path_then(member.path) for group in groups for member in group.members)
    created = sorted({f"`{path}`" for path in pasts if path and commit.change.follow(path)[0] is None})
    notices = [notice for report in reports for notice in report.notices]
    notices += [_CREATED.format(", ".join(created))] * bool(created)
    return Report(
        commit.change.base.commit,
        tree.commit,
        findings=tuple(finding for report in reports for finding in report.findings),
        skipped=tuple(sorted(set(skipped).union(*(report.skipped for report in reports)))),
        groups=tuple(group for report in reports for group in report.groups),
        notices=tuple(dict.fromkeys(notices)),
        unmatched=sum(report.unmatched for report in reports),
    ), patch


def _not_followed(commit: PastCommit, path: str) -> Iterator[Skipped]:
    """A member has one past file. This is what the commit edited elsewhere, and the member has taken over since."""
    for origin, scope in commit.moved_into(path):
        earlier = commit.before.find_module(commit.change.follow(origin)[0])
        was = earlier.scope_named_like(scope) if earlier else None
        if was and was.text != scope.text and origin != commit.path_then(path):
            yield Skipped(origin, f"its `{scope.name}` has moved into `{path}` since. Run `consistency audit`")


def with_patch(project: Project, patch: Patch) -> Project:
    contents = {edit.path: edit.after for edit in patch.edits}
    return Project(EditedTree(project.tree, contents), project.outlines) if contents else project


def joined(patches: Iterable[Patch]) -> Patch:
    """Each was made on the result of those before it."""
    patches = list(patches)
    edits: dict[str, FileEdit] = {}
    for edit in (edit for patch in patches for edit in patch.edits):
        edits[edit.path] = edits.get(edit.path, edit)._replace(after=edit.after)
    ordered = tuple(sorted(edits.values()))
    ported = tuple(finding for patch in patches for finding in patch.ported)
    left = tuple(finding for patch in patches for finding in patch.left)
    return Patch(ordered, b"".join(map(unified_diff, ordered)), ported, left)
