"""Does the sibling have an edit? It does if it has the new statement and no longer the old one."""

import ast
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache

from consistency.findings import Verdict
from consistency.match.align import is_generic
from consistency.match.case import Case, Judgement
from consistency.match.diff import Action, Edit
from consistency.match.member_diff import portable_shape
from consistency.match.names import name_parts
from consistency.match.pairing import Pairing
from consistency.match.parts import Outcome
from consistency.match.sequences import overlap
from consistency.match.vocabulary import differing_tokens
from consistency.outline.effects import awaits_in, is_pure
from consistency.outline.guards import is_enum, is_guard, is_log, is_state
from consistency.outline.hops import direct_call
from consistency.outline.statements import CLAUSES, EXITS, Statement
from consistency.presence.awaits import lost_flavour
from consistency.presence.facts import Fact, State, falls_short
from consistency.presence.needs import obstacle
from consistency.presence.rewording import at_both_ends, only_rearranges_branches, says_the_same
from consistency.presence.search import search_in
from consistency.presence.unfolding import unfolded

SAME_MESSAGE = 0.3  # the overlap of their words at which two log messages are one

Classify = Callable[[Edit], str]


def judge_edit(case: Case, classify: Classify) -> list[Judgement]:
    """One judgement; or, if the sibling has an added block but not all that is in it, one more for each gap."""
    if only_rearranges_branches(case):
        return [_answer(case, Verdict.PRESENT, "Everything runs under the same conditions as before.")]
    if case.action is Action.ADD:
        return list(_added(case, classify))
    judge = {Action.REMOVE: _removed, Action.CHANGE: _changed, Action.NEST: _moved}[case.action]
    return [judge(case)]


def _answer(case: Case, verdict: Verdict, sentence: str, theirs: Statement | None = None) -> Judgement:
    if verdict in (Verdict.MISSING, Verdict.CONFLICT) and (reason := obstacle(case)):
        if verdict is Verdict.MISSING or theirs not in case.pairing.their_new_statements or case.check != "guard":
            verdict, sentence = Verdict.FOREIGN, reason
    return Judgement(case.edit, case.check, verdict, sentence, case.target, case, theirs)


def _unmatched(case: Case, sentence: str) -> Judgement:
    return Judgement(case.edit, case.check, Verdict.FOREIGN, sentence, case.target, case, is_unmatched=True)


def _conflict(case: Case, fact: Fact) -> Judgement:
    judgement = _answer(case, Verdict.CONFLICT, fact.sentence, fact.theirs.entry if fact.theirs else None)
    return judgement._replace(is_near_miss=fact.state is State.WEAKER or case.check in ("guard", "flag"))


def _added(case: Case, classify: Classify) -> Iterator[Judgement]:
    edit, pairing = case.edit, case.pairing
    search = search_in(pairing)
    steps = (step for step in search.ours.step(edit.site).inner if step.statement is edit.statement)
    fact = search.find(next(steps, edit.statement) if edit.holder is not edit.diff.new else edit.statement)
    theirs = fact.theirs.entry if fact.theirs else None
    replaced = (other.olds[0] for other in edit.diff.hunks.get(edit.hunk, ()) if other.action is Action.REMOVE)
    is_twin = fact.holds and edit.holder.is_async and edit.holder is edit.diff.new and not case.target.is_async
    if loss := is_twin and next(filter(None, (lost_flavour(*at_both_ends(case, old)) for old in replaced)), None):
        yield _conflict(case, Fact(State.WEAKER, f"The asynchronous twin {loss}.", fact.theirs))
    elif fact.holds:
        yield _answer(case, Verdict.PRESENT, fact.sentence)
        is_all_in_one = fact.theirs and edit.statement.kind == "for" and fact.theirs.statement.kind == "call"
        for news in _further_parts(edit) if edit.holder is edit.diff.new and not is_all_in_one else ():
            part = Edit(Action.ADD, edit.diff, [], news)
            part.hunk = edit.hunk
            yield from _added(Case(part, classify(part), case.change, pairing), classify)
    elif fact.state is not State.ABSENT:
        yield _conflict(case, fact)
    elif theirs and theirs in pairing.their_new_statements and _is_rival(edit.statement, theirs, pairing):
        sentence = fact.sentence or f"The sibling got `{theirs.brief}` there instead."
        yield _answer(case, Verdict.CONFLICT, sentence, theirs)._replace(is_near_miss=bool(fact.sentence))
    elif not fact.sentence and (base := _own_ground(case)):
        yield _unmatched(case, f"It builds on `{base.brief}`, which has no counterpart in the sibling.")
    elif _only_defines(case):
        yield _answer(case, Verdict.FOREIGN, "It defines something new for this file, which goes with its use.")
    else:
        yield _answer(case, Verdict.MISSING, fact.sentence or _where_it_would_go(case))


