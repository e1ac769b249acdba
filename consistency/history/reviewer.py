"""Reviews consecutive commits with one store of outlines."""

from __future__ import annotations

import gc
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from consistency.findings import Finding, Report, Severity
from consistency.git.comparison import Comparison
from consistency.git.repository import Repository
from consistency.history.commits import Commit, Cursor
from consistency.history.renames import names_any
from consistency.history.traces import Lack, edits_by_file, lacks_in
from consistency.match.members import MemberCode
from consistency.outline.project import Outlines, Project
from consistency.review import Review, review
from consistency.rules.groups import Group, groups_in_change
from consistency.rules.model import Rules, RulesError

if TYPE_CHECKING:
    from consistency.opinion.adviser import Answers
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
    report: Report  # without notes
    former: Report | None  # under the rules that `--against` names
    is_covered: bool  # False if the commit only renames a member
    lacks: list[Lack]
    edits: dict[str, frozenset[str]]
    renames: dict[str, str]
    rules: Sequence[Rules]
    unlikely: list[Finding]  # the notes of low confidence
    lapsed: frozenset[str]  # groups that named a class or function which did not exist then
    asked: Sequence[tuple[Report, list[Question]]] = ()  # under each of the rules, with the notes

    def advised(self, answers: Answers) -> Step:
        reports = [answers.apply(*asked, rules) for asked, rules in zip(self.asked, self.rules, strict=True)]
        report, former, unlikely = _sorted_out(reports)
        return self._replace(report=report, former=former, unlikely=unlikely, asked=())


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
        lacks: list[Lack] = []
        edits: dict[str, frozenset[str]] = {}
        for found, context in reversed(reviews):
            if context:
                lacks += lacks_in(context, found.findings)
                edits |= edits_by_file(context)
        reports = list(map(_kept, reviews))
        asked = list(zip(reports, map(_questions, reviews), strict=True)) if task.wants_questions else []
        if is_covered := any(context for _, context in reviews):
            self._forget()
        elif not renames:
            return None
        report, former, unlikely = _sorted_out(reports)
        lapsed = _lapsed(reviews[0])
        return Step(commit, report, former, is_covered, lacks, edits, renames, task.rules, unlikely, lapsed, asked)

    def _forget(self) -> None:
        self._outlines.forget_replaced()
        self._reviewed += 1
        if self._reviewed % COLLECT_EVERY == 0:
            gc.collect()


def _renames(comparison: Comparison, task: Task) -> dict[str, str]:
    members = (
        member for rules in task.rules for group in groups_in_change(rules, comparison) for member in group.members
    )
    pairs = (comparison.follow(path) for member in members for path in (member.path, *member.companions))
    return {old: new for old, new in pairs if old and new and old != new}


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


def _sorted_out(reports: Sequence[Report]) -> tuple[Report, Report | None, list[Finding]]:
    """A step's `report`, `former` and `unlikely`."""
    loud = [r._replace(findings=tuple(f for f in r.findings if f.severity is not Severity.NOTE)) for r in reports]
    unlikely = [f for f in reports[0].findings if f.confidence and f.severity is Severity.NOTE]
    return loud[0], loud[1] if loud[1:] else None, unlikely


def _questions(result: Review) -> list[Question]:
    from consistency.opinion.questions import about_change

    report, context = result
    return about_change(report, context.comparison, context.old, context.new) if context else []


def _lapsed(result: Review) -> frozenset[str]:
    context = result.context
    if context is None:
        return frozenset()
    return frozenset(group.rule.name for group in context.groups if unselected(group, context.new))


def unselected(group: Group, project: Project) -> list[MemberCode]:
    """The members whose file is there, without the class or function that the rules name."""
    codes = (
        MemberCode(project, m.path, m.selector) for m in group.members if m.selector and project.find_module(m.path)
    )
    return [code for code in codes if not code.roots]
