"""What a dotted name holds, as far as assignments, annotations and definitions in the repository show."""

import ast
import builtins
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Literal

from consistency.outline.guards import is_enum
from consistency.outline.module import Module, Scope
from consistency.outline.project import Project, base_names
from consistency.outline.statements import Statement
from consistency.outline.tokens import CALL, dotted
from consistency.outline.waits import LOCKS, QUEUES, WAITS
from consistency.port.text import parsed

Use = Literal["call", "with", "for"]
Known = Scope | str | None  # a definition in the repository, or the full name of one outside it

MAX_STEPS = 6  # from a name to its value, which may be another name
_ENTERED = ".__enter__()"
_DISPLAYS = {
    ast.List: "list",
    ast.ListComp: "list",
    ast.Set: "set",
    ast.SetComp: "set",
    ast.Dict: "dict",
    ast.DictComp: "dict",
    ast.Tuple: "tuple",
    ast.JoinedStr: "str",
}
_PROTOCOLS = {"with": ("__aenter__", "__enter__"), "for": ("__aiter__", "__iter__")}


class Values:
    """In one function, with names as `dotted` gives them. `elsewhere` knows the origin of one that is to come."""

    def __init__(
        self, project: Project, scope: Scope, cls: Scope | None, elsewhere: Callable[[str], str | None] | None = None
    ) -> None:
        self._project = project
        self._scope = scope
        self._cls = cls
        self._elsewhere = elsewhere

    def kind(self, name: str, steps: int = MAX_STEPS) -> Known:
        """The class of its value."""
        if name == "self":
            return self._cls
        if name.endswith(_ENTERED):
            manager = name.removesuffix(_ENTERED)
            maker = self.callee(manager[:-2], steps) if manager.endswith("()") else None
            yields_self = isinstance(maker, Scope) and maker.is_function and "yield self\n" in maker.text
            return self.kind(manager.rpartition(".")[0] if yields_self else manager, steps)
        if not name.endswith("()"):
            origin = self._origin(name) if steps else None
            return origin and origin[1].kind(origin[0], steps - 1)
        maker = self.callee(name[:-2], steps)
        if isinstance(maker, Scope) and maker.is_function:
            returned = _annotated(getattr(maker.node, "returns", None)) or _made_by(maker) if steps else ""
            return Values(self._project, maker, maker.owner).kind(returned, steps - 1) if returned else None
        is_class = not isinstance(maker, str) or maker.rpartition(".")[2][:1].isupper() or builtin_class(maker)
        return maker if is_class or maker == "threading.local" else None

    def callee(self, name: str, steps: int = MAX_STEPS) -> Known:
        owner, _, member = name.rpartition(".")
        first = name.partition(".")[0]
        if isinstance(kind := self.kind(owner, steps) if owner else None, Scope):
            return self._project.method(kind, member)
        if kind:
            return f"{kind}.{member}"
        is_variable = self._scope.is_function and first in self._scope.bound and first not in self._scope.imports
        if is_variable or first == "self" or (not first.isidentifier() and first != "super()"):
            return None
        return self._project.resolve(name, self._scope) or full_name(name, self._scope.module)

    def is_async(self, use: Use, name: str, steps: int = MAX_STEPS) -> bool | None:
        """For a call, `name` is what is called. None if the repository does not show it."""
        if use == "call":
            return self._is_coroutine(self.callee(name), MAX_STEPS)
        if not name.endswith("()") and (origin := self._origin(name)) and origin[0].endswith("()"):
            return origin[1].is_async(use, origin[0], steps)
        maker = self.callee(name[:-2]) if name.endswith("()") else None
        if isinstance(maker, Scope) and maker.is_function and (own_use := use_of(maker)) != "call":
            return maker.is_async and own_use == use
        if isinstance(maker, Scope) and maker.is_function and steps and (made := _made_by(maker)).endswith("()"):
            return Values(self._project, maker, maker.owner).is_async(use, made, steps - 1)
        kind = self.kind(name)
        if isinstance(kind, Scope):
            is_async, is_plain = (bool(self._project.method(kind, method)) for method in _PROTOCOLS[use])
            return is_async if is_async != is_plain else None
        if kind and kind.startswith("asyncio."):
            return use == "with" and kind.endswith((*LOCKS, "TaskGroup"))
        return False if kind and (builtin_class(kind) or kind.startswith("threading.")) else None

    def lacks(self, owner: str, member: str) -> bool:
        """Whether the value's class is known in full, and has no such member."""
        kind = self.kind(owner) or (self._scope.module.top.members.get(owner) if owner[:1].isupper() else None)
        if isinstance(kind, Scope) and is_enum(kind):
            return member.isupper() and member not in kind.bound
        if not isinstance(kind, Scope):
            return bool(kind and (cls := builtin_class(kind)) and not hasattr(cls, member))
        lineage = self._project.lineage(kind)
        is_complete = sum(len(base_names(base)) for base in lineage) < len(lineage) and not kind.decorators
        names = (member, "__getattr__", "setattr", "__dict__")
        return is_complete and not any(name in base.identifiers for base in lineage for name in names)

    def _is_coroutine(self, callee: Known, steps: int) -> bool | None:
        if isinstance(callee, Scope):
            if callee.is_async or not callee.is_function:
                return callee.is_async and use_of(callee) == "call"
            hands_on = [s for s in callee.statements if s.kind == "return" and CALL in s.tokens[1:2]]
            is_wrapped = any(not dotted(d.node).endswith("method") for d in callee.decorators)
            if steps and not is_wrapped and hands_on == callee.statement.children[-1:]:
                inside = Values(self._project, callee, callee.owner)
                if inside._is_coroutine(inside.callee(dotted(hands_on[0].parts[0])[:-2]), steps - 1):
                    return True
            return None if use_of(callee) == "call" and (hands_on or is_wrapped) else False
        package, _, rest = (callee or "").partition(".")
        if package == "asyncio" and (rest in WAITS or "." in rest):
            return rest in WAITS if rest.partition(".")[0] in (*LOCKS, *QUEUES, "Event", "sleep") else None
        if package == "contextlib" and "ExitStack." in rest:
            return rest.endswith((".enter_async_context", ".aclose"))
        is_plain = package in ("threading", "queue", "time", "collections") or hasattr(builtins, package)
        return False if is_plain and package != "anext" else None

    def setters(self, name: str) -> Iterator[Statement]:
        holders = (holder for holder in self._holders(name) if name in holder.bound)
        return (s for holder in holders for s in (*holder.parameters, *holder.statements) if name in s.assigned)

    def _holders(self, name: str) -> list[Scope]:
        if name.startswith("self.") and name.count(".") == 1 and self._cls:
            methods = (m for base in self._project.lineage(self._cls) for m in base.members.values())
            return [method for method in methods if method.has_attribute(name.removeprefix("self."))]
        return [self._scope, self._scope.module.top] if name.isidentifier() else []

    def _origin(self, name: str) -> "tuple[str, Values] | None":
        """The one thing that a variable or an attribute of `self` is ever set to, None aside."""
        found = {origin: holder for holder in self._holders(name) for origin in origins(holder).get(name, ())}
        if not found and self._elsewhere and (origin := self._elsewhere(name)):
            return origin, self
        if len(found) != 1 or "" in found:
            return None
        origin, holder = found.popitem()
        return origin, self if holder is self._scope else Values(self._project, holder, self._cls)


