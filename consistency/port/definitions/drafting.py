"""Drafts the twin of a new function: an empty one goes in first, and is then filled and proved as any port is."""

import ast
import re
from collections.abc import Iterator

from consistency.match.case import Case
from consistency.match.changes import Change
from consistency.match.diff import ScopeDiff
from consistency.match.pairing import Pairing, Siblings
from consistency.outline.guards import is_guard
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.token_types import Attribute, Variable
from consistency.outline.tokens import dotted
from consistency.port.copies import Copier
from consistency.port.definitions.files import Files
from consistency.port.definitions.receivers import require_known_receivers
from consistency.port.definitions.uses import statements_of
from consistency.port.draft import Draft
from consistency.port.needs import Needs
from consistency.port.nodes import New
from consistency.port.proof.result import Ported
from consistency.port.reads import everything_in
from consistency.port.text import DeclineError, Splice
from consistency.port.values import MAX_STEPS, use_of

_STREAMS = ("Iterator", "Iterable", "Generator")


def add(siblings: Siblings, ours: Scope, home: Scope, name: str, files: Files) -> Files:
    siblings, ours, home = files.siblings(siblings), files.scope(ours), files.scope(home)
    if siblings.counterparts.of(ours) in home.members.values():  # it came with its first caller
        return files
    if ours.is_class:
        return _add_class(siblings, ours, home, name, files)
    if ours.is_stub and ours.owner:
        raise DeclineError(f"`{ours.symbol}` has no body to start from")
    if name == "__await__" and not home.module.is_asynchronous:
        raise DeclineError("nothing in the sibling is awaited")
    if name == "__aiter__" != ours.name and not ours.is_generator:  # it stays a plain method
        if ast.unparse(ours.statement.children[-1].node) != "return self" or len(ours.statements) > 1:
            raise DeclineError("nothing shows that what it returns is an async iterator")
        return _drafted(siblings, ours, home, name, False, files)
    if ours.is_async or not _is_async_there(ours, home, siblings):
        return _drafted(siblings, ours, home, name, ours.is_async and _is_async_there(ours, home, siblings), files)
    drafted = _drafted(siblings, ours, home, name, True, files)
    twin = drafted.scope(home).members[name + ours.key.removeprefix(ours.name)]
    is_protocol = name != ours.name and name.endswith("__")
    if not (is_protocol or re.search(r"\b(await|async with|async for)\b", ast.unparse(twin.node))):
        return _drafted(siblings, ours, home, name, False, files)
    if not is_protocol and (name.endswith("__") or "#" in ours.key or "property" in twin.statement.text):
        raise DeclineError(f"`{name}` would have to await, and cannot")
    return drafted


def _is_async_there(ours: Scope, home: Scope, siblings: Siblings) -> bool:
    """As the twins of its neighbours of the same flavour are."""
    alike = [f for f in siblings.source.new.scopes() if f.is_function and f.is_async == ours.is_async]
    flips = any((twin := siblings.counterparts.of(f)) and twin.is_async != f.is_async for f in alike)
    return ours.is_async != flips and (ours.is_async or home.module.is_asynchronous)


def _drafted(siblings: Siblings, ours: Scope, home: Scope, name: str, is_async: bool, files: Files) -> Files:
    role = "".join(f"@{name}.{role}\n" for role in ours.key.split("#")[1:])
    draft, gap = Draft(home.module), "\n" if home.is_class else "\n\n"
    empty = f"{role}{'async ' * is_async}def {name}():\n{draft.unit}{'yield' if ours.is_generator else 'pass'}"
    position = _position(ours, home, siblings)
    is_first = position == 0 or (not home.is_class and not home.statement.children[position - 1].block)
    following = home.statement.children[position:]
    is_tight = bool(following) and following[0].lead_line == following[0].line
    draft.insert(New(empty, lead=gap * bool(position), trail=gap * (is_first and is_tight)), home.statement, position)
    files = files.written(draft)

    key = name + ours.key.removeprefix(ours.name)
    siblings, ours, stub = files.siblings(siblings), files.scope(ours), files.scope(home).members[key]
    diff = ScopeDiff.adding(ours, [s for s in ours.statement.children if s in ours.statements])
    pairing, draft = siblings.pairing(diff, stub), Draft(stub.module)
    _require_same_habits(pairing)
    needs = Needs(draft, pairing, ours, [])
    if is_async and not ours.is_async and home.is_class:
        _learn_awaitables(needs)
    if name != ours.name:
        word = ours.naming.tokens[1]
        needs.twins |= {word: type(word).of(name), Variable(ours.name): Variable(name)}
    text = "\n\n".join(_written(statement, needs) for statement in statements_of(ours))
    if unset := sorted(needs.attributes - {word.name for word in ours.bound}):
        raise DeclineError(f"it reads `self.{unset[0]}`, and no place in the sibling would set that")
    holder, position = draft.position(stub.statement)
    draft.remove(stub.statement)
    draft.insert(New(text, lead=gap * bool(position)), holder, position)
    files = files.written(draft)

    twin, change = files.scope(stub), Change(diff.edits, frozenset())
    require_known_receivers(files.scope(ours), twin, files.project)
    sides = [[*f.decorators, *f.parameters, *f.statement.walk()] for f in (ours, twin)]
    cases = [Case(edit, "code", change, pairing) for edit in diff.edits]
    if not cases:
        return files.proved(draft)
    twins, kept = dict(zip(*sides, strict=True)), {stub.statement: twin.statement}
    return files.proved(draft, Ported(cases, [], files.project, twin, kept, twins))


