"""Part of condition 1: the port runs in the cases in which the source runs it.

Whatever decides that, and differs between the two, stops the port. The exceptions are a test that says the same in
other words, an arm for one other value, and a guard of the sibling's own that turns its input away.
"""

import ast
from collections.abc import Iterator

from consistency.outline.guards import is_guard, is_log
from consistency.outline.statements import CLAUSES, EXITS, INERT, SIGNATURE, Statement
from consistency.outline.token_types import Token
from consistency.port.flow import Order, always_leaves, definition_around, loop_around, order, result_of
from consistency.port.placement import earlier
from consistency.port.proof.place import blocks_around, contradict, is_branch, names_in
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.uses import CALLED, Effect, literal_in, uses_in
from consistency.presence.place import Place, branch_tests


def same_control(result: Result) -> Iterator[str]:
    for port in (port for port in result.scopes if port.after.is_function and not port.was_the_same):
        for ours, theirs in port.changed.items():
            if ours.kind in ("assign", "update", "return"):  # a shortcut may make that value in the old way
                yield from _shortcuts(ours, theirs, port)
                yield from _other_arms(ours, theirs, port) if ours.kind == "return" else ()
        for ours, theirs in port.added.items():
            yield from _screened_out(theirs, port) if picks_a_value(theirs) else ()
            if ours.parent not in port.added and ours.kind not in (*INERT, *SIGNATURE, *CLAUSES) and not is_log(ours):
                yield from _shortcuts(ours, theirs, port)
                if not is_guard(ours) and ours.kind not in EXITS:
                    yield from _other_arms(ours, theirs, port)
                    yield from _reached_otherwise(ours, theirs, port)
                    yield from _outside_its_step(ours, theirs, port)


def picks_a_value(arm: Statement) -> bool:
    match arm.parts:
        case [ast.Compare(ops=[ast.Eq() | ast.Is()])] | [ast.MatchValue() | ast.MatchSingleton()]:
            return True
    return False


def _shortcuts(ours: Statement, theirs: Statement, port: Ported) -> Iterator[str]:
    """The sibling has a way of its own to the function's result, which would get past the port."""
    exits = [s for s in port.after.statements if s.line < theirs.line and s in port.earlier and _skips(s, theirs)]
    own = [s for s in exits if s not in port.in_source or port.in_source[s].kind != s.kind]
    for way_out in (s for s in own if not _turns_away(s, theirs) and _may_precede(s, theirs)):
        unpaired = (s for s in port.source.statements if s.line < ours.line and s not in port.twins)
        is_reworded = way_out.kind == "break" and any(s.kind == "break" and _skips(s, ours) for s in unpaired)
        facts = Place(port.reach.step(way_out)).known, Place(port.source_reach.step(ours)).known
        if not (is_reworded or contradict(*facts)):
            yield f"the sibling's own `{way_out.brief}` would get past `{theirs.brief}`"


def _may_precede(way_out: Statement, statement: Statement) -> bool:
    """The branch that holds it is on the way to the statement."""
    around = {statement, *statement.ancestors()}
    branch = next((s for s in (way_out, *way_out.ancestors()) if s.parent in around), way_out)
    return around.isdisjoint(branch.clauses()) and branch.kind != "case"


def _turns_away(way_out: Statement, theirs: Statement) -> bool:
    """It gives up before the work, as opposed to having done it."""
    value, guard = result_of(way_out), way_out.parent
    is_a_refusal = value is None or (bool(literal_in(value)) and literal_in(value) != "True")
    is_in_another_loop = loop_around(way_out) not in (None, *theirs.ancestors())
    return bool(guard and is_guard(guard) and is_a_refusal and not is_in_another_loop)


def _screened_out(arm: Statement, port: Ported) -> Iterator[str]:
    """A new arm is for a value that the sibling's own list of values does not have."""
    for guard in (s for s in port.own if s.line < arm.line and is_guard(s) and names_in(s) & names_in(arm)):
        if any(isinstance(operator, ast.NotIn) for node in guard.nodes for operator in getattr(node, "ops", ())):
            yield f"the sibling's own `{guard.brief}` may keep its case from `{arm.brief}`"


