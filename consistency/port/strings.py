"""Renames within string literals: the variables in an f-string's fields, and the words of a message."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping

from consistency.outline.lexer import LEXEME, code_lexemes
from consistency.outline.tokens import dotted
from consistency.port.text import DeclineError, Splice, parsed, spliced

Reword = Callable[[str], str]

_PLACEHOLDER = re.compile(r"(\{[^{}\s]*\}|%\(\w+\)|\$\{?\w+)")  # filled in by name later
_NAME = re.compile(r"(?:self\.|\.)?[^\W\d]\w*(?:=(?!=)(?!\s*$))?")


def translated(text: str, node: ast.AST, renames: Mapping[str, str], reword: Reword) -> str:
    """`text` is the node's source, which may be several literals in a row."""
    splices = []
    for literal in LEXEME.finditer(text):
        if literal.lastgroup == "string":
            start, end = literal.end("prefix"), literal.end()
            fields = list(_fields(text, start, end)) if "f" in literal["prefix"].lower() else []
            splices += [Splice(a, b, _renamed(text[a:b], renames)) for a, b, _ in fields]
            outer = [edge for a, b, is_outer in fields if is_outer for edge in (a, _closing(text, b))]
            for a, b in zip([start, *outer[1::2]], [*outer[::2], end], strict=True):
                pieces = _PLACEHOLDER.split(text[a:b])
                splices.append(Splice(a, b, "".join(p if i % 2 else reword(p) for i, p in enumerate(pieces))))
    result = spliced(text, (0, len(text)), splices)
    wanted = sorted(renames.get(name, name) for name in _variables(node))
    if wanted != sorted(_variables(node)):
        tree = parsed(f"({result})")
        if tree is None or sorted(_variables(tree)) != wanted:
            raise DeclineError("an f-string in it is too intricate to put into the sibling's names")
    return result


def _fields(text: str, position: int, end: int) -> Iterator[tuple[int, int, bool]]:
    """The span of each expression, and whether it is outside any format spec."""
    depth = 0
    while position < end:
        if not depth and text.startswith(("{{", "}}"), position):
            position += 2
        elif text.startswith("\\N{", position):
            position = text.find("}", position) + 1 or end
        elif text[position] == "{":
            stop = _expression_end(text, position + 1, end)
            yield position + 1, stop, not depth
            depth, position = depth + 1, stop
        else:
            depth -= bool(depth) and text[position] == "}"
            position += 1


def _expression_end(text: str, start: int, end: int) -> int:
    depth = 0
    for mark in code_lexemes(text, start, end):
        if not depth and mark[0] in ("}", ":", "!") and not text.startswith("!=", mark.start()):
            return mark.start()
        depth += (mark[0] in ("(", "[", "{")) - (mark[0] in (")", "]", "}"))
    return end


def _closing(text: str, position: int) -> int:
    """The brace that ends the field whose expression ends here."""
    depth = 0
    for index in range(position, len(text)):
        depth += (text[index] == "{") - (text[index] == "}")
        if depth < 0:
            return index
    return len(text)


def _renamed(expression: str, renames: Mapping[str, str]) -> str:
    strings = [found.span() for found in LEXEME.finditer(expression) if found.lastgroup == "string"]

    def rename(name: re.Match[str]) -> str:
        is_text = any(start <= name.start() < end for start, end in strings)
        return name[0] if is_text else renames.get(name[0], name[0])

    return _NAME.sub(rename, expression)


def _variables(node: ast.AST) -> Iterator[str]:
    for inner in ast.walk(node):
        if isinstance(inner, ast.Name) and inner.id != "self":
            yield inner.id
        elif isinstance(inner, ast.Attribute) and dotted(inner.value) == "self":
            yield dotted(inner)