def _position(ours: Scope, home: Scope, siblings: Siblings) -> int:
    """After the twin of the definition that it follows, else before the twin of the one that follows it."""
    members, block = (ours.owner or ours.module.top).members_in_order, home.statement.children
    index = members.index(ours)
    for neighbours, offset in ((reversed(members[:index]), 1), (members[index + 1 :], 0)):
        for twin in filter(None, map(siblings.counterparts.of, neighbours)):
            if twin.statement in block:
                whole = statements_of(twin)
                return (ours.module is home.module and ours.owner is home and ours.statement.position + 1) or (
                    whole[-1].position + 1 if offset else whole[0].position
                )
    return len(block)


def _written(statement: Statement, needs: Needs) -> str:
    source, node, name = statement.source, statement.node, needs.pairing.target.name
    assert isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    start = source.text.index(f" {node.name}", source.span(node)[0] + 2) + 1
    extra = [Splice(start, start + len(node.name), name), *_annotations(node, needs), *_flavour_labels(node, needs)]
    if name == "__anext__" != node.name:
        if any(isinstance(inner, ast.Try) for inner in ast.walk(node)) or "next(" in ast.unparse(node):
            raise DeclineError("nothing shows which iterators it reads, and how they end")
    inside = list(statement.walk())
    if any(getattr(inner.node, "level", 0) for inner in inside) and source.path != needs.draft.module.path:
        if source.path.rpartition("/")[0] != needs.draft.module.path.rpartition("/")[0]:
            raise DeclineError("it holds a relative import, and the sibling is in another folder")
    parts = [part for inner in inside for part in everything_in(inner)]
    if stream := _stream(node, needs):
        parts = [part for part in parts if getattr(part, "annotation", None) is not node.returns] + [stream[1]]
    declared = {word for inner in inside if inner.kind == "global" for word in inner.words}
    parts += [ast.Name(word, ast.Load()) for word in sorted(declared)]
    needs.bring(parts, frozenset().union(*(inner.writes for inner in inside)) - declared)
    top = statement.line
    while top > statement.lead_line and source.lines[top - 2].lstrip().startswith("#"):
        top -= 1
    top = statement.line if top == 1 else top  # that is the file's heading
    span = source.line_start(top) + len(source.indent(top)), source.line_start(statement.last_line + 1) - 1
    return needs.writer.write(span, [node], extra)


def _stream(node: ast.FunctionDef | ast.AsyncFunctionDef, needs: Needs) -> tuple[str, ast.expr] | None:
    """The annotation of a generator that changes its flavour, and what it yields."""
    returns, ours = node.returns, needs.holder
    if isinstance(returns, ast.Subscript) and ours.is_async != needs.pairing.target.is_async and ours.is_generator:
        if dotted(returns.value).endswith(_STREAMS):
            return dotted(returns.value), getattr(returns.slice, "elts", [returns.slice])[0]
    return None


