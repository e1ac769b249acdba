"""Pairs the statements of two scopes: two siblings, or one function before and after a change."""

import ast
from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from consistency.match.sequences import grouped, match_alike, match_equal, overlap
from consistency.outline.hops import direct_call
from consistency.outline.module import Scope
from consistency.outline.statements import CLAUSES, INERT, Form, Statement
from consistency.outline.token_types import Structure, Token
from consistency.outline.tokens import Tokens, dotted

Renames = Mapping[str, Token]
Keying = Callable[[Statement], Hashable]

ALIKE = 0.5  # the least likeness at which two statements are versions of one

_FAMILIES = {"elif": "if", "update": "assign", "call": "assign", "return": "assign"}
_GENERIC = frozenset(("else", "try", "finally", "except", "raise", "break", "continue"))


class Alignment:
    """`renames` turn the left side's tokens into the right side's."""

    def __init__(
        self,
        left: Scope,
        right: Scope,
        renames: Renames,
        known: Mapping[Statement, Statement] | None = None,
        hopeless: Container[Statement] = (),
        as_written: bool = False,
    ) -> None:
        """`known` are pairs, in order, that an earlier alignment has settled; it found none for `hopeless`."""
        self.left = left
        self.right = right
        self.renames = renames
        self.as_written = as_written  # for two versions of one function, on whose alignment ids depend
        self._form: Callable[[Statement], Form] = attrgetter("written" if as_written else "form")
        self._right_key: Callable[[Statement], str] = attrgetter("written.key" if as_written else "form.key")
        self._translated: dict[Statement, Form] = {}
        self.forward: dict[Statement, Statement] = {left.statement: right.statement}
        self.backward: dict[Statement, Statement] = {right.statement: left.statement}
        self.out_of_order: set[Statement] = set()  # on the left
        self._renamed = frozenset(renames)
        self._pair_signatures()
        for ours, theirs in (known or {}).items():
            self._pair(ours, theirs)
        self._pair_bodies(hopeless)

    def form(self, statement: Statement) -> Form:
        """Of a left statement, in the right side's names."""
        own = self._form(statement)
        if not self._renamed or self._renamed.isdisjoint(own.words):
            return own
        if statement not in self._translated:
            self._translated[statement] = Form([self.renames.get(token, token) for token in own.tokens])
        return self._translated[statement]

    def tokens(self, statement: Statement) -> Tokens:
        return self.form(statement).tokens

    def key(self, statement: Statement) -> str:
        return self.form(statement).key if self._renamed else self._right_key(statement)

    def words(self, statement: Statement) -> frozenset[Token]:
        return self.form(statement).words

    def is_exact(self, statement: Statement) -> bool:
        return statement in self.forward and self.key(statement) == self._right_key(self.forward[statement])

    def settled(self) -> dict[Statement, Statement]:
        """The pairs of the body that are equal and in order."""
        distinct = (s for s in self.left.statements if s not in self.out_of_order and not is_generic(s))
        return {statement: self.forward[statement] for statement in distinct if self.is_exact(statement)}

    def _features(self, statement: Statement, is_left: bool) -> "_Features":
        subject, words = subject_of(statement, self.as_written), self._form(statement).words
        key: Callable[[Statement], str] = self._right_key
        if is_left:
            subject, words, key = self.renames.get(subject, subject), self.words(statement), self.key
        block = frozenset(map(key, statement.children)) if statement.block else None
        return _Features(statement.kind, _family(statement), subject, words, block)

    def _pair(self, left: Statement, right: Statement) -> None:
        self.forward[left] = right
        self.backward[right] = left

    def _pair_signatures(self) -> None:
        if self.left.is_function and self.right.is_function:
            self._pair(self.left.naming, self.right.naming)
        theirs = {parameter.stars or parameter.name: parameter for parameter in self.right.parameters}
        for parameter in self.left.parameters:
            if other := theirs.get(parameter.stars or self.renames.get(parameter.name, parameter.name)):
                self._pair(parameter, other)
        self._pair_moved(self.left.decorators, self.right.decorators)
        self._pair_alike(*self._unpaired(self.left.decorators, self.right.decorators))

    def _pair_bodies(self, hopeless: Container[Statement]) -> None:
        left = [s for s in self.left.statements if s not in hopeless and not is_generic(s)]
        right = [s for s in self.right.statements if not is_generic(s)]
        gaps = list(self._gaps(left, right))
        keyings: tuple[tuple[Keying, Keying], ...] = (
            (lambda s: _in_context(s, self.key), lambda s: _in_context(s, self._right_key)),
            (self.key, self._right_key),
            (lambda s: shape(s, self.left, self.as_written), lambda s: shape(s, self.right, self.as_written)),
        )
        for keying in keyings:
            for gap in gaps:
                self._pair_equal(*gap, *keying)
            if keying is keyings[1]:
                self._pair_moved(left, right)
            gaps = [smaller for gap in gaps for smaller in self._gaps(*gap)]
        self._pair_by_blocks()
        for gap in gaps:
            self._pair_alike(*self._unpaired(*gap))
        self._pair_by_blocks()
        for holder in (self.left.statement, *self.left.statements):
            if holder.block and holder in self.forward:
                self._pair_inside(holder, self.forward[holder])

    def _pair_equal(
        self, left: Sequence[Statement], right: Sequence[Statement], left_key: Keying, right_key: Keying
    ) -> None:
        for i, j in match_equal(list(map(left_key, left)), list(map(right_key, right))):
            self._pair(left[i], right[j])

    def _pair_alike(self, left: Sequence[Statement], right: Sequence[Statement]) -> None:
        if not (left and right):
            return
        ours, theirs = [self._features(s, True) for s in left], [self._features(s, False) for s in right]
        for i, j in match_alike(ours, theirs, _likeness):
            self._pair(left[i], right[j])

    def _pair_moved(self, left: Sequence[Statement], right: Sequence[Statement]) -> None:
        left, right = self._unpaired(left, right)
        waiting = grouped((self._right_key(statement), statement) for statement in reversed(right))
        for statement in left:
            if candidates := waiting.get(self.key(statement)):
                self._pair(statement, candidates.pop())
                self.out_of_order.add(statement)

    def _pair_by_blocks(self) -> None:
        """Headers whose blocks correspond, innermost first."""
        for holder in reversed(self.left.statements):
            if not holder.block or holder in self.forward or self.forward.keys().isdisjoint(holder.children):
                continue
            votes = Counter(self.forward[child].parent for child in holder.children if child in self.forward)
            for other, count in votes.most_common(1):
                if other is None or other in self.backward or _family(other) != _family(holder):
                    continue
                related = is_generic(holder) or not self.words(holder).isdisjoint(self._form(other).words)
                if 2 * count >= (min if related else max)(len(holder.children), len(other.children)):
                    self._pair(holder, other)
                    self.out_of_order.add(holder)

    def _pair_inside(self, holder: Statement, other: Statement) -> None:
        """What is left in two corresponding blocks."""
        inert = INERT if self.left.is_function else INERT | {"def", "class"}
        left, right = ([s for s in block.children if s.kind not in inert] for block in (holder, other))
        if all(statement in self.forward for statement in left):
            return
        self._pair_clauses(left)
        for gap in self._gaps(left, right):
            ours, theirs = ([s for s in side if s.kind not in CLAUSES] for side in gap)
            self._pair_equal(ours, theirs, self.key, self._right_key)
        left, right = self._unpaired(left, right)
        for statement, candidate in zip(left[-1:], right[-1:], strict=False):
            ends_both = statement is holder.children[-1] and candidate is other.children[-1]
            if ends_both and statement.kind == candidate.kind and statement.kind in ("raise", "return"):
                self._pair(statement, candidate)
        self._pair_clauses(holder.children)

    def _pair_clauses(self, block: Sequence[Statement]) -> None:
        for statement in block:
            partner = self.forward.get(statement) if statement.block else None
            if partner and len(clauses := statement.clauses()) > 1:
                left, right = self._unpaired(clauses, partner.clauses())
                if left and right:
                    self._pair_equal(left, right, self.key, self._right_key)
                    handlers = ([s for s in side if s.kind == "except"] for side in self._unpaired(left, right))
                    self._pair_alike(*handlers)
                    left, right = self._unpaired(left, right)
                    if len(left) == len(right) == 1 and left[0].kind == right[0].kind == "except":
                        self._pair(left[0], right[0])

    def _unpaired(
        self, left: Sequence[Statement], right: Sequence[Statement]
    ) -> tuple[list[Statement], list[Statement]]:
        return [s for s in left if s not in self.forward], [s for s in right if s not in self.backward]

    def _gaps(
        self, left: Sequence[Statement], right: Sequence[Statement]
    ) -> Iterator[tuple[list[Statement], list[Statement]]]:
        """The unpaired statements between each two pairs that are in order."""
        positions = {statement: j for j, statement in enumerate(right)}
        i = j = 0
        stops = [
            (index, positions[partner])
            for index, statement in enumerate(left)
            if (partner := self.forward.get(statement)) in positions and statement not in self.out_of_order
        ]
        for stop_i, stop_j in [*stops, (len(left), len(right))]:
            if stop_j >= j:
                if stop_i > i and stop_j > j and all(gap := self._unpaired(left[i:stop_i], right[j:stop_j])):
                    yield gap
                i, j = stop_i + 1, stop_j + 1


