"""Adds or drops `await` and `async` in the source's text, as the sibling needs them."""

import ast
from collections.abc import Iterator

from consistency.match.pairing import Pairing
from consistency.outline.source import Source
from consistency.outline.token_types import Variable
from consistency.outline.tokens import dotted
from consistency.port.awaiting import Awaiting
from consistency.port.reads import token_of
from consistency.port.text import DeclineError, Splice
from consistency.port.values import Use


class Concurrency:
    """`can_await` is what holds in the sibling; None marks code that stays as it is, such as an inner function."""

    def __init__(self, pairing: Pairing, awaiting: Awaiting, source: Source, source_is_async: bool) -> None:
        self._pairing = pairing
        self._awaiting = awaiting
        self._source = source
        self._source_is_async = source_is_async

    def changes(self, node: ast.AST, parent: ast.AST, can_await: bool | None) -> bool:
        """For a node that has no dependable position."""
        if isinstance(node, ast.Await):
            return can_await is not None and not self._keeps_await(node, can_await)
        return isinstance(node, ast.Call) and self._gains_await(node, parent, can_await)

    def splices(self, node: ast.AST, parent: ast.AST | None, can_await: bool | None) -> Iterator[Splice]:
        source = self._source
        if isinstance(node, ast.Call) and self._gains_await(node, parent, can_await):
            start, end = source.span(node)
            is_taken_from = isinstance(parent, ast.Attribute | ast.Subscript) and node is parent.value
            brackets = is_taken_from or (isinstance(parent, ast.Call) and node is parent.func)
            yield from (Splice(start, start, "(" * brackets + "await "), Splice(end, end, ")" * brackets))
        if can_await is None:
            return
        match node:
            case ast.Await() if not self._keeps_await(node, can_await):
                yield from self._without_await(node, parent)
            case ast.With() | ast.AsyncWith():
                written = isinstance(node, ast.AsyncWith)
                answers = {can_await and self._is_async("with", item.context_expr, written) for item in node.items}
                if len(answers) > 1:
                    raise DeclineError("the sibling enters some of those contexts with `async with` and some without")
                yield from self._keyword(source.span(node)[0], written, answers.pop())
            case ast.For() | ast.AsyncFor():
                written = isinstance(node, ast.AsyncFor)
                wanted = can_await and self._is_async("for", node.iter, written)
                yield from self._keyword(source.span(node)[0], written, wanted)
            case ast.AsyncFunctionDef() | ast.FunctionDef():
                yield from self._keyword(source.span(node)[0], isinstance(node, ast.AsyncFunctionDef), can_await)
            case ast.comprehension():
                written = bool(node.is_async)
                wanted = can_await and self._is_async("for", node.iter, written)
                if wanted and not written and isinstance(parent, ast.GeneratorExp):
                    raise DeclineError(f"the sibling reads `{dotted(node.iter)}` with `async for`")
                start = source.text.rindex("async" if written else "for", 0, source.span(node.target)[0])
                yield from self._keyword(start, written, wanted)

    def _is_async(self, kind: Use, subject: ast.expr, written: bool) -> bool:
        return self._awaiting.is_async(kind, subject, written if self._source_is_async else None)

    def _keeps_await(self, node: ast.Await, can_await: bool) -> bool:
        return can_await and (not isinstance(node.value, ast.Call) or self._is_async("call", node.value, True))

    def _gains_await(self, call: ast.Call, parent: ast.AST | None, can_await: bool | None) -> bool:
        if isinstance(parent, ast.Await | ast.withitem | ast.AsyncFor):
            return False
        if self._awaiting.resolves_to_coroutine(call):
            ours = self._pairing.siblings.project.callee(call, self._pairing.diff.new)
            if ours and ours.is_async:  # the source passes the coroutine on
                return False
            if not can_await and isinstance(parent, ast.Return) and self._sibling_returns(call):
                return False
            if ours and not can_await:
                raise DeclineError(f"`{dotted(call.func)}` is async in the sibling, and cannot be awaited there")
            if ours:
                return True
        passed_on = self._source_is_async and not isinstance(parent, ast.Expr | ast.Assign | ast.Return | ast.If)
        if not can_await or passed_on:
            return False
        is_iterated = isinstance(parent, ast.For | ast.comprehension) and call is parent.iter
        return not (is_iterated and self._is_async("for", call, False)) and self._is_async("call", call, False)

    def _sibling_returns(self, call: ast.Call) -> bool:
        """Its function hands that coroutine to its caller already."""
        name = self._pairing.translate(token_of(call.func) or Variable(""))
        return any(s.kind == "return" and name in s.words for s in self._pairing.target.statements)

    def _without_await(self, node: ast.Await, parent: ast.AST | None) -> Iterator[Splice]:
        if self._awaiting.resolves_to_coroutine(node.value) and dotted(node.value) != "asyncio.sleep()":
            raise DeclineError(f"`{dotted(node.value)}` is async in the sibling, and cannot be awaited there")
        text, (start, end) = self._source.text, self._source.span(node)
        brackets = isinstance(parent, ast.Attribute | ast.Subscript) and text[start - 1] + text[end] == "()"
        rest = text[start + len("await") : end]
        yield Splice(start - brackets, end - len(rest.lstrip(" ")), "")
        yield Splice(end, end + brackets, "")

    def _keyword(self, start: int, written: bool, wanted: bool) -> Iterator[Splice]:
        if wanted and not written:
            yield Splice(start, start, "async ")
        elif written and not wanted:
            end = start + len("async")
            while self._source.text[end] in " \t":
                end += 1
            yield Splice(start, end, "")
