"""Follows a file back through its renames. `git log --follow` would follow copies too, and siblings are copies."""

from consistency.git.repository import Repository, decode_path, for_system

NO_FETCH = {"GIT_NO_LAZY_FETCH": "1"}  # a partial clone would fetch every old version, one by one


def renamed_from(repository: Repository, commit: str, path: str) -> str | None:
    """For a commit that brought the path. Raises `GitError` if the clone lacks a file that it added or deleted."""
    listing = repository.run(
        "diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status", "--no-commit-id", commit, env=NO_FETCH
    )
    fields = decode_path(listing).split("\0")
    return dict(zip(fields[2::3], fields[1::3], strict=True)).get(path)


def path_at(repository: Repository, commit: str, tip: str, path: str) -> str | None:
    """What `path` at `tip` was called at the earlier `commit`. None if the file is younger."""
    options = "-1", "--format=%H", "--diff-filter=A", "--no-renames", "--no-follow", "--no-show-signature"
    while birth := repository.text("--literal-pathspecs", "log", *options, f"{commit}..{tip}", "--", for_system(path)):
        if (earlier := renamed_from(repository, birth, path)) is None:
            return None
        tip, path = f"{birth}^", earlier
    return path
