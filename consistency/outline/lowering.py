"""Reads syntax newer than the running Python.

LibCST rewrites each new construct as an old one of the same length, so every position in the tree is a position in
the real text.
"""

import ast
import re
from itertools import accumulate, groupby

import libcst as cst

from consistency.outline.lexer import LEXEME, code_lexemes

MAX_CHAIN = 600  # well below what overflows LibCST's native stack, which would kill the process
_PRINTER = cst.Module(body=[], default_newline="\n")
_Handler = cst.ExceptHandler | cst.ExceptStarHandler
_Interpolated = (cst.FormattedString, cst.TemplatedString)


class TemplateStr(ast.JoinedStr):
    """Named as in Python 3.14, so that its tokens are the same. An older Python compiles it as an f-string."""


class Interpolation(ast.FormattedValue):
    """Likewise."""


def parse_newer_syntax(text: str) -> ast.Module | None:
    """None if no Python that LibCST knows accepts the text."""
    if _longest_chain(text) > MAX_CHAIN:
        raise RecursionError
    try:
        module = cst.parse_module(_without_templates(text))
        tree = ast.parse(module.visit(_Lowering(module)).code)
        return _Restorer(text).restore(tree)
    except (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError, SyntaxError, ValueError):
        return None


def _longest_chain(text: str) -> int:
    """A bound on how deep the tree can be: the operators of one expression, or the `elif`s of one `if`."""
    longest = run = depth = elifs = previous_end = 0
    for lexeme in code_lexemes(text):
        word, gap = lexeme[0], text[previous_end : lexeme.start()]
        if word == "," or (not depth and "\n" in gap and "\\" not in text[previous_end - 1 : previous_end]):
            run = 0
            elifs = elifs + 1 if word == "elif" else elifs * (word not in ("def", "class"))
        depth += (word in ("(", "[", "{")) - (word in (")", "]", "}"))
        run += (lexeme.lastgroup == "mark" and word not in ")]}") or word in ("if", "and", "or", "not", "lambda")
        longest, previous_end = max(longest, run, elifs), lexeme.end()
    return longest


def _without_templates(text: str) -> str:
    """LibCST fails on t-strings that are written side by side, so it gets f-strings."""

    def swap(lexeme: re.Match[str]) -> str:
        prefix = (lexeme["prefix"] or "").lower()
        is_in_field = text.endswith(("'", '"'), 0, lexeme.start())  # the lexer is lost in f"{row["t"]}"
        return lexeme[0] if is_in_field or "t" not in prefix else prefix.replace("t", "f") + lexeme[0][len(prefix) :]

    return LEXEME.sub(swap, text)


def _blank(text: str) -> str:
    return "\n".join(" " * len(line.encode()) for line in text.split("\n"))


class _Verbatim(cst.SimpleWhitespace):
    """Carries any text through LibCST's printer."""

    def _validate(self) -> None:
        pass


class _VerbatimName(cst.Name):
    def _validate(self) -> None:
        pass


