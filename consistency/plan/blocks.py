"""Adds, removes and re-nests the statements of a sibling's function."""

from collections.abc import Iterator
from itertools import takewhile

from consistency.compare.case import Case
from consistency.compare.diff import Action
from consistency.outline.guards import is_guard
from consistency.outline.statements import CLAUSES, INERT, TRANSPARENT, Statement
from consistency.plan.draft import Draft, New, Node
from consistency.plan.needs import Needs, everything_in
from consistency.plan.text import DeclineError

_EXITS = ("return", "raise", "continue", "break")


class Blocks:
    """The edits of one change to one function."""

    def __init__(self, cases: list[Case], needs: Needs) -> None:
        self.cases = cases
        self.needs = needs
        self.draft = needs.draft
        self.pairing = cases[0].pairing
        self.diff = self.pairing.diff
        self.target = self.pairing.target
        self._unplaced: set[Statement] = set()  # still to move, so no guide to where others go

    def remove(self) -> None:
        for case in self.cases:
            if case.action is Action.REMOVE and not case.edit.in_signature:
                for old in reversed(case.edit.olds):
                    if theirs := self.pairing.from_old.forward.get(old):
                        self._remove(old, theirs)

    def arrange(self) -> None:
        """In source order, so that each statement finds the one before it in place."""
        added = {s: case for case in self.cases if case.action is Action.ADD for s in case.edit.news}
        moved = {case.edit.news[0] for case in self.cases if case.action is Action.NEST}
        moved.update(child for statement in added for child in statement.children if child not in added)
        for case in self.cases:
            if case.action is Action.REMOVE:
                survivors = (self.diff.alignment.forward.get(child) for old in case.edit.olds for child in old.children)
                moved.update(filter(None, survivors))
            # A move is no edit on its own, but the edits beside it may rely on the new order.
            moved.update(self.diff.reordered.get(case.edit.hunk, ()))
        self._unplaced = set(moved)
        for statement in sorted({*added, *moved}, key=lambda s: s.span[0]):
            self._unplaced.discard(statement)
            if statement in added and not added[statement].edit.in_signature:
                self._add(statement, added[statement])
            elif statement in moved and (node := self._node(statement)):
                self._move(statement, node)
        for statement in added:
            if statement.block and (node := self._node(statement)) and not self.draft.children(node):
                raise DeclineError(f"what `{statement.brief}` encloses has no counterpart in the sibling")

    def introduce(self, statement: Node, variables: set[str]) -> None:
        """Checks that the variables are set before the statement, and puts local imports in front of it."""
        if self.target.is_function and (unset := sorted(variables - self._bound_before(statement))):
            raise DeclineError(f"`{unset[0]}` is not set before that place in the sibling")
        while self.needs.local_imports:
            while statement.kind in CLAUSES:
                parent, position = self._position(statement)
                statement = self.draft.children(parent)[position - 1]
            self.draft.insert(New(self.needs.local_imports.pop(0)), *self._position(statement))

    def _node(self, statement: Statement) -> Node | None:
        """What stands for a statement of the source's head in the draft."""
        return self.draft.notes.get(("new", self.target, statement)) or self.pairing.counterpart(statement)

    def _position(self, node: Node) -> tuple[Node, int]:
        parent = self.draft.parent(node)
        assert parent
        return parent, self.draft.children(parent).index(node)

    def _remove(self, old: Statement, theirs: Statement) -> None:
        if self.draft.is_removed(theirs):
            return
        draft = self.draft
        left = [child for child in draft.children(theirs) if not draft.is_removed(child)]
        survives = any(inner in self.diff.alignment.forward for inner in old.walk())
        if not survives and any(child.kind not in INERT for child in left):
            raise DeclineError(f"the sibling has code of its own under `{theirs.brief}`")
        lead = theirs.source.between(theirs.lead_line, theirs.line - 1)
        gone = self._comments(self.diff.old.text) - self._comments(self.diff.new.text)
        kept = [line for line in lead.splitlines(keepends=True) if line.strip() not in gone]
        draft.remove(theirs, "".join(kept) if any(map(str.strip, kept)) or self._blank_survives(old) else "")
        if survives:
            parent, position = self._position(theirs)
            for child in reversed([child for child in draft.children(theirs) if child.kind != "pass"]):
                draft.insert(child, parent, position + 1)

    def _blank_survives(self, old: Statement) -> bool:
        """Whether the statement after it took over the blank line above it."""
        following = old.parent.children[old.position + 1 :][:1] if old.parent else []
        after = following and self.diff.alignment.forward.get(following[0])
        return bool(after and following[0].lead_line == following[0].line and after.lead_line < after.line)

    def _move(self, statement: Statement, node: Node) -> None:
        parent = statement.parent and self._node(statement.parent)
        if parent is None:
            raise DeclineError(f"the block that `{statement.brief}` moves to has no counterpart in the sibling")
        if self.draft.parent(node) is parent and self._is_in_order(statement, node, parent):
            return
        old_parent, start = self._position(node)
        block = self.draft.children(old_parent)
        run = [node]
        # The sibling's own clauses go along, and so do its own statements between two that move.
        following = next(filter(None, map(self._node, _after(statement))), None)
        between = block[start + 1 : block.index(following)] if following in block[start:] and following else []
        if all(map(self._is_their_own, between)):
            run += between
        for other in block[start + len(run) :]:
            if other.kind not in CLAUSES or not self._is_their_own(other):
                break
            run.append(other)
        position = self._place(statement, parent)
        if position is None:
            raise DeclineError(f"it is not clear where `{statement.brief}` goes in the sibling")
        for moving in run:
            self.draft.insert(moving, parent, position)
            position = self._position(moving)[1] + 1

    def _is_in_order(self, statement: Statement, node: Node, parent: Node) -> bool:
        before, after = (self._nearest(side(statement), parent) for side in (_before, _after))
        position = self._position(node)[1]
        return (not before or before[0] <= position) and (not after or position <= after[0])

    def _index(self, node: Node | None, parent: Node) -> int | None:
        """Of the statement in the block that is the node, or holds it."""
        while node and self.draft.parent(node) is not parent:
            node = self.draft.parent(node)
        return self.draft.children(parent).index(node) if node else None

    def _nearest(self, statements: Iterator[Statement], parent: Node) -> tuple[int, int] | None:
        """The position of the first that the sibling's block has, and how many were passed on the way."""
        settled = (statement for statement in statements if statement not in self._unplaced)
        found = ((self._index(self._node(s), parent), passed) for passed, s in enumerate(settled))
        return next(((at, passed) for at, passed in found if at is not None), None)

    def _is_their_own(self, node: Node) -> bool:
        paired = node in self.pairing.from_old.backward or node in self.pairing.from_new.backward
        return isinstance(node, Statement) and (not paired or self.draft.is_removed(node))

    def _add(self, statement: Statement, case: Case) -> None:
        site = case.edit.site if statement is case.edit.statement else statement
        holders = list(takewhile(lambda s: s.kind in TRANSPARENT and not self._node(s), site.ancestors()))
        parent = (outer := (holders[-1] if holders else site).parent) and self._node(outer)
        if parent is None or self.draft.is_removed(parent):
            raise DeclineError(f"the block around `{statement.brief}` has no counterpart in the sibling")
        variables = self.needs.bring(everything_in(statement))
        if statement.kind == "update":
            variables |= {name for name in map(self.pairing.translate, statement.assigned) if name.isidentifier()}
        if self.target.name == "__init__":  # here an attribute is as unset as a variable, until it is assigned
            variables |= set(map(self.pairing.translate, statement.words - statement.writes)) & self.target.bound
        position = self._place(site, parent, case)
        if position is None:
            raise DeclineError(f"it is not clear where `{statement.brief}` goes in the sibling")
        node = self._new(statement, parent, position)
        self.draft.insert(node, parent, position)
        self.draft.remember(("new", self.target, statement), node)
        block = self.draft.children(parent)
        while statement.kind not in CLAUSES and self.target.is_function and variables - self._bound_before(node):
            later = [i for i in range(position + 1, len(block)) if variables & _bound_in(block[i], self.draft)]
            if (
                not later
                or is_guard(statement) is False
                and any(n.kind in _EXITS for n in block[position : later[0] + 1])
            ):
                break
            self.draft.insert(node, parent, _after_clauses(block, later[0] + 1))
            block = self.draft.children(parent)
            position = block.index(node)
        self.introduce(node, variables - statement.writes if statement.kind in ("def", "for", "with") else variables)
        for name in statement.assigned:
            self.draft.remember(
                ("attribute", self.pairing.target_class, self.pairing.translate(name).removeprefix("self."))
                if name.startswith("self.")
                else ("global", name)
                if self.target.statement.kind == "module"
                else ("bound", self.target, name)
            )
        for inert in (
            child
            for child in statement.children
            if child.kind in ("doc", "declare") or child.kind == "pass" and len(statement.children) == 1
        ):
            self.draft.insert(self._new(inert, node, 0), node, len(self.draft.children(node)))

    def _new(self, statement: Statement, parent: Node, position: int) -> New:
        source, dialect = statement.source, self.needs.dialect
        start, end = statement.span
        rest = source.text[end : source.line_start(statement.end_line + 1) - 1]
        text = dialect.write((start, end + len(rest) * rest.lstrip().startswith("#")), [statement.node])
        known = self._comments(self.diff.old.text)
        lines = source.lines[statement.lead_line - 1 : statement.line - 1]
        lead = "".join(f"{dialect.prose(line.strip())}\n" for line in lines if line.strip() not in known)
        block = self.draft.children(parent)
        if position and block[position - 1].kind == "doc":
            lead = lead.lstrip("\n") if self.target.is_function else lead
        following = block[position] if position < len(block) else None
        after = next(_after(statement), None)
        is_tight = isinstance(following, Statement) and not _has_blank_above(following)
        spaced = is_tight and after and _has_blank_above(after) and self._node(after) is following
        new = New(text, statement, lead, "\n" * bool(spaced))
        new.binds = frozenset(map(self.pairing.translate, statement.writes))
        return new

    def _place(self, statement: Statement, parent: Node, case: Case | None = None) -> int | None:
        """The position in the sibling's block, from the statement's neighbours in the source."""
        block = self.draft.children(parent)
        start = next((i for i, node in enumerate(block) if node.kind not in ("doc",) or i), len(block))
        if len(block) == start:
            return start
        position = self._by_neighbours(statement, parent, block, case, start)
        if position is None or statement.kind in CLAUSES:
            return position
        position = _after_clauses(block, position)
        last = next((node for node in reversed(block[:position]) if not self.draft.is_removed(node)), None)
        replaces_exit = statement.kind in _EXITS or (case is None)
        exits = last and self.draft.notes.get(("kind", last), last.kind) in _EXITS
        return block.index(last) if last and exits and not replaces_exit else position

    def _by_neighbours(
        self, statement: Statement, parent: Node, block: list[Node], case: Case | None, start: int
    ) -> int | None:
        before, after = (self._nearest(side(statement), parent) for side in (_before, _after))
        follows_new = before and not before[1] and isinstance(block[before[0]], New)
        if case and statement.kind not in CLAUSES:
            inside = (s for clause in statement.clauses() for s in clause.walk() if s in self.diff.alignment.backward)
            wrapped = {self._index(self._node(s), parent) for s in inside}
            replaced = (c.theirs for c in self.cases if c.action is Action.REMOVE and c.edit.hunk is case.edit.hunk)
            spots = [block.index(theirs) for theirs in replaced if theirs and self.draft.parent(theirs) is parent]
            spots = [at for at in wrapped if at is not None] or ([] if follows_new else spots)
            if spots := [at for at in spots if (not before or at > before[0]) and (not after or at <= after[0])]:
                return min(spots)
            if case.is_at_entry and statement is case.edit.site and not before:
                return start
        if before and after and before[1] == after[1] == 0 and before[0] < after[0] and _leans_forward(statement):
            return after[0]
        if before and (not after or before[1] <= after[1] or after[0] <= before[0]):
            is_last = next(_after(statement), None) is None and before[1]
            return self._end(block, case) if is_last else before[0] + 1
        if next(_before(statement), None) is None and (not after or after[1] or (case and case.check == "guard")):
            return start
        if after:
            return after[0]
        if all(other.kind in _EXITS or other not in self.diff.alignment.backward for other in _after(statement)):
            return self._end(block, case)
        return start if case and case.check == "guard" else None

    def _end(self, block: list[Node], case: Case | None) -> int | None:
        inner = (s for node in block[:-1] if isinstance(node, Statement) for s in node.walk())
        nested = (s for node in block[-1:] if isinstance(node, Statement) for s in list(node.walk())[1:])
        may_be_skipped = any(statement.kind == "return" for statement in (*inner, *nested))
        return None if may_be_skipped and case and case.moves_guarded_flag else len(block)

    def _bound_before(self, node: Node) -> set[str]:
        """Also what a loop around it binds later on."""
        names = {parameter.name for parameter in self.target.parameters}
        names.update(self.draft.notes.get(("parameters", self.target), ()))
        while node is not self.target.statement:
            parent, position = self._position(node)
            block = self.draft.children(parent)
            for earlier in block if parent.kind in ("for", "while") or node.kind == "def" else block[:position]:
                names |= _bound_in(earlier, self.draft)
            names |= _binds(parent, self.draft) if parent is not self.target.statement else set()
            node = parent
        return names

    @staticmethod
    def _comments(text: str) -> set[str]:
        return {line for line in map(str.strip, text.split("\n")) if line.startswith("#")}


