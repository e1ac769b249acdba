"""Writes the source's code as the sibling would: in its names, with or without `await`, in its indentation."""

import ast
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache

from consistency.match.pairing import Pairing
from consistency.outline.hops import direct_call
from consistency.outline.lexer import code_lexemes, comments
from consistency.outline.module import Module, Scope
from consistency.outline.source import Span
from consistency.outline.statements import Statement, inner_variables
from consistency.outline.token_types import Token, Variable
from consistency.outline.tokens import SYNC_TWINS, dotted, is_log_call
from consistency.port.awaiting import Awaiting
from consistency.port.concurrency import Concurrency
from consistency.port.reads import token_of
from consistency.port.strings import translated
from consistency.port.text import DeclineError, Splice, indent_unit, restyled, spliced
from consistency.port.values import full_name

Importer = Callable[[str, str], None]  # takes a module, empty for a plain `import`, and a name

_ASYNC_TWINS = {sync: name for name, sync in SYNC_TWINS.items()}
_PLAIN_BUILTINS = {"anext": "next", "aiter": "iter", "StopAsyncIteration": "StopIteration"}
_MANAGERS = ("contextlib.contextmanager", "contextlib.asynccontextmanager")
# A word that can only be code: it has an underscore or a capital inside, or is quoted, called or taken from.
_CODE_WORD = re.compile(r"(?<![\\\w])(?:\w*(?:_|[a-z\d][A-Z]|[A-Z]{2}[a-z])\w*|(?<=`)\w+|\w+(?=\(|\.\w|=\S))")