class _Lowering(cst.CSTTransformer):
    def __init__(self, module: cst.Module) -> None:
        super().__init__()
        self._module = module
        self._indents: list[str] = []

    def _code(self, node: cst.CSTNode) -> str:
        """The node's text; LibCST leaves out the block's indentation on continuation lines."""
        holder: cst.CSTNode = node
        for indent in reversed(self._indents):
            holder = cst.IndentedBlock(body=[holder], indent=indent)  # type: ignore[list-item]
        return self._module.code_for_node(holder)[len(self._indents) :]

    def visit_IndentedBlock(self, node: cst.IndentedBlock) -> None:
        self._indents.append(self._module.default_indent if node.indent is None else node.indent)

    def visit_Match(self, node: cst.Match) -> None:
        self._indents.append(self._module.default_indent if node.indent is None else node.indent)

    def on_visit(self, node: cst.CSTNode) -> bool:
        return not isinstance(node, (*_Interpolated, cst.ConcatenatedString)) and super().on_visit(node)

    def on_leave(self, original_node: cst.CSTNode, updated_node: cst.CSTNode) -> cst.CSTNode:  # type: ignore[override]
        match updated_node:
            case cst.IndentedBlock() | cst.Match():
                self._indents.pop()
            case cst.FormattedString() | cst.TemplatedString() | cst.ConcatenatedString():
                text = self._code(updated_node.with_changes(lpar=[], rpar=[]))
                if not _is_old_string(text):
                    return _VerbatimName(f"{{{_blank(text[1:-1])}}}", lpar=updated_node.lpar, rpar=updated_node.rpar)
            case cst.FunctionDef(type_parameters=cst.TypeParameters() as parameters):
                return self._without_type_parameters(updated_node, parameters)
            case cst.ClassDef(type_parameters=cst.TypeParameters() as parameters):
                return self._without_type_parameters(updated_node, parameters)
            case cst.TypeAlias():
                return self._as_assignment(updated_node)
            case cst.ExceptHandler(type=cst.Tuple(lpar=[]) as kinds, whitespace_after_except=gap):
                return _bracketed(updated_node, kinds).with_changes(whitespace_after_except=_shorter(gap))
            case cst.ExceptStarHandler(type=cst.Tuple(lpar=[]) as kinds, whitespace_after_star=gap):
                return _bracketed(updated_node, kinds).with_changes(whitespace_after_star=_shorter(gap))
            case cst.ListComp() | cst.SetComp() | cst.GeneratorExp():
                if self._code(updated_node.elt).startswith("*"):
                    return updated_node.with_changes(elt=_VerbatimName(" " + self._code(updated_node.elt)[1:]))
        return super().on_leave(original_node, updated_node)  # type: ignore[return-value]

    # LibCST calls these by name. Its last release for Intel macOS has none of their nodes.

    def leave_LazyImport(self, _: cst.CSTNode, node: cst.CSTNode) -> cst.CSTNode:  # type: ignore[override]
        code = self._code(node.with_changes(semicolon=cst.MaybeSentinel.DEFAULT))
        eager = re.sub(r"lazy([\s\\]+)(import|from)", r"\2    \1", code, count=1)
        return cst.Expr(_VerbatimName(eager), semicolon=node.semicolon)  # type: ignore[attr-defined]

    leave_LazyImportFrom = leave_LazyImport  # type: ignore[assignment]

    def leave_StarredDictComp(self, _: cst.CSTNode, node: cst.CSTNode) -> cst.CSTNode:  # type: ignore[override]
        code = self._code(node)
        at = next(code_lexemes(code, next(m.end() for m in code_lexemes(code) if m[0] == "{"))).start()
        return _VerbatimName(f"{code[:at]}0:{code[at + 2 :]}")

    def _without_type_parameters(
        self, node: cst.FunctionDef | cst.ClassDef, parameters: cst.TypeParameters
    ) -> cst.CSTNode:
        return node.with_changes(type_parameters=None, whitespace_after_name=self._gap(node, parameters))

    def _gap(self, node: cst.FunctionDef | cst.ClassDef | cst.TypeAlias, parameters: cst.TypeParameters) -> _Verbatim:
        before = node.whitespace_after_name
        text = (before.value if isinstance(before, cst.SimpleWhitespace) else "") + self._code(parameters)
        return _Verbatim(_blank(text).replace("\n", "\\\n"))

    def _as_assignment(self, node: cst.TypeAlias) -> cst.Assign:
        value = self._code(node.value)
        head = self._code(node.with_changes(semicolon=cst.MaybeSentinel.DEFAULT)).removesuffix(value)
        padding = re.sub("^ *", lambda run: run[0][len(node.name.value.encode()) + 1 :], _blank(head))
        target = cst.AssignTarget(node.name, _Verbatim(""), _Verbatim(padding.replace("\n", "\\\n")))
        return cst.Assign([target], node.value, node.semicolon)


def _bracketed(handler: _Handler, kinds: cst.Tuple) -> _Handler:
    """The opening bracket took the space before the types. The closing one takes the space after the colon."""
    body = handler.body
    if isinstance(body, cst.SimpleStatementSuite):
        if not body.leading_whitespace.value:
            raise SyntaxError
        body = body.with_changes(leading_whitespace=_shorter(body.leading_whitespace))
    return handler.with_changes(type=kinds.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()]), body=body)


