"""The judgement of an edit against a sibling, as named pieces of evidence.

Each piece is a function that gives the sentence for the report when it holds. `EVIDENCE`, at the end, puts them in
order of strength, and the first that holds decides.
"""

import ast
import builtins
from collections.abc import Callable, Iterable

from consistency.compare.case import Case
from consistency.compare.diff import Action
from consistency.compare.equivalents import (
    SHARED_CODE,
    conflicting_version,
    copy_of,
    guard_with_same_error,
    has_inline,
    helper_with,
    raised_elsewhere,
    rival_guards,
)
from consistency.compare.parts import Outcome, Relist
from consistency.compare.protection import weakness
from consistency.compare.sequences import overlap
from consistency.compare.vocabulary import name_parts, plain_name
from consistency.findings import Verdict
from consistency.outline.guards import flag_written, is_enum, is_guard, is_log, is_state, settings_read
from consistency.outline.statements import Statement
from consistency.outline.tokens import bare, dotted, is_name, is_variable

MOST = 0.6  # of an edit's names: enough to call another edit the same
NEARLY_ALL = 0.8
SEVERAL = 3
_CONCURRENCY = frozenset(("asyncio", "anyio", "trio", "threading", "CancelledError", "iscoroutinefunction"))


def different_version(case: Case) -> str | None:
    if found := conflicting_version(case):
        ours, theirs = found
        return f"The sibling has `{theirs.brief}` where this change has `{ours.brief}`."
    return None


def weaker_version(case: Case) -> str | None:
    ours = case.edit.statement
    if case.action is Action.ADD and (case.check == "guard" or flag_written(ours)) and not case.edit.in_signature:
        copies = list(filter(None, [copy_of(case, ours)])) or [
            guard for guard, is_same in rival_guards(case) if is_same
        ]
        if copies and (flaw := weakness(case, case.edit.site if ours.kind == "call" else ours, copies[0])):
            return f"The sibling has `{copies[0].brief}`, but {flaw}."
    return None


def same_statement(case: Case) -> str | None:
    if case.edit.news and case.action is not Action.NEST and not case.still_stands and has_inline(case):
        return "The sibling has the same statement."
    return None


def same_guard(case: Case) -> str | None:
    found = next((guard for guard, is_same in rival_guards(case) if is_same), None)
    return f"The sibling has the same guard, as `{found.brief}`." if found else None


def same_edit(case: Case) -> str | None:
    pairing = case.pairing
    words = case.edit.gained_words | case.edit.lost_words
    is_bare_clause = case.edit.statement.kind in ("else", "try", "finally") and not words
    is_telling = case.check in ("code", "signature") and any(map(is_name, words))
    if (is_bare_clause or is_telling) and pairing.their_edits:
        if pairing.their_deltas[pairing.delta(case.edit)] >= pairing.our_deltas[pairing.delta(case.edit)] > 0:
            return "The sibling made the same edit."
    return None


def class_attribute(case: Case) -> str | None:
    """One starts the flag in its constructor, the other in its class."""
    ours, project = case.edit.statement, case.pairing.siblings.project
    cls = case.target if case.target.is_class else case.pairing.target_class
    starts_it = case.target.is_class or case.target.name == "__init__"
    if not (cls and starts_it and case.action is Action.ADD and case.check == "flag" and ours.kind == "assign"):
        return None
    _, name, *value = case.pairing.from_new.tokens(ours)
    wanted = ["<assign", f"self.{name}" if case.target.is_class else bare(name), *value]
    places = [project.method(cls, "__init__")] if case.target.is_class else [*project.lineage(cls)]
    found = next((scope for scope in places if scope and any(s.tokens == wanted for s in scope.statements)), None)
    return f"`{found.symbol}` starts the flag at that value." if found else None


def already_gone(case: Case) -> str | None:
    if case.action is Action.REMOVE and not case.still_stands:
        return "The sibling does not have the removed statement."
    return None


