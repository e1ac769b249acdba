"""Looks in a sibling for an edit's equivalent, or for a version that contradicts it."""

import ast
from functools import lru_cache

from consistency.compare.align import is_hollow
from consistency.compare.case import Case
from consistency.compare.diff import Action
from consistency.compare.member_diff import portable_shape
from consistency.compare.parts import Outcome
from consistency.outline.guards import flag_written, guard_helper, is_guard
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.outline.tokens import bare, is_name, is_variable, tokens_of

SHARED_CODE = 0.3  # of two functions' statements: enough to call their code shared
GUARD_REACH = 4  # how many statements at a function's entry have their calls followed into other files


def has_inline(case: Case) -> bool:
    """The sibling's function has the new statement, and the guards and flags within it."""
    pairing, first = case.pairing, case.edit.news[0]
    if first.kind == "name":
        return pairing.siblings.counterparts.same_name(case.edit.diff.new.name, case.target.name)
    if first.kind == "parameter":
        return case.theirs is not None and (case.action is Action.ADD or pairing.from_new.is_exact(first))
    essential = [first, *(s for s in case.edit.news[1:] if is_guard(s) or flag_written(s) or s.kind == "raise")]
    telling = [s for s in case.edit.news if s.words] or case.edit.news
    found = {s for s in case.edit.news if _has(case, s)}
    return found.issuperset(essential) and 2 * sum(s in found for s in telling) > len(telling)


def _has(case: Case, statement: Statement) -> bool:
    pairing = case.pairing
    key = pairing.from_new.key(statement)
    twin = pairing.counterpart(statement)
    if twin is None or twin.key != key:
        if is_hollow(statement):
            holder = statement.parent and pairing.counterpart(statement.parent)
            return bool(holder and statement.words and any(child.key == key for child in holder.children))
        # Functions that share little need not repeat a statement equally often.
        repeats = pairing.our_keys[key] if pairing.likeness >= SHARED_CODE or case.check != "code" else 1
        if pairing.their_keys[key] < max(repeats, 1):
            return False
        twin = next(s for s in (*case.target.decorators, *case.target.statements) if s.key == key)
    return not (statement is case.edit.statement and is_guard(statement) and _protects_less(statement, twin))


def _protects_less(ours: Statement, theirs: Statement) -> bool:
    """A guard that always runs is not matched by one in a branch, or by one after the function has returned."""
    return _always_runs(ours) and not _always_runs(theirs)


def _always_runs(statement: Statement) -> bool:
    for step in (statement, *statement.ancestors()):
        if step.kind == "def" and step is not statement:
            return not any(holder.kind == "def" for holder in step.ancestors())
        if step is not statement and step.kind not in ("with", "try"):
            return False
        if step.parent and any(s.kind in ("return", "raise") for s in step.parent.children[: step.position]):
            return False
    return True


def helper_with(case: Case) -> Scope | None:
    """The helper, decorator or inherited method through which the sibling has the new statement."""
    edit, pairing, project = case.edit, case.pairing, case.pairing.siblings.project
    if edit.statement.kind in ("name", "parameter") or not case.target.is_function:
        return None
    holder, wanted = edit.holder, [s for s in edit.news if any(map(is_name, s.words))]
    if case.check == "guard" and (ours := guard_helper(edit.statement, holder, project)):
        holder, wanted = ours, [s for guard in ours.statements if is_guard(guard) for s in guard.walk() if s.words]
    shapes = {" ".join(map(pairing.translate, portable_shape(s, holder).split(" "))) for s in wanted}
    names = {bare(word) for shape in shapes for word in shape.split(" ") if word and word != "_" and is_name(word)}
    if not names:
        return None
    candidates = [case.target] * (holder is not edit.holder) + pairing.helpers
    if case.check == "guard":
        calls = (s for s in (*case.target.decorators, *case.target.statement.children[:GUARD_REACH]))
        candidates += filter(None, (guard_helper(s, case.target, project, pairing.target_class) for s in calls))
    theirs = pairing.siblings.target
    for helper in candidates:
        is_called_by_both = any(bare(word) == helper.name for word in edit.diff.old.words if word[0] != "'")
        if names <= helper.identifiers and _has_shapes(helper, shapes):
            # If the source called such a helper too, it needed the edit all the same.
            had_it = (before := theirs.earlier(helper)) and _has_shapes(before, shapes)
            if not (is_called_by_both and had_it) or helper is edit.diff.new:
                return helper
    return None


def _has_shapes(function: Scope, shapes: set[str]) -> bool:
    return shapes <= {portable_shape(statement, function) for statement in function.statements}


