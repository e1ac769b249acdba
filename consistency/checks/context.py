"""What a check is given."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from consistency.errors import UnreadableError
from consistency.findings import Finding, Skipped
from consistency.git.comparison import Comparison
from consistency.match.diff import Edit
from consistency.outline.parse import TOO_DEEP
from consistency.outline.project import Outlines, Project
from consistency.port.ports import Ports
from consistency.relevance.gap import Gap
from consistency.rules.groups import Group
from consistency.rules.model import Rules


class Context:
    def __init__(self, comparison: Comparison, rules: Rules, groups: list[Group], outlines: Outlines | None) -> None:
        self.comparison = comparison
        self.rules = rules
        self.groups = groups  # those in which a member or a companion changed
        self.old = Project(comparison.base, outlines)
        self.new = Project(comparison.head, self.old.outlines)
        self.ports = Ports(self.new)  # a check that can mend a finding offers the port here
        self.gaps: dict[str, Gap] = {}  # what stands behind each finding between siblings, by its id
        self.unmatched: set[Edit] = set()  # those that had no counterpart to compare with
        self.skipped: dict[str, Skipped] = {}

    @contextmanager
    def skipping_unreadable(self, path: str) -> Iterator[None]:
        """Ends the block at a file that cannot be checked, and reports that file."""
        try:
            yield
        except UnreadableError as error:
            self.skipped.setdefault(error.path, Skipped(error.path, error.reason))
        except RecursionError:
            self.skipped.setdefault(path, Skipped(path, TOO_DEEP))


Check = Callable[[Context], Iterable[Finding]]
