"""Part of condition 2: what the port relies on is the same kind of thing in both, or is used that way already."""

import ast
from collections.abc import Iterator

from consistency.match.names import plain_name
from consistency.outline.guards import is_log
from consistency.outline.module import Scope
from consistency.outline.project import base_names
from consistency.outline.statements import Statement
from consistency.outline.token_types import Token
from consistency.outline.tokens import dotted
from consistency.port.flow import Order, order, variables_read
from consistency.port.proof.kinds import NONE, Describer, Lens
from consistency.port.proof.result import Ported, Result, Written
from consistency.port.proof.side import Side, calls_of, occurrences_in
from consistency.port.proof.surroundings import origins, own_among
from consistency.port.proof.uses import ANY_ITEM, CALLED, STORED, TESTED, TEXT, Effect, Path, Use, literal_in
from consistency.presence.conditions import terms
from consistency.presence.place import Place

_SPECIAL_METHODS = {
    TESTED: ("__len__", "__bool__"),
    "in": ("__contains__", "__iter__", "__getitem__"),
    "len": ("__len__",),
    "for": ("__iter__", "__aiter__", "__getitem__"),
    "next": ("__next__",),
    "with": ("__enter__", "__aenter__"),
    CALLED: ("__call__",),
    ANY_ITEM: ("__getitem__", "__setitem__"),
}


def mean_the_same(result: Result) -> Iterator[str]:
    for port in result.scopes:
        for written, use in port.touches:
            if use.effect is Effect.SETS:
                yield from _taken_attribute(use.subject, port)
            elif use.needs_a_value or not (is_log(written.twin) or "isinstance" in written.twin.words):  # any will do
                yield from _other_member(written, use)
                yield from _unused_namesake(use.subject, port)
                yield from _other_kind(written, use, port)
                yield from _other_layout(written, use, port) if written.theirs.function is port.after else ()
        for ours, theirs in port.added.items() if port.after.is_function else ():
            for test in (theirs, *(holder for holder in theirs.ancestors() if ours.parent not in port.added)):
                yield from _tested_too_late(test, port) if test.kind in ("if", "elif", "assert") else ()


def _other_kind(written: Written, use: Use, port: Ported) -> Iterator[str]:
    ours, statement, theirs, twin, _ = written
    translated, lens = use.translated(ours.translate), Lens.of(use)
    name = translated.subject
    is_continued = twin.kind == "update" and use.operand == TEXT
    lens = lens._replace(
        literal=lens.literal or is_continued,
        wording=lens.result and theirs.definition(name) not in port.copies,
    )
    mine, kinds = Describer(ours, lens).name(use.subject, statement), Describer(theirs, lens).name(name, twin)
    others = kinds - mine
    if use.way[-1] == "== None" and NONE in mine - kinds and all(kind.shows for kind in kinds):
        others = kinds  # the sibling says "nothing" in another way
    may_be_none = use.needs_a_value and (NONE in others or _is_doubted(name, written, port))
    if others - {NONE} or (may_be_none and not _is_tested(name, written, port)):
        is_single_use = any(kind.name == "iterator" for kind in others)
        is_checked = any("isinstance" in arm.words and name in arm.words for arm in twin.ancestors())
        is_checked |= not use.needs_a_value and not any(kind.shows for kind in others) and _is_all_new(name, twin, port)
        if is_single_use or not (
            is_checked or _has_a_precedent(translated, twin, not any(kind.shows for kind in others), port)
        ):
            how = "another kind of thing" if others - {NONE} else "None"
            yield f"`{name}` may be {how} in the sibling, and nothing there uses it as `{twin.brief}` does"


def _is_all_new(name: Token, twin: Statement, port: Ported) -> bool:
    """The port itself makes the value, from the sibling's helpers."""
    setters = port.sides.after.setters(name, twin) if port.sides.after.is_local(name) else []
    return bool(setters) and not any(found.statement in port.earlier for found in setters)


def _unused_namesake(name: Token, port: Ported) -> Iterator[str]:
    """A constant with another value passes for the sibling's version, unless it is not used where the source's is."""
    old, _, was, _ = port.sides
    if name.is_variable and not old.is_local(name) and old.is_data(name) and was.is_data(port.translate(name)):
        users = {plain_name(o.scope.name) for o in old.everywhere(name) if o.use.effect is not Effect.SETS}
        theirs = {plain_name(o.scope.name) for o in was.everywhere(port.translate(name))}
        shared = users & {plain_name(function.name) for function in was.function.module.functions}
        if shared and shared.isdisjoint(theirs) and own_among(port, origins, name):
            yield f"the sibling has another `{port.translate(name)}`, and does not use it where the source does"


def _other_layout(written: Written, use: Use, port: Ported) -> Iterator[str]:
    """A number picks the same field, and a text equals the same values, only in what is made in the same way."""
    calls = (call for call in calls_of(written.statement) if dotted(call.func) == f"{use.subject}.group")
    is_by_number = Lens.of(use).position or any(literal_in(value).isdigit() for call in calls for value in call.args)
    is_compared = use.way[0].startswith("== '") and written.ours.is_local(use.subject)
    if (is_by_number or is_compared) and written.ours.is_data(use.subject):
        translated, twin = use.translated(port.translate), written.twin
        for own in (s for s in own_among(port, origins, use.subject) if s.kind != "parameter"):
            sets_it = own.kind == "assign" and translated.subject in own.assigned and own.line < twin.line
            if (is_by_number or sets_it) and not _has_a_precedent(translated, twin, False, port):
                how = "picks by number from" if is_by_number else "compares a text with"
                yield f"`{twin.brief}` {how} what the sibling makes otherwise, in `{own.brief}`"


