"""Sees through spellings that change nothing: a value given a name, and an import's alias."""

import ast
import copy
import re
from functools import lru_cache

from consistency.match.diff import Action, Edit
from consistency.outline.guards import is_guard, is_log
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.tokens import Tokens, dotted, tokens_of

DEPTH = 3  # of names that stand for expressions with further names
_PURE = frozenset(("abs", "bool", "callable", "float", "hasattr", "int", "isinstance", "len", "str", "type"))
_ALL_IN_PARTS = ("assign", "update", "call", "return", "if", "elif", "assert", "for", "with", "parameter", "decorator")


def changes_nothing(edit: Edit) -> bool:
    if edit.action is not Action.CHANGE or edit.in_signature:
        return False
    (old,), (new,) = edit.olds, edit.news
    return plain_tokens(old, edit.diff.old) == plain_tokens(new, edit.diff.new)


def plain_tokens(statement: Statement, scope: Scope) -> Tokens:
    if statement.kind == "raise" and _raises_what_was_caught(statement):
        return statement.tokens[:1]
    if statement.kind not in _ALL_IN_PARTS:
        return statement.tokens
    return [statement.tokens[0], *tokens_of(*(spelled_out(part, statement, scope) for part in statement.parts))]


def spelled_out(node: ast.AST, statement: Statement, scope: Scope, depth: int = DEPTH) -> ast.AST:
    """A copy of a part of `statement`, with what each name stands for in place of the name."""

    class SpellOut(ast.NodeTransformer):
        def visit_Name(self, name: ast.Name) -> ast.AST:
            if not isinstance(name.ctx, ast.Load):
                return name
            if depth and (source := _definition(name.id, statement, scope)):
                return spelled_out(source.parts[-1], source, scope, depth - 1)
            return _imported(name.id, scope) or name

    spelled: ast.AST = SpellOut().visit(copy.deepcopy(node))
    return spelled


def _raises_what_was_caught(statement: Statement) -> bool:
    handler = next((holder for holder in statement.ancestors() if holder.kind == "except"), None)
    if handler is None or statement.tokens[1:] != [*handler.writes]:
        return False
    return not any(inner.writes & handler.writes for inner in handler.walk() if inner is not handler)


def _definition(name: str, reader: Statement, scope: Scope) -> Statement | None:
    """The one assignment to a local variable or a constant, if its value surely still holds at `reader`."""
    is_local = scope.is_function and name in scope.bound
    writers = _writers(scope if is_local else scope.module.top).get(name, [])
    if len(writers) != 1 or writers[0].kind != "assign" or [*map(dotted, writers[0].parts[:-1])] != [name]:
        return None
    (writer,) = writers
    is_literal = isinstance(writer.parts[-1], ast.Constant)
    if not is_local:
        if not (is_literal and name.isupper()):
            return None
        is_rebound = name in scope.bound or re.search(rf"\bglobal\b.*\b{name}\b", scope.module.source.text)
        return None if is_rebound else writer
    if writer.line >= reader.line or writer.parent is None or writer.parent not in reader.ancestors():
        return None
    if is_literal:
        return writer
    between = writer.parent.children[writer.position + 1 : reader.position]
    is_undisturbed = reader.parent is writer.parent and all(_leaves_alone(s, writer.words) for s in between)
    is_fresh_object = isinstance(writer.parts[-1], ast.List | ast.Dict | ast.Set)  # a second `[]` is another list
    return writer if is_undisturbed and _is_pure(writer) and not is_fresh_object else None


def _leaves_alone(statement: Statement, inputs: frozenset[str]) -> bool:
    if statement.kind != "assign":
        return is_guard(statement) or is_log(statement)
    is_local = all(isinstance(target, ast.Name) for target in statement.parts[:-1])
    return is_local and not statement.writes & inputs and _is_pure(statement)


def _is_pure(statement: Statement) -> bool:
    return all(dotted(node.func) in _PURE for node in statement.nodes if isinstance(node, ast.Call))


@lru_cache(maxsize=16)
def _writers(scope: Scope) -> dict[str, list[Statement]]:
    found: dict[str, list[Statement]] = {}
    for statement in (*scope.parameters, *scope.statements):
        for name in statement.writes:
            found.setdefault(name, []).append(statement)
    return found


def _imported(name: str, scope: Scope) -> ast.expr | None:
    imported = scope.imports.get(name) or (name not in scope.bound and scope.module.top.imports.get(name))
    if not imported or not (imported.name or imported.alias.asname):
        return None
    package = scope.module.path.removeprefix("src/").split("/")[: -imported.level] if imported.level else []
    first, *rest = filter(None, (*package, *imported.module.split("."), imported.name))
    node: ast.expr = ast.Name(first, ast.Load())
    for part in rest:
        node = ast.Attribute(node, part, ast.Load())
    return node
