"""Part of condition 2: text is not translated, so it must suit the sibling as it is."""

import ast
import re
from collections.abc import Iterator

from consistency.port.proof.result import Ported, Result, Written
from consistency.port.proof.side import Side

_PIECES = re.compile(r"%s|\?|[A-Za-z]{2,}"), re.compile(r"[A-Za-z]\w+")  # `PG_HOST` is two pieces, and one


def text_suits(result: Result) -> Iterator[str]:
    for port in result.scopes:
        for written in (written for written in port.written if not written.earlier):
            yield from _named_in_text(written, port)


def _named_in_text(written: Written, port: Ported) -> Iterator[str]:
    """It must not look up a name that the sibling spells otherwise."""
    for node in written.twin.nodes:
        match node:
            case ast.Call(func=ast.Name(id="locals" | "vars"), args=[]):
                for name in sorted(n for n in port.source.bound if n.is_variable and port.translate(n) != n):
                    yield f"it may look `{name}` up by its name, which is `{port.translate(name)}` in the sibling"
            case ast.Constant(str(text)) if not written.twin.words.isdisjoint(("getattr", "hasattr")):
                if _has_attribute(written.ours, text) and not _has_attribute(written.theirs, text):
                    yield f"it looks `{text}` up by its name, and the sibling has no such attribute"


def _has_attribute(side: Side, name: str) -> bool:
    return bool(side.cls and any(cls.has_attribute(name) for cls in side.project.lineage(side.cls)))
