"""A changed scope beside its counterpart in one sibling, and what the sibling did meanwhile."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from consistency.match.align import Alignment
from consistency.match.dialect import Dialect
from consistency.match.diff import Edit, ScopeDiff
from consistency.match.likeness import likeness
from consistency.match.member_diff import MemberDiff
from consistency.match.members import Aliases, Counterparts
from consistency.match.sequences import overlap
from consistency.match.vocabulary import learn
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.token_types import Token


class Siblings:
    """One direction of one pair: the changes of `source` are asked of `target`."""

    def __init__(self, source: MemberDiff, target: MemberDiff, aliases: Aliases = ()) -> None:
        self.source = source
        self.target = target
        self.aliases = aliases
        self.project = target.new.project
        self.counterparts = Counterparts(source.new, target.new, aliases)
        self.by_old_name = Counterparts(source.old, target.new, aliases)
        self._pairings: dict[tuple[ScopeDiff, Scope], Pairing] = {}
        self._attribute_renames: dict[Scope, dict[str, Token]] = {}

    @cached_property
    def resemblance(self) -> float:
        """The share of lines that the two members had in common."""
        ours, theirs = (side.old.lines for side in (self.source, self.target))
        return overlap(ours, theirs)

    def counterpart(self, diff: ScopeDiff) -> Scope | None:
        found = self.counterparts.of(diff.new)
        return found or (self.by_old_name.of(diff.old) if diff.old.symbol != diff.new.symbol else None)

    def pairing(self, diff: ScopeDiff, target: Scope) -> "Pairing":
        if (diff, target) not in self._pairings:
            self._pairings[diff, target] = Pairing(self, diff, target)
        return self._pairings[diff, target]

    def class_mentions(self, cls: Scope | None, name: str) -> bool:
        """Whether the sibling's class or one of its bases knows an attribute."""
        if cls is None or cls.has_attribute(name):
            return cls is not None
        return any(base.has_attribute(name) for base in self.project.lineage(cls))

    def attribute_renames(self, ours: Scope, theirs: Scope) -> dict[str, Token]:
        """What the constructors teach: `self.rows = rows` beside `self.batch = batch`."""
        if ours not in self._attribute_renames:
            self._attribute_renames[ours] = {}
            left, right = (self.project.method(cls, "__init__") for cls in (ours, theirs))
            if left and right:

                def is_rename(a: Token, b: Token) -> bool:
                    if a.is_variable:
                        return a not in right.bound and b not in left.bound
                    return not theirs.has_attribute(a.name) and not ours.has_attribute(b.name)

                learned = learn(alignment := Alignment(left, right, {}), is_rename)
                if learned:
                    learned |= learn(Alignment(left, right, learned, alignment.settled()), is_rename)
                own = (word for word in left.words & learned.keys() if word.is_own_attribute)
                self._attribute_renames[ours] = {word: learned[word] for word in own}
        return self._attribute_renames[ours]


