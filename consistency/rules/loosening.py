"""What an edit to the rules stops checking."""

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from consistency.findings import Confidence, Severity
from consistency.git.comparison import Comparison
from consistency.rules.groups import Group, Member, groups_in_change, groups_in_tree
from consistency.rules.model import DEFAULT_SEVERITIES, RATED_CHECKS, FileRule, GroupRule, Rules
from consistency.rules.patterns import matches_any

SHOWN_NAMES = 5


def loosened(old: Rules, new: Rules, comparison: Comparison) -> list[str]:
    """One sentence for each. Rules are compared by the files that they cover, so a respelling loosens nothing."""
    sentences = list(_groups(old, new, comparison))
    sentences += _file_rule("docstrings", old.docstrings, new.docstrings, comparison)
    sentences += _file_rule("lifecycle", old.lifecycle, new.lifecycle, comparison)
    return list(dict.fromkeys(sentences))


def _groups(old: Rules, new: Rules, comparison: Comparison) -> Iterator[str]:
    holding: dict[str, list[Group]] = {}
    for group in groups_in_tree(new, comparison.head):
        for name in _members(group):
            holding.setdefault(name, []).append(group)
    dropped: dict[str, list[str]] = {}
    for group in groups_in_change(old, comparison):
        members = _members(group)
        if len(members) < 2:
            continue
        candidates = [other for name in members for other in holding.get(name, ())]
        heir = max(
            (other for other in candidates if len(members.keys() & _members(other).keys()) > 1),
            key=lambda other: (len(members.keys() & _members(other).keys()), other.rule.name == group.rule.name),
            default=None,
        )
        kept = _members(heir) if heir else {}
        dropped.setdefault(group.rule.name, []).extend(name for name in members if name not in kept)
        if heir:
            yield from _settings(group, heir)
    remaining = {rule.name for rule in new.groups}
    for name, members_lost in dropped.items():
        if members_lost:
            verb = "no longer compares" if name in remaining else "is gone, and no other compares"
            yield f"The group `{name}` {verb} {_listing(members_lost)}."


def _members(group: Group) -> dict[str, Member]:
    """Those that the head has, by name."""
    return {m.label: m for m in group.members if m.new_path}


def _settings(old: Group, new: Group) -> Iterator[str]:
    where = f"In the group `{new.rule.name}`,"
    for check in DEFAULT_SEVERITIES:
        before, after = _severity(old, check), _severity(new, check)
        least_before, least = (group.rule.severity_at(check, Confidence.LOW) for group in (old, new))
        if after.rank < before.rank:
            yield f"{where} `{check}` goes from {before} to {after}."
        elif check in RATED_CHECKS and least.rank < least_before.rank:
            yield f"{where} `checks` no longer names `{check}`, so at low confidence it goes from {before} to {least}."
    if ignored := _added_globs(old.rule.ignore, new.rule.ignore):
        yield f"{where} functions named {_listing(ignored)} are now ignored."
    for names in new.rule.aliases:
        if not any(set(names) <= set(earlier) for earlier in old.rule.aliases):
            yield f"{where} {_listing(names)} now count as one name."
    yield from (f"{where} {text}" for text in _requirements(old.rule, new.rule))
    earlier = _members(old)
    for name, member in _members(new).items():
        if name in earlier and old.binds(earlier[name]) and not new.binds(member):
            yield f"{where} a change to `{member.rule}` no longer binds the others."
        if name in earlier and (companions := sorted(set(member.companions) - set(earlier[name].companions))):
            yield f"{where} code in {_listing(companions)} now counts as that of `{name}`."
        if name in earlier and (unwatched := _unwatched(earlier[name], member, new)):
            yield f"{where} changes in {_listing(unwatched)} no longer count as those of `{name}`."


def _unwatched(old: Member, new: Member, group: Group) -> list[str]:
    """Companions that the new rules leave out. One that the change deletes still matches its glob."""
    paths = {member.path for member in group.members}
    gone = (path for path in old.companions if path not in new.companions and path not in paths)
    return [] if old.rule.companions == new.rule.companions else sorted(gone)


def _severity(group: Group, check: str) -> Severity:
    return group.touch_severity if check == "touch" else group.rule.severity(check)


def _requirements(old: GroupRule, new: GroupRule) -> Iterator[str]:
    for need in old.require:
        same = (other for other in new.require if (other.kind, other.flag) == (need.kind, need.flag))
        if freed := _added_globs([glob for other in same for glob in other.functions], need.functions):
            yield f"{_listing(freed)} need no longer {'check' if need.kind == 'guard' else 'set'} `{need.flag}`."


def _file_rule(section: str, old: FileRule, new: FileRule, comparison: Comparison) -> Iterator[str]:
    if not old.files or old.severity is Severity.OFF:
        return
    covered = (comparison.follow(path)[1] for path in comparison.base.entries if matches_any(old.files, path))
    if old.files != new.files and (lost := [path for path in covered if path and not matches_any(new.files, path)]):
        yield f"`{section}` no longer checks {_listing(lost)}."
    if new.files and new.severity.rank < old.severity.rank:
        yield f"`{section}` goes from {old.severity} to {new.severity}."
    if external := _added_globs(old.external, new.external):
        yield f"`{section}` now takes {_listing(external)} on trust."


def _added_globs(old: Sequence[str], new: Iterable[str]) -> list[str]:
    """Those of `new` that no glob of `old` covers."""
    wide = [glob for glob in old if "?" not in glob and "[" not in glob]  # these two would match a literal `*`
    return [glob for glob in new if glob not in old and not any(fnmatchcase(glob, other) for other in wide)]


def _listing(names: Iterable[str]) -> str:
    quoted = [f"`{name}`" for name in dict.fromkeys(names)]
    if len(quoted) > SHOWN_NAMES:
        quoted[SHOWN_NAMES:] = [f"{len(quoted) - SHOWN_NAMES} more"]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), quoted[-1]]))
