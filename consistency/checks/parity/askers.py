"""Who asks whom. Where many members made the very same edits, asking everyone of everyone would be quadratic."""

from collections.abc import Sequence

from consistency.match.member_diff import MemberDiff
from consistency.match.sequences import grouped, overlap
from consistency.waivers import inline_waivers

FEW = 3  # members with the same edits that still ask everyone


def audiences(sources: Sequence[MemberDiff], members: Sequence[MemberDiff]) -> dict[MemberDiff, list[MemberDiff]]:
    """Among members with the same edits, each asks the next. Any other is asked by the one that it resembles most."""
    alike = grouped((_edits_of(source) if len(sources) > FEW else source, source) for source in sources)
    found: dict[MemberDiff, list[MemberDiff]] = {}
    for same in alike.values():
        if len(same) <= FEW:
            found |= {source: [member for member in members if member is not source] for source in same}
            continue
        found |= {source: [same[position - 1]] for position, source in enumerate(same)}
        for member in (member for member in members if member not in same):
            found[max(same, key=lambda source: overlap(source.old.lines, member.old.lines))].append(member)
    return found


def _edits_of(source: MemberDiff) -> object:
    if inline_waivers(source.new.module):  # it speaks for itself alone
        return source
    return tuple((e.diff.new.name, e.action, *(s.key for s in (*e.olds, *e.news))) for e in source.edits)
