"""The normal form in which code is compared: a list of tokens.

It leaves out layout, quotes, annotations, `async`, `await` and the wording of messages, and writes mirrored
comparisons and products one way. A token's first or last character gives its kind:

    name   self.attribute   .attribute   keyword=   'text   #number-or-True   ~operator   <structure   >
"""

import ast
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

MESSAGE = "<message"
STRUCTURE = "<>~"  # what the tokens start with that are no words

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
IGNORED_FIELDS = frozenset(("ctx", "type_comment", "kind", "is_async", "annotation", "returns", "type_params", "str"))

Tokens = list[str]


def tokens_of(*nodes: ast.AST | None) -> Tokens:
    out: Tokens = []
    _write_all(nodes, out)
    return out


def is_word(token: str) -> bool:
    """A name or a literal, as opposed to structure."""
    return token[0] not in STRUCTURE


def is_name(token: str) -> bool:
    """An identifier in any role."""
    return token[0] not in "<>~'#"


def is_variable(token: str) -> bool:
    return token.isidentifier()


def bare(token: str) -> str:
    """The identifier or text, without its role."""
    return token[1:] if token.startswith(("'", "#")) else token.rpartition(".")[2].removesuffix("=")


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
            return True
        case ast.BinOp(op=ast.Add() | ast.Mod()):
            return is_text(node.left) or is_text(node.right)
        case ast.Call(func=ast.Attribute(attr="format" | "join", value=template)):
            return is_text(template)
    return False


def raise_tokens(node: ast.Raise) -> Tokens:
    out: Tokens = []
    if isinstance(node.exc, ast.Call):
        _write(node.exc.func, out)
        _write_all([argument for argument in node.exc.args if not is_text(argument)], out)
        _write_all([keyword for keyword in node.exc.keywords if not is_text(keyword.value)], out)
    else:
        _write_all([node.exc], out)
    return out + (["<from", *tokens_of(node.cause)] if node.cause else [])


def _write(node: ast.AST, out: Tokens) -> None:
    _WRITERS.get(type(node), _generic)(node, out)


def _write_all(nodes: Iterable[ast.AST | None], out: Tokens) -> None:
    for node in nodes:
        if node is not None:
            _WRITERS.get(type(node), _generic)(node, out)


def _generic(node: ast.AST, out: Tokens) -> None:
    if not node._fields:
        out.append(f"~{type(node).__name__}")
        return
    out.append(f"<{type(node).__name__}")
    for field in node._fields:
        if field not in IGNORED_FIELDS:
            value = getattr(node, field, None)
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, ast.AST):
                    _write(item, out)
                elif isinstance(item, str):
                    out.append(item)
                elif item is None:
                    out.append("<none")
                elif item != -1:
                    out.append(f"#{item}")
    out.append(">")


def _attribute(node: ast.Attribute, out: Tokens) -> None:
    owner = node.value
    if type(owner) is ast.Name:
        if owner.id == "self":
            out.append(f"self.{node.attr}")
            return
        if owner.id == "asyncio" and (twin := SYNC_TWINS.get(f"asyncio.{node.attr}")):
            out += (twin.partition(".")[0], f".{node.attr}")
            return
    _write(owner, out)
    out.append(f".{_CONTEXTLIB_TWINS.get(node.attr, node.attr)}")


def _constant(node: ast.Constant, out: Tokens) -> None:
    value = node.value
    out.append(f"'{value}" if type(value) is str else f"#{_literal(value)}")


def _literal(value: object) -> str:
    return hex(value) if isinstance(value, int) and value.bit_length() > 64 else repr(value)  # repr has a digit limit


def _call(node: ast.Call, out: Tokens) -> None:
    if len(node.args) == 2 and dotted(node.func) in ("cast", "typing.cast"):
        _write(node.args[1], out)
        return
    out.append("<Call")
    _write(node.func, out)
    out.append("<arguments")
    if is_log_call(node):
        out.append(MESSAGE)
        _write_all(_beside_message(node.args), out)
    else:
        _write_all(node.args, out)
    _write_all(sorted(node.keywords, key=lambda keyword: keyword.arg or "~"), out)
    out.append(">")


def _beside_message(arguments: Sequence[ast.expr]) -> Iterable[ast.expr]:
    """What follows the text fills its `%s`, so it is wording too, unless it names a warning's category."""
    in_message = False
    for argument in arguments:
        in_message |= is_text(argument)
        if isinstance(argument, ast.Call) and argument.args and all(map(is_text, argument.args)):
            yield argument.func
        elif not in_message or dotted(argument).endswith("Warning"):
            yield argument


def _keyword(node: ast.keyword, out: Tokens) -> None:
    out.append(f"{node.arg}=" if node.arg else "<unpack")
    _write(node.value, out)


def _compare(node: ast.Compare, out: Tokens, negated: bool = False) -> None:
    if len(node.ops) > 1:
        _generic(node, out)
        return
    operator = _NEGATED[type(node.ops[0])] if negated else type(node.ops[0])
    sides = [tokens_of(node.left), tokens_of(node.comparators[0])]
    if operator in _MIRRORED:
        operator = _MIRRORED[operator]
        sides.reverse()
    elif operator in (ast.Eq, ast.NotEq, ast.Is, ast.IsNot):
        sides.sort(key=lambda side: (side[0][0] in "'#" or side[-1].isupper(), side))
    out += ("<Compare", *sides[0], f"~{operator.__name__}", *sides[1], ">")


def _binary(node: ast.BinOp, out: Tokens) -> None:
    sides = [tokens_of(node.left), tokens_of(node.right)] if isinstance(node.op, ast.Mult) else None
    if sides:
        out += ("<BinOp", *min(sides), "~Mult", *max(sides), ">")
    else:
        _generic(node, out)


def _unary(node: ast.UnaryOp, out: Tokens) -> None:
    match node:
        case ast.UnaryOp(op=ast.Not(), operand=ast.Compare(ops=[operator]) as inner) if type(operator) in _NEGATED:
            _compare(inner, out, negated=True)
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            out.append(f"#-{_literal(number)}")
        case _:
            _generic(node, out)


def _joined_string(node: ast.JoinedStr, out: Tokens) -> None:
    parts: Tokens = []
    previous_was_text = False
    for part in node.values:
        if not isinstance(part, ast.Constant):
            _write(part, parts)
        elif previous_was_text:
            parts[-1] += str(part.value)
        elif part.value:
            parts.append(f"'{part.value!s}")
        else:
            continue
        previous_was_text = isinstance(part, ast.Constant)
    out += (parts or ["'"]) if len(parts) < 2 else ["<JoinedStr", *parts, ">"]


_WRITERS: dict[type[ast.AST], Callable[[Any, Tokens], None]] = {
    ast.Name: lambda node, out: out.append(_CONTEXTLIB_TWINS.get(node.id, node.id)),
    ast.arg: lambda node, out: out.append(node.arg),
    ast.Await: lambda node, out: _write(node.value, out),
    ast.Attribute: _attribute,
    ast.Constant: _constant,
    ast.Call: _call,
    ast.keyword: _keyword,
    ast.Compare: _compare,
    ast.BinOp: _binary,
    ast.UnaryOp: _unary,
    ast.JoinedStr: _joined_string,
}
