"""4. The change is whole: both halves of a pair on every way out, what replaces a removal, and its bases."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from consistency.match.diff import Action, Edit
from consistency.match.names import plain_name
from consistency.outline.guards import is_log
from consistency.outline.module import Scope
from consistency.outline.project import base_names
from consistency.outline.statements import EXITS, Statement
from consistency.outline.tokens import dotted
from consistency.port.flow import calls_in, definition_around, loop_around, variables_read
from consistency.port.placement import earlier, later
from consistency.port.proof.pairs import Half, acts_on, halves, imbalances
from consistency.port.proof.place import Order, order
from consistency.port.proof.result import Ported, Result
from consistency.port.values import Values


def change_is_whole(result: Result) -> Iterator[str]:
    for port in result.scopes:
        yield from _successors(port)
        yield from _inlined(port)
        yield from _bases(port)
        if port.after.is_function:
            yield from _lone_halves(port)
            yield from _taken_twice(port)
            if not port.is_exact:
                yield from _open_ways_out(port)
                yield from _parted_calls(port)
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
                if any(
                    old.key == s.key or (is_here and old.kind == s.kind and old.words <= s.words) for s in edit.news
                ):
                    yield f"`{old.brief}` moved to a place in `{edit.holder.name}` which is not ported"
        elif edit.action is Action.REMOVE and is_here and edit.hunk in rewritten and other.case and other.case.theirs:
            yield f"it replaces `{edit.statement.brief}`, and that removal is not ported"
        elif edit.action is Action.REMOVE and other.case and other.case.still_stands:
            retired = {name for name in edit.statement.assigned if name.is_own_attribute}
            if any(retired & ours.lost_words for ours in edits if ours.action is Action.REMOVE):
                yield f"it goes together with the removal of `{edit.statement.brief}`, which is not ported"
        elif edit.action is Action.CHANGE and is_here and other.case and other.case.theirs and not edit.in_signature:
            if any(_rests_on(ours, edit, port) or _rests_on(edit, ours, port) for ours in edits):
                yield f"it may go together with the change to `{edit.statement.brief}`, which is not ported"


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
    for statement in (*port.added.values(), *port.changed.values()) if new - theirs else ():
        for name in (dotted(node) for node in statement.nodes if isinstance(node, ast.Attribute)):
            is_known = name in was or port.project.resolve(name, port.after)
            if name.startswith("super().") and (new - old - theirs or not is_known):
                yield f"`{name}` rests on a base class that the sibling does not have"


def _base_names(cls: Scope | None) -> set[str]:
    return {plain_name(name.rpartition(".")[2]) for name in base_names(cls)} if cls else set()


def _lone_halves(port: Ported) -> Iterator[str]:
    """The sibling must not end up with one half of a pair where the source has both, or neither."""
    edits = [case.edit for case in port.cases if case.action in (Action.ADD, Action.REMOVE)]
    for edit in edits:
        for ours in (*edit.news, *edit.olds):
            theirs = port.twins.get(ours) if edit.news else port.pairing.from_old.forward.get(ours)
            our_scope, their_scope = (port.source, port.after) if edit.news else (port.old_source, port.before)
            found = halves(our_scope).get(ours, ()), halves(their_scope).get(theirs or ours, ())
            for half, twin in zip(*found, strict=False):
                sides = _sides(twin, port.after)
                was_whole = len(_sides(half, our_scope)) == 2 and half.family != "="
                if len(sides) == 1 and was_whole and len(_sides(half, port.source)) != 1:
                    yield f"`{ours.brief}` is one half of a pair, and the other half is not ported"
    added = [statement for statement in port.added if statement.kind in ("call", "assign")]
    for other in (s for j in port.left if j.edit.diff is port.pairing.diff for s in j.edit.news if not j.edit.olds):
        for ours in (s for s in added if _subjects(s) & _subjects(other) and other.kind in ("call", "assign")):
            holders = [holder.kind for statement in (ours, other) for holder in statement.ancestors()]
            if ours.parent is other.parent or "finally" in holders:
                yield f"it may go together with `{other.brief}`, which is not ported"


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
    return {
        (name, lock)
        for name, block, lock in blocks
        if not lock.endswith(")") and any((word, lock) in takers for inner in block.walk() for word in inner.words)
        if not str(Values(port.project, functions[name], cls).kind(lock)).endswith(("RLock", "Condition"))
    }


def _sides(half: Half, function: Scope) -> set[bool]:
    is_shared = half.reaches_far and half.subject.partition(".")[0] not in function.bound - {"self"}
    holder = function.owner or function.module.top
    name = half.subject.rpartition(".")[2]
    functions = [f for f in holder.members.values() if f.is_function and name in f.text] if is_shared else [function]
    return {other.opens for f in functions for own in halves(f).values() for other in own if other.pair == half.pair}


def _subjects(statement: Statement) -> set[str]:
    return {subject for subject, _ in acts_on(statement) if subject}


def _open_ways_out(port: Ported) -> Iterator[str]:
    if not (found := list(imbalances(port.after))):
        return
    known = {(port.kept.get(statement), half) for statement, half in imbalances(port.before)}
    in_source = {(port.twins.get(statement), half.family) for statement, half in imbalances(port.source)}
    for statement, half in found:
        if (statement, half) not in known and (statement, half.family) not in in_source:
            if not half.opens:
                yield f"`{statement.brief}` could run without the other half of its pair"
            else:
                way_out = "the function's end" if statement is port.after.statement else f"`{statement.brief}`"
                yield f"{way_out} would come after one half of a pair on `{half.subject}`, and skip the other"


def _parted_calls(port: Ported) -> Iterator[str]:
    """Two new calls on one object may be a pair, whatever their names."""
    calls = sorted((s for s in port.added.values() if s.kind in ("call", "assign")), key=lambda s: s.line)
    kinds = EXITS - {"raise"} if port.after.name == "__init__" else EXITS  # then there is no object to be left open
    exits = [s for s in port.own if s.kind in kinds and definition_around(s) is port.after.statement]
    for subject in sorted({subject for call in calls for subject in _subjects(call)}):
        for first, second in pairwise(call for call in calls if subject in _subjects(call)):
            loops = list(first.ancestors())
            for way_out in (s for s in exits if s.kind in ("return", "raise") or loop_around(s) in loops):
                if order(first, way_out) is Order.BEFORE and way_out.line < second.line:
                    if second.kind == "call" and all(holder.kind != "finally" for holder in second.ancestors()):
                        yield f"the sibling's own `{way_out.brief}` would come between two new calls on `{subject}`"


def _other_copies(port: Ported) -> Iterator[str]:
    """Where the sibling repeats the edited code in a branch of its own, the port would mend just one."""
    own = {statement.key: statement for statement in port.own if _does_work(statement) or statement.kind == "return"}
    for case in port.cases:
        ours, theirs = case.edit.site, port.twins.get(case.edit.statement)
        if case.action in (Action.CHANGE, Action.REMOVE) and case.theirs and len(case.theirs.words) > 1:
            if copy := own.get(case.theirs.key):
                yield f"the sibling has `{copy.brief}` twice, and the source's change says nothing of the second"
        elif case.action is Action.ADD and theirs and not case.edit.in_signature and not is_log(ours):
            for side in (earlier, later):
                twin = port.twins.get(next(side(ours), ours))
                copy = own.get(twin.key) if twin and _does_work(twin) else None
                if copy and order(theirs, copy) is not Order.BEFORE and order(copy, twin or copy) is Order.APART:
                    yield f"the sibling has `{copy.brief}` twice, and the source's change says nothing of the second"
