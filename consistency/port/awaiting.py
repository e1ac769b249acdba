"""Whether the sibling would await a call or hand it to a thread, and use `async with` or `async for`."""

import ast
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, lru_cache

from consistency.errors import UnreadableError
from consistency.match.pairing import Pairing
from consistency.outline.hops import direct_call
from consistency.outline.module import Module, Scope
from consistency.outline.token_types import Variable
from consistency.outline.tokens import SYNC_TWINS, dotted
from consistency.port.reads import token_of
from consistency.port.text import DeclineError
from consistency.port.values import Use, Values, bindings

# `x.get()` says nothing about `y.get()`.
COMMON_METHODS = frozenset(name for kind in (dict, list, set, str, bytes) for name in dir(kind))
_AWAITED_TWINS = frozenset(("asyncio.sleep", SYNC_TWINS["asyncio.sleep"]))
# A call under one of these is used on the spot. One that is passed on may be awaited elsewhere.
CONSUMERS = (ast.Expr, ast.If, ast.While, ast.Assert, ast.Attribute, ast.Subscript, ast.Compare, ast.BoolOp)
CONSUMERS += (ast.UnaryOp, ast.BinOp, ast.AugAssign, ast.FormattedValue)  # type: ignore[assignment]


class Awaiting:
    def __init__(self, pairing: Pairing, brought: Mapping[tuple[Scope | None, str], Use | None]) -> None:
        self._pairing = pairing
        self._brought = brought  # how the helpers that ports bring are async, if they are
        self._values = Values(pairing.siblings.project, pairing.target, pairing.target_class, self._source_origin)

    def is_async(self, use: Use, node: ast.expr, in_source: bool | None) -> bool:
        """`in_source` is what the source does, or None if its function cannot await at all."""
        name = self._name(use, node)
        if use == "call" and name in _AWAITED_TWINS:
            return True
        if name.startswith(".") and name[1:] in COMMON_METHODS:  # of a literal
            return False
        if (known := self._defined_as(use, name)) is not None:
            return known
        seen = self._habits.uses
        if len(seen[use, name]) == 1:
            return True in seen[use, name]
        owner, _, method = name.rpartition(".")
        if in_source and use == "call" and self._is_plain_there(owner, node):
            raise DeclineError(f"the source awaits its calls on `{owner}`, and the sibling does not")
        if in_source is not None:
            return in_source
        if owner and method not in COMMON_METHODS:
            for answers in (seen[use, f".{method}"], self._definitions(method) if use == "call" else set()):
                if len(answers) == 1:
                    return True in answers
        if owner in ("", "self") or owner in self._pairing.target.module.top.imports:
            answers = seen[use, name]
        else:
            answers = seen["on", owner] | ({True} if "async" in str(self._values.kind(owner)).lower() else set())
        if len(answers) > 1 or (True in answers and use != "call" and isinstance(node, ast.Call)):
            raise DeclineError(f"nothing shows whether `{name.removesuffix('()')}` is async in the sibling")
        return use == "call" and True in answers

    def _is_plain_there(self, owner: str, call: ast.expr) -> bool:
        """The sibling awaits no call on that object, though it makes one that the source awaits."""
        seen = self._habits.uses
        if owner in ("", "self") or seen["on", owner] != {False}:
            return False
        ours = dotted(getattr(call, "func", call)).rpartition(".")[0]
        known = habits_of(self._pairing.diff.old.module).uses
        awaited = [name for (use, name), answers in known.items() if use == "call" and True in answers]
        methods = (name.removeprefix(ours) for name in awaited if name.startswith(f"{ours}."))
        return any(seen["call", owner + method] == {False} for method in methods)

    def resolves_to_coroutine(self, node: ast.expr) -> bool | None:
        return self._defined_as("call", self._name("call", node)) if isinstance(node, ast.Call) else None

    def hop_for(self, call: ast.Call) -> ast.Call | None:
        """The sibling's way of running that call, or others on the same object, in a thread."""
        name, habits = self._name("call", call), self._habits
        owner = name.rpartition(".")[0]
        if not habits.hops or habits.uses["call", name] or self._defined_as("call", name):
            return None
        is_object = owner not in ("", "self") and owner not in self._pairing.target.module.top.imports
        if name not in habits.hops and is_object and owner in habits.hops and True in habits.uses["on", owner]:
            raise DeclineError(f"nothing shows whether the sibling awaits `{name}` or runs it in a thread")
        return habits.hops.get(name) or (habits.hops.get(owner) if is_object else None)

    @cached_property
    def with_asyncio(self) -> bool:
        """Whether the sibling would take its locks and queues from there."""
        theirs, ours = self._pairing.target.module, self._pairing.diff.new.module
        has_no_other = {"anyio", "trio", "threading"}.isdisjoint(theirs.top.identifiers)
        return "asyncio" in theirs.top.imports or (has_no_other and theirs.is_asynchronous and not ours.is_asynchronous)

    @cached_property
    def _habits(self) -> "_Habits":
        return habits_of(self._pairing.target.module)

    def _defined_as(self, use: Use, name: str) -> bool | None:
        helper = self._pairing.target_class if name.startswith("self.") else None, name.removesuffix("()")
        return self._brought[helper] == use if helper in self._brought else self._values.is_async(use, name)

    def _source_origin(self, name: str) -> str | None:
        """For a variable or attribute that comes with the port."""
        ours = self._pairing.diff.new
        scopes = [ours, *([init] if ours.owner and (init := ours.owner.members.get("__init__")) else [])]
        found = {origin for scope in scopes for bound, origin in bindings(scope, self._translated) if bound == name}
        origin = found.pop() if len(found) == 1 else ""
        twins = {f"{plain}()": f"{twin}()" for twin, plain in SYNC_TWINS.items()}
        return twins.get(origin, origin) if self.with_asyncio else origin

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

    def _name(self, use: Use, node: ast.expr) -> str:
        return self._translated(node.func if use == "call" and isinstance(node, ast.Call) else node)

    def _translated(self, node: ast.AST | None) -> str:
        match node:
            case ast.Name() | ast.Attribute(value=ast.Name(id="self")):
                return self._pairing.translate(token_of(node) or Variable(""))
            case ast.Attribute():
                return self._translated(node.value) + self._pairing.translate(token_of(node) or Variable(""))
            case ast.Call():
                return f"{self._translated(node.func)}()"
            case ast.Await():
                return self._translated(direct_call(node) or node.value)
        return dotted(node)


