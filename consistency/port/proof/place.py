"""1. Each ported statement has the place that it has in the source: conditions, blocks and order."""

import ast
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial

from consistency.match.case import Case
from consistency.match.diff import Action
from consistency.outline.guards import can_raise, is_guard, is_log
from consistency.outline.hops import direct_call
from consistency.outline.statements import CLAUSES, EXITS, INERT, TRANSPARENT, Statement
from consistency.outline.token_types import Attribute, Token
from consistency.outline.tokens import CALL, dotted, tokens_of
from consistency.port.flow import LOOPS, Order, always_leaves, calls_in, has_effect, order
from consistency.port.placement import earlier, later
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.side import changed_by
from consistency.presence.conditions import Test, conjuncts, negated
from consistency.presence.place import Place, branch_tests
from consistency.presence.reach import Step


def same_place(result: Result) -> Iterator[str]:
    for port in result.scopes:
        if port.was_the_same:
            continue
        for case in port.cases:
            if case.edit.olds and case.theirs and _depends_on_its_place(case):
                if contradict(*(Place(step).known for step in port.edited_steps(case))):
                    yield f"the sibling has `{case.theirs.brief}` under the opposite condition"
                yield from _in_another_arm(*port.edited_steps(case))
        yield from _under_own_decorators(port)
        sites = {case.edit.statement: case.edit.site for case in port.cases if case.action is Action.ADD}
        anchors = cache(partial(_anchors, port))
        for ours, theirs in {**port.added, **port.moved}.items():
            if ours.kind in (*INERT, "parameter", "decorator") or (ours in port.added and ours.parent in port.added):
                continue
            site = sites.get(ours, ours)
            if ours.kind in CLAUSES and port.twins.get(ours.clauses()[0]) not in theirs.clauses():
                yield f"`{ours.brief}` would belong to another statement in the sibling"
            for arm in filter(None, map(port.twins.get, ours.clauses()[1:2])) if ours.kind == "if" else ():
                if arm not in theirs.clauses() and not always_leaves(theirs):
                    yield f"`{arm.brief}` would run after `{theirs.brief}`, and in the source runs instead of it"
            yield from _in_other_blocks(site, theirs, port)
            if ours in port.added:
                yield from _swallowed(ours, theirs, port)
            if ours.parent not in port.added:
                yield from _out_of_order(ours, site, theirs, anchors(), port)


def _under_own_decorators(port: Ported) -> Iterator[str]:
    """These two decide how often the function runs, and that it must yield."""
    for decorator in port.after.decorators:
        role = dotted(decorator.node).removesuffix("()").rpartition(".")[2].removeprefix("async")
        if not any(role in other.text for other in port.source.decorators):
            for statement in port.added.values():
                is_skipped = "cache" in role and (statement.kind in ("call", "update") or stores_in(statement))
                if (is_skipped and not is_log(statement)) or (role, statement.kind) == ("contextmanager", "return"):
                    yield f"`{statement.brief}` would be under the sibling's own `@{decorator.brief}`"


def _depends_on_its_place(case: Case) -> bool:
    """An edit to the one copy that both have is right wherever that stands."""
    old, diff = case.edit.olds[0], case.edit.diff
    is_repeated = sum(statement.key == old.key for statement in diff.old.statements) > 1
    return not case.edit.in_signature and (is_repeated or case.action is not Action.CHANGE or not case.still_stands)


