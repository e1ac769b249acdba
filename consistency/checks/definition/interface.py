"""What two classes or modules have in common, and what one would call the other's new function."""

import sys
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from consistency.checks.definition.confidence import Facts
from consistency.match.names import asynchronous_spellings, plain_name, synchronous_spellings
from consistency.match.pairing import Siblings
from consistency.outline.module import Import, Scope
from consistency.outline.project import Project, base_names
from consistency.outline.token_types import OwnAttribute, Token, Variable

_PROTOCOLS = ("enter", "exit", "iter", "next")


def is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("__")


def is_asynchronous(holder: Scope) -> bool:
    return any(scope.is_async for scope in holder.walk())


@lru_cache(maxsize=64)
def facts_of(siblings: Siblings, holder: Scope, home: Scope) -> Facts:
    """Of a class or top level and its counterpart, as they were before the change."""
    sides = siblings.source.earlier(holder) or holder, siblings.target.earlier(home) or home
    ours, theirs = ({plain_name(name) for name in side.members or side.bound} for side in sides)
    ours, theirs = ({n[1:] if n[0] == "a" and n[1:] in ours | theirs else n for n in side} for side in (ours, theirs))
    if holder.is_class:
        shared = len(ours & theirs)
    else:  # `CudaWorker` answers to `HostWorker`
        shared = sum(bool(siblings.counterparts.of(m) and siblings.source.earlier(m)) for m in holder.members.values())
        shared = max(min(shared, len(ours), len(theirs)), len(ours & theirs))
    files = (holder, home) if holder.module is home.module else (holder.module.top, home.module.top)
    shares = [sum(s.is_async for s in side.walk()) / max(sum(s.is_function for s in side.walk()), 1) for side in files]
    are_twins = min(shares) == 0 and max(shares) > 0.2
    return Facts(2 * shared / (len(ours) + len(theirs)) if ours or theirs else 1.0, are_twins)


def defines(holder: Scope, name: str, project: Project) -> bool:
    """In any way: as a function, an attribute, an import or through a base class."""
    if not holder.is_class:
        return name in holder.bound
    classes = project.lineage(holder)
    methods = (method for cls in classes for method in cls.members.values() if method.has_attribute(name))
    is_bound = any(name in cls.bound and not (name in cls.members and cls.members[name].is_stub) for cls in classes)
    return is_bound or any(OwnAttribute.of(name) in m.bound for m in methods)


def has_unseen_base(cls: Scope, project: Project) -> bool:
    bases = ((name, above.module.top) for above in project.lineage(cls) for name in base_names(above))
    return any(not (is_plain_base(name) or project.resolve(name, top)) for name, top in bases)


def is_plain_base(name: str) -> bool:
    """It brings no behaviour."""
    return name.rpartition(".")[2] in ("object", "ABC", "Generic", "Protocol")


def can_import(imported: Import, project: Project, importer: str) -> bool:
    """Whether the project has what a file imports, or may have it through `*` or `__getattr__`."""
    if imported.name and project.locate(f"{imported.module}.{imported.name}", imported.level, importer):
        return True
    path = project.locate(imported.module, imported.level, importer)
    if not (imported.name and (origin := project.find_module(path))):
        return path is not None
    return bool(origin.top.bound & {imported.name, "__getattr__"}) or "import *" in origin.source.text


def users_of(scope: Scope) -> list[Scope]:
    """The other scopes of its file that name it."""
    words = {OwnAttribute.of(scope.name), f".{scope.name}"} if scope.owner else {Variable(scope.name)}
    inside = set(scope.walk())
    others = (other for other in scope.module.top.walk() if other not in inside and scope.name in other.identifiers)
    return [other for other in others if words & other.words or (other.is_class and scope.name in base_names(other))]


def name_there(scope: Scope, home: Scope, siblings: Siblings) -> str:
    """Spelled as the sibling spells the twins of its neighbours."""
    holder = scope.owner or scope.module.top
    if (protocol := plain_name(scope.name).removesuffix("__")) in _PROTOCOLS and scope.name.endswith("__"):
        is_same = not facts_of(siblings, holder, home).are_twins
        return scope.name if is_same else f"__{'a' * is_asynchronous(home)}{protocol}__"
    alike = (m for m in holder.members.values() if (m.is_class, m.is_async) == (scope.is_class, scope.is_async))
    pairs = ((m, twin) for m in alike if not m.name.endswith("__") and (twin := siblings.counterparts.of(m)))
    votes = Counter(
        spelled
        for ours, twin in pairs
        if scope.is_class or ours.is_async != twin.is_async
        for like, spelled in zip(_spellings(ours), _spellings(scope), strict=False)
        if like == twin.name
    )
    return max(votes, key=votes.__getitem__, default=scope.name)


def _spellings(scope: Scope) -> Iterator[str]:
    yield scope.name
    yield from (synchronous_spellings if is_asynchronous(scope) else asynchronous_spellings)(scope.name)


def unknown_names(scope: Scope, home: Scope, siblings: Siblings) -> tuple[list[Token], float]:
    """What a new definition and its new helpers rest on that only the source has, and which share of all that is."""
    source, top = siblings.source, scope.module.top
    whole, needed = list(scope.walk()), set[Token]()
    for part in whole:
        for word in part.words - part.bound:
            holder = part.owner if word.is_own_attribute else top if word.is_variable else None
            helper = holder and holder.members.get(word.name)
            if helper and not source.earlier(helper):
                whole += [inner for inner in helper.walk() if inner not in whole]
            elif holder is top or holder is scope.owner is not None:
                needed.add(word)
    old_top = source.old.module.top
    old_class = scope.owner and source.earlier(scope.owner)
    needed = {w for w in needed if w.is_own_attribute or (w in top.bound and not is_standard(w, top))}

    def is_unknown(word: Token) -> bool:
        names = {word.name, *asynchronous_spellings(word.name), *synchronous_spellings(word.name)}
        names = names.union(*(names for names in siblings.aliases if word.name in names))
        holder = scope.owner if word.is_own_attribute and scope.owner else top
        if word.name in holder.members and siblings.counterparts.of(holder.members[word.name]):
            return False
        if holder is top:
            return word in old_top.bound and not any(map(siblings.target.new.mentions, names))
        if any(siblings.class_mentions(home, name) for name in names):
            return False
        return bool(old_class and old_class.has_attribute(word.name)) and word not in siblings.attribute_renames(
            holder, home
        )

    unknown = sorted(filter(is_unknown, needed))
    return unknown, len(unknown) / max(len(needed), 1)


def is_standard(name: str, top: Scope) -> bool:
    imported = top.imports.get(name)
    return bool(imported and not imported.level and imported.module.partition(".")[0] in sys.stdlib_module_names)
