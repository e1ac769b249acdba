"""One repository that has a file open, and its review with the unsaved buffers laid over the work tree."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from consistency.errors import InputError
from consistency.git.comparison import Comparison, compare
from consistency.git.repository import Repository
from consistency.git.trees import EditedTree
from consistency.lsp.buffers import Buffers
from consistency.outline.module import Module
from consistency.outline.project import Outlines, Project
from consistency.patch import FileEdit
from consistency.review import Review, review
from consistency.rules.groups import Group, groups_in_tree
from consistency.rules.load import DEFAULT_PATHS, parse_rules, read_rules_file
from consistency.rules.model import Rules
from consistency.rules.patterns import is_python


class Snapshot:
    """The repository at one moment."""

    def __init__(self, comparison: Comparison, rules: Rules, outlines: Outlines, buffers: Buffers) -> None:
        self.comparison = comparison
        self.rules = rules
        self.buffers = buffers
        self.project = Project(comparison.head, outlines)

    @cached_property
    def groups(self) -> list[Group]:
        return groups_in_tree(self.rules, self.comparison.head)

    @cached_property
    def covered(self) -> set[str]:
        """The paths of members and companions."""
        return {path for group in self.groups for member in group.members for path in member.files}

    @cached_property
    def review(self) -> Review:
        return review(self.comparison, self.rules, outlines=self.project.outlines, plan_ports=False)

    def member(self, path: str) -> Module | None:
        """The file, if it is in a group and parses."""
        return self.project.find_module(path) if path in self.covered and is_python(path) else None

    def after(self, edit: FileEdit) -> "Snapshot":
        old = self.comparison
        comparison = Comparison(old.base, EditedTree(old.head, {edit.path: edit.after}), old.tip)
        return Snapshot(comparison, self.rules, self.project.outlines, self.buffers)


class Checkout:
    """Keeps only parsed files between two looks, so nothing that it says can be out of date."""

    def __init__(self, root: Path, rules: str | None, base: str | None) -> None:
        self.root = root
        self._rules_paths = [os.path.abspath(rules)] if rules else list(DEFAULT_PATHS)
        self._is_rules_named = rules is not None
        self._base = base
        self._commits: tuple[str, str | None] | None = None
        self._outlines = Outlines()
        self._watched: set[str] = set()

    @property
    def rules_file(self) -> Path | None:
        files = (self.root / path for path in self._rules_paths)
        return next((file for file in files if self._is_rules_named or file.is_file()), None)

    @contextmanager
    def look(self, rules_file: Path, buffers: Buffers) -> Iterator[Snapshot]:
        """Raises `InputError`."""
        with Repository(str(self.root)) as repository:
            saved = compare(repository, self._base)
            if self._commits != (saved.base.commit, saved.tip):
                self._commits, self._outlines = (saved.base.commit, saved.tip), Outlines()
            unsaved = buffers.unsaved()
            head = EditedTree(saved.head, {path: data for path, data in unsaved.items() if saved.head.is_regular(path)})
            name = buffers.path_of(str(rules_file))
            text = unsaved[name] if name in unsaved else read_rules_file(str(rules_file))
            rules = parse_rules(text, name, (head, saved.base))
            snapshot = Snapshot(Comparison(saved.base, head, saved.tip), rules, self._outlines, buffers)
            files = snapshot.covered | snapshot.comparison.touched
            self._watched = files | set(map(os.path.dirname, files))  # a folder changes when it gains a member
            yield snapshot

    def forget_parsed(self) -> None:
        self._outlines = Outlines()

    def state(self) -> dict[str, object]:
        """Changes with what editors do not report: a commit, another branch, a file that another program wrote."""
        state: dict[str, object] = {}
        for path in (*self._rules_paths, *self._watched):
            with suppress(OSError):
                state[path] = (self.root / path).stat().st_mtime_ns
        if self.rules_file:
            with suppress(InputError), Repository(str(self.root)) as repository:
                saved = compare(repository, self._base)
                state[".git"] = saved.base.commit, saved.tip
        return state


def root_of(file: str) -> Path | None:
    return next((folder for folder in Path(file).resolve().parents if os.path.exists(folder / ".git")), None)
