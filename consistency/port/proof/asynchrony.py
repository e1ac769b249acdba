"""3. What is awaitable, or asynchronous to iterate or enter, is used that way; what is not, is not."""

import ast
from collections.abc import Iterator

from consistency.match.names import name_parts
from consistency.outline.guards import guard_helper
from consistency.outline.hops import direct_call
from consistency.outline.module import Module, Scope
from consistency.outline.statements import FunctionNode, Statement, expression_nodes
from consistency.outline.token_types import Variable
from consistency.outline.tokens import dotted
from consistency.outline.waits import WAITS, blocks_event_loop
from consistency.port.awaiting import COMMON_METHODS, CONSUMERS, habits_of
from consistency.port.flow import definition_around, own_statements, result_of
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.side import Side
from consistency.port.proof.uses import subject_of
from consistency.port.values import Values

Misuse = tuple[str, str]  # a sentence with `{}` for the name, and the name

_ANY_FLAVOUR = ("staticmethod", "classmethod", "abstractmethod", "override", "final", "contextmanager")
_ASYNC_NAMES = frozenset(("async", "aclose"))
_TAKE_A_VALUE = ("put", "sleep", "wait_for")
_ASYNC_WORDS = frozenset(("anext", "aiter", "StopAsyncIteration", "AsyncExitStack", "aclosing"))


def used_as_it_is(result: Result) -> Iterator[str]:
    for port in result.scopes:
        yield from _generators(port)
        if any(m.is_asynchronous or "asyncio" in m.top.identifiers for m in (port.source.module, result.after)):
            for ours, statement, theirs, twin, earlier in port.written:
                if found := _misuses(twin, theirs.values):
                    found -= _misuses(earlier, port.sides.before.values) if earlier else set()
                    excused = {sentence for sentence, _ in _misuses(statement, ours.values)}
                    yield from (sentence.format(name) for sentence, name in sorted(found) if sentence not in excused)
            yield from _lost_awaits(port)
            yield from _unproven_plain_uses(port)
            yield from _decorators(port)
            yield from _handed_on(port)
            yield from _put_off(port)
            yield from _mixed_tables(port)


def _unproven_plain_uses(port: Ported) -> Iterator[str]:
    """What the sibling alone awaits elsewhere is taken for async, unless a definition or a use shows it plain."""
    for ours, statement, theirs, twin, earlier in port.written:
        if found := _suspects(twin, theirs, port.before.module) - _suspects(earlier, theirs, port.before.module):
            if not _suspects(statement, ours, ours.function.module):
                yield f"the sibling uses `{min(found)}` asynchronously, and `{twin.brief}` would not"


def _suspects(statement: Statement | None, side: Side, module: Module) -> set[str]:
    found, seen = set(), habits_of(module).uses
    nodes = statement.nodes if statement else []
    parents = {child: parent for parent in nodes for child in ast.iter_child_nodes(parent)}
    awaited = {inner for node in nodes if isinstance(node, ast.Await) for inner in (node.value, direct_call(node))}
    hopped = {call.func for call in map(direct_call, nodes) if call}
    for node in (node for node in nodes if isinstance(node, ast.Name | ast.Attribute) and node not in hopped):
        name, parent = dotted(node), parents.get(node)
        owner, _, method = name.rpartition(".")
        if getattr(parent, "func", None) is not node:
            is_taken = isinstance(parent, ast.Call | ast.keyword | ast.Starred | ast.Subscript)
            is_suspect = is_taken and (seen["call", name] == {True} or seen["for", name] == {True})
        elif parent in awaited or side.values.is_async("call", name) is not None or False in seen["call", name]:
            is_suspect = False
        elif method == "closing":
            is_suspect = side.function.is_async
        else:
            is_object = owner not in ("", "self") and owner not in module.top.imports and method not in COMMON_METHODS
            answers = seen["on", owner] | seen["on", f"self.{owner}"] | seen["call", f".{method}"]
            is_suspect = is_object and True in answers and False not in seen["call", f".{method}"]
            is_suspect = is_suspect or True in seen["call", name]
        found |= {name} if is_suspect else set()
    return found


def _generators(port: Ported) -> Iterator[str]:
    was, now, ours_was, ours = (f.is_generator for f in (port.before, port.after, port.old_source, port.source))
    if now != was and ours == ours_was:
        yield f"`{port.after.name}` would {'become' if now else 'cease to be'} a generator"
    unproven = port.added if not ours else () if was else port.own
    if now and any(s.kind == "return" and len(s.tokens) > 1 for s in unproven):
        yield f"`{port.after.name}`, which is a generator in the sibling, would return a value"


def _put_off(port: Ported) -> Iterator[str]:
    """The source makes a coroutine in one place and awaits it in another. A plain call does its work at once."""
    for ours, statement, theirs, _, _ in port.written:
        awaited = (node.value for node in statement.nodes if isinstance(node, ast.Await))
        for name in (Variable(node.id) for node in awaited if isinstance(node, ast.Name)):
            if ours.is_local(name) and not theirs.function.is_async:
                yield f"`{statement.brief}` has no counterpart in a function that is not async"


