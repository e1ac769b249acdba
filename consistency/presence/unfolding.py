"""One statement that says what several would: a conditional expression, or an assignment to several targets."""

import ast
from itertools import combinations

from consistency.outline.module import Module
from consistency.outline.statements import Statement
from consistency.outline.tokens import tokens_of


def unfolded(statement: Statement) -> list[Statement]:
    """Those several, in a module of their own; none for a plain statement."""
    lines = _lines(statement) if statement.kind in ("assign", "return") else []
    return Module(statement.source.path, "\n".join(lines).encode()).top.statements if lines else []


def _lines(statement: Statement) -> list[str]:
    def text(node: ast.expr) -> str:
        written = statement.source.segment(node)
        return f"({written})" if "\n" in written or isinstance(node, ast.Yield | ast.NamedExpr) else written

    match statement.node:
        case ast.Return(value=ast.IfExp(test=test, body=body, orelse=orelse)):
            return [f"if {text(test)}: return {text(body)}", f"else: return {text(orelse)}"]
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)) if _in_turn(targets, values):
            return [f"{text(target)} = {text(value)}" for target, value in zip(targets, values, strict=True)]
        case ast.Assign(targets=[_, _, *_] as targets, value=ast.Constant() | ast.Name() as value):
            return [f"{text(target)} = {text(value)}" for target in targets]
        case ast.Assign(targets=[target], value=chosen) | ast.AnnAssign(target=target, value=ast.expr() as chosen):
            name = text(target)
            match chosen:
                case ast.BoolOp(op=ast.Or(), values=[first, default]) if text(first) == name:
                    return [f"if not {name}: {name} = {text(default)}"]
                case ast.IfExp(test=test, body=body, orelse=orelse) if text(body) == name:
                    return [f"if not ({text(test)}): {name} = {text(orelse)}"]
                case ast.IfExp(test=test, body=body, orelse=orelse):
                    otherwise = [f"else: {name} = {text(orelse)}"] if text(orelse) != name else []
                    return [f"if {text(test)}: {name} = {text(body)}", *otherwise]
    return []


def _in_turn(targets: list[ast.expr], values: list[ast.expr]) -> bool:
    """No value reads what is assigned before it, as in a swap."""
    if len(targets) != len(values) or any(isinstance(node, ast.Starred) for node in (*targets, *values)):
        return False
    pairs = combinations(zip(targets, values, strict=True), 2)
    return not any(set(tokens_of(target)) <= set(tokens_of(value)) for (target, _), (_, value) in pairs)
