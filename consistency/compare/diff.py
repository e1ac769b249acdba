"""What changed within one scope, as edits. Moves and renamed locals are not edits."""

from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property
from itertools import takewhile

from consistency.compare.align import Alignment, is_hollow
from consistency.compare.vocabulary import learn
from consistency.outline.module import Scope
from consistency.outline.statements import CLAUSES, Statement
from consistency.outline.tokens import is_variable, is_word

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

    def __repr__(self) -> str:
        return f"{self.action} {self.statement}"

    @cached_property
    def gained(self) -> Counter[str]:
        return self._count_new() - self._count_old()

    @cached_property
    def lost(self) -> Counter[str]:
        return self._count_old() - self._count_new()

    @cached_property
    def gained_words(self) -> frozenset[str]:
        return frozenset(filter(is_word, self.gained))

    @cached_property
    def lost_words(self) -> frozenset[str]:
        return frozenset(filter(is_word, self.lost))

    @cached_property
    def delta(self) -> tuple[frozenset[str], frozenset[str]]:
        """Equal for one edit made in several places."""
        return self.gained_words or frozenset(self.gained), self.lost_words or frozenset(self.lost)

    @property
    def in_signature(self) -> bool:
        return self.statement.kind in ("name", "parameter", "decorator")

    def _count_old(self) -> Counter[str]:
        return Counter(token for statement in self.olds for token in self.diff.alignment.tokens(statement))

    def _count_new(self) -> Counter[str]:
        return Counter(token for statement in self.news for token in statement.tokens)


class ScopeDiff:
    def __init__(self, old: Scope, new: Scope) -> None:
        self.old = old
        self.new = new
        untouched = _untouched(old, new)
        for before, after in untouched.items():
            after.tokens, after.key, after.words, after.writes = before.tokens, before.key, before.words, before.writes
        self.alignment = Alignment(old, new, {}, {a: b for a, b in untouched.items() if not is_hollow(a)})
        if old.is_function and (renames := learn(self.alignment, self._is_renamed_local)):
            self.alignment = Alignment(old, new, renames)
        self._pair_renamed_parameters()
        self.edits = [*self._signature_edits(), *self._body_edits()]
        self.hunks: dict[object, list[Edit]] = {}
        self.reordered: dict[object, list[Statement]] = {}  # at the head, by the hunks they left and joined
        self._mark_hunks()

    @cached_property
    def edited_words(self) -> frozenset[str]:
        return frozenset().union(*(s.words for edit in self.edits for s in (*edit.olds, *edit.news)))

    def _is_renamed_local(self, old: str, new: str) -> bool:
        named = {p.name for scope in (self.old, self.new) for p in scope.parameters if not p.stars}
        both_local = is_variable(old) and old in self.old.bound and is_variable(new) and new in self.new.bound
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
        for old in (*self.old.decorators, *self.old.parameters):
            if old not in self.alignment.forward:
                yield Edit(Action.REMOVE, self, [old], [])
        for new in (*self.new.decorators, *self.new.parameters):
            before = self.alignment.backward.get(new)
            if before is None:
                yield Edit(Action.ADD, self, [], [new])
            elif not self.alignment.is_exact(before) and new.tokens[0] not in ("<parameter*", "<parameter**"):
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


def _untouched(old: Scope, new: Scope) -> dict[Statement, Statement]:
    """The statements at the start and at the end whose lines are the same: in most changes, nearly all."""

    def is_same(pair: tuple[Statement, Statement]) -> bool:
        a, b = pair
        lines = a.source.lines[a.line - 1 : a.end_line], b.source.lines[b.line - 1 : b.end_line]
        return a.kind == b.kind and lines[0] == lines[1] and not (a.shares_line or b.shares_line)

    start = list(takewhile(is_same, zip(old.statements, new.statements, strict=False)))
    rest = old.statements[len(start) :][::-1], new.statements[len(start) :][::-1]
    end = list(takewhile(is_same, zip(*rest, strict=False)))
    # Beside the edit, equal lines may be different statements: two guards can share a header.
    return dict([*start[:-MARGIN], *end[:-MARGIN][::-1]])


def _subtrees(scope: Scope, paired: dict[Statement, Statement]) -> Iterator[list[Statement]]:
    """The unpaired statements, each outermost one with the unpaired ones in its block and its further clauses."""
    trees: dict[Statement, list[Statement]] = {}
    for statement in scope.statements:
        if statement in paired:
            continue
        parent = statement.parent
        assert parent
        joined = trees.get(parent)
        if not joined and statement.kind in CLAUSES and statement.clauses()[0] in trees:
            joined = trees.get(parent.children[statement.position - 1])
        trees[statement] = joined or []
        trees[statement].append(statement)
    return (tree for statement, tree in trees.items() if tree[0] is statement)
