"""What the rules would have said on each commit of a stretch of history."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from consistency.checks import require
from consistency.findings import Finding
from consistency.git.repository import Repository
from consistency.git.trees import Tree
from consistency.history.commits import Commit
from consistency.history.later import find_ports
from consistency.history.renames import rules_by_commit
from consistency.history.reviewer import Step, Task
from consistency.history.stretches import Track, review_all
from consistency.match.members import MemberCode
from consistency.outline.project import Project
from consistency.rules.groups import groups_in_tree
from consistency.rules.model import Rules, RulesError


class Replay(NamedTuple):
    commits: Sequence[Commit]  # the oldest first
    steps: Sequence[Step]  # of the commits that the rules cover
    ports: Mapping[tuple[str, str], Commit]  # by the ids of a commit and of its finding, the commit that ported it
    is_against: bool = False

    def port_of(self, commit: Commit, finding: Finding) -> Commit | None:
        return self.ports.get((commit.id, finding.id))


def replay(
    repository: Repository,
    commits: Sequence[Commit],
    later: Sequence[Commit],
    rules: Sequence[Rules],
    jobs: int,
    track: Track,
) -> Replay:
    """`rules` are today's, then any to compare them with. `later` are the commits since; renames in them count."""
    commits = [commit for commit in commits if commit.parent]
    if not commits:
        return Replay([], [], {}, len(rules) > 1)
    eras = [rules_by_commit(repository, each, [*commits, *later]) for each in rules]
    tasks = [Task(commit, [era[commit.id] for era in eras]) for commit in commits]
    steps = review_all(repository, tasks, jobs, track)
    return Replay(commits, [step for step in steps if step.is_covered], find_ports(steps), len(rules) > 1)


def check_names(rules: Rules, today: Tree) -> None:
    """Past commits may lack a class or function that the rules name, so a typo has to be caught in today's tree."""
    project = Project(today)
    groups = groups_in_tree(rules, today)
    for member in (member for group in groups for member in group.members if member.selector):
        if project.find_module(member.path):
            MemberCode(project, member.path, member.selector).require_selection()
    if mistakes := require.mistakes(project, rules, groups):
        raise RulesError(rules.path, mistakes)
