"""4. The change is whole: both halves of a pair on every way out, what replaces a removal, and its bases."""

import ast
from collections.abc import Iterator
from itertools import product

from consistency.match.diff import Action, Edit
from consistency.match.names import plain_name
from consistency.outline.guards import is_log
from consistency.outline.module import Scope
from consistency.outline.project import base_names
from consistency.outline.statements import Statement
from consistency.outline.token_types import OwnAttribute, Token
from consistency.outline.tokens import dotted
from consistency.port.flow import Order, calls_in, order, result_of, variables_read
from consistency.port.placement import earlier, later
from consistency.port.proof.exits import acted_on
from consistency.port.proof.kinds import STEPS
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.side import Side
from consistency.port.proof.uses import STORED, Effect, subject_of, uses_in
from consistency.port.values import Values


def change_is_whole(result: Result) -> Iterator[str]:
    for port in {port.cls: port for port in result.scopes if port.after.is_function}.values():
        yield from _taken_twice(port)
    for port in result.scopes:
        yield from _successors(port)
        yield from _unported_suppliers(port)
        yield from _unported_callees(port)
        yield from _inlined(port)
        yield from _bases(port)
        if port.after.is_function:
            yield from _lone_halves(port)
            if not port.was_the_same:
                yield from _other_copies(port)


def _successors(port: Ported) -> Iterator[str]:
    """What went and what came in its place are ported together, and so are the two ends of a move."""
    edits = [case.edit for case in port.cases if not case.edit.in_signature]
    hunks = {edit.hunk for edit in edits if edit.action in (Action.REMOVE, Action.NEST)}
    removed = [s for edit in edits if edit.action is Action.REMOVE for s in edit.olds if _does_work(s)]
    rewritten = {edit.hunk for edit in edits if edit.action is Action.ADD}
    for other in port.left:
        edit, is_here = other.edit, other.edit.diff is port.pairing.diff
        if edit.action is Action.ADD:
            if is_here and edit.hunk in hunks and not is_log(edit.statement):
                yield f"`{edit.statement.brief}` takes its place, and is not ported"
            for old in removed:
                if is_here and _is_relieved(old, edit, port.sides.old_source):
                    yield f"`{edit.statement.brief}` may do the work of `{old.brief}`, and is not ported"
                if any(
                    old.key == s.key or (is_here and old.kind == s.kind and old.words <= s.words) for s in edit.news
                ):
                    yield f"`{old.brief}` moved to a place in `{edit.holder.name}` which is not ported"
        elif edit.action is Action.NEST and is_here:
            if any(ours.action is Action.REMOVE and ours.statement.key == edit.statement.key for ours in edits):
                yield f"another copy of `{edit.statement.brief}` moves to stand in for it, and that is not ported"
        elif edit.action is Action.REMOVE and is_here and edit.hunk in rewritten and other.case and other.case.theirs:
            yield f"it replaces `{edit.statement.brief}`, and that removal is not ported"
        elif edit.action is Action.REMOVE and other.case and other.case.still_stands:
            retired = {name for name in edit.statement.assigned if name.is_own_attribute}
            if any(retired & ours.lost_words for ours in edits if ours.action is Action.REMOVE):
                yield f"it goes together with the removal of `{edit.statement.brief}`, which is not ported"
        elif edit.action is Action.CHANGE and is_here and other.case and other.case.theirs and not edit.in_signature:
            if any(_rests_on(ours, edit, port) or _rests_on(edit, ours, port) for ours in edits):
                yield f"it may go together with the change to `{edit.statement.brief}`, which is not ported"


def _is_relieved(removed: Statement, addition: Edit, side: Side) -> bool:
    """The new code has to do with what the removed statement worked on."""
    return any(
        subject in new.words for subject, _ in acted_on(removed, side) for new in addition.news if not is_log(new)
    )


def _unported_suppliers(port: Ported) -> Iterator[str]:
    """An edit reads what another one, which the sibling does not get, makes otherwise."""
    if not (left := [j.edit for j in port.left if j.case and j.case.theirs and j.edit.action is Action.CHANGE]):
        return
    uses = (use for statement in (*port.added, *port.changed) for use in uses_in(statement))
    read = {
        use.subject for use in uses if use.effect is not Effect.SETS and not port.sides.source.is_local(use.subject)
    }
    for edit in left:
        for name in sorted(read & _supplied(edit, port.sides.source.inside(edit.diff.new))):
            yield f"it may expect `{name}` as `{edit.statement.brief}` makes it, which is not ported"


