"""What the checks share: the record of a fault in one file, whether a change brought it, and how it is shown."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple

from consistency.checks.context import Context
from consistency.findings import Excerpt, ExcerptLine, Finding, Severity, stable_id
from consistency.outline.module import Scope
from consistency.outline.source import Source

SAME_CODE = 0.6  # the share of words that a renamed function or class keeps

Skipping = Callable[[str], AbstractContextManager[None]]  # as `Context.skipping_unreadable`


class Fault(NamedTuple):
    gist: tuple[str, ...]  # what is wrong, without saying where
    scope: Scope
    line: int
    title: str
    message: str
    evidence: tuple[str, ...]
    advice: str
    symbol_scope: Scope | None = None  # the function to point at, when the fault is its whole class's
    is_note: bool = False

    def finding(self, check: str, severity: Severity, group: str = "") -> Finding:
        shown = self.symbol_scope or self.scope
        identity = stable_id(check, self.scope.module.path, self.scope.symbol, *self.gist)
        return Finding(
            id=identity,
            change=stable_id("change", identity),
            check=check,
            severity=Severity.NOTE if self.is_note and severity is not Severity.OFF else severity,
            group=group,
            message=self.message,
            path=shown.module.path,
            symbol=shown.symbol,
            line=self.line,
            title=self.title,
            evidence=self.evidence,
            advice=self.advice,
            place=place_excerpt(shown.module.source, self.line),
        )


def introduced(context: Context, now: Iterable[Fault], before: Callable[[], Iterable[Fault]]) -> Iterator[Fault]:
    """The faults that the base did not have, there or under another name. The base is read only if there are any."""
    unexplained = list(now)
    moved = []
    for old in before() if unexplained else ():
        path = context.comparison.follow(old.scope.module.path)[1]
        place = old.gist, path, old.scope.symbol
        unexplained = [new for new in unexplained if (new.gist, new.scope.module.path, new.scope.symbol) != place]
        module = context.new.find_module(path)
        if not (module and module.find(old.scope.symbol)):
            moved.append(old)
    for new in unexplained:
        if origin := next((old for old in moved if old.gist == new.gist and _alike(old.scope, new.scope)), None):
            moved.remove(origin)
        else:
            yield new


def place_excerpt(source: Source, line: int, context: int = 2) -> Excerpt:
    """The line, marked, with its neighbours."""
    numbers = range(max(line - context, 1), min(line + context, len(source.lines)) + 1)
    return tuple(ExcerptLine(">" if number == line else " ", number, source.lines[number - 1]) for number in numbers)


def listed(names: Iterable[str], last: str = "and") -> str:
    """`a`, `b` and `c`."""
    *most, final = [f"`{name}`" for name in dict.fromkeys(names)]
    return f"{', '.join(most)} {last} {final}" if most else final


def _alike(old: Scope, new: Scope) -> bool:
    ours, theirs = old.identifiers - {old.name}, new.identifiers - {new.name}
    return len(ours & theirs) >= SAME_CODE * len(ours | theirs)
