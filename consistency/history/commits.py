"""A stretch of history along first parents, so that a merged branch counts as one change."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from consistency.errors import InputError
from consistency.git.comparison import Comparison
from consistency.git.log import PathChange, changed_paths
from consistency.git.repository import Repository
from consistency.git.trees import CommitTree, Entry

_LAST_SECOND = 253_402_300_799  # of the year 9999; git accepts later dates


class Commit(NamedTuple):
    id: str
    parent: str  # empty for the first commit, and where a shallow clone ends
    time: int  # when it was committed, in seconds since 1970
    subject: str
    changes: Sequence[PathChange] = ()

    @property
    def moment(self) -> datetime:
        return datetime.fromtimestamp(min(self.time, _LAST_SECOND), UTC)


def resolve_range(repository: Repository, text: str) -> tuple[str | None, str]:
    """The commit to stop before, if any, and the tip. `text` is `A..B`, `A..` or `B`."""
    start, dots, tip = text.rpartition("..")
    if start.endswith(".") or ".." in start:
        raise InputError(f"`{text}` is not a range that can be replayed. Write `OLD..NEW`, with two dots.")
    if tip in ("", "HEAD") and not repository.find_commit("HEAD"):
        raise InputError("This branch has no commit yet, so there is nothing to replay. Commit first.")
    return repository.commit(start or "HEAD") if dots else None, repository.commit(tip or "HEAD")


def list_commits(repository: Repository, start: str | None, tip: str, last: int | None = None) -> list[Commit]:
    """The oldest first."""
    bounds = [*([f"--max-count={min(last, 2**31 - 1)}"] if last else []), tip, *([f"^{start}"] if start else [])]
    options = "--first-parent", "--reverse", "--encoding=UTF-8", "--format=%P%n%ct%n%s%x00"
    commits = []
    for record in repository.run("rev-list", *options, *bounds, "--").decode(errors="replace").split("\0")[:-1]:
        header, parents, time, subject = record.lstrip("\n").split("\n", 3)
        commits.append(Commit(header.split()[1], parents.partition(" ")[0], int(time or 0), subject))
    changes = changed_paths(repository, [f"{commit.id} {commit.parent}" for commit in commits if commit.parent])
    return [commit._replace(changes=changes.get(commit.id, ())) for commit in commits]


class Cursor:
    """The files at one commit, moved along history without asking git for each tree."""

    def __init__(self, repository: Repository, commit: str) -> None:
        self._repository = repository
        self._entries = CommitTree(repository, commit).entries

    def forwards(self, commit: Commit) -> None:
        _apply(self._entries, ((change.path, change.new) for change in commit.changes))

    def backwards(self, commit: Commit) -> None:
        _apply(self._entries, ((change.path, change.old) for change in commit.changes))

    def comparison(self, commit: Commit) -> Comparison:
        """Of the commit that the cursor is at, with its parent."""
        base, head = CommitTree(self._repository, commit.parent), CommitTree(self._repository, commit.id)
        base.entries, head.entries = self._entries.copy(), self._entries.copy()
        _apply(base.entries, ((change.path, change.old) for change in commit.changes))
        comparison = Comparison(base, head)
        comparison.touched = frozenset(change.path for change in commit.changes)
        return comparison


def _apply(entries: dict[str, Entry], changes: Iterator[tuple[str, Entry | None]]) -> None:
    for path, entry in changes:
        if entry:
            entries[path] = entry
        else:
            entries.pop(path, None)
