"""Looks in a sibling for an edit's equivalent, or for a version that contradicts it."""

import ast
from collections.abc import Iterable, Mapping
from functools import lru_cache

from consistency.match.align import is_generic
from consistency.match.case import Case, field_read
from consistency.match.diff import Action
from consistency.match.member_diff import portable_shape
from consistency.match.parts import Outcome
from consistency.match.protection import always_runs, dependable_helpers
from consistency.match.vocabulary import differing_tokens
from consistency.outline.guards import flag_written, guard_helper, is_guard
from consistency.outline.module import Scope
from consistency.outline.statements import EXITS, Statement
from consistency.outline.tokens import bare, is_name, is_variable, is_word, tokens_of

SHARED_CODE = 0.3  # of two functions' statements: enough to call their code shared
_ABRUPT_EXITS = EXITS - {"return"}


def has_inline(case: Case) -> bool:
    """The sibling's function has the new statement, and the guards and flags within it."""
    pairing, first = case.pairing, case.edit.news[0]
    if first.kind == "name":
        return pairing.siblings.counterparts.same_name(case.edit.diff.new.name, case.target.name)
    if first.kind == "parameter":
        return case.theirs is not None and (case.action is Action.ADD or pairing.from_new.is_exact(first))
    essential = [first, *(s for s in case.edit.news[1:] if is_guard(s) or flag_written(s) or s.kind in _ABRUPT_EXITS)]
    telling = [s for s in case.edit.news if s.words] or case.edit.news
    found = {s for s in case.edit.news if copy_of(case, s)}
    return found.issuperset(essential) and 2 * sum(s in found for s in telling) > len(telling)


def copy_of(case: Case, statement: Statement) -> Statement | None:
    pairing = case.pairing
    key = pairing.from_new.key(statement)
    twin = pairing.counterpart(statement)
    if twin and twin.key == key:
        return twin
    if is_generic(statement):
        holder = statement.parent and pairing.counterpart(statement.parent)
        return (
            next((child for child in holder.children if child.key == key), None) if holder and statement.words else None
        )
    # Functions that share little need not repeat a statement equally often.
    repeats = pairing.our_keys[key] if pairing.likeness >= SHARED_CODE or case.check != "code" else 1
    if pairing.their_keys[key] < max(repeats, 1):
        return None
    return next(s for s in (*case.target.decorators, *case.target.statements) if s.key == key)


@lru_cache(maxsize=1)  # three pieces of evidence ask in turn
def rival_guards(case: Case) -> list[tuple[Statement, bool]]:
    """The sibling's guards on much the same values that answer no other of ours, and whether each is equivalent."""
    ours, pairing = case.edit.statement, case.pairing
    if not (case.edit.news and is_guard(ours)) or case.action is Action.NEST or case.still_stands:
        return []
    meaning = _meaning(ours, pairing.renames)
    tested = {word for leaf in meaning[0] for word in leaf if is_word(word)}
    found = []
    for guard in pairing.their_guards:
        if pairing.answers_another(guard, ours):
            continue
        theirs = _meaning(guard, {})
        shared = tested & {word for leaf in theirs[0] for word in leaf}
        is_related = guard is case.theirs and guard in pairing.their_new_statements and 2 * len(shared) >= len(tested)
        further = (_meaning(clause, pairing.renames) for clause in ours.clauses()[1:] if clause in case.edit.news)
        is_same = meaning == theirs and all(
            any(_meaning(g, {}) == one for g in pairing.their_guards) for one in further
        )
        if is_same or is_related:
            found.append((guard, is_same))
    return found


