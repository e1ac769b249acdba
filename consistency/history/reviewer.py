"""Reviews consecutive commits with one store of outlines."""

from __future__ import annotations

import gc
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from consistency.findings import Report, Severity
from consistency.git.comparison import Comparison
from consistency.git.repository import Repository
from consistency.history.commits import Commit, Cursor
from consistency.history.renames import names_any, path_at_base
from consistency.history.traces import Lack, edits_by_file, lacks_in
from consistency.match.members import MemberCode
from consistency.outline.project import Outlines, Project
from consistency.review import Review, review
from consistency.rules.groups import Group, groups_in_change
from consistency.rules.model import Rules, RulesError

if TYPE_CHECKING:
    from consistency.opinion.questions import Question

COLLECT_EVERY = 25  # commits; outlines are cyclic, and the command line makes automatic collection rare


class Task(NamedTuple):
    commit: Commit
    rules: Sequence[Rules]  # with the paths of its day; then those that `--against` names
    wants_questions: bool = False  # for a model

    @property
    def names_a_member(self) -> bool:
        return any(names_any(rules, [change.path for change in self.commit.changes]) for rules in self.rules)


class Step(NamedTuple):
    commit: Commit
    rules: Sequence[Rules]
    reports: Sequence[Report]  # under each of the rules; none if the commit only renames a member
    questions: Sequence[list[Question]]  # for a model, on each report
    lacks: list[Lack]
    edits: dict[str, frozenset[str]]
    renames: dict[str, str]
    moves: set[tuple[str, str]]  # the files that a member's class or function left and went to
    lapsed: list[str]  # groups that named a class or function which did not exist then

    @property
    def report(self) -> Report:
        """Under today's rules, without notes."""
        loud = (finding for finding in self.reports[0].findings if finding.severity is not Severity.NOTE)
        return self.reports[0]._replace(findings=tuple(loud))


class Reviewer:
    def __init__(self, repository: Repository, start: str) -> None:
        """`start` is the parent of the first commit."""
        self._cursor = Cursor(repository, start)
        self._outlines = Outlines()
        self._reviewed = 0

    def step(self, task: Task) -> Step | None:
        """Call it for every commit in turn. None if the commit does not concern the rules."""
        commit = task.commit
        self._cursor.forwards(commit)
        # Some checks look beyond members: at any Python file, and for `docstrings` at any file at all.
        has_python = any(change.path.endswith(".py") for change in commit.changes)
        if not (has_python or task.names_a_member or any(rules.docstrings.files for rules in task.rules)):
            return None
        comparison = self._cursor.comparison(commit)
        reviews = [review_in_its_day(comparison, rules, self._outlines) for rules in task.rules]
        renames = _renames(comparison, task) if any(not change.new for change in commit.changes) else {}
        checked = [(report, context) for report, context in reversed(reviews) if context]
        if not (checked or renames):
            return None
        lacks = [lack for report, context in checked for lack in lacks_in(context, report.findings)]
        edits = {path: words for _, context in checked for path, words in edits_by_file(context).items()}
        reports = list(map(_kept, reviews)) if checked else []
        questions = list(map(_questions, reviews)) if checked and task.wants_questions else []
        today = reviews[0].context
        moves = {move for _, context in checked for group in context.groups for move in _moves(group, comparison)}
        whole = {group.rule.name for group in today.groups if not unselected(group, today.new)} if today else set()
        lapsed = [group.rule.name for group in today.groups if group.rule.name not in whole] if today else []
        self._forget()
        return Step(commit, task.rules, reports, questions, lacks, edits, renames, moves, lapsed)

    def _forget(self) -> None:
        self._outlines.forget_replaced()
        self._reviewed += 1
        if self._reviewed % COLLECT_EVERY == 0:
            gc.collect()


def _renames(comparison: Comparison, task: Task) -> dict[str, str]:
    members = (
        member for rules in task.rules for group in groups_in_change(rules, comparison) for member in group.members
    )
    pairs = (comparison.follow(path) for member in members for path in member.files)
    return {old: new for old, new in pairs if old and new and old != new}


def _moves(group: Group, comparison: Comparison) -> Iterator[tuple[str, str]]:
    for member in (member for member in group.members if member.selector):
        if (origin := path_at_base(member.path, member.selector, comparison)) not in (member.path, member.old_path):
            yield origin, member.path


def review_in_its_day(comparison: Comparison, rules: Rules, outlines: Outlines, plan_ports: bool = True) -> Review:
    try:
        return review(comparison, rules, outlines=outlines, plan_ports=plan_ports)
    except RulesError as error:  # a `require` entry names a function that was yet to be written
        lines = {line for line, _ in error.mistakes}
        groups = tuple(g._replace(require=tuple(r for r in g.require if r.line not in lines)) for g in rules.groups)
        if groups == rules.groups:
            raise
        return review_in_its_day(comparison, rules._replace(groups=groups), outlines, plan_ports)


def _kept(result: Review) -> Report:
    """Without complaints about twin classes that were yet to be written."""
    report, context = result
    if context is None:
        return report
    twins = {member.path for group in context.groups for member in group.members if member.selector}
    absent = {path for path, _ in report.skipped if path in twins and context.new.find_module(path)}
    return report._replace(skipped=tuple(skipped for skipped in report.skipped if skipped.path not in absent))


def _questions(result: Review) -> list[Question]:
    from consistency.opinion.questions import about_change

    report, context = result
    return about_change(report, context.comparison, context.old, context.new) if context else []


def unselected(group: Group, project: Project) -> list[MemberCode]:
    """The members whose file is there, without the class or function that the rules name."""
    codes = (
        MemberCode(project, m.path, m.selector) for m in group.members if m.selector and project.find_module(m.path)
    )
    return [code for code in codes if not code.roots]
