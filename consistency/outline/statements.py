"""A module as a tree of statements, built as far as it is looked at.

A compound statement is split into its clauses: `if`, `elif` and `else` are three neighbours, each with its own block
as children. A statement's `tokens` cover its header alone.
"""

import ast
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from weakref import WeakValueDictionary

from consistency.outline.lexer import bracketed, code_lexemes
from consistency.outline.source import Source, Span
from consistency.outline.token_types import Operator, OwnAttribute, Structure, Token, Variable
from consistency.outline.tokens import MESSAGE, Tokens, dotted, is_text, raise_tokens, tokens_of, written_tokens

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
CLAUSES = frozenset(("elif", "else", "except", "finally"))  # continue the statement before them
INERT = frozenset(("doc", "pass", "import", "declare"))  # never an edit on their own
EXITS = frozenset(("return", "raise", "continue", "break"))
SIGNATURE = frozenset(("name", "parameter", "decorator"))
TRANSPARENT = frozenset(("with", "try"))  # their block runs whenever they do
BRIEF_LENGTH = 70

_COMPREHENSION = Structure.of("comprehension")
_PLAIN_KINDS = frozenset(("assign", "call", "if", "elif", "return"))
_MAY_BIND = frozenset((_COMPREHENSION, Structure.of("NamedExpr"), Structure.of("Lambda"), MESSAGE))
_SIMPLE_KINDS: dict[type[ast.AST], str] = {
    ast.Assign: "assign",
    ast.AnnAssign: "assign",
    ast.AugAssign: "update",
    ast.Expr: "call",
    ast.Import: "import",
    ast.ImportFrom: "import",
}


class Form:
    """A statement's header, ready for comparing."""

    __slots__ = ("__weakref__", "key", "tokens", "words", "writes")

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.key = " ".join(tokens)
        self.words = frozenset([token for token in tokens if token.is_word])
        self.writes: frozenset[Token] | None = None  # until a statement is asked


# By a header's text. Siblings and revisions share most of their lines, and each is tokenised once.
_FORMS: WeakValueDictionary[tuple[object, ...], Form] = WeakValueDictionary()


