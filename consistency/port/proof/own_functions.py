"""Part of condition 5: the functions that the sibling alone has, and that share a job or a format with the port.

The source's author would have changed them too, so the port would leave the sibling half changed.
"""

import ast
from collections.abc import Iterator

from consistency.match.diff import Action
from consistency.outline.guards import flag_written, is_log
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.token_types import Token
from consistency.port.proof.own_callers import calls_to
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.side import Side
from consistency.port.proof.texts import words_in
from consistency.port.proof.uses import ANY_ITEM, STORED, Effect, Use, uses_in

ALIKE = 2 / 3  # of what a function names, for another to be doing the same job


def own_functions_do_not_mind(result: Result) -> Iterator[str]:
    for port in result.scopes:
        yield from _retired_literals(port)
        if port.after.is_function:
            yield from _other_halves(port)
            yield from _other_entries(port)
            yield from _other_constructors(port) if port.after.name == "__init__" else _lookalikes(port)
            yield from _spelled_out(port)


def _retired_literals(port: Ported) -> Iterator[str]:
    """The source has given up a literal or an attribute everywhere, and the sibling goes on with it."""
    edits = (case.edit for case in port.cases if case.action is Action.CHANGE and not is_log(case.edit.statement))
    lost = {literal for edit in edits for literal in _literals(edit.olds[0]) - _literals(edit.statement)}
    lost |= {name.name for case in port.cases for s in case.edit.olds for name in s.assigned if name.is_own_attribute}
    for scope in port.source.module.top.walk():
        if not lost:
            return
        lost -= {literal for statement in (*scope.parameters, *scope.statements) for literal in _literals(statement)}
    others = (s for scope in port.after.module.top.walk() if lost for s in scope.statements if s.kind != "raise")
    for statement in (s for s in (*port.after.statements, *others) if not is_log(s)):
        keys = {word.name for word in statement.words if word.is_keyword and "dict" in statement.words}
        for literal in sorted(lost & (_literals(statement) | keys)):
            yield f"the sibling's own `{statement.brief}` would go on using `{literal}`"


def _literals(statement: Statement) -> set[str]:
    """Whole, and word by word. An attribute that it sets can be looked up by a literal."""
    texts = (word for word in statement.words if word.is_text or (word.is_own_attribute and word in statement.writes))
    return {*filter(str.isalnum, words_in(statement.nodes)), *(word.name for word in texts if len(word.name) > 1)}


def _other_halves(port: Ported) -> Iterator[str]:
    """One function begins what another ends. The sibling may have more ways to do either."""
    for ours, theirs in port.added.items():
        if halves := _functions_with_the_other_half(ours, port):
            for own in (s for s in port.own if s.kind == "return" and s.line < theirs.line):
                yield f"the sibling's own `{own.brief}` would skip `{theirs.brief}`, which is half of a pair"
            for function in port.versions.own_functions:
                if any(_shares_work(function, half, port) for half in (port.source, *halves)):
                    yield f"`{theirs.brief}` is half of a pair, which the sibling's own `{function.name}` would lack"


def _functions_with_the_other_half(ours: Statement, port: Ported) -> set[Scope]:
    """The change has them act on the same thing in another way, and this function does not."""
    steps = [
        use for use in _steps(ours) if use.effect is not Effect.ASKS and not port.sides.source.is_local(use.subject)
    ]
    edits = (edit for edit in port.pairing.siblings.source.edits if edit.action is Action.ADD) if steps else ()
    found = {
        edit.holder
        for edit in edits
        for other in (use for statement in edit.news for use in _steps(statement))
        if edit.holder.is_function and any(use.subject == other.subject and use.way != other.way for use in steps)
    }
    return set() if port.source in found else found


def _steps(statement: Statement) -> list[Use]:
    """Calls of an object's methods, and counting."""
    effects = (Effect.READS,) if statement.kind == "update" else (Effect.ALTERS, Effect.ASKS)
    return [use for use in uses_in(statement) if use.effect in effects and not is_log(statement)]


