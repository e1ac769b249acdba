"""2. Each name in a port is bound to the counterpart of what it is bound to in the source."""

import ast
import builtins
import re
import symtable
from collections.abc import Iterator
from copy import deepcopy
from functools import lru_cache
from itertools import groupby

from consistency.outline.guards import is_enum
from consistency.outline.module import Module, Scope
from consistency.outline.project import base_names
from consistency.outline.statements import FunctionNode, Statement
from consistency.outline.token_types import OwnAttribute, Token, Variable
from consistency.outline.tokens import dotted
from consistency.port.flow import Flow, declared_names, definition_around, variables_read
from consistency.port.proof.result import Ported, Result
from consistency.port.reads import defines

_FLAG_BITS = 256
_IMPLICIT = frozenset((*dir(builtins), "__file__", "__path__", "__class__"))


def bound_alike(result: Result) -> Iterator[str]:
    yield from _undefined(result)
    yield from _taken_numbers(result)
    for port in result.scopes:
        if port.after.is_function and _concerns_variables(port):
            yield from _unset(port)
            yield from _other_variables(port) if not port.was_the_same else ()
        if misdefined := _misdefined(port.after):
            yield from sorted(misdefined - _misdefined(port.before) - _misdefined(port.source))


def _concerns_variables(port: Ported) -> bool:
    names = {name for statement in port.added.values() for name in variables_read(statement) | statement.assigned}
    return not port.only_adds or any(name.is_variable and name != "self" for name in names & port.after.bound)


def _undefined(result: Result) -> Iterator[str]:
    before, after = result.before, result.after
    functions = result.edited
    if lost := before.top.bound - after.top.bound:
        functions += [(before.scope_named_like(f), f) for f in after.functions if lost & f.identifiers]
    read = {name for s in after.top.walk() if lost and not s.is_function for t in s.statements for name in t.words}
    missing = set[str](read & lost)
    for was, function in functions:
        if unknown := _globals_read(function) - after.top.bound - _IMPLICIT - (function.owner or after.top).bound:
            missing |= unknown - (_globals_read(was) - before.top.bound if was else set())
    yield from (f"`{name}` would be undefined" for name in sorted(missing))


class _SameReads(ast.NodeTransformer):
    """Without the stars and interpolated strings that this interpreter may be unable to write or to read."""

    def visit(self, node: ast.AST) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node, ast.Starred):
            return node.value
        if type(node).__name__ in ("JoinedStr", "TemplateStr", "FormattedValue", "Interpolation"):
            return ast.Tuple([part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)], ast.Load())
        return node


def _globals_read(function: Scope) -> set[str]:
    program = "if 1:\n" * bool(function.module.source.indent(function.line)) + function.text
    try:
        tables = [symtable.symtable(program, function.module.path, "exec")]
    except SyntaxError:  # it is newer than this interpreter
        plain = ast.unparse(_SameReads().visit(deepcopy(function.node)))
        tables = [symtable.symtable(plain, function.module.path, "exec")]
    found = set[str]()
    for table in tables:
        tables += table.get_children()
        found |= {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global() and symbol.is_referenced()}
    return found


def _unset(port: Ported) -> Iterator[str]:
    if unset := {read for read in _maybe_unset(port.after, port.flow) if read[1] in port.touched}:
        known = {(port.kept.get(s), name) for s, name in _maybe_unset(port.before, port.flow_before)}
        known |= {(port.twins.get(s), port.translate(n)) for s, n in _maybe_unset(port.source, port.source_flow)}
        for name in sorted(name for _, name in unset - known):
            yield f"`{name}` would not be set on every path that reads it"
    for keyword in ("global", "nonlocal"):
        ours, was, now = (declared_names(scope, keyword) for scope in (port.source, port.before, port.after))
        for name in sorted((ours - port.before.bound | was) & port.after.bound - now - (port.source.bound - ours)):
            yield f"`{name}` would be a local variable, as the sibling does not declare it `{keyword}`"
    for pair in (pair for pair in port.added.items() if any(name.is_variable for name in pair[0].assigned)):
        shared = [_shared_with_outside(definition_around(statement)) for statement in pair]
        for name in sorted(set(map(port.translate, pair[0].assigned & shared[0])) - shared[1]):
            yield f"`{name}` would be a local variable of `{definition_around(pair[1]).brief}`"


@lru_cache(maxsize=8)
def _shared_with_outside(definition: Statement) -> set[Token]:
    return {name for s in definition.walk() if s.kind in ("global", "nonlocal") for name in s.words}


def _maybe_unset(function: Scope, flow: Flow) -> set[tuple[Statement, Token]]:
    local = {name for s in function.all_statements if definition_around(s) is function.statement for name in s.assigned}
    local -= declared_names(function, "global")
    reads = ((statement, name) for statement in function.statements for name in variables_read(statement) & local)
    return {(statement, name) for statement, name in reads if None in flow.setters(statement, name)}


