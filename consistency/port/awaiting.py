"""Whether the sibling would await a call, enter a context with `async with`, or loop with `async for`."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

from consistency.errors import UnreadableError
from consistency.match.pairing import Pairing
from consistency.outline.module import Module, Scope
from consistency.outline.token_types import Attribute, OwnAttribute, Variable
from consistency.outline.tokens import SYNC_TWINS, dotted
from consistency.port.flow import is_generator

# `x.get()` says nothing about `y.get()`.
_COMMON_METHODS = frozenset(name for kind in (dict, list, set, str, bytes) for name in dir(kind))
_AWAITED_TWINS = frozenset(("asyncio.sleep", SYNC_TWINS["asyncio.sleep"]))

Use = tuple[str, str]  # "call", "with" or "for", and the dotted name


class Awaiting:
    def __init__(self, pairing: Pairing, brought: Mapping[tuple[Scope | None, str], bool]) -> None:
        self._pairing = pairing
        self._brought = brought  # whether the helpers that ports bring are async

    def is_async(self, kind: str, node: ast.expr, in_source: bool | None) -> bool:
        """`in_source` is what the source does, or None if its function cannot await at all."""
        name = self._translated(node.func if kind == "call" and isinstance(node, ast.Call) else node)
        if kind == "call":
            if name in _AWAITED_TWINS:
                return True
            if (known := self.resolves_to_coroutine(node)) is not None:
                return known
        uses = _uses_by_name(self._pairing.target.module)
        if len(seen := uses.get((kind, name), set())) == 1:
            return True in seen
        if in_source is not None:
            return in_source
        owner, _, method = name.rpartition(".")
        if owner and method not in _COMMON_METHODS and len(seen := uses.get((kind, f".{method}"), set())) == 1:
            return True in seen
        if kind == "call" and owner and method not in _COMMON_METHODS and len(seen := self._definitions(method)) == 1:
            return True in seen
        return kind == "call" and owner != "self" and uses.get(("on", owner)) == {True}

    def resolves_to_coroutine(self, node: ast.expr) -> bool | None:
        if not isinstance(node, ast.Call):
            return None
        pairing, name = self._pairing, self._translated(node.func)
        if "." in name.removeprefix("self.") or not name:
            return None
        project, cls = pairing.siblings.project, pairing.target_class
        is_method = name.startswith("self.")
        if (brought := self._brought.get((cls if is_method else None, name))) is not None:
            return brought
        callee = (
            cls and project.method(cls, name.removeprefix("self."))
            if is_method
            else project.resolve(name, pairing.target)
        )
        return None if callee is None else callee.is_async and not is_generator(callee)

    def _definitions(self, method: str) -> set[bool]:
        """Whether the methods of that name are async, in the sibling's file and the files that it imports."""
        module, project = self._pairing.target.module, self._pairing.siblings.project
        places = (
            project.locate(name, imported.level, module.path)
            for imported in module.top.imports.values()
            for name in (imported.module, f"{imported.module}.{imported.name}")
        )
        definition = re.compile(rf"(?m)^[ \t]+(async )?def {re.escape(method)}\(".encode())
        found: set[bool] = set()
        for path in filter(project.tree.is_regular, {module.path, *filter(None, places)}):
            with suppress(UnreadableError):
                found.update(map(bool, definition.findall(project.tree.read(path))))
        return found

    def _translated(self, node: ast.expr) -> str:
        translate = self._pairing.translate
        match node:
            case ast.Name():
                return translate(Variable(node.id))
            case ast.Attribute(value=ast.Name(id="self")):
                return translate(OwnAttribute.of(node.attr))
            case ast.Attribute():
                return self._translated(node.value) + translate(Attribute.of(node.attr))
            case ast.Call():
                return f"{self._translated(node.func)}()"
            case ast.Await():
                return self._translated(node.value)
        return dotted(node)


@lru_cache(maxsize=4)
def _uses_by_name(module: Module) -> dict[Use, set[bool]]:
    found: dict[Use, set[bool]] = defaultdict(set)
    for function in module.functions:
        for kind, name, is_async in _uses_in(function) if function.is_async else ():
            owner, _, method = name.rpartition(".")
            for use in ((kind, name), (kind, f".{method}"), ("on" if kind == "call" else "", owner)):
                found[use].add(is_async)
    return found


def _uses_in(function: Scope) -> Iterator[tuple[str, str, bool]]:
    """Only calls whose result is used on the spot: one that is passed on may be awaited elsewhere."""
    for node in ast.walk(function.node):
        match node:
            case ast.Await(value=ast.Call(func=callee)):
                yield "call", dotted(callee), True
            case ast.Expr(value=ast.Call(func=callee)) | ast.Assign(value=ast.Call(func=callee)):
                yield "call", dotted(callee), False
            case ast.Return(value=ast.Call(func=callee)) | ast.If(test=ast.Call(func=callee)):
                yield "call", dotted(callee), False
            case ast.With() | ast.AsyncWith():
                yield from (("with", dotted(i.context_expr), isinstance(node, ast.AsyncWith)) for i in node.items)
            case ast.For() | ast.AsyncFor():
                yield "for", dotted(node.iter), isinstance(node, ast.AsyncFor)
            case ast.comprehension():
                yield "for", dotted(node.iter), bool(node.is_async)
