"""7. Nothing else moved, comments included. That a second run has nothing to write is for `review` to show."""

import ast
import itertools
import warnings
from collections import Counter
from collections.abc import Iterator

from consistency.outline.guards import can_raise, is_log
from consistency.outline.lexer import comments
from consistency.outline.module import Scope
from consistency.outline.statements import CLAUSES, INERT, TRANSPARENT, Statement
from consistency.port.flow import always_leaves, calls_in, has_effect
from consistency.port.proof.place import are_tied, blocks_around, names_in, stores_in
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.side import Side, changed_by


def compiles(result: Result) -> Iterator[str]:
    """Finds what parsing does not, such as `await` outside an async function. Nothing is run."""
    edited = [(port.before, port.after) for port in result.scopes if not port.after.is_function]
    for was, scope in (*result.edited, *edited):
        if (problem := _compile_problem(scope)) and not (was and _compile_problem(was)):
            yield f"the result would not compile: {problem}"


def _compile_problem(scope: Scope) -> str | None:
    tree = scope.node if isinstance(scope.node, ast.Module) else ast.Module([scope.node], [])  # type: ignore[list-item]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(tree, scope.module.path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        return str(getattr(error, "msg", error))
    return None


def nothing_else_moved(result: Result) -> Iterator[str]:
    for port in result.scopes:
        yield from () if port.only_adds else _lost_comments(port)
        yield from _repeated(port)
        yield from () if port.only_adds else _lost_statements(port)
        if port.after.is_function and not port.was_the_same:
            yield from _reordered(port)
            yield from _in_other_blocks(port)
            yield from _left_blocks(port)
            for statement in port.after.statements:
                was, ours = port.earlier.get(statement), port.in_source.get(statement)
                if statement not in port.flow.before and (not was or was in port.flow_before.before):
                    if not ours or ours in port.source_flow.before:
                        yield f"`{statement.brief}` would never run"


def _repeated(port: Ported) -> Iterator[str]:
    """The sibling had the statement as often as the source has it now, so the port would do the work twice."""
    ours = Counter(" ".join(port.tokens(statement)) for statement in port.source.statements)
    had, has = (Counter(statement.key for statement in scope.statements) for scope in (port.before, port.after))
    if had == ours != has and port.after.is_function:
        yield "the sibling has it already"
    for source, theirs in port.added.items() if port.after.is_function else ():
        is_extra = theirs.kind == "call" and has[theirs.key] > had[theirs.key] >= ours[theirs.key] > 0
        if (is_extra and calls_in(theirs)) or _copies_beside(theirs) > _copies_beside(source):
            yield f"the sibling would have `{theirs.brief}` once more than the source"


def _lost_statements(port: Ported) -> Iterator[str]:
    """The source has only moved it, and the port would take it away without putting it back."""
    had, has = (Counter(statement.key for statement in scope.statements) for scope in (port.before, port.after))
    earlier = Counter(map(port.pairing.from_old.key, port.old_source.statements))
    ours = Counter(" ".join(port.tokens(statement)) for statement in port.source.statements)
    for name in sorted(port.source.imports.keys() & port.before.imports.keys() - port.after.imports.keys()):
        yield f"the import of `{name}` would be lost, though the source still has it"
    for gone in (s for s in port.before.statements if s not in port.kept and s.kind not in (*INERT, *CLAUSES)):
        if has[gone.key] < min(had[gone.key], ours[gone.key]) and earlier[gone.key] <= ours[gone.key]:
            yield f"`{gone.brief}` would be lost, though the source still has it"


def _copies_beside(statement: Statement) -> int:
    """With the same block, or for logging with the same words."""

    def content(other: Statement) -> object:
        return other.text if is_log(other) else [inner.key for inner in other.walk()]

    block = statement.parent.children if statement.parent and statement.kind not in (*CLAUSES, *INERT) else []
    return sum(content(other) == content(statement) for other in block if other.key == statement.key)


