"""What changed within one member. Code that only moved into a helper, or out of one, is no edit."""

from collections.abc import Iterator
from functools import cached_property

from consistency.match.align import shape
from consistency.match.diff import Action, Edit, ScopeDiff
from consistency.match.members import Counterparts, MemberCode
from consistency.match.sequences import grouped
from consistency.outline.guards import can_raise, flag_written, is_enum, is_guard, is_log
from consistency.outline.module import Scope
from consistency.outline.project import Project
from consistency.outline.statements import Statement
from consistency.outline.token_types import Structure, Token
from consistency.outline.tokens import dotted

_ASSIGN, _RETURN, _IF = map(Structure.of, ("assign", "return", "if"))


class MemberDiff:
    def __init__(self, old: MemberCode, new: MemberCode, changed_companions: list[tuple[str, str]]) -> None:
        """`changed_companions` holds each one's path at the base and at the head."""
        self.old = old
        self.new = new
        self.sides = [(old, new)] + [
            (MemberCode(old.project, before, None), MemberCode(new.project, after, None))
            for before, after in changed_companions
        ]
        self._earlier = {after.path: Counterparts(after, before) for before, after in self.sides}
        if not old.roots:  # the selected class was renamed, together with its rule
            self._earlier[new.path] = Counterparts(
                MemberCode(new.project, new.path, None), MemberCode(old.project, old.path, None)
            )
        self._diffs: dict[Scope, ScopeDiff | None] = {}
        self.loose_moves: list[Edit] = []  # once `edits` is known: calls of helpers unlike the code they stand for

    def earlier(self, scope: Scope) -> Scope | None:
        """The scope at the base, or None if it is new."""
        path = scope.module.path
        if path in self._earlier and (found := self._earlier[path].of(scope)):
            return found
        if self.old.project.tree.entries.get(path) == self.new.project.tree.entries[path]:
            return scope
        module = self.old.project.find_module(path)
        found = module.scope_named_like(scope) if module else None
        if found is None and scope.is_function and path in self.new.companion_paths:  # it may have moved there
            found = next((f for f in self.deleted_functions if f.name == scope.name), None)
        return found

    @cached_property
    def deleted_functions(self) -> list[Scope]:
        """At the base."""
        if self.old.module is self.new.module:
            return []
        kept = {self._earlier[self.new.path].of(scope) for scope in self.new.scopes()}
        return [scope for scope in self.old.scopes() if scope.is_function and scope not in kept]

    def of(self, scope: Scope) -> ScopeDiff | None:
        """None if the scope is new or its text is the same."""
        if scope not in self._diffs:
            old = self.earlier(scope)
            if old is None or old is scope or old.is_function != scope.is_function or _same_text(old, scope):
                self._diffs[scope] = None
            else:
                self._diffs[scope] = ScopeDiff(old, scope)
        return self._diffs[scope]

    @cached_property
    def scopes(self) -> list[Scope]:
        """At the head, in the files that changed."""
        return [s for before, after in self.sides if before.module is not after.module for s in after.scopes()]

    @cached_property
    def edits(self) -> list[Edit]:
        diffs = [diff for scope in self.scopes if (diff := self.of(scope))]
        edits = [edit for diff in diffs for edit in self._without_extraction(diff)]
        known = {edit.statement for edit in edits}
        return edits + [edit for scope in self.scopes for edit in self._in_new(scope) if edit.statement not in known]

    def edits_in(self, diff: ScopeDiff) -> list[Edit]:
        return self._edits_by_scope.get(diff, [])

    @cached_property
    def _edits_by_scope(self) -> dict[ScopeDiff, list[Edit]]:
        return grouped((edit.diff, edit) for edit in self.edits)

    @cached_property
    def newly_used(self) -> frozenset[str]:
        """The names that the changed scopes gained."""
        diffs = filter(None, map(self.of, self.scopes))
        return frozenset(word.name for diff in diffs for edit in diff.edits for word in edit.gained_words)

    def _in_new(self, scope: Scope) -> list[Edit]:
        """A new definition is the source's own affair, except for its guards, its flags and an enum's members."""
        if scope.symbol is None or self.earlier(scope):
            return []
        if scope.is_function:
            guards = [child for child in scope.statement.children if is_guard(child) and can_raise(child)]
            inside = {inner for guard in guards for inner in guard.walk()}
            essential = guards + [s for s in scope.statements if flag_written(s) and s not in inside]
        else:
            essential = [statement for statement in scope.statements if is_enum(scope) and statement.kind == "assign"]
        return ScopeDiff.adding(scope, essential).edits if essential else []

    def _without_extraction(self, diff: ScopeDiff) -> list[Edit]:
        moved: set[Edit] = set()
        slipped_in: list[Edit] = []
        for hunk in diff.hunks.values():
            if not (any(edit.olds for edit in hunk) and any(edit.news for edit in hunk)):
                continue
            for call in hunk:
                for helper in _helpers(call.news, call.gained_words, diff.new, self.new.project):
                    extracted = [edit for edit in hunk if _mostly_in(edit.olds, diff.old, helper)]
                    if _fills(helper, [statement for edit in extracted for statement in edit.olds]):
                        moved.update([call, *extracted])
                        if self.earlier(helper) is None:
                            slipped_in += _new_in_helper(helper, call)
                        is_other_work = self.earlier(helper) is None and _does_other_work(helper, diff.old)
                        self.loose_moves += [call] * (is_other_work or _has_another_block(call.news, diff.old))
                for helper in _helpers(call.olds, call.lost_words, diff.old, self.old.project):
                    inlined = [edit for edit in hunk if _mostly_in(edit.news, diff.new, helper)]
                    if _fills(helper, [statement for edit in inlined for statement in edit.news]):
                        shapes = {portable_shape(statement, diff.new) for statement in diff.new.statements}
                        guards = filter(is_guard, helper.statements)
                        keeps_guards = all(portable_shape(guard, helper) in shapes for guard in guards)
                        moved.update([call] * keeps_guards + inlined)
                        call.drops_a_guard = not keeps_guards
                        self.loose_moves += [call] * _has_another_block(call.olds, diff.new)
        return [edit for edit in diff.edits if edit not in moved] + slipped_in


