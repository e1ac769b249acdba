"""Evidence that the sibling has no place for an edit, or has to keep what the edit takes away."""

import ast
from collections.abc import Iterator

from consistency.match.case import Case
from consistency.match.diff import Action
from consistency.match.equivalents import (
    guard_with_same_error,
    raised_elsewhere,
)
from consistency.match.evidence.names import MOST, listed, share
from consistency.match.sequences import overlap
from consistency.match.vocabulary import name_parts
from consistency.outline.guards import is_enum, is_log
from consistency.outline.statements import Statement
from consistency.outline.tokens import is_variable


def stub(case: Case) -> str | None:
    is_about_work = case.edit.statement.kind != "parameter" and case.pairing.siblings.target.earlier(case.target)
    if is_about_work and case.target.is_stub and not case.edit.diff.old.is_stub:
        return "The sibling's function is a stub."
    return None


def still_in_use(case: Case) -> str | None:
    if case.action is Action.REMOVE and case.target.is_function:
        gone = {name for s in case.edit.olds for name in s.assigned if is_variable(name)} - case.edit.diff.new.bound
        own = (s for s in case.target.statements if s not in case.pairing.from_old.backward)
        if gone and (used := case.pairing.names(gone) & {word for s in own for word in s.words - s.writes}):
            return f"The sibling uses {listed(used)} in code of its own."
    if case.action is Action.REMOVE and not case.target.is_function and not is_enum(case.target):
        names = {name for statement in case.edit.olds for name in statement.assigned}
        users = [scope for scope in case.target.module.top.walk() if scope is not case.target and scope.symbol]
        if used := {name for name in names if any(name in scope.identifiers for scope in users)}:
            return f"The sibling still uses {listed(used)}."
    return None


def moved_away(case: Case) -> str | None:
    """Into a base class, say. One short line proves little, so it takes a guard or several statements."""
    removed = [statement for statement in case.edit.olds if len(statement.words) > 1]
    if case.action is Action.REMOVE and not case.edit.in_signature and (case.check == "guard" or len(removed) > 1):
        source = case.pairing.siblings.source
        if removed and all(source.moved_to_new_function(statement) for statement in removed):
            return "It was not removed, but moved to a new function."
        if (home := raised_elsewhere(case)) is not None:
            return f"It was not removed: `{home.symbol}` now raises that error."
    return None


def passed_on(case: Case) -> str | None:
    """A parameter that now reaches the base class through `**kwargs`."""
    new, statement = case.edit.diff.new, case.edit.statement
    if statement.kind != "parameter" or case.action not in (Action.ADD, Action.REMOVE) or not new.owner:
        return None
    if not any(p.stars == "**" and p not in case.edit.diff.alignment.backward for p in new.parameters):
        return None
    source = case.pairing.siblings.source
    inherited = source.new.project.resolve(f"super().{new.name}", new)
    if not inherited or source.earlier(inherited):
        return None
    if statement.tokens[0] == "<parameter**" or statement.key in (p.key for p in inherited.parameters):
        return f"Callers see no change: `{inherited.symbol}`, which is new, now takes the parameters."
    return None


def other_message(case: Case) -> str | None:
    """Wording does not count, so one `print` looks like any other. Removing the sibling's takes more than that."""
    if case.action is Action.REMOVE and case.theirs and len(case.edit.olds) == 1 and is_log(case.edit.statement):
        ours, theirs = (set(name_parts(" ".join(_texts(s)))) for s in (case.edit.statement, case.theirs))
        if (ours or theirs) and overlap(ours, theirs) < MOST / 2:
            return f"The sibling's `{case.theirs.brief}` says something else."
    return None


def no_such_statement(case: Case) -> str | None:
    return "The edited statement has no counterpart in the sibling." if case.action is not Action.ADD else None


def replaces_own_code(case: Case) -> str | None:
    replaced = [statement for old in case.replaced for statement in old.walk() if statement.words]
    they_had = {statement.key for edit in case.pairing.their_edits for statement in edit.olds}
    shared = [s for s in replaced if s in case.pairing.from_old.forward or case.pairing.from_old.key(s) in they_had]
    if 2 * len(shared) < len(replaced):
        return f"It replaces `{case.replaced[0].brief}`, which the sibling does not have."
    return None


def wraps_own_code(case: Case) -> str | None:
    kept = case.wrapped
    if not kept or any(map(case.pairing.counterpart, kept)) or not all(s.block for s in case.edit.news):
        return None
    names = case.pairing.names(word for statement in kept for word in statement.words)
    if names and share(names, case.pairing.their_names) < MOST:
        return f"It only encloses `{kept[0].brief}`, which the sibling does not have."
    return None


def same_error(case: Case) -> str | None:
    if case.action is Action.ADD and case.check == "guard" and (guard := guard_with_same_error(case)):
        return f"The sibling raises that very error on a condition of its own, `{guard.brief}`."
    return None


def no_such_block(case: Case) -> str | None:
    opening = case.edit.site.clauses()[0]
    if opening.kind == "if" and opening in case.edit.diff.alignment.backward and not case.pairing.counterpart(opening):
        return f"It continues `{opening.brief}`, which has no counterpart in the sibling."
    if case.block and case.pairing.counterpart(case.block) is None and not case.moves_guarded_flag:
        return f"It is inside `{case.block.brief}`, which has no counterpart in the sibling."
    return None


def no_shared_code(case: Case) -> str | None:
    return "The code around it has no counterpart in the sibling."


def _texts(statement: Statement) -> Iterator[str]:
    return (n.value for n in statement.nodes if isinstance(n, ast.Constant) and isinstance(n.value, str))
