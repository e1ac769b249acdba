"""Runs git. Only plumbing is used, so the user's diff and colour settings have no effect."""

import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from typing import Self

from consistency.errors import InputError, UnreadableError

MAX_FILE_BYTES = 16 * 2**20
TOO_LARGE = f"is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB; split it, or take it out of the rules"
_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE")


class GitError(InputError):
    pass


class Repository:
    """Use as a context manager: it keeps one `git cat-file` process for all reads."""

    def __init__(self, directory: str = ".") -> None:
        if not os.path.isdir(directory):
            raise InputError(f"`{directory}` is not a directory. Give `-C` a directory inside a git repository.")
        self.root = os.path.realpath(directory)
        self._reader: subprocess.Popen[bytes] | None = None
        # Git will be run from the root, where a relative value would mean something else.
        located = {name: os.path.join(self.root, os.environ[name]) for name in _LOCATIONS if os.environ.get(name)}
        self._environment = {**os.environ, **located}
        # With `safe.bareRepository=explicit`, git opens a bare repository only by name. Merely being in one names none.
        is_bare = directory != "." and _is_git_directory(self.root)
        try:
            if is_bare:
                self._environment["GIT_DIR"] = self.root
            elif located.keys() == {"GIT_DIR"}:
                self._drop_needless_git_dir()
            answer = self.text("rev-parse", "--is-inside-work-tree", "--show-cdup").split("\n")
        except GitError as error:
            raise InputError(
                f"Cannot open a git repository at `{self.root}`. Run inside one, or name one with `-C DIR`.\n{error}"
            ) from None
        self.has_work_tree = answer[0] == "true" and not is_bare
        if self.has_work_tree and len(answer) > 1:
            self.root = os.path.normpath(os.path.join(self.root, answer[1]))

    def _drop_needless_git_dir(self) -> None:
        """Hooks in a linked worktree get `GIT_DIR`, which makes git take a subdirectory for the root."""
        named = self._environment.pop("GIT_DIR")
        with suppress(GitError, OSError):
            if os.path.samefile(self.text("rev-parse", "--absolute-git-dir"), named):
                return
        self._environment["GIT_DIR"] = named

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the reader; the next read starts another."""
        if self._reader:
            self._reader.kill()
            with suppress(OSError):
                self._reader.communicate()
            self._reader = None

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        """Git's output. `env` adds to the environment."""
        environment = {**self._environment, **(env or {})}
        try:
            done = subprocess.run(["git", "-C", self.root, *args], input=stdin, capture_output=True, env=environment)
        except FileNotFoundError:
            raise InputError("`git` is not on the PATH. Install git and try again.") from None
        if done.returncode:
            raise GitError(f"git {args[0]}: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout

    def text(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return decode_path(self.run(*args, stdin=stdin, env=env)).rstrip("\n")

    def on_disk(self, path: str) -> str:
        return os.path.join(self.root, for_system(path))

    def path_of(self, name: str, directory: str) -> str:
        """From the root, for a file that the user named. Links to its folder are followed."""
        folder, file = os.path.split(os.path.join(directory, name))
        relative = os.path.relpath(os.path.join(os.path.realpath(folder), file), self.root)
        return decode_path(os.fsencode(relative)).replace(os.sep, "/")

    def find_commit(self, revision: str) -> str | None:
        found = None if "\n" in revision else self._object(f"{revision}^{{commit}}")
        return found[0] if found else None

    def commit(self, revision: str) -> str:
        """The full id of a revision that the user named."""
        if found := self.find_commit(revision):
            return found
        raise InputError(f"Unknown revision `{revision}`. Check the spelling, or fetch it with `git fetch`.")

    def default_branch(self) -> str:
        for name in ("refs/remotes/origin/HEAD", "main", "master", "origin/main", "origin/master"):
            if self.find_commit(name):
                return name
        fetch = " This clone is shallow: it may need `git fetch --unshallow origin BRANCH`." * self.is_shallow()
        raise InputError(
            f"Found no default branch (`origin/HEAD`, `main` or `master`). Name one with `--base REV`.{fetch}"
        )

    def empty_tree(self) -> str:
        """Its id, which stands in for the parent of a first commit."""
        return self.text("hash-object", "-t", "tree", "--stdin")

    def is_shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository") == "true"

    def merge_bases(self, first: str, *others: str) -> list[str]:
        """Of `first` and a merge of `others`. There are several after merges in both directions."""
        if others == (first,):
            return [first]
        try:
            return sorted(self.text("merge-base", "--all", first, *others).split())
        except GitError:
            return []

    def last_pushed(self, tip: str, pushed: str) -> list[str]:
        """The latest commits in the history of `tip` that `pushed` or a remote's branch has too."""
        listing = self.text("rev-list", "--boundary", tip, "--not", pushed, "--remotes", "--").split()
        boundary = [line[1:] for line in listing if line.startswith("-")]
        if not boundary:
            return [] if listing else [tip]
        return sorted(self.text("merge-base", "--independent", *boundary).split())

    def blob(self, object_id: str, path: str) -> bytes:
        found = self._object(object_id)
        if found is None:
            raise UnreadableError(path, f"object {object_id[:10]} is not in this clone; fetch it with `git fetch`")
        if found[1] is None:
            raise UnreadableError(path, TOO_LARGE)
        return found[1]

    def _object(self, name: str) -> tuple[str, bytes | None] | None:
        """The id and content of an object, without the content if it is too large."""
        if self._reader is None:
            self._reader = subprocess.Popen(
                ["git", "-C", self.root, "cat-file", "--batch"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=self._environment,
            )
        requests, replies = self._reader.stdin, self._reader.stdout
        assert requests and replies
        requests.write(os.fsencode(name) + b"\n")
        requests.flush()
        header = replies.readline().split()
        if not header:  # git gave up, as it does on `@{upstream}` without one
            self.close()
        if len(header) != 3 or not header[2].isdigit():
            return None
        size = int(header[2])
        if size > MAX_FILE_BYTES:
            self.close()
            return header[0].decode(), None
        return header[0].decode(), replies.read(size + 1)[:-1]


def _is_git_directory(path: str) -> bool:
    has = {name: os.path.exists(os.path.join(path, name)) for name in ("HEAD", "objects", "refs", ".git")}
    return not has.pop(".git") and all(has.values())


def decode_path(raw: bytes) -> str:
    """As UTF-8 whatever the locale, so that it matches the rules and gives the same ids everywhere."""
    return raw.decode("utf-8", "surrogateescape")


def for_system(path: str) -> str:
    """A decoded path, as `open` and a command line need it in this locale."""
    return os.fsdecode(path.encode("utf-8", "surrogateescape"))
