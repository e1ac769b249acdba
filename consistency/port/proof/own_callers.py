"""Part of condition 5: the calls of the edited function that the sibling alone makes.

The source's author has not seen them. So the function may lose an effect, gain a way out or change its results only if
each of them is shown not to mind.
"""

import ast
from collections.abc import Iterator

from consistency.match.diff import Action, Edit
from consistency.match.names import are_twins, name_parts
from consistency.outline.guards import flag_written, is_guard, is_log
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.token_types import Token
from consistency.outline.tokens import dotted, is_text
from consistency.port.flow import Order, order, result_of
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.side import Occurrence, Side, calls_of, occurrences_in
from consistency.port.proof.surroundings import callers, own_among
from consistency.port.proof.uses import CALLED, DROPPED, TESTED, Effect, Use, attributes_written, uses_in
from consistency.presence.flag_states import guard_passes


def own_callers_do_not_mind(result: Result) -> Iterator[str]:
    for port in (port for port in result.scopes if port.after.is_function):
        for call in _own_calls(port):
            written_for = f"the sibling's own `{call.statement.brief}` was written for `{port.after.name}`"
            if port.before.is_generator != port.after.is_generator:
                yield f"{written_for} as it was"
            if port.required and any(isinstance(n, ast.Starred) for n in call.statement.nodes):
                yield f"{written_for} with fewer parameters"
            for edit in (case.edit for case in port.cases if not case.edit.in_signature):
                yield from (f"{written_for} with `{old.brief}`" for old in _missed(edit, call, port))
            yield from (f"{written_for} without `{s.brief}`" for s in port.added.values() if _disturbs(s, call, port))
        yield from _done_by_its_caller(port)
        yield from _called_at_another_time(port)


def calls_to(side: Side) -> Iterator[Occurrence]:
    """In the other functions of its file."""
    others = (call for call in side.on_other_objects(side.subject) if _is_on_an_instance(call, side))
    found = (*side.everywhere(side.subject), *others)
    return (call for call in found if call.scope is not side.function and call.use.effect is not Effect.SETS)


def _is_on_an_instance(call: Occurrence, side: Side) -> bool:
    """Going by what makes the variable, or else by its name: `pool` for a `ConnectionPool`."""
    members = (node for node in call.statement.nodes if isinstance(node, ast.Attribute))
    values, cls = side.inside(call.scope).values, side.function.owner
    for name in (dotted(node.value) for node in members if node.attr == side.subject.name):
        kind = values.kind(name)
        if isinstance(kind, Scope) and cls in side.project.lineage(kind):
            return True
        if kind is None and cls and name.islower() and not set(name_parts(name)).isdisjoint(name_parts(cls.name)):
            return True
    return False


def _own_calls(port: Ported) -> list[Occurrence]:
    old, ours, _, now = port.sides
    known = {found.scope.name for side in (old, ours) for found in calls_to(side)}
    return [call for call in calls_to(now) if not any(are_twins(call.scope.name, name) for name in known)]


def _missed(edit: Edit, call: Occurrence, port: Ported) -> Iterator[Statement]:
    """What goes, and the caller may count on: an effect, an error, the form of a result, or that it alters nothing."""
    if edit.action is Action.REMOVE:
        yield from (old for old in edit.olds if _lasts(old, port.sides.old_source))
    elif edit.action is Action.CHANGE and not is_log(edit.statement):
        old, result = edit.olds[0], result_of(edit.statement)
        is_reshaped = result and (is_text(result) or any(not token.is_word for token in edit.lost))
        kept = {use.way for case in port.cases for statement in case.edit.news for use in uses_in(statement)}
        loses_an_error = _is_tried(call) and any(use.needs_a_value and use.way not in kept for use in uses_in(old))
        writes_more = attributes_written(edit.statement) > attributes_written(old)
        if (is_reshaped and call.use.taker != DROPPED) or loses_an_error or writes_more:
            yield old


def _lasts(statement: Statement, side: Side) -> bool:
    """It has an effect that outlives the call."""
    writes = (use for use in uses_in(statement) if use.effect.writes and not side.is_local(use.subject))
    return not is_log(statement) and (statement.kind in ("call", "raise", "assert") or any(writes))


def _is_tried(call: Occurrence) -> bool:
    return any(clause.kind == "except" for holder in call.statement.ancestors() for clause in holder.clauses())


def _disturbs(new: Statement, call: Occurrence, port: Ported) -> bool:
    if _is_a_way_out(new, port.after):
        return not (_only_forwards(call) or _has_ordinary_input(new, call, port) or _is_ready_for(new, call, port))
    if (flag := flag_written(new)) and call.scope.name != "__init__" and flag not in call.scope.bound:
        if call.statement is not call.scope.statements[-1]:  # it goes on as if the flag had not moved
            return True
    written = (use for use in uses_in(new) if use.effect.writes and use.subject.is_own_attribute and not is_log(new))
    return any(_uses_too(use, call, port) for use in written if port.sides.before.everywhere(use.subject))


def _uses_too(use: Use, call: Occurrence, port: Ported) -> bool:
    run = (found for _, found in port.sides.after.inside(call.scope).in_run(use.subject))
    return any(o.scope is not port.after and o.use.overlaps(use) and not is_log(o.statement) for o in run)


