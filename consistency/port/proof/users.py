"""Part of condition 5: where the port makes a subject another kind of thing, the sibling uses it as the source does."""

import ast
from collections.abc import Iterator
from functools import cache

from consistency.match.names import plain_name
from consistency.outline.guards import is_enum, is_log
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.token_types import OwnAttribute, Token, Variable
from consistency.outline.tokens import dotted, tokens_of
from consistency.port.flow import result_of
from consistency.port.proof.kinds import CONTAINERS, TEMPLATE_STEPS, Describer, Kinds, Lens
from consistency.port.proof.remote import remote_calls
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.side import Occurrence, Side, calls_of, occurrences_in
from consistency.port.proof.surroundings import callers, own_among
from consistency.port.proof.uses import (
    CALLED,
    DROPPED,
    STORED,
    TESTED,
    Effect,
    Path,
    Use,
    subject_of,
    use_of_call,
    uses_in,
)


def users_still_fit(result: Result) -> Iterator[str]:
    seen: set[tuple[Scope | None, Token]] = set()
    for port in result.scopes:
        for subject in _redefined(port):
            if (key := (port.after if port.sides.source.is_local(subject) else port.cls, subject)) not in seen:
                seen.add(key)
                yield from _unfit_uses(subject, port)
                yield from _unadapted_readers(subject, port)
        if is_enum(port.after):
            yield from _incomplete_tables(port)
            yield from _renumbered(port)
        if port.after.is_function:
            yield from _unadapted_calls(port)
            yield from _mixed_results(port)


def _redefined(port: Ported) -> list[Token]:
    """What the edits write, and the function itself, as far as the sibling had them."""
    edited = (s for case in port.cases for s in (*case.edit.olds, *case.edit.news))
    subjects = [use.subject for statement in edited for use in uses_in(statement) if use.effect.writes]
    given = {subject for subject in subjects if port.sides.source.is_local(subject)}
    kept = (found.statement for subject in sorted(given) for found in occurrences_in(port.source, subject))
    subjects += (name for statement in kept for name in statement.assigned if name.is_own_attribute)
    if port.after.is_class:
        subjects = [OwnAttribute.of(subject.name) for subject in subjects]
    elif port.after.is_function:
        subjects.append(port.sides.source.subject)
    was = port.sides.before
    return [s for s in dict.fromkeys(subjects) if was.definition(name := port.translate(s)) or was.setters(name)]


def _unfit_uses(subject: Token, port: Ported) -> Iterator[str]:
    old, ours, was, now = port.sides
    name = port.translate(subject)
    looks_afar = now.definition(name) is port.after and _changes_its_results(port)
    is_set_anew = any(subject in statement.assigned for statement in port.changed)

    @cache
    def kinds(lens: Lens, at: Statement | None) -> tuple[Kinds, Kinds]:
        return Describer(was, lens).name(name, at and port.earlier[at]), Describer(now, lens).name(name, at)

    @cache
    def ways_in_source() -> set[Path]:
        return {_way(found, ours) for found in _readers(subject, ours, looks_afar)}

    @cache
    def is_used_anew() -> bool:
        """The source's uses changed along with the value, so it may mean something else though it looks alike."""
        return is_set_anew and bool({_way(found, old) for found in _readers(subject, old, False)} - ways_in_source())

    for found in _readers(name, now, looks_afar):
        at, last_step = found.statement if now.is_local(name) else None, found.use.way[-1]
        if found.scope in port.copies or (at and (at not in port.earlier or at in port.identical)):
            continue
        before, after = kinds(_lens_for(found.use), at)
        is_noticed = before != after and (bool(last_step) or any(kind.shows for kind in after - before))
        is_noticed = is_noticed or (found.use.needs_a_value and is_used_anew())
        counts_on_a_number = _lens_for(found.use).position or found.use.operand.isdigit()
        is_noticed = is_noticed or (is_set_anew and counts_on_a_number and at is not None)
        only_gains_values = before < after and all(kind.name != "error" for kind in after - before)
        is_ready = only_gains_values and last_step in (TESTED, "== None")
        if is_noticed and not is_ready and _way(found, now) not in ways_in_source():
            yield f"the sibling's `{found.statement.brief}` expects `{name.name}` as it was"


def _unadapted_readers(subject: Token, port: Ported) -> Iterator[str]:
    """The source rewrote its readers along with the value. So it may mean something else, though it looks alike."""
    old, ours, was, now = port.sides
    is_result = port.after.is_function and subject == ours.subject
    if ours.is_local(subject) or not any(result_of(s) if is_result else _stores(s, subject) for s in port.changed):
        return
    name = port.translate(subject)
    earlier, later, had, has = (
        {
            (plain_name(o.scope.name), *map(side.translate, o.statement.tokens)): o
            for o in _readers(spelling, side, False)
        }
        for side, spelling in ((old, subject), (ours, subject), (was, name), (now, name))
    )
    rewritten = {o.scope.name for key, o in earlier.items() if key not in later and o.scope is not old.function}
    if any(o.scope.name in rewritten for key, o in later.items() if key not in earlier):
        for key, found in has.items():
            if key in had and key not in earlier and key not in later and _takes_from(found):
                yield f"its uses change with `{name.name}`, and the sibling's `{found.statement.brief}` does not"


