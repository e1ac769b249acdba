"""How likely it is that a difference was forgotten. Every finding of an audit passes through `rated`."""

from consistency.audit.consensus import Split
from consistency.audit.model import Origin
from consistency.findings import Confidence, Finding, Verdict
from consistency.relevance import weights
from consistency.relevance.confidence import rate
from consistency.relevance.gap import Gap
from consistency.rules.model import GroupRule

# What only an audit knows, as factors on the odds. They can make a warning of a note, but never an error.
NEVER_AGREED = 0.5  # no commit is known that edited one side alone
FRESH = 4.0  # the latest commit did; the factor falls towards 1 as the difference is lived with
HALF_LIFE = 180 * 24 * 3600  # seconds


def rated(finding: Finding, split: Split, member: int, edit: Origin | None, now: float, rule: GroupRule) -> Finding:
    """The answer's `gap` holds both functions and what differs, as in `check`. `edit` made one side the newer."""
    answer = split.answers[member]
    if finding.verdict is Verdict.FOREIGN or (gap := answer.gap) is None:
        return finding
    is_one_sided = edit is not None and edit.act != "omitted"
    if is_one_sided:  # the other version is then just the older one, and not the sibling's own
        gap = Gap([gap.judgements[0]._replace(verdict=Verdict.MISSING)], gap.whole, gap.answers, gap.family)
    if gap.pairing:
        gap.pairing.likeness = answer.likeness  # what `check` would have found before the change
    confidence, score, reason = rate(gap)
    reason = reason.replace("were the same before this change", "are the same but for this").replace(" were ", " are ")
    age = max(now - edit.time, 0) if edit else 0
    factor = split.agreeing * (FRESH ** (0.5 ** (age / HALF_LIFE)) if is_one_sided else NEVER_AGREED)
    score = score * factor / (score * factor + 1 - score)
    if confidence is Confidence.LOW and 2 * split.agreeing > split.voters:
        confidence, reason = Confidence.MEDIUM, "What most members share binds the rest."
    elif confidence is Confidence.LOW and is_one_sided and score >= weights.MEDIUM:
        confidence, reason = Confidence.MEDIUM, "A recent commit edited only one side."
    severity = rule.severity_at(finding.check, confidence)
    return finding._replace(severity=severity, confidence=confidence, score=score, reason=reason)
