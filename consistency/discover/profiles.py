"""What is kept of a file or a class once it has been parsed: enough to measure likeness, and no syntax tree."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from consistency.discover.names import function_key
from consistency.outline.module import Module, Scope
from consistency.outline.project import Project, base_names

MIN_WORDS = 2  # `else`, `try` and `return result` are everywhere
FIELDS = "__fields__"  # stands for the statements directly in class bodies


class Profile(NamedTuple):
    path: str
    selector: str | None  # a class, for twins in one file
    functions: dict[str, frozenset[int]]  # the hashed statements of each function; stubs are left out
    size: int  # their number
    classes: dict[str, int]  # the size of each
    bases: frozenset[str]
    imports: frozenset[str] = frozenset()  # files of the repository

    @property
    def name(self) -> str:
        """As the rules spell it."""
        return f"{self.path}::{self.selector}" if self.selector else self.path

    @property
    def statements(self) -> frozenset[int]:
        return frozenset().union(*self.functions.values())


def profiles_of(module: Module, project: Project) -> tuple[Profile, list[Profile]]:
    """Of the file, and of each of its top-level classes if it has several."""
    bodies = {scope: _statements(scope) for scope in (*module.classes, *module.functions) if not scope.is_stub}
    classes = [scope for scope in module.top.members.values() if scope.is_class]
    whole = _profile(module.top, bodies)._replace(imports=frozenset(_imports(module, project)))
    return whole, [
        _profile(scope, bodies) for scope in classes if module.find(scope.name) is scope and len(classes) > 1
    ]


def _statements(scope: Scope) -> frozenset[int]:
    return frozenset(hash(s.key) for s in scope.statements if len(s.words) >= MIN_WORDS)


def _profile(holder: Scope, bodies: dict[Scope, frozenset[int]]) -> Profile:
    functions: dict[str, frozenset[int]] = defaultdict(frozenset)
    module = holder.module
    classes = []
    for scope in holder.walk():
        if scope.is_class:
            classes.append(scope)
            if bodies[scope]:
                functions[FIELDS] |= bodies[scope]
        elif scope in bodies:
            neighbours = (scope.owner or module.top).members
            functions[function_key(scope.name, scope.is_async, neighbours)] |= bodies[scope]
    # A file's own classes may share their names with a sibling's, and are not that sibling's.
    own = {scope.name for scope in classes}
    bases = {name for scope in classes for name in base_names(scope) if name not in own or name in module.top.imports}
    return Profile(
        module.path,
        holder.symbol,
        dict(functions),
        sum(map(len, functions.values())),
        {scope.name: sum(len(bodies.get(member, ())) for member in scope.walk()) for scope in classes},
        frozenset(_original_name(name, module) for name in bases),
    )


def _original_name(name: str, module: Module) -> str:
    imported = module.top.imports.get(name)
    return (imported and imported.name) or name.rpartition(".")[2]


def _imports(module: Module, project: Project) -> Iterable[str]:
    for scope in module.top.walk():
        for imported in scope.imports.values():
            for name in (f"{imported.module}.{imported.name}", imported.module):
                if path := project.locate(name, imported.level, module.path):
                    yield path
                    break
