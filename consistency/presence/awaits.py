"""Where `await`, `async` and a twin's name are no mere dialect."""

import ast
from collections.abc import Iterator

from consistency.match.dialect import Dialect
from consistency.match.names import asynchronous_spellings
from consistency.outline.hops import direct_call
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.tokens import dotted
from consistency.outline.waits import blocks_event_loop
from consistency.presence.place import Flaw
from consistency.presence.reach import Step

_HANDING_ON = (ast.Call, ast.List, ast.Tuple, ast.ListComp, ast.GeneratorExp, ast.withitem, ast.Lambda)


def wrong_flavour(ours: Step, theirs: Step, dialect: Dialect) -> Flaw | None:
    """For two statements that say the same."""
    for word in ours.statement.words & theirs.statement.words & dialect.twin_definitions.keys():
        if word not in _hopped(theirs.statement):
            return Flaw(f"it uses `{word.name}`, though it has `{dialect.twin_definitions[word].name}`")
    if next(_not_awaited(ours), None):  # the source does so too, and may mean to
        return None
    for link in (link for link in theirs.chain() if link.scope.is_async):
        if name := next(_not_awaited(link, ours), None):
            return Flaw(f"it does not await `{name}`")
    node = theirs.statement.node
    if theirs.scope.is_async and _blocking_calls(theirs.statement):
        if not (ours.scope.is_async and _blocking_calls(ours.statement)):
            return Flaw("it blocks the event loop")
    if theirs.scope.is_async and theirs.statement.kind in ("with", "for") and isinstance(node, ast.With | ast.For):
        is_usually_async = not ours.scope.is_async and f"async {theirs.statement.text}" in _home(theirs.scope).text
        if is_usually_async or isinstance(ours.statement.node, ast.AsyncWith | ast.AsyncFor):
            return Flaw("it lacks `async`")
    return None


def lost_flavour(old: Step, new: Step) -> str | None:
    """What an asynchronous statement no longer does right after an edit, whatever its twin does."""
    if not (old.scope.is_async and new.scope.is_async):
        return None
    if name := next(_not_awaited(new, old), None):
        return None if name in _not_awaited(old) else f"no longer awaits `{name}`"
    lost = {word.name for word in old.statement.words - new.statement.words}
    gained = new.statement.words - old.statement.words - _hopped(new.statement)
    blocking = (word for word in gained if word.is_name and lost.intersection(asynchronous_spellings(word.name)))
    return next((f"now uses `{word.name}` instead of its asynchronous twin" for word in blocking), None)


def _not_awaited(step: Step, model: Step | None = None) -> Iterator[str]:
    """Coroutines whose result it uses. A callee outside the repository is one if `model`, or the class, awaits it."""
    if not step.scope.is_async:
        return
    elsewhere = {dotted(call.func) for call, is_awaited in _used_calls(model.statement) if is_awaited} if model else ()
    for call, is_awaited in _used_calls(step.statement):
        if not is_awaited:
            name, callee = dotted(call.func), step.reach.project.callee(call, step.scope, step.reach.cls)
            is_twin = model is not None and not model.scope.is_async and name.startswith("self.")
            is_known = name in ("asyncio.sleep", *elsewhere) or (is_twin and f"await {name}(" in _home(step.scope).text)
            if (callee.is_async and not (callee.decorators or callee.is_generator)) if callee else is_known:
                yield name


def _home(function: Scope) -> Scope:
    return function.owner or function.module.top


def _blocking_calls(statement: Statement) -> set[str]:
    """But for those in a lambda, which a thread may run."""
    deferred = {node.body for node in statement.nodes if isinstance(node, ast.Lambda)}
    return set(filter(blocks_event_loop, (dotted(call.func) for call in statement.calls if call not in deferred)))


def _hopped(statement: Statement) -> set[str]:
    names = (dotted(hop.func) for node in statement.nodes if (hop := direct_call(node)))
    return {form for name in names for form in (name, name[name.rfind(".") :])}


def _used_calls(statement: Statement) -> Iterator[tuple[ast.Call, bool]]:
    """Each with whether it is awaited. A call that is handed to another may be awaited there, and is left out."""
    nodes = statement.nodes if statement.kind not in ("for", "def") else []
    handed_on = {inner for node in nodes if isinstance(node, _HANDING_ON) for inner in ast.iter_child_nodes(node)}
    awaited = {node.value: node for node in nodes if isinstance(node, ast.Await)}
    for call in statement.calls if nodes else ():
        if not (direct_call(awaited[call]) if call in awaited else call in handed_on):
            yield call, call in awaited
