"""Reads waivers from source comments and commit trailers, and applies them to findings."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from consistency.checks.context import Context
from consistency.errors import did_you_mean
from consistency.findings import Finding, Waiver
from consistency.outline.guards import is_guard
from consistency.outline.lexer import comments
from consistency.outline.module import Module
from consistency.outline.project import Project
from consistency.outline.statements import Statement
from consistency.rules.model import DEFAULT_SEVERITIES
from consistency.rules.patterns import is_python, matches_any

# Compiled on first use: most runs meet no waiver.
_INLINE = r"#\s*consistency:\s*ignore\b(?:\[([^\]]*)\])?[\s:-]*(.*?)\s*(?:#\s*(?:noqa|type:|pragma|pylint:|fmt:).*)?$"
_TRAILER = r"(?im)^Consistency-Waive:[ \t]*(.*(?:\n[ \t]+\S.*)*)"
_IDS_AND_REASON = r"(?s)([0-9a-fA-F]{8}(?:\s*,\s*[0-9a-fA-F]{8})*)\s+([^\s,].*)"


class InlineWaiver(NamedTuple):
    path: str
    line: int
    checks: tuple[str, ...]
    reason: str
    first_line: int  # of the code that it covers
    last_line: int
    anchor: str  # that code, in a form that moved lines do not change

    @property
    def problem(self) -> str | None:
        """Why it waives nothing."""
        if not self.checks:
            return "names no check; write `# consistency: ignore[guard] REASON`."
        for check in self.checks:
            if check not in DEFAULT_SEVERITIES:
                return f"names the unknown check `{check}`.{did_you_mean(check, DEFAULT_SEVERITIES)}"
        return None if self.reason else "gives no reason; add one after the brackets."

    def covers(self, finding: Finding) -> bool:
        places = [(place.path, place.line) for place in (finding.location, finding.anchor)]
        return self.applies(finding.check, finding.waivable_at or places)

    def applies(self, check: str, places: Iterable[tuple[str, int]]) -> bool:
        here = any(path == self.path and self.first_line <= line <= self.last_line for path, line in places)
        return here and check in self.checks and not self.problem


class Waived(NamedTuple):
    findings: list[Finding]
    new_waivers: tuple[Waiver, ...]
    notices: tuple[str, ...]


def parse_ids_and_reason(text: str) -> tuple[tuple[str, ...], str] | None:
    """From `ID[,ID…] REASON`."""
    found = re.fullmatch(_IDS_AND_REASON, text.strip())
    if found and re.fullmatch(r"[0-9a-fA-F]{8}([\s,]+[0-9a-fA-F]{8})*", found[2]):
        return None  # more ids, and no reason
    return (tuple(re.split(r"\s*,\s*", found[1].lower())), " ".join(found[2].split())) if found else None


@lru_cache(maxsize=16)
def inline_waivers(module: Module | None) -> list[InlineWaiver]:
    """A waiver covers the statement that it stands on or directly above, with that statement's block."""
    if module is None or "consistency:" not in module.source.text:
        return []
    waivers = []
    for offset, comment in comments(module.source.text):
        if found := re.search(_INLINE, comment):
            line = module.source.line_of(offset)
            checks = tuple(filter(None, map(str.strip, (found[1] or "").split(","))))
            statement = _statement_at(module.top.statement, line)
            if statement and _is_in_string(statement, offset):
                continue
            if statement and statement.parent and is_guard(statement.parent) and not statement.block:
                statement = statement.parent
            covered = (statement.line, statement.last_line) if statement else (line, line)
            anchor = f"{module.scope_at(covered[0]).symbol} {statement and statement.written.key}"
            waivers.append(InlineWaiver(module.path, line, checks, found[2].strip(), *covered, anchor))
    return waivers


def waive_inline(findings: Iterable[Finding], project: Project) -> list[Finding]:
    """For a tree with no change in view."""
    findings = list(findings)
    waivers = [
        (inline, _as_waiver(inline, new=False))
        for path in sorted(_paths_of(findings))
        for inline in _waivers_in(project, path)
    ]
    return [f._replace(waiver=next((waiver for inline, waiver in waivers if inline.covers(f)), None)) for f in findings]