def _tested_too_late(test: Statement, port: Ported) -> Iterator[str]:
    """The port makes or stands under a test of a value that both have, and the sibling may have replaced that."""
    side = port.sides.after
    for name in sorted(name for name in variables_read(test) if side.is_local(name) and test in port.in_source):
        if any(found.statement in port.in_source for found in side.setters(name)):
            for setter in (found.statement for found in side.setters(name, test) if port.is_own(found.statement)):
                yield f"the sibling's own `{setter.brief}` sets `{name}` before `{test.brief}`"


def _has_a_precedent(use: Use, twin: Statement, any_key: bool, port: Ported) -> bool:
    """For a variable, on the values that it has there. Any value can be passed on, so then both must do it."""
    _, _, was, now = port.sides
    reads = (found for found in was.everywhere(use.subject) if found.use.effect is not Effect.SETS)
    alike = (found for found in reads if found.use.way == use.way or (any_key and _keyless(found.use) == _keyless(use)))
    if not was.is_local(use.subject):
        return any(alike)
    statements = [o.statement for o in alike if use.way != ("",) or o.statement in port.pairing.from_old.backward]
    seen = {port.kept.get(setter.statement) for s in statements for setter in was.setters(use.subject, s)}
    return bool(statements) and all(
        o.statement in seen for o in now.setters(use.subject, twin) if port.is_own(o.statement)
    )


def _keyless(use: Use) -> Path:
    return tuple(ANY_ITEM if step[:2] == "['" else "in" if step[:3] == "in " else step for step in use.way)


def _is_doubted(name: Token, written: Written, port: Ported) -> bool:
    """The next thing that the sibling does with the variable is to ask, on its own, whether it is None."""
    uses = occurrences_in(port.after, name) if written.theirs.is_local(name) else ()
    first = next((o for o in uses if o.statement.line > written.twin.line and o.statement in port.earlier), None)
    return bool(first and first.use.way == ("== None",) and port.is_own(first.statement))


def _is_tested(name: Token, written: Written, port: Ported) -> bool:
    """On the way to the statement, or in it. For an attribute, to set it on the way is as good."""
    run = written.theirs.in_run(name) if name.is_own_attribute else ()
    if any(found.use.effect is Effect.SETS and order(s, written.twin) is Order.BEFORE for s, found in run):
        return True
    if any(isinstance(node, ast.BoolOp | ast.IfExp) for node in written.twin.nodes):
        return True
    known = Place(port.reach.step(written.twin)).known if written.theirs.function is port.after else ()
    return any(name in term.tokens for test in known for term in terms(test))


def _other_member(written: Written, use: Use) -> Iterator[str]:
    """Of an object whose class shows: the member is there, and is a method for both or for neither."""
    translated = use.translated(written.ours.translate)
    sides = (written.ours, use), (written.theirs, translated)
    if [_lacks(*side) for side in sides] == [False, True]:
        yield f"the sibling's `{translated.subject}` has no `{_members_for(translated)[0]}`"
    if use.effect is Effect.ALTERS and len(use.path) == 1:
        classes = (_class_of(side, use) for side, use in sides)
        if [isinstance(cls, Scope) and _is_frozen(cls) for cls in classes] == [False, True]:
            yield f"the sibling's `{translated.subject}` is frozen"
    elif use.path and isinstance(use.path[0], Token):
        members = [(side, side.values.callee(use.subject + use.path[0])) for side, use in sides]
        kinds = (Describer(side.inside(m)).definition() for side, m in members if isinstance(m, Scope))
        if len({any(kind.name == "function" for kind in found) for found in kinds}) > 1:
            yield f"the sibling's `{_members_for(translated)[0]}` is not used as the source's is"


def _class_of(side: Side, use: Use) -> object:
    """Where nothing else shows it, the one class of the file that has the member."""
    having = [cls for cls in side.function.module.classes if use.path[0].removeprefix(".") in cls.bound]
    return side.values.kind(use.subject) or (having[0] if len(having) == 1 else None)


def _is_frozen(cls: Scope) -> bool:
    return any("frozen=True" in decorator.text for decorator in cls.decorators) or "NamedTuple" in base_names(cls)


def _members_for(use: Use) -> tuple[str, ...]:
    """It needs one of these."""
    if not use.path:
        return _SPECIAL_METHODS.get(use.taker.partition(" ")[0], ())
    if isinstance(step := use.path[0], Token):
        return () if use.taker == STORED and len(use.path) == 1 else (step.name,)
    return _SPECIAL_METHODS[CALLED if step == CALLED else ANY_ITEM]


def _lacks(side: Side, use: Use) -> bool:
    """Built-in classes do without some special methods."""
    members = _members_for(use)
    if members and members[0].endswith("__") and not isinstance(side.values.kind(use.subject), Scope):
        return False
    return bool(members) and all(side.values.lacks(use.subject, member) for member in members)


def _taken_attribute(subject: Token, port: Ported) -> Iterator[str]:
    """An attribute that is new to the source must be new to the sibling, or be given the same values there."""
    old, ours, was, _ = port.sides
    if subject.is_own_attribute and was.definition(port.translate(subject)) and not ours.definition(subject):
        yield f"`{port.translate(subject)}` would hide the sibling's method of that name"
    if subject.is_own_attribute and was.setters(name := port.translate(subject)) and not old.everywhere(subject):
        lens = Lens(literal=True)
        if Describer(was, lens).name(name).isdisjoint(Describer(ours, lens).name(subject)):
            yield f"the sibling uses `{name}` for something else"