class Pairing:
    """`at_base` aligns the two at the base. `from_old` and `from_new` align the source with the sibling at the head."""

    def __init__(self, siblings: Siblings, diff: ScopeDiff, target: Scope) -> None:
        self.siblings = siblings
        self.diff = diff
        self.target = target
        # The sibling's own class, even if it inherits the method.
        self.target_class = (diff.new.owner and siblings.counterparts.of(diff.new.owner)) or target.owner
        self.their_diff = siblings.target.of(target)
        self.dialect = dialect = Dialect(siblings, diff, target, self.target_class)
        self.from_old = self._aligned_from_old()
        if learned := learn(self.from_old, dialect.is_rename) | self._swapped_names():
            dialect.renames = learned | dialect.renames
            self.from_old = self._aligned_from_old()
        for old, new in diff.alignment.renames.items():  # a local that the change renamed keeps the sibling's name
            theirs = next((name for name in target.bound if name == dialect.renames.get(old, old)), None)
            if theirs and new not in target.bound:
                dialect.renames = dialect.renames | {new: theirs}
        self.from_new = self._aligned_from_new() if diff.old is not diff.new or diff.edits else self.from_old
        if diff.edits and (learned := learn(self.from_new, dialect.is_new_local)):
            dialect.renames = dialect.renames | learned
            self.from_new = self._aligned_from_new()

    @property
    def renames(self) -> dict[str, Token]:
        return self.dialect.renames

    def translate(self, token: Token) -> Token:
        return self.dialect.translate(token)

    def names(self, words: Iterable[Token]) -> set[str]:
        """In the sibling's vocabulary and without roles, so `self.limit`, `limit=` and `"limit"` are one."""
        return {self.translate(word).name for word in words}

    def counterpart(self, statement: Statement) -> Statement | None:
        """The sibling's version of a statement at the head."""
        old = self.diff.alignment.backward.get(statement)
        if old in self.from_old.forward:
            return self.from_old.forward[old]
        found = self.from_new.forward.get(statement)
        claimed_by = self.from_old.backward.get(found) if found else None
        if claimed_by and claimed_by is not old and self.from_old.is_exact(claimed_by):
            return None
        return found

    @cached_property
    def likeness(self) -> float:
        """At the base."""
        return likeness(self.at_base, self.dialect)

    @cached_property
    def likeness_now(self) -> float:
        return likeness(self.from_new, self.dialect)

    @property
    def their_edits(self) -> list[Edit]:
        return self.their_diff.edits if self.their_diff else []

    @cached_property
    def their_new_statements(self) -> frozenset[Statement]:
        if self.siblings.target.earlier(self.target) is None:
            return frozenset(self.target.statements)
        return frozenset(statement for edit in self.their_edits for statement in edit.news)

    @cached_property
    def their_keys(self) -> Counter[str]:
        return Counter(statement.key for statement in (*self.target.decorators, *self.target.statements))

    @cached_property
    def our_keys(self) -> Counter[str]:
        """At the head, in the sibling's vocabulary."""
        return Counter(map(self.from_new.key, (*self.diff.new.decorators, *self.diff.new.statements)))

    def _aligned_from_old(self) -> Alignment:
        """Through the sibling's own diff, so that a line which it just got is not taken for an equal older one."""
        old, renames, theirs = self.diff.old, self.dialect.renames, self.their_diff
        if theirs is None:
            self.at_base = Alignment(old, self.target, renames)
            return self.at_base
        earlier_names = {new: name for name in theirs.old.bound if (new := theirs.alignment.renames.get(name))}
        self.at_base = Alignment(old, theirs.old, {a: earlier_names.get(b, b) for a, b in renames.items()})
        kept = theirs.alignment.settled()
        known = {ours: kept[was] for ours, was in self.at_base.settled().items() if was in kept}
        return Alignment(old, self.target, renames, known)

    def _aligned_from_new(self) -> Alignment:
        unchanged, shared = self.diff.alignment.settled(), self.from_old.settled()
        known = {new: shared[old] for old, new in unchanged.items() if old in shared}
        hopeless = {new for old, new in unchanged.items() if old not in self.from_old.forward}
        return Alignment(self.diff.new, self.target, self.renames, known, hopeless if self.diff.edits else ())

    def _swapped_names(self) -> dict[str, Token]:
        """`x` and `y` beside `y` and `x`: a dialect maps bindings, not spellings."""
        swaps = learn(self.from_old, self.dialect.is_swap)
        swaps = {ours: theirs for ours, theirs in swaps.items() if swaps.get(theirs) == ours}
        if not swaps or any(parameter.name in swaps for parameter in self.diff.old.parameters):
            return {}
        trial = Alignment(self.diff.old, self.target, self.dialect.renames | swaps)
        return swaps if all(trial.is_exact(s) for s in trial.left.statements if not s.words.isdisjoint(swaps)) else {}
