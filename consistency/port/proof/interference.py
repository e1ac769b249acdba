"""Part of condition 1: what the sibling alone does around the port is independent of it.

The source's author could not weigh that code. So where one of the two writes what the other uses, nothing shows which
must come first, or that the one still suits the other.
"""

import ast
from collections.abc import Iterator
from itertools import product, takewhile

from consistency.outline.guards import is_guard, is_log
from consistency.outline.statements import CLAUSES, EXITS, INERT, SIGNATURE, Statement
from consistency.port.awaiting import COMMON_METHODS
from consistency.port.flow import Order, always_leaves, loop_around, order, variables_read
from consistency.port.placement import earlier, later
from consistency.port.proof.events import updates
from consistency.port.proof.place import blocks_around, contradict, is_branch, names_in
from consistency.port.proof.result import Ported, Result, Written
from consistency.port.proof.side import changed_by, occurrences_in
from consistency.port.proof.uses import CALLED, TESTED, Effect, Use, uses_in
from consistency.presence.place import Place


def own_code_is_independent(result: Result) -> Iterator[str]:
    for port in (port for port in result.scopes if port.after.is_function and not port.was_the_same):
        for ours, theirs in port.added.items():
            if ours.parent not in port.added and ours.kind not in (*INERT, *SIGNATURE, *CLAUSES) and not is_log(ours):
                yield from _in_the_same_gap(theirs, port)
                if not is_guard(ours) and ours.kind not in EXITS:
                    yield from _outside_its_step(ours, theirs, port)
                    yield from _reached_otherwise(ours, theirs, port)
            if ours.kind in ("except", "finally"):
                yield from _undone_in_part(theirs, port)
        for written, use in port.touches:
            if written.theirs.function is port.after and not is_log(written.twin):
                yield from _other_values(written, use, port) if written.ours.is_local(use.subject) else ()


def _in_the_same_gap(theirs: Statement, port: Ported) -> Iterator[str]:
    """It could as well stand after what the sibling does before the next shared statement."""
    now, gap = port.sides.after, takewhile(lambda s: s not in port.in_source or s not in port.earlier, later(theirs))
    inside = [s for s in theirs.walk() if s not in port.earlier]
    inside += [s for statement in inside for helper in now.helpers_run_by(statement) for s in helper.statements]
    reads = [use for s in inside for use in uses_in(s) if not use.effect.writes and not is_log(s)]
    for own in filter(port.is_own, gap):
        writes = [use for s in own.walk() for use in uses_in(s) if use.effect.writes and not is_log(s)]
        is_tied = any(_bears_on(write, read) for read, write in product(reads, writes))
        if is_tied or (is_guard(theirs) and is_branch(own) and len(own.clauses()) > 1):
            yield f"nothing shows whether `{theirs.brief}` goes before or after the sibling's own `{own.brief}`"


def _bears_on(write: Use, read: Use) -> bool:
    """A test of the object as a whole is about what it holds, which a container's methods change."""
    is_a_test = not read.path and read.taker in (TESTED, "==") and write.path[1:2] == (CALLED,)
    is_beside_it = is_a_test and (read.operand == "None" or write.path[0].removeprefix(".") not in COMMON_METHODS)
    return read.subject == write.subject and read.overlaps(write) and not is_beside_it


def _undone_in_part(clause: Statement, port: Ported) -> Iterator[str]:
    """A new handler takes back what the source has changed by then. The sibling has changed more."""
    now = port.sides.after
    if clause.kind == "except" and any(
        changed_by(s, now) or s.kind == "update" for s in clause.walk() if not is_log(s)
    ):
        for own in (s for s in port.own if s.line < clause.line and not is_log(s)):
            if any(use.effect.writes and use.subject.is_own_attribute for use in uses_in(own)):
                yield f"`{clause.brief}` may have to take back the sibling's own `{own.brief}` too"


