"""What a file's classes, functions, attributes and constants have been renamed to since a past version of it."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from consistency.match.members import Counterparts
from consistency.outline.module import Module, Scope

Name = tuple[str | None, str]  # the symbol of a class, or None for the top level, and a name in it
Renames = dict[Name, str]


def renames_since(today: Module, past: Counterparts) -> Renames:
    """`past` leads from today's scopes to what they were. Classes go by today's symbols."""
    pairs = [(old, new) for new in today.top.walk() if (old := past.of(new)) and old.module is past.theirs.module]
    renamed = {(_home(new), old.name): new.name for old, new in pairs if old.name != new.name}
    return dict(_substituted(pairs)) | renamed


def names_of(holder: Scope) -> frozenset[str]:
    return holder.attributes if holder.is_class else holder.bound


def _substituted(pairs: list[tuple[Scope, Scope]]) -> Iterator[tuple[Name, str]]:
    """A name that is gone, and a new one that has its place in most of the statements that used it."""
    holders = [(old, new) for old, new in pairs if not new.is_function]
    gone, came = {a: names_of(a) - names_of(b) for a, b in holders}, {b: names_of(b) - names_of(a) for a, b in holders}
    uses, votes = Counter[tuple[Scope, str]](), Counter[tuple[tuple[Scope, str], tuple[Scope, str]]]()
    for old, new in pairs if any(gone.values()) and any(came.values()) else ():
        others = _blanks(new, came)
        for shape, names in _blanks(old, gone).items():
            uses.update(names)
            votes.update(zip(names, others[shape], strict=True) if len(names) == len(others[shape]) else ())
    for ((was, former), (now, name)), count in votes.items():
        origins = {imported and imported.module for imported in (was.imports.get(former), now.imports.get(name))}
        if 2 * count > uses[was, former] and len(origins) == 1:
            yield (now.symbol, former), name


def _blanks(scope: Scope, names: dict[Scope, frozenset[str]]) -> dict[tuple[str, ...], list[tuple[Scope, str]]]:
    """By each statement with these names of its class or file left blank, the names that fill the blanks."""
    found: dict[tuple[str, ...], list[tuple[Scope, str]]] = defaultdict(list)
    for statement in (*scope.decorators, *scope.parameters, *scope.statements):
        holders = {token: scope.owner for token in statement.tokens if token.is_own_attribute}
        holders |= {t: scope if t in scope.bound else scope.module.top for t in statement.tokens if t.is_variable}
        own = {t: (holder, t.name) for t, holder in holders.items() if holder and t.name in names.get(holder, ())}
        found[tuple("" if t in own else t for t in statement.tokens)] += (own[t] for t in statement.tokens if t in own)
    return found


def _home(scope: Scope) -> str | None:
    return scope.owner.symbol if scope.owner else None


def with_class_names(past: Module, renames: Renames, today: Module) -> Module:
    """Also in strings, which may be annotations."""
    data = past.source.data
    for (holder, old), new in renames.items():
        if (scope := today.find(f"{holder}.{new}" if holder else new)) and scope.is_class:
            data = re.sub(rb"\b%b\b" % old.encode(), new.encode(), data)
    return past if data == past.source.data else Module(past.path, data)


def with_names(past: Module, renames: Renames) -> Module:
    """In code only. Every line keeps its number."""
    source, text = past.source, past.source.text
    uses = {start: (old, renames[holder, old]) for start, holder, old in _names_in(past) if (holder, old) in renames}
    for start, (old, new) in sorted(uses.items(), reverse=True):
        text = text[:start] + new + text[start + len(old) :] if text.startswith(old, start) else text
    try:
        return Module(past.path, source.encode(text)) if uses else past
    except UnicodeError:
        return past


def _names_in(module: Module) -> Iterator[tuple[int, str | None, str]]:
    """Where each name starts, and the class that it belongs to."""
    source = module.source
    for scope in module.functions:
        yield scope.naming.span[0], _home(scope), scope.name
    for node in ast.walk(module.tree):
        match node:
            case ast.Attribute(value=ast.Name("self" | "cls")) if cls := module.scope_at(node.lineno).owner:
                yield source.span(node)[1] - len(node.attr), cls.symbol, node.attr
            case ast.Name(id=name) | ast.alias(name=name, asname=None):
                scope = module.scope_at(node.lineno)
                if not (scope.is_function and name in scope.bound):
                    yield source.span(node)[0], scope.symbol if name in scope.bound else None, name
