"""Writes the source's code as the sibling would: in its names, with or without `await`, in its indentation."""

import ast
import posixpath
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import lru_cache

from consistency.match.pairing import Pairing
from consistency.outline.lexer import comments
from consistency.outline.module import Module, Scope
from consistency.outline.source import Span
from consistency.outline.statements import Statement, inner_variables
from consistency.outline.token_types import Token
from consistency.outline.tokens import SYNC_TWINS, dotted, is_log_call
from consistency.port.awaiting import Awaiting
from consistency.port.concurrency import Concurrency
from consistency.port.reads import token_of
from consistency.port.strings import translated
from consistency.port.text import DeclineError, Splice, indent_unit, restyled, spliced

_ASYNC_TWINS = {sync: name for name, sync in SYNC_TWINS.items()}


class Dialect:
    """For code of `module` that stands in a function which is async, or not, on each side."""

    def __init__(
        self,
        pairing: Pairing,
        awaiting: Awaiting,
        module: Module,
        renames: Mapping[str, Token],
        is_async: tuple[bool, bool],
    ) -> None:
        self.module = module
        self.renames = renames
        self._pairing = pairing
        self._concurrency = Concurrency(pairing, awaiting, module.source, is_async[0])
        self._stems = [posixpath.splitext(posixpath.basename(m.path))[0] for m in (module, pairing.target.module)]
        self._source = module.source
        self._source_is_async, self.is_async = is_async
        # An inner function stays as it is written, unless the port goes from async code to sync code.
        self._inside_definition = False if self._source_is_async and not self.is_async else None
        self._units = indent_unit(module), indent_unit(pairing.target.module)

    def write(self, span: Span, roots: Iterable[ast.AST], extra: Iterable[Splice] = ()) -> str:
        """The text of `span`, which `roots` cover, with no indentation."""
        source = self._source
        splices = [*extra]
        line = source.line_of(span[0])
        scope = self.module.scope_at(line)
        is_nested = any(statement.line <= line <= statement.last_line for statement in _inner_definitions(scope))
        in_signature = scope.is_function and span[1] <= scope.statement.span[1]
        for root in roots:
            can_await = self._inside_definition if is_nested or isinstance(root, ast.ClassDef) else self.is_async
            splices += self._splices(root, None, span, None if in_signature else can_await, in_message=False)
        for offset, comment in comments(source.text[slice(*span)]):
            splices.append(Splice(span[0] + offset, span[0] + offset + len(comment), self.prose(comment)))
        return restyled(spliced(source.text, span, splices), source.indent(source.line_of(span[0])), *self._units)

    def twin(self, node: ast.AST) -> str | None:
        """`asyncio.sleep` for `time.sleep`, or the reverse, if the sibling needs the other one."""
        target = self._pairing.target.module
        if self.is_async and not self._source_is_async and dotted(node) == "time.sleep":  # it would block the loop
            if "asyncio" not in target.top.imports and not {"anyio", "trio"}.isdisjoint(target.top.imports):
                raise DeclineError("`time.sleep` would block the sibling's event loop")
            return "asyncio.sleep"
        if "asyncio" in target.top.imports and (self.is_async or "asyncio" not in self.module.top.imports):
            return _ASYNC_TWINS.get(dotted(node)) if not self._source_is_async else None
        return None if self.is_async else SYNC_TWINS.get(dotted(node))

    def prose(self, text: str) -> str:
        """In a comment, only names that cannot be ordinary words change."""
        return _reworded(text, self._words())

    def _splices(
        self, node: ast.AST, parent: ast.AST | None, span: Span, can_await: bool | None, in_message: bool
    ) -> Iterator[Splice]:
        if isinstance(node, ast.stmt | ast.expr):
            start, end = self._source.span(node)
            if start >= span[1] or end <= span[0]:
                return
        if isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str)):
            yield Splice(start, end, self._string(node, can_await, in_message))
            return
        if isinstance(node, ast.Attribute) and (twin := self.twin(node)):
            yield Splice(start, end, twin)
            return
        yield from self._renamed(node)
        if isinstance(node, ast.Lambda | ast.FunctionDef | ast.AsyncFunctionDef) and parent:
            can_await = self._inside_definition
        yield from self._concurrency.splices(node, parent, can_await)
        if isinstance(node, ast.GeneratorExp) and not self._source_is_async:
            can_await = None  # an `await` would make it an async generator, which its consumer cannot read
        in_message = (in_message and not isinstance(node, ast.Subscript | ast.Compare)) or _holds_message(node)
        for child in ast.iter_child_nodes(node):
            is_message = in_message or (isinstance(node, ast.Assert) and child is node.msg)
            yield from self._splices(child, node, span, can_await, is_message)

    def _renamed(self, node: ast.AST) -> Iterator[Splice]:
        if isinstance(node, ast.Lambda) or hasattr(node, "generators"):
            inside = list(ast.walk(node))
            own = {self.renames.get(name, name) for name in inner_variables(inside)}
            free = {n.id for n in inside if isinstance(n, ast.Name)} - inner_variables(inside)
            if captured := sorted(own & {self.renames.get(name, name) for name in free}):
                raise DeclineError(f"`{captured[0]}` means something else in the sibling's function")
        token = token_of(node)
        if token is None or (theirs := self.renames.get(token, token)) == token:
            return
        start, end = self._source.span(node)  # type: ignore[arg-type]
        if isinstance(node, ast.ExceptHandler) and node.type:
            start = self._source.text.index(f" {token}", self._source.span(node.type)[1] + len(" as")) + 1
        if theirs.is_own_attribute != token.is_own_attribute:
            yield Splice(start, end, theirs)
        elif isinstance(node, ast.Attribute | ast.pattern):
            yield Splice(end - len(token.name), end, theirs.name)
        else:
            yield Splice(start, start + len(token.name), theirs.name)

    def _string(self, node: ast.JoinedStr | ast.Constant, can_await: bool | None, in_message: bool) -> str:
        """Text that is not a message is data. Only the source's own class and file name change there, in labels."""
        text, ours = self._source.segment(node), self._pairing.diff.new
        for parent in ast.walk(node):
            for inner in ast.iter_child_nodes(parent):
                if self._concurrency.changes(inner, parent, can_await):
                    raise DeclineError("an f-string in it would need `await` added or dropped")
        if in_message and (isinstance(node, ast.JoinedStr) or " " in text):
            words = self._words(also=[parameter.name for parameter in ours.parameters])
        elif ours.owner and (ours.owner.name in text or "/" in text):
            words = {word: other for word, other in self._words().items() if word in (ours.owner.name, self._stems[0])}
        else:
            words = {}
        return translated(text, node, self.renames, lambda prose: _reworded(prose, words))

    def _words(self, also: Container[str] = ()) -> dict[str, str]:
        pairs = ((a, b) for a, b in self.renames.items() if isinstance(a, Token))
        words = {a.name: b.name for a, b in pairs if not a.name.islower() or "_" in a or a in also}
        return words | ({self._stems[0]: self._stems[1]} if "_" in self._stems[0].strip("_") else {})


def _holds_message(node: ast.AST) -> bool:
    return isinstance(node, ast.Raise) or is_log_call(node)


def _reworded(text: str, words: Mapping[str, str]) -> str:
    return re.sub(r"(?<![\\\w])\w+", lambda word: words.get(word[0], word[0]), text)


@lru_cache(maxsize=4)
def _inner_definitions(scope: Scope) -> list[Statement]:
    return [statement for statement in scope.statements if statement.kind in ("def", "class")]
