"""Part of condition 5: the sibling's own functions keep up the state that the port brings, or relies on."""

import ast
from collections.abc import Iterator

from consistency.match.names import are_twins
from consistency.outline.guards import flag_written, is_guard
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.token_types import Attribute, Token
from consistency.port.flow import Order, order
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.side import Side
from consistency.port.proof.surroundings import own_among, sharers
from consistency.port.proof.uses import literal_in, uses_in
from consistency.presence.flag_states import guard_passes


def state_is_kept_up(result: Result) -> Iterator[str]:
    for port in (port for port in result.scopes if port.after.is_function and port.after.name != "__init__"):
        yield from _flag_callers(port)
        yield from _refused_callers(port)
        yield from _stale_summaries(port)
        yield from _stale_results(port)


def _stale_summaries(port: Ported) -> Iterator[str]:
    """The source renews a new attribute wherever it changes what that is made of, and the sibling would not."""
    old, ours, _, now = port.sides
    stores = (s for s in (*port.added, *port.changed) if s.kind == "assign" and not literal_in(s.parts[-1]))
    written = {use.subject for s in stores if not flag_written(s) for use in uses_in(s) if use.effect.writes}
    tallies = (use.subject for s in port.added for use in uses_in(s) if use.effect.writes and s.kind != "assign")
    tallied = {name for name in tallies if sum(scope.name != "__init__" for scope in _writers(name, ours)) > 1}
    written |= tallied
    for new in sorted(name for name in written if name.is_own_attribute and not old.everywhere(name)):
        for name in sorted(word for word in port.source.words - {new} if word.is_own_attribute):
            writers = _writers(name, ours)
            if writers.keys() <= _writers(new, ours).keys() and any(scope.name != "__init__" for scope in writers):
                for scope, statement in _writers(port.translate(name), now).items():
                    if scope not in _writers(port.translate(new), now):
                        yield f"the sibling's own `{statement.brief}` would leave `{new}` out of date"
                uses = now.everywhere(port.translate(name)) if new in tallied else ()
                own = [found.statement for found in uses if found.use.effect.writes and port.is_own(found.statement)]
                member = (Attribute.of(port.translate(name).name),)
                for statement in own_among(port, sharers, name):
                    own += [statement] * any(u.effect.writes and u.path[:1] == member for u in uses_in(statement))
                yield from (
                    f"the sibling's own `{statement.brief}` would leave `{new}` out of date" for statement in own
                )


def _stale_results(port: Ported) -> Iterator[str]:
    """A new decorator keeps the result, and the sibling alone changes what that is made of."""
    for decorator in (s for case in port.cases for s in case.edit.news if s.kind == "decorator" and "cache" in s.text):
        for name in sorted(word for word in port.source.words if word.is_own_attribute):
            writers = _writers(port.translate(name), port.sides.before)
            own = set(own_among(port, sharers, name))
            for statement in (s for scope, s in writers.items() if s in own and scope.name != "__init__"):
                yield f"the sibling's own `{statement.brief}` would leave what `@{decorator.brief}` keeps out of date"


def _writers(subject: Token, side: Side) -> dict[Scope, Statement]:
    return {found.scope: found.statement for found in side.everywhere(subject) if found.use.effect.writes}


def _flag_callers(port: Ported) -> Iterator[str]:
    """A function of the sibling's own calls the one that now moves a flag, and goes on as if it had not."""
    _, ours, _, now = port.sides
    for flag in filter(None, map(flag_written, port.added.values())):
        for scope, statement, _ in now.everywhere(now.subject):
            is_shared = any(are_twins(scope.name, found.scope.name) for found in ours.everywhere(ours.subject))
            if scope.module is port.after.module and not (is_shared or port.source.module.scope_named_like(scope)):
                if statement is not scope.statements[-1] and flag not in scope.bound:
                    yield f"the sibling's own `{scope.name}` would go on after `{statement.brief}` has moved `{flag}`"


def _refused_callers(port: Ported) -> Iterator[str]:
    """It calls the function after it has given a flag a value that a new guard refuses, and the source does not."""
    _, ours, _, now = port.sides
    for guard in filter(is_guard, port.added.values()):
        refused = [list(_refused(test, side)) for test, side in ((port.in_source[guard], ours), (guard, now))]
        if len(refused[1]) > len(refused[0]):
            yield f"`{guard.brief}` would refuse the sibling's own `{refused[1][-1].brief}`"


def _refused(guard: Statement, side: Side) -> Iterator[Statement]:
    for flag in sorted(word for word in guard.words if word.is_own_attribute):
        for scope, call, _ in side.everywhere(side.subject):
            writes = [s for s in scope.statements if flag in s.assigned and order(s, call) is Order.BEFORE]
            if writes and flag_written(writes[-1]) and isinstance(value := writes[-1].parts[-1], ast.expr):
                if guard_passes(guard, flag.name, value, side.function, side.project) is False:
                    yield call
