"""What two histories share, where no one commit holds all of it."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from consistency.errors import InputError
from consistency.git.repository import Repository
from consistency.git.trees import CommitTree, Entry


class MergedTree(CommitTree):
    """Several commits, merged in memory. Where they conflict, the first one wins."""

    def __init__(self, repository: Repository, commits: Sequence[str]) -> None:
        super().__init__(repository, commits[0])
        self.commits = tuple(commits)
        self._merged: dict[str, bytes] = {}  # by object id

    def _list(self) -> dict[str, Entry]:
        entries = super()._list()
        for count, commit in enumerate(self.commits[1:], 1):
            forks = self.repository.merge_bases(commit, *self.commits[:count])
            before = CommitTree(self.repository, forks[0]).entries if forks else {}
            theirs = CommitTree(self.repository, commit).entries
            for path in {path for path, _ in before.items() ^ theirs.items()}:
                if entries.get(path) == before.get(path):
                    entries.pop(path, None)
                    entries.update({path: theirs[path]} if path in theirs else {})
                elif path in entries and path in before and path in theirs:
                    with suppress(InputError):  # not text
                        entries[path] = self._merge(path, entries[path], before[path], theirs[path])
        return entries

    def read(self, path: str) -> bytes:
        object_id = self.entries[path][1]
        return self._merged[object_id] if object_id in self._merged else super().read(path)

    def _merge(self, path: str, ours: Entry, before: Entry, theirs: Entry) -> Entry:
        with TemporaryDirectory() as folder:
            files = [Path(folder, name) for name in ("ours", "before", "theirs")]
            for file, (_, object_id) in zip(files, (ours, before, theirs), strict=True):
                file.write_bytes(self._merged.get(object_id) or self.repository.blob(object_id, path))
            content = self.repository.run("merge-file", "--stdout", "--ours", *map(str, files))
        object_id = self.repository.text("hash-object", "--stdin", stdin=content)
        self._merged[object_id] = content
        return ours[0], object_id
