"""Edits that leave their own function saying what it said. No sibling needs those."""

from functools import lru_cache

from consistency.match.case import Case
from consistency.match.diff import Action, Edit, ScopeDiff
from consistency.match.member_diff import MemberDiff
from consistency.outline.statements import EXITS, Statement
from consistency.presence.place import Place, arm_tests, branch_tests, exit_at_end
from consistency.presence.reach import Reach, Step

_BRANCHES = ("if", "elif", "else")


def at_both_ends(case: Case, replaced: Statement | None = None) -> tuple[Step, Step]:
    """The edited statement at the base and at the head, in no dialect."""
    old, new = _reaches(case.pairing.siblings.source, case.edit.diff)
    return old.step(replaced or case.edit.olds[0]), new.step(case.edit.news[0])


def says_the_same(case: Case) -> bool:
    old, new = at_both_ends(case)
    if old.statement.kind == new.statement.kind and new.statement.kind in ("if", "elif", "while", "assert"):
        return old.test == new.test
    return old.meaning == new.meaning and old.statement.assigned == new.statement.assigned


def only_rearranges_branches(case: Case) -> bool:
    """As when an `if` is turned round: each statement that it concerns runs under the tests that it ran under."""
    edit, alignment = case.edit, case.edit.diff.alignment
    if edit.in_signature or edit.crossed or edit.in_new_scope:
        return False
    if _trades_else_for_exit(edit):
        return True
    if edit.action is Action.NEST:
        concerned = edit.olds
    elif all(statement.kind in _BRANCHES for statement in (*edit.olds, *edit.news)):
        inside = [s for header in (*edit.olds, *edit.news) for clause in header.clauses() for s in clause.walk()]
        concerned = [alignment.backward.get(s, s) for s in inside if not s.block]
    else:
        return False
    old, new = _reaches(case.pairing.siblings.source, edit.diff)
    pairs = [(old.step(s), new.step(alignment.forward[s])) for s in concerned if s in alignment.forward]
    if not pairs or any(_surroundings(before) != _surroundings(after) for before, after in pairs):
        return False
    return all(_work_before(before) == _work_before(after) for before, after in pairs[:1] + pairs[-1:])


def _trades_else_for_exit(edit: Edit) -> bool:
    """The edit is either of the two, and nothing follows the `else`."""
    statement, alignment = edit.statement, edit.diff.alignment
    branch = statement.clauses()[0] if statement.kind == "else" else statement.parent
    twin = (alignment.forward if edit.olds else alignment.backward).get(branch) if branch else None
    if not (branch and twin) or len(edit.olds + edit.news) > 1 or statement.kind not in ("else", *EXITS):
        return False
    leaving, ending = (twin, branch) if statement.kind == "else" else (branch, twin)
    last, has_else = leaving.children[-1], [clause.kind for clause in ending.clauses()] == ["if", "else"]
    return has_else and not last.words and last.kind == exit_at_end(ending)


def _surroundings(step: Step) -> tuple[object, ...]:
    return arm_tests(step), [block.meaning for block in Place(step).blocks if not branch_tests(block)]


def _work_before(step: Step) -> list[str]:
    """On its own path: a branch that was split in two around other work is not the same."""
    levels = (step.statement, *(block.statement for block in Place(step).blocks))
    earlier = (s for level in levels for s in level.clauses()[0].before())
    return sorted(statement.key for statement in earlier)


@lru_cache(maxsize=4)
def _reaches(source: MemberDiff, diff: ScopeDiff) -> tuple[Reach, Reach]:
    return Reach(diff.old, source.old.project, diff.old.owner), Reach(diff.new, source.new.project, diff.new.owner)
