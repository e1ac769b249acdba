"""A port is proved with its source set back to the commit. These are the ways in which today can still break it."""

import ast
from collections.abc import Iterator

from consistency.checks.definition.interface import can_import
from consistency.late.past import PastCommit
from consistency.late.rewinding import Rewound
from consistency.outline.module import Module, Scope
from consistency.outline.project import Project
from consistency.outline.tokens import dotted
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


def outdated_calls(before: Module, after: Module, project: Project) -> Iterator[str]:
    """New calls of a function that takes other arguments by now."""
    known = {ast.dump(node) for node in ast.walk(before.tree) if isinstance(node, ast.Call)}
    for call in (node for node in ast.walk(after.tree) if isinstance(node, ast.Call) and ast.dump(node) not in known):
        name, scope = dotted(call.func), after.scope_at(call.lineno)
        callee = project.resolve(name, scope)
        if not callee or not callee.is_function or callee.decorators:
            continue
        is_plain = name.rpartition(".")[0] == "self" if callee.owner else name not in scope.bound or not scope.symbol
        if is_plain and not _accepts(callee, call):
            yield f"`{name}` takes other arguments by now"


def _accepts(function: Scope, call: ast.Call) -> bool:
    keywords = {keyword.arg for keyword in call.keywords}
    if None in keywords or any(isinstance(value, ast.Starred) for value in call.args):
        return True
    stars = {parameter.stars for parameter in function.parameters}
    named = [parameter for parameter in function.parameters if not parameter.stars]
    passed = len(call.args) + bool(function.owner)
    filled = [parameter for parameter in named if not parameter.is_keyword_only][:passed]
    rest = named[len(filled) :]
    takes_all = (len(filled) == passed or "*" in stars) and ("**" in stars or keywords <= {p.name for p in rest})
    is_doubled = any(parameter.name in keywords for parameter in filled)
    return takes_all and not is_doubled and all(p.default or p.name in keywords for p in rest)
