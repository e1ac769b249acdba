"""Part of condition 1: where the two differ, neither gets at what the port works on in a way that bears on it.

Two uses bear on each other if one of them writes. The source's author has weighed those that the source has.
"""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from consistency.match.diff import Action
from consistency.outline.guards import is_guard, is_log
from consistency.outline.statements import Statement
from consistency.outline.token_types import Token
from consistency.outline.tokens import dotted
from consistency.port.flow import Order, order, variables_read
from consistency.port.proof.kinds import ITERATOR, Describer, Lens
from consistency.port.proof.result import Ported, Result, Written
from consistency.port.proof.side import Occurrence, Side, shared_writes
from consistency.port.proof.uses import CALLED, DROPPED, Effect, Use, subject_of, uses_in
from consistency.presence.flag_states import guard_passes

_KEEP_THE_LENGTH = ((".sort",), (".reverse",))
_KEEP_THE_OBJECT = (ast.Name, ast.Attribute, ast.List, ast.Tuple, ast.Dict)


class _Event(NamedTuple):
    when: Order  # as seen from the port's statement
    entry: Statement  # the function's own statement that leads to it
    found: Occurrence
    use: Use  # in the sibling's names


def in_time(result: Result) -> Iterator[str]:
    for port in (port for port in result.scopes if port.after.is_function):
        differing: dict[tuple[Side, Token], bool] = {}
        for written, use in (*port.touches, *_through_helpers(port), *_dropped(port)):
            theirs = written.theirs
            if theirs.function in (port.after, port.before) and written.twin.kind not in ("parameter", "decorator"):
                if (key := (theirs, use.subject)) not in differing:
                    differing[key] = _may_differ(written, use.subject, port)
                yield from _interference(written, use, port) if differing[key] else ()


def _through_helpers(port: Ported) -> Iterator[tuple[Written, Use]]:
    """A new call writes what its helper does."""
    for written, call in port.touches:
        if call.path[:1] == (CALLED,) and (helper := written.ours.definition(call.subject)) and helper.is_function:
            yield from ((written, use) for use in shared_writes(written.ours.inside(helper)))


def _dropped(port: Ported) -> Iterator[tuple[Written, Use]]:
    """What is no longer written, where it used to be. A guard narrows what it tests, which counts as writing."""
    old, _, was, _ = port.sides
    for case in (case for case in port.cases if case.action in (Action.REMOVE, Action.CHANGE)):
        kept = [use.action for statement in case.edit.news for use in uses_in(statement)]
        for statement in (s for s in case.edit.olds if s in port.pairing.from_old.forward):
            twin = port.pairing.from_old.forward[statement]
            for use in (use for use in uses_in(statement) if use.action not in kept):
                if use.effect is Effect.ALTERS or (is_guard(statement) and use.effect is Effect.READS):
                    yield Written(old, statement, was, twin, twin), use._replace(effect=Effect.ALTERS)


def _may_differ(written: Written, subject: Token, port: Ported) -> bool:
    """Most subjects are functions, or are used only in statements that both have, which is quick to see."""
    ours, _, theirs, _, _ = written
    if not ours.is_data(subject):
        return False
    events = (*ours.in_run(subject), *theirs.in_run(ours.translate(subject)))
    return any(entry is not found.statement or entry not in port.identical for entry, found in events)


def _events(side: Side, subject: Token, at: Statement, use: Use) -> list[_Event]:
    """The other uses of that part of the subject, in a run that gets to the statement."""
    is_iterator = ITERATOR in Describer(side).name(subject, at)
    events = []
    for entry, found in side.in_run(subject):
        other, when = found.use.translated(side.translate), order(entry, at)
        if entry is at or when is Order.APART or is_log(found.statement) or not other.overlaps(use):
            continue
        is_used_up = is_iterator and other.effect is not Effect.SETS
        is_closed = entry.kind == "with" and entry not in at.ancestors() and other.way in (("",), ("with",))
        if is_used_up or (side.is_local(subject) and (is_closed or _is_updated(found.statement, found.use))):
            other = other._replace(effect=Effect.ALTERS)
        if isinstance(_value_of(entry), ast.GeneratorExp):  # it runs at any later time
            other, when = other._replace(effect=Effect.ASKS), Order.AFTER
        events.append(_Event(when, entry, found, other))
    return events


def _is_updated(statement: Statement, use: Use) -> bool:
    """The new value is made of the old one, and is not just a copy, as in `rows = list(rows)`."""
    is_copy = dotted(_value_of(statement)) in ("list()", "tuple()", "dict()")
    return use.effect is Effect.SETS and use.subject in variables_read(statement) and not is_copy


def _value_of(statement: Statement) -> ast.AST | None:
    return statement.parts[-1] if statement.kind in ("assign", "return") and statement.parts else None


