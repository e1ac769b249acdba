"""The change under review: two trees, and which files differ or were renamed."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from consistency.errors import InputError, UnreadableError
from consistency.git.repository import Repository
from consistency.git.trees import CommitTree, IndexTree, Tree, WorkTree

RENAME_LIKENESS = 0.5  # as in git


class Comparison:
    def __init__(self, base: CommitTree, head: Tree, tip: str | None = None, squashed: str | None = None) -> None:
        """`tip` is the last commit of the change: the head's own, or `HEAD` below uncommitted work.

        `squashed` is the branch that the change was made from, whose messages count too.
        """
        self.repository = base.repository
        self.base = base
        self.head = head
        self.tip = tip or head.commit
        self._squashed = squashed
        self._line_counts: dict[tuple[Tree, str], Counter[bytes]] = {}
        self._renames: dict[str, str | None] = {}

    @cached_property
    def touched(self) -> frozenset[str]:
        """Paths that may differ, found without reading a file. `differs` has the last word."""
        return frozenset(path for path, _ in self.base.entries.items() ^ self.head.entries.items())

    def differs(self, old_path: str | None, new_path: str | None) -> bool:
        """Whether the content changed. A new name or mode is no change."""
        if old_path is None or new_path is None:
            return old_path != new_path
        if new_id := self.head.entries[new_path][1]:
            return new_id != self.base.entries[old_path][1]
        try:
            old, new = self.base.read(old_path), self.head.read(new_path)
        except UnreadableError:
            return True
        return old.replace(b"\r\n", b"\n") != new.replace(b"\r\n", b"\n")  # git may convert line ends on checkout

    def follow(self, path: str) -> tuple[str | None, str | None]:
        """The file's path at the base and at the head, given either."""
        if path in self.base:
            return path, path if path in self.head else self._renamed(path, self.base, self.head)
        if path in self.head:
            return self._renamed(path, self.head, self.base), path
        return None, None

    def commit_messages(self) -> list[tuple[str, str, str]]:
        """The id, author and message of each commit of the change."""
        if self.tip in (None, self.base.commit):
            return []
        span = *filter(None, (self.tip, self._squashed)), "--not", *self.base.commits
        listing = self.repository.run("rev-list", "--encoding=UTF-8", "--format=%an%n%B%x00", *span, "--")
        records = (record.lstrip("\n").split("\n", 2) for record in listing.decode(errors="replace").split("\0")[:-1])
        return [(header.split()[1], author, message) for header, author, message in records]

    def _renamed(self, path: str, here: Tree, there: Tree) -> str | None:
        # Git's own detection cannot see a file that was moved and not yet added.
        if path not in self._renames:
            best = self._most_alike(path, here, there)
            self._renames[path] = best if best and self._most_alike(best, there, here) == path else None
        return self._renames[path]

    def _most_alike(self, path: str, here: Tree, there: Tree) -> str | None:
        suffix = os.path.splitext(path)[1]
        candidates = [p for p in self.touched if p not in here and os.path.splitext(p)[1] == suffix]
        if not candidates:
            return None
        object_id = here.entries[path][1]
        identical = [p for p in candidates if object_id and there.entries[p][1] == object_id]  # spares reading the rest
        lines = self._lines(here, path)
        parts = set(path.split("/"))

        def likeness(other: str) -> tuple[float, bool, float, str]:
            theirs = self._lines(there, other)
            shared = (lines & theirs).total() / max(lines.total(), theirs.total(), 1)
            nearness = len(parts.intersection(other.split("/"))) / len(parts.union(other.split("/")))
            return shared, os.path.basename(other) == os.path.basename(path), nearness, other

        shared, *_, best = max(map(likeness, identical or candidates))
        return best if shared >= RENAME_LIKENESS else None

    def _lines(self, tree: Tree, path: str) -> Counter[bytes]:
        if (tree, path) not in self._line_counts:
            try:
                lines = tree.read(path).splitlines()
            except UnreadableError:
                lines = []
            self._line_counts[tree, path] = Counter(filter(None, map(bytes.strip, lines)))
        return self._line_counts[tree, path]


def open_tree(repository: Repository, head: str | None = None, staged: bool = False) -> Tree:
    """A commit if `head` names one, else the index or the work tree."""
    if head is not None:
        return CommitTree(repository, repository.commit(head))
    if staged and repository.has_work_tree:
        return IndexTree(repository)
    return WorkTree(repository)


def shared_tree(repository: Repository, commits: Sequence[str]) -> CommitTree:
    """Any one of several merge bases would make the others' changes look new."""
    if len(commits) == 1:
        return CommitTree(repository, commits[0])
    from consistency.git.merged import MergedTree  # rare, and `tempfile` is slow to load

    return MergedTree(repository, commits)


def compare(repository: Repository, base: str | None, head: str | None = None, staged: bool = False) -> Comparison:
    """The change from the merge base of `base` and the head, to the head."""
    tree = open_tree(repository, head, staged)
    tip = tree.commit or repository.find_commit("HEAD")
    if tip is None:
        raise InputError("This branch has no commit yet, so there is nothing to compare with. Commit first.")
    # During a merge the work tree holds the other side's commits too, and they are not this change.
    merging = None if tree.commit else repository.find_commit("MERGE_HEAD")
    base_commit = repository.commit(repository.default_branch() if base is None else base)
    if starts := repository.merge_bases(base_commit, tip, *filter(None, [merging])):
        return Comparison(shared_tree(repository, starts), tree, tip)
    cure = (
        "This clone is shallow: run `git fetch --unshallow`."
        if repository.is_shallow()
        else "Their histories are unrelated: give `--base` an ancestor of the head."
    )
    raise InputError(f"{base_commit[:10]} and {tip[:10]} have no merge base. {cure}")
