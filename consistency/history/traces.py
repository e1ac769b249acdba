"""What is kept of a commit to tell where a later port may be: a few words, and no syntax tree."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from consistency.checks.context import Context
from consistency.outline.module import Module, Scope


class Trace(NamedTuple):
    """Of what one commit did to one function, class body or top level."""

    symbol: str | None
    words: frozenset[str]  # of the statements that came or went
    is_new: bool


class Lack(NamedTuple):
    """What a finding between siblings asks for."""

    finding: str  # its id
    member: str  # the sibling's path
    symbol: str | None
    words: frozenset[str]

    def may_be_met_by(self, traces: Sequence[Trace]) -> bool:
        """In the function that lacked it, or in a new helper which that function now calls."""
        there = [t for t in traces if t.symbol == self.symbol or (t.symbol or "").startswith(f"{self.symbol}.")]
        words = frozenset().union(*(trace.words for trace in there))
        helpers = (t.words for t in traces if t.is_new and (t.symbol or "").rpartition(".")[2] in words)
        return bool(there) and 3 * len(self.words & words.union(*helpers)) >= len(self.words)


def lacks_in(context: Context) -> Iterator[Lack]:
    for finding, gap in context.gaps.items():
        words = {word for edit in gap.edits for word in edit.gained_words or edit.lost_words}
        names = gap.pairing.names(words) if gap.pairing else {word.name for word in words}
        yield Lack(finding, gap.siblings.target.new.path, gap.judgements[0].target.symbol, frozenset(names))


def edits_by_file(context: Context) -> dict[str, list[Trace]]:
    """Of members. A member's edits take in those of its companions."""
    members = [member for group in context.groups for member in group.members if member.is_python]
    files = {path for member in members for path in (member.path, *member.companions) if path.endswith((".py", ".pyi"))}
    own = {path: list(_traces(*_versions(context, path))) for path in sorted(files & context.comparison.touched)}
    return {m.path: [trace for path in (m.path, *m.companions) for trace in own.get(path, ())] for m in members}


def _versions(context: Context, path: str) -> tuple[Module | None, Module | None]:
    old_path, new_path = context.comparison.follow(path)
    return context.old.find_module(old_path), context.new.find_module(new_path)


def _traces(old: Module | None, new: Module | None) -> Iterator[Trace]:
    before = {scope.symbol: scope for scope in old.top.walk()} if old else {}
    for scope in new.top.walk() if new else ():
        earlier = before.get(scope.symbol)
        if earlier is None or earlier.text != scope.text:
            yield Trace(scope.symbol, _edited_words(earlier, scope), earlier is None)


def _edited_words(old: Scope | None, new: Scope) -> frozenset[str]:
    before, after = ([*s.decorators, *s.parameters, *s.statements] if s else [] for s in (old, new))
    counts = Counter(statement.key for statement in after)
    counts.subtract(statement.key for statement in before)
    return frozenset(word.name for statement in (*before, *after) if counts[statement.key] for word in statement.words)
