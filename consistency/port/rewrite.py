"""Edits a sibling's statement in place: only the part that changed."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress

from consistency.match.case import Case
from consistency.match.parts import Item, Outcome, Part, Relist, Rename, Replace, Unwrap, items_of
from consistency.outline.hops import direct_call
from consistency.outline.lexer import comments, reindent
from consistency.outline.source import Span
from consistency.outline.statements import Statement
from consistency.outline.token_types import Variable
from consistency.outline.tokens import dotted
from consistency.port.brackets import needs_brackets, surroundings
from consistency.port.comments import follow_comments
from consistency.port.lists import listing_of
from consistency.port.needs import Needs
from consistency.port.reads import everything_in
from consistency.port.text import DeclineError, Splice
from consistency.port.writer import Writer

_OTHER_FORM = "the sibling's version of the statement has a different form"
_HOLE = "\1"


class Rewriter:
    def __init__(self, case: Case, needs: Needs) -> None:
        assert case.theirs
        self.case = case
        self.needs = needs
        self.draft = needs.draft
        self.source = needs.draft.source
        self.old, self.new, self.theirs = case.edit.olds[0], case.edit.news[0], case.theirs
        self._variables: set[str] = set()

    def rewrite(self) -> set[str]:
        """Returns the variables that the new text reads."""
        case = self.case
        follow_comments(self.old, self.new, self.theirs, self.needs)
        has_parts = bool(case.parts) and Outcome.DIFFERS not in case.parts
        changes_operator = any(isinstance(p, Replace) and isinstance(p.new, ast.operator) for p in case.parts)
        if any(map(direct_call, (*self.old.nodes, *self.theirs.nodes))) and has_parts:
            return self._by_parts()
        by_parts = has_parts and _keywords(self.old) == _keywords(self.new) and not changes_operator
        keeps_async = by_parts and case.target.is_async and not case.edit.diff.new.is_async and _is_async(self.theirs)
        if (self._has_same_text() and not keeps_async) or (case.still_stands and not by_parts):
            self._replace_header()
        elif has_parts:
            self._by_parts()
        else:
            raise DeclineError("the sibling's statement differs in the very part that changed")
        return self._variables

    def _by_parts(self) -> set[str]:
        self._change_keywords()
        for part in self.case.parts:
            self._apply(part)
        return self._variables

    def _has_same_text(self) -> bool:
        """Then the source's new text is the best port: its layout is what the project's formatter wants."""
        case, diff = self.case, self.case.edit.diff
        if not case.still_stands or diff.alignment.renames:
            return False
        flavours = diff.old.is_async, case.target.is_async
        writer = Writer(case.pairing, self.needs.awaiting, diff.old.module, case.pairing.renames, flavours)
        their_text = reindent(self.theirs.text, self.source.indent(self.theirs.line), "", first_line=False)
        with suppress(DeclineError):
            return writer.write(self.old.span, [self.old.node]) == their_text
        return False

    def _replace_header(self) -> None:
        theirs = self.theirs
        self._bring(everything_in(self.new))
        own = _comments(theirs.text) - {self.needs.writer.prose(text) for text in _comments(self.old.text)}
        span, their_span = self.new.span, theirs.span
        if own or (theirs.block and theirs.children[0].shares_line):  # what follows the colon stays
            span, their_span = _without_last_comment(self.new), _without_last_comment(theirs)
        self._splice(their_span, self.needs.writer.write(span, [self.new.node]))

    def _change_keywords(self) -> None:
        old, new, theirs = self.old, self.new, self.theirs
        start = theirs.span[0]
        if old.kind != new.kind and theirs.kind == old.kind:
            self.draft.splice(start, start + len(old.kind), new.kind)
        if isinstance(theirs.node, ast.ExceptHandler) and theirs.node.type and _keywords(old) != _keywords(new):
            colon = self.source.text.index(":", self.source.span(theirs.node.type)[1])
            named = re.search(r"\s+as\s+\w+\s*$", self.source.text[start:colon])
            name = self.case.pairing.translate(Variable(getattr(new.node, "name", None) or ""))
            self.draft.splice(start + named.start() if named else colon, colon, f" as {name}" if name else "")

    def _apply(self, part: Part) -> None:
        match part:
            case Replace(theirs, new, kept):
                self._replace(theirs, new, kept)
            case Unwrap(theirs, inner):
                outer, (start, end) = _span(theirs, self.theirs), _span(inner, self.theirs)
                before, after = surroundings(self.theirs, outer)
                brackets = needs_brackets(before, self.source.text[start:end], after)
                self.draft.splice(outer[0], start, "(" * brackets)
                self.draft.splice(end, outer[1], ")" * brackets)
            case Rename(ast.Attribute() as theirs, name):
                end = self.source.span(theirs)[1]
                self.draft.splice(end - len(theirs.attr), end, name)
                if isinstance(theirs.value, ast.Name) and theirs.value.id == "self":
                    self.needs.bring([ast.Attribute(theirs.value, name, theirs.ctx)])
            case Rename(ast.keyword(arg=str(old_name)) as theirs, name):
                start = self.source.span(theirs)[0]
                self.draft.splice(start, start + len(old_name), name)
            case Relist():
                self._relist(part)

    def _replace(self, theirs: ast.AST, new: ast.AST, kept: ast.AST | None) -> None:
        """`kept` is where the new part holds the old one; the sibling's version of that stays."""
        mixes = isinstance(new, ast.BoolOp) and isinstance(theirs, ast.BoolOp) and new.op != theirs.op
        if kept and mixes and not isinstance(kept, ast.BoolOp):
            raise DeclineError("it is not clear how the new condition combines with the sibling's own")
        span = _span(theirs, self.theirs)
        self._bring(_outside(new, kept))
        hole = [Splice(*_span(kept, self.new), _HOLE)] if kept else []
        opening, _, closing = self.needs.writer.write(_span(new, self.new), [self.new.node], hole).partition(_HOLE)
        inner = self.source.text[slice(*span)] if kept else ""
        if kept and isinstance(theirs, ast.Await):  # the sibling's part brings its own
            opening = opening.removesuffix("await ")
        before, after = surroundings(self.theirs, span)
        if kept and needs_brackets(f"({opening}", inner, f"{closing})"):
            opening, closing = f"{opening}(", f"){closing}"
        if needs_brackets(before, opening + inner + closing, after):
            opening, closing = f"({opening}", f"{closing})"
        if kept:
            self._splice((span[0], span[0]), opening)
            self._splice((span[1], span[1]), closing)
        else:
            self._splice(span, opening + closing)

    def _relist(self, part: Relist) -> None:
        theirs, before, items = part
        if isinstance(theirs, ast.Tuple) and min(len(before), len(items)) < 2:
            raise DeclineError(_OTHER_FORM)
        if not items and not isinstance(theirs, ast.Call | ast.List | ast.Dict):
            raise DeclineError(_OTHER_FORM)
        if theirs not in (self.theirs.node, *self.theirs.nodes):
            theirs, before, items = self._in_hop(part)
        listing = listing_of(theirs, self.source)
        spans = dict(zip(before, listing.spans, strict=True))
        self.draft.relist(listing._replace(items=tuple(spans.get(item) or self._item(item) for item in items)))

    def _in_hop(self, part: Relist) -> Relist:
        """The same edit to the list that holds the arguments, which may start with the function to run."""
        function = getattr(part.theirs, "func", None)
        for call in (node for node in self.theirs.nodes if isinstance(node, ast.Call)):
            own = items_of(call)
            lead = own[: len(own) - len(part.before)]
            is_wrapped = function in getattr(call.func, "args", ())
            if own[len(lead) :] == part.before and (is_wrapped or lead[-1:] == [(function,)]):
                takes_keywords = not dotted(call.func).endswith(("run_in_executor", "run_sync"))
                if takes_keywords or not any(isinstance(item[0], ast.keyword) for item in part.items):
                    return Relist(call, own, lead + part.items)
                raise DeclineError(f"`{dotted(call.func)}` cannot pass a keyword on")
        raise DeclineError(_OTHER_FORM)

    def _item(self, item: Item) -> str:
        holder = next(node for node in (self.new.node, *self.new.nodes) if item in items_of(node))
        span = listing_of(holder, self.new.source).spans[items_of(holder).index(item)]
        self._bring(item)
        return self.needs.writer.write(span, [self.new.node])

    def _bring(self, roots: Sequence[ast.AST]) -> None:
        self._variables |= self.needs.bring(roots)

    def _splice(self, span: Span, text: str) -> None:
        indent = self.source.indent(self.source.line_of(span[0]))
        self.draft.splice(*span, reindent(text, "", indent, first_line=False))


