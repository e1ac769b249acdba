"""Part of condition 5: linked code that the sibling alone has must be shown not to mind the port."""

import ast
from collections.abc import Iterator

from consistency.match.diff import Action
from consistency.match.names import are_twins
from consistency.outline.guards import is_guard, is_log
from consistency.outline.statements import Statement
from consistency.outline.token_types import Keyword, Token
from consistency.port.flow import Order, order
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.side import Side, occurrences_in
from consistency.port.proof.surroundings import SELF, Linked, callers, own_among, sharers, whole_object_uses
from consistency.port.proof.uses import TESTED, literal_in, uses_in
from consistency.presence.flag_states import guard_passes

_ANY_ERROR = ("Exception", "BaseException")


def own_users_do_not_mind(result: Result) -> Iterator[str]:
    for port in result.scopes:
        yield from _retired_words(port)
    for port in (port for port in result.scopes if port.after.is_function):
        yield from _done_by_its_caller(port)
        yield from _left_to_its_callers(port)
        yield from _called_at_another_time(port)
        yield from _nameless_uses(port)
        yield from _implicit_uses(port)
        yield from _refused_arguments(port)
        yield from _other_defaults(port)
        yield from _expected_errors(port)


def _retired_words(port: Ported) -> Iterator[str]:
    """The source has given up a key, a label or a parameter's name, and the sibling goes on using it."""
    ours = port.sides.source
    for edit in (case.edit for case in port.cases if case.action is Action.CHANGE):
        lost = {word for word in edit.lost_words if word.is_text and word.name}
        lost |= {Keyword.of(name) for s in edit.olds if s.kind == "parameter" for name in s.assigned & edit.lost_words}
        links: list[tuple[Linked, Token]] = [
            (sharers, use.subject) for use in uses_in(edit.statement) if use.effect.writes
        ]
        links += [(callers, ours.subject)] * port.after.is_function
        for linked, subject in links if lost else ():
            retired = lost - {word for statement in linked(ours, subject) for word in statement.words}
            for user in linked(port.sides.after, port.translate(subject)):
                if (used := retired & user.words) and user not in port.in_source and not is_log(user):
                    yield f"the sibling's `{user.brief}` would go on using `{min(used).name}`"


def _left_to_its_callers(port: Ported) -> Iterator[str]:
    """The source takes a step out of the function, and its callers take it instead. The sibling has another caller."""
    old, ours, was, _ = port.sides
    gone = [
        s for case in port.cases if case.action is Action.REMOVE for s in case.edit.olds if s.words and not is_log(s)
    ]
    for step in gone:
        earlier, later = ({s for s in callers(side, side.subject) if s.key == step.key} for side in (old, ours))
        if len(later) > len(earlier):
            known, users = ({o.scope.name for o in side.everywhere(side.subject)} for side in (ours, was))
            for name in sorted(name for name in users if not any(are_twins(name, other) for other in known)):
                yield f"the source's callers take over `{step.brief}`, and the sibling's own `{name}` would not"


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


def _nameless_uses(port: Ported) -> Iterator[str]:
    was = port.sides.before
    names = (name for statement in port.added.values() for name in sorted(statement.assigned))
    new = next((name for name in names if name.is_own_attribute and not was.setters(name)), None)
    required = [p.name for p in port.after.parameters if not (p in port.earlier or p.default or p.stars)]
    for user in own_among(port, whole_object_uses, SELF) if new or required else ():
        if "getattr" in user.words and required:
            yield f"the sibling's own `{user.brief}` may lead to a call without `{required[0]}`"
        elif "getattr" not in user.words and new:
            yield f"the sibling's own `{user.brief}` would take in `{new}` too"


def _implicit_uses(port: Ported) -> Iterator[str]:
    """Python calls these methods to test an object or to keep it in a set, so such code does not name them."""
    name, (_, ours, was, _) = port.after.name, port.sides
    if name in ("__len__", "__bool__", "__eq__", "__hash__") and ours.cls and was.cls:
        if name == "__eq__" and (own := was.cls.members.get("__hash__")) and "__hash__" not in ours.cls.members:
            yield f"the sibling's own `{own.name}` would have to agree with it"
        if not port.before.statements:  # it is new
            known = {" ".join(port.tokens(s)) for function in port.source.module.functions for s in function.statements}
            for function in port.before.module.functions:
                for user in (s for s in function.statements if s.key not in known):
                    is_tested = was.cls.name in function.identifiers and any(u.way == (TESTED,) for u in uses_in(user))
                    is_hashed = "set" in user.words or any(isinstance(n, ast.Set | ast.SetComp) for n in user.nodes)
                    if is_hashed if name in ("__eq__", "__hash__") else is_tested:
                        yield f"the sibling's own `{user.brief}` may work otherwise with `{name}`"


def _refused_arguments(port: Ported) -> Iterator[str]:
    """A new guard stops a literal that the sibling passes, and the source does not."""
    _, ours, _, now = port.sides
    for guard, twin in (pair for pair in port.added.items() if is_guard(pair[1])):
        if refused := list(_refused(twin, now)):
            if len(refused) > len(list(_refused(guard, ours))):
                yield f"`{twin.brief}` would refuse the sibling's own `{refused[-1].brief}`"


def _refused(guard: Statement, side: Side) -> Iterator[Statement]:
    for parameter in (p for p in side.function.parameters if p.name in guard.words):
        if len(side.setters(parameter.name, guard)) == 1:
            for statement, value in ((parameter, parameter.default), *_passed(parameter.name, side)):
                if value and guard_passes(guard, parameter.name, value, side.function, side.project) is False:
                    yield statement


def _passed(parameter: Token, side: Side) -> Iterator[tuple[Statement, ast.expr]]:
    for scope, statement, _ in side.everywhere(side.subject):
        for helper, name, value in side.inside(scope).arguments(statement):
            if helper is side.function and name == parameter:
                yield statement, value


def _other_defaults(port: Ported) -> Iterator[str]:
    """A test for None, where the two stand for "not given" by different values."""
    defaults = {port.translate(p.name): p.default for p in port.source.parameters}
    for written, use in port.touches:
        if use.way == ("== None",) and (ours := defaults.get(name := port.translate(use.subject))):
            theirs = next((p.default for p in port.after.parameters if p.name == name), None)
            if theirs and literal_in(ours) == "None" != literal_in(theirs):
                yield f"the sibling has another default for `{name}` than `{written.twin.brief}` tests for"


def _expected_errors(port: Ported) -> Iterator[str]:
    """An operation that goes takes its errors along, and a caller may ask its question by catching those."""
    kept = {use.way for case in port.cases for statement in case.edit.news for use in uses_in(statement)}
    for case in (case for case in port.cases if not case.edit.in_signature):
        gone = [s for s in case.edit.olds if not is_log(s) for u in uses_in(s) if u.needs_a_value and u.way not in kept]
        calls = [found.statement for found in port.sides.before.everywhere(port.sides.before.subject)] if gone else []
        tried = {clause for call in calls for holder in call.ancestors() for clause in holder.clauses()}
        for handler in own_among(port, callers, port.sides.source.subject) if tried else ():
            if handler in tried and handler.kind == "except" and handler.words.isdisjoint(_ANY_ERROR):
                yield f"the sibling's own `{handler.brief}` may count on an error of `{gone[0].brief}`"
