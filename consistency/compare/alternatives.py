"""Compares guards by the cases that they stop, however those are named and spread over statements."""

import ast

from consistency.compare.case import Case
from consistency.compare.protection import weakness
from consistency.compare.restating import spelled_out
from consistency.outline.guards import is_guard
from consistency.outline.module import Scope
from consistency.outline.statements import EXITS, Statement
from consistency.outline.tokens import tokens_of

Stop = tuple[tuple[str, ...], tuple[str, ...]]  # a condition, and how the guard then leaves


def guards_stopping_the_same(case: Case) -> list[Statement]:
    """The sibling's guards that together stop all that the new one stops, and nothing that the source lets through."""
    ours, pairing, function = case.edit.statement, case.pairing, case.edit.holder

    def translated(guard: Statement) -> set[Stop]:
        stops = _stops(guard, function)
        return {(tuple(map(pairing.translate, test)), tuple(map(pairing.translate, way))) for test, way in stops}

    # A guard that answers another of ours word for word is taken.
    free = [g for g in pairing.their_guards if _is_in_place(case, g) and not _answers_another(case, g)]
    wanted = translated(ours) if free else set()
    found = {guard: stops for guard in free if wanted & (stops := _stops(guard, case.target))}
    theirs = set().union(*found.values())
    if not wanted or not wanted <= theirs or any(weakness(case, ours, guard) for guard in found):
        return []
    beside = (s for s in (ours.parent.children if ours.parent else ()) if is_guard(s))
    return list(found) if theirs <= set().union(*map(translated, beside)) else []


def _answers_another(case: Case, guard: Statement) -> bool:
    partner = case.pairing.from_new.backward.get(guard)
    return bool(partner and partner is not case.edit.statement and case.pairing.from_new.is_exact(partner))


def _is_in_place(case: Case, guard: Statement) -> bool:
    holder = case.edit.site.parent
    return bool(holder and guard.parent is case.pairing.counterpart(holder))


def _stops(guard: Statement, function: Scope) -> set[Stop]:
    """Empty unless it is a plain `assert`, or an `if` with no further branch."""
    if guard.kind == "assert":
        joint: type[ast.boolop] = ast.And
        way = ["<assert"]
    elif guard.kind == "if" and len(guard.clauses()) == 1 and guard.children[-1].kind in EXITS:
        joint, way = ast.Or, guard.children[-1].tokens
    else:
        return set()
    terms, pending = [], [spelled_out(guard.parts[0], guard, function)]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.BoolOp) and isinstance(node.op, joint):
            pending += node.values
        else:
            terms.append(node)
    return {(tuple(tokens_of(term)), tuple(way)) for term in terms}
