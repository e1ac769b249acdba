"""Part of condition 4: no way out of the function parts two statements that work on one thing."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, product, takewhile

from consistency.outline.guards import is_guard, is_log
from consistency.outline.statements import EXITS, Statement
from consistency.outline.token_types import Token, Variable
from consistency.outline.tokens import CALL
from consistency.port.flow import LOOPS, Order, has_effect, loop_around, order, own_statements
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.side import Side, calls_of, shared_writes
from consistency.port.proof.uses import CALLED, Effect, Path, Use, uses_in

Piece = tuple[Token, Path]  # of a subject


def nothing_is_skipped(result: Result) -> Iterator[str]:
    for port in (port for port in result.scopes if port.after.is_function):
        yield from _own_exits(port)
        yield from _begun_by_helpers(port)
        if port.was_the_same:
            continue
        yield from _new_exits(port) if port.after.name != "__init__" else ()
        yield from _lacking_exits(port)
        yield from _new_loop_exits(port)
        yield from _exits_for_blocks(port)
        yield from _tidied_twice(port)


def _worked_on(statement: Statement, side: Side) -> set[Piece]:
    """What it may leave in another state, itself or through a helper that it calls for the effect."""
    uses = uses_in(statement) if not (statement.block or is_log(statement)) else []
    found = [use for use in uses if use.effect is not Effect.READS and side.is_data(use.subject)]
    found = [use for use in found if use.effect is not Effect.SETS or not side.is_local(use.subject)]
    for helper in filter(None, map(side.helper, calls_of(statement))) if statement.kind == "call" else ():
        found += shared_writes(side.inside(helper))
    return {(use.subject, use.part) for use in found}


def _own_exits(port: Ported) -> Iterator[str]:
    """Two new statements on one thing may be a pair."""
    older = (s for s in own_statements(port.after) if s in port.earlier) if len(port.added) > 1 else ()
    exits = [statement for statement in older if _leaves_in_the_sibling_alone(statement, port)]
    now = port.sides.after
    pieces = {statement: found for statement in port.added.values() if exits and (found := acted_on(statement, now))}
    for first, second in combinations(sorted(pieces, key=lambda s: s.line), 2):
        if pieces[first] & pieces[second] and not _always_runs(second):
            for way_out in (s for s in exits if _comes_between(first, s, second)):
                yield f"the sibling's `{way_out.brief}` would part `{first.brief}` from `{second.brief}`"


def _leaves_in_the_sibling_alone(statement: Statement, port: Ported) -> bool:
    """An error in a constructor does not count, as there is then no object to be left open."""
    _, ours, _, now = port.sides
    if not _may_raise(statement, now):
        return statement.kind in EXITS and port.is_own(statement)
    twin = port.in_source.get(statement)
    return port.after.name != "__init__" and not (twin and _may_raise(twin, ours))


def acted_on(statement: Statement, side: Side) -> set[Piece]:
    """A call for the effect that shows no subject acts on something out of sight, which all such calls may share."""
    is_for_effect = statement.kind == "call" and CALL in statement.tokens and not is_log(statement)
    return _worked_on(statement, side) or ({(Variable(""), ())} if is_for_effect else set())


def _new_exits(port: Ported) -> Iterator[str]:
    """The sibling's last word on a thing that it has worked on before may be what tidies that away."""
    now = port.sides.after
    exits = [s for s in port.added.values() if s.kind in EXITS or s.kind == "assert"]
    last_line = max((way_out.line for way_out in exits), default=0)
    begun: dict[Piece, list[Statement]] = defaultdict(list)
    for first in takewhile(lambda s: s.line < last_line, port.after.statements):
        made = first.assigned if first.kind == "assign" and port.is_own(first) else ()
        for piece in _worked_on(first, now) | {(name, ()) for name in made}:
            begun[piece].append(first)
    for last in (s for s in port.own if begun and not _always_runs(s)):
        ways_out = [way_out for way_out in exits if way_out.line < last.line]
        for piece in sorted(_worked_on(last, now) & begun.keys()) if ways_out else ():
            for first, way_out in product(begun[piece], ways_out):
                if _comes_between(first, way_out, last) and _may_end(last, first, piece[0], now):
                    yield f"`{way_out.brief}` would skip the sibling's own `{last.brief}`, after `{first.brief}`"


