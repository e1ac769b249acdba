"""Was a definition forgotten, or meant for one sibling?"""

from typing import NamedTuple

from consistency.findings import Confidence
from consistency.relevance.confidence import Rating

HIGH = 0.85
MEDIUM = 0.6
TWINS = 0.25  # added for a sync and an async twin, whose users expect one interface
OUTSIDE_A_CLASS = 0.8  # callers can import a function or class from the other file
DOUBTFUL = 0.5


class Facts(NamedTuple):
    shared: float  # how much the two had in common before, from 0 to 1
    are_twins: bool = False
    unknown: float = 0.0  # the share of what the new code rests on that the sibling lacks
    is_outside_class: bool = False
    family: tuple[int, int] = (1, 2)  # the members that have it, of those that could
    binding: str = ""  # why it is needed, whatever the rest says
    doubt: str = ""  # why it is unlikely, whatever the rest says


def rate(facts: Facts) -> Rating:
    score, reason = _weigh(facts)
    level = Confidence.HIGH if score >= HIGH else Confidence.MEDIUM if score >= MEDIUM else Confidence.LOW
    return Rating(level, round(score, 3), f"{reason[0].upper()}{reason[1:]}.")


def _weigh(facts: Facts) -> tuple[float, str]:
    if facts.binding:
        return 1.0, facts.binding
    score = min(facts.shared + TWINS * facts.are_twins, 1)
    score *= max(1 - facts.unknown * (1 if facts.are_twins else 2), 0)  # a twin can be given the same state
    score *= OUTSIDE_A_CLASS if facts.is_outside_class else 1
    having, members = facts.family
    if facts.doubt:
        return score * DOUBTFUL, facts.doubt
    if members > 2:
        score = max(having / (members - 1), MEDIUM) if 2 * having > members else score * having / members
        return score, f"{having} of the group's {members} members {'have' if having > 1 else 'has'} it this way"
    subject = "the sync and the async twin" if facts.are_twins else "the two"
    only = "only " * (facts.shared + TWINS * facts.are_twins < MEDIUM)
    reason = f"{subject} had {only}{facts.shared:.0%} of their definitions in common"
    if score < MEDIUM and facts.unknown:
        return score, f"{reason}, and it uses what the sibling does not have"
    if score < MEDIUM and facts.is_outside_class:
        return score, f"{reason}, and callers can import it from the other file"
    return score, reason
