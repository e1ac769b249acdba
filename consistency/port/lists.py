"""Adds and removes the items of an argument list, a collection or an `and` chain, in the layout it already has."""

import ast
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from consistency.match.parts import Item, items_of
from consistency.outline.lexer import bracketed, code_lexemes, reindent
from consistency.outline.module import Scope
from consistency.outline.source import Source, Span
from consistency.port.text import DeclineError, Splice

_REST_OF_LINE = re.compile(r"[ \t]*(,?)[ \t]*(?:#[^\n]*)?\n")


class Listing(NamedTuple):
    start: int  # just inside the opening bracket
    spans: tuple[Span, ...]  # the items that the file has
    items: tuple[Span | str, ...]  # the items that it shall have; text is new, and not indented
    separator: str = ","

    @property
    def key(self) -> tuple[int, Span | None]:
        """Two lists may start at one place, as in `a and b or c`."""
        return self.start, self.spans[-1] if self.spans else None


def listing_of(node: ast.AST, source: Source) -> Listing:
    start = source.span(node)[0]  # type: ignore[arg-type]
    if isinstance(node, ast.Call):
        start = next(mark.end() for mark in code_lexemes(source.text, source.span(node.func)[1]) if mark[0] == "(")
    elif isinstance(node, ast.With | ast.AsyncWith):
        start = source.span(node.items[0].context_expr)[0]
    elif not isinstance(node, ast.BoolOp) and not _is_bare_tuple(node, source):
        start += 1
    spans: list[Span] = []
    for item in items_of(node):
        after = spans[-1][1] if spans else start
        span = _bare_span(item, source)
        if span[0] < after:
            raise DeclineError("the sibling passes a generator without brackets of its own")
        first = bracketed(source.text, _bare_span(item[:1], source), after)
        last = bracketed(source.text, _bare_span(item[-1:], source), first[1]) if len(item) > 1 else first
        unpacks = isinstance(node, ast.Dict) and len(item) == 1
        spans.append((source.text.rindex("**", after, first[0]) if unpacks else first[0], last[1]))
    separator = (" and" if isinstance(node.op, ast.And) else " or") if isinstance(node, ast.BoolOp) else ","
    return Listing(start, tuple(spans), tuple(spans), separator)


def parameter_listing(function: Scope) -> Listing:
    """The bare `*` and `/` are items too."""
    source = function.module.source
    depth, start = 0, 0
    spans: list[Span] = []
    parameters = {parameter.span[0]: parameter.span for parameter in function.parameters}
    for mark in code_lexemes(source.text, source.line_start(function.line)):
        if spans and mark.start() < spans[-1][1]:
            continue
        if not start:
            depth += (mark[0] == "[") - (mark[0] == "]")
            start = mark.end() if mark[0] == "(" and not depth else 0
        elif mark[0] == ")":
            break
        elif mark[0] != ",":
            spans.append(parameters.get(mark.start(), mark.span()))
    return Listing(start, tuple(spans), tuple(spans))


def list_splices(listing: Listing, source: Source) -> Iterator[Splice]:
    if kept := {item for item in listing.items if not isinstance(item, str)}:
        yield from _removals(listing, kept, source)
        yield from _insertions(listing, source)
    else:
        yield _replace_all(listing, source)


def _removals(listing: Listing, kept: set[Span], source: Source) -> Iterator[Splice]:
    spans = listing.spans
    for stays, run in groupby(range(len(spans)), key=lambda index: spans[index] in kept):
        indexes = [] if stays else list(run)
        lines = [splice for index in indexes if (splice := _own_lines(listing, index, indexes[0], source))]
        if len(lines) == len(indexes):
            yield from lines
            continue
        first, last = indexes[0], indexes[-1]
        gap = (spans[first - 1][1], spans[first][0]) if first else (spans[last][1], spans[last + 1][0])
        if "#" in source.text[slice(*gap)]:
            raise DeclineError("a comment of the sibling's stands in the way")
        yield Splice(min(gap[0], spans[first][0]), max(gap[1], spans[last][1]), "")