class _Features(NamedTuple):
    kind: str
    family: str
    subject: str
    words: frozenset[Token]
    block: frozenset[str] | None


def _likeness(left: _Features, right: _Features) -> float:
    """0 unless the two could be versions of one statement."""
    if left.family != right.family or left.words.isdisjoint(right.words):
        return 0.0
    score = overlap(left.words, right.words)
    if left.subject and left.subject == right.subject:
        score = ALIKE + score / 2
    elif left.kind != right.kind and left.family != "if":
        score -= 0.2
    elif left.kind == "assign" and len(left.words) < 4:
        score -= 0.1  # `a = None` says little about `b = None`
    if left.block and right.block:
        score += overlap(left.block, right.block) / 4
    return score if score >= ALIKE else 0.0


def shape(statement: Statement, scope: Scope, as_written: bool = False) -> Hashable:
    """The key without the names of local variables; unique to the statement if no other name is in it."""
    known = scope.shapes if statement.source is scope.module.source else {}  # or it would keep another version alive
    if (statement, as_written) not in known:
        local = scope.bound if scope.is_function else frozenset()
        tokens = statement.written.tokens if as_written else statement.tokens
        rest = (token for token in tokens if not (token in local and token.is_variable) and token != "_")
        is_distinct = Structure.of("Tuple") in tokens or any(t.is_name or t.is_text or t.is_operator for t in rest)
        key = " ".join("_" if token in local and token.is_variable else token for token in tokens)
        known[statement, as_written] = key if is_distinct else statement
    return known[statement, as_written]


def _in_context(statement: Statement, key: Callable[[Statement], str]) -> tuple[str, str]:
    parent = statement.parent
    return key(statement), key(parent) if parent and parent.kind not in ("def", "class", "module") else ""


def is_generic(statement: Statement) -> bool:
    """A statement such as `else:` or `raise ValueError` has no identity apart from its place."""
    is_bare_return = statement.kind == "return" and not any(word.is_name for word in statement.words)
    return is_bare_return or statement.kind in _GENERIC


def _family(statement: Statement) -> str:
    return _FAMILIES.get(statement.kind, statement.kind)


def subject_of(statement: Statement, as_written: bool = False) -> str:
    """What the statement assigns, or else calls."""
    node = statement.node
    match node:
        case ast.Assign(targets=[ast.Subscript(slice=ast.Constant(value=key)) as target]):
            return f"{dotted(target)}{key!r}"
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target) | ast.AugAssign(target=target):
            return dotted(target)
        case ast.Expr(value=value) | ast.Return(value=ast.Call() as value):
            return dotted((not as_written and direct_call(value)) or value)
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return node.name
    return dotted(node) if statement.kind == "decorator" else ""