def _is_async(statement: Statement) -> bool:
    nodes = (statement.node, *statement.nodes)
    return any(isinstance(node, ast.Await | ast.AsyncWith | ast.AsyncFor) for node in nodes)


def _keywords(statement: Statement) -> tuple[str, str | None]:
    return statement.kind, getattr(statement.node, "name", None)


def _comments(text: str) -> set[str]:
    return {comment for _, comment in comments(text)}


def _without_last_comment(statement: Statement) -> Span:
    text, (start, end) = statement.text, statement.span
    last = next((offset for offset, comment in comments(text) if offset + len(comment) == len(text)), None)
    return start, end if last is None else start + len(text[:last].rstrip())


def _span(node: ast.AST, statement: Statement) -> Span:
    """A generator that is a call's only argument borrows the call's brackets, which are left out."""
    source = statement.source
    if isinstance(node, ast.withitem):
        return source.span(node.context_expr)[0], source.span(node.optional_vars or node.context_expr)[1]
    if not isinstance(node, ast.expr | ast.keyword | ast.pattern | ast.arg):
        raise DeclineError(_OTHER_FORM)
    start, end = source.span(node)
    if isinstance(node, ast.GeneratorExp):
        calls = (call for call in statement.nodes if isinstance(call, ast.Call) and node in call.args)
        if any(source.span(call)[1] == end for call in calls):
            return start + 1, end - 1
    return start, end


def _outside(node: ast.AST, hole: ast.AST | None) -> list[ast.AST]:
    if hole is None or all(inner is not hole for inner in ast.walk(node)):
        return [node]
    return [] if node is hole else [part for child in ast.iter_child_nodes(node) for part in _outside(child, hole)]
