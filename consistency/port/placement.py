"""Finds the position in the sibling's block that a statement of the source stands for."""

import builtins
from collections.abc import Iterator, Sequence

from consistency.match.case import Case
from consistency.match.diff import Action
from consistency.outline.effects import order_matters
from consistency.outline.guards import is_guard, is_log
from consistency.outline.statements import CLAUSES, EXITS, INERT, Statement
from consistency.port.draft import Draft
from consistency.port.flow import always_leaves
from consistency.port.nodes import New, Node, has_blank_above

_CLAUSE_ORDER = ("elif", "except", "else", "finally")


class Placement:
    """For the edits of one change to one function."""

    def __init__(self, cases: list[Case], draft: Draft) -> None:
        self.draft = draft
        self.pairing = cases[0].pairing
        self.unsettled: set[Statement] = set()  # still to move, so no guide to where others go
        self._kept = self.pairing.diff.alignment.backward
        self._removed: dict[object, list[Statement]] = {}
        for case in cases:
            if case.action is Action.REMOVE and case.theirs and not case.edit.in_signature:
                self._removed.setdefault(case.edit.hunk, []).append(case.theirs)

    def node(self, statement: Statement) -> Node | None:
        """What stands for a statement of the source's head in the draft."""
        return self.draft.ledger.placed.get((self.pairing.target, statement)) or self.pairing.counterpart(statement)

    def is_their_own(self, node: Node) -> bool:
        paired = node in self.pairing.from_old.backward or node in self.pairing.from_new.backward
        return isinstance(node, Statement) and (not paired or self.draft.is_removed(node))

    def is_in_order(self, statement: Statement, node: Node, parent: Node) -> bool:
        before, after = (self._nearest(side(statement), parent) for side in (earlier, later))
        position = self.draft.position(node)[1]
        return (not before or before[0] <= position) and (not after or position <= after[0])

    def branch_for(self, statement: Statement) -> Node | None:
        """In a branch: the block that holds its neighbour, if the sibling has its branches otherwise."""
        arm = statement.parent
        if arm is None or statement.kind in CLAUSES or (arm not in self._kept):
            return None
        neighbours = (s for side in (earlier, later) for s in side(statement) if s in self._kept and s.words)
        neighbour = next(filter(None, (self.node(s) for s in neighbours if s not in self.unsettled)), None)
        holder = neighbour and self.draft.parent(neighbour)
        if any(s.kind == "if" and always_leaves(s) and self.node(s) is holder for s in earlier(statement)):
            return holder  # the sibling nests what the source does after an early exit
        is_crossed = arm.clauses()[0].kind == "if" and self.node(arm) not in [*self.draft.ancestry(holder)]
        return holder if is_crossed else None

    def innermost_block(self, statement: Statement, parent: Node) -> Node:
        """Where the sibling holds both neighbours in a block of its own, such as a `with`, it goes there too."""
        settled = ((s for s in side(statement) if s not in self.unsettled) for side in (earlier, later))
        before, after = (next(filter(None, map(self.node, side)), None) for side in settled)
        if before is None or after is None or statement.kind in CLAUSES:
            return parent
        around = set(self.draft.ancestry(self.draft.parent(before)))
        common = next(holder for holder in self.draft.ancestry(self.draft.parent(after)) if holder in around)
        is_inside = parent in self.draft.ancestry(common) and self.is_their_own(common)
        return common if is_inside and common.kind not in ("def", "class") else parent

    def is_past_its_follower(self, statement: Statement, parent: Node, position: int) -> bool:
        after = self._nearest(later(statement), parent)
        return after is not None and after[0] < position

    def place(self, statement: Statement, parent: Node, case: Case | None = None) -> int | None:
        """From the statement's neighbours in the source. `case` is given if the statement is new."""
        block = self.draft.children(parent)
        start = next((i for i, node in enumerate(block) if not self._leads(node, i)), len(block))
        if len(block) == start:
            return start
        position = self._by_neighbours(statement, parent, case, start)
        if position is None:
            return None
        if statement.kind in CLAUSES:
            while position < len(block) and self._comes_first(block[position], statement):
                position += 1
            return position
        position = self.after_clauses(block, self._between_shared_work(statement, parent, position))
        last = next((i for i in reversed(range(position)) if not self.draft.is_removed(block[i])), None)
        if last is not None and case and self.draft.kind(block[last]) in EXITS and statement.kind not in EXITS:
            return last
        return position

    def _between_shared_work(self, statement: Statement, parent: Node, position: int) -> int:
        """The sibling may do the work before it, or after it, in another order."""
        if is_guard(statement):
            return position
        bounds = ((s for s in side(statement) if order_matters(s, statement)) for side in (earlier, later))
        above, below = ([at for s in side if (at := self._settled_at(s, parent)) is not None] for side in bounds)
        low, high = max(above, default=-1) + 1, min(below, default=len(self.draft.children(parent)))
        return min(max(position, low), high) if low <= high else position

    def _settled_at(self, statement: Statement, parent: Node) -> int | None:
        return None if statement in self.unsettled else self.draft.index_in(parent, self.node(statement))

    def after_clauses(self, block: Sequence[Node], position: int) -> int:
        """An `if` that becomes an `elif`, or the reverse, has room above it."""
        while position < len(block) and {block[position].kind, self.draft.kind(block[position])} <= CLAUSES:
            position += 1
        return position

    def first_protected(self, guard: Statement, parent: Node, position: int) -> int | None:
        """Where the sibling does work, before that position, that the source does only after the guard."""
        names = {word for word in guard.words if word.is_name}
        found = [
            index
            for statement in later(guard)
            if statement in self._kept and statement not in self.unsettled and not is_guard(statement)
            if (statement.kind == "call" and not is_log(statement)) or names & (statement.words - statement.writes)
            if (node := self.node(statement)) and not self.draft.is_removed(node)
            if (index := self.draft.index_in(parent, node)) is not None and index < position
        ]
        return min(found, default=None)

    def _leads(self, node: Node, index: int) -> bool:
        return (node.kind == "doc" and not index) or node.kind in ("global", "nonlocal")

    def _comes_first(self, node: Node, clause: Statement) -> bool:
        """The sibling's own handlers keep their errors, unless that would leave none for the new one."""
        if node.kind not in CLAUSES or not isinstance(node, Statement) or not self.is_their_own(node):
            return False
        if node.kind == clause.kind == "except":
            return not _catches_all_of(node, clause)
        return _CLAUSE_ORDER.index(node.kind) < _CLAUSE_ORDER.index(clause.kind)

    def _nearest(self, statements: Iterator[Statement], parent: Node) -> tuple[int, int] | None:
        """The position of the first that the sibling's block has, and how many were passed on the way."""
        settled = (statement for statement in statements if statement not in self.unsettled)
        found = ((self.draft.index_in(parent, self.node(s)), passed) for passed, s in enumerate(settled))
        return next(((at, passed) for at, passed in found if at is not None), None)

    def _by_neighbours(self, statement: Statement, parent: Node, case: Case | None, start: int) -> int | None:
        block = self.draft.children(parent)
        before, after = (self._nearest(side(statement), parent) for side in (earlier, later))
        is_last = next(later(statement), None) is None
        if case and statement.kind not in CLAUSES:
            follows_new = bool(before and not before[1] and isinstance(block[before[0]], New))
            spots = self._wrapped(statement, parent) or ([] if follows_new else self._replaced(case, parent))
            if spots := [at for at in spots if (not before or at > before[0]) and (not after or at <= after[0])]:
                return min(spots)
            if case.is_at_entry and statement is case.edit.site and not before:
                return start
            if statement.kind in EXITS and is_last:
                return len(block)
        if before and after and before[1] == after[1] == 0 and before[0] < after[0] and _leans_forward(statement):
            return self._before_own_use(statement, block, before[0] + 1, after[0])
        if before and (not after or before[1] <= after[1] or after[0] <= before[0]):
            return self._end(block, case) if is_last and before[1] else before[0] + 1
        is_new_guard = case and case.check == "guard"
        if next(earlier(statement), None) is None and (not after or after[1] or is_new_guard):
            return start
        if after:
            return after[0]
        if all(other.kind in EXITS or other not in self._kept for other in later(statement)):
            return self._end(block, case)
        return start if is_new_guard else None

    def _wrapped(self, statement: Statement, parent: Node) -> list[int]:
        inside = (s for clause in statement.clauses() for s in clause.walk() if s in self._kept)
        return [at for s in inside if (at := self.draft.index_in(parent, self.node(s))) is not None]

    def _replaced(self, case: Case, parent: Node) -> list[int]:
        removed = self._removed.get(case.edit.hunk, ())
        return [self.draft.position(theirs)[1] for theirs in removed if self.draft.parent(theirs) is parent]

    def _before_own_use(self, statement: Statement, block: Sequence[Node], low: int, high: int) -> int:
        """The end of the range; but a guard also protects what the sibling does with the values in between."""
        names = {self.pairing.translate(word) for word in statement.words if word.is_name and is_guard(statement)}
        position = high
        for index in reversed(range(low, high)):
            own = [node for node in self.draft.walk(block[index]) if isinstance(node, Statement)]
            if any(names & node.writes for node in own):
                break
            if own and any(names & node.words for node in own) and not is_guard(own[0]):
                position = index
        while position > low and block[position].kind in CLAUSES:
            position -= 1
        return position

    def _end(self, block: Sequence[Node], case: Case | None) -> int | None:
        if case and case.moves_guarded_flag:
            inner = (s for node in block for s in self.draft.walk(node) if s is not block[-1])
            if any(statement.kind == "return" for statement in inner):
                return None
        return len(block)