def _in_other_blocks(ours: Statement, theirs: Statement, port: Ported) -> Iterator[str]:
    our_blocks, their_blocks = blocks_around(ours), blocks_around(theirs)
    our_facts, their_facts = Place(port.source_reach.step(ours)).known, Place(port.reach.step(theirs)).known
    if contradict(our_facts, their_facts):
        yield f"`{theirs.brief}` would run under the opposite condition"
    versions = {block: _version_of(block, their_blocks, port) for block in our_blocks}
    for block in (block for block in our_blocks if not versions[block]):
        is_implied = is_branch(block) and branch_tests(port.source_reach.step(block)) <= their_facts
        if not (is_implied or (block.kind in TRANSPARENT and block not in port.twins)):
            yield f"`{theirs.brief}` would not be under the sibling's version of `{block.brief}`"
    yield from _in_another_arm(port.source_reach.step(ours), port.reach.step(theirs))
    neighbours = [next(filter(None, map(port.twins.get, side(ours))), None) for side in (earlier, later)]
    for twin in filter(None, neighbours[:1]):
        if (our_facts & Place(port.reach.step(twin)).known) - their_facts:
            yield f"`{theirs.brief}` would run in cases that the source has ruled out by then"
    for block in their_blocks:
        if block in versions.values() or (is_branch(block) and branch_tests(port.reach.step(block)) <= our_facts):
            continue
        swallows = block.kind == "try" and can_raise(theirs) and any(c.kind == "except" for c in block.clauses())
        held = [bool(twin and block in twin.ancestors()) for twin in neighbours]
        if block.kind in TRANSPARENT:
            is_harmless = not swallows and (any(held) or block not in port.in_source)
        else:
            is_harmless = block not in port.in_source and (theirs in port.earlier or (is_branch(block) and all(held)))
        if not is_harmless:
            yield f"`{theirs.brief}` would be under the sibling's own `{block.brief}`"
    is_enclosed = any(block.kind in TRANSPARENT and block not in port.twins for block in our_blocks)
    for twin in filter(None, neighbours):
        for block in (
            b for b in blocks_around(twin) if b.kind in TRANSPARENT and port.is_own(b) and b not in their_blocks
        ):
            if is_enclosed or (twin.line < theirs.line and _suppresses(block) and not is_guard(theirs)):
                yield f"`{theirs.brief}` would be outside the sibling's `{block.brief}`"


def _suppresses(block: Statement) -> bool:
    return block.kind == "with" and "suppress" in block.text


def _swallowed(ours: Statement, theirs: Statement, port: Ported) -> Iterator[str]:
    for error, twin in ((s, port.twins[s]) for s in ours.walk() if s.kind in ("raise", "assert") and s in port.twins):
        if (catcher := _catcher(twin)) and not _catcher(error):
            yield f"the sibling's own `{catcher.brief}` would swallow `{twin.brief}`"


def _catcher(error: Statement) -> Statement | None:
    names = {"AssertionError"} if error.kind == "assert" else {word.name for word in error.words}
    for block in blocks_around(error):
        handlers = [clause for clause in block.clauses() if clause.kind == "except"] if block.kind == "try" else []
        for catcher in [block] if _suppresses(block) else handlers:
            if not catcher.words or {word.name for word in catcher.words} & {*names, "Exception", "BaseException"}:
                return None if catcher is not block and can_raise(catcher) else catcher
    return None


def _in_another_arm(ours: Step, theirs: Step) -> Iterator[str]:
    """Where the two word a clause differently, no other clause may be as good a match."""
    our_place, their_place = Place(ours), Place(theirs)
    for block, twin in zip(our_place.blocks, their_place.blocks, strict=False):
        if not their_place.is_under(block) and is_branch(block.statement) and is_branch(twin.statement):
            held = [s.key for s in twin.statement.children if s is not theirs.statement]
            for arm in (twin.beside(arm) for arm in twin.statement.clauses() if arm is not twin.statement):
                if branch_tests(arm) == branch_tests(block) or held == [s.key for s in arm.statement.children]:
                    yield f"`{theirs.statement.brief}` may belong under the sibling's `{arm.statement.brief}`"
        elif block.statement.kind == twin.statement.kind == "except" and set(block.meaning) < set(twin.meaning):
            if not (is_log(ours.statement) or is_guard(ours.statement)):
                yield f"the sibling's `{twin.statement.brief}` catches more than the source's handler"


def contradict(ours: frozenset[Test], theirs: frozenset[Test]) -> bool:
    sides = (ours - theirs, theirs - ours), (theirs - ours, ours - theirs)
    return any(conjuncts(negated(test)) <= other for one, other in sides for test in one)


def _version_of(block: Statement, candidates: list[Statement], port: Ported) -> Statement | None:
    """Two wordings of a condition or a loop pass for one only if they hold the same code."""
    twin = port.twins.get(block)
    if twin in candidates and (not is_branch(block) or block in port.added or block in port.changed):
        return twin
    held = {port.twins[s].parent for s in block.children if s in port.twins and s not in port.added}
    is_loop = block.kind in LOOPS
    arms = twin.clauses() if twin and is_branch(block) else []
    alike = (other for other in candidates if other in arms or (is_loop and other.kind in LOOPS))
    return next((other for other in alike if not held.isdisjoint(other.walk())), None)


def is_branch(block: Statement) -> bool:
    return block.clauses()[0].kind == "if"


def blocks_around(statement: Statement) -> list[Statement]:
    """Within its function, class body or top level, innermost first."""
    ancestors = list(statement.ancestors())
    in_function = [holder for holder in ancestors if holder.kind == "def"][-1:]
    ends = in_function or [holder for holder in ancestors if holder.kind in ("class", "module")]
    return ancestors[: ancestors.index(ends[0])]