class Statement:
    """`kind` is the keyword, or one of: assign, update, call, doc, declare, name, parameter, decorator, module."""

    def __init__(
        self,
        kind: str,
        node: ast.AST,
        source: Source,
        parent: "Statement | None",
        line: int,
        last_line: int,
        block: Sequence[ast.stmt | ast.match_case] = (),
    ) -> None:
        self.kind = kind
        self.node = node
        self.source = source
        self.parent = parent
        self.line = line  # of the first decorator, if there is one
        self.last_line = last_line  # of the block, if there is one
        self.block = block
        self.position = 0  # among the parent's children

    def __repr__(self) -> str:
        return f"<{self.source.path}:{self.line} {self.source.lines[self.line - 1].strip()}>"

    @cached_property
    def children(self) -> "list[Statement]":
        children = [statement for node in self.block for statement in _statements(node, self)]
        for position, child in enumerate(children):
            child.position = position
        return children

    def walk(self) -> "Iterator[Statement]":
        """This statement and all in its block, in source order."""
        pending = [self]
        while pending:
            statement = pending.pop()
            yield statement
            if statement.block:
                pending += reversed(statement.children)

    def ancestors(self) -> "Iterator[Statement]":
        parent = self.parent
        while parent:
            yield parent
            parent = parent.parent

    @property
    def fellows(self) -> "list[Statement]":
        """The block that it stands in; empty for a part of a signature."""
        return self.parent.children if self.parent and self.kind not in SIGNATURE else []

    def before(self, most: int = sys.maxsize) -> "list[Statement]":
        """The nearest statements above it in its block, in source order."""
        return self.fellows[max(self.position - most, 0) : self.position]

    def after(self, most: int = sys.maxsize) -> "list[Statement]":
        return self.fellows[self.position + 1 : self.position + 1 + most]

    def clauses(self) -> "list[Statement]":
        """The whole compound statement that this is a clause of: an `if` with its `elif` and `else`."""
        block = self.fellows
        if not block:
            return [self]
        first = last = self.position
        while block[first].kind in CLAUSES:
            first -= 1
        while last + 1 < len(block) and block[last + 1].kind in CLAUSES:
            last += 1
        return block[first : last + 1]

    @cached_property
    def parts(self) -> list[ast.AST]:
        """The syntax that belongs to the header, without annotations."""
        node = self.node
        if self.kind in ("else", "finally", "try", "module", "doc", "declare"):
            return []
        found: Sequence[ast.AST | None]
        match node:
            case ast.Assign():
                return [*node.targets, node.value]
            case ast.If() | ast.While():
                found = [node.test]
            case ast.For() | ast.AsyncFor():
                found = [node.target, node.iter]
            case ast.With() | ast.AsyncWith():
                found = node.items
            case ast.ExceptHandler():
                found = [node.type]
            case ast.Match():
                found = [node.subject]
            case ast.match_case():
                found = [node.pattern, node.guard]
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                found = [*node.decorator_list, node.args]
            case ast.ClassDef():
                found = [*node.decorator_list, *node.bases, *node.keywords]
            case ast.AnnAssign():
                found = [node.target, node.value]
            case ast.stmt() if type(node).__name__ == "TypeAlias":
                found = [vars(node)["name"], vars(node)["value"]]
            case ast.stmt():
                found = list(ast.iter_child_nodes(node))
            case _:
                found = [node]
        return [part for part in found if part is not None]

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """Every node of the header, messages included."""
        return expression_nodes(self.parts)

    @property
    def calls(self) -> list[ast.Call]:
        return [node for node in self.nodes if isinstance(node, ast.Call)]

    @cached_property
    def form(self) -> Form:
        if self.kind in ("raise", "except") or self.is_message:  # these depend on their neighbours
            return Form(self._tokenised(tokens_of))
        column = 0 if self.block else getattr(self.node, "col_offset", 0)
        spelling = (self.kind, column, *self.source.lines[self.line - 1 : self.end_line])
        return _FORMS.get(spelling) or _FORMS.setdefault(spelling, Form(self._tokenised(tokens_of)))

    @cached_property
    def written(self) -> Form:
        """With its thread hops and the names of its comprehensions' variables, as ids need it."""
        is_plain = _COMPREHENSION not in self.tokens and "await" not in self.source.between(self.line, self.end_line)
        return self.form if is_plain or self.kind in ("name", "parameter") else Form(self._tokenised(written_tokens))

    @property
    def tokens(self) -> Tokens:
        return self.form.tokens

    @property
    def key(self) -> str:
        """Equal for statements that differ only cosmetically."""
        return self.form.key

    @property
    def words(self) -> frozenset[Token]:
        return self.form.words

    def _tokenised(self, tokenise: Callable[..., Tokens]) -> Tokens:
        node = self.node
        rest: Tokens
        match node:
            case ast.Raise():
                wording = {name for earlier in self.before(1) if earlier.is_message for name in earlier.writes}
                rest = [token for token in raise_tokens(node, tokenise) if token not in wording]
            case ast.Assign() if self.is_message:
                rest = [MESSAGE]
            case ast.Assert():
                rest = tokenise(node.test)
            case ast.Return(value=ast.Constant(value=None)):
                rest = []
            case ast.Global() | ast.Nonlocal():
                rest = list(map(Variable, node.names))
            case ast.ExceptHandler() | ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() if node.name:
                rest = [Variable(node.name), *tokenise(*self.parts)]
            case _:
                rest = tokenise(*self.parts)
        if self.kind == "except" and isinstance(self.clauses()[0].node, ast.TryStar):
            rest = [Operator.of("Star"), *rest]
        return [Structure.of(self.kind), *rest]

    @property
    def is_message(self) -> bool:
        """Text in a variable, for the `raise` that follows."""
        match self.node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if is_text(value):
                return any(s.kind == "raise" and name in map(dotted, s.nodes) for s in self.after(1))
        return False

    @property
    def writes(self) -> frozenset[Token]:
        """The variables and `self.` attributes that the header binds."""
        if self.form.writes is None:
            self.form.writes = self._bound_names()
        return self.form.writes

    def _bound_names(self) -> frozenset[Token]:
        names: set[Token] = set()
        for node in expression_nodes(self.parts[:-1]) if self._is_plain else self.nodes:
            if isinstance(node, ast.Name):
                if isinstance(node.ctx, ast.Store):
                    names.add(Variable(node.id))
            elif isinstance(node, ast.Attribute):
                if isinstance(node.ctx, ast.Store) and isinstance(node.value, ast.Name) and node.value.id == "self":
                    names.add(OwnAttribute.of(node.attr))
            elif isinstance(node, ast.arg):
                names.add(Variable(node.arg))
            elif isinstance(node, ast.alias):
                names.add(Variable(node.asname or node.name.partition(".")[0]))
            elif isinstance(node, ast.MatchAs | ast.MatchStar) and node.name:
                names.add(Variable(node.name))
        if self.kind in ("except", "def", "class") and (name := getattr(self.node, "name", None)):
            names.add(Variable(name))
        return frozenset(names)

    @property
    def assigned(self) -> frozenset[Token]:
        """What it binds for the statements after it."""
        if self.kind in ("def", "class"):
            return frozenset([Variable(getattr(self.node, "name", ""))])
        return self.writes if not self.writes or self._is_plain else self.writes - inner_variables(self.nodes)

    @property
    def _is_plain(self) -> bool:
        """It binds nothing but its targets, as its tokens show without a walk."""
        return self.kind in _PLAIN_KINDS and _MAY_BIND.isdisjoint(self.tokens)

    def reads(self, name: Token) -> bool:
        """Whether the header uses the value that the name had before."""
        return self.tokens.count(name) > (name in self.writes and self.kind != "update")

    @property
    def end_line(self) -> int:
        """The header's last line."""
        if not self.block:
            return self.last_line
        first = self.children[0]
        if first.shares_line:
            return first.line
        line = first.line - 1
        while line > self.line and self.source.is_filler(line):
            line -= 1
        return line

    @cached_property
    def shares_line(self) -> bool:
        """Whether it starts after other code, as the `return` of `if done: return` does."""
        node = self.node
        if self.block or not isinstance(node, ast.stmt) or not node.col_offset:
            return False
        return bool(self.source.lines[self.line - 1].encode()[: node.col_offset].strip())

    @cached_property
    def span(self) -> Span:
        """The header's text. For a header with a block below it, this takes in a comment after the colon."""
        source = self.source
        if not self.block:
            return source.span(self.node)  # type: ignore[arg-type]
        text = source.lines[self.line - 1]
        start = source.line_start(self.line) + len(text) - len(text.lstrip())
        end = self.children[0].span[0] if self.children[0].shares_line else source.line_start(self.end_line + 1)
        return start, start + len(source.text[start:end].rstrip())

    @property
    def text(self) -> str:
        return self.source.text[slice(*self.span)]

    @property
    def brief(self) -> str:
        """The header on one short line, fit to stand between backticks."""
        lexemes = list(code_lexemes(self.text))
        gaps = (" " * (a.end() < b.start() and a[0] not in "([{" and b[0] not in ")]}") for a, b in pairwise(lexemes))
        text = "".join(lexeme[0] + gap for lexeme, gap in zip(lexemes, [*gaps, ""], strict=True))
        text = " ".join(text.replace("`", "'").split()).removesuffix(":")
        return text if len(text) <= BRIEF_LENGTH else f"{text[: BRIEF_LENGTH - 1]}…"

    @cached_property
    def lead_line(self) -> int:
        """Where the comments and blank lines above it start."""
        if self.parent is None or self.shares_line:
            return self.line
        if self.position:
            return self.parent.children[self.position - 1].last_line + 1
        return self.parent.end_line + 1 if self.parent.parent else 1


