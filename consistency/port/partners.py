"""Part of condition 4: a change is not ported without another one that it may go together with."""

import re
from collections.abc import Iterable, Iterator

from consistency.findings import Verdict
from consistency.match.case import Judgement
from consistency.match.diff import Action, Edit
from consistency.outline.guards import flag_written, is_log
from consistency.outline.statements import Statement
from consistency.port.flow import result_of
from consistency.port.proof.uses import STORED, Effect, Use, uses_in


def missing_partners(ported: Iterable[Edit], left: Iterable[Judgement]) -> Iterator[str]:
    """`left` are the edits that the sibling lacks and does not get."""
    others = [other for other in left if not is_log(other.edit.statement) and not flag_written(other.edit.statement)]
    for edit in (edit for edit in ported if others and not is_log(edit.statement)):
        for other in others:
            if _go_together(edit, other.edit, other.verdict is not Verdict.FOREIGN):
                yield f"it may go together with `{other.edit.statement.brief}`, which is not ported"


def _go_together(edit: Edit, other: Edit, applies: bool) -> bool:
    if _supplies(other, edit):
        return True
    if edit.diff is other.diff:
        takes_its_place = edit.action is Action.REMOVE and other.news and edit.hunk == other.hunk
        return bool(takes_its_place) or (applies and _work_on_one_thing(edit, other))
    return applies and (
        _work_on_one_thing(edit, other)
        or _moves_across_a_call(edit, other)
        or _moves_across_a_call(other, edit)
        or _changes_a_format(edit, other)
        or _changes_a_format(other, edit)
    )


def _uses(statements: Iterable[Statement]) -> list[Use]:
    return [use for statement in statements if not is_log(statement) for use in uses_in(statement)]


def _work_on_one_thing(edit: Edit, other: Edit) -> bool:
    ours, theirs = (_uses((*e.olds, *e.news)) for e in (edit, other))
    return any(
        a.subject == b.subject
        and a.overlaps(b)
        and any(
            u.effect is Effect.SETS or u.taker == STORED or (u.effect.writes and edit.diff is other.diff)
            for u in (a, b)
        )
        for a in ours
        if a.subject.is_own_attribute or (edit.diff is other.diff and a.subject in edit.holder.bound)
        for b in theirs
    )


def _supplies(other: Edit, edit: Edit) -> bool:
    """It brings the key or the option that the edit reads."""
    read = {word.name for word in edit.gained_words if word.is_text or word.is_attribute}
    given = {word.name.lstrip("-").replace("-", "_") for word in other.gained_words if word.is_text}
    is_reader = other.statement.kind in ("if", "elif", "assert", "raise")
    return not is_reader and any(
        word.isidentifier() and word not in other.diff.old.module.source.text for word in read & given
    )


def _moves_across_a_call(caller: Edit, callee: Edit) -> bool:
    """What the one no longer does, or does anew, may be made up for by the other."""
    calls = callee.holder.is_function and callee.holder.naming.tokens[1] in caller.holder.words
    return calls and callee.action is Action.CHANGE and bool(result_of(callee.statement)) and bool(caller.olds)


def _changes_a_format(writer: Edit, reader: Edit) -> bool:
    """One changes what goes into an attribute, and the other what is done with what comes out."""
    if not (writer.action is reader.action is Action.CHANGE):
        return False
    texts = [{word for word in edit.gained_words if word.is_text} for edit in (writer, reader)]
    calls = [{use for use in uses_in(edit.statement) if use.effect is Effect.ALTERS} for edit in (writer, reader)]
    known = writer.diff.old.module.source.text
    is_new_key = any(
        text.name.isidentifier() and not re.search(rf"[\"']{text.name}[\"']", known) for text in texts[0] & texts[1]
    )
    if is_new_key or (all(texts) and calls[0] & calls[1]):
        return writer.delta != reader.delta
    stored = {u.subject for u in _uses(_fed_by(writer)) if u.effect.writes and u.subject.is_own_attribute}
    return any(use.subject in stored and not use.effect.writes for use in _uses(_feeding(reader)))


def _fed_by(edit: Edit) -> list[Statement]:
    return [edit.statement, *(s for s in edit.holder.statements if s.words & edit.statement.assigned)]


def _feeding(edit: Edit) -> list[Statement]:
    found = [edit.statement]
    for statement in reversed([s for s in edit.holder.statements if s.line < edit.statement.line]):
        found += [statement] * any(name.is_variable and name in s.words for name in statement.assigned for s in found)
    return found
