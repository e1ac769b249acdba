"""Compares the functions that one change adds to two siblings."""

from consistency.checks.definition.confidence import HIGH
from consistency.checks.definition.interface import facts_of
from consistency.checks.definition.model import Alteration, Deed, Lack, label
from consistency.findings import Verdict
from consistency.match.case import Case, Judgement
from consistency.match.changes import Change
from consistency.match.diff import ScopeDiff
from consistency.match.pairing import Siblings
from consistency.outline.guards import is_log
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.presence.edits import judge_edit
from consistency.presence.search import search_in

ALIKE = 0.7  # the likeness below which two new functions were never meant to be the same
SLIPS = 2  # differences; with more, the author knew of them


def differences(alteration: Alteration, twin: Scope, siblings: Siblings) -> Lack | None:
    """About the one of the two that lacks more of the other."""
    ours = alteration.scope
    reverse = Siblings(siblings.target, siblings.source, siblings.aliases)
    if ours.is_stub or twin.is_stub or (likeness := siblings.pairing(ScopeDiff(ours, ours), twin).likeness_now) < ALIKE:
        return None
    is_older = siblings.target.old is not siblings.target.new and siblings.target.earlier(twin)
    forth, back = _lacking(ours, twin, siblings), _lacking(twin, ours, reverse)
    is_superset, back = not (forth and back), [] if is_older else back
    count = max(len(forth), len(back))
    if sum(len(j.edit.statement.words) for j in back) > sum(len(j.edit.statement.words) for j in forth):
        ours, twin, siblings, forth = twin, ours, reverse, back
    if not forth:
        return None
    first = max(forth, key=_decides)
    statement, version = first.edit.statement, _version(first)
    has = f"has `{version.brief}` where {label(ours, twin)} has" if version else "lacks"
    new_in = label(ours, twin) if is_older else "both"
    message = f"{label(twin, ours)} {has} `{statement.brief}`. The function is new in {new_in}."
    facts = facts_of(siblings, ours.owner or ours.module.top, twin.owner or twin.module.top)
    if is_older:
        facts = facts._replace(doubt="the sibling had that function before the source did")
    elif count > SLIPS:
        facts = facts._replace(doubt="the two differ in several places, which is seldom a slip")
    elif not (facts.are_twins or facts.shared >= HIGH):
        facts = facts._replace(doubt="the two siblings differed before")
    elif not _decides(first):
        facts = facts._replace(doubt="they differ in no condition and no default")
    return Lack(
        Alteration(Deed.DIFFERS, alteration.noun, ours.name, siblings.source, ours, new=statement),
        siblings,
        twin,
        twin.symbol,
        (version or twin).line,
        message,
        facts._replace(shared=facts.shared * likeness),
        Verdict.CONFLICT if version else Verdict.MISSING,
        tuple(f"Only {label(ours, twin)} has `{judgement.edit.statement.brief}`." for judgement in forth[:3]),
        copies=tuple(j.edit.statement for j in forth) if is_superset and all(map(_is_plain_addition, forth)) else (),
    )


def _lacking(ours: Scope, theirs: Scope, siblings: Siblings) -> list[Judgement]:
    """Guards at the entry and flags are left to their own checks."""
    search = search_in(siblings.pairing(ScopeDiff(ours, ours), theirs))
    judged = {s for edit in siblings.source.edits if edit.diff.new is ours for s in edit.news}
    absent: list[Statement] = []
    for statement in (*ours.decorators, *ours.parameters, *ours.statements):
        is_inside = any(above in absent for above in statement.ancestors())
        if statement.words and not (is_inside or statement in judged or is_log(statement) or statement.is_message):
            absent += [statement] * (not search.find(statement).holds)
    if not absent:
        return []
    diff = ScopeDiff.adding(ours, absent)
    change, pairing = Change(diff.edits, frozenset()), siblings.pairing(diff, theirs)
    judgements = (judge_edit(Case(edit, "code", change, pairing), lambda _: "code")[0] for edit in diff.edits)
    return [judgement for judgement in judgements if judgement.verdict in (Verdict.MISSING, Verdict.CONFLICT)]


def _is_plain_addition(judgement: Judgement) -> bool:
    """The sibling has no version of it, and nothing that it holds."""
    case, edit = judgement.case, judgement.edit
    is_shared = case and any(map(case.pairing.from_new.is_exact, edit.news))
    return not (is_shared or edit.in_signature or _version(judgement))


def _decides(judgement: Judgement) -> bool:
    """A test or a default, as opposed to the calls in which back ends differ by nature."""
    ours, theirs = judgement.edit.statement, _version(judgement)
    is_mirrored = theirs and ours.words == theirs.words and (ours.key == theirs.key or len(ours.clauses()) > 1)
    return ours.kind in ("if", "elif", "while", "assert", "parameter") and not is_mirrored


def _version(judgement: Judgement) -> Statement | None:
    return judgement.version or (judgement.case.theirs if judgement.case else None)
