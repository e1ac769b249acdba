"""Does the sibling have a change? Each edit is put to the function that holds its code there."""

from collections.abc import Iterator

from consistency.findings import Verdict
from consistency.match.case import Case, Judgement
from consistency.match.changes import Change, Changes
from consistency.match.diff import Action, Edit
from consistency.match.member_diff import portable_shape
from consistency.match.pairing import Siblings
from consistency.outline.guards import flag_written
from consistency.outline.module import Scope
from consistency.outline.project import base_names
from consistency.outline.statements import Statement
from consistency.presence.dependencies import with_dependencies
from consistency.presence.edits import judge_edit
from consistency.presence.search import search_in


def judge_change(change: Change, changes: Changes, siblings: Siblings) -> list[Judgement]:
    judgements = [judgement for edit in change.edits for judgement in judge_in_sibling(edit, change, changes, siblings)]
    return with_dependencies(judgements, change, changes)


def judge_in_sibling(edit: Edit, change: Change, changes: Changes, siblings: Siblings) -> list[Judgement]:
    check, ours = changes.check(edit), edit.diff.new
    target = siblings.counterpart(edit.diff)
    if target is ours:
        return [Judgement(edit, check, Verdict.PRESENT, "The sibling inherits this function.", target)]
    if target and edit.in_new_scope and siblings.target.earlier(target):
        return [Judgement(edit, check, Verdict.FOREIGN, "The sibling had that function before the source did.", target)]
    is_a_helper = edit.in_new_scope and (ours.name in siblings.source.newly_used or check == "guard" or not ours.owner)
    if not target and is_a_helper:
        return [Judgement(edit, check, Verdict.PRESENT, "It is judged where it is used.", ours)]
    if target := target or _stand_in(edit, siblings):
        case = Case(edit, check, change, siblings.pairing(edit.diff, target))
        if helper := _helper_with_its_code(case):
            case = Case(edit, check, change, siblings.pairing(edit.diff, helper))
        return judge_edit(case, changes.check)
    their_class = ours.owner and siblings.counterparts.of(ours.owner)
    writes = [statement for statement in edit.news if flag_written(statement)]
    if their_class and writes and check == "flag":
        return [_transition(edit, writes, their_class, siblings)]
    place = their_class or siblings.target.new.module.top
    sentence = f"The sibling has no `{ours.name or ours.module.path}`."
    return [Judgement(edit, check, Verdict.FOREIGN, sentence, place, is_unmatched=True)]


def _anchors(edit: Edit) -> set[str]:
    """By what the edited passage can be known in another function."""
    site, kept = edit.site, edit.diff.alignment.backward
    beside = *site.before(1), site, *site.after(1)
    around = [s for s in (*beside, site.parent) if s and s in kept and s is not edit.diff.new.statement]
    scope = edit.diff.old if edit.olds else edit.diff.new
    return {portable_shape(s, scope) for s in edit.olds[:1] or around if len(s.words) > 1 and not edit.in_signature}


def _holds(function: Scope, anchors: set[str]) -> bool:
    return any(portable_shape(statement, function) in anchors for statement in function.statements)


def _stand_in(edit: Edit, siblings: Siblings) -> Scope | None:
    """For a function that the sibling lacks: the twin of a class that inherits it, or a caller with its code inline."""
    ours, source = edit.diff.new, siblings.source.new
    if not ours.is_function or edit.in_new_scope:
        return None
    for heir in source.module.classes if ours.owner else ():
        if heir is not ours.owner and base_names(heir) and siblings.project.method(heir, ours.key) is ours:
            if (twin := siblings.counterparts.of(heir)) and (method := twin.members.get(ours.key)):
                return method
    anchors = _anchors(edit)
    callers = (f for f in source.module.functions if anchors and f is not ours and f"{ours.name}(" in f.text)
    return next((twin for twin in map(siblings.counterparts.of, callers) if twin and _holds(twin, anchors)), None)


def _helper_with_its_code(case: Case) -> Scope | None:
    """The sibling may keep the edited passage in a helper of its own, or in a companion file."""
    siblings, edit = case.pairing.siblings, case.edit
    had_it = edit.olds and case.pairing.at_base.is_exact(edit.olds[0])
    is_placed = (
        case.theirs or had_it or (edit.action is Action.ADD and any(s and case.shared(s) for s in case.neighbours()))
    )
    anchors = set() if is_placed or (case.check == "guard" and not edit.olds and case.is_at_entry) else _anchors(edit)
    if not anchors or _holds(case.target, anchors):
        return None
    ours = {function.name for function in siblings.source.new.module.functions}
    own_files = (siblings.target.new.module, *siblings.target.new.companions)
    helpers = dict.fromkeys(step.scope for step in search_in(case.pairing).theirs.in_helpers)
    return next((h for h in helpers if h.module in own_files and h.name not in ours and _holds(h, anchors)), None)


def _transition(edit: Edit, writes: list[Statement], cls: Scope, siblings: Siblings) -> Judgement:
    """A flag moves in a function that the sibling does not have. It needs a place there all the same."""
    ours, flag = edit.holder, flag_written(writes[0])
    assert flag
    names = {flag.name}.union(*(names for names in siblings.aliases if flag.name in names))
    states = {statement.tokens[-1] for statement in writes}
    for base in siblings.project.lineage(cls):
        for method in base.members.values():
            # A write that mirrors another of the source's, such as the constructor's, does not stand for this one.
            twin = ours.owner and ours.owner.members.get(method.key)
            if method.name != "__init__" and states <= {*_states(method, names)} - {*_states(twin, names)}:
                return Judgement(edit, "flag", Verdict.PRESENT, f"`{method.symbol}` sets it.", cls)
    sentence = f"`{ours.name}` moves `{flag}`, and the sibling has no function of that name."
    return Judgement(edit, "flag", Verdict.MISSING, sentence, cls)


def _states(method: Scope | None, flags: set[str]) -> Iterator[str]:
    statements = method.statements if method and any(map(method.has_attribute, flags)) else []
    return (s.tokens[-1] for s in statements if (flag := flag_written(s)) and flag.name in flags)
