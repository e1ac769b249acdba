"""The names that a piece of code reads from outside itself."""

import ast
from collections.abc import Callable, Iterator
from typing import NamedTuple

from consistency.outline.statements import Statement, inner_variables
from consistency.outline.tokens import dotted


class Read(NamedTuple):
    name: str  # a variable, or `self.NAME`
    path: str = ""  # with the attributes that are taken from it
    in_annotation: bool = False


def reads(roots: list[ast.AST], is_replaced: Callable[[ast.Attribute], bool]) -> Iterator[Read]:
    inner = inner_variables(node for root in roots for node in ast.walk(root))
    pending = [(root, "", False) for root in reversed(roots)]
    while pending:
        node, path, in_annotation = pending.pop()
        if isinstance(node, ast.Attribute):
            if is_replaced(node):
                continue
            if dotted(node.value) != "self":
                pending.append((node.value, path or dotted(node), in_annotation))
                continue
            if isinstance(node.ctx, ast.Load):
                yield Read(dotted(node))
            yield Read("self")
        elif isinstance(node, ast.Name):
            if not isinstance(node.ctx, ast.Store) and node.id not in inner:
                yield Read(node.id, path, in_annotation)
        else:
            if isinstance(node, ast.AugAssign) and dotted(node.target).startswith("self."):
                yield Read(".".join(dotted(node.target).split(".")[:2]).partition("[")[0])
            annotation = getattr(node, "annotation", None)
            children = reversed(list(ast.iter_child_nodes(node)))
            pending += [(child, "", in_annotation or child is annotation) for child in children]


def everything_in(statement: Statement) -> list[ast.AST]:
    """The header's syntax with its annotations, which `parts` leaves out."""
    node = statement.node
    if isinstance(node, ast.AnnAssign | ast.AugAssign):
        return [node]
    returns = getattr(node, "returns", None)
    return [*statement.parts, *([ast.arg("return", returns)] if returns else [])]


def defines(statement: Statement) -> set[str]:
    """The names that a statement of a module or class binds there."""
    if statement.kind in ("def", "class"):
        return {getattr(statement.node, "name", "")}
    return {*statement.assigned, *(name for child in statement.children for name in defines(child))}
