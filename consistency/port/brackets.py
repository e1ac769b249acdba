"""Whether an expression keeps its meaning in a new place without brackets. Python's own parser decides."""

import ast

from consistency.outline.source import Span
from consistency.outline.statements import Statement
from consistency.port.text import parsed

_FRAMES = {
    "elif": ("if 0: pass\n", "\n pass"),
    "except": ("try: pass\n", "\n pass"),
    "match": ("", "\n case _: pass"),
    "case": ("match 0:\n ", "\n  pass"),
    "decorator": ("@", "\ndef f(): pass"),
}


def surroundings(statement: Statement, span: Span) -> tuple[str, str]:
    """The text before and after the span that makes the statement's header a program of its own."""
    start, end = statement.span
    opening, closing = _FRAMES.get(statement.kind, ("", "\n pass" if statement.block else ""))
    text = statement.source.text
    return opening + text[start : span[0]], text[span[1] : end] + closing


def needs_brackets(before: str, text: str, after: str) -> bool:
    if text.isidentifier():
        return False
    bare, bracketed = (_shape(f"{before}{form}{after}") for form in (text, f"({text})"))
    if bare is None and bracketed is None:  # syntax that is newer than this interpreter
        return _shape(f"({text})") is not None or _shape(f"_({text})") is None
    return bracketed is not None and bare != bracketed


def _shape(program: str) -> str | None:
    if (tree := parsed(program)) is None:
        return None
    for node in reversed(list(ast.walk(tree))):  # `a and (b and c)` is `a and b and c`
        if isinstance(node, ast.BoolOp):
            chains = (v.values if isinstance(v, ast.BoolOp) and v.op == node.op else [v] for v in node.values)
            node.values = [value for chain in chains for value in chain]
    return ast.dump(tree)
