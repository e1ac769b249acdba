"""Which commits changed each file."""

import posixpath
from collections import defaultdict

from consistency.git.log import PathChange, changed_paths
from consistency.git.repository import Repository

MAX_COMMITS = 2000
SWEEPING = 30  # Python files in one commit: a reformatting or a move says nothing about kinship


def commits_by_file(repository: Repository, tip: str | None) -> dict[str, set[int]]:
    """By each file's present path, the numbers of the commits that edited it."""
    if tip is None:
        return {}
    commits = repository.text("rev-list", "--no-merges", f"--max-count={MAX_COMMITS}", tip, "--").split()
    edits: dict[str, set[int]] = defaultdict(set)
    present: dict[str, str] = {}
    for number, every in enumerate(changed_paths(repository, commits).values()):
        changes = [change for change in every if change.path.endswith(".py")]
        if len(changes) <= SWEEPING:
            for change in changes:
                if change.old and change.new and change.old[1] != change.new[1]:
                    edits[present.get(change.path, change.path)].add(number)
        present |= {old: present.get(new, new) for old, new in _moves(changes).items()}
    return dict(edits)


def _moves(changes: list[PathChange]) -> dict[str, str]:
    """Old path to new, by equal content or an equal file name. Reading no blob keeps a partial clone offline."""
    added: dict[str, list[str]] = defaultdict(list)
    for change in changes:
        if change.new and not change.old:
            added[change.new[1]].append(change.path)
            added[posixpath.basename(change.path)].append(change.path)
    moves = {}
    for change in changes:
        if change.old and not change.new:
            targets = added.get(change.old[1]) or added.get(posixpath.basename(change.path), [])
            if len(targets) == 1:
                moves[change.path] = targets[0]
    return moves
