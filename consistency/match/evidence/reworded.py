"""Evidence that the sibling has the edit, in other words or in another place."""

import ast
from collections.abc import Iterable

from consistency.match.alternatives import guards_stopping_the_same
from consistency.match.case import Case
from consistency.match.diff import Action
from consistency.match.protection import always_runs
from consistency.match.restating import plain_tokens
from consistency.match.vocabulary import FLAVOURS, differing_words, name_parts, without_words
from consistency.outline.guards import flag_written, is_guard
from consistency.outline.statements import Statement
from consistency.outline.tokens import bare, dotted, is_name, is_variable


def same_when_spelled_out(case: Case) -> str | None:
    """Both wrote it in this change, one of them with an alias or with a name for a value."""
    ours, theirs, pairing = case.edit.statement, case.theirs, case.pairing
    is_simple = len(case.edit.news) == 1 and case.action is not Action.NEST and not (ours.block or is_guard(ours))
    if is_simple and theirs and theirs in pairing.their_new_statements and pairing.from_new.key(ours) != theirs.key:
        if [*map(pairing.translate, plain_tokens(ours, case.edit.holder))] == plain_tokens(theirs, case.target):
            return f"The sibling has the same, written `{theirs.brief}`."
    return None


def edited_in_step(case: Case) -> str | None:
    """The two statements differed in some names before, and differ in just those now."""
    if case.action is not Action.CHANGE or case.theirs not in case.pairing.their_new_statements:
        return None
    for theirs in case.pairing.their_edits:
        if theirs.action is Action.CHANGE and theirs.statement is case.theirs:
            after = differing_words(case.edit.statement, theirs.statement)
            if after and after <= differing_words(case.edit.olds[0], theirs.olds[0]):
                return f"The sibling made the same edit to its own version, `{theirs.statement.brief}`."
    return None


def own_flavour(case: Case) -> str | None:
    """Each twin says which one it is: `Mode.SYNC` beside `Mode.ASYNC`, or `is_async = False` beside `True`."""
    ours, theirs = case.edit.statement, case.theirs
    if len(case.edit.news) != 1 or theirs is None or theirs not in case.pairing.their_new_statements:
        return None
    is_asynchronous = case.edit.holder.module.is_asynchronous
    if is_asynchronous == case.target.module.is_asynchronous:
        return None
    plain = [without_words(a, FLAVOURS) == without_words(b, FLAVOURS) for a, b in differing_words(ours, theirs)]
    # `is_async` is true in the asynchronous twin, and `is_sync` in the other.
    claims = {name_parts(bare(name))[:2] for name in ours.writes} & {("is", "async"), ("is", "sync")}
    is_true = (claims == {("is", "async")}) == is_asynchronous
    is_marker = claims and ours.tokens[:-1] == theirs.tokens[:-1]
    are_truthful = (ours.tokens[-1], theirs.tokens[-1]) == (f"#{is_true}", f"#{not is_true}")
    if (plain and all(plain)) or (is_marker and are_truthful):
        return f"The sibling marks itself with `{theirs.brief}`."
    return None


def own_label(case: Case) -> str | None:
    """`@trace("cuda/train")` in `cuda.py`, beside `@trace("cpu/train")` in `cpu.py`."""
    pairing, edit = case.pairing, case.edit
    has_new_text = any(word[0] == "'" for word in edit.gained_words)
    if len(edit.news) != 1 or case.check == "guard" or not has_new_text or case.still_stands:
        return None
    our_words, their_words = pairing.own_words
    tokens = pairing.from_new.tokens(edit.statement)
    ours, gained = _unlabelled(tokens, our_words), _unlabelled(map(pairing.translate, edit.gained_words), our_words)
    for twin in case.target.decorators if edit.statement.kind == "decorator" else filter(None, [case.theirs]):
        theirs, is_new = _unlabelled(twin.tokens, their_words), twin in pairing.their_new_statements
        labels = (ours != tokens) + (theirs != twin.tokens)  # `run` and `run_v2` have one between them
        both_edited = is_new and case.action is Action.CHANGE and case.check != "flag"
        if labels + is_new >= 2 and (ours == theirs or (both_edited and set(gained) <= set(theirs))):
            return f"The sibling has it under its own name, as `{twin.brief}`."
    return None


