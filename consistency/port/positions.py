"""Where an item's position gives it its meaning, adding or removing one must not shift the sibling's own."""

import ast

from consistency.match.case import Case
from consistency.match.parts import Item, Relist, items_of
from consistency.outline.hops import direct_call
from consistency.outline.statements import Statement
from consistency.outline.token_types import Token
from consistency.outline.tokens import dotted, is_log_call, tokens_of
from consistency.port.text import DeclineError

_VARIADIC = frozenset(("print", "min", "max", "zip", "chain", "gather", "join", "union"))


def require_same_positions(part: Relist, case: Case) -> None:
    assert case.theirs
    before, after = _positional(part.before), _positional(part.items)
    if before == after or not _is_ordered(part.theirs, case.theirs):
        return
    nodes = (direct_call(node) or node for node in case.edit.olds[0].nodes)
    olds = [_positional(items_of(node)) for node in nodes if type(node) is type(part.theirs)]
    if any(len(old) == len(before) or _only_lead_differs(old, before, case) for old in _alike(olds, before, case)):
        return
    raise DeclineError("the sibling passes other values by position there, so it is not clear where the change goes")


def _alike(olds: list[list[Item]], theirs: list[Item], case: Case) -> list[list[Item]]:
    """The source's lists that have the most in common with the sibling's."""
    keys = [tokens_of(*item) for item in theirs]
    scores = [sum(_translated(item, case) in keys for item in old) for old in olds]
    return [old for old, score in zip(olds, scores, strict=True) if score == max(scores)]


def _only_lead_differs(old: list[Item], theirs: list[Item], case: Case) -> bool:
    """The two end alike, so the sibling's callee takes other leading arguments."""
    return bool(old and theirs) and _translated(old[-1], case) == tokens_of(*theirs[-1])


def _translated(item: Item, case: Case) -> list[Token]:
    return [case.pairing.translate(token) for token in tokens_of(*item)]


def _positional(items: list[Item]) -> list[Item]:
    return [item for item in items if not isinstance(item[0], ast.keyword)]


def _is_ordered(node: ast.AST, statement: Statement) -> bool:
    if isinstance(node, ast.Call):
        return is_log_call(node) or dotted(node.func).rpartition(".")[2] not in _VARIADIC
    if not isinstance(node, ast.Tuple):
        return False
    parent = next(n for n in (*statement.nodes, statement.node) if node in ast.iter_child_nodes(n))
    unpacked = isinstance(parent, ast.Assign) and isinstance(parent.targets[0], ast.Tuple)
    is_record = isinstance(parent, ast.Return | ast.Yield | ast.BinOp | ast.Subscript)
    return unpacked or is_record or isinstance(node.ctx, ast.Store)
