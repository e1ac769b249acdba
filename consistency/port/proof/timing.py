"""Part of condition 1: where the two differ, neither gets at what the port works on in a way that bears on it.

Two uses bear on each other if one of them writes. The source's author has weighed those that the source has.
"""

import ast
from collections.abc import Iterator

from consistency.match.diff import Action
from consistency.outline.guards import is_guard
from consistency.outline.statements import Statement
from consistency.outline.token_types import Token
from consistency.port.flow import Order, order
from consistency.port.proof.events import Event, events_around, updates, value_of
from consistency.port.proof.kinds import Describer
from consistency.port.proof.result import Ported, Result, Written
from consistency.port.proof.side import Side, shared_writes
from consistency.port.proof.uses import CALLED, DROPPED, Effect, Use, uses_in
from consistency.presence.flag_states import guard_passes

_KEEP_THE_LENGTH = ((".sort",), (".reverse",))
_KEEP_THE_OBJECT = (ast.Name, ast.Attribute, ast.List, ast.Tuple, ast.Dict)


def in_time(result: Result) -> Iterator[str]:
    for port in (port for port in result.scopes if port.after.is_function):
        differing: dict[tuple[Side, Token], bool] = {}
        for written, use in _with_their_helpers([*port.touches, *_dropped(port)]):
            theirs = written.theirs
            if theirs.function in (port.after, port.before) and written.twin.kind not in ("parameter", "decorator"):
                if (key := (theirs, use.subject)) not in differing:
                    differing[key] = _may_differ(written, use.subject, port)
                yield from _Runs(written, use, port).interference() if differing[key] else ()


def _with_their_helpers(touches: list[tuple[Written, Use]]) -> Iterator[tuple[Written, Use]]:
    """A call writes what its helper does."""
    for written, use in touches:
        yield written, use
        if use.path[:1] == (CALLED,) and (helper := written.ours.definition(use.subject)) and helper.is_function:
            yield from ((written, inner) for inner in shared_writes(written.ours.inside(helper)))


def _dropped(port: Ported) -> Iterator[tuple[Written, Use]]:
    """What is no longer done, where it used to be. A guard narrows what it tests, which counts as altering that."""
    old, _, was, _ = port.sides
    for case in (case for case in port.cases if case.action in (Action.REMOVE, Action.CHANGE)):
        kept = [use.action for statement in case.edit.news for use in uses_in(statement)]
        for statement in (s for s in case.edit.olds if s in port.pairing.from_old.forward):
            twin = port.pairing.from_old.forward[statement]
            for use in (use for use in uses_in(statement) if use.action not in kept):
                is_call = use.way == (CALLED, DROPPED)
                if is_call or use.effect is Effect.ALTERS or (is_guard(statement) and use.effect is Effect.READS):
                    yield Written(old, statement, was, twin, twin), use._replace(effect=Effect.ALTERS)


def _may_differ(written: Written, subject: Token, port: Ported) -> bool:
    """Most subjects are functions, or are used only in statements that both have, which is quick to see."""
    ours, _, theirs, _, _ = written
    if not ours.is_data(subject):
        return False
    run = (*ours.in_run(subject), *theirs.in_run(ours.translate(subject)))
    return any(entry is not found.statement or entry not in port.identical for entry, found in run)


