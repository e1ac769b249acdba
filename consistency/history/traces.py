"""What is kept of a commit to tell where a later port may be: a few words, and no syntax tree."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from consistency.checks.context import Context
from consistency.findings import Finding
from consistency.rules.patterns import is_python


class Lack(NamedTuple):
    """What a finding between siblings asks for."""

    finding: str  # its id
    member: str  # the sibling's path
    name: str  # of the function, class or field there
    words: frozenset[str]

    def may_be_met_by(self, edited: Collection[str]) -> bool:
        return self.name in edited and 3 * len(self.words.intersection(edited)) >= len(self.words)


def lacks_in(context: Context, findings: Iterable[Finding] = ()) -> Iterator[Lack]:
    """Of every edit that a sibling lacks, and of the definitions among `findings`."""
    for name, gap in context.gaps.items():
        words = {word for edit in gap.edits for word in edit.gained_words or edit.lost_words}
        names = gap.pairing.names(words) if gap.pairing else {word.name for word in words}
        yield Lack(name, gap.siblings.target.new.path, gap.judgements[0].target.name, _words_in(names))
    for finding in (f for f in findings if f.check == "definition" and f.confidence and f.id not in context.gaps):
        imported = (line.text for line in finding.place if line.mark == ">" and not finding.symbol)
        yield Lack(finding.id, finding.path, (finding.symbol or "").rpartition(".")[2], _words_in(imported))


def edits_by_file(context: Context) -> dict[str, frozenset[str]]:
    """By a member's path, the words that were edited in it or its companions."""
    members = [member for group in context.groups for member in group.members if member.is_python]
    files = {path for member in members for path in filter(is_python, member.files)}
    own = {path: _edited_words(context, path) for path in files & context.comparison.touched}
    return {m.path: frozenset(word for path in m.files for word in own.get(path, ())) for m in members}


def _edited_words(context: Context, path: str) -> frozenset[str]:
    """Those of the lines that came or went, and the names of the scopes that hold them; the top level's is empty."""
    old_path, new_path = context.comparison.follow(path)
    modules = context.old.find_module(old_path), context.new.find_module(new_path)
    before, after = (Counter(module.source.lines if module else ()) for module in modules)
    old, new = ({(scope.name, scope.text) for scope in module.top.walk()} if module else set() for module in modules)
    return _words_in((before - after) + (after - before)) | {name for name, _ in old ^ new}


def _words_in(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", " ".join(texts)))
