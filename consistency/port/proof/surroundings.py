"""The code that a port is linked with: where its values come from, who shares its state, and who calls it.

Each function gives such statements for one side. `unlike` keeps those in which the two siblings differ.
"""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from consistency.outline.guards import is_log
from consistency.outline.module import Scope
from consistency.outline.statements import INERT, Statement
from consistency.outline.token_types import Attribute, Token, Variable
from consistency.outline.tokens import dotted
from consistency.port.proof.kinds import STEPS
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.side import Side, calls_of, forget_projects, mentioning
from consistency.port.proof.uses import Effect, uses_in

Linked = Callable[[Side, Token], Iterable[Statement]]

SELF = Variable("self")
_REFLECTS = frozenset(("__dict__", "vars", "getattr", "deepcopy", "dump", "dumps", "asdict", "astuple"))


def exact_ports(result: Result) -> list[Ported]:
    """Those between functions that were the same, with nothing different in what the edits are linked with."""

    @cache  # many ports of one file ask about the same attribute
    def differs(linked: Linked, subject: Token, scope: Scope | None) -> bool:
        return bool(unlike(port, linked, subject))

    exact = []
    for port in (port for port in result.scopes if port.was_the_same):
        ours = port.sides.source
        asked = ((linked, s, port.after if ours.is_local(s) else port.cls) for linked, s in _links(port))
        if not any(differs(*question) for question in asked):
            exact.append(port)
    forget_projects()
    return exact


def _links(port: Ported) -> Iterator[tuple[Linked, Token]]:
    """New state may have to follow all else that the function works on."""
    ours = port.sides.source
    edited = [inner for case in port.cases for s in (*case.edit.olds, *case.edit.news) for inner in s.walk()]
    uses = [use for statement in (*edited, *port.moved) for use in uses_in(statement)]
    keeps_state = any(use.effect.writes and not ours.is_local(use.subject) for use in uses)
    if (keeps_state and port.after.name != "__init__") or any(s.kind == "decorator" for s in edited):
        uses += (use for statement in port.source.statements for use in uses_in(statement))
    conditions = {h for s in edited for h in s.ancestors() if h.kind in ("if", "elif", "while")}
    uses += (use for condition in conditions for use in uses_in(condition))
    for subject in dict.fromkeys(use.subject for use in uses):
        yield origins, subject
        yield from [(sharers, subject)] * (ours.is_data(subject) and not ours.is_local(subject))
    if port.after.is_function:
        yield callers, ours.subject
    elif port.after.is_class:
        yield callers, Variable(port.source.name)
    if keeps_state or any(case.edit.in_signature for case in port.cases):
        yield whole_object_uses, SELF


def unlike(port: Ported, linked: Linked, subject: Token) -> list[Statement]:
    """The sibling's that the source never had, then those that the source keeps and the sibling lacks."""
    old, ours, was, _ = port.sides
    earlier, later = ({_wording(port, s): s for s in _weighty(linked(side, subject))} for side in (old, ours))
    theirs = {tuple(s.tokens): s for s in _weighty(linked(was, port.translate(subject)))}
    known = {tokens for wordings in (*earlier, *later) for tokens in wordings}
    own = [statement for tokens, statement in theirs.items() if tokens not in known]
    return own + [s for wordings, s in later.items() if wordings in earlier and theirs.keys().isdisjoint(wordings)]


def own_among(port: Ported, linked: Linked, subject: Token) -> list[Statement]:
    theirs = set(linked(port.sides.before, port.translate(subject)))
    return [statement for statement in unlike(port, linked, subject) if statement in theirs] if theirs else []


def _wording(port: Ported, ours: Statement) -> tuple[tuple[Token, ...], ...]:
    """As it stands too, since the names that differ in the ported function may not differ in another."""
    return tuple(port.tokens(ours)), tuple(ours.tokens)


def _weighty(statements: Iterable[Statement]) -> Iterator[Statement]:
    return (statement for statement in statements if statement.kind not in INERT and not is_log(statement))


def origins(side: Side, subject: Token) -> Iterator[Statement]:
    """What makes its value, and what makes the values of that. Python calls an object's special methods for it."""
    level, seen = [(side, subject)], set()
    for _ in range(STEPS):
        makers = [maker for entry in level for maker in _makers(*entry)]
        yield from (statement for _, statement in makers)
        read = ((inside, use.subject) for inside, s in makers for use in uses_in(s) if use.effect is not Effect.SETS)
        level = [entry for entry in dict.fromkeys(read) if entry not in seen]
        seen.update(level)


def _makers(side: Side, subject: Token) -> Iterator[tuple[Side, Statement]]:
    members = side.cls.members.values() if subject == SELF and side.cls else ()
    special = (member for member in members if member.name.startswith("__") and member.name != "__init__")
    for scope in filter(None, (side.definition(subject), *special)):
        yield from ((side.inside(scope), statement) for statement in _parts(scope))
    yield from ((side.inside(found.scope), found.statement) for found in side.setters(subject))


def sharers(side: Side, subject: Token) -> Iterator[Statement]:
    """Its uses anywhere in the file. An attribute of that name on another object may be the same one."""
    yield from (found.statement for found in side.everywhere(subject))
    if subject.is_own_attribute:
        named = mentioning(side.function.module.top, subject.name)
        yield from (statement for statement in named if Attribute.of(subject.name) in statement.words)


def callers(side: Side, subject: Token) -> Iterator[Statement]:
    """The whole of each function that names it."""
    for scope in dict.fromkeys(found.scope for found in (*side.everywhere(subject), *side.on_other_objects(subject))):
        yield from _parts(scope)


def whole_object_uses(side: Side, _: Token) -> Iterator[Statement]:
    """They copy, dump or search the attributes without naming them."""
    methods = side.cls.members.values() if side.cls else ()
    for statement in (
        s for method in methods if not _REFLECTS.isdisjoint(method.identifiers) for s in method.statements
    ):
        calls = (call for call in calls_of(statement) if call.args and dotted(call.args[0]) == SELF)
        unnamed = (call for call in calls if not any(isinstance(value, ast.Constant) for value in call.args[1:2]))
        if "self.__dict__" in statement.words or any(dotted(c.func).rpartition(".")[2] in _REFLECTS for c in unnamed):
            yield statement


def _parts(scope: Scope) -> tuple[Statement, ...]:
    return *scope.decorators, *scope.parameters, *scope.statements
