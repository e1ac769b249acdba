"""Adds an import to a draft where the file's own order puts it, and drops one that a port leaves unused."""

import ast
import posixpath
import re
import sys
from collections.abc import Iterator
from itertools import pairwise

from consistency.outline.module import Import, Module
from consistency.outline.project import Project
from consistency.outline.source import Source
from consistency.outline.statements import Statement
from consistency.port.draft import Draft
from consistency.port.lists import Listing
from consistency.port.text import Splice, start_below_heading

Order = tuple[int, bool, int, str]
Line = tuple[Order, str]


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


def plain_imports(module: Module) -> list[str]:
    """The modules that it loads with `import a.b` at its top level."""
    nodes = (statement.node for statement in module.top.statement.children)
    return [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names if not alias.asname]


def add_import(draft: Draft, holder: Statement, module: str, name: str, project: Project) -> None:
    """`holder` is the module, or a block in it such as `if TYPE_CHECKING:`."""
    for statement in _leading_imports(holder, draft):
        node = statement.node
        if isinstance(node, ast.ImportFrom) and _module_of(statement) == module and node.names[0].name != "*":
            _add_name(draft, statement, name)
            return
    if (module, name) not in (earlier := draft.ledger.new_imports.get(holder, ())):
        draft.ledger.new_imports[holder] = (*earlier, (module, name))
        _lay_out(draft, holder, project)


def drop_if_unused(draft: Draft, name: str, project: Project) -> None:
    root, source = draft.module.top.statement, draft.source
    imported = draft.module.top.imports.get(name)
    if imported is None or imported.statement.parent is not root or name in draft.ledger.dropped_names:
        return
    statement = imported.statement
    mention = re.compile(rf"\b{re.escape(name)}\b")
    own_lines = source.between(statement.line, statement.last_line)
    if "#" in own_lines or ";" in own_lines or len(mention.findall(draft.render())) > len(mention.findall(own_lines)):
        return
    draft.ledger.dropped_names.add(name)
    listing = draft.listing(_names(draft, statement))
    if remaining := tuple(item for item in listing.items if item != source.span(imported.alias)):
        draft.relist(listing._replace(items=remaining))
    else:
        draft.splice(source.line_start(statement.line), source.line_start(statement.last_line + 1), "")
        draft.ledger.dropped_imports.add(statement)
        _lay_out(draft, root, project)


def _lay_out(draft: Draft, holder: Statement, project: Project) -> None:
    """Places all the block's new import lines afresh, since each has a say in the blank lines of the others."""
    names: dict[tuple[str, str], list[str]] = {}
    for module, name in draft.ledger.new_imports.get(holder, ()):
        names.setdefault((module, "" if module else name), []).append(name)
    lines = sorted(
        (
            _order(module or plain, bool(module), draft.module, project),
            import_line(module, ", ".join(sorted(listed, key=_name_order))),
        )
        for (module, plain), listed in names.items()
    )
    existing = {
        statement: _order(_module_of(statement), isinstance(statement.node, ast.ImportFrom), draft.module, project)
        for statement in _leading_imports(holder, draft)
    }
    splices = _among(existing, lines, draft.source) if existing else [_first_imports(draft, holder, lines)]
    draft.import_splices[holder] = tuple(splices) if lines else ()


def _among(existing: dict[Statement, Order], lines: list[Line], source: Source) -> Iterator[Splice]:
    places: dict[tuple[Statement, bool], list[Line]] = {}
    for order, text in lines:
        section = [s for s, other in existing.items() if other[0] == order[0]] or list(existing)
        before = [statement for statement in section if existing[statement] <= order]
        places.setdefault((before[-1] if before else section[0], bool(before)), []).append((order, text))
    for (anchor, follows), alike in places.items():
        indent, own = source.indent(anchor.line), (existing[anchor], "")
        if follows:
            end = source.line_start(anchor.last_line + 1) - 1
            yield Splice(end, end, _joined([own, *alike], indent))
        else:
            start = source.line_start(anchor.line) + len(indent)
            yield Splice(start, start, _joined([*alike, own], indent))


def _joined(lines: list[Line], indent: str) -> str:
    """With a blank line between two sections."""
    rest = ("\n" * (1 + (above[0] != order[0])) + indent + text for (above, _), (order, text) in pairwise(lines))
    return "".join([*(text for _, text in lines[:1]), *rest])


def _first_imports(draft: Draft, holder: Statement, lines: list[Line]) -> Splice:
    source, first = draft.source, holder.children[0]
    indent = source.indent(first.line)
    text = indent + _joined(lines, indent)
    if dropped := next((s for s in holder.children if s in draft.ledger.dropped_imports), None):
        return Splice(source.line_start(dropped.line), source.line_start(dropped.line), f"{text}\n")
    if first.kind == "doc":
        end = source.line_start(first.last_line + 1) - 1
        return Splice(end, end, f"\n\n{text}")
    start = start_below_heading(first)
    return Splice(start, start, text + "\n" * (2 + (first.kind in ("def", "class"))))


def _leading_imports(holder: Statement, draft: Draft) -> list[Statement]:
    """Those above the first definition: a late import is late for a reason."""
    found = []
    for statement in holder.children:
        if statement.kind in ("def", "class"):
            break
        if statement.kind == "import" and ";" not in statement.source.lines[statement.line - 1]:
            found.append(statement)
    return [statement for statement in found if statement not in draft.ledger.dropped_imports]


def _module_of(statement: Statement) -> str:
    node = statement.node
    if isinstance(node, ast.ImportFrom):
        return "." * node.level + (node.module or "")
    return node.names[0].name if isinstance(node, ast.Import) else ""


def _order(module: str, is_from: bool, importer: Module, project: Project) -> Order:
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
    listing = draft.listing(_names(draft, statement))
    texts = [item if isinstance(item, str) else draft.source.text[slice(*item)] for item in listing.items]
    position = sum(_name_order(text) < _name_order(name) for text in texts)
    draft.relist(listing._replace(items=(*listing.items[:position], name, *listing.items[position:])))


def _name_order(name: str) -> tuple[int, str]:
    return 0 if name.isupper() else 1 if name[0].isupper() else 2, name.lower()
