"""Looks for harm that a port would do. Only faults that the file did not have before count."""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from consistency.outline.module import Module, Scope
from consistency.outline.project import base_names
from consistency.outline.statements import EXITS, FunctionNode, inner_variables
from consistency.outline.token_types import OwnAttribute
from consistency.outline.tokens import dotted
from consistency.port.reads import defines


def harm(before: Module, after: Module, scopes: Iterable[Scope], across_functions: bool) -> str | None:
    """A clause that completes "after the port, …". `scopes` are those of `before` that were edited."""
    found: set[str] = set()
    for scope in scopes:
        if (edited := after.scope_named_like(scope)) and (faults := _own_faults(edited)):
            found |= faults - _own_faults(scope)
    if lost := before.top.bound - after.top.bound:
        for node in ast.walk(after.tree):
            if isinstance(node, ast.Name) and node.id in lost and node.id not in after.scope_at(node.lineno).bound:
                found.add(f"`{node.id}` would be undefined")
    if across_functions:
        found.update(fault for cls in before.classes for fault in _lost_attributes(cls, after))
        if wrong := {fault for function in after.functions for fault in _wrong_calls(function)}:
            found |= wrong - {fault for function in before.functions for fault in _wrong_calls(function)}
    return min(found, default=None)


def _own_faults(scope: Scope) -> set[str]:
    return {*_undefined_names(scope), *_unreachable(scope), *_read_too_early(scope), *_unsettable(scope)}


def _undefined_names(scope: Scope) -> Iterator[str]:
    known = scope.module.top.bound | {parameter.name for parameter in scope.parameters}
    bound = set(known if scope.is_function else known | scope.bound)
    if scope.is_function:
        declared = {word for s in scope.statements if s.kind in ("global", "nonlocal") for word in s.words}
        bound -= scope.bound - declared - {parameter.name for parameter in scope.parameters}
    for statement in (*scope.decorators, *scope.parameters, *scope.all_statements):
        deferred = any(
            holder.kind in ("for", "while", "def") and holder is not scope.statement and holder.line > scope.line
            for holder in statement.ancestors()
        )
        inner = inner_variables(statement.nodes)
        inner.update(dotted(n.target) for n in statement.nodes if isinstance(n, ast.NamedExpr))
        for node in statement.nodes:
            is_read = isinstance(node, ast.Name) and (not isinstance(node.ctx, ast.Store) or statement.kind == "update")
            if not is_read or (name := dotted(node)) in bound or name in inner or hasattr(builtins, name):
                continue
            if not (name in scope.bound and (deferred or statement.kind == "with")):
                yield f"`{name}` would be undefined in `{scope.symbol or scope.module.path}`"
        bound |= statement.writes


def _unreachable(scope: Scope) -> Iterator[str]:
    for statement in scope.statements:
        if statement.position and statement.parent and statement.parent.children[statement.position - 1].kind in EXITS:
            yield f"`{statement.brief}` would never run"


def _read_too_early(scope: Scope) -> Iterator[str]:
    """Decorators, defaults and the bodies of classes and modules run while the file is still being read."""
    statements = (*scope.decorators, *scope.parameters) if scope.is_function else scope.statements
    first_lines = _first_lines(scope.module)
    cls = scope if scope.is_class else scope.owner
    local = cls.bound if cls else frozenset()
    for statement in statements:
        if not any(isinstance(node, ast.Lambda) for node in statement.nodes):
            names = {n.id for n in statement.nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
            in_annotation = getattr(statement.node, "annotation", None)
            names -= {dotted(node) for node in ast.walk(in_annotation)} if in_annotation else set()
            for name in names - local - inner_variables(statement.nodes):
                if first_lines.get(name, 0) > statement.line and not hasattr(builtins, name):
                    yield f"`{name}` would be read before the file defines it"


@lru_cache(maxsize=2)
def _first_lines(module: Module) -> dict[str, int]:
    return {
        name: statement.line for statement in reversed(module.top.statement.children) for name in defines(statement)
    }


def _unsettable(scope: Scope) -> Iterator[str]:
    if (cls := scope.owner) is None:
        return
    slots = next((s.text for s in cls.statements if "__slots__" in s.writes and not base_names(cls)), "__dict__")
    for name in (name for name in scope.bound if name.is_own_attribute):
        if name.name in cls.members and f"{name.name}#setter" not in cls.members:
            yield f"`{name}` would overwrite the sibling's method of that name"
        elif not re.search(rf"\b(__dict__|{re.escape(name.name)})\b", slots) and name.name not in cls.members:
            yield f"`{name}` would be missing from `__slots__`"


def _lost_attributes(cls: Scope, after: Module) -> Iterator[str]:
    if (edited := after.scope_named_like(cls)) and edited.text != cls.text:
        had, has = ({name for method in c.members.values() for name in method.bound} for c in (cls, edited))
        had |= set(map(OwnAttribute.of, cls.members))
        for name in had - has:
            is_used = name.is_own_attribute and edited.has_attribute(name.name) and name.name not in edited.bound
            if is_used and any(name in method.words for method in edited.members.values()):
                yield f"`{name}` would be read but never set"


def _wrong_calls(function: Scope) -> Iterator[str]:
    for statement in function.statements:
        for node in statement.nodes:
            if isinstance(node, ast.Call):
                owner, _, name = dotted(node.func).rpartition(".")
                holder = function.owner if owner == "self" else None if owner else function.module.top
                callee = holder and holder.members.get(name)
                if callee and callee.is_class and not base_names(callee):
                    callee = callee.members.get("__init__")
                if callee and isinstance(callee.node, FunctionNode) and not _accepts(callee, node):
                    yield f"the call of `{name}` in `{function.symbol}` would not fit its parameters"


def _accepts(callee: Scope, call: ast.Call) -> bool:
    is_static = any(dotted(decorator.node) == "staticmethod" for decorator in callee.decorators)
    parameters = callee.parameters[bool(callee.owner) and not is_static :]
    stars = {parameter.stars for parameter in parameters}
    named = [parameter for parameter in parameters if not parameter.stars]
    positional = [parameter.name for parameter in named if not parameter.is_keyword_only]
    keywords = {keyword.arg for keyword in call.keywords}
    if "**" not in stars and keywords - {None, *(parameter.name for parameter in named)}:
        return False
    if None in keywords or any(isinstance(argument, ast.Starred) for argument in call.args):
        return True
    given = set(positional[: len(call.args)])
    complete = all(parameter.default or parameter.name in given | keywords for parameter in named)
    return complete and not given & keywords and ("*" in stars or len(call.args) <= len(positional))