def already_nested(case: Case) -> str | None:
    if case.action is Action.NEST and case.edit.in_signature:
        old, theirs = case.edit.diff.old, case.target
        shared = {case.pairing.from_old.forward[p]: p for p in old.parameters if p in case.pairing.from_old.forward}
        before = [(p.name, p.is_keyword_only) for p in shared.values()]
        if before != [(shared[p].name, p.is_keyword_only) for p in theirs.parameters if p in shared]:
            return "The sibling does not take its parameters in the old order."
        return None
    if case.action is Action.NEST and case.theirs and case.edit.olds[0].parent:
        if case.theirs.parent is not case.pairing.from_old.forward.get(case.edit.olds[0].parent):
            return "The sibling does not have the statement in its old block."
    return None


def parts_present(case: Case) -> str | None:
    if case.parts and all(part is Outcome.DONE for part in case.parts):
        return "The sibling's statement has the changed parts."
    return None


def through_helper(case: Case) -> str | None:
    if case.edit.news and not case.still_stands and (helper := helper_with(case)):
        return f"The sibling gets it from `{helper.symbol}`."
    return None


def other_guard(case: Case) -> str | None:
    found = next((guard for guard, _ in rival_guards(case)), None)
    return f"The sibling got a guard there too, but on `{found.brief}`." if found else None


def same_new_names(case: Case) -> str | None:
    """A guard or a flag's write has to be the same in full: a mention of its names is not enough."""
    if is_guard(case.edit.statement) or (case.check == "flag" and not _same_flags(case)):
        return None
    if case.still_stands and (case.action is not Action.CHANGE or case.check != "code"):
        return None
    names = case.fresh_names
    if not names or _share(names, case.pairing.their_gains) < (1 if case.still_stands else MOST):
        return None
    if case.still_stands and not any(
        s not in case.pairing.from_new.backward for s in case.pairing.their_new_statements
    ):
        return None
    if case.check == "guard" and not any(map(is_guard, case.pairing.their_new_statements)):
        return None  # a mention of the flag is no guard
    if case.action is Action.ADD and case.edit.statement.kind == "parameter":
        return None
    return f"The sibling changed that function too, with {_listed(names & case.pairing.their_gains)}."


def same_branch(case: Case) -> str | None:
    statement, theirs = case.edit.statement, case.theirs
    if case.action is Action.ADD and statement.kind == "if" and case.check == "code" and theirs:
        if case.pairing.from_new.key(statement) == theirs.key:
            return f"The sibling has its own `{theirs.brief}` there."
    return None


def catching_up(case: Case) -> str | None:
    if case.check == "guard" or case.still_stands or case.edit.in_signature or case.moves_guarded_flag:
        return None
    if case.check == "flag" and (any(map(flag_written, case.edit.news)) or not _same_flags(case)):
        return None
    pairing = case.pairing
    words = {pairing.translate(word) for word in case.edit.gained_words if is_name(word)}
    fresh = {pairing.translate(word) for word in case.edit.gained_words - case.edit.diff.old.words} & words
    fresh = {word for word in fresh if not hasattr(builtins, word)}
    like = (
        [s for s in pairing.their_own_statements if not fresh.isdisjoint(s.words)] if fresh <= case.target.words else []
    )
    if like and _share(words, frozenset().union(*(s.words for s in like))) >= MOST:
        return f"The sibling's function had {_listed(fresh)} already."
    return None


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
        return f"It is about the concurrency model ({_listed(about)})."
    return None


def unknown_names(case: Case) -> str | None:
    return f"It uses {_listed(case.lacking)}, which the sibling does not have." if case.lacking else None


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
        return f"It refuses {_listed(names)}, which the sibling puts to use in this change."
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
            return f"The sibling uses {_listed(used)} in code of its own."
    if case.action is Action.REMOVE and not case.target.is_function and not is_enum(case.target):
        names = {name for statement in case.edit.olds for name in statement.assigned}
        users = [scope for scope in case.target.module.top.walk() if scope is not case.target and scope.symbol]
        if used := {name for name in names if any(name in scope.identifiers for scope in users)}:
            return f"The sibling still uses {_listed(used)}."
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


def old_statement_stands(case: Case) -> str | None:
    if not case.still_stands:
        return None
    if (
        case.action is Action.NEST
        and case.edit.news[0].parent
        and not case.pairing.counterpart(case.edit.news[0].parent)
    ):
        return None
    verb = {Action.REMOVE: "removed", Action.NEST: "moved"}.get(case.action, "replaced")
    noun = case.edit.statement.kind if case.edit.in_signature else "statement"
    return f"The {noun} that was {verb} still stands in the sibling."


