"""Compares guards by the cases that they stop, however those are named and spread over statements."""

import ast
from functools import lru_cache

from consistency.match.case import Case
from consistency.match.protection import weakness
from consistency.match.restating import spelled_out
from consistency.outline.guards import is_guard, is_log
from consistency.outline.module import Scope
from consistency.outline.statements import EXITS, Statement
from consistency.outline.tokens import tokens_of

Stop = tuple[str, ...]  # the tokens of a condition, and of how the guard then leaves


def guards_stopping_the_same(case: Case) -> list[Statement]:
    """The sibling's guards that together stop all that the new one stops, and nothing that the source lets through."""
    ours, pairing, function = case.edit.statement, case.pairing, case.edit.holder
    block = case.edit.site.parent and pairing.counterpart(case.edit.site.parent)
    if not (block and ours.parent and pairing.their_guards):
        return []

    def translated(stop: Stop) -> Stop:
        return tuple(map(pairing.translate, stop))

    wanted, offered = [*map(translated, _stops(ours, function))], _stops_in(block, case.target)
    if not wanted or not all(stop in offered for stop in wanted):
        return []
    found = list(dict.fromkeys(offered[stop] for stop in wanted))
    # The order counts: `rows is None` protects the `len(rows)` after it.
    theirs = [stop for guard in sorted(found, key=lambda guard: guard.line) for stop in _stops(guard, case.target)]
    if [stop for stop in theirs if stop in wanted] != wanted:
        return []
    if any(
        pairing.answers_another(guard, ours) or _stands_elsewhere(case, guard) or weakness(case, ours, guard)
        for guard in found
    ):
        return []
    further = set(theirs).difference(wanted)
    return found if not further or further <= set(map(translated, _stops_in(ours.parent, function))) else []


def _stands_elsewhere(case: Case, theirs: Statement) -> bool:
    """Some work that both do is on one side of our statement, and on the other side of theirs."""
    site = case.edit.site
    work = (s for s in (site.parent.children if site.parent else ()) if not (is_guard(s) or is_log(s)))
    twins = ((s, twin) for s in work if s is not site and (twin := case.pairing.counterpart(s)))
    return any((s.line < site.line) != (twin.line < theirs.line) for s, twin in twins)


@lru_cache(maxsize=32)
def _stops_in(block: Statement, function: Scope) -> dict[Stop, Statement]:
    """Each with the first of the block's guards that has it."""
    guards = filter(is_guard, reversed(block.children))
    return {stop: guard for guard in guards for stop in _stops(guard, function)}


def _stops(guard: Statement, function: Scope) -> list[Stop]:
    """In order. Empty unless it is an `assert`, or an `if` with no further branch."""
    if guard.kind == "assert":
        joint: type[ast.boolop] = ast.And
        way_out = ["<assert"]
    elif guard.kind == "if" and len(guard.clauses()) == 1 and guard.children[-1].kind in EXITS:
        joint, way_out = ast.Or, guard.children[-1].tokens
    else:
        return []
    stops, pending = [], [spelled_out(guard.parts[0], guard, function)]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.BoolOp) and isinstance(node.op, joint):
            pending += reversed(node.values)
        else:
            stops.append((*tokens_of(node), *way_out))
    return stops
