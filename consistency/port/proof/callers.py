"""5. The sibling's own calls, heirs and readers still fit the parameters and members that changed."""

import ast
import re
from collections.abc import Iterator

from consistency.outline.module import Module, Scope
from consistency.outline.project import base_names
from consistency.outline.statements import Statement
from consistency.outline.token_types import Variable
from consistency.outline.tokens import dotted
from consistency.port.proof.remote import remote_calls
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.side import Side, calls_of, naming
from consistency.port.proof.uses import STORED
from consistency.port.values import Values, origin_of

_OWN_CLASS = ("cls", "type", "__class__")


def calls_still_fit(result: Result) -> Iterator[str]:
    for port in result.scopes:
        for _, _, theirs, twin, earlier in port.written:
            misfits = _misfits(twin, theirs)
            misfits -= _misfits(earlier, port.sides.before) if earlier and misfits else set()
            if misfits:
                yield f"the call of `{min(misfits)}` would not fit its parameters in the sibling"
        if any(case.edit.in_signature for case in port.cases):
            yield from _own_calls(port)
            yield from _calls_in_other_files(port)
            yield from _heirs(port)
        yield from _constructions(port)
        yield from _left_abstract(port)
    takes_away = any(word.is_name for port in result.scopes for case in port.cases for word in case.edit.lost_words)
    for cls in result.before.classes if takes_away else ():
        yield from _lost_members(cls, result.after)


def _misfits(statement: Statement, side: Side) -> set[str]:
    found, values = set(), side.values
    for call in calls_of(statement):
        callee = values.callee(name := dotted(call.func))
        if isinstance(callee, Scope) and (fields := _fields(callee)) and set(base_names(callee)) <= {"NamedTuple"}:
            if "__init__" not in callee.members and (
                len(call.args) > len(fields) or {k.arg for k in call.keywords} - {None, *fields}
            ):
                found.add(name)
        if isinstance(callee, Scope) and callee.is_class:
            callee = callee.members.get("__init__")
        if isinstance(callee, Scope) and _is_plain(callee) and _bind(callee, call) is None:
            found.add(name)
        for table in (dotted(keyword.value) for keyword in call.keywords if not keyword.arg):
            keys = {word.name for setter in values.setters(table) for word in setter.words if word.is_text}
            keys |= {found.use.path[0][2:-2] for found in side.everywhere(Variable(table)) if found.use.taker == STORED}
            if keys & {keyword.arg for keyword in call.keywords}:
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
    is_open = any(isinstance(argument, ast.Starred) for argument in call.args)
    given = positional if is_open else positional[: len(call.args)]
    if "**" not in stars and keywords - {None, *(parameter.name for parameter in named)}:
        return None
    if any(dotted(decorator.node).removesuffix("()").endswith("cache") for decorator in callee.decorators):
        if any(origin_of(argument) in ("list()", "dict()", "set()") for argument in call.args):
            return None
    if None in keywords or is_open:
        return given
    complete = all(parameter.default or parameter.name in {*given, *keywords} for parameter in named)
    fits = complete and keywords.isdisjoint(given) and ("*" in stars or len(call.args) <= len(positional))
    return given if fits else None


def _own_calls(port: Ported) -> Iterator[str]:
    """Any call by that name in the file may be a call of it."""
    was, now = port.before, port.after
    names = {now.name, *([now.owner.name, *_OWN_CLASS] if now.owner and now.name == "__init__" else [])}
    renamed = _renamed(port)
    changed_defaults = {
        p.name for p in now.parameters if p in port.earlier and port.earlier[p].tokens[2:] != p.tokens[2:]
    }
    for user in naming(now.module.top, *names):
        earlier = was.module.scope_named_like(user)
        untouched = {statement.key for statement in earlier.statements} if earlier else set()
        for statement in user.statements:
            for call in (call for call in calls_of(statement) if _may_mean(dotted(call.func), names, user, port)):
                before, after = _bind(was, call), _bind(now, call)
                shifted = before and after and before != after[: len(before)] and renamed.isdisjoint(after)
                if renamed and any(not k.arg for k in call.keywords) and renamed - set(after or ()):
                    shifted = shifted or statement.key not in _keys_in_source(user, port)
                if left_out := changed_defaults - {*(after or ()), *(k.arg for k in call.keywords)}:
                    if statement.key not in _keys_in_source(user, port) and all(k.arg for k in call.keywords):
                        yield f"the sibling's own `{statement.brief}` relies on the default of `{min(left_out)}`"
                if (after is None and before is not None) or (shifted and statement.key in untouched):
                    yield f"the call of `{now.name}` in `{user.symbol or 'the file'}` would not fit its parameters"


def _renamed(port: Ported) -> set[str]:
    return {p.name for p in port.after.parameters if p in port.earlier and port.earlier[p].tokens[1] != p.name}