class Parameter(Statement):
    node: ast.arg

    def __init__(self, node: ast.arg, default: ast.expr | None, stars: str, function: Statement) -> None:
        super().__init__("parameter", node, function.source, function, node.lineno, (default or node).end_lineno or 0)
        self.name = Variable(node.arg)
        self.default = default
        self.stars = stars
        self.is_keyword_only = isinstance(function.node, FunctionNode) and node in function.node.args.kwonlyargs
        self.parts = [node, default] if default else [node]
        self.form = Form([Structure.of(f"parameter{stars}"), *tokens_of(*self.parts)])
        start, end = self.source.span(node)
        if default:
            end = bracketed(self.source.text, self.source.span(default), end)[1]
        self.span = (self.source.text.rindex(stars, 0, start) if stars else start), end


def expression_nodes(roots: Iterable[ast.AST]) -> list[ast.AST]:
    """As `ast.walk`, at a third of its cost, and without the `Load` and `Store` markers."""
    nodes = list(roots)
    for node in nodes:
        kind = type(node)
        if kind is ast.Attribute:
            nodes.append(node.value)  # type: ignore[attr-defined]
        elif kind is not ast.Name and kind is not ast.Constant:
            for field in node._fields:
                value = getattr(node, field, None)
                if type(value) is list:
                    nodes += [item for item in value if isinstance(item, ast.AST)]
                elif field != "ctx" and isinstance(value, ast.AST):
                    nodes.append(value)
    return nodes


