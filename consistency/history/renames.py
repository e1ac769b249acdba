"""The rules name today's paths. This restates them for the commits before a member was renamed or moved."""

import re
from collections.abc import Sequence
from contextlib import suppress

from consistency.errors import UnreadableError
from consistency.git.comparison import Comparison
from consistency.git.repository import Repository
from consistency.git.trees import Tree
from consistency.history.commits import Commit, Cursor
from consistency.late.past import taken_over
from consistency.match.sequences import overlap
from consistency.outline.project import Project
from consistency.rules import patterns
from consistency.rules.groups import Group, groups_in_change
from consistency.rules.model import GroupRule, MemberRule, Rules


def rules_by_commit(repository: Repository, rules: Rules, commits: Sequence[Commit]) -> dict[str, Rules]:
    """`commits` run from the oldest to the one that `rules` fit."""
    found = {}
    cursor = Cursor(repository, commits[-1].id)
    for commit in reversed(commits):
        found[commit.id] = rules
        added = [change.path for change in commit.changes if not change.old]
        may_rename = any(not change.new for change in commit.changes) and names_any(rules, added)
        written = [change.path for change in commit.changes if change.new]
        selecting = rules._replace(groups=tuple(g for g in rules.groups if any(m.selector for m in g.members)))
        if may_rename or (len(commit.changes) > 1 and names_any(selecting, written)):
            rules = rules_at_base(rules, cursor.comparison(commit))
        cursor.backwards(commit)
    return found


def names_any(rules: Rules, paths: Sequence[str]) -> bool:
    """Whether one of the paths could be a member or a companion."""
    globs = {
        glob for group in rules.groups for member in group.members for glob in (member.pattern, *member.companions)
    }
    ordered = sorted(paths)
    return any(any(patterns.find(glob, ordered)) for glob in globs)


def rules_at_base(rules: Rules, comparison: Comparison) -> Rules:
    groups = [_with_old_names(rule, comparison) for rule in rules.groups]
    # Files that moved into a pattern get a group of their own, under the same name.
    for group in groups_in_change(rules._replace(groups=tuple(filter(_has_patterns, rules.groups))), comparison):
        if any(path_at_base(m.path, m.selector, comparison) != m.path for m in group.members):
            groups.append(_with_old_names(_spelled_out(group), comparison))
    return rules._replace(groups=tuple(groups))


def path_at_base(path: str, selector: str | None, comparison: Comparison) -> str:
    """Of a member. The class or function that it names may have come from another file."""
    own, name = comparison.follow(path)[0], (selector or "").partition(".")[0]
    if name.isidentifier() and path in comparison.touched and path in comparison.head:
        if not (own and _defines(comparison.base, own, name)):
            with suppress(RecursionError):
                return _origin(name, own, path, comparison) or own or path
    return own or path


def _defines(tree: Tree, path: str, name: str) -> bool:
    """By its text: most commits move nothing, and should not pay for parsing."""
    with suppress(UnreadableError):
        return path in tree and bool(re.search(rb"(?m)^(class|(async )?def) +%b\b" % name.encode(), tree.read(path)))
    return False


def _origin(name: str, own: str | None, path: str, comparison: Comparison) -> str | None:
    """Twins of one name often move together, so the likest counts, then the nearest."""
    old, new = Project(comparison.base), Project(comparison.head)
    origins = (p for p in filter(patterns.is_python, comparison.touched) if _defines(comparison.base, p, name))
    likeness = {
        origin: (
            overlap(set(scope.text.split("\n")), set(new.module(path).source.lines)),
            overlap(set(origin.split("/")), set(path.split("/"))),
        )
        for origin, scope in taken_over(old, own, new, path, origins)
        if scope.name == name
    }
    return max(likeness, key=likeness.__getitem__, default=None)


def _has_patterns(rule: GroupRule) -> bool:
    return not all(patterns.is_literal(member.pattern) for member in rule.members)


def _spelled_out(group: Group) -> GroupRule:
    members = [MemberRule(m.path, m.selector, m.companions, m.rule.line) for m in group.members]
    leaders = (new for old, new in zip(group.members, members, strict=True) if old.rule == group.rule.leader)
    # A leader that is not among them must go on binding nobody else.
    return group.rule._replace(members=tuple(members), leader=next(leaders, group.rule.leader))


def _with_old_names(rule: GroupRule, comparison: Comparison) -> GroupRule:
    added = sorted(path for path in comparison.touched if path not in comparison.base)

    def restate(member: MemberRule) -> MemberRule:
        moved = (comparison.follow(path)[0] for glob in member.companions for path, _ in patterns.find(glob, added))
        companions = tuple(dict.fromkeys([*member.companions, *filter(None, moved)]))
        return member._replace(pattern=path_at_base(member.pattern, member.selector, comparison), companions=companions)

    return rule._replace(members=tuple(map(restate, rule.members)), leader=rule.leader and restate(rule.leader))
