"""A past commit, read by the paths that its files have today."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

from consistency.errors import InputError, UnreadableError
from consistency.git.comparison import Comparison
from consistency.git.moves import path_at
from consistency.git.repository import GitError
from consistency.git.trees import CommitTree, EditedTree
from consistency.late.renames import Renames, renames_since
from consistency.match.member_diff import MemberDiff
from consistency.match.members import Counterparts, MemberCode
from consistency.outline.module import Module, Scope
from consistency.outline.project import Project
from consistency.rules.patterns import is_python


class PastCommit:
    """Against its first parent."""

    def __init__(self, revision: str, today: Project) -> None:
        repository = today.tree.repository
        self.id = repository.commit(revision)
        parent = repository.find_commit(f"{self.id}^")
        if parent is None and repository.is_shallow():
            raise InputError(
                f"This clone is shallow, and lacks the parent of {self.id[:10]}. Run `git fetch --unshallow`."
            )
        trees = CommitTree(repository, parent or repository.empty_tree()), CommitTree(repository, self.id)
        self.change, self._since = Comparison(*trees), Comparison(trees[1], today.tree)
        self.before, self.after = (Project(tree, today.outlines) for tree in trees)
        self._today, self._tip = today, today.tree.commit or repository.commit("HEAD")
        self.is_in_history = repository.merge_bases(self.id, self._tip) == [self.id]
        self._file_then = cache(self._follow_file)
        self.path_then, self.renames, self.diff_of = cache(self._path_then), cache(self._renames), cache(self._diff_of)

    def versions(self, path: str) -> tuple[Module, Module] | None:
        """Before and after, if the commit edited the file. Raises `UnreadableError`."""
        then = self.path_then(path)
        old, new = self.change.follow(then) if then in self.change.touched else (None, None)
        if not (old and new and self.change.differs(old, new)):
            return None
        return self.before.module(old), self.after.module(new)

    def as_left(self, path: str) -> Module | None:
        return self.after.find_module(self.path_then(path))

    def counterparts(self, today: Module, past: Module) -> Counterparts:
        """Leads from today's classes and functions to what they were, through renames."""
        project = Project(EditedTree(self._today.tree, {today.path: past.source.data}), self._today.outlines)
        return Counterparts(MemberCode(self._today, today.path, None), MemberCode(project, today.path, None))

    def _renames(self, path: str) -> Renames:
        today, past = self._today.find_module(path), self.as_left(path)
        return renames_since(today, self.counterparts(today, past)) if today and past else {}

    def _diff_of(self, path: str, selector: str | None) -> MemberDiff | None:
        """What the commit did to a member, which may be nothing. None if the member is younger, or cannot be read."""
        with suppress(UnreadableError):
            if left := self.as_left(path):
                old, new = self.versions(path) or (left, left)
                before = MemberCode(self.before if old is not new else self.after, old.path, selector)
                return MemberDiff(before, MemberCode(self.after, new.path, selector), [])
        return None

    def moved_into(self, path: str) -> Iterator[tuple[str, Scope]]:
        """The classes and functions that it has taken over from the commit's files, as the commit left them there."""
        return taken_over(self.after, self._file_then(path), self._today, path, self.change.touched)

    def _path_then(self, path: str) -> str | None:
        """A file that has kept nothing of its own from that time stands for the one that its code came from."""
        own = self._file_then(path)
        if _definitions(self._today, path).keys().isdisjoint(_definitions(self.after, own)):
            return next((origin for origin, _ in self.moved_into(path)), own)
        return own

    def _follow_file(self, path: str) -> str | None:
        """Git follows a file step by step, however much it changed. It cannot see a move that is not committed."""
        if path in self.change.head:
            return path
        with suppress(GitError):
            if (found := path_at(self.change.repository, self.id, self._tip, path)) and found in self.change.head:
                return found
        return self._since.follow(path)[0]


def taken_over(
    past: Project, path_then: str | None, today: Project, path: str, origins: Iterable[str]
) -> Iterator[tuple[str, Scope]]:
    """The classes and functions that have left one of `origins` for `path`, each as it was there."""
    arrived = _definitions(today, path).keys() - _definitions(past, path_then).keys()
    for origin in sorted(filter(is_python, origins)) if arrived else ():
        for key, scope in _definitions(past, origin).items():
            if key in arrived and key not in _definitions(today, origin):
                yield origin, scope


def _definitions(project: Project, path: str | None) -> dict[str, Scope]:
    module = project.find_module(path)
    return module.top.members if module else {}
