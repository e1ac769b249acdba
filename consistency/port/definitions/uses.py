"""Removes or renames a definition, after a search of the repository for its uses."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

from consistency.errors import UnreadableError
from consistency.match.names import asynchronous_spellings, synchronous_spellings
from consistency.match.pairing import Siblings
from consistency.outline.module import Module, Scope
from consistency.outline.project import Project, base_names
from consistency.outline.statements import Statement
from consistency.outline.tokens import dotted
from consistency.port.definitions.files import Files
from consistency.port.draft import Draft
from consistency.port.imports import drop_if_unused
from consistency.port.reads import defines
from consistency.port.text import DeclineError
from consistency.port.values import Values, builtin_class

LISTED = 5  # uses that a refusal names
_SETTINGS = (".toml", ".cfg", ".ini", ".yaml", ".yml", ".sh")  # where entry points and scripts name Python code


class Use(NamedTuple):
    path: str
    line: int
    start: int | None  # of the name, if it certainly means the definition
    is_remote: bool = False  # its file never names the class


def uses_of(holder: Scope, name: str, project: Project) -> Iterator[Use]:
    """Whatever may mean a member of that class or top level. Only what certainly means something else is left out."""
    for path in _files_naming(name, (".py", ".pyi"), project):
        try:
            yield from _uses_in(project.module(path), holder, name, project)
        except UnreadableError:
            yield Use(path, 1, None)
    file = PurePosixPath(holder.module.path)
    owner = holder.name if holder.is_class else file.parent.name if file.stem == "__init__" else file.stem
    reference = re.compile(rf"\b{re.escape(owner)}(\.py:)?[.:]{name}\b".encode())
    for path in _files_naming(name, _SETTINGS, project):
        lines = enumerate(project.tree.read(path).splitlines(), 1)
        yield from (Use(path, number, None) for number, line in lines if reference.search(line))
    if holder.is_class:
        yield from (use for cls in project.lineage(holder) for use in _computed_lookups(cls, name))


def heirs_naming(name: str, holder: Scope, project: Project) -> Iterator[Scope]:
    """The subclasses in files that hold this word."""
    for path in _files_naming(name, (".py",), project):
        with suppress(UnreadableError):
            yield from (cls for cls in project.module(path).classes if holder in project.lineage(cls)[1:])


def _files_naming(name: str, endings: tuple[str, ...], project: Project) -> Iterator[str]:
    for path in project.tree.entries:
        if path.endswith(endings) and project.tree.is_regular(path):
            try:
                if name.encode() in project.tree.read(path):
                    yield path
            except UnreadableError:
                yield from [path] * path.endswith((".py", ".pyi"))


def _computed_lookups(cls: Scope, name: str) -> Iterator[Use]:
    """As in `getattr(self, f"on_{event}")`."""
    for node in ast.walk(cls.node):
        match node:
            case ast.Call(func=ast.Name("getattr"), args=[ast.Name("self" | "cls"), key, *_]):
                pieces = (piece.value for piece in ast.walk(key) if isinstance(piece, ast.Constant))
                words = (word for piece in pieces for word in re.findall(r"\w+", re.sub("%.", " ", str(piece))))
                if not isinstance(key, ast.Constant) and all(word in name for word in words):
                    yield Use(cls.module.path, node.lineno, None)


def _uses_in(module: Module, holder: Scope, name: str, project: Project) -> Iterator[Use]:
    def holds(cls: Scope | None) -> bool:
        return bool(cls and holder in project.lineage(cls))

    is_remote, member = holder.is_class and holder.name not in module.top.identifiers, holder.members.get(name)
    is_method = member and member.is_function and not member.decorators
    nodes = [node for node in ast.walk(module.tree) if name in _names_in(node)]
    origins = {n.module for n in ast.walk(module.tree) if isinstance(n, ast.ImportFrom) and {*n.names} & {*nodes}}
    for node in nodes:
        start, end = module.source.span(node)  # type: ignore[arg-type]
        scope = module.scope_at(line := module.source.line_of(start))
        cls = scope if scope.is_class else scope.owner
        meant: object = None
        if isinstance(node, ast.Attribute):
            start, receiver = end - len(name), dotted(node.value)
            values = Values(project, scope, cls)
            meant = (cls if receiver in ("cls", "super()") else values.kind(receiver)) or values.callee(receiver)
            if isinstance(meant, Scope) and meant.is_class:  # a base or a mixin may be talking to the sibling
                is_apart = meant not in project.lineage(holder) and _has_its_own(meant, name, project)
                meant = holder if holds(meant) else meant if is_apart else None
            elif isinstance(meant, Scope):
                found = None if meant.is_function else project.resolve(name, meant)
                meant = found and (found.owner or found.module.top)
            elif "()" in receiver or not _is_from_outside(str(meant), module, project):
                meant = None
        elif isinstance(node, ast.Name | ast.alias):
            is_local = scope.is_function and name in scope.bound and name not in scope.imports
            if holder.is_class:  # as in `alias = method`
                meant = None if cls is holder and not (scope.is_function and line > scope.line) else node
            elif len(origins) > 1 and not is_local:  # which one it means is settled when it runs
                meant = None
            elif is_local or not (found := project.resolve(getattr(node, "asname", None) or name, scope)):
                meant = node
            else:
                meant = found.owner or found.module.top
        elif not isinstance(node, ast.Constant):  # another definition, which matters if it overrides or is overridden
            is_related = (
                holder.is_class and scope.owner and (holds(scope.owner) or scope.owner in project.lineage(holder))
            )
            meant = None if is_related and scope.owner is not holder else node
        # As in `client.chat.completions`.
        is_namespace = is_remote and is_method and re.match(r"\.[^_]", module.source.text[end : end + 2])
        if meant is holder or (meant is None and not is_namespace):
            yield Use(module.path, line, start if meant else None, is_remote)


def _names_in(node: ast.AST) -> list[object]:
    """A string counts if it reads as a name, a path to one, or an annotation."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        is_code = re.fullmatch(r"[\w.:,|\[\]]+", node.value.replace(", ", ",").replace(" | ", "|"))
        return re.findall(r"\w+", node.value) if is_code else []
    return [getattr(node, field, None) for field in ("attr", "id", "name")]


def _has_its_own(cls: Scope, name: str, project: Project) -> bool:
    is_protocol = any(base.endswith("Protocol") for base in base_names(cls))
    return not is_protocol and any(name in b.bound or f"self.{name} =" in b.text for b in project.lineage(cls))


def _is_from_outside(full_name: str, module: Module, project: Project) -> bool:
    """A built-in class, or something of a library. What `typing` has may stand for anything."""
    package = full_name.partition(".")[0]
    imports = (i for i in module.top.imports.values() if not i.level and i.module.partition(".")[0] == package)
    homes = [project.locate(m, 0, module.path) for i in imports for m in (i.module, f"{i.module}.{i.name}")]
    return bool(builtin_class(package) or (homes and not any(homes) and not package.startswith("typing")))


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
        is_taken = is_taken or any(name in cls.bound for cls in heirs_naming(name, holder, files.project))
    else:
        is_taken = any(name in scope.bound for draft in drafts.values() for scope in draft.module.top.walk())
    if is_taken:
        raise DeclineError(f"the name `{name}` is taken")
    for path, start in {(use.path, use.start) for use in uses}:
        drafts[path].splice(start or 0, (start or 0) + len(twin.name), name)
    for draft in drafts.values():
        files = files.written(draft).proved(draft)
    return files
