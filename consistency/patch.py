"""What `fix` would write."""

from typing import NamedTuple

from consistency.findings import Finding


class FileEdit(NamedTuple):
    path: str
    before: bytes
    after: bytes


class Patch(NamedTuple):
    edits: tuple[FileEdit, ...] = ()
    diff: bytes = b""  # for `git apply`, in the files' own encodings and line ends
    ported: tuple[Finding, ...] = ()
    left: tuple[Finding, ...] = ()  # open findings that need a person; `advice` says why
