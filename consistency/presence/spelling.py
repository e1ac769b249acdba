"""Sees through spellings that change nothing: a value given a name, a loop's variable, an import's alias."""

import ast
import copy
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import count
from string import Formatter

from consistency.match.sequences import grouped
from consistency.outline.effects import is_pure
from consistency.outline.guards import is_guard, is_log
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.token_types import Structure
from consistency.outline.tokens import dotted

DEPTH = 3  # of names that stand for expressions with further names
NEARBY = 4  # statements over which a name is trusted to keep its value
CAUGHT = ast.Name(Structure.of("caught"), ast.Load())  # stands for a handler's variable


def substituted(node: ast.AST, value_of: Callable[[str], ast.AST | None]) -> ast.AST:
    """With the values in place of the names that have one. What does not change is shared, not copied."""
    if isinstance(node, ast.Name):
        return (isinstance(node.ctx, ast.Load) and value_of(node.id)) or node
    result = node
    for field in () if isinstance(node, ast.Constant) else node._fields:
        old = getattr(node, field, None)
        if isinstance(old, list):
            new: object = [substituted(item, value_of) if isinstance(item, ast.AST) else item for item in old]
        else:
            new = substituted(old, value_of) if isinstance(old, ast.AST) else old
        if new != old:
            result = copy.copy(node) if result is node else result
            setattr(result, field, new)
    return _usual_form(result)


def _usual_form(node: ast.AST) -> ast.AST:
    match node:
        case ast.NamedExpr(value=value):
            return value
        case ast.Call(func=ast.Name(id="dict"), args=[], keywords=items) if all(item.arg for item in items):
            return ast.Dict([ast.Constant(item.arg) for item in items], [item.value for item in items])
        case ast.Call(func=ast.Attribute(attr="get") as method, args=[key, ast.Constant(value=None)], keywords=[]):
            return ast.Call(method, [key], [])
        case ast.Call(func=ast.Name(id="super") as name, args=[_, ast.Name(id="self")]):
            return ast.Call(name, [], [])
        case ast.Call(func=ast.Attribute(value=ast.Constant(value=str(template)), attr="format")):
            values = {str(n): value for n, value in enumerate(node.args)} | {k.arg: k.value for k in node.keywords}
            return _interpolated(template, values) or node
        case ast.BinOp(left=ast.Constant(value=str(template)), op=ast.Mod()) if not re.search("[{}]|%[^s]", template):
            values = {str(n): value for n, value in enumerate(getattr(node.right, "elts", [node.right]))}
            return _interpolated(template.replace("%s", "{}"), values) or node
        case ast.Call(func=ast.Name(id="range") as name, args=[ast.Constant(value=0), stop]):
            return ast.Call(name, [stop], [])
        case ast.BoolOp(op=ast.Or(), values=[ast.BoolOp(op=ast.And(), values=[test, ast.Constant() as one]), other]):
            return _usual_form(ast.IfExp(test, one, other)) if one.value else node
        case ast.IfExp(test=ast.UnaryOp(op=ast.Not(), operand=test)):
            return ast.IfExp(test, node.orelse, node.body)
        case ast.IfExp(test=ast.Compare(left=left, ops=[ast.IsNot()], comparators=right)):
            return ast.IfExp(ast.Compare(left, [ast.Is()], right), node.orelse, node.body)
    return node


def _interpolated(template: str, values: Mapping[str | None, ast.expr]) -> ast.JoinedStr | None:
    """As an f-string; None if the template is faulty, or a field is more than a name or a number."""
    parts: list[ast.expr] = []
    numbers = map(str, count())
    try:
        for text, field, layout, conversion in Formatter().parse(template):
            parts.append(ast.Constant(text))
            if field is not None:
                spec = ast.JoinedStr([ast.Constant(layout)]) if layout else None
                value = values[field or next(numbers)]
                parts.append(ast.FormattedValue(value, ord(conversion) if conversion else -1, spec))
    except (ValueError, KeyError):
        return None
    return ast.JoinedStr(parts)


