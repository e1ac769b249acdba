"""Recognises guards and flags."""

import ast
import re

from consistency.outline.module import Scope
from consistency.outline.project import Project, base_names
from consistency.outline.statements import INERT, Statement
from consistency.outline.token_types import Token
from consistency.outline.tokens import dotted, is_log_call, tokens_of

_SETTINGS = re.compile(r"(?i)(^|[._])(cfg|conf|config|settings|flags|environ|env)(\[\]|\.get\(\))*$")


def is_guard(statement: Statement) -> bool:
    """An `assert`, or a branch that ends in an error or does nothing but leave early."""
    if statement.kind == "assert":
        return True
    if statement.kind not in ("if", "elif", "else"):
        return False
    body = work_in(statement)
    if not body:
        return False
    if body[-1].kind == "raise" or (body[-1].kind == "call" and dotted(body[-1].parts[0]) == "sys.exit()"):
        return all(child.kind in ("assign", "call") for child in body[:-1])
    if len(body) == 1 and _is_bare_exit(body[0]):
        return len(statement.clauses()) == 1
    return all(map(is_guard, body))


def work_in(header: Statement) -> list[Statement]:
    """The statements of its block that do more than log."""
    return [child for child in header.children if child.kind not in INERT and not is_log(child)]


def can_raise(statement: Statement) -> bool:
    """Whether it is, or holds, a `raise` or an `assert`."""
    return any(inner.kind in ("raise", "assert") for inner in statement.walk())


def guard_helper(
    statement: Statement, scope: Scope, project: Project, instance_of: Scope | None = None, depth: int = 1
) -> Scope | None:
    """The function that this call or decorator runs, if all it does is to guard."""
    node = statement.node.value if isinstance(statement.node, ast.Expr) else statement.node
    node = node.value if isinstance(node, ast.Await) else node
    if statement.kind != "decorator" and not (statement.kind == "call" and isinstance(node, ast.Call)):
        return None
    helper = project.callee(node, scope, instance_of)
    if helper is None:
        return None
    body = helper.statement
    while statement.kind == "decorator" and (inner := [child for child in body.children if child.kind == "def"]):
        body = inner[0]
    steps = work_in(body)
    if statement.kind == "decorator":
        steps = steps[:-1]  # the call of the wrapped function
    own = [step for step in steps if is_guard(step) or _binds_local(step)]
    calls = [step for step in steps if step not in own]
    if calls and not (depth and all(guard_helper(call, helper, project, instance_of, depth - 1) for call in calls)):
        return None
    return helper if calls or any(map(can_raise, own)) else None


def flag_written(statement: Statement) -> Token | None:
    """`self.NAME`, if the statement sets it to a truth value or to a named state."""
    node = statement.node
    if statement.kind != "assign" or not isinstance(node, ast.Assign | ast.AnnAssign) or not is_state(node.value):
        return None
    return next((name for name in sorted(statement.writes) if name.is_own_attribute), None)


def is_state(value: ast.expr | None) -> bool:
    match value:
        case ast.Constant(value=bool()):
            return True
        case ast.Attribute():
            return value.attr.isupper()
        case ast.IfExp():
            return is_state(value.body) and is_state(value.orelse)
    return False


def settings_read(statement: Statement) -> set[str]:
    """Each read of a configuration key or environment variable, with its default, in normal form."""
    reads = set()
    for node in statement.nodes:
        match node:
            case ast.Subscript(slice=ast.Constant(value=str()), ctx=ast.Load()) if _holds_settings(node.value):
                reads.add(" ".join(tokens_of(node.slice)))
            case ast.Call(func=ast.Attribute(attr="get" | "getenv" as method, value=holder), args=[_, *_]):
                if method == "getenv" or _holds_settings(holder):
                    reads.add(" ".join(tokens_of(*node.args, *(keyword.value for keyword in node.keywords))))
            case ast.Call(func=ast.Name(id="getattr"), args=[holder, *rest]) if _holds_settings(holder):
                reads.add(" ".join(tokens_of(*rest)))
            case ast.Attribute(value=holder) if statement.kind in ("if", "elif") and _holds_settings(holder):
                if node.attr != "get":
                    reads.add(node.attr)
    return reads


def is_enum(scope: Scope) -> bool:
    return any(name.endswith(("Enum", "Flag")) for name in base_names(scope))


def _holds_settings(node: ast.expr) -> bool:
    return bool(_SETTINGS.search(dotted(node)))


def is_log(statement: Statement) -> bool:
    return isinstance(statement.node, ast.Expr) and is_log_call(statement.node.value)


def _binds_local(statement: Statement) -> bool:
    return isinstance(statement.node, ast.Assign) and all(isinstance(t, ast.Name) for t in statement.node.targets)


def _is_bare_exit(statement: Statement) -> bool:
    """Leaves without doing the function's work: `return compute()` is a branch, not a guard."""
    if statement.kind == "return":
        return not any(call.args or call.keywords for call in statement.calls)
    return statement.kind in ("continue", "break")
