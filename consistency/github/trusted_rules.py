"""Chooses the rules for a change, which must not be able to switch off its own check."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from consistency.checks import require
from consistency.errors import InputError
from consistency.git.comparison import Comparison
from consistency.git.trees import CommitTree, Tree
from consistency.outline.project import Project
from consistency.rules import patterns
from consistency.rules.groups import groups_in_tree
from consistency.rules.load import DEFAULT_PATHS, load_rules, parse_rules
from consistency.rules.loosening import loosened
from consistency.rules.model import GroupRule, MemberRule, Requirement, Rules, RulesError


class ChosenRules(NamedTuple):
    rules: Rules
    notices: tuple[str, ...] = ()
    loosened: tuple[str, ...] = ()
    mistakes: tuple[str, ...] = ()  # in the rules as the change leaves them


class _File(NamedTuple):
    content: bytes
    path: str


def choose_rules(comparison: Comparison, tip: CommitTree, path: str | None, workspace: str) -> ChosenRules:
    """From the base's `tip`: the merge base is the author's choice, and may be older than the rules."""
    names = (_from_root(path, workspace),) if path else DEFAULT_PATHS
    at_tip, at_head = _find(tip, names), _find(comparison.head, names)
    try:
        rules = _valid_rules(at_tip, tip) if at_tip else None
    except RulesError as error:
        if at_head is None:
            raise
        return _from_head(at_head, comparison, f"The base's rules file is invalid ({error.mistakes[0][1].rstrip('.')})")
    if rules is None:
        return _without_base_rules(at_head, comparison, names, workspace)
    rules, notices = _as_on_branch(rules, comparison, tip)
    return _with_edit(ChosenRules(rules, notices), comparison, names)


def _from_root(path: str, workspace: str) -> str:
    with_root = os.path.abspath(os.path.join(workspace, path))
    inside = with_root.startswith(os.path.join(os.path.abspath(workspace), ""))
    return posixpath.normpath(os.path.relpath(with_root, workspace).replace(os.sep, "/")) if inside else with_root


def _find(tree: Tree, names: tuple[str, ...]) -> _File | None:
    return next((_File(tree.read(name), name) for name in names if tree.is_regular(name)), None)


def _valid_rules(file: _File, tree: Tree) -> Rules:
    rules = parse_rules(*file, (tree,))
    if unmet := _unmet(rules, Project(tree)):
        raise RulesError(rules.path, unmet)
    return rules


def _unmet(rules: Rules, project: Project) -> list[tuple[int, str]]:
    """The names under `require` that match no function."""
    rules = rules._replace(groups=tuple(group for group in rules.groups if group.require))
    return require.mistakes(project, rules, groups_in_tree(rules, project.tree)) if rules.groups else []


def _from_head(file: _File, comparison: Comparison, cause: str) -> ChosenRules:
    rules = parse_rules(*file, (comparison.head, comparison.base))
    return ChosenRules(rules, (f"{cause}, so this check used the change's own `{rules.path}`.",))


def _without_base_rules(
    at_head: _File | None, comparison: Comparison, names: tuple[str, ...], workspace: str
) -> ChosenRules:
    """A file that the workflow put on disk comes first, or a change could replace it by committing one of that name."""
    on_disk = _on_disk(names, workspace)
    if at_head and (on_disk is None or _is_copy(on_disk, at_head)):
        return _from_head(at_head, comparison, "The base has no rules")
    if on_disk is None:
        raise InputError(
            f"Found no {' or '.join(f'`{name}`' for name in names)} on the base or in this change. "
            "Run `consistency init` and commit the file, or set the Action's `rules` input."
        )
    rules = load_rules(on_disk, comparison.head, comparison.base)
    if at_head is None:
        return ChosenRules(rules)
    notice = f"The base has no rules, so this check used the workspace's and not the change's `{at_head.path}`."
    return ChosenRules(rules, (notice,))


def _on_disk(names: tuple[str, ...], workspace: str) -> str | None:
    """A link could be the change's, and point at the runner's secrets."""
    for name in names:
        path = os.path.normpath(os.path.join(os.path.realpath(workspace), name))
        if os.path.isfile(path) and (os.path.isabs(name) or os.path.realpath(path) == path):
            return path
    return None


def _is_copy(path: str, file: _File) -> bool:
    """As a checkout would write it, with either kind of line end."""
    with suppress(OSError), open(path, "rb") as copy:
        return copy.read().splitlines() == file.content.splitlines()
    return False


def _as_on_branch(rules: Rules, comparison: Comparison, tip: CommitTree) -> tuple[Rules, tuple[str, ...]]:
    """The base may have renamed or added a member since this branch left it."""
    since = Comparison(comparison.base, tip)
    notices: list[str] = []

    def adapt(member: MemberRule) -> MemberRule:
        path = member.pattern
        if not patterns.is_literal(path) or path in comparison.base or path in comparison.head:
            return member
        if earlier := since.follow(path)[0]:
            return member._replace(pattern=earlier)
        notices.append(f"`{path}` is newer than this branch and was not compared. Merge or rebase to include it.")
        return member

    groups = tuple(
        group._replace(members=tuple(map(adapt, group.members)), leader=group.leader and adapt(group.leader))
        for group in rules.groups
    )
    return rules._replace(groups=groups), tuple(dict.fromkeys(notices))


def _with_edit(chosen: ChosenRules, comparison: Comparison, names: tuple[str, ...]) -> ChosenRules:
    before, after = _find(comparison.base, names), _find(comparison.head, names)
    if before == after:
        return chosen._replace(loosened=_orphaned(chosen.rules, comparison))
    if after is None:
        return chosen._replace(loosened=(f"`{chosen.rules.path}` is deleted, so nothing will be checked.",))
    try:
        new = _valid_rules(after, comparison.head)
    except RulesError as error:
        return chosen._replace(mistakes=tuple(str(error).splitlines()))
    try:
        old = parse_rules(*before) if before else chosen.rules
    except RulesError:
        old = chosen.rules
    notice = f"This check used the base's rules. The edit to `{new.path}` is valid, and applies once it is merged."
    rules = _without_lost_functions(chosen.rules, Project(comparison.head))
    return ChosenRules(rules, (*chosen.notices, notice), tuple(loosened(old, new, comparison)))


def _without_lost_functions(rules: Rules, head: Project) -> Rules:
    """Or a change that renames a required function, and says so in the rules, could never pass."""

    def standing(group: GroupRule, need: Requirement) -> Iterator[str]:
        for glob in need.functions:
            alone = group._replace(require=(need._replace(functions=(glob,)),))
            if not _unmet(rules._replace(groups=(alone,)), head):
                yield glob

    groups = (
        group._replace(require=tuple(need._replace(functions=tuple(standing(group, need))) for need in group.require))
        for group in rules.groups
    )
    return rules._replace(groups=tuple(groups))


def _orphaned(rules: Rules, comparison: Comparison) -> tuple[str, ...]:
    """Members that the change moves or deletes without telling the rules, which would be invalid once it is merged."""
    paths = dict.fromkeys(member.pattern for group in rules.groups for member in group.members)
    gone = (comparison.follow(path) for path in paths if path in comparison.base and path not in comparison.head)
    return tuple(
        f"`{old}` is {f'renamed to `{new}`' if new else 'deleted'}, but `{rules.path}` still lists it. "
        "Update the rules in this change, or later checks cannot run."
        for old, new in gone
    )
