"""Finds the later commit that gave a sibling the change that it lacked."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from consistency.findings import Verdict
from consistency.git.comparison import Comparison
from consistency.git.repository import Repository
from consistency.git.trees import CommitTree
from consistency.history.commits import Commit
from consistency.history.reviewer import Step, review_in_its_day
from consistency.history.traces import Lack
from consistency.match.changes import Changes
from consistency.match.member_diff import MemberDiff
from consistency.match.members import MemberCode
from consistency.match.pairing import Siblings
from consistency.outline.project import Outlines, Project
from consistency.presence.changes import judge_in_sibling
from consistency.relevance.gap import Gap, sizes

Candidate = tuple[Commit, str]  # a later commit that may hold the port, and the sibling's path there

_changes_of = lru_cache(maxsize=8)(Changes)


def find_ports(repository: Repository, steps: Sequence[Step]) -> dict[tuple[str, str], Commit]:
    """By the ids of a commit and of its finding, the commit that ported it. `steps` run from the oldest."""
    ports: dict[tuple[str, str], Commit] = {}
    outlines = Outlines()
    for step, lacks in _candidates(steps).items():
        commit = steps[step].commit
        comparison = Comparison(CommitTree(repository, commit.parent), CommitTree(repository, commit.id))
        contexts = (
            review_in_its_day(comparison, rules, outlines, plan_ports=False).context for rules in steps[step].rules
        )
        gaps = {name: gap for context in contexts if context for name, gap in context.gaps.items()}
        for lack, candidates in lacks.items():
            for later, path in candidates:
                if has_arrived(gaps[lack.finding], Project(CommitTree(repository, later.id), outlines), path):
                    ports[commit.id, lack.finding] = later
                    break
        outlines.forget_replaced()
    return ports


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
        moved = {new: waiting.pop(old, []) for old, new in step.renames.items()}
        for path, lacks in moved.items():
            waiting[path] += lacks
        for path, earlier, lack in _concerned(step, waiting):
            found[earlier][lack].append((step.commit, path))
        for lack in step.lacks:
            waiting[lack.member].append((position, lack))
    return dict(sorted(found.items()))


def _concerned(step: Step, waiting: dict[str, list[tuple[int, Lack]]]) -> Iterator[tuple[str, int, Lack]]:
    for path, traces in step.edits.items():
        yield from ((path, position, lack) for position, lack in waiting[path] if lack.may_be_met_by(traces))
