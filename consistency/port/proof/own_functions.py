"""Part of condition 5: the functions that the sibling alone has, or that call the edited one there alone.

The source's author has not seen them. They must be shown not to mind what the port changes about the function.
"""

import ast
from collections.abc import Iterator

from consistency.match.diff import Action, Edit
from consistency.match.names import are_twins
from consistency.outline.guards import flag_written, is_guard, is_log
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.token_types import Token
from consistency.outline.tokens import dotted, is_text
from consistency.port.flow import Order, order, result_of
from consistency.port.proof.customs import pieces_of
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.side import Occurrence, Side, calls_of
from consistency.port.proof.uses import ANY_ITEM, CALLED, DROPPED, STORED, TESTED, Effect, Use, uses_in
from consistency.port.proof.versions import Versions
from consistency.presence.flag_states import guard_passes

ALIKE = 2 / 3  # of what a function names, for another to be doing the same job


def own_functions_do_not_mind(result: Result) -> Iterator[str]:
    for port in result.scopes:
        yield from _retired_pieces(port)
        if port.after.is_function:
            for call in _own_calls(port):
                for change in _noticed_by(call, port):
                    yield f"the sibling's own `{call.statement.brief}` was written for `{port.after.name}` {change}"
            yield from _other_halves(port)
            yield from _lookalikes(port)
            yield from _bypassed(port)
            yield from _other_entries(port)


def _own_calls(port: Ported) -> list[Occurrence]:
    old, ours, _, now = port.sides
    known = {found.scope.name for side in (old, ours) for found in _calls(side)}
    return [call for call in _calls(now) if not any(are_twins(call.scope.name, name) for name in known)]


def _calls(side: Side) -> Iterator[Occurrence]:
    classes = {cls.name for cls in side.function.module.classes if cls is not side.function.owner}
    others = (call for call in side.on_other_objects(side.subject) if classes.isdisjoint(call.statement.words))
    found = (*side.everywhere(side.subject), *others)
    return (call for call in found if call.scope is not side.function and call.use.effect is not Effect.SETS)


def _noticed_by(call: Occurrence, port: Ported) -> Iterator[str]:
    """What the function no longer is, as far as this caller could tell."""
    if port.before.is_generator != port.after.is_generator:
        yield "as it was"
    for edit in (case.edit for case in port.cases if not case.edit.in_signature):
        if edit.action is Action.REMOVE:
            yield from (f"with `{s.brief}`" for s in edit.olds if _lasts(s, port.sides.old_source))
        elif edit.action is Action.CHANGE and result_of(edit.statement) and call.use.taker != DROPPED:
            yield from [f"with `{edit.olds[0].brief}`"] * (
                is_text(result_of(edit.statement)) or any(not token.is_word for token in edit.lost)
            )
    for written, use in port.touches:
        if (
            written.earlier
            and use.effect is Effect.ALTERS
            and use.subject.is_own_attribute
            and not is_log(written.twin)
        ):
            if not any(u.effect.writes and u.subject == use.subject for u in uses_in(written.earlier)):
                yield f"with `{written.earlier.brief}`"
    for new in port.added.values():
        if _is_a_way_out(new, port.after) and not (_only_forwards(call) or _is_ready_for(new, call, port)):
            yield f"without `{new.brief}`"
        for use in (use for use in uses_in(new) if use.effect.writes and use.subject.is_own_attribute):
            run = (
                port.sides.after.inside(call.scope).in_run(use.subject)
                if not is_log(new) and port.sides.before.everywhere(use.subject)
                else ()
            )
            if any(o.scope is not port.after and o.use.overlaps(use) and not is_log(o.statement) for _, o in run):
                yield f"without `{new.brief}`"


def _lasts(statement: Statement, side: Side) -> bool:
    """It has an effect that outlives the call."""
    writes = (use for use in uses_in(statement) if use.effect.writes and not side.is_local(use.subject))
    return not is_log(statement) and (statement.kind in ("call", "raise", "assert") or any(writes))


def _is_a_way_out(statement: Statement, function: Scope) -> bool:
    is_early = statement.kind == "return" and statement is not function.statement.children[-1]
    return is_early or statement.kind in ("raise", "assert") or "sys.exit" in map(dotted, statement.nodes)


