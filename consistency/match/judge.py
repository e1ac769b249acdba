"""Gives each edit of a change its verdict for one sibling, first alone and then in the light of the others."""

from collections.abc import Iterator, Sequence

from consistency.findings import Verdict
from consistency.match.case import Case, Judgement
from consistency.match.changes import Change, Changes
from consistency.match.diff import Action, Edit
from consistency.match.equivalents import has_inline, helper_with
from consistency.match.evidence import EVIDENCE, foreign, present, unplaced
from consistency.match.evidence.names import names_of
from consistency.match.evidence.of_change import revise
from consistency.match.evidence.of_function import in_rebuilt_functions
from consistency.match.evidence.of_member import own_work
from consistency.match.member_diff import portable_shape
from consistency.match.pairing import Siblings
from consistency.outline.guards import flag_written, is_guard
from consistency.outline.module import Scope
from consistency.outline.project import base_names
from consistency.outline.statements import Statement
from consistency.outline.tokens import bare

_NO_PLACE = names_of(
    foreign.unknown_names,
    unplaced.no_such_statement,
    unplaced.no_such_block,
    unplaced.no_shared_code,
    present.already_gone,
)


def judge(changes: Changes, others: Sequence[Siblings]) -> list[dict[Change, list[Judgement]]]:
    """For each sibling, the verdicts on each change's edits."""
    by_change = {change: _judge_change(change, changes, others) for change in changes.all}
    return [_in_functions({c: verdicts[n] for c, verdicts in by_change.items()}, changes) for n in range(len(others))]


def _judge_change(change: Change, changes: Changes, others: Sequence[Siblings]) -> list[list[Judgement]]:
    verdicts = [[_judge_alone(edit, change, changes, siblings) for edit in change.edits] for siblings in others]
    adopted = {j.edit for judgements in verdicts for j in judgements if _made_it_too(j)}
    private = {j.edit for judgements in verdicts for j in judgements if j.evidence == "own_logging"}
    return [revise([_with_precedent(j, adopted, private) for j in alike], change, changes) for alike in verdicts]


def _in_functions(verdicts: dict[Change, list[Judgement]], changes: Changes) -> dict[Change, list[Judgement]]:
    everything = [judgement for judgements in verdicts.values() for judgement in judgements]
    revised = {judgement.edit: judgement for judgement in in_rebuilt_functions(everything, changes.diff)}
    final = {}
    for change, judgements in verdicts.items():
        if any(judgement.edit in revised for judgement in judgements):
            judgements = revise([revised.get(j.edit, j) for j in judgements], change, changes)
        final[change] = judgements
    revised = {judgement.edit: judgement for judgement in own_work(final)}
    return {
        change: [revised.get(j.edit, j) for j in judgements]
        + [found for j in judgements for found in _lacking_inside(j, change)]
        for change, judgements in final.items()
    }


def weigh(case: Case) -> Judgement:
    for verdict, evidence in EVIDENCE:
        if sentence := evidence(case):
            return Judgement(case.edit, case.check, verdict, evidence.__name__, sentence, case.target, case)
    raise AssertionError("the last piece of evidence always holds")


def _judge_alone(edit: Edit, change: Change, changes: Changes, siblings: Siblings) -> Judgement:
    check, ours = changes.check(edit), edit.diff.new
    target = siblings.counterpart(edit.diff)
    if target is ours:
        return Judgement(edit, check, Verdict.PRESENT, "inherited", "The sibling inherits this function.", target)
    if target and edit.in_new_scope and siblings.target.earlier(target):
        sentence = "The sibling had that function before the source did."
        return Judgement(edit, check, Verdict.FOREIGN, "older_function", sentence, target)
    if target:
        return _in_function_or_helper(Case(edit, check, change, siblings.pairing(edit.diff, target)))
    if edit.in_new_scope and (ours.name in siblings.source.newly_used or check == "guard" or not ours.owner):
        return Judgement(edit, check, Verdict.PRESENT, "goes_with_its_use", "It is judged where it is used.", ours)
    if stand_in := _stand_in(edit, siblings):
        return weigh(Case(edit, check, change, siblings.pairing(edit.diff, stand_in)))
    their_class = ours.owner and siblings.counterparts.of(ours.owner)
    writes = [statement for statement in edit.news if flag_written(statement)]
    if their_class and writes and check == "flag":
        return _transition(edit, writes, their_class, siblings)
    place = their_class or siblings.target.new.module.top
    return Judgement(
        edit,
        check,
        Verdict.FOREIGN,
        "no_such_function",
        f"The sibling has no `{ours.name or ours.module.path}`.",
        place,
    )


