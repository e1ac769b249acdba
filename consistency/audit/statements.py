"""Puts each statement of a row's versions to the other members, and gathers the answers into one draft for each."""

from collections.abc import Iterator
from typing import NamedTuple

from consistency.audit import arguments, presence, versions
from consistency.audit.beside import Beside, parts_of
from consistency.audit.grid import Grid, Versions
from consistency.audit.model import Answer, Kind
from consistency.findings import Verdict
from consistency.outline.guards import flag_written, is_guard
from consistency.outline.statements import Parameter, Statement

SECOND_OPINIONS = 2  # other holders that are asked about a member which lacks it
OVERRIDE = 0.6  # the weight of a difference between an override and an inherited method
_STRENGTH = (Verdict.FOREIGN, Verdict.MISSING, Verdict.CONFLICT, Verdict.PRESENT)


class Draft(NamedTuple):
    """A difference before it is worded and ranked."""

    holder: int
    statement: Statement
    answers: dict[int, Answer]  # of the other members
    likeness: float  # of the rest of the function, to the nearest member that deviates
    flags: frozenset[str] = frozenset()  # state flags that tie it to other drafts

    @property
    def kind(self) -> Kind:
        strongest = max(self.deviations.values(), key=lambda answer: _STRENGTH.index(answer.verdict))
        assert strongest.kind
        return strongest.kind

    @property
    def deviations(self) -> dict[int, Answer]:
        return {member: answer for member, answer in self.answers.items() if answer.verdict is not Verdict.PRESENT}


def drafts_of(row: Versions, grid: Grid) -> Iterator[Draft]:
    told: set[Statement] = set()
    for holder, scope in row.items():
        for statement in parts_of(scope) if grid.binds(holder) else ():
            if statement in told:
                continue
            draft = _draft(holder, statement, row, grid)
            told.update(_covered(draft))
            if draft.deviations:
                yield draft


def _covered(draft: Draft) -> Iterator[Statement]:
    """The statements that need no draft of their own."""
    twins = [answer.theirs for answer in draft.answers.values() if answer.theirs]
    if not draft.deviations:
        # A parameter that only the twin reads shows from the twin's side.
        yield from (twin for twin in twins if not isinstance(twin, Parameter))
        return
    for statement in (draft.statement, *twins):
        yield from statement.walk() if draft.kind is Kind.GUARD else [statement]


def _draft(holder: int, statement: Statement, row: Versions, grid: Grid) -> Draft:
    answers = _answers(holder, statement, row, grid)
    # Among differing versions, the one that most members have is the norm.
    for rival, answer in list(answers.items()):
        if answer.verdict is Verdict.CONFLICT and answer.theirs and grid.binds(rival) and len(row) > 2:
            rival_answers = _answers(rival, answer.theirs, row, grid)
            if _agreeing(rival_answers) > _agreeing(answers):
                holder, statement, answers = rival, answer.theirs, rival_answers
    twins = [(member, a.theirs) for member, a in answers.items() if a.verdict is Verdict.PRESENT and a.theirs]
    likeness = 0.0
    flags: frozenset[str] = frozenset()
    for member in row.keys() - {holder} - {member for member, _ in twins}:
        asking = [(holder, statement), *twins[:SECOND_OPINIONS]]
        opinions = [answers.get(member), *(_ask(*twin, member, row, grid) for twin in asking[1:])]
        if given := [opinion for opinion in opinions if opinion]:
            answers[member] = max(given, key=lambda opinion: _STRENGTH.index(opinion.verdict))
            if answers[member].verdict in (Verdict.MISSING, Verdict.CONFLICT):
                pairs = (
                    (grid.beside(row, asker, member), own) for asker, own in asking if row[asker] is not row[member]
                )
                likeness = max([likeness, *(beside.likeness(own) for beside, own in pairs)])
                flags |= presence.portable_flags(statement, grid.beside(row, holder, member))
    return Draft(holder, statement, dict(sorted(answers.items())), likeness, flags)


def _answers(holder: int, statement: Statement, row: Versions, grid: Grid) -> dict[int, Answer]:
    asked = ((member, _ask(holder, statement, member, row, grid)) for member in row if member != holder)
    return {member: answer for member, answer in asked if answer}


def _agreeing(answers: dict[int, Answer]) -> int:
    return sum(answer.verdict is Verdict.PRESENT for answer in answers.values())


def _ask(holder: int, statement: Statement, member: int, row: Versions, grid: Grid) -> Answer | None:
    if row[holder] is row[member]:
        return Answer(Verdict.PRESENT, "Both use the same function.", statement)
    beside = grid.beside(row, holder, member)
    answer = _answer(statement, beside)
    return answer._replace(weight=answer.weight * OVERRIDE) if answer and beside.is_borrowed else answer


def _answer(statement: Statement, beside: Beside) -> Answer | None:
    theirs = beside.alignment.forward.get(statement)
    if theirs and (answer := versions.compare(statement, theirs, beside)):
        if answer.verdict is Verdict.PRESENT and isinstance(statement, Parameter) and isinstance(theirs, Parameter):
            return arguments.unread(statement, theirs, beside) or answer
        return answer
    kind = presence.kind_of(statement, beside.ours, beside.project)
    if kind is None or (theirs and kind is Kind.FLAG and not flag_written(statement)):
        return None
    if statement.kind == "else" and not (statement.clauses()[0] in beside.alignment.forward and is_guard(statement)):
        return None  # it has no meaning without its `if`
    return presence.ask(statement, kind, beside)
