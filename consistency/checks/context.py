"""What a check is given."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from consistency.errors import UnreadableError
from consistency.findings import Skipped
from consistency.git.comparison import Comparison
from consistency.match.diff import Edit
from consistency.match.member_diff import MemberDiff
from consistency.match.members import MemberCode
from consistency.match.pairing import Siblings
from consistency.outline.parse import TOO_DEEP
from consistency.outline.project import Outlines, Project
from consistency.port.definitions.plan import DefinitionPorts
from consistency.relevance.gap import Gap
from consistency.rules.groups import Group, Member
from consistency.rules.model import Rules


class Context:
    def __init__(self, comparison: Comparison, rules: Rules, groups: list[Group], outlines: Outlines | None) -> None:
        self.comparison = comparison
        self.rules = rules
        self.groups = groups  # those in which a member or a companion changed
        self.old = Project(comparison.base, outlines)
        self.new = Project(comparison.head, self.old.outlines)
        self.ports = DefinitionPorts(self.new)  # a check that can mend a finding offers the port here
        self.gaps: dict[str, Gap] = {}  # what stands behind each finding between siblings, by its id
        self.unmatched: set[Edit] = set()  # those that had no counterpart to compare with
        self.skipped: dict[str, Skipped] = {}
        self.skipping_unreadable = partial(skipping_unreadable, self.skipped)
        self._diffs: dict[Member, MemberDiff | None] = {}
        self._siblings: dict[tuple[str, MemberDiff, MemberDiff], Siblings] = {}

    def diff(self, member: Member) -> MemberDiff | None:
        """Of a Python member that the head has. None if it cannot be read, which is then reported."""
        if member not in self._diffs:
            self._diffs[member] = None
            with self.skipping_unreadable(member.path):
                self._diffs[member] = self._read(member)
        return self._diffs[member]

    def siblings(self, group: Group, source: MemberDiff, target: MemberDiff) -> Siblings:
        key = group.rule.name, source, target
        if key not in self._siblings:
            self._siblings[key] = Siblings(source, target, group.rule.aliases)
        return self._siblings[key]

    def _read(self, member: Member) -> MemberDiff:
        comparison = self.comparison
        new = MemberCode(self.new, member.path, member.selector, member.companions)
        new.require_selection()
        old = MemberCode(self.old, member.old_path, member.selector, member.companions) if member.old_path else new
        old.module  # noqa: B018 - a base that cannot be read is this member's failure, not its sibling's
        followed = (comparison.follow(path) for path in new.companion_paths if path in comparison.touched)
        return MemberDiff(old, new, [(a, b) for a, b in followed if a and b and comparison.differs(a, b)])


@contextmanager
def skipping_unreadable(skipped: dict[str, Skipped], path: str) -> Iterator[None]:
    """Ends the block at a file that cannot be checked, and adds that file to `skipped`."""
    try:
        yield
    except UnreadableError as error:
        skipped.setdefault(error.path, Skipped(error.path, error.reason))
    except RecursionError:
        skipped.setdefault(path, Skipped(path, TOO_DEEP))