def _further_parts(edit: Edit) -> Iterator[list[Statement]]:
    """The added statements in its block and its further clauses, each with its own."""
    head, added = edit.statement, set(edit.news)
    inside = [s for s in head.children if s in added and not (s.kind in CLAUSES and s.before(1)[0] in added)]
    if is_guard(head):  # its test and its way out are settled
        inside = [s for s in inside if not (s.kind in EXITS or is_guard(s) or is_log(s) or s.is_message)]
    for part in inside:
        clauses = part.clauses()
        yield [s for clause in clauses[clauses.index(part) :] for s in clause.walk() if s in added]
    clauses = head.clauses()
    if rest := [s for clause in clauses[clauses.index(head) + 1 :] for s in clause.walk() if s in added]:
        yield rest


def _is_rival(ours: Statement, theirs: Statement, pairing: Pairing) -> bool:
    """Both got a statement there, and the two are versions of one."""
    words = pairing.from_new.words(ours)
    only_names = ours.assigned and not theirs.assigned and is_pure(ours)
    if only_names or (is_guard(ours) != is_guard(theirs) and words != theirs.words):
        return False
    sets_the_same = pairing.names(ours.assigned) == {name.name for name in theirs.assigned} != set()
    return sets_the_same or overlap(words, theirs.words) >= 0.5


def _own_ground(case: Case) -> Statement | None:
    """The older code that an addition covers or replaces, if the sibling has nothing like it."""
    edit, new = case.edit, case.edit.statement
    if new.kind == "except":
        covered = new.clauses()[0].children
        return None if any(case.shared(s) for child in covered for s in child.walk()) else covered[0]
    match [other.olds for other in edit.diff.hunks.get(edit.hunk, ()) if other is not edit]:
        case [[old]] if old.kind == new.kind == "call" and old not in case.pairing.at_base.forward:
            return old
    return None


def _only_defines(case: Case) -> bool:
    is_switch = is_enum(case.target) or is_state(getattr(case.edit.statement.node, "value", None))
    return not (case.target.is_function or case.edit.in_signature or is_switch or case.check == "guard")


def _where_it_would_go(case: Case) -> str:
    if case.edit.in_signature:
        return "It belongs to the signature of a function that both have."
    if flags := case.edit.gained_words & case.change.guarded_flags:
        return f"It rests on `{min(flags)}`, which this change sets, so it applies to any body."
    if case.check == "guard" and case.is_at_entry:
        return "It guards the function's entry, and reads only what the sibling has too."
    if neighbour := next((s for s in (*case.wrapped, *case.neighbours()) if s and case.shared(s)), None):
        return f"It stands next to `{neighbour.brief}`, which both have, and reads only what the sibling has too."
    return "It reads only what the sibling has too."


def _removed(case: Case) -> Judgement:
    edit, pairing = case.edit, case.pairing
    old, search = edit.statement, search_in(pairing, at_base=True)
    if edit.in_signature or case.still_stands:
        theirs = case.theirs if case.still_stands or old.kind == "parameter" else None
    elif _dropped_another_copy(case):
        return _answer(case, Verdict.MISSING, "The sibling dropped another copy of it, and kept this one.")
    else:  # perhaps in other words
        fact = search.find(old) if is_guard(old) and old.kind != "else" else None
        theirs = fact.theirs.statement if fact and fact.holds and fact.theirs and not fact.theirs.caller else None
        theirs = theirs if theirs not in pairing.from_new.backward else None
    if theirs is None or (is_log(old) and _says_something_else(old, theirs)):
        return _answer(case, Verdict.PRESENT, "The sibling does not have the removed statement.")
    if not edit.in_signature and _source_still_has(case):
        return _answer(case, Verdict.PRESENT, "The source still has it: it dropped a repeat, or calls a helper for it.")
    if case.check == "code" and not case.target.symbol and {child.kind for child in old.children} == {"import"}:
        return _answer(case, Verdict.FOREIGN, "It only holds imports, and the sibling may still need its own.")
    noun = old.kind if edit.in_signature else "statement"
    return _answer(case, Verdict.MISSING, f"The {noun} that was removed still stands in the sibling.")