def _interference(written: Written, our_use: Use, port: Ported) -> Iterator[str]:
    use, twin = our_use.translated(written.ours.translate), written.twin
    goes = written.theirs.function is port.before
    ours = _events(written.ours, our_use.subject, written.statement, use)
    theirs = _events(written.theirs, use.subject, twin, use)
    for event in _unshared(ours, theirs, port):
        if not goes and event.when is Order.BEFORE and CALLED in event.use.path and _prepares(event, use):
            yield f"the sibling has nothing like `{event.entry.brief}`, which the source runs before `{twin.brief}`"
        elif goes and event.entry is not event.found.statement and event.entry in port.pairing.diff.alignment.forward:
            yield f"`{twin.brief}` may have gone because of what `{event.entry.brief}` does in the source alone"
    yield from _other_derivatives(written, use, theirs, port) if use.effect is Effect.ALTERS and not goes else ()
    comes_too_late = [any(event.when is Order.AFTER for event in events) for events in (ours, theirs)] == [True, False]
    for event in _unshared(theirs, ours, port):
        is_removed = goes and event.entry not in port.kept
        is_on_another_item = event.use.action == use.action and event.use.part != use.part
        if event.when is Order.AFTER:
            bears = _is_affected(event, written, use, port)
        else:
            is_unset = use.effect is Effect.SETS and _is_ported(event, port)
            bears = (
                is_unset
                or (_prepares(event, use) and not _is_outlived(event, theirs, use, port))
                or (comes_too_late and _takes_a_copy(event, use))
            )
        if bears and not (is_removed or is_on_another_item):
            when = f"{event.when.value} `{twin.brief}`" + ", which would go" * goes
            yield f"the sibling's own `{event.entry.brief}` {event.use.effect.value} `{use.subject}` {when}"


def _other_derivatives(written: Written, use: Use, events: list[_Event], port: Ported) -> Iterator[str]:
    """What the sibling made of the object earlier may still depend on it, where the source has a copy."""
    lens = Lens(holder=True)
    for made in (event.entry for event in events if event.entry.kind == "assign" and event.entry in port.in_source):
        ours = port.in_source[made]
        for our_name, name in zip(sorted(ours.assigned), sorted(made.assigned), strict=False):
            if made.line < written.twin.line and written.theirs.is_local(name) and name != use.subject:
                kinds = Describer(written.theirs, lens).name(name, written.twin)
                others = kinds - Describer(written.ours, lens).name(our_name, written.statement)
                is_read = any(found.statement.line > written.twin.line for found in written.theirs.everywhere(name))
                if is_read and others and (ITERATOR in others or subject_of(_value_of(made))):
                    yield f"the sibling's `{made.brief}` would still depend on `{use.subject}`, which changes"


def _unshared(events: list[_Event], others: list[_Event], port: Ported) -> Iterator[_Event]:
    """The order of the statements that both have is a matter of place."""
    known = {(event.when, event.use.action) for event in others}
    own = (event for event in events if event.entry is not event.found.statement or event.entry not in port.identical)
    return (event for event in own if (event.when, event.use.action) not in known)


def _prepares(event: _Event, use: Use) -> bool:
    """Two calls of one method may read from a stream. A helper's call of a method is taken to leave attributes be."""
    earlier = event.use
    if event.entry is not event.found.statement and use.effect is Effect.READS and len(earlier.part) < len(use.part):
        return not isinstance(use.part[0], Token) and earlier.effect is Effect.ALTERS
    is_repeated = earlier.effect is Effect.ASKS and earlier.action == use.action
    return use.effect is not Effect.SETS and (earlier.effect is Effect.ALTERS or is_repeated)


def _is_outlived(event: _Event, events: list[_Event], use: Use, port: Ported) -> bool:
    """Both go on to call the object after it, so it has left that fit for calls."""
    if use.effect is Effect.READS or event.use.action == use.action or event.use.taker != DROPPED:
        return False
    shared = (other for other in events if other.when is Order.BEFORE and other.found.statement in port.identical)
    return any(other.use.taker == DROPPED and order(event.entry, other.entry) is Order.BEFORE for other in shared)


def _takes_a_copy(event: _Event, use: Use) -> bool:
    is_alias = use.effect is Effect.ALTERS and isinstance(_value_of(event.entry), _KEEP_THE_OBJECT)
    return use.effect.writes and event.entry.kind == "assign" and not event.use.effect.writes and not is_alias


def _is_affected(event: _Event, written: Written, use: Use, port: Ported) -> bool:
    """To read a variable that is set afresh is safe if it holds the same kind of value, which users.py sees to."""
    twin = written.twin
    is_afresh = use.effect is Effect.SETS and twin.kind != "with" and not _is_updated(twin, use)
    if is_afresh and written.theirs.is_local(use.subject):
        return event.use.effect is Effect.SETS
    if event.use.way == ("len",) and use.path[:1] in _KEEP_THE_LENGTH:
        return False
    return use.effect.writes and not (_is_ported(event, port) and _accepts(event, written))


def _is_ported(event: _Event, port: Ported) -> bool:
    """The use itself is new, and the sibling's own code leads to it."""
    found = event.found
    was = found.scope.module is port.after.module and port.before.module.scope_named_like(found.scope)
    return found.scope is not port.after and bool(was and found.use.subject not in was.words)


def _accepts(event: _Event, written: Written) -> bool:
    """Unless it is a guard that refuses the value which the port sets."""
    scope, statement, use = event.found
    value = getattr(written.twin.node, "value", None)
    if not (is_guard(statement) and isinstance(value, ast.expr)):
        return True
    return guard_passes(statement, use.subject.name, value, scope, written.theirs.project) is not False
