"""Evidence from all that happened to one function. When one sibling is rebuilt, the scraps that happen to fit the
other are no news to anyone."""

from collections import defaultdict
from collections.abc import Iterator

from consistency.findings import Verdict
from consistency.match.case import Judgement
from consistency.match.diff import Action, Edit, ScopeDiff
from consistency.match.member_diff import MemberDiff

REBUILT = 6  # statements that do not fit the sibling; fewer are an ordinary edit
MOVED_OUT = 0.5  # of the removed lines


def in_rebuilt_functions(judgements: list[Judgement], source: MemberDiff) -> Iterator[Judgement]:
    """The revised judgements."""
    functions: dict[ScopeDiff, list[Judgement]] = defaultdict(list)
    for judgement in judgements:
        if judgement.case:
            functions[judgement.edit.diff].append(judgement)
    for diff, alike in functions.items():
        missing = [j for j in alike if j.verdict is Verdict.MISSING and not _stands_alone(j)]
        if missing and (sentence := split_up(diff, alike, source) or rewritten(alike, missing)):
            yield from (j.revised(Verdict.FOREIGN, "rebuilt", sentence) for j in missing)


def split_up(diff: ScopeDiff, judgements: list[Judgement], source: MemberDiff) -> str | None:
    removed = [s for edit in diff.edits if edit.action is Action.REMOVE for s in edit.olds if len(s.words) > 1]
    if len(removed) < REBUILT or not _misfits(judgements):
        return None
    moved = sum(source.appears_elsewhere(statement, diff) for statement in removed)
    return "The function was split up: its code moved elsewhere." if moved >= MOVED_OUT * len(removed) else None


def rewritten(judgements: list[Judgement], missing: list[Judgement]) -> str | None:
    misfits = sum(_size(j.edit) for j in _misfits(judgements) if j.edit.olds)
    if misfits >= REBUILT and 2 * misfits >= sum(_size(j.edit) for j in missing):
        return "The function was rewritten, mostly in code that the sibling does not share."
    return None


def _misfits(judgements: list[Judgement]) -> list[Judgement]:
    """Edits to code that the sibling never had."""
    never_had = (j for j in judgements if j.evidence == "already_gone" and j.case and not j.case.pairing.their_edits)
    return [*(j for j in judgements if j.verdict is Verdict.FOREIGN and j.evidence != "moved_away"), *never_had]


def _stands_alone(judgement: Judgement) -> bool:
    """A signature, a guard at the entry and a state flag do not depend on how the body is written."""
    case = judgement.case
    if judgement.check == "signature" or judgement.evidence in ("entry_guard", "guards_parameters"):
        return True
    return bool(case and judgement.edit.gained_words & case.change.guarded_flags and judgement.check != "code")


def _size(edit: Edit) -> int:
    return max(len(edit.olds), len(edit.news))
