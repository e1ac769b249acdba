"""Entries of a group that match nothing. They are allowed, and usually a typo or left over from older code."""

from collections.abc import Iterator
from typing import NamedTuple

from consistency.audit.grid import Grid
from consistency.errors import did_you_mean
from consistency.outline.module import Module
from consistency.rules import patterns
from consistency.rules.model import GroupRule, names_function


class Idle(NamedTuple):
    kind: str  # ignore, alias, companion, exclude or waiver
    path: str
    line: int
    message: str


def idle_entries(rule: GroupRule, grids: list[Grid], rules_path: str, paths: list[str]) -> Iterator[Idle]:
    """`grids` are the rule's own."""
    for member in rule.members:
        for glob in member.companions:
            if not any(patterns.find(glob, paths)):
                yield Idle("companion", rules_path, member.line, f"`{glob}` under `with` matches no file.")
    globs = [glob for member in rule.members for glob in (member.pattern, *member.companions)]
    matched = sorted({path for glob in globs for path, _ in patterns.find(glob, paths)})
    for glob in rule.exclude:
        if not any(patterns.find(glob, matched)):
            yield Idle("exclude", rules_path, rule.line, f"`{glob}` under `exclude` skips no file of `{rule.name}`.")
    if not any(grid.skipped for grid in grids):  # a member that cannot be read may hold the name
        yield from (Idle(kind, rules_path, rule.line, text) for kind, text in _idle_names(rule, _modules(grids)))


def _modules(grids: list[Grid]) -> list[Module]:
    paths = ((grid.project, path) for grid in grids for member in grid.group.members for path in member.files)
    found = (project.find_module(path) for project, path in paths if patterns.is_python(path))
    return list(dict.fromkeys(filter(None, found)))


def _idle_names(rule: GroupRule, modules: list[Module]) -> Iterator[tuple[str, str]]:
    symbols = sorted({scope.symbol for module in modules for scope in module.top.walk() if scope.symbol})
    for glob in rule.ignore:
        if not any(names_function(glob, symbol) for symbol in symbols):
            hint = did_you_mean(glob, {*symbols, *(symbol.rpartition(".")[2] for symbol in symbols)})
            yield "ignore", f"`{glob}` under `ignore` matches no function in `{rule.name}`.{hint}"
    words = frozenset().union(*(module.top.identifiers for module in modules)) if rule.aliases else frozenset()
    for name in dict.fromkeys(name for names in rule.aliases for name in names if name not in words):
        hint = did_you_mean(name, sorted(words))
        if "." in name and (last := name.rpartition(".")[2]) in words:
            hint = f" An alias is a bare name: `{last}`."
        yield "alias", f"`{name}` under `aliases` is in no member of `{rule.name}`.{hint}"
