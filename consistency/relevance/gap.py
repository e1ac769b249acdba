"""What the signals look at: the edits that one function of one sibling lacks, among all that happened around them."""

import builtins
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from consistency.findings import Verdict
from consistency.match.case import Case, Judgement
from consistency.match.diff import Edit
from consistency.match.pairing import Pairing, Siblings
from consistency.outline.token_types import Token

Sizes = Counter[Verdict]  # statements, by the verdict on their edits


def size_of(edit: Edit) -> int:
    return max(len(edit.olds), len(edit.news))


def sizes(judgements: Iterable[Judgement]) -> Sizes:
    return Counter(judgement.verdict for judgement in judgements for _ in range(size_of(judgement.edit)))


class Answers:
    """All of one sibling's verdicts on one source's edits."""

    def __init__(self, siblings: Siblings, judgements: Sequence[Judgement]) -> None:
        self.siblings = siblings
        self.by_edit = {judgement.edit: judgement for judgement in judgements}
        self.in_file = sizes(judgements)


class Gap:
    def __init__(
        self, judgements: Sequence[Judgement], whole: Sequence[Judgement], answers: Answers, family: Sequence[Answers]
    ) -> None:
        """`whole` are the verdicts on their whole change, and `family` the answers of all the source's siblings."""
        self.judgements = judgements
        self.whole = whole
        self.answers = answers
        self.family = family
        self.check = judgements[0].check
        self.edits = [judgement.edit for judgement in judgements]
        self.cases: list[Case] = [judgement.case for judgement in judgements if judgement.case]
        self.pairing: Pairing | None = self.cases[0].pairing if self.cases else None
        self.siblings = answers.siblings
        self.diff = self.edits[0].diff

    @cached_property
    def gained(self) -> frozenset[Token]:
        return frozenset().union(*(edit.gained_words for edit in self.edits))

    @cached_property
    def new_names(self) -> set[str]:
        """What the edits bring that their function did not have, as the sibling would call it."""
        fresh = (word for word in self.gained - self.diff.old.words if word.is_name or word.is_text)
        names = self.pairing.names(fresh) if self.pairing else {word.name for word in fresh}
        return {name for name in names if name.strip() and not hasattr(builtins, name)}
