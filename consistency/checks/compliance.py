"""Whether one function keeps a `require` entry, and with which of its statements."""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from consistency.outline.guards import guard_helper, is_guard
from consistency.outline.module import Scope
from consistency.outline.project import Project
from consistency.outline.statements import INERT, Statement
from consistency.outline.tokens import dotted, is_log_call
from consistency.presence.flag_states import conditions

MAX_DEPTH = 5  # of helpers that call helpers

# Calls that look at values and change nothing, so they may come before a guard.
_LOOKS = frozenset(
    "len isinstance getattr hasattr type min max int float bool str list tuple dict set range cast super get".split()  # noqa: SIM905
)


class Proof(NamedTuple):
    scope: Scope
    statements: list[Statement]  # those of `scope` that comply
    through: "Proof | None" = None  # in the helper that they run


class Inspector(NamedTuple):
    project: Project
    flags: tuple[str, ...]  # the flag and its aliases
    cls: Scope | None  # of `self`

    def guard(self, function: Scope, depth: int = MAX_DEPTH) -> Proof | None:
        """A guard on the flag that runs before the function's work."""
        if not depth:
            return None
        if proof := self._opening_guard(function, function.statement.children, depth):
            return proof
        return next(
            (Proof(function, [d]) for d in function.decorators if self._decorator_guards(d, function, depth)), None
        )

    def late_guard(self, function: Scope) -> Statement | None:
        """A guard on the flag anywhere in the function, whether or not it counts."""
        return next((s for s in function.statements if is_guard(s) and self._tests_flag(s, function, set())), None)

    def write(self, function: Scope, seen: set[Scope] | None = None) -> Proof | None:
        """A write to the flag, in the function or in the object's own helpers."""
        seen = seen if seen is not None else set()
        seen.add(function)
        if any(flag in function.text for flag in self.flags):
            for statement in function.statements:
                if any(self._is_write(node, function) for node in statement.nodes):
                    return Proof(function, [statement])
        for statement in (*function.statements, *function.decorators):
            for helper in self._own_helpers(statement, function):
                if helper not in seen and (inner := self.write(helper, seen)):
                    return Proof(function, [statement], inner)
        return None

    def _opening_guard(self, function: Scope, block: list[Statement], depth: int) -> Proof | None:
        holders: dict[str, Statement] = {}  # locals that hold the flag's value
        for statement in _entry_path(block):
            guards = filter(is_guard, statement.clauses() if statement.kind == "if" else [statement])
            if any(self._tests_flag(guard, function, set(holders), depth) for guard in guards):
                needed = [holder for name, holder in holders.items() if name in statement.words]
                return Proof(function, [*needed, *statement.clauses()])
            if is_guard(statement) or statement.kind in INERT:
                continue
            if statement.kind == "assign" and self._reads(statement.nodes, function, set(holders), 1):
                holders |= dict.fromkeys(statement.writes, statement)
            if proof := self._guarding_call(statement, function, depth):
                return proof
            if not self._is_preamble(statement, function):
                break
        return None

    def _guarding_call(self, statement: Statement, function: Scope, depth: int) -> Proof | None:
        calls = [node for node in statement.nodes if isinstance(node, ast.Call) and not _is_harmless(node)]
        if statement.kind not in ("call", "assign", "return", "with") or not calls:
            return None
        for call in calls if statement.kind == "with" else calls[-1:]:  # the innermost call runs first
            helper = self.project.callee(call, function, self.cls)
            is_given_flag = self._reads(ast.walk(call), function, set(), 0)  # `require_state(self.state, READY)`
            if is_given_flag and self._only_checks(statement, call, helper):
                return Proof(function, [statement])
            inner = self.guard(helper, depth - 1) if helper and _passes_self(call, function) else None
            if inner and (statement.kind == "return" or _stops_caller(inner)):
                return Proof(function, [statement], inner)
        return None

    def _only_checks(self, statement: Statement, call: ast.Call, helper: Scope | None) -> bool:
        if helper is None:
            name = dotted(call.func).rpartition(".")[2]
            return statement.kind == "call" and bool(
                re.search(r"assert|check|ensure|expect|require|verify|validate", name)
            )
        first = next((s for s in helper.statement.children if s.kind not in INERT), None)
        return bool(first and any(map(is_guard, first.clauses())))

    def _decorator_guards(self, decorator: Statement, function: Scope, depth: int) -> bool:
        holder = self.project.callee(decorator.node, function)
        if holder is None and function.owner:  # defined in the class body
            holder = function.owner.members.get(dotted(decorator.node).removesuffix("()"))
        if holder is None:
            return False
        if holder.name == "__init__" and holder.owner:
            holder = holder.owner.members.get("__call__", holder)
        wrappers = [s.children for s in holder.all_statements if s.kind == "def"] or [holder.statement.children]
        if any(isinstance(node, ast.Constant) and node.value in self.flags for node in decorator.nodes):
            return any(is_guard(statement) for block in wrappers for statement in block)
        return any(self._opening_guard(holder, block, depth - 1) for block in wrappers)

    def _is_preamble(self, statement: Statement, function: Scope) -> bool:
        """Whether it only gets ready: defaults, locals, logging, other guards, or entering a block."""
        if statement.kind in ("with", "try", "def", "global", "nonlocal"):
            return True
        for inner in statement.walk():
            calls = [node for node in inner.nodes if isinstance(node, ast.Call)]
            if inner.kind == "raise" or (calls and is_log_call(calls[0])) or is_guard(inner):
                continue
            stores = (n for n in inner.nodes if isinstance(n, ast.Attribute | ast.Subscript))
            if any(isinstance(node.ctx, ast.Store | ast.Del) for node in stores):
                return False
            if not all(map(_is_harmless, calls)) and not guard_helper(inner, function, self.project, self.cls):
                return False
        return statement.kind not in ("return", "raise")

    def _tests_flag(self, guard: Statement, function: Scope, holders: set[str], depth: int = 1) -> bool:
        return self._reads((node for test in conditions(guard) for node in ast.walk(test)), function, holders, depth)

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

    def _own_helpers(self, statement: Statement, function: Scope) -> Iterator[Scope]:
        for node in statement.nodes:
            is_decorator = statement.kind == "decorator" and node is statement.node
            is_own = is_decorator or (isinstance(node, ast.Call) and _passes_self(node, function))
            if is_own and (helper := self.project.callee(node, function, self.cls)):
                yield helper
        for name in statement.writes:
            if (
                self.cls
                and name.startswith("self.")
                and (setter := self.project.method(self.cls, f"{name[5:]}#setter"))
            ):
                yield setter


