"""Gathers the lesser changes of one feature, so that a report can show them as one item."""

from collections.abc import Hashable, Iterator

from consistency.compare.changes import Change, Changes
from consistency.compare.sequences import connected
from consistency.outline.tokens import bare, is_name


def features(changes: Changes) -> list[list[Change]]:
    """Changes that edit one function, or share a name that is new to the file. Guards and flags stay on their own."""
    lesser = [c for c in changes.all if all(changes.check(edit) in ("code", "signature") for edit in c.edits)]
    return [found for found in connected(lesser, _ties(lesser)) if len(found) > 1]


def _ties(changes: list[Change]) -> Iterator[tuple[Change, Hashable]]:
    for change in changes:
        for edit in change.edits:
            yield change, edit.diff
            known = edit.diff.old.module.top.identifiers
            yield from ((change, bare(w)) for w in edit.gained_words if is_name(w) and bare(w) not in known)
