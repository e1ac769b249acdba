"""Evidence from all that happened to one member."""

from collections.abc import Iterator

from consistency.compare.case import Judgement
from consistency.compare.changes import Change
from consistency.compare.diff import Action
from consistency.findings import Verdict

SEVERAL = 4
# These say that an edit rests on something that the sibling lacks, not just that it has no place there.
_ALIEN = (
    *("unknown_names", "concurrency", "thread_safety", "own_module", "own_library", "own_argument"),
    *("foreign_feature", "needs_foreign_edit", "serves_foreign_edit", "part_of_foreign_rewrite"),
)


def own_work(verdicts: dict[Change, list[Judgement]]) -> Iterator[Judgement]:
    """Two edits in three rest on what the sibling lacks, so those mixed in with them are taken for the same work."""
    everything = [judgement for judgements in verdicts.values() for judgement in judgements]
    lacking = sum(j.verdict in (Verdict.MISSING, Verdict.CONFLICT) for j in everything)
    if sum(j.evidence in _ALIEN for j in everything) < max(SEVERAL, 2 * lacking):
        return
    functions = {j.edit.diff for j in everything if j.verdict is Verdict.FOREIGN}
    for change, judgements in verdicts.items():
        is_tied = any(j.verdict is Verdict.FOREIGN for j in judgements)
        for j in judgements:
            fits_any_body = j.evidence == "guards_parameters" or j.edit.gained_words & change.guarded_flags
            is_mixed_in = is_tied or (j.edit.diff in functions and not _looks_like_a_fix(j))
            if j.verdict is Verdict.MISSING and is_mixed_in and not fits_any_body:
                sentence = "It is part of work on this file that mostly rests on things that the sibling lacks."
                yield j.revised(Verdict.FOREIGN, "own_work", sentence)


def _looks_like_a_fix(judgement: Judgement) -> bool:
    """A feature for one sibling often brings along a fix for all."""
    mends_shared_code = judgement.edit.action is Action.CHANGE and judgement.evidence == "old_statement_stands"
    return mends_shared_code or judgement.check in ("guard", "flag")
