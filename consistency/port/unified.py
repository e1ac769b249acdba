"""A file edit as a patch for `git apply`."""

import re
from difflib import diff_bytes
from difflib import unified_diff as text_diff

from consistency.patch import FileEdit

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")  # git ends a line at LF alone


def unified_diff(edit: FileEdit) -> bytes:
    old, new = (_quoted(f"{side}/{edit.path}") for side in "ab")
    tab = b"\t" * (b" " in old and not old.startswith(b'"'))
    lines = diff_bytes(text_diff, _LINE.findall(edit.before), _LINE.findall(edit.after), old + tab, new + tab)
    body = (line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)
    return b"diff --git %s %s\n%s" % (old, new, b"".join(body))


def _quoted(path: str) -> bytes:
    raw = path.encode("utf-8", "surrogateescape")
    escaped = re.sub(rb'[^ -~]|["\\]', lambda found: b"\\%03o" % found[0][0], raw)
    return raw if escaped == raw else b'"%s"' % escaped