def _unported_callees(port: Ported) -> Iterator[str]:
    """What is passed and what is done with it change together, and the port would bring only one of the two."""
    ours = port.sides.source
    for edit in (other.edit for other in port.left if other.case and other.edit.statement.kind == "parameter"):
        for changed in (s for s in port.changed if edit.action is not Action.ADD and s.kind != "parameter"):
            is_passed = any(helper is edit.diff.new for helper, _, _ in ours.arguments(changed))
            if is_passed or (edit.diff is port.pairing.diff and edit.statement.assigned & changed.words):
                yield f"it may go together with the parameter `{edit.statement.brief}`, which is not ported"
    edits = (case.edit for case in port.cases if case.action is Action.CHANGE and case.edit.lost)
    passed = {(helper, name) for edit in edits for helper, name, _ in ours.arguments(edit.statement)}
    for edit in (other.edit for other in port.left if passed and other.case):
        if any((edit.diff.new, name) in passed for statement in edit.news for name in statement.assigned):
            yield f"it may go together with `{edit.statement.brief}`, which is not ported"


def _supplied(edit: Edit, side: Side) -> set[Token]:
    """What the statement writes, also by way of a variable that an attribute takes or the function returns."""
    written = {use.subject for use in uses_in(edit.statement) if use.effect is Effect.SETS or use.taker == STORED}
    takers = [found.statement for name in written if side.is_local(name) for found in side.everywhere(name)]
    written.update(name for statement in takers for name in statement.assigned)
    if any(map(result_of, (edit.statement, *takers))):
        written.add(side.subject)
    if side.function.is_class:
        return {OwnAttribute.of(name.name) for name in written}
    return {name for name in written if not side.is_local(name)}


def _inlined(port: Ported) -> Iterator[str]:
    """The source spelled a helper out, which is no edit, and changed it on the way."""
    diff, added = port.pairing.diff, {statement.key for statement in port.added.values() if _does_work(statement)}
    edited = {
        s for edit in port.pairing.siblings.source.edits_in(diff) if edit.action is not Action.NEST for s in edit.olds
    }
    for old, theirs in port.pairing.from_old.forward.items() if port.after.is_function else ():
        if old not in edited and theirs in port.kept and old.kind != "def" and not diff.alignment.is_exact(old):
            inside = {step.statement.key for step in port.reach_before.step(theirs).inner}
            if inside and (port.has_moved(port.kept[theirs]) or added & inside):
                yield f"the source has spelled `{theirs.brief}` out, and the sibling has not"


def _rests_on(reader: Edit, setter: Edit, port: Ported) -> bool:
    """Both were edited, and the one reads the variable that the other sets."""
    if not (port.after.is_function and reader.action is setter.action is Action.CHANGE):
        return False
    names = setter.statement.assigned & variables_read(reader.statement)
    return any(setter.statement in port.source_flow.setters(reader.statement, name) for name in names)


def _does_work(statement: Statement) -> bool:
    """Not what any function may well repeat: logging, a `return`, or setting a local variable to a constant."""
    has_effect = calls_in(statement) or any(word.is_own_attribute for word in statement.words)
    return statement.kind in ("call", "assign", "update") and bool(has_effect) and not is_log(statement)


def _bases(port: Ported) -> Iterator[str]:
    old, new, theirs = map(_base_names, (port.old_source.owner, port.source.owner, port.cls))
    was = {dotted(node) for statement in port.before.statements for node in statement.nodes}
    for statement in (s for s in (*port.added.values(), *port.changed.values()) if "super" in s.words):
        names = (dotted(node) for node in statement.nodes if isinstance(node, ast.Attribute))
        for name in (name for name in names if name.startswith("super().")):
            is_known = name in was or port.project.resolve(name, port.after)
            if new - old - theirs or (new - theirs and not is_known):
                yield f"`{name}` rests on a base class that the sibling does not have"
            elif not is_known and port.sides.source.project.resolve(name, port.source):
                yield f"nothing shows that the sibling's base class has `{name.removeprefix('super().')}`"


def _base_names(cls: Scope | None) -> set[str]:
    return {plain_name(name.rpartition(".")[2]) for name in base_names(cls)} if cls else set()


def _lone_halves(port: Ported) -> Iterator[str]:
    """Two statements that come or go, and work on one thing, may be a pair. They are ported together or not at all."""
    for ours, other in product((case.edit for case in port.cases), (judgement.edit for judgement in port.left)):
        if ours.action is other.action and ours.action in (Action.ADD, Action.REMOVE):
            side = port.sides.source if ours.news else port.sides.old_source
            are_halves = _are_halves if other.diff is ours.diff else _are_distant_halves
            for one, half in product(ours.news or ours.olds, other.news or other.olds):
                if are_halves(one, half, side):
                    yield f"it may go together with `{half.brief}`, which is not ported"