def _other_arms(ours: Statement, theirs: Statement, port: Ported) -> Iterator[str]:
    for arm in filter(is_branch, blocks_around(theirs)):
        if original := port.in_source.get(arm):
            for own in (c for c in arm.clauses() if c.line < arm.line and port.is_own(c) and not is_guard(c)):
                if not (picks_a_value(own) and picks_a_value(arm)):
                    yield f"the sibling's own `{own.brief}` takes some of the cases of `{original.brief}`"
            tests = branch_tests(port.source_reach.step(original)), branch_tests(port.reach.step(arm))
            if original in ours.ancestors() and tests[0] != tests[1] and len(original.tokens) < len(arm.tokens):
                yield f"the sibling's `{arm.brief}` takes other cases than the source's `{original.brief}`"
    if ours.parent and theirs.parent and is_branch(ours.parent) and port.twins.get(ours.parent) is theirs.parent:
        if always_leaves(ours.parent) and not always_leaves(theirs.parent):
            yield f"the source leaves after `{theirs.brief}`, and the sibling may go on"


def _reached_otherwise(ours: Statement, theirs: Statement, port: Ported) -> Iterator[str]:
    """Both have a branch before it, and only one of them goes on from there."""
    for branch, twin in port.twins.items():
        is_before = branch.last_line < ours.line and twin.last_line < theirs.line
        if is_before and branch.block and twin.block and branch.kind != "def" and branch not in port.added:
            our_way, their_way = _leaves_before(branch, ours), _leaves_before(twin, theirs)
            if their_way and not our_way and order(branch.children[-1], ours) is Order.BEFORE:
                if not contradict(Place(port.reach.step(their_way)).known, Place(port.source_reach.step(ours)).known):
                    yield f"the sibling's own `{their_way.brief}` would skip `{theirs.brief}`, which the source gets to"
            if our_way and not their_way and order(twin.children[-1], theirs) is Order.BEFORE:
                yield f"`{theirs.brief}` would also run where the source has left by `{our_way.brief}`"


def _leaves_before(branch: Statement, statement: Statement) -> Statement | None:
    return branch.children[-1] if _skips(branch.children[-1], statement) else None


def _skips(way_out: Statement, statement: Statement) -> bool:
    """It leaves the loop or the function that holds the statement, and not by an error."""
    if way_out.kind in ("break", "continue"):
        return loop_around(way_out) in [*statement.ancestors()]
    return way_out.kind == "return" and definition_around(way_out) is definition_around(statement)


def _outside_its_step(ours: Statement, theirs: Statement, port: Ported) -> Iterator[str]:
    """It follows up on a step that the sibling takes in a block of its own: only at times, or within a context.

    That step is the statement before it, or the last call of a method of the same object.
    """
    kept = [statement for statement in earlier(ours) if statement not in port.added]
    last_call = next((statement for statement in kept if _objects_called(statement) & _objects_called(ours)), None)
    for step in (twin for s in (*kept[:1], last_call) if s and (twin := port.twins.get(s)) and not is_log(twin)):
        for block in (b for b in blocks_around(step) if port.is_own(b) and b not in theirs.ancestors()):
            if _may_lack(step, block, theirs):
                yield f"`{theirs.brief}` may belong with `{step.brief}`, under the sibling's own `{block.brief}`"


def _objects_called(statement: Statement) -> set[Token]:
    return {
        use.subject for use in uses_in(statement) if use.effect in (Effect.ALTERS, Effect.ASKS) and CALLED in use.path
    }


def _may_lack(step: Statement, block: Statement, follower: Statement) -> bool:
    """After the block, the follower may find the step not taken, or its context ended."""
    clauses = block.clauses()
    if block.kind == "with":
        return any(names_in(inner) & names_in(block) for inner in follower.walk())
    if clauses[0].kind == "try":
        return any(clause.kind == "except" and not always_leaves(clause) for clause in clauses)
    is_in_all = all(always_leaves(c) or any(s.key == step.key for s in c.walk()) for c in clauses)
    return is_branch(block) and follower.kind in ("call", "update") and not (is_in_all and clauses[-1].kind == "else")
