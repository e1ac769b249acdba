"""Part of condition 2: text is not translated, so it must suit the sibling as it is."""

import ast
import re
from collections.abc import Iterable, Iterator
from itertools import product

from consistency.match.names import name_parts
from consistency.outline.statements import Statement
from consistency.outline.token_types import Token
from consistency.port.proof.result import Ported, Result, Written
from consistency.port.proof.side import Side
from consistency.port.proof.surroundings import own_among, sharers
from consistency.port.proof.uses import uses_in

_PIECES = re.compile(r"%s|\?|[A-Za-z]{2,}"), re.compile(r"[A-Za-z]\w+")  # `PG_HOST` is two pieces, and one


def text_suits(result: Result) -> Iterator[str]:
    for port in result.scopes:
        for written in (written for written in port.written if not written.earlier):
            yield from _named_in_text(written, port)
        if not port.was_the_same and (new := _pieces(port.added)):
            yield from _in_the_sources_words(new, port)
        yield from _spelled_otherwise(port)
        yield from _names_the_source(port)
        yield from _labelled_as_the_source(port)


def _in_the_sources_words(new: set[str], port: Ported) -> Iterator[str]:
    """Where the two word a shared text differently, new text must not go on with the source's wording."""
    for ours, theirs in (pair for pair in port.twins.items() if pair[0] not in port.added):
        mine, others = _pieces([ours]), _pieces([theirs])
        for piece in sorted(new & mine - others) if mine & others and others - mine else ():
            if piece not in _pieces_of((port.before.owner or port.before).text):
                yield f"its text has `{piece}`, where the sibling's `{theirs.brief}` has `{min(others - mine)}`"


def _names_the_source(port: Ported) -> Iterator[str]:
    """Two messages differ in one word, which the sibling has nowhere. That is each one's name for itself."""
    new = {word for statement in port.added.values() for word in _wording(statement)}
    for ours, theirs in (pair for pair in port.twins.items() if new and pair[0] not in port.added):
        mine, others = _wording(ours), _wording(theirs)
        swaps = [(a, b) for a, b in zip(mine, others, strict=False) if a != b]
        if len(mine) == len(others) > 1 and len(swaps) == 1 and (word := swaps[0][0]) in new:
            if word.lower() not in port.before.module.source.text.lower():
                yield f"its text has `{word}`, where the sibling's `{theirs.brief}` has `{swaps[0][1]}`"


def _labelled_as_the_source(port: Ported) -> Iterator[str]:
    """A key or label has a word of the source's class name, and the sibling has that word nowhere."""
    own = set(name_parts(port.source.owner.name)) if port.source.owner else set()
    for word in sorted(own.intersection(part for text in _texts(port.added.values()) for part in name_parts(text))):
        if word not in port.before.module.source.text.lower():
            yield f"its text has `{word}`, which may mean the source"


def _wording(statement: Statement) -> list[str]:
    texts = (node.value for node in statement.nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    return [word for text in texts for word in re.findall(r"\w+", text)]


def _spelled_otherwise(port: Ported) -> Iterator[str]:
    """New code repeats a text of linked code, where the sibling has another, as with a key's prefix."""
    old, now, was, _ = port.sides
    for ours, theirs in (pair for pair in port.added.items() if _texts([pair[1]])):
        for subject in dict.fromkeys(use.subject for use in uses_in(ours) if now.is_data(use.subject)):
            if own := own_among(port, sharers, subject):
                shared = list(sharers(old, subject))
                lacking = _texts([theirs]) - _texts(sharers(was, port.translate(subject)))
                for statement, counterpart in product(shared, own):
                    texts, others = _texts([statement]) & lacking, _texts([counterpart]) - _texts(shared)
                    if texts and others and _frame(port.tokens(statement)) == _frame(counterpart.tokens):
                        yield f"its text has `{min(texts)}`, where the sibling has `{min(others)}`"


def _frame(tokens: Iterable[Token]) -> list[Token]:
    return [token for token in tokens if not (token.is_text or token.is_variable)]


def _texts(statements: Iterable[Statement]) -> set[str]:
    return {word.name for statement in statements for word in statement.words if word.is_text and word.name}


def _pieces(statements: Iterable[Statement]) -> set[str]:
    """Messages have none, since their tokens leave the wording out."""
    return {piece for text in _texts(statements) for piece in _pieces_of(text)}


def _pieces_of(text: str) -> set[str]:
    return {piece for pattern in _PIECES for piece in pattern.findall(text)}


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
