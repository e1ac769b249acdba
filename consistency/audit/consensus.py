"""Sets the versions of each function against one another, and lets the members vote on each statement."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial, reduce
from typing import NamedTuple

from consistency.audit.contrast import Answer, contrast, parts_of
from consistency.audit.grid import FEW, Grid, Versions
from consistency.audit.model import Origin
from consistency.audit.origins import Origins, Trace, trace_of
from consistency.checks.definition import wholes
from consistency.checks.definition.interface import defines, is_private
from consistency.checks.definition.model import Alteration, Deed, Lack, noun_for
from consistency.findings import Verdict
from consistency.match.member_diff import portable_shape
from consistency.match.pairing import Pairing, Siblings
from consistency.outline.guards import is_guard
from consistency.outline.module import Scope
from consistency.outline.statements import Statement
from consistency.presence.search import State

LEAST_SHARED = 0.5  # of two interfaces: with less, a method that one lacks is the rule
_STRENGTH = (Verdict.FOREIGN, Verdict.MISSING, Verdict.CONFLICT, Verdict.PRESENT)


class Split(NamedTuple):
    """One member's statement, and how it stands in the others."""

    row: Versions
    holder: int
    statement: Statement
    answers: dict[int, Answer]
    voters: int  # the members that have a place for it

    @property
    def deviations(self) -> dict[int, Answer]:
        return {member: answer for member, answer in self.answers.items() if answer.verdict is not Verdict.PRESENT}

    @property
    def agreeing(self) -> int:
        return 1 + len(self.answers) - len(self.deviations)

    @property
    def lead(self) -> int:
        """The deviating member whose answer stands for the rest."""
        deviations = self.deviations
        return max(deviations, key=lambda m: (_STRENGTH.index(deviations[m].verdict), deviations[m].likeness))

    def trace(self) -> Trace:
        answer = self.answers[self.lead]
        return trace_of(answer.asked, answer.target, bool(answer.theirs))

    def origin(self, origins: Origins) -> Origin | None:
        return origins.addition(self.row[self.holder], self.trace())


