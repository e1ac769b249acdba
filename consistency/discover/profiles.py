"""What is kept of a file or a class once it has been parsed: enough to measure likeness, and no syntax tree."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from consistency.discover.names import without_flavour
from consistency.outline.module import Module, Scope
from consistency.outline.project import Project, base_names

MIN_WORDS = 2  # `else`, `try` and `return result` are everywhere
FIELDS = "__fields__"  # stands for the statements directly in class bodies

Bodies = Mapping[Scope, frozenset[int]]  # hashed statements


class Profile(NamedTuple):
    path: str
    selector: str | None  # a class or functions, for a part of a file
    functions: dict[str, frozenset[int]]  # the hashed statements of each function; stubs are left out
    size: int  # their number
    classes: dict[str, int]  # the size of each
    bases: frozenset[str]
    declared: frozenset[str] = frozenset()  # a class's methods, stubs included
    imports: frozenset[str] = frozenset()  # files of the repository

    @property
    def name(self) -> str:
        """As the rules spell it."""
        return f"{self.path}::{self.selector}" if self.selector else self.path

    @property
    def statements(self) -> frozenset[int]:
        return frozenset().union(*self.functions.values())


def bodies_of(module: Module) -> Bodies:
    return {
        scope: frozenset(hash(without_flavour(s.key)) for s in scope.statements if len(s.words) >= MIN_WORDS)
        for scope in (*module.classes, *module.functions)
        if not scope.is_stub
    }


def profiles_of(module: Module, bodies: Bodies, project: Project) -> tuple[Profile, list[Profile]]:
    """Of the file, and of each of its top-level classes."""
    imports = frozenset(_imports(module, project))
    classes = [
        profile_of(module, name, scope.walk(), bodies)._replace(
            declared=frozenset(map(_function_key, scope.members.values())), imports=imports
        )
        for name, scope in module.top.members.items()
        if scope.is_class and name == scope.name
    ]
    return profile_of(module, None, module.top.walk(), bodies)._replace(imports=imports), classes


def _function_key(scope: Scope) -> str:
    return without_flavour(f" {scope.name}").strip()


def profile_of(module: Module, selector: str | None, scopes: Iterable[Scope], bodies: Bodies) -> Profile:
    functions: dict[str, frozenset[int]] = {}
    classes = []
    for scope in scopes:
        if scope.is_class:
            classes.append(scope)
        if scope in bodies and (bodies[scope] or scope.is_function):
            key = FIELDS if scope.is_class else _function_key(scope)
            functions[key] = functions[key] | bodies[scope] if key in functions else bodies[scope]
    # A file's own classes may share their names with a sibling's, and are not that sibling's.
    own = {scope.name for scope in classes}
    bases = {name for scope in classes for name in base_names(scope) if name not in own or name in module.top.imports}
    return Profile(
        module.path,
        selector,
        functions,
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
