"""The shape of a value, and the way in which a function is used: what their users rely on."""

import ast
from collections.abc import Hashable
from typing import NamedTuple

from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.tokens import dotted
from consistency.port.flow import is_generator, own_statements
from consistency.port.values import builtin_class, origin_of


def result_of(statement: Statement) -> ast.AST | None:
    """What it returns or yields."""
    value = statement.parts[0] if statement.kind in ("return", "call") and statement.parts else None
    return value if statement.kind == "return" else value.value if isinstance(value, ast.Yield) else None


def calling_style(function: Scope) -> tuple[bool, list[str]]:
    names = (dotted(decorator.node) for decorator in function.decorators)
    return is_generator(function), [name for name in names if name.endswith(("property", "contextmanager"))]


def shape_of(statement: Statement) -> Hashable:
    """Of what it returns, yields or assigns: a kind of container, with its length or keys, or a class."""
    return _shape(statement.parts[-1] if statement.kind == "assign" else result_of(statement))


class Entry(NamedTuple):
    container: str
    key: str  # empty unless it is a constant
    shape: Hashable


def entry_of(statement: Statement) -> Entry | None:
    """What it puts into a container."""
    match statement.node:
        case ast.Assign(targets=[ast.Subscript(value=container, slice=key)], value=value):
            return Entry(dotted(container), ast.unparse(key) * isinstance(key, ast.Constant), _shape(value))
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=container, attr="append" | "add" | "put"), args=[value])):
            return Entry(dotted(container), "", _shape(value))
    return None


def _shape(value: ast.AST | None) -> Hashable:
    if isinstance(value, ast.Tuple):
        return len(value.elts)
    if isinstance(value, ast.Dict):
        return frozenset(key.value for key in value.keys if isinstance(key, ast.Constant))
    name = origin_of(value).rpartition(".")[2]
    is_class = name[:1].isupper() or builtin_class(name[:-2]) or name in ("len()", "deque()", "defaultdict()", "iter()")
    return "generator" if isinstance(value, ast.GeneratorExp) else name if name.endswith("()") and is_class else ""


def result_shapes(function: Scope) -> set[Hashable]:
    """Empty text stands for one that does not show."""
    return {shape_of(s) for s in own_statements(function) if result_of(s) and len(s.tokens) > 1}
