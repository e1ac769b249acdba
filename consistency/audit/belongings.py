"""Which names of one member could come along with a port. `check` knows these as the names that a change brought."""

import sys
from collections.abc import Iterator

from consistency.match.pairing import Pairing, Siblings
from consistency.outline.guards import is_guard
from consistency.outline.module import Scope
from consistency.outline.token_types import Token


def is_shared_state(attribute: Token, pairing: Pairing) -> bool:
    """An attribute that the sibling lacks, though shared functions set it and only they, or guards, read it."""
    methods = _users(attribute, pairing)
    is_set = any(attribute in method.bound and pairing.siblings.counterparts.of(method) for method in methods)
    is_read = any(attribute in s.words - s.writes for method in methods for s in method.statements)
    return is_set and is_read and not is_own_state(attribute, pairing)


def is_own_state(attribute: Token, pairing: Pairing) -> bool:
    """An attribute that the sibling lacks, and that drives a function which it lacks too."""
    own = (method for method in _users(attribute, pairing) if not pairing.siblings.counterparts.of(method))
    statements = (s for method in own for s in method.statements if s.kind != "raise" and not is_guard(s))
    return any(attribute in statement.words - statement.writes for statement in statements)


def _users(attribute: Token, pairing: Pairing) -> list[Scope]:
    """The methods that mention it, unless the sibling has it too."""
    cls, theirs = pairing.diff.new.owner, pairing.translate(attribute).name
    if cls is None or not attribute.is_own_attribute or pairing.siblings.class_mentions(pairing.target_class, theirs):
        return []
    return [method for method in cls.members.values() if method.has_attribute(attribute.name)]


def could_bring(word: Token, pairing: Pairing) -> bool:
    """A constant, an import from the project, or a helper that needs nothing of its member's own."""
    ours, siblings = pairing.diff.new, pairing.siblings
    holder = ours.owner if word.is_own_attribute else ours.module.top if word.is_variable else None
    if holder is None or word in ours.bound or word.name not in holder.bound:
        return False
    if helper := holder.members.get(word.name):
        unknown = unknown_names(helper, pairing.target_class or pairing.target.module.top, siblings)
        return helper.is_function and all(is_shared_state(name, pairing) for name in unknown)
    return word.name.isupper() if word.is_own_attribute else not _is_library(word, ours, siblings)


def unknown_names(function: Scope, home: Scope, siblings: Siblings) -> Iterator[Token]:
    """The attributes and libraries that a function needs, and that the sibling's class or file does not have."""
    aliases = {name: names for names in siblings.aliases for name in names}
    for word in sorted(function.words - function.bound):
        names = aliases.get(word.name, [word.name])
        if word.is_own_attribute:
            method = function.owner and function.owner.members.get(word.name)
            is_paired = method and (method is function or siblings.counterparts.of(method))
            if not (is_paired or any(siblings.class_mentions(home, name) for name in names)):
                yield word
        elif _is_library(word, function, siblings) and not any(map(siblings.target.new.mentions, names)):
            yield word


def _is_library(word: Token, scope: Scope, siblings: Siblings) -> bool:
    imported = scope.module.top.imports.get(word)
    if imported is None or imported.module.partition(".")[0] in sys.stdlib_module_names:
        return False
    return not (imported.level or siblings.project.locate(imported.module, 0, scope.module.path))
