"""Reviews consecutive commits with one store of outlines."""

import gc
from collections.abc import Sequence
from typing import NamedTuple

from consistency.findings import Report, Severity
from consistency.git.comparison import Comparison
from consistency.git.repository import Repository
from consistency.history.commits import Commit, Cursor
from consistency.history.renames import names_any
from consistency.history.traces import Lack, ScopeEdit, edits_by_file, lack_of
from consistency.outline.project import Outlines
from consistency.review import Review, review
from consistency.rules.groups import groups_in_change
from consistency.rules.model import Rules, RulesError

COLLECT_EVERY = 25  # commits; outlines are cyclic, and the command line makes automatic collection rare


class Task(NamedTuple):
    commit: Commit
    rules: Sequence[Rules]  # with the paths of its day; then those that `--against` names

    @property
    def names_a_member(self) -> bool:
        return any(names_any(rules, [change.path for change in self.commit.changes]) for rules in self.rules)


class Step(NamedTuple):
    commit: Commit
    report: Report  # without notes
    former: Report | None  # under the rules that `--against` names
    is_covered: bool  # False if the commit only renames a member
    lacks: list[Lack]
    edits: dict[str, list[ScopeEdit]]
    renames: dict[str, str]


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
        reviews = [_review(comparison, rules, self._outlines) for rules in task.rules]
        renames = _renames(comparison, task) if any(not change.new for change in commit.changes) else {}
        lacks: list[Lack] = []
        edits: dict[str, list[ScopeEdit]] = {}
        for report, context in reversed(reviews):
            if context:
                lacks += filter(None, (lack_of(finding, context) for finding in report.findings))
                edits |= edits_by_file(context)
        if is_covered := any(context for _, context in reviews):
            self._forget()
        elif not renames:
            return None
        former = _kept(reviews[1]) if reviews[1:] else None
        return Step(commit, _kept(reviews[0]), former, is_covered, lacks, edits, renames)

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


def _review(comparison: Comparison, rules: Rules, outlines: Outlines) -> Review:
    try:
        return review(comparison, rules, outlines=outlines)
    except RulesError as error:  # a `require` entry names a function that was yet to be written
        lines = {line for line, _ in error.mistakes}
        groups = tuple(g._replace(require=tuple(r for r in g.require if r.line not in lines)) for g in rules.groups)
        if groups == rules.groups:
            raise
        return _review(comparison, rules._replace(groups=groups), outlines)


def _kept(result: Review) -> Report:
    """Without notes, and without complaints about twin classes that were yet to be written."""
    report, context = result
    if context is None:
        return report
    twins = {member.path for group in context.groups for member in group.members if member.selector}
    absent = {path for path, _ in report.skipped if path in twins and context.new.find_module(path)}
    return report._replace(
        findings=tuple(f for f in report.findings if f.severity is not Severity.NOTE),
        skipped=tuple(skipped for skipped in report.skipped if skipped.path not in absent),
    )
