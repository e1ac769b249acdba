"""Functions and classes that were added or deleted, and classes that were renamed."""

from collections.abc import Iterator

from consistency.checks.definition.confidence import Facts
from consistency.checks.definition.interface import (
    defines,
    facts_of,
    has_unseen_base,
    is_private,
    name_there,
    unknown_names,
    users_of,
)
from consistency.checks.definition.model import Alteration, Answer, Deed, Lack, label, noun_for, within
from consistency.checks.definition.twins import differences
from consistency.match.member_diff import MemberDiff
from consistency.match.pairing import Siblings
from consistency.outline.module import Scope
from consistency.presence.needs import listed
from consistency.rules import patterns

MOSTLY_UNKNOWN = 0.5  # of what it rests on: from here, only the source can offer it


def alterations(diff: MemberDiff) -> Iterator[Alteration]:
    earlier = {scope: diff.earlier(scope) for scope in diff.new.scopes() if scope.symbol}
    for scope, old in earlier.items():
        if (not _is_version_of(old, scope, diff) or diff.old is diff.new) and not scope.key.endswith("#again"):
            yield Alteration(Deed.ADDED, noun_for(scope), scope.name, diff, scope, new=scope.statement)
        elif old and scope.is_class and old.is_class and old.name != scope.name:
            yield Alteration(Deed.RENAMED, "class", scope.name, diff, scope, old.statement, scope.statement)
    kept = set(earlier.values())
    gone = dict.fromkeys(scope for scope in diff.old.scopes() if scope.symbol and scope not in kept)
    for scope in gone:
        if scope.owner not in gone and not _goes_with_getter(scope, set(gone)):
            yield Alteration(Deed.DELETED, noun_for(scope), scope.name, diff, scope, old=scope.statement)


def ask(alteration: Alteration, siblings: Siblings) -> Answer:
    return {Deed.ADDED: _added, Deed.DELETED: _deleted, Deed.RENAMED: _renamed}[alteration.deed](alteration, siblings)


def _is_version_of(old: Scope | None, scope: Scope, diff: MemberDiff) -> bool:
    """`earlier` may also answer with a setter's getter, or with the method that an override replaces."""
    cls = scope.owner and diff.earlier(scope.owner)
    is_inherited = old and cls and old.owner in diff.old.project.lineage(cls)[1:]
    return old is not None and old.key.partition("#")[2] == scope.key.partition("#")[2] and not is_inherited


def _goes_with_getter(scope: Scope, others: set[Scope]) -> bool:
    return scope.key != scope.name and (scope.owner or scope.module.top).members.get(scope.name) in others


def _added(alteration: Alteration, siblings: Siblings) -> Answer:
    scope = alteration.scope
    if twin := siblings.counterparts.of(scope):
        is_pair = scope.is_function and twin.is_function and twin.module is siblings.target.new.module
        return (is_pair and twin is not scope and differences(alteration, twin, siblings)) or True
    holder = scope.owner or scope.module.top
    is_root = scope in siblings.source.new.roots.values()
    place = _place_of_root(scope, siblings) if is_root else _place(scope, holder, siblings)
    if place is None:
        return False
    home, name, facts = place
    if scope.key != scope.name:
        getter = holder.members.get(scope.name)
        if not (getter and (twin := siblings.counterparts.of(getter)) and twin.owner is home):
            return False
    elif not _is_override(scope, siblings) and defines(home, name, siblings.project):
        return True
    elif name in home.module.top.bound or (not scope.owner and name in siblings.source.old.module.top.imports):
        return False  # it only stands in another place
    facts = facts._replace(is_outside_class=not scope.owner)
    if home.is_class and f"self.{name}(" in home.text and not has_unseen_base(home, siblings.project):
        facts = facts._replace(binding=f"the sibling calls `self.{name}`, and has none")
    elif (is_private(scope.name) or not scope.owner) and not _is_override(scope, siblings):
        if users_of(scope):
            return False  # a helper goes with its use
        facts = facts._replace(doubt="it is private" * is_private(scope.name))
    message = (
        f"{label(home, holder)} lacks the {alteration.noun} `{name}`. "
        f"{'It' if name == scope.name else f'Its twin `{scope.name}`'} was added to {label(holder, home)}."
    )
    unknown, share = unknown_names(scope, home, siblings)
    uses = f"It uses {listed(set(unknown))}, which the sibling does not have."
    evidence = uses if unknown else "It reads only what the sibling has too."
    line = _line_for(scope, home, siblings)
    lack = Lack(alteration, siblings, home, within(home, name), line, message, facts._replace(unknown=share))
    return lack.foreign(uses) if share >= MOSTLY_UNKNOWN and not facts.binding else lack._replace(evidence=(evidence,))


