"""Ports a field, a list of base classes, or the module that a name is imported from."""

import ast

from consistency.match.diff import ScopeDiff
from consistency.match.pairing import Siblings
from consistency.outline.lexer import reindent
from consistency.outline.module import Import, Module, Scope
from consistency.outline.project import Project, base_names
from consistency.outline.statements import Statement
from consistency.outline.tokens import dotted
from consistency.port.definitions.files import Files
from consistency.port.definitions.uses import heirs_naming, require_none, uses_of
from consistency.port.draft import Draft
from consistency.port.imports import add_import, drop_if_unused, spelled
from consistency.port.lists import Listing
from consistency.port.needs import Needs
from consistency.port.nodes import New
from consistency.port.text import DeclineError


def fields(cls: Scope) -> dict[str, Statement]:
    declared = ((s.node, s) for s in cls.statement.children if isinstance(s.node, ast.AnnAssign))
    return {dotted(node.target): s for node, s in declared if "ClassVar" not in ast.unparse(node.annotation)}


def _needs(siblings: Siblings, ours: Scope, theirs: Scope, files: Files) -> Needs:
    ours, theirs = files.scope(ours), files.scope(theirs)
    return Needs(Draft(theirs.module), files.siblings(siblings).pairing(ScopeDiff(ours, ours), theirs), ours, [])


def port_field(siblings: Siblings, ours: Scope, theirs: Scope, name: str, files: Files) -> Files:
    """Only a last field with a default leaves the calls of the class as they are."""
    needs = _needs(siblings, ours, theirs, files)
    draft, cls = needs.draft, needs.pairing.target
    new, old, own = fields(needs.holder).get(name), fields(cls).get(name), fields(cls)
    order = list(fields(needs.holder))
    before = next((own[other] for other in order[: order.index(name)][::-1] if other in own), None) if new else None
    is_last = before is [None, *own.values()][-1]
    # A tuple may be unpacked, and the fields of a subclass come after these.
    is_last = is_last and not any(base.endswith("NamedTuple") for base in base_names(cls))
    is_last = is_last and not any(map(fields, heirs_naming(cls.name, cls, files.project)))
    keeps_calls = new and ((new.kind == "assign" and (old or is_last)) or (old and new.kind == old.kind))
    if not keeps_calls:
        require_none(list(uses_of(cls.owner or cls.module.top, cls.name, files.project)), cls.name)
    if new:
        needs.bring([ast.arg("", vars(new.node)["annotation"]), *new.parts[1:]], frozenset(order))
        text = needs.writer.write(new.span, [new.node])
        if old:
            draft.splice(*old.span, reindent(text, "", old.source.indent(old.line), first_line=False))
        elif own:
            position = before.position + 1 if before else next(iter(own.values())).position
            draft.insert(New(text), cls.statement, position)
        else:
            raise DeclineError("the sibling's class has no fields")
    elif old:
        require_none([use for use in uses_of(cls, name, files.project) if use[:2] != (cls.module.path, old.line)], name)
        draft.remove(old)
    files = files.written(draft).proved(draft)
    if _lacks_default_late(files.scope(cls)) and not (_lacks_default_late(cls) or _lacks_default_late(needs.holder)):
        raise DeclineError("a field without a default would follow one that has a default")
    return files


def _lacks_default_late(cls: Scope) -> bool:
    defaults = [field.kind == "assign" for field in fields(cls).values()]
    return defaults != sorted(defaults)


def port_bases(siblings: Siblings, ours: Scope, theirs: Scope, files: Files) -> Files:
    old, needs = siblings.source.earlier(ours), _needs(siblings, ours, theirs, files)
    ours, theirs, draft = needs.holder, needs.pairing.target, needs.draft
    assert old and isinstance(ours.node, ast.ClassDef) and isinstance(theirs.node, ast.ClassDef)
    spans = (*map(draft.source.span, theirs.node.bases), *map(draft.source.span, theirs.node.keywords))
    if len(old.statement.parts) - len(old.decorators) != len(spans):
        raise DeclineError("the sibling has other bases")
    own = dict(zip(map(ast.dump, old.statement.parts[len(old.decorators) :]), spans, strict=True))
    bases: list[ast.expr | ast.keyword] = [*ours.node.bases, *ours.node.keywords]
    items = []
    for base in bases:
        if ast.dump(base) not in own:
            known = files.project.resolve(dotted(base), ours.module.top)
            if needs.pairing.dialect.across_flavours and not (known and not known.members):
                raise DeclineError(f"nothing shows that `{ast.unparse(base)}` suits the sibling's concurrency model")
            needs.bring([base], frozenset())
        items.append(own.get(ast.dump(base)) or needs.writer.write(ours.module.source.span(base), [base]))
    if spans and items:
        draft.relist(Listing(draft.source.text.rindex("(", 0, spans[0][0]) + 1, spans, tuple(items)))
    else:
        start = draft.source.span(theirs.node)[0]
        listed = f"({', '.join(map(str, items))})" * bool(items)
        draft.splice(start, draft.source.text.index(":", start), f"class {theirs.name}{listed}")
    for name in sorted({*base_names(old)} - {*base_names(ours)}):
        lost = files.project.resolve(name, theirs.module.top)
        if not lost or (lost.attributes & theirs.identifiers) - ours.identifiers - {"__init__"}:
            raise DeclineError(f"the sibling may rely on what it inherits from `{name}`")
        drop_if_unused(draft, name, files.project)
    return files.written(draft).proved(draft)


def _leads_to(target: Module, imported: Import, importer: Module, project: Project) -> bool:
    """Whether that import would load the target, which would close a circle."""
    queue, seen = [(imported, importer)], set[Module]()
    for one, holder in queue:
        for name in (one.module, f"{one.module}.{one.name}".lstrip(".")):
            if (module := project.find_module(project.locate(name, one.level, holder.path))) and module not in seen:
                seen.add(module)
                queue += [
                    (i, module) for i in module.top.imports.values() if i.statement.parent is module.top.statement
                ]
    return target in seen


def port_import(ours: Scope, theirs: Scope, name: str, files: Files) -> Files:
    source, target = files.scope(ours).module, files.scope(theirs).module
    new, old, draft = source.top.imports[name], target.top.imports[name], Draft(target)
    line = target.source.between(old.statement.line, old.statement.last_line)
    if old.statement.parent is not target.top.statement or new.statement.parent is not source.top.statement:
        raise DeclineError(f"`{name}` is imported under a condition")
    if _leads_to(target, new, source, files.project) or ";" in line:
        raise DeclineError(f"the sibling cannot import `{name}` in that way")
    module, text = spelled(new, source, target)
    spans = tuple(map(target.source.span, vars(old.statement.node)["names"]))
    if rest := tuple(span for span in spans if span != target.source.span(old.alias)):
        draft.relist(Listing(spans[0][0], spans, rest))
        add_import(draft, target.top.statement, module, text, files.project)
    else:
        draft.splice(*old.statement.span, f"from {module} import {text}" if module else f"import {text}")
    return files.written(draft).proved(draft)
