"""Finds the parts of a statement that an edit changed, and the same parts in the sibling's version of it."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from consistency.match.sequences import grouped, match_alike, match_equal, overlap
from consistency.outline.hops import direct_call
from consistency.outline.statements import Statement
from consistency.outline.token_types import Token
from consistency.outline.tokens import IGNORED_FIELDS, Tokens, is_log_call, is_text, tokens_of

Item = tuple[ast.AST, ...]  # one entry of a list: an argument, an element, or a dict's key and value


class Replace(NamedTuple):
    """The sibling still has the old part. `kept` is where the new part holds the old one, if it wraps it."""

    theirs: ast.AST
    new: ast.AST
    kept: ast.AST | None = None
    old: ast.AST | None = None


class Unwrap(NamedTuple):
    theirs: ast.AST
    inner: ast.AST


class Rename(NamedTuple):
    """Of an attribute or a keyword."""

    theirs: ast.Attribute | ast.keyword
    name: str


class Relist(NamedTuple):
    """`items` is the sibling's list afterwards; those not in `before` are the source's."""

    theirs: ast.AST
    before: list[Item]
    items: list[Item]


class Outcome(Enum):
    DONE = auto()  # the sibling has the new part
    DIFFERS = auto()  # it has a third version
    ABSENT = auto()  # it has nothing like it


Part = Replace | Unwrap | Rename | Relist | Outcome


class Merger:
    """`old_names` and `new_names` turn the source's tokens, at the base and at the head, into the sibling's."""

    def __init__(self, old_names: Mapping[str, Token], new_names: Mapping[str, Token]) -> None:
        self._old_names = old_names
        self._new_names = new_names
        self._messages: set[ast.AST] = set()

    def statement(self, old: Statement, new: Statement, theirs: Statement) -> list[Part]:
        self._messages = {message for statement in (old, new, theirs) for message in _messages(statement)}
        if old.kind == new.kind == theirs.kind == "with":
            return self._list(old.node, new.node, theirs.node)
        ours, news, others = (_header_parts(statement) for statement in (old, new, theirs))
        if (old.kind != new.kind and {old.kind, new.kind} != {"if", "elif"}) or len(ours) != len(news):
            return [Outcome.DIFFERS]
        if len(ours) != len(others):  # `x = f()` beside a bare `f()`
            same_start = all(self._old(a) == self._new(b) for a, b in zip(ours[:-1], news[:-1], strict=True))
            return self._merge(ours[-1], news[-1], others[-1]) if same_start and ours and others else [Outcome.DIFFERS]
        return [part for trio in zip(ours, news, others, strict=True) for part in self._merge(*trio)]

    def _old(self, *nodes: ast.AST | None) -> Tokens:
        return [self._old_names.get(token, token) for token in tokens_of(*nodes)]

    def _new(self, *nodes: ast.AST | None) -> Tokens:
        return [self._new_names.get(token, token) for token in tokens_of(*nodes)]

    def _merge(self, old: ast.AST | None, new: ast.AST | None, theirs: ast.AST | None) -> list[Part]:
        before, after = self._old(old), self._new(new)
        if before == after:
            return []
        current = tokens_of(theirs)
        if old in self._messages and new in self._messages:  # the sibling's own wording stays
            return [Replace(theirs, new)] if theirs and new and before == current else []
        if after == current:
            return [Outcome.DONE]
        if old is None or new is None or theirs is None:
            return [Outcome.DIFFERS]
        plain_old, plain_new, plain_theirs = map(plain, (old, new, theirs))
        inner = self._fields(plain_old, plain_new, plain_theirs)
        if inner and (before != current or not any(isinstance(part, Outcome) for part in inner)):
            if Outcome.DIFFERS not in inner:
                return inner
        if before == current:
            return [Replace(theirs, new, None, old)]
        return self._rewrapped(plain_old, new, theirs) or [Outcome.DIFFERS]

    def _rewrapped(self, old: ast.AST, new: ast.AST, theirs: ast.AST) -> list[Part]:
        before, after = self._old(old), self._new(new)
        inside_theirs = [node for node in _inner(theirs) if tokens_of(node) == before]
        if any(tokens_of(node) == after for node in _inner(theirs)):
            return [Outcome.DONE]
        if _likeness(before, tokens_of(theirs)) >= 0.5 or inside_theirs:
            kept = next((node for node in _inner(new) if self._new(node) == before), None)
            if kept and (not inside_theirs or isinstance(new, ast.BoolOp)):
                return [Replace(theirs, new, kept, old)]
        if len(inside_theirs) == 1:
            return self._merge(old, new, inside_theirs[0])
        bare = plain(theirs)
        if type(bare) is type(old):
            children = list(zip(ast.iter_child_nodes(old), ast.iter_child_nodes(bare), strict=False))
            differing = [(ours, other) for ours, other in children if self._old(ours) != tokens_of(other)]
            same_size = len(list(ast.iter_child_nodes(old))) == len(list(ast.iter_child_nodes(bare)))
            if same_size and len(differing) == 1 and self._old(differing[0][0]) == after:
                return [Unwrap(theirs, differing[0][1])]
        return []

    def _fields(self, old: ast.AST, new: ast.AST, theirs: ast.AST) -> list[Part] | None:
        """Part by part, if the three have one form."""
        if not (type(old) is type(new) is type(theirs)) or isinstance(old, ast.Name | ast.Constant | ast.JoinedStr):
            return None
        if not _operators(old) == _operators(new) == _operators(theirs):
            return None
        if isinstance(old, ast.Call) and isinstance(new, ast.Call) and isinstance(theirs, ast.Call):
            if any(self._new(inner) == self._old(old) for inner in _inner(new)):
                return None  # the old call was wrapped, not changed
            callee, arguments = self._merge(old.func, new.func, theirs.func), self._list(old, new, theirs)
            names = {self._old(old.func)[-1], self._new(new.func)[-1]}
            if tokens_of(theirs.func)[-1].name not in {name.name for name in names}:
                if callee or any(isinstance(part, Relist) for part in arguments):
                    return [Outcome.DIFFERS]  # another function takes other arguments
            return callee + arguments
        if isinstance(old, ast.List | ast.Tuple | ast.Set | ast.Dict | ast.BoolOp):
            return self._list(old, new, theirs)
        parts: list[Part] = []
        for field in old._fields:
            values = [getattr(node, field, None) for node in (old, new, theirs)]
            if field in IGNORED_FIELDS or field in ("op", "ops"):
                continue
            if isinstance(theirs, ast.Attribute | ast.keyword) and field in ("attr", "arg"):
                parts += self._name(old, new, theirs)
            elif isinstance(values[0], list):
                if not len(values[0]) == len(values[1]) == len(values[2]):  # type: ignore[arg-type]
                    if self._old(*values[0]) != self._new(*values[1]):  # type: ignore[misc]
                        return None
                    continue
                parts += [part for trio in zip(*values, strict=True) for part in self._merge(*trio)]
            elif any(isinstance(value, ast.AST) for value in values):
                parts += self._merge(*values)
            elif values[0] != values[1]:
                return None
        return parts

    def _name(self, old: ast.AST, new: ast.AST, theirs: ast.Attribute | ast.keyword) -> list[Part]:
        at = -1 if isinstance(theirs, ast.Attribute) else 0
        before, after, current = (tokens[at].name for tokens in (self._old(old), self._new(new), tokens_of(theirs)))
        if before == after:
            return []
        if any(isinstance(node, ast.keyword) and not node.arg for node in (old, new)) or current not in (before, after):
            return [Outcome.DIFFERS]
        return [Outcome.DONE if current == after else Rename(theirs, after)]

    def _list(self, old: ast.AST, new: ast.AST, theirs: ast.AST) -> list[Part]:
        olds, news, others = items_of(old), items_of(new), items_of(theirs)
        old_tokens = [self._old(*item) for item in olds]
        new_tokens = [self._new(*item) for item in news]
        their_tokens = [tokens_of(*item) for item in others]
        to_new = _pair_items(olds, old_tokens, news, new_tokens)
        to_theirs = _pair_items(olds, old_tokens, others, their_tokens)
        already = _pair_items(news, new_tokens, others, their_tokens)
        from_new = {j: i for i, j in to_new.items()}
        parts: list[Part] = []
        result = list(others)
        for i, item in enumerate(olds):
            other = others[to_theirs[i]] if i in to_theirs else None
            if i in to_new:
                if other and len(other) == len(item) == len(news[to_new[i]]):
                    parts += [p for trio in zip(item, news[to_new[i]], other, strict=True) for p in self._merge(*trio)]
                elif old_tokens[i] != new_tokens[to_new[i]] and item[0] not in self._messages:
                    parts.append(Outcome.DONE if new_tokens[to_new[i]] in their_tokens else Outcome.ABSENT)
            elif other and (
                old_tokens[i] == their_tokens[to_theirs[i]] or (_label(item) and _label(item) == _label(other))
            ):
                result.remove(other)
            else:
                parts.append(Outcome.DONE)
        placed = {j: others[to_theirs[i]] for i, j in to_new.items() if i in to_theirs}
        named_by_them = {tokens_of(*item)[0].name for item in others if item not in placed.values() and _label(item)}
        for j, item in enumerate(news):
            if j in from_new:
                continue
            twin = others[already[j]] if j in already else None
            is_same = twin and (new_tokens[j] == their_tokens[already[j]] or _label(item) == _label(twin) != "")
            if twin and is_same and twin in result:
                placed[j] = twin
                values = _numbers(new_tokens[j]), _numbers(their_tokens[already[j]])
                parts.append(Outcome.DIFFERS if all(values) and values[0] != values[1] else Outcome.DONE)
            elif not _label(item) and named_by_them & {token.name for token in new_tokens[j] if token.is_word}:
                parts.append(Outcome.DONE)  # by position here, by keyword there
            else:
                result.insert(_position(j, news, placed, result), item)
                placed[j] = item
        return parts + ([Relist(theirs, others, result)] if result != others else [])


def items_of(node: ast.AST) -> list[Item]:
    match node:
        case ast.Call():
            arguments: list[ast.expr | ast.keyword] = [*node.args, *node.keywords]
            return [(item,) for item in sorted(arguments, key=lambda item: (item.lineno, item.col_offset))]
        case ast.Dict():
            return [(key, value) if key else (value,) for key, value in zip(node.keys, node.values, strict=True)]
        case ast.BoolOp():
            return [(value,) for value in node.values]
        case ast.With() | ast.AsyncWith():
            return [(item,) for item in node.items]
    return [(element,) for element in getattr(node, "elts", ())]


def _label(item: Item) -> str:
    """The keyword or key that identifies an item wherever it stands."""
    if isinstance(item[0], ast.keyword):
        return f"{item[0].arg}=" if item[0].arg else ""
    return " ".join(tokens_of(item[0])) if len(item) == 2 else ""


def _pair_items(left: list[Item], ours: list[Tokens], right: list[Item], theirs: list[Tokens]) -> dict[int, int]:
    # A dict may repeat a key, and the last entry counts.
    labels = grouped((_label(item), j) for j, item in enumerate(right))
    labelled = [(i, _label(item)) for i, item in enumerate(left) if _label(item)]
    pairs = {i: labels[label].pop() for i, label in reversed(labelled) if labels.get(label)}
    a = [i for i, item in enumerate(left) if not _label(item)]
    b = [j for j, item in enumerate(right) if not _label(item)]
    equal = match_equal([tuple(ours[i]) for i in a], [tuple(theirs[j]) for j in b])
    start_a = start_b = 0
    for stop_a, stop_b in [*equal, (len(a), len(b))]:
        gap_a, gap_b = a[start_a:stop_a], b[start_b:stop_b]
        if len(gap_a) == len(gap_b):
            pairs |= {i: j for i, j in zip(gap_a, gap_b, strict=True) if _is_keyword(left[i]) == _is_keyword(right[j])}
        else:
            alike = match_alike(gap_a, gap_b, lambda i, j: (score := _likeness(ours[i], theirs[j])) * (score >= 0.5))
            pairs |= {gap_a[i]: gap_b[j] for i, j in alike}
        start_a, start_b = stop_a + 1, stop_b + 1
    return pairs | {a[i]: b[j] for i, j in equal}


def _numbers(tokens: Tokens) -> Tokens:
    return [token for token in tokens if token.is_value and not token.is_text]


def _is_keyword(item: Item) -> bool:
    return isinstance(item[0], ast.keyword)


def _position(index: int, news: Sequence[Item], placed: Mapping[int, Item], result: list[Item]) -> int:
    """After the item that it follows in the source. A keyword never goes before a positional argument."""
    before = next((placed[j] for j in reversed(range(index)) if placed.get(j) in result), None)
    after = next((placed[j] for j in range(index + 1, len(news)) if placed.get(j) in result), None)
    if index == len(news) - 1 and not (result and _is_unpacking(result[-1])):
        position = len(result)
    else:
        position = result.index(before) + 1 if before else result.index(after) if after and index else 0
    positional = sum(not _is_keyword(item) for item in result)
    return max(position, positional) if _is_keyword(news[index]) else min(position, positional)


def _is_unpacking(item: Item) -> bool:
    return isinstance(item[0], ast.keyword) and item[0].arg is None


def _header_parts(statement: Statement) -> Sequence[ast.AST | None]:
    node = statement.node
    match node:
        case ast.Assert():
            return [node.test, node.msg] if node.msg else [node.test]
        case ast.AugAssign():
            return [node.target, node.op, node.value]
    return statement.parts


def _messages(statement: Statement) -> Iterator[ast.AST]:
    node = statement.node
    if isinstance(node, ast.Assert) and node.msg:
        yield node.msg
    for call in statement.calls:
        if is_log_call(call) or call is getattr(node, "exc", None):
            yield from filter(is_text, call.args)


def _operators(node: ast.AST) -> list[type]:
    return [type(operator) for operator in getattr(node, "ops", None) or [getattr(node, "op", None)]]


def plain(node: ast.AST) -> ast.AST:
    """Without `await`. A thread hop stands for the call that it makes."""
    return (direct_call(node) or node.value) if isinstance(node, ast.Await) else node


def _inner(node: ast.AST) -> Iterator[ast.AST]:
    """The expressions inside one, outermost first. Those in f-strings have no dependable position."""
    layer = [plain(node)]
    while layer:
        layer = [
            child for parent in layer if not isinstance(parent, ast.JoinedStr) for child in ast.iter_child_nodes(parent)
        ]
        yield from (child for child in layer if isinstance(child, ast.expr))
        layer = list(map(plain, layer))


def _likeness(left: Tokens, right: Tokens) -> float:
    return overlap({t for t in left if t.is_word}, {t for t in right if t.is_word})
