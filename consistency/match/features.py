"""Gathers the lesser changes of one feature, so that a report can show them as one item."""

import builtins
from collections.abc import Hashable, Iterator

from consistency.match.changes import Change
from consistency.match.sequences import connected


def features(changes: list[Change]) -> list[list[Change]]:
    """The sets of changes that edit one function, or share a name that is new to the file."""
    return [found for found in connected(changes, _ties(changes)) if len(found) > 1]


def _ties(changes: list[Change]) -> Iterator[tuple[Change, Hashable]]:
    for change in changes:
        for edit in change.edits:
            yield change, edit.diff
            names = {word.name for word in edit.gained_words if word.is_name and not hasattr(builtins, word)}
            yield from ((change, name) for name in names - edit.diff.old.module.top.identifiers)