def _outside_its_step(ours: Statement, theirs: Statement, port: Ported) -> Iterator[str]:
    """It follows up on a step that the sibling takes in a block of its own: only at times, or within a context."""
    before = next((s for s in earlier(ours) if s not in port.added), None)
    step = before and port.twins.get(before)
    for block in blocks_around(step) if step and not is_log(step) else ():
        if port.is_own(block) and block not in theirs.ancestors() and step:
            used = {name for inner in theirs.walk() for name in names_in(inner)}
            if block.kind == "with":
                is_tied = not used.isdisjoint(names_in(block))
            elif block.clauses()[0].kind == "try":
                is_tied = any(c.kind == "except" and not always_leaves(c) for c in block.clauses())
            else:
                is_tied = is_branch(block) and block.clauses()[-1].kind != "else" and theirs.kind in ("call", "update")
            if is_tied:
                yield f"`{theirs.brief}` may belong with `{step.brief}`, under the sibling's own `{block.brief}`"


def _reached_otherwise(ours: Statement, theirs: Statement, port: Ported) -> Iterator[str]:
    """Both have a branch before it, and only one of them goes on from there."""
    for branch, twin in port.twins.items():
        if branch.block and twin.block and branch.kind != "def" and branch.last_line < ours.line:
            if twin.last_line >= theirs.line or branch in port.added:
                continue
            our_way, their_way = _leaves_before(branch, ours), _leaves_before(twin, theirs)
            our_facts = Place(port.source_reach.step(ours)).known
            if their_way and not our_way and order(branch.children[-1], ours) is Order.BEFORE:
                if not contradict(Place(port.reach.step(their_way)).known, our_facts):
                    yield f"the sibling's own `{their_way.brief}` would skip `{theirs.brief}`, which the source gets to"
            if our_way and not their_way and order(twin.children[-1], theirs) is Order.BEFORE:
                yield f"`{theirs.brief}` would also run where the source has left by `{our_way.brief}`"


def _leaves_before(branch: Statement, statement: Statement) -> Statement | None:
    last = branch.children[-1]
    is_in_its_loop = last.kind in ("break", "continue") and loop_around(last) in [*statement.ancestors()]
    is_level = last.kind == "return" and next(s for s in last.ancestors() if s.kind == "def") in statement.ancestors()
    return last if is_in_its_loop or is_level else None


def _other_values(written: Written, use: Use, port: Ported) -> Iterator[str]:
    """Of a variable: what the sibling does with it just before, and just after."""
    name, twin, now = port.translate(use.subject), written.twin, port.sides.after
    found = [o for o in occurrences_in(port.after, name) if o.statement in port.earlier and not is_log(o.statement)]
    following = [o for o in found if o.statement.line > twin.line and order(twin, o.statement) is Order.BEFORE]
    is_write = use.effect.writes or updates(twin, use)
    for _, other, other_use in (o for o in following if o.statement is following[0].statement):
        if port.is_own(other) and other_use.overlaps(use) and not written.earlier:
            if updates(other, other_use) or (
                other_use.effect is Effect.ALTERS
                and not use.path
                and _bears_on(other_use, use.translated(port.translate))
            ):
                yield f"the sibling's own `{other.brief}` changes `{name}` only after `{twin.brief}`"
    if use.effect is Effect.SETS and twin.kind != "parameter":
        for other in (o.statement for o in following if port.is_own(o.statement) and o.use.effect is not Effect.SETS):
            if any(o.statement is twin for o in now.setters(name, other)) and name not in variables_read(twin):
                yield f"the sibling's own `{other.brief}` would get `{name}` from `{twin.brief}`"
    if use.effect is not Effect.SETS and (is_write or use.needs_a_value):
        for setter in (o.statement for o in now.setters(name, twin) if o.statement.kind == "assign"):
            original = port.in_source.get(setter)
            if original and setter in port.earlier and _operations(original) != _operations(setter):
                yield f"the sibling makes `{name}` otherwise, in `{setter.brief}`"


def _operations(statement: Statement) -> int:
    return sum(isinstance(node, ast.BinOp | ast.Slice) for node in statement.nodes)
