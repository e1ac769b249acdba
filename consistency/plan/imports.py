"""Adds an import to a draft where the file's own order puts it, and drops one that a port leaves unused."""

import ast
import posixpath
import re
import sys

from consistency.outline.module import Import, Module
from consistency.outline.project import Project
from consistency.outline.statements import Statement
from consistency.plan.draft import Draft
from consistency.plan.lists import Listing
from consistency.plan.text import DeclineError


def spelled(imported: Import, source: Module, target: Module) -> tuple[str, str]:
    """The module as `target` must write it (empty for a plain `import`), and what follows `import`."""
    alias = imported.alias
    name = f"{alias.name} as {alias.asname}" if alias.asname else alias.name
    if imported.name is None:
        return "", name
    if not imported.level:
        return imported.module, name
    package = posixpath.join("/", posixpath.dirname(source.path), *[".."] * (imported.level - 1))
    wanted = posixpath.join(package, *imported.module.split("."))
    steps = posixpath.relpath(wanted, posixpath.join("/", posixpath.dirname(target.path))).split("/")
    return "." * (1 + steps.count("..")) + ".".join(step for step in steps if step not in ("..", ".")), name


def import_line(module: str, name: str) -> str:
    return f"from {module} import {name}" if module else f"import {name}"


def add_import(draft: Draft, holder: Statement, module: str, name: str, project: Project) -> None:
    """`holder` is the module, or a block in it such as `if TYPE_CHECKING:`."""
    source = draft.source
    existing = _leading_imports(holder)
    for statement in existing:
        if module and _module_of(statement) == module and isinstance(statement.node, ast.ImportFrom):
            if statement.node.names[0].name != "*":
                _add_name(draft, statement, name)
                return
    line = import_line(module, name)
    if not existing:
        _add_first_import(draft, holder, line)
        return
    order = _order(module or name, bool(module), draft.module, project)
    orders = [_order(_module_of(s), isinstance(s.node, ast.ImportFrom), draft.module, project) for s in existing]
    section = [(s, o) for s, o in zip(existing, orders, strict=True) if o[0] == order[0]]
    before = [s for s, o in section or zip(existing, orders, strict=True) if o <= order]
    indent, gap = source.indent(existing[0].line), "" if section else "\n"
    if before:
        end = source.line_start(before[-1].last_line + 1) - 1
        draft.splice(end, end, f"\n{gap}{indent}{line}")
    else:
        start = source.line_start((section[0][0] if section else existing[0]).line)
        draft.splice(start, start, f"{indent}{line}\n{gap}")


def drop_if_unused(draft: Draft, name: str) -> None:
    imported = draft.module.top.imports.get(name)
    if (
        imported is None
        or imported.statement.parent is not draft.module.top.statement
        or ("dropped", name) in draft.notes
    ):
        return
    statement = imported.statement
    mention = re.compile(rf"\b{re.escape(name)}\b")
    own_lines = draft.source.between(statement.line, statement.last_line)
    if len(mention.findall(draft.render())) > len(mention.findall(own_lines)) or "#" in own_lines or ";" in own_lines:
        return
    draft.remember(("dropped", name))
    listing = draft.listing(_names(draft, statement))
    if remaining := tuple(item for item in listing.items if item != draft.source.span(imported.alias)):
        draft.relist(listing._replace(items=remaining))
    else:
        draft.splice(draft.source.line_start(statement.line), draft.source.line_start(statement.last_line + 1), "")
        draft.remember(("import gone", statement))


def _leading_imports(holder: Statement) -> list[Statement]:
    """Those above the first definition: a late import is late for a reason."""
    found = []
    for statement in holder.children:
        if statement.kind in ("def", "class"):
            break
        if statement.kind == "import" and ";" not in statement.source.lines[statement.line - 1]:
            found.append(statement)
    return found


def _module_of(statement: Statement) -> str:
    node = statement.node
    if isinstance(node, ast.ImportFrom):
        return "." * node.level + (node.module or "")
    return node.names[0].name if isinstance(node, ast.Import) else ""


def _order(module: str, is_from: bool, importer: Module, project: Project) -> tuple[int, bool, int, str]:
    """As isort has it: future, standard library, other packages, the project, relative."""
    top = module.partition(".")[0].partition(" ")[0]
    if not top:
        section = 4
    elif top in sys.stdlib_module_names:
        section = int(top != "__future__")
    else:
        section = 3 if top == importer.path.partition("/")[0] or project.locate(top, 0, importer.path) else 2
    return section, is_from, len(module.lstrip(".")) - len(module), module.lower()


def _names(draft: Draft, statement: Statement) -> Listing:
    spans = tuple(map(draft.source.span, getattr(statement.node, "names", ())))
    return Listing(spans[0][0], spans, spans)


def _add_name(draft: Draft, statement: Statement, name: str) -> None:
    if ("import gone", statement) in draft.notes:
        raise DeclineError(f"another port removed the import that `{name}` would join")
    listing = draft.listing(_names(draft, statement))
    texts = [item if isinstance(item, str) else draft.source.text[slice(*item)] for item in listing.items]
    position = sum(_name_order(text) < _name_order(name) for text in texts)
    draft.relist(listing._replace(items=(*listing.items[:position], name, *listing.items[position:])))


def _name_order(name: str) -> tuple[int, str]:
    return 0 if name.isupper() else 1 if name[0].isupper() else 2, name.lower()


def _add_first_import(draft: Draft, holder: Statement, line: str) -> None:
    source, first = draft.source, holder.children[0]
    indent = source.indent(first.line)
    again = ("first import", holder) in draft.notes
    draft.remember(("first import", holder))
    if first.kind == "doc":
        end = source.line_start(first.last_line + 1) - 1
        draft.splice(end, end, "\n" * (2 - again) + indent + line)
        return
    top = first.line  # a comment that touches the first statement is its own, unless it must lead the file
    while top > first.lead_line and re.match(r"\s*#(?!!|.*coding[:=])", source.lines[top - 2]):
        top -= 1
    start = source.line_start(top)
    draft.splice(start, start, f"{indent}{line}\n")
    if not again:
        draft.splice(start, start + 1, "\n" * (1 + (first.kind in ("def", "class"))) + source.text[start])
