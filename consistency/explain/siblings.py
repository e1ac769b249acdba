"""The counterparts of a file's functions as they stand today: how alike they are, and how they differ."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from consistency.errors import UnreadableError
from consistency.findings import Skipped
from consistency.match.diff import ScopeDiff
from consistency.match.member_diff import MemberDiff
from consistency.match.members import MemberCode
from consistency.match.pairing import Pairing, Siblings
from consistency.outline.module import Scope
from consistency.outline.project import Project
from consistency.outline.statements import Statement
from consistency.rules.groups import Group, Member


class Difference(NamedTuple):
    kind: Literal["only_here", "only_there", "different", "moved"]
    here: Statement | None
    there: Statement | None


class Pair:
    """A scope and its counterpart, or either alone. They are aligned only when asked how they compare."""

    def __init__(self, here: Scope | None, there: Scope | None, siblings: Siblings) -> None:
        self.here = here
        self.there = there
        self._siblings = siblings

    @cached_property
    def _pairing(self) -> Pairing | None:
        here, there = self.here, self.there
        return self._siblings.pairing(ScopeDiff(here, here), there) if here and there else None

    @property
    def likeness(self) -> float | None:
        return self._pairing.likeness if self._pairing else None

    @cached_property
    def differences(self) -> list[Difference]:
        if not (self.here and self.there and self._pairing):
            return []
        alignment = self._pairing.from_old
        found = []
        for ours in _parts(self.here):
            if (theirs := alignment.forward.get(ours)) is None:
                found.append(Difference("only_here", ours, None))
            elif not alignment.is_exact(ours):
                found.append(Difference("different", ours, theirs))
            else:
                # A block that only one side has is a difference already, and what it holds is not one more.
                holder = ours.parent and alignment.forward.get(ours.parent)
                in_other_block = holder and theirs.parent in alignment.backward and holder is not theirs.parent
                if in_other_block or (ours in alignment.out_of_order and ours.kind != "decorator"):
                    found.append(Difference("moved", ours, theirs))
        return found + [Difference("only_there", None, s) for s in _parts(self.there) if s not in alignment.backward]


class Sibling(NamedTuple):
    groups: list[str]
    member: Member
    pairs: list[Pair]  # none if a file is not Python


def find_siblings(
    project: Project, groups: list[Group], path: str, within: Scope | None
) -> tuple[list[Sibling], list[Skipped]]:
    """Of `within` and all that it holds; it is None for a file that is not Python. Also what could not be read."""
    found: dict[object, Sibling] = {}
    skipped = set()
    for group in groups:
        for ours in (member for member in group.members if path in member.files):
            for theirs in (member for member in group.members if member is not ours):
                scope = within if ours.is_python and theirs.is_python else None
                try:
                    pairs = list(_pairs(_side_by_side(project, group, ours, theirs), scope)) if scope else []
                except UnreadableError as error:
                    skipped.add(Skipped(error.path, error.reason))
                    continue
                if pairs or not (scope and scope.symbol):
                    same = theirs.label, *((pair.here, pair.there) for pair in pairs)
                    found.setdefault(same, Sibling([], theirs, pairs)).groups.append(group.rule.name)
    return list(found.values()), sorted(skipped)


def _side_by_side(project: Project, group: Group, *members: Member) -> Siblings:
    ours, theirs = (MemberCode(project, member.path, member.selector, member.companions) for member in members)
    ours.require_selection()
    theirs.require_selection()
    return Siblings(MemberDiff(ours, ours, []), MemberDiff(theirs, theirs, []), group.rule.aliases)


def _pairs(siblings: Siblings, within: Scope) -> Iterator[Pair]:
    ours, theirs = siblings.source.new, siblings.target.new
    own = set(ours.scopes() if within.module is ours.module else within.walk())
    twins = {scope: siblings.counterparts.of(scope) for scope in within.walk() if scope in own}
    for scope, twin in twins.items():
        # Two classes that hold nothing but methods would read as "100% alike".
        if (scope.is_function or scope.statements or twin.statements) if twin else scope.symbol:
            yield Pair(scope, twin, siblings)
    matched = set(twins.values())
    for scope in theirs.scopes():
        if scope.symbol and scope not in matched and (scope.owner or scope.module.top) in matched:
            yield Pair(None, scope, siblings)


def _parts(scope: Scope) -> list[Statement]:
    return [*scope.decorators, *scope.parameters, *scope.statements]
