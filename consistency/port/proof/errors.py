"""Part of condition 5: handlers still meet the errors that they are written for."""

import builtins
from collections.abc import Iterable, Iterator

from consistency.outline.guards import is_log
from consistency.outline.project import base_names
from consistency.outline.statements import Statement
from consistency.outline.token_types import Token
from consistency.outline.tokens import dotted, tokens_of
from consistency.port.proof.kinds import Describer
from consistency.port.proof.own_callers import calls_to
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.side import Side, calls_of
from consistency.port.proof.uses import uses_in


def handlers_still_fit(result: Result) -> Iterator[str]:
    for port in (port for port in result.scopes if port.after.is_function):
        if any(statement.kind == "raise" for case in port.cases for statement in case.edit.olds):
            yield from _lost_errors(port)
        for twin in (s for s in (*port.added.values(), *port.changed.values()) if s.kind == "except"):
            yield from _shadowing(twin, port)
        for handler, twin in (pair for pair in port.added.items() if pair[0].kind == "except"):
            for doubt in _doubts(handler, twin, port):
                yield f"the sibling's code {doubt}, so nothing shows that it raises what `{twin.brief}` catches"


def _lost_errors(port: Ported) -> Iterator[str]:
    """A caller of the sibling's own may count on an error that the port takes away."""
    _, ours, was, now = port.sides
    lost = _errors(port.before.statements, was) - _errors(port.after.statements, now)
    lost -= {word.name for handler in _handlers_of_callers(ours) for word in port.tokens(handler)}
    for handler in _handlers_of_callers(now):
        if lost & _caught_by(handler):
            yield f"the sibling's `{handler.brief}` expects `{port.after.name}` as it was"


def _doubts(handler: Statement, twin: Statement, port: Ported) -> Iterator[str]:
    """Why the sibling's code may not raise what a new handler is for. Any expression may raise a built-in error."""
    _, ours, _, now = port.sides
    bodies = [[s for s in clause.clauses()[0].walk() if not is_log(s)] for clause in (handler, twin)]
    if _caught_by(handler) & _errors(bodies[0], ours) and not _caught_by(twin) & _errors(bodies[1], now):
        yield "raises other errors"
    if not any(hasattr(builtins, name) for name in _caught_by(handler)):
        if (called := _callees(bodies[0], ours)) and called.isdisjoint(_callees(bodies[1], now)):
            yield "calls other things"
        return
    if _endings(bodies[0], ours) != _endings(bodies[1], now):
        yield "has helpers that end otherwise"
    for statement in (s for s in bodies[0] if s in port.twins and s not in port.added):
        for use in (use for use in uses_in(statement) if use.needs_a_value and ours.is_data(use.subject)):
            name = port.translate(use.subject)
            if Describer(now).name(name, port.twins[statement]) - Describer(ours).name(use.subject, statement):
                yield f"has another kind of `{name}`"


def _shadowing(twin: Statement, port: Ported) -> Iterator[str]:
    for clause in (clause for clause in twin.clauses() if clause.kind == "except" and clause not in port.identical):
        if clause is twin or clause not in port.earlier:
            continue
        first, second = sorted((clause, twin), key=lambda handler: handler.line)
        if _caught_by(first) & {base for name in _caught_by(second) for base in _ancestors(name, port.sides.after)}:
            names = (f"the sibling's own `{s.brief}`" if s is clause else f"`{s.brief}`" for s in (first, second))
            yield "{} would catch the errors of {} first".format(*names)


def _callees(statements: list[Statement], side: Side) -> set[Token]:
    return {side.translate(tokens_of(call.func)[-1]) for statement in statements for call in calls_of(statement)}


def _endings(statements: list[Statement], side: Side) -> list[object]:
    helpers = (side.helper(call) for statement in statements for call in calls_of(statement))
    return [Describer(side.inside(helper)).wording() for helper in helpers if helper]


def _errors(statements: Iterable[Statement], side: Side) -> set[str]:
    """The names of those that they and their helpers raise, with their bases."""
    run = list(statements)
    run += [s for helper in {h for statement in run for h in side.helpers_run_by(statement)} for s in helper.statements]
    names = {dotted(s.parts[0]).removesuffix("()") for s in run if s.kind == "raise" and s.parts}
    return {base for name in names for base in _ancestors(name, side)}


def _ancestors(error: str, side: Side) -> set[str]:
    cls = side.project.resolve(error, side.function)
    bases = (name for base in side.project.lineage(cls) for name in base_names(base)) if cls and cls.is_class else ()
    names = {name.rpartition(".")[2] for name in (error, *bases)}
    built_in = (getattr(builtins, name, None) for name in names)
    return names | {base.__name__ for kind in built_in if isinstance(kind, type) for base in kind.__mro__}


def _caught_by(handler: Statement) -> set[str]:
    return {word.name for word in handler.words - handler.writes}


def _handlers_of_callers(side: Side) -> Iterator[Statement]:
    holders = (holder for found in calls_to(side) for holder in found.statement.ancestors())
    return (clause for s in holders if s.kind == "try" for clause in s.clauses() if clause.kind == "except")