def _begun_by_helpers(port: Ported) -> Iterator[str]:
    """The sibling's version of a helper does more to a thing, and the function's later work may be what ends that."""
    _, ours, _, now = port.sides
    for way_out in (s for s in port.added.values() if s.kind in EXITS):
        for first in (s for s in port.after.statements if s.kind == "call" and s.line < way_out.line):
            if (twin := port.in_source.get(first)) and (theirs := _helper_writes(first, now)):
                known = {(use.subject, use.action) for use in _helper_writes(twin, ours)}
                begun = {(u.subject, u.part) for u in theirs if CALLED in u.path and (u.subject, u.action) not in known}
                for last in (s for s in port.after.statements if begun and s.kind == "call" and not _always_runs(s)):
                    if begun & _worked_on(last, now) and _comes_between(first, way_out, last):
                        yield f"`{way_out.brief}` would skip `{last.brief}`, after its own `{first.brief}`"


def _helper_writes(statement: Statement, side: Side) -> list[Use]:
    """In the sibling's names."""
    helpers = filter(None, map(side.helper, calls_of(statement)))
    return [use.translated(side.translate) for helper in helpers for use in shared_writes(side.inside(helper))]


def _new_loop_exits(port: Ported) -> Iterator[str]:
    """The sibling may owe each round something of its own, such as a receipt or the step to the next."""
    for way_out in (s for s in port.added.values() if s.kind in ("break", "continue")):
        if (loop := loop_around(way_out)) and loop not in port.added.values():
            owed = [s for s in loop.children if s.kind in ("call", "update") or s.assigned & loop.words]
            for skipped in (*owed, *(loop.clauses()[1:] if way_out.kind == "break" else ())):
                if skipped.line > way_out.line and port.is_own(skipped) and not is_log(skipped):
                    yield f"`{way_out.brief}` would skip the sibling's own `{skipped.brief}`"


def _exits_for_blocks(port: Ported) -> Iterator[str]:
    """An `if` around the work turns into an early exit. That changes nothing only if no other work follows."""
    for way_out in (s for s in port.added.values() if s.kind in EXITS and s.parent in port.changed.values()):
        for skipped in way_out.parent.after() if way_out.parent and port.moved else ():
            if port.is_own(skipped) and not port.has_moved(skipped) and has_effect(skipped):
                yield f"`{way_out.brief}` would skip the sibling's own `{skipped.brief}`"


def _tidied_twice(port: Ported) -> Iterator[str]:
    """The sibling does on its own way out what a `finally` would then do again."""
    for step in (s for s in (*port.added.values(), *port.moved.values()) if s.parent and s.parent.kind == "finally"):
        inside = (s for clause in step.parent.clauses()[:-1] for s in clause.walk()) if step.parent else ()
        if any(s.key == step.key and s not in port.in_source for s in inside) and not is_log(step):
            yield f"the sibling has `{step.brief}` on a way out of its own, so it would run twice"


def _may_end(last: Statement, first: Statement, subject: Token, side: Side) -> bool:
    """Not if it runs only at times, gives a value, or fills a variable that is then put to use."""
    if last.parent not in [*first.ancestors()] or any(use.effect is Effect.ASKS for use in uses_in(last)):
        return False
    later = (found.statement for found in side.everywhere(subject) if found.statement.line > last.line)
    return not side.is_local(subject) or all(statement.kind == "call" for statement in later)


def _lacking_exits(port: Ported) -> Iterator[str]:
    """The source gets past a loop or a `try` only if that did not return, and the sibling gets past it anyway."""
    for ours, theirs in port.added.items():
        if ours.parent and ours.parent not in port.added and not (is_guard(ours) or is_log(ours)):
            before = (s for s in ours.parent.children[: ours.position] if s.clauses()[0].kind in (*LOOPS, "try"))
            for block in (s for s in before if any(c in port.twins for clause in s.clauses() for c in clause.children)):
                for way_out in (s for s in block.walk() if s.kind == "return"):
                    twin = port.twins.get(way_out)
                    if not (twin and twin.kind == "return" and twin.line < theirs.line):
                        yield f"`{theirs.brief}` would also run where the source has left by `{way_out.brief}`"


def _comes_between(first: Statement, way_out: Statement, last: Statement) -> bool:
    if way_out.kind in ("break", "continue") and loop_around(way_out) not in [*last.ancestors()]:
        return False
    is_inside = first.line < way_out.line < last.line
    return is_inside and order(first, last) is order(first, way_out) is Order.BEFORE


def _always_runs(statement: Statement) -> bool:
    return any(holder.kind == "finally" for holder in statement.ancestors())


def _may_raise(statement: Statement, side: Side) -> bool:
    helpers = filter(None, map(side.helper, calls_of(statement)))
    return any(s.kind == "raise" for s in (statement, *(s for helper in helpers for s in helper.statements)))
