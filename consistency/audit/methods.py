"""Public methods and functions that a member lacks."""

from consistency.audit.belongings import unknown_names
from consistency.audit.consensus import Split
from consistency.audit.contrast import Answer, StandingEdit
from consistency.audit.grid import FEW, Grid, Versions
from consistency.findings import Verdict
from consistency.match.case import Judgement
from consistency.match.diff import Action, ScopeDiff
from consistency.match.names import plain_name
from consistency.match.pairing import Siblings
from consistency.match.sequences import overlap
from consistency.outline.module import Scope
from consistency.relevance.gap import Answers, Gap

LEAST_SHARED = 0.5  # of two interfaces: with less, a method that one lacks is the rule


def lacking_method(row: Versions, grid: Grid) -> Split | None:
    holder = next((member for member in row if grid.binds(member)), None)
    if holder is None or not (scope := row[holder]).is_function or "#" in scope.key:
        return None
    is_public = not scope.name.startswith("_") or (scope.name.endswith("__") and scope.name != "__init__")
    if not is_public or scope.module is not grid.codes[holder].module:
        return None
    answers = {member: Answer(Verdict.PRESENT, theirs=row[member].statement) for member in row if member != holder}
    others = [member for member in grid.order if member not in row]
    is_rare = 2 * len(row) < len(grid.codes) and grid.group.rule.leader is None
    voters = len(grid.codes)
    for member in others[:FEW] if is_rare else others:
        siblings = grid.siblings(holder, member)
        if home := siblings.counterparts.of(scope.owner or scope.module.top):
            answers[member] = _ask(scope, home, siblings, is_alone=len(row) == 1)
        else:
            voters -= 1
    split = Split(row, holder, scope.statement, answers, voters)
    return split if split.deviations else None


def _ask(scope: Scope, home: Scope, siblings: Siblings, is_alone: bool) -> Answer:
    """`home` is the sibling's class or top level that would hold the function."""
    if home.is_class and (inherited := siblings.project.method(home, scope.name)):
        return Answer(Verdict.PRESENT, f"It inherits `{inherited.symbol}`.")
    if scope.name in home.bound or (home.is_class and siblings.class_mentions(home, scope.name)):
        return Answer(Verdict.PRESENT, "It has that name, though not as a function of its own.")
    shared = overlap(*({*map(plain_name, holder.members)} for holder in (scope.owner or scope.module.top, home)))
    verdict, sentence = Verdict.MISSING, f"The two share {shared:.0%} of their functions."
    if is_alone and (unknown := next(unknown_names(scope, home, siblings), None)):
        verdict, sentence = Verdict.FOREIGN, f"It uses `{unknown}`, which the sibling does not have."
    elif is_alone and shared < LEAST_SHARED:
        verdict = Verdict.FOREIGN
    edit = StandingEdit(Action.ADD, ScopeDiff(scope, scope), [], [scope.statement])
    judgements = [Judgement(edit, "signature", verdict, sentence, home)]
    answers = Answers(siblings, judgements)
    return Answer(verdict, sentence, None, Gap(judgements, judgements, answers, [answers]), shared)
