"""The `lifecycle` check: a flag that is never initialised or never lets its guard pass, and a displaced docstring."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from consistency.checks.affected import flags_lost, tests_any
from consistency.checks.context import Context
from consistency.checks.faults import Fault, Skipping, introduced
from consistency.checks.lifecycle.flag_faults import flag_faults
from consistency.checks.lifecycle.flag_usage import FlagUsage, Read, guard_reads
from consistency.findings import Finding, Severity, is_within
from consistency.outline.guards import guard_helper, is_guard
from consistency.outline.module import Scope
from consistency.outline.project import Project
from consistency.outline.statements import FunctionNode
from consistency.rules.groups import Group
from consistency.rules.model import GroupRule, Rules
from consistency.rules.patterns import matches_any


class _Coverage(NamedTuple):
    """One reason why a file is checked."""

    severity: Severity
    rule: GroupRule | None = None
    selector: str | None = None

    def takes(self, fault: Fault) -> bool:
        symbol = (fault.symbol_scope or fault.scope).symbol
        return is_within(symbol, self.selector) and not (self.rule and self.rule.ignores(symbol))


def run(context: Context) -> Iterator[Finding]:
    comparison = context.comparison
    covers = _coverage(context.new, context.rules, context.groups)
    paths = [path for path in covers if path in comparison.touched]
    if len(paths) < len(covers) and (lost := flags_lost(comparison)):
        paths += [path for path in covers if path not in paths and tests_any(comparison.head, path, lost)]
    now = _faults(context.new, paths, context.skipping_unreadable)

    def before() -> Iterator[Fault]:
        gone = (path for path in comparison.touched if path not in comparison.head and path.endswith(".py"))
        for path in dict.fromkeys([*(comparison.follow(path)[0] for path in paths), *gone]):
            if module := context.old.find_module(path):
                with context.skipping_unreadable(module.path):
                    yield from _faults_in(module.top, context.old)

    return _findings(introduced(context, now, before), covers)


def standing(project: Project, rules: Rules, groups: list[Group], skipping: Skipping) -> Iterator[Finding]:
    covers = _coverage(project, rules, groups)
    return _findings(_faults(project, covers, skipping), covers)


def _coverage(project: Project, rules: Rules, groups: list[Group]) -> dict[str, list[_Coverage]]:
    covers = defaultdict(list)
    for group in groups:
        if (severity := group.rule.severity("lifecycle")) is not Severity.OFF:
            for member in group.members:
                if member.is_python and member.new_path:
                    covers[member.new_path].append(_Coverage(severity, group.rule, member.selector))
                for path in member.companions:
                    if path.endswith(".py") and project.tree.is_regular(path):
                        covers[path].append(_Coverage(severity, group.rule))
    if rules.lifecycle.files and rules.lifecycle.severity is not Severity.OFF:
        for path in project.tree.python_files:
            if matches_any(rules.lifecycle.files, path) and project.tree.is_regular(path):
                covers[path].append(_Coverage(rules.lifecycle.severity))
    return covers


def _findings(faults: Iterable[Fault], covers: dict[str, list[_Coverage]]) -> Iterator[Finding]:
    for fault in faults:
        if fitting := [cover for cover in covers[fault.scope.module.path] if cover.takes(fault)]:
            cover = max(fitting, key=lambda cover: cover.severity.rank)
            yield fault.finding("lifecycle", cover.severity, cover.rule.name if cover.rule else "")


def _faults(project: Project, paths: Iterable[str], skipping: Skipping) -> Iterator[Fault]:
    for path in paths:
        with skipping(path):
            yield from _faults_in(project.module(path).top, project)


def _faults_in(top: Scope, project: Project) -> Iterator[Fault]:
    for scope in top.walk():
        if scope.is_function:
            yield from _displaced_docstring(scope, project)
        elif scope.is_class:
            reads: dict[str, list[Read]] = defaultdict(list)
            for read in guard_reads(scope, project):
                reads[read.flag].append(read)
            for flag, its_reads in reads.items():
                yield from flag_faults(FlagUsage(scope, flag, project), its_reads)


def _displaced_docstring(scope: Scope, project: Project) -> Iterator[Fault]:
    body = scope.node.body if isinstance(scope.node, FunctionNode) else []
    if not any(isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) for node in body[1:]):
        return
    statements = scope.statement.children
    text = next((statement for statement in statements if statement.kind == "doc"), None)
    if text is None or not re.match(r"(?i)[ru]?(\"{3}|'{3})", text.text):
        return
    above = statements[: text.position]
    guards = [s for s in above if is_guard(s) or guard_helper(s, scope, project)]
    # Further down, a string is a comment or code that was switched off.
    if guards and all(s in guards or s.kind == "import" or _is_flag_write(s.node) for s in above):
        yield Fault(
            ("docstring",),
            scope,
            guards[0].line,
            title=f"Guard above the docstring of `{scope.symbol}`",
            message=f"A guard stands above the docstring of `{scope.symbol}`, which therefore has none.",
            evidence=(f"The string on line {text.line} is not the first statement, so `__doc__` is `None`.",),
            advice="Move the guard below the docstring.",
        )


def _is_flag_write(node: ast.AST) -> bool:
    return isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant | ast.Attribute)
