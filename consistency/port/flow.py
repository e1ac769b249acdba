"""Facts about how a function runs, above all which variables it may read before they are set."""

import ast
from collections.abc import Iterator, Sequence
from functools import lru_cache

from consistency.outline.module import Scope
from consistency.outline.statements import CLAUSES, EXITS, Statement, inner_variables
from consistency.outline.token_types import Token, Variable


@lru_cache(maxsize=8)
def declared_names(function: Scope, keyword: str) -> frozenset[str]:
    """Those in its `global` or `nonlocal` statements."""
    statements = function.statements if keyword in function.identifiers else ()
    return frozenset(word for statement in statements if statement.kind == keyword for word in statement.words)


def is_generator(function: Scope) -> bool:
    statements = function.statements if "yield" in function.identifiers else ()
    own = (s for s in statements if next(a for a in s.ancestors() if a.kind in ("def", "module")) is function.statement)
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for statement in own for node in statement.nodes)


def maybe_unset(function: Scope) -> set[Token]:
    flow = _Flow(function)
    flow.run(function.statement.children)
    return set(map(Variable, flow.unset))


class _Flow:
    def __init__(self, function: Scope) -> None:
        self.unset: set[str] = set()
        self._pending: set[str] = set(function.bound - declared_names(function, "global"))  # not set on the path so far
        self._pending -= {parameter.name for parameter in function.parameters}

    def run(self, block: Sequence[Statement], header: Statement | None = None) -> set[str] | None:
        """What the block always sets, or None if it never reaches its end. It leaves the state as it was."""
        gained = self._header(header) if header else set()
        ends = True
        for clauses in _compounds(block):
            found = self._compound(clauses)
            if found is None:
                ends = False
                break
            gained |= self._set(found)
        self._pending |= gained
        return gained if ends else None

    def _set(self, names: set[str] | frozenset[str]) -> set[str]:
        fresh = {name for name in names if name in self._pending}
        self._pending -= fresh
        return fresh

    def _header(self, statement: Statement) -> set[str]:
        if statement.kind not in ("def", "class"):
            names = (node for node in statement.nodes if isinstance(node, ast.Name) and node.id in self._pending)
            if read := {n.id for n in names if not isinstance(n.ctx, ast.Store) or statement.kind == "update"}:
                walrus = statement.kind == "with" or any(isinstance(n, ast.NamedExpr) for n in statement.nodes)
                self.unset |= read - inner_variables(statement.nodes) - (statement.writes if walrus else set())
        return self._set(statement.assigned)

    def _compound(self, clauses: list[Statement]) -> set[str] | None:
        head = clauses[0]
        if not head.block or head.kind in ("def", "class"):
            gained = self._header(head)
            self._pending |= gained
            return None if head.kind in EXITS else gained
        if head.kind == "with" or head.key == "<while True":
            return self.run(head.children, head) or (set() if head.kind == "while" else self._ending(head))
        if head.kind == "try":
            return self._try(clauses)
        tested = self._header(head) if head.kind != "for" else set()
        branches = head.children if head.kind == "match" else clauses
        found = [self.run(branch.children, branch) for branch in branches]
        self._pending |= tested
        is_complete = head.kind == "if" and clauses[-1].kind == "else"
        common = _common(found if is_complete else [*found, set()])
        return None if common is None else common | tested

    def _ending(self, holder: Statement) -> set[str] | None:
        return None if holder.children[-1].kind in EXITS else set()

    def _try(self, clauses: list[Statement]) -> set[str] | None:
        body = [child for clause in clauses if clause.kind in ("try", "else") for child in clause.children]
        common = _common([self.run(body), *(self.run(c.children, c) for c in clauses if c.kind == "except")])
        final = self.run(clauses[-1].children) if clauses[-1].kind == "finally" else set()
        return None if common is None or final is None else common | final


def _common(branches: list[set[str] | None]) -> set[str] | None:
    ending = [branch for branch in branches if branch is not None]
    return set.intersection(*ending) if ending else None


def _compounds(block: Sequence[Statement]) -> Iterator[list[Statement]]:
    return (s.clauses() if s.block else [s] for s in block if s.kind not in CLAUSES)
