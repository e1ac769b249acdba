"""Thread hops: the ways in which asynchronous code makes a blocking call, such as `await asyncio.to_thread(f, x)`."""

import ast

# How many arguments each takes before the function. `run_sync` is of anyio's and trio's `to_thread`.
_RUNNERS = {"to_thread": 0, "run_in_threadpool": 0, "run_in_executor": 1, "run_sync": 0}
_WRAPPERS = ("sync_to_async", "database_sync_to_async", "asyncify")


def direct_call(node: ast.AST | None) -> ast.Call | None:
    """The call that an awaited hop makes. It has the hop's position, and its parts are the hop's own nodes."""
    if not (isinstance(node, ast.Await) and isinstance(hop := node.value, ast.Call)):
        return None
    if isinstance(hop.func, ast.Call) and _last_name(hop.func.func) in _WRAPPERS and hop.func.args:
        return _call(hop, hop.func.args[0], hop.args, hop.keywords)
    name = _last_name(hop.func)
    if name not in _RUNNERS or (name == "run_sync" and _last_name(getattr(hop.func, "value", None)) != "to_thread"):
        return None
    arguments = hop.args[_RUNNERS[name] :]
    if not arguments or isinstance(arguments[0], ast.Starred):
        return None
    return _call(hop, arguments[0], arguments[1:], [] if name == "run_sync" else hop.keywords)  # those are its own


def _call(hop: ast.Call, function: ast.expr, arguments: list[ast.expr], keywords: list[ast.keyword]) -> ast.Call:
    match function:
        case ast.Call(func=maker, args=[inner, *bound]) if _last_name(maker) == "partial":
            return _call(hop, inner, [*bound, *arguments], [*function.keywords, *keywords])
        case ast.Lambda(body=ast.Call() as call) if not (arguments or keywords):
            return call
    return ast.copy_location(ast.Call(function, arguments, keywords), hop)


def _last_name(node: ast.AST | None) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""
