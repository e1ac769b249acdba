"""5. The sibling's own callers and users of what changed still fit."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from consistency.match.diff import Action
from consistency.match.names import plain_name
from consistency.outline.hops import direct_call
from consistency.outline.module import Module, Scope
from consistency.outline.project import base_names
from consistency.outline.statements import Statement
from consistency.outline.tokens import dotted
from consistency.port.flow import is_generator, own_statements
from consistency.port.proof.meanings import takes_apart
from consistency.port.proof.result import Code, Ported, Result
from consistency.port.proof.shapes import calling_style, entry_of, result_of, result_shapes, shape_of
from consistency.port.values import Values, builtin_class, origin_of

_FOR_ANY_CONTAINER = ("Compare", "If", "For")
_SCALARS = frozenset(("", "str()", "int()", "float()", "bytes()", "len()"))
_TAKE_APART = ("len", "sum", "reversed", "next", "int", "float", "dict")
_OWN_CLASS = ("cls", "type", "__class__")
_NEED_A_VALUE = ("Attribute", "Subscript", "Tuple", "For", "BinOp", "Call", "Starred")


class _Use(NamedTuple):
    is_called: bool
    taker: str  # the kind of syntax that takes the value
    part: str  # what it takes from the value


def users_still_fit(result: Result) -> Iterator[str]:
    for port in result.scopes:
        for source, before, after in port.written():
            if (misfits := _misfits(after) - _misfits(before)) and not _misfits(source):
                yield f"the call of `{min(misfits)}` would not fit its parameters in the sibling"
        if any(case.edit.in_signature for case in port.cases):
            yield from _own_calls(port)
        yield from _reshaped(port)
        yield from _expects_a_new_shape(port)
        yield from _other_errors(port)
        yield from _constructions(port)
    takes_away = any(word.is_name for port in result.scopes for case in port.cases for word in case.edit.lost_words)
    for cls in result.before.classes if takes_away else ():
        yield from _lost_members(cls, result.after)


def _calls(statement: Statement) -> Iterator[ast.Call]:
    return (call for node in statement.nodes if isinstance(call := direct_call(node) or node, ast.Call))


def _misfits(code: Code) -> set[str]:
    found = set()
    for call in (call for statement in code.statements for call in _calls(statement)):
        callee = code.values.callee(name := dotted(call.func))
        if isinstance(callee, Scope) and callee.is_class and not base_names(callee):
            callee = callee.members.get("__init__")
        if isinstance(callee, Scope) and _is_plain(callee) and _bind(callee, call) is None:
            found.add(name)
        for table in (dotted(keyword.value) for keyword in call.keywords if not keyword.arg):
            shapes = (shape_of(setter) for setter in code.values.setters(table))
            if any(isinstance(keys, frozenset) and keys & {k.arg for k in call.keywords} for keys in shapes):
                found.add(name)
    return found


def _is_plain(function: Scope) -> bool:
    """Another decorator may change its parameters."""
    return function.is_function and all(dotted(d.node).endswith(("method", "manager")) for d in function.decorators)


def _bind(callee: Scope, call: ast.Call) -> list[str] | None:
    """The parameters that get the positional arguments; None if the call does not fit."""
    is_static = any(dotted(decorator.node) == "staticmethod" for decorator in callee.decorators)
    passes_self = callee.owner and call.args and dotted(call.args[0]) == "self"
    passes_self = passes_self and dotted(call.func)[:1].isupper() and "." in dotted(call.func)
    parameters = callee.parameters[bool(callee.owner) and not is_static and not passes_self :]
    stars = {parameter.stars for parameter in parameters}
    named = [parameter for parameter in parameters if not parameter.stars]
    positional: list[str] = [parameter.name for parameter in named if not parameter.is_keyword_only]
    keywords = {keyword.arg for keyword in call.keywords}
    given = positional[: len(call.args)]
    if "**" not in stars and keywords - {None, *(parameter.name for parameter in named)}:
        return None
    if any(dotted(decorator.node).removesuffix("()").endswith("cache") for decorator in callee.decorators):
        if any(origin_of(argument) in ("list()", "dict()", "set()") for argument in call.args):
            return None
    if None in keywords or any(isinstance(argument, ast.Starred) for argument in call.args):
        return given
    complete = all(parameter.default or parameter.name in {*given, *keywords} for parameter in named)
    fits = complete and keywords.isdisjoint(given) and ("*" in stars or len(call.args) <= len(positional))
    return given if fits else None


def _own_calls(port: Ported) -> Iterator[str]:
    """Any call by that name in the file may be a call of it, and a method of that name in an heir overrides it."""
    was, now = port.before, port.after
    names = {now.name, *([now.owner.name, *_OWN_CLASS] if now.owner and now.name == "__init__" else [])}
    renamed = {p.name for p in now.parameters if p in port.earlier and port.earlier[p].tokens[1] != p.name}
    for user in _mentioning(now.module, *names):
        earlier = was.module.scope_named_like(user)
        untouched = {statement.key for statement in earlier.statements} if earlier else set()
        for statement in user.statements:
            for call in (call for call in _calls(statement) if _may_mean(dotted(call.func), names, user, port)):
                before, after = _bind(was, call), _bind(now, call)
                shifted = before and after and before != after and renamed.isdisjoint(after)
                if renamed and any(not k.arg for k in call.keywords) and renamed - set(after or ()):
                    shifted = shifted or statement.key not in _keys_in_source(user, port)
                if (after is None and before is not None) or (shifted and statement.key in untouched):
                    yield f"the call of `{now.name}` in `{user.symbol or 'the file'}` would not fit its parameters"
        if _required(now) > _required(was):
            for statement, use in _uses(user, now.name):
                is_shared = any(
                    statement.key == s.key for f in _mentioning(port.source.module, now.name) for s in f.statements
                )
                if not (use.is_called or is_shared) and any(
                    _may_mean(dotted(n), {now.name}, user, port) for n in statement.nodes
                ):
                    yield f"the sibling's `{statement.brief}` hands `{now.name}` on, to be called as it was"
    added = {p.name for p in now.parameters} - {p.name for p in was.parameters}
    for heir in now.module.classes if now.owner and now.name != "__init__" else ():
        override = heir.members.get(now.key)
        if (
            _is_abstract(now) > _is_abstract(was)
            and heir is not now.owner
            and port.project.method(heir, now.key) is now
        ):
            if not port.source.module.scope_named_like(heir):
                yield f"`{heir.name}` does not define `{now.name}`, which would be abstract"
        if override and now.owner in port.project.lineage(heir)[1:] and not any(p.stars for p in override.parameters):
            if added - {p.name for p in override.parameters} and not port.source.module.scope_named_like(override):
                yield f"`{override.symbol}` overrides it, and would not take the new parameter"


def _keys_in_source(user: Scope, port: Ported) -> set[str]:
    twin = port.source.module.scope_named_like(user)
    return {statement.key for statement in twin.statements} if twin else set()


def _required(function: Scope) -> int:
    return sum(not (parameter.default or parameter.stars) for parameter in function.parameters)


def _is_abstract(function: Scope) -> bool:
    return any(dotted(decorator.node).endswith("abstractmethod") for decorator in function.decorators)


def _may_mean(name: str, names: set[str], user: Scope, port: Ported) -> bool:
    if name in ("cls", "type()", "self.__class__"):
        return "cls" in names and user.owner is port.after.owner
    names = names.difference(_OWN_CLASS) | {port.after.name}
    owner, _, last = name.rpartition(".")
    found = Values(port.project, user, user.owner).callee(name) if last in names else ""
    is_unknown = found is None and port.after.owner and owner.isidentifier() and not user.owner
    return found is port.after or (found is port.after.owner and last != port.after.name) or bool(is_unknown)


def _mentioning(module: Module, *names: str) -> Iterator[Scope]:
    return (scope for scope in module.top.walk() if not scope.identifiers.isdisjoint(names))


def _reshaped(port: Ported) -> Iterator[str]:
    """Where a value gets another shape, the sibling may use it only in ways that the source does now."""
    returns_otherwise = calling_style(port.before) != calling_style(port.after)
    for theirs in (statement for statement in port.added.values() if result_of(statement)):
        own = result_shapes(port.before) - result_shapes(port.old_source)
        if any(isinstance(shape, int) for shape in own - {shape_of(theirs)}):
            yield f"`{theirs.brief}` would not have the shape of the sibling's other results"
    for ours, theirs in port.changed.items():
        before = port.earlier.get(theirs)
        yield from _other_entries(ours, before, theirs, port) if before else ()
        if before is None or before.kind != theirs.kind or shape_of(before) == shape_of(theirs):
            continue
        for name in sorted(ours.assigned):
            kind = builtin_class(origin_of(theirs.parts[-1]).removesuffix("()"))
            is_local = name.is_variable and port.after.is_function
            yield from _unfit_uses(name.name, port.translate(name).name, is_local, kind, port)
        results = (s for s in port.after.statements if result_of(s) is not None)
        returns_otherwise |= theirs.kind != "assign" or any(dotted(result_of(s)) in theirs.assigned for s in results)
        for other in (s for s in port.after.statements if s.kind == theirs.kind != "assign" and result_of(s)):
            twin = port.in_source.get(other)
            if (
                len(other.tokens) > 1
                and shape_of(other) != shape_of(theirs)
                and (not twin or shape_of(twin) == shape_of(ours))
            ):
                yield f"the sibling's own `{other.brief}` would keep the old shape"
    if returns_otherwise:
        yield from _unfit_uses(port.source.name, port.after.name, False, None, port)


def _other_entries(ours: Statement, before: Statement, theirs: Statement, port: Ported) -> Iterator[str]:
    """What goes into a container gets another key or shape, and the sibling takes it out as it was."""
    was, now, source = entry_of(before), entry_of(theirs), entry_of(ours)
    if not (was and now and source and was.container == now.container):
        return
    name = now.container.rpartition(".")[2]
    is_local = name == now.container and name in port.after.bound
    if was.shape != now.shape and not {was.shape, now.shape} <= _SCALARS:
        yield from _unfit_uses(source.container.rpartition(".")[2], name, is_local, None, port)
    for scope in ([port.after] if is_local else _mentioning(port.after.module, name)) if was.key != now.key else ():
        for statement, use in _uses(scope, name):
            if (
                use.taker == "Subscript"
                and use.part == was.key
                and f"[{was.key}]" not in port.source.module.source.text.replace('"', "'")
            ):
                yield f"the sibling's `{statement.brief}` expects `{name}` as it was"


def _expects_a_new_shape(port: Ported) -> Iterator[str]:
    """The reverse: the user is ported, and what it uses is not."""
    used = {word.name for statement in (*port.added, *port.changed) for word in statement.words if word.is_name}
    for edit in (other.edit for other in port.left if other.case):
        old, new = edit.diff.old, edit.diff.new
        is_reshaped = edit.action is Action.CHANGE and shape_of(edit.olds[0]) != shape_of(edit.statement)
        sees_variables = new is port.source or not new.is_function
        names = {name.name for name in edit.statement.assigned if sees_variables or not name.is_variable}
        if new.is_function and (
            calling_style(old) != calling_style(new) or (is_reshaped and not edit.statement.assigned)
        ):
            names, is_reshaped = {new.name}, True
        if is_reshaped and names & used:
            yield f"it expects `{min(names & used)}` in a new shape, which is not ported"


def _unfit_uses(our_name: str, name: str, is_local: bool, kind: type | None, port: Ported) -> Iterator[str]:
    ours = [port.source] if is_local else _mentioning(port.source.module, our_name)
    known = {use for scope in ours for _, use in _uses(scope, our_name)}
    for scope in [port.after] if is_local else _mentioning(port.after.module, name):
        for statement, use in _uses(scope, name):
            is_dropped = use.taker == "Expr" and calling_style(port.before) == calling_style(port.after)
            suits = kind and (hasattr(kind, use.part) if use.taker == "Attribute" else use.taker in _FOR_ANY_CONTAINER)
            if not (use in known or is_dropped or suits):
                yield f"the sibling's `{statement.brief}` expects `{name}` as it was"


def _uses(scope: Scope, name: str) -> Iterator[tuple[Statement, _Use]]:
    for statement in (statement for statement in scope.statements if name in statement.text):
        parents = {c: p for p in (statement.node, *statement.nodes) for c in ast.iter_child_nodes(p)}
        for node in statement.nodes:
            first, *rest = dotted(node).split(".")
            is_read = isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load)
            if is_read and [first, *rest][-1] == name and not (rest and first in scope.module.top.imports):
                is_called = getattr(parents.get(node), "func", None) is node
                taker = parents.get(parents[node] if is_called else node)
                taker = parents.get(taker) if isinstance(taker, ast.Await) else taker
                yield statement, _Use(is_called, *_taking(taker, scope))


def _taking(taker: ast.AST | None, scope: Scope) -> tuple[str, str]:
    """A value that is only passed on may be taken apart later, so that use speaks for its own function alone."""
    match taker:
        case ast.Attribute(attr=name):
            return "Attribute", name
        case ast.Subscript(slice=index):
            return "Subscript", ast.unparse(index) if isinstance(index, ast.Constant) else ""
        case ast.Assign(targets=[ast.Tuple(elts=names)]) | ast.For(target=ast.Tuple(elts=names)):
            return "Tuple", str(len(names))
        case ast.Call(func=ast.Name(id=name)) if name in _TAKE_APART:
            return "Call", name
    return type(taker).__name__.removeprefix("Async"), plain_name(scope.name).removeprefix("a")


def _constructions(port: Ported) -> Iterator[str]:
    """A new field of a record takes a position, and a new attribute needs the constructor to be run."""
    cls, module = port.after.owner or port.after, port.after.module
    was, now = _fields(port.before), _fields(port.after)
    for user in _mentioning(module, port.after.name) if was != now else ():
        for call in (call for s in user.statements for call in _calls(s) if dotted(call.func) == port.after.name):
            if was[: len(call.args)] != now[: len(call.args)]:
                yield f"a call of `{port.after.name}` passes its fields by position"
    if port.after.name == "__init__" and any(name.is_own_attribute for s in port.added for name in s.assigned):
        for heir in (heir for heir in module.classes if cls in port.project.lineage(heir)[1:]):
            if (own := heir.members.get("__init__")) and ".__init__(" not in own.text:
                if not port.source.module.scope_named_like(own):
                    yield f"`{heir.name}` does not run the constructor that would set the new attribute"


def _fields(cls: Scope) -> list[str]:
    is_record = cls.is_class and (cls.decorators or "NamedTuple" in base_names(cls))
    return [dotted(s.node.target) for s in cls.statement.children if is_record and isinstance(s.node, ast.AnnAssign)]


def _other_errors(port: Ported) -> Iterator[str]:
    """A caller of the sibling's own may count on the error, or on the `None`, that the port takes away or adds."""
    function = port.after
    if not function.is_function:
        return
    was, now = _outcomes(port.before), _outcomes(function)
    is_newly_none = "None" in now - was and bool(result_shapes(port.before)) and not is_generator(function)
    for user in _mentioning(function.module, function.name) if was - now or is_newly_none else ():
        twin = port.source.module.scope_named_like(user)
        shared = _keys_in_source(user, port)
        is_exposed = is_newly_none and not (twin and any(_needing_a_value(twin, port.source.name)))
        callers = [statement for statement, _ in _uses(user, function.name)]
        handlers = [s for s in user.statements if s.kind == "except" and (was - now) & s.words and callers]
        takers = list(_needing_a_value(user, function.name)) if is_exposed else []
        for statement in handlers + takers + callers * ("None" in was - now and bool(now - was)):
            if statement.key not in shared:
                yield f"the sibling's `{statement.brief}` in `{user.name}` expects `{function.name}` as it was"


