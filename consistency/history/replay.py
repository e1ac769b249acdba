"""What the rules would have said on each commit of a stretch of history."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from consistency.checks import require
from consistency.findings import Finding
from consistency.git.repository import Repository
from consistency.git.trees import CommitTree, Tree
from consistency.history.commits import Commit
from consistency.history.later import find_ports
from consistency.history.renames import rules_by_commit
from consistency.history.reviewer import Step, Task, unselected
from consistency.history.stretches import Track, review_all
from consistency.match.members import MemberCode
from consistency.outline.project import Project
from consistency.rules.groups import groups_in_tree, unmatched_members
from consistency.rules.model import Rules, RulesError

if TYPE_CHECKING:
    from consistency.opinion.adviser import Adviser


class Replay(NamedTuple):
    commits: Sequence[Commit]  # the oldest first
    steps: Sequence[Step]  # of the commits that the rules cover
    ports: Mapping[tuple[str, str], Commit]  # by the ids of a commit and of its finding, the commit that ported it
    is_against: bool = False
    lapsed: frozenset[str] = frozenset()  # groups that name a file, class or function which did not exist all along
    notices: tuple[str, ...] = ()

    def port_of(self, commit: Commit, finding: Finding) -> Commit | None:
        return self.ports.get((commit.id, finding.id))


def replay(
    repository: Repository,
    commits: Sequence[Commit],
    later: Sequence[Commit],
    rules: Sequence[Rules],
    jobs: int,
    track: Track,
    adviser: Adviser | None = None,
) -> Replay:
    """`rules` are today's, then any to compare them with. `later` are the commits since; renames in them count."""
    commits = [commit for commit in commits if commit.parent]
    if not commits:
        return Replay([], [], {}, len(rules) > 1)
    eras = [rules_by_commit(repository, each, [*commits, *later]) for each in rules]
    tasks = [Task(commit, [era[commit.id] for era in eras], adviser is not None) for commit in commits]
    steps = review_all(repository, tasks, jobs, track)
    ports, covered = find_ports(repository, steps), [step for step in steps if step.reports]
    # A group without its files leaves no step to tell of it.
    absent = (_without_files(eras[0][end.id], CommitTree(repository, end.id)) for end in (commits[0], commits[-1]))
    lapsed = frozenset(name for step in covered for name in step.lapsed).union(*absent)
    if adviser is None:
        return Replay(commits, covered, ports, len(rules) > 1, lapsed)
    # Here and not in the workers, so that the limits hold for the whole history.
    answers = adviser.answer([question for step in covered for asked in step.questions for question in asked])
    advised = [s._replace(reports=list(map(answers.apply, s.reports, s.questions, s.rules))) for s in covered]
    return Replay(commits, advised, ports, len(rules) > 1, lapsed, answers.notices)


def _without_files(rules: Rules, tree: Tree) -> set[str]:
    """Restated rules can hold several of one name, and one that fits is enough."""
    fitting = {rule.name for rule in rules.groups if not unmatched_members(Rules(rules.path, (rule,)), [tree])}
    return {rule.name for rule in rules.groups} - fitting


def check_names(rules: Rules, today: Tree, ends: Sequence[Tree], replayed: Replay) -> None:
    """A class in the rules may have moved or gone since. It is a typo only if no tree that was seen had it."""
    project = Project(today)
    groups = groups_in_tree(rules, today)
    applied = {name for step in replayed.steps for name in step.report.compared if name not in step.lapsed}
    for group in (group for group in groups if group.rule.name not in applied):
        for code in unselected(group, project):
            past = (MemberCode(Project(tree), code.path, code.selector) for tree in ends)
            if not any(then.project.find_module(then.path) and then.roots for then in past):
                code.require_selection()
    if mistakes := require.mistakes(project, rules, groups):
        raise RulesError(rules.path, mistakes)