def _place(scope: Scope, holder: Scope, siblings: Siblings) -> tuple[Scope, str, Facts] | None:
    home = siblings.counterparts.of(holder)
    if home is None or home.is_function:
        return None
    return home, name_there(scope, home, siblings), facts_of(siblings, holder, home)


def _place_of_root(scope: Scope, siblings: Siblings) -> tuple[Scope, str, Facts] | None:
    """For a member such as `Store.{name}` beside `Store.a{name}`."""
    ours, theirs = siblings.source.new, siblings.target.new
    pairs = [(root, theirs.roots[values]) for values, root in ours.roots.items() if values in theirs.roots]
    twins = set(theirs.roots.values())

    def is_like_the_paired(root: Scope) -> bool:  # `add` is not the async twin of `dd`, and `aget` needs no `aaget`
        is_theirs = root in twins and len(ours.selector or "") < len(theirs.selector or "")
        is_theirs = is_theirs and any(root.is_async == twin.is_async for _, twin in pairs)
        return not is_theirs and any(root.is_async == paired.is_async for paired, _ in pairs)

    if not is_like_the_paired(scope) or scope.name.endswith("__"):  # Python gives these their names
        return None
    symbol = patterns.fill(theirs.selector or "", patterns.match(ours.selector or "", scope.symbol or "") or {})
    name = symbol.rpartition(".")[2]
    name = f"_a{name[2:]}" if name.startswith("a_") and scope.name.startswith("_") else name
    older = [root for root in ours.roots.values() if is_like_the_paired(root) and siblings.source.earlier(root)]
    public = [root for root in older if not root.name.startswith("_")] or older
    shared = 2 * (paired := sum(bool(siblings.counterparts.of(root)) for root in public)) / max(len(public) + paired, 1)
    model, twin = pairs[0]
    return (
        (twin.owner or twin.module.top, name, Facts(shared, model.is_async != twin.is_async))
        if name.isidentifier()
        else None
    )


def _is_override(scope: Scope, siblings: Siblings) -> bool:
    if not scope.owner:
        return False
    bases = siblings.project.lineage(scope.owner)[1:]
    return f"super().{scope.name}(" in scope.text or any(scope.name in base.members for base in bases)


def _line_for(scope: Scope, home: Scope, siblings: Siblings) -> int:
    """That of the twin of the nearest definition after it, else before it."""
    members = (scope.owner or scope.module.top).members_in_order
    position = members.index(scope)
    twins = filter(None, map(siblings.counterparts.of, (*members[position + 1 :], *reversed(members[:position]))))
    return next((twin.line for twin in twins if twin in home.members.values()), home.line)


def _deleted(alteration: Alteration, siblings: Siblings) -> Answer:
    gone, source = alteration.scope, siblings.source
    twin = siblings.by_old_name.of(gone)
    if twin is None:
        return True
    holder, home = gone.owner or gone.module.top, twin.owner or twin.module.top
    now = next((s for s in source.new.module.top.walk() if not s.is_function and source.earlier(s) is holder), None)
    what = f"`{gone.symbol}`" if gone.key == gone.name else f"The {alteration.noun} of `{gone.symbol}`"
    message = f"{what} was deleted from `{gone.module.path}`, and `{twin.symbol}` remains."
    facts = facts_of(siblings, now, home) if now else Facts(0)
    lack = Lack(alteration, siblings, twin, twin.symbol, twin.line, message, facts)
    if twin not in siblings.target.new.scopes() or not siblings.target.earlier(twin):
        return lack.foreign("It only stands in another place now.")
    if now is None or (gone.key == gone.name and defines(now, gone.name, siblings.project)):
        return lack._replace(facts=facts._replace(doubt="the source still has that name, from elsewhere"))
    if is_private(gone.name) or not gone.owner:
        going = {siblings.by_old_name.of(function) for function in source.deleted_functions}
        if set(users_of(twin)) - going and (users_of(gone) or is_private(gone.name)):
            return lack.foreign("The sibling still calls it, and a helper goes with its use.")
        return lack._replace(facts=facts._replace(is_outside_class=not gone.owner))
    return lack


def _renamed(alteration: Alteration, siblings: Siblings) -> Answer:
    scope = alteration.scope
    old, twin = siblings.source.earlier(scope), siblings.counterparts.of(scope)
    if not (old and twin) or siblings.counterparts.same_name(scope.name, twin.name):
        return bool(twin)
    if not siblings.counterparts.same_name(old.name, twin.name):
        return False
    message = (
        f"The class `{old.name}` was renamed `{scope.name}` in `{scope.module.path}`, and `{twin.symbol}` was not."
    )
    is_own_name = (
        old.name == twin.name
        and scope.name.lower().strip("_").replace("async", "").replace("sync", "") == old.name.lower()
    )
    facts = facts_of(siblings, scope, twin)._replace(doubt="the new name only tells the two apart" * is_own_name)
    return Lack(alteration, siblings, twin, twin.symbol, twin.line, message, facts)
