"""Statements that come in pairs, such as `acquire` and `release`, and the ways out of a function that part them."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from consistency.match.names import name_parts
from consistency.outline.effects import only_looks
from consistency.outline.guards import is_state
from consistency.outline.hops import direct_call
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.tokens import dotted
from consistency.port.flow import Flow, calls_in, definition_around, loop_around

# What opens, and what closes. The pairs of the second table are common on their own, so count only in one function.
_ACROSS_FUNCTIONS = {
    "acquire lock reserve borrow checkout": "release unlock checkin",
    "open connect": "close disconnect",
    "begin": "end commit rollback abort",
    "start": "stop finish",
    "enter": "exit leave",
    "register subscribe attach mount pin install": "unregister deregister unsubscribe detach unmount unpin uninstall",
    "pause suspend disable freeze mute": "resume enable unfreeze unmute",
    "increment incr inc +=": "decrement decr dec -=",
    "setup alloc allocate": "teardown cleanup free",
}
_IN_ONE_FUNCTION = {"push append add": "pop remove discard", "set": "clear reset unset", "save": "restore"}
_VERBS = {
    verb: (opening.partition(" ")[0], verb in opening.split(), table is _ACROSS_FUNCTIONS)
    for table in (_ACROSS_FUNCTIONS, _IN_ONE_FUNCTION)
    for opening, closing in table.items()
    for verb in f"{opening} {closing}".split()
}


class Half(NamedTuple):
    subject: str
    family: str
    opens: bool
    reaches_far: bool  # the other half may be in another function

    @property
    def pair(self) -> str:
        return f"{self.subject} {self.family}"


@lru_cache(maxsize=256)
def halves(function: Scope) -> dict[Statement, list[Half]]:
    first_values: dict[str, str] = {}
    found = {statement: list(_halves(statement, first_values)) for statement in function.statements}
    if function.name == "__init__":  # a second value there is not the first one put back
        found = {statement: [half for half in own if half.family != "="] for statement, own in found.items()}
    return {statement: own for statement, own in found.items() if own}


def _halves(statement: Statement, first_values: dict[str, str]) -> Iterator[Half]:
    match statement.node:
        case ast.Assign(targets=[ast.Attribute() | ast.Subscript() as target], value=value):
            if is_state(value) or isinstance(value, ast.Name | ast.Constant):  # set for a while, and put back
                name, text = ast.unparse(target), ast.unparse(value)
                yield Half(name, "=", first_values.setdefault(name, text) == text, False)
        case ast.AugAssign(target=ast.Attribute() as target, op=ast.Add() | ast.Sub() as operator):
            yield Half(dotted(target), *_VERBS["+=" if isinstance(operator, ast.Add) else "-="])
    for subject, name in acts_on(statement) if statement.kind != "with" else ():
        parts = [part.removeprefix("a") if part[1:] in _VERBS else part for part in name_parts(name)]
        if verb := next((part for part in parts if part in _VERBS), None):
            yield Half(subject or "_".join(part for part in parts if part != verb), *_VERBS[verb])


def acts_on(statement: Statement) -> Iterator[tuple[str, str]]:
    """For each call its subject and its name: `self.lock` in `self.lock.release()` and in `release(self.lock)`."""
    for call in (*calls_in(statement), *filter(None, map(direct_call, statement.nodes))):
        owner, _, name = dotted(call.func).rpartition(".")
        if not only_looks(call) or (owner and name in _VERBS):  # `event.set()` is not the built-in
            yield owner if owner not in ("", "self") else dotted(call.args[0]) if call.args else "", name


def imbalances(function: Scope) -> Iterator[tuple[Statement, Half]]:
    """Each way out that leaves a pair open, and each closing half that may run with nothing open."""
    found = halves(function)
    flow = Flow(function, lambda statement: [half.pair for half in found.get(statement, ())])

    def opens(statement: Statement | None, pair: str) -> bool:
        return bool(statement and any(half.opens and half.pair == pair for half in found[statement]))

    closed = set()
    for statement, half in ((statement, half) for statement, own in found.items() for half in own if not half.opens):
        is_open = {opens(setter, half.pair) for setter in flow.setters(statement, half.pair)}
        closed |= {half.pair} if True in is_open else set()
        if False in is_open and half.family != "=":
            yield statement, half
    for way_out, state in flow.exits.items():
        if way_out is function.statement or definition_around(way_out) is function.statement:
            for pair, opener in ((p, s) for p in sorted(closed) for s in state.get(p, ()) if s and opens(s, p)):
                if way_out.kind in ("def", "return", "raise") or loop_around(way_out) in [*opener.ancestors()]:
                    yield way_out, next(half for half in found[opener] if half.pair == pair)
