"""The files of a commit, of the index, of the work tree, or of one of those with edits laid over it."""

import os
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property

from consistency.errors import InputError, UnreadableError
from consistency.git.repository import MAX_FILE_BYTES, TOO_LARGE, Repository, decode_path

SYMLINK = "120000"
SUBMODULE = "160000"
REGULAR = "100644"
MAX_LINKS = 8  # in a chain, which may be a cycle

# A mode and an object id. The id is empty when the content is not in git's store.
Entry = tuple[str, str]


class Tree(ABC):
    commit: str | None = None

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._texts: dict[str, str] = {}

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """By path from the root, with forward slashes."""
        return self._list()

    @abstractmethod
    def _list(self) -> dict[str, Entry]: ...

    def __contains__(self, path: str) -> bool:
        return path in self.entries

    def is_regular(self, path: str) -> bool:
        return path in self.entries and self.entries[path][0] not in (SYMLINK, SUBMODULE)

    def read(self, path: str) -> bytes:
        """A file's content, a link's target or a submodule's commit id."""
        mode, object_id = self.entries[path]
        return object_id.encode() if mode == SUBMODULE else self.repository.blob(object_id, path)

    def text(self, path: str) -> str:
        """For searching: empty if there is no such file or it cannot be read."""
        if path not in self._texts:
            self._texts[path] = ""
            if self.is_regular(path):
                with suppress(UnreadableError):
                    self._texts[path] = self.read(path).decode(errors="replace").replace("\r\n", "\n")
        return self._texts[path]

    @cached_property
    def python_files(self) -> list[str]:
        """Without stubs."""
        return [path for path in self.entries if path.endswith(".py")]

    def python_with(self, word: str) -> Iterator[str]:
        return (path for path in self.python_files if word in self.text(path))

    def resolve(self, path: str) -> str:
        """The file that a symbolic link leads to, if this tree has it. Any other path stays as it is."""
        found = path
        for _ in range(MAX_LINKS):
            if found in self.entries and self.entries[found][0] != SYMLINK:
                return found
            parts = found.split("/")
            ways = ("/".join(parts[:depth]) for depth in range(1, len(parts) + 1))
            link = next((way for way in ways if way in self.entries and self.entries[way][0] == SYMLINK), None)
            if link is None:
                break
            target = posixpath.join(posixpath.dirname(link), decode_path(self.read(link)))
            found = posixpath.normpath(target + found.removeprefix(link))
        return path

    def _records(self, *args: str) -> list[str]:
        return decode_path(self.repository.run(*args)).split("\0")[:-1]


class CommitTree(Tree):
    commit: str

    def __init__(self, repository: Repository, commit: str) -> None:
        super().__init__(repository)
        self.commit = commit
        self.commits: tuple[str, ...] = (commit,)  # all whose history it holds

    def _list(self) -> dict[str, Entry]:
        records = (record.partition("\t") for record in self._records("ls-tree", "-rz", "--full-tree", self.commit))
        return {path: (about[:6], about.rpartition(" ")[2]) for about, _, path in records}


class IndexTree(Tree):
    def _list(self) -> dict[str, Entry]:
        entries = self._stages()
        for path in self._records("diff-files", "-z", "--name-only", "--diff-filter=A", "--ignore-submodules"):
            del entries[path]  # after `git add --intent-to-add`: no commit would hold it
        return entries

    def _stages(self) -> dict[str, Entry]:
        entries = {}
        for record in self._records("ls-files", "-z", "--stage"):
            about, _, path = record.partition("\t")
            mode, object_id, stage = about.split(" ")
            entries[path] = (mode, object_id if stage == "0" else "")
        return entries

    def read(self, path: str) -> bytes:
        if not self.entries[path][1]:
            raise UnreadableError(path, "has a merge conflict; resolve it and `git add` the file")
        return super().read(path)


class WorkTree(IndexTree):
    """Tracked files as they are on disk, and untracked ones that git does not ignore."""

    def __init__(self, repository: Repository) -> None:
        if not repository.has_work_tree:
            raise InputError("This repository has no work tree. Name the revision to read with `--head REV`.")
        super().__init__(repository)

    def _list(self) -> dict[str, Entry]:
        entries = self._stages()
        listed = self._records("ls-files", "-z", "-v", "--cached", "--modified", "--others", "--exclude-standard")
        # `H` is a file that git watches. It does not watch `h`, assume-unchanged, or `S`, skip-worktree.
        for tag, path in ((record[0], record[2:]) for record in listed if record[0] != "H"):
            on_disk = self.repository.on_disk(path)
            if tag in "Ss" and not os.path.lexists(on_disk):  # outside a sparse checkout
                continue
            mode = entries.pop(path, (REGULAR, ""))[0]
            if os.path.islink(on_disk):
                entries[path] = (SYMLINK, "")
            elif os.path.isfile(on_disk):
                entries[path] = (REGULAR if mode in (SYMLINK, SUBMODULE) else mode, "")
            elif mode == SUBMODULE and os.path.isdir(on_disk):
                entries[path] = (SUBMODULE, "")
        return entries

    def read(self, path: str) -> bytes:
        mode, object_id = self.entries[path]
        on_disk = self.repository.on_disk(path)
        if mode == SUBMODULE:
            return (object_id or self.repository.text("--git-dir", f"{on_disk}/.git", "rev-parse", "HEAD")).encode()
        try:
            if os.path.islink(on_disk):
                return os.fsencode(os.readlink(on_disk))
            if os.path.getsize(on_disk) > MAX_FILE_BYTES:
                raise UnreadableError(path, TOO_LARGE)
            with open(on_disk, "rb") as file:
                return file.read()
        except OSError as error:
            if object_id and isinstance(error, FileNotFoundError):  # outside a sparse checkout
                return super().read(path)
            raise UnreadableError(path, f"cannot be read: {error.strerror}") from None


class EditedTree(Tree):
    """Another tree, with new content for some files."""

    def __init__(self, below: Tree, contents: Mapping[str, bytes]) -> None:
        super().__init__(below.repository)
        self._below = below
        self._contents = contents

    def _list(self) -> dict[str, Entry]:
        below = self._below.entries
        return below | {path: (below[path][0], "") for path in self._contents}

    def read(self, path: str) -> bytes:
        return self._contents[path] if path in self._contents else self._below.read(path)
