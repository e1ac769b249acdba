"""Writes the source's code as the sibling would: in its names, with or without `await`, in its indentation."""

import ast
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping

from consistency.compare.pairing import Pairing
from consistency.outline.lexer import comments
from consistency.outline.module import Module
from consistency.outline.source import Span
from consistency.outline.tokens import SYNC_TWINS, bare, dotted, is_log_call
from consistency.plan.awaiting import Awaiting
from consistency.plan.text import DeclineError, Splice, indent_unit, restyled, spliced

_ASYNC_TWINS = {sync: name for name, sync in SYNC_TWINS.items()}
_FIELD = re.compile(r"\{[^{}]*\}")
_NAME_IN_FIELD = re.compile(r"""'[^']*'|"[^"]*"|(?:\bself\.|\.)?[^\W\d]\w*""")


class Dialect:
    """For code of `module` that stands in a function which is async, or not, on each side."""

    def __init__(
        self,
        pairing: Pairing,
        awaiting: Awaiting,
        module: Module,
        renames: Mapping[str, str],
        is_async: tuple[bool, bool],
    ) -> None:
        self.module = module
        self.renames = renames
        self._pairing = pairing
        self._awaiting = awaiting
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
        nested = (s for s in self.module.scope_at(line).statements if s.kind in ("def", "class"))
        is_nested = any(statement.line <= line <= statement.last_line for statement in nested)
        for root in roots:
            can_await = self._inside_definition if is_nested or isinstance(root, ast.ClassDef) else self.is_async
            splices += self._splices(root, None, span, can_await, in_message=False)
        for offset, comment in comments(source.text[slice(*span)]):
            splices.append(Splice(span[0] + offset, span[0] + offset + len(comment), self.prose(comment)))
        return restyled(spliced(source.text, span, splices), source.indent(source.line_of(span[0])), *self._units)

    def twin(self, node: ast.AST) -> str | None:
        """`asyncio.sleep` for `time.sleep`, or the reverse, if the sibling needs the other one."""
        target = self._pairing.target.module
        if "asyncio" in target.top.imports and (self.is_async or "asyncio" not in self.module.top.imports):
            return _ASYNC_TWINS.get(dotted(node)) if not self._source_is_async else None
        return None if self.is_async else SYNC_TWINS.get(dotted(node))

    def prose(self, text: str, also: Iterable[str] = ()) -> str:
        """In a message or comment, names that cannot be ordinary words change too, as do those in `also`."""
        words = {bare(a): bare(b) for a, b in self.renames.items() if not bare(a).islower() or "_" in a or a in also}
        stems = [posixpath.splitext(posixpath.basename(m.path))[0] for m in (self.module, self._pairing.target.module)]
        if "_" in stems[0].strip("_"):
            words[stems[0]] = stems[1]
        return re.sub(r"(?<![\\\w])\w+", lambda word: words.get(word[0], word[0]), text)

    def _splices(
        self, node: ast.AST, parent: ast.AST | None, span: Span, can_await: bool | None, in_message: bool
    ) -> Iterator[Splice]:
        if isinstance(node, ast.stmt | ast.expr):
            start, end = self._source.span(node)
            if start >= span[1] or end <= span[0]:
                return
        if isinstance(node, ast.JoinedStr) or isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield Splice(start, end, self._string(node, in_message))
            return
        if isinstance(node, ast.Attribute) and (twin := self.twin(node)):
            yield Splice(start, end, twin)
            return
        yield from self._renamed(node)
        if isinstance(node, ast.Lambda | ast.FunctionDef | ast.AsyncFunctionDef) and parent:
            can_await = self._inside_definition
        if can_await is not None:
            yield from self._concurrency(node, parent, can_await)
        in_message |= isinstance(node, ast.Raise) or is_log_call(node)
        for child in ast.iter_child_nodes(node):
            is_message = in_message or (isinstance(node, ast.Assert) and child is node.msg)
            yield from self._splices(child, node, span, can_await, is_message)

    def _renamed(self, node: ast.AST) -> Iterator[Splice]:
        match node:
            case ast.Name(id=token) | ast.arg(arg=token):
                at_end = False
            case ast.keyword(arg=str(name)):
                token, at_end = f"{name}=", False
            case ast.Attribute():
                token, at_end = dotted(node) if dotted(node.value) == "self" else f".{node.attr}", True
            case ast.ExceptHandler(name=str(token), type=ast.expr() as kind) if token in self.renames:
                start = self._source.text.index(f" {token}", self._source.span(kind)[1] + len(" as")) + 1
                yield Splice(start, start + len(token), self.renames[token])
                return
            case _:
                return
        if (theirs := self.renames.get(token, token)) != token:
            start, end = self._source.span(node)
            span = (end - len(bare(token)), end) if at_end else (start, start + len(bare(token)))
            changes_role = theirs.startswith("self.") != token.startswith("self.")
            yield Splice(start, end, theirs) if changes_role else Splice(*span, bare(theirs))

    def _string(self, node: ast.JoinedStr | ast.Constant, in_message: bool) -> str:
        text = self._source.segment(node)
        if in_message:
            parameters = [parameter.name for parameter in self._pairing.diff.new.parameters]
            text = self.prose(text, also=parameters)
        elif (owner := self._pairing.diff.new.owner) and (owner.name in text or "/" in text):
            text = self.prose(text) if "_" in text or owner.name in text else text  # a label such as "worker/train"
        if isinstance(node, ast.Constant):
            return text
        if (
            self._source_is_async
            and not self.is_async
            and any(isinstance(inner, ast.Await) for inner in ast.walk(node))
        ):
            raise DeclineError("it awaits inside an f-string, and the sibling's function is not async")
        return _FIELD.sub(lambda field: _NAME_IN_FIELD.sub(lambda n: self.renames.get(n[0], n[0]), field[0]), text)

    def _concurrency(self, node: ast.AST, parent: ast.AST | None, can_await: bool) -> Iterator[Splice]:
        source = self._source

        def wanted(kind: str, subject: ast.expr, written: bool) -> bool:
            return can_await and self._awaiting.is_async(kind, subject, written if self._source_is_async else None)

        match node:
            case ast.Await(value=value):
                if not (wanted("call", value, True) if isinstance(value, ast.Call) else can_await):
                    yield from self._without_await(node, parent)
            case ast.Call() if not isinstance(parent, ast.Await | ast.withitem | ast.AsyncFor):
                passed_on = self._source_is_async and not isinstance(
                    parent, ast.Expr | ast.Assign | ast.Return | ast.If
                )
                if not can_await and isinstance(parent, ast.Expr | ast.Assign) and self._is_lost_coroutine(node):
                    raise DeclineError(f"`{dotted(node.func)}` is async in the sibling, whose function cannot await it")
                is_iterated = isinstance(parent, ast.For) and wanted("for", node, False)
                if not (passed_on or is_iterated) and wanted("call", node, False):
                    start, end = source.span(node)
                    binds_tighter = node in (getattr(parent, "func", None), getattr(parent, "value", None))
                    brackets = binds_tighter and isinstance(parent, ast.Attribute | ast.Subscript | ast.Call)
                    yield from (Splice(start, start, "(" * brackets + "await "), Splice(end, end, ")" * brackets))
            case ast.With() | ast.AsyncWith():
                written = isinstance(node, ast.AsyncWith)
                answers = {wanted("with", item.context_expr, written) for item in node.items}
                if len(answers) > 1:
                    raise DeclineError("the sibling enters some of those contexts with `async with` and some without")
                yield from self._keyword(node, written, answers.pop())
            case ast.For() | ast.AsyncFor():
                written = isinstance(node, ast.AsyncFor)
                yield from self._keyword(node, written, wanted("for", node.iter, written))
            case ast.AsyncFunctionDef() | ast.FunctionDef():
                yield from self._keyword(node, isinstance(node, ast.AsyncFunctionDef), can_await)
            case ast.comprehension(is_async=1) if not can_await:
                start = source.text.rindex("async", 0, source.span(node.target)[0])
                yield Splice(start, source.text.index("for", start), "")

    def _is_lost_coroutine(self, call: ast.Call) -> bool:
        if not self._awaiting.resolves_to_coroutine(call):
            return False
        ours = self._pairing.siblings.project.callee(call, self._pairing.diff.new)
        return not (ours and ours.is_async)

    def _without_await(self, node: ast.Await, parent: ast.AST | None) -> Iterator[Splice]:
        if self._awaiting.resolves_to_coroutine(node.value):
            raise DeclineError(f"`{dotted(node.value)}` is async in the sibling, whose function cannot await it")
        text, (start, end) = self._source.text, self._source.span(node)
        brackets = isinstance(parent, ast.Attribute | ast.Subscript) and text[start - 1] + text[end] == "()"
        rest = text[start + len("await") : end]
        yield Splice(start - brackets, end - len(rest.lstrip(" ")), "")
        yield Splice(end, end + brackets, "")

    def _keyword(self, node: ast.stmt, written: bool, wanted: bool) -> Iterator[Splice]:
        start, end = self._source.span(node)
        if wanted and not written:
            yield Splice(start, start, "async ")
        elif written and not wanted:
            yield Splice(start, end - len(self._source.text[start + len("async") : end].lstrip()), "")
