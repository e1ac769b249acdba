"""Part of conditions 1 and 2: what the sibling alone does in the function is independent of the port's values.

The source's author could not weigh that code. Where it sets or tests what the port reads, or reads what the port sets,
nothing shows that the two suit each other.
"""

import ast
from collections.abc import Iterator
from itertools import product, takewhile

from consistency.outline.guards import can_raise, is_guard, is_log
from consistency.outline.statements import CLAUSES, INERT, SIGNATURE, Statement
from consistency.outline.token_types import Token
from consistency.port.awaiting import COMMON_METHODS
from consistency.port.flow import Order, order, variables_read
from consistency.port.placement import later
from consistency.port.proof.control import picks_a_value
from consistency.port.proof.events import updates, value_of
from consistency.port.proof.place import is_branch
from consistency.port.proof.result import Ported, Result, Written
from consistency.port.proof.side import Occurrence, changed_by, occurrences_in
from consistency.port.proof.surroundings import origins, own_among
from consistency.port.proof.uses import (
    CALLED,
    STORED,
    TESTED,
    Effect,
    Path,
    Use,
    attributes_written,
    subject_of,
    uses_in,
)


def own_code_is_independent(result: Result) -> Iterator[str]:
    for port in (port for port in result.scopes if port.after.is_function):
        for written, use in port.touches:
            if written.theirs.function is port.after and written.ours.is_data(use.subject) and not is_log(written.twin):
                translated = use.translated(port.translate)
                if use.effect is Effect.SETS:
                    yield from _own_readers(written.twin, translated.subject, port)
                else:
                    yield from _own_cases(written.twin, translated, port)
                    yield from _own_makers(written, use, port) if written.ours.is_local(use.subject) else ()
        for ours, theirs in port.added.items() if not port.was_the_same else ():
            if ours.kind in ("finally", "with"):
                yield from _outlived(theirs, port)
            if ours.kind == "except":
                yield from _undone_in_part(theirs, port)
            elif ours.parent not in port.added and ours.kind not in (*INERT, *SIGNATURE, *CLAUSES) and not is_log(ours):
                yield from _in_the_same_gap(theirs, port)


def _own_readers(twin: Statement, name: Token, port: Ported) -> Iterator[str]:
    """The port gives a name a new value."""
    now = port.sides.after
    is_refined = any(name in variables_read(s) for s in (twin, twin.parent) if s and s.kind != "def")
    if twin.kind != "parameter" and not is_refined:
        for _, own, use in (o for o in occurrences_in(port.after, name) if _does_more(o.statement, name, port)):
            if not now.is_local(name):
                if use.effect is Effect.ALTERS and order(own, twin) is Order.BEFORE and twin.kind == "assign":
                    yield f"`{twin.brief}` would undo the sibling's own `{own.brief}`"
            elif use.effect is not Effect.SETS and not is_log(own):
                if any(found.statement is twin for found in now.setters(name, own)):
                    yield f"the sibling's own `{own.brief}` would get `{name}` from `{twin.brief}`"


def _does_more(theirs: Statement, name: Token, port: Ported) -> bool:
    """It is the sibling's own, or alone takes the name for a key."""
    return port.is_own(theirs) or (theirs in port.earlier and theirs not in port.identical and name in _keys(theirs))


def _keys(statement: Statement) -> set[Token | None]:
    return {subject_of(node.slice) for node in statement.nodes if isinstance(node, ast.Subscript)}


def _own_makers(written: Written, use: Use, port: Ported) -> Iterator[str]:
    """Of a variable that the port reads: the sibling makes it otherwise, or has yet to finish it."""
    subject, use = use.subject, use.translated(port.translate)
    name, twin, now = use.subject, written.twin, port.sides.after
    kept = (o for o in occurrences_in(port.after, name) if o.statement in port.earlier and not is_log(o.statement))
    following = [o for o in kept if o.statement.line > twin.line and order(twin, o.statement) is Order.BEFORE]
    for _, own, other in (o for o in following if o.statement is following[0].statement and not written.earlier):
        is_altered = other.effect is Effect.ALTERS and not use.path and _bears_on(other, use)
        if port.is_own(own) and (updates(own, other) or is_altered):
            yield f"the sibling's own `{own.brief}` changes `{name}` only after `{twin.brief}`"
    for setter in (found.statement for found in now.setters(name, twin) if found.statement in port.earlier):
        original = port.in_source.get(setter)
        is_other = _operations(original) != _operations(setter) if original else setter.kind == "update"
        if is_other and setter.kind in ("assign", "update"):
            yield f"the sibling makes `{name}` otherwise, in `{setter.brief}`"
    is_measured = use.taker == "<" and use.operand not in ("", "0") and not use.path
    for maker in filter(_operations, own_among(port, origins, subject)) if is_measured else ():
        yield f"`{twin.brief}` measures what the sibling makes otherwise, in `{maker.brief}`"


