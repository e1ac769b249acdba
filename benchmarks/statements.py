"""The scorer's own, deliberately simple, view of a function: a flat list of statements.

It judges what `consistency fix` wrote. It is no model for the product's design.
"""

import ast
import hashlib
import re
from typing import NamedTuple

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Statement(NamedTuple):
    kind: str  # guard, flag, signature or code
    text: str  # normal form: no await, annotation or message wording
    line: int
    end_line: int


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def functions_of(module: ast.Module) -> dict[str, Function]:
    """Top-level functions and methods by qualified name; of overloads, the last."""
    found: dict[str, Function] = {}
    for node in module.body:
        if isinstance(node, Function):
            found[node.name] = node
        elif isinstance(node, ast.ClassDef):
            found |= {f"{node.name}.{m.name}": m for m in node.body if isinstance(m, Function)}
    return found


def statements_of(function: Function) -> list[Statement]:
    args = function.args
    positional = args.posonlyargs + args.args
    defaults = [None] * (len(positional) - len(args.defaults)) + args.defaults + args.kw_defaults
    found = [
        Statement("signature", f"param {a.arg}" + (f"={_text(d)}" if d else ""), a.lineno, a.end_lineno)
        for a, d in zip(positional + args.kwonlyargs, defaults, strict=True)
    ]
    _flatten(function.body, found)
    return found


def skeleton_of(node: ast.AST, depth: int = 0) -> list[str]:
    """What the flat list leaves out: nesting, awaits, and the types raised and caught."""
    found = []
    for child in ast.iter_child_nodes(node):
        match child:
            case ast.Raise(exc=ast.Call(func=kind)) | ast.ExceptHandler(type=kind) if kind:
                found.append(f"{depth} {type(child).__name__} {_text(kind)}")
            case ast.Await() | ast.AsyncWith() | ast.AsyncFor():
                found.append(type(child).__name__)
            case ast.stmt() if _describe(child):
                found.append(str(depth))
        found += skeleton_of(child, depth + isinstance(child, ast.stmt))
    return found


def _flatten(block: list[ast.stmt], found: list[Statement]) -> None:
    for node in block:
        described = _describe(node)
        if described:
            found.append(Statement(*described, node.lineno, node.end_lineno))
        for field in ("body", "orelse", "finalbody"):
            _flatten(getattr(node, field, []), found)
        for child in getattr(node, "handlers", []) + getattr(node, "cases", []):
            _flatten(child.body, found)


def _describe(node: ast.stmt) -> tuple[str, str] | None:
    match node:
        case ast.Expr(value=ast.Constant()) | ast.Pass() | ast.Import() | ast.ImportFrom() | ast.Raise():
            return None
        case ast.Assert():
            return "guard", f"assert {_text(node.test)}"
        case ast.If(body=[*_, ast.Raise()]) | ast.If(body=[ast.Return()], orelse=[]):
            return "guard", f"if {_text(node.test)}"
        case ast.If() | ast.While():
            return "code", f"if {_text(node.test)}"
        case ast.For() | ast.AsyncFor():
            return "code", f"for {_text(node.target)} in {_text(node.iter)}"
        case ast.With() | ast.AsyncWith():
            return "code", "with " + ", ".join(map(_text, node.items))
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target) if node.value:
            text = f"{_text(target)} = {_text(node.value)}"
            is_flag = re.fullmatch(r"self\.\w+ = (True|False|\w+\.[A-Z_]+)", text)
            return ("flag" if is_flag else "code"), text
        case ast.Expr() | ast.Assign() | ast.AugAssign() | ast.Return() | ast.Delete():
            return "code", _text(node)
    return None


def _text(node: ast.AST) -> str:
    text = re.sub(r"\(await (\w+(\.\w+)*\([^()]*\))\)", r"\1", ast.unparse(node))
    return re.sub(r"\b(await|async) ", "", text)