def _meaning(guard: Statement, renames: Mapping[str, str]) -> tuple[list[list[str]], set[str]]:
    """The terms of its conditions in any order, with the connectives, and how it leaves."""
    terms: list[list[str]] = []
    pending = [s.parts[0] for s in guard.walk() if s.kind in ("if", "elif", "assert")]
    while pending:
        node = pending.pop()
        tokens = tokens_of(node.op if isinstance(node, ast.BoolOp) else node)
        terms.append([renames.get(token, token) for token in tokens])
        pending += node.values if isinstance(node, ast.BoolOp) else []
    exits = [s for s in guard.walk() if s.kind in EXITS]
    errors = {bare(renames.get(kind[-1], kind[-1])) for s in exits if (kind := _raised(s))}
    values = {token for s in exits for token in s.tokens if token[0] == "#"}
    return sorted(terms), errors | values | {s.kind for s in exits}


def helper_with(case: Case) -> Scope | None:
    """The helper, decorator or inherited method through which the sibling has the new statement."""
    edit, pairing, project = case.edit, case.pairing, case.pairing.siblings.project
    if edit.statement.kind in ("name", "parameter") or not case.target.is_function:
        return None
    holder, wanted = edit.holder, [s for s in edit.news if any(map(is_name, s.words))]
    if case.check == "guard" and (ours := guard_helper(edit.statement, holder, project)):
        while not any(map(is_guard, ours.statements)) and (
            inner := guard_helper(ours.statements[0], ours, project, None, 0)
        ):
            ours = inner
        holder, wanted = ours, [s for guard in ours.statements if is_guard(guard) for s in guard.walk() if s.words]
    shapes = {" ".join(map(pairing.translate, portable_shape(s, holder).split(" "))) for s in wanted}
    names = {bare(word) for shape in shapes for word in shape.split(" ") if word and word != "_" and is_name(word)}
    if not names:
        return None
    is_strict = case.check == "guard" and always_runs(edit.site)
    candidates: Iterable[Scope] = pairing.helpers
    if is_strict:
        values = {pairing.translate(word) for word in edit.statement.words & edit.holder.bound if is_variable(word)}
        candidates = dependable_helpers(case, case.target, values - {"self", "cls"})
    for helper in (*[case.target] * (holder is not edit.holder), *candidates):
        if (
            names <= helper.identifiers
            and _has_shapes(helper, shapes, is_strict)
            and not _both_called(case, helper, shapes)
        ):
            return helper
    return None


def _has_shapes(function: Scope, shapes: set[str], dependably: bool = False) -> bool:
    found = [statement for statement in function.statements if portable_shape(statement, function) in shapes]
    if shapes - {portable_shape(statement, function) for statement in found}:
        return False
    return not dependably or any(always_runs(s) or _opens_wrapper(s) for s in found)


def _opens_wrapper(statement: Statement) -> bool:
    """It stands in the function that a decorator returns."""
    holders = [holder.kind for holder in statement.ancestors()]
    return holders[:2] == ["def", "def"]


def _both_called(case: Case, helper: Scope, shapes: set[str]) -> bool:
    """The source called such a helper too, and needed the edit all the same."""
    if helper is case.edit.diff.new or not any(bare(w) == helper.name for w in case.edit.diff.old.words if is_name(w)):
        return False
    before = case.pairing.siblings.target.earlier(helper)
    return bool(before and _has_shapes(before, shapes))


def guard_with_same_error(case: Case) -> Statement | None:
    """A guard of the sibling's own, on other values, that raises the new guard's error, message and all."""
    pairing, diff = case.pairing, case.edit.diff
    errors = {_error(statement) for statement in case.edit.news} - {None}
    if errors and not case.edit.gained_words & case.change.guarded_flags:
        errors -= _errors(diff.old).keys()  # then the source has reworked a guard that both had
    for scope in (case.target, *pairing.helpers) if errors else ():
        twin = diff.new if scope is case.target else diff.new.module.scope_named_like(scope)
        for error in errors & _errors(scope).keys():
            if twin and any(statement not in case.edit.news for statement in _errors(twin).get(error, ())):
                continue
            for guard in filter(None, (statement.parent for statement in _errors(scope)[error])):
                same_values = set(filter(is_name, guard.words)) <= pairing.from_new.words(case.edit.statement)
                is_older = guard not in pairing.their_new_statements and pairing.siblings.target.earlier(scope)
                if is_guard(guard) and is_older and not same_values:
                    return guard
    return None