def _shorter(gap: cst.SimpleWhitespace) -> cst.SimpleWhitespace:
    return cst.SimpleWhitespace(gap.value[1:])


def _is_old_string(text: str) -> bool:
    try:
        ast.parse(f"({text})", mode="eval")
    except SyntaxError:
        return False
    return True


class _Restorer(ast.NodeTransformer):
    """Puts back each f-string or t-string for which an empty dict stands in, and the stars in comprehensions."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._lines = text.encode().split(b"\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]

    def restore(self, tree: ast.Module) -> ast.Module:
        self.visit(tree)
        return tree

    def _offset(self, node: ast.expr) -> int:
        return self._starts[node.lineno - 1] + len(self._lines[node.lineno - 1][: node.col_offset].decode())

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp) -> ast.AST:
        self.generic_visit(node)
        if next(code_lexemes(self._text, self._offset(node) + 1))[0] == "*":
            node.elt = ast.copy_location(ast.Starred(node.elt, ast.Load()), node.elt)
        return node

    visit_SetComp = visit_GeneratorExp = visit_ListComp

    def visit_DictComp(self, node: ast.DictComp) -> ast.AST:
        self.generic_visit(node)
        if self._text.startswith("**", self._offset(node.key)):
            node.key, node.value = node.value, ast.copy_location(ast.Constant(...), node.key)
        return node

    def visit_Dict(self, node: ast.Dict) -> ast.AST:
        if node.keys or self._lines[node.lineno - 1][node.col_offset :].startswith(b"{"):
            return self.generic_visit(node)
        lines = self._lines[node.lineno - 1 : node.end_lineno]
        lines[-1] = lines[-1][: node.end_col_offset]
        text = b"\n".join(lines)[node.col_offset :].decode()
        restored = ast.JoinedStr(_parts(cst.parse_expression(f"({_without_templates(text)})")))
        for part in ast.walk(restored):
            ast.copy_location(part, node)
        return self.visit_JoinedStr(restored)

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        if not self._text[self._offset(node) : self._offset(node) + 2].lower().startswith(("t", "rt")):
            return node
        parts: list[ast.expr] = []
        for is_text, run in groupby(node.values, lambda part: isinstance(part, ast.Constant)):
            if not is_text:
                parts += (Interpolation(**vars(field)) for field in run)
            elif text := "".join(map(ast.literal_eval, run)):
                parts.append(ast.copy_location(ast.Constant(text), node))
        return ast.copy_location(TemplateStr(parts), node)


def _parts(node: cst.CSTNode, is_raw: bool = False) -> list[ast.expr]:
    match node:
        case cst.ConcatenatedString():
            return _parts(node.left) + _parts(node.right)
        case cst.SimpleString():
            return [ast.Constant(node.evaluated_value)]
        case cst.FormattedString() | cst.TemplatedString():
            return [part for child in node.parts for part in _parts(child, "r" in node.start.lower())]
        case cst.FormattedStringText() | cst.TemplatedStringText():
            text = node.value.replace("{{", "{").replace("}}", "}")
            return [
                ast.Constant(text if is_raw else text.encode("latin-1", "backslashreplace").decode("unicode_escape"))
            ]
        case cst.FormattedStringExpression() | cst.TemplatedStringExpression():
            tree = parse_newer_syntax(f"({_PRINTER.code_for_node(node.expression)})\n")
            if not (tree and isinstance(statement := tree.body[0], ast.Expr)):
                raise SyntaxError
            layout = [part for child in node.format_spec or () for part in _parts(child)]
            conversion = ord(node.conversion) if node.conversion else ord("r") if node.equal and not layout else -1
            echoed = (node.whitespace_before_expression, node.expression, node.whitespace_after_expression, node.equal)
            label = [ast.Constant("".join(_PRINTER.code_for_node(part) for part in echoed if part))] * bool(node.equal)
            return [*label, ast.FormattedValue(statement.value, conversion, ast.JoinedStr(layout) if layout else None)]
    return []