def _own_lines(listing: Listing, index: int, first_removed: int, source: Source) -> Splice | None:
    """Removes the lines of an item that has them to itself, with one separator."""
    start, end = listing.spans[index]
    line_start = source.line_start(source.line_of(start))
    before, rest = source.text[line_start:start].strip(), _REST_OF_LINE.match(source.text, end)
    if rest is None:
        return None
    is_last_argument = listing.separator == "," and index == len(listing.spans) - 1
    ends_with_separator = not before and (rest[1] or is_last_argument)
    starts_with_separator = before == listing.separator.strip() and first_removed and not rest[1]
    return Splice(line_start, rest.end(), "") if ends_with_separator or starts_with_separator else None


def _insertions(listing: Listing, source: Source) -> Iterator[Splice]:
    previous: Span | None = None
    pending: list[str] = []
    for item in (*listing.items, None):
        if isinstance(item, str):
            pending.append(item)
            continue
        if pending and previous:
            yield from _insert_after(previous, pending, listing, source)
        elif pending and item:
            indent = source.indent(source.line_of(item[0]))
            gap = _gap(listing, item, source)
            yield Splice(item[0], item[0], "".join(_indented(new, indent) + gap for new in pending))
        previous, pending = item, []


def _insert_after(previous: Span, news: list[str], listing: Listing, source: Source) -> Iterator[Splice]:
    end = previous[1]
    indent = source.indent(source.line_of(previous[0]))
    gap = _gap(listing, previous, source)
    rest = _REST_OF_LINE.match(source.text, end)
    if "\n" in gap and rest and rest[1]:  # a comment at the end of that line stays with its item
        yield Splice(rest.end() - 1, rest.end() - 1, "".join(f"\n{indent}{_indented(new, indent)}," for new in news))
    else:
        yield Splice(end, end, "".join(gap + _indented(new, indent) for new in news))


def _gap(listing: Listing, beside: Span, source: Source) -> str:
    """What goes between two items: a line break, if the list has one item a line."""
    lines = [source.line_of(start) for start, _ in listing.spans]
    before = source.text[source.line_start(source.line_of(beside[0])) : beside[0]].strip()
    rest = _REST_OF_LINE.match(source.text, beside[1])
    one_a_line = len(set(lines)) == len(lines) and (len(lines) > 1 or bool(rest and rest[1]))
    if not (one_a_line and before in ("", listing.separator.strip())):
        return f"{listing.separator} "
    indent = source.indent(source.line_of(beside[0]))
    return f",\n{indent}" if listing.separator == "," else f"\n{indent}{listing.separator.strip()} "


def _replace_all(listing: Listing, source: Source) -> Splice:
    indent = source.indent(source.line_of(listing.spans[0][0] if listing.spans else listing.start))
    text = f"{listing.separator} ".join(_indented(item, indent) for item in listing.items if isinstance(item, str))
    if text and listing.spans:
        return Splice(listing.spans[0][0], listing.spans[-1][1], text)
    after = listing.spans[-1][1] if listing.spans else listing.start
    return Splice(listing.start, next(m.start() for m in code_lexemes(source.text, after) if m[0] != ","), text)


def _indented(text: str, indent: str) -> str:
    return reindent(text, "", indent, first_line=False)


def _is_bare_tuple(node: ast.AST, source: Source) -> bool:
    """`(a), (b)` starts and ends with a bracket too."""
    if not isinstance(node, ast.Tuple) or not node.elts:
        return False
    start, end = source.span(node)
    first = bracketed(source.text[:end], source.span(node.elts[0]), start)
    return first[0] == start


def _bare_span(item: Item, source: Source) -> Span:
    first, last = item[0], item[-1]
    if isinstance(first, ast.withitem):
        last = first.optional_vars or first.context_expr
        first = first.context_expr
    return source.span(first)[0], source.span(last)[1]  # type: ignore[arg-type]