def old_part_stands(case: Case) -> str | None:
    if not any(case.edit.delta):
        return None  # parts in a new order say nothing about a statement with other parts
    if Outcome.DIFFERS not in case.parts and any(not isinstance(part, Outcome) for part in case.parts):
        return "The sibling's version of the statement still has the part that was changed."
    return None


def older_guard_stands(case: Case) -> str | None:
    if case.action is Action.CHANGE and case.check == "guard" and case.theirs and is_guard(case.theirs):
        if case.theirs not in case.pairing.their_new_statements:
            return f"The sibling has its own older version of the guard, `{case.theirs.brief}`."
    return None


def no_such_statement(case: Case) -> str | None:
    return "The edited statement has no counterpart in the sibling." if case.action is not Action.ADD else None


def guards_parameters(case: Case) -> str | None:
    """Whatever else the change does to the body, callers pass the same values to both."""
    tested = set(filter(is_name, case.edit.statement.words)) - set(dir(builtins))
    shared = {p.name for p in case.edit.diff.old.parameters if p in case.pairing.from_old.forward}
    if case.check == "guard" and case.is_at_entry and tested and tested <= shared:
        return f"It guards the function's entry on {_listed(tested)}, which both take."
    return None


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
    if names and _share(names, case.pairing.their_names) < MOST:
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


def same_values(case: Case) -> str | None:
    """Code that works on several values which the sibling's function works on too, under no foreign condition."""
    old = case.edit.diff.old
    values = {word for word in case.edit.gained_words & old.words if word.startswith((".", "self."))}
    conditions = (s for s in case.edit.site.ancestors() if s.kind in ("if", "elif", "for", "while"))
    needed = values.union(*(filter(is_name, s.words) for s in conditions if not case.pairing.counterpart(s)))
    if len(values) >= SEVERAL and _share(case.pairing.names(needed), case.pairing.their_names) >= NEARLY_ALL:
        return f"It works on {_listed(map(bare, values))}, as the sibling's function does."
    return None


def no_such_block(case: Case) -> str | None:
    opening = case.edit.site.clauses()[0]
    if opening.kind == "if" and opening in case.edit.diff.alignment.backward and not case.pairing.counterpart(opening):
        return f"It continues `{opening.brief}`, which has no counterpart in the sibling."
    if case.block and case.pairing.counterpart(case.block) is None and not case.moves_guarded_flag:
        return f"It is inside `{case.block.brief}`, which has no counterpart in the sibling."
    return None


def entry_guard(case: Case) -> str | None:
    if case.check != "guard" or not (case.is_at_entry or case.edit.gained_words & case.change.guarded_flags):
        return None
    if flags := case.edit.gained_words & case.change.guarded_flags:
        return f"It guards the function on {_listed(flags)}, which this change sets, so it applies to any body."
    return "It guards the function's entry, and reads only what the sibling has too."


def flag_transition(case: Case) -> str | None:
    if case.moves_guarded_flag:
        return f"It sets {_listed(case.change.guarded_flags & case.edit.gained_words)}, which the new guard reads."
    return None


def shared_signature(case: Case) -> str | None:
    if not case.edit.in_signature:
        return None
    if case.edit.statement.kind == "decorator":
        is_known = case.pairing.siblings.target.new.mentions(
            dotted(case.edit.statement.node).rstrip("()").rpartition(".")[2]
        )
        return "It decorates a function that both have." if is_known or case.pairing.likeness >= SHARED_CODE else None
    ours = [parameter for parameter in case.edit.diff.old.parameters if parameter.name not in ("self", "cls")]
    shared = sum(parameter in case.pairing.from_old.forward for parameter in ours)
    return "It joins parameters that both have." if 2 * shared >= len(ours) else None


def wraps_shared_code(case: Case) -> str | None:
    return "It encloses statements that both have." if any(map(case.pairing.counterpart, case.wrapped)) else None


def own_logging(case: Case) -> str | None:
    if not all(map(_only_logs, case.edit.news)):
        return None
    if case.pairing.their_edits:
        return "It only logs, and the sibling's function was edited without it."
    if case.pairing.likeness < 2 * SHARED_CODE:
        return "It only logs, in a function that the sibling writes its own way."
    return None


