"""What is kept of a commit to recognise later ports: the words of a few statements, and no syntax tree."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from consistency.checks.context import Context
from consistency.findings import Finding
from consistency.outline.module import Module, Scope
from consistency.outline.statements import Statement
from consistency.outline.tokens import MESSAGE, bare

Words = frozenset[str]


class Trace(NamedTuple):
    """Of a statement, a parameter or a decorator."""

    key: str
    words: Words


class Lack(NamedTuple):
    """The change that an open finding asks for."""

    finding: Finding
    added: list[Words]
    removed: list[Trace]


class ScopeEdit(NamedTuple):
    """What one commit did to one function, class body or top level."""

    symbol: str | None
    gained: list[Trace]
    lost: list[Trace]
    is_new: bool


def is_portable(finding: Finding) -> bool:
    """Whether it is about a change to Python code, of which a port can be recognised."""
    return finding.source is not None and finding.check in ("guard", "flag", "signature", "code")


def lack_of(finding: Finding, context: Context) -> Lack | None:
    if not (finding.source and finding.is_open and is_portable(finding)):
        return None
    old, new = (m.find(finding.source.symbol) if m else None for m in _versions(context, finding.source.path))
    gained, lost = _difference(old, new)
    shown = {(line.mark, line.number) for line in finding.changed}
    added = [s for s in gained if s.words and ("+", s.line) in shown]
    # Without their wording, all `raise ValueError` and all log calls look alike.
    telling = [s for s in added if s.kind != "raise" and MESSAGE not in s.tokens]
    removed = [_trace(s) for s in lost if s.words and ("-", s.line) in shown]
    return Lack(finding, [_trace(statement).words for statement in telling or added], removed)


def edits_by_file(context: Context) -> dict[str, list[ScopeEdit]]:
    """Of members and companions. A member's edits take in those of its companions."""
    members = [member for group in context.groups for member in group.members if member.is_python]
    files = {path for member in members for path in (member.path, *member.companions) if path.endswith((".py", ".pyi"))}
    own = {path: list(_edits(*_versions(context, path))) for path in sorted(files & context.comparison.touched)}
    return own | {m.path: [edit for path in (m.path, *m.companions) for edit in own.get(path, ())] for m in members}


def _versions(context: Context, path: str) -> tuple[Module | None, Module | None]:
    old_path, new_path = context.comparison.follow(path)
    return context.old.find_module(old_path), context.new.find_module(new_path)


def _edits(old: Module | None, new: Module | None) -> Iterator[ScopeEdit]:
    before = {scope.symbol: scope for scope in old.top.walk()} if old else {}
    after = {scope.symbol: scope for scope in new.top.walk()} if new else {}
    for symbol, scope in after.items():
        earlier = before.get(symbol)
        if earlier is None or earlier.text != scope.text:
            gained, lost = _difference(earlier, scope)
            if gained or lost:
                yield ScopeEdit(symbol, list(map(_trace, gained)), list(map(_trace, lost)), earlier is None)


def _difference(old: Scope | None, new: Scope | None) -> tuple[list[Statement], list[Statement]]:
    """The statements, parameters and decorators whose number rose, and those whose number fell."""
    before, after = ([*s.decorators, *s.parameters, *s.statements] if s else [] for s in (old, new))
    counts = Counter(statement.key for statement in after)
    counts.subtract(statement.key for statement in before)
    return [s for s in after if counts[s.key] > 0], [s for s in before if counts[s.key] < 0]


def _trace(statement: Statement) -> Trace:
    return Trace(statement.key, frozenset(map(bare, statement.words)))
