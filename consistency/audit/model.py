"""What an audit found."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from consistency.audit.contrast import Answer
from consistency.findings import Finding, Location, Report, Severity, Verdict
from consistency.rules.groups import Group

Track = Callable[[Sequence[Any], str], Iterable[Any]]  # passes items through, and may show progress


class Kind(StrEnum):
    GUARD = "guard"
    CONDITION = "condition"  # both have the guard, and test different things or limits
    EXCEPTION = "exception"  # another type is raised or caught
    FLAG = "flag"  # a state flag's write, a branch on a setting, an enum's member
    CONSTANT = "constant"  # the value of a constant or field, or a setting's default
    DEFAULT = "default"
    PARAMETER = "parameter"
    USE = "use"  # both take a parameter, and one never reads it
    ARGUMENT = "argument"  # a keyword that one leaves out or gives another value, in a call that both make
    VALUE = "value"  # a number, truth value or operator in any other shared statement
    METHOD = "method"
    STATEMENT = "statement"
    BRANCH = "branch"  # or a loop, `with` or `try`
    AWAIT = "await"
    PLACE = "place"  # both have the statement, in another order or block

    @property
    def check(self) -> str:
        """The check whose severity and waivers apply."""
        return _CHECKS.get(self, "code")


_CHECKS = {
    **dict.fromkeys((Kind.GUARD, Kind.CONDITION, Kind.EXCEPTION), "guard"),
    **dict.fromkeys((Kind.FLAG, Kind.CONSTANT), "flag"),
    **dict.fromkeys((Kind.DEFAULT, Kind.PARAMETER, Kind.METHOD), "signature"),
}


class Origin(NamedTuple):
    """The commit that gave a member its version of some code."""

    commit: str  # empty for work that is not committed yet
    date: str
    subject: str
    time: float
    act: Literal["added", "changed", "removed", "omitted"] = "added"  # omitted: the function was written without it


class Stand(NamedTuple):
    """One member's part in a difference."""

    member: int  # its position in the group
    verdict: Verdict
    place: Location
    code: str = ""  # its version, on one line
    sentence: str = ""
    origin: Origin | None = None


class Difference(NamedTuple):
    """One statement, parameter or method, against each member that has a place for it."""

    kind: Kind
    subject: str  # the code, as its holders have it
    title: str
    stands: tuple[Stand, ...]  # the first is a holder
    row: int  # in its table
    findings: tuple[Finding, ...]  # one for each member that is behind, the most suspicious first
    origin: Origin | None  # the commit that made the difference
    newer: Stand | None  # the side that it edited; None if it wrote both
    is_left_over: bool  # the newer side took the code out, so the finding is on its holder
    never_agreed: bool  # it is as old as the younger function
    answers: dict[str, Answer]  # what stands behind each finding, by its id

    def revised(self, now: Mapping[str, Finding]) -> "Difference":
        return self._replace(findings=tuple(now.get(finding.id, finding) for finding in self.findings))

    @property
    def score(self) -> int:
        """From 0 to 100."""
        return round(100 * max(finding.score for finding in self.findings))

    @property
    def change(self) -> str:
        """Shared by the repeats of a difference, and by a guard and its flag's writes."""
        return self.findings[0].change

    @property
    def severity(self) -> Severity:
        return max((f.severity for f in self.findings if not f.waiver), key=lambda s: s.rank, default=Severity.NOTE)

    @property
    def is_foreign(self) -> bool:
        return all(finding.verdict is Verdict.FOREIGN for finding in self.findings)

    @property
    def is_waived(self) -> bool:
        applying = [finding for finding in self.findings if finding.verdict is not Verdict.FOREIGN]
        return all(finding.waiver for finding in applying or self.findings)

    @property
    def is_drift(self) -> bool:
        return any(finding.is_open for finding in self.findings)


class Cell(NamedTuple):
    """One member's version of a function."""

    place: Location
    lines: tuple[int, ...]  # a class or module is shown without the functions in it
    likeness: float | None  # to the member that it resembles most; None if no other has it
    nearest: int | None


class Match(NamedTuple):
    """Two cells of a row, line by line."""

    members: tuple[int, int]
    likeness: float
    anchors: tuple[tuple[int, int], ...]  # lines that belong side by side, in order
    changed: tuple[list[int], list[int]]  # on each side, the lines of statements that differ
    alone: tuple[list[int], list[int]]  # and of those that the other side does not have


class Row(NamedTuple):
    name: str
    cells: tuple[Cell | None, ...]
    matches: tuple[Match, ...]


class Table(NamedTuple):
    """One group's functions against its members. A `{name}` pattern gives several with one name."""

    group: Group
    members: tuple[str, ...]  # `PATH` or `PATH::SELECTOR`
    rows: tuple[Row, ...]
    differences: tuple[Difference, ...]  # the most suspicious first
    unpaired: tuple[str, ...]  # the members that were compared with no other


class Audit(NamedTuple):
    report: Report  # every finding: `faults`, then those of the differences by rank
    tables: tuple[Table, ...]
    faults: tuple[Finding, ...]  # of the `require`, `lifecycle` and `docstring` checks
    sources: dict[str, list[str]]  # the lines of each file that a cell is in
    fix_command: Callable[[str], str] = "consistency fix --only {}".format  # for an id

    @property
    def differences(self) -> list[Difference]:
        return [difference for table in self.tables for difference in table.differences]

    def revised(self, findings: Iterable[Finding]) -> "Audit":
        """With these in place of the findings that have their ids. What is no longer open goes last."""
        now = {finding.id: finding for finding in findings}
        ranked = (now.get(finding.id, finding) for finding in self.report.findings[len(self.faults) :])
        report = self.report._replace(findings=(*self.faults, *sorted(ranked, key=lambda f: not f.is_open)))
        revised = ((table, [difference.revised(now) for difference in table.differences]) for table in self.tables)
        tables = (t._replace(differences=tuple(sorted(found, key=lambda d: not d.is_drift))) for t, found in revised)
        return self._replace(report=report, tables=tuple(tables))
