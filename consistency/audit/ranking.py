"""How likely it is that a difference was forgotten. Every finding of an audit passes through `rated`."""

from typing import NamedTuple

from consistency.audit.consensus import Split
from consistency.audit.contrast import Answer
from consistency.audit.model import Kind
from consistency.checks.definition import confidence as definitions
from consistency.findings import Confidence, Finding, Verdict
from consistency.relevance import weights
from consistency.relevance.confidence import Rating, rate
from consistency.relevance.gap import Gap
from consistency.rules.model import GroupRule

# What only an audit knows, as factors on the odds. They move a finding between note and warning, and make no error.
NEVER_AGREED = 0.5  # the two have differed since the younger was written
FRESH = 4.0  # the latest commit edited one side; the factor falls towards 1 as the difference is lived with
HALF_LIFE = 180 * 24 * 3600  # seconds
WHOLE_FUNCTION = 0.4  # its score says how alike two interfaces are, and this sets that beside a statement's odds
ALIKE = 0.5  # the likeness of the rest from which ordinary code is compared
_CONCURRENCY = frozenset(("asyncio", "anyio", "trio", "threading", "concurrent"))


class Past(NamedTuple):
    """With no history, neither holds. Both do if the newer version came with its function."""

    never_agreed: bool = False
    edited_ago: float | None = None  # seconds since a commit edited one side alone


def rated(finding: Finding, kind: Kind, split: Split, member: int, past: Past, rule: GroupRule) -> Finding:
    answer = split.answers[member]
    if finding.verdict is Verdict.FOREIGN:
        return finding
    confidence, score, reason = _as_if_new(answer, past.edited_ago is not None or finding.check != "code")
    factor = split.agreeing * (NEVER_AGREED if past.never_agreed else 1)
    if past.edited_ago is not None:
        factor *= FRESH ** (0.5 ** (past.edited_ago / HALF_LIFE))
    score = score * factor / (score * factor + 1 - score)
    is_shared = 2 * split.agreeing > split.voters
    excuse = kind.check == "code" and not rule.leader and _excuse(kind, answer, past.never_agreed and not is_shared)
    if excuse:
        confidence, reason = Confidence.LOW, excuse
    elif confidence is Confidence.LOW and is_shared:
        confidence, reason = Confidence.MEDIUM, "What most members share binds the rest."
    elif confidence is Confidence.LOW and past.edited_ago is not None and score >= weights.MEDIUM:
        confidence, reason = Confidence.MEDIUM, "A recent commit edited only one side."
    severity = rule.severity_at(finding.check, confidence)
    return finding._replace(severity=severity, confidence=confidence, score=score, reason=reason)


def _excuse(kind: Kind, answer: Answer, never_agreed: bool) -> str | None:
    """Why a difference in ordinary code is taken as meant."""
    words = answer.asked[0].words.union(answer.theirs.words if answer.theirs else ())
    pairing = answer.gap and answer.gap.pairing
    if pairing and pairing.dialect.across_flavours and kind is not Kind.AWAIT and words & _CONCURRENCY:
        return "It is about the concurrency model."
    if answer.likeness < ALIKE and kind is not Kind.USE:
        return "The two functions go about their work in different ways."
    is_reworded = answer.verdict is Verdict.CONFLICT and kind in (Kind.STATEMENT, Kind.BRANCH)
    if never_agreed and (answer.likeness < 1 or is_reworded):
        return "The two never agreed on this, and differ in more."
    return None


def _as_if_new(answer: Answer, is_edit: bool) -> Rating:
    """What `check` would say. `is_edit` takes a version of the sibling's own for one that the holder has changed."""
    if answer.lack:
        confidence, score, reason = definitions.rate(answer.lack.facts)
        return Rating(confidence, score * WHOLE_FUNCTION, reason.replace(" had ", " have "))
    gap = answer.gap
    assert gap and gap.pairing
    gap.pairing.likeness = answer.likeness  # what it would have found before the change
    if is_edit:
        gap = Gap([gap.judgements[0]._replace(verdict=Verdict.MISSING)], gap.whole, gap.answers, gap.family)
    confidence, score, reason = rate(gap)
    reason = reason.replace("were the same before this change", "are the same but for this").replace(" were ", " are ")
    return Rating(confidence, score, reason.replace("the very code that was edited", "the code around it"))
