"""Part of condition 2: text is not translated, so it must suit the sibling as it is."""

import ast
import re
from collections.abc import Iterable, Iterator

from consistency.outline.statements import Statement
from consistency.port.proof.result import Ported, Result, Written
from consistency.port.proof.side import Side

_PIECE = re.compile(r"%s|\?|[A-Za-z]{2,}")


def text_suits(result: Result) -> Iterator[str]:
    for port in result.scopes:
        for written in (written for written in port.written if not written.earlier):
            yield from _named_in_text(written, port)
        if not port.is_exact and (new := _pieces(port.added)):
            yield from _in_the_sources_words(new, port)


def _in_the_sources_words(new: set[str], port: Ported) -> Iterator[str]:
    """Where the two word a shared text differently, new text must not go on with the source's wording."""
    for ours, theirs in (pair for pair in port.twins.items() if pair[0] not in port.added):
        mine, others = _pieces([ours]), _pieces([theirs])
        for piece in sorted(new & mine - others) if mine & others and others - mine else ():
            if piece not in (port.before.owner or port.before).text:
                yield f"its text has `{piece}`, where the sibling's `{theirs.brief}` has `{min(others - mine)}`"


def _pieces(statements: Iterable[Statement]) -> set[str]:
    """Messages have none, since their tokens leave the wording out."""
    return {piece for s in statements for word in s.words if word.is_text for piece in _PIECE.findall(word.name)}


def _named_in_text(written: Written, port: Ported) -> Iterator[str]:
    """It must not look up a name that the sibling spells otherwise."""
    for node in written.twin.nodes:
        match node:
            case ast.Call(func=ast.Name(id="locals" | "vars"), args=[]):
                for name in sorted(n for n in port.source.bound if n.is_variable and port.translate(n) != n):
                    yield f"it may look `{name}` up by its name, which is `{port.translate(name)}` in the sibling"
            case ast.Call(ast.Name("getattr" | "hasattr"), [ast.Name("self"), ast.Constant(str(text)), *_]):
                if _has_attribute(written.ours, text) and not _has_attribute(written.theirs, text):
                    yield f"it looks `{text}` up by its name, and the sibling has no such attribute"


def _has_attribute(side: Side, name: str) -> bool:
    return bool(side.cls and any(cls.has_attribute(name) for cls in side.project.lineage(side.cls)))
