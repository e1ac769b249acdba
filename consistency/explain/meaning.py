"""Which files the rules match, which functions they pair, and which severities are in force."""

from typing import NamedTuple

from consistency.audit.grid import Grid, Versions
from consistency.audit.model import Track
from consistency.audit.run import is_compared
from consistency.checks import require
from consistency.explain.idle import Idle, idle_entries
from consistency.explain.idle_waivers import idle_waivers
from consistency.findings import Severity, Skipped
from consistency.git.trees import Tree
from consistency.outline.project import Project
from consistency.rules import patterns
from consistency.rules.groups import Group, groups_in_tree
from consistency.rules.model import DEFAULT_SEVERITIES, FileRule, GroupRule, MemberRule, Rules, RulesError


class Pattern(NamedTuple):
    text: str
    files: tuple[str, ...]  # those that are members
    without_sibling: tuple[str, ...]
    excluded: tuple[str, ...]
    companions: tuple[str, ...]
    leads: bool


class Function(NamedTuple):
    symbols: tuple[str | None, ...]  # for each member: `SYMBOL`, or `PATH::SYMBOL` if it is in another file
    ignored: bool

    @property
    def is_paired(self) -> bool:
        return sum(map(bool, self.symbols)) > 1


class Siblings(NamedTuple):
    """One set of Python members. A `{name}` pattern gives several."""

    members: tuple[str, ...]
    functions: tuple[Function, ...]


class GroupMeaning(NamedTuple):
    rule: GroupRule
    patterns: tuple[Pattern, ...]
    severities: dict[str, Severity]  # of the checks that can fire
    sets: tuple[Siblings, ...]


class FileCheck(NamedTuple):
    section: str
    severity: Severity
    files: dict[str, list[str]]  # by pattern


class Meaning(NamedTuple):
    path: str
    groups: tuple[GroupMeaning, ...]
    file_checks: tuple[FileCheck, ...]
    idle: tuple[Idle, ...]
    skipped: tuple[Skipped, ...]


def explain(project: Project, rules: Rules, track: Track) -> Meaning:
    """Raises `RulesError` for a `require` entry that names no function."""
    groups = groups_in_tree(rules, project.tree)
    if mistakes := require.mistakes(project, rules, groups):
        raise RulesError(rules.path, mistakes)
    paths = sorted(project.tree.entries)
    grids = [Grid(group, project) for group in track(groups, "Reading members")]
    meanings = []
    idle: list[Idle] = []
    for rule in track(rules.groups, "Pairing functions"):
        own = [grid for grid in grids if grid.group.rule is rule]
        instances = [grid.group for grid in own]
        found = tuple(_pattern(member, rule, instances, project.tree, paths) for member in rule.members)
        sets = tuple(_siblings(grid) for grid in own if len(grid.codes) > 1 and is_compared(grid.group))
        meanings.append(GroupMeaning(rule, found, _severities(rule, instances), sets))
        idle += idle_entries(rule, own, rules.path, paths)
    idle += idle_waivers(project, rules, grids, track)
    sections = (("docstrings", rules.docstrings), ("lifecycle", rules.lifecycle))
    file_checks = tuple(_file_check(name, section, paths) for name, section in sections if section.files)
    skipped = sorted({entry for grid in grids for entry in grid.skipped})
    return Meaning(rules.path, tuple(meanings), file_checks, tuple(idle), tuple(skipped))


def _pattern(member: MemberRule, rule: GroupRule, groups: list[Group], tree: Tree, paths: list[str]) -> Pattern:
    own = [found for group in groups for found in group.members if found.rule is member]
    in_use = {found.path for group in groups for found in group.members}
    unused = [path for path, _ in patterns.find(member.pattern, paths) if tree.resolve(path) not in in_use]
    excluded = [path for path in unused if patterns.matches_any(rule.exclude, path)]
    return Pattern(
        str(member),
        tuple(sorted({found.path for found in own})),
        tuple(sorted(set(unused).difference(excluded))),
        tuple(excluded),
        tuple(sorted({path for found in own for path in found.companions})),
        leads=rule.leader is member,
    )


def _severities(rule: GroupRule, groups: list[Group]) -> dict[str, Severity]:
    python = [sum(member.is_python for member in group.members) for group in groups]
    applies = dict.fromkeys(DEFAULT_SEVERITIES, max(python, default=0) > 1) | {
        "lifecycle": any(python),
        "require": bool(rule.require),
        "docstring": False,  # it has a section of its own
        "touch": True,
    }
    severities = {check: rule.severity(check) for check in DEFAULT_SEVERITIES if applies[check]}
    has_touch = "touch" in rule.checks or any(group.touch_severity is not Severity.OFF for group in groups)
    return severities if has_touch else severities | {"touch": Severity.OFF}


def _siblings(grid: Grid) -> Siblings:
    def function(row: Versions) -> Function:
        symbols: list[str | None] = [None] * len(grid.codes)
        for member, scope in row.items():
            elsewhere = f"{scope.module.path}::" * (scope.module is not grid.codes[member].module)
            symbols[member] = f"{elsewhere}{scope.symbol}"
        return Function(tuple(symbols), grid.is_ignored(row))

    rows = (row for row in grid.rows if any(scope.is_function for scope in row.values()))
    return Siblings(grid.labels, tuple(dict.fromkeys(map(function, rows))))


def _file_check(section: str, rule: FileRule, paths: list[str]) -> FileCheck:
    python = [path for path in paths if path.endswith(".py")]
    return FileCheck(section, rule.severity, {glob: [p for p, _ in patterns.find(glob, python)] for glob in rule.files})
