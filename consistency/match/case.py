"""One edit put to one sibling: the facts that the evidence is drawn from."""

import ast
import builtins
import sys
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from consistency.findings import Verdict
from consistency.match.align import is_generic
from consistency.match.changes import Change, Name, meanings
from consistency.match.diff import Action, Edit
from consistency.match.pairing import Pairing
from consistency.match.parts import Merger, Part
from consistency.outline.guards import flag_written, is_guard, is_log
from consistency.outline.module import Scope
from consistency.outline.statements import INERT, TRANSPARENT, Statement
from consistency.outline.tokens import bare, dotted, is_variable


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
        telling = [statement for statement in self.edit.olds if statement.words]
        if 2 * sum(statement in self.pairing.from_old.forward for statement in telling) <= len(telling) > 1:
            return False  # the same header over another block
        if self.action is Action.NEST or self.edit.in_signature or not self.pairing.their_edits:
            return True
        key = self.pairing.from_old.key(old)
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
    def fresh_names(self) -> set[str]:
        """What the edit brings that its function did not have; failing that, all that it brings."""
        gained = frozenset(word for word in self.edit.gained_words if word[0] != "#") or self.edit.gained_words
        return self.pairing.names((gained - self.edit.diff.old.words) or gained)

    @cached_property
    def reads(self) -> set[Name]:
        return {name for word in self.edit.gained_words for name in meanings(word, self.edit)}

    @cached_property
    def moves_guarded_flag(self) -> bool:
        return any(statement.writes & self.change.guarded_flags for statement in self.edit.news)

    @cached_property
    def lacking(self) -> list[str]:
        """What the new code reads that the source had before and the sibling does not have."""
        own = frozenset().union(*(statement.writes for statement in self.edit.news))
        own -= {
            name
            for s in self.edit.news
            for name in s.assigned
            if name in self.edit.diff.old.bound and self._is_read_first(name)
        }
        if self.target.name != "__init__":  # elsewhere, a write moves a flag that must exist already
            own -= {flag for statement in self.edit.news if (flag := flag_written(statement))}
        needed = self.edit.gained_words - own
        if self.check == "guard":  # what it tests decides; its error and its logging can be brought along
            needed &= frozenset().union(*(s.words for s in self.edit.news if s.kind != "raise" and not is_log(s)))
        words = [word for word in sorted(needed) if self._lacks(word)]
        return [*words, *sorted({*self._settings_lacking(), *self._lacking_in_new_methods()})]

    def _lacking_in_new_methods(self) -> Iterator[str]:
        """A helper that comes with the edit is as foreign as what it reads."""
        old, new = self.edit.diff.old.owner, self.edit.diff.new.owner
        if old and new:
            for name in new.members.keys() - old.members.keys():
                if f"self.{name}" in self.edit.gained_words:
                    outside = new.members[name].words - new.members[name].bound - self.edit.diff.new.bound
                    yield from filter(self._lacks, outside)

    def _is_read_first(self, name: str) -> bool:
        first = next(s for s in self.edit.news if name in s.words or name in s.writes)
        return first.kind == "update" or first.tokens.count(name) > (name in first.writes)

    def _lacks(self, word: str) -> bool:
        diff, pairing, theirs = self.edit.diff, self.pairing, self.pairing.translate(word)
        if not self.change.introduced.isdisjoint(meanings(word, self.edit)):
            return False
        if word.startswith("self.") and diff.old.owner:
            older = diff.old.owner.has_attribute(bare(word))
            return older and not pairing.siblings.class_mentions(pairing.target_class, bare(theirs))
        if not is_variable(word) or theirs in self.target.bound or theirs in self.target.module.top.bound:
            return False
        if word in self.edit.holder.imports:
            return False
        if word in diff.new.bound and diff.new.is_function:
            return True
        imported = diff.new.module.top.imports.get(word)
        if imported and not imported.level and imported.module.partition(".")[0] in sys.stdlib_module_names:
            return False
        older = word in diff.old.module.top.bound and not hasattr(builtins, word)
        return older and not pairing.siblings.target.new.mentions(theirs)

    def _settings_lacking(self) -> Iterator[str]:
        """Keys and fields of other objects, such as a section of the configuration."""
        gained, known_before = self.edit.gained_words, self.edit.diff.old.module.top.identifiers
        for statement in self.edit.news:
            called = {node.func for node in statement.nodes if isinstance(node, ast.Call)}
            for node in statement.nodes:
                word = field_read(node) if node not in called else None
                if word in gained and word and (name := bare(word)) in known_before:
                    if (
                        isinstance(node, ast.Attribute)
                        and _last_step(node) not in self.edit.diff.old.module.source.text
                    ):
                        continue  # an old name, but a new field of this object
                    is_ours = (None, name) in self.change.introduced or self._is_imported(node)
                    if not is_ours and not self.pairing.siblings.target.new.mentions(
                        bare(self.pairing.translate(word))
                    ):
                        yield name

    def _is_imported(self, node: ast.AST) -> bool:
        """Or is a field of something that the change itself makes."""
        root = dotted(node).partition(".")[0]
        return root in self.edit.diff.new.module.top.imports or (self.edit.diff.new, root) in self.change.introduced

    @cached_property
    def block(self) -> Statement | None:
        """The nearest branch, loop or function around the new statement that was there before."""
        backward = self.edit.diff.alignment.backward
        return next((s for s in self.edit.site.ancestors() if s in backward and s.kind not in TRANSPARENT), None)

    def neighbours(self) -> tuple[Statement | None, Statement | None]:
        """The nearest statements of its block, before and after, that were there before."""
        site, backward = self.edit.site, self.edit.diff.alignment.backward
        block = site.parent.children if site.parent and not self.edit.in_signature else []
        sides = (range(site.position - 1, -1, -1), range(site.position + 1, len(block)))
        before, after = (next((block[i] for i in side if block[i] in backward), None) for side in sides)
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
        return [
            child
            for s in self.edit.news
            if s in added
            for child in s.children
            if child not in added and child.kind not in INERT
        ]

    @cached_property
    def replaced(self) -> list[Statement]:
        """What the change removed at the very place where it adds this."""
        edit = self.edit
        hunk = edit.diff.hunks.get(edit.hunk, ()) if self.action is Action.ADD else ()
        removed = (other.olds[0] for other in hunk if other.action is Action.REMOVE)
        return [
            old for old in removed if old.parent and edit.diff.alignment.forward.get(old.parent) is edit.site.parent
        ]

    @cached_property
    def is_at_entry(self) -> bool:
        """Nothing but other guards, logging and new statements runs before it."""
        site, diff = self.edit.site, self.edit.diff
        if site.kind == "decorator":
            return True
        if site.parent is not diff.new.statement or not diff.new.is_function or site.kind == "parameter":
            return False
        earlier = (s for s in site.parent.children[: site.position] if s.kind not in INERT)
        return all(s not in diff.alignment.backward or is_guard(s) or is_log(s) for s in earlier)


class Judgement(NamedTuple):
    edit: Edit
    check: str
    verdict: Verdict
    evidence: str  # its name
    sentence: str
    target: Scope  # where it is lacking
    case: Case | None = None  # None if the sibling has no such function

    def revised(self, verdict: Verdict, evidence: str, sentence: str) -> "Judgement":
        return self._replace(verdict=verdict, evidence=evidence, sentence=sentence)


def _last_step(node: ast.Attribute) -> str:
    return f"{dotted(node.value).rpartition('.')[2].rstrip('()[]')}.{node.attr}"


def field_read(node: ast.AST) -> str | None:
    match node:
        case ast.Subscript(slice=ast.Constant(value=str(key)), ctx=ast.Load()):
            return f"'{key}"
        case ast.Call(func=ast.Attribute(attr="get"), args=[ast.Constant(value=str(key)), *_]):
            return f"'{key}"
        case ast.Compare(left=ast.Constant(value=str(key)), ops=[ast.In() | ast.NotIn()]):
            return f"'{key}"
        case ast.Attribute(ctx=ast.Load()):
            return f".{node.attr}"
    return None
