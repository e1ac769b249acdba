"""Reviews each commit of a stretch of history with one store of outlines."""

import gc
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from consistency.checks import require
from consistency.compare.members import MemberCode
from consistency.findings import Finding, Report, Severity
from consistency.git.comparison import Comparison
from consistency.git.repository import Repository
from consistency.git.trees import Tree
from consistency.history.commits import Commit, Cursor
from consistency.history.later import PortWatch
from consistency.history.renames import names_any, rules_by_commit
from consistency.outline.project import Outlines, Project
from consistency.review import Review, review
from consistency.rules.groups import groups_in_tree
from consistency.rules.model import Rules, RulesError

COLLECT_EVERY = 25  # commits; outlines are cyclic, and the command line makes automatic collection rare


class Step(NamedTuple):
    commit: Commit
    report: Report  # without notes
    former: Report | None = None  # under the rules that `--against` names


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
    rules: Rules,
    former: Rules | None,
    track: Callable[[Sequence[Commit], str], Iterable[Commit]],
) -> Replay:
    """`later` are the commits between those and the one that the rules were written for; renames in them count."""
    commits = [commit for commit in commits if commit.parent]
    if not commits:
        return Replay([], [], {}, former is not None)
    eras = [rules_by_commit(repository, each, [*commits, *later]) for each in (rules, former) if each]
    cursor = Cursor(repository, commits[0].parent)
    outlines, watch = Outlines(), PortWatch()
    steps = []
    for commit in track(commits, "Replaying commits"):
        cursor.forwards(commit)
        if not any(_may_concern(era[commit.id], commit) for era in eras):
            continue
        comparison = cursor.comparison(commit)
        watch.follow_renames(comparison)
        reviews = [_review(comparison, era[commit.id], outlines) for era in eras]
        for report, context in reviews:
            if context:
                watch.see(context, [finding for finding in report.findings if finding.is_open])
        if any(context for _, context in reviews):
            steps.append(Step(commit, *map(_kept, reviews)))
            outlines.forget_replaced()
            if len(steps) % COLLECT_EVERY == 0:
                gc.collect()
    by_id = {commit.id: commit for commit in commits}
    return Replay(commits, steps, {key: by_id[port] for key, port in watch.ported.items()}, former is not None)


def check_names(rules: Rules, today: Tree) -> None:
    """Past commits may lack a class or function that the rules name, so a typo has to be caught in today's tree."""
    project = Project(today)
    groups = groups_in_tree(rules, today)
    for member in (member for group in groups for member in group.members if member.selector):
        if project.find_module(member.path):
            MemberCode(project, member.path, member.selector).require_selection()
    if mistakes := require.mistakes(project, rules, groups):
        raise RulesError(rules.path, mistakes)


def _may_concern(rules: Rules, commit: Commit) -> bool:
    """Spares most commits the cost of two trees. Some checks look beyond members, at any Python file."""
    paths = [change.path for change in commit.changes]
    if rules.docstrings.files or names_any(rules, paths):
        return bool(paths)
    return any(path.endswith(".py") for path in paths)


def _review(comparison: Comparison, rules: Rules, outlines: Outlines) -> Review:
    try:
        return review(comparison, rules, outlines=outlines, plan_ports=False)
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