def _mixed_tables(port: Ported) -> Iterator[str]:
    """Whoever takes a function from a table calls them all in one way."""
    for ours, statement, theirs, twin, _ in port.written:
        if len(_flavours_listed(twin, theirs)) > max(len(_flavours_listed(statement, ours)), 1):
            yield f"`{twin.brief}` would hold both async and plain functions"


def _flavours_listed(statement: Statement, side: Side) -> set[bool]:
    tables = (node for node in statement.nodes if isinstance(node, ast.Dict | ast.List | ast.Tuple | ast.Set))
    listed = (side.definition(subject_of(item)) for table in tables for item in ast.iter_child_nodes(table))
    return {function.is_async for function in listed if function and function.is_function}


def _handed_on(port: Ported) -> Iterator[str]:
    """It returns a coroutine for its caller to await, so that work happens after the function has ended."""
    _, ours, _, now = port.sides
    ends = _coroutine_returns(now)
    for end in ends if not _coroutine_returns(ours) else ():
        for new in port.added.values():
            is_around = new.kind in ("try", "with") and new in end.ancestors()
            if is_around or (new.kind == "return" and new not in ends):
                yield f"`{new.brief}` does not fit the sibling's `{end.brief}`, which hands on a coroutine"


def _coroutine_returns(side: Side) -> list[Statement]:
    returns = (s for s in own_statements(side.function) if isinstance(result_of(s), ast.Call))
    return [s for s in returns if side.values.is_async("call", dotted(result_of(s)).removesuffix("()"))]


def _misuses(statement: Statement, values: Values) -> set[Misuse]:
    found: set[Misuse] = set()
    node = statement.node
    in_async = isinstance(definition_around(statement).node, ast.AsyncFunctionDef)
    parents = {child: parent for parent in (node, *statement.nodes) for child in ast.iter_child_nodes(parent)}
    hopped = {call.func for call in map(direct_call, statement.nodes) if call}
    for inner in statement.nodes:
        if isinstance(inner, ast.Call | ast.Name | ast.Attribute) and (name := dotted(inner)):
            parent = parents.get(inner)
            if inner in hopped and values.is_async("call", name):
                found.add(("`{}` is async in the sibling, and would run in a thread", name))
            elif type(getattr(inner, "ctx", ast.Load())) is ast.Load:
                if isinstance(inner, ast.Call) and not isinstance(parent, ast.Await):
                    if _is_indirect(inner, statement, values):
                        found.add(("`{}` may stand for an async function in the sibling", name.removesuffix("()")))
                sentences = _misused(inner, parent, statement, values, in_async)
                found |= {(sentence, name.removesuffix("()")) for sentence in sentences}
    for name in map(dotted, node.decorator_list) if isinstance(node, FunctionNode) else ():
        if name.endswith("contextmanager") and ("async" in name) != isinstance(node, ast.AsyncFunctionDef):
            found.add(("`@{}` would not fit its function", name))
    return found


def _is_indirect(call: ast.Call, statement: Statement, values: Values) -> bool:
    """What it calls is looked up, or was put aside, by an expression that names an async function."""
    if isinstance(kind := values.kind(dotted(call.func)), Scope) and "__call__" in kind.members:
        return kind.members["__call__"].is_async
    nodes: list[ast.AST] = [call.func] if isinstance(call.func, ast.Call | ast.Subscript) else []
    names = [dotted(call.func)]
    for name in names:
        nodes += (s.parts[-1] for s in values.setters(name) if s.kind in ("assign", "parameter", "for"))
        inner = expression_nodes(nodes)
        called = {node.func for node in inner if isinstance(node, ast.Call)}
        found = {f"self.{n.value!s}" if isinstance(n, ast.Constant) else dotted(n) for n in inner if n not in called}
        names += found - {"", *names}
    awaited = (name for name in names[1:] if name.startswith("self.") and f"await {name}(" in statement.source.text)
    return any(awaited) or any(values.is_async("call", name) for name in names[1:])