def _is_a_way_out(statement: Statement, function: Scope) -> bool:
    is_early = statement.kind == "return" and statement is not function.statement.children[-1]
    return is_early or statement.kind in ("raise", "assert") or "sys.exit" in map(dotted, statement.nodes)


def _only_forwards(call: Occurrence) -> bool:
    """It does nothing but hand on what it was given, so its own callers meet what the source's do."""
    given = {parameter.name for parameter in call.scope.parameters}
    names = {dotted(value.value if isinstance(value, ast.Starred) else value) for value in _passed(call)}
    return names <= given and [s for s in call.scope.statements if not is_log(s)] == [call.statement]


def _passed(call: Occurrence) -> list[ast.expr]:
    calls = (inner for inner in calls_of(call.statement) if dotted(inner.func).endswith(call.use.subject.name))
    return [value for inner in calls for value in (*inner.args, *(keyword.value for keyword in inner.keywords))]


def _has_ordinary_input(way_out: Statement, call: Occurrence, port: Ported) -> bool:
    """A guard on values is meant for this caller too, unless that passes an edge case or counts on the outcome."""
    guard = _guard_of(way_out)
    if guard is None or any(word.is_own_attribute for word in guard.words):
        return False
    is_refused = False in _answers(guard, call, port)
    is_odd = any(_is_an_edge_case(node) for value in _passed(call) for node in ast.walk(value))
    counts_on_it = _is_tried(call) or (way_out.kind == "return" and call.use.taker != DROPPED)
    return not (is_refused or is_odd or counts_on_it)


def _is_an_edge_case(node: ast.AST) -> bool:
    """Negative, empty, or good for one reading only."""
    return isinstance(node, ast.USub | ast.GeneratorExp) or getattr(node, "elts", getattr(node, "keys", None)) == []


def _is_ready_for(way_out: Statement, call: Occurrence, port: Ported) -> bool:
    """It asks only whether there is a result, gives the guard a value that passes, or has no say in what that tests."""
    if way_out.kind == "return" and call.use.way == (CALLED, TESTED):
        return not _is_tried(call)
    guard = _guard_of(way_out)
    return guard is not None and (_leaves_the_state_be(guard, call, port) or True in _answers(guard, call, port))


def _guard_of(way_out: Statement) -> Statement | None:
    guard = way_out if way_out.kind == "assert" else way_out.parent
    return guard if guard and is_guard(guard) else None


def _answers(guard: Statement, call: Occurrence, port: Ported) -> set[bool | None]:
    """Whether it lets through each argument of the call, and each flag that the caller has set by then."""
    now = port.sides.after
    values: dict[Token, ast.expr] = {p.name: p.default for p in port.after.parameters if p.default}
    passed = now.inside(call.scope).arguments(call.statement)
    values |= {name: value for helper, name, value in passed if helper is port.after}
    for statement in (s for s in call.scope.statements if order(s, call.statement) is Order.BEFORE):
        if (flag := flag_written(statement)) and isinstance(value := statement.parts[-1], ast.expr):
            values[flag] = value
    return {guard_passes(guard, name, values[name], port.after, now.project) for name in values.keys() & guard.words}


def _leaves_the_state_be(guard: Statement, call: Occurrence, port: Ported) -> bool:
    """The guard is about the object alone, so it holds for this caller as for any from outside."""
    now = port.sides.after
    tested = {use.subject for use in uses_in(guard) if now.is_data(use.subject)}
    run = (found for name in tested for _, found in now.inside(call.scope).in_run(name))
    is_moved = any(found.use.effect.writes and found.scope is not port.after for found in run)
    is_about_state = bool(tested) and not any(map(now.is_local, tested))
    return is_about_state and not (is_moved or _is_tried(call) or call.scope.name == "__init__")


def _done_by_its_caller(port: Ported) -> Iterator[str]:
    steps = {s.key for s in port.added.values() if s.kind in ("call", "update", "with") and not is_log(s)}
    for statement in own_among(port, callers, port.sides.source.subject) if steps else ():
        if statement.key in steps:
            yield f"a caller in the sibling has `{statement.brief}` already, so it would run twice"


def _called_at_another_time(port: Ported) -> Iterator[str]:
    """The callers of both change what the port works on, but on different sides of the call."""
    _, ours, was, _ = port.sides
    uses = (use for written, use in port.touches if written.theirs.function is port.after)
    for subject in dict.fromkeys(u.subject for u in uses if u.subject.is_own_attribute and ours.is_data(u.subject)):
        theirs = _changes_around_calls(port.translate(subject), was)
        known = _changes_around_calls(subject, ours) if theirs else {}
        for (when, action), statement in theirs.items():
            if (when, action) not in known and any(action == other for _, other in known):
                yield f"a caller in the sibling has `{statement.brief}` {when.value} the call, unlike the source's"


def _changes_around_calls(subject: Token, side: Side) -> dict[tuple[Order, object], Statement]:
    found: dict[tuple[Order, object], Statement] = {}
    for scope, call, _ in side.everywhere(side.subject):
        for _, statement, use in occurrences_in(scope, subject):
            if use.effect.writes and (when := order(statement, call)) in (Order.BEFORE, Order.AFTER):
                found[when, use.translated(side.translate).action] = statement
    return found
