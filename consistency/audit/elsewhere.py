"""Code that has stood for long gets reworded and moved. This finds a guard or flag in the sibling's own form."""

import ast
import re

from consistency.audit.beside import Beside
from consistency.match.sequences import overlap
from consistency.outline.guards import can_raise, flag_written, guard_helper, is_guard, settings_read
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.tokens import bare, dotted, is_name, is_variable

LEAST_MESSAGE = 4  # words: a shorter message does not identify a guard
SAME_MESSAGE = 0.5  # the overlap of their words at which two messages may be one


def guard_elsewhere(guard: Statement, beside: Beside) -> Scope | None:
    """The function in which the sibling gives the same error, or tests the same names."""
    helper = guard_helper(guard, beside.ours, beside.project)
    ours = [s for s in helper.statements if is_guard(s)] if helper else [guard]
    errors = [inner for s in ours for inner in s.walk() if inner.kind in ("raise", "assert")]
    for scope in beside.reach:
        if helper and scope.name == helper.name:
            return scope
        for other in scope.statements:
            if other.kind in ("raise", "assert") and _same_error(errors, other, scope, beside):
                return scope
            if other.kind in ("if", "elif", "assert") and any(_same_test(s, other, scope, beside) for s in ours):
                return scope
    return None


def flag_elsewhere(statement: Statement, beside: Beside) -> Scope | None:
    """The function in which the sibling sets the flag alike or computes it, or reads the setting."""
    if flag := flag_written(statement):
        key, flag = beside.alignment.key(statement), beside.pairing.translate(flag)
        for scope in beside.reach:
            writes = (s for s in scope.statements if flag in s.writes and not _is_taken(s, statement, beside))
            if any(s.key == key or not flag_written(s) for s in writes):
                return scope
        return None
    keys = {read.partition(" ")[0].removeprefix("'") for read in settings_read(statement)}
    return next((scope for scope in beside.reach if keys and keys <= set(map(bare, scope.words))), None)


def reworded(guard: Statement, beside: Beside) -> Statement | None:
    """A branch that only the sibling has, with much the same error, or with the same exit at the same place."""
    if not guard.block:
        return None
    forward, backward = beside.alignment.forward, beside.alignment.backward
    ending, place = guard.children[-1], forward[_last_paired(guard, beside.ours, forward)]
    if is_guard(ending) and ending in forward:  # the same guard, under another condition or none
        return forward[ending]
    if guard in forward and ending in forward:
        return forward[guard]
    for other in beside.theirs.statements:
        if other.kind not in ("if", "elif") or (other in backward and is_guard(backward[other])):
            continue
        theirs = other.children[-1]
        if ending.kind == theirs.kind == "raise":
            message = _message(ending)
            related = not beside.pairing.names(_tested(guard)).isdisjoint(map(bare, _tested(other)))
            is_alike = related and overlap(message, _message(theirs)) >= SAME_MESSAGE
            if len(message) >= LEAST_MESSAGE and (is_alike or message == _message(theirs)):
                return other
        elif (
            other not in backward
            and beside.alignment.key(ending) == theirs.key
            and place is _last_paired(other, beside.theirs, backward)
        ):
            return other
    return None


def _last_paired(statement: Statement, scope: Scope, paired: dict[Statement, Statement]) -> Statement:
    earlier = (s for s in reversed(scope.statements) if s.line < statement.line and s.words and s in paired)
    return next(earlier, scope.statement)


def _same_error(errors: list[Statement], other: Statement, scope: Scope, beside: Beside) -> bool:
    twin = beside.alignment.backward.get(other)
    if twin and twin not in errors:
        return False
    is_beside = scope is beside.theirs and other.parent and is_guard(other.parent)  # which `reworded` tells
    if len(theirs := _message(other)) >= LEAST_MESSAGE and not is_beside and theirs in map(_message, errors):
        return True
    # One looks before it leaps, and the other catches the failure.
    is_translated = scope is beside.theirs and other.parent and other.parent.kind == "except"
    return bool(is_translated and _type(other) and _type(other) in map(_type, errors))


def _same_test(guard: Statement, other: Statement, scope: Scope, beside: Beside) -> bool:
    names = _tested(guard)
    if not names or _is_taken(other, guard, beside) or (can_raise(guard) and not can_raise(other)):
        return False
    ours, theirs = beside.pairing.names(names), set(map(bare, _tested(other)))
    if scope is beside.theirs:  # where a branch around the rest of the function does what an early exit does
        return ours == theirs or (is_guard(other) and beside.alignment.words(guard) < other.words)
    # A helper's test of one variable of its own says little about ours.
    return ours == theirs and is_guard(other) and not (len(names) == 1 and all(map(is_variable, names)))


def _is_taken(other: Statement, ours: Statement, beside: Beside) -> bool:
    """It answers to another statement of ours."""
    twin = beside.alignment.backward.get(other)
    return twin is not None and twin is not ours and beside.alignment.is_exact(twin)


def _tested(statement: Statement) -> set[str]:
    return {word for word in statement.words if is_name(word) or word[0] == "'"}


def _type(error: Statement) -> str:
    return dotted(getattr(error.node, "exc", None)).removesuffix("()").rpartition(".")[2]


def _message(error: Statement) -> set[str]:
    message = getattr(error.node, "exc", None) or getattr(error.node, "msg", None)
    constants = (node.value for node in ast.walk(message) if isinstance(node, ast.Constant)) if message else ()
    return {word for text in constants if isinstance(text, str) for word in re.findall(r"\w+", text.lower())}
