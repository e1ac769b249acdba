"""Part of condition 4: a change is not ported without another one that it may go together with."""

import ast
import re
from collections.abc import Iterable
from functools import cached_property

from consistency.findings import Verdict
from consistency.match.case import Judgement
from consistency.match.diff import Action, Edit
from consistency.outline.guards import flag_written, is_log
from consistency.outline.statements import Statement
from consistency.outline.token_types import Token
from consistency.outline.tokens import dotted
from consistency.port.flow import result_of
from consistency.port.proof.uses import STORED, Effect, Use, uses_in


class Partners:
    """Among the edits that a sibling lacks and does not get."""

    def __init__(self, left: Iterable[Judgement]) -> None:
        self._left = [(_Footprint(other.edit), other.verdict) for other in left if not is_log(other.edit.statement)]

    def missed_by(self, ported: Iterable[Edit]) -> str | None:
        """The reason not to port these edits, if there is one."""
        for ours in (_Footprint(edit) for edit in ported if not is_log(edit.statement)):
            for other, verdict in self._left:
                if _needs(ours, other) or (verdict is not Verdict.FOREIGN and _may_go_together(ours, other, verdict)):
                    return f"it may go together with `{other.edit.statement.brief}`, which is not ported"
        return None


class _Footprint:
    """What one edit reads and changes."""

    def __init__(self, edit: Edit) -> None:
        self.edit, self.statement, self.holder = edit, edit.statement, edit.holder

    @cached_property
    def uses(self) -> list[Use]:
        return _uses((*self.edit.olds, *self.edit.news))

    @cached_property
    def keys_read(self) -> set[str]:
        return {word.name for word in self.edit.gained_words if word.is_text or word.is_attribute}

    @cached_property
    def keys_given(self) -> set[str]:
        """Texts that are new to the file, and that it does not just look up. The option `--dry-run` gives `dry_run`."""
        lookups = (node for statement in self.edit.news for node in statement.nodes if _looks_up(node))
        looked_up = {getattr(key, "value", None) for node in lookups for key in ast.iter_child_nodes(node)}
        texts = {word.name.lstrip("-").replace("-", "_") for word in self.edit.gained_words if word.is_text}
        known = self.edit.diff.old.module.source.text
        return {key for key in texts - looked_up if key.isidentifier() and not re.search(rf"[.\"']{key}\b", known)}

    @cached_property
    def stored_in(self) -> set[Token]:
        """The attributes that its value goes into, also through a variable."""
        statements = () if self.edit.in_signature else self.holder.statements
        takers = (s for s in statements if s is self.statement or s.words & self.statement.assigned)
        altered = {use.subject for use in _uses(takers) if use.effect.writes}
        aliased = _uses(s for s in statements if s.assigned & altered and s is not self.statement)
        return {name for name in (*altered, *(use.subject for use in aliased)) if name.is_own_attribute}

    @cached_property
    def drawn_from(self) -> set[Token]:
        """What it reads, also through variables."""
        words = set(self.statement.words - self.statement.assigned)
        for statement in reversed([s for s in self.holder.statements if s.line < self.statement.line]):
            if any(name.is_variable and name in words for name in statement.assigned):
                words |= statement.words
        return words

    @cached_property
    def given_new_text(self) -> set[Use]:
        """The methods that it passes another text."""
        has_text = any(word.is_text for word in self.edit.gained_words)
        return {use for use in uses_in(self.statement) if use.effect is Effect.ALTERS and has_text}

    @cached_property
    def unpacks_anew(self) -> bool:
        """It takes another number of values, which must come from somewhere."""
        counts = {len(statement.assigned) for statement in (self.edit.olds[0], self.statement)}
        return len(counts) > 1 and min(counts) > 1

    @cached_property
    def called_as(self) -> str | None:
        holder = self.holder
        name = holder.owner.name if holder.name == "__init__" and holder.owner else holder.name
        return name if holder.is_function else None


def _uses(statements: Iterable[Statement]) -> list[Use]:
    """Without a flag's transitions, which each go where they can."""
    return [use for s in statements if not (is_log(s) or flag_written(s)) for use in uses_in(s)]


def _looks_up(node: ast.AST) -> bool:
    is_read = isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load)
    return is_read or isinstance(node, ast.Compare) or dotted(node).endswith((".get()", ".pop()", "attr()"))


def _needs(ours: _Footprint, other: _Footprint) -> bool:
    """The other takes the place of what it removes, or brings the key or the option that it reads."""
    is_replaced = ours.edit.action is Action.REMOVE and bool(other.edit.news) and ours.edit.hunk == other.edit.hunk
    return is_replaced or not ours.keys_read.isdisjoint(other.keys_given)


def _may_go_together(ours: _Footprint, other: _Footprint, verdict: Verdict) -> bool:
    if _share_a_subject(ours, other):
        return True
    if ours.edit.diff is other.edit.diff or not (ours.edit.olds and other.edit.olds):
        return False
    if ours.edit.delta == other.edit.delta:  # one edit in two places, each of which stands alone
        return False
    is_passed_to = verdict is Verdict.MISSING and any(word.name == other.called_as for word in ours.statement.words)
    if is_passed_to or ours.given_new_text & other.given_new_text:
        return True
    return any(
        _needs(a, b) or _is_made_up_for(a, b) or a.unpacks_anew or a.stored_in & b.drawn_from
        for a, b in ((ours, other), (other, ours))
    )


def _share_a_subject(ours: _Footprint, other: _Footprint) -> bool:
    """One sets what the other uses. Within a function, so does a call of another of its methods."""
    is_near = ours.edit.diff is other.edit.diff
    return any(
        use.effect is Effect.SETS or use.taker == STORED or (is_near and use.effect.writes and a.action != b.action)
        for a in ours.uses
        if a.subject.is_own_attribute or (is_near and a.subject in ours.holder.bound)
        for b in other.uses
        if a.subject == b.subject and a.overlaps(b)
        for use in (a, b)
    )


def _is_made_up_for(caller: _Footprint, callee: _Footprint) -> bool:
    """What a function no longer does, one that it calls may do now."""
    if caller.edit.in_signature or callee.called_as not in caller.holder.identifiers:
        return False
    takes_over = caller.edit.action is Action.REMOVE and bool(callee.edit.news)
    is_called = any(word.name == callee.called_as for word in caller.holder.words if word.is_name)
    return is_called and (takes_over or callee.edit.in_signature or bool(result_of(callee.statement)))
