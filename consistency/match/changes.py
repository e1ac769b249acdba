"""Joins a member's edits into changes, the units that are reported, waived and ported, and names each edit's check."""

import ast
from collections.abc import Hashable, Iterator
from functools import cached_property

from consistency.match.align import subject_of
from consistency.match.diff import Action, Edit, ScopeDiff
from consistency.match.member_diff import MemberDiff
from consistency.match.sequences import connected
from consistency.outline.guards import flag_written, guard_helper, is_enum, is_guard, is_state, settings_read
from consistency.outline.module import Scope
from consistency.outline.project import Project
from consistency.outline.statements import EXITS, Statement
from consistency.outline.token_types import Structure, Token
from consistency.outline.tokens import dotted

# A variable with its function, or an attribute or module-level name on its own.
Name = tuple[Scope | None, str]


class Change:
    def __init__(self, edits: list[Edit], introduced: frozenset[Name]) -> None:
        self.edits = edits
        self.introduced = introduced

    @cached_property
    def guarded_flags(self) -> frozenset[Token]:
        """The state flags that one of its guards reads and one of its edits sets."""
        added = [statement for edit in self.edits for statement in edit.news]
        read = {word for statement in added if is_guard(statement) for word in statement.words}
        return frozenset(name for statement in added for name in statement.writes & read if name.is_own_attribute)


class Changes:
    def __init__(self, diff: MemberDiff) -> None:
        self.diff = diff
        self._checks: dict[Edit, str] = {}
        self._introduced: dict[Edit, frozenset[Name]] = {}
        self._edits = [edit for edit in diff.edits if edit.counts_for_id]
        groups = connected(self._edits, self._ties())
        homes = {statement: edits for edits in groups for edit in edits for statement in edit.news}
        for edit in (edit for edit in diff.edits if not edit.counts_for_id):  # joining two would change their ids
            home = next((homes[s] for s in (edit.statement, *edit.crossed) if s in homes), None)
            if home is None:
                groups.append(home := [])
            home.append(edit)
            homes |= dict.fromkeys((edit.statement, *edit.crossed), home)
        self.all = [Change(edits, frozenset().union(*map(self.introduced_by, edits))) for edits in groups]

    def introduced_by(self, edit: Edit) -> frozenset[Name]:
        """What the edit binds that its function, class or module did not have at the base."""
        if edit not in self._introduced:
            self._introduced[edit] = _names_only_in(edit.news, edit.diff.old, edit)
        return self._introduced[edit]

    def check(self, edit: Edit) -> str:
        if edit not in self._checks:
            self._checks[edit] = self._classify(edit)
        return self._checks[edit]

    def _classify(self, edit: Edit) -> str:
        if edit.statement.kind in ("name", "parameter"):
            return "signature"
        if edit.drops_a_guard:
            return "guard"
        sides = (edit.news, edit.holder, self.diff.new.project), (edit.olds, edit.diff.old, self.diff.old.project)
        if any(_guards(statements[0], scope, project) for statements, scope, project in sides if statements):
            return "guard"
        if edit.in_signature:
            return "signature"
        return "flag" if self._is_flag(edit) else "code"

    def _is_flag(self, edit: Edit) -> bool:
        scope, statement = edit.diff.new, edit.statement
        if not scope.is_function and statement.kind == "assign":
            is_constant = all(name.isupper() for name in statement.writes) and edit.action is not Action.REMOVE
            value = getattr(statement.node, "value", None)
            if is_enum(scope) or is_constant or (isinstance(value, ast.Constant) and isinstance(value.value, bool)):
                return True
        if any(flag_written(side[0]) for side in (edit.olds, edit.news) if side):
            return True
        if any(self._is_guarded(flag, scope) for inner in (*edit.olds, *edit.news) if (flag := flag_written(inner))):
            return True
        leaves = [s for s in edit.news or edit.olds if not s.block] or [s for s in statement.walk() if not s.block]
        if edit.action is not Action.CHANGE and statement.block and all(map(flag_written, leaves)):
            return True
        if edit.action is Action.NEST:
            return False
        before, after = (settings_read(side[0]) if side else set() for side in (edit.olds, edit.news))
        if before and after and (statement.kind in ("if", "elif") or Structure.of("Compare") in statement.tokens):
            return before != after or not any(word.is_name for word in edit.gained_words | edit.lost_words)
        if before != after and {read.split(" ")[0] for read in before} == {read.split(" ")[0] for read in after}:
            return True  # the same settings, with another default
        return before != after and _is_about_settings(statement, is_new=not edit.olds)

    def _is_guarded(self, flag: Token, scope: Scope) -> bool:
        readers = (m for m in (scope.owner.members.values() if scope.owner else ()) if m.has_attribute(flag.name))
        return flag in self._guarded_attributes or any(
            flag in s.words and is_guard(s) for m in readers for s in m.statements
        )

    @cached_property
    def _guarded_attributes(self) -> frozenset[str]:
        guards = (s for edit in self._edits for s in (*edit.news, *edit.olds) if is_guard(s))
        return frozenset(word for guard in guards for word in guard.words if word.is_own_attribute)

    def _ties(self) -> Iterator[tuple[Edit, Hashable]]:
        """Edits with a tie in common belong to one change."""
        edits = self._edits
        retired = (_names_only_in(edit.olds, edit.diff.new, edit) for edit in edits)
        turned_over = frozenset().union(*map(self.introduced_by, edits), *retired)
        flags = {flag_written(s) for edit in edits for s in (*edit.olds, *edit.news)} & self._guarded_attributes
        parameters = {edit.statement.tokens[1] for edit in edits if edit.statement.kind == "parameter"}
        rewritten = {edit.hunk for edit in edits if edit.action is not Action.ADD}
        moved = {diff: _moved_and_edited(diff) for diff in {edit.diff for edit in edits}}
        for edit in edits:
            gained, lost = edit.written_delta
            for word in (token for token in (*gained, *lost) if token.is_word):
                if names := turned_over.intersection(meanings(word, edit)):
                    yield from ((edit, name) for name in names)
                elif word in flags or self._is_new_definition(word, edit):
                    yield edit, word
                if word.is_name and word.name in parameters and (word.is_keyword or edit.in_signature):
                    yield edit, ("parameter", word.name)
            if edit.in_new_scope:
                yield edit, edit.holder.naming.tokens[1]
            if edit.hunk in rewritten or self.check(edit) == "code":
                yield edit, ("hunk", edit.hunk)
            yield edit, ("same", frozenset(gained.items()), frozenset(lost.items()))
            subject = subject_of(edit.statement, as_written=True)
            if edit.action in (Action.ADD, Action.REMOVE) and subject in moved[edit.diff]:
                yield edit, (edit.diff, subject)
            for statement in (*edit.olds, *edit.news):  # a block and the statements that it gained or lost
                yield edit, statement
                if statement.block and edit.action in (Action.ADD, Action.REMOVE):
                    yield from ((edit, child) for child in statement.children)

    def _is_new_definition(self, word: Token, edit: Edit) -> bool:
        new, old = edit.diff.new, edit.diff.old
        if word.is_own_attribute and new.owner and old.owner:
            return (word.name in new.owner.members) != (word.name in old.owner.members)
        return (word in new.module.top.members) != (word in old.module.top.members)


