"""The comment's warning for one group."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

from consistency.findings import Excerpt, Finding, GroupSummary, Report, Verdict
from consistency.patch import Patch
from consistency.report.excerpt import trimmed
from consistency.report.items import Item, Section, function_names, is_routine
from consistency.report.markdown_table import ICONS, changes_table, group_of, member_name
from consistency.report.markdown_text import bullets, code, details, fence, link, plain, sentence
from consistency.report.text import clip, count, full_stop, series
from consistency.report.wording import distinct_evidence, names_in, spread

EXCERPT_LINES = 12
LONGEST_LINE = 200
LONGEST_SENTENCE = 1000
MOST_FILES = 20
FINDINGS_IN_FULL = 3  # of a change with more, the routine ones are only named

_WHY_SIBLINGS = "These files do the same job. When only one of them changes, callers get different behaviour from each."
_WHY_CHECK = {
    "docstring": "People act on what a docstring says, and here the code does something else.",
    "require": "The rules ask this of every member, so that callers can rely on it whichever one they use.",
    "touch": "These files are meant to change together. One that is left behind goes out of date unnoticed.",
    "lifecycle": "A guard protects nothing unless its flag is set as the object's state changes.",
}


def prose(text: str) -> str:
    return sentence(clip(text, LONGEST_SENTENCE))


class Links(NamedTuple):
    """A file is linked at the checked commit, or at the base if the change deletes it."""

    head_url: str | None
    base_url: str | None
    deleted: frozenset[str]

    def address(self, path: str, line: int, end_line: int = 0) -> str | None:
        anchor = (f"#L{line}" if line > 0 else "") + (f"-L{end_line}" if end_line > line > 0 else "")
        root = self.base_url if path in self.deleted else self.head_url
        return root and f"{root.rstrip('/')}/{quote(path, errors='surrogateescape')}{anchor}"


class GroupWriter:
    def __init__(self, report: Report, patch: Patch, links: Links) -> None:
        self.report = report
        self.links = links
        self.names = names_in(report)
        self.ported = {finding.id for finding in patch.ported}
        self.planned = {finding.id: finding for finding in (*patch.ported, *patch.left)}  # with the port's advice

    def blocks(self, section: Section, with_code: bool) -> Iterator[str]:
        yield f"### ⚠️ {plain(clip(section.title, 200))}{' Synchronization' if section.name else ''} Warning"
        compared: dict[GroupSummary | None, list[Item]] = {}
        for item in section.items:
            if item.source_paths:
                compared.setdefault(group_of(item, section.groups), []).append(item)
        yield self._lead(section.items)
        for group, items in compared.items():
            yield changes_table(self.report, items, group, self.names)
        default = _WHY_CHECK.get(section.items[0].checks[0], _WHY_SIBLINGS if section.name else "")
        if why := section.why or default:
            yield "#### Why this matters"
            yield prose(why)
        yield "#### Action required"
        for item in section.items:
            yield from self._item(item, with_code)
        if groups := [group for item in section.items if (group := group_of(item, section.groups))]:
            yield "#### Files to check"
            yield self._files(groups)

    def place(self, label: str, path: str, line: int = 0, end_line: int = 0) -> str:
        return link(code(label), self.links.address(path, line, end_line))

    def _lead(self, items: Sequence[Item]) -> str:
        if len(items) == 1 and items[0].checks == ["touch"] and len(items[0].findings) == 1:
            return self._briefly(items[0].findings[0].message)
        if len(items) == 1 and items[0].source_paths:
            return f"{prose(full_stop(items[0].title))} {prose(spread(items[0], self.names))}"
        lacking = [path for item in items for path in item.paths]
        made = [path for item in items for path in item.source_paths]
        if len(items) == 1:
            only = items[0].findings
            text = only[0].message if len(only) == 1 else items[0].title
            return (
                prose(full_stop(text)) if lacking[0] in text else f"In {self._named(lacking)}: {prose(full_stop(text))}"
            )
        if not all(item.source_paths for item in items):
            return f"{count(len(items), 'thing')} to put right, in {self._named(lacking)}."
        if set(made) & set(lacking):
            return f"{count(len(items), 'change')} left the siblings in {self._named(made + lacking)} out of step."
        return f"{count(len(items), 'change')} in {self._named(made)} did not reach {self._named(lacking)}."

    def _briefly(self, text: str) -> str:
        """A sentence with its files by their short names. "Files to check" has the paths."""
        return prose(full_stop(re.sub(r"`([^`]+)`", lambda found: f"`{self.names.get(found[1], found[1])}`", text)))

    def _named(self, paths: Sequence[str]) -> str:
        return series(code(self.names[path]) for path in paths)

    def _item(self, item: Item, with_code: bool) -> Iterator[str]:
        yield f"{ICONS[item.severity]} **{prose(item.title)}** · {code(item.id)}"
        findings = [self.planned.get(finding.id, finding) for edit in item.by_source() for finding in edit]
        brief = [f for f in findings if len(findings) > FINDINGS_IN_FULL and is_routine(f) and not self._is_left(f)]
        entries = [self._places(path, here) for path in item.paths if (here := [f for f in brief if f.path == path])]
        entries += dict.fromkeys(prose(f"On the port: {full_stop(f.advice)}") for f in brief if f.advice)
        yield bullets(entries + [self._finding(f, item) for f in findings if f not in brief])
        if with_code:
            first, *others = item.by_source()
            yield from self._evidence(first)
            if blocks := [block for edit in others for block in self._evidence(edit)]:
                yield details(f"{count(len(others), 'more edit')} of this change", blocks)

    def _is_left(self, finding: Finding) -> bool:
        """Worth saying only if there is a patch."""
        return bool(self.ported) and finding.id not in self.ported

    def _places(self, path: str, findings: Sequence[Finding]) -> str:
        links: dict[str, list[str]] = {}
        for finding, name in zip(findings, function_names(findings), strict=True):
            label = link(prose(name), self.links.address(path, finding.line))
            links.setdefault(finding.check, []).append(label)
        needs = [f"the {check} change in {series(places, MOST_FILES)}" for check, places in links.items()]
        return f"{code(self.names[path])} needs {'; '.join(needs)}."

    def _finding(self, finding: Finding, item: Item) -> str:
        parts = [
            "**Not in the patch:**" if self._is_left(finding) else "",
            self.place(f"{self.names[finding.path]}:{finding.line}", finding.path, finding.line) + ":",
            self._briefly(finding.message) if finding.source else prose(full_stop(finding.message)),
            prose(full_stop(finding.advice)),
            f"({code(finding.id)})" if len(item.findings) > 1 else "",
        ]
        return " ".join(filter(None, parts))

    def _evidence(self, findings: list[Finding]) -> Iterator[str]:
        first = findings[0]
        if first.source and first.changed:
            path, symbol, line, end_line = first.source
            where = self.place(f"{self.names[path]}:{line}", path, line, end_line)
            yield f"Changed in {code(symbol)}, at {where}:" if symbol else f"Changed at {where}:"
            yield _excerpt(first.changed)
        for finding in findings:
            if finding.place and finding.verdict is Verdict.CONFLICT:
                yield self.place(f"{self.names[finding.path]}:{finding.line}", finding.path, finding.line) + " has:"
                yield _excerpt(finding.place)
            elif finding.place and not finding.source:
                yield _excerpt(finding.place)
        if evidence := distinct_evidence(findings):
            yield " ".join(["*Why:*", *(prose(full_stop(reason)) for reason in evidence)])

    def _files(self, groups: Sequence[GroupSummary]) -> str:
        members = dict.fromkeys(member for group in groups for member in group.members)
        by_state: dict[str, list[str]] = {"Modified": [], "Deleted": [], "Not modified": []}
        for m in members:
            state = "Deleted" if m.path in self.links.deleted else "Modified" if m.modified else "Not modified"
            by_state[state].append(self.place(member_name(m, m.path), m.path))
        return bullets(f"{state}: {series(files, MOST_FILES)}" for state, files in by_state.items() if files)


def _excerpt(excerpt: Excerpt) -> str:
    lines, cut = trimmed(excerpt, EXCERPT_LINES)
    text = [f"{line.mark} {clip(line.text, LONGEST_LINE)}".rstrip() for line in lines]
    return fence("\n".join(text + [f"  … {count(cut, 'more line')}"] * bool(cut)), "diff")
