"""A port is proved with its source set back to the commit. These are the ways in which today can still break it."""

import ast
from collections.abc import Callable, Iterator
from inspect import Parameter, Signature

from consistency.late.rewinding import PastCommit
from consistency.outline.module import Module, Scope
from consistency.outline.project import Project
from consistency.outline.tokens import dotted
from consistency.port.definitions.uses import Use, uses_of


def lost_definitions(
    before: Module, after: Module, commit: PastCommit, today: Project, is_set_back: Callable[[Use], bool]
) -> Iterator[str]:
    """What goes must have no use that the proof could not see, and hold no work that came since."""
    for gone in (scope for scope in before.top.walk() if not after.scope_named_like(scope)):
        if not after.scope_named_like(holder := gone.owner or before.top):
            continue
        for use in filter(is_set_back, uses_of(holder, gone.name, today)):
            yield f"`{gone.name}` may be used at `{use.path}:{use.line}`"
        renamed = commit.counterparts(before, after).of(gone)
        if renamed is None or before.scope_named_like(renamed):
            then = commit.as_left(before.path)
            was = commit.counterparts(before, then).of(gone) if then else None
            if was is None or was.text != gone.text:
                yield f"`{gone.name}` has been edited since, and that work would be lost"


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
    if any(isinstance(value, ast.Starred) for value in call.args) or not all(word.arg for word in call.keywords):
        return True
    listed: ast.arguments = vars(function.node)["args"]
    positional = [*listed.posonlyargs, *listed.args]
    optional = positional[len(positional) - len(listed.defaults) :]
    optional += [arg for arg, default in zip(listed.kwonlyargs, listed.kw_defaults, strict=True) if default]
    kinds = {
        Parameter.POSITIONAL_ONLY: listed.posonlyargs,
        Parameter.POSITIONAL_OR_KEYWORD: listed.args,
        Parameter.VAR_POSITIONAL: [listed.vararg] if listed.vararg else [],
        Parameter.KEYWORD_ONLY: listed.kwonlyargs,
        Parameter.VAR_KEYWORD: [listed.kwarg] if listed.kwarg else [],
    }
    signature = Signature(
        [
            Parameter(arg.arg, kind, default=None if arg in optional else Parameter.empty)
            for kind, args in kinds.items()
            for arg in args
        ]
    )
    try:
        signature.bind(*[function] * bool(function.owner), *call.args, **{str(word.arg): 0 for word in call.keywords})
    except TypeError:
        return False
    return True
