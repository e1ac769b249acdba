"""Evidence from all that happened to one member."""

from collections.abc import Iterator

from consistency.findings import Verdict
from consistency.match.case import Judgement
from consistency.match.changes import Change
from consistency.match.evidence import foreign, of_change
from consistency.match.evidence.names import names_of

SEVERAL = 4
# These say that an edit rests on something that the sibling lacks, not just that it has no place there.
_ALIEN = names_of(
    foreign.unknown_names,
    foreign.concurrency,
    foreign.thread_safety,
    foreign.own_module,
    foreign.own_library,
    foreign.own_argument,
    of_change.foreign_feature,
    of_change.needs_foreign_edit,
    of_change.serves_foreign_edit,
    of_change.part_of_foreign_rewrite,
)


def own_work(verdicts: dict[Change, list[Judgement]]) -> Iterator[Judgement]:
    """Two edits in three rest on what the sibling lacks, so a change with one such edit is taken for the same work.

    Guards, flags and changes that fit the sibling in full stay: a feature for one often brings a fix for all.
    """
    everything = [judgement for judgements in verdicts.values() for judgement in judgements]
    lacking = sum(j.verdict in (Verdict.MISSING, Verdict.CONFLICT) for j in everything)
    if sum(j.evidence in _ALIEN for j in everything) < max(SEVERAL, 2 * lacking):
        return
    for judgements in verdicts.values():
        missing = [j for j in judgements if j.verdict is Verdict.MISSING]
        is_tied = any(j.verdict is Verdict.FOREIGN for j in judgements)
        if is_tied and not any(j.check in ("guard", "flag") for j in missing):
            sentence = "It is part of work on this file that mostly rests on things that the sibling lacks."
            yield from (j.revised(Verdict.FOREIGN, own_work.__name__, sentence) for j in missing)
