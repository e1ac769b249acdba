"""Finds the later commit that gave a sibling the change that it lacked."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from consistency.history.commits import Commit
from consistency.history.reviewer import Step
from consistency.history.traces import Lack, ScopeEdit, Words
from consistency.match.sequences import overlap

SAME_STATEMENT = 0.6  # the overlap of words at which the sibling's new statement is taken for the source's
NEW_WORDS_NEEDED = 0.75  # the share of the words that the change brought; the sibling may rename a few


def find_ports(steps: Iterable[Step]) -> dict[tuple[str, str], Commit]:
    """By the ids of a commit and of its finding, the commit that ported it. `steps` run from the oldest."""
    ports: dict[tuple[str, str], Commit] = {}
    waiting: dict[str, list[tuple[str, Lack]]] = defaultdict(list)  # by the sibling's path
    for step in steps:
        moved = {new: waiting.pop(old, []) for old, new in step.renames.items()}
        for path, lacks in moved.items():
            waiting[path] += lacks
        for path, edits in step.edits.items():
            for commit, lack in waiting[path] if edits else ():
                if (commit, lack.finding.id) not in ports and _arrives(lack, edits):
                    ports[commit, lack.finding.id] = step.commit
        for lack in step.lacks:
            waiting[lack.finding.path].append((step.commit.id, lack))
    return ports


def _arrives(lack: Lack, edits: Sequence[ScopeEdit]) -> bool:
    """At least half of it: in the function that lacked it, or in a new helper which that function now calls."""
    symbol = lack.finding.symbol
    there = [edit for edit in edits if edit.symbol == symbol or (edit.symbol or "").startswith(f"{symbol}.")]
    if not there:
        return False
    lost = [trace for edit in there for trace in edit.lost]
    if not lack.added:
        gone = set(lost).difference(*(edit.gained for edit in edits))
        return bool(lack.removed) and len(gone.intersection(lack.removed)) >= len(set(lack.removed)) / 2
    gained = [trace.words for edit in there for trace in edit.gained]
    called = frozenset().union(*gained)
    helpers = [edit for edit in edits if edit.is_new and (edit.symbol or "").rpartition(".")[2] in called]
    gained += [trace.words for edit in helpers for trace in edit.gained]
    old_words = frozenset().union(*(trace.words for trace in lack.removed))

    def closest(ours: Words, theirs: Iterable[Words]) -> float:
        return max((_likeness(ours, other, ours - old_words) for other in theirs), default=0.0)

    # What the sibling only moved or touched up was as close before.
    arrived = [ours for ours in lack.added if closest(ours, gained) > closest(ours, (trace.words for trace in lost))]
    return sum(map(len, arrived)) >= sum(map(len, lack.added)) / 2


def _likeness(ours: Words, theirs: Words, new_words: Words) -> float:
    """0 unless `theirs` could be a port of `ours`."""
    likeness = overlap(ours, theirs)
    has_the_news = len(new_words & theirs) >= len(new_words) * NEW_WORDS_NEEDED
    return likeness if has_the_news and likeness >= (SAME_STATEMENT if new_words else 1) else 0.0
