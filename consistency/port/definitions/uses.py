"""Removes or renames a definition, after a search of the repository for its uses."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from consistency.errors import UnreadableError
from consistency.match.names import asynchronous_spellings, synchronous_spellings
from consistency.match.pairing import Siblings
from consistency.outline.module import Module, Scope
from consistency.outline.project import Project
from consistency.outline.statements import Statement
from consistency.outline.tokens import dotted
from consistency.port.definitions.files import Files
from consistency.port.draft import Draft
from consistency.port.imports import drop_if_unused
from consistency.port.reads import defines
from consistency.port.text import DeclineError
from consistency.port.values import Values

LISTED = 5  # uses that a refusal names


class Use(NamedTuple):
    path: str
    line: int
    start: int | None  # of the name, if it certainly means the definition
    is_remote: bool = False  # its file never names the class


def uses_of(holder: Scope, name: str, project: Project) -> Iterator[Use]:
    """Whatever may mean a member of that class or top level. Only what certainly means something else is left out."""
    for path in project.tree.entries:
        try:
            if path.endswith((".py", ".pyi")) and project.tree.is_regular(path):
                if name.encode() in project.tree.read(path):
                    yield from _uses_in(project.module(path), holder, name, project)
        except UnreadableError:
            yield Use(path, 1, None)


def _uses_in(module: Module, holder: Scope, name: str, project: Project) -> Iterator[Use]:
    def holds(cls: Scope | None) -> bool:
        return bool(cls and holder in project.lineage(cls))

    is_remote, member = holder.is_class and holder.name not in module.top.identifiers, holder.members.get(name)
    is_method = member and member.is_function and not member.decorators
    for node in ast.walk(module.tree):
        if name not in (getattr(node, field, None) for field in ("attr", "id", "name", "value")):
            continue
        start, end = module.source.span(node)  # type: ignore[arg-type]
        scope = module.scope_at(line := module.source.line_of(start))
        cls = scope if scope.is_class else scope.owner
        meant: object = None
        if isinstance(node, ast.Attribute):
            start, receiver = end - len(name), dotted(node.value)
            values = Values(project, scope, cls)
            meant = (cls if receiver in ("cls", "super()") else values.kind(receiver)) or values.callee(receiver)
            if isinstance(meant, Scope) and meant.is_class:  # a base or a mixin may be talking to the sibling
                meant = holder if holds(meant) else None if meant in project.lineage(holder) else meant
            elif isinstance(meant, Scope):
                found = None if meant.is_function else project.resolve(name, meant)
                meant = found and (found.owner or found.module.top)
            elif not (values.kind(receiver) or receiver.partition(".")[0] in module.top.imports) or "()" in receiver:
                meant = None
        elif isinstance(node, ast.Name | ast.alias):
            is_local = scope.is_function and name in scope.bound and name not in scope.imports
            if holder.is_class:  # as in `alias = method`
                meant = None if cls is holder and not (scope.is_function and line > scope.line) else node
            elif is_local or not (found := project.resolve(getattr(node, "asname", None) or name, scope)):
                meant = node
            else:
                meant = found.owner or found.module.top
        elif not isinstance(node, ast.Constant):  # another definition, which matters if it overrides or is overridden
            is_related = (
                holder.is_class and scope.owner and (holds(scope.owner) or scope.owner in project.lineage(holder))
            )
            meant = None if is_related and scope.owner is not holder else node
        elif holder.is_class and not _names_an_attribute(module, line):
            meant = node
        is_namespace = is_remote and is_method and module.source.text[end] == "."  # as in `client.chat.completions`
        if meant is holder or (meant is None and not is_namespace):
            yield Use(module.path, line, start if meant else None, is_remote)


def _names_an_attribute(module: Module, line: int) -> bool:
    return any(word in module.source.lines[line - 1] for word in ("attr", "patch", "__all__"))


def require_none(uses: list[Use], name: str) -> None:
    places = [f"`{path}:{line}`" for _, path, line in sorted({(use.is_remote, *use[:2]) for use in uses})]
    if places:
        more = f" and {len(places) - LISTED} more" * (len(places) > LISTED)
        raise DeclineError(f"`{name}` may be used at {', '.join(places[:LISTED])}{more}")


def require_only_own_uses(function: Scope, project: Project) -> None:
    """For a rename among other edits. The proof sees to the direct calls in its own file."""
    source = function.module.source

    def is_own(use: Use) -> bool:
        is_direct = use.start and (not function.owner or source.text.endswith("self.", 0, use.start))
        return use.path == source.path and bool(is_direct)

    uses = uses_of(function.owner or function.module.top, function.name, project)
    require_none([use for use in uses if not is_own(use)], function.name)


def statements_of(scope: Scope) -> list[Statement]:
    """With its overloads, and a property with its setter."""
    block = (scope.owner or scope.module.top).statement.children
    if scope.statement not in block:
        raise DeclineError(f"`{scope.name}` is defined under a condition")
    return [scope.statement] if scope.key != scope.name else [s for s in block if scope.name in defines(s)]


def remove(siblings: Siblings, twin: Scope, files: Files) -> Files:
    if (earlier := siblings.target.earlier(twin)) is None or earlier.text != twin.text:
        raise DeclineError(f"this change also edits `{twin.name}`, and that work would be lost")
    twin = files.scope(twin)
    holder, statements, path = twin.owner or twin.module.top, statements_of(twin), twin.module.path
    own = {(path, line) for statement in statements for line in range(statement.line, statement.last_line + 1)}
    require_none([use for use in uses_of(holder, twin.name, files.project) if use[:2] not in own], twin.name)
    if twin.name.endswith("__"):
        raise DeclineError(f"no search shows whether anything relies on `{twin.name}`")
    draft = Draft(twin.module)
    for statement in statements:
        draft.remove(statement)
    for name in sorted(twin.identifiers & siblings.source.old.module.top.imports.keys()):
        if name not in siblings.source.new.module.top.imports:
            drop_if_unused(draft, name, files.project)
    return files.written(draft).proved(draft)


def rename(siblings: Siblings, ours: Scope, twin: Scope, files: Files) -> Files:
    twin, old = files.scope(twin), siblings.source.earlier(ours) or ours
    holder, name = twin.owner or twin.module.top, ours.name
    for spellings in (asynchronous_spellings, synchronous_spellings):
        name = dict(zip(spellings(old.name), spellings(ours.name), strict=False)).get(twin.name, name)
    if twin.name.endswith("__") or (twin.name != old.name and name == ours.name):
        raise DeclineError(f"nothing shows what `{twin.name}` should be called")
    uses = list(uses_of(holder, twin.name, files.project))
    require_none([use for use in uses if use.start is None], twin.name)
    drafts = {path: Draft(files.project.module(path)) for path in {twin.module.path, *(use.path for use in uses)}}
    for statement in statements_of(twin):
        opening = twin.module.source.span(statement.node)[0]  # type: ignore[arg-type]
        uses.append(Use(twin.module.path, 0, twin.module.source.text.index(f" {twin.name}", opening + 2) + 1))
    if holder.is_class:
        is_taken = any(cls.has_attribute(name) for cls in files.project.lineage(holder))
    else:
        is_taken = any(name in scope.bound for draft in drafts.values() for scope in draft.module.top.walk())
    if is_taken:
        raise DeclineError(f"the name `{name}` is taken")
    for path, start in {(use.path, use.start) for use in uses}:
        drafts[path].splice(start or 0, (start or 0) + len(twin.name), name)
    for draft in drafts.values():
        files = files.written(draft).proved(draft)
    return files
