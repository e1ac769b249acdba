"""The normal form in which code is compared: a list of tokens.

It leaves out layout, quotes, annotations, `async`, `await` and the wording of messages, and writes mirrored
comparisons and products one way. `tokens_of` also sees through thread hops and the names of a comprehension's
variables. `written_tokens` does not: ids are made from it, so what it gives must never change.
"""

import ast
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Any

from consistency.outline.hops import direct_call
from consistency.outline.token_types import (
    Attribute,
    Keyword,
    Literal,
    Operator,
    OwnAttribute,
    Structure,
    Text,
    Token,
    Variable,
)

MESSAGE = Structure.of("message")
CALL = Structure.of("Call")
END = Structure(">")

# What asyncio calls things that threaded code has too.
SYNC_TWINS = {
    "asyncio.sleep": "time.sleep",
    "asyncio.Lock": "threading.Lock",
    "asyncio.Event": "threading.Event",
    "asyncio.Condition": "threading.Condition",
    "asyncio.Semaphore": "threading.Semaphore",
    "asyncio.Queue": "queue.Queue",
}
_CONTEXTLIB_TWINS = {"asynccontextmanager": "contextmanager", "AsyncExitStack": "ExitStack", "aclosing": "closing"}
_LOG_METHODS = frozenset(("debug", "info", "warning", "warn", "error", "exception", "critical", "log"))
_LOGGER = re.compile(r"(?i)(^|[._])(log|logger|logging|warnings)($|[._(])")
_MIRRORED: dict[type[ast.cmpop], type[ast.cmpop]] = {ast.Gt: ast.Lt, ast.GtE: ast.LtE}
_NEGATED: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
}
IGNORED_FIELDS = frozenset(
    ("ctx", "type_comment", "kind", "is_async", "is_lazy", "annotation", "returns", "type_params", "str")
)

Tokens = list[Token]


class _Output(Tokens):
    def __init__(self, as_written: bool) -> None:
        self.as_written = as_written
        self.inner: dict[str, Token] = {}  # stand-ins for the variables of the comprehensions around

    def apart(self, *nodes: ast.AST | None) -> "_Output":
        other = _Output(self.as_written)
        other.inner = self.inner
        _write_all(nodes, other)
        return other


def tokens_of(*nodes: ast.AST | None) -> Tokens:
    return list(_Output(as_written=False).apart(*nodes))


def written_tokens(*nodes: ast.AST | None) -> Tokens:
    return list(_Output(as_written=True).apart(*nodes))


def dotted(node: ast.AST | None) -> str:
    """`a.b.c` for a chain of attributes; calls and subscripts in it show as `()` and `[]`."""
    match node:
        case ast.Name():
            return node.id
        case ast.Attribute():
            return f"{dotted(node.value)}.{node.attr}"
        case ast.Call():
            return f"{dotted(node.func)}()"
        case ast.Subscript():
            return f"{dotted(node.value)}[]"
        case ast.Await():
            return dotted(node.value)
    return ""


def is_log_call(node: ast.AST | None) -> bool:
    if not isinstance(node, ast.Call):
        return False
    function = node.func
    if isinstance(function, ast.Attribute):
        name = function.attr.removesuffix("_once")
        return name in _LOG_METHODS and bool(_LOGGER.search(dotted(function.value)))
    return isinstance(function, ast.Name) and function.id in ("print", "warn")


def is_text(node: ast.AST) -> bool:
    """A string, however it is put together."""
    match node:
        case ast.Constant(value=str()) | ast.JoinedStr():
            return type(node).__name__ != "TemplateStr"  # a subclass before Python 3.14
        case ast.BinOp(op=ast.Add() | ast.Mod()):
            return is_text(node.left) or is_text(node.right)
        case ast.Call(func=ast.Attribute(attr="format" | "join", value=template)):
            return is_text(template)
    return False


def raise_tokens(node: ast.Raise, tokenise: Callable[..., Tokens]) -> Tokens:
    parts: list[ast.AST | None] = [node.exc]
    if isinstance(node.exc, ast.Call):
        arguments = (argument for argument in node.exc.args if not is_text(argument))
        parts = [node.exc.func, *arguments, *(keyword for keyword in node.exc.keywords if not is_text(keyword.value))]
    return tokenise(*parts) + ([Structure.of("from"), *tokenise(node.cause)] if node.cause else [])


def _write(node: ast.AST, out: _Output) -> None:
    _WRITERS.get(type(node), _generic)(node, out)


def _write_all(nodes: Iterable[ast.AST | None], out: _Output) -> None:
    for node in filter(None, nodes):
        _write(node, out)


def _generic(node: ast.AST, out: _Output) -> None:
    if not node._fields:
        out.append(Operator.of(type(node).__name__))
        return
    out.append(Structure.of(type(node).__name__))
    for field in node._fields:
        if field not in IGNORED_FIELDS:
            value = getattr(node, field, None)
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, ast.AST):
                    _write(item, out)
                elif isinstance(item, str):
                    out.append(Variable(item))
                elif item is None:
                    out.append(Structure.of("none"))
                elif item != -1:
                    out.append(Literal.of(str(item)))
    out.append(END)