class _Habits:
    """What the async functions of one file do."""

    def __init__(self, module: Module) -> None:
        self.uses: dict[tuple[str, str], set[bool]] = defaultdict(set)  # by name, by `.method`, and "on" an object
        self.hops: dict[str, ast.Call] = {}  # by what is called, and by its object
        for function in module.functions:
            for node in ast.walk(function.node) if function.is_async else ():
                self._note(node)

    def _note(self, node: ast.AST) -> None:
        match node:
            case ast.Await(value=ast.Call() as hop) if call := direct_call(node):
                self.hops |= dict.fromkeys((dotted(call.func), dotted(call.func).rpartition(".")[0]), hop)
            case ast.Await(value=ast.Call(func=callee)):
                self._add("call", callee, True)
            case ast.With() | ast.AsyncWith():
                for item in node.items:
                    self._add("with", item.context_expr, isinstance(node, ast.AsyncWith))
            case ast.For() | ast.AsyncFor():
                self._add("for", node.iter, isinstance(node, ast.AsyncFor))
            case ast.comprehension():
                self._add("for", node.iter, bool(node.is_async))
            case _ if isinstance(node, (*CONSUMERS, ast.Assign, ast.AnnAssign, ast.Return)):
                for child in ast.iter_child_nodes(node):
                    if isinstance(child, ast.Call):
                        self._add("call", child.func, False)

    def _add(self, use: Use, node: ast.expr, is_async: bool) -> None:
        owner, _, method = dotted(node).rpartition(".")
        for key in ((use, dotted(node)), (use, f".{method}"), ("on" if use == "call" else "", owner)):
            self.uses[key].add(is_async)


habits_of = lru_cache(maxsize=4)(_Habits)
