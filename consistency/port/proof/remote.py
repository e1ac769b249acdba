"""The calls that other files make of a function."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from consistency.errors import UnreadableError
from consistency.outline.module import Module, Scope
from consistency.outline.project import Project
from consistency.outline.statements import Statement
from consistency.outline.tokens import dotted
from consistency.port.proof.side import calls_of, naming
from consistency.port.values import Values

_TESTS = re.compile(r"(^|[/_])tests?[/_.]")


def remote_calls(function: Scope, project: Project) -> Iterator[tuple[Scope, Statement, ast.Call]]:
    """Those that certainly mean it. Tests are left out, since they show a misfit themselves."""
    owner, file = function.owner, PurePosixPath(function.module.path)
    callee = owner if owner and function.name == "__init__" else function
    home = owner.name if owner else file.parent.name if file.stem == "__init__" else file.stem
    for module in _modules_naming((callee.name, home), project):
        for scope in naming(module.top, callee.name) if module is not function.module else ():
            values = Values(project, scope, scope.owner)
            calls = ((s, call) for s in scope.statements if callee.name in s.text for call in calls_of(s))
            yield from ((scope, s, call) for s, call in calls if values.callee(dotted(call.func)) is callee)


def _modules_naming(words: tuple[str, ...], project: Project) -> Iterator[Module]:
    for path in project.tree.entries:
        if path.endswith(".py") and project.tree.is_regular(path) and not _TESTS.search(path):
            with suppress(UnreadableError):
                data = project.tree.read(path)
                if all(word.encode() in data for word in words):
                    yield project.module(path)
