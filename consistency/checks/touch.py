"""The `touch` check: a member changed and its sibling did not. It asks no more, so it suits any kind of file."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from consistency.checks.context import Context
from consistency.checks.faults import listed
from consistency.errors import UnreadableError
from consistency.findings import Excerpt, ExcerptLine, Finding, Location, Severity, Verdict, stable_id
from consistency.git.trees import SUBMODULE, Tree
from consistency.outline.project import Project
from consistency.rules.groups import Group, Member, is_modified

EXCERPT_LINES = 6  # of each of the removed and the added ones
EXCERPT_WIDTH = 200  # generated files can be one long line


class _Edit(NamedTuple):
    location: Location
    digest: str
    excerpt: Excerpt


def run(context: Context) -> Iterator[Finding]:
    for group in context.groups:
        if group.touch_severity is not Severity.OFF:
            with context.skipping_unreadable(group.members[0].path):
                yield from _check(group, context)


def _check(group: Group, context: Context) -> Iterator[Finding]:
    changed = [member for member in group.members if _is_changed(member, context)]
    binding = [member for member in changed if group.binds(member)]
    for target in group.members:
        if target.new_path is None:
            continue
        for gone in binding:
            if gone.new_path is None and not gone.is_python:  # the parity checks report a deleted Python member
                yield _deleted(group, gone, target)
        sources = [source for source in binding if source.new_path and _applies(group, source, target)]
        if sources and target not in changed:
            yield _untouched(group, sources, target, context)


def _applies(group: Group, source: Member, target: Member) -> bool:
    return "touch" in group.rule.checks or not (source.is_python and target.is_python)


def _is_changed(member: Member, context: Context) -> bool:
    if not is_modified(member, context.comparison):
        return False
    if member.selector and not is_modified(member._replace(old_path=None, new_path=None), context.comparison):
        return _selected(member, context.old, member.old_path) != _selected(member, context.new, member.new_path)
    return True


def _selected(member: Member, project: Project, path: str | None) -> str | None:
    scope = project.module(path).find(member.selector) if path else None
    return scope.text if scope else None


def _untouched(group: Group, sources: list[Member], target: Member, context: Context) -> Finding:
    edits = [_edit(source, context) for source in sources]
    names = listed(source.label for source in sources)
    change = stable_id("touch", group.rule.name, *(edit.digest for edit in edits))
    if context.comparison.head.entries[target.path][0] == SUBMODULE:
        step = f"Make the matching change in the submodule `{target.path}` and commit its new pointer"
    else:
        step = f"Make the matching change in `{target.label}`"
    module = context.new.find_module(target.path) if target.selector else None
    scope = module and module.find(target.selector)
    relation = "leads" if group.rule.leader else "and its siblings form"
    return _finding(group, change, target, f"{names} changed, and `{target.label}` did not.")._replace(
        line=scope.line if scope else 1,
        source=edits[0].location,
        title=f"Change to {names}",
        evidence=(f"`{sources[0].label}` {relation} the group `{group.rule.name}`, whose files change together.",),
        advice=f"{step}, or waive this if none is needed.",
        changed=edits[0].excerpt,
    )


def _deleted(group: Group, gone: Member, target: Member) -> Finding:
    change = stable_id("touch", group.rule.name, "deleted", gone.path)
    return _finding(group, change, target, f"`{gone.path}` was deleted, and `{target.label}` remains.")._replace(
        source=Location(gone.path, None, 1, 1),
        title=f"Deletion of `{gone.path}`",
        evidence=(f"Both belong to the group `{group.rule.name}`.",),
        advice=f"Restore `{gone.path}`, delete its siblings too, or take it out of the rules.",
    )


def _finding(group: Group, change: str, target: Member, message: str) -> Finding:
    identity, severity = stable_id(change, target.label), group.rule.severity("touch")
    place = target.path, target.selector, 1
    return Finding(identity, change, "touch", severity, group.rule.name, message, *place, verdict=Verdict.MISSING)


def _edit(member: Member, context: Context) -> _Edit:
    comparison = context.comparison
    versions = [(member.old_path, member.new_path), *map(comparison.follow, member.companions)]
    old_path, new_path = next(pair for pair in versions if comparison.differs(*pair))
    old, new = _lines(comparison.base, old_path), _lines(comparison.head, new_path)
    removed, added = _surplus(old, new), _surplus(new, old)
    line = added[0][0] if added else min(removed[0][0] if removed else 1, max(len(new), 1))
    shown = [ExcerptLine("-", number, text[:EXCERPT_WIDTH]) for number, text in removed[:EXCERPT_LINES]]
    shown += [ExcerptLine("+", number, text[:EXCERPT_WIDTH]) for number, text in added[:EXCERPT_LINES]]
    digest = stable_id(member.label, [text for _, text in removed], [text for _, text in added])
    return _Edit(Location(new_path or old_path or "", member.selector, line, line), digest, tuple(shown))


def _lines(tree: Tree, path: str | None) -> list[str]:
    """A file that is not text is one line that stands for its content."""
    if path is None:
        return []
    try:
        data = tree.read(path)
    except UnreadableError:  # that it changed is known without reading it
        return [f"(not read) {tree.entries[path][1]}"]
    if b"\0" in data:
        return [f"(binary, {len(data)} bytes, {stable_id(data.decode('latin-1'))})"]
    return data.decode(errors="replace").replace("\r\n", "\n").removesuffix("\n").split("\n") if data else []


def _surplus(lines: list[str], others: list[str]) -> list[tuple[int, str]]:
    """The numbered lines that `others` lacks. Unlike a diff, this takes linear time on any file."""
    left = Counter(others)
    surplus = []
    for number, line in enumerate(lines, 1):
        left[line] -= 1
        if left[line] < 0:
            surplus.append((number, line))
    return surplus