def _binds(node: Node, draft: Draft) -> frozenset[str]:
    return node.binds if isinstance(node, New) else node.writes | draft.notes.get(("binds", node), frozenset())


def _bound_in(node: Node, draft: Draft) -> set[str]:
    if draft.is_removed(node):
        return set()
    return {*_binds(node, draft), *(name for child in draft.children(node) for name in _bound_in(child, draft))}


def _before(statement: Statement) -> Iterator[Statement]:
    block = statement.parent.children if statement.parent else []
    return (block[i] for i in range(statement.position - 1, -1, -1) if block[i].kind not in INERT)


def _after(statement: Statement) -> Iterator[Statement]:
    block = statement.parent.children if statement.parent else []
    return (block[i] for i in range(statement.position + 1, len(block)) if block[i].kind not in INERT)


def _leans_forward(statement: Statement) -> bool:
    """Whether it belongs with the statement after it, when the sibling has others between the two neighbours."""
    if statement.kind in CLAUSES:
        return False
    before, after = next(_before(statement)), next(_after(statement))
    spaced = _has_blank_above(statement), _has_blank_above(after)
    if spaced[0] != spaced[1]:
        return spaced[0]
    own, above, below = ({word for s in t.walk() for word in s.words} for t in (statement, before, after))
    return len(own & below) > len(own & above)


def _after_clauses(block: list[Node], position: int) -> int:
    while position < len(block) and block[position].kind in CLAUSES:
        position += 1
    return position


def _has_blank_above(statement: Statement) -> bool:
    return statement.lead_line < statement.line and not statement.source.lines[statement.lead_line - 1].strip()