def shared_neighbours(case: Case) -> str | None:
    if case.edit.in_signature:
        return None
    neighbours = [statement for statement in case.neighbours() if statement]
    shared = [statement for statement in neighbours if case.shared(statement)]
    if shared and (len(shared) == len(neighbours) or case.pairing.likeness >= SHARED_CODE):
        return f"It stands next to `{shared[0].brief}`, which both have, and reads only what the sibling has too."
    if not neighbours or case.pairing.likeness >= 2 * SHARED_CODE:
        return "It is in a block that both have, and reads only what the sibling has too."
    return None


def no_shared_code(case: Case) -> str | None:
    return "The code around it has no counterpart in the sibling."


EVIDENCE: tuple[tuple[Verdict, Callable[[Case], str | None]], ...] = (
    (Verdict.CONFLICT, different_version),
    (Verdict.CONFLICT, weaker_version),
    (Verdict.PRESENT, same_statement),
    (Verdict.PRESENT, same_guard),
    (Verdict.PRESENT, same_edit),
    (Verdict.PRESENT, class_attribute),
    (Verdict.PRESENT, already_gone),
    (Verdict.PRESENT, already_nested),
    (Verdict.PRESENT, parts_present),
    (Verdict.PRESENT, through_helper),
    (Verdict.CONFLICT, other_guard),
    (Verdict.PRESENT, same_new_names),
    (Verdict.PRESENT, same_branch),
    (Verdict.PRESENT, catching_up),
    (Verdict.FOREIGN, own_spelling),
    (Verdict.FOREIGN, stub),
    (Verdict.FOREIGN, concurrency),
    (Verdict.FOREIGN, unknown_names),
    (Verdict.FOREIGN, own_module),
    (Verdict.FOREIGN, own_limit),
    (Verdict.FOREIGN, own_definition),
    (Verdict.FOREIGN, still_in_use),
    (Verdict.FOREIGN, moved_away),
    (Verdict.FOREIGN, other_callee),
    (Verdict.MISSING, old_statement_stands),
    (Verdict.MISSING, old_part_stands),
    (Verdict.MISSING, older_guard_stands),
    (Verdict.FOREIGN, no_such_statement),
    (Verdict.MISSING, guards_parameters),
    (Verdict.FOREIGN, replaces_own_code),
    (Verdict.FOREIGN, wraps_own_code),
    (Verdict.FOREIGN, same_error),
    (Verdict.FOREIGN, own_version),
    (Verdict.MISSING, same_values),
    (Verdict.FOREIGN, no_such_block),
    (Verdict.MISSING, entry_guard),
    (Verdict.MISSING, flag_transition),
    (Verdict.FOREIGN, own_logging),
    (Verdict.MISSING, shared_signature),
    (Verdict.MISSING, wraps_shared_code),
    (Verdict.MISSING, shared_neighbours),
    (Verdict.FOREIGN, no_shared_code),
)


def _same_flags(case: Case) -> bool:
    """The sibling reads each setting that the edit reads, and computes each flag that the edit sets."""
    computed = {name for s in case.pairing.their_new_statements if not flag_written(s) for name in s.assigned}
    if not all(case.pairing.translate(flag) in computed for s in case.edit.news if (flag := flag_written(s))):
        return False
    keys = {read.split(" ")[0] for statement in case.edit.news[:1] for read in settings_read(statement)}
    new_keys = {key for key in keys if key[0] == "'"} - case.edit.diff.old.words
    return all(any(key in scope.words for scope in (case.target, *case.pairing.helpers)) for key in new_keys)


def _only_logs(statement: Statement) -> bool:
    named_so = statement.kind in ("call", "decorator") and {"log", "logger"} & set(
        name_parts(dotted(statement.parts[0]))
    )
    return is_log(statement) or bool(named_so)


def _share(ours: set[str], theirs: frozenset[str]) -> float:
    return len(ours & theirs) / len(ours)


def _listed(names: Iterable[str]) -> str:
    shown = [f"`{name}`" for name in sorted(names) if name.strip() and "`" not in name and "\n" not in name]
    return ", ".join(shown[:3]) + (" and more" if len(shown) > 3 else "")
