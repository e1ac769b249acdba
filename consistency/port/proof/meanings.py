"""Part of condition 2: what the port relies on is the same kind of thing in both, or is used that way already."""

import ast
from collections.abc import Iterator

from consistency.match.align import ALIKE
from consistency.match.sequences import overlap
from consistency.outline.guards import is_log
from consistency.outline.module import Scope
from consistency.outline.token_types import Token
from consistency.outline.tokens import tokens_of
from consistency.port.flow import Order, order
from consistency.port.proof.kinds import NONE, Describer, Lens
from consistency.port.proof.result import Ported, Result, Written
from consistency.port.proof.side import Side, occurrences_in
from consistency.port.proof.uses import ANY_ITEM, CALLED, STORED, TESTED, Effect, Use
from consistency.presence.conditions import terms
from consistency.presence.place import Place

_SPECIAL_METHODS = {
    TESTED: ("__len__", "__bool__"),
    "in": ("__contains__", "__iter__", "__getitem__"),
    "len": ("__len__",),
    ANY_ITEM: ("__getitem__", "__setitem__"),
}


def mean_the_same(result: Result) -> Iterator[str]:
    for port in result.scopes:
        for written, use in port.touches:
            if use.effect is Effect.SETS:
                yield from _taken_attribute(use.subject, port)
            elif use.path or not is_log(written.twin):
                yield from _other_helper(use.subject, port)
                yield from _other_member(written, use)
                yield from _other_kind(written, use, port)
        for written in port.written:
            yield from _other_parameters(written)
            yield from _named_in_text(written, port)


def _other_kind(written: Written, use: Use, port: Ported) -> Iterator[str]:
    ours, statement, theirs, twin, _ = written
    translated, lens = use.translated(ours.translate), Lens.of(use)
    name = translated.subject
    others = Describer(theirs, lens).name(name, twin) - Describer(ours, lens).name(use.subject, statement)
    may_be_none = use.needs_a_value and (NONE in others or _is_doubted(name, written, port))
    if others - {NONE} or (may_be_none and not _is_tested(name, written, port)):
        if not _has_a_precedent(translated, port):
            how = "another kind of thing" if others - {NONE} else "None"
            yield f"`{name}` may be {how} in the sibling, and nothing there uses it as `{twin.brief}` does"


def _has_a_precedent(use: Use, port: Ported) -> bool:
    """Any value can be passed on, so for a variable that takes a statement which both have."""
    was = port.sides.before
    alike = (o for o in was.everywhere(use.subject) if o.use.way == use.way and o.use.effect is not Effect.SETS)
    needs_a_twin = use.way == ("",) and was.is_local(use.subject)
    return any(not needs_a_twin or found.statement in port.pairing.from_old.backward for found in alike)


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
    if use.path and isinstance(use.path[0], Token):
        members = [(side, side.values.callee(use.subject + use.path[0])) for side, use in sides]
        kinds = (Describer(side.inside(m)).definition() for side, m in members if isinstance(m, Scope))
        if len({any(kind.name == "function" for kind in found) for found in kinds}) > 1:
            yield f"the sibling's `{_members_for(translated)[0]}` is not used as the source's is"


def _members_for(use: Use) -> tuple[str, ...]:
    """It needs one of these."""
    if not use.path:
        return _SPECIAL_METHODS.get(use.taker, ())
    if isinstance(step := use.path[0], Token):
        return () if use.taker == STORED and len(use.path) == 1 else (step.name,)
    return _SPECIAL_METHODS[ANY_ITEM] if step != CALLED else ()


def _lacks(side: Side, use: Use) -> bool:
    """Built-in classes do without some special methods."""
    members = _members_for(use)
    if members and members[0].endswith("__") and not isinstance(side.values.kind(use.subject), Scope):
        return False
    return bool(members) and all(side.values.lacks(use.subject, member) for member in members)


def _other_parameters(written: Written) -> Iterator[str]:
    """A helper takes each new argument for the same thing, and does nothing of its own to it."""
    ours, statement, theirs, twin, earlier = written
    known = [tokens_of(node) for node in earlier.nodes if isinstance(node, ast.expr)] if earlier else []
    given = {tuple(map(ours.translate, tokens_of(value))): (f, name) for f, name, value in ours.arguments(statement)}
    for helper, name, value in theirs.arguments(twin):
        original, our_name = given.get(tuple(tokens_of(value)), (None, name))
        if original is None or tokens_of(value) in known or original.module.source.text == helper.module.source.text:
            continue
        if our_name != name and all(our_name in f.bound and name in f.bound for f in (original, helper)):
            yield f"the sibling's `{helper.name}` takes its arguments in another order"
        ways = {found.use.translated(ours.translate).way for found in occurrences_in(original, our_name)}
        conversions = tokens_of(value.func)[-1:] if isinstance(value, ast.Call) else []
        for _, other, use in occurrences_in(helper, name):
            is_repeated = any(w in other.words and w not in original.words for w in conversions)
            if is_repeated or (use.needs_a_value and use.way not in ways):
                yield f"the sibling's `{helper.name}` does more with `{name}`, in `{other.brief}`"


def _taken_attribute(subject: Token, port: Ported) -> Iterator[str]:
    """An attribute that is new to the source must be new to the sibling, or be given the same values there."""
    old, ours, was, _ = port.sides
    if subject.is_own_attribute and was.setters(name := port.translate(subject)) and not old.everywhere(subject):
        lens = Lens(literal=True)
        if Describer(was, lens).name(name).isdisjoint(Describer(ours, lens).name(subject)):
            yield f"the sibling uses `{name}` for something else"


def _other_helper(subject: Token, port: Ported) -> Iterator[str]:
    """A function or class that is new to the source, where the sibling has an older one of that name."""
    old, source, was, _ = port.sides
    if (ours := source.definition(subject)) and subject.name not in old.function.module.top.identifiers:
        theirs = was.definition(port.translate(subject))
        if theirs and theirs.module is port.before.module and port.pairing.siblings.target.earlier(theirs):
            words = ({w.name for inner in s.walk() for w in inner.words if w != "self"} for s in (ours, theirs))
            if overlap(*words) < ALIKE:
                yield f"`{subject}` means something else in the sibling's file"


def _named_in_text(written: Written, port: Ported) -> Iterator[str]:
    """Text is not translated, so it must not look up a name that the sibling spells otherwise."""
    for node in written.twin.nodes if not written.earlier else ():
        match node:
            case ast.Call(func=ast.Name(id="locals" | "vars"), args=[]):
                for name in sorted(n for n in port.source.bound if n.is_variable and port.translate(n) != n):
                    yield f"it may look `{name}` up by its name, which is `{port.translate(name)}` in the sibling"
            case ast.Call(ast.Name("getattr" | "hasattr"), [ast.Name("self"), ast.Constant(str(text)), *_]):
                if _has_attribute(written.ours, text) and not _has_attribute(written.theirs, text):
                    yield f"it looks `{text}` up by its name, and the sibling has no such attribute"


def _has_attribute(side: Side, name: str) -> bool:
    return bool(side.cls and any(cls.has_attribute(name) for cls in side.project.lineage(side.cls)))
