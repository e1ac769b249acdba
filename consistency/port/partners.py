"""Part of condition 4: a change is not ported without another one that it may go together with."""

import ast
import re
from collections.abc import Iterable, Iterator

from consistency.findings import Verdict
from consistency.match.case import Judgement
from consistency.match.diff import Action, Edit
from consistency.outline.guards import flag_written, is_log
from consistency.outline.statements import Statement
from consistency.outline.token_types import Token
from consistency.outline.tokens import dotted
from consistency.port.flow import result_of
from consistency.port.proof.uses import STORED, Effect, Use, uses_in


def missing_partners(ported: Iterable[Edit], left: Iterable[Judgement]) -> Iterator[str]:
    """`left` are the edits that the sibling lacks and does not get."""
    others = [other for other in left if not is_log(other.edit.statement)]
    for edit in (edit for edit in ported if others and not is_log(edit.statement)):
        for other in others:
            applies = other.verdict is not Verdict.FOREIGN
            if _needs(edit, other.edit) or (applies and _may_go_together(edit, other)):
                yield f"it may go together with `{other.edit.statement.brief}`, which is not ported"


def _needs(edit: Edit, other: Edit) -> bool:
    """The other takes the place of what it removes, or brings the key or the option that it reads."""
    if edit.action is Action.REMOVE and other.news and edit.hunk == other.hunk:
        return True
    read = {word.name for word in edit.gained_words if word.is_text or word.is_attribute}
    return any(_is_new_key(key, other) for key in read & _keys_given(other))


def _keys_given(edit: Edit) -> set[str]:
    """Its new texts, but for the keys that it only looks up. The option `--dry-run` gives `dry_run`."""
    looked_up = {
        key.value
        for statement in edit.news
        for node in statement.nodes
        for key in ast.iter_child_nodes(node)
        if isinstance(key, ast.Constant) and _looks_up(node)
    }
    return {word.name.lstrip("-").replace("-", "_") for word in edit.gained_words if word.is_text} - looked_up


def _looks_up(node: ast.AST) -> bool:
    is_read = isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load)
    return is_read or isinstance(node, ast.Compare) or dotted(node).endswith((".get()", ".pop()", "attr()"))


def _is_new_key(word: str, edit: Edit) -> bool:
    return word.isidentifier() and not re.search(rf"[.\"']{word}\b", edit.diff.old.module.source.text)


def _may_go_together(edit: Edit, left: Judgement) -> bool:
    other = left.edit
    if _share_a_subject(edit, other):
        return True
    if edit.diff is other.diff or not (edit.olds and other.olds) or edit.delta == other.delta:
        return False
    if left.verdict is Verdict.MISSING and other.holder.name in {word.name for word in edit.statement.words}:
        return True  # what it passes changes, and so does the function that takes it
    return any(
        _calls(a, b) or _feeds(a, b) or _unpacks_anew(a) for a, b in ((edit, other), (other, edit))
    ) or _share_a_format(edit, other)


def _uses(statements: Iterable[Statement]) -> list[Use]:
    """Without a flag's transitions, which each go where they can."""
    return [use for s in statements if not (is_log(s) or flag_written(s)) for use in uses_in(s)]


def _share_a_subject(edit: Edit, other: Edit) -> bool:
    """One sets what the other uses. Within a function, a method's call counts too."""
    is_near = edit.diff is other.diff
    ours, theirs = (_uses((*e.olds, *e.news)) for e in (edit, other))
    return any(
        use.effect is Effect.SETS or use.taker == STORED or (is_near and use.effect.writes)
        for a in ours
        if a.subject.is_own_attribute or (is_near and a.subject in edit.holder.bound)
        for b in theirs
        if a.subject == b.subject and a.overlaps(b)
        for use in (a, b)
    )


def _calls(caller: Edit, callee: Edit) -> bool:
    """What the one no longer does may be made up for by the other."""
    holder = callee.holder
    name = holder.name if holder.name != "__init__" or not holder.owner else holder.owner.name
    is_called = (
        holder.is_function
        and not caller.in_signature
        and any(word.name == name for word in caller.holder.words if word.is_name)
    )
    return is_called and (
        (caller.action is Action.REMOVE and bool(callee.news))
        or callee.in_signature
        or bool(result_of(callee.statement))
    )


def _feeds(writer: Edit, reader: Edit) -> bool:
    """One changes what goes into an attribute, and the other what is done with what comes out."""
    statements = [s for s in writer.holder.statements if s is writer.statement or s.words & writer.statement.assigned]
    altered = {use.subject for use in _uses(statements) if use.effect.writes}
    aliased = (s for s in writer.holder.statements if s.assigned & altered and s is not writer.statement)
    stored = {name for name in (*altered, *(use.subject for use in _uses(aliased))) if name.is_own_attribute}
    return not writer.in_signature and not stored.isdisjoint(_sources(reader))


def _unpacks_anew(edit: Edit) -> bool:
    """It takes another number of values, which must come from somewhere."""
    counts = {len(statement.assigned) for statement in (edit.olds[0], edit.statement)}
    return len(counts) > 1 and min(counts) > 1


def _sources(edit: Edit) -> set[Token]:
    """What its statement reads, also through variables."""
    words = set(edit.statement.words - edit.statement.assigned)
    for statement in reversed([s for s in edit.holder.statements if s.line < edit.statement.line]):
        words |= statement.words if any(name.is_variable and name in words for name in statement.assigned) else set()
    return words


def _share_a_format(edit: Edit, other: Edit) -> bool:
    """Both change the text that they pass to one method."""
    calls = [{use for use in uses_in(e.statement) if use.effect is Effect.ALTERS} for e in (edit, other)]
    return all(any(word.is_text for word in e.gained_words) for e in (edit, other)) and bool(calls[0] & calls[1])
