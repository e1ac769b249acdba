"""What changed within one scope, as edits. Renamed locals, and moves that change nothing, are not edits."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import cached_property
from itertools import chain, takewhile

from consistency.match.align import Alignment, is_generic
from consistency.match.sequences import match_equal
from consistency.match.vocabulary import learn
from consistency.outline.effects import awaits_in, order_matters
from consistency.outline.guards import is_guard
from consistency.outline.module import Scope
from consistency.outline.statements import CLAUSES, EXITS, SIGNATURE, Parameter, Statement
from consistency.outline.token_types import Structure, Token

MARGIN = 3


class Action(StrEnum):
    ADD = "add"
    REMOVE = "remove"
    CHANGE = "change"
    NEST = "nest"  # the same statement, now under another condition or block


class Edit:
    """`olds` and `news` are the statements involved, outermost first. A block may also hold statements that stay."""

    def __init__(self, action: Action, diff: "ScopeDiff", olds: list[Statement], news: list[Statement]) -> None:
        self.action = action
        self.diff = diff
        self.olds = olds
        self.news = news
        self.statement = (news or olds)[0]
        self.hunk: object = self  # shared by edits with no unchanged statement between them
        self.holder = diff.new  # or the new helper that holds `news`
        self.site = self.statement  # or the call of that helper
        self.crossed: list[Statement] = []  # at the head, if it only changed its order with these
        self.counts_for_id = True  # False for the kinds of edit that the first ids knew nothing of
        self.drops_a_guard = False  # it ends a call whose helper was inlined without its guard

    def __repr__(self) -> str:
        return f"{self.action} {self.statement}"

    @cached_property
    def gained(self) -> Counter[Token]:
        return self._counts[1] - self._counts[0]

    @cached_property
    def lost(self) -> Counter[Token]:
        return self._counts[0] - self._counts[1]

    @cached_property
    def gained_words(self) -> frozenset[Token]:
        return frozenset(token for token in self.gained if token.is_word)

    @cached_property
    def lost_words(self) -> frozenset[Token]:
        return frozenset(token for token in self.lost if token.is_word)

    @cached_property
    def delta(self) -> tuple[frozenset[Token], frozenset[Token]]:
        """Equal for one edit made in several places."""
        return self.gained_words or frozenset(self.gained), self.lost_words or frozenset(self.lost)

    @cached_property
    def written_delta(self) -> tuple[Counter[Token], Counter[Token]]:
        """What it gained and lost as written. This groups edits into changes, so ids depend on it."""
        old = Counter(token for statement in self.olds for token in self.diff.alignment.tokens(statement))
        new = Counter(token for statement in self.news for token in statement.written.tokens)
        return new - old, old - new

    @property
    def in_new_scope(self) -> bool:
        return self.diff.old is self.diff.new

    @property
    def in_signature(self) -> bool:
        return self.statement.kind in SIGNATURE

    @cached_property
    def _counts(self) -> tuple[Counter[Token], Counter[Token]]:
        renames = self.diff.alignment.renames
        old = Counter(renames.get(token, token) for statement in self.olds for token in statement.tokens)
        return old, Counter(token for statement in self.news for token in statement.tokens)


class ScopeDiff:
    def __init__(self, old: Scope, new: Scope) -> None:
        self.old = old
        self.new = new
        self.alignment = Alignment(old, new, {}, _untouched(old, new), as_written=True)
        if old.is_function and (renames := learn(self.alignment, self._is_renamed_local)):
            self.alignment = Alignment(old, new, renames, as_written=True)
        self._pair_renamed_parameters()
        self.edits = [*self._signature_edits(), *(edit for edit in self._body_edits() if not self._is_cosmetic(edit))]
        self.hunks: dict[object, list[Edit]] = {}
        self.reordered: dict[object, list[Statement]] = {}  # at the head, by the hunks they left and joined
        self._mark_hunks()
        further = chain(self._reorderings(), self._moves_into_else(), self._await_edits())
        for edit in list(further) if old is not new and new.is_function else ():
            edit.counts_for_id = False
            self.edits.append(edit)

    @classmethod
    def adding(cls, scope: Scope, statements: Sequence[Statement]) -> "ScopeDiff":
        """As if these statements had just been added to a scope that is otherwise as it was."""
        diff = cls(scope, scope)
        diff.edits = [Edit(Action.ADD, diff, [], list(statement.walk())) for statement in statements]
        for statement in (statement for edit in diff.edits for statement in edit.news):
            diff.alignment.forward.pop(statement, None)
            diff.alignment.backward.pop(statement, None)
        return diff

    @cached_property
    def edited_words(self) -> frozenset[Token]:
        return frozenset().union(*(s.words for edit in self.edits for s in (*edit.olds, *edit.news)))

    def _is_renamed_local(self, old: Token, new: Token) -> bool:
        named = {p.name for scope in (self.old, self.new) for p in scope.parameters if not p.stars}
        both_local = old.is_variable and old in self.old.bound and new.is_variable and new in self.new.bound
        return both_local and old not in self.new.bound and new not in self.old.bound and not named & {old, new}

    def _pair_renamed_parameters(self) -> None:
        forward, backward = self.alignment.forward, self.alignment.backward
        for old, new in zip(self.old.parameters, self.new.parameters, strict=False):
            if old not in forward and new not in backward and old.stars == new.stars:
                if old.tokens[2:] == new.tokens[2:]:
                    forward[old], backward[new] = new, old

    def _signature_edits(self) -> Iterator[Edit]:
        if self.old.name != self.new.name and self.new.is_function:
            yield Edit(Action.CHANGE, self, [self.old.naming], [self.new.naming])
        shared = [new for new in self.new.parameters if new in self.alignment.backward and not new.stars]
        was = [old for old in self.old.parameters if old in self.alignment.forward and not old.stars]
        for position, parameter in enumerate(shared):
            earlier = next(old for old in was if self.alignment.forward[old] is parameter)
            is_moved = not parameter.is_keyword_only and earlier is not was[position]
            if parameter.is_keyword_only != earlier.is_keyword_only or is_moved:
                yield Edit(Action.NEST, self, [earlier], [parameter])
                break
        for old in (*self.old.decorators, *self.old.parameters):
            if old not in self.alignment.forward:
                yield Edit(Action.REMOVE, self, [old], [])
        for new in (*self.new.decorators, *self.new.parameters):
            before = self.alignment.backward.get(new)
            if before is None:
                yield Edit(Action.ADD, self, [], [new])
            elif not self.alignment.is_exact(before) and not (isinstance(new, Parameter) and new.stars):
                yield Edit(Action.CHANGE, self, [before], [new])

    def _body_edits(self) -> Iterator[Edit]:
        forward, backward = self.alignment.forward, self.alignment.backward
        for removed in _subtrees(self.old, forward):
            yield Edit(Action.REMOVE, self, removed, [])
        edits = [Edit(Action.ADD, self, [], added) for added in _subtrees(self.new, backward)]
        for new in self.new.statements:
            if old := backward.get(new):
                if not self.alignment.is_exact(old):
                    edits.append(Edit(Action.CHANGE, self, [old], [new]))
                if old.parent in forward and new.parent in backward and forward[old.parent] is not new.parent:
                    edits.append(Edit(Action.NEST, self, [old], [new]))
        yield from sorted(edits, key=lambda edit: edit.statement.line)

    def _reorderings(self) -> Iterator[Edit]:
        """Statements, handlers and decorators that changed places with one whose order matters."""
        backward = self.alignment.backward
        holders = (s for s in (self.new.statement, *self.new.statements) if s.block and s in backward)
        blocks = [[c for c in s.children if c in backward and backward[c].parent is backward[s]] for s in holders]
        for block in (*blocks, [decorator for decorator in self.new.decorators if decorator in backward]):
            before = sorted(block, key=lambda statement: backward[statement].line)
            staying = {block[j] for _, j in match_equal(before, block)}
            for moved in (statement for statement in before if statement not in staying):
                jumped = set(before[: before.index(moved)]) ^ set(block[: block.index(moved)])
                if crossed := [other for other in block if other in jumped and order_matters(moved, other)]:
                    guard = next((s for s in crossed if is_guard(s) and not is_guard(moved) and len(jumped) == 1), None)
                    edit = Edit(Action.NEST, self, [backward[guard or moved]], [guard or moved])
                    edit.crossed = [moved] if guard else crossed
                    yield edit

    def _moves_into_else(self) -> Iterator[Edit]:
        """A new `else` that is no edit itself may hold a statement from another block."""
        forward, backward = self.alignment.forward, self.alignment.backward
        added = {statement for edit in self.edits for statement in edit.news}
        for clause in (s for s in self.new.statements if s.kind == "else" and s not in backward and s not in added):
            for new, old in ((child, backward[child]) for child in clause.children if child in backward):
                if old.parent in forward and forward[old.parent] is not clause.parent:
                    yield Edit(Action.NEST, self, [old], [new])

    def _await_edits(self) -> Iterator[Edit]:
        """Within a function that stays asynchronous. Where the function itself changes flavour, so must its calls."""
        for new in self.new.statements if self.old.is_async and self.new.is_async else ():
            old = self.alignment.backward.get(new)
            if old and self.alignment.is_exact(old) and awaits_in(old) != awaits_in(new):
                yield Edit(Action.CHANGE, self, [old], [new])

    def _is_cosmetic(self, edit: Edit) -> bool:
        """A message moved to a variable; an `else` that changes nothing; `else: if` for `elif`."""
        statements = [*edit.olds, *edit.news]
        if edit.action is Action.CHANGE and {*edit.gained, *edit.lost} == {Structure.of("if"), Structure.of("elif")}:
            plain, chained = sorted(statements, key=lambda statement: statement.kind != "if")
            return follows_exits(chained) or _is_spelled_out_elif(plain.parent)
        if len(statements) > 1:
            return False
        (only,) = statements
        paired = self.alignment.forward if edit.olds else self.alignment.backward
        if only.kind == "else" and only.clauses()[0] in paired:
            is_chained = _is_spelled_out_elif(only) and (twin := paired.get(only.children[0])) and twin.kind == "elif"
            return follows_exits(only) or bool(is_chained)
        return only.is_message

    def _mark_hunks(self) -> None:
        """A hunk is named by the last statement before it that is the same on both sides."""
        before: dict[Statement, Statement] = {}
        for scope in (self.old, self.new):
            last = self.old.statement
            for statement in scope.statements:
                before[statement] = last
                old = statement if scope is self.old else self.alignment.backward.get(statement)
                if old and self.alignment.is_exact(old) and old not in self.alignment.out_of_order:
                    last = old
        for edit in self.edits:
            edit.hunk = before.get(edit.statement, edit)
            self.hunks.setdefault(edit.hunk, []).append(edit)
        for old in self.alignment.out_of_order & before.keys():
            for hunk in {before[old], before[new := self.alignment.forward[old]]}:
                self.reordered.setdefault(hunk, []).append(new)


def follows_exits(clause: Statement) -> bool:
    clauses = clause.clauses()
    earlier = clauses[: clauses.index(clause)]
    return clauses[0].kind == "if" and all(c.children[-1].kind in EXITS for c in earlier)


def _is_spelled_out_elif(clause: Statement | None) -> bool:
    return bool(clause and clause.kind == "else" and clause.children[0].clauses() == clause.children)


def _untouched(old: Scope, new: Scope) -> dict[Statement, Statement]:
    """The statements at the start and at the end whose lines are the same: in most changes, nearly all."""
    if old is new:  # left to the alignment, repeated statements could pair crosswise
        return {statement: statement for statement in old.statements}

    def is_same(pair: tuple[Statement, Statement]) -> bool:
        a, b = pair
        lines = a.source.lines[a.line - 1 : a.end_line], b.source.lines[b.line - 1 : b.end_line]
        return a.kind == b.kind and lines[0] == lines[1] and not (a.shares_line or b.shares_line)

    start = list(takewhile(is_same, zip(old.statements, new.statements, strict=False)))
    rest = old.statements[len(start) :][::-1], new.statements[len(start) :][::-1]
    end = list(takewhile(is_same, zip(*rest, strict=False)))
    # Beside the edit, equal lines may be different statements: two guards can share a header.
    return {a: b for a, b in (*start[:-MARGIN], *end[:-MARGIN][::-1]) if not is_generic(a)}


def _subtrees(scope: Scope, paired: dict[Statement, Statement]) -> Iterator[list[Statement]]:
    """The unpaired statements, each outermost one with the unpaired ones in its block and its further clauses."""
    trees: dict[Statement | None, list[Statement]] = {}
    for statement in scope.statements:
        if statement in paired:
            continue
        joined = trees.get(statement.parent)
        if not joined and statement.kind in CLAUSES and statement.clauses()[0] in trees:
            joined = trees.get(statement.before(1)[0])
        trees[statement] = joined or []
        trees[statement].append(statement)
    return (tree for statement, tree in trees.items() if tree[0] is statement)
