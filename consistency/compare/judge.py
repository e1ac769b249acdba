"""Gives each edit of a change its verdict for one sibling, first alone and then in the light of the others."""

from typing import NamedTuple

from consistency.compare.case import Case
from consistency.compare.changes import Change, Changes, Name, meanings
from consistency.compare.diff import Action, Edit
from consistency.compare.evidence import EVIDENCE
from consistency.compare.pairing import Siblings
from consistency.findings import Verdict
from consistency.outline.guards import flag_written
from consistency.outline.module import Scope


class Judgement(NamedTuple):
    edit: Edit
    check: str
    verdict: Verdict
    evidence: str  # its name
    sentence: str
    target: Scope  # where it is lacking
    case: Case | None = None  # None if the sibling has no such function


def judge(change: Change, changes: Changes, siblings: Siblings) -> list[Judgement]:
    judgements = [_judge_alone(edit, change, changes, siblings) for edit in change.edits]
    while revised := _revise(judgements, changes):
        judgements = [revised.get(judgement.edit, judgement) for judgement in judgements]
    return judgements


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
    if target:
        return weigh(Case(edit, check, change, siblings.pairing(edit.diff, target)))
    their_class = ours.owner and siblings.counterparts.of(ours.owner)
    flags = {flag for statement in edit.news if (flag := flag_written(statement))}
    if their_class and flags:
        sentence = f"`{ours.name}` moves `{min(flags)}`, and the sibling has no function of that name."
        return Judgement(edit, "flag", Verdict.MISSING, "unplaced_transition", sentence, their_class)
    place = their_class or siblings.target.new.module.top
    return Judgement(edit, check, Verdict.FOREIGN, "no_such_function", f"The sibling has no `{ours.name}`.", place)


def _revise(judgements: list[Judgement], changes: Changes) -> dict[Edit, Judgement]:
    """Missing edits that make no sense without edits that are foreign."""
    foreign = [j for j in judgements if j.verdict is Verdict.FOREIGN]
    others = [j for j in judgements if j.verdict is not Verdict.FOREIGN]
    missing = [j for j in others if j.verdict is Verdict.MISSING]
    supplied = {name for j in others if j.case for name in changes.introduced_by(j.edit)}
    withheld = {
        name for j in foreign if j.evidence != "own_definition" for name in changes.introduced_by(j.edit)
    } - supplied
    used_abroad = {name for j in foreign for name in _reads(j.edit, changes)}
    used_here = {name for j in others for name in _reads(j.edit, changes)}
    revised = {}
    for judgement in missing:
        introduced = changes.introduced_by(judgement.edit)
        if needs := {name for name in _reads(judgement.edit, changes) & withheld if not _sibling_has(judgement, name)}:
            reason = "needs_foreign_edit", f"It uses `{_first(needs)}`, which comes from code that the sibling lacks."
        elif judgement.edit.action is Action.ADD and introduced & used_abroad and not introduced & used_here:
            reason = "serves_foreign_edit", f"`{_first(introduced)}` is used only in code that the sibling lacks."
        else:
            continue
        revised[judgement.edit] = judgement._replace(verdict=Verdict.FOREIGN, evidence=reason[0], sentence=reason[1])
    return revised


def _reads(edit: Edit, changes: Changes) -> set[Name]:
    return {name for word in edit.gained_words for name in meanings(word, edit)} - changes.introduced_by(edit)


def _sibling_has(judgement: Judgement, name: Name) -> bool:
    if judgement.case is None:
        return False
    pairing = judgement.case.pairing
    if name[0]:
        return pairing.translate(name[1]) in judgement.target.bound
    return pairing.siblings.class_mentions(pairing.target_class, name[1])


def _first(names: set[Name] | frozenset[Name]) -> str:
    return min(name for _, name in names)
