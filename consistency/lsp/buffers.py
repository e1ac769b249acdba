"""Between the editor's text, addresses and ranges, and the repository's bytes, paths and lines."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable
from contextlib import suppress
from difflib import SequenceMatcher
from io import BytesIO
from pathlib import Path
from tokenize import detect_encoding

from lsprotocol import types
from pygls.workspace import PositionCodec, TextDocument

from consistency.errors import InputError
from consistency.git.repository import MAX_FILE_BYTES
from consistency.patch import FileEdit

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")  # `str.splitlines` would also break at a form feed


class Buffers:
    """The files under one root as the editor has them: open ones from memory, the rest from disk."""

    def __init__(self, root: Path, documents: Iterable[TextDocument], codec: PositionCodec) -> None:
        self.root = root
        self.open = {self.path_of(document.path): document for document in documents}
        self._codec = codec
        self._lines: dict[str, list[str]] = {}

    def path_of(self, file: str) -> str:
        """From the root, for a file under it."""
        real = Path(file).resolve()
        return (real.relative_to(self.root) if real.is_relative_to(self.root) else real).as_posix()

    def uri(self, path: str) -> str:
        return self.open[path].uri if path in self.open else (self.root / path).as_uri()

    def unsaved(self) -> dict[str, bytes]:
        """The bytes that saving would write, where they are not on disk yet."""
        found = {}
        for path, document in self.open.items():
            saved, text = self._on_disk(path), document.source.removeprefix("\ufeff")
            encoding = "utf-8-sig" if saved.startswith(BOM_UTF8) else _encoding(text.encode("ascii", "replace"))
            if (data := text.encode(encoding, "backslashreplace")) != saved:
                found[path] = data
        return found

    def lines(self, path: str) -> list[str]:
        """With their ends."""
        if path not in self._lines:
            text = self.open[path].source if path in self.open else _decoded(self._on_disk(path))
            self._lines[path] = _LINE.findall(text)
        return self._lines[path]

    def location(self, path: str, line: int, end_line: int = 0) -> types.Location:
        """The text of those lines, which count from 1, without the first one's indentation."""
        lines = self.lines(path) or [""]
        first, last = (min(max(number, 1), len(lines)) - 1 for number in (line, max(line, end_line)))
        indent = len(lines[first].rstrip()) - len(lines[first].strip())
        end = types.Position(last, self._codec.client_num_units(lines[last].rstrip()))
        return types.Location(self.uri(path), types.Range(types.Position(first, indent), end))

    def text_edits(self, edit: FileEdit) -> list[types.TextEdit]:
        """Whole lines, with the line ends of the editor's copy: git's may have others."""
        current = self.lines(edit.path)
        before, after = (_with_plain_ends(_LINE.findall(_decoded(data))) for data in (edit.before, edit.after))
        if before != _with_plain_ends(current):
            raise InputError(f"`{edit.path}` is not the version that was checked. Reload it, and try again.")
        newline = next((end for end in ("\r\n", "\r") if current and current[0].endswith(end)), "\n")

        def start_of(index: int) -> types.Position:
            if before and index == len(before) and not before[-1].endswith("\n"):
                return types.Position(index - 1, self._codec.client_num_units(current[-1]))
            return types.Position(index, 0)

        return [
            types.TextEdit(types.Range(start_of(i), start_of(j)), "".join(after[k:m]).replace("\n", newline))
            for kind, i, j, k, m in SequenceMatcher(None, before, after).get_opcodes()
            if kind != "equal"
        ]

    def _on_disk(self, path: str) -> bytes:
        with suppress(OSError), open(self.root / path, "rb") as file:
            return file.read(MAX_FILE_BYTES)
        return b""


def _encoding(data: bytes) -> str:
    """The one that the file declares. A bad declaration is for the check to report."""
    try:
        name = detect_encoding(BytesIO(data.decode("ascii", "ignore").encode()).readline)[0]
        b"#".decode(name, "replace")  # some codecs are not for text
    except (SyntaxError, LookupError, UnicodeError):
        return "utf-8"
    return name


def _decoded(data: bytes) -> str:
    return data.removeprefix(BOM_UTF8).decode(_encoding(data), "replace")


def _with_plain_ends(lines: list[str]) -> list[str]:
    return [line.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n") for line in lines]
