"""Adds, removes and re-nests the statements of a sibling's function."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile

from consistency.match.case import Case
from consistency.match.diff import Action
from consistency.outline.guards import is_guard
from consistency.outline.statements import CLAUSES, EXITS, INERT, TRANSPARENT, Statement
from consistency.port.flags import first_use_in_constructor
from consistency.port.needs import Needs
from consistency.port.nodes import New, Node, has_blank_above
from consistency.port.placement import Placement, later
from consistency.port.reads import everything_in
from consistency.port.text import DeclineError
from consistency.port.variables import Variables


class Blocks:
    """The edits of one change to one function."""

    def __init__(self, cases: list[Case], needs: Needs) -> None:
        self.cases = cases
        self.needs = needs
        self.draft = needs.draft
        self.pairing = cases[0].pairing
        self.diff = self.pairing.diff
        self.target = self.pairing.target
        self.placement = Placement(cases, self.draft)
        self.variables = Variables(self.draft, self.target)
        self._node = self.placement.node
        self._carried: set[Node] = set()  # the sibling's own statements that moved with their neighbours

    def remove(self) -> None:
        for case in self.cases:
            if case.action is Action.REMOVE and not case.edit.in_signature:
                for old in reversed(case.edit.olds):
                    if (theirs := self.pairing.from_old.forward.get(old)) and not self.draft.is_removed(theirs):
                        self._remove(old, theirs)

    def arrange(self) -> None:
        """In source order, so that each statement finds the one before it in place."""
        added = {s: case for case in self.cases if case.action is Action.ADD for s in case.edit.news}
        added = {s: case for s, case in added.items() if (self.target, s) not in self.draft.ledger.placed}
        moved = self._moved(added)
        self.placement.unsettled = set(moved)
        for statement in sorted({*added, *moved}, key=lambda s: s.span[0]):
            self.placement.unsettled.discard(statement)
            if statement in added and not added[statement].edit.in_signature:
                self._add(statement, added[statement])
            elif statement in moved and (node := self._node(statement)):
                self._move(statement, node)
        for statement in added:
            if statement.block and (node := self._node(statement)) and not self.draft.children(node):
                raise DeclineError(f"what `{statement.brief}` encloses has no counterpart in the sibling")

    def introduce(self, statement: Node, variables: Iterable[str]) -> None:
        """Checks that the variables are set before the statement, and puts local imports in front of it."""
        if self.target.is_function and (unset := self.variables.unset_before(statement, variables)):
            raise DeclineError(f"`{unset[0]}` is not set before that place in the sibling")
        while self.needs.local_imports:
            while statement.kind in CLAUSES:
                parent, position = self.draft.position(statement)
                statement = self.draft.children(parent)[position - 1]
            self.draft.insert(New(self.needs.local_imports.pop(0)), *self.draft.position(statement))

    def _moved(self, added: dict[Statement, Case]) -> set[Statement]:
        moved = {case.edit.news[0] for case in self.cases if case.action is Action.NEST and not case.edit.in_signature}
        moved.update(child for statement in added for child in statement.children if child not in added)
        for case in self.cases:
            if case.action is Action.REMOVE:
                survivors = (self.diff.alignment.forward.get(child) for old in case.edit.olds for child in old.children)
                moved.update(filter(None, survivors))
            # A move is no edit on its own, but the edits beside it may rely on the new order.
            moved.update(filter(self._changed_places, self.diff.reordered.get(case.edit.hunk, ())))
        return moved

    def _changed_places(self, statement: Statement) -> bool:
        """With a statement of its own block. The alignment also counts what a move elsewhere displaced."""
        backward = self.diff.alignment.backward
        old, block = backward[statement], statement.parent.children if statement.parent else []
        if statement.parent is None or backward.get(statement.parent) is not old.parent:
            return True
        others = ((other, backward[other]) for other in block if other in backward)
        return any(
            before.parent is old.parent and (other.position < statement.position) != (before.position < old.position)
            for other, before in others
        )

    def _remove(self, old: Statement, theirs: Statement) -> None:
        draft = self.draft
        left = [child for child in draft.children(theirs) if not draft.is_removed(child)]
        survives = any(inner in self.diff.alignment.forward for inner in old.walk())
        if not survives and any(child.kind not in INERT for child in left):
            raise DeclineError(f"the sibling has code of its own under `{theirs.brief}`")
        self._take_out(theirs, self._blank_survives(old))
        if survives:
            parent, position = draft.position(theirs)
            for child in reversed([child for child in draft.children(theirs) if child.kind != "pass"]):
                draft.insert(child, parent, position + 1)

    def _take_out(self, theirs: Statement, keep_blank: bool) -> None:
        """Of the comments above it, those go that the source dropped too."""
        before, after = _comments(self.diff.old.text), _comments(self.diff.new.text)
        lines = theirs.source.between(theirs.lead_line, theirs.line - 1).splitlines(keepends=True)
        kept = [line for line in lines if line.strip() not in before or line.strip() in after]
        self.draft.remove(theirs, "".join(kept) if any(map(str.strip, kept)) or keep_blank else "")

    def _blank_survives(self, old: Statement) -> bool:
        """Whether the statement after it took over the blank line above it."""
        following = old.parent.children[old.position + 1 : old.position + 2] if old.parent else []
        after = following and self.diff.alignment.forward.get(following[0])
        return bool(after and following[0].lead_line == following[0].line and after.lead_line < after.line)

    def _move(self, statement: Statement, node: Node) -> None:
        parent = statement.parent and self._node(statement.parent)
        if parent is None or node in self.draft.ancestry(parent):
            raise DeclineError(f"the block that `{statement.brief}` moves to has no counterpart in the sibling")
        if self.draft.parent(node) is parent and self.placement.is_in_order(statement, node, parent):
            return
        run = self._moving_with(statement, node)
        position = self._place(statement, parent)
        for moving in run:
            self.draft.insert(moving, parent, position)
            position = self.draft.position(moving)[1] + 1
        self._carried.update(run[1:])

    def _moving_with(self, statement: Statement, node: Node) -> list[Node]:
        """Its clauses go along, and so do the sibling's own statements between two that move."""
        parent, start = self.draft.position(node)
        block, is_own = self.draft.children(parent), self.placement.is_their_own
        following = next(filter(None, map(self._node, later(statement))), None)
        stop = self.draft.position(following)[1] if following and self.draft.parent(following) is parent else 0
        if stop <= start or not all(map(is_own, block[start + 1 : stop])):
            stop = start + 1
        shared = set(map(self._node, statement.clauses()[1:])) if statement.kind not in CLAUSES else set()
        while stop < len(block) and block[stop].kind in CLAUSES and (is_own(block[stop]) or block[stop] in shared):
            stop += 1
        return list(block[start:stop])

    def _place(self, statement: Statement, parent: Node, case: Case | None = None) -> int:
        position = self.placement.place(statement, parent, case)
        if position is None:
            raise DeclineError(f"it is not clear where `{statement.brief}` goes in the sibling")
        block = self.draft.children(parent)
        while case is None and position < len(block) and block[position] in self._carried:
            if statement.kind in CLAUSES and block[position].kind in CLAUSES:
                break
            position += 1
        return position

    def _add(self, statement: Statement, case: Case) -> None:
        site = case.edit.site if statement is case.edit.statement else statement
        holders = list(takewhile(lambda s: s.kind in TRANSPARENT and not self._node(s), site.ancestors()))
        parent = (outer := (holders[-1] if holders else site).parent) and self._node(outer)
        parent = self.placement.branch_for(site) or parent
        if parent is None or self.draft.is_removed(parent):
            raise DeclineError(f"the block around `{statement.brief}` has no counterpart in the sibling")
        variables = self._variables_read(statement)
        if not case.wrapped:
            parent = self.placement.innermost_block(site, parent)
        position = self._place(site, parent, case)
        if case.moves_guarded_flag and self.target.name == "__init__":
            position = first_use_in_constructor(case, self.draft.children(parent)[:position], self.placement)
        is_late = self.pairing.from_old.out_of_order or self.placement.is_past_its_follower(site, parent, position)
        if is_guard(statement) and is_late:
            first = self.placement.first_protected(site, parent, position)
            position = position if first is None else first
        node = self._new(statement, parent, position)
        self.draft.insert(node, parent, position)
        self._record(statement, node)
        if statement.kind not in CLAUSES and self.target.is_function:
            self._move_below_its_values(site, node, variables)
        self.introduce(node, variables - statement.writes if statement.kind in ("def", "for", "with") else variables)
        for child in statement.children:
            if child.kind in ("doc", "declare") or (child.kind == "pass" and len(statement.children) == 1):
                self.draft.insert(self._new(child, node, 0), node, len(self.draft.children(node)))
        self._drop_placeholder(site, parent)

    def _variables_read(self, statement: Statement) -> set[str]:
        translate = self.pairing.translate
        variables = self.needs.bring(everything_in(statement))
        if statement.kind == "update":
            variables |= {name for name in map(translate, statement.assigned) if name.is_variable}
            variables -= self.needs.declared_global
        if self.target.name == "__init__":  # here an attribute is as unset as a variable, until it is assigned
            variables |= set(map(translate, statement.words - statement.writes)) & self.target.bound
        return variables

    def _record(self, statement: Statement, node: New) -> None:
        ledger, translate = self.draft.ledger, self.pairing.translate
        ledger.placed[self.target, statement] = node
        self.variables.bind(node, map(translate, statement.writes))
        for name in statement.assigned:
            if name.is_own_attribute and not statement.reads(name):
                ledger.attributes.add((self.pairing.target_class, translate(name).name))
            elif self.target.statement.kind == "module":
                ledger.globals.add(name)

    def _move_below_its_values(self, statement: Statement, node: New, variables: set[str]) -> None:
        while unset := self.variables.unset_before(node, variables):
            parent, position = self.draft.position(node)
            block, binding = self.draft.children(parent), self.variables.next_binding(node, unset)
            if binding is None or any(other.kind in EXITS for other in block[position + 1 : binding + 1]):
                return
            below = self.placement.after_clauses(block, binding + 1)
            first = self.placement.first_protected(statement, parent, below) if is_guard(statement) else None
            if first is not None and isinstance(work := block[first], Statement):
                raise DeclineError(f"it would come after `{work.brief}`, which it protects in the source")
            self.draft.insert(node, parent, below)

    def _drop_placeholder(self, statement: Statement, parent: Node) -> None:
        """A `pass` goes when it goes in the source."""
        own = parent.children if isinstance(parent, Statement) else []
        is_empty = len(own) == 1 and own[0].kind == "pass" and not self.draft.is_removed(own[0])
        if is_empty and statement.parent and all(child.kind != "pass" for child in statement.parent.children):
            self._take_out(own[0], keep_blank=False)

    def _new(self, statement: Statement, parent: Node, position: int) -> New:
        source, writer = statement.source, self.needs.writer
        start, end = statement.span
        rest = source.text[end : source.line_start(statement.end_line + 1) - 1]
        text = writer.write((start, end + len(rest) * rest.lstrip().startswith("#")), [statement.node])
        known = _comments(self.diff.old.text)
        lines = source.lines[statement.lead_line - 1 : statement.line - 1]
        lead = "".join(f"{writer.prose(line.strip())}\n" for line in lines if line.strip() not in known)
        block = self.draft.children(parent)
        if position and block[position - 1].kind == "doc" and self.target.is_function:
            lead = lead.lstrip("\n")
        following = block[position] if position < len(block) else None
        after = next(later(statement), None)
        is_tight = isinstance(following, Statement) and not has_blank_above(following)
        spaced = is_tight and after and has_blank_above(after) and self._node(after) is following
        return New(text, statement, lead, "\n" * bool(spaced))


@lru_cache(maxsize=4)
def _comments(text: str) -> frozenset[str]:
    return frozenset(line for line in map(str.strip, text.split("\n")) if line.startswith("#"))