def _other_variables(port: Ported) -> Iterator[str]:
    fresh = {port.translate(name) for name in port.source.bound - port.old_source.bound if name.is_variable}
    for old, new in port.pairing.diff.alignment.renames.items():
        if port.translate(new) == port.translate(Variable(old)) or old not in port.before.bound:
            fresh.discard(port.translate(new))
    for theirs in port.after.statements if fresh & port.before.bound | fresh & port.before.words else ():
        twin = port.in_source.get(theirs)
        for name in sorted(variables_read(theirs) & fresh):
            is_ported = bool(twin and name in port.tokens(twin))
            for setter in filter(None, port.flow.setters(theirs, name)):
                is_old = setter in port.earlier and name in port.earlier[setter].assigned
                if (is_old and setter not in port.in_source) if is_ported else not is_old:
                    yield f"the sibling's function uses the name `{name}` for something else"


def _misdefined(scope: Scope) -> set[str]:
    return {*_read_too_early(scope), *_unsettable(scope), *_repeated(scope)}


def _read_too_early(scope: Scope) -> Iterator[str]:
    """Decorators, defaults and the bodies of classes and modules run while the file is still being read."""
    cls = scope if scope.is_class else scope.owner
    for statement in (*scope.decorators, *scope.parameters) if scope.is_function else scope.statements:
        annotation = getattr(statement.node, "annotation", None)
        names = variables_read(statement) - {dotted(node) for node in ast.walk(annotation or ast.Pass())}
        if not any(isinstance(node, ast.Lambda) for node in statement.nodes):
            for name in names - (cls.bound if cls else set()) - _IMPLICIT:
                if _first_line(name, scope.module) > statement.line:
                    yield f"`{name}` would be read before the file defines it"


def _first_line(name: str, module: Module) -> int:
    statements = module.top.statement.children
    return next((statement.line for statement in statements if name in defines(statement)), len(module.source.lines))


def _unsettable(scope: Scope) -> Iterator[str]:
    if (cls := scope.owner) is None or not isinstance(scope.node, FunctionNode):
        return
    slots = next((s.text for s in cls.statements if "__slots__" in s.writes and not base_names(cls)), "__dict__")
    is_frozen = any("frozen=True" in decorator.text for decorator in cls.decorators)
    for name in (name for name in scope.bound if isinstance(name, OwnAttribute)):
        if name.name in cls.members and f"{name.name}#setter" not in cls.members:
            yield f"`{name}` would overwrite the sibling's method of that name"
        elif not re.search(rf"\b(__dict__|{re.escape(name.name)})\b", slots) and name.name not in cls.members:
            yield f"`{name}` would be missing from `__slots__`"
        elif is_frozen:
            yield f"`{name}` cannot be set, as the sibling's class is frozen"


def _constant(node: ast.AST | None) -> int | str | None:
    match node:
        case ast.Constant(value=int() | str() as value) if not isinstance(value, bool):
            return value
        case ast.BinOp(left=ast.Constant(1), op=ast.LShift(), right=ast.Constant(int(bit))) if bit < _FLAG_BITS:
            return 1 << bit
    return None


def _taken_numbers(result: Result) -> Iterator[str]:
    """Successive constants that count up from 0 or 1, or double, are codes, and a new one among them needs its own."""
    if new := result.after.top.bound - result.before.top.bound:
        statements = result.after.top.statement.children
        for is_numbered, group in groupby(
            statements, lambda s: s.kind == "assign" and type(_constant(s.parts[-1])) is int
        ):
            run = [(s, _constant(s.parts[-1])) for s in group if is_numbered]
            codes = [value for s, value in run if not s.assigned & new]
            steps = range(len(codes))
            if len(codes) > 1 and codes in ([*steps], [n + 1 for n in steps], [1 << n for n in steps]):
                yield from (
                    f"`{value}` would stand for two things" for s, value in run if s.assigned & new and value in codes
                )


def _repeated(scope: Scope) -> Iterator[str]:
    """Two members of an enum, or two numbered constants of a class, with one value; a key twice in one table."""
    lists: list[list[ast.AST | None]] = [[*n.keys] for s in scope.statements for n in s.nodes if type(n) is ast.Dict]
    if scope.is_class:
        constants = [s for s in scope.statements if s.kind == "assign" and all(map(str.isupper, s.assigned))]
        lists.append([s.parts[-1] for s in (scope.statements if is_enum(scope) else constants) if s.kind == "assign"])
    for items in lists:
        values = [repr(value) for value in map(_constant, items) if value is not None]
        yield from (f"`{value}` would stand for two things" for value in set(values) if values.count(value) > 1)
