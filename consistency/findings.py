"""What a run found. Checks produce these records and reports render them."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from hashlib import sha256
from typing import Literal, NamedTuple, TypeVar

Key = TypeVar("Key")


class Severity(StrEnum):
    OFF = "off"
    NOTE = "note"
    WARNING = "warning"
    ERROR = "error"

    @property
    def rank(self) -> int:
        return _RANKS[self]


_RANKS = {severity: rank for rank, severity in enumerate(Severity)}


class Verdict(StrEnum):
    MISSING = "missing"  # applies to the sibling, which lacks it
    CONFLICT = "conflict"  # the sibling has a different version of it
    FOREIGN = "foreign"  # belongs to one sibling alone
    PRESENT = "present"  # the sibling has it; never a finding
    FAULT = "fault"  # wrong in one file, whatever its siblings do


class Confidence(StrEnum):
    """That a change was forgotten, and not meant for one sibling."""

    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"

    @property
    def rank(self) -> int:
        return list(Confidence).index(self)


class Location(NamedTuple):
    path: str
    symbol: str | None
    line: int
    end_line: int


class ExcerptLine(NamedTuple):
    mark: Literal[" ", "+", "-", ">"]  # context, added, removed, the place meant
    number: int  # at the base for a removed line, else at the head
    text: str


Excerpt = tuple[ExcerptLine, ...]


class Opinion(NamedTuple):
    """What a language model made of one change and one sibling."""

    probability: int  # from 0 to 100, that it was forgotten
    kind: str
    reason: str


class Waiver(NamedTuple):
    reason: str
    origin: Literal["inline", "trailer", "comment"]
    ids: tuple[str, ...] = ()  # of findings or changes; empty for an inline waiver
    where: str = ""  # PATH:LINE, a commit id or a comment's address
    author: str = ""
    new: bool = False  # the change under review brings it


class Finding(NamedTuple):
    """`path`, `symbol` and `line` say where something is lacking. Sentences put code in `backticks`."""

    id: str
    change: str  # shared by findings that stand or fall together
    check: str
    severity: Severity
    group: str  # a group's name, or "" for a check outside any group
    message: str
    path: str
    symbol: str | None
    line: int
    source: Location | None = None  # where the change was made
    verdict: Verdict = Verdict.FAULT
    title: str = ""  # names the whole change in a few words; equal for findings of one change
    evidence: tuple[str, ...] = ()  # why it is thought to apply, or not to
    advice: str = ""  # the next step when no port is planned, with the reason; else a remark on the port
    changed: Excerpt = ()  # the code at `source`
    place: Excerpt = ()  # the code at `path`
    waivable_at: tuple[tuple[str, int], ...] = ()  # paths and lines where an inline waiver counts, if not at `line`
    feature: str = ""  # an id shared with the other lesser changes of one feature, if there are any
    former_ids: tuple[str, ...] = ()  # that an earlier release may have given it, and waivers may still name
    confidence: Confidence | None = None  # None for a check on one file, and for a change that cannot apply
    score: float = 0.0  # from 0 to 1; orders the findings of one confidence
    reason: str = ""  # for the confidence, in one line
    fixable: bool = False
    port: Literal["exact", "adapted"] | None = None  # how far the port is from a copy, if it is `fixable`
    patch: str | None = None  # its own port as a diff, where a command asks for that
    opinion: Opinion | None = None
    waiver: Waiver | None = None
    unconfirmed_waiver: Waiver | None = None  # would apply, but its author is not trusted

    @property
    def ids(self) -> tuple[str, ...]:
        """Each one that names it in a waiver or an option."""
        return tuple(filter(None, (self.id, self.change, self.feature, *self.former_ids)))

    @property
    def location(self) -> Location:
        return Location(self.path, self.symbol, self.line, self.line)

    @property
    def anchor(self) -> Location:
        """Where to show it: a diff holds the change, and not the sibling that was left alone."""
        return self.source or self.location

    @property
    def is_open(self) -> bool:
        """An error or a warning that nobody has waived."""
        return self.waiver is None and self.severity.rank >= Severity.WARNING.rank


class Skipped(NamedTuple):
    path: str
    reason: str


class MemberSummary(NamedTuple):
    path: str
    selector: str | None  # the class or method, for twins in one file
    modified: bool


class GroupSummary(NamedTuple):
    """A group in which something changed. A `{name}` pattern gives several with one name."""

    name: str
    title: str
    why: str
    members: tuple[MemberSummary, ...]


class Report(NamedTuple):
    base: str | None  # None for an audit
    head: str | None  # None for the work tree or the index
    findings: tuple[Finding, ...] = ()
    skipped: tuple[Skipped, ...] = ()  # not checked: with any of these a run is never "in sync"
    groups: tuple[GroupSummary, ...] = ()
    new_waivers: tuple[Waiver, ...] = ()  # inline and trailer waivers that the change brings, used or not
    notices: tuple[str, ...] = ()
    has_file_rules: bool = False  # the rules also check files outside groups
    unmatched: int = 0  # edits that had no counterpart to compare with: with any, a run is never "in sync"

    @property
    def compared(self) -> list[str]:
        """The names of the groups in which a member changed."""
        return list(dict.fromkeys(g.name for g in self.groups if any(member.modified for member in g.members)))

    def total(self, severity: Severity) -> int:
        return sum(f.severity is severity and f.waiver is None for f in self.findings)

    def exit_code(self, fail_on: str) -> int:
        if self.skipped:
            return 2
        if fail_on == "never":
            return 0
        return int(any(f.is_open and f.severity.rank >= Severity(fail_on).rank for f in self.findings))


def stable_id(*parts: object) -> str:
    """Eight hex digits. Waivers store these, so `parts` must not hold line numbers or commit ids."""
    return sha256("\0".join(map(str, parts)).encode("utf-8", "backslashreplace")).hexdigest()[:8]


def grouped(findings: Iterable[Finding], key: Callable[[Finding], Key]) -> dict[Key, list[Finding]]:
    """In the order in which each key first appears."""
    groups: dict[Key, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(key(finding), []).append(finding)
    return groups


def is_within(symbol: str | None, holder: str | None) -> bool:
    """Whether it is that class or function, or is inside it. None holds everything."""
    return not holder or f"{symbol}.".startswith(f"{holder}.")
