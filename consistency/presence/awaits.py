"""Where `await` and a twin's name are no mere dialect."""

import ast
from collections.abc import Iterator

from consistency.match.dialect import Dialect
from consistency.outline.hops import direct_call
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.tokens import dotted
from consistency.presence.place import Flaw
from consistency.presence.reach import Step


def wrong_flavour(ours: Step, theirs: Step, dialect: Dialect) -> Flaw | None:
    """For two statements that say the same."""
    for word in ours.statement.words & theirs.statement.words & dialect.twin_definitions.keys():
        if not any(word == dotted(hop.func) for node in theirs.statement.nodes if (hop := direct_call(node))):
            return Flaw(f"it uses `{word.name}`, though it has `{dialect.twin_definitions[word].name}`")
    if not (theirs.scope.is_async and theirs.scope.is_function):
        return None
    ours_awaited = {dotted(call.func) for call, is_awaited in _used_calls(ours.statement) if is_awaited}
    ours_plain = [call for call, is_awaited in _used_calls(ours.statement) if not is_awaited]
    for call, is_awaited in _used_calls(theirs.statement):
        name, callee = dotted(call.func), _callee(call, theirs)
        if is_awaited or any(_is_coroutine(_callee(own, ours)) for own in ours_plain):
            continue
        if _is_coroutine(callee) or (callee is None and name in ours_awaited):
            return Flaw(f"it does not await `{name}`")
    return None


def _callee(call: ast.Call, step: Step) -> Scope | None:
    return step.reach.project.callee(call, step.scope, step.reach.cls)


def _is_coroutine(function: Scope | None) -> bool:
    if function is None or not function.is_async or function.decorators:
        return False
    return not any(isinstance(node, ast.Yield) for statement in function.statements for node in statement.nodes)


def _used_calls(statement: Statement) -> Iterator[tuple[ast.Call, bool]]:
    """Each with whether it is awaited. A call that is handed to another may be awaited there, and is left out."""
    handed_on = {
        inner
        for node in statement.nodes
        if isinstance(
            node, ast.Call | ast.List | ast.Tuple | ast.ListComp | ast.GeneratorExp | ast.withitem | ast.Lambda
        )
        for inner in ast.iter_child_nodes(node)
    }
    awaited = {node.value: node for node in statement.nodes if isinstance(node, ast.Await)}
    for node in statement.nodes if statement.kind not in ("for", "def") else ():
        if isinstance(node, ast.Call) and node in awaited:
            if not direct_call(awaited[node]):
                yield node, True
        elif isinstance(node, ast.Call) and node not in handed_on:
            yield node, False
