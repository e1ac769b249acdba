"""From findings to questions: one for each change and sibling."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from consistency.findings import Finding, GroupSummary, Report, is_within
from consistency.git.comparison import Comparison
from consistency.opinion.listing import Listing, Spot
from consistency.outline.project import Project

# In characters. With the instructions, a request comes to about 1,500 tokens.
CODE_BUDGET = 2_000  # for each side
MESSAGE_BUDGET = 800
LINE_BUDGET = 300  # for a `why`, a finding's sentence or a list of names
MOST_FINDINGS = 4  # that one request spells out

_NOT_PROSE = re.compile(r"<!--.*?(-->|\Z)|^[\w-]+-by: [^\n]*", re.DOTALL | re.MULTILINE | re.IGNORECASE)


class Question(NamedTuple):
    findings: frozenset[str]  # the ids of those that take its answer
    rank: tuple[int, int, float]  # the likeliest has the highest
    subject: str  # what an answer is kept by: the code in question, and nothing that an unrelated push would alter
    text: str


def about_change(
    report: Report, comparison: Comparison, old: Project, new: Project, message: str = ""
) -> list[Question]:
    """`message` is a pull request's, and takes the place of the commits'."""

    @cache
    def listing(path: str) -> Listing:
        return Listing(old.find_module(comparison.follow(path)[0]), new.module(path))

    messages = [message] if message else [text for _, _, text in comparison.commit_messages()]
    return _questions(report, new, listing, lambda finding: messages)


def about_tree(report: Report, project: Project, messages: Callable[[Finding], Sequence[str]]) -> list[Question]:
    """With no change in view. `messages` are those of the commits that made a difference."""
    return _questions(report, project, cache(lambda path: Listing(*[project.module(path)] * 2)), messages)


def _questions(
    report: Report, project: Project, listing: Callable[[str], Listing], messages: Callable[[Finding], Sequence[str]]
) -> list[Question]:
    asked: dict[object, list[Finding]] = defaultdict(list)
    for f in sorted(report.findings, key=lambda finding: (finding.line, finding.id)):
        if f.confidence and f.source and project.find_module(f.path) and project.find_module(f.source.path):
            asked[f.group, f.change, f.path, _selector(f, report.groups)].append(f)
    whys = {group.name: group.why for group in report.groups}
    return [
        _question(findings, whys.get(findings[0].group, ""), messages(findings[0]), listing)
        for findings in asked.values()
        if not all(finding.waiver for finding in findings)
    ]


def _selector(finding: Finding, groups: Sequence[GroupSummary]) -> str | None:
    """Tells apart the siblings in one file."""
    members = (m for group in groups if group.name == finding.group for m in group.members if m.path == finding.path)
    return next((m.selector for m in members if m.selector and is_within(finding.symbol, m.selector)), None)


def _question(
    findings: list[Finding], why: str, messages: Sequence[str], listing: Callable[[str], Listing]
) -> Question:
    sibling = listing(findings[0].path)
    sources = [Spot(f.source, f.changed) for f in findings if f.source]
    places = [Spot(f.location) for f in findings]
    subject: list[object] = [why, *(finding.id for finding in findings)]
    for source, place in zip(sources, places, strict=True):
        function = sibling.function_at(place.location)
        subject += source.location[:2], listing(source.location.path).meant(source)
        subject += place.location[:2], function and function.text

    foremost = sorted(range(len(findings)), key=lambda n: -findings[n].severity.rank)[:MOST_FINDINGS]
    sources, places = [sources[n] for n in foremost], [places[n] for n in foremost]
    sections = {
        "Message": _quoted(messages),
        "Why the siblings are kept alike": _line(why),
        "The tool's report": "\n".join(dict.fromkeys(_line(findings[n].message) for n in foremost)),
    }
    paths = dict.fromkeys(spot.location.path for spot in sources)
    for path in paths:
        spots = [spot for spot in sources if spot.location.path == path]
        sections[f"Source, {_named(spots)}"] = listing(path).show(spots, CODE_BUDGET // len(paths))
    sections[f"Sibling, {_named(places)}"] = sibling.show(places, CODE_BUDGET)
    sections["Defined beside it"] = _line(", ".join(dict.fromkeys(_neighbours(sibling, places))))
    sections["Edited in the sibling's file by the same change"] = _line(", ".join(sibling.edited()))
    return Question(
        frozenset(finding.id for finding in findings if not finding.waiver),
        max((f.confidence.rank, f.severity.rank, f.score) for f in findings if f.confidence),
        repr(subject),
        "\n\n".join(f"# {heading}\n{body}" for heading, body in sections.items() if body),
    )


def _neighbours(sibling: Listing, places: Sequence[Spot]) -> Iterator[str]:
    """Where the sibling has no such function, it may have the same thing under another name."""
    for location, _ in places:
        if not sibling.function_at(location):
            module, symbol = sibling.module, location.symbol or ""
            holder = module.find(symbol) or module.find(symbol.rpartition(".")[0]) or module.top
            yield from (member.name for member in holder.members.values())


def _named(spots: Sequence[Spot]) -> str:
    symbols = dict.fromkeys(spot.location.symbol or "top level" for spot in spots)
    return _line(f"{spots[0].location.path}: {', '.join(symbols)}")


def _quoted(messages: Sequence[str]) -> str:
    """Without a template's hidden comments and the trailers that name people. No line can pass for a heading."""
    share = max(MESSAGE_BUDGET // max(len(messages), 1), 100)
    text = "\n".join(_NOT_PROSE.sub("", message).strip()[:share] for message in messages)[:MESSAGE_BUDGET]
    return "\n".join(f"| {line}" for line in text.splitlines() if line.strip())


def _line(text: str) -> str:
    return " ".join(text.split())[:LINE_BUDGET]