def _is_ready_for(way_out: Statement, call: Occurrence, port: Ported) -> bool:
    """It asks only whether there is a result, or gives the guard a value that passes."""
    if way_out.kind == "return" and call.use.way == (CALLED, TESTED):
        return not any(holder.kind == "try" for holder in call.statement.ancestors())
    guard, now = way_out if way_out.kind == "assert" else way_out.parent, port.sides.after
    if guard is None or not is_guard(guard):
        return False
    caller = now.inside(call.scope)
    values = {name: value for helper, name, value in caller.arguments(call.statement) if helper is port.after}
    for statement in (s for s in call.scope.statements if order(s, call.statement) is Order.BEFORE):
        if (flag := flag_written(statement)) and isinstance(value := statement.parts[-1], ast.expr):
            values[flag] = value
    known = ((name, value) for name, value in values.items() if name in guard.words)
    return any(guard_passes(guard, name, value, port.after, now.project) for name, value in known)


def _only_forwards(call: Occurrence) -> bool:
    """It does nothing but hand on what it was given, so its own callers meet what the source's do."""
    given = {parameter.name for parameter in call.scope.parameters}
    calls = (c for c in calls_of(call.statement) if dotted(c.func).endswith(call.use.subject.name))
    values = (value for c in calls for value in (*c.args, *(keyword.value for keyword in c.keywords)))
    is_alone = [s for s in call.scope.statements if not is_log(s)] == [call.statement]
    return is_alone and all(
        dotted(getattr(value, "value", None)) in given or dotted(value) in given for value in values
    )


def _other_entries(port: Ported) -> Iterator[str]:
    """The port changes what goes into a container, which a function of the sibling's own fills or reads too."""
    now = port.sides.after
    edited = [s for s in (*port.changed.values(), *port.added.values()) if not is_log(s) and s.kind != "parameter"]
    names = {name for statement in edited for name in statement.assigned & port.before.bound if name.is_variable}
    stores = [s for s in port.after.statements if s in port.earlier and (s in edited or s.words & names)]
    for statement in stores:
        for use in (use for use in uses_in(statement) if use.effect is Effect.ALTERS and _puts_in(use)):
            holders = (
                [u for o in now.setters(use.subject, statement) for u in uses_in(o.statement) if u.path]
                if now.is_local(use.subject)
                else [use]
            )
            for holder in (holder for holder in holders if holder.subject.is_own_attribute):
                for found in port.sides.before.everywhere(holder.subject):
                    is_own = any(found.scope.symbol == function.symbol for function in _own_functions(port))
                    if is_own and found.use.overlaps(holder) and (_puts_in(found.use) or _takes_out(found.use)):
                        yield f"the sibling's own `{found.statement.brief}` expects `{holder.subject}` as it was"


def _takes_out(use: Use) -> bool:
    return use.taker.startswith("for") or use.path[:1] in ((ANY_ITEM,), (".setdefault",), (".get",))


def _puts_in(use: Use) -> bool:
    return use.taker == STORED or not {".append", ".add", ".extend", ".put"}.isdisjoint(use.path)


def _bypassed(port: Ported) -> Iterator[str]:
    """Where the source calls the function, the sibling spells out the very statement that changes."""
    edited = (s for case in port.cases if case.action is Action.CHANGE for s in case.edit.olds)
    for words in filter(None, ({word for word in s.words if not word.is_variable} for s in edited)):
        for call in _calls(port.sides.old_source):
            twin = Versions.of(port.pairing.siblings).twins.get(call.scope)
            for copy in twin.statements if twin and port.before.name not in twin.identifiers else ():
                if words <= copy.words:
                    yield f"the sibling spells `{port.after.name}` out in `{copy.brief}`, which would not change"


def _retired_pieces(port: Ported) -> Iterator[str]:
    """The source has given up a literal everywhere, and code of the sibling's own goes on with it."""
    edits = (case.edit for case in port.cases if case.action is Action.CHANGE and not is_log(case.edit.statement))
    lost = {piece for edit in edits for piece in _literals(edit.olds[0]) - _literals(edit.statement)}
    lost |= {name.name for case in port.cases for s in case.edit.olds for name in s.assigned if name.is_own_attribute}
    if lost and (lost := lost - {piece for s in _statements(port.source.module.top) for piece in _literals(s)}):
        others = (s for function in _own_functions(port) for s in function.statements if s.kind != "raise")
        for statement in (s for s in (*port.after.statements, *others) if not is_log(s)):
            for piece in sorted(lost & _literals(statement)):
                yield f"the sibling's own `{statement.brief}` would go on using `{piece}`"


