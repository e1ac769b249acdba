"""Part of condition 2: literals are not translated, so they must suit the sibling as they are.

A new one must not be, or hold, a word or a number for which the sibling has another wherever the source had it.
"""

import ast
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from consistency.match.members import MemberCode
from consistency.match.names import name_parts
from consistency.match.sequences import match_equal
from consistency.outline.guards import is_log
from consistency.outline.module import Scope
from consistency.outline.statements import Statement, expression_nodes
from consistency.port.proof.result import Ported, Result, Written
from consistency.port.proof.side import Side
from consistency.port.proof.versions import Versions

Split = Callable[[Statement], list[str]]

_WORD = re.compile(r"%s|[^\W_]+|[^\w\s]")
_BYTES, _ANY_TEXT = r"\bb[\"']", r"[\"']"
_SMALL_WORDS = frozenset("an the is are be to of in on for and or no not must".split())  # noqa: SIM905
_HUGE = 2**64
_SWAP = 2  # words: a longer difference is another sentence


def text_suits(result: Result) -> Iterator[str]:
    for port in result.scopes:
        for written in port.written:
            yield from _named_in_text(written, port) if not written.earlier else ()
            yield from _other_literals(written, port.versions)
            yield from _other_text_type(written, port)


def words_in(nodes: Iterable[ast.AST]) -> list[str]:
    """The words and numbers of the literals, in their order."""
    constants = sorted((n for n in nodes if isinstance(n, ast.Constant)), key=lambda n: (n.lineno, n.col_offset))
    return [word for constant in constants for word in _words(_spelled(constant.value))]


def _spelled(value: object) -> str:
    """Any code has a 0 or a 1, and no message quotes a number of many digits."""
    if isinstance(value, bytes):
        return value.decode("latin-1")
    is_telling = isinstance(value, int | float) and value not in (0, 1) and value < _HUGE
    return str(value) if is_telling or isinstance(value, str) else ""


def _words(text: str) -> list[str]:
    return [text] if text.isspace() else _WORD.findall(text.lower())


def _other_literals(written: Written, versions: Versions) -> Iterator[str]:
    """Word by word, then whole. One that the sibling has anywhere suits it, and a number counts only in a text."""
    numbers = set(_words_of(written.twin)) - set(words_in(filter(_is_text, written.twin.nodes)))
    for index, split in enumerate((_words_of, _texts_of)):
        known = numbers.union(split(written.earlier) if written.earlier else ())
        for piece in (piece for piece in dict.fromkeys(split(written.twin)) if piece not in known):
            is_older = piece.lower() in versions.source_text
            if (is_older or piece.isspace()) and piece not in _all_literals(versions.theirs)[index]:
                is_prose = _is_message(written.twin) and _is_prose(piece, written.twin)
                for other in _in_its_stead(piece, split, is_prose, versions):
                    yield f"its text has `{piece}`, where the sibling has `{other}`"


def _is_text(node: ast.AST) -> bool:
    return bool(text_types([node]))


def _in_its_stead(piece: str, split: Split, is_prose: bool, versions: Versions) -> Iterator[str]:
    """A word of a message is compared with sentences and labels alone, and only if it may be a name."""
    may_be_a_name = piece.isalnum() and len(piece) > 1 and piece not in _SMALL_WORDS
    if is_prose and not (may_be_a_name or piece.isdigit()):
        return
    whole = rf"(?i)(?<![a-z]){piece}(?![a-z])" if piece.isalpha() else f"(?i){re.escape(piece)}"
    found = versions.differing_in(_ANY_TEXT if piece.isspace() else whole)
    alike = (version for version in found if piece.isdigit() or not is_prose or _is_prose(piece, version.ours))
    for ours, theirs, _ in alike:
        yield from (" ".join(new[:_SWAP]) for old, new in _swaps(split(ours), split(theirs)) if piece in old)
    for twins in (twins for twins in versions.twins.items() if may_be_a_name and not twins[0].is_function):
        for labels in zip(*map(_labels, twins), strict=True):
            yield from (new[0] for old, new in _swaps(*labels) if old == [piece] and len(new) == 1)


def _swaps(ours: list[str], theirs: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """The short stretches of ours for which the other has something else."""
    for (a, b), (c, d) in pairwise([(-1, -1), *match_equal(ours, theirs), (len(ours), len(theirs))]):
        if 0 < c - a - 1 <= _SWAP and d - b > 1:
            yield ours[a + 1 : c], theirs[b + 1 : d]


def _is_prose(piece: str, statement: Statement) -> bool:
    """It is part of a sentence there."""
    texts = (_spelled(node.value) for node in statement.nodes if isinstance(node, ast.Constant))
    return any(" " in text and piece in _words(text) for text in texts)


def _is_message(statement: Statement) -> bool:
    return statement.kind in ("raise", "assert") or statement.is_message or is_log(statement)


def _words_of(statement: Statement) -> list[str]:
    return words_in(statement.nodes)


def _texts_of(statement: Statement) -> list[str]:
    """Messages have none, since their tokens leave the wording out."""
    return [token.name for token in statement.tokens if token.is_text and token.name]


@lru_cache(maxsize=4)
def _all_literals(member: MemberCode) -> tuple[frozenset[str], frozenset[str]]:
    """Their words, and the whole ones."""
    constants = [
        n for n in expression_nodes(root.node for root in member.roots.values()) if isinstance(n, ast.Constant)
    ]
    named = (word for scope in member.scopes() if not scope.is_function for word in _labels(scope)[0])
    return frozenset((*named, *words_in(constants))), frozenset(_spelled(constant.value) for constant in constants)


def _labels(scope: Scope) -> tuple[list[str], list[str]]:
    """What it calls itself: by its name, and at the top of its docstring."""
    first = next(iter(scope.statement.children), None)
    summary = first.text.strip("\"' \n").partition("\n")[0] if first and first.kind == "doc" else ""
    name = scope.name or scope.module.path.removesuffix(".py")
    return list(name_parts(name)), _words(summary)


def _other_text_type(written: Written, port: Ported) -> Iterator[str]:
    """The one works with bytes where the other works with text."""
    known = written.earlier.words if written.earlier else frozenset()
    if any(word.is_value and word.name for word in written.twin.words - known) and not is_log(written.twin):
        kinds = text_types(written.twin.nodes) if written.twin.kind != "raise" else set()
        for ours, theirs, _ in port.versions.differing_in(_BYTES) if kinds else ():
            mine, others = text_types(ours.nodes), text_types(theirs.nodes)
            if kinds & (mine - others) and others - mine:
                yield f"the two differ in using text or bytes: the sibling has `{theirs.brief}`"


def text_types(nodes: Iterable[ast.AST]) -> set[type]:
    return {type(node.value) for node in nodes if isinstance(node, ast.Constant)} & {str, bytes}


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
