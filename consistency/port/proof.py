"""Reads a draft back, and holds each edited function against what it was and against its source."""

import ast
import builtins
from collections.abc import Iterator

from consistency.errors import UnreadableError
from consistency.match.case import Case
from consistency.match.pairing import Pairing
from consistency.outline.module import Module, Scope
from consistency.outline.statements import Statement
from consistency.outline.tokens import dotted
from consistency.port.draft import Draft
from consistency.port.flow import declared_names, is_generator, maybe_unset
from consistency.port.safety import harm
from consistency.port.text import DeclineError


def require_harmless(cases: list[Case], draft: Draft) -> None:
    if not cases:
        return
    try:
        after = Module(draft.module.path, draft.source.encode(draft.render()))
    except UnicodeError:
        raise DeclineError(f"the sibling's encoding, {draft.source.encoding}, cannot hold the new text") from None
    except UnreadableError:
        raise DeclineError("the result would not parse, as the sibling's code has a different form there") from None
    scopes = dict.fromkeys(case.target for case in cases)
    faults = [harm(draft.module, after, scopes, any(map(_reaches_other_functions, cases)))]
    for pairing in dict.fromkeys(case.pairing for case in cases if case.target.is_function):
        faults.append(next(_reordered(pairing, draft), None))
        if edited := after.scope_named_like(pairing.target):
            faults.append(next(_unlike_the_source(pairing, edited), None))
    if fault := next(filter(None, faults), None):
        raise DeclineError(f"after the port, {fault}")


def _reaches_other_functions(case: Case) -> bool:
    """It changes a signature, drops an attribute, or calls a function of its own class or file."""
    if case.edit.in_signature or any(word.is_own_attribute for word in case.edit.lost):
        return True
    top = case.target.module.top
    words = (word for statement in case.edit.news for word in statement.words)
    return any(word.name in (case.target.owner or top).members or word in top.members for word in words)


def _unlike_the_source(pairing: Pairing, edited: Scope) -> Iterator[str]:
    """What the source's function does too is the author's business."""
    old, new, before = pairing.diff.old, pairing.diff.new, pairing.target
    if is_generator(edited) != is_generator(before) and is_generator(old) == is_generator(new):
        yield f"`{edited.name}` would {'become' if is_generator(edited) else 'cease to be'} a generator"
    if is_generator(edited) and not is_generator(new) and _results(edited) > _results(before):
        yield f"`{edited.name}`, which is a generator in the sibling, would return a value"
    for keyword in ("global", "nonlocal"):
        shared = (declared_names(new, keyword) - before.bound | declared_names(before, keyword)) & edited.bound
        shared -= new.bound - declared_names(new, keyword)
        for name in sorted(shared - declared_names(edited, keyword)):
            yield f"`{name}` would be a local variable, as the sibling does not declare it `{keyword}`"
    if edited.is_async:
        yield from _lost_awaits(pairing, edited)
    if unset := maybe_unset(edited):
        for name in sorted(unset - maybe_unset(before) - set(map(pairing.translate, maybe_unset(new)))):
            yield f"`{name}` would not be set on every path that reads it"


def _results(function: Scope) -> int:
    return sum(statement.kind == "return" and len(statement.tokens) > 1 for statement in function.statements)


def _lost_awaits(pairing: Pairing, edited: Scope) -> Iterator[str]:
    (awaited, plain), (now_awaited, now_plain) = _calls(pairing.target), _calls(edited)
    for name in sorted((awaited - plain) & now_plain):
        if name not in _calls(pairing.diff.old)[0] | _calls(pairing.diff.new)[0]:
            yield f"`{name}` would no longer be awaited"
    for name in sorted(now_awaited - awaited - {"anext"}):
        if hasattr(builtins, name) and name not in edited.bound | edited.module.top.bound:
            yield f"the built-in `{name}` would be awaited"


def _calls(function: Scope) -> tuple[set[str], set[str]]:
    """The callees that it awaits, and those that it calls without `await`."""
    nodes = [node for statement in function.statements for node in statement.nodes]
    awaited = {node.value for node in nodes if isinstance(node, ast.Await)}
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    return {dotted(c.func) for c in calls if c in awaited}, {dotted(c.func) for c in calls if c not in awaited}


def _reordered(pairing: Pairing, draft: Draft) -> Iterator[str]:
    """The sibling's statements keep their order, except where the source changed it."""
    moved = {inner for node in draft.ledger.reordered for inner in draft.walk(node)}
    last = pairing.target.statement
    for node in draft.walk(last):
        if isinstance(node, Statement) and node not in moved:
            if node.line < last.line and not _in_source_order(last, node, pairing):
                yield f"`{last.brief}` would come before `{node.brief}`"
            last = node


def _in_source_order(first: Statement, second: Statement, pairing: Pairing) -> bool:
    olds = [pairing.from_old.backward.get(theirs) for theirs in (first, second)]
    above, below = (old and pairing.diff.alignment.forward.get(old) for old in olds)
    return bool(above and below and above.line < below.line)
