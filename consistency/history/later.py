"""Finds the later commit that gave a sibling the change that it lacked."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from consistency.checks.context import Context
from consistency.findings import Verdict
from consistency.git.comparison import Comparison
from consistency.git.repository import Repository
from consistency.git.trees import CommitTree
from consistency.history.commits import Commit
from consistency.history.reviewer import Step, review_in_its_day
from consistency.history.traces import Lack, lacks_in
from consistency.match.changes import Changes
from consistency.match.member_diff import MemberDiff
from consistency.match.members import MemberCode
from consistency.match.pairing import Siblings
from consistency.outline.project import Outlines, Project
from consistency.patch import FileEdit
from consistency.presence.changes import judge_in_sibling
from consistency.relevance.gap import Gap, sizes
from consistency.review import review_after

Candidate = tuple[Commit, str]  # a later commit that may hold the port, and the sibling's path there

_changes_of = lru_cache(maxsize=8)(Changes)


def find_ports(repository: Repository, steps: Sequence[Step]) -> dict[tuple[str, str], Commit]:
    """By the ids of a commit and of its finding, the commit that ported it. `steps` run from the oldest."""
    ports: dict[tuple[str, str], Commit] = {}
    outlines = Outlines()
    for step, lacks in _candidates(steps).items():
        commit = steps[step].commit
        comparison = Comparison(CommitTree(repository, commit.parent), CommitTree(repository, commit.id))
        reviews = [review_in_its_day(comparison, rules, outlines, plan_ports=False) for rules in steps[step].rules]
        contexts = {lack.finding: c for report, c in reviews if c for lack in lacks_in(c, report.findings)}
        for lack, candidates in lacks.items():
            context = contexts[lack.finding]
            for later, path in candidates:
                tree, gap = Project(CommitTree(repository, later.id), outlines), context.gaps.get(lack.finding)
                if has_arrived(gap, tree, path) if gap else _has_definition(lack, context, tree, path):
                    ports[commit.id, lack.finding] = later
                    break
        outlines.forget_replaced()
    return ports


def _has_definition(lack: Lack, context: Context, later: Project, path: str) -> bool:
    """Whether the check would have kept quiet, had the sibling been as it is in a later tree."""
    if not (module := later.find_module(path)) or lack.member not in context.comparison.head:
        return False
    again = review_after(context, [FileEdit(lack.member, b"", module.source.data)]).report
    return not again.skipped and all(finding.id != lack.finding for finding in again.findings)


def has_arrived(gap: Gap, later: Project, path: str) -> bool:
    """Whether the sibling, as it is in a later tree, has at least half of what it lacked."""
    source, then = gap.siblings.source, gap.siblings.target.new
    if not later.find_module(path):
        return False
    now = MemberCode(later, path, then.selector, then.companion_paths)
    siblings = Siblings(source, MemberDiff(then, now, []), gap.siblings.aliases)
    changes = _changes_of(source)
    change = next(change for change in changes.all if gap.whole[0].edit in change.edits)
    edits = [edit for edit in gap.edits if edit.news] or gap.edits  # old code also goes when a function is rewritten
    found = sizes(j for edit in edits for j in judge_in_sibling(edit, change, changes, siblings))
    return 2 * found[Verdict.PRESENT] >= found.total()


def _candidates(steps: Sequence[Step]) -> dict[int, dict[Lack, list[Candidate]]]:
    """By a step's position: for each of its findings, the later commits that edited those words in that function."""
    found: dict[int, dict[Lack, list[Candidate]]] = defaultdict(lambda: defaultdict(list))
    waiting: dict[str, list[tuple[int, Lack]]] = defaultdict(list)  # by the sibling's path
    for position, step in enumerate(steps):
        moved = [(new, [*waiting[old]]) for old, new in sorted(step.moves)]  # the old file's other classes stay
        moved += [(new, waiting.pop(old, [])) for old, new in step.renames.items()]
        for path, lacks in moved:
            waiting[path] += lacks
        for path, words in step.edits.items():
            for earlier, lack in waiting[path]:
                if lack.may_be_met_by(words):
                    found[earlier][lack].append((step.commit, path))
        for lack in step.lacks:
            waiting[lack.member].append((position, lack))
    return dict(sorted(found.items()))
