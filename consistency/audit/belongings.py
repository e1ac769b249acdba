"""Which names of one member could come along with a port. `check` knows these as the names that a change brought."""

from consistency.checks.definition.interface import is_standard, unknown_names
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
        unknown, _ = unknown_names(helper, pairing.target_class or pairing.target.module.top, siblings)
        needed = (name for name in unknown if name.is_own_attribute or _is_library(name, ours, siblings))
        return helper.is_function and all(is_shared_state(name, pairing) for name in needed)
    if word.is_own_attribute:
        return word.name.isupper()
    return not (_is_library(word, ours, siblings) or _is_named_after_source(word, pairing))


def _is_named_after_source(word: Token, pairing: Pairing) -> bool:
    """An import such as `RedisConfig` in `redis.py`: a sibling would need one of its own."""
    top = pairing.diff.new.module.top
    is_labelled = pairing.dialect.ours_unlabelled(word) != pairing.translate(word)
    return is_labelled and word in top.imports and not is_standard(word, top)


def _is_library(word: Token, scope: Scope, siblings: Siblings) -> bool:
    imported = scope.module.top.imports.get(word)
    if imported is None or is_standard(word, scope.module.top):
        return False
    return not (imported.level or siblings.project.locate(imported.module, 0, scope.module.path))
