"""Combines the signals into a confidence, with its reason."""

from collections.abc import Iterable
from math import exp
from typing import NamedTuple

from consistency.findings import Confidence, Verdict
from consistency.outline.guards import can_raise, flag_written, is_guard
from consistency.outline.token_types import Token
from consistency.relevance import weights
from consistency.relevance.gap import Gap
from consistency.relevance.signals import SIGNALS

MUCH_ALIKE = 0.65
REASONS = 2  # signals that a report names


class Rating(NamedTuple):
    confidence: Confidence
    score: float
    reason: str


def measure(gap: Gap) -> dict[str, float]:
    return {name: float(signal.measure(gap)) for name, signal in SIGNALS.items()}


def certainty(gap: Gap) -> tuple[Confidence, str] | None:
    """The least confidence that a gap gets, whatever the weights say."""
    is_weighty = gap.check in ("guard", "flag")
    pairing = gap.pairing
    if pairing and pairing.likeness == 1 and not gap.edits[0].in_new_scope:
        if gap.check == "signature" or not pairing.target.is_stub:
            return Confidence.HIGH if is_weighty else Confidence.MEDIUM, "the two were the same before this change"
    if is_weighty and (flags := _enforced_states(gap) & gap.gained):
        return Confidence.HIGH, f"a guard on the new state `{min(flags)}` holds for any implementation"
    are_close = pairing and (pairing.likeness >= MUCH_ALIKE or pairing.dialect.across_flavours)
    if are_close and any(judgement.is_near_miss for judgement in gap.judgements):
        return Confidence.MEDIUM, "the two are close, and the sibling's version only nearly does the same"
    return None


def _enforced_states(gap: Gap) -> set[Token]:
    """Flags that the change moves between states, and for which it makes a method of both raise an error."""
    applying = [j.edit for j in gap.whole if j.verdict is not Verdict.FOREIGN]
    added = (statement for edit in applying if edit.holder.name != "__init__" for statement in edit.news)
    tested = {word for guard in added if is_guard(guard) and can_raise(guard) for word in guard.words}
    return tested & {flag for j in gap.whole for statement in j.edit.news if (flag := flag_written(statement))}


def rate(gap: Gap) -> Rating:
    values = measure(gap)
    pulls = {name: weight * values[name] for name, weight in weights.WEIGHTS.items()}
    score = 1 / (1 + exp(-weights.BIAS - sum(pulls.values())))
    level = Confidence.LOW if score < weights.MEDIUM else Confidence.MEDIUM if score < weights.HIGH else Confidence.HIGH
    least = certainty(gap)
    if least and least[0].rank >= level.rank:
        floor = weights.HIGH if least[0] is Confidence.HIGH else weights.MEDIUM
        return Rating(least[0], max(score, floor), _sentence([least[1]]))
    return Rating(level, score, _sentence(_clauses(values, in_favour=level is not Confidence.LOW)))


def rate_together(gaps: Iterable[Gap]) -> dict[Gap, Rating]:
    """The gaps of one change in one sibling. A change is ported whole, so a part that goes along is no mere note."""
    ratings = {gap: rate(gap) for gap in gaps}
    if any(rating.confidence is not Confidence.LOW for rating in ratings.values()):
        along = Rating(Confidence.MEDIUM, weights.MEDIUM, "It goes with a part of this change that is likelier.")
        ratings |= {
            gap: along for gap, rating in ratings.items() if rating.confidence is Confidence.LOW and goes_along(gap)
        }
    return ratings


def goes_along(gap: Gap) -> bool:
    """Not where the sibling has a version of its own, or edited that function itself."""
    return gap.judgements[0].verdict is Verdict.MISSING and not (gap.pairing and gap.pairing.their_edits)


def _clauses(values: dict[str, float], in_favour: bool) -> list[str]:
    """Of the signals that pull hardest that way, from the middle of their range."""
    pulls = []
    for name, weight in weights.WEIGHTS.items():
        signal, offset = SIGNALS[name], values[name] - 0.5
        clause = signal.when_high if offset >= 0 else signal.when_low
        if clause and (weight * offset > 0) == in_favour:
            pulls.append((abs(weight * offset), clause))
    fallback = "it fits the sibling" if in_favour else "little suggests that it was forgotten"
    return [clause for _, clause in sorted(pulls, reverse=True)[:REASONS]] or [fallback]


def _sentence(clauses: list[str]) -> str:
    text = ", and ".join(clauses)
    return f"{text[0].upper()}{text[1:]}."
