"""Facts about how a function runs: what has effects, and which statement last set a name at each point."""

import ast
import builtins
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import Enum
from functools import lru_cache

from consistency.outline.guards import is_guard
from consistency.outline.module import Scope
from consistency.outline.statements import CLAUSES, EXITS, TRANSPARENT, Statement, inner_variables
from consistency.outline.token_types import Token, Variable
from consistency.outline.tokens import dotted, is_log_call, is_text

Setters = frozenset[Statement | None]  # None stands for a path on which nothing set the name
State = Mapping[str, Setters]
UNSET: Setters = frozenset([None])
LOOPS = ("for", "while")

_PURE = frozenset(dir(builtins)) - {"open", "next", "anext", "setattr", "delattr", "exec", "eval", "input", "exit"}


@lru_cache(maxsize=8)
def declared_names(function: Scope, keyword: str) -> frozenset[Token]:
    """Those in its `global` or `nonlocal` statements."""
    statements = function.statements if keyword in function.identifiers else ()
    return frozenset(word for statement in statements if statement.kind == keyword for word in statement.words)


def result_of(statement: Statement) -> ast.AST | None:
    """What it returns or yields."""
    value = statement.parts[0] if statement.kind in ("return", "call") and statement.parts else None
    return value if statement.kind == "return" else value.value if isinstance(value, ast.Yield) else None


def own_statements(function: Scope) -> Iterator[Statement]:
    """Without those of its inner functions."""
    return (statement for statement in function.statements if definition_around(statement) is function.statement)


def definition_around(statement: Statement) -> Statement:
    return next(holder for holder in statement.ancestors() if holder.kind in ("def", "class", "module"))


def calls_in(statement: Statement) -> list[ast.Call]:
    """Those that may have an effect. Logging has none that other code depends on."""
    calls = (node for node in statement.nodes if isinstance(node, ast.Call))
    return [call for call in calls if not (is_log_call(call) or is_text(call) or dotted(call.func) in _PURE)]


def has_effect(statement: Statement) -> bool:
    """Its order matters even to statements that share no name with it."""
    leaves = statement.kind in EXITS or is_guard(statement)
    return leaves or bool(calls_in(statement)) or any(isinstance(node, ast.Yield) for node in statement.nodes)


def always_leaves(holder: Statement) -> bool:
    """Its block never runs to its end."""
    last = holder.children[-1].clauses()
    is_complete = last[0].kind == "with" or (last[0].kind == "if" and last[-1].kind == "else")
    return last[0].kind in EXITS or (is_complete and all(map(always_leaves, last)))


def variables_read(statement: Statement) -> set[Token]:
    names = (node for node in statement.nodes if isinstance(node, ast.Name))
    read = {name.id for name in names if not isinstance(name.ctx, ast.Store) or statement.kind == "update"}
    sets_first = statement.kind in ("with", "case") or any(isinstance(n, ast.NamedExpr) for n in statement.nodes)
    return set(map(Variable, read - inner_variables(statement.nodes) - (statement.writes if sets_first else set())))


class Order(Enum):
    BEFORE = "before"
    AFTER = "after"
    APART = "apart from"  # one run never gets to both


def order(statement: Statement, other: Statement) -> Order:
    """A header runs before its block."""
    first, second = sorted((statement, other), key=lambda s: s.span[0])
    above, below = ([s, *s.ancestors()][::-1] for s in (first, second))
    shared = sum(a is b for a, b in zip(above, below, strict=False))
    holders = above[shared:-1]
    if holders and holders[0].kind in ("if", "elif", "except", "case") and below[shared].kind != "finally":
        if holders[0].kind == "case" or below[shared] in holders[0].clauses():
            return Order.APART
    leaves = (h for h in holders if h.kind not in (*TRANSPARENT, *LOOPS) and always_leaves(h))
    if any(leaves) and all(holder.kind != "finally" for holder in below[shared : shared + 1]):
        return Order.APART
    return Order.BEFORE if first is statement else Order.AFTER