def _needing_a_value(user: Scope, name: str) -> Iterator[Statement]:
    for statement, use in (found for found in _uses(user, name) if found[1].is_called):
        yield from [statement] * (use.taker in _NEED_A_VALUE)
        for variable in statement.assigned if use.taker == "Assign" else ():
            readers = [s for s in user.statements if s.line > statement.line and variable in s.words]
            yield from (reader for reader in readers[:1] if takes_apart(reader, variable))


def _outcomes(function: Scope) -> set[str]:
    statements = [s for s in own_statements(function) if s.kind in ("raise", "return")]
    errors = (dotted(s.parts[0]) for s in statements if s.kind == "raise" and s.parts)
    raised = {name.removesuffix("()").rpartition(".")[2] for name in errors}
    return raised | {"None" for s in statements if s.kind == "return" and len(s.tokens) == 1}


def _members(cls: Scope) -> set[str]:
    attributes = (name for method in cls.members.values() for name in method.bound if name.is_own_attribute)
    return {name.name for name in (*cls.bound, *attributes)}


def _lost_members(cls: Scope, after: Module) -> Iterator[str]:
    if (edited := after.scope_named_like(cls)) and edited.text != cls.text:
        for name in sorted(_members(cls) - _members(edited)):
            holders = ("self", "cls", cls.name)
            nodes = (n for scope in _mentioning(after, name) for statement in scope.statements for n in statement.nodes)
            if any(_member_read(node) in [(holder, name) for holder in holders] for node in nodes):
                yield f"`{name}` would be read but never set"


def _member_read(node: ast.AST) -> tuple[str, str] | None:
    match node:
        case ast.Attribute(value=holder, attr=name):
            return dotted(holder), name
        case ast.Call(func=ast.Name(id="getattr" | "hasattr"), args=[holder, ast.Constant(str(name)), *_]):
            return dotted(holder), name
    return None