class Poll:
    """Only a few typical versions of a function are put to all the others, so the cost is linear in members."""

    def __init__(self, grid: Grid, rows: list[Versions]) -> None:
        self._grid = grid
        self._models = {id(row): self._typical(row) for row in rows}
        pairings: dict[tuple[int, int], list[Pairing]] = defaultdict(list)
        for row in rows:
            for ours, theirs in self.pairs(row):
                if row[ours] is not row[theirs]:
                    pairings[ours, theirs].append(grid.pairing(row, ours, theirs))
        self._answers = {pair: contrast(list(dict.fromkeys(found))) for pair, found in pairings.items()}

    def pairs(self, row: Versions) -> list[tuple[int, int]]:
        """Who asks whom."""
        return [(ours, theirs) for ours in row for theirs in self._asked(row, ours)]

    def splits(self, row: Versions, origins: Origins) -> Iterator[Split]:
        models = self._models[id(row)]
        told: set[Statement] = set()
        found: dict[object, Split] = {}
        for holder in (*models, *(member for member in row if member not in models)):
            for statement in (s for s in parts_of(row[holder]) if s not in told):
                split = self._split(row, holder, statement)
                if split.deviations:
                    split = reduce(partial(_norm, origins=origins), self._versions(split, told))
                    is_model = split.holder in models
                    same = found.setdefault(split.statement if is_model else statement.key, split)
                    if same.holder != split.holder:
                        same.answers[split.holder] = Answer(Verdict.PRESENT, theirs=split.statement)
                    told.add(split.statement)
                    told.update(
                        answer.theirs for answer in split.answers.values() if answer.theirs and _is_told(answer)
                    )
        return filter(None, (*found.values(), self._lacking_function(row)))

    def _lacking_function(self, row: Versions) -> Split | None:
        """A public one is put to the members without it, as if it had just been added."""
        grid = self._grid
        holder = next(filter(grid.binds, row), None)
        if holder is None or not (scope := row[holder]).is_function or scope.module is not grid.codes[holder].module:
            return None
        if is_private(scope.name) or scope.name == "__init__" or scope.key != scope.name:
            return None
        others = [member for member in grid.order if member not in row]
        is_rare = 2 * len(row) < len(grid.codes) and grid.group.rule.leader is None
        asked = {
            m: _ask_for(scope, grid.siblings(holder, m), len(row) == 1) for m in others[: FEW if is_rare else None]
        }
        answers = {member: Answer(Verdict.PRESENT, theirs=row[member].statement) for member in row if member != holder}
        answers |= {member: answer for member, answer in asked.items() if answer}
        split = Split(row, holder, scope.statement, answers, len(grid.codes) - [*asked.values()].count(None))
        return split if split.deviations else None

    def _typical(self, row: Versions) -> list[int]:
        """Chosen so that between them they have what most versions have."""
        shapes = {member: {portable_shape(s, scope) for s in parts_of(scope)} for member, scope in row.items()}
        counts = Counter(shape for own in shapes.values() for shape in own)
        common = {shape for shape, count in counts.items() if 2 * count >= len(row)}
        left, chosen = [member for member in row if self._grid.binds(member)], list[int]()
        while left and len(chosen) < FEW:
            chosen.append(best := max(left, key=lambda member: len(common & shapes[member])))
            left.remove(best)
            common -= shapes[best]
        return chosen

    def _asked(self, row: Versions, holder: int) -> list[int]:
        models = self._models[id(row)]
        if holder in models:
            return [member for member in row if member != holder]
        return models[:1] if self._grid.binds(holder) else []

    def _answer(self, row: Versions, holder: int, statement: Statement, member: int) -> Answer | None:
        if row[holder] is row[member]:
            return Answer(Verdict.PRESENT, "Both use the same function.", statement)
        return self._answers[holder, member].get(statement)

    def _split(self, row: Versions, holder: int, statement: Statement) -> Split:
        asked = ((member, self._answer(row, holder, statement, member)) for member in self._asked(row, holder))
        answers = {member: answer for member, answer in asked if answer}
        split = Split(row, holder, statement, answers, len(row))
        for model in self._models[id(row)]:  # one that has it too may speak the deviating member's dialect better
            if model in answers and answers[model].verdict is Verdict.PRESENT and (twin := answers[model].theirs):
                for member, first in split.deviations.items():
                    second = self._answer(row, model, twin, member) or first
                    answers[member] = max(first, second, key=lambda answer: _STRENGTH.index(answer.verdict))
        return split

    def _versions(self, split: Split, told: set[Statement]) -> list[Split]:
        """The same difference, as each side of it sees it."""
        models = self._models[id(split.row)]
        rivals = ((m, a.theirs) for m, a in split.deviations.items() if m in models and _is_told(a) and a.theirs)
        found = [self._split(split.row, member, theirs) for member, theirs in rivals if theirs not in told]
        mutual = (rival for rival in found if (back := rival.deviations.get(split.holder)) and _is_told(back))
        return [split, *mutual]


def _ask_for(function: Scope, siblings: Siblings, is_alone: bool) -> Answer | None:
    """None if the sibling has no place for it."""
    if not (home := siblings.counterparts.of(function.owner or function.module.top)):
        return None
    added = Alteration(Deed.ADDED, noun_for(function), function.name, siblings.source, function, new=function.statement)
    lack = defines(home, function.name, siblings.project) or wholes.ask(added, siblings)
    if not isinstance(lack, Lack) or lack.alteration is not added:
        return Answer(Verdict.PRESENT, "It has that name, though not as a function of its own.") if lack else None
    if is_alone and (lack.verdict is Verdict.FOREIGN or lack.facts.shared < LEAST_SHARED):
        return Answer(Verdict.FOREIGN, " ".join(lack.evidence) * bool(lack.facts.unknown), lack=lack)
    return Answer(Verdict.MISSING, likeness=lack.facts.shared, lack=lack)


def _norm(one: Split, other: Split, origins: Origins) -> Split:
    """The version that most have; else the guard that runs first; else the newer; else one that is a member's own."""

    def standing(split: Split) -> tuple[int, int]:
        is_moved_guard = is_guard(split.statement) and split.answers[split.lead].state is State.WEAKER
        return split.agreeing, -split.row[split.holder].statements.index(split.statement) if is_moved_guard else 0

    if standing(one) != standing(other):
        return max(one, other, key=standing)
    for newer, older in ((one, other), (other, one)):
        if origins.is_newer(newer.origin(origins), older.origin(origins)):
            return newer
    return max(one, other, key=lambda split: split.answers[split.lead].verdict is Verdict.FOREIGN)


def _is_told(answer: Answer) -> bool:
    """Whether the sibling's version is part of this difference, and not one of its own."""
    return answer.verdict is not Verdict.MISSING
