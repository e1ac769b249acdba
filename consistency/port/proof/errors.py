"""Part of condition 5: handlers still meet the errors that they are written for."""

import builtins
from collections.abc import Iterable, Iterator

from consistency.outline.project import base_names
from consistency.outline.statements import Statement
from consistency.outline.token_types import Variable
from consistency.outline.tokens import dotted
from consistency.port.proof.kinds import Describer
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.side import Side, calls_of


def handlers_still_fit(result: Result) -> Iterator[str]:
    for port in (port for port in result.scopes if port.after.is_function):
        if any(statement.kind == "raise" for case in port.cases for statement in case.edit.olds):
            yield from _lost_errors(port)
        yield from _uncaught_errors(port)


def _lost_errors(port: Ported) -> Iterator[str]:
    """A caller of the sibling's own may count on an error that the port takes away."""
    _, ours, was, now = port.sides
    lost = _errors(port.before.statements, was) - _errors(port.after.statements, now)
    lost -= {word.name for handler in _handlers_of_callers(ours) for word in port.tokens(handler)}
    for handler in _handlers_of_callers(now):
        if lost & _caught_by(handler):
            yield f"the sibling's `{handler.brief}` expects `{port.after.name}` as it was"


def _uncaught_errors(port: Ported) -> Iterator[str]:
    """A new handler is for an error that the source's code raises. Any expression may raise a built-in one."""
    _, ours, _, now = port.sides
    for handler, twin in (pair for pair in port.added.items() if pair[0].kind == "except"):
        if any(hasattr(builtins, name) for name in _caught_by(handler)) and _endings(handler, ours) != _endings(
            twin, now
        ):
            yield f"the sibling's helpers end otherwise, so nothing shows that they raise what `{twin.brief}` catches"
        if _caught_by(handler) & _errors(handler.clauses()[0].walk(), ours):
            if _caught_by(twin).isdisjoint(_errors(twin.clauses()[0].walk(), now)):
                yield f"nothing shows that the sibling's code raises what `{twin.brief}` catches"


def _endings(handler: Statement, side: Side) -> list[object]:
    helpers = (side.helper(call) for statement in handler.clauses()[0].walk() for call in calls_of(statement))
    return [Describer(side.inside(helper)).wording() for helper in helpers if helper]


def _errors(statements: Iterable[Statement], side: Side) -> set[str]:
    """The names of those that they and their helpers raise, with their bases."""
    run = list(statements)
    run += [s for helper in {h for statement in run for h in side.helpers_run_by(statement)} for s in helper.statements]
    names = {dotted(s.parts[0]).removesuffix("()") for s in run if s.kind == "raise" and s.parts}
    for cls in filter(None, [side.definition(Variable(name)) for name in names]):
        names.update(name for base in side.project.lineage(cls) for name in base_names(base))
    return {name.rpartition(".")[2] for name in names}


def _caught_by(handler: Statement) -> set[str]:
    return {word.name for word in handler.words}


def _handlers_of_callers(side: Side) -> Iterator[Statement]:
    holders = (holder for found in side.everywhere(side.subject) for holder in found.statement.ancestors())
    return (clause for s in holders if s.kind == "try" for clause in s.clauses() if clause.kind == "except")