def _anchors(port: Ported) -> list[tuple[Statement, Statement]]:
    """The statements that both have. A call that each makes once counts too, whatever statement it is part of."""
    pairs = [(a, b) for a, b in port.twins.items() if a.parent and a.kind not in ("parameter", "decorator", "def")]
    pairs = [(a, b) for a, b in pairs if a.words and a is not port.source.statement and _are_same(a, b, port)]
    ours = [(tuple(map(port.translate, name)), s) for s in port.source.statements for name in _callees(s)]
    theirs = [(name, s) for s in port.after.statements for name in _callees(s)]
    counts = Counter(name for name, _ in ours), Counter(name for name, _ in theirs)
    once = {name: statement for name, statement in theirs if counts[0][name] == counts[1][name] == 1}
    return [*pairs, *((statement, once[name]) for name, statement in ours if name in once)]


def _are_same(ours: Statement, theirs: Statement, port: Ported) -> bool:
    """Two exits are one only word for word."""
    return (ours.kind not in EXITS and theirs.kind not in EXITS) or port.tokens(ours) == theirs.tokens


def _callees(statement: Statement) -> list[tuple[Token, ...]]:
    if CALL not in statement.tokens or statement.kind == "raise":
        return []
    hops = filter(None, map(direct_call, statement.nodes))
    return [tuple(tokens_of(call.func)) for call in (*calls_in(statement), *hops)]


def _acts(ours: Statement, port: Ported) -> bool:
    return any(has_effect(inner) for inner in ours.walk() if inner in port.added or inner is ours)


def _out_of_order(
    ours: Statement, site: Statement, theirs: Statement, anchors: list[tuple[Statement, Statement]], port: Ported
) -> Iterator[str]:
    """Distant work on other things may come in the sibling's own order, unless a guard is between."""
    new = [inner for inner in ours.walk() if inner in port.added or inner is ours]
    acts, words = _acts(ours, port), {name for inner in new for name in names_in(inner)}
    helpers = (helper for inner in new for helper in port.sides.source.helpers_run_by(inner))
    shared = {word for helper in helpers for word in helper.words if word.is_own_attribute}
    beside = [next((s for s in side(site) if s not in port.added), None) for side in (earlier, later)]
    for anchor, twin in anchors:
        is_level = anchor.parent is site.parent and twin.parent is theirs.parent
        if is_level and (anchor.position < site.position) == (twin.position < theirs.position):
            continue  # as most are, which is quick to see
        if anchor is site or twin is theirs or (wanted := order(site, anchor)) is (found := order(theirs, twin)):
            continue
        guard, work = (anchor, ours) if wanted is Order.AFTER else (ours, anchor)
        is_near = anchor in beside or words & names_in(anchor) or Order.APART in (wanted, found)
        is_lasting = has_effect(anchor) or any(name.is_own_attribute for name in anchor.assigned)
        matters = (
            acts
            and (is_lasting if is_guard(ours) else has_effect(anchor))
            and (is_near or (is_guard(guard) and not is_guard(work)))
        )
        if (
            matters
            or any(are_tied(inner, anchor) for inner in new)
            or (words | shared) & changed_by(anchor, port.sides.source)
            or shared & anchor.assigned
        ):
            yield f"`{theirs.brief}` would run {found.value} `{twin.brief}`, and in the source runs {wanted.value} it"


def names_in(statement: Statement) -> frozenset[Token]:
    """The variables and attributes of `self` that it reads or sets."""
    return frozenset(word for word in statement.words if word.is_variable or word.is_own_attribute) - {"self"}


def stores_in(statement: Statement) -> list[ast.Attribute | ast.Subscript]:
    parts = (node for node in statement.nodes if isinstance(node, ast.Attribute | ast.Subscript))
    return [part for part in parts if not isinstance(part.ctx, ast.Load)]


def are_tied(one: Statement, other: Statement) -> bool:
    """One of them sets what the other reads or sets."""
    return _feeds(one, other) or _feeds(other, one)


def _feeds(setter: Statement, reader: Statement) -> bool:
    for part in stores_in(setter):
        is_read = isinstance(part, ast.Subscript) or Attribute.of(part.attr) in reader.words or calls_in(reader)
        if is_read and dotted(part.value).removesuffix("[]") in names_in(reader):
            return True
    if any(dotted(call.func) == "super().__init__" for call in calls_in(setter)):
        return any(word.is_own_attribute for word in reader.words - reader.writes)
    return not setter.assigned.isdisjoint(reader.words)
