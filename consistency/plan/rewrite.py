"""Edits a sibling's statement, parameter or decorator in place: only the part that changed."""

import ast
import re
from collections.abc import Sequence

from consistency.compare.case import Case
from consistency.compare.diff import Action
from consistency.compare.parts import Item, Outcome, Relist, Rename, Replace, Unwrap, items_of
from consistency.outline.lexer import reindent
from consistency.outline.source import Source, Span
from consistency.outline.statements import Parameter, Statement
from consistency.plan.dialect import Dialect
from consistency.plan.lists import listing_of, parameter_listing
from consistency.plan.needs import Needs, everything_in
from consistency.plan.text import DeclineError, Splice

_LOOSE = (ast.BoolOp, ast.IfExp, ast.Compare, ast.BinOp, ast.UnaryOp, ast.Lambda, ast.NamedExpr, ast.Await, ast.Yield)


class Rewriter:
    def __init__(self, case: Case, needs: Needs) -> None:
        self.case = case
        self.needs = needs
        self.draft = needs.draft
        self.ours = case.edit.holder.module.source
        self.source = needs.draft.source
        self.variables: set[str] = set()  # that the new text reads

    def change_statement(self) -> None:
        case, theirs = self.case, self.case.theirs
        assert theirs
        old, new = case.edit.olds[0], case.edit.news[0]
        by_parts = case.parts and Outcome.DIFFERS not in case.parts and _keywords(old) == _keywords(new)
        keeps_async = by_parts and case.target.is_async and not case.edit.diff.new.is_async and _is_async(theirs)
        if (self._same_text(old, theirs) and not keeps_async) or (case.still_stands and not by_parts):
            self.variables |= self.needs.bring(everything_in(new))
            self._replace(theirs.span, self.needs.dialect.write(new.span, [new.node]))
        elif by_parts or (case.parts and Outcome.DIFFERS not in case.parts):
            self._change_keywords(old, new, theirs)
            for part in case.parts:
                self._apply(part)
        else:
            raise DeclineError("the sibling's statement differs in the very part that changed")

    def change_parameters(self) -> None:
        case = self.case
        listing = self.draft.listing(parameter_listing(case.target))
        items = list(listing.items)
        new = case.edit.news[0] if case.edit.news else None
        if isinstance(new, Parameter) and case.action is Action.ADD:
            self._add_parameter(new, items)
        elif isinstance(case.theirs, Parameter) and isinstance(new, Parameter):
            self._change_parameter(new, case.theirs)
        elif case.theirs and case.theirs.span in items:
            items.remove(case.theirs.span)
            texts = [self._text(item) for item in items] + ["**"]
            items = [i for n, i in enumerate(items) if not (texts[n] == "*" and texts[n + 1].startswith("**"))]
        self.draft.relist(listing._replace(items=tuple(items)))

    def change_decorators(self) -> None:
        case, source = self.case, self.source
        if case.action is Action.CHANGE:
            self.change_statement()
        elif case.action is Action.REMOVE and case.theirs:
            self.draft.splice(source.line_start(case.theirs.line), source.line_start(case.theirs.last_line + 1), "")
        else:
            new, ours = case.edit.news[0], case.edit.diff.new.decorators
            following = (case.pairing.counterpart(other) for other in ours[ours.index(new) + 1 :])
            line = next((twin.line for twin in following if twin), case.target.line)
            self.needs.bring([new.node])
            text = f"@{self.needs.dialect.write(new.span, [new.node])}\n"
            self.draft.splice(source.line_start(line), source.line_start(line), reindent(text, "", source.indent(line)))

    def _same_text(self, old: Statement, theirs: Statement) -> bool:
        """Then the source's new text is the best port: its layout is what the project's formatter wants."""
        if not self.case.still_stands or self.case.edit.diff.alignment.renames:
            return False
        diff = self.case.edit.diff
        flavours = diff.old.is_async, self.case.target.is_async
        dialect = Dialect(self.case.pairing, self.needs.awaiting, diff.old.module, self.case.pairing.renames, flavours)
        their_text = reindent(theirs.text, self.source.indent(theirs.line), "", first_line=False)
        return dialect.write(old.span, [old.node]) == their_text

    def _change_keywords(self, old: Statement, new: Statement, theirs: Statement) -> None:
        start = theirs.span[0]
        if old.kind != new.kind and theirs.kind == old.kind:
            self.draft.splice(start, start + len(old.kind), new.kind)
        if isinstance(theirs.node, ast.ExceptHandler) and theirs.node.type and _keywords(old) != _keywords(new):
            colon = self.source.text.index(":", self.source.span(theirs.node.type)[1])
            named = re.search(r"\s+as\s+\w+\s*$", self.source.text[start:colon])
            name = getattr(new.node, "name", None)
            self.draft.splice(start + named.start() if named else colon, colon, f" as {name}" if name else "")

    def _apply(self, part: object) -> None:
        match part:
            case Replace(theirs, new, kept):
                self._replace_part(theirs, new, kept)
            case Unwrap(theirs, inner):
                outer, (start, end) = _span(theirs, self.source), _span(inner, self.source)
                brackets = _is_bracketed((start, end), self.source) and isinstance(inner, _LOOSE)
                self.draft.splice(outer[0], start, "(" * brackets)
                self.draft.splice(end, outer[1], ")" * brackets)
            case Rename(ast.Attribute() as theirs, name):
                end = self.source.span(theirs)[1]
                self.draft.splice(end - len(theirs.attr), end, name)
                if isinstance(theirs.value, ast.Name):
                    self.needs.bring([ast.Attribute(theirs.value, name, theirs.ctx)] * (theirs.value.id == "self"))
            case Rename(ast.keyword(arg=str(old_name)) as theirs, name):
                start = self.source.span(theirs)[0]
                self.draft.splice(start, start + len(old_name), name)
            case Relist(theirs, before, items):
                listing = listing_of(theirs, self.source)
                if (
                    isinstance(theirs, ast.Tuple)
                    and min(len(before), len(items)) < 2
                    or not items
                    and not isinstance(theirs, ast.Call | ast.List | ast.Dict)
                ):
                    raise DeclineError("the sibling's version of the statement has a different form")
                spans = dict(zip(before, listing.spans, strict=True))
                self.draft.relist(listing._replace(items=tuple(spans.get(i) or self._item(i) for i in items)))

    def _replace_part(self, theirs: ast.AST, new: ast.AST, kept: ast.AST | None) -> None:
        span, new_span = _span(theirs, self.source), _span(new, self.ours)
        hole = [Splice(*_span(kept, self.ours), "\1")] if kept else []
        self._bring(_outside(new, kept))
        text = self.needs.dialect.write(new_span, [self.case.edit.news[0].node], hole)
        if (_is_bracketed(new_span, self.ours) and isinstance(new, _LOOSE)) or ("\n" in text and _is_open(text)):
            text = text if _is_bracketed(span, self.source) else f"({text})"
        if kept is None:
            self._replace(span, text)
            return
        chains = isinstance(theirs, ast.BoolOp) and isinstance(new, ast.BoolOp) and type(theirs.op) is type(new.op)
        brackets = isinstance(theirs, _LOOSE) and type(theirs) is not type(kept) and not chains
        before, _, after = text.partition("\1")
        self._replace((span[0], span[0]), before + "(" * brackets)
        self._replace((span[1], span[1]), ")" * brackets + after)

    def _item(self, item: Item) -> str:
        header = self.case.edit.news[0]
        holder = next(node for node in (header.node, *header.nodes) if item in items_of(node))
        span = listing_of(holder, self.ours).spans[items_of(holder).index(item)]
        self._bring(item)
        return self.needs.dialect.write(span, [header.node])

    def _bring(self, roots: Sequence[ast.AST]) -> None:
        self.variables |= self.needs.bring(roots)

    def _replace(self, span: Span, text: str) -> None:
        indent = self.source.indent(self.source.line_of(span[0]))
        self.draft.splice(*span, reindent(text, "", indent, first_line=False))

    def _text(self, item: Span | str) -> str:
        return item if isinstance(item, str) else self.source.text[slice(*item)]

    def _add_parameter(self, new: Parameter, items: list[Span | str]) -> None:
        """Never before a positional parameter that it does not precede in the source: callers would break."""
        case, function = self.case, self.case.edit.diff.new
        texts = [self._text(item) for item in items]
        end = len(texts) - (bool(texts) and texts[-1].startswith("**"))
        star = next((i for i, text in enumerate(texts[:end]) if text.startswith("*")), None)
        if new.stars and any(text.startswith(new.stars) and text.strip("*") for text in texts[star or end :]):
            raise DeclineError(f"the sibling has a `{new.stars}` parameter already")
        self.needs.bring(new.parts)
        text = self.needs.dialect.write(new.span, new.parts)
        keyword_only = new.is_keyword_only
        if new.stars == "**":
            low = high = len(items)
        elif keyword_only:
            if star is None:
                items.insert(end, "*")
                star, end = end, end + 1
            low, high = star + 1, end
        else:
            low, high = 0, end if star is None else star
        names = [re.split(r"[^\w]", self._text(item).lstrip("*"))[0] for item in items]
        index = function.parameters.index(new)
        following = [
            p for p in function.parameters[index + 1 :] if p in case.edit.diff.alignment.backward and not p.stars
        ]
        following = [p for p in following if keyword_only or not p.is_keyword_only]
        earlier = [case.pairing.translate(p.name) for p in reversed(function.parameters[:index])]
        position = next((names.index(name) + 1 for name in earlier if name in names), low) if following else high
        items.insert(min(max(position, low), high), text)

    def _change_parameter(self, new: Parameter, theirs: Parameter) -> None:
        old = self.case.edit.olds[0]
        assert isinstance(old, Parameter)
        if old.name != new.name:
            start = self.source.span(theirs.node)[0]
            self.draft.splice(start, start + len(theirs.name), new.name)
        if old.tokens[2:] != new.tokens[2:]:
            self.needs.bring(new.parts[1:])
            span = self.ours.span(new.node)[1], new.span[1]
            default = self.needs.dialect.write(span, new.parts[1:]).lstrip(" =")
            equals = " = " if theirs.node.annotation else "="
            self._replace((self.source.span(theirs.node)[1], theirs.span[1]), equals + default if new.default else "")