def _operations(statement: Statement) -> int:
    return sum(isinstance(node, ast.BinOp | ast.Slice) for node in statement.nodes)


def _own_cases(twin: Statement, use: Use, port: Ported) -> Iterator[str]:
    """The sibling goes on to ask about the value, so it may know of values that the source does not have."""
    now, name = port.sides.after, use.subject
    is_deciding = twin.kind in ("if", "elif", "assert") and twin not in port.earlier
    for entry, found in now.in_run(name) if is_deciding else ():
        test = found.statement
        if (
            order(twin, entry) is Order.BEFORE
            and entry in port.earlier
            and _asks_about(found, use.path)
            and _may_clash(twin, use, found)
        ):
            if not is_guard(test) or not can_raise(test):
                if _is_own_in_helper(found, port) if entry is not test else _is_own_test(test, port):
                    yield f"`{twin.brief}` may not suit a case that the sibling's own `{test.brief}` deals with"


def _asks_about(found: Occurrence, path: Path) -> bool:
    """About that very value, and not for one literal."""
    _, statement, use = found
    tests = [node.test for node in (statement.node, *statement.nodes) if isinstance(node, ast.If | ast.IfExp)]
    is_tested = statement.kind != "else" and any(subject_of(n) == use.subject for test in tests for n in ast.walk(test))
    return is_tested and use.path == path and (use.operand == "None" or not picks_a_value(statement))


def _may_clash(twin: Statement, use: Use, found: Occurrence) -> bool:
    """The port asks the very same question, or needs a kind of value that the sibling is not sure to have."""
    ways = {other.way for other in uses_in(twin) if other.subject == use.subject}
    if not use.needs_a_value or use.path:
        return len(ways) == 1 and (use.taker, use.operand) == (found.use.taker, found.use.operand)
    asks_for_none = found.use.operand == "None" and ways.isdisjoint([("== None",), (TESTED,)])
    return asks_for_none or not found.statement.words.isdisjoint(("isinstance", "callable"))


def _is_own_test(test: Statement, port: Ported) -> bool:
    original = port.in_source.get(test)
    is_chosen = original and any(isinstance(node, ast.If | ast.IfExp) for node in (original.node, *original.nodes))
    return not is_chosen and not is_log(test)


def _is_own_in_helper(found: Occurrence, port: Ported) -> bool:
    original = port.source.module.scope_named_like(found.scope)
    return bool(original and all(port.tokens(statement) != found.statement.tokens for statement in original.statements))


def _in_the_same_gap(theirs: Statement, port: Ported) -> Iterator[str]:
    """It could as well stand after what the sibling does before the next shared statement."""
    now, gap = port.sides.after, takewhile(lambda s: s not in port.in_source or s not in port.earlier, later(theirs))
    inside = [statement for statement in theirs.walk() if statement not in port.earlier]
    inside += [s for statement in inside for helper in now.helpers_run_by(statement) for s in helper.statements]
    reads = [use for s in inside for use in uses_in(s) if not use.effect.writes and not is_log(s)]
    stores = [use for use in uses_in(theirs) if use.taker == STORED]
    for own in filter(port.is_own, gap):
        writes = [use for s in own.walk() for use in uses_in(s) if use.effect.writes and not is_log(s)]
        is_another_way = is_guard(theirs) and is_branch(own) and len(own.clauses()) > 1
        is_overwritten = any(w.taker == STORED and _bears_on(w, store) for store, w in product(stores, writes))
        if is_another_way or is_overwritten or any(_bears_on(write, read) for read, write in product(reads, writes)):
            yield f"nothing shows whether `{theirs.brief}` goes before or after the sibling's own `{own.brief}`"


def _bears_on(write: Use, read: Use) -> bool:
    """A test of the object as a whole is about what it holds, which only a container's methods change."""
    is_a_test = not read.path and read.taker in (TESTED, "==") and write.path[1:2] == (CALLED,)
    is_beside_it = is_a_test and (read.operand == "None" or write.path[0].removeprefix(".") not in COMMON_METHODS)
    return read.subject == write.subject and read.overlaps(write) and not is_beside_it


def _outlived(block: Statement, port: Ported) -> Iterator[str]:
    """The sibling alone makes a generator there, which runs only after the new block has ended."""
    for statement in (s for clause in block.clauses() for s in clause.walk() if s in port.earlier):
        if isinstance(value_of(statement), ast.GeneratorExp) and statement not in port.identical:
            yield f"the sibling's `{statement.brief}` would run only after `{block.brief}`"


def _undone_in_part(handler: Statement, port: Ported) -> Iterator[str]:
    """A new handler takes back what the source has changed by then. The sibling has changed more."""
    if any(changed_by(s, port.sides.after) or s.kind == "update" for s in handler.walk() if not is_log(s)):
        for own in (s for s in port.own if s.line < handler.line and not is_log(s)):
            if attributes_written(own):
                yield f"`{handler.brief}` may have to take back the sibling's own `{own.brief}` too"