def earlier(statement: Statement) -> Iterator[Statement]:
    """The statements before it in its block, nearest first."""
    block = statement.parent.children if statement.parent else []
    return (block[i] for i in range(statement.position - 1, -1, -1) if block[i].kind not in INERT)


def later(statement: Statement) -> Iterator[Statement]:
    block = statement.parent.children if statement.parent else []
    return (block[i] for i in range(statement.position + 1, len(block)) if block[i].kind not in INERT)


def _leans_forward(statement: Statement) -> bool:
    """Whether it belongs with the statement after it, when the sibling has others between the two neighbours."""
    if statement.kind in CLAUSES:
        return False
    before, after = next(earlier(statement)), next(later(statement))
    spaced = has_blank_above(statement), has_blank_above(after)
    if spaced[0] != spaced[1]:
        return spaced[0]
    own, above, below = ({word for s in t.walk() for word in s.words} for t in (statement, before, after))
    return len(own & below) > len(own & above)


def _catches_all_of(handler: Statement, other: Statement) -> bool:
    """As far as the built-in errors tell; any other is taken for a direct heir of `Exception`."""
    ours, theirs = (clause.words - clause.writes or {"BaseException"} for clause in (handler, other))
    caught = tuple(kind for name in ours if isinstance(kind := getattr(builtins, name, None), type))
    raised = (getattr(builtins, name, Exception) for name in theirs)
    return any(isinstance(kind, type) and issubclass(kind, caught) for kind in raised)
