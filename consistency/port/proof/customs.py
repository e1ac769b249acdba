"""Part of condition 2: the port brings nothing in which the two are known to differ.

Where both have a statement and word it differently, each follows a custom of its own: a label, a limit, a unit, a kind
of key. New code follows the source's. So it must not hold a literal, or use a subject, that such a difference is about.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache

from consistency.match.members import MemberCode
from consistency.match.names import name_parts
from consistency.outline.guards import is_log
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.token_types import Attribute, Keyword, Token
from consistency.outline.tokens import tokens_of
from consistency.port.proof.result import Ported, Result, Written
from consistency.port.proof.uses import Effect, Translate, Use, literal_in, subject_of, uses_in
from consistency.port.proof.versions import Version, Versions, versions_in

_WORD = re.compile(r"%s|[^\W_]+|[^\w\s]")
_BYTES = re.compile(r"\bb[\"']")
_SWAP = 2  # words: a longer difference is another sentence
_NUMBERS, _KEYS, _ITEMS, _LABELS = "numbers", "keys", "items", "labels"


def customs_agree(result: Result) -> Iterator[str]:
    for port in result.scopes:
        for written in port.written:
            yield from _other_literals(written, Versions.of(port.pairing.siblings))
            yield from _other_text_type(written, port)
        for written, use in port.touches:
            if use.subject != "self" and not is_log(written.twin) and written.twin.kind != "parameter":
                for version in _used_otherwise(written, use, port):
                    yield f"the two differ in how they use `{use.subject}`: the sibling has `{version.theirs.brief}`"


def _other_text_type(written: Written, port: Ported) -> Iterator[str]:
    """The one works with bytes where the other works with text."""
    known = written.earlier.words if written.earlier else frozenset()
    if any(word.is_value for word in written.twin.words - known) and not is_log(written.twin):
        kinds = _text_types(written.twin.nodes) if written.twin.kind != "raise" else set()
        for ours, theirs, _ in Versions.of(port.pairing.siblings).differing_in(_BYTES) if kinds else ():
            mine, others = _text_types(ours.nodes), _text_types(theirs.nodes)
            if kinds & (mine - others) and others - mine:
                yield f"the two differ in using text or bytes: the sibling has `{theirs.brief}`"


def words_in(nodes: Iterable[ast.AST]) -> list[str]:
    """The words and numbers of the literals, in their order. Any code has a 0 or a 1."""
    constants = sorted((n for n in nodes if isinstance(n, ast.Constant)), key=lambda n: (n.lineno, n.col_offset))
    values = (n.value.decode("latin-1") if isinstance(n.value, bytes) else n.value for n in constants)
    return [piece for value in values if value not in (None, ..., 0, 1) for piece in _words(str(value))]


def _words(text: str) -> list[str]:
    return [text] if text.isspace() else _WORD.findall(text.lower())


def _other_literals(written: Written, versions: Versions) -> Iterator[str]:
    """Word by word, then whole. One that the sibling has anywhere is its custom too."""
    for index, split in enumerate((_words_of, _texts_of)):
        known = split(written.earlier) if written.earlier else []
        for piece in (piece for piece in dict.fromkeys(split(written.twin)) if piece not in known):
            is_older = piece.lower() in f"{versions.ours.path} {versions.ours.module.source.text}".lower()
            if (is_older or piece.isspace()) and piece not in _all_literals(versions.theirs)[index]:
                for other in _in_its_stead(piece, split, versions):
                    yield f"its text has `{piece}`, where the sibling has `{other}`"


def _in_its_stead(piece: str, split: Callable[[Statement], list[str]], versions: Versions) -> Iterator[str]:
    pattern = re.compile("[\"']" if piece.isspace() else re.escape(piece), re.IGNORECASE)
    pairs = [(split(version.ours), split(version.theirs)) for version in versions.differing_in(pattern)]
    pairs += (pair for twins in versions.twins.items() for pair in zip(*map(_labels, twins), strict=True))
    for ours, theirs in (pair for pair in pairs if piece in pair[0]):
        for action, start, end, other_start, other_end in SequenceMatcher(None, ours, theirs).get_opcodes():
            if action == "replace" and piece in ours[start:end] and end - start <= _SWAP:
                yield " ".join(theirs[other_start:other_end][:_SWAP])


def _words_of(statement: Statement) -> list[str]:
    return words_in(statement.nodes)


def _texts_of(statement: Statement) -> list[str]:
    """Messages have none, since their tokens leave the wording out."""
    return [token.name for token in statement.tokens if token.is_text and token.name]


@lru_cache(maxsize=4)
def _all_literals(member: MemberCode) -> tuple[frozenset[str], frozenset[str]]:
    """Their words, and the whole ones."""
    constants = [n for root in member.roots.values() for n in ast.walk(root.node) if isinstance(n, ast.Constant)]
    named = (word for scope in member.scopes() for word in _labels(scope)[0])
    return frozenset((*named, *words_in(constants))), frozenset(str(constant.value) for constant in constants)


def _labels(scope: Scope) -> tuple[list[str], list[str]]:
    """What it calls itself: by its name, and at the top of its docstring."""
    first = next(iter(scope.statement.children), None)
    summary = first.text.strip("\"' \n").partition("\n")[0] if first and first.kind == "doc" else ""
    name = scope.name or scope.module.path.removesuffix(".py")
    return [part for part in name_parts(name) if len(part) > 1 and not scope.is_function], _words(summary)


def _used_otherwise(written: Written, use: Use, port: Ported) -> Iterator[Version]:
    subject, side = use.subject, written.ours
    if side.is_local(subject):
        versions = versions_in(port.pairing) if side.function is port.source else iter(())
    else:
        versions = Versions.of(port.pairing.siblings).differing_in(re.compile(re.escape(subject)))
    for version in (version for version in versions if subject in version.ours.words and not is_log(version.ours)):
        if use.effect is Effect.SETS:
            is_repeated = version.ours.key == written.statement.key and literal_in(version.ours.parts[-1])
            yield from [version] * bool(is_repeated and version.theirs.key != written.twin.key)
        elif any(_is_about_the_same(other, use) for other in uses_in(version.ours)):
            if version.translate(subject) not in version.theirs.words:
                yield from [version] * _is_swapped(subject, version)
            elif side.is_data(subject):
                yield from [version] * _keeps_other_company(use, written.twin, version)


def _is_about_the_same(other: Use, use: Use) -> bool:
    is_same_part = other.overlaps(use) and other.part[:1] in (use.part[:1], ())
    return other.subject == use.subject and other.effect is not Effect.SETS and is_same_part


def _keeps_other_company(use: Use, twin: Statement, version: Version) -> bool:
    """A method's arguments count where the port passes it a text."""
    ours, theirs, translate = version
    mine, others = _company(ours, use.subject, translate), _company(theirs, translate(use.subject), lambda token: token)
    if not use.path and (mine[_NUMBERS] != others[_NUMBERS] or _is_opened(use.subject, version)):
        return True
    methods = use.translated(translate).path[:1] if _text_types(twin.nodes) else ()
    return any(
        mine[role] and others[role] and mine[role] != others[role] for role in (_KEYS, _ITEMS, _LABELS, *methods)
    )


