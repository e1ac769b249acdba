"""Part of condition 1: an arm that the port adds or edits gets the cases that it gets in the source."""

import ast
from collections.abc import Iterator

from consistency.match.diff import Action
from consistency.outline.guards import is_guard, is_log
from consistency.outline.statements import INERT, SIGNATURE, Statement
from consistency.outline.token_types import Token
from consistency.port.flow import always_leaves
from consistency.port.placement import earlier
from consistency.port.proof.control import picks_a_value
from consistency.port.proof.place import blocks_around, is_branch, names_in
from consistency.port.proof.result import Ported, Result
from consistency.port.proof.uses import TESTED, uses_in
from consistency.presence.conditions import cases
from consistency.presence.flag_states import guard_passes
from consistency.presence.place import Place, arm_tests, branch_tests
from consistency.presence.reach import Reach, Step


def same_cases(result: Result) -> Iterator[str]:
    for port in (port for port in result.scopes if not port.was_the_same):
        yield from _regrouped(port) if port.after.is_function else ()
        yield from _hoisted(port)
        for ours, theirs in port.added.items():
            if ours.kind not in (*INERT, *SIGNATURE) and ours.parent not in port.added:
                yield from _after_other_arms(theirs, port)
        added = (case.edit.site for case in port.cases if case.action is Action.ADD)
        for site in (s for s in added if port.after.is_function and s.kind not in SIGNATURE and not is_log(s)):
            for arm in (site, *blocks_around(site)):
                if twin := port.twins.get(arm):
                    yield from _other_answers(arm, port)
                    yield from _other_share(arm, twin, port) if arm not in port.added else ()


def _arms(arm: Statement) -> list[Statement]:
    """It and its alternatives."""
    if arm.kind == "except":
        return [clause for clause in arm.clauses() if clause.kind == "except"]
    return arm.fellows if arm.kind == "case" else arm.clauses() if is_branch(arm) else []


def _hoisted(port: Ported) -> Iterator[str]:
    """A statement leaves its arm to run for all, which takes in an arm that the sibling alone has."""
    for theirs in (s for s in port.moved.values() if s in port.earlier and not is_log(s)):
        was_in = port.earlier[theirs].parent
        left = port.kept.get(was_in) if was_in else None
        for arm in _arms(left) if left and left not in theirs.ancestors() and theirs.line > left.line else ():
            if port.is_own(arm) and arm not in theirs.ancestors() and not always_leaves(arm):
                yield f"`{theirs.brief}` would also run after the sibling's own `{arm.brief}`"


def _regrouped(port: Ported) -> Iterator[str]:
    """What ran under the same conditions in both still does, if it was edited or the arms around it were."""
    alignment, edited = port.pairing.diff.alignment, (s for c in port.cases for s in (*c.edit.olds, *c.edit.news))
    inside = (s for arm in filter(is_branch, edited) for clause in arm.clauses() for s in clause.walk() if not s.block)
    changed = (s for s in port.changed if not s.block and s.kind not in SIGNATURE)
    old_reach = Reach(port.old_source, port.project, None, neutral=port.translate)
    for ours in dict.fromkeys(alignment.forward.get(statement, statement) for statement in (*inside, *changed)):
        old, theirs = alignment.backward.get(ours), port.twins.get(ours)
        if old and theirs and (was := port.earlier.get(theirs)):
            if not _run_together(port.source_reach.step(ours), port.reach.step(theirs)):
                if _run_together(old_reach.step(old), port.reach_before.step(was)):
                    yield f"`{theirs.brief}` would no longer run under the conditions that it has in the source"


def _run_together(ours: Step, theirs: Step) -> bool:
    """What the arms around one say is known at the other, if only from an earlier exit."""
    return all(arm_tests(one) <= Place(other).known for one, other in ((ours, theirs), (theirs, ours)))


def _other_share(ours: Statement, theirs: Statement, port: Ported) -> Iterator[str]:
    """The sibling splits the arm's cases among several, or leaves to it those of another."""
    lacking = {token for token in port.tokens(ours) if token.is_word} - theirs.words
    for arm in filter(port.is_own, _arms(theirs)):
        if lacking & arm.words:
            yield f"the sibling's own `{arm.brief}` takes some of the cases of `{ours.brief}`"
    if ours.kind != "else" != theirs.kind:
        if _alternatives(port.source_reach.step(ours)) < _alternatives(port.reach.step(theirs)):
            yield f"the sibling's `{theirs.brief}` takes more cases than the source's `{ours.brief}`"
    asked = {name for arm in _arms(theirs) for name in names_in(arm)} if theirs.kind == "else" else set()
    for arm in (arm for arm in _arms(ours) if arm not in port.twins and not any(map(port.is_own, _arms(theirs)))):
        if asked.intersection(port.tokens(arm)):
            yield f"the sibling's `else` would also get the cases of the source's `{arm.brief}`"


