"""The edits that stay with their source, and the ports that would be only one half of a pair without them."""

import ast
from collections.abc import Sequence

from consistency.compare.case import Judgement
from consistency.compare.diff import Action, Edit
from consistency.compare.evidence import of_change, of_member
from consistency.compare.evidence.names import names_of
from consistency.outline.tokens import dotted

# On their own, these edits would fit the sibling.
_FOR_THEIR_COMPANY = names_of(of_change.mostly_foreign, of_member.own_work)


class Excused:
    def __init__(self, foreign: Sequence[Judgement]) -> None:
        added = (j.edit for j in foreign if j.edit.action is Action.ADD)
        self._added = {s.key: edit for edit in added for s in edit.news if s.kind == "call" and s is edit.statement}
        doubtful = (j.edit for j in foreign if j.evidence in _FOR_THEIR_COMPANY)
        self._receivers = {receiver: edit for edit in doubtful if (receiver := _receiver(edit))}

    def obstacle_to(self, judgement: Judgement) -> str | None:
        edit = judgement.edit
        if edit.action is Action.REMOVE and (arrival := self._added.get(edit.statement.key)):
            return f"`{edit.statement.brief}` moved to a place in `{arrival.holder.name}` that does not seem to apply"
        if judgement.check == "code" and (partner := self._receivers.get(_receiver(edit))):
            return f"it may go together with `{partner.statement.brief}`, which does not seem to apply"
        return None


def _receiver(edit: Edit) -> str:
    """Of a method call that came or went, such as `self.lock` in `self.lock.release()`."""
    statement = edit.statement
    if edit.action in (Action.ADD, Action.REMOVE) and isinstance(statement.node, ast.Expr):
        return dotted(statement.node.value).rpartition(".")[0]
    return ""
