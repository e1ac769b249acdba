"""Part of condition 5: the sibling's own functions keep up the state that the port brings, or relies on."""

from collections.abc import Iterator

from consistency.outline.guards import flag_written
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.token_types import Attribute, Token
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.side import Side
from consistency.port.proof.surroundings import own_among, sharers
from consistency.port.proof.uses import literal_in, uses_in


def state_is_kept_up(result: Result) -> Iterator[str]:
    for port in (port for port in result.scopes if port.after.is_function and port.after.name != "__init__"):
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
