"""The paths that commits changed, from one git process however many commits there are."""

from collections.abc import Sequence
from typing import NamedTuple

from consistency.git.repository import Repository, decode_path
from consistency.git.trees import Entry


class PathChange(NamedTuple):
    path: str
    old: Entry | None  # None if the commit adds it
    new: Entry | None  # None if the commit deletes it


def changed_paths(repository: Repository, commits: Sequence[str]) -> dict[str, list[PathChange]]:
    """By commit id, in the order given. An entry is `COMMIT`, or `COMMIT PARENT` to choose what it is compared with."""
    changes: dict[str, list[PathChange]] = {commit.partition(" ")[0]: [] for commit in commits}
    request = "".join(f"{commit}\n" for commit in commits).encode()
    options = "--stdin", "-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none"
    fields = iter(decode_path(repository.run("diff-tree", *options, stdin=request)).split("\0")[:-1])
    current: list[PathChange] = []
    for field in fields:
        if field.startswith(":"):
            old_mode, new_mode, old_id, new_id, status = field[1:].split(" ")
            old = None if status == "A" else (old_mode, old_id)
            new = None if status == "D" else (new_mode, new_id)
            current.append(PathChange(next(fields), old, new))
        else:
            current = changes[field]
    return changes
