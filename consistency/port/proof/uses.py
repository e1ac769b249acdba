"""What a statement does with each variable, attribute of `self` and function that it names."""

import ast
from collections.abc import Callable
from enum import Enum
from itertools import takewhile
from typing import NamedTuple
from weakref import WeakKeyDictionary

from consistency.outline.effects import only_looks
from consistency.outline.hops import direct_call
from consistency.outline.statements import Statement, inner_variables
from consistency.outline.token_types import Attribute, OwnAttribute, Token, Variable
from consistency.outline.tokens import dotted, is_text, tokens_of

Translate = Callable[[Token], Token]
Path = tuple[str, ...]

CALLED, ANY_ITEM, DROPPED, STORED, TESTED = "()", "[]", "drop", "=", "if"
TEXT = "''"  # as an operand, any text
_OPEN_A_VALUE = frozenset(("len", "sum", "reversed", "next", "int", "float", "dict", "range", "abs", "round"))
_ITERATE = frozenset(("list", "tuple", "set", "sorted", "any", "all", "enumerate", "zip", "min", "max", "iter"))
_TAKE_AN_ITEM = frozenset(("pop", "popleft", "popitem", "setdefault"))
_TAKERS = {
    ast.Starred: "for",
    ast.YieldFrom: "for",
    ast.withitem: "with",
    ast.Delete: "del",
    ast.Raise: "raise",
    ast.Expr: DROPPED,
    ast.BoolOp: TESTED,
    ast.UnaryOp: TESTED,
}


class Effect(Enum):
    READS = "reads"
    ASKS = "uses"  # a method is called for its result, and may do more
    ALTERS = "changes"  # the object
    SETS = "sets"  # the name

    @property
    def writes(self) -> bool:
        return self in (Effect.ALTERS, Effect.SETS)


class Use(NamedTuple):
    subject: Token
    path: Path = ()  # what is taken from it, step by step: `.rows`, `['key']`, `()`
    taker: str = ""  # what is done with that; empty if it is only passed on
    operand: str = ""  # the literal that it is compared or combined with
    effect: Effect = Effect.SETS

    def translated(self, translate: Translate) -> "Use":
        path = tuple(translate(step) if isinstance(step, Token) else step for step in self.path)
        return self._replace(subject=translate(self.subject), path=path)

    @property
    def way(self) -> Path:
        """What the subject must be able to do. For a function, that takes in its result."""
        steps = (*self.path, f"{self.taker} {self.operand}".strip())
        return steps[: 1 + (steps[0] == CALLED)]

    @property
    def part(self) -> Path:
        """The piece of the subject that it reads or changes. A method works on the whole of its object."""
        steps = tuple(takewhile(CALLED.__ne__, self.path))
        return steps[:-1] if steps != self.path and steps[-1:] and isinstance(steps[-1], Attribute) else steps

    @property
    def action(self) -> tuple[Effect, Path]:
        """Equal for two uses that differ only in what they pass, or in what they do with a method's result."""
        return self.effect, self.way if self.effect is Effect.READS else self.path[len(self.part) :][:1]

    @property
    def needs_a_value(self) -> bool:
        """It would fail for None."""
        return self.effect is not Effect.SETS and bool(self.path or self.taker not in ("", "==", TESTED, DROPPED))

    def overlaps(self, other: "Use") -> bool:
        return all(a == b or ANY_ITEM in (a, b) for a, b in zip(self.part, other.part, strict=False))


_USES = WeakKeyDictionary[Statement, list[Use]]()


def uses_in(statement: Statement) -> list[Use]:
    """Of its header."""
    if statement not in _USES:
        _USES[statement] = _found_in(statement)
    return _USES[statement]


def _found_in(statement: Statement) -> list[Use]:
    parents, inner = _parents(statement), inner_variables(statement.nodes)
    found = [Use(name) for name in sorted(statement.assigned)]
    for node in statement.nodes:
        if isinstance(node, ast.Name | ast.Attribute) and (subject := subject_of(node)) and subject not in inner:
            if subject_of(parents.get(node)):  # the `self` of an attribute
                continue
            if isinstance(node.ctx, ast.Del):
                found.append(Use(subject, taker="del", effect=Effect.ALTERS))
            elif isinstance(node.ctx, ast.Load) or statement.kind == "update":
                found.append(_use(subject, node, parents))
    return list(dict.fromkeys(found))


def attributes_written(statement: Statement) -> set[Token]:
    return {use.subject for use in uses_in(statement) if use.effect.writes and use.subject.is_own_attribute}


