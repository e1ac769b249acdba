"""Notices when a later commit gives a sibling the change that it lacked.

It keeps the words of a few statements for each open finding, not the files, so old versions can be forgotten.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from consistency.checks.context import Context
from consistency.compare.sequences import overlap
from consistency.findings import Finding
from consistency.git.comparison import Comparison
from consistency.outline.module import Module, Scope
from consistency.outline.statements import Statement
from consistency.outline.tokens import MESSAGE, bare

SAME_STATEMENT = 0.6  # the overlap of words at which the sibling's new statement is taken for the source's
NEW_WORDS_NEEDED = 0.75  # the share of the words that the change brought; the sibling may rename a few

Words = frozenset[str]


class _Wait(NamedTuple):
    commit: str
    finding: Finding
    added: tuple[Words, ...]
    removed: frozenset[str]  # keys of statements that still stand in the sibling
    new_words: Words  # what sets the added statements apart from those that they replace


class _Edit(NamedTuple):
    """What one commit did to one function, class body or top level."""

    symbol: str | None
    gained: list[Statement]
    lost: list[Statement]
    is_new: bool


class PortWatch:
    def __init__(self) -> None:
        self.ported: dict[tuple[str, str], str] = {}  # by the ids of the commit and the finding, the porting commit
        self._waiting: dict[str, list[_Wait]] = defaultdict(list)  # by the sibling's path

    def see(self, context: Context, findings: Iterable[Finding]) -> None:
        """Call it for each commit that changes a member, the oldest first."""
        commit = context.comparison.tip or ""
        homes = {(member.path, member.companions) for group in context.groups for member in group.members}
        for path, companions in sorted(homes):
            for file in (path, *companions):
                if file in context.comparison.touched and (self._waiting.get(path) or self._waiting.get(file)):
                    edits = list(_edits(*_versions(context, file)))
                    for lacking in {path, file}:
                        self._settle(commit, lacking, edits)
        for finding in findings:
            if wait := _wait_for(commit, finding, context):
                self._waiting[finding.path].append(wait)

    def follow_renames(self, comparison: Comparison) -> None:
        for path in sorted(comparison.touched & self._waiting.keys()):
            if (new_path := comparison.follow(path)[1]) != path:
                waits = self._waiting.pop(path)
                if new_path:
                    self._waiting[new_path] += waits

    def _settle(self, commit: str, path: str, edits: Sequence[_Edit]) -> None:
        left = []
        for wait in self._waiting[path]:
            if wait.commit != commit and _arrives(wait, edits):
                self.ported.setdefault((wait.commit, wait.finding.id), commit)
            else:
                left.append(wait)
        self._waiting[path] = left


def is_portable(finding: Finding) -> bool:
    """Whether it is about a change to Python code, of which a port can be recognised."""
    return finding.source is not None and finding.check in ("guard", "flag", "signature", "code")


def _versions(context: Context, path: str) -> tuple[Module | None, Module | None]:
    old_path, new_path = context.comparison.follow(path)
    return context.old.find_module(old_path), context.new.find_module(new_path)


def _wait_for(commit: str, finding: Finding, context: Context) -> _Wait | None:
    if not (finding.source and is_portable(finding)):
        return None
    old, new = (m.find(finding.source.symbol) if m else None for m in _versions(context, finding.source.path))
    gained, lost = _difference(old, new)
    shown = {(line.mark, line.number) for line in finding.changed}
    added = [s for s in gained if ("+", s.line) in shown]
    removed = [s for s in lost if ("-", s.line) in shown]
    # Without their wording, all `raise ValueError` and all log calls look alike.
    telling = [s for s in added if s.words and s.kind != "raise" and MESSAGE not in s.tokens]
    words = tuple(filter(None, map(_words, telling or added)))
    new_words = frozenset().union(*words).difference(*map(_words, removed))
    return _Wait(commit, finding, words, frozenset(s.key for s in removed if s.words), new_words)


def _arrives(wait: _Wait, edits: Sequence[_Edit]) -> bool:
    """In the function that lacked it, or in a new helper that it now calls."""
    symbol = wait.finding.symbol
    there = [edit for edit in edits if edit.symbol == symbol or (edit.symbol or "").startswith(f"{symbol}.")]
    if not wait.added:
        lost = {statement.key for edit in there for statement in edit.lost}
        moved = {statement.key for edit in edits for statement in edit.gained}
        return bool(wait.removed) and len(wait.removed & (lost - moved)) >= len(wait.removed) / 2
    gained = [_words(statement) for edit in there for statement in edit.gained]
    called = frozenset().union(*gained)
    helpers = [edit for edit in edits if edit.is_new and (edit.symbol or "").rpartition(".")[2] in called]
    gained += [_words(statement) for edit in helpers for statement in edit.gained]
    replaced = [_words(statement) for edit in there for statement in edit.lost]

    def closest(ours: Words, theirs: list[Words]) -> float:
        return max((_likeness(ours, other, wait.new_words) for other in theirs), default=0.0)

    # What the sibling only moved or touched up was as close before.
    arrived = [ours for ours in wait.added if closest(ours, gained) > closest(ours, replaced)]
    return sum(map(len, arrived)) >= sum(map(len, wait.added)) / 2


def _likeness(ours: Words, theirs: Words, new_words: Words) -> float:
    """0 unless `theirs` could be a port of `ours`."""
    wanted = ours & new_words
    likeness = overlap(ours, theirs)
    has_the_news = len(wanted & theirs) >= len(wanted) * NEW_WORDS_NEEDED
    return likeness if has_the_news and likeness >= (SAME_STATEMENT if wanted else 1) else 0.0


def _words(statement: Statement) -> Words:
    return frozenset(map(bare, statement.words))


def _edits(old: Module | None, new: Module | None) -> Iterator[_Edit]:
    before = {scope.symbol: scope for scope in old.top.walk()} if old else {}
    for scope in new.top.walk() if new else ():
        earlier = before.get(scope.symbol)
        if earlier is None or earlier.text != scope.text:
            gained, lost = _difference(earlier, scope)
            if gained or lost:
                yield _Edit(scope.symbol, gained, lost, earlier is None)


def _difference(old: Scope | None, new: Scope | None) -> tuple[list[Statement], list[Statement]]:
    """The statements, parameters and decorators whose number rose, and those whose number fell."""
    before, after = ([*s.decorators, *s.parameters, *s.statements] if s else [] for s in (old, new))
    counts = Counter(statement.key for statement in after)
    counts.subtract(statement.key for statement in before)
    return [s for s in after if counts[s.key] > 0], [s for s in before if counts[s.key] < 0]