def guard_with_same_error(case: Case) -> Statement | None:
    """A guard of the sibling's own that raises the new guard's error, message and all."""
    pairing, diff = case.pairing, case.edit.diff
    errors = {_error(statement) for statement in case.edit.news} - {None}
    if errors and not case.edit.gained_words & case.change.guarded_flags:
        errors -= _errors(diff.old).keys()  # then the source has reworked a guard that both had
    if not errors:
        return None
    for scope in (case.target, *pairing.helpers):
        twin = diff.new if scope is case.target else diff.new.module.scope_named_like(scope)
        for error in errors & _errors(scope).keys():
            if all(statement in case.edit.news for statement in (_errors(twin).get(error, ()) if twin else ())):
                for guard in filter(None, (statement.parent for statement in _errors(scope)[error])):
                    same_values = set(filter(is_name, guard.words)) <= pairing.from_new.words(case.edit.statement)
                    if is_guard(guard) and not same_values and guard not in pairing.their_new_statements:
                        return guard
    return None


@lru_cache(maxsize=16)
def _errors(scope: Scope) -> dict[str | None, list[Statement]]:
    found: dict[str | None, list[Statement]] = {}
    for statement in scope.statements:
        if statement.kind == "raise":
            found.setdefault(_error(statement), []).append(statement)
    return found


def _error(statement: Statement) -> str | None:
    raised = statement.node.exc if isinstance(statement.node, ast.Raise) else None
    return " ".join(tokens_of(raised)) if isinstance(raised, ast.Call) and raised.args else None


def conflicting_version(case: Case) -> tuple[Statement, Statement] | None:
    """Our statement and the sibling's, if they differ in a limit, an operator, a state or an exception type."""
    if case.action in (Action.REMOVE, Action.NEST) or case.still_stands:
        return None
    pairing, strict = case.pairing, case.check in ("guard", "flag")
    for ours in case.edit.news:
        theirs = case.theirs if ours is case.edit.statement else pairing.counterpart(ours)
        if theirs is None or (
            ours is not case.edit.statement and theirs.parent is not pairing.counterpart(ours.parent or ours)
        ):
            continue
        tokens = pairing.from_new.tokens(ours)
        if (
            tokens == theirs.tokens
            or pairing.their_keys[" ".join(tokens)] >= pairing.our_keys[" ".join(tokens)] > 0
            and ours.kind != "raise"
        ):
            continue
        both_changed = theirs in pairing.their_new_statements
        decisive = is_guard(ours) or ours.kind in ("raise", "parameter") or (strict and ours is case.edit.statement)
        if case.parts and Outcome.DIFFERS not in case.parts:
            continue
        if (both_changed or (strict and decisive)) and _contradict(tokens, ours, theirs, texts=decisive):
            return ours, theirs
        if both_changed and _one_name_apart(case, tokens, theirs):
            return ours, theirs
    return None


def _one_name_apart(case: Case, tokens: list[str], theirs: Statement) -> bool:
    """Such as `self.port = port` beside `self.port = text`, when the sibling has both variables."""
    differing = [(a, b) for a, b in zip(tokens, theirs.tokens, strict=False) if a != b]
    if len(tokens) != len(theirs.tokens) or len(differing) != 1 or theirs.kind != "assign":
        return False
    return all(name in scope.bound for name in differing[0] for scope in (case.target, case.edit.diff.new))


def _contradict(tokens: list[str], ours: Statement, theirs: Statement, texts: bool) -> bool:
    if ours.kind == theirs.kind == "raise":
        kinds = [next((bare(t) for t in reversed(_raised(s)) if is_name(t)), "") for s in (ours, theirs)]
        return kinds[0] != kinds[1] and _raised(theirs) != tokens[1 : len(_raised(ours)) + 1]
    left, right = _without_comparison_order(tokens), _without_comparison_order(theirs.tokens)
    if sorted(left[0]) != sorted(right[0]) or (len(left[1]) != len(right[1]) and not texts):
        return False
    differing = set(left[1]) ^ set(right[1])
    return any(token[0] != "'" or texts for token in differing) or (
        not differing and is_guard(ours) and "~Lt" in "".join(tokens)
    )


def _raised(statement: Statement) -> list[str]:
    raised = statement.node.exc if isinstance(statement.node, ast.Raise) else None
    return tokens_of(raised.func if isinstance(raised, ast.Call) else raised)


def _without_comparison_order(tokens: list[str]) -> tuple[list[str], list[str]]:
    """The names, and apart from them the values: literals, operators and named states."""

    def is_value(token: str) -> bool:
        return token[0] in "#'~" or (token[0] == "." and token.isupper()) or (is_variable(token) and token.isupper())

    return [t for t in tokens if is_name(t) and not is_value(t)], list(filter(is_value, tokens))
