"""Puts one member's code to another, as `check` would if all that the other lacks had just been added."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

from consistency.audit.belongings import could_bring, is_own_state, is_shared_state
from consistency.checks.definition.model import Lack
from consistency.findings import Verdict
from consistency.match.align import Alignment
from consistency.match.case import Case, Judgement
from consistency.match.changes import Changes, Name
from consistency.match.diff import Action, Edit, ScopeDiff
from consistency.match.likeness import likeness
from consistency.match.member_diff import MemberDiff
from consistency.match.members import MemberCode
from consistency.match.pairing import Pairing, Siblings
from consistency.outline.guards import is_guard, is_log
from consistency.outline.module import Scope
from consistency.outline.project import Project
from consistency.outline.statements import EXITS, INERT, Statement
from consistency.presence.awaits import wrong_flavour
from consistency.presence.dependencies import with_dependencies
from consistency.presence.edits import judge_edit
from consistency.presence.search import Fact, State, search_in
from consistency.relevance.gap import Answers, Gap


class Answer(NamedTuple):
    """How one statement stands in one sibling."""

    verdict: Verdict
    sentence: str = ""
    theirs: Statement | None = None  # the sibling's version
    gap: Gap | None = None  # None if it is present
    likeness: float = 1.0  # of the two functions, apart from this difference
    state: State | None = None
    lack: Lack | None = None  # in place of `gap`, for a whole function

    @property
    def asked(self) -> list[Statement]:
        """The statement that the sibling lacks, and those in it."""
        return self.gap.edits[0].news if self.gap else [self.lack.alteration.scope.statement] if self.lack else []

    @property
    def target(self) -> Scope:
        """Where it is lacking."""
        found = self.gap.judgements[0] if self.gap else self.lack
        assert found
        return found.target


class StandingEdit(Edit):
    """Code that is there today, taken as an addition to a function that both had."""

    @property
    def in_new_scope(self) -> bool:
        return False


class _StandingChanges(Changes):
    def __init__(self, pairings: Sequence[Pairing]) -> None:
        self.pairings = {pairing.diff: pairing for pairing in pairings}
        code = pairings[0].siblings.source.new
        member = MemberDiff(code, code, [])
        member.edits = [edit for pairing in pairings for edit in pairing.diff.edits]
        super().__init__(member)

    def introduced_by(self, edit: Edit) -> frozenset[Name]:
        """With no base to ask, a name is new if the sibling does not have it."""
        pairing, ours = self.pairings[edit.diff], edit.diff.new
        names = {name for s in edit.news for name in s.assigned if ours.is_function and name != "_"}
        variables = (n for n in names if n.is_variable and pairing.translate(n) not in pairing.target.bound)
        attributes = (n for n in names if is_shared_state(n, pairing))
        return frozenset([*((ours, name) for name in variables), *((None, name.name) for name in attributes)])


def parts_of(scope: Scope) -> list[Statement]:
    """All that is compared."""
    named = (p for p in scope.parameters if not p.stars and p.name not in ("self", "cls"))
    return [*scope.decorators, *named, *scope.statements]


def contrast(pairings: Sequence[Pairing]) -> dict[Statement, Answer]:
    """For functions of one member, each beside its version in one sibling. A block answers for what it holds."""
    answers: dict[Statement, Answer] = {}
    facts = {statement: fact for pairing in pairings for statement, fact in _mark_lacking(pairing, answers).items()}
    changes = _StandingChanges(pairings)
    wholes = []
    for change in changes.all:
        cases = [Case(edit, changes.check(edit), change, changes.pairings[edit.diff]) for edit in change.edits]
        change.introduced |= {(None, w.name) for c in cases for w in c.edit.gained_words if could_bring(w, c.pairing)}
        wholes.append(with_dependencies([_judge(case, changes) for case in cases], change, changes))
    for whole in wholes:
        alone = Answers(pairings[0].siblings, whole)  # each change as if it were a commit of its own
        by_function: dict[Pairing, list[Judgement]] = defaultdict(list)
        for judgement in whole:
            by_function[changes.pairings[judgement.edit.diff]].append(judgement)
        for pairing, judgements in by_function.items():
            rest = _likeness_apart(pairing, judgements)
            for judgement in judgements:
                statement = judgement.edit.statement
                verdict, sentence, theirs = _as_version(judgement, facts[statement], pairing)
                gap = Gap([judgement._replace(verdict=verdict)], whole, alone, [alone])
                answers[statement] = Answer(verdict, sentence, theirs, gap, rest, facts[statement].state)
    return answers


def is_settled(gap: Gap, project: Project) -> bool:
    """Whether the sibling has the statement in another tree, such as the one after a port."""
    sides = gap.siblings.source.new, gap.siblings.target.new
    codes = [MemberCode(project, code.path, code.selector, code.companion_paths) for code in sides]
    siblings = Siblings(MemberDiff(codes[0], codes[0], []), MemberDiff(codes[1], codes[1], []), gap.siblings.aliases)
    was = gap.diff.new, gap.judgements[0].target
    ours, theirs = (project.module(scope.module.path).scope_named_like(scope) for scope in was)
    assert ours and theirs
    statement = Alignment(was[0], ours, {}).forward.get(gap.edits[0].statement)
    return statement is not None and search_in(siblings.pairing(ScopeDiff(ours, ours), theirs)).find(statement).holds


def _judge(case: Case, changes: Changes) -> Judgement:
    judgement = judge_edit(case, changes.check)[0]
    own = (name for name in sorted(case.edit.statement.assigned) if is_own_state(name, case.pairing))
    if judgement.verdict is Verdict.MISSING and (name := next(own, None)):
        return judgement.revised(Verdict.FOREIGN, f"`{name}` serves a function that the sibling lacks.")
    return judgement


def _mark_lacking(pairing: Pairing, present: dict[Statement, Answer]) -> dict[Statement, Fact]:
    """Makes edits of what the sibling lacks, and enters the rest under `present`."""
    search, diff, forward = search_in(pairing), pairing.diff, pairing.from_new.forward
    lacking: dict[Statement, Fact] = {}
    covered: set[Statement] = set()
    hunk = diff.new.statement
    for statement in parts_of(diff.new):
        if statement in covered or is_log(statement) or statement.is_message or _only_holds_guards(statement, pairing):
            continue
        fact = search.find(statement)
        if fact.holds or _follows_from_another(statement, pairing, lacking):
            is_own = fact.theirs is not None and fact.theirs.caller is None
            present[statement] = Answer(
                Verdict.PRESENT, fact.sentence, fact.theirs.entry if is_own and fact.theirs else None
            )
            covered.update(s for s in statement.walk() if is_guard(statement) and (is_guard(s) or s.kind in EXITS))
            hunk = statement
            continue
        news = [*statement.walk()] if is_guard(statement) else [statement]
        if statement not in forward and not is_guard(statement):
            clauses = statement.clauses()
            inside = (s for clause in clauses[clauses.index(statement) :] for s in clause.walk())
            news = [s for s in inside if s is statement or not (s.kind in INERT or pairing.from_new.is_exact(s))]
        lacking[statement] = fact
        covered.update(news)
        diff.edits.append(edit := StandingEdit(Action.ADD, diff, [], news))
        edit.hunk = edit if edit.in_signature or not diff.new.is_function else hunk
    for statement in (statement for edit in diff.edits for statement in edit.news):
        diff.alignment.forward.pop(statement, None)
        diff.alignment.backward.pop(statement, None)
    return lacking


def _only_holds_guards(statement: Statement, pairing: Pairing) -> bool:
    """Both have the branch, so the guards in it are asked for one by one."""
    return (
        bool(statement.block)
        and pairing.from_new.is_exact(statement)
        and is_guard(statement.children[-1])
        and is_guard(statement)
    )


def _follows_from_another(statement: Statement, pairing: Pairing, lacking: dict[Statement, Fact]) -> bool:
    """Both have the statement, and its place differs through a block or a neighbour that is told on its own."""
    alignment, search = pairing.from_new, search_in(pairing)
    if is_guard(statement) or not alignment.is_exact(statement):
        return False
    theirs = alignment.forward[statement]
    if wrong_flavour(search.ours.step(statement), search.theirs.step(theirs), pairing.dialect):
        return False
    holders = [*statement.ancestors(), *(alignment.backward.get(holder) for holder in theirs.ancestors())]
    inner = set(holders) - {alignment.left.statement, *alignment.left.statement.ancestors()}
    depth = sum(1 for _ in alignment.right.statement.ancestors())
    if holders.count(None) > depth or not all(map(alignment.is_exact, filter(None, inner))):
        return True
    block = statement.parent.children if statement.parent else []
    moved = (s for s in block if s is not statement and alignment.is_exact(s) and (s in lacking or is_guard(s)))
    return any(search.find(neighbour).state is State.WEAKER for neighbour in moved)


def _as_version(judgement: Judgement, fact: Fact, pairing: Pairing) -> tuple[Verdict, str, Statement | None]:
    """Of two versions of an ordinary statement, one lacks something only if the other says the same and more."""
    ours, verdict = judgement.edit.statement, judgement.verdict
    theirs = judgement.version or pairing.from_new.forward.get(ours)
    if verdict is Verdict.PRESENT:
        return verdict, judgement.sentence, None
    if theirs is None or fact.state is not State.ABSENT or is_guard(ours) or pairing.from_new.is_exact(ours):
        return verdict, judgement.sentence, theirs
    words = pairing.from_new.words(ours)
    if words < theirs.words:
        return Verdict.PRESENT, "", None
    if verdict is Verdict.MISSING:
        return (verdict if words > theirs.words else Verdict.CONFLICT), "", theirs
    return verdict, judgement.sentence, theirs


def _likeness_apart(pairing: Pairing, judgements: list[Judgement]) -> float:
    """How alike the two would be without these edits. It takes some code to be otherwise the same."""
    rest = copy(pairing.from_new)
    ours = {statement for judgement in judgements for statement in judgement.edit.news}
    theirs = set(map(rest.forward.get, ours))
    rest.left, rest.right = copy(rest.left), copy(rest.right)
    rest.left.statements = [statement for statement in rest.left.statements if statement not in ours]
    rest.right.statements = [statement for statement in rest.right.statements if statement not in theirs]
    ordinary = sum(len(j.edit.news) for j in judgements if j.check == "code")
    return likeness(rest if len(rest.left.statements) >= ordinary else pairing.from_new, pairing.dialect)
