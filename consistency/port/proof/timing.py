"""Part of condition 1: the sibling's own code gets at a value neither too early nor too late for the port."""

import ast
from collections.abc import Iterator

from consistency.match.diff import Action
from consistency.outline.effects import effects_of
from consistency.outline.guards import is_guard
from consistency.outline.statements import Statement
from consistency.outline.token_types import Token
from consistency.outline.tokens import dotted, tokens_of
from consistency.port.proof.pairs import acts_on, halves
from consistency.port.proof.place import Order, names_in, order, stores_in
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.shapes import shape_of
from consistency.presence.flag_states import guard_passes

_ARRANGE_A_LIST = ("append", "extend", "insert", "sort", "reverse")
_KEEP_THE_OBJECT = (ast.Name, ast.Attribute, ast.List, ast.Tuple, ast.Dict)


def in_time(result: Result) -> Iterator[str]:
    for port in (port for port in result.scopes if port.after.is_function and not port.is_exact):
        yield from _left_unprepared(port)
        for ours, theirs in port.added.items():
            yield from _closed_early(theirs, port)
            yield from _overwritten(theirs, port)
            yield from _stale_copies(ours, theirs, port)
            yield from _used_up(theirs, port)
            yield from _read_lazily(theirs, port)
            for name in sorted(name for name in theirs.assigned if name.is_own_attribute and theirs.kind == "assign"):
                yield from _own_calls(name, port) if name.name not in port.before.module.top.identifiers else ()


def _stale_copies(ours: Statement, theirs: Statement, port: Ported) -> Iterator[str]:
    """The source goes on to read what it changed, and the sibling only what it made of that earlier."""
    effects = effects_of(theirs)
    later = (s for s in port.source.statements if s.line > ours.last_line and s not in port.added)
    read = {port.translate(name) for statement in later for name in names_in(statement)}
    rest = {name for s in port.after.statements if s.line > theirs.last_line for name in names_in(s)}
    for name in sorted(read & (effects.writes | effects.changes) - rest):
        for other in (s for s in port.own if s.kind == "assign" and name in s.words - s.writes and s.assigned & rest):
            is_alias = isinstance(other.parts[-1], _KEEP_THE_OBJECT) and name not in effects.writes
            if order(other, theirs) is Order.BEFORE and not is_alias:
                yield f"the sibling's `{other.brief}` would have read `{name}` before `{theirs.brief}`"


def _used_up(theirs: Statement, port: Ported) -> Iterator[str]:
    """It reads what the sibling has deleted, an item that it has taken out, or an iterator that it has read."""
    for name in sorted(names_in(theirs) - theirs.writes):
        past = (s for s in port.after.statements if name in s.words and s is not theirs)
        users = [s for s in past if order(s, theirs) is Order.BEFORE]
        if users and port.is_own(last := users[-1]) and name not in last.assigned:
            is_iterator = any(name in s.assigned and shape_of(s) in ("iter()", "generator") for s in users)
            is_deleted = isinstance(last.node, ast.Delete) and name in map(dotted, last.parts)
            items = [n.slice for n in theirs.nodes if isinstance(n, ast.Subscript) and dotted(n.value) == name]
            takes_out = isinstance(last.node, ast.Delete) or (name, "pop") in acts_on(last)
            is_gone = (name, "clear") in acts_on(last) or any(
                takes_out and set(tokens_of(i)) <= last.words for i in items
            )
            if is_iterator or is_deleted or (items and is_gone and not stores_in(theirs)):
                yield f"the sibling's `{last.brief}` would have used `{name}` up before `{theirs.brief}`"


