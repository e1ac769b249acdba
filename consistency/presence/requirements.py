"""Whether one function keeps a `require` entry, and with which of its statements."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from consistency.outline.effects import only_looks
from consistency.outline.guards import guard_helper, is_guard, is_log
from consistency.outline.module import Scope
from consistency.outline.project import Project
from consistency.outline.statements import Statement
from consistency.outline.token_types import Token
from consistency.outline.tokens import dotted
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
        mentioning = (step for step in self.steps(function) if any(flag in step.statement.text for flag in self.flags))
        return next((_proof(step, [step.statement]) for step in mentioning if self._sets_flag(step)), None)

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
            following = statement.after(1)
            stops = stops_of(step) or any(s.kind == "raise" for s in following)  # `if ready: return`, then `raise`
            return bool(stops) and self._tests_flag(step)
        if statement.kind == "decorator":  # `@needs("ready")`
            is_named = any(isinstance(n, ast.Constant) and n.value in self.flags for n in statement.nodes)
            return is_named and any(is_guard(inner.statement) for inner in step.inner)
        if statement.kind != "call" or step.inner:  # a helper's guards are steps of their own
            return False
        return bool(_CHECKING.search(dotted(statement.parts[0]).rpartition(".")[2])) and self._reads_flag(step)

    def _comes_first(self, step: Step) -> bool:
        place = Place(step)
        if not place.always_runs or place.swallows(errors_of(step.statement)):
            return False
        own = {clause for link in step.chain() for clause in link.statement.clauses()}
        earlier = ((s, level.scope) for level in place.levels for s in level.statement.before() if s not in own)
        return all(self._only_gets_ready(statement, function) for statement, function in earlier)

    def _only_gets_ready(self, statement: Statement, function: Scope) -> bool:
        """Defaults, locals, logging or other guards."""
        for inner in statement.walk() if statement.kind not in ("def", "class") else ():
            if inner.kind == "raise" or is_log(inner) or is_guard(inner):
                continue
            stores = (n for n in inner.nodes if isinstance(n, ast.Attribute | ast.Subscript))
            if any(isinstance(node.ctx, ast.Store | ast.Del) for node in stores):
                return False
            if not all(only_looks(call) or dotted(call.func).startswith("time.") for call in inner.calls):
                if not (inner.kind == "with" or guard_helper(inner, function, self.project, self.cls)):
                    return False
        return True

    def _holders(self, guard: Step) -> list[Statement]:
        """The earlier assignments from which the guard has the flag's value."""
        statement = guard.statement
        earlier = (s for s in guard.scope.statements if s.kind == "assign" and s.line < statement.line)
        used = (s for s in earlier if any(name.is_variable for name in s.writes & statement.words))
        return [s for s in used if self._reads_flag(guard.beside(s))]

    def _tests_flag(self, guard: Step) -> bool:
        """By its own test, or by that of a clause before it."""
        clauses = (guard.beside(c) for c in guard.statement.clauses() if c.position <= guard.statement.position)
        return any(self._reads_flag(clause) or self._holders(clause) for clause in clauses)

    def _reads_flag(self, step: Step, depth: int = 2) -> bool:
        """Directly, or through a short property or predicate of the object."""
        if self._names_flag(step.meaning):
            return True
        names = (word.name for word in step.meaning if word.is_own_attribute and depth)
        getters = filter(None, (self.project.method(self.cls, name) for name in names) if self.cls else ())
        inside = (Reach(getter, self.project, self.cls).own for getter in getters if len(getter.statements) < 6)
        deciding = (inner for steps in inside for inner in steps if inner.statement.kind in ("return", "if"))
        return any(self._reads_flag(inner, depth - 1) for inner in deciding)

    def _sets_flag(self, step: Step) -> bool:
        statement = step.statement
        shared = {name for s in step.scope.statements if s.kind == "global" for name in s.words}
        stores = (n for n in statement.nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store))
        named = (call for call in statement.calls if dotted(call.func) == "setattr")
        return bool(shared.intersection(self.flags, statement.assigned)) or any(
            self._names_flag(step.says(node)) for node in (*stores, *named)
        )

    def _names_flag(self, tokens: Sequence[Token]) -> bool:
        """Outside a class, the flag may be a variable, or belong to an object of any name."""
        is_indirect = not self.cls or any(name in tokens for name in ("cls", "getattr", "setattr"))
        return any(token.name in self.flags and (token.is_own_attribute or is_indirect) for token in tokens)


def _proof(step: Step, statements: list[Statement]) -> Proof:
    proof = Proof(step.scope, statements)
    for caller in list(step.chain())[1:]:
        is_decorator = caller.statement.kind == "decorator"
        proof = Proof(caller.scope, [caller.statement], None if is_decorator else proof)
    return proof