def _are_halves(one: Statement, other: Statement, side: Side) -> bool:
    is_level = one.parent is other.parent or any(s.kind == "finally" for s in (*one.ancestors(), *other.ancestors()))
    return is_level and bool(acted_on(one, side) & acted_on(other, side))


def _are_distant_halves(one: Statement, other: Statement, side: Side) -> bool:
    """In two functions, they alter it in two ways. A flag's transitions are no pair: each goes where it can."""
    altering = ([use for use in uses_in(s) if use.effect is Effect.ALTERS or s.kind == "update"] for s in (one, other))
    return any(
        (_kept_as(a.subject, side), a.part) == (b.subject, b.part) and a.way != b.way
        for a, b in product(*altering)
        if side.is_data(a.subject) and Effect.SETS not in (a.effect, b.effect)
    )


def _kept_as(subject: Token, side: Side) -> Token | None:
    """The name by which other functions know it."""
    if not side.is_local(subject):
        return subject
    stores = (found.statement for found in side.everywhere(subject) if found.statement.kind == "assign")
    kept = (name for s in stores if subject_of(s.parts[-1]) == subject for name in s.assigned)
    return next((name for name in kept if name.is_own_attribute), None)


def _taken_twice(port: Ported) -> Iterator[str]:
    """A lock that is held while a function is called which takes it too."""
    classes = port.source.owner, port.pairing.target_class, port.cls
    tops = port.source.module.top, port.before.module.top, port.after.module.top
    ours, was, now = classes if port.cls else tops
    if ours and was and now and (found := _reentries(now, port)):
        known = {name for name, _ in _reentries(ours, port)}
        for name, lock in sorted(found - _reentries(was, port)):
            if name not in known:
                yield f"`{name}` would take `{lock}` a second time"


def _reentries(holder: Scope, port: Ported) -> set[tuple[str, str]]:
    cls, prefix = (holder, "self.") if holder.is_class else (None, "")
    functions = {name: f for name, f in holder.members.items() if f.is_function and f"with {prefix}" in f.text}
    withs = ((name, s) for name, function in functions.items() for s in function.statements if s.kind == "with")
    blocks = [(name, s, dotted(getattr(s.parts[0], "context_expr", None))) for name, s in withs]
    takers = {(prefix + name, lock) for name, _, lock in blocks if cls or lock not in functions[name].bound}
    for _ in range(STEPS):
        takers |= {
            (prefix + name, lock)
            for name, f in holder.members.items()
            for taker, lock in takers
            if f.is_function and taker in f.words
        }
    return {
        (name, lock)
        for name, block, lock in blocks
        if not lock.endswith(")") and any((word, lock) in takers for inner in block.walk() for word in inner.words)
        if not str(Values(port.project, functions[name], cls).kind(lock)).endswith(("RLock", "Condition"))
    }


def _same_calls(edited: Statement, port: Ported) -> Statement | None:
    """A statement of the sibling's own that makes the same calls, instead of this one or for the same variable."""
    called = [dotted(call.func) for call in calls_in(edited)]
    alike = (s for s in port.own if called and [dotted(call.func) for call in calls_in(s)] == called)
    return next(
        (s for s in alike if s.assigned & edited.assigned or order(port.earlier[s], edited) is Order.APART), None
    )


def _other_copies(port: Ported) -> Iterator[str]:
    """Where the sibling repeats the edited code in a branch of its own, the port would mend just one."""
    own = {statement.key: statement for statement in port.own if _does_work(statement) or statement.kind == "return"}
    for case in port.cases:
        ours, theirs = case.edit.site, port.twins.get(case.edit.statement)
        if case.action in (Action.CHANGE, Action.REMOVE) and case.theirs and len(case.theirs.words) > 1:
            if copy := own.get(case.theirs.key) or _same_calls(case.theirs, port):
                yield f"the sibling has `{copy.brief}` twice, and the source's change says nothing of the second"
        elif case.action is Action.ADD and theirs and not case.edit.in_signature and not is_log(ours):
            for side in (earlier, later):
                twin = port.twins.get(next(side(ours), ours))
                copy = own.get(twin.key) if twin and _does_work(twin) else None
                if copy and order(theirs, copy) is not Order.BEFORE and order(copy, twin or copy) is Order.APART:
                    yield f"the sibling has `{copy.brief}` twice, and the source's change says nothing of the second"
