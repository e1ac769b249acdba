"""One edit put to one sibling, and the answer."""

from functools import cached_property
from typing import NamedTuple

from consistency.findings import Verdict
from consistency.match.align import is_generic
from consistency.match.changes import Change
from consistency.match.diff import Action, Edit
from consistency.match.pairing import Pairing
from consistency.match.parts import Merger, Part
from consistency.outline.guards import is_guard, is_log
from consistency.outline.module import Scope
from consistency.outline.statements import INERT, TRANSPARENT, Statement


class Case:
    def __init__(self, edit: Edit, check: str, change: Change, pairing: Pairing) -> None:
        self.edit = edit
        self.check = check
        self.change = change
        self.pairing = pairing
        self.target = pairing.target
        self.action = edit.action

    @cached_property
    def theirs(self) -> Statement | None:
        """The sibling's version of the statement that was edited, or something like the one that was added."""
        if self.edit.olds and self.edit.olds[0] in self.pairing.from_old.forward:
            return self.pairing.from_old.forward[self.edit.olds[0]]
        return self.pairing.counterpart(self.edit.news[0]) if self.edit.news else None

    @cached_property
    def still_stands(self) -> bool:
        """The sibling has the old statement, more often than the source now does."""
        if not self.edit.olds or not self.pairing.from_old.is_exact(old := self.edit.olds[0]):
            return False
        distinct = [statement for statement in self.edit.olds if statement.words]
        if 2 * sum(statement in self.pairing.from_old.forward for statement in distinct) <= len(distinct) > 1:
            return False  # the same header over another block
        if self.action is Action.NEST or self.edit.in_signature or not self.pairing.their_edits:
            return True
        key = self.pairing.from_old.key(old)
        if self.action is Action.CHANGE:
            ours, theirs = (
                sum([s.key for s in (*edit.olds, *edit.news)] == keys for edit in edits)
                for edits, keys in (
                    (self.edit.diff.edits, [old.key, self.edit.statement.key]),
                    (self.pairing.their_edits, [key, self.pairing.from_new.key(self.edit.statement)]),
                )
            )
            if theirs >= ours:
                return False  # it made this very edit, and what stands is another copy
        ambiguous = is_generic(old) or any(s.key == key for edit in self.pairing.their_edits for s in edit.olds)
        return not ambiguous or self.pairing.their_keys[key] > self.pairing.our_keys[key]

    @cached_property
    def parts(self) -> list[Part]:
        """For a changed statement, how each changed part stands in the sibling's version."""
        if self.action is not Action.CHANGE or self.theirs is None or self.edit.statement.kind in ("name", "parameter"):
            return []
        renames = self.pairing.renames
        old_names = renames | {a: renames.get(b, b) for a, b in self.edit.diff.alignment.renames.items()}
        return Merger(old_names, renames).statement(self.edit.olds[0], self.edit.news[0], self.theirs)

    @cached_property
    def moves_guarded_flag(self) -> bool:
        return any(statement.writes & self.change.guarded_flags for statement in self.edit.news)

    @cached_property
    def block(self) -> Statement | None:
        """The nearest branch, loop or function around the new statement that was there before."""
        backward = self.edit.diff.alignment.backward
        return next((s for s in self.edit.site.ancestors() if s in backward and s.kind not in TRANSPARENT), None)

    def neighbours(self) -> tuple[Statement | None, Statement | None]:
        """The nearest statements of its block, before and after, that were there before."""
        site, backward = self.edit.site, self.edit.diff.alignment.backward
        sides = reversed(site.before()), site.after()
        before, after = (next((s for s in side if s in backward), None) for side in sides)
        return before, after

    def shared(self, statement: Statement) -> Statement | None:
        """The counterpart of a neighbour: of its first clause, or of what a `with` or `try` holds."""
        opening = statement.clauses()[0]
        inside = opening.children if opening.kind in TRANSPARENT else []
        return next(filter(None, map(self.pairing.counterpart, (statement, opening, *inside))), None)

    @cached_property
    def wrapped(self) -> list[Statement]:
        """What the new block holds that was there before."""
        added = set(self.edit.news) if self.action is Action.ADD else set()
        inside = (child for statement in self.edit.news if added for child in statement.children)
        return [child for child in inside if child not in added and child.kind not in INERT]

    @cached_property
    def is_at_entry(self) -> bool:
        """Nothing but other guards, logging and new statements runs before it."""
        site, diff = self.edit.site, self.edit.diff
        if site.kind == "decorator":
            return True
        if site.parent is not diff.new.statement or not diff.new.is_function or site.kind == "parameter":
            return False
        earlier = (s for s in site.before() if s.kind not in INERT)
        return all(s not in diff.alignment.backward or is_guard(s) or is_log(s) for s in earlier)


class Judgement(NamedTuple):
    edit: Edit
    check: str
    verdict: Verdict
    sentence: str
    target: Scope  # where it is lacking
    case: Case | None = None  # None if the sibling has no such function
    version: Statement | None = None  # the sibling's, in a conflict
    is_near_miss: bool = False  # that version is ours, but for its place, an `await` or a value
    is_unmatched: bool = False  # the sibling has no counterpart to compare with

    def revised(self, verdict: Verdict, sentence: str) -> "Judgement":
        return self._replace(verdict=verdict, sentence=sentence)
