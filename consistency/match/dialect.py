"""How one sibling's function spells what the other's says. Comparing, judging and porting all use this."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from consistency.match.diff import ScopeDiff
from consistency.match.names import (
    FLAVOURS,
    asynchronous_spellings,
    name_parts,
    plain_name,
    synchronous_spellings,
    without_words,
)
from consistency.match.sequences import grouped
from consistency.outline.module import Scope
from consistency.outline.token_types import NONE, Token, Variable

if TYPE_CHECKING:
    from consistency.match.pairing import Siblings

MANY_WORDS = 40
STEM = 4  # letters


class Dialect:
    """`renames` starts with what aliases, paired definitions and twin names show. Alignments teach it the rest."""

    def __init__(self, siblings: "Siblings", diff: ScopeDiff, target: Scope, target_class: Scope | None) -> None:
        self._siblings = siblings
        self._old, self._ours, self._theirs = diff.old, diff.new, target
        self._diff = diff
        self._class = target_class
        self._before = siblings.target.earlier(target)
        self.across_flavours = diff.new.is_async != target.is_async or _is_async(diff.new) != _is_async(target)
        self.twin_definitions: dict[str, Token] = {}  # the sibling's own flavour of a class or helper
        self.renames: dict[str, Token] = dict(self._evident_renames())

    def translate(self, token: Token) -> Token:
        return self.renames.get(token, token)

    def ours_unlabelled(self, token: Token) -> Token:
        """Translated, and without the words by which the source tells itself apart: `MAP` for `CUDA_MAP`."""
        return _unlabelled(self.translate(token), self.own_words[0], self.own_words[1] * (token in self.renames))

    def theirs_unlabelled(self, token: Token) -> Token:
        return _unlabelled(token, self.own_words[1], ())

    @cached_property
    def own_words(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """For the source and for the sibling, the words of its path and class name that the other's lack."""
        ours, theirs = (
            {word for word in name_parts(f"{scope.module.path} {cls.name if cls else ''}") if len(word) > 1}
            for scope, cls in ((self._ours, self._ours.owner), (self._theirs, self._class))
        )
        flavours = set(FLAVOURS if self.across_flavours else ())
        return tuple(sorted(ours - theirs | flavours)), tuple(sorted(theirs - ours | flavours))

    def is_rename(self, ours: Token, theirs: Token) -> bool:
        """Whether two names that stand in the same places can be one."""
        old, new, target, before = self._old, self._ours, self._theirs, self._before
        if ours in target.words or theirs in old.words or theirs in new.words:
            return False
        if before and ours in before.words and theirs in before.words and ours not in new.words:
            return False  # both dropped that name, and the sibling's other one has moved up
        if self._are_other_options(ours, theirs):
            return False
        if ours.is_own_attribute and new.owner and self._class:
            return not self._class.has_attribute(ours.name)
        if ours.is_variable and ours not in old.bound:
            return ours not in target.module.top.bound
        return target.is_function or ours not in old.bound

    def is_swap(self, ours: Token, theirs: Token) -> bool:
        """Both have both variables, and each uses one as the other uses the other."""
        return all(name.is_variable and name in f.bound for name in (ours, theirs) for f in (self._old, self._theirs))

    def is_new_local(self, ours: Token, theirs: Token) -> bool:
        """The change brought the variable, and the sibling has its own name for it."""
        if not (ours.is_variable and theirs.is_variable and self._theirs.is_function):
            return False
        named = {parameter.name for scope in (self._ours, self._theirs) for parameter in scope.parameters}
        is_free = ours not in self.renames and theirs not in self.renames.values() and not named & {ours, theirs}
        is_ours = ours in self._ours.bound and ours not in self._old.bound and ours not in self._theirs.words
        return is_free and is_ours and theirs in self._theirs.bound and theirs not in self._ours.words

    def _are_other_options(self, ours: Token, theirs: Token) -> bool:
        """Two options are not one because both are tested for `None`: that takes a common stem or position."""
        positions = [
            index
            for scope, name in ((self._old, ours), (self._theirs, theirs))
            for index, parameter in enumerate(scope.parameters)
            if parameter.tokens[1:] == [name, NONE]
        ]
        stems = [{part[:STEM] for part in name_parts(name)} for name in (ours, theirs)]
        return len(set(positions)) == 2 and stems[0].isdisjoint(stems[1])

    def _evident_renames(self) -> Iterator[tuple[str, Token]]:
        ours, theirs = self._ours, self._theirs
        if ours.owner and self._class and ours.owner.name != self._class.name:
            yield Variable(ours.owner.name), Variable(self._class.name)
        is_plain = not (self.across_flavours or self._siblings.aliases)
        words = (self._old.words | ours.words) - (self._before or theirs).words
        if is_plain and self._diff.edits and len(words) > MANY_WORDS:  # they share little, so only the edits matter
            words &= self._diff.edited_words
        for word in words:
            if not word.is_name or (is_plain and (word.is_attribute or word.is_keyword)):
                continue
            other = self._own_flavour(word) or (word not in theirs.words and self._other_name(word))
            if other and (twin := type(word).of(other)) not in self._old.words:  # or this change is that very rename
                yield word, twin

    def _own_flavour(self, word: Token) -> str | None:
        """The twin name that the sibling defines or uses, where it is asynchronous and the source is not, or so."""
        if not self.across_flavours or word.is_keyword or (word.is_variable and word in self._ours.bound):
            return None
        theirs, project = self._theirs, self._siblings.project
        wants_async = theirs.is_async if theirs.is_async != self._ours.is_async else _is_async(theirs)
        for name in (asynchronous_spellings if wants_async else synchronous_spellings)(word.name):
            twin = type(word).of(name)
            if twin in self._ours.words:
                continue
            defined = theirs.module.top.members.get(name) if word.is_variable else None
            if word.is_own_attribute and self._class:
                defined = project.method(self._class, name)
            if defined and defined is not theirs and (defined.is_class or defined.is_async == theirs.is_async):
                self.twin_definitions[word] = twin
                return name
            if word.is_variable and name[0].isupper() and name in theirs.module.top.imports:
                self.twin_definitions[word] = twin
                return name
            is_used = twin in theirs.words or (word.is_attribute and _calls_only(theirs, name, word.name))
            if is_used and word not in theirs.words:
                return name
        return None

    def _other_name(self, word: Token) -> str | None:
        name, ours, theirs, cls = word.name, self._ours, self._theirs, self._class
        holder = cls if word.is_own_attribute and cls else theirs.module.top
        for names in self._siblings.aliases:
            if name in names and name not in holder.identifiers:
                return next((other for other in names if other in holder.identifiers), None)
        if word.is_own_attribute and ours.owner and cls:
            if cls.has_attribute(name):
                return None
            if name in ours.owner.members:
                return self._partner_name(ours.owner.members[name])
            # Aligning the constructors is costly, and tells nothing about an attribute that the change brings.
            is_older = self._old.owner and self._old.owner.has_attribute(name)
            is_edited = is_older and (word in self._diff.edited_words or not self._diff.edits)
            learned = is_edited and self._siblings.attribute_renames(ours.owner, cls).get(word)
            return learned.name if learned else _twin(name, cls.attributes, ours.owner.attributes)
        top, their_top = ours.module.top, theirs.module.top
        if word.is_variable and word not in ours.bound and word not in their_top.bound and word in top.bound:
            partner = self._siblings.counterparts.of(top.members[word]) if word in top.members else None
            if partner and partner.module is theirs.module and not partner.owner:
                return self._partner_name(top.members[word])
            return _twin(name, their_top.bound, top.bound) or self.own_version(word)
        return None

    def own_version(self, word: Token) -> str | None:
        """`HOST_MAP` for `CUDA_MAP`."""
        plain = without_words(word, self.own_words[0])
        theirs = self._theirs.module.top.bound - self._ours.module.top.bound if plain and plain != word else ()
        return min((name for name in theirs if plain == without_words(name, self.own_words[1]) != name), default=None)

    def _partner_name(self, ours: Scope) -> str | None:
        """Unless that is just the name which ours had before this change."""
        partner, earlier = self._siblings.counterparts.of(ours), self._siblings.source.earlier(ours)
        return partner.name if partner and partner.name not in (ours.name, earlier and earlier.name) else None