def portable_shape(statement: Statement, scope: Scope) -> str:
    """A key that survives a move into a helper, where `x = f(y)` may become `return f(argument)`."""
    found = shape(statement, scope)
    return found.replace(f"{_ASSIGN} _ ", f"{_RETURN} ", 1) if isinstance(found, str) else statement.key


def _helpers(statements: list[Statement], fresh: frozenset[Token], caller: Scope, project: Project) -> Iterator[Scope]:
    names = {word.name for word in fresh}
    calls = (call for s in statements for call in s.calls if dotted(call.func).rpartition(".")[2] in names)
    return (helper for call in calls if (helper := project.callee(call, caller)) and helper is not caller)


def _mostly_in(statements: list[Statement], scope: Scope, helper: Scope) -> bool:
    """A guard or flag that did not make the move is a removal, however much else did."""
    essential = [statement for statement in statements if statement.words]
    shapes = {portable_shape(statement, helper) for statement in helper.statements} if essential else set()
    shapes |= {shape.replace(f"{_RETURN} ", f"{_IF} ", 1) for shape in shapes}  # `if a < b` becomes `if less(a, b)`
    left_behind = [statement for statement in essential if portable_shape(statement, scope) not in shapes]
    return 3 * len(left_behind) < len(essential) and not any(is_guard(s) or flag_written(s) for s in left_behind)


def _fills(helper: Scope, moved: list[Statement]) -> bool:
    """Whether the moved code is most of what the helper does, guards aside."""
    work = [s for s in helper.statements if s.words and not is_guard(s) and s.kind not in ("raise", "return")]
    return bool(moved) and 3 * len(moved) >= 2 * len(work)


def _does_other_work(helper: Scope, old: Scope) -> bool:
    """Guards and flags aside, which are edits of their own, and results that are only handed back."""
    known = {portable_shape(statement, old) for statement in old.statements} | {s.key for s in old.statements}
    known |= {shape.replace(f"{_IF} ", f"{_RETURN} ", 1) for shape in known}
    apart = {inner for s in helper.statements if is_guard(s) or flag_written(s) or is_log(s) for inner in s.walk()}
    work = (s for s in helper.statements if s not in apart and (s.calls or (s.words and s.kind != "return")))
    return any(known.isdisjoint((statement.key, portable_shape(statement, helper))) for statement in work)


def _has_another_block(call: list[Statement], spelled_out: Scope) -> bool:
    """The call is under a lock, a handler or a loop that the other version does not have."""
    known = {statement.key for statement in spelled_out.statements}
    return any(s.kind in ("with", "try", "for", "while") and s.key not in known for s in call)


def _new_in_helper(helper: Scope, call: Edit) -> Iterator[Edit]:
    """Guards and flags that the extracted code did not have before."""
    known = {portable_shape(statement, call.diff.old) for statement in call.diff.old.statements}
    keys = {statement.key for statement in call.diff.old.statements}
    for statement in helper.statements:
        is_outermost = not (statement.parent and is_guard(statement.parent))
        has_same_names = all(word in call.diff.old.bound for word in statement.words & helper.bound)
        is_known = statement.key in keys if has_same_names else portable_shape(statement, helper) in known
        if (is_guard(statement) or flag_written(statement)) and is_outermost and not is_known:
            edit = Edit(Action.ADD, call.diff, [], list(statement.walk()))
            edit.holder, edit.site = helper, call.statement
            yield edit


def _same_text(old: Scope, new: Scope) -> bool:
    if old.is_function:
        return old.text == new.text
    old_text, new_text = (
        [s.source.between(s.line, s.last_line) for s in (*scope.decorators, *scope.statements)] for scope in (old, new)
    )
    return old_text == new_text