def _lost_comments(port: Ported) -> Iterator[str]:
    """Only those go that the source dropped too, or that stood on a statement which it removed."""
    lost = _comments(port.before.text) - _comments(port.after.text)
    if lost := lost - (_comments(port.old_source.text) - _comments(port.source.text)):
        lost -= _comments(port.old_source.text) & _comments(port.source.text)
    if lost and (_comments(port.before.module.source.text) - _comments(port.after.module.source.text)) & lost:
        yield f"the sibling's comment `{min(lost).replace('`', '')}` would be lost"


def _comments(text: str) -> Counter[str]:
    return Counter(comment.rstrip() for _, comment in comments(text)) if "#" in text else Counter()


def _reordered(port: Ported) -> Iterator[str]:
    """The sibling's statements keep their order, except where the source has the new one."""
    kept = [(port.earlier[s], s) for s in port.after.statements if s in port.earlier]
    if all(a[0].line <= b[0].line for a, b in itertools.pairwise(kept)):
        return
    for index, (was, first) in enumerate(kept):
        for second in (now for other, now in kept[index + 1 :] if other.line < was.line):
            above, below = port.in_source.get(first), port.in_source.get(second)
            is_moved = above.line < below.line if above and below else False
            if not is_moved and _order_matters(first, second, port.sides.after):
                yield f"`{first.brief}` would come before `{second.brief}`"


def _order_matters(one: Statement, other: Statement, side: Side) -> bool:
    if are_tied(one, other) or (has_effect(one) and has_effect(other)):
        return True
    return any(changed_by(a, side) & names_in(b) for a, b in ((one, other), (other, one)))


def _in_other_blocks(port: Ported) -> Iterator[str]:
    """A statement of the sibling's own may come into a `with` or `try`, or follow the values that it works on."""
    for statement in port.after.statements:
        if (was := port.earlier.get(statement)) is None or statement in port.in_source:
            continue
        others = {port.kept.get(clause) for clause in was.clauses() if clause is not was}
        if statement.kind in CLAUSES and others.isdisjoint(statement.clauses()):
            yield f"the sibling has its own `{statement.brief}` there"
        if statement.kind in INERT or not port.has_moved(statement):
            continue
        now, before = blocks_around(statement), blocks_around(was)
        for block in (block for block in now if port.earlier.get(block) not in before):
            swallows = can_raise(statement) and any(clause.kind == "except" for clause in block.clauses())
            if swallows or not (block.kind in TRANSPARENT or _goes_along(statement, block, port)):
                yield f"the sibling's own `{statement.brief}` would come under `{block.brief}`"
        for block in (block for block in before if port.kept.get(block) not in now):
            head = port.kept.get(block.clauses()[0]) if block.kind == "else" else None
            is_implied = head and head.kind == "if" and all(map(always_leaves, head.clauses()))
            if not (_is_idle(statement) or is_implied):
                yield f"the sibling has code of its own under `{block.brief}`"


def _left_blocks(port: Ported) -> Iterator[str]:
    """A statement that both have stays under the sibling's own conditions, loops and contexts."""
    for statement in (s for s in port.moved.values() if s in port.earlier):
        around = blocks_around(statement)
        for block in filter(None, map(port.kept.get, blocks_around(port.earlier[statement]))):
            if port.is_own(block) and block not in around:
                yield f"`{statement.brief}` would leave the sibling's own `{block.brief}`"


def _is_idle(statement: Statement) -> bool:
    """It only works out a value."""
    return not any(has_effect(inner) or stores_in(inner) for inner in statement.walk())


def _goes_along(statement: Statement, block: Statement, port: Ported) -> bool:
    set_there = {name for other in block.walk() if other in port.in_source for name in other.assigned}
    is_read_outside = any(statement.assigned & s.words for s in port.after.statements if block not in s.ancestors())
    return (_is_idle(statement) and not is_read_outside) or any(names_in(s) & set_there for s in statement.walk())
