"""A changed scope beside its counterpart in one sibling: their vocabulary, and what the sibling did meanwhile."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from consistency.match.align import Alignment
from consistency.match.diff import Edit, ScopeDiff
from consistency.match.member_diff import MemberDiff
from consistency.match.members import Aliases, Counterparts
from consistency.match.sequences import overlap
from consistency.match.vocabulary import learn, name_parts, plain_name
from consistency.outline.guards import is_guard
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.token_types import Variable
from consistency.outline.tokens import bare, dotted, is_name, is_variable

HELPER_DEPTH = 2
MANY_WORDS = 40
STEM = 4  # letters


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
        self._attribute_renames: dict[Scope, dict[str, str]] = {}

    @cached_property
    def resemblance(self) -> float:
        ours, theirs = (set(side.old.module.source.lines) for side in (self.source, self.target))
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

    def attribute_renames(self, ours: Scope, theirs: Scope) -> dict[str, str]:
        """What the constructors teach: `self.rows = rows` beside `self.batch = batch`."""
        if ours not in self._attribute_renames:
            self._attribute_renames[ours] = {}
            left, right = (self.project.method(cls, "__init__") for cls in (ours, theirs))
            if left and right:

                def is_rename(a: str, b: str) -> bool:
                    if is_variable(a):
                        return a not in right.bound and b not in left.bound
                    return not theirs.has_attribute(bare(a)) and not ours.has_attribute(bare(b))

                learned = learn(alignment := Alignment(left, right, {}), is_rename)
                if learned:
                    learned |= learn(Alignment(left, right, learned, alignment.settled()), is_rename)
                self._attribute_renames[ours] = {a: b for a, b in learned.items() if a.startswith("self.")}
        return self._attribute_renames[ours]


class Pairing:
    def __init__(self, siblings: Siblings, diff: ScopeDiff, target: Scope) -> None:
        self.siblings = siblings
        self.diff = diff
        self.target = target
        # The sibling's own class, even if it inherits the method.
        self.target_class = (diff.new.owner and siblings.counterparts.of(diff.new.owner)) or target.owner
        self.renames = dict(self._evident_renames())
        self.from_old = Alignment(diff.old, target, self.renames)
        if learned := learn(self.from_old, self._is_rename):
            self.renames = learned | self.renames
            self.from_old = Alignment(diff.old, target, self.renames, self.from_old.settled())
        for old, new in diff.alignment.renames.items():  # a local that the change renamed keeps the sibling's name
            if (theirs := self.renames.get(old, old)) in target.bound and new not in target.bound:
                self.renames = self.renames | {new: theirs}

    @cached_property
    def from_new(self) -> Alignment:
        unchanged, shared = self.diff.alignment.settled(), self.from_old.settled()
        known = {new: shared[old] for old, new in unchanged.items() if old in shared}
        hopeless = {new for old, new in unchanged.items() if old not in self.from_old.forward}
        return Alignment(self.diff.new, self.target, self.renames, known, hopeless if self.diff.edits else ())

    def translate(self, token: str) -> str:
        return self.renames.get(token, token)

    def names(self, words: Iterable[str]) -> set[str]:
        """In the sibling's vocabulary and without roles, so `self.limit`, `limit=` and `"limit"` are one."""
        return {bare(self.translate(word)) for word in words}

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

    def answers_another(self, theirs: Statement, ours: Statement) -> bool:
        """Whether the sibling's statement is the exact copy of one of the source's, other than `ours`."""
        partner = self.from_new.backward.get(theirs)
        return bool(partner and partner is not ours and self.from_new.is_exact(partner))

    @cached_property
    def likeness(self) -> float:
        """The share of statements that the two had in common, from 0 to 1."""
        ours = self.diff.old.statements
        paired = sum(1 if self.from_old.is_exact(s) else 0.5 for s in ours if s in self.from_old.forward)
        return 2 * paired / (len(ours) + len(self.target.statements)) if ours or self.target.statements else 1.0

    @cached_property
    def helpers(self) -> list[Scope]:
        """What the sibling's function calls in the repository, nearest first."""
        found: dict[Scope, None] = {}
        layer = [self.target]
        for _ in range(HELPER_DEPTH):
            layer = [helper for scope in layer for helper in self._called_by(scope) if helper not in found]
            found |= dict.fromkeys(layer)
        return [helper for helper in found if helper is not self.target]

    @cached_property
    def their_edits(self) -> list[Edit]:
        diff = self.siblings.target.of(self.target)
        return diff.edits if diff else []

    @cached_property
    def their_new_statements(self) -> frozenset[Statement]:
        if self.siblings.target.earlier(self.target) is None:
            return frozenset(self.target.statements)
        return frozenset(statement for edit in self.their_edits for statement in edit.news)

    @cached_property
    def their_gains(self) -> frozenset[str]:
        """The names that the sibling's function, or a helper of it, got in this change."""
        theirs = self.siblings.target
        gains: set[str] = set()
        for scope in (self.target, *(self.helpers if theirs.edits or self.their_edits else ())):
            if theirs.earlier(scope) is None:
                gains |= scope.words
            elif diff := theirs.of(scope):
                gains.update(*(edit.gained_words for edit in diff.edits))
        for edit in theirs.edits if theirs.new.companion_paths else ():
            if edit.holder.module is not theirs.new.module:  # a companion serves any of the member's functions
                gains |= edit.gained_words - edit.diff.old.words
        return frozenset(map(bare, gains))

    @cached_property
    def own_words(self) -> tuple[frozenset[str], frozenset[str]]:
        """For the source and for the sibling, the words of its path and class name that the other's lack."""
        ours, theirs = (
            frozenset(word for word in name_parts(f"{scope.module.path} {cls.name if cls else ''}") if len(word) > 1)
            for scope, cls in ((self.diff.new, self.diff.new.owner), (self.target, self.target_class))
        )
        return ours - theirs, theirs - ours

    @cached_property
    def their_guards(self) -> list[Statement]:
        return [statement for statement in self.target.statements if is_guard(statement)]

    @cached_property
    def their_deltas(self) -> Counter[object]:
        return Counter(edit.delta for edit in self.their_edits)

    @cached_property
    def our_deltas(self) -> Counter[object]:
        return Counter(map(self.delta, self.diff.edits))

    def delta(self, edit: Edit) -> object:
        return tuple(frozenset(map(self.translate, side)) for side in edit.delta)

    @cached_property
    def their_own_statements(self) -> list[Statement]:
        """Those that the source did not have before the change."""
        backward = self.from_old.backward
        return [s for s in self.target.statements if s not in backward or not self.from_old.is_exact(backward[s])]

    @cached_property
    def their_keys(self) -> Counter[str]:
        return Counter(statement.key for statement in (*self.target.decorators, *self.target.statements))

    @cached_property
    def our_keys(self) -> Counter[str]:
        """At the head, in the sibling's vocabulary."""
        return Counter(map(self.from_new.key, (*self.diff.new.decorators, *self.diff.new.statements)))

    @cached_property
    def their_names(self) -> frozenset[str]:
        return frozenset(map(bare, self.target.words))

    def _called_by(self, scope: Scope) -> Iterator[Scope]:
        """Only within the member, its companions and its bases: following every import would parse the project."""

        member = self.siblings.target.new
        local = {name for module in (scope.module, *member.companions) for name in module.top.members}
        for statement in (
            *scope.decorators,
            *(s for s in scope.statements if "<Call" in s.tokens or s.kind in ("raise", "assert")),
        ):
            for node in statement.nodes:
                if isinstance(node, ast.Call) or (node is statement.node and statement.kind == "decorator"):
                    name = dotted(node.func if isinstance(node, ast.Call) else node)
                    first, _, rest = name.partition(".")
                    own = first in ("self", "cls", "super()") and "." not in rest
                    if own or first in local or name.rpartition(".")[2] in local or rest == "__init__":
                        if helper := self.siblings.project.callee(node, scope, self.target_class):
                            yield helper

    def _evident_renames(self) -> Iterator[tuple[str, str]]:
        """From aliases, paired definitions, and names that differ only by an `async`."""
        ours, theirs = self.diff.new, self.target
        if ours.owner and self.target_class and ours.owner.name != self.target_class.name:
            yield Variable(ours.owner.name), Variable(self.target_class.name)
        plain = ours.is_async == theirs.is_async and not self.siblings.aliases
        words = (self.diff.old.words | ours.words) - theirs.words
        if plain and self.diff.edits and len(words) > MANY_WORDS:  # they share little, so only the edits' names matter
            words &= self.diff.edited_words
        for word in words:
            if (
                is_name(word)
                and not (plain and (word[0] == "." or word[-1] == "="))
                and (other := self._other_name(word))
            ):
                if (twin := type(word).of(other)) not in self.diff.old.words:  # or this change is that very rename
                    yield word, twin

    def _other_name(self, word: str) -> str | None:
        name, ours, theirs = bare(word), self.diff.new, self.target
        is_attribute = word.startswith("self.")
        holder = self.target_class if is_attribute and self.target_class else theirs.module.top
        for names in self.siblings.aliases:
            if name in names and name not in holder.identifiers:
                return next((other for other in names if other in holder.identifiers), None)
        if is_attribute and ours.owner and self.target_class:
            if self.target_class.has_attribute(name):
                return None
            if name in ours.owner.members:
                twin = self.siblings.counterparts.of(ours.owner.members[name])
                return self._unless_renamed(ours.owner.members[name], twin)
            # Aligning the constructors is costly, and tells nothing about an attribute that the change brings.
            is_older = self.diff.old.owner and self.diff.old.owner.has_attribute(name)
            is_edited = is_older and (word in self.diff.edited_words or not self.diff.edits)
            learned = is_edited and self.siblings.attribute_renames(ours.owner, self.target_class).get(word)
            return bare(learned) if learned else _twin(name, self.target_class.attributes, ours.owner.attributes)
        if is_variable(word) and word not in ours.bound and word not in theirs.module.top.bound:
            top = ours.module.top
            twin = self.siblings.counterparts.of(top.members[word]) if word in top.members else None
            if twin and twin.module is theirs.module and not twin.owner:
                return self._unless_renamed(top.members[word], twin)
            return _twin(name, theirs.module.top.bound, top.bound) if word in top.bound else None
        if word[0] == "." and ours.is_async != theirs.is_async:
            return _twin(word, theirs.words, ours.words)
        return None

    def _unless_renamed(self, ours: Scope, twin: Scope | None) -> str | None:
        """The twin's name, unless that is just the name which ours had before this change."""
        earlier = self.siblings.source.earlier(ours)
        return twin.name if twin and twin.name not in (ours.name, earlier and earlier.name) else None

    def _is_rename(self, ours: str, theirs: str) -> bool:
        old, new, target = self.diff.old, self.diff.new, self.target
        if ours in target.words or theirs in old.words or theirs in new.words:
            return False
        before = self.siblings.target.earlier(target)
        if before and ours in before.words and theirs in before.words and ours not in new.words:
            return False  # both dropped that name, and the sibling's other one has moved up
        if self._are_other_options(ours, theirs):
            return False
        if ours.startswith("self.") and new.owner and self.target_class:
            return not self.target_class.has_attribute(bare(ours))
        if is_variable(ours) and ours not in old.bound:
            return ours not in target.module.top.bound
        return target.is_function or ours not in old.bound

    def _are_other_options(self, ours: str, theirs: str) -> bool:
        """Two options are not one because both are tested for `None`: that takes a common stem or position."""
        positions = [
            index
            for scope, name in ((self.diff.old, ours), (self.target, theirs))
            for index, parameter in enumerate(scope.parameters)
            if parameter.tokens[1:] == [name, "#None"]
        ]
        stems = [{part[:STEM] for part in name_parts(name)} for name in (ours, theirs)]
        return len(set(positions)) == 2 and stems[0].isdisjoint(stems[1])


def _twin(word: str, theirs: frozenset[str], ours: frozenset[str]) -> str | None:
    """A name that only the sibling has, and that differs from `word` by no more than an `async`."""
    alike = (other for other in _by_plain_name(theirs).get(plain_name(word), ()) if other not in ours)
    fitting = (other for other in alike if (other[0] == ".", other[0].isupper()) == (word[0] == ".", word[0].isupper()))
    return next((bare(other) for other in fitting if is_name(other) and not other.endswith("=")), None)


@lru_cache(maxsize=16)
def _by_plain_name(words: frozenset[str]) -> dict[str, list[str]]:
    index = defaultdict(list)
    for word in sorted(words):
        index[plain_name(word)].append(word)
    return index