def _alternatives(arm: Step) -> set[object]:
    """Any one of these is enough for it to run."""
    if arm.statement.kind == "case":
        pattern = arm.statement.parts[0]
        return {tuple(arm.says(one)) for one in (pattern.patterns if isinstance(pattern, ast.MatchOr) else [pattern])}
    return set(cases(arm.test)) if is_branch(arm.statement) else set()


def _other_answers(ours: Statement, port: Ported) -> Iterator[str]:
    """A variable holds the answer to a question, and the sibling asks another."""
    _, source, _, now = port.sides
    for test, twin in ((arm, port.twins[arm]) for arm in _arms(ours) if arm in port.twins and arm.line <= ours.line):
        for name in (use.subject for use in uses_in(test) if use.way == (TESTED,) and source.is_local(use.subject)):
            known = [port.tokens(found.statement) for found in source.setters(name, test)]
            for setter in (found.statement for found in now.setters(port.translate(name), twin)):
                if _is_a_question(setter) and setter.tokens not in known:
                    yield f"the sibling's `{setter.brief}` asks something else than the source does for `{test.brief}`"


def _is_a_question(setter: Statement) -> bool:
    return setter.kind == "assign" and isinstance(setter.parts[-1], ast.Compare | ast.UnaryOp)


def _after_other_arms(theirs: Statement, port: Ported) -> Iterator[str]:
    """A new arm gets what those above it leave. An arm of the sibling's own may take one value of its subject away."""
    is_case = theirs.kind == "case"
    arms = _arms(theirs) if theirs.kind != "except" else []
    if theirs.kind == "if" and theirs.children[-1].kind == "return":
        arms = [other for other in earlier(theirs) if other.kind == "if" and other.children[-1].kind == "return"]
    if theirs.kind == "else" and arms:
        for other in (s for s in theirs.fellows if s.kind == "if" and s not in arms and port.is_own(s)):
            if not is_guard(other) and _chosen_by(other) & _chosen_by(arms[0]):
                yield f"the new `else` would also get the cases of the sibling's own `{other.brief}`"
    for other in (s for s in port.own if s.kind == "match" and s.line < theirs.line and not is_guard(theirs)):
        if names_in(other) & _chosen_by(theirs) and theirs.kind == "if" and other not in theirs.ancestors():
            yield f"`{theirs.brief}` may belong in the sibling's own `{other.brief}`"
    for arm in (arm for arm in arms if arm.line > theirs.line and port.is_own(arm)):
        if _ranges(theirs) & names_in(arm):
            yield f"`{theirs.brief}` may take cases away from the sibling's own `{arm.brief}`"
    for arm in (arm for arm in arms if arm.line < theirs.line and arm not in port.identical):
        if twin := port.in_source.get(arm):
            tests = branch_tests(port.source_reach.step(twin)), branch_tests(port.reach.step(arm))
            differs = tests[0] != tests[1] and (theirs.kind == "else" or not picks_a_value(arm))
        elif is_case:
            differs = not isinstance(arm.parts[0], ast.MatchValue | ast.MatchSingleton)
        else:
            asked = _chosen_by(theirs) if theirs.kind == "if" else names_in(theirs)
            differs = any(not _lets_through(arm, name, theirs) for name in _ranges(arm) & asked)
        if differs:
            yield f"`{theirs.brief}` would get other cases than in the source, after the sibling's `{arm.brief}`"


def _lets_through(arm: Statement, name: Token, later: Statement) -> bool:
    """The later arm asks for one value, which this one does not take."""
    match later.parts:
        case [ast.Compare(ops=[ast.Eq() | ast.Is()], comparators=[ast.Constant() as value])]:
            return value.value is None or (arm.kind == "if" and guard_passes(arm, name, value) is True)
    return False


def _chosen_by(test: Statement) -> set[Token]:
    return {use.subject for use in uses_in(test) if use.taker in ("==", "<") or "isinstance" in test.words}


def _ranges(test: Statement) -> set[Token]:
    """The subjects of which it takes a range of values, or of classes."""
    return {use.subject for use in uses_in(test) if use.taker == "<" or (not use.path and "isinstance" in test.words)}
