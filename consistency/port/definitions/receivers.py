"""What a drafted twin does with objects of the sibling's own classes, where no name shows the method that runs."""

import ast
from collections.abc import Iterator

from consistency.outline.module import Scope
from consistency.outline.project import Project
from consistency.outline.tokens import dotted
from consistency.port.text import DeclineError


def require_known_receivers(ours: Scope, twin: Scope, project: Project) -> None:
    if not any(scope.is_async for scope in (ours.owner or ours.module.top).walk()):
        for call in _may_be_coroutines(twin, project):
            raise DeclineError(f"nothing shows whether `{ast.unparse(call.func)}` must be awaited")


def _may_be_coroutines(twin: Scope, project: Project) -> Iterator[ast.Call]:
    """In `other.get(key)`, the argument may be of the sibling's own class, where `get` is async."""
    classes = [twin.owner] if twin.owner else twin.module.classes
    names = {m.name for cls in classes for base in project.lineage(cls) for m in base.members.values() if m.is_async}
    nodes = list(ast.walk(twin.node))
    unknown = {str(p.name) for p in twin.parameters if not (p.stars or p.node.annotation)} - {"self", "cls"}
    loops = [node for node in nodes if isinstance(node, ast.For | ast.comprehension)]
    unknown |= {dotted(loop.target) for loop in loops if dotted(loop.iter) in unknown}
    awaited = {node.value for node in nodes if isinstance(node, ast.Await)}
    for call in (node for node in nodes if isinstance(node, ast.Call) and node not in awaited):
        match call.func:
            case ast.Attribute(value=receiver, attr=name) if name in names:
                if (text := ast.unparse(receiver)) in unknown or text.startswith("type(self)"):
                    yield call
            case ast.Call(func=ast.Name("getattr"), args=[ast.Name("self"), *_]) if names:
                yield call