def _takes_from(found: Occurrence) -> bool:
    """To count or empty a container, or to ask for a key, is the same whatever it holds."""
    use = found.use
    return not (is_log(found.statement) or use.way == ("len",) or use.taker in ("in", DROPPED, "del"))


def _stores(statement: Statement, subject: Token) -> bool:
    return any(use.subject == subject and use.effect.writes for use in uses_in(statement))


def _unadapted_calls(port: Ported) -> Iterator[str]:
    """The source's calls of the function changed along with its body, so each of the sibling's must be like those."""
    old, ours, was, now = port.sides
    if all(case.edit.in_signature for case in port.cases):
        return
    calls, earlier_calls = (_arguments(side) for side in (ours, old))
    if earlier_calls - calls and calls - earlier_calls:
        for found in now.everywhere(now.subject):
            if _passed(found, now) - calls and not _passed(found, now) - _arguments(was):
                yield f"its calls change with `{port.after.name}`, and the sibling's `{found.statement.brief}` does not"


def _arguments(side: Side) -> set[object]:
    return {arguments for found in side.everywhere(side.subject) for arguments in _passed(found, side)}


def _passed(found: Occurrence, side: Side) -> set[object]:
    """The forms of the positional arguments, without the caller's variables."""
    calls = (call for call in calls_of(found.statement) if call.args and subject_of(call.func) == side.subject)
    caller = side.inside(found.scope)
    return {tuple(side.translate(t) for t in tokens_of(*call.args) if not caller.is_local(t)) for call in calls}


def _lens_for(use: Use) -> Lens:
    """Who else holds an object matters where it is a function's result."""
    lens = Lens.of(use)
    return lens._replace(contents=True, holder=lens.holder and lens.call)


def _changes_its_results(port: Ported) -> bool:
    if not any(s.kind == "return" or s.assigned or result_of(s) for case in port.cases for s in case.edit.news):
        return False
    return any(kind.shows for kind in Describer(port.sides.before).results() ^ Describer(port.sides.after).results())


def _readers(subject: Token, side: Side, looks_afar: bool) -> Iterator[Occurrence]:
    """Where a variable takes a function's result, the uses of that variable stand for the call."""
    calls = remote_calls(side.function, side.project) if looks_afar else ()
    remote = (Occurrence(scope, s, use_of_call(subject, call, s)) for scope, s, call in calls)
    for found in (*side.everywhere(subject), *side.on_other_objects(subject), *remote):
        scope, statement, use = found
        names = [name for name in statement.assigned if side.inside(scope).is_local(name)]
        if use.way == (CALLED, "") and statement.kind == "assign" and len(names) == 1:
            for later in occurrences_in(scope, names[0]):
                if later.statement.line > statement.line and later.use.effect is not Effect.SETS:
                    yield later._replace(use=later.use._replace(path=(CALLED, *later.use.path)))
        elif use.effect is not Effect.SETS:
            yield found


def _way(found: Occurrence, side: Side) -> Path:
    """A value that is passed on may be taken apart later, so that use speaks for its own function alone."""
    way = found.use.translated(side.translate).way
    if way[-1] in TEMPLATE_STEPS:
        return tuple(map(side.translate, found.statement.tokens))
    if found.use.taker == STORED and way[-1].startswith("["):
        return (STORED,)
    return way if way[-1] else (*way, plain_name(found.scope.name).removeprefix("a"))


def _incomplete_tables(port: Ported) -> Iterator[str]:
    """A table of the sibling's own has each member of an enum for a key, and would not have the new one."""
    before, after = _members(port.before), _members(port.after)
    shared = {statement.key for statement in port.source.module.top.statements}
    for _, statement, _ in port.sides.after.everywhere(Variable(port.after.name)):
        tables = (set(map(dotted, node.keys)) for node in statement.nodes if isinstance(node, ast.Dict))
        if statement.key not in shared and any(before <= keys < after for keys in tables):
            yield f"the sibling's `{statement.brief}` would lack the new member"


def _renumbered(port: Ported) -> Iterator[str]:
    """`auto()` counts, so a member in the middle moves those after it. The sibling alone asks for their numbers."""
    was, now = ([s.key for s in scope.statements if "auto" in s.text] for scope in (port.before, port.after))
    for user in own_among(port, callers, Variable(port.source.name)) if now[: len(was)] != was else ():
        if not user.words.isdisjoint(("int", ".value")) or port.after.name in (dotted(c.func) for c in user.calls):
            yield f"the members would get other numbers, which the sibling's own `{user.brief}` uses"


def _members(enum: Scope) -> set[str]:
    return {f"{enum.name}.{name}" for statement in enum.statements for name in statement.assigned}


def _mixed_results(port: Ported) -> Iterator[str]:
    """The sibling's results would come in more shapes than they did, and than the source's do."""
    if any(map(result_of, (*port.added, *port.changed))):
        results = (Describer(side).results() for side in port.sides[1:])
        ours, was, now = ({k if k.name in CONTAINERS else None for k in kinds if k.shows} for kinds in results)
        if len(now) > max(len(ours), len(was)):
            yield f"the sibling's own results of `{port.after.name}` would have another shape than the new one"
