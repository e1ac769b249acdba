"""Whether one function keeps a `require` entry, and with which of its statements."""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from consistency.outline.effects import only_looks
from consistency.outline.guards import guard_helper, is_guard, is_log
from consistency.outline.module import Scope
from consistency.outline.project import Project
from consistency.outline.statements import Statement
from consistency.outline.tokens import dotted
from consistency.presence.flag_states import conditions
from consistency.presence.place import Place
from consistency.presence.reach import Reach, Step
from consistency.presence.stops import errors_of, stops_of

_CHECKING = re.compile(r"assert|check|ensure|expect|require|verify|validate")


class Proof(NamedTuple):
    scope: Scope
    statements: list[Statement]  # those of `scope` that comply
    through: "Proof | None" = None  # in the helper that they run


class Inspector(NamedTuple):
    project: Project
    flags: tuple[str, ...]  # the flag and its aliases
    cls: Scope | None  # of `self`

    def guard(self, function: Scope) -> Proof | None:
        """A guard on the flag that runs before the function's work."""
        for step in self.steps(function):
            if self._guards(step) and self._comes_first(step):
                return _proof(step, [*self._holders(step), *step.statement.clauses()])
        return None

    def late_guard(self, function: Scope) -> Statement | None:
        """A guard on the flag anywhere in the function, whether or not it counts."""
        own = Reach(function, self.project, self.cls).own
        return next((step.statement for step in own if is_guard(step.statement) and self._tests_flag(step)), None)

    def write(self, function: Scope) -> Proof | None:
        """A write to the flag, in the function or in the object's own helpers."""
        for step in self.steps(function):
            if any(flag in step.scope.text for flag in self.flags):
                if any(self._is_write(node, step.scope) for node in step.statement.nodes):
                    return _proof(step, [step.statement])
        return None

    def steps(self, function: Scope) -> Iterator[Step]:
        """Its own statements, then those of the helpers that work on the same object."""
        reach = Reach(function, self.project, self.cls)
        yield from reach.own
        yield from filter(self._is_on_same_object, reach.in_helpers)

    def _is_on_same_object(self, step: Step) -> bool:
        def is_given_it(link: Step) -> bool:
            call = link.caller.statement if link.caller else None
            if call is None or call.kind == "decorator" or link.reach.function.owner is None:
                return True
            is_method = self.cls and link.scope.owner in self.project.lineage(self.cls)
            return bool(is_method) or any(dotted(value).partition(".")[0] == "self" for value in link.given.values())

        return all(map(is_given_it, step.chain()))

    def _guards(self, step: Step) -> bool:
        statement = step.statement
        if is_guard(statement):
            following = statement.parent.children[statement.position + 1 :][:1] if statement.parent else []
            stops = stops_of(step) or any(s.kind == "raise" for s in following)  # `if ready: return`, then `raise`
            return bool(stops) and self._tests_flag(step)
        if statement.kind == "decorator":  # `@needs("ready")`
            is_named = any(isinstance(n, ast.Constant) and n.value in self.flags for n in statement.nodes)
            return is_named and any(is_guard(inner.statement) for inner in step.inner)
        if statement.kind != "call" or not self._reads(statement.nodes, step.scope, set(), 0):
            return False
        if step.inner:  # `require_state(self.state, READY)`
            return any(map(is_guard, step.inner[0].statement.clauses()))
        return bool(_CHECKING.search(dotted(statement.parts[0]).rpartition(".")[2]))

    def _comes_first(self, step: Step) -> bool:
        place = Place(step)
        if not place.always_runs or place.swallows(errors_of(step.statement)):
            return False
        for link in step.chain():
            own = link.statement.clauses()
            for level in (
                link.statement,
                *(block.statement for block in Place(link).blocks if block.scope is link.scope),
            ):
                before = level.parent.children[: level.position] if level.parent and level.kind != "decorator" else []
                if not all(self._only_gets_ready(s, link.scope) for s in before if s not in own):
                    return False
        return True

    def _only_gets_ready(self, statement: Statement, function: Scope) -> bool:
        """Defaults, locals, logging or other guards."""
        for inner in statement.walk() if statement.kind not in ("def", "class") else ():
            if inner.kind == "raise" or is_log(inner) or is_guard(inner):
                continue
            stores = (n for n in inner.nodes if isinstance(n, ast.Attribute | ast.Subscript))
            if any(isinstance(node.ctx, ast.Store | ast.Del) for node in stores):
                return False
            calls = (node for node in inner.nodes if isinstance(node, ast.Call))
            if not all(only_looks(call) or dotted(call.func).startswith("time.") for call in calls):
                if not (inner.kind == "with" or guard_helper(inner, function, self.project, self.cls)):
                    return False
        return True

    def _holders(self, guard: Step) -> list[Statement]:
        """The earlier assignments from which the guard has the flag's value."""
        statement = guard.statement
        earlier = (s for s in guard.scope.statements if s.kind == "assign" and s.line < statement.line)
        used = (s for s in earlier if any(name.is_variable for name in s.writes & statement.words))
        return [s for s in used if self._reads(s.nodes, guard.scope, set(), 1)]

    def _tests_flag(self, guard: Step) -> bool:
        holders: set[str] = {name for holder in self._holders(guard) for name in holder.writes}
        nodes = (node for test in conditions(guard.statement) for node in ast.walk(test))
        return self._reads(nodes, guard.scope, holders, 2)

    def _reads(self, nodes: Iterable[ast.AST], function: Scope, holders: set[str], depth: int) -> bool:
        """Directly, or through a property or predicate of the object."""
        for node in nodes:
            match node:
                case ast.Attribute(value=ast.Name(id=owner), ctx=ast.Load()) if _may_be_self(owner, function):
                    if node.attr in self.flags:
                        return True
                    helper = self.project.method(self.cls, node.attr) if self.cls and depth else None
                    if helper and self._returns_flag(helper, depth - 1):
                        return True
                case ast.Call(func=ast.Name(id="getattr"), args=[_, ast.Constant(value=name), *_]) if (
                    name in self.flags
                ):
                    return True
                case ast.Name(ctx=ast.Load()) if node.id in holders or (node.id in self.flags and not self.cls):
                    return True
        return False

    def _returns_flag(self, helper: Scope, depth: int) -> bool:
        deciding = [s for s in helper.statements if s.kind in ("return", "if")]
        return len(helper.statements) < 6 and any(self._reads(s.nodes, helper, set(), depth) for s in deciding)

    def _is_write(self, node: ast.AST, function: Scope) -> bool:
        match node:
            case ast.Attribute(value=ast.Name(id=owner), ctx=ast.Store()):
                return node.attr in self.flags and _may_be_self(owner, function)
            case ast.Call(func=ast.Name(id="setattr"), args=[_, ast.Constant(value=name), _]):
                return name in self.flags
            case ast.Name(ctx=ast.Store()) if node.id in self.flags:
                return any(s.kind == "global" and node.id in s.words for s in function.all_statements)
        return False


def _proof(step: Step, statements: list[Statement]) -> Proof:
    proof = Proof(step.scope, statements)
    for caller in list(step.chain())[1:]:
        is_decorator = caller.statement.kind == "decorator"
        proof = Proof(caller.scope, [caller.statement], None if is_decorator else proof)
    return proof


def _may_be_self(name: str, function: Scope) -> bool:
    """A plain function or a decorator's wrapper gets the object under any name."""
    return name in ("self", "cls") or function.owner is None or "self" not in function.bound
