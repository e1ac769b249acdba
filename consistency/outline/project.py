"""The resolver: finds a revision's helpers, base classes and imports on demand. It never runs them."""

import ast
import posixpath
from collections.abc import Iterator

from consistency.errors import UnreadableError
from consistency.git.trees import SYMLINK, Tree
from consistency.outline.module import Import, Module, Scope
from consistency.outline.statements import Statement
from consistency.outline.tokens import dotted

MAX_HOPS = 8  # through re-exports and links, which may form a cycle


class Outlines:
    """Parsed files by path and content, shared by revisions so that each blob is parsed once."""

    def __init__(self) -> None:
        self._parsed: dict[tuple[str, str | bytes], Module | UnreadableError] = {}
        self._used: set[tuple[str, str | bytes]] = set()

    def get(self, tree: Tree, path: str) -> Module:
        key = path, tree.entries[path][1] or tree.read(path)
        self._used.add(key)
        if key not in self._parsed:
            try:
                self._parsed[key] = Module(path, key[1] if isinstance(key[1], bytes) else tree.read(path))
            except UnreadableError as error:
                self._parsed[key] = error
        found = self._parsed[key]
        if isinstance(found, UnreadableError):
            raise found
        return found

    def forget_replaced(self) -> None:
        """Drops each version of a file that was not asked for since the last call, if another version was."""
        paths = {path for path, _ in self._used}
        self._parsed = {key: found for key, found in self._parsed.items() if key in self._used or key[0] not in paths}
        self._used = set()


