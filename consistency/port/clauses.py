"""An `else`, `elif`, `except` or `finally` must stay with its statement. Python would hand it to any neighbour."""

from consistency.match.case import Case
from consistency.outline.statements import CLAUSES, Statement
from consistency.port.draft import Draft
from consistency.port.nodes import Node
from consistency.port.placement import Placement
from consistency.port.text import DeclineError


def require_attached_clauses(cases: list[Case], placement: Placement) -> None:
    draft, pairing = placement.draft, placement.pairing
    edits = [case.edit for case in cases if not case.edit.in_signature]
    news = [near for edit in edits for statement in edit.news for near in (statement, *statement.children)]
    for clause in dict.fromkeys(clause for statement in news for clause in statement.clauses()[1:]):
        head, node = placement.node(clause.clauses()[0]), placement.node(clause)
        if not head or not node or draft.is_removed(node) or draft.kind(node) not in CLAUSES:
            continue
        if head not in _clauses_above(node, draft) and not _was_apart(head, node):
            raise DeclineError(f"`{clause.brief}` would belong to another statement in the sibling")
    touched = [pairing.from_old.forward.get(old) for edit in edits for old in edit.olds]
    touched += map(pairing.counterpart, news)
    for clause in dict.fromkeys(clause for theirs in touched if theirs for clause in theirs.clauses()[1:]):
        stays = placement.is_their_own(clause) and not draft.is_removed(clause)
        if stays and set(clause.clauses()).isdisjoint(_clauses_above(clause, draft)):
            raise DeclineError(f"the sibling has its own `{clause.brief}` there")


def _was_apart(head: Node, clause: Node) -> bool:
    """The sibling had arranged these two its own way before the port."""
    return isinstance(head, Statement) and isinstance(clause, Statement) and head not in clause.clauses()


def _clauses_above(clause: Node, draft: Draft) -> list[Node]:
    parent, position = draft.position(clause)
    block, found = draft.children(parent), []
    for index in reversed(range(position)):
        if not draft.is_removed(block[index]):
            found.append(block[index])
            if draft.kind(block[index]) not in CLAUSES:
                break
    return found
