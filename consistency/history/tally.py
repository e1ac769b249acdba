"""Sums a replay up: how often each group and check spoke, and what an edit to the rules changes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import median
from typing import NamedTuple

from consistency.checks.parity import PARITY_CHECKS
from consistency.findings import Confidence, Finding, Report
from consistency.history.commits import Commit
from consistency.history.replay import Replay
from consistency.history.reviewer import Step

DAY = 86_400


class Row(NamedTuple):
    group: str  # empty for a check outside any group
    check: str
    commits: int  # with an open finding
    changes: int
    findings: int
    ported: int | None  # changes; None for a check whose ports cannot be recognised
    median_days: float | None  # until the port


class Record(NamedTuple):
    """How one group's findings of one confidence turned out."""

    group: str
    confidence: Confidence
    commits: int
    changes: int
    ported: int  # of the changes


class Shift(NamedTuple):
    """What the edit to the rules does to one commit."""

    added: list[Finding]
    silenced: list[Finding]
    regraded: list[tuple[Finding, Finding]]  # before and after


def days_between(commit: Commit, port: Commit) -> float:
    return max(port.time - commit.time, 0) / DAY


def open_findings(report: Report) -> list[Finding]:
    return [finding for finding in report.findings if finding.is_open]


def applied(replay: Replay) -> dict[str, list[Commit]]:
    """By group, the commits that changed one of its members while all that it names existed."""
    commits: dict[str, list[Commit]] = defaultdict(list)
    for step in replay.steps:
        for name in set(step.report.compared).difference(step.lapsed):
            commits[name].append(step.commit)
    return dict(sorted(commits.items()))


def delays(replay: Replay, found: Iterable[tuple[Commit, Finding]]) -> list[float | None]:
    """For each change between siblings, the days until the first of those that lacked it got it."""
    changes: dict[tuple[str, str, str], list[float]] = defaultdict(list)
    for commit, finding in found:
        if finding.source and finding.check in PARITY_CHECKS:
            port = replay.port_of(commit, finding)
            changes[commit.id, finding.group, finding.change] += [days_between(commit, port)] if port else []
    return [min(days, default=None) for days in changes.values()]


def rows(replay: Replay) -> Iterator[Row]:
    cells: dict[tuple[str, str], list[tuple[Commit, Finding]]] = defaultdict(list)
    for step in replay.steps:
        for finding in open_findings(step.report):
            cells[finding.group, finding.check].append((step.commit, finding))
    for (group, check), found in sorted(cells.items()):
        commits, changes = {commit.id for commit, _ in found}, {(commit.id, f.change) for commit, f in found}
        followed = delays(replay, found)
        ported = [days for days in followed if days is not None]
        later = len(ported) if followed else None, median(ported) if ported else None
        yield Row(group, check, len(commits), len(changes), len(found), *later)


def records(replay: Replay) -> Iterator[Record]:
    """The surest first. A change counts under the highest confidence that it got."""
    cells: dict[tuple[str, Confidence], list[tuple[Commit, Finding]]] = defaultdict(list)
    for step in replay.steps:
        rated = [(f.confidence, f) for f in step.reports[0].findings if f.confidence and not f.waiver]
        highest = {(f.group, f.change): level for level, f in sorted(rated, key=lambda pair: pair[0].rank)}
        for _, finding in rated:
            cells[finding.group, highest[finding.group, finding.change]].append((step.commit, finding))
    for (group, level), found in sorted(cells.items(), key=lambda cell: (cell[0][0], -cell[0][1].rank)):
        if changes := delays(replay, found):
            commits = {commit.id for commit, _ in found}
            yield Record(group, level, len(commits), len(changes), len(changes) - changes.count(None))


def spans(replay: Replay) -> dict[str, list[Commit]]:
    """For each group that named something which did not exist all along, the commits to which it applied."""
    return {name: applied(replay).get(name, []) for name in sorted(replay.lapsed)}


def shift(step: Step) -> Shift:
    before, after = ({_identity(f): f for f in open_findings(report)} for report in reversed(step.reports))
    return Shift(
        [finding for key, finding in after.items() if key not in before],
        [finding for key, finding in before.items() if key not in after],
        [(before[key], now) for key, now in after.items() if key in before and before[key].severity != now.severity],
    )


def _identity(finding: Finding) -> object:
    """Not its id, which renaming a group may alter."""
    return finding.check, finding.path, finding.symbol, finding.line, finding.source, finding.message