class Project:
    def __init__(self, tree: Tree, outlines: Outlines | None = None) -> None:
        self.tree = tree
        self.outlines = outlines or Outlines()
        self._modules: dict[str, Module] = {}
        self._lineages: dict[Scope, list[Scope]] = {}

    def module(self, path: str) -> Module:
        """Raises `UnreadableError`."""
        if path not in self._modules:
            if not self.tree.is_regular(path):
                kind = "a symbolic link" if self.tree.entries[path][0] == SYMLINK else "a submodule"
                raise UnreadableError(path, f"is {kind}; name the Python file itself in the rules")
            self._modules[path] = self.outlines.get(self.tree, path)
        return self._modules[path]

    def find_module(self, path: str | None) -> Module | None:
        """For files that are only consulted: one that cannot be read is no evidence either way."""
        try:
            return self.module(path) if path and path in self.tree else None
        except UnreadableError:
            return None

    def locate(self, name: str, level: int, importer: str) -> str | None:
        """The file that an import in `importer` names, if the repository has it."""
        folder = posixpath.dirname(importer)
        if level:
            roots = [posixpath.normpath(posixpath.join(folder, *[".."] * (level - 1)))]
        else:
            parts = folder.split("/")
            above = ["/".join(parts[:depth]) for depth in range(len(parts), 0, -1)]
            roots = ["", "src", *(root for root in above if f"{root}/__init__.py" not in self.tree)]
        for root in roots:
            stem = posixpath.normpath(posixpath.join(root, *name.split(".")))
            for path in (f"{stem}.py", f"{stem}/__init__.py"):
                if path in self.tree:
                    return path
        return None

    def twin_module(self, imported: Import, ours: Module, theirs: Module) -> str | None:
        """`pkg.retry` for `pkg.aio.retry`, if `ours` is in `pkg/aio`, `theirs` in `pkg`, and both have the name."""
        origin = self.locate(imported.module, imported.level, ours.path)
        folders = posixpath.dirname(ours.path), posixpath.dirname(theirs.path)
        if origin is None or folders[0] == folders[1] or posixpath.dirname(origin) != folders[0]:
            return None
        twin = self.find_module(posixpath.join(folders[1], posixpath.basename(origin)))
        if twin is None or twin is theirs or imported.name not in twin.top.members:
            return None
        if imported.level:
            return "." + posixpath.basename(origin).removesuffix(".py")
        root = origin.removesuffix(imported.module.replace(".", "/") + ".py")
        return twin.path.removeprefix(root).removesuffix(".py").replace("/", ".")

    def resolve(self, name: str, scope: Scope, hops: int = MAX_HOPS) -> Scope | None:
        """The function, class or module that a dotted name means in `scope`."""
        first, *rest = name.split(".")
        top = scope.module.top
        found: Scope | None
        if first in ("self", "cls") and scope.owner:
            found = scope.owner
        elif first == "super()" and scope.owner and rest:
            inherited = (base.members.get(rest[0]) for base in self.lineage(scope.owner)[1:])
            return next(filter(None, inherited), None)
        elif first in top.members:
            found = top.members[first]
        elif hops and (imported := scope.imports.get(first) or top.imports.get(first)):
            if imported.name is None and not imported.alias.asname:
                return self._resolve_absolute([first, *rest], scope.module, hops - 1)
            found = self._follow(imported, scope.module, hops - 1)
        else:
            starred = (self._origin(i, scope.module) for i in top.imports.values() if i.name == "*" and hops)
            return next(filter(None, (self.resolve(name, module.top, 0) for module in starred if module)), None)
        for part in rest:
            found = found and self._inside(found, part, hops)
        return found

    def lineage(self, cls: Scope) -> list[Scope]:
        """The class, then those of its bases that the repository defines."""
        if cls not in self._lineages:
            self._lineages[cls] = [cls]  # ends a cycle
            bases = (self.resolve(name, cls.module.top) for name in base_names(cls))
            inherited = [above for base in bases if base and base.is_class for above in self.lineage(base)]
            # A base that two parents share comes after both, as in Python.
            self._lineages[cls] = list(dict.fromkeys([cls, *reversed(dict.fromkeys(reversed(inherited)))]))
        return self._lineages[cls]

    def method(self, cls: Scope, name: str) -> Scope | None:
        if name in cls.members:
            return cls.members[name]
        return next((base.members[name] for base in self.lineage(cls) if name in base.members), None)

    def callee(self, node: ast.AST, scope: Scope, instance_of: Scope | None = None) -> Scope | None:
        """The function that a call or decorator in `scope` runs. `instance_of` is the class of `self`, if known."""
        name = dotted(node.func if isinstance(node, ast.Call) else node)
        if instance_of and name.startswith("self.") and name.count(".") == 1:
            found = self.method(instance_of, name.removeprefix("self."))
        else:
            found = self.resolve(name, scope) if name else None
        if found and found.is_class:
            found = self.method(found, "__init__")
        return found if found and found.is_function else None

    def callees(self, statement: Statement, scope: Scope, instance_of: Scope | None = None) -> Iterator[Scope]:
        called = dict.fromkeys([statement.node] * (statement.kind == "decorator") + [*statement.calls])
        return filter(None, (self.callee(node, scope, instance_of) for node in called))

    def _origin(self, imported: Import, importer: Module) -> Module | None:
        return self.find_module(self.locate(imported.module, imported.level, importer.path))

    def _follow(self, imported: Import, importer: Module, hops: int) -> Scope | None:
        if imported.name:
            submodule = self.locate(f"{imported.module}.{imported.name}", imported.level, importer.path)
            if module := self.find_module(submodule):
                return module.top
        origin = self._origin(imported, importer)
        if origin is None:
            return None
        return self.resolve(imported.name, origin.top, hops) if imported.name else origin.top

    def _resolve_absolute(self, parts: list[str], importer: Module, hops: int) -> Scope | None:
        for length in range(len(parts), 0, -1):
            if module := self.find_module(self.locate(".".join(parts[:length]), 0, importer.path)):
                return self.resolve(".".join(parts[length:]), module.top, hops) if parts[length:] else module.top
        return None

    def _inside(self, holder: Scope, name: str, hops: int) -> Scope | None:
        if holder.is_class:
            return self.method(holder, name)
        return None if holder.is_function else self.resolve(name, holder, max(hops - 1, 0))


def base_names(cls: Scope) -> list[str]:
    bases = cls.node.bases if isinstance(cls.node, ast.ClassDef) else []
    return [dotted(base).removesuffix("[]") for base in bases]