class Flow:
    """`sets` says which names a statement sets. A statement that never runs is not in `before`."""

    def __init__(self, function: Scope, sets: Callable[[Statement], Iterable[str]] = lambda s: s.assigned) -> None:
        self.before: dict[Statement, State] = {}
        self.exits: dict[Statement, State] = {}  # with any `finally` run; the function's end is under its `def`
        self._sets = sets
        self._function = function
        start: State = {name: frozenset([p]) for p in function.parameters for name in sets(p)}
        if (end := self._block(function.statement.children, start)) is not None:
            self.exits[function.statement] = end

    def setters(self, statement: Statement, name: str) -> Setters:
        return self.before[statement].get(name, UNSET) if statement in self.before else frozenset()

    def _block(self, block: Sequence[Statement], state: State | None) -> State | None:
        for statement in block:
            if state is not None and statement.kind not in CLAUSES:
                state = self._compound(statement.clauses(), state) if statement.block else self._step(statement, state)
        return state

    def _step(self, statement: Statement, state: State) -> State | None:
        self.before[statement] = state
        if statement.kind in EXITS:
            finals = (c for holder in statement.ancestors() if (c := holder.clauses()[-1]).kind == "finally")
            for inner in (inner for final in finals for inner in final.walk() if inner.line > statement.line):
                state = self._after(inner, state)
            self.exits[statement] = state
            return None
        return self._after(statement, state)

    def _after(self, statement: Statement, state: State) -> State:
        news = dict.fromkeys(self._sets(statement), frozenset([statement]))
        return {**state, **news} if news else state

    def _clause(self, clause: Statement, state: State | None) -> State | None:
        return None if state is None else self._block(clause.children, self._step(clause, state))

    def _compound(self, clauses: list[Statement], state: State) -> State | None:
        head, last = clauses[0], clauses[-1]
        if head.kind in ("def", "class"):  # its block may run at any later time
            later = self._with_any(self._function.all_statements, state)
            inside = {name: setters - UNSET for name, setters in later.items()}
            self._block(head.children, inside | dict.fromkeys(head.writes & inside.keys(), frozenset([head])))
            return self._step(head, state)
        if head.kind == "with":
            return self._clause(head, state)
        if head.kind == "try":
            return self._try(clauses, state)
        if head.kind in LOOPS:
            state = self._with_any(head.walk(), state)
            self._clause(head, state)
            breaks = (s for s in head.walk() if s.kind == "break" and loop_around(s) is head)
            done = None if head.key == "<while #True" else self._after(head, state) if head.kind == "while" else state
            return _joined(done if last is head else self._clause(last, done), *map(self.exits.get, breaks))
        self.before[head] = state
        ends = []
        for branch in head.children if head.kind == "match" else clauses:
            ends.append(self._clause(branch, state))
            state = self._after(branch, state)
        return _joined(*ends, None if last.kind == "else" else state)

    def _try(self, clauses: list[Statement], state: State) -> State | None:
        by_kind = {clause.kind: clause for clause in clauses}
        end = self._clause(clauses[0], state)
        broken_off = self._with_any(clauses[0].walk(), state)
        handled = [self._clause(clause, broken_off) for clause in clauses if clause.kind == "except"]
        end = _joined(self._clause(by_kind["else"], end) if "else" in by_kind else end, *handled)
        if final := by_kind.get("finally"):
            end = self._clause(final, end)
            self._clause(final, self._with_any((s for clause in clauses[:-1] for s in clause.walk()), state))
        return end

    def _with_any(self, statements: Iterable[Statement], state: State) -> State:
        """After any number of them have run."""
        found = dict(state)
        for statement in statements:
            for name in self._sets(statement):
                found[name] = found.get(name, UNSET) | {statement}
        return found


def loop_around(statement: Statement) -> Statement | None:
    return next((holder for holder in statement.ancestors() if holder.kind in LOOPS), None)


def _joined(*states: State | None) -> State | None:
    reached = [state for state in states if state is not None]
    if len(reached) < 2:
        return reached[0] if reached else None
    names = {name for state in reached for name in state}
    return {name: frozenset().union(*(state.get(name, UNSET) for state in reached)) for name in names}