def _left_unprepared(port: Ported) -> Iterator[str]:
    """A call that filled or sorted a list goes, and the sibling's own code picks an item by its position."""
    for removed in (case.theirs for case in port.cases if case.action is Action.REMOVE and case.theirs):
        for name in (name for name, method in acts_on(removed) if method in _ARRANGE_A_LIST):
            if any((name, method) in acts_on(s) for s in port.after.statements for method in _ARRANGE_A_LIST):
                continue
            for own in (s for s in port.own if port.earlier[s].line > removed.line):
                picks = (n.slice for n in own.nodes if isinstance(n, ast.Subscript) and dotted(n.value) == name)
                if any(isinstance(index, ast.Constant | ast.UnaryOp) for index in picks):
                    yield f"the sibling's own `{own.brief}` relies on `{removed.brief}`"


def _closed_early(theirs: Statement, port: Ported) -> Iterator[str]:
    """It closes what the sibling's own code goes on to use."""
    found = halves(port.after)
    for name in (half.subject for half in found.get(theirs, ()) if half.family == "open" and not half.opens):
        for user in (s for s in port.after.statements if order(theirs, s) is Order.BEFORE and s is not theirs):
            if name in user.assigned or any(half.subject == name for half in found.get(user, ())):
                break
            is_called = any(isinstance(n, ast.Call) and dotted(n.func).rpartition(".")[0] == name for n in user.nodes)
            ours = port.in_source.get(user)
            if is_called and user in port.earlier and not (ours and name in port.tokens(ours)):
                if not any(method.endswith(("closed", "closing")) for _, method in acts_on(user)):
                    yield f"the sibling's `{user.brief}` would use `{name}` after `{theirs.brief}`"


def _overwritten(theirs: Statement, port: Ported) -> Iterator[str]:
    """It sets an attribute that is new to the source, between the sibling's own setting and reading of that."""
    old = port.old_source.owner
    for name in sorted(name for name in theirs.assigned if name.is_own_attribute and theirs.kind == "assign"):
        is_set = any(name in s.assigned and order(s, theirs) is Order.BEFORE for s in port.own)
        is_read = any(name in s.words - s.writes and order(theirs, s) is Order.BEFORE for s in port.own)
        if is_set and is_read and old and not old.has_attribute(name.name):
            yield f"the sibling uses `{name}` for something else"


def _read_lazily(theirs: Statement, port: Ported) -> Iterator[str]:
    """It closes what a generator of the sibling's has yet to read."""
    closed = {half.subject for half in halves(port.after).get(theirs, ()) if half.reaches_far and not half.opens}
    closed |= theirs.assigned if theirs.kind == "with" else set()
    for statement in (s for s in port.earlier if closed & s.words and s.kind in ("assign", "return")):
        if shape_of(statement) == "generator" != shape_of(port.in_source.get(statement, theirs)):
            readers = (s for s in port.after.statements if s.kind == "return" or s.line > theirs.last_line)
            if any(s is statement or statement.assigned & s.words for s in readers):
                yield f"the sibling's `{statement.brief}` would still be reading what `{theirs.brief}` closes"


def _own_calls(name: Token, port: Ported) -> Iterator[str]:
    """A call of the sibling's own reaches code that reads a new attribute: before it is set, or to be refused."""
    init = port.cls.members.get("__init__") if port.cls and port.after.name != "__init__" else None
    for call in port.own:
        past = [
            *(init.statements if init else ()),
            *(s for s in port.after.statements if order(s, call) is Order.BEFORE),
        ]
        values = [s.parts[-1] for s in past if s.kind == "assign" and name in s.assigned]
        step = next((step for step in port.reach.step(call).walk() if name in step.statement.words), None)
        if step is None or (step.statement.kind == "assign" and name in step.statement.assigned):
            continue
        if not values and port.after.name == "__init__":
            yield f"the sibling's own `{call.brief}` would read `{name}` before it is set"
        elif values and is_guard(step.statement) and isinstance(value := values[-1], ast.expr):
            if guard_passes(step.statement, name.name, value, step.scope, port.project) is False:
                yield f"`{step.statement.brief}` would refuse the sibling's own `{call.brief}`"