def waive(findings: list[Finding], context: Context, granted: Sequence[Waiver], trust_new: bool) -> Waived:
    """`granted` come from outside the change. Unless `trust_new`, those that the change brings need one of them."""
    notices: list[str] = []
    covered = context.rules.file_globs
    paths = _paths_of(findings) | {path for path in context.comparison.touched if matches_any(covered, path)}
    for member in (member for group in context.groups for member in group.members):
        paths.update([member.path], context.comparison.touched.intersection(member.companions))
    inline = [pair for path in sorted(paths) for pair in _inline_in_change(path, context, notices)]
    trailers = list(_trailers(context, notices))
    by_id = [*granted, *trailers]

    def apply(finding: Finding) -> Finding:
        fitting = [waiver for waiver in by_id if any(name in waiver.ids for name in finding.ids)]
        fitting += [waiver for place, waiver in inline if place.covers(finding)]
        trusted = (waiver for waiver in fitting if trust_new or not waiver.new or waiver in granted)
        if waiver := next(trusted, None):
            return finding._replace(waiver=waiver)
        return finding._replace(unconfirmed_waiver=fitting[0]) if fitting else finding

    known = {name for finding in findings for name in finding.ids}
    for waiver in by_id:
        if lapsed := ", ".join(f"`{name}`" for name in waiver.ids if name not in known):
            notices.append(f"The waiver for {lapsed} matches no finding: that change was ported, altered or undone.")
    brought = [waiver for _, waiver in inline if waiver.new] + trailers
    return Waived(list(map(apply, findings)), tuple(brought), tuple(notices))


def _paths_of(findings: list[Finding]) -> set[str]:
    return {path for finding in findings for path in (finding.path, finding.anchor.path)}


def _waivers_in(project: Project, path: str | None) -> list[InlineWaiver]:
    return inline_waivers(project.find_module(path)) if path and is_python(path) else []


def _as_waiver(inline: InlineWaiver, new: bool) -> Waiver:
    return Waiver(inline.reason, "inline", where=f"{inline.path}:{inline.line}", new=new)


def _inline_in_change(path: str, context: Context, notices: list[str]) -> Iterator[tuple[InlineWaiver, Waiver]]:
    current = _waivers_in(context.new, path)
    if not current:
        return
    earlier = _waivers_in(context.old, context.comparison.follow(path)[0])
    standing = Counter((inline.checks, inline.reason, inline.anchor) for inline in earlier)
    for inline in current:
        if inline.problem:
            notices.append(f"The waiver at `{path}:{inline.line}` does not count: it {inline.problem}")
        else:
            standing[identity := (inline.checks, inline.reason, inline.anchor)] -= 1
            yield inline, _as_waiver(inline, new=standing[identity] < 0)


def _trailers(context: Context, notices: list[str]) -> Iterator[Waiver]:
    for commit, author, message in context.comparison.commit_messages():
        for trailer in re.finditer(_TRAILER, message):
            if parsed := parse_ids_and_reason(trailer[1]):
                yield Waiver(parsed[1], "trailer", parsed[0], commit, author, new=True)
            else:
                notices.append(f"The trailer in `{commit[:10]}` does not count: write `Consistency-Waive: ID REASON`.")


def _statement_at(holder: Statement, line: int) -> Statement | None:
    for statement in holder.children:
        if statement.lead_line <= line <= statement.last_line:
            source = statement.source
            if line < statement.line and len(source.indent(line)) > len(source.indent(statement.line)):
                return None  # it closes the block before
            return statement if line <= statement.end_line else _statement_at(statement, line)
    return None


def _is_in_string(statement: Statement, offset: int) -> bool:
    """The lexer cannot see through an f-string's nested quotes; the tree can."""
    spans = (statement.source.span(node) for node in statement.nodes if isinstance(node, ast.JoinedStr))
    return any(start < offset < end and "\n" not in statement.source.text[start:end] for start, end in spans)