def _guards(statement: Statement, scope: Scope, project: Project) -> bool:
    """It is a guard, a guard's way out, a `try` around guards, or the call of a helper that only guards."""
    is_way_out = statement.kind in EXITS and statement.parent and is_guard(statement.parent)
    holds_guards = statement.kind == "try" and all(map(is_guard, statement.children))
    return bool(is_guard(statement) or is_way_out or holds_guards or guard_helper(statement, scope, project))


def _moved_and_edited(diff: ScopeDiff) -> set[str]:
    """What one statement that went, and one that came, both assign or call."""
    gone, come = (
        {subject_of(e.statement, as_written=True) for e in diff.edits if e.action is a}
        for a in (Action.REMOVE, Action.ADD)
    )
    return (gone & come) - {""}


def meanings(word: Token, edit: Edit) -> list[Name]:
    """The names that a token in this edit may refer to."""
    if word.is_variable:
        is_local = edit.diff.new.is_function and (word in edit.diff.new.bound or word in edit.diff.old.bound)
        return [(edit.diff.new if is_local else None, word)]
    return [(None, word.name)] if word.is_own_attribute or word.is_attribute else []


def _names_only_in(statements: list[Statement], there: Scope, edit: Edit) -> frozenset[Name]:
    """What the statements bind that the other revision, `there`, does not have."""
    names: set[Name] = set()
    for name in (name for s in statements for name in (s.writes if s.kind == "def" else s.assigned)):
        if name.is_own_attribute:
            if not (there.owner or there).has_attribute(name.name):
                names.add((None, name.name))
        elif name not in there.bound and name != "_":
            names.add((edit.diff.new if there.is_function else None, name))
    return frozenset(names)


def _is_about_settings(statement: Statement, is_new: bool) -> bool:
    """It branches on a setting or stores one, and does not merely pass one to a call."""
    if statement.kind in ("if", "elif"):
        return True
    called = {dotted(call.func).rpartition(".")[2] for call in statement.calls}
    reading = {"get", "getenv", "getattr", "bool", "int", "float", "lower", "strip"}
    is_kept = any(name.is_own_attribute or name.isupper() for name in statement.assigned)
    has_default = any(len(call.args) > 1 and is_state(call.args[-1]) for call in statement.calls)
    if is_new and statement.kind == "assign" and not (is_kept or has_default):
        return False
    return statement.kind in ("assign", "return") and called <= reading