def _dropped_another_copy(case: Case) -> bool:
    pairing, old = case.pairing, case.edit.statement
    if not pairing.from_old.is_exact(old) or is_generic(old) or is_log(old):
        return False
    kept = (statement for statement in case.edit.diff.new.statements if statement.key == old.key)
    return any(search_in(pairing).find(statement).state is State.WEAKER for statement in kept)


def _source_still_has(case: Case) -> bool:
    pairing, old = case.pairing, case.edit.diff.old
    distinct = [statement for statement in case.edit.olds if not (is_generic(statement) or is_log(statement))]
    keys = map(pairing.from_old.key, distinct)
    was_a_repeat = sum(s.key == case.edit.statement.key for s in old.statements) > 1
    if distinct and was_a_repeat and all(pairing.our_keys[key] >= pairing.their_keys[key] for key in keys):
        return True
    edited = {statement for edit in case.edit.diff.edits for statement in edit.news}
    called = (step for step in search_in(pairing).ours.in_helpers if step.entry in edited)
    shapes = {portable_shape(step.statement, step.scope) for step in called}
    return bool(distinct) and all(portable_shape(s, old) in shapes for s in case.edit.olds if s.words)


def _says_something_else(ours: Statement, theirs: Statement) -> bool:
    """Wording does not count, so one `print` looks like any other. Removing the sibling's takes more than that."""
    texts = (" ".join(str(n.value) for n in s.nodes if isinstance(n, ast.Constant)) for s in (ours, theirs))
    return overlap(*(set(name_parts(text)) for text in texts)) < SAME_MESSAGE


def _changed(case: Case) -> Judgement:
    pairing, (old,), (new,), theirs = case.pairing, case.edit.olds, case.edit.news, case.theirs
    search = search_in(pairing)
    if new.kind == "name":
        had_it = pairing.siblings.counterparts.same_name(old.tokens[1].name, case.target.name)
        is_done = search.find(new).holds or not had_it
        return _answer(case, Verdict.PRESENT if is_done else Verdict.MISSING, "The sibling still has the old name.")
    if theirs and pairing.from_new.key(new) == theirs.key and pairing.from_new.forward.get(new, theirs) is theirs:
        return _same_but_for_flavour(case, theirs)
    if new.kind != "parameter" and says_the_same(case):
        return _answer(case, Verdict.PRESENT, "It says the same as before, in other words.")
    takes_in_more = unfolded(new) and not unfolded(old)  # the old statement may be one of those that it now says
    if case.still_stands and not (takes_in_more and search.find(new).holds):
        noun = new.kind if case.edit.in_signature else "statement"
        return _answer(case, Verdict.MISSING, f"The {noun} that was replaced still stands in the sibling.")
    fact = search.find(new)
    if fact.holds and (fact.state is State.SAME or not new.block or not _has_old_part(case)):
        return _answer(case, Verdict.PRESENT, fact.sentence)
    if (case.parts and all(part is Outcome.DONE for part in case.parts)) or _made_the_same_edit(case):
        return _answer(case, Verdict.PRESENT, "The sibling made the same edit to its own version.")
    if _has_old_part(case):
        return _answer(case, Verdict.MISSING, "The sibling's version still has the part that was changed.")
    if fact.state in (State.WEAKER, State.DIFFERENT):
        return _conflict(case, fact)
    theirs = theirs or _edited_beyond_recognition(case)
    if theirs is None or (case.parts and Outcome.DIFFERS not in case.parts):
        return _unmatched(case, "The edited code has no counterpart in the sibling.")
    if is_guard(new) and is_guard(theirs) and theirs not in pairing.their_new_statements:
        return _answer(case, Verdict.MISSING, f"The sibling has its own older version of the guard, `{theirs.brief}`.")
    return _answer(case, Verdict.CONFLICT, f"The sibling has a version of its own, `{theirs.brief}`.", theirs)


