"""Evidence that the sibling has the edit, or a rival version of it."""

import builtins

from consistency.match.case import Case
from consistency.match.diff import Action
from consistency.match.equivalents import (
    conflicting_version,
    copy_of,
    has_inline,
    helper_with,
    rival_guards,
)
from consistency.match.evidence.names import MOST, listed, share
from consistency.match.parts import Outcome
from consistency.match.protection import weakness
from consistency.match.vocabulary import differing_words
from consistency.outline.guards import flag_written, is_guard, settings_read
from consistency.outline.tokens import bare, is_name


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


def diverged_guard(case: Case) -> str | None:
    """Both changed one guard, so far apart that only the old versions show it to be one."""
    if case.action is not Action.CHANGE or case.theirs or not is_guard(old := case.edit.olds[0]):
        return None
    our_old_keys = {statement.key for statement in case.edit.diff.old.statements}
    for theirs in case.pairing.their_edits:
        if theirs.action is Action.CHANGE and theirs.statement not in case.pairing.from_new.backward:
            was = theirs.olds[0]
            is_own_version = was.key not in our_old_keys and len(differing_words(old, was)) == 1
            if is_guard(theirs.statement) and (was.key == old.key or is_own_version):
                return f"The sibling changed that guard too, but to `{theirs.statement.brief}`."
    return None


def same_new_names(case: Case) -> str | None:
    """A guard or a flag's write has to be the same in full: a mention of its names is not enough."""
    if is_guard(case.edit.statement) or (case.check == "flag" and not _same_flags(case)):
        return None
    if case.still_stands and (case.action is not Action.CHANGE or case.check != "code"):
        return None
    names = case.fresh_names
    if not names or share(names, case.pairing.their_gains) < (1 if case.still_stands else MOST):
        return None
    if case.still_stands and not any(
        s not in case.pairing.from_new.backward for s in case.pairing.their_new_statements
    ):
        return None
    if case.check == "guard" and not any(map(is_guard, case.pairing.their_new_statements)):
        return None  # a mention of the flag is no guard
    if case.action is Action.ADD and case.edit.statement.kind == "parameter":
        return None
    return f"The sibling changed that function too, with {listed(names & case.pairing.their_gains)}."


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
    if like and share(words, frozenset().union(*(s.words for s in like))) >= MOST:
        return f"The sibling's function had {listed(fresh)} already."
    return None


def _same_flags(case: Case) -> bool:
    """The sibling reads each setting that the edit reads, and computes each flag that the edit sets."""
    computed = {name for s in case.pairing.their_new_statements if not flag_written(s) for name in s.assigned}
    if not all(case.pairing.translate(flag) in computed for s in case.edit.news if (flag := flag_written(s))):
        return False
    keys = {read.split(" ")[0] for statement in case.edit.news[:1] for read in settings_read(statement)}
    new_keys = {key for key in keys if key[0] == "'"} - case.edit.diff.old.words
    return all(any(key in scope.words for scope in (case.target, *case.pairing.helpers)) for key in new_keys)
