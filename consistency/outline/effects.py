"""What a statement acts on, and so whether its order among others matters."""

import ast
import builtins
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from consistency.outline.guards import flag_written, is_guard, is_log
from consistency.outline.statements import EXITS, Statement, expression_nodes
from consistency.outline.tokens import dotted, is_log_call

# These look at values and change nothing.
_LOOKING_FUNCTIONS = frozenset(
    """abs all any bool callable cast dict enumerate float frozenset getattr hasattr id int isinstance issubclass len
    list max min range repr round set sorted str sum super tuple type zip""".split()  # noqa: SIM905
)
_LOOKING_METHODS = frozenset(
    """cast copy count decode encode endswith format get items join keys lower replace split startswith strip upper
    values""".split()  # noqa: SIM905
)
_BEFORE_A_HOP = ("partial", "get_running_loop", "get_event_loop")


class Effects(NamedTuple):
    """Variables and attributes of `self`, by their dotted names."""

    reads: frozenset[str]
    writes: frozenset[str]
    changes: frozenset[str]  # objects that it may alter
    acts: bool  # it makes a call for the effect alone, or yields
    calls_own: bool  # that call is to a method of `self`
    moves_flag: bool


def only_looks(call: ast.Call) -> bool:
    names = _LOOKING_METHODS if isinstance(call.func, ast.Attribute) else _LOOKING_FUNCTIONS
    return dotted(call.func).rpartition(".")[2] in names or is_log_call(call)


def is_pure(statement: Statement) -> bool:
    """Of its header. A method may do anything, whatever it is called."""
    names = (dotted(call.func).removeprefix("functools.").removeprefix("asyncio.") for call in statement.calls)
    return all(name in _LOOKING_FUNCTIONS or name in _BEFORE_A_HOP for name in names)


def awaits_in(statement: Statement) -> int:
    """`async with` and `async for` count as one."""
    text = statement.source.between(statement.line, statement.end_line)
    if statement.kind not in ("with", "for") and (statement.kind == "def" or "await" not in text):
        return 0
    return sum(
        isinstance(node, ast.Await | ast.AsyncWith | ast.AsyncFor) for node in (statement.node, *statement.nodes)
    )


def protects(tests: Sequence[ast.AST], uses: Sequence[ast.AST]) -> bool:
    """Whether the tests ask if something is `None`, and the uses would then fail."""
    nodes = (node for node in expression_nodes(tests) if isinstance(node, ast.Compare))
    asked = {dotted(node.left) for node in nodes if getattr(node.comparators[0], "value", "") is None} - {""}
    opened = (
        node.value if isinstance(node, ast.Attribute | ast.Subscript) else node.args[0]
        for node in (expression_nodes(uses) if asked else ())
        if isinstance(node, ast.Attribute | ast.Subscript)
        or (dotted(node) == "len()" and isinstance(node, ast.Call) and node.args)
    )
    return any(dotted(node) in asked for node in opened)


def order_matters(one: Statement, other: Statement) -> bool:
    """For two statements of one block, two clauses of one statement, or two decorators."""
    if one.kind == "decorator":
        return True
    if one.block and other in one.clauses():
        return _may_overlap(one, other) if one.kind == other.kind == "except" else not is_guard(one)
    if is_log(one) or is_log(other) or "def" in (one.kind, other.kind):
        return False
    if is_guard(one) and is_guard(other):
        return protects(one.parts, other.parts) or protects(other.parts, one.parts)
    a, b = effects_of(one), effects_of(other)
    if (a.writes | a.changes) & (b.reads | b.writes) or (b.writes | b.changes) & a.reads:
        return True
    if is_guard(one) or is_guard(other) or {one.kind, other.kind} & EXITS:
        return any(side.acts or any("." in name for name in side.writes) for side in (a, b))
    return (a.acts and b.acts) or any(x.acts and y.moves_flag for x, y in ((a, b), (b, a))) or _shares_state(a, b)


def _shares_state(a: Effects, b: Effects) -> bool:
    """One sets or alters an attribute of `self`, which a method that the other calls may read."""
    return any(x.calls_own and any("." in name for name in y.writes | y.changes) for x, y in ((a, b), (b, a)))


@lru_cache(maxsize=2048)
def effects_of(statement: Statement) -> Effects:
    """With its block."""
    inside = [s for s in statement.walk() if not is_log(s) and s.kind != "raise"]
    reads = {word for s in inside for word in s.words if word.is_variable or word.is_own_attribute}
    changes: set[str] = set()
    for inner in inside:
        for node in inner.nodes:
            if isinstance(node, ast.Call) and not only_looks(node):
                changes.add(_holder(node.func, itself=False))
                if inner.kind == "call":
                    changes.update(_holder(argument, itself=True) for argument in node.args)
            elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
                changes.add(_holder(node, itself=False))
    writes = frozenset().union(*(s.assigned for s in inside))
    changes -= {"", "self", "super()"}
    calls = (call for s in inside for call in s.calls if s.kind == "call" or _reads_clock(call))
    acting = [dotted(call.func) for call in calls if not only_looks(call)]
    acts = bool(acting) or any(s.kind == "call" and _is_for_effect(s.parts[0]) for s in inside)
    calls_own = any(name.rpartition(".")[0] == "self" for name in acting)
    return Effects(frozenset(reads), writes, frozenset(changes), acts, calls_own, any(map(flag_written, inside)))


def _is_for_effect(dropped: ast.AST) -> bool:
    """Nobody takes the result of a bare `worker.join()`, so it does more than look."""
    return isinstance(dropped, ast.Call | ast.Yield | ast.YieldFrom | ast.Await)


def _reads_clock(call: ast.Call) -> bool:
    return dotted(call.func).rpartition(".")[2] in ("time", "monotonic", "perf_counter", "now", "utcnow")


def _holder(node: ast.expr, itself: bool) -> str:
    """`self.db` for `self.db.rows.append`, and `rows` for `rows[0]`."""
    steps = dotted(node).replace("[]", ".[]").split(".")
    steps = steps if itself else steps[:-1]
    return ".".join(steps[: 2 if steps[:1] == ["self"] else 1])


def _may_overlap(one: Statement, other: Statement) -> bool:
    """Two handlers, unless both name built-in errors of which neither covers the other."""
    ours, theirs = ([getattr(builtins, name, None) for name in s.words - s.writes] for s in (one, other))
    pairs = [(a, b) for a in ours for b in theirs]
    return not pairs or any(
        not (isinstance(a, type) and isinstance(b, type)) or issubclass(a, b) or issubclass(b, a) for a, b in pairs
    )
