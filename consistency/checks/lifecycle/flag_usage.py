"""How a state flag is used: the guards that read it, and everything that gives it a value."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from consistency.outline.guards import guard_helper, is_guard
from consistency.outline.module import Scope
from consistency.outline.project import Project, base_names
from consistency.outline.statements import INERT, Statement
from consistency.outline.tokens import dotted
from consistency.presence.flag_states import alternatives, conditions, flags_tested
from consistency.rules.patterns import is_test

# What runs before any other method, in plain classes, data classes and test cases.
CONSTRUCTORS = (
    *("__init__", "__new__", "__post_init__", "__attrs_post_init__", "__init_subclass__"),
    *("setUp", "setUpClass", "asyncSetUp", "setup_method", "setup_class"),
)
_EMPTY_BASES = frozenset(("object", "ABC", "Generic", "Protocol", "Exception"))  # they define no state
_DYNAMIC = r"""\bsetattr\(\s*self,\s*[^"'\s]|self\.__dict__\s*(?:\.update|\[|\|?= )|vars\(self\)|def __getattr"""

_BEFORE_A_TEST = ("if", "assert", "not", "and", "or", "is", "in", "getattr", "==", "!=")


class Read(NamedTuple):
    flag: str
    guard: Statement
    scope: Scope
    has_default: bool  # read with `getattr`, so it need not exist


class Write(NamedTuple):
    scope: Scope
    line: int
    value: ast.expr | None  # None if it cannot be told


def guard_reads(cls: Scope, project: Project) -> Iterator[Read]:
    """In the class's methods, and in the helpers and decorators that do their guarding for them."""
    methods = [member for member in cls.members.values() if member.is_function]
    helpers = (helper for method in methods for helper in _outside_helpers(method, cls, project))
    for scope in dict.fromkeys([*methods, *helpers]):
        if any(part.rstrip(" \t\n(").endswith(_BEFORE_A_TEST) for part in scope.text.split("self")[:-1]):
            yield from _reads_in(scope)


def writes_in(scope: Scope, flag: str) -> Iterator[Write]:
    """To the attribute of any object, since `cls.flag` and `copy.flag` are the same flag."""
    if flag not in scope.text:
        return
    for statement in scope.all_statements:
        for node in statement.nodes if flag in statement.source.between(statement.line, statement.last_line) else ():
            match node:
                case ast.Attribute(ctx=ast.Store()) if node.attr == flag:
                    yield from _assigned(scope, statement, node)
                case ast.Name(ctx=ast.Store()) if node.id == flag and scope.is_class:
                    yield from _assigned(scope, statement, node)
                case ast.Call(args=[*_, ast.Constant(value=name), value]) if name == flag:
                    if dotted(node.func).endswith(("setattr", "__setattr__")):
                        yield from (Write(scope, statement.line, choice) for choice in alternatives(value))


class FlagUsage:
    """One flag of one class. The cheap questions come first: most flags are settled by the class alone."""

    def __init__(self, cls: Scope, flag: str, project: Project) -> None:
        self.cls = cls
        self.flag = flag
        self.project = project

    @cached_property
    def own_writes(self) -> list[Write]:
        return list(self._writes_of(self.cls))

    @cached_property
    def writes(self) -> list[Write]:
        """Its own and those of its bases."""
        return self.own_writes + [write for base in self._lineage[1:] for write in self._writes_of(base)]

    @cached_property
    def first_writes(self) -> list[Write]:
        """Those that every new object has been through."""
        direct = [w for w in self.own_writes if w.scope.is_class or w.scope.name in CONSTRUCTORS]
        return direct or [w for w in self.writes if w.scope.is_class or w.scope in self._construction(self.cls)]

    @property
    def is_started_by_heir(self) -> bool:
        """Whether a subclass's constructor calls the method that sets it, as the host of a mixin does."""
        return any(write.scope in self._construction(heir) for heir in self._family[1:] for write in self.writes)

    @cached_property
    def unseen_bases(self) -> list[str]:
        """Those that the repository does not define."""
        named = ((name, cls) for cls in self._lineage for name in base_names(cls))
        unresolved = (name for name, cls in named if not self.project.resolve(name, cls.module.top))
        return [name for name in unresolved if name.rpartition(".")[2] not in _EMPTY_BASES]

    @cached_property
    def is_dynamic(self) -> bool:
        """Whether the class makes up attributes as it runs."""
        return any(re.search(_DYNAMIC, cls.text) for cls in self._lineage)

    @cached_property
    def other_writes(self) -> list[Write]:
        """By subclasses, by the classes that it is mixed with, and by code that holds the object."""
        found: list[Write] = []
        for path in self.project.tree.python_with(self.flag):
            if is_test(path) and path != self.cls.module.path:
                continue
            if not re.search(rf"""\b{self.flag}\b(?:["']|\s*(?:[:,(]|[-+|&]?=(?!=)))""", self.project.tree.text(path)):
                continue
            module = self.project.find_module(path)
            for scope in module.top.walk() if module else ():
                holder = scope if scope.is_class else scope.owner
                if holder in self._lineage or self.flag not in scope.text:
                    continue
                if scope.is_class:
                    found += self._writes_of(scope) if scope in self._relatives else ()
                else:
                    found += (w for w in writes_in(scope, self.flag) if not self._is_to_self(w))
        return found

    @property
    def _lineage(self) -> list[Scope]:
        return self.project.lineage(self.cls)

    @cached_property
    def _relatives(self) -> set[Scope]:
        """Its subclasses, and their other bases."""
        return {base for cls in self._family for base in self.project.lineage(cls)}

    @cached_property
    def _family(self) -> list[Scope]:
        """The class, then its subclasses."""
        family = [self.cls]
        for parent in family:
            for path in self.project.tree.python_with(parent.name):
                heir = rf"\bclass \w+[^:]*?\b{parent.name}\b|\b{parent.name} as \w"
                if re.search(heir, self.project.tree.text(path)) and (module := self.project.find_module(path)):
                    family += [c for c in module.classes if c not in family and parent in self.project.lineage(c)]
        return family

    def _construction(self, built: Scope) -> list[Scope]:
        """The constructors that run for an object of that class, and the methods that they call."""
        running: list[Scope] = []
        for name in CONSTRUCTORS:
            for constructor in (cls.members[name] for cls in self.project.lineage(built) if name in cls.members):
                running.append(constructor)
                if f".{name}(" not in constructor.text:
                    break
        for scope in running:
            called = (self.project.method(built, name) for name in re.findall(r"\bself\.(\w+)", scope.text))
            inherited = (self.project.resolve(name, scope) for name in re.findall(r"super\(\)\.\w+", scope.text))
            running += [m for m in dict.fromkeys([*called, *inherited]) if m and m not in running]
        return running

    def _writes_of(self, cls: Scope) -> Iterator[Write]:
        if self.flag not in cls.text:
            return
        is_field = any(
            isinstance(s.node, ast.AnnAssign) and dotted(s.node.target) == self.flag for s in cls.all_statements
        )
        if self.flag in cls.members or (is_field and _takes_fields(cls)):
            yield Write(cls, cls.line, None)
        yield from writes_in(cls, self.flag)
        for member in cls.members.values():
            if member.is_function:
                yield from writes_in(member, self.flag)

    def _is_to_self(self, write: Write) -> bool:
        """Another class's flag of the same name."""
        line = write.scope.module.source.lines[write.line - 1]
        return bool(write.scope.owner and re.search(rf"\b(?:self|cls)\.{self.flag}\b[^=]*=", line))


def _reads_in(scope: Scope) -> Iterator[Read]:
    for statement in scope.all_statements:
        if statement.kind not in ("if", "elif", "else", "assert"):
            continue
        tested = [found for test in conditions(statement) for found in flags_tested(test)]
        if tested and is_guard(statement) and not _has_other_self(statement, scope):
            yield from (Read(flag, statement, scope, isinstance(node, ast.Call)) for flag, node in tested)


def _has_other_self(statement: Statement, scope: Scope) -> bool:
    """Whether it stands in a class or method that this method defines."""
    for holder in statement.ancestors():
        if holder is scope.statement:
            break
        if holder.kind == "class" or (scope.owner and holder.kind == "def" and "self" in holder.writes):
            return True
    return False


def _outside_helpers(method: Scope, cls: Scope, project: Project) -> Iterator[Scope]:
    """Inherited helpers that it opens with, and its module's own decorators. Others would cost a parse each."""
    first = next((statement for statement in method.statement.children if statement.kind not in INERT), None)
    called = dotted(first.node.value) if first and isinstance(first.node, ast.Expr) else ""
    inherited = re.fullmatch(r"self\.(\w+)\(\)", called)
    uses = [first] if first and inherited and inherited[1] not in cls.members else []
    uses += [d for d in method.decorators if dotted(d.node).removesuffix("()") in cls.module.top.members]
    return filter(None, (guard_helper(use, method, project, cls) for use in uses))


def _assigned(scope: Scope, statement: Statement, target: ast.expr) -> Iterator[Write]:
    node = statement.node
    if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        if target in targets:
            yield from (Write(scope, statement.line, choice) for choice in alternatives(node.value))
            return
    yield Write(scope, statement.line, None)


def _takes_fields(cls: Scope) -> bool:
    """Whether its annotations become parameters of a generated constructor."""
    return any(re.search(r"dataclass|attr|define|frozen", decorator.text) for decorator in cls.decorators)
