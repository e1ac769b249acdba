"""Applies the rules' patterns to the files of a repository."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from consistency.errors import did_you_mean
from consistency.findings import Severity
from consistency.git.comparison import Comparison
from consistency.git.trees import Tree
from consistency.rules import patterns
from consistency.rules.model import GroupRule, MemberRule, Rules

Follow = Callable[[str], tuple[str | None, str | None]]


class Member(NamedTuple):
    old_path: str | None  # None if the change adds it
    new_path: str | None  # None if the change deletes it
    rule: MemberRule
    selector: str | None = None
    companions: tuple[str, ...] = ()

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""

    @property
    def label(self) -> str:
        """As the rules write it. Ids are made from this."""
        return f"{self.path}::{self.selector}" if self.selector else self.path

    @property
    def files(self) -> tuple[str, ...]:
        return self.path, *self.companions

    @property
    def is_python(self) -> bool:
        return patterns.is_python(self.path)


class Group(NamedTuple):
    """A group's rule with one value for each of its placeholders."""

    rule: GroupRule
    members: tuple[Member, ...]

    @property
    def touch_severity(self) -> Severity:
        """Between Python files, `touch` is on only if the group names it."""
        applies = "touch" in self.rule.checks or not all(member.is_python for member in self.members)
        return self.rule.severity("touch") if applies else Severity.OFF

    def binds(self, member: Member) -> bool:
        """Whether a change to this member asks anything of the others."""
        return self.rule.leader in (None, member.rule)


def groups_in_change(rules: Rules, comparison: Comparison) -> list[Group]:
    """A member that is a symbolic link stands for the file that it leads to."""
    base, head = comparison.base, comparison.head

    def follow(path: str) -> tuple[str | None, str | None]:
        old, new = comparison.follow(path)
        return old and base.resolve(old), new and head.resolve(new)

    return list(_expand(rules, _paths([base, head]), follow, head))


def groups_in_tree(rules: Rules, tree: Tree) -> list[Group]:
    """With no change in view: each member's old and new path are the same."""
    return list(_expand(rules, _paths([tree]), lambda path: (tree.resolve(path),) * 2, tree))


def is_modified(member: Member, comparison: Comparison) -> bool:
    """Whether the content of the member's file, or of a companion, changed."""
    return comparison.differs(member.old_path, member.new_path) or any(
        path in comparison.touched and comparison.differs(*comparison.follow(path)) for path in member.companions
    )


def unmatched_members(rules: Rules, trees: Sequence[Tree]) -> list[tuple[int, str]]:
    """A mistake for each member or `files` pattern that names no file: a typo must not pass as "in sync"."""
    paths = _paths(trees)
    wanted = [(member.line, member.pattern) for group in rules.groups for member in group.members]
    wanted += [(rule.line, glob) for rule in (rules.docstrings, rules.lifecycle) for glob in rule.files]
    mistakes = [(line, _no_match(text, paths)) for line, text in wanted if not any(patterns.find(text, paths))]
    failed = {line for line, _ in mistakes}
    for group in rules.groups:
        several = len(set(map(str, group.members))) > 1 or any(patterns.has_wildcard(m.pattern) for m in group.members)
        intact = several and not any(member.line in failed for member in group.members)
        if intact and not any(_instances(group, paths, lambda p: (p, p))):
            mistakes.append((group.line, f"The patterns of `{group.name}` pair no two files. Check them for a typo."))
    return mistakes


def _no_match(pattern: str, paths: list[str]) -> str:
    if not patterns.is_literal(pattern):
        return f"`{pattern}` matches no file. Patterns start at the repository's root."
    if any(patterns.find(f"{pattern}/**", paths)):
        return f"`{pattern}` is a folder. Name its files, for example `{pattern}/{{name**}}.py`."
    name = posixpath.basename(pattern)
    moved = [path for path in paths if posixpath.basename(path) == name]
    hint = did_you_mean(pattern, paths) or (f" Did you mean `{moved[0]}`?" if moved else "")
    return f"`{pattern}` is not in the repository.{hint or ' Paths start at its root.'}"


def _paths(trees: Sequence[Tree]) -> list[str]:
    return sorted({path: None for tree in trees for path in tree.entries})


def _expand(rules: Rules, paths: list[str], follow: Follow, tree: Tree) -> Iterator[Group]:
    for rule in rules.groups:
        for group in _instances(rule, paths, follow):
            own_files = {member.path for member in group.members}
            yield Group(rule, tuple(_with_real_companions(m, own_files, rule.exclude, tree) for m in group.members))


def _instances(rule: GroupRule, paths: list[str], follow: Follow) -> Iterator[Group]:
    Values = tuple[tuple[str, str], ...]
    found: dict[Values, list[tuple[int, str]]] = defaultdict(list)
    for position, member_rule in enumerate(rule.members):
        for path, values in patterns.find(member_rule.pattern, paths):
            if not patterns.matches_any(rule.exclude, path):
                found[tuple(sorted(values.items()))].append((position, path))
    in_every_instance = found.pop((), [])
    seen = set()
    for key, matches in sorted(found.items()) or [((), [])]:
        members: dict[object, Member] = {}
        for position, path in sorted(matches + in_every_instance):
            member = _member(rule.members[position], follow(path), dict(key), paths)
            members.setdefault((member.path, member.selector), member)
        if len(members) > 1 and frozenset(members) not in seen:
            seen.add(frozenset(members))
            yield Group(rule, tuple(members.values()))


def _member(rule: MemberRule, at: tuple[str | None, str | None], values: dict[str, str], paths: list[str]) -> Member:
    companions = {path for glob in rule.companions for path, _ in patterns.find(patterns.fill(glob, values), paths)}
    selector = rule.selector and patterns.fill(rule.selector, values)
    return Member(*at, rule, selector, tuple(sorted(companions)))


def _with_real_companions(member: Member, members: set[str], exclude: Sequence[str], tree: Tree) -> Member:
    """A member is never another member's companion, whatever the glob matches."""
    kept = {tree.resolve(path) for path in member.companions if not patterns.matches_any(exclude, path)}
    return member._replace(companions=tuple(sorted(kept - members)))
