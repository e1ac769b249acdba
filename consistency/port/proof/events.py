"""What else one run of a function does with a subject, before and after a statement."""

import ast
from collections.abc import Hashable
from typing import NamedTuple

from consistency.outline.guards import is_log
from consistency.outline.statements import Statement
from consistency.outline.token_types import Token
from consistency.outline.tokens import dotted
from consistency.port.flow import Order, order, variables_read
from consistency.port.proof.kinds import Describer
from consistency.port.proof.side import Occurrence, Side
from consistency.port.proof.uses import Effect, Use


class Event(NamedTuple):
    when: Order  # as seen from the statement
    entry: Statement  # the function's own statement that leads to it
    found: Occurrence
    use: Use  # in the sibling's names

    @property
    def is_in_helper(self) -> bool:
        return self.entry is not self.found.statement

    @property
    def sort(self) -> Hashable:
        """Two events of one sort ask the same of the statement. What a helper passes on may be converted there."""
        in_helper = self.is_in_helper and self.use.way == ("",)
        calls = in_helper and self.use.effect is Effect.READS and len(self.found.statement.calls)
        return self.when, self.use.action, in_helper, calls


def events_around(at: Statement, subject: Token, use: Use, side: Side) -> list[Event]:
    """Those on the same part of the subject as `use`, in a run that gets to the statement."""
    is_iterator = any(kind.name == "iterator" for kind in Describer(side).name(subject, at))
    events = []
    for entry, found in side.in_run(subject):
        other, when = found.use.translated(side.translate), order(entry, at)
        if entry is at or when is Order.APART or is_log(found.statement) or not other.overlaps(use):
            continue
        is_used_up = is_iterator and other.effect is not Effect.SETS
        is_closed = entry.kind == "with" and entry not in at.ancestors() and other.way in (("",), ("with",))
        if is_used_up or (side.is_local(subject) and (is_closed or updates(found.statement, found.use))):
            other = other._replace(effect=Effect.ALTERS)
        if isinstance(value_of(entry), ast.GeneratorExp):  # it runs at any later time
            other, when = other._replace(effect=Effect.ASKS), Order.AFTER
        events.append(Event(when, entry, found, other))
    return events


def updates(statement: Statement, use: Use) -> bool:
    """The new value is made of the old one, and is not just a copy, as in `rows = list(rows)`."""
    is_copy = dotted(value_of(statement)) in ("list()", "tuple()", "dict()")
    return use.effect is Effect.SETS and use.subject in variables_read(statement) and not is_copy


def value_of(statement: Statement) -> ast.AST | None:
    return statement.parts[-1] if statement.kind in ("assign", "return") and statement.parts else None