def _stand_in(edit: Edit, siblings: Siblings) -> Scope | None:
    """For a function that the sibling lacks: the twin of a class that inherits it, or a caller with its code inline."""
    ours, source = edit.diff.new, siblings.source.new
    if not ours.is_function or edit.in_new_scope:
        return None
    for heir in source.module.classes if ours.owner else ():
        if heir is not ours.owner and base_names(heir) and siblings.project.method(heir, ours.key) is ours:
            if (twin := siblings.counterparts.of(heir)) and (method := twin.members.get(ours.key)):
                return method
    site = edit.site
    beside = site.parent.children[max(site.position - 1, 0) : site.position + 2] if site.parent else []
    anchors = {
        portable_shape(s, edit.diff.old)
        for s in edit.olds[:1] or beside
        if s is not site or edit.olds
        if len(s.words) > 1
    }
    callers = (f for f in source.module.functions if f is not ours and f"{ours.name}(" in f.text)
    twins = filter(None, map(siblings.counterparts.of, callers if anchors and not edit.in_signature else ()))
    return next((twin for twin in twins if any(portable_shape(s, twin) in anchors for s in twin.statements)), None)


def _transition(edit: Edit, writes: list[Statement], cls: Scope, siblings: Siblings) -> Judgement:
    """A flag moves in a function that the sibling does not have. It needs a place there all the same."""
    ours, flag = edit.holder, flag_written(writes[0]) or ""
    names = {bare(flag)}.union(*(names for names in siblings.aliases if bare(flag) in names))
    states = {_state(statement) for statement in writes}
    for base in siblings.project.lineage(cls):
        for method in base.members.values():
            # A write that mirrors another of the source's, such as the constructor's, does not stand for this one.
            twin = ours.owner and ours.owner.members.get(method.key)
            if method.name != "__init__" and states <= _states(method, names) - _states(twin, names):
                return Judgement(edit, "flag", Verdict.PRESENT, "placed", f"`{method.symbol}` sets it.", cls)
    sentence = f"`{ours.name}` moves `{flag}`, and the sibling has no function of that name."
    evidence = (
        "unplaced_shared_transition"
        if any(siblings.class_mentions(cls, name) for name in names)
        else "unplaced_transition"
    )
    return Judgement(edit, "flag", Verdict.MISSING, evidence, sentence, cls)


def _states(method: Scope | None, flags: set[str]) -> set[str]:
    statements = method.statements if method and any(map(method.has_attribute, flags)) else []
    return {_state(s) for s in statements if (flag := flag_written(s)) and bare(flag) in flags}


def _state(write: Statement) -> str:
    return write.tokens[-1]


def _in_function_or_helper(case: Case) -> Judgement:
    """The sibling may keep the edited code in a helper, or in a companion file."""
    judgement = weigh(case)
    if judgement.evidence not in _NO_PLACE:
        return judgement
    pairing, siblings = case.pairing, case.pairing.siblings
    anchors = case.edit.olds[:1] or list(filter(None, case.neighbours())) or list(filter(None, [case.block]))
    keys = {
        portable_shape(s, case.edit.diff.old if case.edit.olds else case.edit.holder)
        for s in anchors
        if len(s.words) > 1
    }
    ours = {function.name for function in siblings.source.new.module.functions}
    for helper in pairing.helpers if keys else ():
        is_theirs = helper.module in (siblings.target.new.module, *siblings.target.new.companions)
        if is_theirs and helper.name not in ours and keys & {portable_shape(s, helper) for s in helper.statements}:
            there = weigh(Case(case.edit, case.check, case.change, siblings.pairing(case.edit.diff, helper)))
            return judgement if there.evidence == "no_such_block" else there
    return judgement


def _made_it_too(judgement: Judgement) -> bool:
    case = judgement.case
    return bool(judgement.verdict is Verdict.PRESENT and case and case.fresh_names & case.pairing.their_gains)


def _with_precedent(judgement: Judgement, adopted: set[Edit], private: set[Edit]) -> Judgement:
    """What holds for one sibling says something about the next."""
    if judgement.verdict is Verdict.MISSING and judgement.edit in private:
        return judgement.revised(Verdict.FOREIGN, "own_logging", "It only logs, and the siblings log their own way.")
    if judgement.evidence == "no_shared_code" and judgement.edit in adopted:
        return judgement.revised(
            Verdict.MISSING, "others_have_it", "Another sibling got it too, so it is no one's own."
        )
    return judgement


def _lacking_inside(judgement: Judgement, change: Change) -> Iterator[Judgement]:
    """Both got the block, but one version has a guard that the other lacks."""
    case = judgement.case
    if judgement.verdict is not Verdict.PRESENT or case is None or case.action is not Action.ADD:
        return
    if judgement.evidence in ("same_guard", "through_helper"):
        return
    for statement in case.edit.news[1:]:
        holder = statement.parent and case.pairing.counterpart(statement.parent)
        if (
            is_guard(statement)
            and holder in case.pairing.their_new_statements
            and not case.pairing.counterpart(statement)
        ):
            edit = Edit(Action.ADD, case.edit.diff, [], list(statement.walk()))
            inner = Case(edit, "guard", change, case.pairing)
            guards = [child for child in (holder.children if holder else ()) if is_guard(child)]
            has_another = any(guard not in case.pairing.from_new.backward for guard in guards)
            if not (inner.lacking or has_another or has_inline(inner) or helper_with(inner)):
                sentence = "Both got the block around it, and the sibling's lacks this guard."
                yield Judgement(edit, "guard", Verdict.MISSING, "lacking_inside", sentence, case.target, inner)