def _is_opened(subject: Token, version: Version) -> bool:
    """The source passes the value on, and the sibling a part of it."""
    ours, theirs = (
        {bool(use.path) for use in uses_in(statement) if use.subject == name and use.effect is not Effect.SETS}
        for statement, name in ((version.ours, subject), (version.theirs, version.translate(subject)))
    )
    return ours == {False} and theirs == {True}


def _text_types(nodes: Iterable[ast.AST]) -> set[type]:
    return {type(node.value) for node in nodes if isinstance(node, ast.Constant)} & {str, bytes}


def _is_swapped(subject: Token, version: Version) -> bool:
    """The sibling has another name in its place, and the rest as it is."""
    ours, theirs = list(map(version.translate, version.ours.tokens)), version.theirs.tokens
    swaps = {(a, b.is_name) for a, b in zip(ours, theirs, strict=False) if a != b}
    return len(ours) == len(theirs) and swaps == {(version.translate(subject), True)}


def _company(statement: Statement, subject: Token, translate: Translate) -> dict[str, set[Hashable]]:
    """What the subject is worked out with, looked up by, or given. Each method's arguments go by its name."""
    found: dict[str, set[Hashable]] = defaultdict(set)
    for node in (statement.node, *statement.nodes):
        role, parts = "", list[ast.expr]()
        match node:
            case ast.BinOp(left, operator, right) if subject in map(subject_of, (left, right)):
                found[_NUMBERS].add((type(operator), *filter(str.isdigit, words_in((left, right)))))
            case ast.Assign([ast.Subscript(table)], value) if subject_of(table) == subject:
                role, parts = _ITEMS, [value]
            case ast.Subscript(table, key) | ast.Compare(key, [ast.In() | ast.NotIn()], [table]):
                role, parts = _KEYS, [key] * (subject_of(table) == subject and not literal_in(key))
            case ast.keyword(label, value) if label and subject_of(value) == subject:
                found[_LABELS].add(translate(Keyword.of(label)))
            case ast.Call(ast.Attribute(holder, method), arguments) if subject_of(holder) == subject:
                role, parts = translate(Attribute.of(method)), arguments
        if parts:
            tokens = map(translate, tokens_of(*parts))
            found[role].add(tuple(t for t in tokens if role in (_KEYS, _ITEMS) or not t.is_variable))
    return found