def use_of(function: Scope) -> Use:
    """How the result of calling it is used."""
    if any(dotted(decorator.node).endswith("contextmanager") for decorator in function.decorators):
        return "with"
    return "for" if function.is_generator else "call"


def full_name(name: str, module: Module) -> str:
    """`asyncio.Lock` for the `Lock` of `from asyncio import Lock`."""
    first, dot, rest = name.partition(".")
    imported = module.top.imports.get(first)
    if imported is None or not (imported.name or imported.alias.asname):
        return name
    return "." * imported.level + ".".join(filter(None, (imported.module, imported.name))) + dot + rest


def builtin_class(name: str) -> type | None:
    return {cls.__name__: cls for cls in (list, set, frozenset, dict, tuple, str, bytes, int, float)}.get(name)


def origin_of(value: ast.AST | None, name_of: Callable[[ast.AST | None], str] = dotted) -> str:
    """A literal reads as a call of its class."""
    kind = type(value.value).__name__ if isinstance(value, ast.Constant) else _DISPLAYS.get(type(value))
    return f"{kind}()" if kind else name_of(value)


@lru_cache(maxsize=64)
def origins(scope: Scope) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for name, origin in bindings(scope, dotted):
        found.setdefault(name, set()).add(origin)
    return found


def bindings(scope: Scope, name_of: Callable[[ast.AST | None], str]) -> Iterator[tuple[str, str]]:
    """Each name that it sets, with what it is set to; that is empty if it is not a name, call or literal."""
    for parameter in scope.parameters:
        yield parameter.name, "" if parameter.stars else _annotated(parameter.node.annotation)
    for statement in scope.statements:
        pairs: list[tuple[ast.AST | None, str]] = []
        match statement.node:
            case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=value):
                pairs = [(target, origin_of(_fallback(value), name_of))]
            case ast.With(items=items) | ast.AsyncWith(items=items):
                pairs = [(item.optional_vars, name_of(item.context_expr) + _ENTERED) for item in items]
        known = {dotted(target): origin for target, origin in pairs}
        for name in statement.assigned if statement.kind != "update" else ():
            if known.get(name) != "NoneType()":
                yield name, known.get(name, "")


def _fallback(value: ast.expr | None) -> ast.expr | None:
    """What is given in `lock or Lock()` is taken to be like what is made."""
    match value:
        case ast.BoolOp(ast.Or(), [ast.Name(), ast.Call() as made]):
            return made
        case (
            ast.IfExp(body=ast.Name(), orelse=ast.Call() as made)
            | ast.IfExp(body=ast.Call() as made, orelse=ast.Name())
        ):
            return made
    return value


def _made_by(function: Scope) -> str:
    """The one thing that it returns."""
    results = {origin_of(s.parts[0]) for s in function.statements if s.kind == "return" and s.parts} - {"NoneType()"}
    return results.pop() if len(results) == 1 and not (function.decorators or function.is_generator) else ""


def _annotated(annotation: ast.AST | None) -> str:
    match annotation:
        case ast.Constant(value=str(text)) if (tree := parsed(text)) and tree.body:
            return _annotated(getattr(tree.body[0], "value", None))
        case ast.BinOp(left=inner, right=ast.Constant(value=None)):
            return _annotated(inner)
        case ast.Subscript(value=outer, slice=inner):
            return _annotated(inner if dotted(outer).endswith("Optional") else outer)
        case ast.Name() | ast.Attribute():
            return f"{dotted(annotation)}()"
    return ""