def same_cases_stopped(case: Case) -> str | None:
    ours, pairing = case.edit.statement, case.pairing
    if case.edit.news and is_guard(ours) and not case.still_stands and case.action is not Action.NEST:
        if not pairing.their_keys[pairing.from_new.key(ours)] and (found := guards_stopping_the_same(case)):
            return f"The sibling stops the same cases, with `{found[0].brief}`{' and more' * (len(found) > 1)}."
    return None


def runs_anyway(case: Case) -> str | None:
    """The source repeats in one branch what the sibling does once, before all of them."""
    ours, pairing, statements = case.edit.statement, case.pairing, case.target.statements
    if case.action is not Action.ADD or ours.kind not in ("assert", "assign") or flag_written(ours):
        return None
    key, branch = pairing.from_new.key(ours), case.block and pairing.counterpart(case.block)
    if not (branch and pairing.their_keys[key]) or always_runs(ours):
        return None
    if any(holder.kind in ("for", "while") for holder in ours.ancestors()):
        return None
    if any(s.key == ours.key and always_runs(s) for s in case.edit.diff.new.statements):
        return None  # the source does so too, and needed the edit all the same
    copy = next((s for s in statements if s.key == key and s.line < branch.line and always_runs(s)), None)
    between = (s for s in statements if copy and copy.line < s.line <= branch.last_line and not is_guard(s))
    if copy and (ours.kind == "assert" or "<Call" not in ours.tokens) and not any(_disturbs(s, copy) for s in between):
        return f"The sibling runs `{copy.brief}` earlier, for every branch."
    return None


def own_assignment(case: Case) -> str | None:
    """The source comes to set a local variable that the sibling has always set."""
    ours, theirs, pairing = case.edit.statement, case.theirs, case.pairing
    if case.action is Action.ADD and case.check == "code" and theirs and ours.kind == theirs.kind == "assign":
        is_older = theirs not in pairing.their_new_statements and theirs not in pairing.from_old.backward
        is_new_here = (
            ours.assigned and all(map(is_variable, ours.assigned)) and not ours.assigned & case.edit.diff.old.bound
        )
        if (
            is_older
            and is_new_here
            and case.target.is_function
            and set(map(pairing.translate, ours.assigned)) == theirs.assigned
        ):
            return f"The sibling had its own `{theirs.brief}` already."
    return None


def same_branch(case: Case) -> str | None:
    ours, theirs = case.edit.statement, case.theirs
    if case.action is Action.ADD and ours.kind == "if" and theirs and case.pairing.from_new.key(ours) == theirs.key:
        is_new = theirs in case.pairing.their_new_statements
        if case.check == "code" or (is_new and ours.children[-1].kind == "continue" and _rest_is_in_else(case, theirs)):
            return f"The sibling has its own `{theirs.brief}` there."
    return None


def _rest_is_in_else(case: Case, branch: Statement) -> bool:
    """Then it skips the same work as a `continue`."""
    ours, last = case.edit.statement, branch.clauses()[-1]
    skipped = {name for s in (ours.parent.children[ours.position + 1 :] if ours.parent else ()) for name in _called(s)}
    is_last = last.kind == "else" and branch.parent is not None and last is branch.parent.children[-1]
    return is_last and case.pairing.names(skipped).isdisjoint(_called(branch))


def _called(statement: Statement) -> set[str]:
    """The functions that it and its block call for their effect."""
    return {bare(dotted(s.parts[0]).removesuffix("()")) for s in statement.walk() if s.kind == "call"}


def _unlabelled(tokens: Iterable[str], words: frozenset[str]) -> list[str]:
    return [without_words(token, words) if token[0] == "'" else token for token in tokens]


def _disturbs(statement: Statement, earlier: Statement) -> bool:
    """It sets what the earlier one reads, or calls a method of that, or of the object that holds it."""
    receivers = {dotted(node.func).rpartition(".")[0] for node in statement.nodes if isinstance(node, ast.Call)}
    is_handed_over = statement.kind == "call" and any(map(is_name, statement.words & earlier.words))
    calls_own_method = "self" in receivers and any(word.startswith("self.") for word in earlier.words)
    return bool((statement.writes | receivers) & earlier.words) or is_handed_over or calls_own_method
