"""The outline of one file: its scopes, imports and top-level names."""

import ast
import re
from bisect import bisect_right
from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import NamedTuple

from consistency.outline.parse import parse
from consistency.outline.source import Source
from consistency.outline.statements import INERT, Form, FunctionNode, Parameter, Statement
from consistency.outline.token_types import OwnAttribute, Structure, Token, Variable
from consistency.outline.tokens import dotted

_MARKS_TO_SPACES = bytes(code if code > 127 or chr(code).isalnum() or chr(code) == "_" else 32 for code in range(256))
_ATTRIBUTE = re.compile(r"self\.(\w+)")


class Import(NamedTuple):
    module: str
    name: str | None  # None for `import module`
    level: int  # the leading dots
    statement: Statement
    alias: ast.alias


class Scope:
    """A module's top level, a class body, a function or a method. Nested functions are statements of their parent."""

    def __init__(self, module: "Module", statement: Statement, owner: "Scope | None") -> None:
        self.module = module
        self.statement = statement
        self.node = statement.node
        self.owner = owner  # the class that holds it
        self.name: str = getattr(self.node, "name", "")
        self.key = self.name  # among its holder's members
        self.symbol: str | None = f"{owner.symbol}.{self.name}" if owner else self.name or None
        self.line: int = getattr(self.node, "lineno", 1)
        self.is_function = statement.kind == "def"
        self.is_class = statement.kind == "class"
        self.is_async = isinstance(self.node, ast.AsyncFunctionDef)
        self.shapes: dict[tuple[Statement, bool], Hashable] = {}  # kept for its several alignments

    def __repr__(self) -> str:
        return f"<{self.module.path}::{self.symbol}>"

    @cached_property
    def members(self) -> "dict[str, Scope]":
        """Functions and classes defined directly in it. A repeated name, such as a setter's, gets a `#` suffix."""
        found: dict[str, Scope] = {}
        for statement in () if self.is_function else self._own_statements(self.statement):
            if statement.kind in ("def", "class"):
                scope = Scope(self.module, statement, self if self.is_class else None)
                roles = [dotted(node).rpartition(".")[2] for node in getattr(scope.node, "decorator_list", ())]
                if "overload" not in roles:
                    key = scope.name + "".join(f"#{role}" for role in roles if role in ("setter", "deleter"))
                    while key in found:
                        key += "#again"
                    scope.key = key
                    found[key] = scope
        return found

    @cached_property
    def members_in_order(self) -> "list[Scope]":
        return list(self.members.values())

    @cached_property
    def all_statements(self) -> list[Statement]:
        """In source order. The members of a module or class are there, but not their insides."""
        if self.is_function:
            return list(self.statement.walk())[1:]
        return list(self._own_statements(self.statement))

    @cached_property
    def statements(self) -> list[Statement]:
        """Those that do something: no docstring, import, `pass` or member."""
        skipped = INERT if self.is_function else INERT | {"def", "class"}
        return [statement for statement in self.all_statements if statement.kind not in skipped]

    @cached_property
    def parameters(self) -> list[Parameter]:
        if not isinstance(self.node, FunctionNode):
            return []
        spec = self.node.args
        positional = spec.posonlyargs + spec.args
        defaults = [None] * (len(positional) - len(spec.defaults)) + spec.defaults
        listed = [
            *((name, default, "") for name, default in zip(positional, defaults, strict=True)),
            (spec.vararg, None, "*"),
            *((name, default, "") for name, default in zip(spec.kwonlyargs, spec.kw_defaults, strict=True)),
            (spec.kwarg, None, "**"),
        ]
        return [Parameter(name, default, stars, self.statement) for name, default, stars in listed if name]

    @cached_property
    def naming(self) -> Statement:
        """The function's name, as a statement that can be edited. A method's is written as its callers do."""
        source = self.module.source
        start = source.line_start(self.line)
        found = re.compile(r"def\b[\s\\]*(\w+)").search(source.text, start)
        statement = Statement("name", ast.Name(self.name, ast.Load()), source, self.statement, self.line, self.line)
        statement.span = found.span(1) if found else (start, start)
        statement.form = Form([Structure.of("name"), (OwnAttribute if self.owner else Variable).of(self.name)])
        return statement

    @cached_property
    def decorators(self) -> list[Statement]:
        return [
            Statement("decorator", node, self.module.source, self.statement, node.lineno, node.end_lineno)
            for node in getattr(self.node, "decorator_list", ())
        ]

    @cached_property
    def words(self) -> frozenset[Token]:
        """Every name and literal token in it."""
        return frozenset().union(*(s.words for s in (*self.decorators, *self.parameters, *self.statements)))

    @cached_property
    def bound(self) -> frozenset[Token]:
        """The variables, and `self.` attributes, that it binds."""
        names: set[Token] = set()
        for statement in (*self.parameters, *self.all_statements):
            if self.is_function or statement.kind not in ("def", "class"):
                names |= statement.writes
            else:
                names |= statement.assigned
            if isinstance(statement.node, ast.AnnAssign) and self.is_class:
                names.add(Variable(dotted(statement.node.target)))
        return frozenset(names)

    @cached_property
    def text(self) -> str:
        return self.module.source.between(self.statement.line, self.statement.last_line)

    @cached_property
    def identifiers(self) -> frozenset[str]:
        """Every word of its text, comments included: a cheap bound on what it can mention."""
        return frozenset(self.text.encode(errors="replace").translate(_MARKS_TO_SPACES).decode().split())

    def has_attribute(self, name: str) -> bool:
        return name in self.attributes

    @cached_property
    def attributes(self) -> frozenset[str]:
        """What it uses as `self.NAME`, going by its text, and what a class defines."""
        return frozenset(_ATTRIBUTE.findall(self.text)) | (self.bound if self.is_class else frozenset())

    @cached_property
    def is_stub(self) -> bool:
        """Does no work, or only refuses to."""
        body = self.statement.children
        only_refuses = all(statement.kind in (*INERT, "assert", "raise") for statement in body)
        return self.is_function and only_refuses and body[-1].kind != "assert"

    @cached_property
    def is_generator(self) -> bool:
        """A `yield` in a function within it does not count."""
        statements = self._own_statements(self.statement) if "yield" in self.text else ()
        return any(isinstance(node, ast.Yield | ast.YieldFrom) for s in statements for node in s.nodes)

    @cached_property
    def imports(self) -> dict[str, Import]:
        """By the name that each binds; star imports as `*` and their line."""
        found = {}
        for statement in self.all_statements:
            node = statement.node
            if isinstance(node, ast.Import):
                for alias in node.names:
                    found[alias.asname or alias.name.partition(".")[0]] = Import(alias.name, None, 0, statement, alias)
            elif isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    name = f"*{node.lineno}" if alias.name == "*" else alias.asname or alias.name
                    found[name] = Import(node.module or "", alias.name, node.level, statement, alias)
        return found

    def walk(self) -> "Iterator[Scope]":
        """This scope and all that it holds."""
        yield self
        for member in self.members.values():
            yield from member.walk()

    def _own_statements(self, holder: Statement) -> Iterator[Statement]:
        for statement in holder.children:
            yield statement
            if statement.block and statement.kind not in ("def", "class"):
                yield from self._own_statements(statement)


