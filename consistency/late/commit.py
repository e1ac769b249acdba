"""`fix --commit`: each member that the commit edited is the source in turn."""

from collections.abc import Collection, Iterable

from consistency.errors import InputError, UnreadableError
from consistency.findings import Report, Skipped
from consistency.git.trees import EditedTree, Tree
from consistency.late.rewinding import PastCommit
from consistency.late.source import Source
from consistency.outline.project import Project
from consistency.patch import FileEdit, Patch
from consistency.port.unified import unified_diff
from consistency.rules.groups import groups_in_tree
from consistency.rules.model import Rules


def port_commit(
    revision: str, tree: Tree, rules: Rules, only: Collection[str] = (), *, exact: bool = False
) -> tuple[Report, Patch]:
    """`only` holds ids that `check` or `replay` gave for the commit."""
    today = Project(tree)
    commit, patch = PastCommit(revision, today), Patch()
    report = Report(commit.change.base.commit, tree.commit)
    known: set[str] = set()
    for group in groups_in_tree(rules, tree):
        for member in filter(group.binds, group.members):
            try:
                source = Source(commit, member, group, today)
            except UnreadableError as error:
                report = report._replace(skipped=(*report.skipped, Skipped(error.path, error.reason)))
                continue
            known.update(name for finding in source.report.findings for name in finding.ids)
            wanted = [finding for finding in source.lacking if not only or not set(only).isdisjoint(finding.ids)]
            patch = joined([patch, step := source.port(wanted, exact)])
            today = with_patch(today, step)
            report = report._replace(
                findings=(*report.findings, *source.report.findings),
                skipped=(*report.skipped, *source.report.skipped),
                groups=(*report.groups, *source.report.groups),
                unmatched=report.unmatched + source.report.unmatched,
            )
    if unknown := sorted(set(only) - known):
        raise InputError(f"Nothing that a sibling still lacks of {commit.id[:10]} has the id `{unknown[0]}`.")
    return report._replace(skipped=tuple(sorted(set(report.skipped)))), patch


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