class Writer:
    """For code of `module` that stands in a function which is async, or not, on each side."""

    def __init__(
        self,
        pairing: Pairing,
        awaiting: Awaiting,
        module: Module,
        renames: Mapping[str, Token],
        is_async: tuple[bool, bool],
        importer: Importer = lambda module, name: None,
    ) -> None:
        self.module = module
        self.renames = renames
        self._pairing = pairing
        self._awaiting = awaiting
        self._import = importer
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

    def stands_for(self, node: ast.AST) -> list[ast.AST] | None:
        """What is left of the node's names if the sibling writes it otherwise; None if it does not."""
        if call := self._unhopped(node, self.is_async):
            return [call]
        return [] if self._twin(node) else None

    def prose(self, text: str) -> str:
        """Sentences stay as they are, but for the names in them that cannot be ordinary words."""
        return _CODE_WORD.sub(lambda word: self._words.get(word[0]) or self._own_version(word[0]), text)

    def _own_version(self, word: str) -> str:
        """Of a name that the source's file has, and the function only speaks of."""
        is_foreign = word in self.module.top.bound and word not in self._pairing.target.module.top.bound
        return (self._pairing.dialect.own_version(Variable(word)) if is_foreign else None) or word

    @cached_property
    def _words(self) -> dict[str, str]:
        words = {ours.name: theirs.name for ours, theirs in self.renames.items() if isinstance(ours, Token)}
        return words | ({self._stems[0]: self._stems[1]} if "_" in self._stems[0].strip("_") else {})

    def _twin(self, node: ast.AST) -> str | None:
        """The full name of what the sibling needs in its place, such as `asyncio.sleep` for `time.sleep`."""
        if not isinstance(node, ast.Name | ast.Attribute):
            return None
        name, imports = full_name(dotted(node), self.module), self._pairing.target.module.top.imports
        if name in _MANAGERS:
            return _MANAGERS[self.is_async]
        if self.is_async and not self._source_is_async and name == "time.sleep":  # it would block the loop
            if "asyncio" not in imports and not {"anyio", "trio"}.isdisjoint(imports):
                raise DeclineError("`time.sleep` would block the sibling's event loop")
            return "asyncio.sleep"
        if self._source_is_async and not self.is_async and name in _PLAIN_BUILTINS:
            return _PLAIN_BUILTINS[name]
        if name == "StopIteration" and self._pairing.target.name == "__anext__" and self._is_raised(node):
            return "StopAsyncIteration"
        if self._awaiting.with_asyncio and (self.is_async or "asyncio" not in self.module.top.imports):
            return _ASYNC_TWINS.get(name) if not self._source_is_async else None
        return None if self.is_async else SYNC_TWINS.get(name)

    def _is_raised(self, node: ast.AST) -> bool:
        return any(s.kind == "raise" and node in s.nodes for s in self._pairing.diff.new.statements)

    def _imported(self, twin: str, node: ast.AST) -> str:
        module, _, name = twin.rpartition(".")
        is_bare = isinstance(node, ast.Name) and twin in _MANAGERS
        if module:
            self._import(*((module, name) if is_bare else ("", module)))
        return name if is_bare else twin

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
        if twin := self._twin(node):
            yield Splice(start, end, self._imported(twin, node))
            return
        if call := self._unhopped(node, can_await):
            if span[0] <= start and end <= span[1]:
                yield Splice(start, end, self._direct(call, can_await))
            else:
                yield from (s for part in _parts(call) for s in self._splices(part, call, span, can_await, False))
            return
        yield from self._renamed(node)
        if isinstance(node, ast.Lambda | ast.FunctionDef | ast.AsyncFunctionDef) and parent:
            can_await = self._inside_definition
        if isinstance(node, ast.Call) and (hop := self._hop_for(node, parent, can_await)):
            yield from self._hopped(node, parent, hop)
        else:
            yield from self._concurrency.splices(node, parent, can_await)
        if isinstance(node, ast.GeneratorExp) and not self._source_is_async:
            can_await = None  # an `await` would make it an async generator, which its consumer cannot read
        in_message = (in_message and not isinstance(node, ast.Subscript | ast.Compare)) or _holds_message(node)
        for child in ast.iter_child_nodes(node):
            is_message = in_message or (isinstance(node, ast.Assert) and child is node.msg)
            yield from self._splices(child, node, span, can_await, is_message)

    def _unhopped(self, node: ast.AST, can_await: bool | None) -> ast.Call | None:
        """The call of a thread hop that the sibling makes directly."""
        call = direct_call(node) if can_await is not None else None
        return call if call and (not can_await or self._awaiting.is_async("call", call, False)) else None

    def _direct(self, call: ast.Call, can_await: bool | None) -> str:
        source = self._source

        def text(part: ast.expr | ast.keyword) -> str:
            return spliced(
                source.text, source.span(part), self._splices(part, call, source.span(part), can_await, False)
            )

        callee, *arguments = parts = _parts(call)
        listed = ", ".join(map(text, arguments))
        if len({part.lineno for part in parts}) > 2:
            gap = "\n" + source.indent(arguments[-1].lineno)
            listed = "".join(f"{gap}{text(part)}," for part in arguments) + "\n" + source.indent(call.lineno)
        return f"{'await ' * bool(can_await)}{text(callee)}({listed})"

    def _hop_for(self, call: ast.Call, parent: ast.AST | None, can_await: bool | None) -> ast.Call | None:
        may_block = isinstance(parent, ast.Await) if self._source_is_async else not isinstance(parent, ast.withitem)
        return self._awaiting.hop_for(call) if can_await and may_block and not direct_call(parent) else None

    def _hopped(self, call: ast.Call, parent: ast.AST | None, hop: ast.Call) -> Iterator[Splice]:
        """In the form of the sibling's `hop`."""
        source, theirs = self._source, self._pairing.target.module.source
        start, end = source.span(call)
        opening = next(mark.end() for mark in code_lexemes(source.text, source.span(call.func)[1]) if mark[0] == "(")
        is_wrapper = isinstance(hop.func, ast.Call)
        runner = theirs.segment(hop.func.func if isinstance(hop.func, ast.Call) else hop.func)
        executor = f"{theirs.segment(hop.args[0])}, " if runner.endswith("run_in_executor") else ""
        brackets = isinstance(parent, ast.Attribute | ast.Subscript) and call is parent.value
        lead = f"{'(' * brackets}{'await ' * (not isinstance(parent, ast.Await))}{runner}({executor}"
        if call.keywords and runner.endswith(("run_in_executor", "run_sync")):
            yield from (Splice(start, start, f"{lead}lambda: "), Splice(end, end, ")" + ")" * brackets))
            return
        comma = "," + " " * (source.text[opening] != "\n") if call.args or call.keywords else ""
        yield from (Splice(start, start, lead), Splice(opening - 1, opening, ")(" if is_wrapper else comma))
        yield Splice(end, end, ")" * brackets)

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
        text, owner = self._source.segment(node), self._pairing.diff.new.owner
        for parent in ast.walk(node):
            for inner in ast.iter_child_nodes(parent):
                hops = isinstance(inner, ast.Call) and self._hop_for(inner, parent, can_await)
                if hops or self._concurrency.changes(inner, parent, can_await):
                    raise DeclineError("an f-string in it would need `await` added or dropped")
        is_message = in_message and (isinstance(node, ast.JoinedStr) or " " in text)
        labels = {word: self._words.get(word, word) for word in (owner.name, self._stems[0])} if owner else {}

        def relabel(piece: str) -> str:
            return _CODE_WORD.sub(lambda word: labels.get(word[0], word[0]), piece)

        is_label = owner and (owner.name in text or "/" in text)
        return translated(text, node, self.renames, self.prose if is_message else relabel if is_label else str)


def _parts(call: ast.Call) -> list[ast.expr | ast.keyword]:
    return [call.func, *call.args, *call.keywords]


def _holds_message(node: ast.AST) -> bool:
    return isinstance(node, ast.Raise) or is_log_call(node)


@lru_cache(maxsize=4)
def _inner_definitions(scope: Scope) -> list[Statement]:
    return [statement for statement in scope.statements if statement.kind in ("def", "class")]
