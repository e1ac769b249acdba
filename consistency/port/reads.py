"""The names that a piece of code reads from outside itself."""

import ast
from collections.abc import Callable, Iterator
from typing import NamedTuple

from consistency.outline.statements import Statement, inner_variables
from consistency.outline.token_types import Attribute, Keyword, OwnAttribute, Token, Variable
from consistency.outline.tokens import dotted


class Read(NamedTuple):
    name: Token  # a variable, or an attribute of `self`
    path: str = ""  # with the attributes that are taken from it
    in_annotation: bool = False


def reads(roots: list[ast.AST], stands_for: Callable[[ast.AST], list[ast.AST] | None]) -> Iterator[Read]:
    inner = inner_variables(node for root in roots for node in ast.walk(root))
    pending = [(root, "", False) for root in reversed(roots)]
    while pending:
        node, path, in_annotation = pending.pop()
        if (others := stands_for(node)) is not None:
            pending += [(other, "", in_annotation) for other in others]
        elif isinstance(node, ast.Attribute):
            if dotted(node.value) != "self":
                pending.append((node.value, path or dotted(node), in_annotation))
                continue
            if isinstance(node.ctx, ast.Load):
                yield Read(OwnAttribute.of(node.attr))
            yield Read(Variable("self"))
        elif isinstance(node, ast.Name):
            if not isinstance(node.ctx, ast.Store) and node.id not in inner:
                yield Read(Variable(node.id), path, in_annotation)
        else:
            if isinstance(node, ast.AugAssign) and (target := token_of(node.target)) and target.is_own_attribute:
                yield Read(target)
            annotation = getattr(node, "annotation", None)
            children = reversed(list(ast.iter_child_nodes(node)))
            pending += [(child, "", in_annotation or child is annotation) for child in children]


def token_of(node: ast.AST) -> Token | None:
    """The name that a node spells, in its role."""
    match node:
        case ast.Name(id=name) | ast.arg(arg=name):
            return Variable(name)
        case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
            return Variable(name)
        case ast.keyword(arg=str(name)):
            return Keyword.of(name)
        case ast.Attribute():
            return (OwnAttribute if dotted(node.value) == "self" else Attribute).of(node.attr)
    return None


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