def _shares_work(own: Scope, ours: Scope, port: Ported) -> bool:
    """It changes something that the source's function does, without calling that."""
    side = port.sides.source.inside(ours)
    helpers = {helper for statement in ours.statements for helper in side.helpers_run_by(statement)}
    altered = {port.translate(subject) for function in (ours, *helpers) for subject in _altered(function)}
    return not altered.isdisjoint(_altered(own)) and ours.name != "__init__" and ours.name not in own.attributes


def _altered(function: Scope) -> set[Token]:
    statements = function.statements
    return {use.subject for s in statements for use in uses_in(s) if use.effect is Effect.ALTERS or flag_written(s)}


def _other_entries(port: Ported) -> Iterator[str]:
    """The port changes what goes into a container, which a function of the sibling's own fills or reads too."""
    edited = {s for s in (*port.changed.values(), *port.added.values()) if not is_log(s) and s.kind != "parameter"}
    names = {name for statement in edited for name in statement.assigned & port.before.bound if name.is_variable}
    stores = (s for s in port.after.statements if s in port.earlier and (s in edited or s.words & names))
    for container in (found for statement in stores for found in _filled_by(statement, port.sides.after)):
        own = {function.symbol for function in port.versions.own_functions}
        for scope, statement, use in port.sides.before.everywhere(container.subject):
            if scope.symbol in own and use.overlaps(container) and (_puts_in(use) or _takes_out(use)):
                yield f"the sibling's own `{statement.brief}` expects `{container.subject}` as it was"


def _filled_by(statement: Statement, side: Side) -> Iterator[Use]:
    """Attributes, also by way of a variable that holds a part of one."""
    for use in filter(_puts_in, uses_in(statement)):
        setters = side.setters(use.subject, statement) if side.is_local(use.subject) else []
        holders = (use, *(inner for found in setters for inner in uses_in(found.statement) if inner.path))
        yield from (holder for holder in holders if holder.subject.is_own_attribute)


def _puts_in(use: Use) -> bool:
    return use.taker == STORED or not {".append", ".add", ".extend", ".put"}.isdisjoint(use.path)


def _takes_out(use: Use) -> bool:
    return use.taker.startswith("for") or use.path[:1] in ((ANY_ITEM,), (".setdefault",), (".get",))


def _other_constructors(port: Ported) -> Iterator[str]:
    """Such as a `clone` or a `__setstate__`."""
    made, cls = _attributes_set(port.before), port.after.owner
    if cls and (new := _attributes_set(port.after) - made):
        for function in (f for f in port.versions.own_functions if f.owner and f.owner.name == cls.name):
            if len(made & _attributes_set(function)) >= max(ALIKE * len(made), 2):
                yield f"the sibling's own `{function.name}` sets the object up too, and would lack `{min(new)}`"


def _attributes_set(function: Scope) -> set[str]:
    nodes = (node for statement in function.statements for node in statement.nodes)
    return {node.attr for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)}


def _lookalikes(port: Ported) -> Iterator[str]:
    """The port changes a text, such as a key or a query, and another function does much the same job."""
    edits = (case.edit for case in port.cases if case.action is Action.CHANGE and not is_log(case.edit.statement))
    if any(word.is_text for edit in edits for word in edit.gained_words | edit.lost_words):
        names, edited = _outer_names(port.before), port.after.name
        for function in port.versions.own_functions if len(names) > 1 else ():
            if len(names & _outer_names(function)) >= ALIKE * len(names) and edited not in function.identifiers:
                yield f"the sibling's own `{function.name}` does much the same as `{edited}`, and would not change"


def _outer_names(function: Scope) -> set[Token]:
    return {word for word in function.words if word.is_name and not (word.is_variable and word in function.bound)}


def _spelled_out(port: Ported) -> Iterator[str]:
    """Where the source calls the function, the sibling has a copy of the very statement that changes."""
    edited = (s for case in port.cases if case.action is Action.CHANGE for s in case.edit.olds)
    for words in filter(None, ({word for word in s.words if not word.is_variable} for s in edited)):
        for call in calls_to(port.sides.old_source):
            twin = port.versions.twins.get(call.scope)
            for copy in twin.statements if twin and port.before.name not in twin.identifiers else ():
                if words <= copy.words:
                    yield f"the sibling spells `{port.after.name}` out in `{copy.brief}`, which would not change"
