"""Learns which names of one scope stand for which names of another."""

from collections import Counter
from collections.abc import Callable, Iterator

from consistency.match.align import Alignment
from consistency.match.names import name_parts, plain_name
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.token_types import Token
from consistency.outline.tokens import Tokens

Pair = tuple[Token, Token]


def learn(alignment: Alignment, is_rename: Callable[[Token, Token], bool]) -> dict[str, Token]:
    """From paired statements that differ in names alone. `is_rename` rules out names that both sides use."""
    votes: Counter[Pair] = Counter()
    for left, right in alignment.forward.items():
        if left is not alignment.left.statement and left.kind != "name" and not alignment.is_exact(left):
            for pair in _substitutions(left, right, alignment.as_written):
                votes[pair] += _weight(pair, left, right, alignment.left)
    for pair in _parameters_by_position(alignment):
        votes[pair] += 2
    renames: dict[str, Token] = {}
    taken = set()
    for (ours, theirs), count in votes.most_common():
        if count >= 2 and ours not in renames and theirs not in taken and is_rename(ours, theirs):
            renames[ours] = theirs
            taken.add(theirs)
    return renames


def differing_tokens(ours: Tokens, theirs: Tokens) -> list[Pair]:
    """Place by place; empty if one is longer."""
    return [(a, b) for a, b in zip(ours, theirs, strict=True) if a != b] if len(ours) == len(theirs) else []


def _substitutions(left: Statement, right: Statement, as_written: bool) -> list[Pair]:
    pairs = dict.fromkeys(differing_tokens(*(s.written.tokens if as_written else s.tokens for s in (left, right))))
    alike = all(a.is_name and b.is_name and _role(a) == _role(b) for a, b in pairs)
    return list(pairs) if alike else []


def _role(token: Token) -> tuple[bool, bool]:
    """A variable and an attribute of `self` can stand for each other."""
    return token.is_attribute, token.is_keyword


def _weight(pair: Pair, left: Statement, right: Statement, scope: Scope) -> int:
    """Two votes make a rename: a local needs one witness, another name needs two or a resemblance."""
    ours, theirs = pair
    is_local = ours.is_variable and ours in scope.bound and scope.is_function
    resembles = plain_name(ours.name) == plain_name(theirs.name)
    stored_alike = ours in left.writes and any(word.is_name for word in left.words & right.words)
    return 2 if is_local or resembles or stored_alike else 1


def _parameters_by_position(alignment: Alignment) -> Iterator[Pair]:
    for ours, theirs in zip(alignment.left.parameters, alignment.right.parameters, strict=False):
        if ours not in alignment.forward and theirs not in alignment.backward and ours.stars == theirs.stars:
            related = not set(name_parts(ours.name)).isdisjoint(name_parts(theirs.name))
            required = ours.default is None and theirs.default is None
            if required or (related and ours.tokens[2:] == theirs.tokens[2:]):
                yield ours.name, theirs.name
        elif alignment.forward.get(ours) is not theirs:
            return
