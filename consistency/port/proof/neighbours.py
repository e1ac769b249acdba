"""Part of condition 1: the sibling's own code beside new work must leave no doubt about where that belongs."""

from collections.abc import Iterator

from consistency.match.diff import Action
from consistency.outline.guards import can_raise, is_guard, is_log
from consistency.outline.statements import CLAUSES, INERT, SIGNATURE, Statement
from consistency.outline.token_types import Token
from consistency.port.flow import Order, order
from consistency.port.placement import earlier, later
from consistency.port.proof.exits import acted_on
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.side import Side, changed_by


def one_place_only(result: Result) -> Iterator[str]:
    for port in (port for port in result.scopes if port.after.is_function):
        for ours in (case.edit.statement for case in port.cases if case.action is Action.ADD):
            theirs = port.added.get(ours)
            if theirs and ours.kind not in (*INERT, *SIGNATURE, *CLAUSES) and not is_log(ours):
                yield from _repeated_elsewhere(ours, theirs, port)
                if not port.was_the_same:
                    yield from _after_own_change(ours, theirs, port)
                    yield from _beside_own_work(ours, theirs, port)


def _neighbours(ours: Statement, port: Ported) -> list[Statement | None]:
    """The sibling's versions of the statements before and after it."""
    nearest = (next((s for s in side(ours) if s not in port.added), None) for side in (earlier, later))
    return [statement and port.twins.get(statement) for statement in nearest]


def _after_own_change(ours: Statement, theirs: Statement, port: Ported) -> Iterator[str]:
    """The source refuses before it has changed anything. The sibling would have by then."""
    _, source, _, now = port.sides
    if is_guard(theirs) and port.after.name != "__init__":
        if not any(_lasting_changes(s, source) for s in port.source.statements if s.line < ours.line):
            for own in (s for s in port.own if order(s, theirs) is Order.BEFORE and _lasting_changes(s, now)):
                if can_raise(theirs) or not now.helpers_run_by(own):  # a helper may only make the object ready
                    yield f"`{theirs.brief}` would refuse only after the sibling's own `{own.brief}`"


def _lasting_changes(statement: Statement, side: Side) -> set[Token]:
    """Of what outlives the call."""
    given = {parameter.name for parameter in side.function.parameters}
    altered = () if is_log(statement) else changed_by(statement, side) | statement.assigned - given
    return {subject for subject in altered if subject.is_own_attribute or subject in given}


def _beside_own_work(ours: Statement, theirs: Statement, port: Ported) -> Iterator[str]:
    """Between the same two neighbours, the sibling acts on something else. Work on the same thing is for timing.py."""
    before, after = _neighbours(ours, port)
    if before and after and theirs.kind == "call":
        now = port.sides.after
        subjects = {subject for subject, _ in acted_on(theirs, now)}
        for own in (s for s in theirs.fellows if before.line < s.line < after.line and port.is_own(s)):
            if own.kind == "call" and acted_on(own, now) and own.words.isdisjoint(subjects):
                yield f"nothing shows whether `{theirs.brief}` goes before or after the sibling's own `{own.brief}`"


def _repeated_elsewhere(ours: Statement, theirs: Statement, port: Ported) -> Iterator[str]:
    """It goes with a step on the object's state, which more of the sibling's methods take than of the source's."""
    _, source, _, now = port.sides
    for step in (
        filter(None, _neighbours(ours, port)) if port.after.name != "__init__" and acted_on(theirs, now) else ()
    ):
        known, takers = _methods_with(port.in_source[step], source), _methods_with(step, now)
        for name in sorted(takers - known - {port.after.name}) if len(takers) > len(known) else ():
            yield f"the sibling's own `{name}` has `{step.brief}` too, and would lack `{theirs.brief}`"


def _methods_with(step: Statement, side: Side) -> set[str]:
    subjects = (subject for subject, _ in acted_on(step, side) if subject.is_own_attribute)
    found = (o.scope.name for subject in subjects for o in side.everywhere(subject) if o.statement.key == step.key)
    return set(found) - {"__init__"}