def _misused(
    node: ast.expr, parent: ast.AST | None, statement: Statement, values: Values, in_async: bool
) -> Iterator[str]:
    name = dotted(node)
    if isinstance(node, ast.Call):
        is_coroutine, callee = values.is_async("call", name[:-2]), values.callee(name[:-2])
        if isinstance(parent, ast.Await):
            if is_coroutine is False:
                yield "`{}` would be awaited, and is not async in the sibling"
        elif is_coroutine:
            is_dropped = isinstance(parent, (*CONSUMERS, ast.For, ast.withitem))
            yield f"`{{}}` is async in the sibling, and would {'not be' if is_dropped else 'be passed on, not'} awaited"
        package, _, rest = callee.partition(".") if isinstance(callee, str) else ("", "", "")
        if in_async and isinstance(callee, str) and blocks_event_loop(callee):
            yield "`{}` would block the sibling's event loop"
        if package == "asyncio" and rest in WAITS and (node.keywords or len(node.args) > rest.endswith(_TAKE_A_VALUE)):
            yield "`{}` takes no timeout in asyncio"
        is_kept_for_later = rest[:1].isupper() and statement.kind == "assign" and "async def" in statement.source.text
        if not in_async and package in ("asyncio", "anyio", "trio") and not is_kept_for_later:
            yield "`{}` needs an event loop, and the sibling's function is not async"
    elif getattr(parent, "func", None) is not node and values.is_async("call", name):
        if not any(isinstance(other, ast.Await) and other.value is parent for other in statement.nodes):
            yield "`{}` is async in the sibling, and would be handed to code that does not await it"
    if isinstance(node, ast.Call) and not in_async and _ASYNC_NAMES & {*name_parts(name.rpartition(".")[2])}:
        if not isinstance(values.callee(name[:-2]), Scope):
            yield "`{}` is async by its name, and the sibling's function is not"
    if name in ("queue.Empty", "queue.Full") and in_async:
        yield "a queue of asyncio does not raise `{}`"
    if in_async and name == "StopIteration" and any("anext" in s.words for s in statement.clauses()[0].walk()):
        yield "`anext` does not raise `{}`"
    if in_async and name == "StopIteration" and statement.kind == "raise":
        yield "`{}` turns into another error in an async function"
    if in_async and values.kind(name) == "threading.local":
        yield "`{}` would be shared by all the sibling's tasks"
    if name in _ASYNC_WORDS and not in_async:
        yield "`{}` has no place in the sibling's function, which is not async"
    if isinstance(parent, ast.withitem) or dotted(parent).endswith(".enter_context()"):
        is_async = isinstance(statement.node, ast.AsyncWith) and isinstance(parent, ast.withitem)
        if values.is_async("with", name) == (not is_async):
            yield f"the sibling enters `{{}}` {'without' if is_async else 'with'} `async`"
        awaits = any(isinstance(n, ast.Await | ast.AsyncWith | ast.AsyncFor) for n in ast.walk(statement.node))
        if awaits and str(values.kind(name)).startswith("threading."):
            yield "`{}` would be held across an `await`, and block the event loop"
    elif getattr(parent, "iter", None) is node:
        is_async = isinstance(parent, ast.AsyncFor) or bool(getattr(parent, "is_async", False))
        if values.is_async("for", name) == (not is_async):
            yield f"the sibling reads `{{}}` {'without' if is_async else 'with'} `async for`"
    elif name != "self" and (
        not isinstance(parent, ast.Assign | ast.Attribute | ast.Compare)
        or (isinstance(parent, ast.Compare) and isinstance(parent.ops[-1], ast.In | ast.NotIn))
        or (isinstance(parent, ast.Assign) and isinstance(parent.targets[0], ast.Tuple))
    ):
        if getattr(parent, "func", None) is not node and values.is_async("for", name):
            yield "the sibling reads `{}` with `async for`"


def _lost_awaits(port: Ported) -> Iterator[str]:
    for ours, theirs in port.changed.items():
        before, old = port.earlier.get(theirs), port.pairing.diff.alignment.backward.get(ours)
        if before and old and _awaited(old) <= _awaited(ours):
            called = {dotted(node.func) for node in theirs.nodes if isinstance(node, ast.Call)}
            for name in sorted(_awaited(before) & called - _awaited(theirs)):
                yield f"`{name}` would no longer be awaited"


def _awaited(statement: Statement) -> set[str]:
    return {dotted(node.value).removesuffix("()") for node in statement.nodes if isinstance(node, ast.Await)}


def _decorators(port: Ported) -> Iterator[str]:
    """One that is written for plain functions sees only the coroutine, not its work or its result."""
    function = port.after
    if function.is_async == port.source.is_async:
        return
    alike = (other for other in port.before.module.functions if other.is_async == function.is_async)
    used = {_decorator_name(decorator) for other in alike for decorator in other.decorators}
    for decorator in function.decorators:
        name = _decorator_name(decorator)
        if name not in used and not name.endswith(_ANY_FLAVOUR) and not _suits(decorator, function, port):
            yield f"nothing shows that `@{name}` suits a function that is {'' if function.is_async else 'not '}async"


def _decorator_name(decorator: Statement) -> str:
    return dotted(decorator.node).removesuffix("()")


def _suits(decorator: Statement, function: Scope, port: Ported) -> bool:
    definition = port.project.callee(decorator.node, function)
    if definition is None or "iscoroutinefunction" in definition.identifiers:
        return definition is not None
    is_async = "async def" in definition.text
    return is_async == function.is_async or bool(not is_async and guard_helper(decorator, function, port.project))
