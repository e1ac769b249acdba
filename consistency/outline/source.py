"""A Python file as text with `\\n` line ends, which can be encoded back to the bytes it came from."""

import ast
import io
import re
from bisect import bisect_right
from codecs import BOM_UTF8
from functools import cached_property
from itertools import accumulate, islice

from consistency.errors import UnreadableError

Span = tuple[int, int]  # offsets into `Source.text`
Placed = ast.stmt | ast.expr | ast.arg | ast.keyword | ast.excepthandler | ast.pattern | ast.alias

_LINE_END = re.compile(r"\r\n|\r|\n")
_INDENT = re.compile(r"(?:[ \t]*\f)*([ \t]*)")


class Source:
    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data
        try:
            self.encoding = _encoding(data)
            self._decoded = data.decode(self.encoding)
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise UnreadableError(path, f"cannot be decoded ({error}); save it as UTF-8") from None
        self.text = _LINE_END.sub("\n", self._decoded) if "\r" in self._decoded else self._decoded
        self._lacks_final_newline = not self.text.endswith("\n")
        self.text += "\n" * self._lacks_final_newline
        self.lines = self.text.split("\n")[:-1]

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.lines)]

    def line_start(self, line: int) -> int:
        """Lines count from 1; one past the last gives the end of the text."""
        return self._starts[line - 1]

    def line_of(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def offset(self, line: int, column: int) -> int:
        """`ast` counts columns in UTF-8 bytes."""
        text = self.lines[line - 1]
        return self._starts[line - 1] + (column if text.isascii() else len(text.encode()[:column].decode()))

    def span(self, node: Placed) -> Span:
        return self.offset(node.lineno, node.col_offset), self.offset(node.end_lineno or 1, node.end_col_offset or 0)

    def segment(self, node: Placed) -> str:
        return self.text[slice(*self.span(node))]

    def between(self, first_line: int, last_line: int) -> str:
        return self.text[self.line_start(first_line) : self.line_start(last_line + 1)]

    def indent(self, line: int) -> str:
        found = _INDENT.match(self.lines[line - 1])
        return found[1] if found else ""

    def is_filler(self, line: int) -> bool:
        """Blank, or only a comment."""
        return self.lines[line - 1].lstrip()[:1] in ("", "#")

    def encode(self, text: str) -> bytes:
        """An edited `text` in this file's encoding and line ends. Raises `UnicodeError` if that would lose a byte."""
        if self._decoded.encode(self.encoding) != self.data:
            raise UnicodeError(f"{self.encoding} does not reproduce the file's bytes")
        lines = text.split("\n")[:-1]
        old_ends = _LINE_END.findall(self._decoded)
        usual = max(("\n", "\r\n", "\r"), key=old_ends.count)
        ends = [usual] * len(lines)
        if len(set(old_ends)) > 1:
            from difflib import SequenceMatcher

            matcher = SequenceMatcher(None, self.lines[: len(old_ends)], lines, autojunk=False)
            for old, new, size in matcher.get_matching_blocks():
                ends[new : new + size] = old_ends[old : old + size]
        if self._lacks_final_newline and ends:
            ends[-1] = ""
        return "".join(map(str.__add__, lines, ends)).encode(self.encoding)


def _encoding(data: bytes) -> str:
    if not data.startswith(BOM_UTF8) and not any(b"coding" in line for line in islice(io.BytesIO(data), 2)):
        return "utf-8"
    from tokenize import detect_encoding  # few files declare one

    return detect_encoding(map(_ascii_only, io.BytesIO(data)).__next__)[0]


def _ascii_only(line: bytes) -> bytes:
    """Python allows text in the declared encoding on the coding line itself; `detect_encoding` does not."""
    mark = BOM_UTF8 if line.startswith(BOM_UTF8) else b""
    return mark + line[len(mark) :].decode("ascii", "replace").encode("ascii", "replace")