def _literals(statement: Statement) -> set[str]:
    """Whole, and word by word."""
    return {
        *(word.name for word in statement.writes if word.is_own_attribute),
        *filter(str.isalnum, pieces_of(statement.nodes)),
        *(w.name for w in statement.words if w.is_text and w.name),
    }


def _statements(top: Scope) -> Iterator[Statement]:
    return (statement for scope in top.walk() for statement in (*scope.parameters, *scope.statements))


def _own_functions(port: Ported) -> list[Scope]:
    return Versions.of(port.pairing.siblings).own_functions


def _other_halves(port: Ported) -> Iterator[str]:
    """One function begins what another ends. The sibling may have more ways to do either."""
    side = port.sides.source
    others = [
        (edit.holder, use)
        for edit in port.pairing.siblings.source.edits
        if edit.action is Action.ADD and edit.holder is not port.source and edit.holder.is_function
        for statement in edit.news
        for use in uses_in(statement)
        if use.effect in (Effect.ALTERS, Effect.ASKS) or (statement.kind == "update" and use.effect is Effect.READS)
    ]
    for ours, theirs in port.added.items() if others else ():
        for use in (u for u in uses_in(ours) if u.effect is Effect.ALTERS or ours.kind == "update"):
            halves = {f for f, other in others if other.subject == use.subject and other.way != use.way}
            is_whole = any(
                u.subject == use.subject and u.way != use.way and u.effect is use.effect
                for s in port.added
                for u in uses_in(s)
                if s.kind == ours.kind
            )
            if (
                halves
                and not is_whole
                and not side.is_local(use.subject)
                and use.effect is not Effect.SETS
                and not is_log(ours)
            ):
                for own in (s for s in port.own if s.kind == "return" and s.line < theirs.line):
                    yield f"the sibling's own `{own.brief}` would skip `{theirs.brief}`, which is half of a pair"
                for function in _own_functions(port):
                    if any(_shares_work(function, half, port) for half in (port.source, *halves)):
                        yield f"`{theirs.brief}` is half of a pair, which the sibling's own `{function.name}` would lack"


def _shares_work(own: Scope, ours: Scope, port: Ported) -> bool:
    """It changes something that the source's function does, without calling that."""
    theirs, mine = (
        {use.subject for s in statements for use in uses_in(s) if use.effect is Effect.ALTERS or flag_written(s)}
        for statements in (own.statements, _with_helpers(port.sides.source.inside(ours)))
    )
    is_shared = not theirs.isdisjoint(map(port.translate, mine))
    return is_shared and ours.name != "__init__" and ours.name not in own.attributes


def _with_helpers(side: Side) -> list[Statement]:
    helpers = {helper for statement in side.function.statements for helper in side.helpers_run_by(statement)}
    return [statement for function in (side.function, *helpers) for statement in function.statements]


def _lookalikes(port: Ported) -> Iterator[str]:
    """Another function does the same job, so it would need the same change."""
    if port.after.name == "__init__":
        made, new = (_attributes_set(function) for function in (port.before, port.after))
        for function in _own_functions(port) if new - made else ():
            if function.owner and port.after.owner and function.owner.name == port.after.owner.name:
                if len(made & _attributes_set(function)) >= max(ALIKE * len(made), 2):
                    yield f"the sibling's own `{function.name}` sets the object up too, and would lack `{min(new - made)}`"
    elif any(_changes_a_text(case.edit) for case in port.cases if case.action is Action.CHANGE):
        words = _outer_names(port.before)
        for function in _own_functions(port) if len(words) > 1 else ():
            if (
                len(words & _outer_names(function)) >= ALIKE * len(words)
                and port.after.name not in function.identifiers
            ):
                yield f"the sibling's own `{function.name}` does much the same as `{port.after.name}`, and would not change"


def _changes_a_text(edit: Edit) -> bool:
    return not is_log(edit.statement) and any(word.is_text for word in edit.gained_words | edit.lost_words)


def _attributes_set(function: Scope) -> set[str]:
    """Of `self`, or of a copy."""
    nodes = (node for statement in function.statements for node in statement.nodes)
    return {node.attr for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)}


def _outer_names(function: Scope) -> set[Token]:
    return {word for word in function.words if word.is_name and not (word.is_variable and word in function.bound)}
