"""Writes a patch into the work tree without losing anything."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress

from consistency.errors import InputError
from consistency.git.repository import for_system
from consistency.patch import FileEdit


def write_edits(root: str, edits: Sequence[FileEdit]) -> None:
    """Every file is checked and prepared before the first one is replaced, and each is replaced in one step."""
    prepared: dict[str, str] = {}
    try:
        for edit in edits:
            path = os.path.join(root, *for_system(edit.path).split("/"))
            content = _content_for(edit, path)
            descriptor, prepared[path] = tempfile.mkstemp(prefix=".consistency-", dir=os.path.dirname(path))
            with os.fdopen(descriptor, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            _copy_ownership(path, prepared[path])
        for edit, (path, temporary) in zip(edits, prepared.items(), strict=True):  # noqa: B007 - an error names it
            os.replace(temporary, path)
    except OSError as error:
        raise InputError(f"Cannot write `{edit.path}`: {error.strerror}. `--diff` prints the patch.") from None
    finally:
        for temporary in prepared.values():
            with suppress(FileNotFoundError):
                os.unlink(temporary)


def _content_for(edit: FileEdit, path: str) -> bytes:
    if os.path.realpath(path) != path:
        raise InputError(f"`{edit.path}` is reached through a symbolic link, so nothing was written. Use `--diff`.")
    with open(path, "rb") as file:
        on_disk = file.read()
    if on_disk == edit.before:
        return edit.after
    if b"\r" not in edit.before and on_disk == edit.before.replace(b"\n", b"\r\n"):  # converted on checkout
        return edit.after.replace(b"\n", b"\r\n")
    raise InputError(
        f"`{edit.path}` in the work tree is not the version that was checked, so nothing was written. "
        "Run `consistency fix` without `--head` and `--staged`, or use `--diff`."
    )


def _copy_ownership(original: str, copy: str) -> None:
    status = os.stat(original)
    if hasattr(os, "chown"):
        with suppress(PermissionError):
            os.chown(copy, status.st_uid, status.st_gid)
    shutil.copymode(original, copy)