def member_uses(statement: Statement, member: Token) -> list[Use]:
    """Of `x.member`, for any variable but `self`."""
    named = (node for node in statement.nodes if isinstance(node, ast.Attribute) and node.attr == member.name)
    found = [node for node in named if isinstance(node.value, ast.Name) and not subject_of(node)]
    return [_use(member, node, _parents(statement)) for node in found if isinstance(node.ctx, ast.Load)]


def use_of_call(subject: Token, call: ast.Call, statement: Statement) -> Use:
    """For a function that is reached through another name."""
    return _use(subject, call.func, _parents(statement))


def subject_of(node: ast.AST | None) -> Token | None:
    if isinstance(node, ast.Attribute) and dotted(node.value) in ("self", "cls"):
        return OwnAttribute.of(node.attr)
    return Variable(node.id) if isinstance(node, ast.Name) else None


def _parents(statement: Statement) -> dict[ast.AST, ast.AST]:
    """`await` is left out, and a thread hop is the call that it makes."""
    holders = (node for node in (statement.node, *statement.nodes) if not isinstance(node, ast.Name | ast.Constant))
    parents = {child: parent for parent in holders for child in ast.iter_child_nodes(parent)}
    for node in (node for node in statement.nodes if isinstance(node, ast.Await) and node in parents):
        call = direct_call(node)
        parents |= dict.fromkeys(ast.iter_child_nodes(call), call) if call else {}
        parents[call or node.value] = parents[node]
    return parents


def _use(subject: Token, node: ast.AST, parents: dict[ast.AST, ast.AST]) -> Use:
    path: list[str] = []
    calls: list[ast.Call] = []
    while True:
        match parent := parents.get(node):
            case ast.Attribute():
                path.append(Attribute.of(parent.attr))
            case ast.Subscript(value=value, slice=key) if value is node:
                path.append(f"[{literal_in(key)}]")
            case ast.Call(func=function) if function is node:
                calls += [parent] * bool(path and (_takes_the_next(parent) or not only_looks(parent)))
                path.append(CALLED)
            case _:
                break
        node = parent
    taker, operand = _taking(node, parent)
    if path and isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        return Use(subject, tuple(path), taker or STORED, operand, Effect.ALTERS)
    takes_an_item = any(dotted(call.func).rpartition(".")[2] in _TAKE_AN_ITEM for call in calls)
    alters = takes_an_item or (calls and taker == DROPPED) or taker == "next"
    return Use(
        subject, tuple(path), taker, operand, Effect.ALTERS if alters else Effect.ASKS if calls else Effect.READS
    )


def _takes_the_next(call: ast.Call) -> bool:
    """Without a key, `get` is no lookup: it takes from a queue."""
    return dotted(call.func).endswith(".get") and not call.args


def _taking(node: ast.AST, parent: ast.AST | None) -> tuple[str, str]:
    match parent:
        case ast.Compare(left=key, ops=[ast.In() | ast.NotIn()], comparators=[container]) if container is node:
            return "in", literal_in(key)
        case ast.Compare(left=left, ops=[operator], comparators=[right]):
            is_ordered = isinstance(operator, ast.Lt | ast.LtE | ast.Gt | ast.GtE)
            return "<" if is_ordered else "==", literal_in(right if left is node else left)
        case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE(), *_]):
            return "<", ""
        case ast.BinOp(left=left, right=right) | ast.AugAssign(target=left, value=right):
            other = right if left is node else left
            return type(parent.op).__name__, TEXT if is_text(other) else literal_in(other)
        case ast.Assign(targets=[ast.Tuple(elts=names)]):
            return f"{len(names)} items", ""
        case ast.For() | ast.AsyncFor() | ast.comprehension() if node is parent.iter:
            return f"for {len(getattr(parent.target, 'elts', ())) or ''}".strip(), ""
        case ast.Call(func=ast.Name(id=name)) if name in _OPEN_A_VALUE | _ITERATE:
            return "for" if name in _ITERATE else name, ""
        case ast.keyword(arg=None):
            return "**", ""
    is_tested = getattr(parent, "test", None) is node or isinstance(parent, ast.comprehension)
    return TESTED if is_tested else _TAKERS.get(type(parent), ""), ""


def literal_in(node: ast.AST) -> str:
    """Its text, if it holds nothing but constants."""
    if any(isinstance(inner, ast.Name | ast.Slice) for inner in ast.walk(node)):
        return ""
    return " ".join(repr(token.name) if token.is_text else token.name for token in tokens_of(node))
