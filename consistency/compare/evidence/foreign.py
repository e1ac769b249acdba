"""Evidence that an edit belongs to its own sibling."""

import ast

from consistency.compare.case import Case
from consistency.compare.diff import Action
from consistency.compare.equivalents import (
    SHARED_CODE,
    guard_with_same_error,
    raised_elsewhere,
)
from consistency.compare.evidence.names import MOST, listed, share
from consistency.compare.parts import Relist
from consistency.compare.sequences import overlap
from consistency.compare.vocabulary import name_parts, plain_name
from consistency.outline.guards import is_enum, is_guard, is_log, is_state
from consistency.outline.statements import Statement
from consistency.outline.tokens import bare, dotted, is_name, is_variable

_CONCURRENCY = frozenset(("asyncio", "anyio", "trio", "threading", "CancelledError", "iscoroutinefunction"))


def own_spelling(case: Case) -> str | None:
    """Both edited one statement, and only the sibling's new name is one that the code knew before."""
    if case.action is not Action.CHANGE or case.theirs not in case.pairing.their_new_statements or not case.theirs:
        return None
    known = case.edit.diff.old.module.top.identifiers
    theirs = set(map(bare, case.theirs.words - case.pairing.from_new.words(case.edit.statement))) & known
    for name in sorted(case.fresh_names - known - case.pairing.their_names):
        if alike := sorted(other for other in theirs if overlap(set(name_parts(name)), set(name_parts(other))) >= MOST):
            return f"The sibling edited that statement too, with the established `{alike[0]}` for `{name}`."
    return None


def stub(case: Case) -> str | None:
    is_about_work = case.edit.statement.kind != "parameter" and case.pairing.siblings.target.earlier(case.target)
    if is_about_work and case.target.is_stub and not case.edit.diff.old.is_stub:
        return "The sibling's function is a stub."
    return None


def concurrency(case: Case) -> str | None:
    edit = case.edit
    involved = edit.gained_words.union(edit.lost_words, *(s.words for kept in case.wrapped for s in kept.walk()))
    outside = involved - edit.diff.new.bound - edit.diff.old.bound
    words = {bare(word) for word in outside if is_name(word) and case.pairing.translate(word) == word}
    about = {word for word in words if word in _CONCURRENCY or (word.islower() and word.startswith("async_"))}
    lost = {plain_name(word) for word in case.edit.lost_words if is_name(word)}
    about |= {word for word in words if plain_name(word) in lost and "async" in name_parts(word)}
    if not about:
        return None
    if edit.diff.new.is_async == case.target.is_async:  # then concurrency that is new to the file is a feature
        about &= edit.diff.old.module.top.identifiers
    if about := about - case.target.module.top.identifiers:
        return f"It is about the concurrency model ({listed(about)})."
    return None


def unknown_names(case: Case) -> str | None:
    return f"It uses {listed(case.lacking)}, which the sibling does not have." if case.lacking else None


def own_module(case: Case) -> str | None:
    """`cuda_worker.py` starts to call into `backends.cuda`, and `cpu_worker.py` has nothing from there."""
    ours, theirs = case.edit.holder.module, case.target.module
    own_words = set(name_parts(ours.path)) - set(name_parts(theirs.path))
    for word in sorted(case.edit.gained_words):
        imported = ours.top.imports.get(word) or case.edit.holder.imports.get(word)
        if imported and word not in theirs.top.bound and (marks := own_words & set(name_parts(imported.module))):
            origins = {other.module for other in theirs.top.imports.values()}
            has_twin = case.pairing.siblings.project.twin_module(imported, ours, theirs)
            if not has_twin and not any(marks & set(name_parts(origin)) for origin in origins):
                return f"It uses `{word}` from `{imported.module}`, which serves this sibling alone."
    return None


def own_limit(case: Case) -> str | None:
    """The source takes a new parameter only to refuse it."""
    if case.action is not Action.ADD or case.check != "guard":
        return None
    function = case.edit.diff.new
    names = {
        p.name for p in function.parameters if p not in case.edit.diff.alignment.backward
    } & case.edit.statement.words
    is_unused = names and not any(names & s.words for s in function.statements if s not in case.edit.news)
    their_uses = (s for s in case.pairing.their_new_statements if s.kind != "parameter" and not is_guard(s))
    if is_unused and any(names & statement.words for statement in their_uses):
        return f"It refuses {listed(names)}, which the sibling puts to use in this change."
    return None


def own_definition(case: Case) -> str | None:
    """A new constant or field matters where it is used, and goes along with that use."""
    edit = case.edit
    is_switch = is_enum(case.target) or is_state(getattr(edit.statement.node, "value", None))
    if case.action is Action.ADD and not (
        case.target.is_function or edit.in_signature or is_switch or case.check == "guard"
    ):
        return "It defines something new for this file."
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


def other_callee(case: Case) -> str | None:
    """A new argument means nothing to a namesake from another module."""
    ours, theirs = case.edit.diff.new.module.top.imports, case.target.module.top.imports
    for part in case.parts:
        if isinstance(part, Relist) and isinstance(part.theirs, ast.Call):
            name = dotted(part.theirs.func)
            if name in ours and name in theirs and plain_name(ours[name].module) != plain_name(theirs[name].module):
                project = case.pairing.siblings.project
                callee = project.callee(part.theirs, case.target)
                keywords = {item[0].arg for item in part.items if isinstance(item[0], ast.keyword) and item[0].arg}
                if callee and not keywords <= {parameter.name for parameter in callee.parameters}:
                    return f"The sibling's `{name}` is another function, with other parameters."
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


def own_version(case: Case) -> str | None:
    """Both added an attribute in one function, under related names: `_retry_task` beside `_retry_thread`."""
    ours = [word for word in case.edit.statement.assigned if word.startswith("self.")]
    if case.action is Action.ADD and case.check == "code" and ours:
        for name in sorted(name for statement in case.pairing.their_new_statements for name in statement.assigned):
            if name.startswith("self.") and name not in case.edit.diff.new.bound:
                if name_parts(bare(name))[:1] == name_parts(bare(ours[0]))[:1]:
                    return f"The sibling added its own `{name}` there."
    return None


def no_such_block(case: Case) -> str | None:
    opening = case.edit.site.clauses()[0]
    if opening.kind == "if" and opening in case.edit.diff.alignment.backward and not case.pairing.counterpart(opening):
        return f"It continues `{opening.brief}`, which has no counterpart in the sibling."
    if case.block and case.pairing.counterpart(case.block) is None and not case.moves_guarded_flag:
        return f"It is inside `{case.block.brief}`, which has no counterpart in the sibling."
    return None


def own_logging(case: Case) -> str | None:
    if not all(map(_only_logs, case.edit.news)):
        return None
    if case.pairing.their_edits:
        return "It only logs, and the sibling's function was edited without it."
    if case.pairing.likeness < 2 * SHARED_CODE:
        return "It only logs, in a function that the sibling writes its own way."
    return None


def no_shared_code(case: Case) -> str | None:
    return "The code around it has no counterpart in the sibling."


def _only_logs(statement: Statement) -> bool:
    named_so = statement.kind in ("call", "decorator") and {"log", "logger"} & set(
        name_parts(dotted(statement.parts[0]))
    )
    return is_log(statement) or bool(named_so)