def _same_but_for_flavour(case: Case, theirs: Statement) -> Judgement:
    (old,), (new,), search = case.edit.olds, case.edit.news, search_in(case.pairing)
    their_step = search.theirs.step(theirs)
    flaw = search.flaw_in_itself(search.ours.step(new), their_step)
    if case.target.is_async and case.edit.diff.old.is_async and old.key == new.key:
        before, now, sibling = ((awaits_in(s), any(map(direct_call, s.nodes))) for s in (old, new, theirs))
        if sibling == before != now and (flaw or now[0] <= before[0] or now[1]):
            return _answer(case, Verdict.MISSING, f"The sibling is asynchronous too, and still has `{theirs.brief}`.")
    if flaw and theirs in case.pairing.their_new_statements:
        return _conflict(case, falls_short(their_step, flaw.clause))
    if not case.target.is_async and (loss := lost_flavour(*at_both_ends(case))):
        return _conflict(case, Fact(State.WEAKER, f"The asynchronous twin {loss}.", their_step))
    return _answer(case, Verdict.PRESENT, "The sibling has the same statement.")


def _has_old_part(case: Case) -> bool:
    is_portable = Outcome.DIFFERS not in case.parts and any(not isinstance(part, Outcome) for part in case.parts)
    return is_portable and any(case.edit.delta)  # parts in a new order say nothing about other parts


def _made_the_same_edit(case: Case) -> bool:
    """Its statement differs from ours in no more than it did before, or it gained and lost the same names."""
    pairing, edit = case.pairing, case.edit
    for theirs in pairing.their_edits:
        if theirs.action is Action.CHANGE and theirs.statement is case.theirs:
            if pairing.at_base.key(edit.olds[0]) == theirs.olds[0].key:
                return False  # they were the same, so the same edit would have left them so
            after = set(differing_tokens(edit.statement.tokens, theirs.statement.tokens))
            if after and after <= set(differing_tokens(edit.olds[0].tokens, theirs.olds[0].tokens)):
                return True
            is_as_large = edit.gained.total() == theirs.gained.total()
            if any(edit.delta) and is_as_large and _delta(edit, pairing) == theirs.delta:
                return True
    if case.check in ("guard", "flag") or not any(word.is_name for word in edit.gained_words | edit.lost_words):
        return False
    ours, others = _deltas(pairing)
    return others[_delta(edit, pairing)] >= ours[_delta(edit, pairing)] > 0


def _delta(edit: Edit, pairing: Pairing) -> object:
    return tuple(frozenset(map(pairing.translate, side)) for side in edit.delta)


@lru_cache(maxsize=4)
def _deltas(pairing: Pairing) -> tuple[Counter[object], Counter[object]]:
    return Counter(_delta(e, pairing) for e in pairing.diff.edits), Counter(e.delta for e in pairing.their_edits)


def _edited_beyond_recognition(case: Case) -> Statement | None:
    """The sibling's new version of the statement, which only the two old ones show to be that."""
    pairing = case.pairing
    was = pairing.at_base.forward.get(case.edit.olds[0])
    found = pairing.their_diff.alignment.forward.get(was) if was and pairing.their_diff else None
    return found if found not in pairing.from_new.backward else None


def _moved(case: Case) -> Judgement:
    edit, pairing, theirs = case.edit, case.pairing, case.theirs
    (old,), (new,) = edit.olds, edit.news
    if theirs is None:
        return _unmatched(case, "The moved code has no counterpart in the sibling.")
    if new.kind == "parameter":
        shared = {pairing.from_old.forward[p]: p for p in edit.diff.old.parameters if p in pairing.from_old.forward}
        before = [(p.name, p.is_keyword_only) for p in shared.values()]
        stands = before == [(shared[p].name, p.is_keyword_only) for p in case.target.parameters if p in shared]
    elif edit.crossed:
        twins = [(other, twin) for other in edit.crossed if (twin := pairing.counterpart(other))]
        if not twins:
            return _unmatched(case, "The code that it changed places with has no counterpart in the sibling.")
        stands = any((other.line < new.line) != (twin.line < theirs.line) for other, twin in twins)
    else:
        stands = old.parent is not None and theirs.parent is pairing.from_old.forward.get(old.parent)
        if stands and (fact := search_in(pairing).find(new)).holds and fact.theirs:
            is_another_copy = fact.theirs.statement in pairing.from_old.backward and not pairing.their_edits
            stands = fact.theirs.statement is theirs or is_another_copy
        if stands and new.parent and not pairing.counterpart(new.parent):
            return _unmatched(case, f"It moved under `{new.parent.brief}`, which has no counterpart in the sibling.")
    if not stands:
        return _answer(case, Verdict.PRESENT, "The sibling does not have it in its old place.")
    noun = new.kind if edit.in_signature else "statement"
    return _answer(case, Verdict.MISSING, f"The {noun} that was moved still stands in its old place in the sibling.")