class Module:
    """Raises `UnreadableError` if the bytes are not Python."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.source = Source(path, data)
        self.tree = parse(self.source)
        root = Statement("module", self.tree, self.source, None, 1, len(self.source.lines), self.tree.body)
        self.top = Scope(self, root, None)

    @cached_property
    def functions(self) -> list[Scope]:
        return [scope for scope in self.top.walk() if scope.is_function]

    @cached_property
    def classes(self) -> list[Scope]:
        return [scope for scope in self.top.walk() if scope.is_class]

    @cached_property
    def is_asynchronous(self) -> bool:
        """Going by its text."""
        return "async def " in self.source.text

    def find(self, symbol: str | None) -> Scope | None:
        """The scope named `function`, `Class` or `Class.method`; for None, the top level."""
        scope: Scope | None = self.top
        for name in symbol.split(".") if symbol else ():
            scope = scope and scope.members.get(name)
        return scope

    def scope_named_like(self, other: Scope) -> Scope | None:
        """The scope with the name that `other` has in another version of this file; a setter finds the setter."""
        if other.symbol is None:
            return self.top
        holder = self.scope_named_like(other.owner) if other.owner else self.top
        return holder.members.get(other.key) if holder else None

    def scope_at(self, line: int) -> Scope:
        """The innermost scope that holds the line."""
        scope = self.top
        while position := bisect_right(scope.members_in_order, line, key=lambda member: member.statement.line):
            if scope.members_in_order[position - 1].statement.last_line < line:
                break
            scope = scope.members_in_order[position - 1]
        return scope