def raised_elsewhere(case: Case) -> Scope | None:
    """Another function that the source had, which gained the error that a removed guard raised."""
    errors = set(map(_error, case.edit.olds)) - {None}
    others = (e for e in case.pairing.siblings.source.edits if errors and e.diff is not case.edit.diff)
    gaining = (e for e in others if not e.in_new_scope and not errors.isdisjoint(map(_error, e.news)))
    return next((edit.holder for edit in gaining), None)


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
    if (
        case.action in (Action.REMOVE, Action.NEST)
        or case.still_stands
        or (case.parts and Outcome.DIFFERS not in case.parts)
    ):
        return None
    pairing, first, strict = case.pairing, case.edit.statement, case.check in ("guard", "flag")
    for ours in case.edit.news:
        theirs = case.theirs if ours is first else pairing.counterpart(ours)
        if theirs is None or (ours is not first and theirs.parent is not pairing.counterpart(ours.parent or ours)):
            continue
        tokens, key = pairing.from_new.tokens(ours), pairing.from_new.key(ours)
        has_ours_too = ours.kind != "raise" and pairing.their_keys[key] >= pairing.our_keys[key] > 0
        if key == theirs.key or has_ours_too:
            continue
        both_changed = theirs in pairing.their_new_statements
        decisive = is_guard(ours) or ours.kind in ("raise", "parameter") or (strict and ours is first)
        if (both_changed or (strict and decisive)) and _contradict(
            ours, theirs, pairing.renames, decisive, both_changed
        ):
            return ours, theirs
        if both_changed and _one_name_apart(case, tokens, theirs):
            return ours, theirs
    return None


def _one_name_apart(case: Case, tokens: list[str], theirs: Statement) -> bool:
    """Such as `self.port = port` beside `self.port = text`, when the sibling has both variables."""
    differing = differing_tokens(tokens, theirs.tokens)
    if len(differing) != 1 or theirs.kind != "assign":
        return False
    return all(name in scope.bound for name in differing[0] for scope in (case.target, case.edit.diff.new))


def _contradict(ours: Statement, theirs: Statement, renames: Mapping[str, str], texts: bool, is_new: bool) -> bool:
    """With `texts`, strings count as values; otherwise they are taken for labels."""
    tokens = [renames.get(token, token) for token in ours.tokens]
    if ours.kind == theirs.kind == "raise":
        kinds = [next((bare(t) for t in reversed(_raised(s)) if is_name(t)), "") for s in (ours, theirs)]
        return kinds[0] != kinds[1] and _raised(theirs) != tokens[1 : len(_raised(ours)) + 1]
    (our_names, our_values), (their_names, their_values) = map(_names_and_values, (tokens, theirs.tokens))
    if our_names != their_names or (len(our_values) != len(their_values) and not texts):
        return False
    differing = set(our_values) ^ set(their_values)
    keys = {word for s in (ours, theirs) for node in s.nodes if (word := field_read(node)) and word[0] == "'"}
    if differing & keys and not (is_new and ours.assigned & theirs.assigned):
        return False  # another key is another setting
    if differing or not is_guard(ours):
        return any(token[0] != "'" or texts for token in differing)
    return _meaning(ours, renames)[0] != _meaning(theirs, {})[0]  # the same words, but `a < b` for `b < a`


def _raised(statement: Statement) -> list[str]:
    raised = statement.node.exc if isinstance(statement.node, ast.Raise) else None
    return tokens_of(raised.func if isinstance(raised, ast.Call) else raised)


def _names_and_values(tokens: list[str]) -> tuple[list[str], list[str]]:
    """Values are literals, operators and named states."""

    def is_value(token: str) -> bool:
        return token[0] in "#'~" or (token.isupper() and (token[0] == "." or is_variable(token)))

    return sorted(t for t in tokens if is_name(t) and not is_value(t)), list(filter(is_value, tokens))
