"""Today's tree with one member set back to a past commit, so that `check` sees that commit as the only change."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256

from consistency.errors import InputError, UnreadableError
from consistency.git.comparison import Comparison
from consistency.git.moves import path_at
from consistency.git.repository import GitError
from consistency.git.trees import CommitTree, EditedTree, Entry, Tree
from consistency.match.member_diff import MemberDiff
from consistency.match.members import Counterparts, MemberCode
from consistency.outline.module import Import, Module, Scope
from consistency.outline.project import Project


class PastCommit:
    """One commit against its first parent, read by the paths that its files have in `today`."""

    def __init__(self, revision: str, today: Project) -> None:
        repository = today.tree.repository
        self.id = repository.commit(revision)
        parent = repository.find_commit(f"{self.id}^")
        if parent is None and repository.is_shallow():
            raise InputError(
                f"This clone is shallow, and lacks the parent of {self.id[:10]}. Run `git fetch --unshallow`."
            )
        self.change = Comparison(
            CommitTree(repository, parent or repository.empty_tree()), CommitTree(repository, self.id)
        )
        self._today = today
        self._tip = today.tree.commit or repository.commit("HEAD")
        self.is_in_history = repository.merge_bases(self.id, self._tip) == [self.id]
        self._sides = [Project(tree, today.outlines) for tree in (self.change.base, self.change.head)]
        self._diffs: dict[tuple[str, str | None], MemberDiff | None] = {}
        self._since = Comparison(CommitTree(repository, self.id), today.tree)

    def versions(self, path: str) -> tuple[Module, Module] | None:
        """Before and after, if the commit edited the file. Raises `UnreadableError`."""
        then = path if path in self.change.head else self._former_path(path)
        old, new = self.change.follow(then) if then in self.change.touched else (None, None)
        if not (old and new and self.change.differs(old, new)):
            return None
        return self._sides[0].module(old), self._sides[1].module(new)

    def as_left(self, path: str) -> Module | None:
        """A file of today, as the commit left it."""
        then = path if path in self.change.head else self._since.follow(path)[0]
        return self._sides[1].find_module(then) if then and then in self.change.head else None

    def diff_of(self, code: MemberCode) -> MemberDiff | None:
        """What the commit did to a member of today, if it edited that and can be read."""
        key = code.path, code.selector
        if key not in self._diffs:
            self._diffs[key] = None
            with suppress(UnreadableError):
                if versions := self.versions(code.path):
                    old, new = (
                        MemberCode(side, v.path, code.selector) for side, v in zip(self._sides, versions, strict=True)
                    )
                    self._diffs[key] = MemberDiff(old, new, [])
        return self._diffs[key]

    def is_stale(self, name: str, module: Module) -> bool:
        """Whether the member, as the commit left it, imports the name from a place of the project that has lost it."""
        versions = self.versions(module.path)
        imports = filter(None, (scope.imports.get(name) for scope in module.top.walk()))
        return versions is not None and any(
            _exists(found, self._sides[1], versions[1].path) and not _exists(found, self._today, module.path)
            for found in imports
        )

    def counterparts(self, today: Module, past: Module) -> Counterparts:
        """Leads from today's classes and functions to what they were, through renames."""
        project = Project(EditedTree(self._today.tree, {today.path: past.source.data}), self._today.outlines)
        return Counterparts(MemberCode(self._today, today.path, None), MemberCode(project, today.path, None))

    def as_only_change(self, before: Mapping[str, bytes], after: Mapping[str, bytes], below: Tree) -> Comparison:
        return Comparison(
            _Rewound(self.change.base, EditedTree(below, before), before), EditedTree(below, after), self.id
        )

    def _former_path(self, path: str) -> str | None:
        """Git follows a file step by step, however much it changed. It cannot see a move that is not committed."""
        if not any(gone not in self._today.tree for gone in self.change.touched if gone in self.change.head):
            return None
        with suppress(GitError):
            if (found := path_at(self.change.repository, self.id, self._tip, path)) and found in self.change.head:
                return found
        return self._since.follow(path)[0]


class _Rewound(CommitTree):
    """Stands for the commit's parent, so that the commit's message and its waivers are part of the change."""

    def __init__(self, parent: CommitTree, files: Tree, contents: Mapping[str, bytes]) -> None:
        super().__init__(parent.repository, parent.commit)
        self._files, self._contents = files, contents

    def _list(self) -> dict[str, Entry]:
        entries = self._files.entries
        return entries | {path: (entries[path][0], sha256(data).hexdigest()) for path, data in self._contents.items()}

    def read(self, path: str) -> bytes:
        return self._files.read(path)


def _exists(imported: Import, project: Project, importer: str) -> bool:
    if imported.name and project.locate(f"{imported.module}.{imported.name}", imported.level, importer):
        return True
    origin = project.find_module(project.locate(imported.module, imported.level, importer))
    return origin is not None and (imported.name is None or imported.name in origin.top.bound)


def renamed_since(today: Module, counterparts: Counterparts) -> Iterator[tuple[Scope, Scope]]:
    """Each class or function as it was, and as it is called now."""
    pairs = ((counterparts.of(scope), scope) for scope in today.top.walk())
    return (
        (was, now) for was, now in pairs if was and was.name != now.name and was.module.path == counterparts.theirs.path
    )


def with_class_names(data: bytes, renames: Mapping[str, str]) -> bytes:
    """The rules may select a class by the name that it has today."""
    for old, new in renames.items():
        data = re.sub(rb"\b%b\b" % old.encode(), new.encode(), data)
    return data


def with_definitions(module: Module, texts: Mapping[str, bytes]) -> bytes:
    """The file, with other text for the classes or functions that have these symbols."""
    lines = module.source.data.splitlines(keepends=True)
    scopes = filter(None, map(module.find, texts))
    for scope in sorted(scopes, key=lambda scope: -scope.line):
        text, last = texts[scope.symbol or ""], lines[scope.statement.last_line - 1]
        lines[scope.statement.line - 1 : scope.statement.last_line] = [
            text.rstrip(b"\r\n") + last.removeprefix(last.rstrip(b"\r\n"))
        ]
    return b"".join(lines)


def text_of(scope: Scope | None) -> bytes:
    if scope is None:
        return b""
    return b"".join(scope.module.source.data.splitlines(True)[scope.statement.line - 1 : scope.statement.last_line])
