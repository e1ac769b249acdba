"""Edits to text by position."""

import ast
import re
import warnings
from collections.abc import Iterable
from typing import NamedTuple

from consistency.outline.lexer import reindent
from consistency.outline.module import Module
from consistency.outline.source import Span
from consistency.outline.statements import Statement


class DeclineError(Exception):
    """A port that cannot be made safely. The message says why, as a clause."""


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def spliced(text: str, span: Span, splices: Iterable[Splice]) -> str:
    """The span of `text` with the splices in it applied. One that lies inside another is dropped."""
    position, end = span
    pieces = []
    inside = (splice for splice in splices if position <= splice.start and splice.end <= end)
    for splice in sorted(inside, key=lambda s: (s.start, s.start != s.end, -s.end)):
        if splice.start >= position:
            pieces += [text[position : splice.start], splice.text]
            position = splice.end
        elif splice.end > position:
            raise DeclineError("two of its edits overlap in the sibling's text")
    return "".join([*pieces, text[position:end]])


def parsed(program: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(program)
    except (SyntaxError, ValueError):
        return None


def start_below_heading(first: Statement) -> int:
    """A comment that touches a block's first statement is its own, unless it must lead the file."""
    top = first.line
    while top > first.lead_line and re.match(r"\s*#(?!!|.*coding[:=])", first.source.lines[top - 2]):
        top -= 1
    return first.source.line_start(top)


def indent_unit(module: Module) -> str:
    """One level of indentation, as the file writes it."""
    for statement in module.top.statement.children:
        if statement.block and not statement.children[0].shares_line:
            return module.source.indent(statement.children[0].line)
    return "    "


def restyled(text: str, old_indent: str, old_unit: str, new_unit: str) -> str:
    """Takes `old_indent` off every line after the first, and writes what indentation is left in the new unit."""
    text = reindent(text, old_indent, "", first_line=False)
    if old_unit == new_unit or "\n" not in text:
        return text
    marker, depth = "\0", 0
    while (marked := reindent(text, marker * depth + old_unit, marker * (depth + 1), first_line=False)) != text:
        text, depth = marked, depth + 1
    return text.replace(marker, new_unit)