class _Runs:
    """Of the source and of the sibling, around one use that the port brings or takes away."""

    def __init__(self, written: Written, use: Use, port: Ported) -> None:
        self.written, self.port, self.twin = written, port, written.twin
        self.use = use.translated(written.ours.translate)
        self.goes = written.theirs.function is port.before
        self.ours = events_around(written.statement, use.subject, self.use, written.ours)
        self.theirs = events_around(self.twin, self.use.subject, self.use, written.theirs)

    def interference(self) -> Iterator[str]:
        subject, brief = self.use.subject, self.twin.brief
        for event in self._unshared(self.ours, self.theirs):
            if self.goes and event.is_in_helper and event.entry in self.port.pairing.diff.alignment.forward:
                yield f"`{brief}` may have gone because of what `{event.entry.brief}` does in the source alone"
            elif not self.goes and event.when is Order.BEFORE and CALLED in event.use.path and self._prepares(event):
                yield f"the sibling has nothing like `{event.entry.brief}`, which the source runs before `{brief}`"
        for event in self._unshared(self.theirs, self.ours):
            is_removed = self.goes and event.entry not in self.port.kept
            is_on_another_item = event.use.action == self.use.action and event.use.part != self.use.part
            bears = self._is_affected if event.when is Order.AFTER else self._affects
            if not (is_removed or is_on_another_item) and bears(event):
                when = f"{event.when.value} `{brief}`" + ", which would go" * self.goes
                yield f"the sibling's own `{event.entry.brief}` {event.use.effect.value} `{subject}` {when}"
        for event in self.theirs if self._changes_the_value and not self.goes else ():
            if self._derives_otherwise(event):
                yield f"the sibling's `{event.entry.brief}` draws on `{subject}` in its own way, before `{brief}`"

    @property
    def _changes_the_value(self) -> bool:
        return self.use.effect is Effect.ALTERS or updates(self.twin, self.use)

    def _unshared(self, events: list[Event], others: list[Event]) -> Iterator[Event]:
        """The order of the statements that both have is a matter of place."""
        known = {event.sort for event in others}
        return (e for e in events if e.sort not in known and (e.is_in_helper or e.entry not in self.port.identical))

    def _affects(self, event: Event) -> bool:
        if self.use.effect is Effect.SETS:
            return self._is_ported(event)
        if event.use.effect is Effect.SETS and not self.written.theirs.is_local(self.use.subject):
            return self.use.effect is Effect.READS and not self.goes and not self._is_ported(event)
        was_read_there = self.written.earlier and self.use.subject in self.written.earlier.words and not self.goes
        if was_read_there and self.use.effect is Effect.READS and CALLED in event.use.path:
            return False
        return self._prepares(event) and not self._is_outlived(event)

    def _prepares(self, event: Event) -> bool:
        """Two calls may read from one stream. A helper's call of a method is taken to leave attributes be."""
        earlier, use = event.use, self.use
        if event.is_in_helper and use.effect is Effect.READS and len(earlier.part) < len(use.part):
            return earlier.effect is Effect.ALTERS and not isinstance(use.part[0], Token)
        is_stream = earlier.action == use.action or (use.subject.is_variable and earlier.part == use.part)
        reads_on = earlier.effect is use.effect is Effect.ASKS and is_stream
        return use.effect is not Effect.SETS and (earlier.effect is Effect.ALTERS or reads_on)

    def _is_outlived(self, event: Event) -> bool:
        """Both go on to call the object after it, so it has left that fit for calls."""
        if self.use.effect is Effect.READS or event.use.action == self.use.action or event.use.taker != DROPPED:
            return False
        shared = (e for e in self.theirs if e.when is Order.BEFORE and e.found.statement in self.port.identical)
        return any(e.use.taker == DROPPED and order(event.entry, e.entry) is Order.BEFORE for e in shared)

    def _is_affected(self, event: Event) -> bool:
        """To read a variable that is set afresh is safe if it holds the same kind of value, which users.py sees to."""
        is_afresh = self.use.effect is Effect.SETS and self.twin.kind != "with" and not self._changes_the_value
        if is_afresh and self.written.theirs.is_local(self.use.subject):
            return event.use.effect is Effect.SETS
        if self.use.effect is Effect.ASKS:  # it may take what the sibling goes on to ask for
            return self.use.subject.is_variable and event.use.action == self.use.action
        if event.use.way == ("len",) and self.use.path[:1] in _KEEP_THE_LENGTH:
            return False
        return self.use.effect.writes and not (self._is_ported(event) and self._accepts(event))

    def _derives_otherwise(self, event: Event) -> bool:
        """It gives a variable, which is read later, something else of the subject than the source does."""
        made, side = event.entry, self.written.theirs
        if made.kind != "assign" or made.line >= self.twin.line or event.is_in_helper or event.use.effect.writes:
            return False
        names = [name for name in made.assigned - {self.use.subject} if side.is_local(name)]
        if not any(found.statement.line > self.twin.line for name in names for found in side.everywhere(name)):
            return False
        if (ours := self.port.in_source.get(made)) is None:
            return self.use.effect is Effect.SETS or not isinstance(value_of(made), _KEEP_THE_OBJECT)
        ways = {e.use.way for e in self.ours if e.entry is ours}
        return (bool(ways) and event.use.way not in ways) or _is_lazy(made, side) > _is_lazy(ours, self.written.ours)

    def _is_ported(self, event: Event) -> bool:
        """The use itself is new, and the sibling's own code leads to it."""
        scope, port = event.found.scope, self.port
        was = scope.module is port.after.module and port.before.module.scope_named_like(scope)
        return scope is not port.after and bool(was and event.found.use.subject not in was.words)

    def _accepts(self, event: Event) -> bool:
        """Unless it is a guard that refuses the value which the port sets."""
        scope, statement, use = event.found
        value = getattr(self.twin.node, "value", None)
        if not (is_guard(statement) and isinstance(value, ast.expr)):
            return True
        return guard_passes(statement, use.subject.name, value, scope, self.written.theirs.project) is not False


def _is_lazy(statement: Statement, side: Side) -> bool:
    return any(
        kind.name == "iterator" for name in statement.assigned for kind in Describer(side).set_by(statement, name)
    )
