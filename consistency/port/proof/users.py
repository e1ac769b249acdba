"""Part of condition 5: where the port makes a subject another kind of thing, the sibling uses it as the source does."""

from collections.abc import Iterator
from functools import cache

from consistency.match.names import plain_name
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.token_types import OwnAttribute, Token
from consistency.port.flow import result_of
from consistency.port.proof.kinds import Describer, Kinds, Lens
from consistency.port.proof.remote import remote_calls
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.side import Occurrence, Side, occurrences_in
from consistency.port.proof.uses import CALLED, TESTED, Effect, Path, use_of_call, uses_in


def users_still_fit(result: Result) -> Iterator[str]:
    seen: set[tuple[Scope | None, Token]] = set()
    for port in result.scopes:
        for subject in _redefined(port):
            if (key := (port.after if port.sides.source.is_local(subject) else port.cls, subject)) not in seen:
                seen.add(key)
                yield from _unfit_uses(subject, port)
        if port.after.is_function:
            yield from _mixed_results(port)
            yield from _stale_summaries(port) if port.after.name != "__init__" else ()


def _redefined(port: Ported) -> list[Token]:
    """What the edits write, and the function itself, as far as the sibling had them."""
    edited = (s for case in port.cases for s in (*case.edit.olds, *case.edit.news))
    subjects = [use.subject for statement in edited for use in uses_in(statement) if use.effect.writes]
    if port.after.is_class:
        subjects = [OwnAttribute.of(subject.name) for subject in subjects]
    elif port.after.is_function:
        subjects.append(port.sides.source.subject)
    was = port.sides.before
    return [s for s in dict.fromkeys(subjects) if was.definition(name := port.translate(s)) or was.setters(name)]


def _unfit_uses(subject: Token, port: Ported) -> Iterator[str]:
    _, ours, was, now = port.sides
    name = port.translate(subject)
    looks_afar = now.definition(name) is port.after and _changes_its_results(port)

    @cache
    def kinds(lens: Lens, at: Statement | None) -> tuple[Kinds, Kinds]:
        return Describer(was, lens).name(name, at and port.earlier[at]), Describer(now, lens).name(name, at)

    @cache
    def ways_in_source() -> set[Path]:
        return {_way(found, ours) for found in _readers(subject, ours, looks_afar)}

    for found in _readers(name, now, looks_afar):
        at, last_step = found.statement if now.is_local(name) else None, found.use.way[-1]
        if found.scope in port.copies or (at and (at not in port.earlier or at in port.identical)):
            continue
        before, after = kinds(Lens.of(found.use)._replace(holder=False), at)
        is_noticed = any(last_step or kind.shows for kind in before ^ after)
        is_ready = before < after and last_step in (TESTED, "== None")
        if is_noticed and not is_ready and _way(found, now) not in ways_in_source():
            yield f"the sibling's `{found.statement.brief}` expects `{name.name}` as it was"


def _changes_its_results(port: Ported) -> bool:
    if not any(s.kind == "return" or s.assigned or result_of(s) for case in port.cases for s in case.edit.news):
        return False
    return any(kind.shows for kind in Describer(port.sides.before).results() ^ Describer(port.sides.after).results())


def _readers(subject: Token, side: Side, looks_afar: bool) -> Iterator[Occurrence]:
    """Where a variable takes a function's result, the uses of that variable stand for the call."""
    calls = remote_calls(side.function, side.project) if looks_afar else ()
    remote = (Occurrence(scope, s, use_of_call(subject, call, s)) for scope, s, call in calls)
    for found in (*side.everywhere(subject), *remote):
        scope, statement, use = found
        names = [name for name in statement.assigned if side.inside(scope).is_local(name)]
        if use.way == (CALLED, "") and statement.kind == "assign" and len(names) == 1:
            for later in occurrences_in(scope, names[0]):
                if later.statement.line > statement.line and later.use.effect is not Effect.SETS:
                    yield later._replace(use=later.use._replace(path=(CALLED, *later.use.path)))
        elif use.effect is not Effect.SETS:
            yield found


def _way(found: Occurrence, side: Side) -> Path:
    """A value that is only passed on may be taken apart later, so that use speaks for its own function alone."""
    way = found.use.translated(side.translate).way
    return way if way[-1] else (*way, plain_name(found.scope.name).removeprefix("a"))


def _mixed_results(port: Ported) -> Iterator[str]:
    """The sibling's results would come in more shapes than they did, and than the source's do."""
    if any(map(result_of, (*port.added, *port.changed))):
        results = (Describer(side).results() for side in port.sides[1:])
        ours, was, now = ({k if k.name == "tuple" else None for k in kinds if k.shows} for kinds in results)
        if len(now) > max(len(ours), len(was)):
            yield f"the sibling's own results of `{port.after.name}` would have another shape than the new one"


def _stale_summaries(port: Ported) -> Iterator[str]:
    """The source renews a new attribute wherever it changes what that is made of, and the sibling would not."""
    old, ours, _, now = port.sides
    for statement in (s for s in (*port.added, *port.changed) if s.kind == "assign"):
        attributes = sorted(word for word in statement.words - statement.assigned if word.is_own_attribute)
        for new in (name for name in statement.assigned if name.is_own_attribute and not old.everywhere(name)):
            for name in attributes:
                if all(new in found.scope.bound for found in ours.everywhere(name) if found.use.effect.writes):
                    for found in now.everywhere(port.translate(name)):
                        if found.use.effect.writes and port.translate(new) not in found.scope.bound:
                            yield f"the sibling's own `{found.statement.brief}` would leave `{new}` out of date"
