"""Learns which names of one scope stand for which names of another."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterator
from functools import cache

from consistency.match.align import Alignment
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.tokens import bare, is_name, is_variable

_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Za-z][a-z]*\d*|\d+")
FLAVOURS = ("asyncio", "async", "sync", "aio")
_ASYNC_PROTOCOL = {"aenter": "enter", "aexit": "exit", "aiter": "iter", "anext": "next", "aclose": "close"}

IsRename = Callable[[str, str], bool]


@cache
def name_parts(name: str) -> tuple[str, ...]:
    return tuple(part.lower() for part in _PART.findall(name))


@cache
def plain_name(name: str) -> str:
    """Equal for `Lock` and `AsyncLock`, `send` and `_send_async`, `__enter__` and `__aenter__`."""
    plain = name.lower().replace("_", "").replace(".", "")
    plain = _ASYNC_PROTOCOL.get(plain, plain)
    for flavour in FLAVOURS:
        plain = plain.replace(flavour, "")
    return plain + "__" * name.endswith("__") or name


def learn(alignment: Alignment, is_rename: IsRename) -> dict[str, str]:
    """From paired statements that differ in names alone. `is_rename` rules out names that both sides use."""
    votes: Counter[tuple[str, str]] = Counter()
    for left, right in alignment.forward.items():
        if left is not alignment.left.statement and left.kind != "name" and not alignment.is_exact(left):
            for pair in _substitutions(left, right, alignment.as_written):
                votes[pair] += _weight(pair, left, right, alignment.left)
    for pair in _parameters_by_position(alignment):
        votes[pair] += 2
    renames: dict[str, str] = {}
    taken = set()
    for (ours, theirs), count in votes.most_common():
        if count >= 2 and ours not in renames and theirs not in taken and is_rename(ours, theirs):
            renames[ours] = theirs
            taken.add(theirs)
    return renames


def _substitutions(left: Statement, right: Statement, as_written: bool) -> list[tuple[str, str]]:
    pairs = dict.fromkeys(differing_tokens(*(s.written.tokens if as_written else s.tokens for s in (left, right))))
    alike = all(is_name(a) and is_name(b) and _role(a) == _role(b) for a, b in pairs)
    return list(pairs) if alike else []


def _role(token: str) -> str:
    return "value" if is_variable(token) or token.startswith("self.") else token[0] if token[0] == "." else "="


def _weight(pair: tuple[str, str], left: Statement, right: Statement, scope: Scope) -> int:
    """Two votes make a rename: a local needs one witness, another name needs two or a resemblance."""
    ours, theirs = map(bare, pair)
    is_local = is_variable(pair[0]) and pair[0] in scope.bound and scope.is_function
    resembles = plain_name(ours) == plain_name(theirs)
    stored_alike = pair[0] in left.writes and any(map(is_name, left.words & right.words))
    return 2 if is_local or resembles or stored_alike else 1


def _parameters_by_position(alignment: Alignment) -> Iterator[tuple[str, str]]:
    for ours, theirs in zip(alignment.left.parameters, alignment.right.parameters, strict=False):
        if ours not in alignment.forward and theirs not in alignment.backward and ours.stars == theirs.stars:
            related = not set(name_parts(ours.name)).isdisjoint(name_parts(theirs.name))
            required = ours.default is None and theirs.default is None
            if required or (related and ours.tokens[2:] == theirs.tokens[2:]):
                yield ours.name, theirs.name
        elif alignment.forward.get(ours) is not theirs:
            return


def without_words(text: str, words: Container[str]) -> str:
    """`train` for `cuda/train`: each of these words goes, with one separator beside it."""
    marked = _PART.sub(lambda part: "\0" if part[0].lower() in words else part[0], text)
    return re.sub(r"[-_./ ]\0+|\0+[-_./ ]?", "", marked)


def differing_tokens(ours: list[str], theirs: list[str]) -> list[tuple[str, str]]:
    """Place by place; empty if one is longer."""
    return [(a, b) for a, b in zip(ours, theirs, strict=True) if a != b] if len(ours) == len(theirs) else []


def differing_words(ours: Statement, theirs: Statement) -> set[tuple[str, str]]:
    """The names and texts in which the two differ; empty if they differ in anything else."""
    pairs = differing_tokens(ours.tokens, theirs.tokens)
    are_words = all(is_name(token) or token[0] == "'" for pair in pairs for token in pair)
    return {(bare(a), bare(b)) for a, b in pairs} if are_words else set()
