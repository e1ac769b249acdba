"""The signals. Each gives a value from 0 to 1, and knows nothing of the others."""

import sys
from collections.abc import Callable
from typing import NamedTuple

from consistency.findings import Verdict
from consistency.match.names import name_parts
from consistency.relevance.gap import Gap, Sizes, size_of, sizes

FOR, AGAINST = True, False

Measure = Callable[[Gap], float]


class Signal(NamedTuple):
    measure: Measure
    favours: bool  # a high value speaks for "forgotten"; the fit may not turn that round
    when_high: str
    when_low: str = ""


SIGNALS: dict[str, Signal] = {}


def signal(favours: bool, when_high: str, when_low: str = "") -> Callable[[Measure], Measure]:
    """The clauses are what a report says of a high value and of a low one."""

    def register(measure: Measure) -> Measure:
        SIGNALS[measure.__name__] = Signal(measure, favours, when_high, when_low)
        return measure

    return register


@signal(FOR, "the two functions were much alike", "the two functions had little in common")
def alike_before(gap: Gap) -> float:
    return gap.pairing.likeness if gap.pairing else gap.siblings.resemblance


@signal(FOR, "the sibling has the very code that was edited", "the code around it differs in the sibling")
def shared_passage(gap: Gap) -> float:
    found = []
    for case in gap.cases:
        if case.edit.olds:
            found.append(float(case.still_stands))
        elif case.check == "guard" and case.is_at_entry:  # what callers pass is shared, whatever follows
            found.append(1.0)
        elif case.edit.in_signature:
            ours = [p for p in gap.diff.old.parameters if p.name not in ("self", "cls")]
            found.append(sum(p in case.pairing.from_old.forward for p in ours) / len(ours) if ours else 1.0)
        else:
            around = [s for s in (*case.neighbours(), *case.wrapped[:1], case.block) if s and s.kind != "def"]
            found.append(sum(bool(case.shared(s)) for s in around) / len(around) if around else 1.0)
    return sum(found) / len(found) if found else 0


@signal(AGAINST, "the sibling's function was edited too, perhaps to the same end")
def sibling_edited(gap: Gap) -> float:
    return bool(gap.pairing and gap.pairing.their_edits)


@signal(AGAINST, "the sibling's function got new code of its own, perhaps to the same end")
def sibling_went_own_way(gap: Gap) -> float:
    if not (gap.pairing and gap.pairing.their_edits):
        return 0
    alignment = gap.pairing.from_new
    partners = (alignment.backward.get(statement) for statement in gap.pairing.their_new_statements)
    own = sum(not (partner and alignment.is_exact(partner)) for partner in partners)
    return min(own / sum(map(size_of, gap.edits)), 1)


@signal(AGAINST, "it calls things that the sibling has never used", "it uses only what the sibling knows")
def unfamiliar(gap: Gap) -> float:
    introduced = {name for case in gap.cases for _, name in case.change.introduced}
    names = gap.new_names - introduced - {word.name for word in gap.gained if word.is_text}
    return sum(not gap.siblings.target.new.mentions(name) for name in names if name.isidentifier()) / max(len(names), 1)


@signal(AGAINST, "the sibling had part of this change already")
def partly_there(gap: Gap) -> float:
    return _share(sizes(j for j in gap.whole if j.edit.news), Verdict.PRESENT)


@signal(AGAINST, "much of this change rests on things that the sibling lacks", "the whole change fits the sibling")
def change_is_foreign(gap: Gap) -> float:
    return _share(sizes(gap.whole), Verdict.FOREIGN)


@signal(AGAINST, "most edits to this file do not fit the sibling")
def file_is_foreign(gap: Gap) -> float:
    return _share(gap.answers.in_file, Verdict.FOREIGN)


@signal(AGAINST, "it uses a library, setting or label that only its own sibling has")
def own_things(gap: Gap) -> float:
    before, theirs = gap.diff.old.module.top, gap.siblings.target.new
    unknown = {name for name in gap.new_names & before.identifiers if not theirs.mentions(name)}
    imports = (gap.diff.new.module.top.imports.get(word) for word in gap.gained)
    origins = [imported.module for imported in imports if imported]
    packages = {origin.partition(".")[0] for origin in origins} - sys.stdlib_module_names - {""}
    labels = set(gap.pairing.dialect.own_words[0] if gap.pairing else ())
    is_labelled = any(labels.intersection(name_parts(name)) for name in (*gap.new_names, *origins))
    return bool(unknown or is_labelled or any(not theirs.mentions(package) for package in packages))


@signal(AGAINST, "it only takes code away")
def only_removes(gap: Gap) -> float:
    return not any(judgement.edit.gained_words for judgement in gap.whole)


@signal(AGAINST, "the sibling has a version of its own")
def own_version(gap: Gap) -> float:
    return gap.judgements[0].verdict is Verdict.CONFLICT


@signal(AGAINST, "the sibling refuses this feature outright")
def refused(gap: Gap) -> float:
    target = gap.judgements[0].target
    refusals = (s.parent for s in target.statements if s.kind == "raise" and "NotImplementedError" in s.words)
    return any(holder and gap.new_names & {w.name for w in holder.words} for holder in refusals)


@signal(AGAINST, "few members of the family share this code")
def few_share_it(gap: Gap) -> float:
    others = [answers.by_edit.get(gap.edits[0]) for answers in gap.family if answers is not gap.answers]
    return sum(not j or j.verdict is Verdict.FOREIGN for j in others) / len(others) if len(others) > 1 else 0


def _share(counts: Sizes, verdict: Verdict) -> float:
    return counts[verdict] / max(counts.total(), 1)
