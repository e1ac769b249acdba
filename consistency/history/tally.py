"""Sums a replay up: how often each group and check spoke, and what an edit to the rules changes."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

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


def is_portable(finding: Finding) -> bool:
    """Whether it is about a change to Python code, of which a port can be recognised."""
    return finding.source is not None and finding.check in ("guard", "flag", "signature", "code")


def days_between(commit: Commit, port: Commit) -> float:
    return max(port.time - commit.time, 0) / DAY


def open_findings(report: Report | None) -> list[Finding]:
    return [finding for finding in report.findings if finding.is_open] if report else []


def commits_touching(replay: Replay) -> dict[str, int]:
    """By group, the commits that changed one of its members while it applied."""
    commits: dict[str, set[str]] = defaultdict(set)
    for step in replay.steps:
        for name in set(step.report.compared) - step.lapsed:
            commits[name].add(step.commit.id)
    return {name: len(ids) for name, ids in commits.items()}


def rows(replay: Replay) -> Iterator[Row]:
    """A change counts as ported once any sibling that lacked it got it."""
    cells: dict[tuple[str, str], list[tuple[Commit, Finding]]] = defaultdict(list)
    for step in replay.steps:
        for finding in open_findings(step.report):
            cells[finding.group, finding.check].append((step.commit, finding))
    for (group, check), found in sorted(cells.items()):
        delays: dict[tuple[str, str], list[float]] = defaultdict(list)
        for commit, finding in found:
            port = replay.port_of(commit, finding)
            delays[commit.id, finding.change] += [days_between(commit, port)] if port else []
        ported = [min(days) for days in delays.values() if days]
        yield Row(
            group,
            check,
            commits=len({commit.id for commit, _ in found}),
            changes=len(delays),
            findings=len(found),
            ported=len(ported) if any(is_portable(finding) for _, finding in found) else None,
            median_days=median(ported) if ported else None,
        )


def records(replay: Replay) -> Iterator[Record]:
    """The surest first. A change counts under the highest confidence that it got."""
    changes: dict[tuple[str, str, str], list[tuple[Confidence, bool]]] = defaultdict(list)
    for step in replay.steps:
        for f in (*open_findings(step.report), *step.unlikely):
            if f.confidence and is_portable(f) and not f.waiver:
                changes[f.group, step.commit.id, f.change].append((f.confidence, bool(replay.port_of(step.commit, f))))
    cells: dict[tuple[str, Confidence], list[tuple[str, bool]]] = defaultdict(list)
    for (group, commit, _), found in changes.items():
        highest = max((confidence for confidence, _ in found), key=lambda confidence: confidence.rank)
        cells[group, highest].append((commit, any(is_ported for _, is_ported in found)))
    for group, level in sorted(cells, key=lambda cell: (cell[0], -cell[1].rank)):
        commits, ported = zip(*cells[group, level], strict=True)
        yield Record(group, level, len(set(commits)), len(ported), sum(ported))


def spans(replay: Replay) -> dict[str, list[Commit]]:
    """For each group that named something which did not exist all along, the commits to which it applied."""
    lapsed = sorted({name for step in replay.steps for name in step.lapsed})
    return {n: [s.commit for s in replay.steps if n in s.report.compared and n not in s.lapsed] for n in lapsed}


def shift(step: Step) -> Shift:
    before, after = ({_identity(f): f for f in open_findings(report)} for report in (step.former, step.report))
    return Shift(
        [finding for key, finding in after.items() if key not in before],
        [finding for key, finding in before.items() if key not in after],
        [(before[key], now) for key, now in after.items() if key in before and before[key].severity != now.severity],
    )


def _identity(finding: Finding) -> object:
    """Not its id, which renaming a group may alter."""
    return finding.check, finding.path, finding.symbol, finding.line, finding.source, finding.message
