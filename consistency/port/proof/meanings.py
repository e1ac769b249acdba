"""Part of condition 2: what both siblings have under one name is the same kind of thing."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from consistency.match.align import ALIKE
from consistency.match.sequences import overlap
from consistency.outline.module import Scope
from consistency.outline.source import Source
from consistency.outline.statements import Parameter, Statement
from consistency.outline.token_types import Token
from consistency.outline.tokens import dotted, tokens_of
from consistency.port.flow import variables_read
from consistency.port.proof.result import Code, Ported
from consistency.port.proof.shapes import calling_style, result_shapes, shape_of
from consistency.port.reads import token_of
from consistency.port.values import origin_of
from consistency.presence.conditions import terms
from consistency.presence.place import Place

# Seconds and bytes are what a name without a unit usually means.
_UNITS = {
    word: unit.split()[0]
    for unit in ("ms millis milliseconds", "us", "ns", "minutes", "hours", "kb", "mb")
    for word in unit.split()
}


def other_meanings(port: Ported) -> Iterator[str]:
    yield from _other_attributes(port)
    yield from _other_helpers(port)
    yield from _other_values(port)
    yield from _named_in_text(port)
    for source, before, after in port.written():
        if (lacking := _lacking_members(after) - _lacking_members(before)) and not _lacking_members(source):
            yield f"the sibling's `{min(lacking)[0]}` has no `{min(lacking)[1]}`"
        if not _unsupported(source):
            unsupported = _unsupported(after) - _unsupported(before)
            yield from (f"the sibling's `{name}` has no `{method}`" for name, method in sorted(unsupported))
        ours, theirs = dict(_definitions(source)), dict(_definitions(after))
        known = dict(_definitions(before))
        for token, definition in ours.items():
            twin = theirs.get(name := port.translate(token))
            if twin and name not in known and _is_used_otherwise(definition, twin, source):
                yield f"the sibling's `{twin.name}` is not used as the source's is"


def _definitions(code: Code) -> Iterator[tuple[Token, Scope]]:
    """The functions of its own file that the code names."""
    for node in (node for statement in code.statements for node in statement.nodes):
        token = token_of(node) if isinstance(node, ast.Name | ast.Attribute) else None
        if token and token.name in _function_names(code.statements[0].source):
            if isinstance(found := code.values.callee(dotted(node)), Scope) and found.is_function:
                yield token, found


@lru_cache(maxsize=8)
def _function_names(source: Source) -> frozenset[str]:
    return frozenset(re.findall(r"def (\w+)\(", source.text))


def _is_used_otherwise(ours: Scope, theirs: Scope, code: Code) -> bool:
    """One is a property, or takes the same parameters in another order, or gives back another shape."""
    styles = [any(name.endswith("property") for name in calling_style(function)[1]) for function in (ours, theirs)]
    names = [[p.name for p in f.parameters if not p.is_keyword_only] for f in (ours, theirs)]
    is_shuffled = any(a != b and a in names[1] for a, b in zip(*names, strict=False))
    calls = (node for s in code.statements for node in s.nodes if dotted(node).endswith(f"{ours.name}()"))
    is_shuffled &= any(getattr(call, "args", None) for call in calls)
    lengths = [{shape for shape in result_shapes(function) if isinstance(shape, int)} for function in (ours, theirs)]
    return styles[0] != styles[1] or is_shuffled or (lengths[0] != lengths[1] and code.statements[0].kind != "call")


def _other_values(port: Ported) -> Iterator[str]:
    """A variable that is None, or another kind of container, for the sibling alone; a key that its table lacks."""
    for ours, theirs in port.added.items():
        for name in sorted(variables_read(ours) & port.source.bound - {"self"}) if port.after.is_function else ():
            twin = port.translate(name)
            mine, others = _holdings(port.source_flow.setters(ours, name)), _holdings(port.flow.setters(theirs, twin))
            may_be_none = "None" in others - mine or _is_tested_later(twin, theirs, port)
            if may_be_none and takes_apart(theirs, twin) and "#None" not in theirs.tokens:
                tests = Place(port.reach.step(theirs)).known
                if not any(twin in term.tokens for test in tests for term in terms(test)):
                    yield f"`{twin}` may be None there in the sibling"
            has_amount = any(
                type(n) is ast.Constant and type(n.value) in (int, float) and n.value for n in theirs.nodes
            )
            if has_amount and _UNITS.get(name.rpartition("_")[2]) != _UNITS.get(twin.rpartition("_")[2]):
                yield f"the sibling's `{twin}` may be in another unit than `{name}`"
            kinds = mine - {"", "None"}, others - {"", "None"}
            if kinds[0] and kinds[0].isdisjoint(kinds[1]) and kinds[1] & {"generator", "set()", "list()", "iter()"}:
                yield f"`{twin}` holds another kind of value in the sibling"
            has_text = any(isinstance(getattr(node, "value", None), str | bytes) for node in theirs.nodes)
            if has_text and {frozenset(kind) for kind in kinds} == {frozenset(["str()"]), frozenset(["bytes()"])}:
                yield f"`{twin}` is text for one sibling and bytes for the other"
            if any(dotted(node) == f"{twin}[]" for node in theirs.nodes):
                mine_in_order = [
                    list(map(port.translate, items)) for items in _tuples(port.source_flow.setters(ours, name))
                ]
                if any(
                    a != b and sorted(a) == sorted(b)
                    for a in mine_in_order
                    for b in _tuples(port.flow.setters(theirs, twin))
                ):
                    yield f"`{twin}` holds its items in another order in the sibling"
        for name in sorted(word for word in ours.words - ours.writes if word.is_own_attribute):
            if takes_apart(theirs, twin := port.translate(name)) and _is_lazy(name, theirs, port):
                yield f"`{twin}` may be None there in the sibling"
        match theirs.node:
            case ast.AugAssign(target=ast.Subscript(slice=ast.Constant(value=str(key)))):
                if port.after.module.source.text.count(key) == 1 < port.source.module.source.text.count(key):
                    yield f"nothing in the sibling would set the key `{key}` first"


def _is_tested_later(name: Token, theirs: Statement, port: Ported) -> bool:
    """The sibling, on its own, asks whether that same value is None, and has not taken it for granted by then."""
    for statement in (s for s in port.after.statements if name in s.words and s in port.earlier):
        if statement.kind == "if" and any(ast.unparse(n) == f"{name} is None" for n in statement.nodes):
            is_same = port.flow.setters(statement, name) == port.flow.setters(theirs, name)
            return is_same and port.is_own(statement) and statement.line > theirs.line
        if takes_apart(statement, name):
            break
    return False


def _tuples(setters: frozenset[Statement | None]) -> list[list[Token]]:
    return [tokens_of(s.parts[-1]) for s in setters if s and s.kind == "assign" and isinstance(shape_of(s), int)]


def _is_lazy(name: Token, theirs: Statement, port: Ported) -> bool:
    """The attribute starts as None for the sibling alone, which nowhere takes it for granted."""
    twin, cls = port.translate(name), port.pairing.target_class
    if not (cls and port.source.owner) or "NoneType()" not in _starts(cls, twin) - _starts(port.source.owner, name):
        return False
    earlier = (step for own in port.reach.own if own.statement.line < theirs.line for step in (own, *own.walk()))
    uses = ([s for s in method.statements if twin in s.words] for method in cls.members.values())
    is_granted = any(takes_apart(found[0], twin) for found in uses if found)
    return not (is_granted or any(twin in step.statement.words for step in earlier))


def _named_in_text(port: Ported) -> Iterator[str]:
    """Text is not translated, so it must not look up a name that the sibling spells otherwise."""
    for node in (node for statement in port.added for node in statement.nodes):
        match node:
            case ast.Call(func=ast.Name(id="locals" | "vars"), args=[]):
                for name in sorted(n for n in port.source.bound if n.is_variable and port.translate(n) != n):
                    yield f"it may look `{name}` up by its name, which is `{port.translate(name)}` in the sibling"
            case ast.Call(
                func=ast.Name(id="getattr" | "hasattr"), args=[ast.Name(id="self"), ast.Constant(str(text)), *_]
            ):
                lineages = (port.project.lineage(cls) if cls else [] for cls in (port.source.owner, port.cls))
                if [any(cls.has_attribute(text) for cls in lineage) for lineage in lineages] == [True, False]:
                    yield f"it looks `{text}` up by its name, and the sibling has no such attribute"


def _holdings(setters: frozenset[Statement | None]) -> set[object]:
    plain = [s for s in setters if s and s.kind in ("assign", "parameter") and len(s.assigned) == 1]
    shapes = (shape_of(s) if not isinstance(s, Parameter) and s.tokens[-1] != "#None" else s.tokens[-1] for s in plain)
    return {"None" if shape == "#None" else shape if type(shape) is str else "" for shape in shapes}


def takes_apart(statement: Statement, name: str) -> bool:
    """In a way that fails for None, and not after a test in the same expression."""
    takers = (ast.Attribute, ast.Subscript, ast.BinOp, ast.For, ast.Starred)
    for node in (statement.node, *statement.nodes):
        is_ordered = isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE)
        if isinstance(node, takers) or is_ordered or dotted(node) == "len()":
            if any(dotted(child) == name for child in ast.iter_child_nodes(node)):
                return not any(isinstance(inner, ast.BoolOp | ast.IfExp) for inner in statement.nodes)
    return False


def _other_attributes(port: Ported) -> Iterator[str]:
    """An attribute that is new to the source must be new to the sibling, or start with the same value there."""
    old, ours, theirs = port.old_source.owner, port.source.owner, port.pairing.target_class
    if not (old and ours and theirs):
        return
    for name in sorted({word for s in (*port.added, *port.changed) for word in s.words if word.is_own_attribute}):
        if not old.has_attribute(name.name) and port.pairing.siblings.class_mentions(theirs, port.translate(name).name):
            starts = _starts(ours, name), _starts(theirs, port.translate(name))
            if starts[1] and starts[0] and starts[0].isdisjoint(starts[1]):
                yield f"the sibling uses `{name}` for something else"


def _other_helpers(port: Ported) -> Iterator[str]:
    """A function or class that is new to the source, where the sibling has an older one of that name."""
    project, pairing = port.pairing.siblings.project, port.pairing
    for name in sorted({word for s in (*port.added, *port.changed) for word in s.words}):
        holders = port.old_source.module.top, port.source.module.top
        theirs = port.before.module.top.members.get(port.translate(name)) if name.is_variable else None
        if name.is_own_attribute and port.old_source.owner and port.source.owner and pairing.target_class:
            holders = port.old_source.owner, port.source.owner
            theirs = project.method(pairing.target_class, port.translate(name).name)
        ours = holders[1].members.get(name.name)
        if ours and theirs and name.name not in holders[0].identifiers and pairing.siblings.target.earlier(theirs):
            words = ({w.name for inner in s.walk() for w in inner.words if w != "self"} for s in (ours, theirs))
            if theirs.module is port.before.module and overlap(*words) < ALIKE:
                yield f"`{name}` means something else in the sibling's file"


def _starts(cls: Scope, name: Token) -> set[str]:
    statements = cls.members["__init__"].statements if "__init__" in cls.members else ()
    return {origin_of(s.parts[-1]) for s in statements if s.kind == "assign" and name in s.writes}


def _unsupported(code: Code) -> set[tuple[str, str]]:
    """Objects of the project's classes that lack the special method which their use calls."""
    uses = (use for s in code.statements for node in (s.node, *s.nodes) for use in _special_methods(node))
    return {
        (name, methods[0])
        for value, methods in uses
        if isinstance(code.values.kind(name := dotted(value)), Scope)
        and all(code.values.lacks(name, method) for method in methods)
    }


def _special_methods(node: ast.AST) -> Iterator[tuple[ast.AST, tuple[str, ...]]]:
    match node:
        case ast.UnaryOp(op=ast.Not(), operand=value) | ast.If(test=value) | ast.While(test=value):
            yield value, ("__len__", "__bool__")
        case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[value]):
            yield value, ("__contains__", "__iter__", "__getitem__")
        case ast.Call(func=ast.Name(id="len"), args=[value]):
            yield value, ("__len__",)
        case ast.Subscript(value=value, ctx=ast.Load()):
            yield value, ("__getitem__",)


def _lacking_members(code: Code) -> set[tuple[str, str]]:
    reads = (n for s in code.statements for n in s.nodes if isinstance(n, ast.Attribute) and type(n.ctx) is ast.Load)
    return {use for node in reads if (use := (dotted(node.value), node.attr))[0] != "self" and code.values.lacks(*use)}