def _entry_path(block: list[Statement]) -> Iterator[Statement]:
    """The statements that every call reaches in turn: `with` and `try` blocks are entered, branches are not."""
    for statement in block:
        yield statement
        if statement.kind == "with" or (statement.kind == "try" and not _swallows_errors(statement)):
            yield from _entry_path(statement.children)
        elif statement.kind == "try":
            return


def _stops_caller(proof: Proof) -> bool:
    """A helper's early `return` ends only the helper, unless what it skips is a `raise`."""
    last = proof.statements[-1]
    following = last.parent.children[last.position + 1 :][:1] if last.parent and last.kind != "decorator" else []
    kinds = {inner.kind for statement in (*proof.statements, *following) for inner in statement.walk()}
    if proof.through:
        return _stops_caller(proof.through)
    return last.kind in ("call", "decorator") or bool(kinds & {"raise", "assert"})


def _swallows_errors(block: Statement) -> bool:
    handlers = (clause for clause in block.clauses() if clause.kind == "except")
    broad = (handler for handler in handlers if not handler.words or handler.words & {"Exception", "BaseException"})
    return any(all(inner.kind != "raise" for inner in handler.walk()) for handler in broad)


def _is_harmless(call: ast.Call) -> bool:
    name = dotted(call.func)
    return name.rpartition(".")[2] in _LOOKS or name.startswith("time.") or is_log_call(call)


def _may_be_self(name: str, function: Scope) -> bool:
    """A plain function or a decorator's wrapper gets the object under any name."""
    return name in ("self", "cls") or function.owner is None or "self" not in (p.name for p in function.parameters)


def _passes_self(call: ast.Call, function: Scope) -> bool:
    """Whether the callee works on the same object."""
    receiver = dotted(call.func).rpartition(".")[0]
    given = (dotted(argument) for argument in (*call.args, *(keyword.value for keyword in call.keywords)))
    return function.owner is None or receiver in ("self", "cls", "super()") or "self" in given