def _attribute(node: ast.Attribute, out: _Output) -> None:
    owner = node.value
    if type(owner) is ast.Name:
        if owner.id == "self":
            out.append(OwnAttribute.of(node.attr))
            return
        if owner.id == "asyncio" and (twin := SYNC_TWINS.get(f"asyncio.{node.attr}")):
            out += (Variable(twin.partition(".")[0]), Attribute.of(node.attr))
            return
    _write(owner, out)
    out.append(Attribute.of(_CONTEXTLIB_TWINS.get(node.attr, node.attr)))


def _constant(node: ast.Constant, out: _Output) -> None:
    value = node.value
    out.append(Text.of(value) if type(value) is str else Literal.of(_literal(value)))


def _literal(value: object) -> str:
    return hex(value) if isinstance(value, int) and value.bit_length() > 64 else repr(value)  # repr has a digit limit


def _call(node: ast.Call, out: _Output) -> None:
    if len(node.args) == 2 and dotted(node.func) in ("cast", "typing.cast"):
        _write(node.args[1], out)
        return
    out.append(CALL)
    _write(node.func, out)
    out.append(Structure.of("arguments"))
    if is_log_call(node):
        out.append(MESSAGE)
        _write_all(_beside_message(node.args), out)
    else:
        _write_all(node.args, out)
    _write_all(sorted(node.keywords, key=lambda keyword: keyword.arg or "~"), out)
    out.append(END)


def _beside_message(arguments: Sequence[ast.expr]) -> Iterable[ast.expr]:
    """What follows the text fills its `%s`, so it is wording too, unless it names a warning's category."""
    in_message = False
    for argument in arguments:
        in_message |= is_text(argument)
        if isinstance(argument, ast.Call) and argument.args and all(map(is_text, argument.args)):
            yield argument.func
        elif not in_message or dotted(argument).endswith("Warning"):
            yield argument


def _keyword(node: ast.keyword, out: _Output) -> None:
    out.append(Keyword.of(node.arg) if node.arg else Structure.of("unpack"))
    _write(node.value, out)


def _compare(node: ast.Compare, out: _Output, negated: bool = False) -> None:
    if len(node.ops) > 1:
        _generic(node, out)
        return
    operator = _NEGATED[type(node.ops[0])] if negated else type(node.ops[0])
    sides = [out.apart(node.left), out.apart(node.comparators[0])]
    if operator in _MIRRORED:
        operator = _MIRRORED[operator]
        sides.reverse()
    elif operator in (ast.Eq, ast.NotEq, ast.Is, ast.IsNot):
        sides.sort(key=lambda side: (side[0].is_value or side[-1].isupper(), side))
    out += (Structure.of("Compare"), *sides[0], Operator.of(operator.__name__), *sides[1], END)


def _binary(node: ast.BinOp, out: _Output) -> None:
    if isinstance(node.op, ast.Mult):
        sides = [out.apart(node.left), out.apart(node.right)]
        out += (Structure.of("BinOp"), *min(sides), Operator.of("Mult"), *max(sides), END)
    else:
        _generic(node, out)


def _unary(node: ast.UnaryOp, out: _Output) -> None:
    match node:
        case ast.UnaryOp(op=ast.Not(), operand=ast.Compare(ops=[operator]) as inner) if type(operator) in _NEGATED:
            _compare(inner, out, negated=True)
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            out.append(Literal.of(f"-{_literal(number)}"))
        case _:
            _generic(node, out)


def _joined_string(node: ast.JoinedStr, out: _Output) -> None:
    parts = out.apart()
    for is_literal, run in groupby(node.values, lambda part: isinstance(part, ast.Constant)):
        if not is_literal:
            _write_all(run, parts)
        elif text := "".join(str(vars(part)["value"]) for part in run):
            parts.append(Text.of(text))
    out += (parts or [Text.of("")]) if len(parts) < 2 else [Structure.of("JoinedStr"), *parts, END]


def _comprehension(node: ast.ListComp | ast.DictComp, out: _Output) -> None:
    if isinstance(node, ast.DictComp) and not node.value:  # `{**part for …}`, as lowering.py reads it
        node = ast.DictComp(node.key, ast.Constant(...), node.generators)
    outer = out.inner
    if not out.as_written:
        names = [n.id for loop in node.generators for n in ast.walk(loop.target) if isinstance(n, ast.Name)]
        read_outside = {n.id for n in ast.walk(node.generators[0].iter) if isinstance(n, ast.Name)}
        fresh = (name for name in dict.fromkeys(names) if name not in read_outside)
        out.inner = outer | {name: Structure.of(f"item{n}") for n, name in enumerate(fresh, len(outer))}
    _generic(node, out)
    out.inner = outer


_WRITERS: dict[type[ast.AST], Callable[[Any, _Output], None]] = {
    ast.Name: lambda node, out: out.append(out.inner.get(node.id) or Variable(_CONTEXTLIB_TWINS.get(node.id, node.id))),
    ast.arg: lambda node, out: out.append(Variable(node.arg)),
    ast.Await: lambda node, out: _write(node.value if out.as_written else direct_call(node) or node.value, out),
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp), _comprehension),
    ast.Attribute: _attribute,
    ast.Constant: _constant,
    ast.Call: _call,
    ast.keyword: _keyword,
    ast.Compare: _compare,
    ast.BinOp: _binary,
    ast.UnaryOp: _unary,
    ast.JoinedStr: _joined_string,
}