def _is_async(scope: Scope) -> bool:
    """A constructor is as asynchronous as its class, and a file's top level as the file."""
    holder = scope if scope.is_class else scope.owner
    return any(method.is_async for method in holder.members.values()) if holder else scope.module.is_asynchronous


def _calls_only(function: Scope, wanted: str, other: str) -> bool:
    """Whether the sibling's functions of that flavour call the one method, and never the other."""
    if f".{wanted}(" not in function.module.source.text:
        return False
    texts = [fellow.text for fellow in function.module.functions if fellow.is_async == function.is_async]
    return any(f".{wanted}(" in text for text in texts) and not any(f".{other}(" in text for text in texts)


@lru_cache(maxsize=4096)
def _unlabelled(token: Token, own: tuple[str, ...], also: tuple[str, ...]) -> Token:
    if not (token.is_name or token.is_text):
        return token
    return type(token).of(without_words(token.name, own + also))


def _twin(name: str, theirs: frozenset[str], ours: frozenset[str]) -> str | None:
    """A name that only the sibling has, and that differs from this one by no more than an `async`."""
    alike = (other for other in _by_plain_name(theirs).get(plain_name(name), ()) if other not in ours)
    return next((other for other in alike if other[0].isupper() == name[0].isupper()), None)


@lru_cache(maxsize=16)
def _by_plain_name(names: frozenset[str]) -> dict[str, list[str]]:
    return grouped((plain_name(name), name) for name in sorted(names))