def inner_variables(nodes: Iterable[ast.AST]) -> set[str]:
    """Those of comprehensions and lambdas, which are gone after the expression."""
    names: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.comprehension):
            names.update(name.id for name in ast.walk(node.target) if isinstance(name, ast.Name))
        elif isinstance(node, ast.Lambda):
            names.update(name.arg for name in ast.walk(node.args) if isinstance(name, ast.arg))
    return names


def _statements(node: ast.stmt | ast.match_case, parent: Statement) -> Iterable[Statement]:
    source = parent.source
    if "body" not in node._fields and not isinstance(node, ast.Match | ast.match_case):
        return [Statement(_simple_kind(node), node, source, parent, node.lineno, node.end_lineno or node.lineno)]
    return _clauses(node, parent)


def _clauses(node: ast.stmt | ast.match_case, parent: Statement) -> Iterator[Statement]:
    source = parent.source

    def clause(kind: str, at: ast.AST, line: int, block: Sequence[ast.stmt | ast.match_case]) -> Statement:
        last = block[-1].body[-1] if isinstance(block[-1], ast.match_case) else block[-1]
        return Statement(kind, at, source, parent, line, last.end_lineno or line, block)

    def closing_clause(keyword: str, block: list[ast.stmt]) -> Iterator[Statement]:
        if block:
            yield clause(keyword, node, _keyword_line(source, keyword, block[0].lineno), block)

    match node:
        case ast.If():
            yield clause("if", node, node.lineno, node.body)
            while len(node.orelse) == 1 and isinstance(following := node.orelse[0], ast.If):
                if not source.lines[following.lineno - 1].lstrip().startswith("elif"):
                    break
                node = following
                yield clause("elif", node, node.lineno, node.body)
            yield from closing_clause("else", node.orelse)
        case ast.For() | ast.AsyncFor() | ast.While():
            yield clause("while" if isinstance(node, ast.While) else "for", node, node.lineno, node.body)
            yield from closing_clause("else", node.orelse)
        case ast.With() | ast.AsyncWith():
            yield clause("with", node, node.lineno, node.body)
        case ast.Try() | ast.TryStar():
            yield clause("try", node, node.lineno, node.body)
            yield from (clause("except", handler, handler.lineno, handler.body) for handler in node.handlers)
            yield from closing_clause("else", node.orelse)
            yield from closing_clause("finally", node.finalbody)
        case ast.Match():
            yield clause("match", node, node.lineno, node.cases)
        case ast.match_case():
            yield clause("case", node, _keyword_line(source, "case", node.pattern.lineno), node.body)
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            line = _keyword_line(source, "@", node.decorator_list[0].lineno) if node.decorator_list else node.lineno
            yield clause("class" if isinstance(node, ast.ClassDef) else "def", node, line, node.body)


def _simple_kind(node: ast.stmt) -> str:
    match node:
        case ast.Expr(value=ast.Constant(value=value)):
            return "doc" if isinstance(value, str) else "pass"
        case ast.AnnAssign(value=None):
            return "declare"
    name = type(node).__name__
    return _SIMPLE_KINDS.get(type(node)) or ("assign" if name == "TypeAlias" else name.lower())


def _keyword_line(source: Source, keyword: str, line: int) -> int:
    """`ast` has no position for `else`, `finally`, `case` and `@`: look upwards from what follows them."""
    opening = re.compile(r"\s*@" if keyword == "@" else rf"\s*{keyword}\b")
    while line > 1 and not opening.match(source.lines[line - 1]):
        line -= 1
    return line