def _is_async(statement: Statement) -> bool:
    return any(
        isinstance(node, ast.Await | ast.AsyncWith | ast.AsyncFor) for node in (statement.node, *statement.nodes)
    )


def _keywords(statement: Statement) -> tuple[str, str | None]:
    return statement.kind, getattr(statement.node, "name", None)


def _span(node: ast.AST, source: Source) -> Span:
    if isinstance(node, ast.withitem):
        return source.span(node.context_expr)[0], source.span(node.optional_vars or node.context_expr)[1]
    if not hasattr(node, "lineno"):
        raise DeclineError("the sibling's version of the statement has a different form")
    return source.span(node)  # type: ignore[arg-type]


def _is_bracketed(span: Span, source: Source) -> bool:
    before = source.text[source.line_start(max(source.line_of(span[0]) - 1, 1)) : span[0]]
    return before.rstrip().endswith("(") and source.text[span[1] : span[1] + 200].lstrip().startswith(")")


def _is_open(text: str) -> bool:
    """Whether it breaks a line outside any bracket of its own."""
    try:
        ast.parse(text.replace("\1", "_").replace("await ", ""), mode="eval")
    except SyntaxError:
        return not re.match(r"\*|\w+=", text)
    return False


def _outside(node: ast.AST, hole: ast.AST | None) -> list[ast.AST]:
    if hole is None or all(inner is not hole for inner in ast.walk(node)):
        return [node]
    return [] if node is hole else [part for child in ast.iter_child_nodes(node) for part in _outside(child, hole)]