def spelled_out(node: ast.AST, statement: Statement, scope: Scope, depth: int = DEPTH) -> ast.AST:
    """A part of `statement`, with what each name stands for in place of the name."""

    def value_of(name: str) -> ast.AST | None:
        if depth and (source := _definition(name, statement, scope)):
            return spelled_out(source.parts[-1], source, scope, depth - 1)
        if name in scope.bound and name not in scope.imports:
            return _bound_by_block(name, statement, scope, depth) if depth else None
        return _imported(name, scope)

    return substituted(node, value_of)


def _bound_by_block(name: str, reader: Statement, scope: Scope, depth: int) -> ast.AST | None:
    """A loop's variable is known by what it runs through, and a handler's is the error."""
    holder = next((s for s in reader.ancestors() if s.kind in ("for", "except") and name in s.assigned), None)
    if holder is None or any(s is not holder and holder in s.ancestors() for s in _writers(scope)[name]):
        return None
    if holder.kind == "except":
        return CAUGHT
    targets = [node.id for node in ast.walk(holder.parts[0]) if isinstance(node, ast.Name)]
    position = targets.index(name) if name in targets else 0
    rows = spelled_out(holder.parts[1], holder, scope, depth - 1)
    return ast.Subscript(rows, ast.Name(Structure.of(f"each{position}"), ast.Load()), ast.Load())  # type: ignore[arg-type]


def _definition(name: str, reader: Statement, scope: Scope) -> Statement | None:
    """The one assignment to a local variable or a constant, if its value surely still holds at `reader`."""
    is_local = scope.is_function and name in scope.bound
    if not (is_local or name.isupper()):
        return None
    writers = _writers(scope if is_local else scope.module.top).get(name, [])
    if len(writers) != 1 or writers[0].kind != "assign" or [*map(dotted, writers[0].parts[:-1])] != [name]:
        return None
    (writer,) = writers
    is_literal = isinstance(writer.parts[-1], ast.Constant)
    if not is_local:
        is_rebound = name in scope.bound or name in _declared_global(scope.module.top)
        return writer if is_literal and not is_rebound else None
    if writer.line >= reader.line or writer.parent is None or writer.parent not in reader.ancestors():
        return None
    if is_literal or _is_alias(writer, scope):
        return writer
    if reader.parent is not writer.parent or reader.position - writer.position > NEARBY:
        return None
    between = writer.after(reader.position - writer.position - 1)
    is_undisturbed = all(_leaves_alone(statement, writer) for statement in between)
    is_fresh_object = isinstance(writer.parts[-1], ast.List | ast.Dict | ast.Set)  # a second `[]` is another list
    return writer if is_undisturbed and is_pure(writer) and not is_fresh_object else None


def _is_alias(writer: Statement, function: Scope) -> bool:
    """`store = self.store`, where only the constructor or a property gives `self.store` its value."""
    value, cls = writer.tokens[-1], function.owner
    if len(writer.tokens) != 3 or not value.is_own_attribute or cls is None:
        return False
    users = (method for method in cls.members.values() if method.has_attribute(value.name))
    return not any(value in method.bound for method in users if method.name != "__init__")


def _leaves_alone(statement: Statement, writer: Statement) -> bool:
    if statement.kind != "assign":
        return is_guard(statement) or is_log(statement)
    is_local = all(isinstance(target, ast.Name) for target in statement.parts[:-1])
    return is_local and not statement.writes & writer.words and is_pure(statement)


@lru_cache(maxsize=64)
def _writers(scope: Scope) -> dict[str, list[Statement]]:
    return grouped((name, s) for s in (*scope.parameters, *scope.all_statements) for name in s.assigned)


@lru_cache(maxsize=16)
def _declared_global(top: Scope) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", " ".join(re.findall(r"\bglobal [\w, ]+", top.module.source.text))))


def _imported(name: str, scope: Scope) -> ast.expr | None:
    imported = scope.imports.get(name) or scope.module.top.imports.get(name)
    if not imported or not (imported.name or imported.alias.asname):
        return None
    package = scope.module.path.removeprefix("src/").split("/")[: -imported.level] if imported.level else []
    first, *rest = filter(None, (*package, *imported.module.split("."), imported.name))
    node: ast.expr = ast.Name(first, ast.Load())
    for part in rest:
        node = ast.Attribute(node, part, ast.Load())
    return node
