"""6. A replaced expression was the whole counterpart of the one replaced in the source."""

import ast
from collections.abc import Iterator

from consistency.match.case import Case
from consistency.match.parts import Item, Relist, Rename, Replace, items_of, plain
from consistency.outline.hops import direct_call
from consistency.outline.statements import Statement
from consistency.outline.tokens import Tokens, dotted, is_log_call, tokens_of
from consistency.port.proof.place import contradict
from consistency.port.proof.result import Result
from consistency.presence.conditions import conjuncts, negated
from consistency.presence.reach import Step

_VARIADIC = frozenset(("print", "min", "max", "zip", "chain", "gather", "join", "union"))
_TESTS = ("if", "elif", "while", "assert")


def whole_counterpart_replaced(result: Result) -> Iterator[str]:
    for port, case in ((scope, case) for scope in result.scopes for case in scope.cases):
        if case.theirs and case.parts and not case.still_stands:
            old, theirs = case.edit.olds[0], case.theirs
            if old.kind in _TESTS and theirs.kind in _TESTS and _is_reversed(*port.edited_steps(case)):
                yield f"the sibling's `{theirs.brief}` tests the opposite"
            for part in case.parts:
                if isinstance(part, Replace) and not _is_counterpart(part, old, theirs, case):
                    yield f"the part that changed has another role in the sibling's `{theirs.brief}`"
                if isinstance(part, Relist) and _shifts_positions(part, theirs, case):
                    yield "the sibling passes other values by position there, so it is not clear where the change goes"
                if isinstance(part, Relist) and _overrides_more(part, case):
                    yield "the new entry would come after the sibling's `**`, and override it"
            if callee := _loses_its_arguments(theirs, case):
                yield f"the sibling passes `{callee}` arguments of its own"


def _is_reversed(ours: Step, theirs: Step) -> bool:
    tests = (ours.test, theirs.test), (negated(ours.test), negated(theirs.test))
    return any(contradict(conjuncts(a), conjuncts(b)) for a, b in tests)


def _is_counterpart(part: Replace, old: Statement, theirs: Statement, case: Case) -> bool:
    if part.old is None:
        return True
    ours, other = plain(part.old), plain(part.theirs)
    roles = _role(ours, old), _role(other, theirs)
    if roles[0] != roles[1]:
        return False
    if part.kept is None or (roles[0] == "test" and isinstance(part.new, ast.BoolOp | ast.UnaryOp)):
        return True
    heads = [dotted(getattr(node, "func", None)).rpartition(".")[2] for node in (ours, other)]
    same_callee = _translated((ours.func,), case)[-1].name == heads[1] if isinstance(ours, ast.Call) else True
    return type(ours) is type(other) and (same_callee or heads[0] == heads[1])


def _role(node: ast.AST, statement: Statement) -> str:
    """What takes its value. A hop stands for its call."""
    holders = (plain(holder) for holder in (statement.node, *statement.nodes))
    parent = next((p for p in holders if any(_is_at(child, node) for child in ast.iter_child_nodes(p))), statement.node)
    if isinstance(parent, ast.BoolOp):
        return _role(parent, statement)
    if isinstance(getattr(parent, "op", None), ast.Not) or _is_at(getattr(parent, "test", parent), node):
        return "test" if parent is not node else ""
    if isinstance(parent, ast.keyword | ast.Call):
        return "argument"
    return "" if isinstance(parent, ast.stmt) else type(parent).__name__


def _is_at(candidate: ast.AST, node: ast.AST) -> bool:
    return candidate is node or (isinstance(candidate, ast.Await) and ast.dump(plain(candidate)) == ast.dump(node))


def _shifts_positions(part: Relist, theirs: Statement, case: Case) -> bool:
    """Where an item's position gives it its meaning, adding or removing one must not shift the sibling's own."""
    before, after = _positional(part.before), _positional(part.items)
    if before == after or not _is_ordered(part.theirs, theirs):
        return False
    nodes = (direct_call(node) or node for node in case.edit.olds[0].nodes)
    olds = [_positional(items_of(node)) for node in nodes if type(node) is type(part.theirs)]
    keys = [tokens_of(*item) for item in before]
    scores = [sum(_translated(item, case) in keys for item in old) for old in olds]
    alike = (old for old, score in zip(olds, scores, strict=True) if score == max(scores))
    # If the two end alike, the sibling's callee takes other leading arguments.
    return not any(len(old) == len(before) or (old and [_translated(old[-1], case)] == keys[-1:]) for old in alike)


def _overrides_more(part: Relist, case: Case) -> bool:
    """In a dict, a later entry wins."""

    def spreads_before(item: Item, items: list[Item]) -> int:
        return sum(len(other) == 1 for other in items[: items.index(item)])

    tables = (items_of(node) for node in case.edit.statement.nodes if isinstance(node, ast.Dict))
    new = ((item, table) for table in tables for item in table if item in part.items)
    return any(spreads_before(item, part.items) > spreads_before(item, table) for item, table in new)


def _loses_its_arguments(theirs: Statement, case: Case) -> str | None:
    """Where `f(x)` became `g(f(x))`, the sibling's own arguments must not end up with `g`."""
    replaced = {part.theirs for part in case.parts if isinstance(part, Replace | Rename)}
    ours = [node for node in case.edit.statement.nodes if isinstance(node, ast.Call)]
    inner = [n for outer in ours for item in items_of(outer) for n in ast.walk(item[0]) if isinstance(n, ast.Call)]
    for call in (node for node in theirs.nodes if isinstance(node, ast.Call) and node.func in replaced):
        kept = [node for node in inner if _translated((node.func,), case) == tokens_of(call.func)]
        if kept and all(len(items_of(node)) != len(items_of(call)) for node in kept):
            return dotted(call.func)
    return None


def _translated(item: Item, case: Case) -> Tokens:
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
