"""Whether the sibling's copy of a guard, or of a flag's write, does its job where it stands."""

import ast
from collections.abc import Iterator
from functools import lru_cache

from consistency.match.case import Case
from consistency.match.pairing import Pairing
from consistency.outline.guards import is_guard
from consistency.outline.module import Scope
from consistency.outline.statements import TRANSPARENT, Statement
from consistency.outline.tokens import is_variable

_CALLING = ("decorator", "call", "assign", "return", "with")
DEPTH = 3  # of helpers that call helpers


def weakness(case: Case, ours: Statement, theirs: Statement) -> str | None:
    """How `theirs` falls short of `ours`, as a clause."""
    if always_runs(ours) and not always_runs(theirs):
        return "it does not always run"
    branch = ours.parent and case.pairing.counterpart(ours.parent)
    if branch and theirs.parent is not branch and theirs.parent in branch.clauses():
        return "it is in another branch"
    if not is_guard(ours):
        return _hollow_helper(case, ours, theirs)
    if _is_swallowed(theirs) and not _is_swallowed(ours):
        return "a handler swallows its error"
    work = next((s for s in _work_after(case, ours) if s.line < theirs.line), None)
    return f"it comes after `{work.brief}`, which it should protect" if work else None


def _hollow_helper(case: Case, ours: Statement, theirs: Statement) -> str | None:
    if ours.kind != "call" or not isinstance(theirs.node, ast.Expr):
        return None
    helper = case.pairing.siblings.project.callee(theirs.node.value, case.target, case.pairing.target_class)
    return f"its `{helper.name}` does nothing" if helper and not helper.statements else None


def always_runs(statement: Statement) -> bool:
    """Unless another guard stops the function first. A decorator's wrapper counts as the function."""
    for step in (statement, *statement.ancestors()):
        if step.parent is None or step.kind == "class":
            break
        if step.kind == "def" and step is not statement:
            return not any(holder.kind == "def" for holder in step.ancestors())
        if step.kind == "elif" and step is statement:
            return all(map(is_guard, step.clauses()[: step.clauses().index(step)]))
        if step is not statement and step.kind not in (*TRANSPARENT, "finally"):
            return False
        if step.kind != "decorator" and any(
            s.kind in ("return", "raise") for s in step.parent.children[: step.position]
        ):
            return False
    return True


def dependable_helpers(case: Case, scope: Scope, values: set[str], depth: int = DEPTH) -> Iterator[Scope]:
    """Those that `scope` always calls, passing all of `values`."""
    for statement, helper, is_known in _dependable_calls(case.pairing, scope) if depth else ():
        takes_all = statement.kind == "decorator" or "<Starred" in statement.tokens
        if takes_all or values <= statement.words:
            yield helper
            yield from dependable_helpers(case, helper, set(), depth - 1 if is_known else min(depth - 1, 1))


@lru_cache(maxsize=32)
def _dependable_calls(pairing: Pairing, scope: Scope) -> list[tuple[Statement, Scope, bool]]:
    """Each with what it runs, and whether that is one of the member's own helpers."""
    own = {word for helper in pairing.helpers for word in (helper.name, f".{helper.name}", f"self.{helper.name}")}
    calls = []
    for statement in (*scope.decorators, *scope.statements):
        is_known = not own.isdisjoint(statement.words)
        if statement.kind in _CALLING and (is_known or _is_early(statement)) and always_runs(statement):
            helpers = pairing.siblings.project.callees(statement, scope, pairing.target_class)
            calls += [(statement, helper, is_known) for helper in helpers]
    return calls


def _is_early(statement: Statement) -> bool:
    """Only calls at a function's entry are followed into other files: each one costs a parse."""
    return statement.kind == "decorator" or (statement.kind == "call" and statement.position < 4)


def _is_swallowed(guard: Statement) -> bool:
    raised = {word for statement in guard.walk() if statement.kind == "raise" for word in statement.words}
    caught = raised | {"Exception", "BaseException", "AssertionError"}
    return any(
        clause.kind == "except" and (not clause.words or clause.words & caught) and clause.children[-1].kind != "raise"
        for holder in guard.ancestors()
        if holder.kind == "try"
        for clause in holder.clauses()
    )


def _work_after(case: Case, guard: Statement) -> Iterator[Statement]:
    """The sibling's versions of the calls that follow our guard and use what it tests."""
    tested = {word for word in guard.words if is_variable(word) and word in case.edit.holder.bound}
    for statement in guard.parent.children[guard.position + 1 :] if guard.parent else ():
        uses_it = statement.words & tested if tested else statement.kind == "call"
        if uses_it and "<Call" in statement.tokens and not is_guard(statement):
            if twin := case.pairing.counterpart(statement):
                yield twin
                return
