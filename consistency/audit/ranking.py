"""How suspicious a difference is: what differs, how alike the rest is, and how many members agree."""

from consistency.audit.model import Kind
from consistency.audit.statements import Draft
from consistency.findings import Verdict

WEIGHTS = {
    Kind.GUARD: 1.0,
    Kind.CONDITION: 1.0,
    Kind.EXCEPTION: 0.95,
    Kind.FLAG: 0.85,
    Kind.DEFAULT: 0.8,
    Kind.USE: 0.75,
    Kind.CONSTANT: 0.7,
    Kind.VALUE: 0.7,
    Kind.PARAMETER: 0.65,
    Kind.ARGUMENT: 0.6,
    Kind.METHOD: 0.6,
}
UNLIKE = 0.3  # the share of its weight that a difference keeps between functions with nothing else in common
EVEN = 0.8  # and where as many members deviate as agree
OUTVOTED = 0.6  # and where more deviate


def rank(draft: Draft) -> tuple[int, tuple[str, ...]]:
    """A score from 0 to 100, with its reasons. It orders differences and is no probability."""
    applying = [answer for answer in draft.deviations.values() if answer.verdict is not Verdict.FOREIGN]
    if not applying:
        return 0, ()
    agreeing = 1 + len(draft.answers) - len(draft.deviations)
    consensus = 1.0 if agreeing > len(applying) else EVEN if agreeing >= len(draft.deviations) else OUTVOTED
    # A guard on a state flag applies however little the bodies resemble each other.
    closeness = 1.0 if draft.flags else UNLIKE + (1 - UNLIKE) * draft.likeness
    score = WEIGHTS[draft.kind] * max(answer.weight for answer in applying) * closeness * consensus
    reasons = [f"{agreeing} of {1 + len(draft.answers)} members agree."] * (agreeing > 1)
    if draft.kind is not Kind.METHOD:
        reasons.append(f"The rest is {draft.likeness:.0%} alike.")
    return max(round(100 * score), 1), tuple(reasons)
