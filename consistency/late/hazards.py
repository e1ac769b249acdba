"""A port is proved with its source set back to the commit. These are the ways in which today can still break it."""

from collections.abc import Iterator

from consistency.checks.definition.interface import can_import
from consistency.late.past import PastCommit
from consistency.late.rewinding import Rewound
from consistency.outline.module import Module
from consistency.outline.project import Project
from consistency.port.definitions.uses import uses_of


def lost_definitions(before: Module, after: Module, commit: PastCommit, past: Rewound, today: Project) -> Iterator[str]:
    """What goes must have no use that the proof could not see, and hold no work that came since."""
    for gone in (scope for scope in before.top.walk() if not after.scope_named_like(scope)):
        if not after.scope_named_like(holder := gone.owner or before.top):
            continue
        for path, line, *_ in uses_of(holder, gone.name, today):
            if path in past.after and past.is_past(path, today.module(path).scope_at(line).symbol):
                yield f"`{gone.name}` may be used at `{path}:{line}`"
        renamed = commit.counterparts(before, after).of(gone)
        if renamed is None or before.scope_named_like(renamed):
            then = commit.as_left(before.path)
            was = commit.counterparts(before, then).of(gone) if then else None
            if was is None or was.text != gone.text:
                yield f"`{gone.name}` has been edited since, and that work would be lost"


def stale_imports(before: Module, after: Module, commit: PastCommit, today: Project) -> Iterator[str]:
    """New imports from a place of the project that has lost the name."""
    had = {imported[:3] for scope in before.top.walk() for imported in scope.imports.values()}
    then = commit.path_then(after.path) or after.path
    for name, imported in (entry for scope in after.top.walk() for entry in scope.imports.items()):
        if imported[:3] not in had and not can_import(imported, today, after.path):
            if can_import(imported, commit.after, then):
                yield f"`{name}` is no longer where that commit imported it from"
