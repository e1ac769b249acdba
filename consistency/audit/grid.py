"""A group's functions set against its members: which version answers to which."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from consistency.errors import UnreadableError
from consistency.findings import Skipped
from consistency.match.diff import ScopeDiff
from consistency.match.member_diff import MemberDiff
from consistency.match.members import MemberCode
from consistency.match.names import plain_name
from consistency.match.pairing import Pairing, Siblings
from consistency.outline.module import Scope
from consistency.outline.parse import TOO_DEEP
from consistency.outline.project import Project
from consistency.rules.groups import Group, Member

Versions = dict[int, Scope]  # of one function, class or top level, by the member's position, in the order of paths

FEW = 3  # members that are compared with all the others


class Grid:
    """Holds the group's Python members that can be read; `skipped` names the others."""

    def __init__(self, group: Group, project: Project) -> None:
        self.group = group
        self.project = project
        self.skipped: list[Skipped] = []
        python = [member for member in group.members if member.is_python]
        read = [(member, code) for member in python if len(python) > 1 and (code := self._read(member))]
        self.members = [member for member, _ in read]
        self.codes = [code for _, code in read]
        self.labels = tuple(member.label for member in self.members)
        self.order = sorted(range(len(read)), key=self.labels.__getitem__)  # so that the rules' order does not count
        self._unchanged = [MemberDiff(code, code, []) for code in self.codes]
        self._siblings: dict[tuple[int, int], Siblings] = {}
        self._pairings: dict[tuple[int, int, Scope, Scope], Pairing] = {}

    def siblings(self, ours: int, theirs: int) -> Siblings:
        if (ours, theirs) not in self._siblings:
            sides = self._unchanged[ours], self._unchanged[theirs]
            self._siblings[ours, theirs] = Siblings(*sides, self.group.rule.aliases)
        return self._siblings[ours, theirs]

    def pairing(self, versions: Versions, ours: int, theirs: int) -> Pairing:
        key = ours, theirs, versions[ours], versions[theirs]
        if key not in self._pairings:
            unchanged = ScopeDiff(versions[ours], versions[ours])
            self._pairings[key] = self.siblings(ours, theirs).pairing(unchanged, versions[theirs])
        return self._pairings[key]

    def binds(self, position: int) -> bool:
        return self.group.binds(self.members[position])

    def is_ignored(self, versions: Versions) -> bool:
        return any(self.group.rule.ignores(scope.symbol) for scope in versions.values())

    def name_of(self, versions: Versions) -> str:
        """Without the class, if no member has a second one to mistake it for."""
        scope = next(iter(versions.values()))
        name = scope.name if scope.is_function and self._has_one_class and scope.owner else scope.symbol
        marks = scope.key.split("#")[1:]
        if earlier := marks.count("again"):
            marks[-earlier:] = [f"definition {earlier + 1}"]
        note = "class body" if scope.is_class else ", ".join(marks)
        return f"{name} ({note})" if note else name or "(top level)"

    @cached_property
    def _has_one_class(self) -> bool:
        return all(len({s.owner for s in code.scopes() if s.is_function and s.owner}) < 2 for code in self.codes)

    @cached_property
    def rows(self) -> list[Versions]:
        """In source order. A row starts with a member's own version; a companion's function needs a partner."""
        rows: list[Versions] = []
        placed: dict[tuple[int, Scope], Versions] = {}
        for position, scope, is_own in self._scopes():
            if (position, scope) in placed:
                continue
            found = dict(self._partners(position, scope))
            earlier = (placed.get(entry) for entry in found.items())
            row = next((row for row in earlier if row and position not in row), None)
            if row is None:
                if not is_own and set(found.values()) <= {scope}:
                    continue
                rows.append(row := {})
            for entry in ((position, scope), *found.items()):
                if row.setdefault(*entry) is entry[1]:
                    placed.setdefault(entry, row)
        return [dict(sorted(row.items(), key=lambda entry: self.labels[entry[0]])) for row in rows]

    def _scopes(self) -> Iterator[tuple[int, Scope, bool]]:
        for position in self.order:
            yield from ((position, scope, True) for scope in self.codes[position].scopes())
        for position in self.order:
            yield from ((position, s, False) for module in self.codes[position].companions for s in module.functions)

    @cached_property
    def _namesakes(self) -> dict[str, dict[int, None]]:
        """The members that define each name."""
        found: dict[str, dict[int, None]] = defaultdict(dict)
        for position, scope, _ in self._scopes():
            found[plain_name(scope.name)][position] = None
        return found

    def _partners(self, position: int, scope: Scope) -> Iterator[tuple[int, Scope]]:
        """In a large family, a rare name is looked for only in the first few members and where it is defined."""
        namesakes, first = self._namesakes[plain_name(scope.name)], self.order[: FEW + 1]
        is_common = position in first or 2 * len(namesakes) >= len(self.codes)
        for other in self.order if is_common else dict.fromkeys((*first, *namesakes)):
            found = other != position and self.siblings(position, other).counterparts.of(scope)
            if found and found.is_function == scope.is_function:
                yield other, found

    def _read(self, member: Member) -> MemberCode | None:
        code = MemberCode(self.project, member.path, member.selector, member.companions)
        try:
            code.require_selection()
            code.companions  # noqa: B018 - a companion that cannot be read is this member's failure
        except UnreadableError as error:
            self.skipped.append(Skipped(error.path, error.reason))
        except RecursionError:
            self.skipped.append(Skipped(member.path, TOO_DEEP))
        else:
            return code
        return None