def _calls_in_other_files(port: Ported) -> Iterator[str]:
    """The search is spared where the function only gains optional parameters at the end."""
    was, now = ([(p.name, bool(p.default)) for p in function.parameters] for function in (port.before, port.after))
    if now[: len(was)] != was or not all(is_optional for _, is_optional in now[len(was) :]):
        for user, _, call in remote_calls(port.after, port.project):
            before, after = _bind(port.before, call), _bind(port.after, call)
            if (
                before is not None
                and (after is None or before != after[: len(before)])
                and _renamed(port).isdisjoint(after or ())
            ):
                yield f"the call of `{port.after.name}` in `{user.module.path}` would not fit its parameters"


def _heirs(port: Ported) -> Iterator[str]:
    """Those that the source does not have."""
    was, now, source = port.before, port.after, port.source.module
    added = {p.name for p in now.parameters} - {p.name for p in was.parameters}
    classes = now.module.classes if now.owner and now.name != "__init__" else ()
    for heir in (cls for cls in classes if now.owner in port.project.lineage(cls)[1:]):
        override = port.project.method(heir, now.key)
        if override and not (source.scope_named_like(override) or any(p.stars for p in override.parameters)):
            if added - {p.name for p in override.parameters}:
                yield f"`{override.symbol}` overrides it, and would not take the new parameter"


def _left_abstract(port: Ported) -> Iterator[str]:
    changed = [port.after] * (_is_abstract(port.after) > _is_abstract(port.before))
    for method in filter(_is_abstract, (*changed, *port.copies)):
        for heir in (cls for cls in method.module.classes if cls is not method.owner):
            twin = port.source.module.scope_named_like(heir)
            was_left_so = (
                twin and (original := port.sides.source.project.method(twin, method.key)) and _is_abstract(original)
            )
            if port.project.method(heir, method.key) is method and not was_left_so:
                yield f"`{heir.name}` does not define `{method.name}`, which would be abstract"


def _keys_in_source(user: Scope, port: Ported) -> set[str]:
    twin = port.source.module.scope_named_like(user)
    return {" ".join(port.tokens(statement)) for statement in twin.statements} if twin else set()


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


def _constructions(port: Ported) -> Iterator[str]:
    """A new field of a record takes a position, and a new attribute needs the constructor to be run."""
    cls, module = port.after.owner or port.after, port.after.module
    was, now = _fields(port.before), _fields(port.after)
    for user in naming(module.top, port.after.name) if was != now else ():
        for call in (call for s in user.statements for call in calls_of(s) if dotted(call.func) == port.after.name):
            if was[: len(call.args)] != now[: len(call.args)]:
                yield f"a call of `{port.after.name}` passes its fields by position"
    if port.after.name == "__init__" and any(name.is_own_attribute for s in port.added for name in s.assigned):
        makers = (method for method in cls.members.values() if "__new__" in method.identifiers - {method.name})
        if any(makers) and "__new__" not in port.source.module.top.identifiers:
            yield f"`{cls.name}` is also made without the constructor that would set the new attribute"
        for heir in (heir for heir in module.classes if cls in port.project.lineage(heir)[1:]):
            if (own := heir.members.get("__init__")) and _skips_its_base(own):
                if not ((ours := port.source.module.scope_named_like(own)) and _skips_its_base(ours)):
                    yield f"`{heir.name}` does not run the constructor that would set the new attribute"


def _skips_its_base(constructor: Scope) -> bool:
    return ".__init__(" not in constructor.text


def _fields(cls: Scope) -> list[str]:
    is_record = cls.is_class and (cls.decorators or "NamedTuple" in base_names(cls))
    return [dotted(s.node.target) for s in cls.statement.children if is_record and isinstance(s.node, ast.AnnAssign)]


def _members(cls: Scope) -> set[str]:
    attributes = (name for method in cls.members.values() for name in method.bound if name.is_own_attribute)
    return {name.name for name in (*cls.bound, *attributes)}


def _lost_members(cls: Scope, after: Module) -> Iterator[str]:
    if (edited := after.scope_named_like(cls)) and edited.text != cls.text:
        for name in sorted(_members(cls) - _members(edited)):
            holders = ("self", "cls", cls.name)
            nodes = (n for scope in naming(after.top, name) for statement in scope.statements for n in statement.nodes)
            if any(
                _member_read(node) in [(holder, name) for holder in holders] or _is_in_template(name, node)
                for node in nodes
            ):
                yield f"`{name}` would be read but never set"


def _is_in_template(name: str, node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and bool(re.search(rf"[{{.(]{name}[}}!:)]", str(node.value)))


def _member_read(node: ast.AST) -> tuple[str, str] | None:
    match node:
        case ast.Attribute(value=holder, attr=name):
            return dotted(holder), name
        case ast.Call(func=ast.Name(id="getattr" | "hasattr"), args=[holder, ast.Constant(str(name)), *_]):
            return dotted(holder), name
    return None