def _annotations(node: ast.FunctionDef | ast.AsyncFunctionDef, needs: Needs) -> Iterator[Splice]:
    source = needs.holder.module.source
    if node.returns and (stream := _stream(node, needs)):
        name = "AsyncIterator" if needs.pairing.target.is_async else "Iterator"
        imported = needs.holder.module.top.imports.get(stream[0])
        needs.import_twin(imported.module if imported else "collections.abc", name)
        yield Splice(*source.span(node.returns), f"{name}[{needs.writer.write(source.span(stream[1]), [stream[1]])}]")
    annotations = (node.returns, *(arg.annotation for arg in ast.walk(node.args) if isinstance(arg, ast.arg)))
    for quoted in (inner for annotation in filter(None, annotations) for inner in ast.walk(annotation)):
        if isinstance(quoted, ast.Constant) and (twin := needs.renames.get(str(quoted.value))):
            yield Splice(*source.span(quoted), source.segment(quoted).replace(str(quoted.value), twin))


def _flavour_labels(node: ast.AST, needs: Needs) -> Iterator[Splice]:
    """`"async"` for `"sync"`, where each sibling has only its own."""
    source, target = needs.holder.module.source, needs.pairing.target
    theirs = (target.owner or target.module.top).text
    for label in ast.walk(node):
        if isinstance(label, ast.Constant) and label.value in ("sync", "async"):
            text = source.segment(label)
            other = text.replace(str(label.value), "async" if label.value == "sync" else "sync")
            if other in theirs and text not in theirs:
                yield Splice(*source.span(label), other)


def _learn_awaitables(needs: Needs) -> None:
    """A plain method that returns what an async one gives must be awaited too."""
    cls, project = needs.pairing.target_class, needs.pairing.siblings.project
    assert cls

    def gives_awaitable(name: str, hops: int) -> bool:
        method = project.method(cls, name.removeprefix("self.")) if name.startswith("self.") and hops else None
        if method is None or method.is_async:
            return bool(method and not method.is_generator)
        returned = (dotted(s.parts[0]) for s in method.statements if s.kind == "return" and s.parts)
        return any(gives_awaitable(call[:-2], hops - 1) for call in returned if call.endswith("()"))

    for word in map(needs.pairing.translate, needs.holder.words):
        if word.is_own_attribute and gives_awaitable(word, MAX_STEPS):
            needs.draft.ledger.copied_async[cls, word] = use_of(project.method(cls, word.name) or cls)


def _require_same_habits(pairing: Pairing) -> None:
    """The sibling has the attributes that it takes from the source's classes, and no custom against its guards."""
    ours, siblings, top = pairing.diff.new, pairing.siblings, pairing.target.module.top
    known = top.identifiers.union(
        *(base.attributes for c in top.module.classes for base in siblings.project.lineage(c))
    )
    taken = {pairing.translate(word).name for word in ours.words if word.is_attribute}
    if lacking := sorted(taken & ours.module.top.attributes - known):
        raise DeclineError(f"it uses `.{lacking[0]}`, which the sibling's classes do not have")
    for name in sorted(set(re.findall(r"\.(\w+) is (?:not )?None", ours.text))):
        if _is_never_none(pairing.translate(Attribute.of(name)).name, top):
            raise DeclineError(f"it compares `.{name}` with `None`, which the sibling never sets it to")
    for guard in filter(is_guard, ours.statements):
        alike = (f for f in siblings.source.new.scopes() if f is not ours and guard.text in f.text and f.is_function)
        twins = [twin for twin in map(siblings.counterparts.of, alike) if twin]
        key = pairing.from_new.key(guard)
        if twins and guard.words - ours.bound and all(s.key != key for twin in twins for s in twin.statements):
            raise DeclineError(f"`{twins[0].name}` does without the `{guard.brief}` of its own twin")


def _is_never_none(attribute: str, top: Scope) -> bool:
    """The file gives it truth values or numbers, and never `None`."""
    values = re.findall(rf"(?m)self\.{attribute}\b[^=\n]* = (None|True|False|\d+)$", top.text)
    return bool(values) and "None" not in values


def _add_class(siblings: Siblings, ours: Scope, home: Scope, name: str, files: Files) -> Files:
    is_flavoured = any(m.is_function and m.is_async != _is_async_there(m, home, siblings) for m in ours.walk())
    if ours.owner or is_flavoured or (name != ours.name and ours.members):
        raise DeclineError(f"nothing shows how the sibling would write the class `{ours.name}`")
    draft, top = Draft(home.module), ours.module.top
    Copier(Needs(draft, siblings.pairing(ScopeDiff(top, top), home), top, [])).copy_definition(ours.name)
    return files.written(draft).proved(draft)
